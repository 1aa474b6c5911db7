use super::foreign_key::Reference;
use super::with_kind;
use crate::rules::options::{NarrowOptions, RangesAndLists};
use crate::rules::prelude::*;

rule! {
    /// Narrows an outer join whose NULL padding a later condition would reject: left or right to inner, and full to
    /// left, right or inner. The condition may be in WHERE, or in the ON of a join above.
    ///
    /// # Sound when
    /// The condition is never true when all the columns of the padded side are NULL. The padded rows are then thrown
    /// away, so the join need not make them.
    ///
    /// # Otherwise
    /// `WHERE COALESCE(r.amount, 0) < 10` is true for an order with no refund. An inner join would lose that order.
    "narrow-outer-join", Push
}

/// An outer join that a condition narrows, and the tree with that done.
struct Narrowing {
    plan: Plan,
    join: Plan,
    padded: Side,
    kind: JoinKind,
}

fn apply(site: &Site) -> Option<Firing> {
    let node = site.node;
    if !node.has_outer_join() {
        return None;
    }
    let (conjuncts, sides) = match node.operator() {
        Operator::Filter(conjuncts) => (conjuncts, vec![Side::Left]),
        Operator::Join(join) => (&join.on, Side::BOTH.into_iter().filter(|&side| !join.kind.preserves(side)).collect()),
        _ => return None,
    };
    // A condition on one input is a filter, wherever it is written.
    let options = &site.options.narrow;
    let is_outer = node.as_join().is_some_and(|join| Side::BOTH.into_iter().any(|side| join.kind.pads(side)));
    let takes_join_conditions = options.by_join_conditions && (options.by_outer_on || !is_outer);
    let is_of_join = |conjunct: &Conjunct| node.as_join().is_some() && super::reads_both(node, conjunct);
    let is_usable = |conjunct: &&Conjunct| {
        !conjunct.expr.is_volatile()
            && (takes_join_conditions || !is_of_join(conjunct))
            && follows_null_through(options, conjunct, conjuncts)
    };
    // A long filter passes a long chain of joins one at a time, and must not search the chain for each conjunct.
    let all_padded = if node.as_filter().is_some() { Some(padded_columns(node.input())) } else { None };
    let may_narrow = |conjunct: &Conjunct| {
        all_padded.as_ref().is_none_or(|nulls| conjunct.columns().overlaps(nulls) && conjunct.expr.rejects_nulls(nulls))
    };
    let is_of_interest = |conjunct: &&Conjunct| site.declines.is_some() || may_narrow(conjunct);
    for conjunct in conjuncts.iter().filter(is_of_interest).filter(is_usable) {
        let sides = if may_narrow(conjunct) { sides.as_slice() } else { &[] };
        for &side in sides {
            if let Some(found) = narrow(site, node.side(side), &conjunct.expr) {
                return Some(firing(site, conjunct, side, found));
            }
        }
        if node.as_filter().is_some() && site.declines.is_some() {
            explain_survival(site, conjunct);
        }
    }
    None
}

/// Whether the profile's test of null rejection knows the forms in a conjunct, which is one of `all`.
fn follows_null_through(options: &NarrowOptions, conjunct: &Conjunct, all: &[Conjunct]) -> bool {
    // Calcite's grammar has operators for these.
    let is_operator = |call: &Expr| matches!(call.role(), Some(Role::Trim | Role::Round | Role::NullIf));
    let is_function = |part: &Expr| matches!(part.op(), Op::Call(_)) && !is_operator(part);
    if !options.by_functions && conjunct.expr.find(&is_function).is_some() {
        return false;
    }
    let [column] = &conjunct.columns()[..] else { return true };
    let is_search = || {
        let compares = |one: &Conjunct| one.columns() == conjunct.columns() && one.expr.only_compares(&column.into());
        let is_one_test = matches!(conjunct.expr.op(), Op::Compare(_) | Op::Is { .. });
        compares(conjunct)
            && (!is_one_test
                || all.iter().filter(|one| compares(one) && matches!(one.expr.op(), Op::Compare(_))).count() > 1)
    };
    match options.by_ranges_and_lists {
        RangesAndLists::All => true,
        RangesAndLists::Written => conjunct.origin == Origin::Written || !is_search(),
        RangesAndLists::Never => !is_search(),
    }
}

/// The columns that the outer joins of one FROM clause may fill with NULLs.
fn padded_columns(plan: &Plan) -> ColumnSet {
    let mut found = Vec::new();
    let mut pending = vec![plan];
    while let Some(node) = pending.pop() {
        match node.operator() {
            _ if !node.has_outer_join() => {}
            Operator::Filter(_) | Operator::Sort(_) => pending.push(node.input()),
            Operator::Join(join) => {
                for side in Side::BOTH.into_iter().filter(|&side| join.kind.outputs(side)) {
                    if join.kind.pads(side) {
                        found.push(node.side(side).outputs());
                    } else {
                        pending.push(node.side(side));
                    }
                }
            }
            _ => {}
        }
    }
    // The joins came from the top down, and a set is quickly made of columns that are in order.
    found.iter().rev().flat_map(|columns| columns.iter().cloned()).collect()
}

/// Looks in `plan` for an outer join whose padded rows would all go on to fail `condition`.
fn narrow(site: &Site, plan: &Plan, condition: &Expr) -> Option<Narrowing> {
    if !plan.has_outer_join() || !condition.columns().overlaps(plan.outputs()) {
        return None;
    }
    let below = |side: Side, condition: &Expr| {
        let found = narrow(site, plan.side(side), condition)?;
        Some(Narrowing { plan: plan.with_side(side, found.plan.clone()), ..found })
    };
    match plan.operator() {
        Operator::Filter(_) | Operator::Sort(_) => below(Side::Left, condition),
        Operator::Project(project) if site.node.as_join().is_some() => {
            let reworded =
                Substitution::of_items(project.items.iter().filter(|item| condition.columns().contains(&item.column)))
                    .expr(condition);
            if reworded.is_volatile() || reworded.size() >= LARGEST_REWORDING {
                return None;
            }
            below(Side::Left, &reworded)
        }
        Operator::Join(join) => Side::BOTH.into_iter().filter(|&side| join.kind.outputs(side)).find_map(|side| {
            if !join.kind.pads(side) {
                return if site.options.narrow.by_join_conditions { below(side, condition) } else { None };
            }
            let nulls = plan.side(side).outputs();
            let applies = condition.columns().overlaps(nulls)
                && (site.options.narrow.full_joins || join.kind != JoinKind::Full)
                && (site.options.narrow.by_open_conditions
                    || condition.columns().is_subset(nulls) && !condition.has_subquery());
            if !applies {
                return None;
            }
            let kind = narrowed(join.kind, side)?;
            let rejects = condition.rejects(Padding { nulls, fold_constants: site.options.narrow.by_folding });
            rejects.then(|| Narrowing { plan: with_kind(plan, join, kind), join: plan.clone(), padded: side, kind })
        }),
        _ => None,
    }
}

/// The kind of join that no longer pads `side`.
pub fn narrowed(kind: JoinKind, side: Side) -> Option<JoinKind> {
    match (kind, side) {
        (JoinKind::Left, Side::Right) | (JoinKind::Right, Side::Left) => Some(JoinKind::Inner),
        (JoinKind::Full, Side::Left) => Some(JoinKind::Left),
        (JoinKind::Full, Side::Right) => Some(JoinKind::Right),
        _ => None,
    }
}

fn firing(site: &Site, conjunct: &Conjunct, side: Side, found: Narrowing) -> Firing {
    let Narrowing { plan, join, padded, kind } = found;
    let nulls = join.side(padded).tables();
    let kept = join.side(padded.other()).tables();
    let why = format!(
        "Where a row of {kept} has no match, {} fills the columns of {nulls} with NULLs. {conjunct} is never true on \
         such a row, so those rows are thrown away anyway, and {} gives the same result.",
        join.mention(),
        a_join(kind),
    );
    let by_the_author =
        conjunct.origin == Origin::Written && join.as_join().is_some_and(|join| join.source == JoinSource::Written);
    let warning = (by_the_author && kind == JoinKind::Inner).then(|| {
        let text = format!(
            "{conjunct} turns {} into an inner join: rows of {kept} with no match are dropped.",
            join.mention()
        );
        Warning {
            code: WarningCode::OuterJoinMadeInner,
            text,
            span: join.span().cloned(),
            condition: conjunct.sources.first().copied(),
            remedy: join.span().map(|span| Remedy::KeepUnmatched { join: span.clone() }),
        }
    });
    let by_hand = match join.span() {
        Some(span) if by_the_author && kind == JoinKind::Inner => vec![Remedy::WriteInnerJoin(span.clone())],
        _ => Vec::new(),
    };
    let effect = Effect::Narrowed { join, to: kind };
    let firing = Firing::new(site.node.with_side(side, plan), vec![conjunct.clone()], effect.to_string(), why);
    Firing { warning, effect: Some(effect), by_hand, ..firing }
}

/// Says why a filter that reads the padded side of the join just below it leaves that join as it is.
fn explain_survival(site: &Site, conjunct: &Conjunct) {
    let node = site.node.input();
    let Some(join) = node.as_join() else { return };
    for side in Side::BOTH {
        let nulls = node.side(side).outputs();
        let Some(kind) = narrowed(join.kind, side) else { continue };
        if !conjunct.columns().overlaps(nulls) {
            continue;
        }
        let padding = format!("the NULLs that {} puts in place of {}", node.mention(), node.side(side).tables());
        let never_null = |column: &Column| node.outputs().contains(column) && node.is_never_null(column);
        let rejection = conjunct.expr.null_rejection(nulls, &never_null);
        let unowned = conjunct.expr.find(&|part| matches!(part.op(), Op::Unowned(_)));
        let obstacle = match (rejection, unowned) {
            (NullRejection::Proved, _) => continue,
            (_, Some(column)) => Obstacle::new(
                ObstacleKind::Unknown,
                "unowned-column",
                format!("We do not know which table {column} belongs to, so it may not read {padding}."),
            )
            .help("Qualify the column, or give --schema."),
            (NullRejection::Unknown(part), _) => {
                Obstacle::unsupported("unknown-function", format!("We do not know what {part} gives for {padding}."))
            }
            (NullRejection::Disproved { .. }, _) if always_matches(node, side) => {
                let why = format!(
                    "By the foreign key, every row has a match in {}, so {} would give the same rows. We \
                     do not make that change.",
                    node.side(side).tables(),
                    a_join(kind)
                );
                Obstacle::unsupported("never-padded", why)
            }
            (NullRejection::Disproved { always }, _) => {
                let verb = if always { "is" } else { "can be" };
                Obstacle::unsound(
                    "accepts-null",
                    format!("It {verb} true for {padding}, so those rows are still needed."),
                )
                .wrong(site.node.with_input(with_kind(node, join, kind)))
            }
        };
        site.note(|| obstacle.stops(conjunct, node).verdict("Join not narrowed"));
    }
}

fn always_matches(join: &Plan, padded: Side) -> bool {
    Reference::find(join, padded).is_some_and(|key| key.parent_filters.is_empty() && key.nullable_columns().is_empty())
}
