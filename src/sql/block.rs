//! One SELECT under construction, and how it is closed.

use rustc_hash::{FxHashMap, FxHashSet};

use super::names::{identifier, inner_name, unique};
use super::{OutputDialect, Result, Target, Unwritable, Writer, conjunction, enclosed};
use crate::catalog::Name;
use crate::plan::print::Printed;
use crate::plan::{Column, ColumnKind, ColumnSet};

/// The SQL for each column.
pub type Values = FxHashMap<Column, Printed>;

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

/// A table in FROM that has columns which we cannot name.
#[derive(Clone)]
pub struct Star {
    pub alias: String,
    /// Those that we can.
    pub known: Vec<Name>,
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
    /// For an aggregate with no GROUP BY, its calls. Unless one is selected, SQL would not aggregate.
    pub total_of: Option<Vec<String>>,
    pub distinct: Option<Vec<Column>>,
    pub order: String,
    pub limit: String,
    pub values: Values,
    pub constants: ColumnSet,
    /// The order of the last select list.
    pub listed: Vec<Column>,
    pub stars: Vec<Star>,
    pub alias: Option<Alias>,
    /// FROM is just this set operation, and this select list would add nothing to it.
    pub compound: Option<(String, String)>,
}

/// An entry of a select list.
struct Entry {
    sql: String,
    name: Option<Name>,
}

impl Entry {
    fn is_named_already(&self) -> bool {
        self.name.as_ref().is_none_or(|name| {
            let qualifier = self.sql.strip_suffix(&format!(".{}", identifier(name)));
            qualifier.is_some_and(|qualifier| !qualifier.contains([' ', '(', '-']))
        })
    }
}

fn select_list(entries: &[Entry]) -> String {
    let written = entries.iter().map(|entry| match &entry.name {
        Some(name) if !entry.is_named_already() => format!("{} AS {}", entry.sql, identifier(name)),
        _ => entry.sql.clone(),
    });
    if entries.is_empty() { "1 AS one".into() } else { written.collect::<Vec<_>>().join(", ") }
}

impl Block {
    pub fn restrict(&mut self, condition: Printed) {
        if self.clause == SelectPart::GroupBy { &mut self.having } else { &mut self.filters }.push(condition);
        self.clause = self.clause.max(SelectPart::Where);
    }

    fn value(&self, column: &Column) -> Result<&Printed> {
        self.values.get(column).ok_or_else(|| Unwritable(format!("nothing supplies the column {column}")))
    }

    fn aggregates_in(&self, list: &str) -> bool {
        self.total_of.as_ref().is_none_or(|calls| calls.iter().any(|call| list.contains(call)))
    }

    pub fn text(&self, list: &str) -> String {
        let mut text = String::new();
        if !self.with.is_empty() {
            text = format!("WITH {}{}\n", if self.recursive { "RECURSIVE " } else { "" }, self.with.join(",\n"));
        }
        let rest = [
            ("WHERE", &conjunction(&self.filters, "\n  AND ")),
            ("GROUP BY", &self.group),
            ("HAVING", &conjunction(&self.having, "\n  AND ")),
            ("ORDER BY", &self.order),
            ("LIMIT", &self.limit),
        ];
        let rest: String =
            rest.iter().filter(|(_, text)| !text.is_empty()).map(|(word, text)| format!("\n{word} {text}")).collect();
        match &self.compound {
            Some((body, own)) if own == list && rest.is_empty() && self.distinct.is_none() => text + body,
            _ => {
                let from = if self.from.is_empty() { "" } else { "\nFROM " };
                format!(
                    "{text}SELECT {}{list}{from}{}{rest}",
                    if self.distinct.is_some() { "DISTINCT " } else { "" },
                    self.from
                )
            }
        }
    }

    /// Records that FROM is a set operation with these columns.
    pub fn set_compound(&mut self, body: String, columns: &[Column], embedded: bool) {
        let entries = self.entries(columns, columns.iter().map(|column| Some(inner_name(column))), embedded);
        if let Ok(mut entries) = entries
            && self.fold_stars(&mut entries, false).is_ok()
        {
            self.compound = Some((body, select_list(&entries)));
        }
    }

    fn entries(
        &self,
        columns: &[Column],
        names: impl Iterator<Item = Option<Name>>,
        embedded: bool,
    ) -> Result<Vec<Entry>> {
        let entry = |(column, name): (&Column, Option<Name>)| {
            let is_star = column.is_rest() && !embedded;
            Ok(Entry { sql: self.value(column)?.text.clone(), name: if is_star { None } else { name } })
        };
        columns.iter().zip(names).map(entry).collect()
    }

    /// Drops the entries that a `t.*` covers, and excludes from it the known columns that are not wanted.
    fn fold_stars(&self, entries: &mut Vec<Entry>, can_exclude: bool) -> Result<()> {
        for star in &self.stars {
            let text = format!("{}.*", star.alias);
            let Some(last) = entries.iter().rposition(|entry| entry.sql == text) else { continue };
            let mut covered = Vec::new();
            let mut excluded = Vec::new();
            for name in &star.known {
                let sql = format!("{}.{}", star.alias, identifier(name));
                let is_it = |entry: &Entry| entry.sql == sql && entry.name.as_ref().is_none_or(|own| own == name);
                match entries[..last].iter().rposition(is_it).or_else(|| entries.iter().position(is_it)) {
                    Some(at) => covered.push(at),
                    None => excluded.push(identifier(name)),
                }
            }
            covered.extend((0..last).filter(|&at| entries[at].sql == text));
            if !excluded.is_empty() && !can_exclude {
                return Err(Unwritable(
                    "it needs `*` without some columns of a table that we do not know; give --schema".into(),
                ));
            } else if !excluded.is_empty() {
                entries[last].sql = format!("{text} EXCLUDE ({})", excluded.join(", "));
            }
            let mut positions = 0..;
            entries.retain(|_| positions.next().is_some_and(|at| !covered.contains(&at)));
        }
        Ok(())
    }
}

impl Writer {
    pub(super) fn new_alias(&mut self, name: &Name) -> String {
        identifier(&unique(name, &mut self.aliases))
    }

    /// The query that returns exactly these columns, under these names or else their own.
    pub(super) fn finish(&mut self, block: Block, columns: &[Column], names: Option<&[Name]>) -> Result<String> {
        let own = |column: &Column| (!matches!(column.kind, ColumnKind::Computed)).then(|| inner_name(column));
        let name = |(at, column)| names.map_or_else(|| own(column), |names| names.get(at).cloned());
        let mut entries = block.entries(columns, columns.iter().enumerate().map(name), self.is_embedded())?;
        let selects_keys = block.distinct.iter().flatten().all(|key| columns.contains(key));
        if !selects_keys || !block.aggregates_in(&select_list(&entries)) {
            let wrapped = self.needing(columns, |writer| writer.wrap(block))?;
            return self.finish(wrapped, columns, names);
        }
        block.fold_stars(&mut entries, self.target == Target::User(OutputDialect::DuckDb))?;
        Ok(block.text(&select_list(&entries)))
    }

    /// The columns of `block` that operators above read.
    pub(super) fn needed_of(&self, block: &Block) -> Vec<Column> {
        let is_needed = |column: &&Column| self.needed.get(column).is_some_and(|&count| count > 0);
        let needed: ColumnSet = block.values.keys().filter(is_needed).cloned().collect();
        let mut seen = FxHashSet::default();
        let in_order = block.listed.iter().filter(|column| needed.contains(column)).chain(needed.iter());
        in_order.filter(|column| seen.insert((*column).clone())).cloned().collect()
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
            let text = format!("{}.*", star.alias);
            columns
                .iter()
                .any(|column| column.is_rest() && block.values.get(column).is_some_and(|value| value.text == text))
        };
        let stars: Vec<&Star> = block.stars.iter().filter(is_selected).collect();
        let mut known: Vec<Name> = stars.iter().flat_map(|star| star.known.iter().cloned()).collect();
        let mut taken: FxHashSet<String> = known.iter().map(Name::key).collect();
        let mut entries: Vec<Entry> = Vec::new();
        let mut values = Values::default();
        // Of two stars, either may hold a namesake of a column that we know, so those get names of their own.
        let covered = |sql: &str| match stars.as_slice() {
            [star] => star.known.iter().find(|name| sql == format!("{}.{}", star.alias, identifier(name))).cloned(),
            _ => None,
        };
        if stars.len() > 1 {
            known.clear();
        }
        for column in &columns {
            let sql = block.value(column)?.text.clone();
            let name = if column.is_rest() && !self.is_embedded() {
                if entries.iter().all(|entry| entry.sql != sql) {
                    entries.push(Entry { sql, name: None });
                }
                "*".into()
            } else if let Some(name) = covered(&sql) {
                identifier(&name)
            } else {
                let name = unique(&inner_name(column), &mut taken);
                entries.push(Entry { sql, name: Some(name.clone()) });
                known.push(name.clone());
                identifier(&name)
            };
            values.insert(column.clone(), Printed::atom(format!("{alias}.{name}")));
        }
        if !block.aggregates_in(&select_list(&entries)) {
            entries.push(Entry { sql: "count(*)".into(), name: Some(unique(&Name::new("row_count"), &mut taken)) });
        }
        Ok(Block {
            from: format!("{} {alias}", enclosed(&block.text(&select_list(&entries)))),
            stars: if stars.is_empty() { Vec::new() } else { vec![Star { alias: alias.clone(), known }] },
            alias: Some(Alias::Inherited(alias)),
            values,
            listed: columns,
            ..Block::default()
        })
    }
}
