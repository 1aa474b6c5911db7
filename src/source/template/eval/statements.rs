//! Runs statements.

use std::sync::Arc;

use minijinja::Value;
use minijinja::value::ValueKind;

use super::machine::{Frame, MOST_BYTES, Machine, Overrun, Result, Scope, Stop, failed};
use crate::source::origin::TracedText;
use crate::source::template::marks::{Lack, shortened};
use crate::source::template::syntax::tree::{Expr, Loop, Macro, Statement, StatementKind};
use crate::source::template::syntax::{self, inside};
use crate::source::template::value::{Callable, Dict, Home, List, Turn};

impl Machine<'_> {
    pub fn render(&mut self, template: &[Statement]) -> std::result::Result<TracedText, Overrun> {
        let mut output = TracedText::default();
        match self.run(template, &mut output) {
            Err(Stop::Overrun) => Err(Overrun(self.tag.clone())),
            _ => Ok(output),
        }
    }

    /// A setting or variable from a YAML file, whose strings may be templates. `None` if it cannot be worked out.
    pub fn render_setting(&mut self, value: &Value) -> Option<Value> {
        self.rendered(value).ok().filter(|value| matches!(self.inspect(value), Ok(None)))
    }

    pub(super) fn rendered(&mut self, value: &Value) -> Result<Value> {
        let Some(text) = value.as_str().filter(|text| text.contains("{{") || text.contains("{%")) else {
            return Ok(value.clone());
        };
        self.spend(text.len())?;
        let template = syntax::parse(text.trim()).map_err(|error| Stop::Failed(error.cause))?;
        let frame = Frame { home: Home::Package(Arc::from("")), scopes: vec![Scope::default()] };
        self.in_frame(frame, |machine| match template.as_slice() {
            [Statement { kind: StatementKind::Print(only), .. }] => machine.value(only),
            _ => Ok(machine.output_of(&template)?.text.into()),
        })
    }

    pub(super) fn output_of(&mut self, statements: &[Statement]) -> Result<TracedText> {
        let mut output = TracedText::default();
        self.run(statements, &mut output)?;
        Ok(output)
    }

    fn run(&mut self, statements: &[Statement], output: &mut TracedText) -> Result<()> {
        for statement in statements {
            if self.is_at_top_level() {
                self.tag = statement.range.clone();
            }
            self.spend(1)?;
            match self.statement(statement, output) {
                Err(Stop::Failed(why)) if self.is_at_top_level() => {
                    let code = shortened(self.code_of(statement));
                    self.choices.add(format!("The template's `{code}` is left out: {}.", self.marks.described(&why)));
                }
                other => other?,
            }
            if output.text.len() > MOST_BYTES {
                return Err(Stop::Overrun);
            }
        }
        Ok(())
    }

    fn code_of(&self, statement: &Statement) -> &str {
        inside(&self.source[statement.range.clone()])
    }

    fn statement(&mut self, statement: &Statement, output: &mut TracedText) -> Result<()> {
        match &statement.kind {
            StatementKind::Text(text) => {
                self.spend_on_bytes(text.len())?;
                output.push_copy(text, statement.range.start);
            }
            StatementKind::Print(expr) => {
                let value = self.value_in(statement, expr)?;
                self.print(&value, statement, output)?;
            }
            StatementKind::Do(expr) => {
                self.value(expr)?;
            }
            StatementKind::If { test, then, otherwise } => {
                let test = self.value_in(statement, test)?;
                let branch = if self.is_true(&test) { then } else { otherwise };
                self.run(branch, output)?;
            }
            StatementKind::For(each) => self.run_loop(statement, each, output)?,
            StatementKind::Set { target, value } => {
                let value = self.value_in(statement, value)?;
                self.assign(target, value)?;
            }
            StatementKind::Capture { target, filter, body } => {
                let value = self.captured(filter.as_ref(), body)?;
                match target {
                    Some(target) => self.assign(target, value)?,
                    None => self.print(&value, statement, output)?,
                }
            }
            StatementKind::With { assignments, body } => self.in_scope(|machine| {
                for (target, value) in assignments {
                    let value = machine.value_in(statement, value)?;
                    machine.assign(target, value)?;
                }
                machine.run(body, output)
            })?,
            StatementKind::Macro(definition) => {
                let callable = self.closure(definition)?;
                self.define(Arc::clone(&definition.name), callable);
            }
            StatementKind::CallBlock { callee, arguments, caller } => {
                let mut arguments = self.arguments(arguments)?;
                arguments.named.push(("caller".into(), self.closure(caller)?));
                let value = self.call_expr(callee, arguments)?;
                self.print(&value, statement, output)?;
            }
            StatementKind::ReadsFile if self.is_at_top_level() => {
                let code = shortened(self.code_of(statement));
                self.choices.add(format!("A template reads no file, so its `{code}` is left out."));
            }
            StatementKind::ReadsFile => return failed("it reads a file"),
            StatementKind::Break => return Err(Stop::Break),
            StatementKind::Continue => return Err(Stop::Continue),
        }
        Ok(())
    }

    /// At the file's top level, what cannot be worked out is unknown. In a macro it fails the call.
    fn value_in(&mut self, statement: &Statement, expr: &Expr) -> Result<Value> {
        match self.value(expr) {
            Err(Stop::Failed(why)) if self.is_at_top_level() => {
                let code = self.code_of(statement).to_owned();
                Ok(self.unexpanded(&code, &why))
            }
            other => other,
        }
    }

    fn print(&mut self, value: &Value, statement: &Statement, output: &mut TracedText) -> Result<()> {
        let text = self.text_of(value)?;
        match self.captures.iter().rfind(|capture| self.is_at_top_level() && capture.text == text) {
            Some(capture) => output.push_from(capture, 0..text.len()),
            None => output.push_output(&text, statement.range.clone()),
        }
        Ok(())
    }

    fn captured(&mut self, filter: Option<&Expr>, body: &[Statement]) -> Result<Value> {
        /// Bounds the search at each print.
        const MOST_CAPTURES: usize = 64;
        let output = self.output_of(body)?;
        let text = Value::from(output.text.as_str());
        if self.is_at_top_level() && self.captures.len() < MOST_CAPTURES {
            self.captures.push(output);
        }
        let Some(filter) = filter else { return Ok(text) };
        self.filtered_body = text;
        self.value(filter)
    }

    fn closure(&mut self, definition: &Arc<Macro>) -> Result<Value> {
        // The top level's variables are looked up when they are used, so they need no copy.
        let uncopied = usize::from(self.is_at_top_level());
        let frame = self.frame();
        let captured: Vec<_> = frame.scopes[uncopied..].iter().flat_map(Scope::clone).collect();
        let home = frame.home.clone();
        self.spend_on_items(captured.len())?;
        Ok(Value::from_object(Callable { definition: Arc::clone(definition), home, captured }))
    }

    fn assign(&mut self, target: &Expr, value: Value) -> Result<()> {
        match target {
            Expr::Variable(name) => self.define(Arc::clone(name), value),
            Expr::List(targets) | Expr::Tuple(targets) => {
                let values = match self.as_unknown(&value) {
                    Some(_) => (0..targets.len()).map(|at| self.item(&value, &at.into())).collect::<Result<_>>()?,
                    None => self.iterate(&value)?,
                };
                if values.len() != targets.len() {
                    return failed(format!("{} values are unpacked into {} names", values.len(), targets.len()));
                }
                for (target, value) in targets.iter().zip(values) {
                    self.assign(target, value)?;
                }
            }
            Expr::Item { of, key } => {
                let namespace = self.value(of)?;
                let key = self.value(key)?;
                let Some(fields) = namespace.downcast_object_ref::<Dict>() else {
                    return failed(format!("`{key}` is set on something that is no namespace"));
                };
                fields.entries().insert(key, value);
            }
            _ => return failed("a value is assigned to something that is no name"),
        }
        Ok(())
    }

    /// What a loop over the value would meet. An unknown list has one unknown item, which keeps the shape of the SQL.
    pub(super) fn iterate(&mut self, value: &Value) -> Result<Vec<Value>> {
        if let Some(unknown) = self.as_unknown(value) {
            match unknown.lack {
                _ if self.options.as_for_first_format => return Ok(Vec::new()),
                Lack::Rows | Lack::Columns => self.note_warehouse(&unknown),
                _ => self.choices.add_unknown(&unknown.description, "a loop over it runs once, for an unknown item"),
            }
            return Ok(vec![self.derived(&unknown, &format!("{}[n]", unknown.description))?]);
        }
        if value.is_none() {
            return failed("it loops over none");
        }
        self.spend_on_items(value.len().unwrap_or(0))?;
        Ok(value.try_iter()?.collect())
    }

    fn run_loop(&mut self, statement: &Statement, each: &Loop, output: &mut TracedText) -> Result<()> {
        let items = self.value_in(statement, &each.items)?;
        let mut kept = Vec::new();
        for item in self.iterate(&items)? {
            if self.passes(each, &item)? {
                kept.push(item);
            }
        }
        if kept.is_empty() {
            return self.run(&each.otherwise, output);
        }
        let items: Arc<[Value]> = kept.into();
        for (index, item) in items.iter().enumerate() {
            self.spend(1)?;
            let turn = self.in_scope(|machine| {
                machine.define("loop".into(), Value::from_object(Turn { items: Arc::clone(&items), index }));
                machine.assign(&each.target, item.clone())?;
                machine.run(&each.body, output)
            });
            match turn {
                Err(Stop::Break) => break,
                Err(Stop::Continue) => {}
                other => other?,
            }
        }
        Ok(())
    }

    fn passes(&mut self, each: &Loop, item: &Value) -> Result<bool> {
        let Some(filter) = &each.filter else { return Ok(true) };
        self.in_scope(|machine| {
            machine.assign(&each.target, item.clone())?;
            let verdict = machine.value(filter)?;
            Ok(machine.is_true(&verdict))
        })
    }

    /// What a filter or a method gave, as a list that can be changed if it is any kind of list.
    pub(super) fn as_own(&self, value: Value) -> Result<Value> {
        let is_own = value.is_tuple() || value.downcast_object_ref::<List>().is_some();
        if is_own || !matches!(value.kind(), ValueKind::Seq | ValueKind::Iterable) {
            self.spend_on_bytes(value.as_str().map_or(0, str::len))?;
            return Ok(value);
        }
        let mut items = Vec::new();
        for item in value.try_iter()? {
            self.spend(1)?;
            items.push(item);
        }
        Ok(List::of(items))
    }
}
