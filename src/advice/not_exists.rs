//! NOT IN as NOT EXISTS.
//!
//! ```text
//! k NOT IN (SELECT b.k FROM b WHERE b.open)
//! NOT EXISTS (SELECT 1 FROM b WHERE b.open AND b.k = a.k)
//! ```

use std::ops::Range;

use sqlparser::tokenizer::Token;

use super::editor::{Editor, Piece, is_word, range_of};
use super::fix::Rows;
use super::proposal::{Goal, Proposal, Subject, spelled};
use super::select::{Select, through};
use crate::plan::{Comparison, Expr, Op, Operator, Quantifier, SubqueryKind};

pub fn use_not_exists(subject: Subject) -> Option<Proposal> {
    let written = subject.written();
    let whole = subject.range()?;
    let test = negated_membership(&written.expr)?;
    let subquery = test.as_subquery()?;
    let mut editor = subject.editor();

    let operands_end =
        test.args().iter().filter_map(|operand| written.span_of(operand)).map(|own| own.range().end).max()?;
    let select = editor.tokens_from(operands_end).iter().find(|token| is_word(token, "select"))?;
    let open = editor.tokens_before(range_of(select).start).last().filter(|token| token.token == Token::LParen)?;
    let close = editor.outermost_tokens(range_of(open).start..whole.end).nth(1)?;
    let inner = Select::at(subject, &written.span.file.span(range_of(select)), &subquery.plan)?;
    if !is_plain(&inner) {
        return None;
    }
    let items: Vec<Expr> =
        subquery.columns.iter().map(|column| through(&column.into(), &inner.operators)).collect::<Option<_>>()?;
    let outline = inner.outline;
    let list = outline.select.as_ref()?.body.range();
    let values = item_ranges(&editor, list.clone())?;
    if values.len() != test.args().len() || items.len() != values.len() {
        return None;
    }

    let mut equalities = Vec::new();
    for ((value, item), operand) in values.into_iter().zip(items).zip(test.args()) {
        let mut pieces = vec![Piece::Copy(value)];
        if !is_operand(&item) {
            pieces = [vec!["(".into()], pieces, vec![")".into()]].concat();
        }
        // Inside the subquery a bare name could mean one of its own columns.
        pieces.push(Piece::Text(format!(" = {}", spelled(operand, true, subject.query.dialect)?)));
        equalities.push(pieces);
    }
    editor.replace(whole.start..range_of(open).start, vec![editor.keywords("NOT EXISTS ")]);
    editor.replace(list, vec!["1".into()]);
    editor.add_to_where(&outline, equalities)?;
    if range_of(close).end < whole.end {
        editor.replace(range_of(close).end..whole.end, Vec::new());
    }
    let reads = test.args().iter().flat_map(|operand| operand.columns().iter().map(Expr::from)).collect();
    Some(Proposal {
        title: "If NULLs should be ignored, write NOT EXISTS".into(),
        rows: Rows::Changed("those that a NULL made unknown now come out".into()),
        editor,
        goal: Goal::AntiJoin { condition: whole, reads },
    })
}

/// The subquery with its operands, in `x NOT IN (...)` or `x <> ALL (...)`.
fn negated_membership(condition: &Expr) -> Option<&Expr> {
    let (test, kind) = match condition.op() {
        Op::Not => (&condition.args()[0], SubqueryKind::IN),
        _ => (condition, SubqueryKind::Quantified(Comparison::NotEqual, Quantifier::All)),
    };
    (test.as_subquery()?.kind == kind).then_some(test)
}

/// Whether one more condition in WHERE can stand for a test of the select list's values.
fn is_plain(select: &Select) -> bool {
    select.operators.iter().all(|node| match node.operator() {
        Operator::Aggregate(aggregate) => aggregate.distinct,
        Operator::Project(_) | Operator::Filter(_) => !node.is_volatile(),
        _ => false,
    })
}

/// Where each expression of a select list stands, without its alias.
fn item_ranges(editor: &Editor, list: Range<usize>) -> Option<Vec<Range<usize>>> {
    let mut starts = Vec::new();
    let mut starts_item = true;
    for token in editor.outermost_tokens(list) {
        if starts_item && !is_word(token, "distinct") && !is_word(token, "all") {
            starts.push(range_of(token).start);
            starts_item = false;
        }
        starts_item |= token.token == Token::Comma;
    }
    starts.into_iter().map(|start| Some(editor.query.extents.starting_at(start)?.range())).collect()
}

/// Whether it can stand before `=` with no parentheses.
fn is_operand(value: &Expr) -> bool {
    matches!(
        value.op(),
        Op::Column(_) | Op::Unowned(_) | Op::Literal(_) | Op::Call(_) | Op::Cast { .. } | Op::Arithmetic(_)
    )
}
