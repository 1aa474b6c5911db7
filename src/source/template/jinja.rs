//! Jinja as dbt and Airflow use it. A template can reach no file and no environment, and its work is bounded.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use minijinja::value::{Enumerator, Object, ObjectRepr, Rest, ValueOrKwargs};
use minijinja::{Environment, Error, ErrorKind, State, Value};

use super::unknown::Unknowns;
use super::{MOST_BYTES, line_mark, with_line_marks};
use crate::source::{Diagnostic, ReadOptions, SourceFile};

const FUEL: u64 = 500_000;
/// This many tags that we cannot evaluate may be given up, one after the other.
const MOST_REPAIRS: usize = 40;

/// `None` if the text is not Jinja.
pub fn render(
    file: &Arc<SourceFile>,
    options: &ReadOptions,
    unknowns: &Unknowns,
    choices: &mut Vec<String>,
) -> Result<Option<String>, Diagnostic> {
    let has_tag = |text: &str| ["{{", "{%", "{#"].iter().any(|opener| text.contains(opener));
    if !has_tag(&file.text) {
        return Ok(None);
    }
    // In a string, braces may as well be an array literal or JSON.
    let is_certain = has_tag(&crate::source::split::code_outline(&file.text));
    let names_a_value = file
        .text
        .split("{{")
        .skip(1)
        .any(|rest| rest.trim_start_matches([' ', '-']).starts_with(|c: char| c.is_alphabetic() || c == '_'));
    if !is_certain && !names_a_value {
        return Ok(None);
    }
    let mut source = marked(&file.text);
    for repairs in 0.. {
        let notes = Notes::default();
        match attempt(&source, file, options, unknowns, &notes) {
            Ok(text) => {
                choices.append(&mut notes.0.lock().unwrap_or_else(PoisonError::into_inner));
                return Ok(Some(text));
            }
            Err(error) if error.kind() == ErrorKind::SyntaxError && !is_certain => break,
            Err(error) => {
                source = repaired(&source, &error, unknowns, choices)
                    .filter(|_| repairs < MOST_REPAIRS)
                    .ok_or_else(|| diagnostic(file, &error))?
            }
        }
    }
    Ok(None)
}

fn diagnostic(file: &Arc<SourceFile>, error: &Error) -> Diagnostic {
    let start: usize =
        file.text.split_inclusive('\n').take(error.line().unwrap_or(1).saturating_sub(1)).map(str::len).sum();
    let line = file.line_around(start.min(file.text.len()));
    let start = line.start + file.text[line.clone()].find('{').unwrap_or(0);
    let cause = match error.kind() {
        ErrorKind::OutOfFuel | ErrorKind::WriteFailure => "it does more work than our limit allows".into(),
        kind => error.detail().map_or(kind.to_string(), str::to_owned),
    };
    Diagnostic::error(file.span(start..line.end), format!("the template cannot be expanded: {cause}"))
}

/// The places of the tags in a template.
fn tags(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut from = 0;
    std::iter::from_fn(move || {
        let start = from
            + text[from..].match_indices('{').find(|(at, _)| text[from + at + 1..].starts_with(['{', '%', '#']))?.0;
        let closer =
            if text[start..].starts_with("{{") { "}}".into() } else { format!("{}}}", &text[start + 1..start + 2]) };
        let (mut quote, mut depth) = (None, 0_i32);
        let end = text[start + 2..].char_indices().find(|&(at, c)| {
            let closes = quote.is_none() && depth <= 0 && text[start + 2 + at..].starts_with(&closer);
            match (quote, c) {
                _ if closer == "#}" => {}
                (None, '\'' | '"') => quote = Some(c),
                (Some(open), _) if open == c && !text[..start + 2 + at].ends_with('\\') => quote = None,
                (None, '{') => depth += 1,
                (None, '}') => depth -= 1,
                _ => {}
            }
            closes
        });
        from = end.map_or(text.len(), |(at, _)| start + at + 4);
        Some(start..from)
    })
}

fn inside(tag: &str) -> &str {
    tag.get(2..tag.len().saturating_sub(2)).unwrap_or_default().trim_matches(['-', '+']).trim()
}

/// The template with line marks in its text, and without the dbt tags that only wrap a model.
fn marked(text: &str) -> String {
    let (mut result, mut from, mut line) = (String::new(), 0, 1);
    let lines = |text: &str| text.matches('\n').count() as u32;
    for tag in tags(text) {
        result += &with_line_marks(&text[from..tag.start], line);
        line += lines(&text[from..tag.start]);
        let own = &text[tag.clone()];
        let replacement = match inside(own).split([' ', '(']).next().filter(|_| own.starts_with("{%")) {
            Some("snapshot" | "endsnapshot" | "test" | "endtest") => Some(""),
            // Like a macro, a materialization gives no text where it is defined.
            Some("materialization") => Some("{% macro materialization() %}"),
            Some("endmaterialization") => Some("{% endmacro %}"),
            _ => None,
        };
        result.extend((own.starts_with("{{") && !own.starts_with("{{-")).then(|| line_mark(line)));
        result += &replacement.map_or_else(|| own.to_owned(), |new| new.to_owned() + &"\n".repeat(lines(own) as usize));
        (from, line) = (tag.end, line + lines(own));
    }
    result + &with_line_marks(&text[from..], line)
}

/// The template with the failing tag's value made unknown.
fn repaired(source: &str, error: &Error, unknowns: &Unknowns, choices: &mut Vec<String>) -> Option<String> {
    use ErrorKind as K;
    let is_ours =
        matches!(
            error.kind(),
            K::InvalidOperation | K::MissingArgument | K::TooManyArguments | K::UndefinedError | K::TemplateNotFound
        ) || matches!(error.kind(), K::UnknownFilter | K::UnknownFunction | K::UnknownMethod | K::UnknownTest);
    let at = error
        .range()
        .filter(|_| {
            is_ours && !error.detail().is_some_and(|detail| detail.contains("limit") || detail.contains("too "))
        })?
        .start;
    let tag = tags(source).find(|tag| tag.contains(&at))?;
    let (own, code) =
        (&source[tag.clone()], inside(&source[tag.clone()]).split_whitespace().collect::<Vec<_>>().join(" "));
    let replacement = match code.split_once(' ') {
        _ if own.starts_with("{{") => unknowns.mark(&code).into(),
        Some(("set", rest)) => {
            let name = rest.split_once('=')?.0.trim();
            format!("{{% set {name} = unknown_value('{name}') %}}")
        }
        Some(("include" | "import" | "from", _)) => {
            choices.push(format!("A template reads no file, so its `{code}` is left out."));
            String::new()
        }
        Some((word @ ("do" | "if" | "elif"), _)) => {
            choices.push(format!(
                "The template's `{code}` cannot be evaluated, so it is {}.",
                if word == "do" { "left out" } else { "taken as false" }
            ));
            if word == "do" { String::new() } else { format!("{{% {word} false %}}") }
        }
        _ => return None,
    };
    Some([&source[..tag.start], &replacement, &"\n".repeat(own.matches('\n').count()), &source[tag.end..]].concat())
}

/// The choices made during one rendering.
#[derive(Clone, Debug, Default)]
struct Notes(Arc<Mutex<Vec<String>>>);

impl Notes {
    fn add(&self, note: String) {
        let mut notes = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if !notes.contains(&note) && notes.len() < 100 {
            notes.push(note);
        }
    }
}

/// A value that we do not have. Whatever is done with it gives another.
#[derive(Clone, Debug)]
struct Unknown {
    description: String,
    unknowns: Unknowns,
    notes: Notes,
}

impl Unknown {
    fn named(&self, description: String) -> Value {
        Value::from_object(Unknown { description, ..self.clone() })
    }

    fn called(&self, name: String, args: &[Value]) -> Value {
        match (name.rsplit('.').next(), args.first()) {
            (Some("group_by"), Some(count))
                if count
                    .as_usize()
                    .or_else(|| count.get_attr("n").ok()?.as_usize())
                    .is_some_and(|count| count < 1_000) =>
            {
                let count = count.as_usize().or_else(|| count.get_attr("n").ok()?.as_usize()).unwrap_or(1);
                format!("group by {}", (1..=count).map(|at| at.to_string()).collect::<Vec<_>>().join(", ")).into()
            }
            (Some("star"), _) => {
                self.notes.add(format!("{name}() is taken as *."));
                "*".into()
            }
            (Some(cast), None) if cast.starts_with("type_") => {
                cast["type_".len()..].replace("string", "varchar").into()
            }
            _ => {
                let args: Vec<String> =
                    args.iter().map(|arg| self.unknowns.described(&arg.to_string(), false)).collect();
                self.named(format!("{name}({})", args.join(", ")))
            }
        }
    }
}

impl Object for Unknown {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Iterable
    }

    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        Some(self.named(format!("{}.{key}", self.description)))
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        self.notes.add(format!("The template's {} is unknown, so a loop over it does not run.", self.description));
        Enumerator::Empty
    }

    fn is_true(self: &Arc<Self>) -> bool {
        self.notes.add(format!("The template's {} is unknown, so it is taken as false.", self.description));
        false
    }

    fn call(self: &Arc<Self>, _: &mut State<'_, '_>, args: &[Value]) -> Result<Value, Error> {
        Ok(self.called(self.description.clone(), args))
    }

    fn call_method(self: &Arc<Self>, _: &mut State<'_, '_>, method: &str, args: &[Value]) -> Result<Value, Error> {
        Ok(self.called(format!("{}.{method}", self.description), args))
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.unknowns.mark(&self.description))
    }
}

/// A value from `--var`, as the type that it looks like.
fn given(text: &str) -> Value {
    let number = text.parse::<i64>().ok().filter(|number| number.to_string() == text).map(Value::from);
    number.or(text.to_lowercase().parse::<bool>().ok().map(Value::from)).unwrap_or_else(|| text.into())
}

fn table_name(name: &str) -> String {
    if name.chars().all(|c| c.is_alphanumeric() || c == '_' || !c.is_ascii()) {
        name.into()
    } else {
        name.replace(|c: char| !c.is_alphanumeric(), "_")
    }
}

fn attempt(
    source: &str,
    file: &SourceFile,
    options: &ReadOptions,
    unknowns: &Unknowns,
    notes: &Notes,
) -> Result<String, Error> {
    let unknown = Unknown { description: String::new(), unknowns: unknowns.clone(), notes: notes.clone() };
    let mut environment = Environment::new();
    environment.set_fuel(Some(FUEL));
    environment.set_recursion_limit(100);
    environment.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
    add_dbt_functions(&mut environment, file, options, &unknown);
    let template = environment.template_from_str(source)?;
    let mut context: Vec<(String, Value)> = Vec::new();
    let mut names = Vec::from_iter(template.undeclared_variables(false));
    names.retain(|name| environment.globals().all(|(global, _)| global != name));
    for name in names {
        let prefix = format!("{name}.");
        let fields: Vec<_> = options
            .variables
            .iter()
            .filter_map(|(key, value)| Some((key.strip_prefix(&prefix)?, given(value))))
            .collect();
        let whole = options
            .variables
            .get(&name)
            .map(|value| given(value))
            .or_else(|| (!fields.is_empty()).then(|| Value::from_pairs(fields)));
        context.push((name.clone(), whole.unwrap_or_else(|| unknown.named(name))));
    }
    let text = template.render(Value::from_pairs(context))?;
    if text.len() > MOST_BYTES { Err(ErrorKind::WriteFailure.into()) } else { Ok(text) }
}

fn add_dbt_functions(environment: &mut Environment, file: &SourceFile, options: &ReadOptions, unknown: &Unknown) {
    let model = std::path::Path::new(&file.name).file_stem().unwrap_or_default().to_string_lossy();
    environment.add_global("this", table_name(model.trim_matches(['<', '>'])));
    environment.add_global("execute", true);
    for name in ["config", "log", "print"] {
        environment.add_function(name, |_: Rest<ValueOrKwargs>| "");
    }
    environment.add_function("return", |value: Value| value);
    for name in ["as_number", "as_bool", "as_text", "as_native"] {
        environment.add_filter(name, |value: Value| value);
    }
    environment.add_function("source", |source: String, table: String| {
        format!("{}.{}", table_name(&source), table_name(&table))
    });
    // What we were not given is not defined, and says so as any test of its truth does.
    let is_defined =
        |value: &Value| !value.is_undefined() && (value.downcast_object_ref::<Unknown>().is_none() || value.is_true());
    environment.add_test("defined", is_defined);
    environment.add_test("undefined", move |value: &Value| !is_defined(value));
    let own = unknown.clone();
    environment.add_function("unknown_value", move |name: String| own.named(name));

    let (models, notes, text) = (options.models.clone(), unknown.notes.clone(), file.text.to_lowercase());
    environment.add_function("ref", move |args: Rest<ValueOrKwargs>| {
        let args = args.into_values();
        let name = table_name(&args.iter().rfind(|arg| !arg.is_kwargs()).map(Value::to_string).unwrap_or_default());
        if !models.contains(&name.to_lowercase()) {
            notes.add(format!("ref('{name}') is a stored table, since --views does not hold that model."));
        }
        // A qualifier keeps a CTE of the same name from hiding the model.
        if text.contains(&format!("{} as", name.to_lowercase())) { format!("model.{name}") } else { name }
    });
    for function in ["var", "env_var"] {
        let (variables, own) = (options.variables.clone(), unknown.clone());
        environment.add_function(function, move |name: String, rest: Rest<ValueOrKwargs>| {
            let rest = rest.into_values();
            match (variables.get(&name), rest.first()) {
                (Some(value), _) => given(value),
                (None, Some(default)) => {
                    let default = if default.is_kwargs() {
                        default.get_attr("default").unwrap_or_default()
                    } else {
                        default.clone()
                    };
                    own.notes.add(format!(
                        "{function}('{name}') has its default, {}.",
                        own.unknowns.described(&default.to_string(), false)
                    ));
                    default
                }
                (None, None) => own.named(name),
            }
        });
    }
    let (set, notes) =
        (options.variables.get("is_incremental").map(|value| given(value).is_true()), unknown.notes.clone());
    environment.add_function("is_incremental", move || {
        set.unwrap_or_else(|| {
            notes.add("is_incremental() is true; --var is_incremental=false gives the full refresh.".into());
            true
        })
    });
}
