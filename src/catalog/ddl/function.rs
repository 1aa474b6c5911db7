//! CREATE FUNCTION, CREATE MACRO and CREATE AGGREGATE.

use std::ops::RangeInclusive;

use sqlparser::tokenizer::{Token, TokenWithSpan, Tokenizer};

use super::column::parse_type;
use super::cursor::Cursor;
use super::header::Header;
use super::origin::Origin;
use crate::catalog::lookup::{is_same_path, may_be_same_path};
use crate::catalog::routine::Routine;
use crate::catalog::{Catalog, Name, Type};
use crate::dialect::{Dialect, Function, FunctionKind, Nulls, OnEmpty, Returns};
use crate::source::Tokens;

/// Words that parentheses can follow in a function's body, and that are no calls.
#[rustfmt::skip]
const NOT_CALLS: [&str; 36] = [
    "select", "from", "join", "where", "and", "or", "not", "in", "as", "on", "when", "then", "else", "case", "return",
    "exists", "any", "all", "cast", "try_cast", "safe_cast", "over", "filter", "values", "using", "array", "struct",
    "row", "by", "between", "like", "distinct", "offset", "ordinal", "safe_offset", "union",
];

/// What the calls in a function's body do.
#[derive(Default)]
struct Body {
    is_volatile: bool,
    calls_unknown: bool,
    /// Outside any subquery, which matters where the body is pasted into the query.
    calls_aggregate: bool,
    calls_set_returning: bool,
    may_fail: bool,
}

impl Catalog {
    /// `query` is the body, where the script's parser has taken that for a query.
    pub(super) fn create_function(&mut self, header: Header, query: Option<&Tokens>, origin: Origin) {
        let mut words = header.rest;
        let Some(path) = words.path().map(|path| self.placed(path)) else { return };
        let Some(parameters) = words.group() else {
            // In Hive and Spark, a class that may be a scalar, an aggregate or a generator.
            return self.add_routine(Routine {
                path,
                arguments: 0..=usize::MAX,
                signature: String::new(),
                function: Function::UNKNOWN,
            });
        };
        let arguments = argument_counts(parameters);
        let body = match query {
            Some(query) => Some(self.read_body(Cursor(&query.list), origin.dialect)),
            None => sql_body(words, origin.dialect).map(|tokens| self.read_body(Cursor(&tokens), origin.dialect)),
        };
        let is_macro = header.modifiers.has("macro") || origin.dialect == Dialect::DuckDb;
        let mut function = Function::LENIENT.returning(result_type(words));
        if header.modifiers.has("aggregate") || is_macro && body.as_ref().is_some_and(|body| body.calls_aggregate) {
            function = function.with_kind(FunctionKind::Aggregate(OnEmpty::Unknown)).order_dependent();
        } else if header.modifiers.has("table")
            || words.has_any(&["returns setof", "returns table", "as table"])
            || is_macro && body.as_ref().is_some_and(|body| body.calls_set_returning)
        {
            function = function.with_kind(FunctionKind::SetReturning);
        } else if is_macro && body.as_ref().is_some_and(|body| body.calls_unknown && !body.is_volatile) {
            function = Function::UNKNOWN;
        } else if is_strict(words) && !parameters.has("variadic") {
            function = function.with_nulls(Nulls::Strict);
        }
        if is_volatile(words, body.as_ref(), origin.dialect) {
            function = function.volatile();
        }
        if body.is_none_or(|body| body.may_fail) {
            function = function.fallible();
        }
        if header.if_not_exists && self.routines.at(&path).iter().any(|old| is_same_path(&old.path, &path)) {
            return;
        }
        self.add_routine(Routine { path, arguments, signature: signature(parameters), function });
    }

    pub(super) fn create_aggregate(&mut self, mut words: Cursor) {
        let Some(path) = words.path().map(|path| self.placed(path)) else { return };
        // Its state starts as NULL, and with no final function the state is the result.
        let starts_as_null = words.option("sfunc").is_some() && words.option("initcond").is_none();
        let on_empty =
            if starts_as_null && words.option("finalfunc").is_none() { OnEmpty::Null } else { OnEmpty::Unknown };
        let signature = words.group().map(signature).unwrap_or_default();
        let function = Function::aggregate(on_empty).order_dependent();
        self.add_routine(Routine { path, arguments: 0..=usize::MAX, signature, function });
    }

    fn add_routine(&mut self, new: Routine) {
        self.routines.change_at(&new.path.clone(), |routines| {
            routines.retain(|old| !(is_same_path(&old.path, &new.path) && old.signature == new.signature));
            routines.push(new);
        });
    }

    /// Follows a change that takes a promise back. One that makes a promise is left unused.
    pub(super) fn alter_function(&mut self, mut words: Cursor) {
        let Some(path) = words.path() else { return };
        let renamed = words.past("rename to").and_then(|mut new| new.name());
        let mut copies = Vec::new();
        self.routines.change_at(&path, |routines| {
            for routine in routines.iter_mut().filter(|routine| may_be_same_path(&routine.path, &path)) {
                if words.has("volatile") {
                    routine.function = routine.function.volatile();
                }
                if words.has("called on null input") {
                    routine.function = routine.function.with_nulls(Nulls::Unknown);
                }
                copies.push(routine.clone());
            }
        });
        let Some(new) = renamed else { return };
        for mut copy in copies {
            copy.path.pop();
            copy.path.push(new.clone());
            self.add_routine(copy);
        }
    }

    pub(super) fn drop_functions(&mut self, words: Cursor) {
        for mut item in words.items() {
            let Some(path) = item.path() else { continue };
            let dropped = item.group().map(signature);
            self.routines.change_at(&path, |routines| {
                let is_named = |routine: &Routine| may_be_same_path(&routine.path, &path);
                // Types can be spelled in several ways, so an overload that is not plainly the one stays.
                let is_only_one = routines.iter().filter(|routine| is_named(routine)).count() == 1;
                let is_meant = |routine: &Routine| dropped.as_ref().is_none_or(|types| *types == routine.signature);
                routines.retain(|routine| !(is_named(routine) && (is_only_one || is_meant(routine))));
            });
        }
    }

    fn read_body(&self, words: Cursor, dialect: Dialect) -> Body {
        let mut body = Body::default();
        let mut depth_of_query: Option<usize> = None;
        let mut depth = 0_usize;
        for place in (0..words.0.len()).map(|at| words.after(at)) {
            match place.token(0) {
                Some(Token::LParen) => depth += 1,
                Some(Token::RParen) => {
                    depth = depth.saturating_sub(1);
                    depth_of_query.take_if(|opened_at| *opened_at > depth);
                }
                Some(Token::Div | Token::Mod | Token::DoubleColon) => body.may_fail = true,
                _ if place.starts("cast") => body.may_fail = true,
                _ if place.starts("select") => drop(depth_of_query.get_or_insert(depth)),
                _ if place.starts_any(&["insert into", "update", "delete from", "merge", "call", "next value"]) => {
                    body.is_volatile = true;
                }
                _ => {}
            }
            let mut call = place;
            let Some(name) = call.name() else { continue };
            let Some(arguments) = call.group() else { continue };
            if place.starts_any(&NOT_CALLS) || Type::parse(name.as_str()).is_built_in() && !name.is("date") {
                continue;
            }
            let function = self.function(&[name], arguments.items().len(), dialect);
            body.is_volatile |= function.is_volatile();
            body.calls_unknown |= !function.is_known();
            body.may_fail |= function.may_fail();
            if depth_of_query.is_none() {
                body.calls_aggregate |= function.is_aggregate();
                body.calls_set_returning |= function.returns_set();
            }
        }
        body
    }

    /// What a call means: a function that the script declares, or else one of the engine's own.
    pub fn function(&self, path: &[Name], argument_count: usize, dialect: Dialect) -> Function {
        let Some((name, package)) = path.split_last() else { return Function::UNKNOWN };
        let built_in = Function::built_in(&name.key(), argument_count, dialect);
        let in_system_package = matches!(package, [only] if only.is("pg_catalog"));
        if in_system_package {
            return built_in;
        }
        let is_own_built_in = package.is_empty() && Function::is_built_into(&name.key(), dialect);
        let can_be_meant = |routine: &&Routine| {
            // A bare name finds the engine's own function before one in a schema that may not be searched.
            let is_hidden = is_own_built_in && !is_same_path(&routine.path, path);
            may_be_same_path(&routine.path, path) && routine.arguments.contains(&argument_count) && !is_hidden
        };
        let overloads = self.routines.at(path).iter().filter(can_be_meant).map(|routine| routine.function);
        match overloads.reduce(Function::or) {
            // Which of them is called depends on the arguments' types.
            Some(declared) if is_own_built_in => declared.or(built_in),
            Some(declared) => declared,
            None if package.is_empty() => built_in,
            None => {
                let package = package.iter().map(Name::key).collect::<Vec<_>>().join(".");
                Function::in_package(&package, &name.key(), argument_count, dialect)
            }
        }
    }
}

/// The parameters that a call gives values for.
fn inputs(parameters: Cursor) -> Vec<Cursor> {
    parameters.items().into_iter().filter(|parameter| !parameter.starts("out")).collect()
}

fn argument_counts(parameters: Cursor) -> RangeInclusive<usize> {
    let inputs = inputs(parameters);
    let has_default = |parameter: &&Cursor| {
        parameter.has("default") || parameter.0.iter().any(|token| matches!(token.token, Token::Eq | Token::Assignment))
    };
    let least = inputs.len() - inputs.iter().filter(has_default).count();
    least..=if parameters.has("variadic") { usize::MAX } else { inputs.len() }
}

fn signature(parameters: Cursor) -> String {
    let last_word = |parameter: Cursor| {
        let last = parameter.before_any(&["default"]).0.last();
        last.map(|token| token.to_string().to_lowercase()).unwrap_or_default()
    };
    inputs(parameters).into_iter().map(last_word).collect::<Vec<_>>().join(", ")
}

fn result_type(options: Cursor) -> Returns {
    let Some(words) = options.past("returns").filter(|words| !words.starts("null on")) else { return Returns::Unknown };
    let is_array = words.after(1).token(0) == Some(&Token::LBracket);
    match parse_type(words.until(words.after(1)), Dialect::Generic) {
        Type::Boolean if !is_array => Returns::Boolean,
        Type::Date if !is_array => Returns::Date,
        _ => Returns::Unknown,
    }
}

fn is_strict(options: Cursor) -> bool {
    options.before_any(&["return", "begin"]).has_any(&["strict", "returns null on null input"])
}

/// The tokens of a body that is written in SQL, whether or not it is in a string.
fn sql_body(options: Cursor, dialect: Dialect) -> Option<Vec<TokenWithSpan>> {
    let language = options.past("language").and_then(|mut words| words.name());
    if language.is_some_and(|language| !language.is("sql")) {
        return None;
    }
    let start = options.places().find(|place| place.starts_any(&["as", "return", "begin"]))?;
    // A script is cut at semicolons, so only the start of a block is here.
    if start.starts("begin") || start.starts("as begin") {
        return None;
    }
    let text = match start.token(1)? {
        Token::SingleQuotedString(text) if start.starts("as") => text,
        Token::DollarQuotedString(text) => &text.value,
        _ => return Some(start.after(1).0.to_vec()),
    };
    let mut tokens = Tokenizer::new(dialect.grammar(), text).tokenize_with_location().ok()?;
    tokens.retain(|token| !matches!(token.token, Token::Whitespace(_)));
    Some(tokens)
}

/// What the declaration says comes first, then what the body shows, then the engine's default.
fn is_volatile(options: Cursor, body: Option<&Body>, dialect: Dialect) -> bool {
    if options.has_any(&["volatile", "not deterministic"]) || body.is_some_and(|body| body.is_volatile) {
        return true;
    }
    if options.has_any(&["immutable", "stable", "deterministic"]) {
        return false;
    }
    let body_shows_it_is_not = body.is_some_and(|body| !body.calls_unknown);
    !body_shows_it_is_not && dialect.declares_functions_volatile()
}
