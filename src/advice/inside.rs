//! Edits that let a condition into the query that holds it back.

use sqlparser::tokenizer::Token;

use super::editor::{Editor, Piece, is_word, range_of};
use super::fix::Rows;
use super::proposal::{Goal, Proposal, Subject, is_same_place, spelled};
use super::select::{Select, through, way_down};
use crate::plan::{Column, Comparison, Cte, Expr, JoinKind, Op, Operator, Plan, Sharing, Side};
use crate::rules::Barrier;
use crate::source::Span;

/// ```text
/// SELECT * FROM (SELECT id, price AS p FROM t LIMIT 3) s WHERE p > 5
/// SELECT * FROM (SELECT id, price AS p FROM t WHERE price > 5 LIMIT 3) s
/// ```
pub fn filter_first<'a>(subject: Subject<'a>, barrier: Barrier, place: &Span) -> Option<Proposal<'a>> {
    let blocker = subject.only_node(|node| is_barrier(node, barrier, place))?;
    let way = way_down(subject.holder()?, blocker)?;
    // Above an outer join the condition may also reject padding, so it could not simply move.
    if way.iter().any(|node| pads(node, blocker)) {
        return None;
    }
    let select = Select::at(subject, place, blocker)?;
    let mut editor = subject.editor();
    let added_at = add_to_select(subject, &mut editor, &select, |column| through(column, &way))?;
    editor.remove_conjuncts(&subject.clause()?, &[subject.range()?], subject.holder()?.as_join().is_none())?;
    let (aim, how) = match barrier {
        Barrier::Limit => {
            ("the rows should be picked among those that pass", "others take the places of those that fail")
        }
        Barrier::DistinctOn => {
            ("the row should be picked among those that pass", "another takes the place of one that fails")
        }
        Barrier::Window => ("the window should see only those rows", "its values are computed without the others"),
        Barrier::GroupingSets => {
            ("the subtotals should cover only those rows", "the subtotals come out, over fewer rows")
        }
    };
    Some(Proposal {
        title: format!("If {aim}, filter in that query's WHERE"),
        rows: Rows::Changed(how.into()),
        editor,
        goal: Goal::Arrives(added_at..added_at),
    })
}

/// Whether `node` is a join that can put NULLs in place of what comes from `below`.
fn pads(node: &Plan, below: &Plan) -> bool {
    let holds_it = |side: Side| node.side(side).nodes().any(|own| own.is(below));
    node.as_join().is_some_and(|join| Side::BOTH.into_iter().any(|side| join.kind.pads(side) && holds_it(side)))
}

fn is_barrier(node: &Plan, barrier: Barrier, place: &Span) -> bool {
    let is_here = |span: Option<&Span>| span.is_some_and(|own| is_same_place(own, place));
    match (node.operator(), barrier) {
        (Operator::Window(calls), Barrier::Window) => calls.iter().any(|call| is_here(call.span.as_ref())),
        (Operator::Limit(_), Barrier::Limit) | (Operator::DistinctOn(_), Barrier::DistinctOn) => is_here(node.span()),
        (Operator::Aggregate(aggregate), Barrier::GroupingSets) => aggregate.sets.is_some() && is_here(node.span()),
        _ => false,
    }
}

/// Writes the condition in a SELECT's WHERE, and returns where. `in_select` gives each of its columns as an output.
fn add_to_select(
    subject: Subject,
    editor: &mut Editor,
    select: &Select,
    in_select: impl Fn(&Expr) -> Option<Expr>,
) -> Option<usize> {
    let condition = &subject.written().expr;
    if condition.has_subquery() || condition.is_volatile() {
        return None;
    }
    let words = subject.reworded(|column| select.in_terms_of_from(&in_select(column)?), select.has_joins())?;
    let conjunct = editor.conjunct(subject.range()?, words);
    editor.add_to_where(&select.outline, vec![conjunct])
}

/// ```text
/// rank() OVER (ORDER BY pay)                      ... WHERE team = 7
/// rank() OVER (PARTITION BY team ORDER BY pay)    ... WHERE team = 7
/// ```
pub fn add_to_partition<'a>(subject: Subject<'a>, place: &Span) -> Option<Proposal<'a>> {
    let condition = &subject.written().expr;
    // One partition for each value makes sense for a condition that picks values, and not for a range.
    let picks_values = matches!(condition.op(), Op::Compare(Comparison::Equal) | Op::In { negated: false });
    let [column] = &condition.columns()[..] else { return None };
    if !picks_values {
        return None;
    }
    let window = subject.only_node(|node| is_barrier(node, Barrier::Window, place))?;
    let select = Select::at(subject, place, window)?;
    let key = select.in_terms_of_from(&through(&column.into(), &way_down(subject.holder()?, window)?)?)?;
    let key = spelled(&key, select.has_joins(), subject.query.dialect)?;

    let mut editor = subject.editor();
    let call = editor.own(place)?.start..subject.query.tokens.span.range().end;
    let over = editor.outermost_tokens(call).find(|token| is_word(token, "over"))?;
    match editor.tokens_from(range_of(over).end) {
        [open, ..] if open.token != Token::LParen => return None,
        [_, partition, _, first, ..] if is_word(partition, "partition") => {
            editor.insert(range_of(first).start, vec![Piece::Text(format!("{key}, "))]);
        }
        [_, next, ..] => {
            let space = if next.token == Token::RParen { "" } else { " " };
            editor
                .insert(range_of(next).start, vec![editor.keywords("PARTITION BY "), Piece::Text(key.clone() + space)]);
        }
        _ => return None,
    }
    Some(Proposal {
        title: format!("If the window should work separately for each {key}, add that to PARTITION BY"),
        rows: Rows::Changed(format!("its values start anew for each {key}")),
        editor,
        goal: Goal::Arrives(subject.range()?),
    })
}

fn definition<'a>(subject: Subject<'a>, cte: &Cte) -> Option<&'a Plan> {
    subject.only_node(|node| matches!(node.operator(), Operator::With(with) if with.cte.id == cte.id))
}

fn readers<'p>(plan: &'p Plan, cte: &Cte) -> Vec<&'p Plan> {
    plan.nodes().filter(|node| matches!(node.operator(), Operator::CteRef(own) if own.cte.id == cte.id)).collect()
}

pub fn drop_materialized<'a>(subject: Subject<'a>, cte: &Cte) -> Option<Proposal<'a>> {
    let with = definition(subject, cte)?;
    let mut editor = subject.editor();
    let after_name = editor.own(with.span()?)?.end..subject.query.tokens.span.range().end;
    let keyword = match cte.sharing {
        Sharing::ReadTwice => editor.outermost_tokens(after_name).skip_while(|token| !is_word(token, "as")).nth(1)?,
        _ => editor.outermost_tokens(after_name).take(4).find(|token| is_word(token, "materialized"))?,
    };
    // An engine computes a CTE once, unasked, when it has several readers.
    let has_one_reader = readers(with, cte).len() == 1;
    let title = if has_one_reader {
        editor.replace(
            range_of(keyword).start..range_of(editor.tokens_from(range_of(keyword).end).first()?).start,
            Vec::new(),
        );
        "Remove MATERIALIZED".into()
    } else {
        editor.insert(
            range_of(keyword).start,
            vec![editor.keywords(if is_word(keyword, "materialized") { "NOT " } else { "NOT MATERIALIZED " })],
        );
        format!("Write NOT MATERIALIZED, so that {} is computed for each of its readers", cte.name)
    };
    let rows = if !has_one_reader && !with.input().is_repeatable() {
        Rows::KeptIf(format!("{} gives the same rows each time", cte.name))
    } else if let Some(fallible) = subject.written().expr.fallible_part() {
        Rows::KeptIf(format!("{fallible} raises no error on the rows that {} would have left out", cte.name))
    } else {
        Rows::Kept
    };
    Some(Proposal { title, rows, editor, goal: Goal::Arrives(subject.range()?) })
}

/// The recursion passes the condition's columns on unchanged, so every row has those of the row that it started from.
pub fn filter_first_branch<'a>(subject: Subject<'a>, cte: &Cte) -> Option<Proposal<'a>> {
    let node = definition(subject, cte)?;
    let Operator::With(with) = node.operator() else { return None };
    let union = node.input();
    let Operator::SetOperation(set) = union.operator() else { return None };
    let [first, step] = union.inputs() else { return None };
    let [outer_reader] = readers(&node.inputs()[1], cte)[..] else { return None };
    let [inner_reader] = readers(step, cte)[..] else { return None };
    let way_to_reader = way_down(subject.holder()?, outer_reader)?;
    let way_through_step = way_down(step, inner_reader)?;
    let treats_rows_singly = |node: &&Plan| match node.operator() {
        Operator::Join(join) => join.kind == JoinKind::Inner,
        operator => matches!(operator, Operator::Project(_) | Operator::Filter(_)),
    };
    if !way_to_reader.iter().chain(&way_through_step).all(treats_rows_singly) || step.is_volatile() {
        return None;
    }
    // UNION keeps one of several equal rows, and the condition might tell them apart.
    let condition = &subject.written().expr;
    let tells_apart = |column: &Column| condition.doubt_for_equal(&column.into(), column.ty).is_some();
    if !set.all && condition.columns().iter().any(tells_apart) {
        return None;
    }
    let select = Select::at(subject, first.span()?, first)?;
    if !select.operators.iter().all(treats_rows_singly) {
        return None;
    }
    let in_first_branch = |column: &Expr| {
        let read = through(column, &way_to_reader)?;
        let position = outer_reader.operator().own_columns().iter().position(|own| read.as_column() == Some(own))?;
        let at = set.columns.iter().position(|own| *own == with.columns[position])?;
        let passed_on = through(&(&set.branches[1][at]).into(), &way_through_step)?;
        let is_unchanged = passed_on.as_column() == Some(inner_reader.operator().own_columns()[position]);
        is_unchanged.then(|| Expr::from(&set.branches[0][at]))
    };
    let mut editor = subject.editor();
    let added_at = add_to_select(subject, &mut editor, &select, in_first_branch)?;
    Some(Proposal {
        title: format!(
            "Write it also in the first branch of {}, whose values of it the recursion only passes on",
            cte.name
        ),
        rows: Rows::Kept,
        editor,
        goal: Goal::Arrives(added_at..added_at),
    })
}
