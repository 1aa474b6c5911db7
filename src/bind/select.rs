//! One SELECT: its clauses are bound, then stacked in the order that SQL evaluates them.

use rustc_hash::FxHashSet;
use sqlparser::ast::{self, Expr as E, SelectItem};
use sqlparser::keywords::Keyword;

use super::binder::{Binder, Result};
use super::bound::Bound;
use super::group::Grouping;
use super::scope::{AliasUse, Output, Scope};
use crate::catalog::Name;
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

impl Binder<'_> {
    pub(super) fn select(&mut self, select: &ast::Select, order_by: Option<&ast::OrderBy>) -> Result<Bound> {
        let span = self.touch(select.select_token.0.span);
        let mut from = self.sources(select)?;
        if let Some(clause) = select.connect_by.first() {
            // The reader gives DuckDB's USING SAMPLE this form.
            let is_sample = matches!(clause, ast::ConnectByKind::ConnectBy { connect_token, .. }
                if self.touch(connect_token.0.span).text().to_lowercase().starts_with("using"));
            let (what, added) = if is_sample { ("sample", None) } else { ("CONNECT BY", Some(Name::new("level"))) };
            from = self.opaque(what, OpaqueForm::Unwritable, vec![from], added);
        }
        let scope = Scope { named_windows: select.named_window.clone(), ..Scope::over(from.fields) };
        let (mut clauses, mut scope) = self.in_scope(scope, |binder| binder.clauses(select, order_by))?;
        let stack = |operator: Operator, input: Plan| Plan::new(operator, vec![input], Some(span.clone()));
        let filter = |conjuncts: Vec<Conjunct>, input: Plan| {
            if conjuncts.is_empty() { input } else { input.under(Operator::Filter(conjuncts)) }
        };

        let mut plan = filter(std::mem::take(&mut clauses.filter), from.plan);
        // MySQL and others let HAVING filter on aliases in a query that does not aggregate.
        let having_groups = !clauses.having.is_empty()
            && clauses.outputs.iter().all(|output| !output.expr.columns().overlaps(plan.outputs()));
        if clauses.grouping.is_some() || !scope.aggregates.is_empty() || having_groups {
            let exprs = (clauses.outputs.iter_mut().map(|output| &mut output.expr))
                .chain(clauses.having.iter_mut().chain(&mut clauses.qualify).map(|conjunct| &mut conjunct.expr))
                .chain(clauses.order.iter_mut().map(|key| &mut key.expr))
                .chain(&mut clauses.distinct_on)
                .chain(scope.windows.iter_mut().flat_map(|call| {
                    std::iter::once(&mut call.function)
                        .chain(&mut call.partition)
                        .chain(call.order.iter_mut().map(|key| &mut key.expr))
                }));
            let grouping = clauses.grouping.take().unwrap_or_else(|| Grouping::whole_input(span.clone()));
            plan = self.group(plan, grouping, std::mem::take(&mut scope.aggregates), exprs);
        }
        plan = filter(clauses.having, plan);
        plan = filter(clauses.qualify, stack_windows(plan, scope.windows));
        if !clauses.distinct_on.is_empty() {
            let order = clauses.order.iter().filter(|key| !clauses.distinct_on.contains(&key.expr)).cloned().collect();
            plan = stack(Operator::DistinctOn(DistinctOn { keys: clauses.distinct_on, order }), plan);
        }

        let mut items = select_list(&clauses.outputs, plan.outputs());
        let columns: Vec<Column> = items.iter().map(|item| item.column.clone()).collect();
        let mut order = clauses.order;
        for key in &mut order {
            let at = items.iter().position(|item| item.expr == key.expr).unwrap_or_else(|| {
                let passes = key.expr.as_column().is_some_and(|column| plan.outputs().contains(column));
                items.push(if passes {
                    Item::of(&key.expr)
                } else {
                    Item::new(key.expr.new_column(), key.expr.clone())
                });
                items.len() - 1
            });
            key.expr = Expr::from(&items[at].column);
        }
        let hidden: Vec<Item> = items[columns.len()..].iter().map(|item| Item::pass(&item.column)).collect();
        plan = stack(Operator::Project(Project { items, boundary: None }), plan);
        if select.distinct == Some(ast::Distinct::Distinct) {
            // Where ORDER BY reads what DISTINCT drops, the engines that allow it sort by any one of the values.
            let calls = hidden
                .iter()
                .map(|item| Item::new(item.column.twin(), Expr::call("any_value", vec![item.expr.clone()])))
                .collect::<Vec<_>>();
            let picked: Substitution =
                hidden.iter().zip(&calls).map(|(item, call)| (item.column.clone(), Expr::from(&call.column))).collect();
            order.iter_mut().for_each(|key| key.expr = picked.expr(&key.expr));
            let distinct = calls.is_empty();
            plan = stack(
                Operator::Aggregate(Aggregate {
                    distinct,
                    ..Aggregate::new(columns.iter().map(Item::pass).collect(), calls)
                }),
                plan,
            );
        }
        if !order.is_empty() {
            plan = Plan::new(Operator::Sort(order), vec![plan], clauses.order_span);
        }
        if !hidden.is_empty() {
            plan = plan.projected(columns.iter().map(Item::pass).collect());
        }
        self.top(select.top.as_ref(), Bound { plan, columns }, span)
    }

    fn top(&mut self, top: Option<&ast::Top>, bound: Bound, span: Span) -> Result<Bound> {
        let Some(top) = top else { return Ok(bound) };
        let count = match &top.quantity {
            Some(ast::TopQuantity::Constant(count)) if !top.percent && !top.with_ties => {
                Expr::integer(i128::from(*count))
            }
            Some(ast::TopQuantity::Expr(count)) if !top.percent && !top.with_ties => {
                self.in_scope(Scope::default(), |binder| binder.expr(count))?.0
            }
            _ => return Ok(self.opaque_over(bound, "TOP with ties or a percentage")),
        };
        Ok(bound.limited(Limit { count: Some(count), offset: None }, span))
    }

    fn clauses(&mut self, select: &ast::Select, order_by: Option<&ast::OrderBy>) -> Result<Clauses> {
        let outputs = self.outputs(select)?;
        let mut filter = Vec::new();
        for condition in select.prewhere.iter().chain(&select.selection) {
            filter.extend(self.condition(condition, Clause::Where)?);
        }
        for conjunct in &filter {
            if let Some(computed) = self.scope().computed_in(&conjunct.expr).cloned() {
                let problem = Diagnostic::error(
                    self.conditions[conjunct.sources[0].0].span.clone(),
                    format!("WHERE cannot use {computed}"),
                );
                return Err(problem.help("WHERE runs before aggregates and windows; use HAVING or QUALIFY"));
            }
        }
        self.scope().alias_use = AliasUse::AfterColumns;
        let grouping = self.grouping(&select.group_by, &outputs)?;
        self.scope().alias_use = AliasUse::AfterGrouping;
        let having = select.having.as_ref().map_or(Ok(Vec::new()), |having| self.condition(having, Clause::Having))?;
        if self
            .scope()
            .windows
            .iter()
            .any(|call| having.iter().any(|conjunct| conjunct.columns().contains(&call.column)))
        {
            return self.error("HAVING cannot use a window function; use QUALIFY");
        }
        let qualify =
            select.qualify.as_ref().map_or(Ok(Vec::new()), |qualify| self.condition(qualify, Clause::Qualify))?;
        let distinct_on = match &select.distinct {
            Some(ast::Distinct::On(keys)) => {
                keys.iter().map(|key| self.output_or_expr(key, &outputs)).collect::<Result<_>>()?
            }
            _ => Vec::new(),
        };
        let (order, range) =
            self.spanning(|binder| order_by.map_or(Ok(Vec::new()), |order_by| binder.order_by(order_by, &outputs)))?;
        let order_span = order_by.map(|_| self.clause_span(Keyword::ORDER, range));
        Ok(Clauses { outputs, filter, grouping, having, qualify, distinct_on, order, order_span })
    }

    fn outputs(&mut self, select: &ast::Select) -> Result<Vec<Output>> {
        let mut outputs = Vec::new();
        if select.projection.is_empty() {
            outputs = self.star(None, &ast::WildcardAdditionalOptions::default())?;
        }
        for item in &select.projection {
            let (expr, aliases) = match item {
                SelectItem::Wildcard(options) => {
                    outputs.extend(self.star(None, options)?);
                    continue;
                }
                SelectItem::QualifiedWildcard(qualifier, options) => {
                    outputs.extend(self.qualified_star(qualifier, options)?);
                    continue;
                }
                // T-SQL writes `total = a + b`.
                SelectItem::UnnamedExpr(E::BinaryOp { left, op: ast::BinaryOperator::Eq, right })
                    if self.source.dialect.names_outputs_with_equals() =>
                {
                    match &**left {
                        E::Identifier(alias) => (&**right, std::slice::from_ref(alias)),
                        _ => (&**right, &[][..]),
                    }
                }
                SelectItem::UnnamedExpr(expr) => (expr, &[][..]),
                SelectItem::ExprWithAlias { expr, alias } => (expr, std::slice::from_ref(alias)),
                SelectItem::ExprWithAliases { expr, aliases } => (expr, aliases.as_slice()),
            };
            let bound = self.expr(expr)?;
            for alias in aliases {
                self.touch(alias.span);
                self.scope().aliases.push((alias.into(), bound.clone()));
                outputs.push(Output::new(bound.clone(), Some(alias.into())));
            }
            if aliases.is_empty() {
                let name = match expr {
                    E::Identifier(name) => Some(name.into()),
                    E::CompoundIdentifier(parts) => parts.last().map(Name::from),
                    E::Cast { .. } | E::Nested(_) if self.source.dialect.cast_keeps_column_name() => {
                        bound.columns().first().map(|column| column.name.clone())
                    }
                    _ => None,
                };
                outputs.push(Output::new(bound, name));
            }
        }
        Ok(outputs)
    }
}

/// A window function that reads another's result goes in an operator above it.
fn stack_windows(mut plan: Plan, mut calls: Vec<WindowCall>) -> Plan {
    while !calls.is_empty() {
        let pending: ColumnSet = calls.iter().map(|call| call.column.clone()).collect();
        let is_ready = |call: &WindowCall| {
            let mut exprs =
                std::iter::once(&call.function).chain(&call.partition).chain(call.order.iter().map(|key| &key.expr));
            exprs.all(|expr| !expr.columns().overlaps(&pending))
        };
        let (ready, later): (Vec<_>, Vec<_>) = calls.into_iter().partition(is_ready);
        let span = ready.first().and_then(|call| call.span.clone());
        (plan, calls) = (Plan::new(Operator::Window(ready), vec![plan], span), later);
    }
    plan
}

/// An input column that keeps its name passes through as itself, once. Anything else gets a new column.
fn select_list(outputs: &[Output], input: &ColumnSet) -> Vec<Item> {
    let starred: FxHashSet<&Column> =
        outputs.iter().filter(|output| output.from_star).filter_map(|output| output.expr.as_column()).collect();
    let mut passed = FxHashSet::default();
    let item = |output: &Output| {
        if let Some(column) = &output.column {
            return Item::new(column.clone(), output.expr.clone());
        }
        let same =
            output.expr.as_column().filter(|column| output.name.as_ref().is_none_or(|name| *name == column.name));
        let column = match (same, &output.name) {
            (Some(column), _)
                if input.contains(column)
                    && (output.from_star || !starred.contains(column))
                    && passed.insert(column.clone()) =>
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
