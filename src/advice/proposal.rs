//! An edit that has not been tried yet, and what it must achieve.

use std::ops::Range;

use super::editor::{Editor, Piece};
use super::fix::Rows;
use crate::catalog::Name;
use crate::dialect::Dialect;
use crate::optimize::Trace;
use crate::plan::print::{Precedence, Printed, print};
use crate::plan::{Clause, ColumnKind, ConditionId, Expr, Op, Plan, Written};
use crate::source::{ClauseText, Outline, ParsedQuery, Span};

pub struct Proposal<'a> {
    pub title: String,
    pub rows: Rows,
    pub editor: Editor<'a>,
    pub goal: Goal,
}

/// Each range is of the text before the edit. It stands for the conditions that are there afterwards.
pub enum Goal {
    /// They reach scans, and nothing holds them back.
    Arrives(Range<usize>),
    /// They arrive, and hide no column.
    Prunes(Range<usize>),
    /// The condition becomes a plain anti join. It still reads the columns of the outer query that it read.
    AntiJoin { condition: Range<usize>, reads: Vec<Expr> },
    /// The join whose keyword is here stays outer.
    StaysOuter(usize),
}

/// The condition that a remedy is about.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub query: &'a ParsedQuery,
    pub trace: &'a Trace,
    pub id: ConditionId,
}

impl<'a> Subject<'a> {
    pub fn written(self) -> &'a Written {
        &self.trace.query.conditions[self.id.0]
    }

    pub fn editor(self) -> Editor<'a> {
        Editor::new(self.query)
    }

    /// `None` if it stands in a view, whose text is not ours to edit.
    pub fn range(self) -> Option<Range<usize>> {
        self.editor().own(&self.written().span)
    }

    /// The SELECT that holds a place in this statement.
    pub fn outline_at(self, span: &Span) -> Option<Outline> {
        self.query.outline_at(self.editor().own(span)?.start)
    }

    /// The clause that the condition stands in.
    pub fn clause(self) -> Option<ClauseText> {
        let written = self.written();
        let outline = self.outline_at(&written.span)?;
        let candidates = match written.clause {
            Clause::Where => Vec::from_iter(outline.filter),
            Clause::Having => Vec::from_iter(outline.having),
            Clause::Qualify => Vec::from_iter(outline.qualify),
            Clause::On => outline.joins.into_iter().filter_map(|join| join.on).collect(),
        };
        candidates.into_iter().find(|clause| clause.body.contains(&written.span))
    }

    /// The one operator of the first plan that passes `test`. A CTE that is read twice has two of each, and an edit
    /// of it would change both readers.
    pub fn only_node(self, test: impl Fn(&Plan) -> bool) -> Option<&'a Plan> {
        let mut matching = self.trace.query.plan.nodes().filter(|node| test(node));
        match (matching.next(), matching.next()) {
            (Some(only), None) => Some(only),
            _ => None,
        }
    }

    /// The operator of the first plan that tests the condition.
    pub fn holder(self) -> Option<&'a Plan> {
        self.only_node(|node| node.conjuncts().any(|conjunct| conjunct.sources.contains(&self.id)))
    }

    /// The condition in the user's words, with another expression for each of its columns.
    pub fn reworded(self, replacement: impl Fn(&Expr) -> Option<Expr>, qualify: bool) -> Option<Vec<Piece>> {
        let written = self.written();
        let range = self.range()?;
        let is_column = |part: &Expr| matches!(part.op(), Op::Column(_) | Op::Unowned(_));
        let mut columns: Vec<&(Expr, Span)> = written.parts.iter().filter(|(part, _)| is_column(part)).collect();
        columns.sort_by_key(|(_, span)| span.range().start);
        let is_placed = |column| columns.iter().any(|(part, _)| part.columns().contains(column));
        if !written.expr.columns().iter().all(is_placed) {
            return None;
        }
        let mut pieces = Vec::new();
        let mut copied = range.start;
        for (column, span) in columns {
            let text = spelled(&replacement(column)?, qualify, self.query.dialect)?;
            pieces.extend([Piece::Copy(copied..span.range().start.max(copied)), Piece::Text(text)]);
            copied = span.range().end;
        }
        pieces.push(Piece::Copy(copied..range.end));
        pieces.retain(|piece| !matches!(piece, Piece::Copy(range) if range.is_empty()));
        Some(pieces)
    }
}

pub fn is_same_place(a: &Span, b: &Span) -> bool {
    a.contains(b) && b.contains(a)
}

/// An expression as an operand of a comparison. `None` if it reads a column that has no name.
pub fn spelled(expr: &Expr, qualify: bool, dialect: Dialect) -> Option<String> {
    Some(in_users_words(expr, qualify, dialect)?.at(Precedence::Atom))
}

/// An expression with its names quoted as the dialect does.
pub fn in_users_words(expr: &Expr, qualify: bool, dialect: Dialect) -> Option<Printed> {
    let is_unnamed = |part: &Expr| part.as_column().is_some_and(|column| matches!(column.kind, ColumnKind::Computed));
    if expr.has_subquery() || expr.is_volatile() || expr.find(&is_unnamed).is_some() {
        return None;
    }
    let name = |name: &Name| match name.quoted {
        true if dialect.quotes_with_backticks() => format!("`{}`", name.as_str().replace('`', "``")),
        true => format!("\"{}\"", name.as_str().replace('"', "\"\"")),
        false => name.as_str().to_owned(),
    };
    let printed = print(expr, &mut |part| {
        let column = part.as_column()?;
        Some(Printed::atom(match &column.qualifier {
            Some(table) if qualify => format!("{}.{}", name(table), name(&column.name)),
            _ => name(&column.name),
        }))
    });
    Some(printed)
}
