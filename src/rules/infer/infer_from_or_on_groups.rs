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
    let groups = Groups::of(site.node.input())?;
    conjuncts.iter().find_map(|conjunct| infer_from(site, &groups, conjunct))
}

fn infer_from(site: &Site, groups: &Groups, whole: &Conjunct) -> Option<Firing> {
    let condition = &whole.expr;
    let is_compound = *condition.op() == Op::Or || has_parts(condition);
    if !is_compound || whole.has_filtered_below || condition.is_volatile() || groups.on_rows(condition).is_some() {
        return None;
    }
    let node = site.node.input();
    let never_null = |expr: &Expr| expr.is_never_null(&|column| node.is_never_null(column));
    let on_keys = |term: &Expr| if term.columns().overlaps(node.outputs()) { groups.on_rows(term) } else { None };
    let implied = implied_by_parts(condition, &never_null, &on_keys)?;

    let plan = with_inferred_below(site, whole, &implied);

    let why = format!(
        "{whole} can hold only where {implied} does, and that reads nothing but keys of {}. So the {} that fail it \
         can be left out whole.",
        node.mention(),
        groups.plural_noun(),
    );
    Some(Firing::new(plan, vec![whole.clone()], format!("implies a filter below {}", node.mention()), why))
}
