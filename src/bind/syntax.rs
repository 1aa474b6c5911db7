//! Syntax that the plan does not model, kept as the text around its operands.

use std::rc::Rc;

use sqlparser::ast::{self, Expr as E};

use super::binder::{Binder, Result};
use super::time_units::unit_position;
use crate::catalog::Name;
use crate::dialect::{Function, Role};
use crate::plan::{Expr, Op, SubqueryKind, Syntax};
use crate::source::walk::{self, PartMut};

/// Stands for an operand while a piece of syntax is printed. Decoding admits no NUL, so no query holds one.
const HOLE: &str = "\0";

/// An expression with the text `pieces` around and between its operands.
pub fn written_as(name: &str, function: Function, pieces: Vec<String>, enclosed: bool, operands: Vec<Expr>) -> Expr {
    Expr::new(Op::Syntax(Rc::new(Syntax { name: name.to_owned(), function, pieces, enclosed })), operands)
}

/// Syntax with no operands, such as `ids.nextval`.
pub fn word(text: String, function: Function) -> Expr {
    written_as(&text.to_lowercase(), function, vec![text], true, Vec::new())
}

pub fn collated(value: Expr, collation: &ast::ObjectName) -> Expr {
    let pieces = vec![String::new(), format!(" COLLATE {collation}")];
    written_as("operator", Function::STRICT.with_role(Role::Collate), pieces, false, vec![value])
}

pub fn field_access(value: Expr, fields: &[Name]) -> Expr {
    if fields.is_empty() {
        return value;
    }
    let path: String = fields.iter().map(|field| format!(".{field}")).collect();
    written_as("field", Function::STRICT.with_role(Role::Field), vec![String::new(), path], true, vec![value])
}

impl Binder<'_> {
    /// Binds syntax that we do not model, as its text with the operands cut out.
    pub(super) fn syntax(&mut self, expr: &E, name: &str, function: Function) -> Result<Expr> {
        let unit = if let E::Function(call) = expr { unit_position(call, name, self.source.dialect) } else { None };
        let mut cutter = Cutter { depth: 0, queries: 0, operands: Vec::new(), unit };
        let mut outline = expr.clone();
        walk::edit(&mut outline, |part| cutter.meet(part));
        // Operands are numbered, because a few forms print them in another order than they are visited.
        let mut pieces = Vec::new();
        let mut args = Vec::new();
        for (position, part) in outline.to_string().split(HOLE).enumerate() {
            let is_hole = position % 2 == 1;
            match part.parse::<usize>().ok().and_then(|number| cutter.operands.get(number)) {
                Some(E::Subquery(query)) if is_hole && matches!(expr, E::AnyOp { .. } | E::AllOp { .. }) => {
                    args.push(self.subquery(SubqueryKind::Collection, None, query)?)
                }
                Some(operand) if is_hole => args.push(self.expr(operand)?),
                _ => pieces.push(part.to_owned()),
            }
        }
        if pieces.len() != args.len() + 1 {
            return self.error("this expression is not supported");
        }
        let has_own_brackets = !pieces[0].is_empty() && pieces[args.len()].ends_with([')', ']', '}']);
        let enclosed = has_own_brackets || matches!(expr, E::Lambda(_) | E::Named { .. } | E::JsonAccess { .. });
        Ok(written_as(name, function, pieces, enclosed, args))
    }

    /// `o.items[1].sku`: the leading names are a column, and the rest reaches into it.
    pub(super) fn access(&mut self, root: &E, chain: &[ast::AccessExpr]) -> Result<Expr> {
        let field = |step: &ast::AccessExpr| match step {
            ast::AccessExpr::Dot(E::Identifier(name)) => Some(name.clone()),
            _ => None,
        };
        let names: Vec<ast::Ident> = match root {
            // `(t).a` is `t.a`.
            E::Nested(inner) if chain.first().and_then(field).is_some() => match &**inner {
                E::Identifier(table) if self.names_only_a_table(&table.into()) => return self.access(inner, chain),
                _ => Vec::new(),
            },
            E::Identifier(first) => std::iter::once(first.clone()).chain(chain.iter().map_while(field)).collect(),
            // The parser takes `user` in `user.id` for the function.
            E::Function(call)
                if call.args == ast::FunctionArguments::None && chain.first().and_then(field).is_some() =>
            {
                let own = call.name.0.iter().filter_map(|part| part.as_ident().cloned());
                own.chain(chain.iter().map_while(field)).collect()
            }
            _ => Vec::new(),
        };
        let steps = &chain[names.len().saturating_sub(1)..];
        let is_call = |step: &ast::AccessExpr| matches!(step, ast::AccessExpr::Dot(E::Function(_)));
        if let Some(position) = chain.iter().rposition(is_call)
            && let ast::AccessExpr::Dot(E::Function(call)) = &chain[position]
        {
            let mut call = call.clone();
            if position + 1 == names.len() {
                // The parser reads `package.f(x).field` as a path through a call.
                call.name.0.splice(0..0, names.into_iter().map(ast::ObjectNamePart::Identifier));
            } else if let ast::FunctionArguments::List(list) = &mut call.args {
                // DuckDB's `value.f(x)` is `f(value, x)`.
                let value =
                    E::CompoundFieldAccess { root: Box::new(root.clone()), access_chain: chain[..position].to_vec() };
                list.args.insert(0, ast::FunctionArg::Unnamed(ast::FunctionArgExpr::Expr(value)));
            }
            return self.access(&E::Function(call), &chain[position + 1..]);
        }
        let value = if names.is_empty() { self.expr(root)? } else { self.column(&names)? };
        if steps.is_empty() {
            return Ok(value);
        }
        let mut args = vec![value];
        // PostgreSQL needs the parentheses of `(point).x`.
        let (open, close) = if matches!(root, E::Nested(_)) { ("(", ")") } else { ("", "") };
        let mut pieces = vec![open.to_owned()];
        let mut piece = close.to_owned();
        for step in steps {
            let bounds = match step {
                ast::AccessExpr::Dot(_) => {
                    piece += &step.to_string();
                    continue;
                }
                ast::AccessExpr::Subscript(ast::Subscript::Index { index }) => vec![Some(index)],
                ast::AccessExpr::Subscript(ast::Subscript::Slice { lower_bound, upper_bound, stride }) => {
                    [lower_bound.as_ref(), upper_bound.as_ref()].into_iter().chain(stride.as_ref().map(Some)).collect()
                }
            };
            for (position, bound) in bounds.into_iter().enumerate() {
                piece.push(if position == 0 { '[' } else { ':' });
                if let Some(bound) = bound {
                    pieces.push(std::mem::take(&mut piece));
                    args.push(self.expr(bound)?);
                }
            }
            piece.push(']');
        }
        pieces.push(piece);
        Ok(written_as("field", Function::PARTIAL.with_role(Role::Field), pieces, true, args))
    }
}

/// Replaces the direct operands of an expression with numbered holes.
struct Cutter {
    depth: usize,
    queries: usize,
    operands: Vec<E>,
    /// The position of an operand that is a unit of time, and stays in the text.
    unit: Option<usize>,
}

impl Cutter {
    fn meet(&mut self, part: PartMut) {
        match part {
            PartMut::Query(_) => self.queries += 1,
            PartMut::Expr(expr) => self.enter(expr),
            PartMut::EndOfExpr => self.depth -= 1,
        }
    }

    fn enter(&mut self, expr: &mut E) {
        let is_operand = self.depth == 1 && self.queries == 0;
        if is_operand && self.unit == Some(self.operands.len()) {
            self.unit = None;
        } else if is_operand {
            let hole = E::Identifier(ast::Ident::new(format!("{HOLE}{}{HOLE}", self.operands.len())));
            self.operands.push(std::mem::replace(expr, hole));
        }
        self.depth += 1;
    }
}
