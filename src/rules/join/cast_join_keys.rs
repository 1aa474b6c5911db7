use crate::catalog::{Family, Type};
use crate::rules::prelude::*;

rule! {
    /// Casts both sides of a join's equality to their common type, so that equal values hash alike.
    ///
    /// # Sound when
    /// Both are numbers, or a date and a timestamp. The comparison would convert them in just this way.
    ///
    /// # Otherwise
    /// The integer 5 and the decimal 5.0 are equal but stored differently. Hashed as they are, they would not meet.
    "cast-join-keys", Prepare, off_by_default
}

fn apply(site: &Site) -> Option<Firing> {
    let node = site.node;
    let join = site.node.as_join()?;
    let (at, [left, right], common) = node.conjuncts().enumerate().find_map(|(at, conjunct)| {
        let [left, right] = node.key_pair(&conjunct.expr)?;
        let common = compared_as(left.ty(), right.ty());
        let converts = left.ty() != right.ty() && matches!(common.family(), Some(Family::Number | Family::Time));
        let are_columns = left.as_column().is_some() && right.as_column().is_some();
        if converts && are_columns && common.is_nameable() { Some((at, [left, right], common)) } else { None }
    })?;
    let mut join = join.clone();
    let conjunct = join.null_aware.iter_mut().chain(&mut join.on).nth(at)?;
    let before = conjunct.clone();
    conjunct.expr = before.expr.map_args(|key| if key.ty() == common { key.clone() } else { key.clone().cast(common) });
    let why = format!(
        "{left} is {} and {right} is {}. Equal values hash alike only if they have one type, so both become {common}.",
        left.ty(),
        right.ty()
    );
    Some(Firing::new(node.with_operator(Operator::Join(join)), vec![before], format!("compared as {common}"), why))
}

/// A type that holds the values of both. Engines differ on the precision that they choose for decimals.
fn compared_as(left: Type, right: Type) -> Type {
    match (left, right) {
        (Type::Decimal { scale: ours, .. }, Type::Decimal { scale: theirs, .. }) => {
            Type::Decimal { precision: 38, scale: ours.max(theirs) }
        }
        (Type::Decimal { scale, .. }, Type::Integer { .. }) | (Type::Integer { .. }, Type::Decimal { scale, .. }) => {
            Type::Decimal { precision: 38, scale }
        }
        _ => left.common(right),
    }
}
