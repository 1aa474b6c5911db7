//! What conditions say about the least and the greatest value of an expression.

use crate::catalog::{Family, Type};
use crate::rules::prelude::*;

/// `key > 5` or `key <= 9`, without the key.
#[derive(Clone)]
pub struct RangeEnd {
    pub is_lower: bool,
    pub is_inclusive: bool,
    /// It has one value for the whole query.
    pub value: Expr,
}

impl RangeEnd {
    /// The ends that `key comparison value` sets.
    pub fn of(comparison: Comparison, value: &Expr) -> Vec<Self> {
        let end = |is_lower, is_inclusive| Self { is_lower, is_inclusive, value: value.clone() };
        match comparison {
            Comparison::Greater => vec![end(true, false)],
            Comparison::GreaterOrEqual => vec![end(true, true)],
            Comparison::Less => vec![end(false, false)],
            Comparison::LessOrEqual => vec![end(false, true)],
            Comparison::Equal => vec![end(true, true), end(false, true)],
            Comparison::NotEqual => Vec::new(),
        }
    }

    pub fn applied_to(&self, key: &Expr) -> Expr {
        let comparison = match (self.is_lower, self.is_inclusive) {
            (true, false) => Comparison::Greater,
            (true, true) => Comparison::GreaterOrEqual,
            (false, false) => Comparison::Less,
            (false, true) => Comparison::LessOrEqual,
        };
        key.clone().compare(comparison, self.value.clone())
    }

    /// Whether comparing `key` with this end leaves its values in the order of their own type.
    pub fn keeps_order_of(&self, key: &Expr) -> bool {
        let types = [key.ty(), self.value.ty()];
        match types.map(Type::family) {
            _ if self.value.has_role(Role::Collate) => false,
            _ if self.value.is_untyped_literal() || types.contains(&Type::Unknown) => true,
            [Some(Family::Number), Some(Family::Number)] | [Some(Family::Time), Some(Family::Time)] => true,
            _ => types[0] == types[1],
        }
    }

    /// Whether every value within this end is certainly within `other`.
    fn is_within(&self, other: &Self) -> bool {
        if self.is_lower != other.is_lower {
            return false;
        }
        let may_coincide = other.is_inclusive || !self.is_inclusive;
        if self.value == other.value {
            return may_coincide;
        }
        let needed = if may_coincide { Comparison::GreaterOrEqual } else { Comparison::Greater };
        literals_compare(&self.value, if self.is_lower { needed } else { needed.mirrored() }, &other.value)
    }
}

/// The ends that `condition` sets on `key`.
pub fn range_ends(condition: &Expr, key: &Expr) -> Vec<RangeEnd> {
    let mut ends = match (condition.op(), condition.args()) {
        (Op::Compare(comparison), [first, value]) if first == key => RangeEnd::of(*comparison, value),
        (Op::Compare(comparison), [value, second]) if second == key => RangeEnd::of(comparison.mirrored(), value),
        (Op::Between { negated: false }, [tested, low, high]) if tested == key => {
            [RangeEnd::of(Comparison::GreaterOrEqual, low), RangeEnd::of(Comparison::LessOrEqual, high)].concat()
        }
        (Op::In { negated: false }, [tested, list @ ..]) if tested == key => {
            let sides = [Comparison::GreaterOrEqual, Comparison::LessOrEqual].into_iter();
            sides.filter_map(|comparison| end_of_list(list, comparison)).flatten().collect()
        }
        _ => Vec::new(),
    };
    ends.retain(|end| end.value.is_one_value());
    ends
}

/// The comparisons by `<`, `<=`, `>` or `>=` that `condition` makes between single values.
pub fn inequalities(condition: &Expr) -> Vec<(&Expr, Comparison, &Expr)> {
    match (condition.op(), condition.args()) {
        (Op::Compare(Comparison::Equal | Comparison::NotEqual), _) => Vec::new(),
        (Op::Compare(comparison), [first, second]) if *first.op() != Op::Row => vec![(first, *comparison, second)],
        (Op::Between { negated: false }, [tested, low, high]) => {
            vec![(tested, Comparison::GreaterOrEqual, low), (tested, Comparison::LessOrEqual, high)]
        }
        _ => Vec::new(),
    }
}

/// The end with this comparison that holds of every item, if we can order them.
fn end_of_list(list: &[Expr], comparison: Comparison) -> Option<Vec<RangeEnd>> {
    let outermost =
        list.iter().reduce(|best, item| if literals_compare(best, comparison, item) { item } else { best })?;
    let holds_of_all = list.iter().all(|item| item == outermost || literals_compare(item, comparison, outermost));
    if holds_of_all { Some(RangeEnd::of(comparison, outermost)) } else { None }
}

/// False also where dialects or collations could disagree.
fn literals_compare(left: &Expr, comparison: Comparison, right: &Expr) -> bool {
    left.clone().compare(comparison, right.clone()).constant_value() == Some(Literal::Boolean(true))
}

/// Whether `condition`, which is about `key`, holds wherever all of `known` do. False if we cannot tell.
pub fn follows_from(known: &[Expr], condition: &Expr, key: &Expr) -> bool {
    if known.contains(condition) {
        return true;
    }
    let known_ends: Vec<RangeEnd> = known.iter().flat_map(|fact| range_ends(fact, key)).collect();
    let is_met = |end: &RangeEnd| known_ends.iter().any(|known| known.is_within(end));
    let ends = range_ends(condition, key);
    let is_range = match condition.op() {
        Op::Compare(_) => !ends.is_empty(),
        Op::Between { .. } => ends.len() == 2,
        _ => false,
    };
    if is_range && ends.iter().all(is_met) {
        return true;
    }
    // Where the key is one of a few constants, try each.
    let holds_for = |value: &Expr| {
        condition.restated(key, value).and_then(|test| test.constant_value()) == Some(Literal::Boolean(true))
    };
    known.iter().any(|fact| match (fact.op(), fact.args()) {
        (Op::Compare(Comparison::Equal) | Op::In { negated: false }, [tested, values @ ..]) if tested == key => {
            values.iter().all(holds_for)
        }
        _ => false,
    })
}
