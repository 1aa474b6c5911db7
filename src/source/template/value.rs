//! A template's values, beyond minijinja's own. Lists and dictionaries can be changed in place, as in Python.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use indexmap::IndexMap;
use minijinja::Value;
use minijinja::value::{Enumerator, Object, ObjectRepr, ValueKind};

use super::marks::Unknown;
use super::syntax::tree::{Macro, Name};

#[derive(Debug, Default)]
pub struct List(Mutex<Vec<Value>>);

impl List {
    pub fn of(items: impl IntoIterator<Item = Value>) -> Value {
        Value::from_object(List(Mutex::new(items.into_iter().collect())))
    }

    pub fn items(&self) -> MutexGuard<'_, Vec<Value>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Object for List {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Seq
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        self.items().get(key.as_usize()?).cloned()
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Seq(self.items().len())
    }
}

/// It keeps the order in which its keys were added.
#[derive(Debug, Default)]
pub struct Dict(Mutex<IndexMap<Value, Value>>);

impl Dict {
    pub fn of<K: Into<Value>>(entries: impl IntoIterator<Item = (K, Value)>) -> Value {
        Value::from_object(Dict(Mutex::new(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())))
    }

    pub fn entries(&self) -> MutexGuard<'_, IndexMap<Value, Value>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Object for Dict {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        // Hashing a key that holds this dictionary would wait for its own lock.
        if is_unhashable(key) { None } else { self.entries().get(key).cloned() }
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Values(self.entries().keys().cloned().collect())
    }
}

pub fn is_unhashable(key: &Value) -> bool {
    match key.kind() {
        ValueKind::Seq if key.is_tuple() => items_of(key).iter().any(is_unhashable),
        ValueKind::Seq | ValueKind::Map | ValueKind::Iterable => true,
        _ => false,
    }
}

/// A list's items. Anything else has none.
pub fn items_of(value: &Value) -> Vec<Value> {
    match value.kind() {
        ValueKind::Seq | ValueKind::Iterable => value.try_iter().into_iter().flatten().collect(),
        _ => Vec::new(),
    }
}

/// A dictionary's keys and values. Anything else has none.
pub fn entries_of(value: &Value) -> Vec<(Value, Value)> {
    match value.as_object() {
        Some(object) if value.kind() == ValueKind::Map => object.try_iter_pairs().into_iter().flatten().collect(),
        _ => Vec::new(),
    }
}

/// A copy that a template may change without another seeing it.
pub fn deep_copy(value: &Value) -> Value {
    match value.kind() {
        ValueKind::Seq if !value.is_tuple() => List::of(items_of(value).iter().map(deep_copy)),
        ValueKind::Map => Dict::of(entries_of(value).into_iter().map(|(key, value)| (key, deep_copy(&value)))),
        _ => value.clone(),
    }
}

impl Object for Unknown {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.mark)
    }
}

/// A table or view, as `ref()` gives it.
#[derive(Clone, Debug)]
pub struct Relation {
    /// Its mark, and then its name in the SQL.
    pub text: String,
    pub database: Value,
    pub schema: Value,
    pub identifier: Value,
}

impl Object for Relation {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        match key.as_str()? {
            "database" | "project" => Some(self.database.clone()),
            "schema" | "dataset" => Some(self.schema.clone()),
            "identifier" | "name" | "table" => Some(self.identifier.clone()),
            "is_cte" => Some(false.into()),
            // Macros tell a relation from a string by this.
            "metadata" => Some(Dict::of([("type", Value::from("Relation"))])),
            _ => None,
        }
    }

    fn custom_cmp(self: &Arc<Self>, other: &minijinja::value::DynObject) -> Option<std::cmp::Ordering> {
        Some(self.text.cmp(&other.downcast_ref::<Self>()?.text))
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// A macro, ready to be called.
#[derive(Clone, Debug)]
pub struct Callable {
    pub definition: Arc<Macro>,
    pub home: Home,
    /// The variables around it, if it was defined inside a block or another macro.
    pub captured: Vec<(Name, Value)>,
}

/// Where a macro was defined, which decides what names it sees.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Home {
    /// In the file that is being expanded.
    ThisFile,
    Package(Arc<str>),
}

impl Object for Callable {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.definition.name)
    }
}

/// A package, or a function or object that dbt provides, by its dotted name: `ref`, `adapter.quote`, `dbt_utils`.
#[derive(Debug)]
pub struct Provided(pub String);

impl Provided {
    pub fn named(name: impl Into<String>) -> Value {
        Value::from_object(Provided(name.into()))
    }
}

impl Object for Provided {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// The values passed in one call.
#[derive(Clone, Debug, Default)]
pub struct Arguments {
    pub positional: Vec<Value>,
    pub named: Vec<(Name, Value)>,
}

impl Arguments {
    pub fn by_name(&self, name: &str) -> Option<&Value> {
        self.named.iter().find(|(own, _)| **own == *name).map(|(_, value)| value)
    }

    /// The parameter that has this position and this name.
    pub fn get(&self, position: usize, name: &str) -> Option<&Value> {
        self.positional.get(position).or_else(|| self.by_name(name))
    }

    /// The same, unless it was passed as none.
    pub fn given(&self, position: usize, name: &str) -> Option<&Value> {
        self.get(position, name).filter(|value| !value.is_none() && !value.is_undefined())
    }

    pub fn text(&self, position: usize, name: &str) -> String {
        self.given(position, name).map(Value::to_string).unwrap_or_default()
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.positional.iter().chain(self.named.iter().map(|(_, value)| value))
    }

    pub fn named_as_dict(&self) -> Value {
        Dict::of(self.named.iter().map(|(name, value)| (name, value.clone())))
    }
}

/// The variable `loop`.
#[derive(Debug)]
pub struct Turn {
    pub items: Arc<[Value]>,
    pub index: usize,
}

impl Object for Turn {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Plain
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let remaining = self.items.len() - self.index;
        Some(match key.as_str()? {
            "index" => (self.index + 1).into(),
            "index0" => self.index.into(),
            "revindex" => remaining.into(),
            "revindex0" => (remaining - 1).into(),
            "first" => (self.index == 0).into(),
            "last" => (remaining == 1).into(),
            "length" => self.items.len().into(),
            "previtem" => self.items.get(self.index.checked_sub(1)?)?.clone(),
            "nextitem" => self.items.get(self.index + 1)?.clone(),
            _ => return None,
        })
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("loop")
    }
}
