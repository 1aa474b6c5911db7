//! Macros of dbt_utils that list a table's columns, where plain SQL says the same with no list.

use minijinja::Value;

use super::machine::{Machine, Result, Stop, failed};
use crate::source::template::marks::Lack;
use crate::source::template::value::{Arguments, Callable, Home};

/// `group_by(n)` with a larger number is a mistake.
const MOST_GROUP_KEYS: usize = 1_000;

impl Machine<'_> {
    /// `None` if the macro should run as it is written.
    pub(super) fn stand_in(&mut self, callable: &Callable, arguments: &Arguments) -> Result<Option<Value>> {
        if !matches!(&callable.home, Home::Package(package) if &**package == "dbt_utils") {
            return Ok(None);
        }
        match &*callable.definition.name {
            "default__star" => match self.star("dbt_utils.star", arguments) {
                Err(Stop::Failed(_))
                    if arguments.get(0, "from").is_some_and(|from| self.known_columns(from).is_some()) =>
                {
                    Ok(None)
                }
                star => star.map(Some),
            },
            "default__union_relations" => self.union_relations(arguments).map(Some),
            "default__get_column_values"
            | "default__get_single_value"
            | "default__get_query_results_as_dict"
            | "default__get_relations_by_pattern"
            | "default__get_relations_by_prefix" => {
                let name = callable.definition.name.trim_start_matches("default__");
                let given = arguments.positional.iter().take(2).filter(|value| !value.is_none()).cloned().collect();
                let call = self.call_text(name, &Arguments { positional: given, named: Vec::new() })?;
                Ok(Some(self.unknown(&call, Lack::Rows)))
            }
            _ => Ok(None),
        }
    }

    /// The few macros that are common enough to be known when their package is not there.
    pub(super) fn stand_in_for_missing(&mut self, name: &str, arguments: &Arguments) -> Result<Option<Value>> {
        let last_name = name.rsplit('.').next().unwrap_or(name);
        let key_count = arguments.get(0, "n").and_then(Value::as_usize).filter(|&count| count <= MOST_GROUP_KEYS);
        if let ("group_by", Some(count)) = (last_name, key_count) {
            let keys: Vec<String> = (1..=count).map(|position| position.to_string()).collect();
            return Ok(Some(format!("group by {}", keys.join(", ")).into()));
        }
        if last_name == "star" {
            let none = Arguments::default();
            let arguments = if self.options.as_for_first_format { &none } else { arguments };
            return Ok(self.star(name, arguments).ok());
        }
        if !arguments.positional.is_empty() {
            return Ok(None);
        }
        Ok(last_name.strip_prefix("type_").map(|name| name.replace("string", "varchar").into()))
    }

    fn star(&mut self, name: &str, arguments: &Arguments) -> Result<Value> {
        let is_set = |position, parameter| arguments.given(position, parameter).is_some_and(Value::is_true);
        if is_set(3, "prefix") || is_set(4, "suffix") || is_set(7, "rename") {
            return failed("it renames columns that only the warehouse can list");
        }
        let qualifier =
            if is_set(1, "relation_alias") { arguments.text(1, "relation_alias") + "." } else { String::new() };
        let star = format!("{qualifier}*{}", self.except_clause(arguments.given(2, "except"))?);
        self.choices.add(format!("{name}() is taken as *."));
        Ok(star.into())
    }

    fn except_clause(&mut self, columns: Option<&Value>) -> Result<String> {
        let names = self.names(columns)?;
        Ok(if names.is_empty() { String::new() } else { format!(" except ({})", names.join(", ")) })
    }

    fn names(&mut self, list: Option<&Value>) -> Result<Vec<String>> {
        let items = list.map(|list| self.iterate(list)).transpose()?.unwrap_or_default();
        items.iter().map(|item| self.text_of(item)).collect()
    }

    fn union_relations(&mut self, arguments: &Arguments) -> Result<Value> {
        let included = self.names(arguments.given(2, "include"))?;
        let mut columns = match included.as_slice() {
            [] => format!("*{}", self.except_clause(arguments.given(3, "exclude"))?),
            names => names.join(", "),
        };
        let label = arguments.get(4, "source_column_name").cloned().unwrap_or("_dbt_source_relation".into());
        let filter = arguments.given(5, "where").map(|condition| format!(" where {condition}\n")).unwrap_or_default();
        if !label.is_none() {
            columns = format!(" as {label}, {columns}");
        }
        let mut branches = Vec::new();
        for relation in self.names(arguments.given(0, "relations"))? {
            // The label is the full name in the warehouse, which a filter must not be folded against.
            let full_name = self.unknown(&format!("full name of {}", self.marks.described(&relation)), Lack::RunTime);
            let value = if label.is_none() { String::new() } else { format!("'{full_name}'") };
            self.spend_on_bytes(columns.len() + filter.len())?;
            branches.push(format!("(select {value}{columns} from {relation}{filter})"));
        }
        self.choices
            .add("dbt_utils.union_relations() is taken as UNION ALL BY NAME, with each column in each table.".into());
        // The real macro starts on a new line, which ends any comment before the call.
        Ok(format!("\n{}", branches.join("\nunion all by name\n")).into())
    }
}
