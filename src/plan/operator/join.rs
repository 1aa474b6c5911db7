//! Joins: their kinds, and what each does with the rows of its two sides.

use std::rc::Rc;

use crate::plan::{Column, Conjunct, Expr, SubqueryKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum JoinKind {
    Inner,
    Left,
    Right,
    Full,
    Semi,
    Anti,
    /// Every left row once, with a column that says whether it has a match.
    Mark,
    /// A left join in which a second match is an error.
    Single,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    pub const BOTH: [Side; 2] = [Side::Left, Side::Right];

    pub fn other(self) -> Side {
        if self == Side::Left { Side::Right } else { Side::Left }
    }

    pub fn name(self) -> &'static str {
        if self == Side::Left { "left" } else { "right" }
    }
}

impl JoinKind {
    /// Whether rows of this side can come out without having a match.
    pub fn preserves(self, side: Side) -> bool {
        match self {
            Self::Inner | Self::Semi => false,
            Self::Left | Self::Anti | Self::Mark | Self::Single => side == Side::Left,
            Self::Right => side == Side::Right,
            Self::Full => true,
        }
    }

    /// Whether the join can fill this side's columns with NULLs.
    pub fn pads(self, side: Side) -> bool {
        self.outputs(side) && self.preserves(side.other())
    }

    /// Whether this side's columns come out of the join.
    pub fn outputs(self, side: Side) -> bool {
        side == Side::Left || !matches!(self, Self::Semi | Self::Anti | Self::Mark)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Inner => "inner",
            Self::Left => "left",
            Self::Right => "right",
            Self::Full => "full",
            Self::Semi => "semi",
            Self::Anti => "anti",
            Self::Mark => "mark",
            Self::Single => "single",
        }
    }
}

/// Who asked for a join.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JoinSource {
    /// A comma in FROM.
    Comma,
    /// The JOIN keyword.
    Written,
    /// A rule, in place of this subquery.
    Subquery { number: usize, kind: SubqueryKind },
    /// A rule, for its own construction.
    Made,
}

#[derive(Clone, Debug)]
pub struct Join {
    pub kind: JoinKind,
    pub on: Vec<Conjunct>,
    /// Comparisons of a null-aware anti or mark join, for which unknown is not the same as false.
    pub null_aware: Vec<Conjunct>,
    pub mark: Option<Column>,
    pub source: JoinSource,
    /// Conditions already inferred for an input. They are not inferred again, however they are reworded below.
    pub inferred: Rc<Vec<Expr>>,
}

impl Join {
    pub fn new(kind: JoinKind, on: Vec<Conjunct>, source: JoinSource) -> Self {
        Self { kind, on, null_aware: Vec::new(), mark: None, source, inferred: Rc::default() }
    }

    pub fn is_cross(&self) -> bool {
        self.kind == JoinKind::Inner && self.on.is_empty()
    }

    /// "cross" for an inner join with no condition, else the kind.
    pub fn kind_name(&self) -> &'static str {
        if self.is_cross() { "cross" } else { self.kind.name() }
    }
}
