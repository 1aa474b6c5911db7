//! What an expression can evaluate to, in three-valued logic, when some columns are NULL and the rest are unknown.
//!
//! Constant folding and null rejection both rest on this. It decides only what all dialects agree on.

use std::cmp::Ordering;

use super::{Arithmetic, ColumnSet, Comparison, Expr, Literal, Op, Quantifier, SubqueryKind, Test};
use crate::catalog::Type;
use crate::dialect::{Function, Nulls};

/// A row that an outer join has padded with NULLs.
#[derive(Clone, Copy)]
pub struct Padding<'a> {
    pub nulls: &'a ColumnSet,
    /// Whether to work out constants, such as `COALESCE(NULL, 0) > 10`, besides following NULLs.
    pub fold_constants: bool,
}

/// The values that are possible. A value that is not Boolean counts as both true and false.
#[derive(Clone)]
struct Value {
    can_be_true: bool,
    can_be_false: bool,
    can_be_null: bool,
    /// The only possible value, when that is not NULL or Boolean.
    exactly: Option<Literal>,
}

const ANY: Value = Value::of(true, true, true);
const NULL: Value = Value::of(false, false, true);

impl Value {
    const fn of(can_be_true: bool, can_be_false: bool, can_be_null: bool) -> Self {
        Self { can_be_true, can_be_false, can_be_null, exactly: None }
    }

    fn literal(literal: &Literal) -> Self {
        match literal {
            Literal::Null => NULL,
            Literal::Boolean(value) => Self::of(*value, !value, false),
            _ => Self { exactly: Some(literal.clone()), ..Self::of(true, true, false) },
        }
    }

    fn is_null(&self) -> bool {
        !self.can_be_true && !self.can_be_false
    }

    fn as_literal(&self) -> Option<Literal> {
        match (self.can_be_true, self.can_be_false, self.can_be_null) {
            (false, false, _) => Some(Literal::Null),
            (true, false, false) => Some(Literal::Boolean(true)),
            (false, true, false) => Some(Literal::Boolean(false)),
            _ => self.exactly.clone(),
        }
    }

    fn not_if(self, negated: bool) -> Self {
        if negated { Self::of(self.can_be_false, self.can_be_true, self.can_be_null) } else { self }
    }

    fn and(self, other: Self) -> Self {
        let not_false = |value: &Self| value.can_be_true || value.can_be_null;
        let can_be_null = self.can_be_null && not_false(&other) || other.can_be_null && not_false(&self);
        Self::of(self.can_be_true && other.can_be_true, self.can_be_false || other.can_be_false, can_be_null)
    }

    fn or(self, other: Self) -> Self {
        self.not_if(true).and(other.not_if(true)).not_if(true)
    }

    fn either(self, other: Self) -> Self {
        Self::of(
            self.can_be_true || other.can_be_true,
            self.can_be_false || other.can_be_false,
            self.can_be_null || other.can_be_null,
        )
    }
}

impl Expr {
    /// The expression's value, if it has only one whatever the row.
    pub fn constant_value(&self) -> Option<Literal> {
        Padding { nulls: &ColumnSet::default(), fold_constants: true }.value(self).as_literal()
    }

    /// Whether the condition is never true on such a row.
    pub fn rejects(&self, padding: Padding) -> bool {
        !padding.value(self).can_be_true
    }

    /// Whether the condition is never true when all of `nulls` are NULL.
    pub fn rejects_nulls(&self, nulls: &ColumnSet) -> bool {
        self.rejects(Padding { nulls, fold_constants: true })
    }

    /// Whether the expression is NULL whenever all of `nulls` are.
    pub fn is_null_when(&self, nulls: &ColumnSet) -> bool {
        Padding { nulls, fold_constants: false }.value(self).is_null()
    }

    /// Whether the condition is always true when all of `nulls` are NULL.
    pub fn accepts_nulls(&self, nulls: &ColumnSet) -> bool {
        Padding { nulls, fold_constants: true }.value(self).as_literal() == Some(Literal::Boolean(true))
    }
}

impl Padding<'_> {
    fn value(&self, expr: &Expr) -> Value {
        let args = expr.args();
        let arg = |position: usize| self.value(&args[position]);
        let any_null = || args.iter().any(|arg| self.value(arg).is_null());
        match expr.op() {
            Op::Column(column) if self.nulls.contains(column) => NULL,
            Op::Unowned(_) if expr.columns().is_subset(self.nulls) => NULL,
            Op::Literal(literal) => Value::literal(literal),
            Op::And => args.iter().map(|term| self.value(term)).fold(Value::of(true, false, false), Value::and),
            Op::Or => args.iter().map(|term| self.value(term)).fold(Value::of(false, true, false), Value::or),
            Op::Not => arg(0).not_if(true),
            Op::Compare(comparison) => self.compare(&arg(0), *comparison, &arg(1)),
            Op::Same { negated } => {
                let left = arg(0);
                let right = arg(1);
                let equal = self.compare(&left, Comparison::Equal, &right);
                let one_null = left.can_be_null && !right.is_null() || right.can_be_null && !left.is_null();
                Value::of(
                    equal.can_be_true || left.can_be_null && right.can_be_null,
                    equal.can_be_false || one_null,
                    false,
                )
                .not_if(*negated)
            }
            Op::Is { test, negated } => {
                let Value { can_be_true, can_be_false, can_be_null, .. } = arg(0);
                let (passes, fails) = match test {
                    Test::Null => (can_be_null, can_be_true || can_be_false),
                    Test::True => (can_be_true, can_be_false || can_be_null),
                    Test::False => (can_be_false, can_be_true || can_be_null),
                };
                Value::of(passes, fails, false).not_if(*negated)
            }
            Op::In { negated } => {
                let value = arg(0);
                let tests = args[1..].iter().map(|item| self.compare(&value, Comparison::Equal, &self.value(item)));
                tests.fold(Value::of(false, true, false), Value::or).not_if(*negated)
            }
            Op::Between { negated } => {
                let value = arg(0);
                let low = self.compare(&value, Comparison::GreaterOrEqual, &arg(1));
                low.and(self.compare(&value, Comparison::LessOrEqual, &arg(2))).not_if(*negated)
            }
            Op::Arithmetic(operator) => self.arithmetic(arg(0), *operator, arg(1)),
            Op::Like { .. } | Op::Negate | Op::Concat | Op::Cast { .. } | Op::Interval(_) if any_null() => NULL,
            Op::Case => self.case(args),
            Op::Call(_) | Op::Syntax(_) => match expr.function().map(Function::nulls) {
                Some(Nulls::FirstNotNull) => self.coalesce(args),
                Some(Nulls::Strict) if any_null() => NULL,
                Some(Nulls::StrictInFirst) if !args.is_empty() && arg(0).is_null() => NULL,
                _ => ANY,
            },
            // With no rows in the subquery, ANY is false and ALL is true, even for NULL.
            Op::Subquery(subquery) => match subquery.kind {
                SubqueryKind::Exists => Value::of(true, true, false),
                SubqueryKind::Quantified(_, quantifier) if args.len() == 1 && any_null() => {
                    Value::of(false, true, true).not_if(quantifier == Quantifier::All)
                }
                _ => ANY,
            },
            _ => ANY,
        }
    }

    fn compare(&self, left: &Value, comparison: Comparison, right: &Value) -> Value {
        if left.is_null() || right.is_null() {
            return NULL;
        }
        if self.fold_constants
            && let (Some(left), Some(right)) = (left.as_literal(), right.as_literal())
            && let Some(holds) = compare_literals(&left, comparison, &right)
        {
            return Value::of(holds, !holds, false);
        }
        Value::of(true, true, left.can_be_null || right.can_be_null)
    }

    fn arithmetic(&self, left: Value, operator: Arithmetic, right: Value) -> Value {
        if left.is_null() || right.is_null() {
            return NULL;
        }
        let integer = |value: &Value| match &value.exactly {
            Some(Literal::Number(digits)) => digits.parse::<i32>().ok(),
            _ => None,
        };
        let result = integer(&left).zip(integer(&right)).and_then(|(left, right)| match operator {
            Arithmetic::Add => left.checked_add(right),
            Arithmetic::Subtract => left.checked_sub(right),
            Arithmetic::Multiply => left.checked_mul(right),
            Arithmetic::Divide | Arithmetic::Remainder => None,
        });
        result.map_or(ANY, |result| Value::literal(&Literal::Number(result.to_string().into())))
    }

    fn case(&self, args: &[Expr]) -> Value {
        let mut results = Vec::new();
        let mut falls_through = true;
        for branch in args.chunks(2) {
            let taken = if branch.len() == 2 { self.value(&branch[0]) } else { Value::of(true, false, false) };
            if taken.can_be_true {
                results.push(self.value(&branch[branch.len() - 1]));
            }
            if !taken.can_be_false && !taken.can_be_null {
                falls_through = false;
                break;
            }
        }
        results.into_iter().chain(falls_through.then_some(NULL)).reduce(Value::either).unwrap_or(ANY)
    }

    fn coalesce(&self, args: &[Expr]) -> Value {
        let mut result: Option<Value> = None;
        for value in args.iter().map(|arg| self.value(arg)).filter(|value| !value.is_null()) {
            let can_be_null = value.can_be_null;
            result = Some(Value { can_be_null, ..result.map_or(value.clone(), |earlier| earlier.either(value)) });
            if !can_be_null {
                break;
            }
        }
        result.unwrap_or(NULL)
    }
}

/// The result of comparing two literals, if every dialect and collation gives the same.
pub fn compare_literals(left: &Literal, comparison: Comparison, right: &Literal) -> Option<bool> {
    let is_equality = matches!(comparison, Comparison::Equal | Comparison::NotEqual);
    let order = match (left, right) {
        (Literal::Boolean(left), Literal::Boolean(right)) => left.cmp(right),
        // Up to 15 digits survive the trip through a double.
        (Literal::Number(left), Literal::Number(right)) if left.len().max(right.len()) <= 15 => {
            left.parse::<f64>().ok()?.partial_cmp(&right.parse().ok()?)?
        }
        (Literal::Text(left), Literal::Text(right)) if left == right => Ordering::Equal,
        // Collations may ignore case, accents and trailing spaces. Digits may be read as a number or a date.
        (Literal::Text(left), Literal::Text(right)) if is_equality => {
            let is_word = |text: &str| text.is_ascii() && text.starts_with(|c: char| c.is_ascii_alphabetic());
            let differ = is_word(left) && is_word(right) && !left.trim_end().eq_ignore_ascii_case(right.trim_end());
            if !differ {
                return None;
            }
            Ordering::Less
        }
        (Literal::Typed(left_type, left), Literal::Typed(right_type, right)) => {
            let is_iso_date = |name: &str, text: &str| {
                Type::parse(name) == Type::Date && text.len() == 10 && text.find('-') == Some(4)
            };
            if !is_iso_date(left_type, left) || !is_iso_date(right_type, right) {
                return None;
            }
            left.cmp(right)
        }
        _ => return None,
    };
    Some(comparison.holds(order))
}
