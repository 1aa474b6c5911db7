//! `LIKE ANY (...)` and `LIKE ALL (...)`, over an array, a list or a subquery of patterns.

use sqlparser::ast::{self, Expr as E, FunctionArg, FunctionArgExpr, FunctionArguments};

use super::binder::{Binder, Result};
use super::syntax::written_as;
use super::tree::without_parentheses;
use crate::dialect::{Function, Nulls, Role};
use crate::plan::{Expr, SubqueryKind};

pub struct QuantifiedLike<'a> {
    value: &'a E,
    /// Such as `NOT ILIKE ALL`.
    operator: String,
    patterns: Patterns<'a>,
    escape: Option<&'a E>,
}

enum Patterns<'a> {
    /// One array, or several texts.
    Written(Vec<&'a E>),
    Selected(&'a ast::Query),
}

impl<'a> QuantifiedLike<'a> {
    pub fn of(expr: &'a E) -> Option<Self> {
        let (E::Like { negated, any, expr: value, pattern, escape_char }
        | E::ILike { negated, any, expr: value, pattern, escape_char }) = expr
        else {
            return None;
        };
        let (quantifier, patterns) = match without_parentheses(pattern) {
            E::Tuple(items) if *any => ("ANY".to_owned(), Patterns::Written(items.iter().collect())),
            E::Subquery(query) if *any => ("ANY".to_owned(), Patterns::Selected(query)),
            only if *any => ("ANY".to_owned(), Patterns::Written(vec![only])),
            // The parser takes the other quantifiers for functions.
            E::Function(call) => (quantifier_named(&call.name)?, patterns_in(&call.args)?),
            _ => return None,
        };
        let not = if *negated { "NOT " } else { "" };
        let like = if matches!(expr, E::ILike { .. }) { "ILIKE" } else { "LIKE" };
        Some(Self { value, operator: format!("{not}{like} {quantifier}"), patterns, escape: escape_char.as_deref() })
    }

    /// With no pattern at all, ALL is true even of NULL.
    fn has_a_pattern(&self) -> bool {
        match &self.patterns {
            Patterns::Written(patterns) => match patterns[..] {
                [E::Array(array)] => !array.elem.is_empty(),
                [_, _, ..] => true,
                _ => false,
            },
            Patterns::Selected(_) => false,
        }
    }
}

fn quantifier_named(name: &ast::ObjectName) -> Option<String> {
    let word = name.to_string().to_uppercase();
    if ["ALL", "ANY", "SOME"].contains(&word.as_str()) { Some(word) } else { None }
}

fn patterns_in(arguments: &FunctionArguments) -> Option<Patterns<'_>> {
    let FunctionArguments::List(list) = arguments else {
        return if let FunctionArguments::Subquery(query) = arguments { Some(Patterns::Selected(query)) } else { None };
    };
    let mut patterns = Vec::new();
    for argument in &list.args {
        match argument {
            FunctionArg::Unnamed(FunctionArgExpr::Expr(E::Subquery(query))) => return Some(Patterns::Selected(query)),
            FunctionArg::Unnamed(FunctionArgExpr::Expr(pattern)) => patterns.push(pattern),
            _ => return None,
        }
    }
    if patterns.is_empty() { None } else { Some(Patterns::Written(patterns)) }
}

impl Binder<'_> {
    pub(super) fn quantified_like(&mut self, like: &QuantifiedLike) -> Result<Expr> {
        let mut operands = vec![self.expr(like.value)?];
        // A subquery brings its own parentheses.
        let [open, close] = match &like.patterns {
            Patterns::Written(patterns) => {
                operands.extend(self.exprs(patterns.iter().copied())?);
                ["(", ")"]
            }
            Patterns::Selected(query) => {
                operands.push(self.subquery(SubqueryKind::Collection, None, query)?);
                ["", ""]
            }
        };
        let mut pieces = vec![String::new(), format!(" {} {open}", like.operator)];
        pieces.resize(operands.len(), ", ".into());
        match like.escape {
            Some(escape) => {
                operands.push(self.expr(escape)?);
                pieces.extend([format!("{close} ESCAPE "), String::new()]);
            }
            None => pieces.push(close.into()),
        }
        let nulls = if like.has_a_pattern() { Nulls::StrictInFirst } else { Nulls::Unknown };
        Ok(written_as(
            "operator",
            Function::LENIENT.with_nulls(nulls).with_role(Role::Operator),
            pieces,
            false,
            operands,
        ))
    }
}
