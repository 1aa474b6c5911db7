//! ALTER TABLE.

use sqlparser::tokenizer::Token;

use super::constraint::is_constraint;
use super::cursor::Cursor;
use super::draft::Draft;
use super::index::drop_index;
use super::origin::Origin;
use crate::catalog::lookup::is_same_path;
use crate::catalog::{Catalog, Constraint, ConstraintKind, LayoutKind, Name, Relation, Unenforced};
use crate::dialect::Dialect;

/// What can follow DROP or ALTER and change nothing that we keep, unless a column has that name.
#[rustfmt::skip]
const OTHER_PARTS: [&str; 14] = [
    "partition", "default", "row access policy", "all row access policies", "search optimization", "system versioning",
    "period", "distkey", "diststyle", "encode", "feature", "row filter", "branch", "tag",
];

/// The words that can start an action. In T-SQL and Snowflake, one that starts otherwise continues the one before.
#[rustfmt::skip]
const VERBS: [&str; 7] = ["add", "drop", "alter", "modify", "change", "rename", "replace"];

impl Catalog {
    pub(super) fn alter_table(&mut self, mut words: Cursor, origin: Origin) -> Option<()> {
        let only = words.eat("only");
        let written = words.path()?;
        words.eat_token(&Token::Mul);
        let mut path = self.find(&written).map_or(written, |relation| relation.path().to_vec());
        if let Some(mut other) = words.past("swap with") {
            self.drop_relation(&path);
            self.drop_relation(&other.path()?);
            return Some(());
        }
        if !matches!(self.find(&path), Some(Relation::View(_))) {
            self.alter_with_children(&path, words, only, origin);
        }
        for mut action in words.items() {
            if action.eat("inherit") {
                self.add_child(&action.path()?, &path, true);
            } else if action.eat("attach partition") {
                self.add_child(&path.clone(), &action.path()?, false);
            } else if let Some(new) = new_table_name(action, &path) {
                self.rename_relation(&path, &new, origin);
                path = new;
            }
        }
        Some(())
    }

    /// A change to a table's columns is a change to those of the tables that inherit them.
    fn alter_with_children(&mut self, path: &[Name], actions: Cursor, only: bool, origin: Origin) {
        let mut pending = vec![path.to_vec()];
        let mut done: Vec<Vec<Name>> = Vec::new();
        while let Some(next) = pending.pop() {
            if done.iter().any(|earlier| is_same_path(earlier, &next)) {
                continue;
            }
            let mut draft = Draft::of_existing(&next, self, origin);
            draft.alter(actions, !done.is_empty());
            let lost = std::mem::take(&mut draft.lost_columns);
            if !only && changes_columns(actions) {
                pending.extend(draft.table.children.iter().cloned());
            }
            let finished = draft.finish();
            self.store(finished);
            if !lost.is_empty() {
                self.drop_foreign_keys_to(&next, &lost);
            }
            done.push(next);
        }
    }

    /// Once a column is dropped or renamed, a new one could take its name.
    fn drop_foreign_keys_to(&mut self, parent: &[Name], columns: &[Name]) {
        let is_stale = |constraint: &Constraint| {
            constraint.foreign_key().is_some_and(|key| {
                is_same_path(&key.parent, parent) && key.parent_columns.iter().any(|name| columns.contains(name))
            })
        };
        self.change_referrers(parent, |constraints| constraints.retain(|constraint| !is_stale(constraint)));
    }
}

/// Whether what follows ADD is something that we do not keep. Most of these words can also name a column.
fn adds_other_part(words: Cursor) -> bool {
    let next = words.after(1);
    let adds_partition = words.starts("partition")
        && (next.at_group() || next.starts("partitions") || next.after(1).starts_any(&["values", "end"]));
    adds_partition || words.starts_any(&["default", "row access policy", "search optimization", "system versioning"])
}

fn changes_columns(actions: Cursor) -> bool {
    actions.items().into_iter().any(|action| action.starts_any(&VERBS) && !action.after(1).starts("constraint"))
}

/// Reads `RENAME TO new` or `SET SCHEMA new`.
fn new_table_name(mut action: Cursor, old: &[Name]) -> Option<Vec<Name>> {
    if action.eat("set schema") {
        return Some(vec![action.name()?, old.last()?.clone()]);
    }
    if !action.eat_any(&["rename to", "rename as", "rename"]) {
        return None;
    }
    let new = action.path()?;
    action.is_empty().then_some(new)
}

impl Draft<'_> {
    /// With `is_child`, the statement names a table that this one inherits from, so only its columns follow.
    fn alter(&mut self, mut actions: Cursor, is_child: bool) {
        let doubt = if actions.eat("with nocheck") { Some(Unenforced::NotValidated) } else { None };
        let validates = actions.eat("with check");
        let mut verb = Cursor(&[]);
        for item in actions.items() {
            let continues = matches!(self.dialect(), Dialect::TSql | Dialect::Snowflake | Dialect::Generic)
                && verb.starts_any(&VERBS)
                && !item.starts_any(&VERBS)
                && !item.starts_any(&["set", "enable", "disable", "owner to", "validate", "algorithm", "lock"]);
            let mut rest = item;
            if !continues {
                verb = item;
                rest = item.after(1);
            }
            let followed = if verb.starts("add") {
                self.add(rest, doubt, is_child)
            } else if verb.starts("drop") {
                let continues_constraints = continues && verb.starts("drop constraint") && !rest.starts("column");
                self.drop(rest, continues_constraints, is_child)
            } else if verb.starts_any(&["alter", "modify"]) {
                self.alter_part(rest)
            } else if verb.starts("change") {
                self.change_column(rest)
            } else if verb.starts("rename") {
                self.rename(rest)
            } else if verb.starts("replace columns") {
                self.replace_columns(rest.after(1))
            } else {
                self.alter_options(item, validates);
                Some(())
            };
            if followed.is_none() {
                self.forget_columns();
            }
        }
    }

    /// Whether the words are about a part of the table that we do not keep.
    fn is_other_part(&self, mut words: Cursor) -> bool {
        words.starts_any(&OTHER_PARTS) && words.name().is_some_and(|name| self.table.position_of(&name).is_none())
    }

    fn add(&mut self, mut words: Cursor, doubt: Option<Unenforced>, is_child: bool) -> Option<()> {
        let names_column = words.eat_any(&["column", "columns"]);
        let if_not_exists = words.eat("if not exists");
        if !names_column {
            if words.eat("partition field") {
                self.add_layout(LayoutKind::Partition, None, words.before_any(&["as"]), false);
                return Some(());
            }
            let is_column = |name: &Name| !self.table.declared || self.table.position_of(name).is_some();
            if is_constraint(words, &is_column) {
                if !is_child {
                    self.read_constraint(words, doubt);
                }
                return Some(());
            }
            if adds_other_part(words) {
                return Some(());
            }
        }
        let columns = words.group().map_or(vec![words], Cursor::items);
        for column in columns {
            let path = column.clone().path()?;
            let is_field_of_struct = path.len() > 1;
            let exists = self.table.position_of(&path[0]).is_some();
            if !self.table.declared || is_field_of_struct || exists && (if_not_exists || is_child) {
                continue;
            }
            if exists {
                return None;
            }
            self.read_column(column)?;
            self.place_column(self.table.columns.len() - 1, column.after(1))?;
        }
        Some(())
    }

    /// Follows MySQL's FIRST and `AFTER other`.
    fn place_column(&mut self, column: usize, definition: Cursor) -> Option<()> {
        let mut order: Vec<usize> = (0..self.table.columns.len()).filter(|&at| at != column).collect();
        let place = if definition.has("first") && !definition.has("after first") {
            0
        } else if let Some(mut other) = definition.past("after") {
            let other = self.table.position_of(&other.name()?)?;
            order.iter().position(|&at| at == other)? + 1
        } else {
            return Some(());
        };
        order.insert(place, column);
        self.reorder_columns(&order);
        Some(())
    }

    fn drop(&mut self, mut words: Cursor, continues_constraints: bool, is_child: bool) -> Option<()> {
        let name_in = |mut words: Cursor| {
            words.eat("if exists");
            words.path()?.pop()
        };
        let is_named = !words.after(1).is_empty() && !words.after(1).starts_any(&["cascade", "restrict"]);
        if words.eat("constraint") || continues_constraints {
            if !is_child {
                self.drop_named(&name_in(words)?, |_| true);
            }
        } else if words.eat("primary key") {
            self.drop_all(|constraint| matches!(constraint.kind, ConstraintKind::PrimaryKey(_)));
        } else if words.eat("foreign key") {
            match name_in(words) {
                Some(name) => self.drop_named(&name, |constraint| constraint.foreign_key().is_some()),
                None => self.drop_all(|constraint| constraint.foreign_key().is_some()),
            }
        } else if is_named && words.eat("unique") {
            self.drop_all(|constraint| matches!(constraint.kind, ConstraintKind::Unique(_)));
        } else if is_named && words.eat("check") {
            self.drop_named(&name_in(words)?, |constraint| constraint.check().is_some());
        } else if is_named && words.eat_any(&["index", "key"]) {
            drop_index(self, &name_in(words)?);
        } else if words.starts("clustering key") {
            self.layouts.retain(|layout| layout.kind != LayoutKind::Cluster);
        } else if words.eat("partition field") {
            let mentioned: Vec<Name> = super::origin::column_words(words).map(|(_, name)| name).collect();
            for layout in self.layouts.iter_mut().filter(|layout| layout.kind == LayoutKind::Partition) {
                layout.parts.retain(|part| !mentioned.contains(&part.column));
            }
            self.layouts.retain(|layout| !layout.parts.is_empty());
        } else {
            let names_column = words.eat_any(&["column", "columns"]);
            words.eat("if exists");
            if names_column || !self.is_other_part(words) {
                for mut column in words.group().map_or(vec![words], Cursor::items) {
                    if let [name] = column.path()?.as_slice() {
                        self.drop_column(name);
                    }
                }
            }
        }
        Some(())
    }

    fn drop_all(&mut self, test: fn(&Constraint) -> bool) {
        let constraints = &self.table.constraints;
        self.drop_constraints(&(0..constraints.len()).filter(|&at| test(&constraints[at])).collect::<Vec<_>>());
    }

    fn rename(&mut self, mut words: Cursor) -> Option<()> {
        if words.starts_any(&["to", "as"]) || !words.has("to") {
            return Some(());
        }
        let is_constraint = !words.after(1).starts("to") && words.eat_any(&["constraint", "index", "key"]);
        words.eat("column");
        words.eat("if exists");
        let old = words.path()?;
        let new = words.past("to")?.name()?;
        match old.as_slice() {
            [old] if is_constraint => self.rename_constraint(old, &new),
            [old] => self.rename_column(old, &new),
            _ => {}
        }
        Some(())
    }

    /// Hive's REPLACE COLUMNS, which keeps the partition columns.
    fn replace_columns(&mut self, mut words: Cursor) -> Option<()> {
        if !self.table.declared {
            return Some(());
        }
        let partitioning = self.layouts.iter().filter(|layout| layout.kind == LayoutKind::Partition);
        let kept: Vec<usize> = partitioning
            .flat_map(|layout| &layout.parts)
            .filter_map(|part| self.table.position_of(&part.column))
            .collect();
        self.table.constraints.clear();
        self.reorder_columns(&kept);
        for column in words.group()?.items() {
            self.read_column(column)?;
        }
        self.reorder_columns(&(kept.len()..self.table.columns.len()).chain(0..kept.len()).collect::<Vec<_>>());
        Some(())
    }

    /// `CHANGE [COLUMN] old new definition`.
    fn change_column(&mut self, mut words: Cursor) -> Option<()> {
        words.eat("column");
        if words.after(1).starts_any(&["type", "comment", "set", "drop", "first", "after"]) && words.after(3).is_empty()
        {
            return self.alter_part(words);
        }
        let old = words.name()?;
        self.rename_column(&old, &words.clone().name()?);
        self.alter_part(words)
    }

    /// What follows ALTER or MODIFY.
    fn alter_part(&mut self, mut words: Cursor) -> Option<()> {
        let names_column = words.eat("column");
        words.eat("if exists");
        if let Some(columns) = words.group() {
            return columns.items().into_iter().try_for_each(|column| self.alter_part(column));
        }
        let column = words.clone().name().and_then(|name| self.table.position_of(&name));
        if !names_column && column.is_none() {
            if words.eat_any(&["constraint", "check"]) {
                let name = words.name()?;
                self.distrust(&self.constraints_named(&name), super::constraint::unenforced_as_written(words));
                return Some(());
            }
            if let Some(mut key) = words.past("sortkey") {
                self.layouts.retain(|layout| layout.kind != LayoutKind::Sort);
                self.add_layout_in_group(LayoutKind::Sort, &mut key, false);
                return Some(());
            }
            if words.starts_any(&["index", "primary key", "unique", "foreign key"]) || self.is_other_part(words) {
                return Some(());
            }
        }
        if !self.table.declared || words.path()?.len() > 1 {
            return Some(());
        }
        self.alter_column(column?, words)
    }

    fn alter_column(&mut self, column: usize, mut words: Cursor) -> Option<()> {
        let not_null = Constraint { name: None, kind: ConstraintKind::NotNull(column), unenforced: None };
        if words.starts_any(&["set not null", "not null"]) {
            self.add_constraint(not_null);
        } else if words.starts_any(&["drop not null", "null"]) {
            self.allow_null(column);
        } else if words.eat_any(&["set data type", "type"]) {
            self.read_type(column, words);
        } else if words.starts("set invisible") {
            self.table.hidden.push(column);
        } else if words.starts("set visible") {
            self.table.hidden.retain(|&hidden| hidden != column);
        } else if words.starts_any(&["first", "after"]) {
            self.place_column(column, words)?;
        } else if !words
            .starts_any(&["set", "unset", "reset", "drop", "add", "comment", "restart", "encode", "options"])
        {
            if self.dialect().redefines_altered_columns() {
                self.redefine_nullability(column);
            }
            self.read_type(column, words);
            self.read_column_clauses(column, words);
            self.place_column(column, words)?;
        }
        Some(())
    }

    /// A column that is defined anew can be NULL unless it says otherwise, or is in the primary key.
    fn redefine_nullability(&mut self, column: usize) {
        let is_in_primary_key = self.table.constraints.iter().any(
            |constraint| matches!(&constraint.kind, ConstraintKind::PrimaryKey(columns) if columns.contains(&column)),
        );
        if !is_in_primary_key {
            self.allow_null(column);
        }
        self.table.hidden.retain(|&hidden| hidden != column);
    }
}
