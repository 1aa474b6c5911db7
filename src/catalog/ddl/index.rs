//! CREATE INDEX, ALTER INDEX and DROP INDEX.

use super::constraint::covers_every_row;
use super::cursor::Cursor;
use super::draft::Draft;
use super::header::Header;
use super::origin::Origin;
use crate::catalog::lookup::may_be_same_path;
use crate::catalog::{Catalog, Constraint, ConstraintKind, LayoutKind, Name, Relation};
use crate::dialect::Dialect;

impl Catalog {
    pub(super) fn create_index(&mut self, header: Header, origin: Origin) -> Option<()> {
        let mut words = header.rest;
        let mut index = if words.starts("on") { Vec::new() } else { words.path()? };
        let name = index.pop();
        words = words.past("on")?;
        words.eat_any(&["only", "table"]);
        // SQLite puts the schema on the index, and not on the table.
        let mut table = words.path()?;
        if table.len() == 1 {
            table = [index, table].concat();
        }
        if matches!(self.find(&table), Some(Relation::View(_))) {
            return None;
        }
        if header.if_not_exists
            && let Some(name) = &name
        {
            let owners = match origin.dialect.names_indexes_by_schema() {
                true => self.index_owners.get(&name.key()),
                false => std::slice::from_ref(&table),
            };
            if owners.iter().any(|owner| Draft::of_existing(owner, self, origin).has_named(name)) {
                return Some(());
            }
        }
        let mut draft = Draft::of_existing(&table, self, origin);
        let method = header.rest.past("using");
        let list = words.next_group()?;
        let serves_comparisons = !header.modifiers.has_any(&["fulltext", "spatial", "search", "vector", "xml"])
            && !header.modifiers.has("columnstore")
            && !method.is_some_and(|method| method.starts_any(&["hnsw", "ivfflat"]));
        if serves_comparisons {
            let hashed = method.is_some_and(|method| method.starts("hash"));
            draft.add_layout(LayoutKind::Index, name.clone(), list, hashed);
        }
        if header.modifiers.has("unique")
            && let Some(columns) = draft.plain_columns(list)
            && covers_every_row(words, &draft.table, &columns)
        {
            let mut key = Constraint { name, kind: ConstraintKind::Unique(columns), unenforced: None };
            // The columns that it only includes are part of its name too.
            if !words.has("include") {
                draft.name_as_postgres_does(&mut key, "idx");
            }
            draft.add_named_constraint(key);
        }
        let finished = draft.finish();
        self.store(finished);
        Some(())
    }

    pub(super) fn drop_indexes(&mut self, words: Cursor, origin: Origin) {
        for mut item in words.items() {
            let Some(index) = item.path() else { continue };
            self.change_index(&index, item, origin, &drop_index);
        }
    }

    pub(super) fn alter_index(&mut self, mut words: Cursor, origin: Origin) {
        let is_about_all = words.starts("all on");
        let Some(index) = words.path() else { return };
        if let Some(new) = words.past("rename to").and_then(|mut new| new.name()) {
            self.change_index(&index, words, origin, &|draft, old| draft.rename_constraint(old, &new));
        } else if words.has_any(&["disable", "unusable"]) {
            self.change_index(&index, words, origin, &|draft, name| match is_about_all {
                true => draft.table.constraints.retain(|constraint| constraint.key().is_none()),
                false => drop_index(draft, name),
            });
        }
    }

    /// Applies a change to the table that has this index. `rest` may name it with ON.
    fn change_index(&mut self, index: &[Name], rest: Cursor, origin: Origin, change: &dyn Fn(&mut Draft, &Name)) {
        let Some((name, qualifiers)) = index.split_last() else { return };
        let owners: Vec<Vec<Name>> = match rest.past("on").and_then(|mut table| table.path()) {
            Some(table) => vec![table],
            None if origin.dialect == Dialect::TSql && !qualifiers.is_empty() => vec![qualifiers.to_vec()],
            None => self.possible_owners(name, qualifiers),
        };
        for owner in owners {
            if matches!(self.find(&owner), Some(Relation::View(_))) {
                continue;
            }
            let mut draft = Draft::of_existing(&owner, self, origin);
            change(&mut draft, name);
            let finished = draft.finish();
            self.store(finished);
        }
    }

    /// The tables with an index of this name. If there is none, PostgreSQL may have made it up from a table's name.
    fn possible_owners(&self, index: &Name, schema: &[Name]) -> Vec<Vec<Name>> {
        let key = index.key();
        let mut owners = self.index_owners.get(&key).to_vec();
        if owners.is_empty() && key.trim_end_matches(|c: char| c.is_ascii_digit()).ends_with("_idx") {
            let tables = key.match_indices('_').flat_map(|(end, _)| self.all_named(&key[..end]));
            owners.extend(tables.map(|table| table.path().to_vec()));
        }
        owners.retain(|owner| may_be_same_path(&owner[..owner.len() - 1], schema));
        owners
    }
}

pub fn drop_index(draft: &mut Draft, name: &Name) {
    draft.drop_named(name, |constraint| constraint.key().is_some());
}
