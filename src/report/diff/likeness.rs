//! Digests by which parts of two queries are matched. They leave out aliases, and the order of what commutes.

use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::FxHashMap;

use crate::plan::*;

pub fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn sorted(digests: impl IntoIterator<Item = u64>) -> Vec<u64> {
    let mut sorted: Vec<u64> = digests.into_iter().collect();
    sorted.sort_unstable();
    sorted
}

/// Equal only for plans that give the same result. `None` if the plan has a part that we do not model.
pub fn of_query(plan: &Plan, columns: &[Column]) -> Option<u64> {
    let mut likeness = Likeness { is_exact: true, ..Likeness::default() };
    let rows = likeness.rows(plan);
    if likeness.is_in_doubt || plan.is_volatile() { None } else { Some(digest((rows, likeness.columns(columns)))) }
}

#[derive(Default)]
pub struct Likeness {
    /// Whether a column's digest tells apart two mentions of one table, and a value before a join from one after.
    is_exact: bool,
    is_in_doubt: bool,
    columns: FxHashMap<Column, u64>,
    ctes: FxHashMap<MentionId, u64>,
    /// How many queries enclose the current one.
    depth: usize,
}

impl Likeness {
    /// Under it, an expression's digest says only which stored columns it reads, and how.
    pub fn loose(plan: &Plan) -> Self {
        let mut likeness = Self::default();
        likeness.rows(plan);
        likeness
    }

    pub fn columns(&self, columns: &[Column]) -> Vec<u64> {
        columns.iter().map(|column| self.columns.get(column).copied().unwrap_or(0)).collect()
    }

    /// `place` stands for the rows that the column is computed over.
    fn define(&mut self, column: &Column, place: u64, value: u64) {
        self.columns.insert(column.clone(), if self.is_exact { digest((place, value)) } else { value });
    }

    fn nested(&mut self, plan: &Plan) -> u64 {
        self.depth += 1;
        let rows = self.rows(plan);
        self.depth -= 1;
        rows
    }

    pub fn expr(&mut self, expr: &Expr) -> u64 {
        let mut operands: Vec<u64> = expr.args().iter().map(|arg| self.expr(arg)).collect();
        match expr.op() {
            Op::Column(column) => self.columns.get(column).copied().unwrap_or(0),
            Op::Subquery(subquery) => {
                let rows = self.nested(&subquery.plan);
                let comparison = match subquery.kind {
                    SubqueryKind::Quantified(comparison, quantifier) => {
                        Some((comparison, quantifier == Quantifier::All))
                    }
                    _ => None,
                };
                digest((
                    std::mem::discriminant(&subquery.kind),
                    comparison,
                    rows,
                    self.columns(&subquery.columns),
                    operands,
                ))
            }
            // Which side a collation comes from can matter.
            Op::Compare(comparison) if operands[0] > operands[1] && expr.args().iter().all(is_plainly_compared) => {
                operands.reverse();
                digest((Op::Compare(comparison.mirrored()), operands))
            }
            Op::And | Op::Or => digest((expr.op(), sorted(operands))),
            Op::In { .. } => digest((expr.op(), operands[0], sorted(operands[1..].iter().copied()))),
            op => digest((op, operands)),
        }
    }

    fn all<'a>(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) -> Vec<u64> {
        sorted(exprs.into_iter().map(|expr| self.expr(expr)))
    }

    fn conditions(&mut self, conjuncts: &[Conjunct]) -> Vec<u64> {
        self.all(conjuncts.iter().map(|conjunct| &conjunct.expr))
    }

    fn order(&mut self, keys: &[SortKey]) -> Vec<(u64, bool, Option<bool>)> {
        keys.iter().map(|key| (self.expr(&key.expr), key.descending, key.nulls_first)).collect()
    }

    /// What an operator other than a scan, filter, projection or join does, apart from its inputs.
    pub fn work(&mut self, operator: &Operator) -> u64 {
        let kind = std::mem::discriminant(operator);
        match operator {
            Operator::Aggregate(aggregate) => {
                let keys: Vec<u64> = aggregate.keys.iter().map(|key| self.expr(&key.expr)).collect();
                let sets = aggregate.sets.iter().flatten().map(|set| digest(sorted(set.iter().map(|&at| keys[at]))));
                digest((kind, sorted(sets), sorted(keys.iter().copied())))
            }
            Operator::Sort(keys) => digest((kind, self.order(keys))),
            Operator::DistinctOn(distinct) => digest((kind, self.all(&distinct.keys), self.order(&distinct.order))),
            Operator::Limit(limit) => digest((kind, self.all(&limit.count), self.all(&limit.offset))),
            Operator::SetOperation(set) => digest((kind, set.kind as u8, set.all)),
            Operator::Values(values) => {
                let row = |row: &Vec<Expr>| digest(row.iter().map(|value| self.expr(value)).collect::<Vec<_>>());
                digest((kind, sorted(values.rows.iter().map(row))))
            }
            _ => digest(kind),
        }
    }

    /// A digest of which rows the node gives. Afterwards each of its columns has one too.
    fn rows(&mut self, node: &Plan) -> u64 {
        match node.operator() {
            Operator::Scan(scan) => {
                let table = digest(scan.table.path.iter().map(|name| name.as_str()).collect::<Vec<_>>());
                for (position, column) in scan.columns.iter() {
                    self.define(column, self.depth as u64, digest((table, position)));
                }
                digest((table, self.conditions(&scan.filters)))
            }
            Operator::Join(join) => self.join(node, join),
            Operator::SetOperation(set) => self.set_operation(node, set),
            Operator::With(with) => {
                self.ctes.insert(with.cte.id, self.ctes.len() as u64);
                let definition = digest((self.nested(node.input()), self.columns(&with.columns)));
                self.ctes.insert(with.cte.id, definition);
                self.rows(node.side(Side::Right))
            }
            _ => {
                let inputs: Vec<u64> = node.inputs().iter().map(|input| self.rows(input)).collect();
                self.over(node, &inputs)
            }
        }
    }

    fn over(&mut self, node: &Plan, inputs: &[u64]) -> u64 {
        let rows = digest((self.work(node.operator()), inputs));
        match node.operator() {
            Operator::Filter(conjuncts) => return digest((rows, self.conditions(conjuncts))),
            Operator::Project(project) => {
                let values: Vec<u64> = project.items.iter().map(|item| self.expr(&item.expr)).collect();
                self.columns.extend(project.items.iter().map(|item| item.column.clone()).zip(values));
                return inputs[0];
            }
            Operator::Aggregate(aggregate) => {
                let items = || aggregate.keys.iter().chain(&aggregate.calls);
                let values: Vec<u64> = items().map(|item| self.expr(&item.expr)).collect();
                items().zip(values).for_each(|(item, value)| self.define(&item.column, rows, value));
            }
            Operator::Window(calls) => {
                for call in calls {
                    let frame = call.frame.as_ref().map(|frame| frame.text.to_lowercase());
                    let value =
                        digest((self.expr(&call.function), self.all(&call.partition), self.order(&call.order), frame));
                    self.define(&call.column, inputs[0], value);
                }
                return inputs[0];
            }
            Operator::Values(Values { columns, .. }) => self.number(columns, rows),
            Operator::CteRef(reference) => {
                let definition = self.ctes.get(&reference.cte.id).copied().unwrap_or(0);
                self.number(&reference.columns, digest((definition, self.depth)));
                return definition;
            }
            Operator::RowId(column) => self.define(column, rows, 0),
            Operator::Sort(_) | Operator::Limit(_) | Operator::DistinctOn(_) => {}
            _ => self.is_in_doubt = true,
        }
        rows
    }

    fn number(&mut self, columns: &[Column], place: u64) {
        let place = digest((place, self.depth));
        columns.iter().zip(1..).for_each(|(column, number)| self.define(column, place, number));
    }

    fn join(&mut self, node: &Plan, join: &Join) -> u64 {
        let left = self.rows(node.side(Side::Left));
        let right =
            if node.is_dependent() { self.nested(node.side(Side::Right)) } else { self.rows(node.side(Side::Right)) };
        let (kind, is_swapped) = match join.kind {
            JoinKind::Right => (JoinKind::Left, true),
            JoinKind::Inner | JoinKind::Full => (join.kind, left > right && !node.is_dependent()),
            kind => (kind, false),
        };
        for side in Side::BOTH {
            let outputs = node.side(side).outputs();
            for (column, value) in outputs.iter().zip(self.columns(outputs)) {
                self.define(column, u64::from((side == Side::Left) == is_swapped), value);
            }
        }
        let inputs = if is_swapped { [right, left] } else { [left, right] };
        let rows = digest((kind as u8, inputs, self.conditions(&join.on), self.conditions(&join.null_aware)));
        if let Some(mark) = &join.mark {
            self.define(mark, rows, 0);
        }
        rows
    }

    fn set_operation(&mut self, node: &Plan, set: &SetOperation) -> u64 {
        let mut branches = Vec::new();
        let mut values = vec![Vec::new(); set.columns.len()];
        for (input, columns) in node.inputs().iter().zip(set.branches.iter()) {
            branches.push(digest((self.rows(input), self.columns(columns))));
            values.iter_mut().zip(self.columns(columns)).for_each(|(all, value)| all.push(value));
        }
        let ordered = if set.kind == SetKind::Except { 1 } else { 0 };
        branches[ordered..].sort_unstable();
        let rows = digest((self.work(node.operator()), branches));
        for (at, (column, values)) in set.columns.iter().zip(values).enumerate() {
            self.define(column, digest((rows, at)), digest(sorted(values)));
        }
        rows
    }
}

fn is_plainly_compared(operand: &Expr) -> bool {
    !matches!(operand.ty(), crate::catalog::Type::Collated(_))
}
