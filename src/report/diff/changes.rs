//! How the final plans of two queries differ.

use super::likeness::{Likeness, digest};
use crate::plan::{Column, Conjunct, Expr, JoinKind, Operator, Plan, Side, and_list};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Which {
    First,
    Second,
}

/// Its strings are for showing.
pub enum PlanChange {
    /// Only one of them has this scan.
    Scan {
        only_in: Which,
        scan: String,
    },
    /// Both have the scan, and only one has this filter on it.
    ScanFilter {
        only_in: Which,
        scan: String,
        condition: String,
    },
    /// Both join these tables, with these kinds.
    JoinKind {
        tables: String,
        kinds: [String; 2],
    },
    Join {
        only_in: Which,
        tables: String,
        kind: String,
    },
    /// A condition of a join or of a Filter. `place` is such as "in the left join of a and b".
    Condition {
        only_in: Which,
        condition: String,
        place: String,
    },
    /// An aggregate, sort, limit or set operation.
    Operator {
        only_in: Which,
        label: String,
    },
    ColumnCount([usize; 2]),
    /// What each gives in a column of the result, which counts from 1.
    Column {
        number: usize,
        values: [String; 2],
    },
}

/// One of the two plans.
struct Subject<'a> {
    plan: &'a Plan,
    likeness: Likeness,
}

const BOTH: [Which; 2] = [Which::First, Which::Second];

pub fn between(finals: [(&Plan, &[Column]); 2]) -> Vec<PlanChange> {
    let mut subjects = finals.map(|(plan, _)| Subject { plan, likeness: Likeness::loose(plan) });
    let mut changes = scans(&mut subjects);
    changes.extend(joins(&subjects));
    changes.extend(conditions(&mut subjects));
    changes.extend(operators(&mut subjects));
    let [(_, ours), (_, theirs)] = finals;
    if ours.len() != theirs.len() {
        changes.push(PlanChange::ColumnCount([ours.len(), theirs.len()]));
        return changes;
    }
    let values = [subjects[0].likeness.columns(ours), subjects[1].likeness.columns(theirs)];
    for at in (0..ours.len()).filter(|&at| values[0][at] != values[1][at]) {
        let values = [source_of(&ours[at], subjects[0].plan), source_of(&theirs[at], subjects[1].plan)];
        if values[0] != values[1] {
            changes.push(PlanChange::Column { number: at + 1, values });
        }
    }
    changes
}

/// The expression that gives a column, past any renamings.
fn source_of(column: &Column, plan: &Plan) -> String {
    let mut value = Expr::from(column);
    for node in plan.nodes().filter(|node| !matches!(node.operator(), Operator::SetOperation(_) | Operator::Values(_)))
    {
        let definitions = node.operator().definitions();
        if let Some((_, own)) = definitions.into_iter().find(|(own, _)| Some(*own) == value.as_column()) {
            value = own;
        }
    }
    value.to_string()
}

/// The items of two lists in pairs of equal keys, and then those of each that are left.
fn matched<T>(mut sides: [Vec<T>; 2], mut key: impl FnMut(usize, &T) -> u64) -> (Vec<[T; 2]>, [Vec<T>; 2]) {
    let mut their_keys: Vec<u64> = sides[1].iter().map(|item| key(1, item)).collect();
    let mut pairs = Vec::new();
    for ours in std::mem::take(&mut sides[0]) {
        let own_key = key(0, &ours);
        match their_keys.iter().position(|theirs| *theirs == own_key) {
            Some(at) => {
                their_keys.remove(at);
                pairs.push([ours, sides[1].remove(at)]);
            }
            None => sides[0].push(ours),
        }
    }
    (pairs, sides)
}

fn tagged<T>(sides: [Vec<T>; 2]) -> impl Iterator<Item = (Which, T)> {
    BOTH.into_iter().zip(sides).flat_map(|(which, items)| items.into_iter().map(move |item| (which, item)))
}

fn scans(subjects: &mut [Subject; 2]) -> Vec<PlanChange> {
    let all = [0, 1].map(|side| subjects[side].plan.scans().collect::<Vec<_>>());
    let mut filters = |side: usize, conjuncts: &[Conjunct]| {
        conjuncts.iter().fold(0, |sum: u64, conjunct| sum.wrapping_add(subjects[side].likeness.expr(&conjunct.expr)))
    };
    // Of several scans of one table, those with the same filters pair first, and then those with the same alias.
    let (_, rest) = matched(all, |side, scan| digest((scan.table.name(), filters(side, &scan.filters))));
    let (mut pairs, rest) = matched(rest, |_, scan| digest((scan.table.name(), &scan.alias)));
    let (more, rest) = matched(rest, |_, scan| digest(scan.table.name()));
    pairs.extend(more);
    let mut changes = Vec::new();
    for pair in pairs {
        let conjuncts = pair.map(|scan| scan.filters.iter().collect::<Vec<_>>());
        let (_, own) = matched(conjuncts, |side, conjunct| subjects[side].likeness.expr(&conjunct.expr));
        for (only_in, conjunct) in tagged(own) {
            let scan = pair[only_in as usize].title();
            changes.push(PlanChange::ScanFilter { only_in, scan, condition: conjunct.to_string() });
        }
    }
    changes.extend(tagged(rest).map(|(only_in, scan)| PlanChange::Scan { only_in, scan: scan.title() }));
    changes
}

fn table_digest(plan: &Plan) -> u64 {
    plan.scans().fold(0, |sum: u64, scan| sum.wrapping_add(digest(scan.table.name())))
}

fn tables(plan: &Plan) -> String {
    let names: Vec<String> = plan.scans().map(|scan| scan.table.name().to_string()).collect();
    match names.len() {
        0 => "literal rows".into(),
        1..=4 => and_list(names),
        count => format!("{} and {} more tables", names[..3].join(", "), count - 3),
    }
}

/// A left join and a right join that keep the same tables are one kind.
fn kind_digest(node: &Plan) -> u64 {
    match node.as_join() {
        Some(join) if join.kind == JoinKind::Right => {
            digest((JoinKind::Left as u8, table_digest(node.side(Side::Right)), true))
        }
        Some(join) if !matches!(join.kind, JoinKind::Inner | JoinKind::Full) => {
            digest((join.kind as u8, table_digest(node.side(Side::Left)), join.null_aware.is_empty()))
        }
        Some(join) => digest((join.kind as u8, join.is_cross())),
        None => 0,
    }
}

fn kind_name(node: &Plan) -> String {
    let Some(join) = node.as_join() else { return String::new() };
    format!("{}{}", if join.null_aware.is_empty() { "" } else { "null-aware " }, join.kind_name())
}

fn joins(subjects: &[Subject; 2]) -> Vec<PlanChange> {
    let all =
        [0, 1].map(|side| subjects[side].plan.nodes().filter(|node| node.as_join().is_some()).collect::<Vec<_>>());
    let (_, rest) = matched(all, |_, node| digest((table_digest(node), kind_digest(node))));
    let (pairs, rest) = matched(rest, |_, node| table_digest(node));
    // Joins of one kind that are left on both sides have only been put in another order.
    let (_, rest) = matched(rest, |_, node| digest(node.as_join().map(|join| join.kind as u8)));
    let kinds = |pair: [&Plan; 2]| match pair.map(kind_name) {
        [ours, theirs] if ours == theirs => {
            pair.map(|node| format!("{ours}, with {} on the left", tables(node.side(Side::Left))))
        }
        names => names,
    };
    let changed = pairs.into_iter().map(|pair| PlanChange::JoinKind { tables: tables(pair[0]), kinds: kinds(pair) });
    let own =
        tagged(rest).map(|(only_in, node)| PlanChange::Join { only_in, tables: tables(node), kind: kind_name(node) });
    changed.chain(own).collect()
}

fn conditions(subjects: &mut [Subject; 2]) -> Vec<PlanChange> {
    let all = [0, 1].map(|side| {
        let holders = subjects[side].plan.nodes().filter(|node| node.as_scan().is_none());
        holders.flat_map(|node| node.conjuncts().map(move |conjunct| (node, conjunct))).collect::<Vec<_>>()
    });
    let (_, rest) = matched(all, |side, (node, conjunct)| {
        digest((node.as_join().is_some(), subjects[side].likeness.expr(&conjunct.expr)))
    });
    let change = |(only_in, (node, conjunct)): (Which, (&Plan, &Conjunct))| {
        let place = match node.as_join() {
            Some(_) => format!("in the {} join of {}", kind_name(node), tables(node)),
            None if node.input().as_join().is_some() => {
                format!("above the {} join of {}", kind_name(node.input()), tables(node))
            }
            None => format!("above the {} over {}", node.input().title(), tables(node)),
        };
        PlanChange::Condition { only_in, condition: conjunct.to_string(), place }
    };
    tagged(rest).map(change).collect()
}

fn operators(subjects: &mut [Subject; 2]) -> Vec<PlanChange> {
    let is_listed = |node: &&Plan| {
        !matches!(node.operator(), Operator::Scan(_) | Operator::Filter(_) | Operator::Project(_) | Operator::Join(_))
    };
    let all = [0, 1].map(|side| subjects[side].plan.nodes().filter(is_listed).collect::<Vec<_>>());
    let (_, rest) = matched(all, |side, node| {
        let likeness = &mut subjects[side].likeness;
        let computed: Vec<Column> = match node.operator() {
            Operator::Aggregate(aggregate) => aggregate.calls.iter().map(|call| call.column.clone()).collect(),
            Operator::Window(calls) => calls.iter().map(|call| call.column.clone()).collect(),
            _ => Vec::new(),
        };
        likeness.columns(&computed).into_iter().fold(likeness.work(node.operator()), u64::wrapping_add)
    });
    tagged(rest).map(|(only_in, node)| PlanChange::Operator { only_in, label: node.label() }).collect()
}
