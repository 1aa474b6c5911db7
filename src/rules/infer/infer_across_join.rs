use super::crossing::{Copied, Crossing};
use super::join_conditions::with_inferred;
use super::range::follows_from;
use crate::rules::Above;
use crate::rules::options::{Copyable, ExpressionKeys};
use crate::rules::prelude::*;

rule! {
    /// Copies a condition on one side's join key to the other side's key: if `a = b` and `a > 10`, then `b > 10`.
    ///
    /// # Sound when
    /// The receiving side is not preserved, so that its rows matter only if they match. A comparison with constants
    /// crosses between any comparable types. Any other condition needs both keys to have one type, and must not be
    /// able to fail, because the copy meets rows that the original never saw.
    ///
    /// # Otherwise
    /// In `orders LEFT JOIN refunds ON o.id = r.order_id AND r.order_id > 100`, copying the test to the orders would
    /// lose those up to 100, which should come out with NULLs.
    "infer-across-join", Infer
}

/// ```text
/// Join ON c.id = o.customer          Join ON c.id = o.customer
/// ├─ Filter c.id > 10                ├─ Filter c.id > 10
/// │  └─ customers c            =>    │  └─ customers c
/// └─ orders o                        └─ Filter o.customer > 10
///                                       └─ orders o
/// ```
fn apply(site: &Site) -> Option<Firing> {
    let join = site.node.as_join()?;
    if !site.options.infer.across_subquery_joins && matches!(join.source, JoinSource::Subquery { .. }) {
        return None;
    }
    crossings(site, join).iter().find_map(|crossing| {
        if join.kind.preserves(crossing.receiver) && !is_filtering_mark(site, join) {
            note_preserved_side(site, join, crossing);
            return None;
        }
        crossing.copy(site, join, |condition| is_copied(site, join, condition, crossing))
    })
}

fn crossings<'a>(site: &Site<'a>, join: &'a Join) -> Vec<Crossing<'a>> {
    let null_aware: &[Conjunct] = if is_filtering_mark(site, join) { &join.null_aware } else { &[] };
    let mut crossings = Vec::new();
    for equality in join.on.iter().chain(null_aware) {
        let Some(keys) = site.node.key_pair(&equality.expr) else { continue };
        let is_followed = |crossing: &Crossing| match site.options.infer.expression_keys {
            ExpressionKeys::BothWays => true,
            ExpressionKeys::OnlyReceive => crossing.from.as_column().is_some(),
            ExpressionKeys::Never => keys.iter().all(|key| key.as_column().is_some()),
        };
        let both_ways = Crossing::both_ways(equality, keys, equality.expr.as_equality().is_some());
        crossings.extend(both_ways.into_iter().filter(is_followed));
    }
    crossings
}

/// Whether the profile copies such a condition across such a join.
fn is_copied(site: &Site, join: &Join, condition: &Conjunct, crossing: &Crossing) -> bool {
    let options = &site.options.infer;
    let is_outer = matches!(join.kind, JoinKind::Left | JoinKind::Right);
    let follows_from_below = || {
        let below = site.node.side(crossing.receiver.other()).nodes().flat_map(Plan::conjuncts);
        below
            .filter(|one| one.origin == Origin::Written)
            .any(|one| one.sources.iter().any(|id| condition.sources.contains(id)))
    };
    if is_outer && !options.copies_across_outer_joins && condition.origin == Origin::Inferred && !follows_from_below() {
        return false;
    }
    if !crossing.null_never_matches && !options.across_null_safe_keys {
        return false;
    }
    let has_shape = match if is_outer { options.across_outer_joins } else { options.across_inner_joins } {
        Copyable::Any => return true,
        Copyable::Ranges => matches!(condition.expr.op(), Op::Compare(_) | Op::Between { negated: false }),
        Copyable::OneComparison => matches!(condition.expr.op(), Op::Compare(_)),
    };
    has_shape && condition.expr.only_compares(crossing.from)
}

/// Where only matches pass the filter on its mark, a mark join filters as a semi join does.
fn is_filtering_mark(site: &Site, join: &Join) -> bool {
    let Some(mark) = &join.mark else { return false };
    let Above::Operator { node: parent, .. } = site.above else { return false };
    parent.as_filter().is_some_and(|filter| filter.iter().any(|conjunct| conjunct.expr.as_column() == Some(mark)))
}

fn note_preserved_side(site: &Site, join: &Join, crossing: &Crossing) {
    // Nobody would think of this move for a join that decorrelation made.
    if site.declines.is_none() || join.source == JoinSource::Made {
        return;
    }
    let node = site.node;
    let receiver = node.side(crossing.receiver);
    for Copied { original, copy } in crossing.new_copies(site, join) {
        let can_be_copied =
            original.origin == Origin::Written && crossing.obstacle_to_copying(&original.expr).is_none();
        if !can_be_copied || removes_nothing(receiver, &copy.expr, crossing.to) {
            continue;
        }
        let why = format!(
            "Only rows of {} with {copy} can match, but that is {} of {}: the others must still come out. Facts never \
             flow into a side that is preserved.",
            receiver.tables_holding(Some(crossing.to.columns())),
            site.options.preserved(join.kind),
            node.mention(),
        );
        let wrong = with_inferred(node, join, crossing.receiver, vec![copy]);
        site.note(|| {
            Obstacle::unsound("preserved-side", why).stops(&original, node).verdict("Not copied").wrong(wrong)
        });
    }
}

/// Whether every row of `input` is known to pass `condition`, which is about `key`.
pub fn removes_nothing(input: &Plan, condition: &Expr, key: &Expr) -> bool {
    if *condition == key.clone().test_not(Test::Null) {
        return key.is_never_null(&|column| input.is_never_null(column));
    }
    let facts = input.facts_about(key).into_iter().filter(|fact| !fact.unless_null);
    follows_from(&facts.map(|fact| fact.conjunct.expr).collect::<Vec<_>>(), condition, key)
}
