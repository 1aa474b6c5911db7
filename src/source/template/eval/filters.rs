//! Filters and tests. Most are minijinja's; these are dbt's own, and those where Jinja differs.

use minijinja::Value;
use minijinja::value::{Kwargs, ValueKind};

use super::machine::{Machine, Result, Stop};
use crate::source::template::marks::{Lack, Unknown};
use crate::source::template::value::{Arguments, Callable, Provided, Relation};

/// These change no more than the type, so an unknown value stays the same value.
const CONVERSIONS: [&str; 13] = [
    "as_bool",
    "as_number",
    "as_text",
    "as_native",
    "string",
    "safe",
    "trim",
    "list",
    "int",
    "float",
    "default",
    "d",
    "unique",
];

impl Machine<'_> {
    pub(super) fn filter(&mut self, name: &str, input: Value, arguments: &Arguments) -> Result<Value> {
        if let Some(unknown) = self.as_unknown(&input) {
            return self.filter_unknown(name, input, &unknown, arguments);
        }
        if let ("length" | "count", Some(length)) = (name, input.len()) {
            return Ok(length.into());
        }
        if let ("int" | "float" | "as_number", Some(unknown)) = (name, self.inspect(&input)?) {
            return self.derived(&unknown, &self.written(&input)?);
        }
        match name {
            "as_text" | "as_native" | "safe" => Ok(input),
            "as_bool" => Ok(input.to_string().trim().to_lowercase().parse::<bool>().map_or(input, Value::from)),
            "as_number" => Ok(as_number(&input).unwrap_or(input)),
            "length" | "count" if input.is_undefined() => Ok(0.into()),
            "int" | "float" => {
                let number = as_number(&input).or(arguments.get(0, "default").cloned()).unwrap_or(0.into());
                Ok(self.state.apply_filter(name, &[number])?)
            }
            "default" | "d" => {
                let replaces_false = arguments.get(1, "boolean").is_some_and(Value::is_true);
                let is_missing = input.is_undefined() || replaces_false && !input.is_true();
                Ok(if is_missing { arguments.get(0, "default_value").cloned().unwrap_or("".into()) } else { input })
            }
            "replace" => self.call_method(&input.to_string().into(), "replace", arguments.clone()),
            "join" => {
                let mut texts = Vec::new();
                let separator = arguments.text(0, "d");
                for item in self.iterate(&input)? {
                    let attribute = arguments.given(1, "attribute");
                    let part = attribute.map_or(Ok(item.clone()), |attribute| self.item(&item, attribute))?;
                    texts.push(self.text_of(&part)?);
                }
                self.spend_on_bytes(separator.len().saturating_mul(texts.len()))?;
                Ok(texts.join(&separator).into())
            }
            "map" => self.map(&input, arguments),
            // Jinja turns anything into text for these.
            "lower" | "upper" | "trim" | "title" | "capitalize" | "indent" | "format" => {
                self.library_filter(name, input.to_string().into(), arguments)
            }
            _ => self.library_filter(name, input, arguments),
        }
    }

    fn filter_unknown(&mut self, name: &str, input: Value, unknown: &Unknown, arguments: &Arguments) -> Result<Value> {
        let keeps_sql = matches!(unknown.lack, Lack::Macro { .. }) && name == "indent";
        if CONVERSIONS.contains(&name) || keeps_sql {
            return Ok(input);
        }
        let call = if arguments.values().next().is_none() { name.to_owned() } else { self.call_text(name, arguments)? };
        self.derived(unknown, &format!("{}|{call}", unknown.description))
    }

    /// It is ours so that unknown items, and our own filters, work in it.
    fn map(&mut self, input: &Value, arguments: &Arguments) -> Result<Value> {
        let mut results = Vec::new();
        for item in self.iterate(input)? {
            results.push(match (arguments.by_name("attribute"), arguments.positional.split_first()) {
                (Some(attribute), _) => {
                    let found = self.attribute_at(item, attribute)?;
                    if found.is_undefined() { arguments.by_name("default").cloned().unwrap_or(found) } else { found }
                }
                (None, Some((filter, rest))) => {
                    let rest = Arguments { positional: rest.to_vec(), named: arguments.named.clone() };
                    self.filter(&filter.to_string(), item, &rest)?
                }
                (None, None) => return Err(Stop::Failed("`map` is given no filter".into())),
            });
        }
        self.as_own(results.into_iter().collect())
    }

    fn attribute_at(&mut self, item: Value, path: &Value) -> Result<Value> {
        match path.as_str() {
            Some(path) => path.split('.').try_fold(item, |of, name| self.item(&of, &name.into())),
            None => self.item(&item, path),
        }
    }

    fn library_filter(&mut self, name: &str, input: Value, arguments: &Arguments) -> Result<Value> {
        if let ("select" | "reject" | "selectattr" | "rejectattr", Some(unknown)) = (name, self.inspect(&input)?) {
            self.choices.add_unknown(&unknown.root, &format!("`{name}` treats it as equal to nothing else"));
        }
        let all = self.library_arguments(Some(input), arguments)?;
        match self.state.apply_filter(name, &all) {
            Ok(result) => self.as_own(result),
            Err(error) => Err(in_filter(name, error)),
        }
    }

    /// The arguments as minijinja takes them.
    pub(super) fn library_arguments(&self, first: Option<Value>, arguments: &Arguments) -> Result<Vec<Value>> {
        for value in arguments.values() {
            self.inspect(value)?;
        }
        let mut all: Vec<Value> = first.into_iter().chain(arguments.positional.iter().cloned()).collect();
        if !arguments.named.is_empty() {
            all.push(arguments.named.iter().map(|(name, value)| (&**name, value.clone())).collect::<Kwargs>().into());
        }
        Ok(all)
    }

    pub(super) fn test(&mut self, name: &str, input: Value, arguments: &Arguments) -> Result<bool> {
        if let Some(unknown) = input.downcast_object_ref::<Unknown>() {
            return Ok(self.test_unknown(name, unknown));
        }
        let is_relation = input.downcast_object_ref::<Relation>().is_some();
        Ok(match name {
            "callable" => {
                input.downcast_object_ref::<Callable>().is_some() || input.downcast_object_ref::<Provided>().is_some()
            }
            // dbt's relations are mappings, which is how macros tell them from names.
            "mapping" if is_relation => true,
            "iterable" | "sequence" => {
                matches!(input.kind(), ValueKind::String | ValueKind::Seq | ValueKind::Map | ValueKind::Iterable)
            }
            _ => {
                if !arguments.positional.is_empty() {
                    self.inspect(&input)?;
                }
                let all = self.library_arguments(Some(input), arguments)?;
                self.state.perform_test(name, &all).map_err(|error| in_filter(name, error))?
            }
        })
    }

    fn test_unknown(&mut self, name: &str, unknown: &Unknown) -> bool {
        let is_defined = unknown.lack != Lack::Name;
        let verdict = match name {
            "defined" if is_defined => return true,
            "undefined" if is_defined => return false,
            "undefined" => true,
            "iterable" | "sequence" => unknown.lack.is_in_warehouse(),
            "string" => is_defined && !unknown.lack.is_in_warehouse(),
            _ => false,
        };
        self.note_guess(unknown, &format!("{} is {name}", unknown.description), verdict);
        verdict
    }
}

fn in_filter(name: &str, error: minijinja::Error) -> Stop {
    match Stop::from(error) {
        Stop::Failed(cause) => Stop::Failed(format!("`{name}` fails ({cause})")),
        other => other,
    }
}

fn as_number(value: &Value) -> Option<Value> {
    let Some(text) = value.as_str().map(str::trim) else {
        return matches!(value.kind(), ValueKind::Number | ValueKind::Bool).then(|| value.clone());
    };
    text.parse::<i64>().map(Value::from).or_else(|_| text.parse::<f64>().map(Value::from)).ok()
}
