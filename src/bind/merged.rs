//! The value of a column that USING or NATURAL merges.

use super::binder::Binder;
use crate::catalog::{Family, Name, Type};
use crate::plan::{Expr, JoinKind, Op};

impl Binder<'_> {
    /// It is the key of a side that the join preserves, in the type that both keys convert to.
    pub(super) fn merged_value(&mut self, kind: JoinKind, name: &Name, left: &Expr, right: &Expr) -> Expr {
        let (kept, other) = match kind {
            JoinKind::Full => return Expr::call("coalesce", vec![left.clone(), right.clone()]),
            JoinKind::Right => (right, left),
            _ => (left, right),
        };
        if self.source.trusted_dialect().resolves_merged_types() {
            let converts_only_left = matches!(
                (left.ty(), right.ty()),
                (Type::Integer { .. }, Type::Numeric | Type::Real | Type::Float)
                    | (Type::Decimal { .. } | Type::Numeric | Type::Real, Type::Float)
            );
            // The key that needs no conversion is taken, and it may be `-0` or `1.0` where the other is not.
            if kind == JoinKind::Inner && converts_only_left {
                return right.clone();
            }
            if kind == JoinKind::Right
                && let Some(converted) = in_text_type_of(left, right)
            {
                return converted;
            }
        }
        if matches!(other.ty(), Type::Derived(_)) && kept.ty().is_nameable() {
            self.assume(format!(
                "the {name} that the join merges keeps the type {}, though one side computes it",
                kept.ty()
            ));
        }
        in_common_type(kept, other)
    }
}

/// Between CHAR and other text the left key's type wins, and with it whether trailing spaces count.
fn in_text_type_of(left: &Expr, right: &Expr) -> Option<Expr> {
    let is_unpadded = |ty: Type| matches!(ty, Type::Text | Type::Collated(_));
    match (left.ty(), right.ty()) {
        (unpadded, Type::Char { .. }) if is_unpadded(unpadded) => Some(right.clone().cast(Type::Text)),
        (Type::Char { .. }, text) if text.family() == Some(Family::Text) && !matches!(text, Type::Char { .. }) => {
            Some(Expr::new(Op::Cast { to: "bpchar".into(), lenient: false }, vec![right.clone()]))
        }
        _ => None,
    }
}

/// Between two exact numbers that changes no value, but an integer that becomes a decimal divides in another way.
fn in_common_type(kept: &Expr, other: &Expr) -> Expr {
    if matches!((kept.ty(), other.ty()), (Type::Integer { .. }, Type::Decimal { .. } | Type::Numeric)) {
        return kept.clone().cast(Type::Numeric);
    }
    let common = kept.ty().common(other.ty());
    let is_converted = common != kept.ty() && common.is_nameable();
    if is_converted && !common.is_exact_number() { kept.clone().cast(common) } else { kept.clone() }
}
