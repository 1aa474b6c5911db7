//! Takes conditions out of a clause and adds them to another, in the layout that the user's text has.

use std::ops::Range;

use sqlparser::tokenizer::Token;

use super::editor::{Editor, Piece, is_word, range_of};
use crate::source::{ClauseText, Outline};

impl Editor<'_> {
    /// Removes these conjuncts of one clause, each with its AND. With `may_empty`, the last takes the clause with it.
    pub fn remove_conjuncts(&mut self, clause: &ClauseText, conjuncts: &[Range<usize>], may_empty: bool) -> Option<()> {
        for run in self.runs(conjuncts) {
            let before = self.tokens_before(run.start).last()?;
            let after = self.tokens_from(run.end);
            let removed = if is_word(before, "and") {
                self.start_of_removal(range_of(before).start, run.end)..run.end
            } else if let [and, next, ..] = after
                && is_word(and, "and")
            {
                let gap = range_of(and).end..range_of(next).start;
                run.start..if self.text()[gap.clone()].trim().is_empty() { gap.end } else { gap.start }
            } else if may_empty && run == clause.body.range() {
                self.start_of_removal(clause.keyword.range().start, run.end)..run.end
            } else {
                return None;
            };
            self.replace(removed, Vec::new());
        }
        Some(())
    }

    /// Joins the conjuncts that only an AND separates.
    fn runs(&self, conjuncts: &[Range<usize>]) -> Vec<Range<usize>> {
        let mut sorted = conjuncts.to_vec();
        sorted.sort_by_key(|range| range.start);
        let mut runs: Vec<Range<usize>> = Vec::new();
        for conjunct in sorted {
            match runs.last_mut() {
                Some(run)
                    if self.tokens_from(run.end).get(1).is_some_and(|next| range_of(next).start == conjunct.start) =>
                {
                    run.end = conjunct.end;
                }
                _ => runs.push(conjunct),
            }
        }
        runs
    }

    /// Where to start removing the text from `start` to `end`, so that the space before it goes too. A comment on either
    /// side keeps that space, and with it the line that it is on.
    fn start_of_removal(&self, start: usize, end: usize) -> usize {
        let previous_end = self.tokens_before(start).last().map_or(start, |token| range_of(token).end);
        let rest_of_line = &self.text()[end..self.query.tokens.span.file.line_around(end).end];
        let is_beside_comment =
            !self.text()[previous_end..start].trim().is_empty() || rest_of_line.trim_start().starts_with("--");
        if is_beside_comment { start } else { previous_end }
    }

    /// Whether the text would bind otherwise beside an AND. MySQL's `||` may be an OR.
    pub fn needs_parentheses(&self, condition: Range<usize>) -> bool {
        let is_looser =
            |token: &&_| is_word(token, "or") || is_word(token, "xor") || token.token == Token::StringConcat;
        self.outermost_tokens(condition).any(|token| is_looser(&token))
    }

    /// The user's condition, fit to stand beside an AND.
    pub fn conjunct(&self, condition: Range<usize>, words: Vec<Piece>) -> Vec<Piece> {
        if self.needs_parentheses(condition) { [vec!["(".into()], words, vec![")".into()]].concat() } else { words }
    }

    /// Adds conjuncts to the end of a clause, and returns where.
    pub fn add_conjuncts(&mut self, clause: &ClauseText, conjuncts: Vec<Vec<Piece>>) -> usize {
        let body = clause.body.range();
        let mut pieces = Vec::new();
        if self.needs_parentheses(body.clone()) {
            self.insert(body.start, vec!["(".into()]);
            pieces.push(")".into());
        }
        let last_and = self.outermost_tokens(body.clone()).filter(|token| is_word(token, "and")).last();
        let space = last_and.map_or(" ".into(), |token| self.space_like(range_of(token).start));
        for conjunct in conjuncts {
            pieces.extend([Piece::Text(space.clone()), self.keywords("AND ")]);
            pieces.extend(conjunct);
        }
        self.insert(body.end, pieces);
        body.end
    }

    /// Adds conjuncts to a query's WHERE, or gives it one, and returns where.
    pub fn add_to_where(&mut self, outline: &Outline, conjuncts: Vec<Vec<Piece>>) -> Option<usize> {
        if let Some(filter) = &outline.filter {
            return Some(self.add_conjuncts(filter, conjuncts));
        }
        let from = outline.from.as_ref()?;
        let mut pieces = vec![Piece::Text(self.space_like(from.keyword.range().start)), self.keywords("WHERE ")];
        for (position, conjunct) in conjuncts.into_iter().enumerate() {
            pieces.extend((position > 0).then(|| self.keywords(" AND ")));
            pieces.extend(conjunct);
        }
        self.insert(from.body.range().end, pieces);
        Some(from.body.range().end)
    }

    /// A line break with the indentation of the token at `offset`, if that starts a line. Otherwise a space.
    fn space_like(&self, offset: usize) -> String {
        let indentation = &self.text()[self.query.tokens.span.file.line_around(offset).start..offset];
        if indentation.trim().is_empty() { format!("\n{indentation}") } else { " ".into() }
    }
}
