//! The rewrite rules, one to a file. A rule fires or declines; it never drives other rules or prints.

/// Declares a file's rule. The doc comment is the rule's page, which `explain rules` prints.
/// Its example is `queries/rules/NAME.sql`.
macro_rules! rule {
    ($(#[doc = $doc:literal])* $name:literal, $stage:ident $(, $flag:ident)?) => {
        $(#[doc = $doc])*
        pub static RULE: crate::rules::Rule = crate::rules::Rule {
            name: $name,
            module: module_path!(),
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
    };
}

mod infer;
mod join;
mod options;
mod pushdown;
mod simplify;
mod site;
mod subquery;

pub use options::{DirectJoins, Options};
pub use site::{Above, Fate, Firing, Obstacle, ObstacleKind, Site, Warning, capital};

/// What every rule file imports.
mod prelude {
    pub use super::site::{Fate, Firing, Obstacle, ObstacleKind, Site, Subject, Warning, capital, without};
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
    Push,
    Infer,
    Prune,
    /// Joins change kind according to what is read above them.
    Reshape,
    /// Joins take the form that an executor wants.
    Prepare,
    IntoScan,
    /// Filters that exist only at run time.
    Runtime,
}

pub struct Rule {
    pub name: &'static str,
    module: &'static str,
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
    pub fn family(&self) -> &'static str {
        self.module.rsplit("::").nth(1).unwrap_or_default()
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
        Box::leak(Box::new(Rule { name: "planted", module: "", stage, by_default: false, doc: "", example: "", apply }))
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl std::fmt::Debug for Rule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name)
    }
}

/// Every rule, in the order that they are tried at a node.
pub fn all() -> impl Iterator<Item = &'static Rule> {
    [simplify::RULES, subquery::RULES, join::RULES, pushdown::RULES, infer::RULES].into_iter().flatten().copied()
}

pub fn named(name: &str) -> Option<&'static Rule> {
    all().find(|rule| rule.name == name)
}
