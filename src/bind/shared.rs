//! Large aliases that a select list reuses. Each is computed once, in a projection of its own: writing it out at every
//! use would double the expression with each alias of a chain.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use crate::plan::{Column, ColumnSet, Expr, Item, Plan};

/// An alias with more operators and operands than this is shared.
pub const LARGEST_COPIED: usize = 100;

/// Each may read the ones before it.
#[derive(Default)]
pub struct Shared(Vec<Item>);

impl Shared {
    pub fn add(&mut self, item: Item) {
        self.0.push(item);
    }

    pub fn defines(&self, column: &Column) -> bool {
        self.0.iter().any(|item| item.column == *column)
    }

    /// The columns that `expr` reads, itself or through shared aliases.
    pub fn read_through<'a>(&self, expr: &'a Expr) -> Cow<'a, ColumnSet> {
        let mut read = Cow::Borrowed(expr.columns());
        for item in self.0.iter().rev() {
            if read.contains(&item.column) {
                read = Cow::Owned(read.union(item.expr.columns()));
            }
        }
        read
    }

    /// `plan`, with the shared aliases that `readers` need and that it does not have.
    pub fn supplied<'a>(&self, mut plan: Plan, readers: impl IntoIterator<Item = &'a Expr>) -> Plan {
        if self.0.is_empty() {
            return plan;
        }
        let mut needed: FxHashSet<Column> = readers.into_iter().flat_map(|expr| expr.columns().to_vec()).collect();
        let mut missing = Vec::new();
        for item in self.0.iter().rev() {
            if needed.contains(&item.column) && !plan.outputs().contains(&item.column) {
                needed.extend(item.expr.columns().iter().cloned());
                missing.push(item.clone());
            }
        }
        for item in missing.into_iter().rev() {
            plan = plan.extended(vec![item]);
        }
        plan
    }

    /// Rewords the definitions behind the columns in `needed`, and those that these then need.
    pub fn reword(&mut self, mut needed: FxHashSet<Column>, mut change: impl FnMut(&Item) -> Expr) {
        for item in self.0.iter_mut().rev() {
            if needed.contains(&item.column) {
                item.expr = change(item);
                needed.extend(item.expr.columns().iter().cloned());
            }
        }
    }
}

/// The size of an expression when it is written out, with its subqueries.
pub fn weight(expr: &Expr) -> usize {
    let mut weight = expr.size();
    if expr.has_subquery() {
        expr.visit(&mut |part| {
            for node in part.as_subquery().into_iter().flat_map(|subquery| subquery.plan.nodes()) {
                node.operator().for_each_expr(|inner| weight = weight.saturating_add(inner.size()));
                // One that holds others counts as large, since each level may mention the next several times.
                weight = weight.saturating_add(LARGEST_COPIED * node.subqueries().len());
            }
        });
    }
    weight
}
