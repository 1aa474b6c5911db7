//! One SELECT under construction, and how it is closed.

use rustc_hash::FxHashSet;

use super::names::{identifier, inner_name, unique};
use super::select_list::{ColumnText, ColumnTexts, Entry, NeedsExclude, Star, fold_stars, select_list};
use super::{OutputDialect, Result, Target, Unwritable, Writer, conjunction, enclosed};
use crate::catalog::Name;
use crate::plan::print::Printed;
use crate::plan::{Column, ColumnKind, ColumnSet};

/// The clauses, in the order that they take effect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum SelectPart {
    #[default]
    From,
    Where,
    /// Some columns are the subqueries of mark or single joins.
    Answers,
    GroupBy,
    Window,
    Select,
    Distinct,
    OrderBy,
    Limit,
}

/// What to call a block if it becomes a derived table.
#[derive(Clone)]
pub enum Alias {
    /// That of its only table, which the derived table hides.
    Inherited(String),
    Wanted(Name),
}

/// A set operation that is all of a block's FROM.
#[derive(Clone)]
pub struct Compound {
    pub body: String,
    /// The select list that would add nothing to it.
    entries: Vec<Entry>,
}

#[derive(Clone, Default)]
pub struct Block {
    /// The last clause filled.
    pub clause: SelectPart,
    pub with: Vec<String>,
    pub recursive: bool,
    pub from: String,
    pub is_join: bool,
    /// It reads a recursive CTE, which SQLite does not allow from a derived table.
    pub reads_recursion: bool,
    pub filters: Vec<Printed>,
    pub group: String,
    pub having: Vec<Printed>,
    /// It aggregates with no GROUP BY. Unless a call is selected, SQL would not aggregate.
    pub is_total: bool,
    pub distinct: Option<Vec<Column>>,
    pub order: String,
    pub limit: String,
    pub values: ColumnTexts,
    pub constants: ColumnSet,
    /// The order of the last select list.
    pub listed: Vec<Column>,
    pub stars: Vec<Star>,
    pub alias: Option<Alias>,
    pub compound: Option<Compound>,
}

impl Block {
    pub fn restrict(&mut self, condition: Printed) {
        if self.clause == SelectPart::GroupBy {
            self.having.push(condition);
        } else {
            self.filters.push(condition);
        }
        self.clause = self.clause.max(SelectPart::Where);
    }

    fn value(&self, column: &Column) -> Result<&ColumnText> {
        self.values.get(column).ok_or_else(|| Unwritable(format!("nothing supplies the column {column}")))
    }

    /// Whether SQL would take this total for a plain SELECT, given these entries.
    fn loses_total(&self, entries: &[Entry]) -> bool {
        self.is_total && !entries.iter().any(|entry| entry.text.has_aggregate())
    }

    fn with_clause(&self) -> String {
        if self.with.is_empty() {
            return String::new();
        }
        format!("WITH {}{}\n", if self.recursive { "RECURSIVE " } else { "" }, self.with.join(",\n"))
    }

    fn clauses_after_from(&self) -> String {
        let clauses = [
            ("WHERE", &conjunction(&self.filters, "\n  AND ")),
            ("GROUP BY", &self.group),
            ("HAVING", &conjunction(&self.having, "\n  AND ")),
            ("ORDER BY", &self.order),
            ("LIMIT", &self.limit),
        ];
        clauses.iter().filter(|(_, text)| !text.is_empty()).map(|(word, text)| format!("\n{word} {text}")).collect()
    }

    /// The SELECT with this list.
    pub fn text(&self, list: &str) -> String {
        let distinct = if self.distinct.is_some() { "DISTINCT " } else { "" };
        let from = if self.from.is_empty() { "" } else { "\nFROM " };
        format!("{}SELECT {distinct}{list}{from}{}{}", self.with_clause(), self.from, self.clauses_after_from())
    }

    /// The SELECT with these entries, or the bare set operation where that is the same.
    fn selecting(&self, entries: &[Entry]) -> String {
        if let Some(compound) = &self.compound
            && compound.entries.len() == entries.len()
            && compound.entries.iter().zip(entries).all(|(own, wanted)| own.selects_same_as(wanted))
            && self.distinct.is_none()
            && self.clauses_after_from().is_empty()
        {
            return self.with_clause() + &compound.body;
        }
        self.text(&select_list(entries))
    }

    /// Records that FROM is a set operation with these columns.
    pub fn set_compound(&mut self, body: String, columns: &[Column], embedded: bool) {
        let entries = self.entries(columns, columns.iter().map(|column| Some(inner_name(column))), embedded);
        if let Ok(mut entries) = entries
            && fold_stars(&self.stars, &mut entries, false).is_ok()
        {
            self.compound = Some(Compound { body, entries });
        }
    }

    fn entries(
        &self,
        columns: &[Column],
        names: impl Iterator<Item = Option<Name>>,
        embedded: bool,
    ) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for (column, name) in columns.iter().zip(names) {
            let is_star = column.is_rest() && !embedded;
            entries.push(Entry { text: self.value(column)?.clone(), name: if is_star { None } else { name } });
        }
        Ok(entries)
    }
}

impl Writer<'_> {
    pub(super) fn new_alias(&mut self, name: &Name) -> String {
        identifier(&unique(name, &mut self.aliases))
    }

    /// The query that returns exactly these columns, under these names or else their own.
    pub(super) fn finish(&mut self, block: Block, columns: &[Column], names: Option<&[Name]>) -> Result<String> {
        let name = |(at, column): (usize, &Column)| match (names, &column.kind) {
            (Some(names), _) => names.get(at).cloned(),
            (None, ColumnKind::Computed) => None,
            (None, _) => Some(inner_name(column)),
        };
        let mut entries = block.entries(columns, columns.iter().enumerate().map(name), self.is_embedded())?;
        let selects_keys = block.distinct.iter().flatten().all(|key| columns.contains(key));
        if !selects_keys || block.loses_total(&entries) {
            let wrapped = self.needing(columns, |writer| writer.wrap(block))?;
            return self.finish(wrapped, columns, names);
        }
        let can_exclude = matches!(self.target, Target::User { to: OutputDialect::DuckDb, .. });
        fold_stars(&block.stars, &mut entries, can_exclude).map_err(|NeedsExclude| {
            Unwritable("it needs `*` without some columns of a table that we do not know; give --schema".into())
        })?;
        Ok(block.selecting(&entries))
    }

    /// The columns of `block` that operators above read.
    pub(super) fn needed_of(&self, block: &Block) -> Vec<Column> {
        let is_needed = |column: &&Column| self.needed.get(column).is_some_and(|&count| count > 0);
        let needed: ColumnSet = block.values.keys().filter(is_needed).cloned().collect();
        let mut seen = FxHashSet::default();
        let in_order = block.listed.iter().filter(|column| needed.contains(column)).chain(needed.iter());
        in_order.filter(|column| seen.insert((*column).clone())).cloned().collect()
    }

    fn is_made_by_a_rule(&self, column: &Column) -> bool {
        let Some(trace) = self.trace else { return false };
        let first_columns =
            || trace.query.plan.nodes().flat_map(|node| node.operator().own_columns()).cloned().collect();
        !self.first_columns.get_or_init(first_columns).contains(column)
    }

    /// A new block that selects from this one.
    pub(super) fn wrap(&mut self, block: Block) -> Result<Block> {
        let columns = block.distinct.clone().unwrap_or_else(|| self.needed_of(&block));
        let alias = match &block.alias {
            Some(Alias::Inherited(alias)) => alias.clone(),
            Some(Alias::Wanted(name)) => self.new_alias(name),
            None => self.new_alias(&Name::new("t")),
        };
        let is_selected = |star: &&Star| {
            columns.iter().any(|column| column.is_rest() && block.values.get(column).is_some_and(|text| star.is(text)))
        };
        let stars: Vec<&Star> = block.stars.iter().filter(is_selected).collect();
        let mut known: Vec<Name> = stars.iter().flat_map(|star| star.known.iter().cloned()).collect();
        let mut taken: FxHashSet<String> = known.iter().map(Name::key).collect();
        let mut entries: Vec<Entry> = Vec::new();
        let mut values = ColumnTexts::default();
        // Of two stars, either may hold a namesake of a column that we know, so those get names of their own.
        let name_under_star = |text: &ColumnText| match stars.as_slice() {
            [star] => star.known.iter().find(|name| star.has_as(text, name)),
            _ => None,
        };
        if stars.len() > 1 {
            known.clear();
        }
        for column in &columns {
            let inner = block.value(column)?.clone();
            let outer = if column.is_rest() && !self.is_embedded() {
                if entries.iter().all(|entry| entry.text.form != inner.form) {
                    entries.push(Entry { text: inner, name: None });
                }
                ColumnText::star(&alias)
            } else if let Some(name) = name_under_star(&inner) {
                ColumnText::stored(&alias, name)
            } else {
                // A rule's copy of a column has a name that the unknown table may well have too.
                if !stars.is_empty() && self.is_made_by_a_rule(column) {
                    taken.insert(inner_name(column).key());
                }
                let name = unique(&inner_name(column), &mut taken);
                entries.push(Entry { text: inner, name: Some(name.clone()) });
                known.push(name.clone());
                ColumnText::stored(&alias, &name)
            };
            values.insert(column.clone(), outer);
        }
        if block.loses_total(&entries) {
            let name = unique(&Name::new("row_count"), &mut taken);
            entries.push(Entry { text: ColumnText::aggregate(Printed::atom("count(*)")), name: Some(name) });
        }
        Ok(Block {
            from: format!("{} {alias}", enclosed(&block.selecting(&entries))),
            stars: if stars.is_empty() { Vec::new() } else { vec![Star { alias: alias.clone(), known }] },
            alias: Some(Alias::Inherited(alias)),
            values,
            listed: columns,
            ..Block::default()
        })
    }
}
