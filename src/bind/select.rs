//! One SELECT: its clauses are bound, then stacked in the order that SQL evaluates them.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;
use sqlparser::ast;
use sqlparser::keywords::Keyword;

use super::binder::{Binder, Result};
use super::bound::{Bound, Source};
use super::group::Grouping;
use super::scope::{Output, Scope};
use super::shared::Shared;
use crate::catalog::Name;
use crate::dialect::{AliasUse, Dialect};
use crate::plan::*;
use crate::source::{Diagnostic, Span};

/// The clauses, over the columns of FROM and of the scope's aggregates and windows.
struct Clauses {
    outputs: Vec<Output>,
    filter: Vec<Conjunct>,
    grouping: Option<Grouping>,
    having: Vec<Conjunct>,
    qualify: Vec<Conjunct>,
    distinct_on: Vec<Expr>,
    order: Vec<SortKey>,
    order_span: Option<Span>,
}

impl Clauses {
    /// The expressions that are evaluated after the windows.
    fn last_exprs(&mut self) -> impl Iterator<Item = &mut Expr> {
        let outputs = self.outputs.iter_mut().map(|output| &mut output.expr);
        outputs.chain(self.order.iter_mut().map(|key| &mut key.expr)).chain(&mut self.distinct_on)
    }
}

impl Binder<'_> {
    pub(super) fn select(&mut self, select: &ast::Select, order_by: Option<&ast::OrderBy>) -> Result<Bound> {
        let span = self.touch(select.select_token.0.span);
        let from = self.sources(select)?;
        let from = self.connected(from, select);
        let scope = Scope { named_windows: select.named_window.clone(), ..Scope::over(from.fields) };
        let (mut clauses, mut scope) = self.in_scope(scope, |binder| binder.clauses(select, order_by))?;

        let mut plan = filtered(from.plan, std::mem::take(&mut clauses.filter), &scope.shared);
        plan = self.grouped(plan, &mut clauses, &mut scope, &span);
        plan = filtered(plan, std::mem::take(&mut clauses.having), &scope.shared);
        plan = stack_windows(plan, scope.windows, &scope.shared);
        plan = filtered(plan, std::mem::take(&mut clauses.qualify), &scope.shared);
        plan = scope.shared.supplied(plan, clauses.last_exprs().map(|expr| &*expr));
        plan = self.distinct_on(plan, &mut clauses, &span);
        let is_distinct = select.distinct == Some(ast::Distinct::Distinct);
        let bound = projected(plan, clauses, is_distinct, &span, self.source.trusted_dialect());
        let bound = self.behind_macros(select, bound);
        self.top(select.top.as_ref(), bound, span)
    }

    fn connected(&mut self, from: Source, select: &ast::Select) -> Source {
        let Some(clause) = select.connect_by.first() else { return from };
        // The reader gives DuckDB's USING SAMPLE this form.
        let is_sample = matches!(clause, ast::ConnectByKind::ConnectBy { connect_token, .. }
            if self.touch(connect_token.0.span).text().to_lowercase().starts_with("using"));
        if is_sample {
            self.sample(from, OpaqueForm::Unwritable)
        } else {
            self.opaque("CONNECT BY", OpaqueForm::Unwritable, vec![from], Some(Name::new("level")))
        }
    }

    fn grouped(&mut self, input: Plan, clauses: &mut Clauses, scope: &mut Scope, span: &Span) -> Plan {
        // MySQL and others let HAVING filter on aliases in a query that does not aggregate.
        let reads_rows = |output: &Output| scope.shared.read_through(&output.expr).overlaps(input.outputs());
        let having_groups = !clauses.having.is_empty() && !clauses.outputs.iter().any(reads_rows);
        if clauses.grouping.is_none() && scope.aggregates.is_empty() && !having_groups {
            return input;
        }
        let grouping = clauses.grouping.take().unwrap_or_else(|| Grouping::whole_input(span.clone()));
        let Clauses { outputs, having, qualify, distinct_on, order, .. } = clauses;
        let mut later: Vec<&mut Expr> = outputs.iter_mut().map(|output| &mut output.expr).collect();
        later.extend(having.iter_mut().chain(qualify).map(|conjunct| &mut conjunct.expr));
        later.extend(order.iter_mut().map(|key| &mut key.expr).chain(distinct_on));
        for call in &mut scope.windows {
            later.push(&mut call.function);
            later.extend(call.partition.iter_mut().chain(call.order.iter_mut().map(|key| &mut key.expr)));
        }
        self.group(input, grouping, std::mem::take(&mut scope.aggregates), later, &mut scope.shared)
    }

    fn distinct_on(&self, mut plan: Plan, clauses: &mut Clauses, span: &Span) -> Plan {
        if clauses.distinct_on.is_empty() {
            return plan;
        }
        // A value that is new at each call, or is a set, must be the same one in the keys and in the select list.
        let mut keys = clauses.distinct_on.iter().chain(clauses.order.iter().map(|key| &key.expr));
        if keys.any(Expr::is_volatile) || self.source.dialect.unnests_before_distinct_on() {
            let mut computed: Vec<Item> = Vec::new();
            for expr in clauses.last_exprs().filter(|expr| expr.is_volatile()) {
                let position = computed.iter().position(|item| item.expr == *expr).unwrap_or_else(|| {
                    computed.push(Item::of(expr));
                    computed.len() - 1
                });
                *expr = Expr::from(&computed[position].column);
            }
            plan = plan.extended(computed);
        }
        let keys = std::mem::take(&mut clauses.distinct_on);
        let order = clauses.order.iter().filter(|key| !keys.contains(&key.expr)).cloned().collect();
        Plan::new(Operator::DistinctOn(DistinctOn { keys, order }), vec![plan], Some(span.clone()))
    }

    fn top(&mut self, top: Option<&ast::Top>, bound: Bound, span: Span) -> Result<Bound> {
        let Some(top) = top else { return Ok(bound) };
        let is_plain = !top.percent && !top.with_ties;
        let count = match &top.quantity {
            Some(ast::TopQuantity::Constant(count)) if is_plain => Expr::integer(i128::from(*count)),
            Some(ast::TopQuantity::Expr(count)) if is_plain => {
                self.in_scope(Scope::default(), |binder| binder.expr(count))?.0
            }
            _ => return Ok(self.opaque_over(bound, "TOP with ties or a percentage")),
        };
        Ok(bound.limited(Limit { count: Some(count), offset: None }, span))
    }

    fn clauses(&mut self, select: &ast::Select, order_by: Option<&ast::OrderBy>) -> Result<Clauses> {
        let outputs = self.outputs(select)?;
        self.scope().alias_use = AliasUse::Where;
        let filter = self.filter(select)?;
        // From here on, the names that the select list gives by itself count as aliases too.
        for output in outputs.iter().filter(|output| !output.from_star) {
            let aliases = &mut self.scope().aliases;
            if let Some(name) = &output.name
                && aliases.iter().all(|(alias, _)| alias != name)
            {
                aliases.push((name.clone(), output.expr.clone()));
            }
        }
        self.scope().alias_use = AliasUse::GroupBy;
        let grouping = self.grouping(&select.group_by, &outputs)?;
        self.scope().alias_use = AliasUse::Having;
        let having = self.optional_condition(select.having.as_ref(), Clause::Having)?;
        if having.iter().any(|conjunct| self.scope().reads_window(&conjunct.expr)) {
            return self.error("HAVING cannot use a window function; use QUALIFY");
        }
        self.scope().alias_use = AliasUse::Qualify;
        let qualify = self.optional_condition(select.qualify.as_ref(), Clause::Qualify)?;
        self.scope().alias_use = AliasUse::OrderBy;
        let mut distinct_on = Vec::new();
        if let Some(ast::Distinct::On(keys)) = &select.distinct {
            distinct_on = keys.iter().map(|key| self.output_or_expr(key, &outputs)).collect::<Result<_>>()?;
        }
        let mut order = Vec::new();
        let mut order_span = None;
        if let Some(order_by) = order_by {
            let (keys, range) = self.spanning(|binder| binder.order_by(order_by, &outputs))?;
            order = keys;
            order_span = Some(self.clause_span(Keyword::ORDER, range));
        }
        Ok(Clauses { outputs, filter, grouping, having, qualify, distinct_on, order, order_span })
    }

    fn filter(&mut self, select: &ast::Select) -> Result<Vec<Conjunct>> {
        let mut filter = self.optional_condition(select.prewhere.as_ref(), Clause::Where)?;
        filter.extend(self.optional_condition(select.selection.as_ref(), Clause::Where)?);
        for conjunct in &filter {
            if let Some(computed) = self.scope().computed_in(&conjunct.expr).cloned() {
                let span = self.conditions[conjunct.sources[0].0].span.clone();
                let problem = Diagnostic::error(span, format!("WHERE cannot use {computed}"));
                return Err(problem.help("WHERE runs before aggregates and windows; use HAVING or QUALIFY"));
            }
        }
        Ok(filter)
    }

    fn optional_condition(&mut self, condition: Option<&ast::Expr>, clause: Clause) -> Result<Vec<Conjunct>> {
        condition.map_or(Ok(Vec::new()), |condition| self.condition(condition, clause))
    }
}

fn filtered(input: Plan, conjuncts: Vec<Conjunct>, shared: &Shared) -> Plan {
    if conjuncts.is_empty() {
        return input;
    }
    shared.supplied(input, conjuncts.iter().map(|conjunct| &conjunct.expr)).under(Operator::Filter(conjuncts))
}

/// A window function that reads another's result goes in an operator above it.
fn stack_windows(mut plan: Plan, mut calls: Vec<WindowCall>, shared: &Shared) -> Plan {
    fn exprs(call: &WindowCall) -> impl Iterator<Item = &Expr> {
        std::iter::once(&call.function).chain(&call.partition).chain(call.order.iter().map(|key| &key.expr))
    }
    while !calls.is_empty() {
        let pending: ColumnSet = calls.iter().map(|call| call.column.clone()).collect();
        let is_ready = |call: &WindowCall| exprs(call).all(|expr| !shared.read_through(expr).overlaps(&pending));
        let (ready, later): (Vec<_>, Vec<_>) = calls.into_iter().partition(is_ready);
        let span = ready.first().and_then(|call| call.span.clone());
        let input = shared.supplied(plan, ready.iter().flat_map(exprs));
        plan = Plan::new(Operator::Window(ready), vec![input], span);
        calls = later;
    }
    plan
}

/// Stacks the select list, DISTINCT and ORDER BY. Sort keys that are not selected are carried up to the sort.
fn projected(input: Plan, clauses: Clauses, is_distinct: bool, span: &Span, dialect: Dialect) -> Bound {
    let mut items = select_list(&clauses.outputs, input.outputs(), dialect);
    let columns: Vec<Column> = items.iter().map(|item| item.column.clone()).collect();
    let selected = || columns.iter().map(Item::pass).collect();
    let mut order = clauses.order;
    for key in &mut order {
        let position = items.iter().position(|item| item.expr == key.expr).unwrap_or_else(|| {
            let passes = key.expr.as_column().is_some_and(|column| input.outputs().contains(column));
            items.push(if passes { Item::of(&key.expr) } else { Item::new(key.expr.new_column(), key.expr.clone()) });
            items.len() - 1
        });
        key.expr = Expr::from(&items[position].column);
    }
    let carried: Vec<Column> = items[columns.len()..].iter().map(|item| item.column.clone()).collect();
    let mut plan = Plan::new(Operator::Project(Project { items, boundary: None }), vec![input], Some(span.clone()));
    if is_distinct {
        // Where ORDER BY reads what DISTINCT drops, the engines that allow it sort by any one of the values.
        let any_value = |column: &Column| Item::new(column.twin(), Expr::call("any_value", vec![column.into()]));
        let calls: Vec<Item> = carried.iter().map(any_value).collect();
        let picked: Substitution =
            carried.iter().zip(&calls).map(|(column, call)| (column.clone(), Expr::from(&call.column))).collect();
        for key in &mut order {
            key.expr = picked.expr(&key.expr);
        }
        let aggregate = Aggregate { distinct: calls.is_empty(), ..Aggregate::new(selected(), calls) };
        plan = Plan::new(Operator::Aggregate(aggregate), vec![plan], Some(span.clone()));
    }
    if !order.is_empty() {
        plan = Plan::new(Operator::Sort(order), vec![plan], clauses.order_span);
    }
    if !carried.is_empty() {
        plan = plan.projected(selected());
    }
    Bound { plan, columns }
}

/// An input column that keeps its name passes through as itself, once. Anything else gets a new column.
fn select_list(outputs: &[Output], input: &ColumnSet, dialect: Dialect) -> Vec<Item> {
    let starred = LazyCell::new(|| -> FxHashSet<&Column> {
        outputs.iter().filter(|output| output.from_star).filter_map(|output| output.expr.as_column()).collect()
    });
    let mut passed = ColumnMarks::default();
    let item = |output: &Output| {
        if let Some(column) = &output.column {
            return Item::new(column.clone(), output.expr.clone());
        }
        let keeps_name =
            |column: &&Column| output.name.as_ref().is_none_or(|name| name.may_denote(&column.name, dialect));
        let column = match (output.expr.as_column().filter(keeps_name), &output.name) {
            (Some(column), _)
                if input.contains(column)
                    && (output.from_star || !starred.contains(column))
                    && passed.insert(column) =>
            {
                column.clone()
            }
            (Some(column), _) if output.from_star => column.twin(),
            (_, Some(name)) => Column::new(name.clone(), None, output.expr.ty(), ColumnKind::Named),
            (_, None) => output.expr.new_column(),
        };
        Item::new(column, output.expr.clone())
    };
    outputs.iter().map(item).collect()
}
