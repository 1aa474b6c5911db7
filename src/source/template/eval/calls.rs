//! Calls: of macros, of what dbt provides, and of what nothing defines.

use std::sync::Arc;

use minijinja::Value;
use minijinja::value::ValueKind;

use super::machine::{Frame, Machine, Result, Scope, Stop, failed};
use crate::source::template::marks::{Lack, Unknown};
use crate::source::template::syntax::tree::Expr;
use crate::source::template::value::{Arguments, Callable, Dict, Home, List, Provided};

/// What Airflow gives a template. Their methods give values, where another unknown name may be a package of macros.
const AIRFLOW_NAMES: [&str; 9] = ["macros", "params", "ti", "task_instance", "task", "dag", "dag_run", "conf", "conn"];
/// Methods of dates, strings and dictionaries.
const VALUE_METHODS: &str = "add astimezone date end_of format get in_timezone isoformat items join keys lower \
    replace split start_of startswith endswith strftime strip subtract timestamp to_date_string to_datetime_string \
    upper values";

impl Machine<'_> {
    pub(super) fn call_expr(&mut self, callee: &Expr, arguments: Arguments) -> Result<Value> {
        let function = match callee {
            Expr::Item { of, key } => {
                let receiver = self.value(of)?;
                let key = self.value(key)?;
                if let Some(unknown) = self.as_unknown(&receiver) {
                    return self.call_unknown_method(&unknown, &self.text_of(&key)?, &arguments);
                }
                let member = self.item(&receiver, &key)?;
                let has_methods = !receiver.is_undefined() && receiver.downcast_object_ref::<Provided>().is_none();
                if has_methods && member.kind() != ValueKind::Plain {
                    return self.call_method(&receiver, &self.text_of(&key)?, arguments);
                }
                member
            }
            _ => self.value(callee)?,
        };
        let name = callee.dotted_name().unwrap_or_else(|| function.to_string());
        self.call(&name, &function, arguments)
    }

    /// `name` is how the call was written.
    pub(super) fn call(&mut self, name: &str, function: &Value, arguments: Arguments) -> Result<Value> {
        let result = if let Some(callable) = function.downcast_object_ref::<Callable>() {
            match self.stand_in(callable, &arguments) {
                Ok(Some(value)) => Ok(value),
                Ok(None) => self.call_macro(callable, &arguments),
                Err(stop) => Err(stop),
            }
        } else if let Some(provided) = function.downcast_object_ref::<Provided>() {
            self.call_provided(&provided.0, &arguments)
        } else if let Some(unknown) = self.as_unknown(function).filter(|unknown| unknown.lack == Lack::Types) {
            Ok(Value::from_object(unknown))
        } else {
            return self.call_undefined(name, &arguments);
        };
        match result {
            Err(Stop::Failed(why)) if self.is_at_top_level() => {
                Ok(self.unexpanded(&self.call_text(name, &arguments)?, &why))
            }
            other => other,
        }
    }

    pub(super) fn call_text(&self, name: &str, arguments: &Arguments) -> Result<String> {
        let mut parts = Vec::new();
        for value in &arguments.positional {
            parts.push(self.written(value)?);
        }
        for (name, value) in &arguments.named {
            parts.push(format!("{name}={}", self.written(value)?));
        }
        Ok(format!("{name}({})", parts.join(", ")))
    }

    fn call_undefined(&mut self, name: &str, arguments: &Arguments) -> Result<Value> {
        if let Some(value) = self.stand_in_for_missing(name, arguments)? {
            return Ok(value);
        }
        let is_missing = |package: &str| self.context().is_some_and(|context| !context.has_package(package));
        let why = match name.split_once('.') {
            _ if !self.is_in_project() => "no dbt project defines it".to_owned(),
            Some((package, _)) if is_missing(package) => {
                format!("the package {package} is not installed (run `dbt deps`)")
            }
            Some((package, _)) => format!("we find no definition of it in {package}"),
            None => "we find no definition of it".to_owned(),
        };
        Ok(self.unexpanded(&self.call_text(name, arguments)?, &why))
    }

    fn call_unknown_method(&mut self, unknown: &Unknown, method: &str, arguments: &Arguments) -> Result<Value> {
        let name = format!("{}.{method}", unknown.description);
        let gives_value = AIRFLOW_NAMES.contains(&&*unknown.description)
            || VALUE_METHODS.split_whitespace().any(|known| known == method);
        if unknown.lack == Lack::Name && !gives_value {
            return self.call_undefined(&name, arguments);
        }
        let call = self.call_text(&name, arguments)?;
        if matches!(method, "startswith" | "endswith") {
            self.note_guess(unknown, &call, false);
            return Ok(false.into());
        }
        self.derived(unknown, &call)
    }

    pub(super) fn call_macro(&mut self, callable: &Callable, arguments: &Arguments) -> Result<Value> {
        let definition = &callable.definition;
        let mut scope: Scope = callable.captured.iter().cloned().collect();
        self.spend_on_items(scope.len() + definition.parameters.len())?;
        if !callable.captured.is_empty() && &*definition.name != "caller" {
            scope.insert(Arc::clone(&definition.name), Value::from_object(callable.clone()));
        }
        let is_parameter = |name: &str| definition.parameters.iter().any(|(own, _)| **own == *name);
        let extra_named = arguments.named.iter().filter(|(name, _)| !is_parameter(name) && &**name != "caller");
        let extra_positional = arguments.positional.iter().skip(definition.parameters.len());
        scope.insert("kwargs".into(), Dict::of(extra_named.map(|(name, value)| (name, value.clone()))));
        scope.insert("varargs".into(), List::of(extra_positional.cloned()));
        scope.extend(arguments.by_name("caller").map(|caller| ("caller".into(), caller.clone())));

        let result = self.in_frame(Frame { home: callable.home.clone(), scopes: vec![scope] }, |machine| {
            for (position, (name, default)) in definition.parameters.iter().enumerate() {
                let value = match (arguments.get(position, name), default) {
                    (Some(given), _) => given.clone(),
                    (None, Some(default)) => machine.value(default)?,
                    (None, None) => Value::UNDEFINED,
                };
                machine.define(Arc::clone(name), value);
            }
            Ok(Value::from(machine.output_of(&definition.body)?.text))
        });
        match result {
            Err(Stop::Return(value)) => Ok(value),
            Err(Stop::Break | Stop::Continue) => failed("it leaves a loop that it is not in"),
            other => other,
        }
    }

    /// The package whose macro is running, if any.
    pub(super) fn current_package(&self) -> Option<Arc<str>> {
        match &self.frames.last()?.home {
            Home::Package(package) => Some(Arc::clone(package)),
            Home::ThisFile => None,
        }
    }
}
