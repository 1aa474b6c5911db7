//! Expressions over numbered cells, which can be computed without a database.
//! They steer the making of rows. No verdict rests on them, so what they do not know is NULL.

use std::cmp::Ordering;
use std::rc::Rc;

use super::helpers::{compute, variance};
use crate::catalog::Value;
use crate::dialect::Role;
use crate::plan::{Arithmetic, Comparison, Expr, Literal, Op, Test};
use crate::sql::{Helper, Numbers, Translation, Translator, parameter_value};

#[derive(Clone, Debug)]
pub enum Term {
    Cell(usize),
    Constant(Value),
    Apply(Operation, Rc<[Term]>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    And,
    Or,
    Not,
    Compare(Comparison),
    IsNull,
    IsTrue,
    /// Pairs of condition and result, then the ELSE result if there is one.
    Case,
    Coalesce,
    Abs,
    Sum,
    /// The standard deviation of a sample.
    Spread,
    Helper(Helper),
    /// A function that we cannot compute here.
    Unknown,
}

/// One level of an expression, in the few forms that terms have.
#[derive(Clone)]
pub enum Simplified {
    Constant(Value),
    Apply(Operation, Vec<Expr>),
    /// A column or a subquery.
    Leaf(Expr),
}

pub fn simplified(expr: &Expr, translator: &Translator) -> Simplified {
    let args = expr.args();
    let apply = |operation| Simplified::Apply(operation, args.to_vec());
    let reworded = |other: Expr| simplified(&other, translator);
    let unless = |negated: bool, other: Expr| reworded(if negated { other.negation() } else { other });
    let versus = |comparison, other: &Expr| args[0].clone().compare(comparison, other.clone());
    match (expr.op(), translator.translate(expr)) {
        (Op::Column(_) | Op::Subquery(_), _) => Simplified::Leaf(expr.clone()),
        (Op::Unowned(_), _) => reworded(args[0].clone()),
        (Op::Parameter(name), _) => Simplified::Constant(parameter_value(name)),
        (_, Translation::Helper(helper, operands)) => Simplified::Apply(Operation::Helper(helper), operands),
        (_, Translation::Reworded(other)) => reworded(other),
        (_, Translation::StandIn(..)) => apply(Operation::Unknown),
        (Op::Literal(literal), _) => Simplified::Constant(literal_value(literal)),
        (Op::And, _) => apply(Operation::And),
        (Op::Or, _) => apply(Operation::Or),
        (Op::Not, _) => apply(Operation::Not),
        (Op::Case, _) => apply(Operation::Case),
        (Op::Compare(comparison), _) if args.iter().all(|arg| *arg.op() == Op::Row) => {
            reworded(between_rows(*comparison, args[0].args(), args[1].args()))
        }
        (Op::Compare(comparison), _) => apply(Operation::Compare(*comparison)),
        (Op::Same { negated }, _) => {
            let are_null = Expr::and(args.iter().map(|arg| arg.clone().test(Test::Null)));
            unless(*negated, Expr::or([versus(Comparison::Equal, &args[1]).test(Test::True), are_null]))
        }
        (Op::Is { test, negated: true }, _) => Simplified::Apply(Operation::Not, vec![args[0].clone().test(*test)]),
        (Op::Is { test: Test::Null, .. }, _) => apply(Operation::IsNull),
        (Op::Is { test: Test::True, .. }, _) => apply(Operation::IsTrue),
        (Op::Is { test: Test::False, .. }, _) => Simplified::Apply(Operation::IsTrue, vec![args[0].clone().negation()]),
        (Op::In { negated }, _) => {
            unless(*negated, Expr::or(args[1..].iter().map(|one| versus(Comparison::Equal, one))))
        }
        (Op::Between { negated }, _) => {
            let bounds = [versus(Comparison::GreaterOrEqual, &args[1]), versus(Comparison::LessOrEqual, &args[2])];
            unless(*negated, Expr::and(bounds))
        }
        (Op::Negate, _) => {
            let subtract = Helper::Calculate(Arithmetic::Subtract, Numbers::Exact);
            Simplified::Apply(Operation::Helper(subtract), vec![Expr::integer(0), args[0].clone()])
        }
        (Op::Arithmetic(operator), _) => apply(Operation::Helper(match operator {
            Arithmetic::Divide => Helper::Divide { truncates: true, places: None, zero_gives_null: true },
            Arithmetic::Remainder => Helper::Remainder { zero_gives_null: true },
            _ => Helper::Calculate(*operator, Numbers::Floats),
        })),
        (Op::Concat, _) => apply(Operation::Helper(Helper::Concat { skips_nulls: false })),
        _ if expr.has_role(Role::Coalesce) => apply(Operation::Coalesce),
        _ if expr.has_role(Role::NullIf) => {
            Simplified::Apply(Operation::Case, vec![versus(Comparison::Equal, &args[1]), Expr::null(), args[0].clone()])
        }
        // These names are SQLite's by now.
        (Op::Call(call), _) if call.name == "abs" => apply(Operation::Abs),
        (Op::Call(call), _) if call.name == "iif" => apply(Operation::Case),
        // Such as replace(), which leaves most values as they are.
        _ if !args.is_empty() => reworded(args[0].clone()),
        _ => Simplified::Constant(Value::Null),
    }
}

fn between_rows(comparison: Comparison, ours: &[Expr], theirs: &[Expr]) -> Expr {
    let each = || ours.iter().zip(theirs).map(|(ours, theirs)| ours.clone().compare(comparison, theirs.clone()));
    match (comparison, ours, theirs) {
        (Comparison::Equal, ..) => Expr::and(each()),
        (Comparison::NotEqual, ..) => Expr::or(each()),
        (_, [our_first, our_rest @ ..], [their_first, their_rest @ ..]) if !our_rest.is_empty() => {
            let differs = our_first.clone().compare(Comparison::NotEqual, their_first.clone());
            let ties = our_first.clone().equals(their_first.clone());
            Expr::or([
                Expr::and(each().take(1).chain([differs])),
                Expr::and([ties, between_rows(comparison, our_rest, their_rest)]),
            ])
        }
        _ => Expr::and(each()),
    }
}

pub fn literal_value(literal: &Literal) -> Value {
    match literal {
        Literal::Null => Value::Null,
        Literal::Boolean(value) => Value::Integer(i64::from(*value)),
        Literal::Number(digits) => Value::number(digits).unwrap_or(Value::Null),
        Literal::Text(text) | Literal::Typed(_, text) => Value::Text(text.to_string()),
    }
}

pub fn order(left: &Value, right: &Value) -> Option<Ordering> {
    match (left, right) {
        (Value::Null, _) | (_, Value::Null) => None,
        (Value::Integer(left), Value::Integer(right)) => Some(left.cmp(right)),
        _ => Some(left.listing_order(right)),
    }
}

fn from_truth(truth: Option<bool>) -> Value {
    truth.map_or(Value::Null, |truth| Value::Integer(truth.into()))
}

impl Term {
    pub const NULL: Term = Term::Constant(Value::Null);

    pub fn integer(number: usize) -> Term {
        Term::Constant(Value::Integer(number as i64))
    }

    /// Constants are folded at once.
    pub fn apply(operation: Operation, operands: Vec<Term>) -> Term {
        let is_constant = operands.iter().all(|operand| matches!(operand, Term::Constant(_)));
        let term = Term::Apply(operation, operands.into());
        if is_constant && operation != Operation::Unknown { Term::Constant(term.value(&[])) } else { term }
    }

    pub fn compare(self, comparison: Comparison, other: Term) -> Term {
        Term::apply(Operation::Compare(comparison), vec![self, other])
    }

    /// The term for an expression with no subquery, given one for each column.
    pub fn of(expr: &Expr, translator: &Translator, leaf: &impl Fn(&Expr) -> Term) -> Term {
        match simplified(expr, translator) {
            Simplified::Constant(value) => Term::Constant(value),
            Simplified::Leaf(inner) => leaf(&inner),
            Simplified::Apply(operation, operands) => {
                Term::apply(operation, operands.iter().map(|operand| Term::of(operand, translator, leaf)).collect())
            }
        }
    }

    pub fn with_cells(&self, cell: &impl Fn(usize) -> usize) -> Term {
        match self {
            Term::Cell(at) => Term::Cell(cell(*at)),
            Term::Constant(_) => self.clone(),
            Term::Apply(operation, operands) => {
                Term::Apply(*operation, operands.iter().map(|operand| operand.with_cells(cell)).collect())
            }
        }
    }

    pub fn has(&self, wanted: Operation) -> bool {
        match self {
            Term::Apply(operation, operands) => *operation == wanted || operands.iter().any(|one| one.has(wanted)),
            _ => false,
        }
    }

    /// What is left of `budget` once each of its parts has taken one, unless it runs out.
    pub fn parts_left_of(&self, budget: usize) -> Option<usize> {
        let left = budget.checked_sub(1)?;
        match self {
            Term::Apply(_, operands) => operands.iter().try_fold(left, |left, operand| operand.parts_left_of(left)),
            _ => Some(left),
        }
    }

    pub fn is_constant(&self) -> bool {
        matches!(self, Term::Constant(_))
    }

    pub fn truth(&self, cells: &[Value]) -> Option<bool> {
        self.value(cells).as_number().map(|number| number != 0.0)
    }

    pub fn value(&self, cells: &[Value]) -> Value {
        let (operation, operands) = match self {
            Term::Cell(at) => return cells[*at].clone(),
            Term::Constant(value) => return value.clone(),
            Term::Apply(operation, operands) => (*operation, operands),
        };
        let values = || operands.iter().map(|operand| operand.value(cells));
        match operation {
            Operation::And | Operation::Or => {
                let deciding = operation == Operation::Or;
                let mut result = Some(!deciding);
                for operand in operands.iter() {
                    match operand.truth(cells) {
                        Some(truth) if truth == deciding => return from_truth(Some(deciding)),
                        Some(_) => {}
                        None => result = None,
                    }
                }
                from_truth(result)
            }
            Operation::Not => from_truth(operands[0].truth(cells).map(|truth| !truth)),
            Operation::Compare(comparison) => {
                let order = order(&operands[0].value(cells), &operands[1].value(cells));
                from_truth(order.map(|order| comparison.holds(order)))
            }
            Operation::IsNull => from_truth(Some(operands[0].value(cells) == Value::Null)),
            Operation::IsTrue => from_truth(Some(operands[0].truth(cells) == Some(true))),
            Operation::Case => {
                let taken = operands.chunks(2).find(|branch| branch.len() == 1 || branch[0].truth(cells) == Some(true));
                taken.map_or(Value::Null, |branch| branch[branch.len() - 1].value(cells))
            }
            Operation::Coalesce => values().find(|value| *value != Value::Null).unwrap_or(Value::Null),
            Operation::Abs => match operands[0].value(cells) {
                Value::Integer(number) => Value::Integer(number.saturating_abs()),
                other => other.as_number().map_or(Value::Null, |number| Value::Real(number.abs())),
            },
            Operation::Sum => {
                let add = Helper::Calculate(Arithmetic::Add, Numbers::Exact);
                let present = values().filter(|value| *value != Value::Null);
                present.reduce(|sum, value| compute(add, &[sum, value]).unwrap_or(Value::Null)).unwrap_or(Value::Null)
            }
            Operation::Spread => {
                let numbers: Vec<f64> = values().filter_map(|value| value.as_number()).collect();
                variance(numbers, 1).map_or(Value::Null, |variance| Value::Real(variance.sqrt()))
            }
            Operation::Helper(helper) => compute(helper, &values().collect::<Vec<_>>()).unwrap_or(Value::Null),
            Operation::Unknown => Value::Null,
        }
    }
}
