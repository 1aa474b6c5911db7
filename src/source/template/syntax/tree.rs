//! A parsed template.

use std::ops::Range;
use std::sync::Arc;

use minijinja::Value;

pub type Name = Arc<str>;

#[derive(Debug)]
pub struct Statement {
    pub kind: StatementKind,
    /// The text, or the opening tag, in the template's source.
    pub range: Range<usize>,
}

#[derive(Debug)]
pub enum StatementKind {
    Text(Box<str>),
    Print(Expr),
    Do(Expr),
    If {
        test: Expr,
        then: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
    For(Box<Loop>),
    Set {
        target: Expr,
        value: Expr,
    },
    /// `{% set %}` with a body, or `{% filter %}`, which has no target and prints. `Expr::Body` is the filter's input.
    Capture {
        target: Option<Expr>,
        filter: Option<Expr>,
        body: Vec<Statement>,
    },
    With {
        assignments: Vec<(Expr, Expr)>,
        body: Vec<Statement>,
    },
    Macro(Arc<Macro>),
    CallBlock {
        callee: Expr,
        arguments: Vec<Argument>,
        caller: Arc<Macro>,
    },
    /// `include`, `import` or `extends`.
    ReadsFile,
    Break,
    Continue,
}

#[derive(Debug)]
pub struct Loop {
    pub target: Expr,
    pub items: Expr,
    pub filter: Option<Expr>,
    pub body: Vec<Statement>,
    pub otherwise: Vec<Statement>,
}

#[derive(Debug)]
pub struct Macro {
    pub name: Name,
    /// Each with its default.
    pub parameters: Vec<(Name, Option<Expr>)>,
    pub body: Vec<Statement>,
}

#[derive(Debug)]
pub enum Expr {
    Constant(Value),
    Variable(Name),
    /// The text of the block to which a filter is applied.
    Body,
    List(Vec<Expr>),
    Tuple(Vec<Expr>),
    Dict(Vec<(Expr, Expr)>),
    Item {
        of: Box<Expr>,
        key: Box<Expr>,
    },
    Slice {
        of: Box<Expr>,
        start_stop_step: Box<[Option<Expr>; 3]>,
    },
    Not(Box<Expr>),
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    Arithmetic(Arithmetic, Box<Expr>, Box<Expr>),
    /// `a < b <= c` has two links.
    Compare {
        first: Box<Expr>,
        links: Vec<(Comparison, Expr)>,
    },
    Conditional {
        test: Box<Expr>,
        then: Box<Expr>,
        otherwise: Option<Box<Expr>>,
    },
    Filter {
        name: Name,
        input: Box<Expr>,
        arguments: Vec<Argument>,
    },
    Test {
        name: Name,
        input: Box<Expr>,
        arguments: Vec<Argument>,
    },
    Call {
        callee: Box<Expr>,
        arguments: Vec<Argument>,
    },
}

impl Expr {
    /// `a.b.c`, if that is all that the expression is.
    pub fn dotted_name(&self) -> Option<String> {
        match self {
            Expr::Variable(name) => Some(name.to_string()),
            Expr::Item { of, key } => match &**key {
                Expr::Constant(key) => Some(format!("{}.{key}", of.dotted_name()?)),
                _ => None,
            },
            _ => None,
        }
    }
}

#[derive(Debug)]
pub enum Argument {
    Positional(Expr),
    Named(Name, Expr),
    /// `*list`
    AllPositional(Expr),
    /// `**dict`
    AllNamed(Expr),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Remainder,
    Power,
    Concatenate,
}

impl Arithmetic {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::Divide => "/",
            Self::FloorDivide => "//",
            Self::Remainder => "%",
            Self::Power => "**",
            Self::Concatenate => "~",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    NotIn,
}

impl Comparison {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Equal => "==",
            Self::NotEqual => "!=",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
            Self::In => "in",
            Self::NotIn => "not in",
        }
    }
}
