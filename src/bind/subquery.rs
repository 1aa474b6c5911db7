//! Subqueries in expressions.

use std::rc::Rc;

use sqlparser::ast::{self, Expr as E};

use super::binder::{Binder, Result};
use super::bound::Bound;
use super::tree::without_parentheses;
use crate::dialect::Function;
use crate::plan::*;
use crate::source::Diagnostic;

impl Binder<'_> {
    pub(super) fn in_subquery(&mut self, value: &E, query: &ast::Query, negated: bool) -> Result<Expr> {
        let test = self.subquery(SubqueryKind::IN, Some(value), query)?;
        Ok(if negated { test.negation() } else { test })
    }

    pub(super) fn subquery(&mut self, mut kind: SubqueryKind, value: Option<&E>, query: &ast::Query) -> Result<Expr> {
        let args = match value {
            Some(row) if matches!(without_parentheses(row), E::Tuple(_)) => self.expr(row)?.args().to_vec(),
            _ => self.exprs(value)?,
        };
        self.subquery_count += 1;
        let number = self.subquery_count;
        let (mut bound, range) = self.spanning(|binder| binder.query(query))?;
        let span = self.span(range);
        let wanted = args.len().max(1);
        if kind == SubqueryKind::IN
            && let Some(plan) = equal_structs(&bound, &args)
        {
            let exists = Subquery {
                kind: SubqueryKind::Exists,
                plan,
                columns: Vec::new(),
                number,
                span,
                is_run_time_value: false,
            };
            return Ok(Expr::new(Op::Subquery(Rc::new(exists)), Vec::new()));
        }
        // FOR XML and FOR JSON make one value of all the rows, and AS STRUCT one of all the columns.
        let packs_columns = query.body.as_select().is_some_and(|select| select.value_table_mode.is_some());
        if kind == SubqueryKind::Scalar && (query.for_clause.is_some() || packs_columns) {
            kind = SubqueryKind::Collection;
        }
        match kind {
            SubqueryKind::Exists => bound.columns.clear(),
            SubqueryKind::Collection => {}
            // `SELECT *` of an undeclared table has the right number of columns, but we cannot name them.
            _ if bound.columns.iter().any(|column| column.is_rest()) => {
                let collection = Subquery {
                    kind: SubqueryKind::Collection,
                    plan: bound.plan,
                    columns: bound.columns,
                    number,
                    span,
                    is_run_time_value: false,
                };
                let rows = Expr::new(Op::Subquery(Rc::new(collection)), Vec::new());
                let SubqueryKind::Quantified(comparison, quantifier) = kind else { return Ok(rows) };
                let keyword =
                    format!(" {} {} ", comparison.symbol(), if quantifier == Quantifier::Any { "ANY" } else { "ALL" });
                let syntax = Syntax {
                    name: "any".into(),
                    function: Function::UNKNOWN,
                    pieces: vec![String::new(), keyword, String::new()],
                    enclosed: false,
                };
                let value = if args.len() == 1 { args[0].clone() } else { Expr::new(Op::Row, args) };
                return Ok(Expr::new(Op::Syntax(Rc::new(syntax)), vec![value, rows]));
            }
            _ if bound.columns.len() != wanted => {
                let message =
                    format!("the number of columns in this subquery is {}, but must be {wanted}", bound.columns.len());
                return Err(Diagnostic::error(span, message));
            }
            _ => {}
        }
        let is_not_in = kind == SubqueryKind::Quantified(Comparison::NotEqual, Quantifier::All);
        if is_not_in {
            kind = SubqueryKind::IN;
        }
        let subquery = Expr::new(
            Op::Subquery(Rc::new(Subquery {
                kind,
                plan: bound.plan,
                columns: bound.columns,
                number,
                span,
                is_run_time_value: false,
            })),
            args,
        );
        Ok(if is_not_in { subquery.negation() } else { subquery })
    }
}

/// `(a, b) IN (SELECT (x, y) ...)` compares two structs, in which NULL equals NULL. These are the rows that match.
fn equal_structs(bound: &Bound, ours: &[Expr]) -> Option<Plan> {
    let ([_], Operator::Project(project)) = (bound.columns.as_slice(), bound.plan.operator()) else { return None };
    let theirs = &project.items.first()?.expr;
    let same = |(ours, theirs): (&Expr, &Expr)| Conjunct::made(ours.clone().same_as(theirs.clone()));
    (*theirs.op() == Op::Row && theirs.args().len() == ours.len())
        .then(|| bound.plan.input().filtered(ours.iter().zip(theirs.args()).map(same).collect()))
}
