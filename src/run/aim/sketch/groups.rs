//! Operators whose row depends on several rows of their input.

use super::Sketcher;
use crate::dialect::Role;
use crate::plan::{Aggregate, Comparison, Expr, Limit, Op, Operator, Plan, SortKey, WindowCall};
use crate::run::term::{Operation, Term};
use crate::sql::Helper;

/// No more rows than this are made to fill a LIMIT.
const MOST_LIMITED: usize = 100;

/// Rows that share their keys, in their order.
pub(super) struct Peers {
    /// For each row, the terms of the expressions that were asked for.
    rows: Vec<Vec<Term>>,
    /// The one whose columns `values` holds.
    own: usize,
}

impl Sketcher<'_, '_> {
    /// How many rows to make for a group.
    pub(super) fn copies(&mut self, node: &Plan) -> usize {
        let percent = if self.holds_twist(node) { 60 } else { 30 };
        if self.may_add(percent) { 2 + usize::from(self.chance(25)) } else { 1 }
    }

    /// Likewise, for a group that is counted or ranked: at times about as many as the query compares a count with.
    fn counted_copies(&mut self, node: &Plan) -> usize {
        let is_twisted = self.holds_twist(node) || self.twist.condition.is_some();
        match self.rng.choice(&self.guide.counts) {
            Some(&count)
                if self.may_add(if count > 20 {
                    10
                } else if is_twisted {
                    50
                } else {
                    35
                }) =>
            {
                count + self.rng.usize(..=1)
            }
            _ => self.copies(node),
        }
    }

    /// Drafts rows of `input` with equal keys. One of them is the sketch's own, and mostly the only one with the twist.
    pub(super) fn ordered_rows(
        &mut self,
        input: &Plan,
        keys: &[Expr],
        order: &[SortKey],
        count: usize,
        wanted: &[Expr],
    ) -> Peers {
        let twists_all = self.chance(25);
        let mut first_keys = Vec::new();
        let mut rows = Vec::new();
        let mut sort_values = Vec::new();
        for at in 0..count {
            let mut draft_row = |sketcher: &mut Self| {
                sketcher.row_of(input);
                let own_keys: Vec<Term> = keys.iter().map(|key| sketcher.term(key)).collect();
                sketcher.draft.demand_alike(&first_keys, &own_keys);
                first_keys = own_keys;
                sort_values.extend(order.first().map(|key| sketcher.term(&key.expr)));
                rows.push(wanted.iter().map(|expr| sketcher.term(expr)).collect());
            };
            if at + 1 == count || twists_all { draft_row(self) } else { self.without_twist(draft_row) }
        }
        let is_last = count > 3 || self.chance(50);
        if let (Some(key), Some((own, others))) = (order.first(), sort_values.split_last())
            && self.chance(85)
        {
            let comparison = if is_last == key.descending { Comparison::Less } else { Comparison::Greater };
            for other in others {
                self.draft.demand(own.clone().compare(comparison, other.clone()), Some(true));
            }
        }
        if !is_last {
            rows.reverse();
        }
        Peers { rows, own: if is_last { count.saturating_sub(1) } else { 0 } }
    }

    pub(super) fn group(&mut self, node: &Plan, aggregate: &Aggregate) {
        let is_counted = aggregate.calls.iter().any(|call| call.expr.has_role(Role::Count));
        let is_of_nothing = aggregate.is_global() && !self.holds_twist(node.input()) && self.chance(8);
        let count = match (is_of_nothing, is_counted) {
            (true, _) => 0,
            (_, true) => self.counted_copies(node),
            _ => self.copies(node),
        };
        let set = aggregate.sets.as_ref().and_then(|sets| self.rng.choice(sets));
        let is_grouped = |at: &usize| set.is_none_or(|set| set.contains(at));
        let keys: Vec<Expr> =
            (0..aggregate.keys.len()).filter(is_grouped).map(|at| aggregate.keys[at].expr.clone()).collect();
        let calls = aggregate.calls.iter().map(|call| operand(&call.expr));
        let wanted: Vec<Expr> = aggregate.keys.iter().map(|key| key.expr.clone()).chain(calls).collect();
        let peers = self.ordered_rows(node.input(), &keys, &[], count, &wanted);
        for (at, key) in aggregate.keys.iter().enumerate() {
            let value = if is_grouped(&at) { peers.rows[peers.own][at].clone() } else { Term::NULL };
            self.values.insert(key.column.clone(), value);
        }
        for (call, at) in aggregate.calls.iter().zip(aggregate.keys.len()..) {
            let value = self.summary(&call.expr, &peers, at);
            self.values.insert(call.column.clone(), value);
        }
    }

    /// The first call's partition and order stand for all.
    pub(super) fn window(&mut self, node: &Plan, calls: &[WindowCall]) {
        let leader = &calls[self.rng.usize(..calls.len())];
        let count = if leader.order.is_empty() { self.copies(node) } else { self.counted_copies(node) };
        let wanted: Vec<Expr> = calls.iter().map(|call| operand(&call.function)).collect();
        let peers = self.ordered_rows(node.input(), &leader.partition, &leader.order, count, &wanted);
        for (at, call) in calls.iter().enumerate() {
            let value = self.summary(&call.function, &peers, at);
            self.values.insert(call.column.clone(), value);
        }
    }

    pub(super) fn limit(&mut self, node: &Plan, limit: &Limit) {
        let number =
            |expr: &Option<Expr>| expr.as_ref().and_then(Expr::as_integer).and_then(|n| usize::try_from(n).ok());
        let skipped = number(&limit.offset).unwrap_or(0);
        let end = skipped.saturating_add(number(&limit.count).unwrap_or(0));
        // The LIMIT at the top matters only if the plans differ there, and filling it is slow.
        let is_site = self.holds_twist(node) && !self.holds_twist(node.input());
        let percent = match (node.is(&self.guide.plan), end) {
            _ if is_site => 50,
            (true, 6..) => 1,
            (_, 21..) => 10,
            _ => 45,
        };
        let count = if end <= MOST_LIMITED && self.may_add(percent) { end + 1 } else { skipped.min(MOST_LIMITED) + 1 };
        let order = match node.input().operator() {
            Operator::Sort(keys) => keys.as_slice(),
            _ => &[],
        };
        let repeat_percent = self.repeat_percent;
        if count > 3 {
            self.repeat_percent = 0;
        }
        self.ordered_rows(node.input(), &[], order, count, &[]);
        self.repeat_percent = repeat_percent;
    }

    /// What an aggregate or window function gives, roughly. Its operand is the peers' term at `at`.
    fn summary(&mut self, call: &Expr, peers: &Peers, at: usize) -> Term {
        let operands: Vec<Term> = peers.rows.iter().map(|row| row[at].clone()).collect();
        let count = Term::integer(operands.len());
        let extreme = |is_greatest| Operation::Helper(Helper::Extreme { is_greatest, skips_nulls: true });
        match call.role() {
            Some(Role::Count) => count,
            Some(Role::RowNumber | Role::Rank | Role::DenseRank) => Term::integer(peers.own + 1),
            Some(Role::Grouping) => Term::integer(0),
            _ if operands.is_empty() => Term::NULL,
            Some(Role::Sum) => self.draft.term(Operation::Sum, operands),
            Some(Role::Avg) => {
                let divide = Helper::Divide { truncates: false, places: None, zero_gives_null: true };
                let sum = self.draft.term(Operation::Sum, operands);
                self.draft.term(Operation::Helper(divide), vec![sum, count])
            }
            Some(Role::Min) => self.draft.term(extreme(false), operands),
            Some(Role::Max) => self.draft.term(extreme(true), operands),
            // Most other aggregates of numbers measure how far they are apart.
            _ if call.function().is_some_and(|function| function.is_aggregate()) && !call.ty().is_exact_number() => {
                self.draft.term(Operation::Spread, operands)
            }
            // Such as lag(), which gives another row's value.
            _ => operands[(peers.own + 1) % operands.len()].clone(),
        }
    }
}

/// What a call aggregates, with NULL for the rows that its FILTER leaves out.
fn operand(call: &Expr) -> Expr {
    match (call.op(), call.args()) {
        (Op::Call(own), [rest @ .., condition]) if own.filtered => {
            Expr::new(Op::Case, vec![condition.clone(), rest.first().cloned().unwrap_or_else(|| Expr::integer(1))])
        }
        (_, [first, ..]) => first.clone(),
        (_, []) => Expr::null(),
    }
}
