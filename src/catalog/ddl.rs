//! Reads tables, constraints, layouts, views and functions from CREATE, ALTER and DROP.
//!
//! Dumps are full of storage options that no one grammar accepts. So this reads tokens, and passes over what it does
//! not know. A change to a table that it cannot follow leaves the table undeclared, which is safer than stale facts.

mod alter;
mod arrangement;
mod column;
mod constraint;
mod create;
mod cursor;
mod draft;
mod function;
mod header;
mod index;
mod options;
mod origin;
mod removal;

use std::sync::Arc;

use sqlparser::tokenizer::Token;

use super::{Catalog, Name};
use crate::dialect::Dialect;
use crate::source::{Diagnostic, ParsedQuery, Target, Tokens};
use cursor::Cursor;
use header::{Header, Object};
use origin::Origin;

impl Catalog {
    /// Applies one statement. One that defines nothing we use changes nothing.
    pub fn apply(&mut self, statement: &Tokens, dialect: Dialect) -> Result<(), Diagnostic> {
        let origin = Origin { span: &statement.span, dialect };
        let mut words = Cursor(&statement.list);
        if words.eat("create") {
            return self.create(Header::read(words), origin);
        }
        if words.eat("alter") {
            self.alter(Header::read(words), origin);
        } else if words.eat("drop") {
            self.drop(Header::read(words), origin);
        } else if words.eat_any(&["rename table", "rename tables"]) {
            for mut pair in words.items() {
                if let Some(old) = pair.path()
                    && let Some(new) = pair.past("to").and_then(|mut new| new.path())
                {
                    self.rename_relation(&old, &new, origin);
                }
            }
        } else if words.eat_any(&["exec", "execute"]) {
            self.call_procedure(words, origin);
        } else {
            self.choose_schemas(words, dialect);
        }
        Ok(())
    }

    /// Records `CREATE ... AS query`.
    pub fn define(&mut self, target: &Target, query: &Arc<ParsedQuery>) {
        let origin = Origin { span: &target.header.span, dialect: query.dialect };
        let words = Cursor(&target.header.list);
        let header = Header::read(words.after(1));
        match header.object {
            Object::View if !header.modifiers.has("materialized") => self.create_view(header, query),
            Object::View | Object::Table if words.starts("create") => self.create_from_query(header, origin),
            Object::Function => self.create_function(header, Some(&query.tokens), origin),
            _ => {}
        }
    }

    fn create(&mut self, header: Header, origin: Origin) -> Result<(), Diagnostic> {
        match header.object {
            Object::Table => {
                let message = "this CREATE TABLE does not parse, so the table stays undeclared";
                let parsed = self.create_table(header, origin);
                return parsed.ok_or_else(|| Diagnostic::warning(origin.span.clone(), message));
            }
            // Its query was not found, so an earlier definition must not stand in for it.
            Object::View => self.create_from_query(header, origin),
            Object::Index => drop(self.create_index(header, origin)),
            Object::Function => self.create_function(header, None, origin),
            Object::Aggregate => self.create_aggregate(header.rest),
            Object::Type => self.create_type(header.rest, origin.dialect),
            Object::Schema | Object::Other => {}
        }
        Ok(())
    }

    fn alter(&mut self, header: Header, origin: Origin) {
        match header.object {
            Object::Table | Object::View => drop(self.alter_table(header.rest, origin)),
            Object::Index => self.alter_index(header.rest, origin),
            Object::Function => self.alter_function(header.rest),
            _ => {}
        }
    }

    fn drop(&mut self, header: Header, origin: Origin) {
        let paths = header.rest.items().into_iter().filter_map(|mut item| item.path());
        match header.object {
            Object::Table | Object::View => paths.for_each(|path| self.drop_relation(&path)),
            Object::Schema => paths.filter_map(|mut path| path.pop()).for_each(|schema| self.drop_schema(&schema)),
            Object::Index => self.drop_indexes(header.rest, origin),
            Object::Function | Object::Aggregate => self.drop_functions(header.rest),
            Object::Type | Object::Other => {}
        }
    }

    /// T-SQL renames with `sp_rename 'table[.part]', 'new' [, 'kind']`.
    fn call_procedure(&mut self, mut words: Cursor, origin: Origin) {
        if !words.path().is_some_and(|path| path.last().is_some_and(|name| name.is("sp_rename"))) {
            return;
        }
        let mut arguments = words.0.iter().filter_map(|token| match &token.token {
            Token::SingleQuotedString(text) | Token::NationalStringLiteral(text) => {
                Some(text.split('.').map(|part| Name::new(part.trim_matches(['[', ']']))).collect::<Vec<Name>>())
            }
            _ => None,
        });
        let (Some(old), Some(new)) = (arguments.next(), arguments.next()) else { return };
        if arguments.next().is_none_or(|kind| kind[0].is("object")) && self.find(&old).is_some() {
            return self.rename_relation(&old, &new, origin);
        }
        let Some((part, table)) = old.split_last().filter(|(_, table)| self.table(table).is_some()) else { return };
        let mut draft = draft::Draft::of_existing(table, self, origin);
        match draft.table.position_of(part) {
            Some(_) => draft.rename_column(part, &new[0]),
            None => draft.rename_constraint(part, &new[0]),
        }
        let finished = draft.finish();
        self.store(finished);
    }

    /// Follows `SET search_path` and USE, where that names what a table's name is qualified by.
    fn choose_schemas(&mut self, mut words: Cursor, dialect: Dialect) {
        if words.eat_any(&["set search_path", "set local search_path", "set session search_path"]) {
            let schemas = words.after(1).names();
            let is_real = |schema: &Name| !["$user", "pg_catalog", "default", ""].iter().any(|word| schema.is(word));
            self.search_path = schemas.into_iter().filter(is_real).collect();
        } else if words.eat("use schema")
            || matches!(dialect, Dialect::MySql | Dialect::Hive | Dialect::Spark | Dialect::Presto | Dialect::Trino)
                && !words.starts("use catalog")
                && words.eat_any(&["use database", "use"])
        {
            self.search_path = words.path().and_then(|mut path| path.pop()).into_iter().collect();
        }
    }
}
