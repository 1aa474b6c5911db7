//! NULLs of types that a CAST cannot name. PostgreSQL takes a bare NULL in a subquery for text, so an empty input's
//! column is written as what it was, over no rows: `(SELECT orders.total FROM orders WHERE FALSE)`.

use std::rc::Rc;

use crate::optimize::Trace;
use crate::plan::*;

/// A column whose definition has more parts than this gets the nearest type that has a name.
const MOST_PARTS: usize = 60;

/// A NULL of the column's type. `None` if we cannot make one.
pub fn typed_like(column: &Column, trace: &Trace) -> Option<Expr> {
    let mut tracer = Tracer { trace, parts_left: MOST_PARTS };
    let typed = tracer.column(column)?;
    if is_surely_null(&typed) {
        return Some(typed);
    }
    // `greatest(NULL, 1)` has the right type, and a value.
    let value = Item::new(column.twin(), typed);
    let no_row = one_row().filtered(vec![Conjunct::made(Expr::boolean(false))]);
    tracer.value_of(no_row.projected(vec![value.clone()]), &value.column)
}

fn is_surely_null(expr: &Expr) -> bool {
    match expr.op() {
        Op::Literal(literal) => *literal == Literal::Null,
        Op::Cast { .. } | Op::Arithmetic(_) | Op::Negate => expr.args().iter().any(is_surely_null),
        // The tracer's scans return no row.
        Op::Subquery(subquery) => subquery.plan.as_scan().is_some(),
        _ => false,
    }
}

fn one_row() -> Plan {
    Plan::new(Operator::Values(Values::new(Vec::new(), vec![Vec::new()])), Vec::new(), None)
}

struct Tracer<'a> {
    trace: &'a Trace,
    parts_left: usize,
}

impl<'a> Tracer<'a> {
    /// The first plan's nodes come first, since a rule may define a column again in terms of itself.
    fn nodes(&self) -> impl Iterator<Item = &'a Plan> + use<'a> {
        let replacements = self.trace.steps.iter().map(|step| &step.firing.plan);
        std::iter::once(&self.trace.query.plan).chain(replacements).flat_map(Plan::nodes)
    }

    /// An expression of the column's type that reads no column.
    fn column(&mut self, column: &Column) -> Option<Expr> {
        if column.ty.is_nameable() {
            return Some(Expr::null_of(column.ty));
        }
        self.parts_left = self.parts_left.checked_sub(1)?;
        let column = self.original_of(column).unwrap_or(column);
        for node in self.nodes() {
            match node.operator() {
                Operator::Scan(scan) if scan.position(column).is_some() => {
                    let never = Conjunct::made(Expr::boolean(false));
                    let scan = Scan { filters: vec![never], ..scan.clone() };
                    return self.value_of(Plan::new(Operator::Scan(scan), Vec::new(), None), column);
                }
                Operator::CteRef(reference) => {
                    if let Some(at) = reference.columns.iter().position(|own| own == column) {
                        return self.cte_column(reference.cte.id, at);
                    }
                }
                operator => {
                    let is_own = |(own, value): &(&Column, Expr)| *own == column && value.as_column() != Some(column);
                    let values: Vec<Expr> =
                        operator.definitions().into_iter().filter(is_own).map(|(_, value)| value).collect();
                    if !values.is_empty() {
                        return self.defined(column, operator, &values);
                    }
                }
            }
        }
        None
    }

    /// A rule may copy an input that has already become empty, and only the first plan says what its columns were.
    fn original_of(&self, copy: &Column) -> Option<&'a Column> {
        let first_columns = || self.trace.query.plan.nodes().flat_map(|node| node.operator().own_columns());
        if first_columns().any(|own| own == copy) {
            return None;
        }
        first_columns().find(|own| own.is_twin_of(copy))
    }

    fn cte_column(&mut self, cte: MentionId, at: usize) -> Option<Expr> {
        let column = self.nodes().find_map(|node| match node.operator() {
            Operator::With(with) if with.cte.id == cte => with.columns.get(at),
            _ => None,
        })?;
        self.column(column)
    }

    fn defined(&mut self, column: &Column, operator: &Operator, values: &[Expr]) -> Option<Expr> {
        let first = self.expr(&values[0])?;
        let summary = match operator {
            Operator::Window(_) => {
                Operator::Window(vec![WindowCall::new(column.clone(), first, Vec::new(), Vec::new())])
            }
            Operator::Aggregate(_) if values[0].on_empty().is_some() => {
                Operator::Aggregate(Aggregate::new(Vec::new(), vec![Item::new(column.clone(), first)]))
            }
            // The branches of a UNION find their common type as the operands of coalesce do.
            _ => {
                let mut operands = vec![first];
                operands.extend(values[1..].iter().take(4).filter_map(|value| self.expr(value)));
                return if operands.len() == 1 { operands.pop() } else { Some(Expr::call("coalesce", operands)) };
            }
        };
        self.value_of(one_row().under(summary), column)
    }

    fn expr(&mut self, expr: &Expr) -> Option<Expr> {
        self.parts_left = self.parts_left.checked_sub(1)?;
        match expr.op() {
            Op::Column(column) => self.column(column),
            Op::Subquery(subquery) if subquery.kind == SubqueryKind::Scalar => self.column(&subquery.columns[0]),
            _ if expr.ty() == crate::catalog::Type::Boolean => Some(Expr::null_of(expr.ty())),
            Op::Subquery(_) | Op::Unowned(_) => None,
            op => {
                let operands = expr.args().iter().map(|arg| self.expr(arg)).collect::<Option<Vec<Expr>>>()?;
                Some(Expr::new(op.clone(), operands))
            }
        }
    }

    fn value_of(&self, plan: Plan, column: &Column) -> Option<Expr> {
        let span = self.nodes().find_map(Plan::span)?.clone();
        let subquery = Subquery {
            kind: SubqueryKind::Scalar,
            plan,
            columns: vec![column.clone()],
            number: 0,
            span,
            is_run_time_value: false,
        };
        Some(Expr::new(Op::Subquery(Rc::new(subquery)), Vec::new()))
    }
}
