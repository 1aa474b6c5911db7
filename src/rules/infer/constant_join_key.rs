use crate::rules::prelude::*;

rule! {
    /// Removes a join's equality when both of its keys are already fixed to the same constant. If it was the only
    /// condition, a cross join is left.
    ///
    /// # Sound when
    /// Every row of both inputs has that constant as its key, so the equality holds for every pair.
    ///
    /// # Otherwise
    /// `a IN (1, 2)` on both sides is not enough: 1 would be paired with 2.
    "constant-join-key", Infer, off_by_default
}

fn apply(site: &Site) -> Option<Firing> {
    let (node, join) = (site.node, site.node.as_join().filter(|join| join.kind == JoinKind::Inner)?);
    let constant = |side: Side, key: &Expr| {
        let facts = node.side(side).facts_about(key).into_iter().filter(|fact| !fact.unless_null);
        facts.into_iter().find_map(|fact| {
            let (first, second) = fact.conjunct.expr.as_equality()?;
            [(first, second), (second, first)]
                .into_iter()
                .find(|(own, value)| *own == key && value.as_literal().is_some())
                .map(|(_, value)| value.clone())
        })
    };
    let (equality, value) = join.on.iter().find_map(|conjunct| {
        let [left, right] = node.key_pair(&conjunct.expr)?;
        let value = constant(Side::Left, left)
            .filter(|value| [left, right].iter().all(|key| key.ty().compares_directly_with(value.ty())))?;
        (constant(Side::Right, right)? == value).then_some((conjunct, value))
    })?;
    let plan = node.with_operator(Operator::Join(Join { on: without(&join.on, equality), ..join.clone() }));
    let why = format!(
        "Both sides of {equality} are already fixed to {value}, so it holds for every pair and the join need not \
         test it."
    );
    Some(
        Firing::new(plan, vec![equality.clone()], format!("dropped from {}", node.mention()), why)
            .fate(Fate::Removed(Removal::BothSidesAre(value.clone()))),
    )
}
