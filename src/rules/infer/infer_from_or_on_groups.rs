use super::below_operator::with_inferred_below;
use super::parts::{has_parts, implied_by_parts};
use crate::rules::grouping::Groups;
use crate::rules::prelude::*;

rule! {
    /// Filters the input of GROUP BY, a window or DISTINCT ON by what an OR above it implies for the keys.
    /// `HAVING (shop = 1 AND sum(total) > 5) OR (shop = 2 AND sum(total) > 50)` needs only shops 1 and 2. The OR
    /// itself stays where it is.
    ///
    /// # Sound when
    /// Every branch has a condition on the grouping or partition keys alone. Whole groups are then removed, and only
    /// ones that would fail every branch.
    ///
    /// # Otherwise
    /// In `HAVING shop = 1 OR sum(total) > 50`, any shop can pass by its sum.
    "infer-from-or-on-groups", Infer
}

fn apply(site: &Site) -> Option<Firing> {
    let conjuncts = site.node.as_filter()?;
    let mut candidates = conjuncts.iter().filter(|conjunct| {
        let is_compound = *conjunct.expr.op() == Op::Or || has_parts(&conjunct.expr);
        is_compound && !conjunct.has_filtered_below && !conjunct.expr.is_volatile()
    });
    candidates.find_map(|conjunct| infer_from(site, &Groups::of(site.node.input())?, conjunct))
}

fn infer_from(site: &Site, groups: &Groups, whole: &Conjunct) -> Option<Firing> {
    let condition = &whole.expr;
    if groups.on_rows(condition).is_some() {
        return None;
    }
    let node = site.node.input();
    let never_null = |expr: &Expr| expr.is_never_null(&|column| node.is_never_null(column));
    let on_keys = |term: &Expr| if term.columns().overlaps(node.outputs()) { groups.on_rows(term) } else { None };
    let implied = implied_by_parts(condition, &never_null, &on_keys)?;

    let plan = with_inferred_below(site, whole, &implied);

    let why = format!(
        "{whole} can hold only where {implied} does, and the keys of {} settle that. So the {} that fail it \
         can be left out whole.",
        node.mention(),
        groups.plural_noun(),
    );
    Some(Firing::new(plan, vec![whole.clone()], format!("implies a filter below {}", node.mention()), why))
}
