//! The CTEs and views that have been bound, and what each mention of one gets.

use std::sync::Arc;

use sqlparser::ast::SetExpr;

use super::bound::Bound;
use crate::catalog::{Name, View};
use crate::dialect::Dialect;
use crate::plan::*;
use crate::source::Span;

pub struct Definition {
    pub name: Name,
    pub kind: &'static str,
    pub bound: Bound,
    pub column_names: Vec<Name>,
    pub shared: Option<Cte>,
    pub span: Span,
    pub reads: usize,
    /// For a recursive CTE: the address of its first branch, until that is bound and gives the columns.
    pub awaited_anchor: Option<*const SetExpr>,
}

#[derive(Default)]
pub struct Ctes {
    /// The innermost is last.
    pub in_scope: Vec<Definition>,
    pub views: Vec<(Arc<View>, Definition)>,
    pub views_being_bound: Vec<Arc<View>>,
}

impl Ctes {
    pub fn mark(&self) -> usize {
        self.in_scope.len()
    }

    /// Ends the scope of the CTEs defined since `mark`, and stacks those that are shared on `bound`.
    pub fn close(&mut self, mark: usize, bound: Bound) -> Bound {
        self.in_scope.drain(mark..).rev().fold(bound, |body, definition| definition.stacked_on(body))
    }

    pub fn share_views(&mut self, bound: Bound) -> Bound {
        self.views.drain(..).rev().fold(bound, |body, (_, definition)| definition.stacked_on(body))
    }

    /// The innermost CTE that the name means.
    pub fn find(&mut self, name: &Name, dialect: Dialect) -> Option<&mut Definition> {
        self.in_scope.iter_mut().rfind(|definition| name.may_denote(&definition.name, dialect))
    }

    /// Takes the columns of a recursive CTE from its first branch, if `body` is that.
    pub fn note_body(&mut self, body: &SetExpr, bound: &Bound) {
        let is_awaiting = |definition: &&mut Definition| definition.awaited_anchor == Some(body);
        if let Some(definition) = self.in_scope.iter_mut().rfind(is_awaiting) {
            definition.bound = bound.clone();
            definition.awaited_anchor = None;
        }
    }
}

impl Definition {
    pub fn read(&mut self, alias: &Name, names: &[Name], span: Span) -> Bound {
        self.reads += 1;
        let names: Vec<Name> = names.iter().chain(self.column_names.iter().skip(names.len())).cloned().collect();
        if let Some(cte) = &self.shared {
            let column = |(at, old): (usize, &Column)| match names.get(at) {
                Some(name) => Column::new(name.clone(), Some(alias.clone()), old.ty, ColumnKind::Named),
                None => old.requalified(Some(alias.clone())),
            };
            let columns: Vec<Column> = self.bound.columns.iter().enumerate().map(column).collect();
            let reference = CteRef { cte: cte.clone(), alias: alias.clone(), columns: columns.clone() };
            return Bound { plan: Plan::new(Operator::CteRef(reference), Vec::new(), Some(span)), columns };
        }
        let mut copy = self.bound.clone();
        if self.reads > 1 {
            let (plan, renaming) = copy.plan.duplicate();
            copy = Bound { plan, columns: copy.columns.iter().map(|column| renaming.column(column)).collect() };
        }
        copy.behind(Boundary { alias: alias.clone(), definition: Some((self.kind, self.name.clone())) }, &names)
    }

    fn stacked_on(self, body: Bound) -> Bound {
        let Some(cte) = self.shared else { return body };
        if self.reads == 0 {
            return body;
        }
        let with = Operator::With(With::new(cte, self.bound.columns));
        Bound { plan: Plan::new(with, vec![self.bound.plan, body.plan], Some(self.span)), ..body }
    }
}
