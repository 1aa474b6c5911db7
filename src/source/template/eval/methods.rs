//! Python's methods on lists, dictionaries and strings, beyond those that minijinja-contrib has.

use minijinja::Value;
use minijinja::value::{Tuple, ValueKind};

use super::machine::{Machine, Result, Stop, failed};
use crate::source::template::value::{Arguments, Dict, List, Relation, Turn, entries_of, is_unhashable};

impl Machine<'_> {
    pub(super) fn call_method(&mut self, receiver: &Value, method: &str, arguments: Arguments) -> Result<Value> {
        let own = if let Some(list) = receiver.downcast_object_ref::<List>() {
            self.list_method(receiver, list, method, &arguments)?
        } else if let Some(dict) = receiver.downcast_object_ref::<Dict>() {
            self.dict_method(receiver, dict, method, &arguments)?
        } else if let Some(relation) = receiver.downcast_object_ref::<Relation>() {
            self.relation_method(receiver, relation, method, &arguments)?
        } else if let (Some(turn), "cycle") = (receiver.downcast_object_ref::<Turn>(), method) {
            arguments.positional.iter().cycle().nth(turn.index % arguments.positional.len().max(1)).cloned()
        } else if let Some(text) = receiver.as_str() {
            self.string_method(text, method, &arguments)?
        } else {
            None
        };
        if let Some(result) = own {
            return Ok(result);
        }
        let unknown = self.inspect(receiver)?;
        let all = self.library_arguments(None, &arguments)?;
        let result = receiver.call_method(&mut self.state, method, &all).map_err(|error| match Stop::from(error) {
            Stop::Failed(cause) => Stop::Failed(format!("`.{method}()` fails ({cause})")),
            other => other,
        })?;
        if let (Some(unknown), ValueKind::Bool) = (unknown, result.kind()) {
            let test = format!("{}.{}", self.written(receiver)?, self.call_text(method, &arguments)?);
            self.note_guess(&unknown, &test, result.is_true());
        }
        self.as_own(result)
    }

    fn list_method(
        &mut self,
        whole: &Value,
        list: &List,
        method: &str,
        arguments: &Arguments,
    ) -> Result<Option<Value>> {
        let first = arguments.positional.first().cloned().unwrap_or_default();
        let length = list.items().len();
        let position =
            |index: i64| if index < 0 { length.saturating_sub(index.unsigned_abs() as usize) } else { index as usize };
        if method != "append" {
            self.spend_on_items(length)?;
        }
        match method {
            "append" => list.items().push(first),
            "extend" => {
                let more = self.iterate(&first)?;
                list.items().extend(more);
            }
            "insert" => {
                let item = arguments.positional.get(1).cloned().unwrap_or_default();
                list.items().insert(position(first.as_i64().unwrap_or(0)).min(length), item);
            }
            "pop" => {
                let at = position(first.as_i64().unwrap_or(-1));
                return if at < length { Ok(Some(list.items().remove(at))) } else { failed("`.pop()` finds no item") };
            }
            "index" | "remove" => {
                self.inspect(whole)?;
                self.inspect(&first)?;
                let items = list.items().clone();
                let Some(at) = items.iter().position(|item| *item == first) else {
                    return failed(format!("`.{method}()` does not find {}", self.written(&first)?));
                };
                if method == "index" {
                    return Ok(Some(at.into()));
                }
                list.items().remove(at);
            }
            "sort" => {
                let sorted = self.filter("sort", whole.clone(), arguments)?;
                *list.items() = self.iterate(&sorted)?;
            }
            "reverse" => list.items().reverse(),
            "clear" => list.items().clear(),
            "copy" => return Ok(Some(List::of(list.items().clone()))),
            // A match of a regular expression is the list of its groups.
            "group" => return Ok(list.items().get(first.as_usize().unwrap_or(0)).cloned()),
            _ => return Ok(None),
        }
        Ok(Some(Value::from(())))
    }

    fn dict_method(
        &mut self,
        whole: &Value,
        dict: &Dict,
        method: &str,
        arguments: &Arguments,
    ) -> Result<Option<Value>> {
        let first = arguments.positional.first().cloned().unwrap_or_default();
        let fallback = arguments.get(1, "default").cloned().unwrap_or(Value::from(()));
        if matches!(method, "get" | "pop" | "setdefault") && is_unhashable(&first) {
            return failed("a list or dictionary is used as a key");
        }
        if matches!(method, "pop" | "copy" | "items" | "keys" | "values") {
            self.spend_on_items(whole.len().unwrap_or(0))?;
        }
        Ok(Some(match method {
            "get" => {
                let found = dict.entries().get(&first).cloned();
                if let (None, Some(unknown)) = (&found, self.inspect(&first)?) {
                    self.note_guess(&unknown, &format!("{} in the dictionary", self.written(&first)?), false);
                }
                found.unwrap_or(fallback)
            }
            "pop" => dict.entries().shift_remove(&first).unwrap_or(fallback),
            "setdefault" => dict.entries().entry(first).or_insert(fallback).clone(),
            "update" => {
                let more = [entries_of(&first), entries_of(&arguments.named_as_dict())].concat();
                self.spend_on_items(more.len())?;
                dict.entries().extend(more);
                Value::from(())
            }
            "clear" => {
                dict.entries().clear();
                Value::from(())
            }
            "copy" => Dict::of(entries_of(whole)),
            "items" => List::of(entries_of(whole).into_iter().map(|(key, value)| Tuple::new(vec![key, value]).into())),
            "keys" => List::of(entries_of(whole).into_iter().map(|(key, _)| key)),
            "values" => List::of(entries_of(whole).into_iter().map(|(_, value)| value)),
            _ => return Ok(None),
        }))
    }

    fn string_method(&mut self, text: &str, method: &str, arguments: &Arguments) -> Result<Option<Value>> {
        for value in arguments.values() {
            self.inspect(value)?;
        }
        self.spend_on_bytes(text.len())?;
        let first = arguments.text(0, "old");
        let width = arguments.get(0, "width").and_then(Value::as_usize).unwrap_or(0);
        let padding = |fill: &str| -> Result<String> {
            self.spend_on_bytes(width.saturating_mul(fill.len()))?;
            Ok(fill.repeat(width.saturating_sub(text.chars().count())))
        };
        let fill = arguments.given(1, "fillchar").map_or(" ".into(), Value::to_string);
        let three = |parts: [&str; 3]| Value::from(Tuple::new(parts.map(Value::from).to_vec()));
        Ok(Some(match method {
            "replace" => {
                let new = arguments.text(1, "new");
                let count = arguments.get(2, "count").and_then(Value::as_usize).unwrap_or(usize::MAX);
                self.spend_on_bytes(text.matches(&first).count().saturating_mul(new.len()))?;
                text.replacen(&first, &new, count).into()
            }
            "join" => {
                let items = arguments.positional.first().cloned().unwrap_or_default();
                self.filter("join", items, &Arguments { positional: vec![text.into()], named: Vec::new() })?
            }
            "removeprefix" => text.strip_prefix(&first).unwrap_or(text).into(),
            "removesuffix" => text.strip_suffix(&first).unwrap_or(text).into(),
            "casefold" => text.to_lowercase().into(),
            "zfill" => (padding("0")? + text).into(),
            "rjust" => (padding(&fill)? + text).into(),
            "ljust" => (text.to_owned() + &padding(&fill)?).into(),
            "partition" => three(text.split_once(&first).map_or([text, "", ""], |(head, tail)| [head, &first, tail])),
            "rpartition" => three(text.rsplit_once(&first).map_or(["", "", text], |(head, tail)| [head, &first, tail])),
            "rsplit" if !first.is_empty() => {
                let splits = arguments.get(1, "maxsplit").and_then(Value::as_usize).unwrap_or(text.len());
                let parts: Vec<Value> = text.rsplitn(splits.saturating_add(1), &first).map(Value::from).collect();
                self.spend_on_items(parts.len())?;
                List::of(parts.into_iter().rev())
            }
            _ => return Ok(None),
        }))
    }
}
