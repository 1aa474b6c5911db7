//! What an expression can do with its operands.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use super::{Column, Expr, Plan};
use crate::dialect::Function;
use crate::source::Span;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Literal {
    Null,
    Boolean(bool),
    /// The digits as written.
    Number(Rc<str>),
    Text(Rc<str>),
    /// `DATE '2024-01-01'`: the type's name and the text.
    Typed(Rc<str>, Rc<str>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

impl Comparison {
    /// The comparison that is true where this one is false.
    pub fn negated(self) -> Self {
        match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Less => Self::GreaterOrEqual,
            Self::LessOrEqual => Self::Greater,
            Self::Greater => Self::LessOrEqual,
            Self::GreaterOrEqual => Self::Less,
        }
    }

    /// The same comparison with its operands swapped.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Equal | Self::NotEqual => self,
            Self::Less => Self::Greater,
            Self::LessOrEqual => Self::GreaterOrEqual,
            Self::Greater => Self::Less,
            Self::GreaterOrEqual => Self::LessOrEqual,
        }
    }

    /// This comparison between two rows, as conjuncts.
    pub fn between_rows(self, ours: &[Expr], theirs: &[Column]) -> Vec<Expr> {
        let pairs = || ours.iter().zip(theirs).map(|(ours, theirs)| ours.clone().compare(self, theirs.into()));
        match self {
            _ if ours.len() == 1 => pairs().collect(),
            Self::Equal => pairs().collect(),
            Self::NotEqual => vec![Expr::or(pairs())],
            _ => vec![
                Expr::new(Op::Row, ours.to_vec())
                    .compare(self, Expr::new(Op::Row, theirs.iter().map(Expr::from).collect())),
            ],
        }
    }

    pub fn holds(self, order: std::cmp::Ordering) -> bool {
        match self {
            Self::Equal => order.is_eq(),
            Self::NotEqual => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::LessOrEqual => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::GreaterOrEqual => order.is_ge(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

/// What follows IS.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Test {
    Null,
    True,
    False,
}

/// A call in the ordinary `name(arguments)` form.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Call {
    /// In lower case.
    pub name: String,
    pub function: Function,
    pub distinct: bool,
    /// The last argument is an aggregate's FILTER condition.
    pub filtered: bool,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Record {
    pub table: crate::catalog::Name,
    /// One for each operand.
    pub names: Vec<crate::catalog::Name>,
    /// The call that holds it takes each field as an argument of its own.
    pub is_spread: bool,
}

/// Any other syntax, kept as the text around its operands.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Syntax {
    /// The function or operator, in lower case.
    pub name: String,
    pub function: Function,
    /// One more than there are operands.
    pub pieces: Vec<String>,
    /// It ends in a parenthesis or bracket of its own, so neither it nor its operands need more.
    pub enclosed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    Any,
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SubqueryKind {
    Scalar,
    Exists,
    /// `x > ANY (...)` or `x > ALL (...)`. IN is `= ANY`.
    Quantified(Comparison, Quantifier),
    /// All its rows as one value, as in `ARRAY(...)`.
    Collection,
}

impl SubqueryKind {
    pub const IN: Self = Self::Quantified(Comparison::Equal, Quantifier::Any);
}

#[derive(Clone, Debug)]
pub struct Subquery {
    pub kind: SubqueryKind,
    pub plan: Plan,
    pub columns: Vec<Column>,
    /// Subqueries are numbered from 1, for the reader to tell them apart.
    pub number: usize,
    pub span: Span,
    /// It stays in its condition, as one value for the whole query.
    pub is_run_time_value: bool,
}

impl PartialEq for Subquery {
    fn eq(&self, other: &Self) -> bool {
        // The copies of a run-time value are one value, however the rules have rewritten each.
        if self.is_run_time_value || other.is_run_time_value {
            return self.is_run_time_value == other.is_run_time_value
                && self.number == other.number
                && self.columns == other.columns;
        }
        self.kind == other.kind && self.plan.is(&other.plan)
    }
}

impl Eq for Subquery {}

impl Hash for Subquery {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.number.hash(state);
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Column(Column),
    /// A column whose table is unknown. Its operands are the unmentioned columns of each candidate.
    Unowned(crate::catalog::Name),
    Literal(Literal),
    Parameter(Rc<str>),
    And,
    Or,
    Not,
    Compare(Comparison),
    /// IS NOT DISTINCT FROM, or with `negated` IS DISTINCT FROM.
    Same {
        negated: bool,
    },
    Is {
        test: Test,
        negated: bool,
    },
    /// The value, then the list.
    In {
        negated: bool,
    },
    Between {
        negated: bool,
    },
    Like {
        negated: bool,
        ignore_case: bool,
    },
    Arithmetic(Arithmetic),
    Negate,
    Concat,
    /// Pairs of condition and result, then the ELSE result if there is one.
    Case,
    /// With `lenient`, a value that does not convert gives NULL.
    Cast {
        to: Rc<str>,
        lenient: bool,
    },
    /// `INTERVAL operand unit`.
    Interval(Rc<str>),
    Row,
    /// The columns of a table, as one value with named fields.
    Record(Rc<Record>),
    Call(Rc<Call>),
    Syntax(Rc<Syntax>),
    /// The operands are those left of IN, ANY or ALL.
    Subquery(Rc<Subquery>),
}

impl Op {
    pub fn function(&self) -> Option<Function> {
        match self {
            Op::Call(call) => Some(call.function),
            Op::Syntax(syntax) => Some(syntax.function),
            _ => None,
        }
    }

    /// For display. A decision asks [`Op::function`].
    pub fn function_name(&self) -> Option<&str> {
        match self {
            Op::Call(call) => Some(&call.name),
            Op::Syntax(syntax) => Some(&syntax.name),
            _ => None,
        }
    }
}
