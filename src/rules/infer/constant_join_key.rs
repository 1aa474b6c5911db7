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
    "constant-join-key", Constants, off_by_default
}

fn apply(site: &Site) -> Option<Firing> {
    let node = site.node;
    let join = node.as_join()?;
    if join.kind != JoinKind::Inner {
        return None;
    }
    let (equality, value) = join.on.iter().find_map(|conjunct| Some((conjunct, shared_constant(node, conjunct)?)))?;

    let plan = node.with_operator(Operator::Join(Join { on: without(&join.on, equality), ..join.clone() }));

    let why = format!(
        "Both sides of {equality} are already fixed to {value}, so it holds for every pair and the join need not \
         test it."
    );
    let firing = Firing::new(plan, vec![equality.clone()], format!("dropped from {}", node.mention()), why);
    Some(firing.fate(Fate::Removed(Removal::BothSidesAre(value))))
}

/// The literal to which the join's inputs fix both keys of `equality`.
fn shared_constant(join: &Plan, equality: &Conjunct) -> Option<Expr> {
    let [left, right] = join.key_pair(&equality.expr)?;
    let value = fixed_value(join.side(Side::Left), left)?;
    // A REAL and a DOUBLE can each equal 0.1 and not each other.
    let is_one_value = value.singles_out(left).is_enough() && value.singles_out(right).is_enough();
    if !is_one_value || left.clone().equals(value.clone()).doubt_for_equal(left, right.ty()).is_some() {
        return None;
    }
    if fixed_value(join.side(Side::Right), right)? == value { Some(value) } else { None }
}

/// The literal that `key` equals in every row of `input`.
pub fn fixed_value(input: &Plan, key: &Expr) -> Option<Expr> {
    for fact in input.facts_about(key).iter().filter(|fact| !fact.unless_null) {
        let Some((first, second)) = fact.conjunct.expr.as_equality() else { continue };
        for (tested, value) in [(first, second), (second, first)] {
            if tested == key && value.is_one_value() {
                return Some(value.clone());
            }
        }
    }
    None
}
