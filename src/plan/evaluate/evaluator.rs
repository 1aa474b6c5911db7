//! Walks an expression, and finds the outcomes of each part from those of its operands.

use super::literals::like;
use super::operations::{self, concatenated, converted, unified};
use super::outcomes::{Chance, NULL, Outcomes, Truth, Value};
use crate::catalog::{Family, Structure, Type};
use crate::dialect::{Function, Nulls, Role};
use crate::plan::{Column, ColumnSet, Comparison, Expr, Literal, Op, Quantifier, SubqueryKind, Test};

pub struct Evaluator<'a> {
    pub nulls: &'a ColumnSet,
    /// Whether to compare constants, besides following NULLs.
    pub fold_constants: bool,
    /// Of the other columns. It only keeps us from claiming that one can be NULL.
    pub never_null: &'a dyn Fn(&Column) -> bool,
}

impl Evaluator<'_> {
    pub fn truth(&self, condition: &Expr) -> Truth {
        let args = condition.args();
        match condition.op() {
            Op::And => args.iter().map(|term| self.truth(term)).fold(Truth::of(true), Truth::and),
            Op::Or => args.iter().map(|term| self.truth(term)).fold(Truth::of(false), Truth::or),
            Op::Not => self.truth(&args[0]).not_if(true),
            Op::Compare(_) | Op::Same { .. } | Op::In { .. } | Op::Between { .. } | Op::Like { .. } => {
                self.predicate(condition)
            }
            Op::Is { test, negated } => self.is(&args[0], *test).not_if(*negated),
            _ => self.outcomes(condition).truth(),
        }
    }

    pub fn outcomes(&self, expr: &Expr) -> Outcomes {
        let args = expr.args();
        match expr.op() {
            Op::Column(column) if self.nulls.contains(column) => Outcomes::of(NULL),
            Op::Column(column) => {
                let chance_of_null = if (self.never_null)(column) { Chance::Perhaps } else { Chance::Sometimes };
                Outcomes::of_column(chance_of_null)
            }
            Op::Unowned(_) if expr.columns().is_subset(self.nulls) => Outcomes::of(NULL),
            Op::Literal(literal) => Outcomes::of(Value::Exactly(literal.clone())),
            Op::And | Op::Or | Op::Not | Op::Is { .. } => self.truth(expr).into(),
            Op::Compare(_) | Op::Same { .. } | Op::In { .. } | Op::Between { .. } | Op::Like { .. } => {
                self.truth(expr).into()
            }
            Op::Arithmetic(operator) => self.outcomes(&args[0]).combine(&self.outcomes(&args[1]), |left, right| {
                match left.is_null() || right.is_null() {
                    true => Outcomes::of(NULL),
                    false => operations::arithmetic(left, *operator, right),
                }
            }),
            Op::Negate => self.outcomes(&args[0]).map(operations::negate),
            Op::Cast { .. } => self.cast(expr),
            Op::Interval(_) => self.uncomputed(args, args.len()),
            Op::Concat => self.concat_operator(expr, false),
            Op::Case => self.choice(expr.ty(), args.chunks(2).map(|branch| self.when(branch))),
            Op::Call(_) | Op::Syntax(_) => expr.function().map_or(Outcomes::unknown(), |own| self.call(own, expr)),
            Op::Subquery(subquery) => match subquery.kind {
                SubqueryKind::Exists => Truth::either(self.chance_of_any_answer(expr)).into(),
                SubqueryKind::Quantified(_, quantifier) if args.len() == 1 => self.quantified(expr, quantifier),
                _ => self.anything(expr),
            },
            _ => self.anything(expr),
        }
    }

    /// Of an expression that we do not look into: it depends on the rows, unless padding may decide it.
    fn chance_of_any_answer(&self, expr: &Expr) -> Chance {
        if expr.columns().overlaps(self.nulls) { Chance::Perhaps } else { Chance::Sometimes }
    }

    fn anything(&self, expr: &Expr) -> Outcomes {
        let chance = self.chance_of_any_answer(expr);
        Outcomes::default().with(Value::Varying, chance).with(NULL, chance)
    }

    fn predicate(&self, expr: &Expr) -> Truth {
        let args = expr.args();
        let compares_text = matches!(expr.op(), Op::Like { .. }) || args.iter().any(is_surely_text);
        let operand = |arg: &Expr| match arg.op() {
            Op::Concat => self.concat_operator(arg, compares_text),
            _ => self.outcomes(arg),
        };
        let value = operand(&args[0]);
        let compare = |comparison: Comparison, other: &Expr| match (args[0].op(), other.op(), comparison) {
            (Op::Row, Op::Row, Comparison::Equal) => self.equal_rows(&args[0], other),
            _ => self.compare(&value, comparison, &operand(other)),
        };
        match expr.op() {
            Op::Compare(comparison) => compare(*comparison, &args[1]),
            Op::Same { negated } => self.same(&value, &operand(&args[1])).not_if(*negated),
            Op::In { negated } => {
                let tests = args[1..].iter().map(|item| compare(Comparison::Equal, item));
                tests.fold(Truth::of(false), Truth::or).not_if(*negated)
            }
            Op::Between { negated } => {
                let above_low = compare(Comparison::GreaterOrEqual, &args[1]);
                above_low.and(compare(Comparison::LessOrEqual, &args[2])).not_if(*negated)
            }
            Op::Like { negated, .. } => self.like(&value, &operand(&args[1]), args.get(2)).not_if(*negated),
            _ => unreachable!("it is one of the predicates that `truth` lists"),
        }
    }

    fn compare_values(&self, left: &Value, comparison: Comparison, right: &Value) -> Truth {
        if left.is_null() || right.is_null() {
            Truth::UNKNOWN
        } else if self.fold_constants {
            left.compare(comparison, right)
        } else {
            Truth::either(Chance::Perhaps)
        }
    }

    fn compare(&self, left: &Outcomes, comparison: Comparison, right: &Outcomes) -> Truth {
        left.test(right, |left, right| self.compare_values(left, comparison, right))
    }

    fn same(&self, left: &Outcomes, right: &Outcomes) -> Truth {
        left.test(right, |left, right| match left.is_null() || right.is_null() {
            true => Truth::of(left == right),
            false => self.compare_values(left, Comparison::Equal, right),
        })
    }

    /// In some engines NULL fields equal each other, and differ from all else. In the others they make it unknown.
    fn equal_rows(&self, left: &Expr, right: &Expr) -> Truth {
        let mut may_be_equal = Chance::Sometimes;
        for (left, right) in left.args().iter().zip(right.args()) {
            let left = self.outcomes(left);
            let right = self.outcomes(right);
            let in_some_engine = self.same(&left, &right).yes.min(Chance::Perhaps);
            may_be_equal = may_be_equal.min(self.compare(&left, Comparison::Equal, &right).yes.max(in_some_engine));
        }
        Truth { yes: may_be_equal, no: Chance::Perhaps, null: Chance::Perhaps }
    }

    fn like(&self, text: &Outcomes, pattern: &Outcomes, escape: Option<&Expr>) -> Truth {
        let mut truth = text.test(pattern, |text, pattern| match (text.text(), pattern.text()) {
            _ if text.is_null() || pattern.is_null() => Truth::UNKNOWN,
            (Some(text), Some(pattern)) if self.fold_constants && escape.is_none() => {
                like(text, pattern).map_or(Truth::either(Chance::Perhaps), Truth::of)
            }
            _ if [text, pattern].contains(&&Value::Varying) => Truth::either(Chance::Sometimes),
            _ => Truth::either(Chance::Perhaps),
        });
        if let Some(escape) = escape {
            truth.null = truth.null.max(self.outcomes(escape).chance_of_null().min(Chance::Perhaps));
        }
        truth
    }

    fn is(&self, operand: &Expr, test: Test) -> Truth {
        let outcomes = self.outcomes(operand);
        let truth = outcomes.truth();
        let (yes, no) = match test {
            // IS NULL and IS NOT NULL test each field of a row, so both can be false.
            Test::Null if operand.ty().may_be_row() && !outcomes.is_always_null() => {
                return Truth::either(outcomes.chance_of_value());
            }
            Test::Null => (outcomes.chance_of_null(), outcomes.chance_of_value()),
            Test::True => (truth.yes, truth.not_true()),
            Test::False => (truth.no, truth.yes.max(truth.null)),
        };
        Truth { yes, no, null: Chance::Never }
    }

    /// With nothing to compare with, ANY is false and ALL is true, even for NULL.
    fn quantified(&self, expr: &Expr, quantifier: Quantifier) -> Outcomes {
        if !self.outcomes(&expr.args()[0]).is_always_null() {
            return self.anything(expr);
        }
        Truth { no: Chance::Sometimes, ..Truth::UNKNOWN }.not_if(quantifier == Quantifier::All).into()
    }

    fn cast(&self, expr: &Expr) -> Outcomes {
        let outcomes = self.outcomes(&expr.args()[0]).map(|value| converted(value, expr.ty()));
        let may_not_convert = outcomes.varies() || outcomes.is_in_doubt();
        outcomes.with(NULL, if may_not_convert { Chance::Perhaps } else { Chance::Never })
    }

    /// `||` is strict on text. An array that is joined to NULL stays as it is.
    fn concat_operator(&self, expr: &Expr, is_used_as_text: bool) -> Outcomes {
        let mut operands = Vec::new();
        collect_concatenated(expr, &mut operands);
        let has_array = operands.iter().any(|operand| operand.ty().is_array());
        let is_text = is_used_as_text
            || operands.iter().any(is_text_literal)
            || !operands.iter().any(|operand| may_be_array(operand.ty()) && operand.as_literal().is_none());
        if has_array || !is_text {
            return self.uncomputed(&operands, 0);
        }
        self.fold(&operands, Nulls::Strict, |left, right| Outcomes::of(concatenated(left, right)))
    }

    /// Combines arguments two at a time. `combine` sees no NULL.
    fn fold(&self, args: &[Expr], nulls: Nulls, combine: impl Fn(&Value, &Value) -> Outcomes) -> Outcomes {
        let step = |left: &Value, right: &Value| {
            let other = if left.is_null() { right } else { left };
            match nulls {
                _ if !left.is_null() && !right.is_null() => combine(left, right),
                Nulls::Strict => Outcomes::of(NULL),
                Nulls::Skipped => Outcomes::of(other.clone()),
                _ => Outcomes::default().with(NULL, Chance::Perhaps).with(other.clone(), Chance::Perhaps),
            }
        };
        let each = args.iter().map(|arg| self.outcomes(arg));
        each.reduce(|so_far, next| so_far.combine(&next, step)).unwrap_or_else(Outcomes::unknown)
    }

    /// One branch of CASE: when it is taken, and its result.
    fn when<'e>(&self, branch: &'e [Expr]) -> (Truth, &'e Expr) {
        match branch {
            [condition, result] => (self.truth(condition), result),
            _ => (Truth::of(true), &branch[0]),
        }
    }

    /// The result of the first branch that is taken, or else NULL.
    fn choice<'e>(&self, ty: Type, branches: impl Iterator<Item = (Truth, &'e Expr)>) -> Outcomes {
        let mut outcomes = Outcomes::default();
        let mut reached = Chance::Sometimes;
        for (taken, result) in branches {
            if taken.yes != Chance::Never {
                outcomes.include(&self.outcomes(result).map(|value| unified(value, ty)), reached.min(taken.yes));
            }
            reached = reached.min(taken.not_true());
            if reached == Chance::Never {
                break;
            }
        }
        outcomes.with(NULL, reached)
    }

    fn first_not_null(&self, args: &[Expr], convert: impl Fn(&Value) -> Value) -> Outcomes {
        let mut outcomes = Outcomes::default();
        let mut reached = Chance::Sometimes;
        for arg in args {
            let own = self.outcomes(arg);
            for (value, chance) in own.not_null() {
                outcomes.add(convert(value), reached.min(chance));
            }
            reached = reached.min(own.chance_of_null());
            if reached == Chance::Never {
                break;
            }
        }
        outcomes.with(NULL, reached)
    }

    fn call(&self, function: Function, expr: &Expr) -> Outcomes {
        let ty = expr.ty();
        match (function.role(), expr.args()) {
            (Some(Role::Coalesce), args) => self.first_not_null(args, |value| unified(value, ty)),
            (_, args) if function.nulls() == Nulls::FirstNotNull => {
                self.first_not_null(args, |value| converted(value, ty))
            }
            (Some(Role::ZeroIfNull), [value]) => self.first_not_null(&[value.clone(), Expr::integer(0)], Value::clone),
            (Some(Role::IsNull), [value]) => self.is(value, Test::Null).into(),
            (Some(Role::IsNotNull), [value]) => self.is(value, Test::Null).not_if(true).into(),
            (Some(Role::Same), [left, right]) => self.same(&self.outcomes(left), &self.outcomes(right)).into(),
            (Some(Role::NullIf), [value, other]) => self.null_if(value, other),
            (Some(Role::If), args @ [_, _, ..]) => self.choice(ty, args.chunks(2).map(|branch| self.when(branch))),
            (Some(Role::IfNotNull), [value, then, otherwise]) => {
                let branches = [(self.is(value, Test::Null).not_if(true), then), (Truth::of(true), otherwise)];
                self.choice(ty, branches.into_iter())
            }
            (Some(Role::Decode), [value, branches @ ..]) => self.decode(value, branches),
            (Some(Role::Greatest), args) => self.extreme(function, args, Comparison::GreaterOrEqual, ty),
            (Some(Role::Least), args) => self.extreme(function, args, Comparison::LessOrEqual, ty),
            (Some(Role::Concat), args) if ty.family() == Some(Family::Text) || ty == Type::Unknown => {
                let from_empty = [&[Expr::literal(Literal::Text("".into()))], args].concat();
                self.fold(&from_empty, function.nulls(), |left, right| Outcomes::of(concatenated(left, right)))
            }
            (Some(Role::AnyOf | Role::Member), [_, ..]) => self.quantified(expr, Quantifier::Any),
            (Some(Role::AllOf), [_, ..]) => self.quantified(expr, Quantifier::All),
            (Some(role), [only]) if matches!(function.nulls(), Nulls::Strict | Nulls::StrictInFirst) => {
                self.of_one_argument(role, only)
            }
            (_, args) => match function.nulls() {
                Nulls::Strict => self.uncomputed(args, args.len()),
                Nulls::StrictInFirst => self.uncomputed(args, 1),
                _ => self.uncomputed(args, 0),
            },
        }
    }

    fn of_one_argument(&self, role: Role, argument: &Expr) -> Outcomes {
        let argument = self.outcomes(argument);
        let mut outcomes = Outcomes::default().with(NULL, argument.chance_of_null());
        for (value, chance) in argument.not_null() {
            let computed = operations::apply(role, value);
            if computed.is_none() {
                outcomes.add(NULL, Chance::Perhaps);
            }
            outcomes.add(computed.unwrap_or_else(|| Value::made_from(&[value])), chance);
        }
        outcomes
    }

    /// A function that we do not compute, and that gives NULL for NULL in so many of its first arguments.
    fn uncomputed(&self, args: &[Expr], strict_arguments: usize) -> Outcomes {
        let mut chance_of_null = Chance::Perhaps;
        let mut chance_of_value = Chance::Sometimes;
        let mut varies = args.is_empty();
        for (position, arg) in args.iter().enumerate() {
            let own = self.outcomes(arg);
            varies |= own.varies();
            if position < strict_arguments {
                chance_of_null = chance_of_null.max(own.chance_of_null());
                chance_of_value = chance_of_value.min(own.chance_of_value());
            } else if own.chance_of_value() != Chance::Sometimes {
                chance_of_value = chance_of_value.min(Chance::Perhaps);
            }
        }
        let value = if varies { Value::Varying } else { Value::Opaque };
        Outcomes::default().with(value, chance_of_value).with(NULL, chance_of_null)
    }

    fn null_if(&self, value: &Expr, other: &Expr) -> Outcomes {
        self.outcomes(value).combine(&self.outcomes(other), |value, other| {
            let equal = self.compare_values(value, Comparison::Equal, other);
            Outcomes::default().with(NULL, equal.yes).with(value.clone(), equal.not_true())
        })
    }

    /// `DECODE(value, search, result, ..., default)`, in which NULL matches NULL.
    fn decode(&self, value: &Expr, branches: &[Expr]) -> Outcomes {
        let value = self.outcomes(value);
        let results: Vec<&Expr> = branches.chunks(2).filter_map(<[Expr]>::last).collect();
        let ty = Expr::common_type(results);
        // Some engines convert every result to the type of the first.
        if branches.get(1).is_some_and(|first| first.ty() != ty) && ty != Type::Unknown {
            return Outcomes::unknown();
        }
        let taken = branches.chunks(2).map(|branch| match branch {
            [search, result] => (self.same(&value, &self.outcomes(search)), result),
            _ => (Truth::of(true), &branch[0]),
        });
        self.choice(ty, taken)
    }

    fn extreme(&self, function: Function, args: &[Expr], wins: Comparison, ty: Type) -> Outcomes {
        let outcomes = self.fold(args, function.nulls(), |left, right| {
            let left_wins = self.compare_values(left, wins, right);
            Outcomes::default().with(left.clone(), left_wins.yes).with(right.clone(), left_wins.no)
        });
        outcomes.map(|value| unified(value, ty))
    }
}

fn collect_concatenated(expr: &Expr, operands: &mut Vec<Expr>) {
    match expr.op() {
        Op::Concat => expr.args().iter().for_each(|arg| collect_concatenated(arg, operands)),
        _ => operands.push(expr.clone()),
    }
}

/// Quoted text that could not be read as an array.
fn is_text_literal(expr: &Expr) -> bool {
    matches!(expr.as_literal(), Some(Literal::Text(text)) if !text.trim_start().starts_with(['{', '[']))
}

fn is_surely_text(expr: &Expr) -> bool {
    let is_typed_as_text = expr.ty().family() == Some(Family::Text) && *expr.op() != Op::Concat;
    is_text_literal(expr) || is_typed_as_text && !expr.is_untyped_literal()
}

fn may_be_array(ty: Type) -> bool {
    ty.family().is_none() || matches!(ty, Type::Other | Type::Named(_, Structure::Array | Structure::Unknown))
}
