//! Forms that the plan spells out in simpler ones, where that repeats no large or volatile operand.

use sqlparser::ast::{self, Expr as E};

use super::binder::{Binder, Result};
use super::shared::{LARGEST_COPIED, weight};
use super::syntax::written_as;
use super::tree::as_query;
use crate::dialect::{Function, Role};
use crate::plan::{Expr, Op};

fn can_be_repeated(operand: &Expr) -> bool {
    !operand.is_volatile() && weight(operand) <= LARGEST_COPIED
}

impl Binder<'_> {
    pub(super) fn case(
        &mut self,
        operand: Option<&E>,
        branches: &[ast::CaseWhen],
        otherwise: Option<&E>,
    ) -> Result<Expr> {
        let operand = operand.map(|operand| self.expr(operand)).transpose()?;
        let mut args =
            self.exprs(branches.iter().flat_map(|branch| [&branch.condition, &branch.result]).chain(otherwise))?;
        let Some(operand) = operand else { return Ok(Expr::new(Op::Case, args)) };
        // Each level of `CASE CASE ...` would multiply the size by the number of its branches.
        let is_nested = operand.find(&|part| *part.op() == Op::Case).is_some()
            && weight(&operand) * branches.len() > LARGEST_COPIED;
        if can_be_repeated(&operand) && !is_nested {
            for test in args.iter_mut().step_by(2).take(branches.len()) {
                *test = operand.clone().equals(test.clone());
            }
            return Ok(Expr::new(Op::Case, args));
        }
        let mut words = vec!["CASE "];
        words.extend(branches.iter().flat_map(|_| [" WHEN ", " THEN "]));
        words.extend(otherwise.map(|_| " ELSE "));
        words.push(" END");
        args.insert(0, operand);
        let pieces = words.into_iter().map(String::from).collect();
        Ok(written_as("case", Function::UNKNOWN.with_role(Role::Operator), pieces, true, args))
    }

    pub(super) fn between(&mut self, value: &E, low: &E, high: &E, negated: bool) -> Result<Expr> {
        let low = match low {
            E::Prefixed { prefix, value: low } if prefix.value.eq_ignore_ascii_case("symmetric") => low,
            _ => return self.apply(Op::Between { negated }, [value, low, high]),
        };
        let args = self.exprs([value, low, high])?;
        let is_between = if args.iter().all(|arg| can_be_repeated(arg) && !arg.has_subquery()) {
            let swapped = vec![args[0].clone(), args[2].clone(), args[1].clone()];
            Expr::or([args, swapped].map(|args| Expr::new(Op::Between { negated: false }, args)))
        } else {
            let pieces = ["", " BETWEEN SYMMETRIC ", " AND ", ""].map(String::from).to_vec();
            written_as("operator", Function::UNKNOWN.with_role(Role::Operator), pieces, false, args)
        };
        Ok(if negated { is_between.negation() } else { is_between })
    }

    pub(super) fn in_list(&mut self, value: &E, list: &[E], negated: bool) -> Result<Expr> {
        if let [only] = list
            && let Some(query) = as_query(only)
        {
            return self.in_subquery(value, query, negated);
        }
        let args = self.exprs(std::iter::once(value).chain(list))?;
        Ok(if list.is_empty() { Expr::boolean(negated) } else { Expr::new(Op::In { negated }, args) })
    }

    /// MySQL's full-text search, whose columns the syntax tree holds as mere names.
    pub(super) fn match_against(
        &mut self,
        columns: &[ast::ObjectName],
        sought: &ast::ValueWithSpan,
        modifier: Option<&ast::SearchModifier>,
    ) -> Result<Expr> {
        let mut args = Vec::new();
        let mut pieces = Vec::new();
        for column in columns {
            pieces.push(if args.is_empty() { "MATCH (" } else { ", " }.to_owned());
            args.push(self.column(&column.0.iter().filter_map(|part| part.as_ident().cloned()).collect::<Vec<_>>())?);
        }
        args.push(self.value(sought));
        pieces.push(") AGAINST (".into());
        pieces.push(modifier.map_or(")".into(), |modifier| format!(" {modifier})")));
        Ok(written_as("match", Function::UNKNOWN.with_role(Role::Operator), pieces, true, args))
    }
}
