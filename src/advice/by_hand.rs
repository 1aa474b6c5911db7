//! Edits that make a sound move for an engine that does not make it.

use super::editor::Piece;
use super::fix::Rows;
use super::proposal::{Goal, Proposal, Subject, in_users_words};
use crate::plan::Expr;
use crate::plan::print::Precedence;
use crate::source::Span;

/// `link` is the join's condition, so the copy can stand wherever that does.
pub fn write_copy<'a>(link: Subject<'a>, copy: &Expr) -> Option<Proposal<'a>> {
    if !copy.columns().is_subset(link.written().expr.columns()) {
        return None;
    }
    let text = in_users_words(copy, true, link.query.dialect)?.at(Precedence::And);
    let mut editor = link.editor();
    let added_at = editor.add_conjuncts(&link.clause()?, vec![vec![Piece::Text(text.clone())]]);
    Some(Proposal {
        title: format!("Write {text} yourself"),
        rows: Rows::Kept,
        editor,
        goal: Goal::Arrives(added_at..added_at),
    })
}

pub fn write_inner_join<'a>(subject: Subject<'a>, place: &Span) -> Option<Proposal<'a>> {
    // A CTE's other readers may need its unmatched rows.
    subject.holder()?;
    subject
        .only_node(|node| node.as_join().is_some() && node.span().is_some_and(|own| own.range() == place.range()))?;
    let outline = subject.outline_at(place)?;
    let keyword = &outline.joins.iter().find(|join| join.keyword.contains(place))?.keyword;
    let mut editor = subject.editor();
    editor.replace(keyword.range(), vec![editor.keywords("JOIN")]);
    Some(Proposal {
        title: "Write it as an inner join".into(),
        rows: Rows::Kept,
        editor,
        goal: Goal::Arrives(subject.range()?),
    })
}
