//! Turns a condition into demands, and an expression into a term.

use super::Sketcher;
use crate::plan::{Column, Comparison, Expr, Operator, Plan, Quantifier, Subquery, SubqueryKind};
use crate::run::term::{Operation, Simplified, Term};

/// A larger expression is not followed.
const MOST_PARTS: usize = 2_000;

impl Sketcher<'_, '_> {
    fn is_twist(&self, expr: &Expr) -> bool {
        self.twist.condition.as_ref() == Some(expr)
    }

    fn leads_to_twist(&self, expr: &Expr) -> bool {
        self.twist.exprs.contains(expr)
    }

    pub(super) fn demand(&mut self, condition: &Expr, truth: bool) {
        if condition.size() > MOST_PARTS {
            return;
        }
        let simplified = self.guide.simplified(condition);
        let is_twist = self.is_twist(condition);
        let truth = if is_twist && self.chance(55) { !truth } else { truth };
        match &*simplified {
            Simplified::Apply(Operation::Not, operands) => self.demand(&operands[0], !truth),
            Simplified::Apply(Operation::IsTrue, operands) => self.demand(&operands[0], truth),
            Simplified::Apply(operation @ (Operation::And | Operation::Or), operands) => {
                if truth == (*operation == Operation::And) {
                    operands.iter().for_each(|operand| self.demand(operand, truth));
                } else {
                    self.demand_one_of(operands, truth, is_twist);
                }
            }
            Simplified::Apply(Operation::Compare(_), operands) if is_twist => {
                let [left, right] = [0, 1].map(|at| self.term(&operands[at]));
                self.straddle(left, right);
            }
            Simplified::Leaf(leaf) if leaf.as_subquery().is_some_and(|one| one.kind != SubqueryKind::Scalar) => {
                self.demand_of_subquery(leaf, truth);
            }
            _ => {
                let term = self.plain_term(&simplified, condition);
                let is_null = is_twist && self.chance(15);
                self.draft.demand(term, if is_null { None } else { Some(truth) });
            }
        }
    }

    /// One operand settles an OR. Where the twist is concerned the others must not, so that it alone decides.
    fn demand_one_of(&mut self, operands: &[Expr], truth: bool, is_twist: bool) {
        let twisted = operands.iter().position(|operand| self.leads_to_twist(operand));
        let chosen = twisted.unwrap_or_else(|| self.rng.usize(..operands.len()));
        if (twisted.is_some() || is_twist) && operands.len() < 20 {
            for (_, other) in operands.iter().enumerate().filter(|(at, _)| *at != chosen) {
                if other.has_subquery() {
                    self.demand(other, !truth);
                } else {
                    let term = self.term(other);
                    self.draft.demand(term, Some(!truth));
                }
            }
        }
        self.demand(&operands[chosen], truth);
    }

    /// Puts two values at, just below or just above each other, or makes one of them NULL.
    fn straddle(&mut self, left: Term, right: Term) {
        let comparison = match self.rng.u8(..20) {
            0..9 => Comparison::Equal,
            9..13 => Comparison::Less,
            13..17 => Comparison::Greater,
            _ => return self.draft.demand(left.compare(Comparison::Equal, right), None),
        };
        self.draft.demand(left.compare(comparison, right), Some(true));
    }

    fn demand_of_subquery(&mut self, test: &Expr, truth: bool) {
        let Some(subquery) = test.as_subquery() else { return };
        let is_aimed_at = self.leads_to_twist(test);
        let ours: Vec<Term> = test.args().iter().map(|arg| self.term(arg)).collect();
        let (comparison, is_all) = match subquery.kind {
            SubqueryKind::Quantified(comparison, quantifier) => (comparison, quantifier == Quantifier::All),
            _ => (Comparison::Equal, false),
        };
        // One row settles it. Otherwise no row is needed, and any that is added must not settle it.
        let is_settled = truth != is_all;
        let is_inside = is_aimed_at && !self.is_twist(test);
        let rows = if is_settled || is_inside {
            1 + usize::from(self.may_add(if is_aimed_at { 30 } else { 8 }))
        } else {
            usize::from(!ours.is_empty() && self.may_add(if is_aimed_at { 70 } else { 20 }))
        };
        for _ in 0..rows {
            self.row_of(&subquery.plan);
            let theirs = self.values_of(&subquery.columns);
            for (ours, theirs) in ours.iter().cloned().zip(theirs) {
                if self.is_twist(test) && self.chance(50) {
                    self.straddle(ours, theirs);
                } else {
                    self.draft.demand(ours.compare(comparison, theirs), Some(if is_inside { !is_all } else { truth }));
                }
            }
        }
    }

    pub(super) fn term(&mut self, expr: &Expr) -> Term {
        if let Some(column) = expr.as_column() {
            return self.values.get(column).cloned().unwrap_or(Term::NULL);
        }
        if expr.size() > MOST_PARTS {
            return Term::NULL;
        }
        let simplified = self.guide.simplified(expr);
        let is_test = expr.as_subquery().is_some_and(|subquery| subquery.kind != SubqueryKind::Scalar);
        if is_test {
            let truth = self.leads_to_twist(expr) || self.chance(50);
            self.demand(expr, truth);
            return Term::integer(usize::from(truth));
        }
        // A condition in a select list, or inside a function.
        if self.is_twist(expr) {
            self.demand(expr, true);
            return self.without_twist(|sketcher| sketcher.plain_term(&simplified, expr));
        }
        self.plain_term(&simplified, expr)
    }

    fn plain_term(&mut self, simplified: &Simplified, whole: &Expr) -> Term {
        match simplified {
            Simplified::Constant(value) => Term::Constant(value.clone()),
            Simplified::Leaf(leaf) => match leaf.as_subquery() {
                Some(subquery) => self.scalar(subquery),
                None => self.term(leaf),
            },
            Simplified::Apply(Operation::Case, operands) if self.leads_to_twist(whole) => self.case_at_twist(operands),
            Simplified::Apply(operation, operands) => {
                let terms: Vec<Term> = operands.iter().map(|operand| self.term(operand)).collect();
                self.draft.term(*operation, terms)
            }
        }
    }

    /// Steers a CASE into the branch that holds the twist.
    fn case_at_twist(&mut self, operands: &[Expr]) -> Term {
        let twisted = operands.iter().position(|operand| self.leads_to_twist(operand)).unwrap_or(0) / 2;
        let mut terms = Vec::new();
        for (at, branch) in operands.chunks(2).enumerate() {
            if let [condition, _] = branch {
                if at <= twisted {
                    self.demand(condition, at == twisted);
                }
                terms.push(self.without_twist(|sketcher| sketcher.term(condition)));
            }
            terms.push(self.term(&branch[branch.len() - 1]));
        }
        self.draft.term(Operation::Case, terms)
    }

    /// Unless it sums up or limits its rows, a scalar subquery fails on a second row that passes its equalities.
    fn note_lookups(&mut self, plan: &Plan) {
        let gives_one_row = |node: &Plan| match node.operator() {
            Operator::Aggregate(aggregate) => aggregate.is_global(),
            operator => matches!(operator, Operator::Limit(_)),
        };
        if plan.nodes().any(gives_one_row) {
            return;
        }
        let equalities = plan.nodes().flat_map(Plan::conjuncts).filter_map(|conjunct| conjunct.expr.as_equality());
        let fixed: Vec<&Column> =
            equalities.flat_map(|(left, right)| [left, right]).filter_map(Expr::as_column).collect();
        let schema = self.draft.schema;
        for scan in plan.scans() {
            let Some(table) = schema.position_of(&scan.table) else { continue };
            let positions = fixed.iter().filter_map(|column| scan.position(column));
            let lookup =
                (table, positions.filter_map(|position| schema.tables[table].place_of(position)).collect::<Vec<_>>());
            if !lookup.1.is_empty() && !self.draft.lookups.contains(&lookup) {
                self.draft.lookups.push(lookup);
            }
        }
    }

    fn scalar(&mut self, subquery: &Subquery) -> Term {
        let plan = &subquery.plan;
        let is_twisted = self.holds_twist(plan);
        // It has one value for all rows, and more rows for it could be an error.
        let is_shared = plan.outer_columns().is_empty();
        if let Some(known) = self.scalars.get(&plan.address())
            && !is_twisted
        {
            return known.clone();
        }
        self.note_lookups(plan);
        self.row_of(plan);
        let value = self.values_of(&subquery.columns).pop().unwrap_or(Term::NULL);
        if is_shared {
            self.scalars.insert(plan.address(), value.clone());
        }
        value
    }
}
