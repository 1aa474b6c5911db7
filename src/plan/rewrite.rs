//! Generic traversals and substitutions.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::operator::*;
use super::{Column, Conjunct, Expr, Op, Plan, Subquery};

impl Operator {
    pub fn for_each_expr<'a>(&'a self, mut visit: impl FnMut(&'a Expr)) {
        let sort_exprs = |keys: &'a [SortKey]| keys.iter().map(|key| &key.expr);
        match self {
            Operator::Scan(Scan { filters: conjuncts, .. })
            | Operator::Filter(conjuncts)
            | Operator::AsOf(AsOf { on: conjuncts, .. }) => {
                conjuncts.iter().for_each(|conjunct| visit(&conjunct.expr));
            }
            Operator::Project(project) => project.items.iter().for_each(|item| visit(&item.expr)),
            Operator::Join(join) => join.null_aware.iter().chain(&join.on).for_each(|conjunct| visit(&conjunct.expr)),
            Operator::Aggregate(aggregate) => {
                aggregate.keys.iter().chain(&aggregate.calls).for_each(|item| visit(&item.expr))
            }
            Operator::Window(calls) => {
                for call in calls {
                    std::iter::once(&call.function)
                        .chain(&call.partition)
                        .chain(sort_exprs(&call.order))
                        .for_each(&mut visit);
                }
            }
            Operator::DistinctOn(distinct) => distinct.keys.iter().chain(sort_exprs(&distinct.order)).for_each(visit),
            Operator::Sort(keys) => sort_exprs(keys).for_each(visit),
            Operator::Limit(limit) => limit.count.iter().chain(&limit.offset).for_each(visit),
            Operator::Values(values) => values.rows.iter().flatten().for_each(visit),
            Operator::Opaque(Opaque { form: OpaqueForm::Function(call, _), .. })
            | Operator::Unnest(Unnest { call, .. }) => visit(call),
            Operator::RowId(_)
            | Operator::SetOperation(_)
            | Operator::With(_)
            | Operator::CteRef(_)
            | Operator::Opaque(_) => {}
        }
    }

    pub fn map_exprs(&self, mut change: impl FnMut(&Expr) -> Expr) -> Operator {
        fn sort_exprs(keys: &mut [SortKey]) -> impl Iterator<Item = &mut Expr> {
            keys.iter_mut().map(|key| &mut key.expr)
        }
        let mut set = |expr: &mut Expr| *expr = change(expr);
        let mut operator = self.clone();
        match &mut operator {
            Operator::Scan(Scan { filters: conjuncts, .. })
            | Operator::Filter(conjuncts)
            | Operator::AsOf(AsOf { on: conjuncts, .. }) => {
                conjuncts.iter_mut().for_each(|conjunct| set(&mut conjunct.expr));
            }
            Operator::Project(project) => project.items.iter_mut().for_each(|item| set(&mut item.expr)),
            Operator::Join(join) => {
                join.null_aware.iter_mut().chain(&mut join.on).for_each(|conjunct| set(&mut conjunct.expr))
            }
            Operator::Aggregate(aggregate) => {
                aggregate.keys.iter_mut().chain(&mut aggregate.calls).for_each(|item| set(&mut item.expr))
            }
            Operator::Window(calls) => {
                for call in calls {
                    std::iter::once(&mut call.function)
                        .chain(&mut call.partition)
                        .chain(sort_exprs(&mut call.order))
                        .for_each(&mut set);
                }
            }
            Operator::DistinctOn(distinct) => {
                distinct.keys.iter_mut().chain(sort_exprs(&mut distinct.order)).for_each(set)
            }
            Operator::Sort(keys) => sort_exprs(keys).for_each(set),
            Operator::Limit(limit) => limit.count.iter_mut().chain(&mut limit.offset).for_each(set),
            Operator::Values(values) => values.rows.iter_mut().flatten().for_each(set),
            Operator::Opaque(Opaque { form: OpaqueForm::Function(call, _), .. })
            | Operator::Unnest(Unnest { call, .. }) => set(call),
            Operator::RowId(_)
            | Operator::SetOperation(_)
            | Operator::With(_)
            | Operator::CteRef(_)
            | Operator::Opaque(_) => {}
        }
        operator
    }

    /// The output columns that the operator lists itself, as opposed to passing on whatever its input has.
    pub fn own_columns(&self) -> Vec<&Column> {
        match self {
            Operator::Scan(scan) => scan.columns.iter().map(|(_, column)| column).collect(),
            Operator::Project(project) => project.items.iter().map(|item| &item.column).collect(),
            Operator::Join(join) => join.mark.iter().collect(),
            Operator::Aggregate(aggregate) => {
                aggregate.keys.iter().chain(&aggregate.calls).map(|item| &item.column).collect()
            }
            Operator::Window(calls) => calls.iter().map(|call| &call.column).collect(),
            Operator::RowId(column) => vec![column],
            Operator::SetOperation(SetOperation { columns, .. })
            | Operator::Values(Values { columns, .. })
            | Operator::CteRef(CteRef { columns, .. })
            | Operator::Unnest(Unnest { columns, .. })
            | Operator::Opaque(Opaque { columns, .. }) => columns.iter().collect(),
            Operator::Filter(_)
            | Operator::AsOf(_)
            | Operator::DistinctOn(_)
            | Operator::Sort(_)
            | Operator::Limit(_)
            | Operator::With(_) => Vec::new(),
        }
    }

    /// Renames the columns that the operator lists outside its expressions.
    pub fn rename_columns(&mut self, rename: &mut impl FnMut(&Column) -> Column) {
        let mut set = |column: &mut Column| *column = rename(column);
        match self {
            Operator::Scan(scan) => Rc::make_mut(&mut scan.columns).iter_mut().for_each(|(_, column)| set(column)),
            Operator::Project(project) => project.items.iter_mut().for_each(|item| set(&mut item.column)),
            Operator::Join(join) => join.mark.iter_mut().for_each(set),
            Operator::Aggregate(aggregate) => {
                aggregate.keys.iter_mut().chain(&mut aggregate.calls).for_each(|item| set(&mut item.column))
            }
            Operator::Window(calls) => calls.iter_mut().for_each(|call| set(&mut call.column)),
            Operator::RowId(column) => set(column),
            Operator::SetOperation(operation) => {
                operation
                    .columns
                    .iter_mut()
                    .chain(Rc::make_mut(&mut operation.branches).iter_mut().flatten())
                    .for_each(set);
            }
            Operator::Opaque(opaque) => {
                opaque.columns.iter_mut().chain(opaque.reads.iter_mut().flatten()).for_each(set)
            }
            Operator::Values(Values { columns, .. })
            | Operator::CteRef(CteRef { columns, .. })
            | Operator::Unnest(Unnest { columns, .. })
            | Operator::With(With { columns, .. }) => {
                columns.iter_mut().for_each(set);
            }
            Operator::Filter(_)
            | Operator::AsOf(_)
            | Operator::DistinctOn(_)
            | Operator::Sort(_)
            | Operator::Limit(_) => {}
        }
    }
}

/// The new plan of each subquery met so far. `CASE (subquery) WHEN` mentions one several times, and two plans for it
/// would define the same columns.
#[derive(Default)]
pub struct Rewritten(FxHashMap<Rc<Subquery>, Plan>);

impl Rewritten {
    pub fn plan_of(&mut self, subquery: &Rc<Subquery>, rewrite: impl FnOnce() -> Plan) -> Plan {
        self.0.entry(Rc::clone(subquery)).or_insert_with(rewrite).clone()
    }
}

/// Expressions to put in place of columns.
#[derive(Clone, Debug, Default)]
pub struct Substitution(FxHashMap<Column, Expr>);

impl Substitution {
    /// Each item's expression for its column.
    pub fn of_items<'a>(items: impl IntoIterator<Item = &'a Item>) -> Self {
        items.into_iter().filter(|item| !item.passes()).map(|item| (item.column.clone(), item.expr.clone())).collect()
    }

    pub fn renaming(from: &[Column], to: &[Column]) -> Self {
        from.iter().cloned().zip(to.iter().map(Expr::from)).collect()
    }

    pub fn get(&self, column: &Column) -> Option<&Expr> {
        self.0.get(column)
    }

    /// The column that replaces this one, or else the column itself.
    pub fn column(&self, column: &Column) -> Column {
        self.get(column).and_then(Expr::as_column).unwrap_or(column).clone()
    }

    pub fn expr(&self, expr: &Expr) -> Expr {
        self.expr_sharing(expr, &mut Rewritten::default())
    }

    fn expr_sharing(&self, expr: &Expr, rewritten: &mut Rewritten) -> Expr {
        expr.replace(&mut |part| match part.op() {
            Op::Column(column) => self.get(column).cloned(),
            Op::Subquery(subquery) => {
                let plan = rewritten.plan_of(subquery, || self.plan(&subquery.plan));
                let args = part.args().iter().map(|arg| self.expr_sharing(arg, rewritten)).collect();
                if plan.is(&subquery.plan) {
                    return None;
                }
                Some(Expr::new(Op::Subquery(Rc::new(Subquery { plan, ..Subquery::clone(subquery) })), args))
            }
            _ => None,
        })
    }

    pub fn conjunct(&self, conjunct: &Conjunct) -> Conjunct {
        let expr = self.expr(&conjunct.expr);
        // Another name for its one column opens no way to simplify it.
        if let [column] = &conjunct.columns()[..]
            && self.get(column).and_then(Expr::as_column).is_some_and(|renamed| renamed.ty == column.ty)
        {
            expr.is_simplest().set(conjunct.expr.is_simplest().get());
        }
        conjunct.reworded(expr)
    }

    /// Replaces the columns that `plan` reads from outside.
    pub fn plan(&self, plan: &Plan) -> Plan {
        if !plan.outer_columns().iter().any(|column| self.0.contains_key(column)) {
            return plan.clone();
        }
        let inputs = plan.inputs().iter().map(|input| self.plan(input)).collect();
        plan.rebuilt(plan.operator().map_exprs(|expr| self.expr(expr)), inputs)
    }
}

impl FromIterator<(Column, Expr)> for Substitution {
    fn from_iter<I: IntoIterator<Item = (Column, Expr)>>(pairs: I) -> Self {
        Self(pairs.into_iter().collect())
    }
}

impl Plan {
    /// A copy with columns of its own, and the map from ours to the copy's.
    pub fn duplicate(&self) -> (Plan, Substitution) {
        let mut copier = Copier::default();
        (copier.plan(self), copier.columns)
    }
}

impl Expr {
    /// A copy whose subqueries have columns of their own.
    pub fn duplicate(&self) -> Expr {
        if self.has_subquery() { Copier::default().expr(self) } else { self.clone() }
    }
}

#[derive(Default)]
struct Copier {
    columns: Substitution,
    ctes: FxHashMap<MentionId, MentionId>,
    subqueries: Rewritten,
}

impl Copier {
    fn plan(&mut self, plan: &Plan) -> Plan {
        if let Operator::With(with) = plan.operator() {
            self.ctes.insert(with.cte.id, MentionId::fresh());
        }
        let inputs = plan.inputs().iter().map(|input| self.plan(input)).collect();
        for column in plan.operator().own_columns() {
            self.columns.0.entry(column.clone()).or_insert_with(|| Expr::from(&column.twin()));
        }
        let mut operator = plan.operator().map_exprs(|expr| self.expr(expr));
        operator.rename_columns(&mut |column| self.columns.column(column));
        match &mut operator {
            Operator::Scan(scan) => scan.id = MentionId::fresh(),
            Operator::With(With { cte, .. }) | Operator::CteRef(CteRef { cte, .. }) => {
                cte.id = *self.ctes.get(&cte.id).unwrap_or(&cte.id)
            }
            _ => {}
        }
        Plan::new(operator, inputs, plan.span().cloned())
    }

    fn expr(&mut self, expr: &Expr) -> Expr {
        expr.replace(&mut |part| match part.op() {
            Op::Column(column) => self.columns.get(column).cloned(),
            Op::Subquery(subquery) => {
                let mut copied = std::mem::take(&mut self.subqueries);
                let plan = copied.plan_of(subquery, || self.plan(&subquery.plan));
                self.subqueries = copied;
                let columns = subquery.columns.iter().map(|column| self.columns.column(column)).collect();
                let args = part.args().iter().map(|arg| self.expr(arg)).collect();
                Some(Expr::new(Op::Subquery(Rc::new(Subquery { plan, columns, ..Subquery::clone(subquery) })), args))
            }
            _ => None,
        })
    }
}
