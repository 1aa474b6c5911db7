//! Mistakes that a lenient grammar accepts.

use std::ops::{ControlFlow, Range};

use sqlparser::ast;

use crate::source::tokens::offsets;
use crate::source::walk::{self, Part};

/// A mistake that a lenient grammar has read as something else, such as `WHERE AND` as a column named AND.
pub fn misreading(query: &ast::Query) -> Option<(Range<usize>, String)> {
    walk::find(query, |part| match part {
        Part::Select(select) if select.projection.is_empty() && select.flavor == ast::SelectFlavor::Standard => {
            let place = offsets(select.select_token.0.span).unwrap_or_default();
            ControlFlow::Break((place, "syntax error: SELECT lists no columns".into()))
        }
        Part::Expr(expr) => misread_expression(expr),
        Part::Table(
            ast::TableFactor::Table { alias: Some(alias), .. } | ast::TableFactor::Derived { alias: Some(alias), .. },
        ) if !alias.explicit && is_word(&alias.name, "any") => {
            let place = offsets(alias.name.span).unwrap_or_default();
            ControlFlow::Break((place, "ClickHouse's ANY joins are not supported".into()))
        }
        Part::Relation(relation) => match relation.0.as_slice() {
            [ast::ObjectNamePart::Identifier(name)] => reject_keyword(name, "a table"),
            _ => ControlFlow::Continue(()),
        },
        _ => ControlFlow::Continue(()),
    })
}

fn misread_expression(expr: &ast::Expr) -> ControlFlow<(Range<usize>, String)> {
    match expr {
        ast::Expr::Function(call) => misread_call(call),
        ast::Expr::Identifier(name) => reject_keyword(name, "an expression"),
        ast::Expr::BinaryOp { left, op: ast::BinaryOperator::Lt, .. } => match &**left {
            ast::Expr::Identifier(name) if is_word(name, "array") => {
                ControlFlow::Break((offsets(name.span).unwrap_or_default(), "this array type is not understood".into()))
            }
            _ => ControlFlow::Continue(()),
        },
        _ => ControlFlow::Continue(()),
    }
}

fn is_word(name: &ast::Ident, word: &str) -> bool {
    name.quote_style.is_none() && name.value.eq_ignore_ascii_case(word)
}

fn misread_call(call: &ast::Function) -> ControlFlow<(Range<usize>, String)> {
    let (Some(name), ast::FunctionArguments::List(list)) =
        (call.name.0.last().and_then(|part| part.as_ident()), &call.args)
    else {
        return ControlFlow::Continue(());
    };
    // Outside JSON's constructors, `a:b` is a path into JSON and not a named argument.
    let has_colon = |argument: &ast::FunctionArg| {
        matches!(argument, ast::FunctionArg::Named { operator, .. } | ast::FunctionArg::ExprNamed { operator, .. }
            if *operator == ast::FunctionArgOperator::Colon)
    };
    if list.args.iter().any(has_colon) && !name.value.to_lowercase().starts_with("json_") {
        let message = format!("syntax error: an argument of {name} has a colon in it");
        return ControlFlow::Break((offsets(name.span).unwrap_or_default(), message));
    }
    // Spark has the functions `and(a, b)` and `or(a, b)`.
    if list.args.len() > 1 || call.name.0.len() > 1 {
        ControlFlow::Continue(())
    } else {
        reject_keyword(name, "an expression")
    }
}

fn reject_keyword(name: &ast::Ident, wanted: &str) -> ControlFlow<(Range<usize>, String)> {
    let reserved = ["select", "from", "where", "and", "or", "join", "on", "having", "union", "then", "else", "when"];
    if reserved.iter().any(|word| is_word(name, word)) {
        let message = format!("syntax error: expected {wanted}, found {}", name.value);
        return ControlFlow::Break((offsets(name.span).unwrap_or_default(), message));
    }
    ControlFlow::Continue(())
}
