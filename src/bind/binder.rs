//! The state of one pass over a statement. The other files each add the methods for one part of SQL.

use std::ops::Range;
use std::sync::Arc;

use sqlparser::keywords::Keyword;

use super::bound::Bound;
use super::definitions::Ctes;
use super::scope::Scope;
use super::undeclared::Undeclared;
use crate::catalog::{Catalog, Name};
use crate::plan::{CteInlining, Expr, Written};
use crate::source::{Diagnostic, Extent, ParsedQuery, Span, offsets};

/// Deeper expressions and taller plans are refused, so that no later recursion can exhaust the stack.
const MAX_DEPTH: usize = 5_000;

pub type Result<T> = std::result::Result<T, Diagnostic>;

pub struct Binder<'a> {
    pub catalog: &'a Catalog,
    pub undeclared: &'a mut Undeclared,
    /// The statement, or the view, being bound.
    pub source: Arc<ParsedQuery>,
    /// The innermost is last.
    pub scopes: Vec<Scope>,
    pub ctes: Ctes,
    pub inlining: CteInlining,
    pub conditions: Vec<Written>,
    pub assumptions: Vec<String>,
    /// Names taken for aliases, under the undeclared tables that could have them as columns.
    pub alias_guesses: Vec<(String, Vec<Name>)>,
    /// The names shown for the tables so far of the FROM clause being bound.
    pub shown_tables: Vec<Name>,
    /// While FROM is bound: the aliases of its select list, for dialects that let FROM read them.
    pub later_aliases: Vec<(Name, sqlparser::ast::Expr)>,
    pub subquery_count: usize,
    pub depth: usize,
    /// The source text met since `spanning` began.
    pub covered: Option<Range<usize>>,
    /// The last place met, for errors about syntax that has no place of its own.
    pub latest: Range<usize>,
    /// Inside a condition: where the expression being bound stands.
    pub extent: Option<Extent>,
    /// The placed parts of the condition being bound.
    pub parts: Vec<(Expr, Span)>,
}

impl<'a> Binder<'a> {
    pub fn new(source: &Arc<ParsedQuery>, catalog: &'a Catalog, undeclared: &'a mut Undeclared) -> Self {
        let start = source.tokens.span.range().start;
        Self {
            catalog,
            undeclared,
            source: Arc::clone(source),
            scopes: Vec::new(),
            ctes: Ctes::default(),
            inlining: CteInlining::Always,
            conditions: Vec::new(),
            assumptions: Vec::new(),
            alias_guesses: Vec::new(),
            shown_tables: Vec::new(),
            later_aliases: Vec::new(),
            subquery_count: 0,
            depth: 0,
            covered: None,
            latest: start..start + 1,
            extent: None,
            parts: Vec::new(),
        }
    }

    pub fn statement(&mut self) -> Result<Bound> {
        let source = Arc::clone(&self.source);
        let bound = self.query(&source.ast)?;
        Ok(self.ctes.share_views(bound))
    }

    /// Notes that binding has reached this place, and returns it.
    pub fn touch(&mut self, span: sqlparser::tokenizer::Span) -> Span {
        if let Some(range) = offsets(span) {
            self.cover(range.clone());
            self.latest = range;
        }
        self.here()
    }

    pub fn cover(&mut self, range: Range<usize>) {
        self.covered = Some(match self.covered.take() {
            Some(old) => old.start.min(range.start)..old.end.max(range.end),
            None => range,
        });
    }

    pub fn here(&self) -> Span {
        self.span(self.latest.clone())
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        self.source.tokens.span.file.span(range)
    }

    pub fn error<T>(&self, message: impl Into<String>) -> Result<T> {
        Err(Diagnostic::error(self.here(), message))
    }

    /// Runs `work`, and also returns the source text that it met.
    pub fn spanning<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, Range<usize>)> {
        let earlier = self.covered.take();
        let result = work(self)?;
        let range = self.covered.clone().unwrap_or(self.latest.clone());
        if let Some(earlier) = earlier {
            self.cover(earlier);
        }
        Ok((result, range))
    }

    /// The place of the keyword that introduces the text at `range`.
    pub fn clause_span(&self, keyword: Keyword, range: Range<usize>) -> Span {
        self.source.tokens.keyword_before(range.start, keyword).unwrap_or_else(|| self.span(range))
    }

    pub fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.check_depth(self.depth)?;
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    pub fn check_depth(&self, depth: usize) -> Result<()> {
        if depth > MAX_DEPTH {
            self.error(format!("the query has more than {MAX_DEPTH} levels of operators, which is the limit"))
        } else {
            Ok(())
        }
    }

    pub fn assume(&mut self, assumption: String) {
        if !self.assumptions.contains(&assumption) {
            self.assumptions.push(assumption);
        }
    }

    pub fn scope(&mut self) -> &mut Scope {
        self.scopes.last_mut().expect("expressions are bound inside a scope")
    }

    pub fn in_scope<T>(&mut self, scope: Scope, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, Scope)> {
        self.scopes.push(scope);
        let result = work(self);
        let scope = self.scopes.pop().unwrap_or_default();
        Ok((result?, scope))
    }
}
