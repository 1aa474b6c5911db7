//! What binding gives for a query, and for part of a FROM clause.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::scope::{Field, Owner};
use crate::catalog::{Name, Type};
use crate::plan::*;

/// A plan and its visible columns, in order.
#[derive(Clone)]
pub struct Bound {
    pub plan: Plan,
    pub columns: Vec<Column>,
}

/// Part of a FROM clause, and the names that it brings into scope.
#[derive(Clone)]
pub struct Source {
    pub plan: Plan,
    pub fields: Vec<Field>,
}

impl Source {
    pub fn of(owner: Owner, bound: Bound) -> Self {
        Self { fields: Field::owned_by(Some(owner), &bound.columns), plan: bound.plan }
    }

    pub fn columns(&self) -> Vec<Column> {
        self.fields.iter().filter_map(|field| field.expr.as_column().cloned()).collect()
    }
}

impl Bound {
    /// The limit goes right on its ORDER BY, below any projection that only hides the sort keys.
    pub(super) fn limited(self, limit: Limit, span: crate::source::Span) -> Bound {
        let over = |input: &Plan| Plan::new(Operator::Limit(limit), vec![input.clone()], Some(span));
        let hides_keys = matches!(self.plan.operator(), Operator::Project(_))
            && self.plan.span().is_none()
            && matches!(self.plan.input().operator(), Operator::Sort(_));
        let plan = if hides_keys { self.plan.with_input(over(self.plan.input())) } else { over(&self.plan) };
        Bound { plan, ..self }
    }

    /// This query as a table: with columns of its own, under an alias, and renamed as far as `names` goes.
    pub(super) fn behind(self, boundary: Boundary, names: &[Name]) -> Bound {
        // With an undeclared table's `*` no one knows which column a name is for, so the names read it as a whole.
        if !names.is_empty()
            && let Some(rest) = self.columns.iter().find(|column| column.is_rest())
        {
            let columns: Vec<Column> = names
                .iter()
                .map(|name| Column::new(name.clone(), Some(boundary.alias.clone()), Type::Unknown, ColumnKind::Named))
                .collect();
            let what = format!("renaming of {rest} by position").into();
            let opaque = Opaque {
                what,
                form: OpaqueForm::Unwritable,
                alias: boundary.alias,
                columns: columns.clone(),
                reads: vec![self.columns],
                volatile: false,
            };
            return Bound { plan: self.plan.under(Operator::Opaque(opaque)), columns };
        }
        let alias = Some(boundary.alias.clone());
        let column = |(at, old): (usize, &Column)| match names.get(at) {
            Some(name) => Column::new(name.clone(), alias.clone(), old.ty, ColumnKind::Named),
            None => old.requalified(alias.clone()),
        };
        let columns: Vec<Column> = self.columns.iter().enumerate().map(column).collect();
        Bound { plan: relabel(&self.plan, &self.columns, &columns, Rc::new(boundary)), columns }
    }
}

/// Renames columns in the operator that defines them, which then carries the boundary's name.
fn relabel(plan: &Plan, old: &[Column], new: &[Column], boundary: Rc<Boundary>) -> Plan {
    // Mostly the operator lists just these columns, in this order.
    let places = OnceCell::new();
    let renamed = |at: usize, column: &Column| {
        let places = || places.get_or_init(|| old.iter().zip(new).collect::<FxHashMap<_, _>>());
        if old.get(at) == Some(column) { &new[at] } else { places().get(column).copied().unwrap_or(column) }.clone()
    };
    let mut operator = plan.operator().clone();
    match &mut operator {
        Operator::Project(Project { boundary: own, items }) => {
            *own = Some(boundary);
            items.iter_mut().enumerate().for_each(|(at, item)| item.column = renamed(at, &item.column));
            plan.with_operator(operator)
        }
        Operator::SetOperation(SetOperation { boundary: own, columns, .. }) => {
            *own = Some(boundary);
            columns.iter_mut().enumerate().for_each(|(at, column)| *column = renamed(at, column));
            plan.with_operator(operator)
        }
        Operator::Sort(_) | Operator::Limit(_) | Operator::Aggregate(_) => {
            let renaming = Substitution::renaming(old, new);
            let mut operator = operator.map_exprs(|expr| renaming.expr(expr));
            operator.rename_columns(&mut |column| renaming.column(column));
            Plan::new(operator, vec![relabel(plan.input(), old, new, boundary)], plan.span().cloned())
        }
        _ => {
            let items = new.iter().zip(old).map(|(new, old)| Item::new(new.clone(), old.into())).collect();
            plan.under(Operator::Project(Project { items, boundary: Some(boundary) }))
        }
    }
}

pub fn combine(join: Join, mut left: Source, mut right: Source, span: crate::source::Span) -> Source {
    for (side, source) in [(Side::Left, &mut left), (Side::Right, &mut right)] {
        if join.kind.pads(side) {
            source.fields.iter_mut().for_each(|field| field.is_padded = true);
        }
    }
    let mut fields = left.fields;
    if join.kind.outputs(Side::Right) {
        fields.extend(right.fields);
    }
    Source { plan: Plan::join(join, left.plan, right.plan, Some(span)), fields }
}
