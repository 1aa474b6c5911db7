//! CTEs and views. They are inlined, unless that would change the result or make the plan explode.

use std::ops::ControlFlow;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use sqlparser::ast::{self, SetExpr, Visit};

use super::binder::{Binder, Result};
use super::bound::Bound;
use super::definitions::Definition;
use crate::catalog::{Name, View};
use crate::plan::*;
use crate::source::Span;
use crate::source::walk::{self, Part};

/// A CTE is shared when its copies would together have more operators than this.
const LARGEST_INLINING: usize = 600;

/// How often each one-part table name occurs.
fn mentions(query: &impl Visit) -> FxHashMap<String, usize> {
    let mut counts = FxHashMap::default();
    walk::find(query, |part| {
        if let Part::Relation(relation) = part
            && let [ast::ObjectNamePart::Identifier(name)] = relation.0.as_slice()
        {
            *counts.entry(name.value.to_lowercase()).or_default() += 1;
        }
        ControlFlow::<()>::Continue(())
    });
    counts
}

fn first_branch(mut body: &SetExpr) -> &SetExpr {
    while let SetExpr::SetOperation { left, .. } = body {
        body = left;
    }
    body
}

fn inlines_copies(inlining: CteInlining, is_asked_to: bool, definition: &Plan) -> bool {
    match inlining {
        CteInlining::Always => true,
        CteInlining::IfReadOnce => is_asked_to,
        CteInlining::IfReadOnceOrSimple => !definition.clauses().any(Plan::is_block),
    }
}

fn shared(name: &Name, sharing: Sharing) -> Option<Cte> {
    Some(Cte { id: MentionId::fresh(), name: name.clone(), sharing })
}

impl Binder<'_> {
    pub(super) fn define_ctes(&mut self, with: &ast::With, query: &ast::Query) -> Result<()> {
        let counts = mentions(query);
        let may_recurse = with.recursive || self.source.dialect.recurses_without_keyword();
        for cte in &with.cte_tables {
            let name = Name::from(&cte.alias.name);
            let mut definition = Definition {
                name: name.clone(),
                kind: "CTE",
                bound: Bound {
                    plan: Plan::new(Operator::Values(Values::new(Vec::new(), Vec::new())), Vec::new(), None),
                    columns: Vec::new(),
                },
                column_names: cte.alias.columns.iter().map(|column| Name::from(&column.name)).collect(),
                shared: None,
                span: self.touch(cte.alias.name.span),
                reads: 0,
                awaited_anchor: None,
            };
            let copies = counts.get(&name.key()).copied().unwrap_or(0);
            let anchor = first_branch(&cte.query.body);
            let reads_itself = |counts: FxHashMap<String, usize>| counts.contains_key(&name.key());
            if may_recurse && reads_itself(mentions(&cte.query)) && !reads_itself(mentions(anchor)) {
                definition.shared = shared(&name, Sharing::Recursive);
                definition.awaited_anchor = Some(anchor);
                self.define_recursive(definition, &cte.query)?;
                continue;
            }
            definition.bound = self.query(&cte.query)?;
            let plan = &definition.bound.plan;
            definition.shared = match cte.materialized {
                Some(ast::CteAsMaterialized::Materialized) => shared(&name, Sharing::Materialized),
                _ if plan.may_differ_between_runs() => shared(&name, Sharing::Volatile),
                _ if copies > 1 && copies * plan.size() > LARGEST_INLINING => shared(&name, Sharing::Large),
                _ if copies > 1 && !inlines_copies(self.inlining, cte.materialized.is_some(), plan) => {
                    shared(&name, Sharing::ReadTwice)
                }
                _ => None,
            };
            self.ctes.in_scope.push(definition);
        }
        Ok(())
    }

    fn define_recursive(&mut self, mut definition: Definition, query: &ast::Query) -> Result<()> {
        // A CTE inside it reads it before the first branch has been bound, so that branch must be bound twice.
        if query.with.as_ref().is_some_and(|inner| mentions(inner).contains_key(&definition.name.key())) {
            let conditions_before = self.conditions.len();
            let subqueries_before = self.subquery_count;
            definition.bound = self.body(first_branch(&query.body))?;
            self.conditions.truncate(conditions_before);
            self.subquery_count = subqueries_before;
        }
        self.ctes.in_scope.push(definition);
        let whole = self.query(query)?;
        let definition = self.ctes.in_scope.last_mut().expect("it was just pushed");
        definition.bound = whole;
        definition.reads = 0;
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
        if view.query.dialect_was_named && view.query.dialect != self.source.trusted_dialect() {
            let own = view.query.dialect.title();
            self.assume(format!(
                "{name} is written for {own}, but sorts and computes here as the query does; --dialect settles it"
            ));
        }
        // A view sees nothing of the query that reads it.
        self.ctes.views_being_bound.push(Arc::clone(view));
        let source = std::mem::replace(&mut self.source, Arc::clone(&view.query));
        let scopes = std::mem::take(&mut self.scopes);
        let ctes = std::mem::take(&mut self.ctes.in_scope);
        let covered = self.covered.take();
        let latest = self.latest.clone();
        let bound = self.query(&view.query.ast);
        self.scopes = scopes;
        self.ctes.in_scope = ctes;
        self.covered = covered;
        self.latest = latest;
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
            awaited_anchor: None,
        };
        let read = definition.read(alias, names, span);
        self.ctes.views.push((Arc::clone(view), definition));
        Ok(read)
    }
}
