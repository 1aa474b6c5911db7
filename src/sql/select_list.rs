//! The SQL for a column, and the select lists that are made of it.

use rustc_hash::FxHashMap;

use super::names::identifier;
use crate::catalog::Name;
use crate::plan::Column;
use crate::plan::print::Printed;

pub type ColumnTexts = FxHashMap<Column, ColumnText>;

/// The SQL for a column, with what the writer must know of it.
#[derive(Clone)]
pub struct ColumnText {
    pub printed: Printed,
    pub form: Form,
}

/// Aliases and names are held as identifiers, since those are what the database tells apart.
#[derive(Clone, PartialEq)]
pub enum Form {
    /// `alias.name`.
    Stored {
        alias: String,
        name: String,
    },
    /// `alias.*`.
    Star {
        alias: String,
    },
    Computed {
        has_subquery: bool,
        has_aggregate: bool,
    },
}

impl ColumnText {
    pub fn stored(alias: &str, name: &Name) -> Self {
        let name = identifier(name);
        Self { printed: Printed::atom(format!("{alias}.{name}")), form: Form::Stored { alias: alias.into(), name } }
    }

    pub fn star(alias: &str) -> Self {
        Self { printed: Printed::atom(format!("{alias}.*")), form: Form::Star { alias: alias.into() } }
    }

    /// An expression with no subquery or aggregate in it.
    pub fn computed(printed: Printed) -> Self {
        Self { printed, form: Form::Computed { has_subquery: false, has_aggregate: false } }
    }

    pub fn subquery(printed: Printed) -> Self {
        Self { printed, form: Form::Computed { has_subquery: true, has_aggregate: false } }
    }

    pub fn aggregate(printed: Printed) -> Self {
        Self { printed, form: Form::Computed { has_subquery: false, has_aggregate: true } }
    }

    pub fn has_subquery(&self) -> bool {
        matches!(self.form, Form::Computed { has_subquery: true, .. })
    }

    pub fn has_aggregate(&self) -> bool {
        matches!(self.form, Form::Computed { has_aggregate: true, .. })
    }
}

/// A table in FROM that has columns which we cannot name.
#[derive(Clone)]
pub struct Star {
    pub alias: String,
    /// Those that we can.
    pub known: Vec<Name>,
}

impl Star {
    pub fn is(&self, text: &ColumnText) -> bool {
        matches!(&text.form, Form::Star { alias } if *alias == self.alias)
    }

    /// Whether `text` is this table's column of that name.
    pub fn has_as(&self, text: &ColumnText, known: &Name) -> bool {
        matches!(&text.form, Form::Stored { alias, name } if *alias == self.alias && *name == identifier(known))
    }
}

/// An entry of a select list.
#[derive(Clone)]
pub struct Entry {
    pub text: ColumnText,
    pub name: Option<Name>,
}

impl Entry {
    /// What must follow AS, if anything.
    fn label(&self) -> Option<String> {
        let label = identifier(self.name.as_ref()?);
        match &self.text.form {
            Form::Stored { name, .. } if *name == label => None,
            _ => Some(label),
        }
    }

    /// Whether both take the same column from FROM, under the same name.
    pub fn selects_same_as(&self, other: &Entry) -> bool {
        !matches!(self.text.form, Form::Computed { .. })
            && self.text.form == other.text.form
            && self.label() == other.label()
    }
}

pub fn select_list(entries: &[Entry]) -> String {
    if entries.is_empty() {
        return "1 AS one".into();
    }
    let written = entries.iter().map(|entry| match entry.label() {
        Some(label) => format!("{} AS {label}", entry.text.printed.text),
        None => entry.text.printed.text.clone(),
    });
    written.collect::<Vec<_>>().join(", ")
}

/// The list needs a `*` without some of its table's columns, which the dialect has no way to say.
pub struct NeedsExclude;

/// Drops the entries that a `t.*` covers, and excludes from it the known columns that are not wanted.
pub fn fold_stars(stars: &[Star], entries: &mut Vec<Entry>, can_exclude: bool) -> Result<(), NeedsExclude> {
    for star in stars {
        let Some(last) = entries.iter().rposition(|entry| star.is(&entry.text)) else { continue };
        let mut covered = Vec::new();
        let mut excluded = Vec::new();
        for name in &star.known {
            let is_it =
                |entry: &Entry| star.has_as(&entry.text, name) && entry.name.as_ref().is_none_or(|own| own == name);
            match entries[..last].iter().rposition(is_it).or_else(|| entries.iter().position(is_it)) {
                Some(at) => covered.push(at),
                None => excluded.push(identifier(name)),
            }
        }
        covered.extend((0..last).filter(|&at| star.is(&entries[at].text)));
        if !excluded.is_empty() {
            if !can_exclude {
                return Err(NeedsExclude);
            }
            let text = format!("{}.* EXCLUDE ({})", star.alias, excluded.join(", "));
            entries[last].text = ColumnText::computed(Printed::atom(text));
        }
        let numbered = std::mem::take(entries).into_iter().enumerate();
        *entries = numbered.filter(|(at, _)| !covered.contains(at)).map(|(_, entry)| entry).collect();
    }
    Ok(())
}
