//! CTEs and views. They are inlined, unless that would change the result or make the plan explode.

use std::ops::ControlFlow;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use sqlparser::ast::{self, SetExpr, Visit};

use super::{Binder, Bound, Result};
use crate::catalog::{Name, View};
use crate::plan::*;
use crate::source::{Dialect, Span};

/// A CTE is shared when its copies would together have more operators than this.
const LARGEST_INLINING: usize = 600;

struct Definition {
    name: Name,
    kind: &'static str,
    bound: Bound,
    column_names: Vec<Name>,
    shared: Option<Cte>,
    span: Span,
    reads: usize,
}

#[derive(Default)]
pub struct Ctes {
    /// The innermost is last.
    in_scope: Vec<Definition>,
    views: Vec<(Arc<View>, Definition)>,
    views_being_bound: Vec<Arc<View>>,
}

impl Ctes {
    pub fn mark(&self) -> usize {
        self.in_scope.len()
    }

    /// Ends the scope of the CTEs defined since `mark`, and stacks those that are shared on `bound`.
    pub(super) fn close(&mut self, mark: usize, bound: Bound) -> Bound {
        self.in_scope.drain(mark..).rev().fold(bound, |body, definition| definition.stacked_on(body))
    }

    pub(super) fn share_views(&mut self, bound: Bound) -> Bound {
        self.views.drain(..).rev().fold(bound, |body, (_, definition)| definition.stacked_on(body))
    }

    pub(super) fn read(&mut self, name: &Name, alias: &Name, names: &[Name], span: Span) -> Option<Bound> {
        Some(self.in_scope.iter_mut().rfind(|definition| definition.name == *name)?.read(alias, names, span))
    }
}

impl Definition {
    fn read(&mut self, alias: &Name, names: &[Name], span: Span) -> Bound {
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
        let Some(cte) = self.shared.filter(|_| self.reads > 0) else { return body };
        let with = Operator::With(With { cte, columns: self.bound.columns });
        Bound { plan: Plan::new(with, vec![self.bound.plan, body.plan], Some(self.span)), ..body }
    }
}

/// How often each one-part table name occurs.
fn mentions(query: &impl Visit) -> FxHashMap<String, usize> {
    let mut counts = FxHashMap::default();
    let _ = ast::visit_relations(query, |relation| {
        if let [ast::ObjectNamePart::Identifier(name)] = relation.0.as_slice() {
            *counts.entry(name.value.to_lowercase()).or_default() += 1;
        }
        ControlFlow::<()>::Continue(())
    });
    counts
}

fn shared(name: &Name, sharing: Sharing) -> Option<Cte> {
    Some(Cte { id: MentionId::fresh(), name: name.clone(), sharing })
}

impl Binder<'_> {
    pub(super) fn define_ctes(&mut self, with: &ast::With, query: &ast::Query) -> Result<()> {
        let counts = mentions(query);
        let may_recurse =
            with.recursive || matches!(self.source.dialect, Dialect::TSql | Dialect::Sqlite | Dialect::Snowflake);
        for cte in &with.cte_tables {
            let (name, span) = (Name::from(&cte.alias.name), self.touch(cte.alias.name.span));
            let column_names = cte.alias.columns.iter().map(|column| Name::from(&column.name)).collect();
            let define = |bound, shared| Definition {
                name: name.clone(),
                kind: "CTE",
                bound,
                column_names,
                shared,
                span,
                reads: 0,
            };
            let mut anchor = &*cte.query.body;
            while let SetExpr::SetOperation { left, .. } = anchor {
                anchor = left;
            }
            let reads_itself = |counts: FxHashMap<String, usize>| counts.contains_key(&name.key());
            if may_recurse && reads_itself(mentions(&cte.query)) && !reads_itself(mentions(anchor)) {
                // The first branch gives the columns that the others read.
                let before = (self.conditions.len(), self.subquery_count);
                let first = self.body(anchor)?;
                self.conditions.truncate(before.0);
                self.subquery_count = before.1;
                self.ctes.in_scope.push(define(first, shared(&name, Sharing::Recursive)));
                let whole = self.query(&cte.query)?;
                let definition = self.ctes.in_scope.last_mut().expect("it was just pushed");
                (definition.bound, definition.reads) = (whole, 0);
                continue;
            }
            let bound = self.query(&cte.query)?;
            let copies = counts.get(&name.key()).copied().unwrap_or(0);
            let shared = match cte.materialized {
                Some(ast::CteAsMaterialized::Materialized) => shared(&name, Sharing::Materialized),
                _ if bound.plan.is_volatile() => shared(&name, Sharing::Volatile),
                _ if copies > 1 && copies * bound.plan.size() > LARGEST_INLINING => shared(&name, Sharing::Large),
                _ => None,
            };
            self.ctes.in_scope.push(define(bound, shared));
        }
        Ok(())
    }

    pub(super) fn view(&mut self, view: &Arc<View>, alias: &Name, names: &[Name], span: Span) -> Result<Bound> {
        if let Some((_, definition)) = self.ctes.views.iter_mut().find(|(known, _)| Arc::ptr_eq(known, view)) {
            return Ok(definition.read(alias, names, span));
        }
        let name = view.path.last().expect("a view has a name").clone();
        if self.ctes.views_being_bound.iter().any(|open| Arc::ptr_eq(open, view)) {
            return self.error(format!("the view {name} is defined in terms of itself"));
        }
        view.choices.iter().for_each(|choice| self.assume(choice.clone()));
        // A view sees nothing of the query that reads it.
        self.ctes.views_being_bound.push(Arc::clone(view));
        let source = std::mem::replace(&mut self.source, Arc::clone(&view.query));
        let outer = (
            std::mem::take(&mut self.scopes),
            std::mem::take(&mut self.ctes.in_scope),
            self.covered.take(),
            self.latest.clone(),
        );
        let bound = self.query(&view.query.ast);
        (self.scopes, self.ctes.in_scope, self.covered, self.latest) = outer;
        self.source = source;
        self.ctes.views_being_bound.pop();

        let bound = bound?;
        let shared = (bound.plan.size() > LARGEST_INLINING).then(|| shared(&name, Sharing::Large)).flatten();
        let mut definition = Definition {
            name,
            kind: "view",
            bound,
            column_names: view.column_names.clone(),
            shared,
            span: span.clone(),
            reads: 0,
        };
        let read = definition.read(alias, names, span);
        self.ctes.views.push((Arc::clone(view), definition));
        Ok(read)
    }
}
