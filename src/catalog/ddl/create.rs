//! CREATE TABLE, CREATE VIEW and CREATE TYPE.

use std::sync::Arc;

use sqlparser::tokenizer::Token;

use super::column::{collation, parse_type};
use super::constraint::is_constraint;
use super::cursor::Cursor;
use super::draft::Draft;
use super::header::Header;
use super::origin::Origin;
use crate::catalog::contents::DeclaredType;
use crate::catalog::table::Storage;
use crate::catalog::{Catalog, ConstraintKind, Name, Relation, Structure, Table, Type, Unenforced, View};
use crate::dialect::Dialect;
use crate::source::ParsedQuery;

impl Catalog {
    /// Returns `None` if the definition does not parse.
    pub(super) fn create_table(&mut self, header: Header, origin: Origin) -> Option<()> {
        let mut words = header.rest;
        let path = self.placed(words.path()?);
        if header.if_not_exists && self.existing(&path, origin.dialect).is_some() {
            return Some(());
        }
        let mut draft = Draft::new(Table::new(path.clone(), Vec::new()), self, origin);
        draft.table.storage = storage(header.modifiers, words);
        let parsed = draft.read_table(words);
        if parsed.is_none() {
            draft.forget_columns();
        }
        let finished = draft.finish();
        self.replace(&path, origin.dialect);
        self.store(finished);
        if let Some(parent) = words.past("partition of").and_then(|mut parent| parent.path()) {
            self.add_child(&parent, &path, false);
        }
        for parent in parents(words) {
            self.add_child(&parent, &path, true);
        }
        parsed
    }

    /// A table or materialized view that a query fills. Its columns stay undeclared.
    pub(super) fn create_from_query(&mut self, header: Header, origin: Origin) {
        let mut words = header.rest;
        let Some(path) = words.path().map(|path| self.placed(path)) else { return };
        if header.if_not_exists && self.existing(&path, origin.dialect).is_some() {
            return;
        }
        let mut draft = Draft::new(Table::undeclared(path.clone(), Vec::new()), self, origin);
        draft.read_layouts(words);
        let finished = draft.finish();
        self.replace(&path, origin.dialect);
        self.store(finished);
    }

    pub(super) fn create_view(&mut self, header: Header, query: &Arc<ParsedQuery>) {
        let mut words = header.rest;
        let Some(path) = words.path().map(|path| self.placed(path)) else { return };
        if header.if_not_exists && self.existing(&path, query.dialect).is_some() {
            return;
        }
        let column_names = words.group().map(Cursor::names).unwrap_or_default();
        let mut choices = Vec::new();
        if header.modifiers.has("secure") || is_security_barrier(words) {
            let name = path.last().expect("a path has a name");
            choices.push(format!(
                "{name} is planned as a plain view, but it is a security barrier: the engine keeps above it any \
                 condition that could leak a hidden row, as by raising an error"
            ));
        }
        self.replace(&path, query.dialect);
        self.insert(Relation::View(Arc::new(View {
            path,
            column_names,
            query: Arc::clone(query),
            choices,
            node: None,
        })));
    }

    /// `CREATE DOMAIN d AS type`, `CREATE TYPE t FROM type` and `CREATE TYPE t AS (fields)`.
    pub(super) fn create_type(&mut self, mut words: Cursor, dialect: Dialect) {
        let Some(path) = words.path().map(|path| self.placed(path)) else { return };
        let name = path.iter().map(Name::to_string).collect::<Vec<_>>().join(".");
        words.eat_any(&["as", "from"]);
        let ty = if words.at_group() {
            Type::named(&name, Structure::Row)
        } else if words.starts("enum") {
            Type::named(&name, Structure::Atom)
        } else if words.is_empty() || words.starts_any(&["range", "table"]) {
            Type::named(&name, Structure::Unknown)
        } else {
            let base = parse_type(words, dialect);
            collation(words).map_or(base, |collation| base.collated(collation.as_str(), dialect))
        };
        self.types.change_at(&path.clone(), |types| types.push(DeclaredType { path, ty }));
    }

    /// With `inherits`, the parent's keys say nothing of the child's rows. A partition's rows obey them.
    pub(super) fn add_child(&mut self, parent: &[Name], child: &[Name], inherits: bool) {
        let Some(parent) = self.table(parent).map(|table| table.path.clone()) else { return };
        self.change_table(&parent, |table| {
            table.children.push(child.to_vec());
            if !inherits {
                return;
            }
            table.storage = Storage::Inherited;
            for constraint in table.constraints.iter_mut().filter(|constraint| constraint.check().is_none()) {
                constraint.unenforced.get_or_insert(Unenforced::ChildTables);
            }
        });
    }
}

impl Draft<'_> {
    /// Reads what follows the table's name.
    fn read_table(&mut self, words: Cursor) -> Option<()> {
        let mut rest = words;
        if rest.eat_any(&["like", "clone", "shallow clone", "deep clone"]) {
            let copies_keys = self.dialect() == Dialect::MySql;
            self.copy_columns(&rest.path()?, copies_keys);
        } else if rest.eat("partition of") {
            self.copy_columns(&rest.path()?, true);
        } else {
            for parent in parents(words) {
                self.copy_columns(&parent, false);
            }
            self.inherited_columns = self.table.columns.len();
            match definition_at(words) {
                Some(mut definition) => self.read_items(definition.group()?, definition)?,
                None => self.forget_columns(),
            }
        }
        if self.table.columns.is_empty() {
            self.forget_columns();
        }
        self.read_layouts(words);
        Some(())
    }

    fn read_items(&mut self, list: Cursor, options: Cursor) -> Option<()> {
        let items = list.items();
        self.default_collation = collation(options);
        let mut names = list.names();
        names.extend(self.table.columns.iter().map(|column| column.name.clone()));
        let (constraints, columns): (Vec<Cursor>, Vec<Cursor>) =
            items.into_iter().partition(|item| is_constraint(*item, &|name| names.contains(name)));
        for mut column in columns {
            if column.eat("like") {
                let copies_keys = self.dialect() == Dialect::MySql
                    || column.has_any(&["including all", "including indexes"]) && !column.has("excluding indexes");
                self.copy_columns(&column.path()?, copies_keys);
            } else {
                self.read_column(column)?;
            }
        }
        // Hive declares its partition columns apart from the others. A name with no type is one of the others.
        let partitions = options.past("partitioned by").and_then(|mut words| words.group());
        for partition in partitions.map(Cursor::items).unwrap_or_default() {
            if matches!(partition.token(1), Some(Token::Word(_))) {
                self.read_column(partition)?;
            }
        }
        for constraint in constraints {
            self.read_constraint(constraint, None);
        }
        Some(())
    }

    /// Takes another table's columns with their NOT NULL. If those are not declared, neither are ours.
    fn copy_columns(&mut self, model: &[Name], with_keys: bool) {
        let Some(model) = self.catalog.table(model) else {
            self.table.declared = false;
            return;
        };
        let earlier = self.table.columns.len();
        for column in &model.columns {
            match self.table.columns[..earlier].iter().position(|own| own.name == column.name) {
                Some(same) => self.table.columns[same].not_null |= column.not_null,
                None => self.table.columns.push(column.clone()),
            }
        }
        let own_position = |at: &usize| self.table.position_of(&model.columns[*at].name);
        self.table.hidden = model.hidden.iter().filter_map(own_position).collect();
        if !with_keys {
            return;
        }
        for constraint in &model.constraints {
            let mut copy = constraint.clone();
            let (ConstraintKind::PrimaryKey(columns) | ConstraintKind::Unique(columns)) = &mut copy.kind else {
                continue;
            };
            *columns = columns.iter().filter_map(|&at| self.table.position_of(&model.columns[at].name)).collect();
            // Only MySQL keeps the names, which elsewhere are unique in a schema.
            if self.dialect() != Dialect::MySql {
                copy.name = None;
            }
            self.table.constraints.push(copy);
        }
    }
}

/// Where the list of columns starts. Snowflake prints a clustering key before it.
fn definition_at(mut words: Cursor) -> Option<Cursor> {
    if words.eat("cluster by") {
        words.next_group();
    }
    if words.eat("on cluster") {
        words.step();
    }
    words.eat_any(&["copy grants", "as filetable"]);
    words.at_group().then_some(words)
}

fn parents(words: Cursor) -> Vec<Vec<Name>> {
    let list = words.past("inherits").and_then(|mut list| list.group());
    list.map(Cursor::items).unwrap_or_default().into_iter().filter_map(|mut parent| parent.path()).collect()
}

/// `modifiers` are the words before TABLE, and `words` those after the table's name.
fn storage(modifiers: Cursor, words: Cursor) -> Storage {
    if modifiers.has_any(&["external", "foreign"]) {
        Storage::External
    } else if modifiers.has("hybrid") {
        Storage::Hybrid
    } else if words.has_any(&["without rowid", "strict"]) {
        Storage::Strict
    } else {
        storage_engine(words).unwrap_or_default()
    }
}

/// Reads `ENGINE = name`.
pub fn storage_engine(words: Cursor) -> Option<Storage> {
    let mut value = words.past("engine")?;
    value.eat_token(&Token::Eq);
    let name = value.name()?.key();
    Some(match name.as_str() {
        "innodb" | "ndb" | "ndbcluster" => Storage::Ordinary,
        "mrg_myisam" | "merge" | "federated" => Storage::WithoutKeys,
        _ if name.ends_with("mergetree") => Storage::WithoutKeys,
        _ => Storage::WithoutForeignKeys,
    })
}

/// PostgreSQL's `WITH (security_barrier [= value])`.
fn is_security_barrier(words: Cursor) -> bool {
    let options = words.past("with").and_then(|mut words| words.group()).map(Cursor::items).unwrap_or_default();
    options.into_iter().filter(|option| option.starts("security_barrier")).any(|option| {
        let value = option.token(2).map(|value| value.to_string().to_lowercase()).unwrap_or_default();
        !["false", "off", "no", "0"].contains(&value.trim_matches('\''))
    })
}
