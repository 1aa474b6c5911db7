//! What a rule answers when it fires.

use std::fmt;

use super::{Obstacle, Remedy};
use crate::catalog::LayoutKind;
use crate::plan::{ConditionId, Conjunct, Expr, JoinKind, Origin, Plan};
use crate::source::Span;

/// One application of a rule.
pub struct Firing {
    /// Replaces the site's node.
    pub plan: Plan,
    /// The conditions it acted on.
    pub subjects: Vec<Conjunct>,
    /// What happened to them, in a few words: "below the left join on line 3".
    pub action: String,
    pub why: String,
    /// Where in `why` the part starts that holds wherever the rule fires.
    pub(super) principle_start: Option<usize>,
    /// What becomes of the conditions that do not simply move.
    pub fate: Option<(Fate, Vec<ConditionId>)>,
    /// What the subjects did to the rest of the plan.
    pub effect: Option<Effect>,
    pub warning: Option<Warning>,
    pub new_error: Option<NewError>,
    /// For an engine that lacks the rule: how the author can make the move, for each subject in turn.
    pub by_hand: Vec<Remedy>,
    /// What it took to be so without knowing.
    pub guesses: Vec<Guess>,
    /// Tempting rewrites of the same node that would have been wrong.
    pub alternatives: Vec<Obstacle>,
}

impl Firing {
    pub fn new(plan: Plan, subjects: Vec<Conjunct>, action: String, why: String) -> Self {
        Self {
            plan,
            subjects,
            action,
            why,
            principle_start: None,
            fate: None,
            effect: None,
            warning: None,
            new_error: None,
            by_hand: Vec::new(),
            guesses: Vec::new(),
            alternatives: Vec::new(),
        }
    }

    /// For a move that tests the subjects on some value equal to one of `values`: records where only an undeclared
    /// type could make that wrong.
    pub fn taking_as_plain<'a>(mut self, values: impl IntoIterator<Item = &'a Expr>) -> Self {
        for value in values {
            if self.subjects.iter().any(|subject| subject.expr.assumes_plain(value)) {
                self.guesses.push(Guess::EqualIsSame(value.clone()));
            }
        }
        self
    }

    /// Ends the reason with what holds wherever the rule fires. A trace gives that only once.
    pub fn by_principle(self, principle: &str) -> Self {
        let why = [self.why.as_str(), if self.why.is_empty() { "" } else { " " }, principle].concat();
        Self { principle_start: Some(why.len() - principle.len()), why, ..self }
    }

    pub fn principle(&self) -> Option<&str> {
        self.why.get(self.principle_start?..)
    }

    /// The part of the reason that is about this place in this query.
    pub fn facts(&self) -> &str {
        self.principle_start.and_then(|start| self.why.get(..start)).unwrap_or(&self.why).trim_end()
    }

    /// The fate of all the subjects.
    pub fn fate(self, fate: Fate) -> Self {
        let subjects = self.subjects.clone();
        self.fate_of(&subjects, fate)
    }

    pub fn fate_of<'a>(self, conjuncts: impl IntoIterator<Item = &'a Conjunct>, fate: Fate) -> Self {
        let written = conjuncts.into_iter().filter(|conjunct| conjunct.origin == Origin::Written);
        let ids = written.flat_map(|conjunct| conjunct.sources.iter().copied()).collect();
        Self { fate: Some((fate, ids)), ..self }
    }
}

/// Something that a step rests on, about a value whose type is not declared.
#[derive(Clone, PartialEq)]
pub enum Guess {
    /// Equal values of it cannot be told apart.
    EqualIsSame(Expr),
    /// It has the type of the constants that it is compared with.
    TypeOfConstants(Expr),
}

impl fmt::Display for Guess {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::EqualIsSame(value) => {
                write!(f, "equal values of {value} are the same, unlike 'a' and 'A' or 5.5 and 5.50")
            }
            Self::TypeOfConstants(value) => write!(f, "{value} has the type of the constants that it is compared with"),
        }
    }
}

#[derive(Clone)]
pub enum Fate {
    /// The plan still has its effect, in another form.
    Recast(Recast),
    /// Nothing is left of it here. Another copy may remain.
    Removed(Removal),
}

/// The form that a condition takes when it stops being one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recast {
    Join(JoinKind),
    CrossJoin,
    NullAwareAntiJoin,
    Count,
    CountsAndLeftJoin,
    JoinAndCount,
    LeftJoinAndNullCount,
    TwoExists,
    /// A subquery's HAVING, once its aggregate is joined.
    TestOfJoinedAggregate,
}

impl fmt::Display for Recast {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Join(kind) => return write!(f, "becomes {}", a_join(*kind)),
            Self::CrossJoin => "becomes a cross join",
            Self::NullAwareAntiJoin => "becomes a null-aware anti join",
            Self::Count => "becomes a count",
            Self::CountsAndLeftJoin => "becomes counts and a left join",
            Self::JoinAndCount => "becomes a join and a count",
            Self::LeftJoinAndNullCount => "becomes a left join and a count of NULLs",
            Self::TwoExists => "becomes two EXISTS",
            Self::TestOfJoinedAggregate => "tested after the aggregate is joined",
        })
    }
}

/// Why a condition is no longer tested.
#[derive(Clone, Debug, PartialEq)]
pub enum Removal {
    AlwaysTrue,
    NoRowPasses,
    WithItsJoin,
    /// Other conditions fix both sides of an equality to this constant.
    BothSidesAre(Expr),
}

impl fmt::Display for Removal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AlwaysTrue => f.write_str("dropped: always true"),
            Self::NoRowPasses => f.write_str("gone: no row can pass there"),
            Self::WithItsJoin => f.write_str("dropped with its join"),
            Self::BothSidesAre(value) => write!(f, "dropped: both sides are {value}"),
        }
    }
}

#[derive(Clone)]
pub enum Effect {
    /// `join` is the outer join as it was.
    Narrowed { join: Plan, to: JoinKind },
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Narrowed { join, to: JoinKind::Inner } => write!(f, "makes {} inner", join.mention()),
            Self::Narrowed { join, to } => write!(f, "makes {} {}", join.mention(), a_join(*to)),
        }
    }
}

/// "an inner join", "a left join".
pub fn a_join(kind: JoinKind) -> String {
    let article = if matches!(kind, JoinKind::Inner | JoinKind::Anti) { "an" } else { "a" };
    format!("{article} {} join", kind.name())
}

/// Something sound that the author may not have meant.
#[derive(Clone, Debug)]
pub struct Warning {
    pub code: WarningCode,
    pub text: String,
    pub span: Option<Span>,
    /// The written condition that causes it.
    pub condition: Option<ConditionId>,
    pub remedy: Option<Remedy>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WarningCode {
    OuterJoinMadeInner,
    /// With the layout that the bare column is declared to prune on.
    WrappedColumn(Option<LayoutKind>),
    MayFail,
}

impl Warning {
    /// A step lets something that can raise an error meet more rows.
    pub fn may_fail(text: String, span: Option<Span>) -> Self {
        Self { code: WarningCode::MayFail, text, span, condition: None, remedy: None }
    }
}

impl WarningCode {
    /// As JSON names it.
    pub fn name(self) -> &'static str {
        match self {
            Self::OuterJoinMadeInner => "outer-join-made-inner",
            Self::WrappedColumn(_) => "wrapped-column",
            Self::MayFail => "may-fail",
        }
    }
}

/// A part of a subquery that its join computes for more rows than the query asked.
pub struct NewError {
    pub fallible: Expr,
    /// For the dialects in which that part can fail.
    pub warning: Warning,
}
