use std::rc::Rc;

use crate::rules::Above;
use crate::rules::prelude::*;

rule! {
    /// Removes the columns that nothing reads, all at once, so that each scan lists the ones it needs. A column store
    /// never touches the others.
    ///
    /// # Sound when
    /// No operator reads the column. DISTINCT, GROUP BY and set operations other than UNION ALL read all their keys.
    ///
    /// # Otherwise
    /// Dropping `b` from `SELECT DISTINCT a, b` would merge the rows that differ only in `b`.
    "prune-columns", Prune
}

fn apply(site: &Site) -> Option<Firing> {
    let Above::Result(result) = site.above else { return None };
    let mut pruner = Pruner { needed: ColumnMarks::default(), scans: Vec::new() };
    pruner.needed.extend(result);
    let plan = pruner.prune(site.node);
    if plan.is(site.node) {
        return None;
    }
    pruner.scans.reverse();
    let why = match pruner.scans.is_empty() {
        true => "Nothing reads some of the columns computed here, so they are dropped.".into(),
        false => phrase!("The query needs only some columns, so the scans skip the rest: {}.", and_list(&pruner.scans)),
    };
    Some(Firing::new(plan, Vec::new(), "only the columns that are read".into(), why))
}

struct Pruner {
    /// Grows on the way down: whatever reads a column is pruned before whatever supplies it.
    needed: ColumnMarks,
    scans: Vec<String>,
}

impl Pruner {
    fn prune(&mut self, plan: &Plan) -> Plan {
        let node = match self.without_unneeded(plan) {
            Some(Operator::Window(calls)) if calls.is_empty() => return self.prune(plan.input()),
            Some(operator) => plan.with_operator(operator),
            None => plan.clone(),
        };
        node.for_each_column_read(|column| self.needed.extend([column]));
        self.needed.extend(node.subqueries().iter().flat_map(|subquery| &subquery.columns));
        let mut children: Vec<Plan> = node.children().cloned().collect();
        children.iter_mut().rev().for_each(|child| *child = self.prune(child));
        if children.iter().zip(node.children()).all(|(new, old)| new.is(old)) {
            node
        } else {
            node.with_children(children)
        }
    }

    /// The operator without its unneeded columns, if it has any.
    fn without_unneeded(&mut self, plan: &Plan) -> Option<Operator> {
        fn fewer<T: Clone>(all: &[T], keep: impl Fn(&T) -> bool) -> Option<Vec<T>> {
            (!all.iter().all(&keep)).then(|| all.iter().filter(|one| keep(one)).cloned().collect())
        }
        let is_needed = |column: &Column| self.needed.contains(column);
        Some(match plan.operator() {
            Operator::Scan(scan) => {
                let is_read = |column: &Column| {
                    is_needed(column) || scan.filters.iter().any(|filter| filter.columns().contains(column))
                };
                if scan.columns.iter().any(|(_, column)| column.is_rest() && is_read(column)) {
                    return None;
                }
                let columns = fewer(&scan.columns, |(_, column)| is_read(column))?;
                self.scans.push(match (scan.table.declared, columns.len()) {
                    (true, count) => phrase!("{} reads {count} of {}", scan.title(), scan.table.columns.len()),
                    (false, 1) => phrase!("{} reads 1 column", scan.title()),
                    (false, count) => phrase!("{} reads {count} columns", scan.title()),
                });
                Operator::Scan(Scan { columns: columns.into(), pruned: true, ..scan.clone() })
            }
            Operator::Project(project) => {
                let makes_rows = |item: &Item| item.expr.is_volatile() && item.expr.set_returning_part().is_some();
                Operator::Project(Project {
                    items: fewer(&project.items, |item| is_needed(&item.column) || makes_rows(item))?,
                    boundary: project.boundary.clone(),
                })
            }
            Operator::Aggregate(aggregate) => Operator::Aggregate(Aggregate {
                calls: fewer(&aggregate.calls, |call| is_needed(&call.column))?,
                ..aggregate.clone()
            }),
            Operator::Window(calls) => Operator::Window(fewer(calls, |call| is_needed(&call.column))?),
            Operator::SetOperation(set) if !set.compares_rows() && set.is_paired() => {
                let columns = fewer(&set.columns, is_needed)?;
                let kept = |branch: &Vec<Column>| {
                    branch
                        .iter()
                        .zip(&set.columns)
                        .filter(|(_, ours)| is_needed(ours))
                        .map(|(theirs, _)| theirs.clone())
                        .collect()
                };
                Operator::SetOperation(SetOperation {
                    columns,
                    branches: Rc::new(set.branches.iter().map(kept).collect()),
                    ..set.clone()
                })
            }
            _ => return None,
        })
    }
}
