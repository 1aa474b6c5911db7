//! YAML and JSON as template values. As in Python, keys keep their order and the last of two equal keys wins.

use std::fmt;

use minijinja::Value;
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess};

use super::marks::without_marks;
use super::value::{Dict, List, entries_of, is_unhashable, items_of};

pub fn from_yaml(text: &str) -> Result<Value, serde_norway::Error> {
    serde_norway::from_str(text).map(|Data(value)| value)
}

pub fn from_json(text: &str) -> Result<Value, serde_json::Error> {
    serde_json::from_str(text).map(|Data(value)| value)
}

/// Any value, as serde reads it.
#[derive(Clone, Debug, Default)]
pub struct Data(pub Value);

impl<'de> Deserialize<'de> for Data {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Visitor).map(Data)
    }
}

struct Visitor;

impl<'de> de::Visitor<'de> for Visitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a plain value, a list or a mapping")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(().into())
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(().into())
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u128<E>(self, value: u128) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(without_marks(value).into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(Data(item)) = access.next_element()? {
            items.push(item);
        }
        Ok(List::of(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut merged = Vec::new();
        let mut own = Vec::new();
        while let Some((Data(key), Data(value))) = access.next_entry()? {
            if is_unhashable(&key) {
                return Err(de::Error::custom("a key cannot be a list or a mapping; put quotes around Jinja"));
            }
            if key.as_str() == Some("<<") {
                // The mapping's own keys win over merged ones, and an earlier merged mapping over a later.
                merged.extend(items_of(&value).iter().rev().chain([&value]).flat_map(entries_of));
            } else {
                own.push((key, value));
            }
        }
        Ok(Dict::of(merged.into_iter().chain(own)))
    }
}
