//! The columns on which a scan can prune, and how its filters bound each.

use std::fmt;

use super::wrapper::{period_of, wrappings};
use crate::bind::declared_expression;
use crate::catalog::{Catalog, Family, LayoutKind, Name};
use crate::dialect::{Dialect, Wrapping};
use crate::plan::{Bounds, Column, Expr, Op, Origin, Scan};

/// One part of one layout, in terms of a scan's columns.
struct Key {
    kind: LayoutKind,
    name: Name,
    /// `None` if the scan does not read it.
    column: Option<Column>,
    /// Whether the layout is on an expression, and then that expression if the scan reads what it needs.
    expression: Option<Option<Expr>>,
    hashed: bool,
    /// Whether a filter on it alone prunes. A later part of an index helps only beside the earlier ones.
    stands_alone: bool,
    dialect: Dialect,
}

/// The declared layouts of one scan's table.
pub struct Keys<'a> {
    scan: &'a Scan,
    keys: Vec<Key>,
}

/// How a scan's filters bound one column that prunes.
#[derive(Clone, Debug)]
pub struct KeyBounds {
    pub kind: LayoutKind,
    pub column: Name,
    pub bounds: Bounds,
    /// The expression that is bounded, where the column itself is not.
    pub through: Option<Expr>,
    /// Some filter of the scan reads the column, whether or not that bounds it.
    pub is_filtered: bool,
}

impl<'a> Keys<'a> {
    /// `dialect` is the query's.
    pub fn of(scan: &'a Scan, catalog: &Catalog, dialect: Dialect) -> Self {
        let mut keys = Vec::new();
        for layout in catalog.layouts(&scan.table.path) {
            // DDL shows its dialect more plainly than a query does.
            let dialect = layout.dialect.filter(|own| *own != Dialect::Generic).unwrap_or(dialect);
            for (position, part) in layout.parts.iter().enumerate() {
                let is_it = |at: usize| {
                    let own = &scan.table.columns[at].name;
                    *own == part.column || is_ingestion_time(own) && is_ingestion_time(&part.column)
                };
                let read = scan.columns.iter().filter(|(at, _)| is_it(*at)).map(|(_, column)| column);
                let is_filtered = |column: &&Column| scan.filters.iter().any(|one| one.columns().contains(column));
                keys.push(Key {
                    kind: layout.kind,
                    name: part.column.clone(),
                    column: read.max_by_key(is_filtered).cloned(),
                    expression: part.expression.as_ref().map(|own| declared_expression(own, scan, catalog)),
                    hashed: part.hashed,
                    stands_alone: position == 0 || matches!(layout.kind, LayoutKind::Partition | LayoutKind::Cluster),
                    dialect,
                });
            }
        }
        keys.sort_by_key(|key| key.kind);
        Self { scan, keys }
    }

    /// Whether nothing is declared of the table's layout.
    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    /// The layout that a comparison of `operand` with a constant prunes on.
    pub fn pruned_by(&self, operand: &Expr) -> Option<LayoutKind> {
        self.keys.iter().find(|key| key.accepts(operand)).map(|key| key.kind)
    }

    /// One for each column that prunes by itself, under its layout that prunes most.
    pub fn bounds(&self) -> Vec<KeyBounds> {
        let mut all: Vec<KeyBounds> = Vec::new();
        for found in self.keys.iter().filter(|key| key.stands_alone).map(|key| key.bounds(self.scan)) {
            match all.iter_mut().find(|earlier| earlier.column == found.column) {
                None => all.push(found),
                Some(earlier) if earlier.kind == found.kind && !earlier.bounds.is_bounded() => *earlier = found,
                Some(_) => {}
            }
        }
        all
    }
}

/// BigQuery's two names for the time at which a row was loaded.
fn is_ingestion_time(name: &Name) -> bool {
    name.is("_partitiontime") || name.is("_partitiondate")
}

impl Key {
    /// Whether a comparison of `operand` with a constant prunes on this key.
    fn accepts(&self, operand: &Expr) -> bool {
        let Some(column) = &self.column else { return false };
        if let Some(Some(declared)) = &self.expression
            && is_same_but_for_casts(declared, operand)
        {
            return true;
        }
        let maps_column = self.kind != LayoutKind::Index && self.dialect.maps_column_to_declared_expression();
        if **operand.columns() != [column.clone()] || self.expression.is_some() && !maps_column {
            return false;
        }
        let is_passed = |wrapping: Wrapping| match self.kind {
            // Iceberg's `days(ts)` is no value of the column, so a filter cannot be evaluated on it.
            LayoutKind::Partition if self.expression.is_none() || !self.dialect.tests_each_partition_value() => {
                self.dialect.prunes_partitions_through(wrapping)
            }
            _ => self.dialect.sees_through(wrapping),
        };
        let layers = wrappings(operand);
        !operand.is_volatile() && (layers.is_empty() || !self.hashed) && layers.into_iter().all(is_passed)
    }

    fn bounds(&self, scan: &Scan) -> KeyBounds {
        let usable = |bounds: Bounds| if self.hashed && !bounds.listed { Bounds::default() } else { bounds };
        let mut bounds = usable(scan.bounds(&|operand| self.accepts(operand)));
        let of_column = usable(scan.bounds(&|operand| operand.as_column().is_some() && self.accepts(operand)));
        let mut through = None;
        if bounds.is_bounded() && !of_column.is_bounded() {
            let is_wrapper = |part: &Expr| part.as_column().is_none() && self.accepts(part);
            let mut operands = scan.filters.iter().flat_map(|filter| compared_operands(&filter.expr));
            through = operands.find(|operand| is_wrapper(operand)).cloned();
        }
        let is_ours = |column: &Column| self.column.as_ref() == Some(column);
        if !bounds.is_bounded() && scan.dynamic_filters.iter().any(|(column, _)| is_ours(column)) {
            bounds = Bounds { below: true, above: true, listed: true, at_run_time: true, or_null: false };
        }
        let mut stated = scan.filters.iter().filter(|filter| filter.origin != Origin::NotNull);
        let is_filtered = stated.any(|filter| filter.columns().iter().any(is_ours));
        KeyBounds { kind: self.kind, column: self.name.clone(), bounds, through, is_filtered }
    }
}

/// The operands of the comparisons in a condition.
fn compared_operands(condition: &Expr) -> Vec<&Expr> {
    match condition.op() {
        Op::And | Op::Or | Op::Not => condition.args().iter().flat_map(compared_operands).collect(),
        _ => condition.args().iter().collect(),
    }
}

/// PostgreSQL prints an index on `lower(mail)` as `lower((mail)::text)`, and one on `ts::date` as `date(ts)`.
fn is_same_but_for_casts(declared: &Expr, operand: &Expr) -> bool {
    let declared = without_idle_cast(declared);
    let operand = without_idle_cast(operand);
    let is_same_operation = match (declared.op(), operand.op()) {
        _ if period_of(declared).is_some() => {
            period_of(declared) == period_of(operand) && declared.ty() == operand.ty()
        }
        (Op::Cast { .. }, Op::Cast { .. }) => declared.ty() == operand.ty(),
        _ => false,
    };
    (is_same_operation || declared.op() == operand.op())
        && declared.args().len() == operand.args().len()
        && declared.args().iter().zip(operand.args()).all(|(ours, theirs)| is_same_but_for_casts(ours, theirs))
}

fn without_idle_cast(expr: &Expr) -> &Expr {
    let may_be_text = |value: &Expr| value.ty().family().is_none_or(|family| family == Family::Text);
    match (expr.op(), expr.args()) {
        (Op::Cast { .. }, [inner]) if expr.ty().family() == Some(Family::Text) && may_be_text(inner) => {
            without_idle_cast(inner)
        }
        _ => expr,
    }
}

/// Completes "the column is ...".
impl fmt::Display for KeyBounds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Bounds { below, above, listed, at_run_time, .. } = self.bounds;
        match (&self.through, below, above) {
            (_, false, false) if self.is_filtered => return f.write_str("filtered, but not bounded"),
            (_, false, false) => return f.write_str("not bounded"),
            (Some(wrapper), ..) => write!(f, "bounded through {wrapper}")?,
            _ if listed => f.write_str("bounded to a set of values")?,
            (_, true, true) => f.write_str("bounded on both sides")?,
            (_, true, false) => f.write_str("bounded from below")?,
            (_, false, true) => f.write_str("bounded from above")?,
        }
        if at_run_time { f.write_str(", but only at run time, which not every engine prunes on") } else { Ok(()) }
    }
}
