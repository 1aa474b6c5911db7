//! Where the clauses and joins of a SELECT stand, for edits of the user's text.

use std::ops::Range;

use sqlparser::keywords::Keyword as K;
use sqlparser::tokenizer::Token;

use super::file::Span;
use super::parse::ParsedQuery;
use super::tokens::{keyword, range_of};

/// A clause: its keywords, such as `GROUP BY`, and the text after them.
#[derive(Clone, Debug)]
pub struct ClauseText {
    pub keyword: Span,
    pub body: Span,
}

#[derive(Clone, Debug)]
pub struct JoinText {
    /// Such as `LEFT OUTER JOIN`, or a comma.
    pub keyword: Span,
    pub on: Option<ClauseText>,
}

#[derive(Clone, Debug, Default)]
pub struct Outline {
    pub select: Option<ClauseText>,
    /// All the tables and joins. A new WHERE goes after it.
    pub from: Option<ClauseText>,
    /// Those outside parentheses, in order.
    pub joins: Vec<JoinText>,
    pub filter: Option<ClauseText>,
    pub group_by: Option<ClauseText>,
    pub having: Option<ClauseText>,
    pub qualify: Option<ClauseText>,
    pub order_by: Option<ClauseText>,
}

/// A token, a whole expression, or a group in parentheses.
struct Piece {
    kind: PieceKind,
    range: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum PieceKind {
    Keyword(K),
    Comma,
    Other,
}

impl Piece {
    fn is(&self, words: &[K]) -> bool {
        matches!(self.kind, PieceKind::Keyword(word) if words.contains(&word))
    }
}

const CLAUSES: &[K] = &[
    K::SELECT,
    K::FROM,
    K::WHERE,
    K::GROUP,
    K::HAVING,
    K::WINDOW,
    K::QUALIFY,
    K::ORDER,
    K::SORT,
    K::CLUSTER,
    K::DISTRIBUTE,
    K::CONNECT,
    K::LIMIT,
    K::FETCH,
];
const SET_OPERATORS: &[K] = &[K::UNION, K::INTERSECT, K::EXCEPT, K::MINUS];
const JOIN_WORDS: &[K] =
    &[K::NATURAL, K::INNER, K::LEFT, K::RIGHT, K::FULL, K::OUTER, K::CROSS, K::SEMI, K::ANTI, K::ASOF];

impl ParsedQuery {
    /// The innermost SELECT that holds `offset`. The ORDER BY of a set operation counts as its last branch's.
    pub fn outline_at(&self, offset: usize) -> Option<Outline> {
        let tokens = &self.tokens.list;
        let mut group_starts = vec![0];
        for (index, token) in tokens.iter().enumerate().take_while(|(_, token)| range_of(token).start < offset) {
            match token.token {
                Token::LParen => group_starts.push(index + 1),
                Token::RParen => drop(group_starts.pop()),
                _ => {}
            }
        }
        group_starts.into_iter().rev().find_map(|start| {
            let pieces = self.pieces_from(start);
            let branch = branch_holding(&pieces, offset)?;
            branch.iter().any(|piece| piece.is(&[K::SELECT, K::FROM])).then(|| self.outline(branch))
        })
    }

    /// The pieces from a token to the end of its group.
    fn pieces_from(&self, start: usize) -> Vec<Piece> {
        let mut pieces: Vec<Piece> = Vec::new();
        let mut depth = 0;
        for token in &self.tokens.list[start..] {
            let range = range_of(token);
            let is_inside = depth > 0 || pieces.last().is_some_and(|last| range.start < last.range.end);
            match token.token {
                Token::LParen => depth += 1,
                Token::RParen if depth == 0 => break,
                Token::RParen => depth -= 1,
                _ => {}
            }
            if let Some(last) = pieces.last_mut()
                && is_inside
            {
                last.range.end = last.range.end.max(range.end);
                continue;
            }
            // The parser may have tried SELECT as a column's name before it went back.
            let expression =
                if keyword(&token.token) == K::SELECT { None } else { self.extents.starting_at(range.start) };
            pieces.push(match (expression, &token.token) {
                (Some(expression), _) => Piece { kind: PieceKind::Other, range: expression.range() },
                (None, Token::Comma) => Piece { kind: PieceKind::Comma, range },
                (None, other) => Piece { kind: PieceKind::Keyword(keyword(other)), range },
            });
        }
        pieces
    }

    fn outline(&self, branch: &[Piece]) -> Outline {
        let mut outline = Outline::default();
        for clause in branch.chunk_by(|_, next| !next.is(CLAUSES)) {
            let words = if clause.get(1).is_some_and(|second| second.is(&[K::BY])) { 2 } else { 1 };
            let text = self.clause_text(clause, words);
            match clause[0].kind {
                PieceKind::Keyword(K::SELECT) => outline.select = text,
                PieceKind::Keyword(K::FROM) => {
                    outline.from = text;
                    outline.joins = self.joins(&clause[1..]);
                }
                PieceKind::Keyword(K::WHERE) => outline.filter = text,
                PieceKind::Keyword(K::GROUP) => outline.group_by = text,
                PieceKind::Keyword(K::HAVING) => outline.having = text,
                PieceKind::Keyword(K::QUALIFY) => outline.qualify = text,
                PieceKind::Keyword(K::ORDER) => outline.order_by = text,
                _ => {}
            }
        }
        outline
    }

    fn joins(&self, from: &[Piece]) -> Vec<JoinText> {
        let ends_keyword = |piece: &Piece| piece.kind == PieceKind::Comma || piece.is(&[K::JOIN, K::APPLY]);
        let starts_join =
            |previous: &Piece, next: &Piece| (ends_keyword(next) || next.is(JOIN_WORDS)) && !previous.is(JOIN_WORDS);
        let join_text = |join: &[Piece]| {
            let (keyword, rest) = join.split_at(join.iter().position(ends_keyword)? + 1);
            let constraint = rest.iter().position(|piece| piece.is(&[K::ON, K::USING])).unwrap_or(rest.len());
            let constraint = &rest[constraint..];
            let is_on = constraint.first().is_some_and(|first| first.is(&[K::ON]));
            let on = if is_on { self.clause_text(constraint, 1) } else { None };
            Some(JoinText { keyword: self.span_of(keyword)?, on })
        };
        from.chunk_by(|previous, next| !starts_join(previous, next)).filter_map(join_text).collect()
    }

    fn clause_text(&self, clause: &[Piece], words: usize) -> Option<ClauseText> {
        let (keyword, body) = clause.split_at_checked(words)?;
        Some(ClauseText { keyword: self.span_of(keyword)?, body: self.span_of(body)? })
    }

    fn span_of(&self, pieces: &[Piece]) -> Option<Span> {
        Some(self.tokens.span.file.span(pieces.first()?.range.start..pieces.last()?.range.end))
    }
}

/// The pieces between the set operators around `offset`.
fn branch_holding(pieces: &[Piece], offset: usize) -> Option<&[Piece]> {
    // In `SELECT * EXCEPT (a)` the word is no operator, and FROM is yet to come.
    let is_operator = |index: usize| {
        if !pieces[index].is(SET_OPERATORS) {
            return false;
        }
        let goes_on = pieces[index..].iter().find(|piece| piece.is(CLAUSES)).is_some_and(|next| next.is(&[K::FROM]));
        !goes_on
    };
    let here = pieces.iter().rposition(|piece| piece.range.start <= offset)?;
    let start = (0..here).rfind(|&index| is_operator(index)).map_or(0, |index| index + 1);
    let end = (here..pieces.len()).find(|&index| is_operator(index)).unwrap_or(pieces.len());
    Some(&pieces[start..end])
}
