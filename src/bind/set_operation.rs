//! UNION, INTERSECT and EXCEPT.

use std::rc::Rc;

use sqlparser::ast::{self, SetExpr, SetQuantifier};
use sqlparser::keywords::Keyword;

use super::binder::{Binder, Result};
use super::bound::Bound;
use super::scope::Field;
use crate::catalog::{Name, Type};
use crate::plan::*;
use crate::source::Diagnostic;

impl Binder<'_> {
    pub(super) fn set_operation(
        &mut self,
        whole: &SetExpr,
        operator: ast::SetOperator,
        quantifier: SetQuantifier,
    ) -> Result<Bound> {
        let (kind, keyword) = match operator {
            ast::SetOperator::Union => (SetKind::Union, Keyword::UNION),
            ast::SetOperator::Intersect => (SetKind::Intersect, Keyword::INTERSECT),
            ast::SetOperator::Except | ast::SetOperator::Minus => (SetKind::Except, Keyword::EXCEPT),
        };
        let mut branches = Vec::new();
        // The place of the operator before each branch but the first.
        let mut spans = Vec::new();
        for operand in operands(whole, operator, quantifier) {
            let (branch, range) = self.spanning(|binder| binder.body(operand))?;
            if !branches.is_empty() {
                spans.push(self.clause_span(keyword, range));
            }
            branches.push(branch);
        }
        let by_name =
            matches!(quantifier, SetQuantifier::ByName | SetQuantifier::AllByName | SetQuantifier::DistinctByName);
        if by_name {
            self.pair_by_name(&mut branches, operator)?;
        }
        let is_paired = by_name || !branches.iter().flat_map(|branch| &branch.columns).any(Column::is_rest);
        let width = branches[0].columns.len();
        if is_paired && let Some(odd) = branches.iter().position(|branch| branch.columns.len() != width) {
            let odd_width = branches[odd].columns.len();
            let message = format!("the first branch of {operator} has {width} columns, and this one has {odd_width}");
            return Err(Diagnostic::error(spans.swap_remove(odd - 1), message));
        }
        if is_paired && branches.iter().any(has_untyped_column) {
            self.assume(format!("the columns that {operator} pairs have one type, where we do not know theirs"));
        }
        let columns: Vec<Column> =
            (0..width).map(|position| merged_column(&branches, position, is_paired, by_name)).collect();
        for branch in &mut branches {
            type_literals(branch, &columns);
        }
        let (inputs, lists) = branches.into_iter().map(|branch| (branch.plan, branch.columns)).unzip();
        let all = matches!(quantifier, SetQuantifier::All | SetQuantifier::AllByName);
        let set =
            SetOperation { kind, all, columns: columns.clone(), branches: Rc::new(lists), by_name, boundary: None };
        Ok(Bound { plan: Plan::new(Operator::SetOperation(set), inputs, spans.into_iter().next()), columns })
    }

    /// Gives every branch all the columns in one order, with NULL for those it lacks. The unnamed rests come last.
    fn pair_by_name(&mut self, branches: &mut [Bound], operator: ast::SetOperator) -> Result<()> {
        let mut names: Vec<Name> = Vec::new();
        for column in branches.iter().flat_map(|branch| &branch.columns).filter(|column| !column.is_rest()) {
            if !names.contains(&column.name) {
                names.push(column.name.clone());
            }
        }
        let rests =
            |branch: &Bound| branch.columns.iter().filter(|column| column.is_rest()).cloned().collect::<Vec<_>>();
        let most_rests = branches.iter().map(|branch| rests(branch).len()).max().unwrap_or(0);
        if most_rests > 0 && !names.is_empty() {
            self.assume(format!(
                "each `*` under {operator} BY NAME has {}; one that did not would give NULL",
                and_list(&names)
            ));
        }
        let null =
            |name: &Name| Item::new(Column::new(name.clone(), None, Type::Unknown, ColumnKind::Named), Expr::null());
        for branch in branches {
            let fields = Field::of(None, &branch.columns);
            let mut items = Vec::new();
            for name in &names {
                items.push(self.find_in(&fields, name)?.map_or_else(|| null(name), |value| Item::of(&value)));
            }
            items.extend(rests(branch).iter().map(Item::pass));
            items.resize_with(names.len() + most_rests, || null(&Name::new("others")));
            let columns: Vec<Column> = items.iter().map(|item| item.column.clone()).collect();
            if columns != branch.columns {
                *branch = Bound { plan: branch.plan.projected(items), columns };
            }
        }
        Ok(())
    }
}

/// The branches of one operation. A run of UNIONs of one kind counts as one.
fn operands(whole: &SetExpr, operator: ast::SetOperator, quantifier: SetQuantifier) -> Vec<&SetExpr> {
    let mut operands = Vec::new();
    let mut rest = whole;
    while let SetExpr::SetOperation { left, op, set_quantifier, right } = rest {
        let continues_run = *op == ast::SetOperator::Union && *op == operator && *set_quantifier == quantifier;
        if !operands.is_empty() && !continues_run {
            break;
        }
        operands.push(&**right);
        rest = left;
    }
    operands.push(rest);
    operands.reverse();
    operands
}

fn has_untyped_column(branch: &Bound) -> bool {
    let mut values = branch.columns.iter().map(|column| defining_expr(&branch.plan, column));
    values.any(|value| value.ty() == Type::Unknown && !value.columns().is_empty())
}

fn merged_column(branches: &[Bound], position: usize, is_paired: bool, by_name: bool) -> Column {
    let columns = || branches.iter().filter_map(|branch| Some((branch, branch.columns.get(position)?)));
    let values: Vec<Expr> = columns().map(|(branch, column)| defining_expr(&branch.plan, column)).collect();
    let rest = columns().map(|(_, column)| column).find(|column| by_name && column.is_rest());
    let model = rest.unwrap_or(&branches[0].columns[position]);
    Column::new(
        model.name.clone(),
        None,
        if is_paired { Expr::common_type(&values) } else { Type::Unknown },
        model.kind.clone(),
    )
}

/// The expression behind a column of a select list, so that a NULL there can take its type from the other branches.
fn defining_expr(plan: &Plan, column: &Column) -> Expr {
    match plan.operator() {
        Operator::Project(project) => project
            .items
            .iter()
            .find(|item| item.column == *column)
            .map_or_else(|| column.into(), |item| item.expr.clone()),
        _ => column.into(),
    }
}

/// Casts each NULL or text in a branch's select list to the type that it takes from the other branches, so that it
/// keeps that type when the branch is filtered or stands alone.
fn type_literals(branch: &mut Bound, merged: &[Column]) {
    let Operator::Project(project) = branch.plan.operator() else { return };
    let mut project = project.clone();
    for (column, merged) in branch.columns.iter_mut().zip(merged) {
        let Some(item) = project.items.iter_mut().find(|item| item.column == *column) else { continue };
        if item.expr.is_untyped_literal() && merged.ty.is_nameable() && merged.ty != item.expr.ty() {
            *column = Column::new(column.name.clone(), column.qualifier.clone(), merged.ty, column.kind.clone());
            let is_cut_by_a_cast = matches!(merged.ty, Type::Char { .. } | Type::Decimal { .. });
            let stays_bare = is_cut_by_a_cast && item.expr.ty() == Type::Text;
            *item = Item::new(
                column.clone(),
                if stays_bare { item.expr.clone() } else { item.expr.clone().cast(merged.ty) },
            );
        }
    }
    branch.plan = branch.plan.with_operator(Operator::Project(project));
}
