//! From sqlparser's tree to a plan. Nothing is optimized here: the first plan mirrors the text.

mod call;
mod cte;
mod expr;
mod from;
mod group;
mod join;
mod query;
mod scope;
mod select;
mod star;
mod undeclared;

use std::ops::Range;
use std::sync::Arc;

use sqlparser::ast;
use sqlparser::keywords::Keyword;

use crate::catalog::Catalog;
use crate::plan::{Clause, Column, ConditionId, Conjunct, Op, Plan, Query, Written};
use crate::source::{Diagnostic, ParsedQuery, Span, offsets};

/// Deeper expressions and taller plans are refused, so that no later recursion can exhaust the stack.
const MAX_DEPTH: usize = 5_000;

type Result<T> = std::result::Result<T, Diagnostic>;

/// A query's first plan, and what had to be assumed to make it.
pub struct Binding {
    pub query: Query,
    pub assumptions: Vec<String>,
}

pub fn bind(parsed: &Arc<ParsedQuery>, catalog: &Catalog) -> Result<Binding> {
    // The columns of undeclared tables are found by binding, so bind until no more turn up.
    let mut undeclared = undeclared::Undeclared::default();
    loop {
        let mut binder = Binder::new(parsed, catalog, &mut undeclared);
        let result = binder.statement();
        let Binder { conditions, assumptions, .. } = binder;
        if !undeclared.finish_pass() {
            let Bound { plan, columns } = result?;
            let assumptions = undeclared.assumptions().into_iter().chain(assumptions).collect();
            return Ok(Binding { query: Query { plan, columns, conditions }, assumptions });
        }
    }
}

/// A plan and its visible columns, in order.
#[derive(Clone)]
struct Bound {
    plan: Plan,
    columns: Vec<Column>,
}

struct Binder<'a> {
    catalog: &'a Catalog,
    undeclared: &'a mut undeclared::Undeclared,
    /// The statement, or the view, being bound.
    source: Arc<ParsedQuery>,
    /// The innermost is last.
    scopes: Vec<scope::Scope>,
    ctes: cte::Ctes,
    conditions: Vec<Written>,
    assumptions: Vec<String>,
    /// The aliases of UNNEST that also name its one column.
    unnested: Vec<crate::catalog::Name>,
    subquery_count: usize,
    depth: usize,
    /// The source text met since `spanning` began.
    covered: Option<Range<usize>>,
    /// The last place met, for errors about syntax that has no place of its own.
    latest: Range<usize>,
}

impl<'a> Binder<'a> {
    fn new(source: &Arc<ParsedQuery>, catalog: &'a Catalog, undeclared: &'a mut undeclared::Undeclared) -> Self {
        let start = source.tokens.span.range().start;
        Self {
            catalog,
            undeclared,
            source: Arc::clone(source),
            scopes: Vec::new(),
            ctes: cte::Ctes::default(),
            conditions: Vec::new(),
            assumptions: Vec::new(),
            unnested: Vec::new(),
            subquery_count: 0,
            depth: 0,
            covered: None,
            latest: start..start + 1,
        }
    }

    fn statement(&mut self) -> Result<Bound> {
        let source = Arc::clone(&self.source);
        let bound = self.query(&source.ast)?;
        Ok(self.ctes.share_views(bound))
    }

    /// Notes that binding has reached this place, and returns it.
    fn touch(&mut self, span: sqlparser::tokenizer::Span) -> Span {
        if let Some(range) = offsets(span) {
            self.cover(range.clone());
            self.latest = range;
        }
        self.here()
    }

    fn cover(&mut self, range: Range<usize>) {
        self.covered =
            Some(self.covered.take().map_or(range.clone(), |old| old.start.min(range.start)..old.end.max(range.end)));
    }

    fn here(&self) -> Span {
        self.span(self.latest.clone())
    }

    fn span(&self, range: Range<usize>) -> Span {
        self.source.tokens.span.file.span(range)
    }

    fn error<T>(&self, message: impl Into<String>) -> Result<T> {
        Err(Diagnostic::error(self.here(), message))
    }

    /// Runs `work`, and also returns the source text that it met.
    fn spanning<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, Range<usize>)> {
        let earlier = self.covered.take();
        let result = work(self)?;
        let range = self.covered.clone().unwrap_or(self.latest.clone());
        earlier.into_iter().for_each(|earlier| self.cover(earlier));
        Ok((result, range))
    }

    /// The place of the keyword that introduces the text at `range`.
    fn clause_span(&self, keyword: Keyword, range: Range<usize>) -> Span {
        self.source.tokens.keyword_before(range.start, keyword).unwrap_or_else(|| self.span(range))
    }

    fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.check_depth(self.depth)?;
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    fn check_depth(&self, depth: usize) -> Result<()> {
        if depth > MAX_DEPTH {
            self.error(format!("the query has more than {MAX_DEPTH} levels of operators, which is the limit"))
        } else {
            Ok(())
        }
    }

    fn assume(&mut self, assumption: String) {
        if !self.assumptions.contains(&assumption) {
            self.assumptions.push(assumption);
        }
    }

    /// Binds a clause as a list of conjuncts, and records each as written.
    fn condition(&mut self, condition: &ast::Expr, clause: Clause) -> Result<Vec<Conjunct>> {
        let mut conjuncts = Vec::new();
        for term in expr::chain(condition, &ast::BinaryOperator::And) {
            let (expr, range) = self.spanning(|binder| binder.expr(term))?;
            let span = self.source.tokens.widen_condition(range);
            let text = self.source.tokens.one_line(&span);
            let id = self.record(Written { expr: expr.clone(), span, clause, text });
            conjuncts.extend(expr.terms(&Op::And).iter().map(|term| Conjunct::written(term.clone(), id)));
        }
        Ok(conjuncts)
    }

    fn record(&mut self, written: Written) -> ConditionId {
        self.conditions.push(written);
        ConditionId(self.conditions.len() - 1)
    }
}
