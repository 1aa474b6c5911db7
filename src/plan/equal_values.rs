//! Whether a condition that holds of one value also holds of a value that equals it.

use super::{Arithmetic, Column, Expr, Literal, Op};
use crate::catalog::{Answer, Candidates, Family, Type};
use crate::dialect::Role;

/// Why a condition may answer differently for two equal values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// They have these two types, and the condition may notice which.
    TwoTypes(Type, Type),
    /// They have this type, in which equal values need not be the same.
    Lookalikes(Type),
    /// It has a constant that SQLite would convert for a table's column and not for a computed value.
    Affinity,
}

impl Doubt {
    /// A sentence about `ours`, which the condition reads, and `theirs`, which would take its place.
    pub fn words(self, ours: &Expr, theirs: &Expr) -> String {
        match self {
            Self::TwoTypes(first, second) => format!(
                "{ours} is {first} and {theirs} is {second}. Values of two types can be equal and still give this \
                 condition different answers."
            ),
            Self::Affinity => format!(
                "It compares {ours} with a constant of another kind, which SQLite converts for a table's column and \
                 not for a computed value. We do not follow whether {theirs} would be treated alike."
            ),
            Self::Lookalikes(ty) => {
                let example = ty.lookalikes().map(|pair| format!(" such as {pair}")).unwrap_or_default();
                format!(
                    "{ours} is {ty}, in which values{example} may be equal and still give this condition different answers."
                )
            }
        }
    }
}

impl Expr {
    /// Why this condition might not hold of an equal value of type `other` in the place of `value`.
    ///
    /// An undeclared type is taken to be the other one, or else a plain one. A rule that goes ahead says so
    /// with `Firing::taking_as_plain`.
    pub fn doubt_for_equal(&self, value: &Expr, other: Type) -> Option<Doubt> {
        if self.find(&|part| part.has_role(Role::TakesAffinity)).is_some() {
            return Some(Doubt::Affinity);
        }
        let Some(ty) = one_type(value.ty(), other) else { return self.doubt_for_converted(value, other) };
        let is_safe = ty.equal_values_are_identical().is_enough() || self.reads_only_the_worth_of(value);
        if is_safe { None } else { Some(Doubt::Lookalikes(ty)) }
    }

    /// Whether `doubt_for_equal` has no doubt only because it takes the undeclared type of `value` for a plain one.
    pub fn assumes_plain(&self, value: &Expr) -> bool {
        value.ty() == Type::Unknown && !self.reads_only_the_worth_of(value)
    }

    /// As `doubt_for_equal`, where the other value is this very one before a conversion, as in a branch of UNION ALL.
    pub fn doubt_for_converted(&self, value: &Expr, other: Type) -> Option<Doubt> {
        let ours = value.ty();
        if one_type(ours, other).is_some() {
            return None;
        }
        let is_safe = self.only_compares_with(value, &|operand| compares_alike(operand, ours, other));
        if is_safe { None } else { Some(Doubt::TwoTypes(ours, other)) }
    }

    /// Whether this may give another answer with the column's definition in its place.
    ///
    /// As a column `'a '` is plain text, and as a literal it takes the type of what it meets. A stored row equals
    /// itself even with a NULL in it, and a written one does not. A written COLLATE clashes with another.
    pub fn reads_otherwise(&self, column: &Column, definition: &Expr) -> bool {
        let is_column = |operand: &Expr| operand.as_column() == Some(column);
        let is_special_text = |operand: &Expr| {
            operand.ty().family() == Some(Family::Text)
                && !matches!(operand.ty(), Type::Text | Type::Collated("default"))
        };
        let is_changed = |part: &Expr| match definition.op() {
            Op::Literal(Literal::Text(_)) => part.args().iter().any(is_special_text),
            Op::Row => part.is_comparison(),
            _ => definition.has_role(Role::Collate) && part.find(&|inner| inner.has_role(Role::Collate)).is_some(),
        };
        let may_change = definition.as_literal().is_some() || matches!(definition.op(), Op::Row | Op::Syntax(_));
        may_change && self.find(&|part| part.args().iter().any(is_column) && is_changed(part)).is_some()
    }

    /// Whether `value` is used only as an operand of comparisons, whose other operands all pass `accepts`.
    fn only_compares_with(&self, value: &Expr, accepts: &impl Fn(&Expr) -> bool) -> bool {
        if self == value || self.reads_in_subquery(value) {
            return false;
        }
        if !self.args().contains(value) {
            return self.args().iter().all(|arg| arg.only_compares_with(value, accepts));
        }
        let is_accepted = |arg: &Expr| arg == value || accepts(arg) && arg.only_compares_with(value, accepts);
        self.is_comparison() && self.args().iter().all(is_accepted)
    }

    /// Whether the condition depends on nothing but where `value` stands in the order of its type.
    fn reads_only_the_worth_of(&self, value: &Expr) -> bool {
        if self == value || self.reads_in_subquery(value) {
            return false;
        }
        let carriers: Vec<&Expr> = self.args().iter().filter(|arg| arg.is_worth_of(value)).collect();
        // Another operand's collation, or a conversion to text, would look at more than that.
        let is_compared_as_itself = |arg: &Expr| {
            let keeps_the_order = |carrier: &&Expr| {
                let are_numbers = [arg, carrier].iter().all(|one| one.ty().family() == Some(Family::Number));
                are_numbers || one_type(arg.ty(), carrier.ty()).is_some()
            };
            arg.is_untyped_literal() || carriers.iter().all(keeps_the_order)
        };
        let is_plain_comparison = || self.is_comparison() && self.args().iter().all(is_compared_as_itself);
        if !carriers.is_empty() && !is_plain_comparison() {
            return false;
        }
        self.args().iter().all(|arg| arg.is_worth_of(value) || arg.reads_only_the_worth_of(value))
    }

    /// Whether this is `value`, or a sum or product of it, which is equal for equal numbers.
    fn is_worth_of(&self, value: &Expr) -> bool {
        if self == value {
            return true;
        }
        let keeps_equals = match self.op() {
            Op::Negate | Op::Arithmetic(Arithmetic::Add | Arithmetic::Subtract | Arithmetic::Multiply) => true,
            // The scale of a quotient of decimals depends on theirs, and so does where it is rounded.
            Op::Arithmetic(Arithmetic::Divide) => self.ty() == Type::Float && self.args()[1].is_constant(),
            _ => false,
        };
        keeps_equals
            && value.ty().family() == Some(Family::Number)
            && self.args().iter().any(|arg| arg.is_worth_of(value))
            && self.args().iter().all(|arg| arg.is_worth_of(value) || arg.reads_only_the_worth_of(value))
    }

    fn reads_in_subquery(&self, value: &Expr) -> bool {
        self.as_subquery().is_some_and(|subquery| subquery.plan.outer_columns().overlaps(value.columns()))
    }

    fn is_comparison(&self) -> bool {
        matches!(self.op(), Op::Compare(_) | Op::Same { .. } | Op::In { .. } | Op::Between { .. } | Op::Is { .. })
    }

    /// Whether `value = self` can hold for at most one of `value`'s values.
    pub fn singles_out(&self, value: &Expr) -> Answer {
        if self.is_untyped_literal() { Answer::Yes } else { value.ty().stays_distinct_against(self.ty()) }
    }
}

/// The type of both, if they have one type or one of them is not declared.
fn one_type(first: Type, second: Type) -> Option<Type> {
    match (first, second) {
        // A collation with a name is unlikely to be the other side's too.
        (Type::Unknown, Type::Collated(name)) | (Type::Collated(name), Type::Unknown) if name != "default" => None,
        (Type::Unknown, ty) | (ty, Type::Unknown) => Some(ty),
        (Type::Other, _) => None,
        _ if first == second => Some(first),
        _ => None,
    }
}

/// Whether a comparison with `operand` gives one answer for equal values of two types.
fn compares_alike(operand: &Expr, first: Type, second: Type) -> bool {
    if operand.as_literal() == Some(&Literal::Null) {
        return true;
    }
    match (first.family(), second.family()) {
        (Some(Family::Number), Some(Family::Number)) => numbers_compare_alike(operand, first, second),
        (Some(Family::Time), Some(Family::Time)) => times_compare_alike(operand, first, second),
        _ => matches!((first, second), (Type::Char { .. }, Type::Char { .. })) && operand.is_untyped_literal(),
    }
}

fn numbers_compare_alike(operand: &Expr, first: Type, second: Type) -> bool {
    let digits = operand.signed_digits();
    match Type::widest_candidates([first, second]) {
        Candidates::ExactNumbers => match operand.as_literal() {
            // '2.5' is an error as an integer, or is rounded.
            Some(Literal::Text(text)) => text.parse::<i16>().is_ok(),
            _ => matches!(operand.ty().family(), Some(Family::Number)) || operand.ty() == Type::Unknown,
        },
        // A short constant has a double of its own, and so has every value that is near it, unless that has more
        // digits than a double keeps.
        Candidates::ExactOrDouble => {
            let is_long = |ty: Type| matches!(ty, Type::Numeric | Type::Decimal { precision: 16.., scale: 1.. });
            let loses_digits = [first, second].contains(&Type::Float) && (is_long(first) || is_long(second));
            !loses_digits && digits.is_some_and(|digits| digits.len() <= 15)
        }
        _ => {
            let is_exact_as_single = |digits: String| {
                let single = digits.parse::<f32>().map(f64::from);
                digits.len() <= 7 && single.is_ok_and(|single| digits.parse() == Ok(single))
            };
            let has_fraction = |ty: Type| ty.is_exact_number() && !matches!(ty, Type::Integer { .. });
            !has_fraction(first) && !has_fraction(second) && digits.is_some_and(is_exact_as_single)
        }
    }
}

fn times_compare_alike(operand: &Expr, first: Type, second: Type) -> bool {
    let types = [first, second];
    let is_zoned = types.contains(&Type::ZonedTimestamp);
    if is_zoned && !types.contains(&Type::Date) {
        return false;
    }
    match (operand.op(), operand.ty()) {
        // As a date, text loses its time of day.
        (Op::Literal(Literal::Text(text)), _) => chrono::NaiveDate::parse_from_str(text, "%Y-%m-%d").is_ok(),
        (Op::Parameter(_), _) => false,
        (_, Type::Date | Type::ZonedTimestamp) => true,
        (_, ty) => !is_zoned && ty.family().is_none_or(|family| family == Family::Time),
    }
}

impl Expr {
    /// The digits of a numeric literal, with or without a minus sign before it.
    fn signed_digits(&self) -> Option<String> {
        match (self.op(), self.args()) {
            (Op::Literal(Literal::Number(digits)), _) if !digits.contains(['e', 'E']) => Some(digits.to_string()),
            (Op::Negate, [operand]) => operand.signed_digits(),
            _ => None,
        }
    }
}
