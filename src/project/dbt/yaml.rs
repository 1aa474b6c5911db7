//! dbt's YAML files, read as loosely as dbt reads them: a field that we do not use may hold anything.

use std::path::Path;
use std::sync::Arc;

use minijinja::Value;

use crate::project::paths::{from_here, shown};
use crate::source::template::{data, value};
use crate::source::{Diagnostic, Role, SourceFile};

pub fn parse(path: &Path, text: &str) -> Result<Value, Diagnostic> {
    let text = with_plain_booleans(text);
    data::from_yaml(&text).map_err(|error| {
        let file = Arc::new(SourceFile::new(&shown(&from_here(path)), text.clone(), Role::Definitions));
        let at = error.location().map_or(0, |location| location.index());
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or(&message);
        Diagnostic::error(file.span(at..at + 1), format!("this is not YAML: {cause}"))
    })
}

/// dbt reads YAML 1.1, in which a bare `yes`, `no`, `on` or `off` is a boolean. Our library reads 1.2.
fn with_plain_booleans(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let code = line.split(" #").next().unwrap_or(line).trim_end();
        match code.rsplit_once(": ").map(|(key, value)| (key, value.trim_start())) {
            Some((key, "yes" | "Yes" | "YES" | "on" | "On" | "ON")) => result.extend([key, ": true\n"]),
            Some((key, "no" | "No" | "NO" | "off" | "Off" | "OFF")) => result.extend([key, ": false\n"]),
            _ => result += line,
        }
    }
    result
}

/// A field that is there and not null.
pub fn field(of: &Value, name: &str) -> Option<Value> {
    of.get_attr(name).ok().filter(|value| !value.is_undefined() && !value.is_none())
}

pub fn text(of: &Value, name: &str) -> Option<String> {
    field(of, name).map(|value| value.to_string())
}

pub fn list(of: &Value, name: &str) -> Vec<Value> {
    field(of, name).map(|items| value::items_of(&items)).unwrap_or_default()
}

/// A list of strings, or one alone.
pub fn texts(value: &Value) -> Vec<String> {
    match value.as_str() {
        Some(only) => vec![only.to_owned()],
        None => value::items_of(value).iter().map(Value::to_string).collect(),
    }
}
