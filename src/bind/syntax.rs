//! Syntax that the plan does not model, kept as the text around its operands.

use std::ops::ControlFlow;
use std::rc::Rc;

use sqlparser::ast::{self, Expr as E, VisitMut, VisitorMut};

use super::binder::{Binder, Result};
use super::tree::is_time_unit;
use crate::catalog::Name;
use crate::dialect::{Function, Role, takes_time_unit};
use crate::plan::{Expr, Op, SubqueryKind, Syntax};

/// Stands for an operand while a piece of syntax is printed. Decoding admits no NUL, so no query holds one.
const HOLE: &str = "\0";

pub fn field_access(value: Expr, fields: &[Name]) -> Expr {
    if fields.is_empty() {
        return value;
    }
    let path: String = fields.iter().map(|field| format!(".{field}")).collect();
    let syntax = Syntax {
        name: "field".into(),
        function: Function::STRICT.with_role(Role::Field),
        pieces: vec![String::new(), path],
        enclosed: true,
    };
    Expr::new(Op::Syntax(Rc::new(syntax)), vec![value])
}

impl Binder<'_> {
    /// Binds syntax that we do not model, as its text with the operands cut out.
    pub(super) fn syntax(&mut self, expr: &E, name: &str, function: Function) -> Result<Expr> {
        let mut cutter = Cutter { depth: 0, queries: 0, operands: Vec::new(), skips_units: takes_time_unit(name) };
        let mut outline = expr.clone();
        let _ = VisitMut::visit(&mut outline, &mut cutter);
        // Operands are numbered, because a few forms print them in another order than they are visited.
        let (mut pieces, mut args) = (Vec::new(), Vec::new());
        for (position, part) in outline.to_string().split(HOLE).enumerate() {
            match part.parse::<usize>().ok().filter(|_| position % 2 == 1).and_then(|at| cutter.operands.get(at)) {
                Some(E::Subquery(query)) if name == "any" => {
                    args.push(self.subquery(SubqueryKind::Collection, None, query)?)
                }
                Some(operand) => args.push(self.expr(operand)?),
                None => pieces.push(part.to_owned()),
            }
        }
        if pieces.len() != args.len() + 1 {
            return self.error("this expression is not supported");
        }
        let enclosed = !pieces[0].is_empty() && pieces[args.len()].ends_with([')', ']']) || name == "lambda";
        Ok(Expr::new(Op::Syntax(Rc::new(Syntax { name: name.to_owned(), function, pieces, enclosed })), args))
    }
}

/// Replaces the direct operands of an expression with numbered holes.
struct Cutter {
    depth: usize,
    queries: usize,
    operands: Vec<E>,
    skips_units: bool,
}

impl VisitorMut for Cutter {
    type Break = ();

    fn pre_visit_query(&mut self, _: &mut ast::Query) -> ControlFlow<()> {
        self.queries += 1;
        ControlFlow::Continue(())
    }

    fn pre_visit_expr(&mut self, expr: &mut E) -> ControlFlow<()> {
        if self.depth == 1 && self.queries == 0 && !(self.skips_units && is_time_unit(expr)) {
            let hole = E::Identifier(ast::Ident::new(format!("{HOLE}{}{HOLE}", self.operands.len())));
            self.operands.push(std::mem::replace(expr, hole));
        }
        self.depth += 1;
        ControlFlow::Continue(())
    }

    fn post_visit_expr(&mut self, _: &mut E) -> ControlFlow<()> {
        self.depth -= 1;
        ControlFlow::Continue(())
    }
}
