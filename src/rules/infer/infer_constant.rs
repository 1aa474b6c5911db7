use super::crossing::Crossing;
use crate::catalog::Family;
use crate::rules::options::{ExpressionKeys, SubqueryConstants};
use crate::rules::prelude::*;

rule! {
    /// Copies an equality with a constant across a join: if `a = b` and `a = 7`, then `b = 7`. It is the one part of
    /// `infer-across-join` that an engine has if it only keeps classes of equal values.
    ///
    /// # Sound when
    /// The receiving side is not preserved, and the constant means the same to both keys.
    ///
    /// # Otherwise
    /// In `orders LEFT JOIN refunds ON o.id = r.order_id AND r.order_id = 7`, copying the test to the orders would
    /// lose all but one of them.
    "infer-constant", Constants, off_by_default
}

fn apply(site: &Site) -> Option<Firing> {
    let join = site.node.as_join()?;
    let options = &site.options.infer;
    for link in join.on.iter().filter(|link| link.expr.as_equality().is_some()) {
        let Some(keys) = site.node.key_pair(&link.expr) else { continue };
        for crossing in Crossing::both_ways(link, keys, true) {
            let is_followed =
                crossing.from.as_column().is_some() || options.expression_keys == ExpressionKeys::BothWays;
            let is_copied = |condition: &Conjunct| is_copied_constant(site, &condition.expr, crossing.from);
            if is_followed
                && enters(site, join, crossing.receiver)
                && !join.kind.preserves(crossing.receiver)
                && let Some(firing) = crossing.copy(site, join, is_copied)
            {
                return Some(firing);
            }
        }
    }
    None
}

/// Whether this engine takes constants to that side of the join.
pub fn enters(site: &Site, join: &Join, receiver: Side) -> bool {
    let JoinSource::Subquery { kind, .. } = join.source else { return true };
    match site.options.infer.constants_into_subqueries {
        SubqueryConstants::Always => true,
        SubqueryConstants::IntoExists => receiver == Side::Right && !matches!(kind, SubqueryKind::Quantified(..)),
        SubqueryConstants::ExceptAntiJoins => join.kind != JoinKind::Anti,
    }
}

/// Whether the condition fixes `key` to one value, and this engine copies that.
pub fn is_copied_constant(site: &Site, condition: &Expr, key: &Expr) -> bool {
    let Some((left, right)) = condition.as_equality() else { return false };
    let is_text_column = key.as_column().is_some() && key.ty().family() == Some(Family::Text);
    let fixes_key = left == key && right.is_one_value() || right == key && left.is_one_value();
    fixes_key && (site.options.infer.text_constants || !is_text_column)
}
