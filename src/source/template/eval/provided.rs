//! The functions that dbt gives a template.

use minijinja::Value;
use minijinja::value::Tuple;

use super::machine::{Machine, Result, Stop, failed};
use super::names::given;
use crate::source::template::data::{from_json, from_yaml};
use crate::source::template::marks::{Lack, shortened};
use crate::source::template::value::{Arguments, Dict, List, deep_copy, entries_of};

/// A regular expression is matched in time that grows with its size, so the size is bounded.
const LARGEST_REGEX: usize = 1 << 16;

impl Machine<'_> {
    pub(super) fn call_provided(&mut self, name: &str, arguments: &Arguments) -> Result<Value> {
        let first = arguments.positional.first().cloned().unwrap_or_default();
        if name == "return" {
            return if self.is_at_top_level() { Ok(first) } else { Err(Stop::Return(first)) };
        }
        let mut unknown_argument = None;
        for value in arguments.values() {
            unknown_argument = unknown_argument.or(self.inspect(value)?);
        }
        if let Some(result) = self.call_about_relations(name, arguments)? {
            return Ok(result);
        }
        Ok(match name {
            "var" => self.variable(arguments)?,
            "env_var" => self.environment_variable(arguments)?,
            "var.has_var" => self.stated_variable(&first.to_string()).is_some().into(),
            "config" => {
                let settings = [entries_of(&first), entries_of(&arguments.named_as_dict())].concat();
                self.config.extend(settings.into_iter().map(|(name, value)| (name.to_string().into(), value)));
                "".into()
            }
            "config.get" | "config.require" => self.setting(&arguments.text(0, "name"))?.unwrap_or(fallback(arguments)),
            "config.meta_get" => {
                let meta = self.setting("meta")?.unwrap_or_default();
                defined_or(self.item(&meta, &first)?, arguments)
            }
            "is_incremental" => self.is_incremental()?.into(),
            "should_full_refresh" => self.unknown("should_full_refresh()", Lack::Variable),
            "adapter.dispatch" => self.dispatch(arguments)?,
            "adapter.type" => self.target("type")?,
            "log" | "print" | "config.set" | "exceptions.warn" | "statement" => "".into(),
            _ if name.starts_with("exceptions.") => {
                return failed(format!(
                    "it raises an error ({})",
                    shortened(&self.marks.described(&first.to_string()))
                ));
            }
            "dict" | "namespace" => Dict::of([entries_of(&first), entries_of(&arguments.named_as_dict())].concat()),
            "render" => self.rendered(&first)?,
            "zip" | "zip_strict" => self.zip(arguments)?,
            "set" | "set_strict" => self.filter("unique", first, &Arguments::default())?,
            "tojson" | "toyaml" => self.filter("tojson", first, &Arguments::default())?,
            _ if name.ends_with(".get") => {
                let owner = name.trim_end_matches(".get");
                defined_or(self.member(owner, &first.to_string())?, arguments)
            }
            _ => match unknown_argument {
                Some(unknown) => self.derived(&unknown, &self.call_text(name, arguments)?)?,
                None => self.call_on_known(name, arguments)?,
            },
        })
    }

    /// The functions that need the whole of their arguments.
    fn call_on_known(&mut self, name: &str, arguments: &Arguments) -> Result<Value> {
        let text = arguments.text(0, "string");
        match name {
            "range" => self.range(arguments),
            "fromjson" => Ok(from_json(&text).unwrap_or_else(|_| fallback(arguments))),
            "fromyaml" => Ok(from_yaml(&text).unwrap_or_else(|_| fallback(arguments))),
            "modules.re.sub"
            | "modules.re.match"
            | "modules.re.search"
            | "modules.re.fullmatch"
            | "modules.re.findall"
            | "modules.re.split" => self.regex(name.trim_start_matches("modules.re."), arguments),
            _ if name.starts_with("modules.datetime.") || name.starts_with("modules.pytz.") || name == "local_md5" => {
                Ok(self.unknown(&self.call_text(name.trim_start_matches("modules."), arguments)?, Lack::RunTime))
            }
            _ => failed(format!("it calls {name}, which only dbt can run")),
        }
    }

    fn stated_variable(&self, name: &str) -> Option<Value> {
        let flag = self.options.variables.get(name).map(|text| {
            // As in dbt's own --vars, a list or dictionary is written in YAML.
            let collection = if text.starts_with(['[', '{']) { from_yaml(text).ok() } else { None };
            collection.unwrap_or_else(|| given(text))
        });
        flag.or_else(|| Some(deep_copy(&self.context()?.variable(name)?)))
    }

    fn variable(&mut self, arguments: &Arguments) -> Result<Value> {
        let name = self.marks.described(&arguments.text(0, "name"));
        if let Some(value) = self.stated_variable(&name) {
            return self.rendered(&value);
        }
        let Some(default) = arguments.get(1, "default") else { return Ok(self.unknown(&name, Lack::Variable)) };
        // In a project, dbt would take the default too. Those that the file itself asks for are still worth seeing.
        if self.current_package().is_none() {
            self.note_default("var", &name, default)?;
        }
        Ok(default.clone())
    }

    fn environment_variable(&mut self, arguments: &Arguments) -> Result<Value> {
        let name = self.marks.described(&arguments.text(0, "var"));
        match (self.options.variables.get(&name), arguments.get(1, "default")) {
            // An environment variable is text, whatever it looks like.
            (Some(text), _) if self.is_in_project() => Ok(text.into()),
            (Some(text), _) => Ok(given(text)),
            (None, Some(default)) => {
                self.note_default("env_var", &name, default)?;
                Ok(default.clone())
            }
            (None, None) => Ok(self.unknown(&name, Lack::Variable)),
        }
    }

    fn note_default(&mut self, function: &str, name: &str, default: &Value) -> Result<()> {
        let text = shortened(&self.marks.described(&self.text_of(default)?));
        let text = if text.is_empty() { "''" } else { &text };
        self.choices.add(format!("{function}('{name}') has its default, {text}."));
        Ok(())
    }

    fn is_incremental(&mut self) -> Result<bool> {
        let can_be = match self.setting("materialized")?.as_ref().and_then(Value::as_str) {
            _ if self.options.as_for_first_format => true,
            Some("view" | "table" | "ephemeral") => false,
            Some(_) => true,
            None => !self.is_in_project(),
        };
        if !can_be {
            return Ok(false);
        }
        if let Some(text) = self.options.variables.get("is_incremental") {
            return Ok(given(text).is_true());
        }
        self.choices.add("is_incremental() is true; --var is_incremental=false gives the full refresh.".into());
        Ok(true)
    }

    fn range(&mut self, arguments: &Arguments) -> Result<Value> {
        let numbers: Option<Vec<i64>> = arguments.positional.iter().map(Value::as_i64).collect();
        let (start, stop, step) = match numbers.as_deref() {
            Some(&[stop]) => (0, stop, 1),
            Some(&[start, stop]) => (start, stop, 1),
            Some(&[start, stop, step]) if step != 0 => (start, stop, step),
            _ => return failed("range() is not given one to three whole numbers"),
        };
        let count = if (stop > start) == (step > 0) { stop.abs_diff(start).div_ceil(step.unsigned_abs()) } else { 0 };
        self.spend(count as usize)?;
        Ok(List::of((0..count as i64).map(|index| start.wrapping_add(index.wrapping_mul(step)).into())))
    }

    fn zip(&mut self, arguments: &Arguments) -> Result<Value> {
        let lists = arguments.positional.iter().map(|list| self.iterate(list)).collect::<Result<Vec<_>>>()?;
        let length = lists.iter().map(Vec::len).min().unwrap_or(0);
        Ok(List::of((0..length).map(|at| Tuple::new(lists.iter().map(|list| list[at].clone()).collect()).into())))
    }

    /// A function of Python's `re`. A match is given as the list of its groups.
    fn regex(&mut self, function: &str, arguments: &Arguments) -> Result<Value> {
        let text_position = if function == "sub" { 2 } else { 1 };
        if arguments.values().count() > text_position + 1 {
            return failed(format!("it gives re.{function} a count or flags"));
        }
        let written = arguments.text(0, "pattern");
        let text = arguments.text(text_position, "string");
        let pattern = match function {
            "match" => format!("^(?:{written})"),
            "fullmatch" => format!("^(?:{written})$"),
            _ => written,
        };
        let Ok(regex) = regex_lite::RegexBuilder::new(&pattern).size_limit(LARGEST_REGEX).build() else {
            return failed(format!("only Python can match '{pattern}'"));
        };
        self.spend(pattern.len().saturating_mul(text.len() + 1))?;
        let group = |found: Option<regex_lite::Match>| Value::from(found.map(|found| found.as_str()));
        Ok(match function {
            "sub" => {
                let replacement = (1..=9).fold(arguments.text(1, "repl").replace('$', "$$"), |replacement, number| {
                    replacement.replace(&format!("\\{number}"), &format!("${{{number}}}"))
                });
                self.spend_on_bytes(replacement.len().saturating_mul(text.len()))?;
                regex.replace_all(&text, replacement).into()
            }
            "split" => List::of(regex.split(&text).map(Value::from)),
            "findall" => List::of(regex.captures_iter(&text).map(|groups| match groups.len() {
                1 | 2 => group(groups.get(groups.len() - 1)),
                _ => Tuple::new(groups.iter().skip(1).map(group).collect()).into(),
            })),
            _ => regex.captures(&text).map(|groups| List::of(groups.iter().map(group))).into(),
        })
    }
}

fn fallback(arguments: &Arguments) -> Value {
    arguments.get(1, "default").cloned().unwrap_or(Value::from(()))
}

fn defined_or(value: Value, arguments: &Arguments) -> Value {
    if value.is_undefined() { fallback(arguments) } else { value }
}
