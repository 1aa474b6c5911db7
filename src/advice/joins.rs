//! Edits around outer joins.

use super::editor::{Piece, is_word};
use super::fix::Rows;
use super::proposal::{Goal, Proposal, Subject, is_same_place, spelled};
use crate::plan::{Clause, ConditionId, Expr, JoinKind, Plan, Side, and_list};
use crate::source::{JoinText, Span};

/// ```text
/// a LEFT JOIN b ON b.a = a.id JOIN c ON c.b = b.id WHERE b.x > 1
/// a LEFT JOIN b ON b.a = a.id AND b.x > 1 LEFT JOIN c ON c.b = b.id
/// ```
pub fn keep_unmatched<'a>(subject: Subject<'a>, place: &Span) -> Option<Proposal<'a>> {
    let is_the_join =
        |node: &&Plan| node.as_join().is_some() && node.span().is_some_and(|own| is_same_place(own, place));
    let node = subject.trace.query.plan.nodes().find(is_the_join)?;
    let padded = match node.as_join()?.kind {
        JoinKind::Left => Side::Right,
        JoinKind::Right => Side::Left,
        _ => return None,
    };
    let outline = subject.outline_at(place)?;
    let nulls = node.side(padded).outputs();
    let mut moved: Vec<Subject> = Vec::new();
    let mut widened: Vec<&JoinText> = Vec::new();
    let mut includes_subject = false;
    // Any one of the conditions that reject the padding would keep the join inner, so all of them must go.
    for (index, written) in subject.trace.query.conditions.iter().enumerate() {
        // The subject may be a condition inside this one's subquery.
        let is_subject = written.span.contains(&subject.written().span);
        if !written.expr.columns().overlaps(nulls) || !is_subject && !written.expr.rejects_nulls(nulls) {
            continue;
        }
        let holds_it = |join: &&JoinText| join.on.as_ref().is_some_and(|on| on.body.contains(&written.span));
        let is_in_where = outline.filter.as_ref().is_some_and(|filter| filter.body.contains(&written.span));
        if let Some(later) = outline.joins.iter().find(holds_it) {
            if later.keyword.range().start <= place.range().start || !is_inner(subject, later) {
                continue;
            }
            if !widened.iter().any(|known| std::ptr::eq(*known, later)) {
                widened.push(later);
            }
        } else if is_in_where && written.clause == Clause::Where {
            let other = Subject { id: ConditionId(index), ..subject };
            // A condition in a subquery of WHERE is no conjunct of WHERE, and a later table is not in scope in ON.
            if !other
                .clause()
                .is_some_and(|clause| Some(clause.body.range()) == outline.filter.as_ref().map(|own| own.body.range()))
            {
                continue;
            }
            if !written.expr.columns().is_subset(node.outputs()) {
                return None;
            }
            moved.push(other);
        } else {
            continue;
        }
        includes_subject |= is_subject;
    }
    if !includes_subject {
        return None;
    }

    let mut editor = subject.editor();
    let mut actions = Vec::new();
    if !moved.is_empty() {
        let on = outline.joins.iter().find(|join| join.keyword.contains(place))?.on.as_ref()?;
        let ranges: Vec<_> = moved.iter().map(|condition| condition.range()).collect::<Option<_>>()?;
        editor.remove_conjuncts(outline.filter.as_ref()?, &ranges, true)?;
        let conjuncts = ranges.iter().map(|range| editor.conjunct(range.clone(), vec![Piece::Copy(range.clone())]));
        editor.add_conjuncts(on, conjuncts.collect());
        let what = if moved.len() == 1 { "the condition".into() } else { format!("these {} conditions", moved.len()) };
        actions.push(format!("move {what} into that join's ON"));
    }
    for later in &widened {
        editor.replace(later.keyword.range(), vec![editor.keywords("LEFT JOIN")]);
        actions.push(format!("make the join on {} a left join too", later.keyword));
    }
    Some(Proposal {
        title: format!("To keep them, {}", and_list(actions)),
        rows: Rows::Changed(format!("those with no match come out, with NULLs for {}", node.side(padded).tables())),
        editor,
        goal: Goal::StaysOuter(place.range().start),
    })
}

/// Whether the join is written as `JOIN` or `INNER JOIN`.
fn is_inner(subject: Subject, join: &JoinText) -> bool {
    let editor = subject.editor();
    editor.outermost_tokens(join.keyword.range()).all(|token| is_word(token, "inner") || is_word(token, "join"))
}

pub fn move_to_where(subject: Subject) -> Option<Proposal> {
    let written = subject.written();
    let range = subject.range()?;
    if written.clause != Clause::On {
        return None;
    }
    let outline = subject.outline_at(&written.span)?;
    let join =
        subject.trace.query.plan.nodes().find(|node| node.conjuncts().any(|one| one.sources.contains(&subject.id)))?;
    let table = join.side(join.side_read_by(&written.expr)?).tables_holding(Some(written.expr.columns()));
    let mut editor = subject.editor();
    editor.remove_conjuncts(&subject.clause()?, std::slice::from_ref(&range), false)?;
    let conjunct = editor.conjunct(range.clone(), vec![Piece::Copy(range)]);
    let added_at = editor.add_to_where(&outline, vec![conjunct])?;
    Some(Proposal {
        title: format!("If you meant to keep only those rows of {table}, move it to WHERE"),
        rows: Rows::Changed("those that fail it are dropped".into()),
        editor,
        goal: Goal::Arrives(added_at..added_at),
    })
}

pub fn test_join_key<'a>(subject: Subject<'a>, column: &Expr, key: &Expr) -> Option<Proposal<'a>> {
    let mut editor = subject.editor();
    let place = editor.own(subject.written().span_of(column)?)?;
    let name = spelled(key, true, subject.query.dialect)?;
    editor.replace(place, vec![Piece::Text(name.clone())]);
    Some(Proposal {
        title: format!("If you meant the rows that have no match, test {name}, the join's key"),
        rows: Rows::Changed(format!("those whose match has a NULL in {column} are dropped")),
        editor,
        goal: Goal::AntiJoin { condition: subject.range()?, reads: Vec::new() },
    })
}
