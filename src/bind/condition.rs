//! Conditions, each recorded with its exact place in the text.

use sqlparser::ast;
use sqlparser::keywords::Keyword;

use super::binder::{Binder, Result};
use crate::plan::{Clause, ConditionId, Conjunct, Expr, Op, Written};
use crate::source::{Extent, first_offset};

impl Binder<'_> {
    /// Binds a clause as a list of conjuncts, and records each as written.
    pub(super) fn condition(&mut self, condition: &ast::Expr, clause: Clause) -> Result<Vec<Conjunct>> {
        let whole = self.extent_of_clause(condition, clause);
        let mut conjuncts = Vec::new();
        for (term, extent) in self.source.extents.terms(condition, whole, &ast::BinaryOperator::And) {
            let parts_before = self.parts.len();
            let (picked, covered) =
                self.spanning(|binder| binder.for_each_picked(|binder| binder.expr_at(term, extent)))?;
            let expr = Expr::and(picked.into_iter().map(|(expr, _)| expr));
            let parts = self.parts.split_off(parts_before);
            let span = self.span(extent.map_or(covered, Extent::range));
            let text = self.source.tokens.one_line(&span);
            let id = self.record(Written { expr: expr.clone(), span, clause, text, parts });
            conjuncts.extend(expr.terms(&Op::And).iter().map(|term| Conjunct::written(term.clone(), id)));
        }
        Ok(conjuncts)
    }

    pub(super) fn record(&mut self, written: Written) -> ConditionId {
        self.conditions.push(written);
        ConditionId(self.conditions.len() - 1)
    }

    /// Where an operand of the expression being bound stands.
    pub(super) fn extent_of_operand(&self, operand: &ast::Expr) -> Option<Extent> {
        self.source.extents.operand_at(self.extent?, first_offset(operand)?)
    }

    fn extent_of_clause(&self, condition: &ast::Expr, clause: Clause) -> Option<Extent> {
        let keywords: &[Keyword] = match clause {
            Clause::Where => &[Keyword::WHERE, Keyword::PREWHERE],
            Clause::On => &[Keyword::ON, Keyword::MATCH_CONDITION],
            Clause::Having => &[Keyword::HAVING],
            Clause::Qualify => &[Keyword::QUALIFY],
        };
        let start = self.source.tokens.start_of_clause(first_offset(condition)?, keywords)?;
        self.source.extents.starting_at(start)
    }
}
