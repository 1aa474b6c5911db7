//! The rewrite rules, one to a file. A rule fires or declines; it never drives other rules or prints.

/// Declares a file's rule. The doc comment is the rule's page, which `explain rules` prints.
/// Its example is `queries/rules/NAME.sql`.
macro_rules! rule {
    ($(#[doc = $doc:literal])* $name:literal, $stage:ident $(, $flag:ident)?) => {
        $(#[doc = $doc])*
        pub static RULE: crate::rules::Rule = crate::rules::Rule {
            name: $name,
            stage: crate::rules::Stage::$stage,
            by_default: rule!(@by_default $($flag)?),
            doc: concat!($($doc, "\n"),*),
            example: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/queries/rules/", $name, ".sql")),
            apply,
        };
    };
    (@by_default) => { true };
    (@by_default off_by_default) => { false };
}

/// Declares a family's rule files, in the order that they are tried at a node.
macro_rules! family {
    ($($file:ident),* $(,)?) => {
        $(pub mod $file;)*
        pub static RULES: &[&crate::rules::Rule] = &[$(&$file::RULE),*];
        pub mod each {
            // Not every rule is listed by an engine's profile.
            $(#[allow(unused_imports)] pub use super::$file::RULE as $file;)*
        }
    };
}

mod declarations;
mod firing;
mod grouping;
mod infer;
mod join;
mod obstacle;
pub mod options;
mod pushdown;
mod remedy;
mod repeats;
mod simplify;
mod site;
mod subquery;
mod words;
mod wrong_move;

pub use firing::{Effect, Fate, Firing, Guess, Recast, Removal, Warning, WarningCode, a_join};
pub use infer::infer_across_join::removes_nothing;
pub use obstacle::{Obstacle, ObstacleKind, Topic};
pub use options::Options;
pub use remedy::{Barrier, Remedy};
pub use site::{Above, Site};
pub use words::capital;

/// Every rule under the name of its file, for the profiles to list.
pub mod each {
    pub use super::infer::each::*;
    pub use super::join::each::*;
    pub use super::pushdown::each::*;
    pub use super::simplify::each::*;
    pub use super::subquery::each::*;
}

/// What every rule file imports.
mod prelude {
    pub use super::firing::{Effect, Fate, Firing, Guess, Recast, Removal, Warning, WarningCode, a_join};
    pub use super::obstacle::{Obstacle, ObstacleKind, Topic};
    pub use super::remedy::{Barrier, Remedy};
    pub use super::site::Site;
    pub use super::words::{Subject, capital};
    pub use super::wrong_move::WrongMove;
    pub use crate::plan::*;
}

/// Rules that a profile runs together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Simplify,
    /// IN, EXISTS, ANY and ALL become joins.
    Unnest,
    UnnestScalar,
    Decorrelate,
    /// Operators become others, that an engine has in their place.
    Lower,
    Push,
    Infer,
    /// Equalities with constants spread, in engines that do that apart from other inference.
    Constants,
    Prune,
    /// Joins change kind according to what is read above them.
    Reshape,
    /// Joins take the form that an executor wants.
    Prepare,
    IntoScan,
    /// Filters that exist only at run time.
    Runtime,
}

/// Rules that do one kind of work, and share a folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleFamily {
    Simplify,
    Subquery,
    Join,
    Pushdown,
    Infer,
}

impl RuleFamily {
    /// In the order that they are tried at a node.
    const ALL: [Self; 5] = [Self::Simplify, Self::Subquery, Self::Join, Self::Pushdown, Self::Infer];

    fn rules(self) -> &'static [&'static Rule] {
        match self {
            Self::Simplify => simplify::RULES,
            Self::Subquery => subquery::RULES,
            Self::Join => join::RULES,
            Self::Pushdown => pushdown::RULES,
            Self::Infer => infer::RULES,
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Simplify => "Simplify",
            Self::Subquery => "Subquery",
            Self::Join => "Join",
            Self::Pushdown => "Pushdown",
            Self::Infer => "Infer",
        }
    }
}

pub struct Rule {
    pub name: &'static str,
    pub stage: Stage,
    /// Whether the default profile runs it.
    pub by_default: bool,
    doc: &'static str,
    pub example: &'static str,
    pub apply: fn(&Site) -> Option<Firing>,
}

/// A rule's page, in its parts.
pub struct Page {
    pub summary: String,
    pub sound_when: String,
    pub otherwise: String,
}

impl Rule {
    pub fn family(&self) -> RuleFamily {
        let holds_it = |family: &RuleFamily| family.rules().contains(&self);
        RuleFamily::ALL.into_iter().find(holds_it).expect("each rule is declared in a family")
    }

    pub fn page(&self) -> Page {
        let text = self.doc.split_whitespace().collect::<Vec<_>>().join(" ");
        let (summary, rest) = text.split_once(" # Sound when ").unwrap_or((&text, ""));
        let (sound_when, otherwise) = rest.split_once(" # Otherwise ").unwrap_or((rest, ""));
        Page { summary: summary.into(), sound_when: sound_when.into(), otherwise: otherwise.into() }
    }
}

#[cfg(test)]
impl Rule {
    /// A rule that no profile has, for a test to plant.
    pub fn planted(stage: Stage, apply: fn(&Site) -> Option<Firing>) -> &'static Rule {
        Box::leak(Box::new(Rule { name: "planted", stage, by_default: true, doc: "", example: "", apply }))
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl std::fmt::Debug for Rule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name)
    }
}

/// Every rule, in the order that they are tried at a node.
pub fn all() -> impl Iterator<Item = &'static Rule> {
    RuleFamily::ALL.into_iter().flat_map(RuleFamily::rules).copied()
}

pub fn named(name: &str) -> Option<&'static Rule> {
    all().find(|rule| rule.name == name)
}
