//! The type of an expression, from those of its operands.

use super::{Arithmetic, Expr, Literal, Op, SubqueryKind};
use crate::catalog::{Candidates, Family, Structure, Type};
use crate::dialect::{Dialect, Function, Returns, Role};

impl Expr {
    /// NULL and quoted text take their type from what they meet.
    pub fn is_untyped_literal(&self) -> bool {
        matches!(self.as_literal(), Some(Literal::Null | Literal::Text(_)))
    }

    /// The type that all these values convert to, as the results of a CASE or the branches of a UNION do.
    pub fn common_type<'a>(values: impl IntoIterator<Item = &'a Expr>) -> Type {
        let (untyped, typed): (Vec<&Expr>, Vec<&Expr>) = values.into_iter().partition(|one| one.is_untyped_literal());
        let has_text = untyped.iter().any(|literal| literal.ty() == Type::Text);
        let of_literals = if has_text { Type::Text } else { Type::Unknown };
        typed.into_iter().map(Expr::ty).reduce(Type::common).unwrap_or(of_literals)
    }
}

pub(super) fn result_type(op: &Op, args: &[Expr]) -> Type {
    match op {
        Op::Column(column) => column.ty,
        Op::Unowned(_) | Op::Parameter(_) | Op::Literal(Literal::Null) => Type::Unknown,
        Op::Record(record) if record.is_spread => Type::Unknown,
        Op::Row | Op::Record(_) => Type::Named("record", Structure::Row),
        Op::Literal(Literal::Number(digits)) => number_type(digits),
        Op::Literal(Literal::Text(_)) => Type::Text,
        Op::Concat => match args.iter().find(|arg| arg.ty().is_array()) {
            Some(array) => array.ty(),
            None => text_type(op, args),
        },
        Op::Literal(Literal::Typed(name, _)) => Type::parse(name),
        Op::Cast { to, .. } => match Type::parse(to) {
            Type::Text => text_type(op, args),
            ty => ty,
        },
        Op::Interval(_) => Type::Interval,
        Op::Negate => args[0].ty(),
        Op::Arithmetic(operator) => arithmetic_type(op, *operator, args),
        Op::Case => Expr::common_type(args.chunks(2).filter_map(<[Expr]>::last)),
        Op::Syntax(syntax) if syntax.function.role() == Some(Role::Collate) => {
            let collation = syntax.pieces.last().and_then(|words| words.split_whitespace().last());
            Type::Text.collated(collation.unwrap_or_default(), Dialect::Generic)
        }
        Op::Call(call) => call_type(op, call.function, args),
        Op::Syntax(syntax) => call_type(op, syntax.function, args),
        Op::Subquery(subquery) => match subquery.kind {
            SubqueryKind::Scalar => subquery.columns[0].ty,
            SubqueryKind::Collection => Type::Other,
            SubqueryKind::Exists | SubqueryKind::Quantified(..) => Type::Boolean,
        },
        Op::Literal(Literal::Boolean(_)) | Op::And | Op::Or | Op::Not | Op::Compare(_) | Op::Same { .. } => {
            Type::Boolean
        }
        Op::Is { .. } | Op::In { .. } | Op::Between { .. } | Op::Like { .. } => Type::Boolean,
    }
}

fn number_type(digits: &str) -> Type {
    if digits.contains(['e', 'E']) {
        // A float in the standard, and a decimal in PostgreSQL.
        return Type::derived(Candidates::ExactOrDouble, "exponent");
    }
    let precision = digits.bytes().filter(u8::is_ascii_digit).count().min(38) as u8;
    match digits.split_once('.') {
        Some((_, fraction)) => Type::Decimal { precision, scale: fraction.len().min(38) as u8 },
        None if digits.parse::<i32>().is_ok() => Type::INT,
        None if digits.parse::<i64>().is_ok() => Type::BIGINT,
        None => Type::Decimal { precision, scale: 0 },
    }
}

/// A type that the engine chooses for this operation on these operands.
fn derived(among: Candidates, op: &Op, args: &[Expr]) -> Type {
    let is_undeclared = |arg: &Expr| arg.ty() == Type::Unknown && !arg.is_untyped_literal();
    if args.iter().any(is_undeclared) || among == Candidates::All && args.iter().all(Expr::is_constant) {
        return Type::Unknown;
    }
    // A literal can choose the type too, as in `round(x, 2)`.
    let literals: Vec<Option<&Literal>> = args.iter().map(Expr::as_literal).collect();
    let types: Vec<Type> = args.iter().map(Expr::ty).collect();
    Type::derived(among, (op, types, op.function().map(|_| literals)))
}

/// Engines disagree on whether text that is made from collated text keeps the collation.
fn text_type(op: &Op, args: &[Expr]) -> Type {
    let has_own_collation = |arg: &Expr| match arg.ty() {
        Type::Collated(_) => true,
        Type::Derived(derived) => derived.among == Candidates::Texts,
        _ => false,
    };
    if args.iter().any(has_own_collation) { derived(Candidates::Texts, op, args) } else { Type::Text }
}

fn arithmetic_type(op: &Op, operator: Arithmetic, args: &[Expr]) -> Type {
    let left = args[0].ty();
    let right = args[1].ty();
    let are_numbers = left.family() == Some(Family::Number) && right.family() == Some(Family::Number);
    let among = match (left, right) {
        (Type::Date, Type::Integer { .. }) => return Type::Date,
        (Type::Timestamp | Type::ZonedTimestamp, Type::Interval) => return left,
        (_, Type::Interval) if left.family() == Some(Family::Time) => Candidates::DateOrTimestamp,
        _ if !are_numbers => Candidates::All,
        (Type::Float, _) | (_, Type::Float) => return Type::Float,
        _ if operator == Arithmetic::Divide => Type::widest_candidates([left, right, Type::Float]),
        (Type::Integer { .. }, Type::Integer { .. }) => return left.common(right),
        _ => Type::widest_candidates([left, right]),
    };
    derived(among, op, args)
}

fn call_type(op: &Op, function: Function, args: &[Expr]) -> Type {
    let first = args.first().map_or(Type::Unknown, Expr::ty);
    let types = || args.iter().map(Expr::ty);
    match function.returns() {
        Returns::Unknown => derived(Candidates::All, op, args),
        Returns::Boolean => Type::Boolean,
        Returns::Integer => Type::BIGINT,
        Returns::Float if first == Type::Unknown => Type::derived(Candidates::ExactOrDouble, op),
        Returns::Float => derived(Type::widest_candidates(types().chain([Type::Float])), op, args),
        // On bytes, arrays and ranges, the same names give other types.
        Returns::Text if matches!(first, Type::Named(..)) => derived(Candidates::All, op, args),
        Returns::Text => text_type(op, args),
        Returns::Date => Type::Date,
        Returns::Time => Type::derived(Candidates::DateOrTimestamp, op),
        Returns::TimeLikeArgument if types().any(|ty| ty.family() == Some(Family::Time)) => {
            derived(Candidates::DateOrTimestamp, op, args)
        }
        Returns::TimeLikeArgument => derived(Candidates::All, op, args),
        Returns::Number => Type::derived(Candidates::ExactOrDouble, op),
        Returns::FirstArgument => first,
        Returns::WidenedFirstArgument if first == Type::Float => first,
        Returns::WidenedFirstArgument => derived(Type::widest_candidates([first]), op, args),
        Returns::CommonArgument => Expr::common_type(args),
        Returns::CommonBranch => Expr::common_type(args.iter().skip(1)),
    }
}
