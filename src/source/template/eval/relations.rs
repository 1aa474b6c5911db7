//! `ref()`, `source()`, `this`, and what a template asks the warehouse.

use std::path::Path;

use minijinja::Value;

use super::machine::{Machine, Result, failed};
use crate::source::origin::Reference;
use crate::source::template::context::RelationName;
use crate::source::template::marks::{Lack, Mark, is_mark};
use crate::source::template::value::{Arguments, Dict, List, Relation};

/// What a column can be asked about its type.
const TYPE_FIELDS: &str = "dtype data_type is_string is_numeric is_number is_integer is_float string_size";

/// A name that needs no quotes.
fn plain(name: &str) -> String {
    let name = name.trim().trim_matches(['"', '`']);
    name.replace(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric(), "_")
}

impl Machine<'_> {
    /// `None` if `name` is not one of these functions.
    pub(super) fn call_about_relations(&mut self, name: &str, arguments: &Arguments) -> Result<Option<Value>> {
        let first = arguments.get(0, "relation").cloned().unwrap_or_default();
        Ok(Some(match name {
            "ref" => self.model(arguments)?,
            "source" => self.source(&arguments.text(0, "source_name"), &arguments.text(1, "table_name"))?,
            "api.Relation.create" | "adapter.Relation.create" => self.named_relation(arguments),
            "adapter.get_relation" => {
                let relation = self.named_relation(arguments);
                self.assume_exists(relation)
            }
            "load_relation" | "load_cached_relation" | "adapter.load_relation" => self.assume_exists(first),
            "adapter.get_columns_in_relation" => self.columns_of(&first)?,
            "get_columns_in_query" | "get_column_schema_from_query" | "adapter.get_column_schema_from_query" => {
                self.unknown("get_columns_in_query(...)", Lack::Columns)
            }
            "run_query"
            | "load_result"
            | "adapter.execute"
            | "adapter.check_schema_exists"
            | "adapter.list_schemas" => self.unknown(&self.call_text(name, arguments)?, Lack::Rows),
            "adapter.quote" => self.quoted(&arguments.text(0, "identifier")),
            "api.Column.translate_type" => match arguments.text(0, "dtype").to_lowercase().as_str() {
                "string" if !self.quotes_with_backticks() => "text".into(),
                other => other.into(),
            },
            "api.Column.string_type" => format!("varchar({})", arguments.text(0, "size")).into(),
            "api.Column.numeric_type" => {
                let size = format!("{}, {}", arguments.text(1, "precision"), arguments.text(2, "scale"));
                format!("{}({size})", arguments.text(0, "dtype")).into()
            }
            _ => return Ok(None),
        }))
    }

    pub(super) fn own_name(&self) -> String {
        let stem = Path::new(self.file_name).file_stem().unwrap_or_default().to_string_lossy();
        plain(stem.trim_matches(['<', '>']))
    }

    pub(super) fn this(&mut self) -> Result<Value> {
        let known = self.context().and_then(|context| context.this());
        let mut name = known.unwrap_or_else(|| RelationName::stored(&self.own_name()));
        name.reference.is_stored = true;
        if let Some(alias) = self.config.get("alias").and_then(Value::as_str) {
            name.identifier = Some(alias.to_owned());
        }
        self.relation(None, name)
    }

    fn model(&mut self, arguments: &Arguments) -> Result<Value> {
        let texts: Vec<String> = arguments.positional.iter().map(Value::to_string).collect();
        let (package, name) = match texts.as_slice() {
            [name] => (None, name),
            [package, name] => (Some(package.as_str()), name),
            _ => return failed("ref() takes a model's name"),
        };
        let version = arguments.by_name("v").or(arguments.by_name("version")).filter(|version| !version.is_none());
        let version = version.map(Value::to_string);
        if let Some(found) = self.context().and_then(|context| context.model(package, name, version.as_deref())) {
            return self.relation(None, found);
        }
        let holder = if self.is_in_project() { "the project" } else { "--views" };
        let described = self.marks.described(&plain(name));
        self.choices.add(format!("ref('{described}') is a stored table, since {holder} does not hold that model."));
        self.relation(None, RelationName::stored(name))
    }

    fn source(&mut self, source: &str, table: &str) -> Result<Value> {
        let known = self.context().and_then(|context| context.source(source, table));
        let mut name = known.unwrap_or_else(|| RelationName::stored(table));
        name.schema.get_or_insert_with(|| source.to_owned());
        self.relation(Some(source), name)
    }

    fn relation(&mut self, qualifier: Option<&str>, name: RelationName) -> Result<Value> {
        let qualifier = qualifier.map(|qualifier| plain(qualifier) + ".").unwrap_or_default();
        let text = self.marks.relation(name.reference, qualifier + &plain(&name.name));
        // These seldom reach the SQL, so what is chosen in working them out is not worth a sentence.
        let choices = std::mem::take(&mut self.choices);
        let database = self.part_of_name(name.database, "database");
        let schema = self.part_of_name(name.schema, "schema");
        let identifier = self.part_of_name(name.identifier.or(Some(name.name)), "identifier");
        self.choices = choices;
        Ok(Value::from_object(Relation { text, database: database?, schema: schema?, identifier: identifier? }))
    }

    fn part_of_name(&mut self, stated: Option<String>, field: &str) -> Result<Value> {
        match stated {
            Some(text) => self.rendered(&text.into()).or_else(|_| self.target(field)),
            None => self.target(field),
        }
    }

    /// A relation that the template puts together from its parts.
    fn named_relation(&mut self, arguments: &Arguments) -> Value {
        let part = |position, name| arguments.get(position, name).cloned().unwrap_or(Value::from(()));
        self.stored_relation(part(0, "database"), part(1, "schema"), part(2, "identifier"))
    }

    fn stored_relation(&mut self, database: Value, schema: Value, identifier: Value) -> Value {
        let known_schema = schema.as_str().filter(|name| !name.is_empty() && !name.contains(is_mark));
        let qualifier = known_schema.map(|name| plain(name) + ".").unwrap_or_default();
        let text = self.marks.relation(Reference::STORED, qualifier + &plain(&identifier.to_string()));
        Value::from_object(Relation { text, database, schema, identifier })
    }

    fn assume_exists(&mut self, relation: Value) -> Value {
        let name = self.marks.described(&relation.to_string());
        self.choices.add(format!("Only the warehouse knows whether {name} exists, so it is taken to."));
        relation
    }

    pub(super) fn known_columns(&self, relation: &Value) -> Option<Vec<String>> {
        match self.marks.get(relation.to_string().chars().next()?)? {
            // What is stored under `this` may be older than the model.
            Mark::Relation { reference: Reference { node: Some(node), is_stored: false }, .. } => {
                self.context()?.columns(node)
            }
            _ => None,
        }
    }

    fn columns_of(&mut self, relation: &Value) -> Result<Value> {
        let table = self.marks.described(&relation.to_string());
        let Some(names) = self.known_columns(relation) else {
            return Ok(self.unknown(&format!("get_columns_in_relation({table})"), Lack::Columns));
        };
        self.spend(names.len())?;
        self.choices.add(format!("The columns of {table} are taken from its file, and not from the warehouse."));
        let types = self.marks.unknown(&format!("the types in {table}"), Lack::Types, None);
        let mut columns = Vec::new();
        for name in names {
            let mut fields =
                vec![("name", Value::from(&name)), ("column", Value::from(&name)), ("quoted", self.quoted(&name))];
            for field in TYPE_FIELDS.split(' ') {
                fields.push((field, self.derived(&types, &format!("{name}.{field}"))?));
            }
            columns.push(Dict::of(fields));
        }
        Ok(List::of(columns))
    }

    fn quotes_with_backticks(&self) -> bool {
        matches!(self.adapter().as_deref(), Some("bigquery" | "spark" | "databricks" | "mysql" | "hive"))
    }

    fn quoted(&self, name: &str) -> Value {
        // An unknown column is left bare, so that it can stand for any columns.
        if self.as_unknown(&name.into()).is_some() {
            return name.into();
        }
        let quote = if self.quotes_with_backticks() { '`' } else { '"' };
        format!("{quote}{name}{quote}").into()
    }

    pub(super) fn relation_method(
        &mut self,
        whole: &Value,
        relation: &Relation,
        method: &str,
        arguments: &Arguments,
    ) -> Result<Option<Value>> {
        let changes = match method {
            "render" => return Ok(Some(relation.text.as_str().into())),
            "get" => {
                let found = self.item(whole, &arguments.text(0, "key").into())?;
                let default = arguments.get(1, "default").cloned().unwrap_or(Value::from(()));
                return Ok(Some(if found.is_undefined() { default } else { found }));
            }
            "include" | "quote" => return Ok(Some(whole.clone())),
            "incorporate" => arguments.by_name("path").cloned().unwrap_or_default(),
            "replace_path" => arguments.named_as_dict(),
            _ => return Ok(None),
        };
        let changed = |name: &str| changes.get_attr(name).ok().filter(|value| !value.is_undefined());
        let Some(identifier) = changed("identifier") else { return Ok(Some(whole.clone())) };
        let schema = changed("schema").unwrap_or(relation.schema.clone());
        Ok(Some(self.stored_relation(relation.database.clone(), schema, identifier)))
    }
}
