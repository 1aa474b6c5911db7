//! What a rule answers when it declines.

use std::fmt;

use super::Remedy;
use super::wrong_move::WrongMove;
use crate::plan::{Conjunct, Doubt, Expr, Plan};
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ObstacleKind {
    /// The move could change the result.
    Unsound,
    /// A rule called it unsound, but rows were sought to show that, and none were found.
    Unshown,
    /// We cannot tell. The reason says what would settle it.
    Unknown,
    /// It is sound, but the profile does not make it.
    Engine,
    /// We have no rule for it.
    Unsupported,
    /// There is no such move: the condition reads a value that exists only here.
    Inherent,
}

impl ObstacleKind {
    /// As JSON and the library name it. `None` where there is no move to list.
    pub fn name(self) -> Option<&'static str> {
        match self {
            Self::Unsound => Some("unsound"),
            Self::Unknown | Self::Unshown => Some("unknown"),
            Self::Engine => Some("engine"),
            Self::Unsupported => Some("unsupported"),
            Self::Inherent => None,
        }
    }
}

/// Why a move was not made.
#[derive(Clone, Debug)]
pub struct Obstacle {
    pub kind: ObstacleKind,
    /// Tells apart the reasons of one rule, so that tests can ask for each.
    pub code: &'static str,
    /// The move in a few words: "not pushed".
    pub verdict: &'static str,
    pub why: String,
    /// What would settle it, where that is no edit of the query.
    pub help: Option<String>,
    pub remedies: Vec<Remedy>,
    pub condition: Option<Conjunct>,
    /// Stands in for the condition when the move is about a join or a subquery.
    pub topic: Option<Topic>,
    /// The line of the operator in the way.
    pub blocker: Option<Span>,
    /// The site's node with the move made anyway.
    pub wrong: Option<WrongMove>,
    /// It does not explain why a condition stopped, so it is shown only on request.
    pub only_on_request: bool,
    /// Every row that comes to the condition passes it.
    pub is_redundant: bool,
}

impl Obstacle {
    pub fn new(kind: ObstacleKind, code: &'static str, why: String) -> Self {
        Self {
            kind,
            code,
            verdict: "Not pushed",
            why,
            help: None,
            remedies: Vec::new(),
            condition: None,
            topic: None,
            blocker: None,
            wrong: None,
            only_on_request: false,
            is_redundant: false,
        }
    }

    pub fn unsound(code: &'static str, why: String) -> Self {
        Self::new(ObstacleKind::Unsound, code, why)
    }

    pub fn unknown(code: &'static str, why: String) -> Self {
        Self::new(ObstacleKind::Unknown, code, why)
    }

    pub fn unsupported(code: &'static str, why: String) -> Self {
        Self::new(ObstacleKind::Unsupported, code, why)
    }

    pub fn inherent(code: &'static str, why: String) -> Self {
        Self::new(ObstacleKind::Inherent, code, why)
    }

    /// The condition reads `ours`, and may not hold of `theirs` although they are equal.
    pub fn doubt(doubt: Doubt, ours: &Expr, theirs: &Expr) -> Self {
        match doubt {
            Doubt::TwoTypes(..) | Doubt::Affinity => Self::unsupported("different-types", doubt.words(ours, theirs)),
            Doubt::Lookalikes(_) => Self::unsupported("inexact-type", doubt.words(ours, theirs)),
        }
    }

    /// Names the condition that stays, and the operator that stops it.
    pub fn stops(self, condition: &Conjunct, blocker: &Plan) -> Self {
        Self { condition: Some(condition.clone()), blocker: blocker.span().cloned(), ..self }
    }

    pub fn about(self, topic: Topic, span: Option<&Span>) -> Self {
        Self { topic: Some(topic), blocker: span.cloned(), ..self }
    }

    pub fn verdict(self, verdict: &'static str) -> Self {
        Self { verdict, ..self }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub fn remedy(mut self, remedy: impl Into<Option<Remedy>>) -> Self {
        self.remedies.extend(remedy.into());
        self
    }

    /// Whether the same operator is in the way of both.
    pub fn is_at(&self, other: &Obstacle) -> bool {
        self.blocker.as_ref().map(Span::range) == other.blocker.as_ref().map(Span::range)
    }

    pub fn wrong(self, made: impl Into<WrongMove>) -> Self {
        Self { wrong: Some(made.into()), ..self }
    }

    pub fn only_on_request(self) -> Self {
        Self { only_on_request: true, ..self }
    }
}

/// What a move is about, when that is not a condition.
#[derive(Clone, Debug)]
pub enum Topic {
    Join(Plan),
    /// The input of this join that reads columns of the other.
    RightSideOf(Plan),
    Operator(Plan),
    /// A subquery, by its number.
    Subquery(usize),
    Value(Expr),
}

impl fmt::Display for Topic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Join(join) => f.write_str(&join.label()),
            Self::RightSideOf(join) => write!(f, "the right side of {}", join.mention()),
            Self::Operator(node) => f.write_str(&node.mention()),
            Self::Subquery(number) => write!(f, "(subquery {number})"),
            Self::Value(expr) => expr.fmt(f),
        }
    }
}
