//! Filters that reach a scan, but hide the column that would have let it skip rows.

use std::fmt;

use super::keys::Keys;
use super::wrapper::{wrappers, wrappings};
use crate::catalog::{Catalog, LayoutKind, Name};
use crate::dialect::Dialect;
use crate::plan::{Column, Conjunct, Expr, Origin, Plan, Scan};

#[derive(Clone, Debug)]
pub struct Wrapped {
    pub table: Name,
    pub filter: Conjunct,
    /// The column with what is around it.
    pub wrapper: Expr,
    pub column: Column,
    /// What the bare column is declared to prune on.
    pub layout: Option<LayoutKind>,
    /// Nothing is declared of the table, and the engine would prune if it were partitioned by the column.
    pub prunes_if_partitioned: bool,
}

pub fn wrapped_columns(plan: &Plan, catalog: &Catalog, dialect: Dialect) -> Vec<Wrapped> {
    let mut found = Vec::new();
    for scan in plan.scans() {
        let written = scan.filters.iter().filter(|filter| filter.origin == Origin::Written);
        let mut candidates = written.map(|filter| (filter, wrappers(&filter.expr))).peekable();
        while candidates.next_if(|(_, wrappers)| wrappers.is_empty()).is_some() {}
        if candidates.peek().is_none() {
            continue;
        }
        let keys = Keys::of(scan, catalog, dialect);
        for (filter, wrappers) in candidates {
            found.extend(wrappers.into_iter().find_map(|wrapper| judge(scan, &keys, filter, wrapper, dialect)));
        }
    }
    found
}

/// `None` if the wrapper costs nothing.
fn judge(scan: &Scan, keys: &Keys, filter: &Conjunct, wrapper: &Expr, dialect: Dialect) -> Option<Wrapped> {
    let column = wrapper.columns().first()?;
    if !scan.columns.iter().any(|(_, own)| own == column) {
        return None;
    }
    let bare = Expr::from(column);
    let layout = keys.pruned_by(&bare);
    let layers = wrappings(wrapper);
    let prunes_if_partitioned = layers.iter().all(|&wrapping| dialect.prunes_partitions_through(wrapping));
    // With no least and greatest values, only a layout could have used the bare column.
    let needs_layout = !dialect.prunes_on_every_column();
    let bare_is_no_better = layout.is_none() && needs_layout && (!keys.is_empty() || prunes_if_partitioned);
    let bounds = scan.bounds(&|operand| *operand == bare);
    if keys.pruned_by(wrapper).is_some()
        || layout.is_none() && layers.iter().all(|&wrapping| dialect.sees_through(wrapping))
        || bare_is_no_better
        || bounds.below && bounds.above
    {
        return None;
    }
    Some(Wrapped {
        table: scan.table.name().clone(),
        filter: filter.clone(),
        wrapper: wrapper.clone(),
        column: column.clone(),
        layout,
        prunes_if_partitioned: prunes_if_partitioned && keys.is_empty() && !scan.table.declared,
    })
}

impl fmt::Display for Wrapped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { table, filter, wrapper, column, .. } = self;
        write!(f, "{filter} reaches {table}, but wrapped in {wrapper}, where it is unlikely to prune")?;
        let name = &column.name;
        match self.layout {
            Some(LayoutKind::Partition) => write!(f, ": the table is partitioned by {name} itself."),
            Some(LayoutKind::Cluster) => write!(f, ": the table is clustered by {name} itself."),
            Some(LayoutKind::Sort) => write!(f, ": the table is sorted by {name} itself."),
            Some(LayoutKind::Index) => write!(f, ": the index is on {name} itself."),
            None if self.prunes_if_partitioned => {
                write!(f, " unless {name} is a partition column: statistics describe the bare column.")
            }
            None => f.write_str(": statistics and indexes describe the bare column."),
        }
    }
}
