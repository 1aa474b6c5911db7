//! The declaration that would allow a move, where a table could make one.

use std::sync::Arc;

use crate::catalog::Table;
use crate::plan::{Column, Expr, Operator, Plan, Scan, Side, and_list};

/// A column of a table.
#[derive(Clone, Copy)]
pub struct StoredColumn<'a> {
    pub scan: &'a Scan,
    position: usize,
}

impl<'a> StoredColumn<'a> {
    /// Where a column is read from, if it comes up unchanged and no outer join can pad it on the way.
    pub fn of(plan: &'a Plan, column: &Column) -> Option<Self> {
        match plan.operator() {
            Operator::Scan(scan) => Some(Self { scan, position: scan.position(column)? }),
            Operator::Project(project) => {
                let item = project.items.iter().find(|item| item.column == *column)?;
                Self::of(plan.input(), item.expr.as_column()?)
            }
            Operator::Aggregate(aggregate) => {
                let key = aggregate.keys_in_every_set().find(|key| key.column == *column)?;
                Self::of(plan.input(), key.expr.as_column()?)
            }
            Operator::Join(join) => {
                let side = plan.side_holding(column)?;
                if join.kind.pads(side) { None } else { Self::of(plan.side(side), column) }
            }
            Operator::Filter(_) | Operator::Sort(_) | Operator::Limit(_) | Operator::Window(_) => {
                Self::of(plan.input(), column)
            }
            _ => None,
        }
    }

    /// As the schema would name it.
    fn name(self) -> String {
        format!("{}.{}", self.scan.table.name(), self.scan.table.columns[self.position].name)
    }
}

/// Says that NOT NULL on these columns would `outcome`, or why one that is declared does not.
pub fn not_null_help(columns: &[StoredColumn], outcome: &str) -> String {
    for column in columns {
        if let Some(reason) = column.scan.table.why_nullable(column.position) {
            return format!("{} is declared NOT NULL or a primary key, but {reason}.", column.name());
        }
    }
    let mut names: Vec<String> = Vec::new();
    for name in columns.iter().map(|column| column.name()) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    format!("NOT NULL on {} would {outcome}.", and_list(names))
}

/// Names the key under which a row of the join's other input would match at most one row of `side`, if there is one.
pub fn key_help(join: &Plan, side: Side) -> Option<String> {
    let input = join.side(side);
    let equalities = join.conjuncts().filter(|conjunct| conjunct.expr.as_equality().is_some());
    let joined = equalities.filter_map(|conjunct| join.key_pair(&conjunct.expr)).map(|pair| pair[side as usize]);
    let stored: Vec<StoredColumn> =
        joined.filter_map(Expr::as_column).filter_map(|column| StoredColumn::of(input, column)).collect();
    let scan = stored.first()?.scan;
    let mut key: Vec<usize> = stored.iter().filter(|own| own.scan.id == scan.id).map(|own| own.position).collect();
    key.sort_unstable();
    key.dedup();

    let mut table = Table::clone(&scan.table);
    table.keys.push(key.clone());
    let keyed = Scan { table: Arc::new(table), ..scan.clone() };
    if !join.with_side(side, with_scan(input, &keyed)).has_at_most_one_match_in(side) {
        return None;
    }
    let name = scan.table.name();
    let columns = key.iter().map(|&at| scan.table.columns[at].name.to_string()).collect::<Vec<_>>().join(", ");
    Some(match scan.table.why_no_key_within(&key) {
        Some(reason) => format!("{name} declares a key on the joined columns, but {reason}."),
        None => format!("A PRIMARY KEY or UNIQUE on {name} ({columns}) would allow it."),
    })
}

fn with_scan(plan: &Plan, scan: &Scan) -> Plan {
    match plan.as_scan() {
        Some(own) if own.id == scan.id => plan.with_operator(Operator::Scan(scan.clone())),
        _ => plan.with_inputs(plan.inputs().iter().map(|input| with_scan(input, scan)).collect()),
    }
}
