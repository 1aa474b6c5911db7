//! How conditions bound a value: what lets a scan skip partitions, files or index entries.

use super::{Comparison, Expr, Literal, Op, Scan, Test};
use crate::dialect::Role;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bounds {
    pub below: bool,
    pub above: bool,
    /// To a set of values, which bounds it on both sides.
    pub listed: bool,
    /// It is bounded only with the help of a subquery's value, or an outer row's.
    pub at_run_time: bool,
    /// An OR lets NULL pass beside the range.
    pub or_null: bool,
}

impl Bounds {
    const RANGE: Bounds = Bounds { below: true, above: true, listed: false, at_run_time: false, or_null: false };
    const LISTED: Bounds = Bounds { listed: true, ..Bounds::RANGE };
    const NULL: Bounds = Bounds { or_null: true, ..Bounds::LISTED };

    pub fn is_bounded(self) -> bool {
        self.below || self.above
    }

    /// Where both conditions hold.
    pub fn and(self, other: Bounds) -> Bounds {
        if !self.is_bounded() {
            return other;
        }
        if !other.is_bounded() {
            return self;
        }
        Bounds {
            below: self.below || other.below,
            above: self.above || other.above,
            listed: self.listed || other.listed,
            at_run_time: self.adds_at_run_time(other) || other.adds_at_run_time(self),
            or_null: self.or_null && other.or_null,
        }
    }

    /// Whether it has a side from a run-time value that `other` does not have from a constant.
    fn adds_at_run_time(self, other: Bounds) -> bool {
        self.at_run_time && (other.at_run_time || self.below && !other.below || self.above && !other.above)
    }

    /// Where either holds.
    fn or(self, other: Bounds) -> Bounds {
        let either = Bounds {
            below: self.below && other.below,
            above: self.above && other.above,
            listed: self.listed && other.listed,
            at_run_time: self.at_run_time || other.at_run_time,
            or_null: self.or_null || other.or_null,
        };
        if either.is_bounded() { either } else { Bounds::default() }
    }

    fn of_comparison(comparison: Comparison) -> Bounds {
        match comparison {
            Comparison::Equal => Bounds::LISTED,
            Comparison::NotEqual => Bounds::default(),
            Comparison::Less | Comparison::LessOrEqual => Bounds { above: true, ..Bounds::default() },
            Comparison::Greater | Comparison::GreaterOrEqual => Bounds { below: true, ..Bounds::default() },
        }
    }
}

impl Expr {
    /// How this condition bounds the operands that `is_key` picks, by values that read no column.
    pub fn bounds(&self, is_key: &dyn Fn(&Expr) -> bool) -> Bounds {
        Bounder { is_key, varies: &|value| !value.columns().is_empty() }.read(self, false)
    }
}

impl Scan {
    /// How its filters together bound the operands that `is_key` picks.
    pub fn bounds(&self, is_key: &dyn Fn(&Expr) -> bool) -> Bounds {
        self.filters.iter().map(|filter| self.bounds_by(&filter.expr, is_key)).fold(Bounds::default(), Bounds::and)
    }

    /// How one condition would, as its filter.
    pub fn bounds_by(&self, condition: &Expr, is_key: &dyn Fn(&Expr) -> bool) -> Bounds {
        let varies = |value: &Expr| value.columns().iter().any(|column| self.position(column).is_some());
        Bounder { is_key, varies: &varies }.read(condition, false)
    }
}

struct Bounder<'a> {
    is_key: &'a dyn Fn(&Expr) -> bool,
    /// Whether a value differs from row to row.
    varies: &'a dyn Fn(&Expr) -> bool,
}

impl Bounder<'_> {
    /// The bounds on the rows where `condition` is true, or with `is_negated` false.
    fn read(&self, condition: &Expr, is_negated: bool) -> Bounds {
        let parts = || condition.args().iter().map(|arg| self.read(arg, is_negated));
        match (condition.op(), condition.args()) {
            (Op::Not, [inner]) => self.read(inner, !is_negated),
            (op @ (Op::And | Op::Or), _) if (*op == Op::And) != is_negated => {
                parts().fold(Bounds::default(), Bounds::and)
            }
            (Op::And | Op::Or, _) => parts().reduce(Bounds::or).unwrap_or_default(),
            (Op::Compare(comparison), [left, right]) => {
                self.compared(left, if is_negated { comparison.negated() } else { *comparison }, right)
            }
            (Op::Same { negated }, [left, right]) if *negated == is_negated => {
                self.compared(left, Comparison::Equal, right)
            }
            (Op::Between { negated }, [value, low, high]) if *negated == is_negated => {
                let from_low = self.compared(value, Comparison::GreaterOrEqual, low);
                from_low.and(self.compared(value, Comparison::LessOrEqual, high))
            }
            (Op::In { negated }, [value, list @ ..]) if *negated == is_negated => {
                let each = list.iter().map(|item| self.compared(value, Comparison::Equal, item));
                each.reduce(Bounds::or).unwrap_or_default()
            }
            (Op::Like { negated, ignore_case: false }, [value, pattern, ..])
                if *negated == is_negated && (self.is_key)(value) && has_prefix(pattern) =>
            {
                Bounds::RANGE
            }
            (Op::Is { test: Test::Null, negated }, [value]) if *negated == is_negated && (self.is_key)(value) => {
                Bounds::NULL
            }
            (Op::Is { test: Test::True | Test::False, .. }, [value]) if value.args().is_empty() => {
                self.read(value, false)
            }
            (Op::Is { test: test @ (Test::True | Test::False), negated }, [inner]) if *negated == is_negated => {
                self.read(inner, *test == Test::False)
            }
            (_, [value, array]) if condition.has_role(Role::Member) && !is_negated => {
                self.by(value, Comparison::Equal, array)
            }
            (_, [value, prefix]) if condition.has_role(Role::StartsWith) && !is_negated => {
                Bounds { listed: false, ..self.by(value, Comparison::Equal, prefix) }
            }
            // A boolean by itself is held to one value.
            (Op::Column(_) | Op::Unowned(_), _) if (self.is_key)(condition) => Bounds::LISTED,
            _ => Bounds::default(),
        }
    }

    fn compared(&self, left: &Expr, comparison: Comparison, right: &Expr) -> Bounds {
        if *left.op() == Op::Row && *right.op() == Op::Row {
            // Rows are equal in every place, and ordered by their first.
            let places = if comparison == Comparison::Equal { usize::MAX } else { 1 };
            let pairs = left.args().iter().zip(right.args()).take(places);
            return pairs
                .map(|(left, right)| self.compared(left, comparison, right))
                .fold(Bounds::default(), Bounds::and);
        }
        self.by(left, comparison, right).and(self.by(right, comparison.mirrored(), left))
    }

    fn by(&self, key: &Expr, comparison: Comparison, limit: &Expr) -> Bounds {
        if comparison == Comparison::NotEqual || (self.varies)(limit) || limit.is_volatile() || !(self.is_key)(key) {
            return Bounds::default();
        }
        Bounds { at_run_time: limit.has_subquery() || !limit.columns().is_empty(), ..Bounds::of_comparison(comparison) }
    }
}

/// Whether a LIKE pattern is known to begin with plain text.
fn has_prefix(pattern: &Expr) -> bool {
    match pattern.op() {
        Op::Literal(Literal::Text(text)) => text.starts_with(|first| !matches!(first, '%' | '_' | '[')),
        Op::Concat => pattern.columns().is_empty() && pattern.args().first().is_some_and(has_prefix),
        _ => false,
    }
}
