//! Edits around outer joins.

use super::editor::{Editor, Piece, is_word};
use super::fix::Rows;
use super::proposal::{Goal, Proposal, Subject, is_same_place, spelled};
use super::select::{through, way_down};
use crate::plan::{Clause, ColumnSet, ConditionId, Expr, JoinKind, Operator, Plan, Side, and_list};
use crate::source::{ClauseText, JoinText, Outline, Span};

/// ```text
/// a LEFT JOIN b ON b.a = a.id JOIN c ON c.b = b.id WHERE b.x > 1
/// a LEFT JOIN b ON b.a = a.id AND b.x > 1 LEFT JOIN c ON c.b = b.id
/// ```
pub fn keep_unmatched<'a>(subject: Subject<'a>, place: &Span) -> Option<Proposal<'a>> {
    let is_the_join =
        |node: &Plan| node.as_join().is_some() && node.span().is_some_and(|own| is_same_place(own, place));
    let node = subject.trace.query.plan.nodes().find(|node| is_the_join(node))?;
    let padded = match node.as_join()?.kind {
        JoinKind::Left => node.side(Side::Right),
        JoinKind::Right => node.side(Side::Left),
        _ => return None,
    };
    let outline = subject.outline_at(place)?;
    let on = outline.joins.iter().find(|join| join.keyword.contains(place))?.on.as_ref();
    let mut editor = subject.editor();
    let rejecters = Rejecters::of(subject, &outline, place, padded.outputs());
    let actions = if rejecters.include_subject {
        rejecters.edit(&mut editor, &outline, on, node)?
    } else {
        move_in_from_outside(subject, &mut editor, on?, subject.only_node(is_the_join)?)?;
        vec![MOVE_ONE.into()]
    };
    Some(Proposal {
        title: format!("To keep them, {}", and_list(actions)),
        rows: Rows::Changed(format!("those with no match come out, with NULLs for {}", padded.tables())),
        editor,
        goal: Goal::StaysOuter(place.range().start),
    })
}

const MOVE_ONE: &str = "move the condition into that join's ON";

/// The conditions of a join's own SELECT that reject its padding. Any one would keep it inner, so all must go.
struct Rejecters<'a, 'o> {
    in_where: Vec<Subject<'a>>,
    /// The later inner joins whose ON has one.
    later_joins: Vec<&'o JoinText>,
    include_subject: bool,
}

impl<'a, 'o> Rejecters<'a, 'o> {
    /// `place` is the join's keyword.
    fn of(subject: Subject<'a>, outline: &'o Outline, place: &Span, nulls: &ColumnSet) -> Self {
        let mut found = Self { in_where: Vec::new(), later_joins: Vec::new(), include_subject: false };
        for (index, written) in subject.trace.query.conditions.iter().enumerate() {
            // The subject may be a condition inside this one's subquery.
            let is_subject = written.span.contains(&subject.written().span);
            if !written.expr.columns().overlaps(nulls) || !is_subject && !written.expr.rejects_nulls(nulls) {
                continue;
            }
            let condition = Subject { id: ConditionId(index), ..subject };
            let Some(clause) = condition.clause() else { continue };
            let is_its_clause =
                |own: &Option<ClauseText>| own.as_ref().is_some_and(|own| is_same_place(&own.keyword, &clause.keyword));
            let is_later = |join: &&JoinText| join.keyword.range().start > place.range().start;
            let later_join = outline.joins.iter().filter(is_later).find(|join| is_its_clause(&join.on));
            match later_join {
                Some(join) if is_inner(subject, join) => found.later_joins.push(join),
                None if is_its_clause(&outline.filter) => found.in_where.push(condition),
                _ => continue,
            }
            found.include_subject |= is_subject;
        }
        found.later_joins.dedup_by_key(|join| join.keyword.range());
        found
    }

    /// Makes the edits, and says what they do. `on` is the ON of `join`.
    fn edit(
        &self,
        editor: &mut Editor,
        outline: &Outline,
        on: Option<&ClauseText>,
        join: &Plan,
    ) -> Option<Vec<String>> {
        let mut actions = Vec::new();
        if !self.in_where.is_empty() {
            // A table that is joined later is not in scope in ON.
            if !self.in_where.iter().all(|condition| condition.written().expr.columns().is_subset(join.outputs())) {
                return None;
            }
            let ranges: Vec<_> = self.in_where.iter().map(|condition| condition.range()).collect::<Option<_>>()?;
            editor.remove_conjuncts(outline.filter.as_ref()?, &ranges, true)?;
            let conjuncts = ranges.iter().map(|range| editor.conjunct(range.clone(), vec![Piece::Copy(range.clone())]));
            editor.add_conjuncts(on?, conjuncts.collect());
            actions.push(match ranges.len() {
                1 => MOVE_ONE.into(),
                count => format!("move these {count} conditions into that join's ON"),
            });
        }
        for later in &self.later_joins {
            editor.replace(later.keyword.range(), vec![editor.keywords("LEFT JOIN")]);
            actions.push(format!("make the join on {} a left join too", later.keyword));
        }
        Some(actions)
    }
}

/// ```text
/// SELECT * FROM (SELECT b.x AS y FROM a LEFT JOIN b ON b.a = a.id) s WHERE y > 1
/// SELECT * FROM (SELECT b.x AS y FROM a LEFT JOIN b ON b.a = a.id AND b.x > 1) s
/// ```
fn move_in_from_outside(subject: Subject, editor: &mut Editor, on: &ClauseText, join: &Plan) -> Option<()> {
    let written = subject.written();
    let way = way_down(subject.holder()?, join)?;
    // Below a grouping or a window, more rows would change more than which rows come out.
    let treats_rows_singly =
        |node: &&Plan| matches!(node.operator(), Operator::Filter(_) | Operator::Project(_) | Operator::Join(_));
    if written.clause != Clause::Where || written.expr.has_subquery() || !way.iter().all(treats_rows_singly) {
        return None;
    }
    let in_join = |column: &Expr| through(column, &way).filter(|below| below.columns().is_subset(join.outputs()));
    let range = subject.range()?;
    let conjunct = editor.conjunct(range.clone(), subject.reworded(in_join, true)?);
    editor.add_conjuncts(on, vec![conjunct]);
    editor.remove_conjuncts(&subject.clause()?, &[range], true)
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
