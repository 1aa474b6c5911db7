//! Functional dependencies: which columns have one value among the rows that agree on others.

use super::operator::*;
use super::{Column, ColumnSet, Conjunct, Expr, Plan};

/// Rows that agree on all of `from` agree on all of `to`. NULL agrees with NULL.
struct Dependency {
    from: Vec<Column>,
    to: Vec<Column>,
    /// It still holds when an outer join adds rows in which all these columns are NULL.
    survives_padding: bool,
}

impl Plan {
    /// The columns on which two rows agree whenever they agree on all of `keys`.
    pub fn determined_by(&self, keys: &[Expr]) -> ColumnSet {
        let mut known: ColumnSet = keys.iter().filter_map(Expr::as_column).cloned().collect();
        let mut unused = self.dependencies();
        while let Some(at) = unused.iter().position(|one| one.from.iter().all(|column| known.contains(column))) {
            known = known.union(&unused.swap_remove(at).to.into());
        }
        known.intersection(self.outputs())
    }

    /// Some are about columns that a select list has since dropped, and still link the others.
    fn dependencies(&self) -> Vec<Dependency> {
        match self.operator() {
            Operator::Scan(scan) => self.keys_of_table(scan).into_iter().chain(equalities(&scan.filters)).collect(),
            Operator::Filter(conjuncts) => {
                self.input().dependencies().into_iter().chain(equalities(conjuncts)).collect()
            }
            Operator::Project(project) => self.dependencies_through(&project.items),
            Operator::Join(join) => self.dependencies_of_join(join),
            Operator::Aggregate(aggregate) if aggregate.sets.is_none() => {
                let mut found = self.dependencies_through(&aggregate.keys);
                let from = aggregate.keys.iter().map(|key| key.column.clone()).collect();
                found.push(Dependency { from, to: self.outputs().to_vec(), survives_padding: false });
                found
            }
            Operator::Window(calls) => {
                self.input().dependencies().into_iter().chain(calls.iter().filter_map(of_whole_partition)).collect()
            }
            Operator::Sort(_) | Operator::Limit(_) | Operator::DistinctOn(_) => self.input().dependencies(),
            Operator::With(_) => self.side(Side::Right).dependencies(),
            _ => Vec::new(),
        }
    }

    /// A UNIQUE key that allows NULL determines nothing, since many rows can have it.
    fn keys_of_table(&self, scan: &Scan) -> Vec<Dependency> {
        let column_at = |at: &usize| {
            let (_, column) = scan.columns.iter().find(|(own, _)| own == at)?;
            if self.is_never_null(column) { Some(column.clone()) } else { None }
        };
        let keys = scan.table.keys.iter().filter_map(|key| key.iter().map(column_at).collect());
        keys.map(|from| Dependency { from, to: self.outputs().to_vec(), survives_padding: true }).collect()
    }

    fn dependencies_through(&self, items: &[Item]) -> Vec<Dependency> {
        let computed = || items.iter().filter(|item| !item.passes());
        // A rule can give a column a new value under its old id.
        if computed().any(|item| self.input().outputs().contains(&item.column)) {
            return Vec::new();
        }
        let mut found = self.input().dependencies();
        for item in computed() {
            if let Some(source) = item.expr.as_column() {
                found.extend(both_ways(source, &item.column));
            } else if is_function_of_its_columns(&item.expr) {
                let from = item.expr.columns().to_vec();
                found.push(Dependency { from, to: vec![item.column.clone()], survives_padding: false });
            }
        }
        found
    }

    fn dependencies_of_join(&self, join: &Join) -> Vec<Dependency> {
        let mut found = Vec::new();
        for side in Side::BOTH.into_iter().filter(|&side| join.kind.outputs(side)) {
            if side == Side::Right && self.is_dependent() {
                return found;
            }
            let own = self.side(side).dependencies().into_iter();
            found.extend(own.filter(|dependency| dependency.survives_padding || !join.kind.pads(side)));
        }
        if join.kind == JoinKind::Inner {
            found.extend(equalities(&join.on));
        }
        // With at most one match, the values that a row is matched on decide which that is.
        for side in Side::BOTH.into_iter().filter(|&side| join.kind.outputs(side) && !join.kind.preserves(side)) {
            let other = self.side(side.other()).outputs();
            if join.kind.outputs(side.other())
                && join.on.iter().all(|conjunct| is_function_of_its_columns(&conjunct.expr))
                && self.has_at_most_one_match_in(side)
            {
                let read = join.on.iter().flat_map(|conjunct| conjunct.columns().iter());
                let from = read.filter(|column| other.contains(column)).cloned().collect();
                found.push(Dependency { from, to: self.side(side).outputs().to_vec(), survives_padding: false });
            }
        }
        found
    }
}

/// An aggregate with no order and no frame has one value for each partition.
fn of_whole_partition(call: &WindowCall) -> Option<Dependency> {
    let is_aggregate = call.function.function().is_some_and(|function| function.is_aggregate());
    if !is_aggregate || !call.order.is_empty() || call.frame.is_some() || call.function.is_volatile() {
        return None;
    }
    let from = call.partition.iter().map(|key| key.as_column().cloned()).collect::<Option<_>>()?;
    Some(Dependency { from, to: vec![call.column.clone()], survives_padding: false })
}

/// Whether equal operands must give it equal values.
fn is_function_of_its_columns(expr: &Expr) -> bool {
    let is_plain = |column: &Column| column.ty.equal_values_are_identical().is_enough() && !column.is_rest();
    !expr.is_volatile() && !expr.has_subquery() && expr.columns().iter().all(is_plain)
}

fn both_ways(first: &Column, second: &Column) -> [Dependency; 2] {
    let one_way = |from: &Column, to: &Column| Dependency {
        from: vec![from.clone()],
        to: vec![to.clone()],
        survives_padding: true,
    };
    [one_way(first, second), one_way(second, first)]
}

fn equalities(conjuncts: &[Conjunct]) -> Vec<Dependency> {
    let mut found = Vec::new();
    for (left, right) in conjuncts.iter().filter_map(|conjunct| conjunct.expr.as_equality()) {
        if let (Some(first), Some(second)) = (left.as_column(), right.as_column())
            && first.ty.compares_losslessly_with(second.ty).is_enough()
        {
            found.extend(both_ways(first, second));
        }
        for (operand, value) in [(left, right), (right, left)] {
            if let Some(column) = operand.as_column()
                && value.is_constant()
                && value.singles_out(operand).is_enough()
            {
                found.push(Dependency { from: Vec::new(), to: vec![column.clone()], survives_padding: false });
            }
        }
    }
    found
}
