//! The state of one rendering: its variables, its unknown values, and the work that it may still do.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use indexmap::IndexMap;
use minijinja::value::ValueKind;
use minijinja::{Environment, ErrorKind, State, Value};
use rustc_hash::FxHashMap;

use crate::source::options::ReadOptions;
use crate::source::origin::TracedText;
use crate::source::template::context::DbtContext;
use crate::source::template::marks::{Choices, Lack, Mark, Marks, Unknown, may_hold_mark, shortened};
use crate::source::template::syntax::tree::Name;
use crate::source::template::value::{Dict, Home, entries_of, items_of};

/// An expansion may not be longer than this.
pub const MOST_BYTES: usize = 8 << 20;
/// A step costs one, and so do each few bytes or items that it handles.
const FUEL: u64 = 2_000_000;
const BYTES_PER_FUEL: usize = 64;
const ITEMS_PER_FUEL: usize = 8;
/// For calls within calls, and for values within values.
pub const DEEPEST: usize = 100;

static FILTERS: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut environment = Environment::new();
    environment.set_fuel(Some(FUEL));
    environment.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
    environment
});

/// Why evaluation left its path.
pub enum Stop {
    Return(Value),
    Break,
    Continue,
    /// It cannot go on here, for the reason in this clause. The tag's value becomes unknown.
    Failed(String),
    /// It did more work than is allowed, which ends the whole rendering.
    Overrun,
}

pub type Result<T> = std::result::Result<T, Stop>;

impl From<minijinja::Error> for Stop {
    fn from(error: minijinja::Error) -> Self {
        let cause = error.detail().map_or_else(|| error.kind().to_string(), str::to_owned);
        if error.kind() == ErrorKind::OutOfFuel { Stop::Overrun } else { Stop::Failed(cause) }
    }
}

pub fn failed<T>(why: impl Into<String>) -> Result<T> {
    Err(Stop::Failed(why.into()))
}

/// The tag at which the work allowed ran out.
pub struct Overrun(pub Range<usize>);

/// What a rendering leaves besides its text.
pub struct Rendering {
    pub marks: Marks,
    pub choices: Choices,
    /// What `config()` set.
    pub config: Vec<(Name, Value)>,
}

pub type Scope = FxHashMap<Name, Value>;

/// The file's top level, or one call of a macro.
pub struct Frame {
    pub home: Home,
    /// The innermost is last.
    pub scopes: Vec<Scope>,
}

pub struct Machine<'a> {
    pub(super) options: &'a ReadOptions,
    pub(super) file_name: &'a str,
    /// The text of the file that is being expanded.
    pub(super) source: &'a str,
    pub(super) state: State<'static, 'static>,
    pub(super) frames: Vec<Frame>,
    /// The tag of the file's top level that is running.
    pub(super) tag: Range<usize>,
    /// The file's own `{% set %}` blocks, so that their lines stay their own when they are printed.
    pub(super) captures: Vec<TracedText>,
    /// What `Expr::Body` stands for.
    pub(super) filtered_body: Value,
    pub(super) marks: Marks,
    pub(super) choices: Choices,
    pub(super) config: IndexMap<Name, Value>,
}

impl<'a> Machine<'a> {
    pub fn new(file_name: &'a str, source: &'a str, options: &'a ReadOptions) -> Self {
        Self {
            options,
            file_name,
            source,
            state: FILTERS.empty_state(),
            frames: vec![Frame { home: Home::ThisFile, scopes: vec![Scope::default()] }],
            tag: 0..0,
            captures: Vec::new(),
            filtered_body: Value::UNDEFINED,
            marks: Marks::default(),
            choices: Choices::default(),
            config: IndexMap::new(),
        }
    }

    pub fn finish(self) -> Rendering {
        let config = self.config.iter().map(|(name, value)| (Arc::clone(name), self.known_part(value))).collect();
        Rendering { marks: self.marks, choices: self.choices, config }
    }

    /// The value with none in place of each unknown one.
    fn known_part(&self, value: &Value) -> Value {
        match (self.inspect(value), value.kind()) {
            (Ok(None), _) => value.clone(),
            (Ok(Some(_)), ValueKind::Map) => {
                Dict::of(entries_of(value).into_iter().map(|(key, value)| (key, self.known_part(&value))))
            }
            _ => ().into(),
        }
    }

    pub(super) fn context(&self) -> Option<&'a dyn DbtContext> {
        self.options.dbt.as_deref()
    }

    pub(super) fn is_in_project(&self) -> bool {
        self.context().is_some_and(|context| context.packages().is_some())
    }

    pub(super) fn is_at_top_level(&self) -> bool {
        self.frames.len() == 1
    }

    pub(super) fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("the top level's frame stays")
    }

    pub(super) fn define(&mut self, name: Name, value: Value) {
        self.frame().scopes.last_mut().expect("a frame has a scope").insert(name, value);
    }

    pub(super) fn local(&self, name: &str) -> Option<Value> {
        let frame = self.frames.last().expect("the top level's frame stays");
        let top_level = (frame.home == Home::ThisFile).then(|| &self.frames[0].scopes[0]);
        frame.scopes.iter().rev().chain(top_level).find_map(|scope| scope.get(name)).cloned()
    }

    pub(super) fn in_scope<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.frame().scopes.push(Scope::default());
        let result = work(self);
        self.frame().scopes.pop();
        result
    }

    pub(super) fn in_frame<T>(&mut self, frame: Frame, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.frames.len() > DEEPEST {
            return Err(Stop::Overrun);
        }
        self.frames.push(frame);
        let result = work(self);
        self.frames.pop();
        result
    }

    pub(super) fn spend(&self, steps: usize) -> Result<()> {
        if self.marks.is_full() { Err(Stop::Overrun) } else { Ok(self.state.consume_fuel(steps as u64)?) }
    }

    /// Pays for text before it is made.
    pub(super) fn spend_on_bytes(&self, bytes: usize) -> Result<()> {
        if bytes > MOST_BYTES { Err(Stop::Overrun) } else { self.spend(bytes / BYTES_PER_FUEL) }
    }

    pub(super) fn spend_on_items(&self, items: usize) -> Result<()> {
        self.spend(items.div_ceil(ITEMS_PER_FUEL))
    }

    /// Pays for work on the whole of a value, and gives the first unknown part of it. A value that holds itself, or
    /// holds another many times over, is stopped here before it is compared, printed or copied.
    pub(super) fn inspect(&self, value: &Value) -> Result<Option<Unknown>> {
        self.inspect_at(value, 0)
    }

    fn inspect_at(&self, value: &Value, depth: usize) -> Result<Option<Unknown>> {
        if let Some(text) = value.as_str() {
            self.spend_on_bytes(text.len())?;
            return Ok(self.marks.first_unknown(text).cloned());
        }
        let parts = match value.kind() {
            _ if depth > DEEPEST => return Err(Stop::Overrun),
            ValueKind::Seq | ValueKind::Iterable => items_of(value),
            ValueKind::Map => entries_of(value).into_iter().flat_map(<[Value; 2]>::from).collect(),
            _ => return Ok(value.downcast_object_ref::<Unknown>().cloned()),
        };
        self.spend_on_items(parts.len())?;
        let mut first = None;
        for part in &parts {
            first = first.or(self.inspect_at(part, depth + 1)?);
        }
        Ok(first)
    }

    pub(super) fn text_of(&self, value: &Value) -> Result<String> {
        self.inspect(value)?;
        Ok(value.to_string())
    }

    /// The value, if it is unknown as a whole. A string that holds nothing but an unknown value is that value.
    pub(super) fn as_unknown(&self, value: &Value) -> Option<Unknown> {
        let Some(text) = value.as_str() else { return value.downcast_object_ref::<Unknown>().cloned() };
        if !may_hold_mark(text) {
            return None;
        }
        match self.marks.get(text.trim().parse().ok()?) {
            Some(Mark::Unknown(unknown)) => Some(unknown.clone()),
            _ => None,
        }
    }

    pub(super) fn unknown(&mut self, description: &str, lack: Lack) -> Value {
        Value::from_object(self.marks.unknown(description, lack, None))
    }

    pub(super) fn unexpanded(&mut self, call: &str, why: &str) -> Value {
        if self.options.as_for_first_format {
            return self.unknown(call, Lack::Variable);
        }
        self.unknown(call, Lack::Macro { why: Arc::from(self.marks.described(why)) })
    }

    /// Whatever is done with an unknown value gives another.
    pub(super) fn derived(&mut self, from: &Unknown, description: &str) -> Result<Value> {
        self.spend_on_bytes(description.len())?;
        let lack = if from.lack == Lack::Name { Lack::Variable } else { from.lack.clone() };
        let description = self.marks.described(description);
        Ok(Value::from_object(self.marks.unknown(&description, lack, Some(&from.root))))
    }

    /// A value as it would be written in a template.
    pub(super) fn written(&self, value: &Value) -> Result<String> {
        let text = self.marks.described(&self.text_of(value)?);
        Ok(if value.as_str().is_some() && self.as_unknown(value).is_none() { format!("'{text}'") } else { text })
    }

    pub(super) fn is_true(&mut self, value: &Value) -> bool {
        let Some(unknown) = self.as_unknown(value) else { return value.is_true() };
        match unknown.lack {
            Lack::Rows | Lack::Columns => {
                self.note_warehouse(&unknown);
                true
            }
            Lack::Types => {
                self.choices.add_about_types(&unknown);
                false
            }
            _ => {
                self.choices.add_unknown(&unknown.description, "it is taken as false");
                false
            }
        }
    }

    /// One sentence covers every guess about one answer of the warehouse.
    pub(super) fn note_warehouse(&mut self, unknown: &Unknown) {
        let root = shortened(&unknown.root);
        self.choices.add_guess(match unknown.lack {
            Lack::Columns => format!(
                "Only the warehouse can answer {root}, so a column that is looked for is taken to exist, and a loop over \
                 them runs once."
            ),
            _ => format!("Only the warehouse can answer {root}, so it is taken as one row of unknown values."),
        });
    }
}
