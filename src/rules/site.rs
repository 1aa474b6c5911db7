//! What a rule is shown, and what it answers.

use std::cell::RefCell;

use super::Options;
use crate::plan::{Column, ColumnSet, ConditionId, Conjunct, Origin, Plan, and_list};
use crate::source::Span;

/// A node of the plan, and the way to it from the root.
pub struct Site<'a> {
    pub node: &'a Plan,
    pub above: Above<'a>,
    pub options: &'a Options,
    /// Present only in the last pass, so that reasons for declining cost nothing while rules are firing.
    pub declines: Option<&'a RefCell<Vec<Obstacle>>>,
}

/// What reads a node's rows.
#[derive(Clone, Copy)]
pub enum Above<'a> {
    Operator {
        node: &'a Plan,
        above: &'a Above<'a>,
    },
    /// The node is the root of the query, which returns these columns.
    Result(&'a [Column]),
    /// The node is the root of a subquery, which returns these columns.
    Subquery(&'a [Column]),
}

impl<'a> Above<'a> {
    /// What reads child `index` of `parent`.
    pub fn child(&'a self, parent: &'a Plan, index: usize) -> Above<'a> {
        match index.checked_sub(parent.inputs().len()) {
            Some(subquery) => Above::Subquery(&parent.subqueries()[subquery].columns),
            None => Above::Operator { node: parent, above: self },
        }
    }
}

impl Site<'_> {
    /// Records why a move was not made.
    pub fn decline<T>(&self, obstacle: impl FnOnce() -> Obstacle) -> Option<T> {
        if let Some(declines) = self.declines {
            declines.borrow_mut().push(obstacle());
        }
        None
    }

    /// Whether anything above this node reads one of the columns.
    pub fn is_read_above(&self, columns: &ColumnSet) -> bool {
        let mut above = &self.above;
        loop {
            match above {
                Above::Result(returned) | Above::Subquery(returned) => {
                    return returned.iter().any(|column| columns.contains(column));
                }
                Above::Operator { node, above: next } => {
                    let mut is_read = false;
                    node.for_each_column_read(|column| is_read |= columns.contains(column));
                    if is_read || !node.outputs().overlaps(columns) {
                        return is_read;
                    }
                    above = next;
                }
            }
        }
    }

    /// Offers each conjunct of this Filter or ON to `judge`, which returns what to do with those that move.
    /// A volatile conjunct is never offered.
    pub fn sift<T>(&self, conjuncts: &[Conjunct], mut judge: impl FnMut(&Conjunct) -> Option<T>) -> Option<Sifted<T>> {
        if self.options.volatile_holds_whole_filter && conjuncts.iter().any(|conjunct| conjunct.expr.is_volatile()) {
            return None;
        }
        let verdicts: Vec<Option<T>> =
            conjuncts.iter().map(|one| if one.expr.is_volatile() { None } else { judge(one) }).collect();
        verdicts.iter().any(Option::is_some).then(|| {
            let mut sifted = Sifted { moved: Vec::new(), results: Vec::new(), kept: Vec::new() };
            for (conjunct, verdict) in conjuncts.iter().zip(verdicts) {
                if verdict.is_some() { &mut sifted.moved } else { &mut sifted.kept }.push(conjunct.clone());
                sifted.results.extend(verdict);
            }
            sifted
        })
    }

    /// This Filter without one conjunct, over another input: how a forbidden move is built.
    pub fn filter_without(&self, conjunct: &Conjunct, input: Plan) -> Plan {
        self.node.with_remainder(without(self.node.as_filter().unwrap_or_default(), conjunct), input)
    }
}

pub fn without(conjuncts: &[Conjunct], dropped: &Conjunct) -> Vec<Conjunct> {
    conjuncts.iter().filter(|conjunct| conjunct.expr != dropped.expr).cloned().collect()
}

pub struct Sifted<T> {
    pub moved: Vec<Conjunct>,
    /// One for each of `moved`.
    pub results: Vec<T>,
    pub kept: Vec<Conjunct>,
}

/// Conjuncts as the subject of a sentence, with words that agree with their number.
pub struct Subject<'a>(pub &'a [Conjunct]);

impl Subject<'_> {
    pub fn pick<'w>(&self, one: &'w str, several: &'w str) -> &'w str {
        if self.0.len() == 1 { one } else { several }
    }

    /// "x > 1 reads", "x > 1 and y < 2 read".
    pub fn reads(&self) -> String {
        format!("{self} {}", self.pick("reads", "read"))
    }

    pub fn it(&self) -> &'static str {
        self.pick("it", "they")
    }
}

impl std::fmt::Display for Subject<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&and_list(self.0))
    }
}

/// One application of a rule.
pub struct Firing {
    /// Replaces the site's node.
    pub plan: Plan,
    /// The conditions it acted on.
    pub subjects: Vec<Conjunct>,
    /// What happened to them, in a few words: "below the left join on line 3".
    pub action: String,
    pub why: String,
    /// What becomes of the conditions that do not simply move.
    pub fate: Option<(Fate, Vec<ConditionId>)>,
    pub warning: Option<Warning>,
    /// Tempting rewrites of the same node that would have been wrong.
    pub alternatives: Vec<Obstacle>,
}

impl Firing {
    pub fn new(plan: Plan, subjects: Vec<Conjunct>, action: String, why: String) -> Self {
        Self { plan, subjects, action, why, fate: None, warning: None, alternatives: Vec::new() }
    }

    /// The fate of all the subjects.
    pub fn fate(self, fate: Fate) -> Self {
        let subjects = self.subjects.clone();
        self.fate_of(&subjects, fate)
    }

    pub fn fate_of<'a>(self, conjuncts: impl IntoIterator<Item = &'a Conjunct>, fate: Fate) -> Self {
        let written = conjuncts.into_iter().filter(|conjunct| conjunct.origin == Origin::Written);
        Self { fate: Some((fate, written.flat_map(|conjunct| conjunct.sources.iter().copied()).collect())), ..self }
    }
}

/// Each holds the words for the table of outcomes.
#[derive(Clone)]
pub enum Fate {
    /// The plan still has its effect, in another form.
    Recast(String),
    /// Nothing is left of it here. Another copy may remain.
    Removed(String),
}

/// Something sound that the author may not have meant.
#[derive(Clone, Debug)]
pub struct Warning {
    pub text: String,
    pub span: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ObstacleKind {
    /// The move could change the result.
    Unsound,
    /// A fact from the schema would settle it.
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
            Self::Unknown => Some("unknown"),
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
    #[cfg_attr(not(test), allow(dead_code))]
    pub code: &'static str,
    /// The move in a few words: "not pushed".
    pub verdict: &'static str,
    pub why: String,
    pub help: Option<String>,
    pub condition: Option<Conjunct>,
    /// Stands in for the condition when the move is about a join or a subquery.
    pub subject: Option<(String, Option<Span>)>,
    /// The line of the operator in the way.
    pub blocker: Option<Span>,
    /// The site's node with the move made anyway.
    pub wrong: Option<Plan>,
    /// It does not explain why a condition stopped, so it is shown only on request.
    pub aside: bool,
}

impl Obstacle {
    pub fn new(kind: ObstacleKind, code: &'static str, why: String) -> Self {
        Self {
            kind,
            code,
            verdict: "Not pushed",
            why,
            help: None,
            condition: None,
            subject: None,
            blocker: None,
            wrong: None,
            aside: false,
        }
    }

    pub fn unsound(code: &'static str, why: String) -> Self {
        Self::new(ObstacleKind::Unsound, code, why)
    }

    pub fn unsupported(code: &'static str, why: String) -> Self {
        Self::new(ObstacleKind::Unsupported, code, why)
    }

    pub fn inherent(code: &'static str, why: String) -> Self {
        Self::new(ObstacleKind::Inherent, code, why)
    }

    /// Names the condition that stays, and the operator that stops it.
    pub fn stops(self, condition: &Conjunct, blocker: &Plan) -> Self {
        Self { condition: Some(condition.clone()), blocker: blocker.span().cloned(), ..self }
    }

    pub fn about(self, subject: String, span: Option<&Span>) -> Self {
        Self { subject: Some((subject, span.cloned())), blocker: span.cloned(), ..self }
    }

    pub fn verdict(self, verdict: &'static str) -> Self {
        Self { verdict, ..self }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub fn wrong(self, plan: Plan) -> Self {
        Self { wrong: Some(plan), ..self }
    }

    pub fn aside(self) -> Self {
        Self { aside: true, ..self }
    }
}

/// Puts a capital on a sentence that starts with our own words.
pub fn capital(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().map(|first| first.to_uppercase().chain(letters).collect()).unwrap_or_default()
}
