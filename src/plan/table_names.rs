//! Names a part of a plan by the tables that it reads.

use std::fmt;

use smallvec::{SmallVec, smallvec};

use super::operator::*;
use super::{ColumnSet, Plan, and_list, phrase};
use crate::catalog::Name;

pub const MOST_TABLES_COUNTED: usize = 50;

/// A table, derived table or CTE in a sentence.
#[derive(Clone, Copy)]
pub struct TableName<'a> {
    /// Given where the alias alone would not tell it.
    table: Option<&'a Name>,
    alias: &'a Name,
}

type TableNames<'a> = SmallVec<[TableName<'a>; 8]>;

impl<'a> TableName<'a> {
    fn of(node: &'a Plan) -> Option<Self> {
        let bare = |alias| Some(Self { table: None, alias });
        match node.operator() {
            Operator::Scan(scan) => {
                let name = scan.table.name();
                if scan.alias.as_str().starts_with(name.as_str()) {
                    bare(&scan.alias)
                } else if *name == scan.alias {
                    bare(name)
                } else {
                    Some(Self { table: Some(name), alias: &scan.alias })
                }
            }
            Operator::CteRef(CteRef { alias, .. })
            | Operator::Unnest(Unnest { alias, .. })
            | Operator::Opaque(Opaque { alias, .. }) => bare(alias),
            _ => bare(&node.boundary()?.alias),
        }
    }

    fn reads_like(&self, other: &Self) -> bool {
        self.alias.spelled() == other.alias.spelled() && self.table.map(Name::spelled) == other.table.map(Name::spelled)
    }
}

impl fmt::Display for TableName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(table) = self.table {
            table.fmt(f)?;
            f.write_str(" ")?;
        }
        self.alias.fmt(f)
    }
}

impl Plan {
    /// "of orders and customers". Of an input with several tables, only the one that the condition reads is named.
    pub(super) fn joined_tables(&self) -> String {
        let read: ColumnSet = self.conjuncts().flat_map(|own| own.columns().iter().cloned()).take(20).collect();
        let [left, right] = Side::BOTH.map(|side| {
            let input = self.side(side);
            let mut names = input.table_names(Some(&read), 2);
            if names.is_empty() {
                names = input.table_names(None, 2);
            }
            if names.len() == 1 { names.pop() } else { None }
        });
        match (left, right) {
            (Some(left), Some(right)) => phrase!("of {left} and {right}"),
            (Some(only), None) | (None, Some(only)) => phrase!("with {only}"),
            (None, None) => phrase!("with {}", self.side(Side::Right).tables()),
        }
    }

    /// The names that `tables` lists, and also those of the tables that only decide which rows are returned.
    pub fn all_tables(&self) -> TableNames<'_> {
        let mut names = TableNames::new();
        let mut pending: SmallVec<[&Plan; 16]> = smallvec![self];
        while names.len() < MOST_TABLES_COUNTED
            && let Some(node) = pending.pop()
        {
            if node.boundary().is_some() || node.inputs().is_empty() {
                names.extend(TableName::of(node));
            } else {
                pending.extend(node.inputs().iter().rev());
            }
        }
        names
    }

    /// The tables, derived tables and CTEs whose rows this plan returns: "orders and customers".
    pub fn tables(&self) -> String {
        self.tables_holding(None)
    }

    /// As `tables`, for a claim about how many rows there are, which a grouping changes.
    pub fn rows_of_tables(&self) -> String {
        match self.operator() {
            _ if self.boundary().is_some() => self.tables(),
            Operator::Project(_) | Operator::Filter(_) | Operator::Sort(_) => self.input().rows_of_tables(),
            Operator::Aggregate(aggregate) if aggregate.distinct => format!("the distinct values of {}", self.tables()),
            Operator::Aggregate(_) => format!("the groups of {}", self.tables()),
            Operator::Scan(_) | Operator::CteRef(_) | Operator::Join(_) => self.tables(),
            _ => format!("what the query takes of {}", self.tables()),
        }
    }

    /// As `tables`, but only those that supply one of these columns, if any does.
    pub fn tables_holding(&self, columns: Option<&ColumnSet>) -> String {
        let mut names = self.table_names(columns, MOST_TABLES_COUNTED);
        if let ([first, second, third, ..], MOST_TABLES_COUNTED) = (names.as_slice(), names.len()) {
            return phrase!("{first}, {second}, {third} and many more");
        }
        names.dedup_by(|next, last| next.reads_like(last));
        match columns {
            Some(_) if names.is_empty() => self.tables(),
            None if names.is_empty() => "the literal rows".into(),
            _ => and_list(names),
        }
    }

    pub fn has_several_tables_holding(&self, columns: &ColumnSet) -> bool {
        self.table_names(Some(columns), 2).len() > 1
    }

    fn table_names(&self, columns: Option<&ColumnSet>, most: usize) -> TableNames<'_> {
        let mut names = TableNames::new();
        let mut pending: SmallVec<[&Plan; 16]> = smallvec![self];
        while names.len() < most
            && let Some(node) = pending.pop()
        {
            if columns.is_some_and(|columns| !columns.overlaps(node.outputs())) {
                continue;
            }
            match (TableName::of(node), node.operator()) {
                (Some(name), _) => names.push(name),
                (_, Operator::Join(join)) if !join.kind.outputs(Side::Right) => pending.push(node.input()),
                (_, Operator::With(_)) => pending.push(&node.inputs()[1]),
                _ => node.inputs().iter().rev().for_each(|input| pending.push(input)),
            }
        }
        names
    }
}
