//! Where each written condition ends up, found by its lineage.

use rustc_hash::FxHashSet;

use super::Trace;
use crate::plan::{ConditionId, Conjunct, JoinSource, Operator, Origin, Plan, and_list};
use crate::rules::Fate;

pub struct Outcome {
    pub id: ConditionId,
    pub ends_up: String,
    /// Whether `ends_up` ends by naming the one operator that it stays above.
    pub stays_above_one_operator: bool,
    /// The tables whose scans test it or a copy of it.
    pub reaches: Vec<String>,
    /// Indexes into the trace's blocked moves.
    pub blocked: Vec<usize>,
}

/// Where a condition and its copies stand in the final plan.
#[derive(Clone, Default)]
struct Places {
    is_in_query: bool,
    scans: Vec<String>,
    copies: Vec<String>,
    joins: Vec<String>,
    filters: Vec<String>,
    recast: Option<String>,
    removed: Option<String>,
    /// The joins that it narrowed.
    effects: Vec<String>,
    blocked: Vec<usize>,
}

fn add(list: &mut Vec<String>, item: String) {
    // Past a handful, a list is shown only as a count.
    if list.len() > 64 || !list.contains(&item) {
        list.push(item);
    }
}

pub fn collect(trace: &Trace) -> Vec<Outcome> {
    let mut places = vec![Places::default(); trace.query.conditions.len()];
    for id in trace.query.plan.nodes().flat_map(Plan::conjuncts).flat_map(|conjunct| &conjunct.sources) {
        places[id.0].is_in_query = true;
    }
    for step in &trace.steps {
        for (fate, id) in step.firing.fate.iter().flat_map(|(fate, ids)| ids.iter().map(move |id| (fate, id))) {
            match fate {
                Fate::Recast(text) => places[id.0].recast = Some(text.clone()),
                // What is left of a test that became a join may turn out to be always true. The test itself is not.
                Fate::Removed(_) if places[id.0].recast.is_some() && step.rule.name == "simplify-condition" => {}
                Fate::Removed(text) => places[id.0].removed = Some(text.clone()),
            }
        }
        if step.rule.name == "narrow-outer-join" {
            let written = step.firing.subjects.iter().filter(|subject| subject.origin == Origin::Written);
            for id in written.flat_map(|subject| &subject.sources) {
                add(&mut places[id.0].effects, step.firing.action.clone());
            }
        }
    }
    for node in trace.after.nodes() {
        let written = node.conjuncts().filter(|conjunct| conjunct.origin == Origin::Written);
        let written_here = written.flat_map(|conjunct| conjunct.sources.iter().copied()).collect();
        node.conjuncts().for_each(|conjunct| locate(node, conjunct, &written_here, &mut places));
    }
    for (index, blocked) in trace.blocked.iter().enumerate() {
        blocked.sources().iter().for_each(|id| places[id.0].blocked.push(index));
    }
    let mut outcomes: Vec<Outcome> = (0..places.len())
        .map(ConditionId)
        .zip(places)
        .filter(|(_, places)| places.is_in_query)
        .map(|(id, places)| Outcome {
            id,
            ends_up: describe(trace, id, &places),
            stays_above_one_operator: places.filters.len() == 1
                && places.removed.is_none()
                && places.copies.is_empty()
                && places.effects.is_empty(),
            reaches: [places.scans, places.copies].concat(),
            blocked: places.blocked,
        })
        .collect();
    outcomes.sort_by_key(|outcome| {
        let span = &trace.query.conditions[outcome.id.0].span;
        (span.file.name != trace.query.plan.span().map_or("", |own| &own.file.name), span.range().start)
    });
    outcomes
}

fn locate(node: &Plan, conjunct: &Conjunct, written_here: &FxHashSet<ConditionId>, places: &mut [Places]) {
    let is_written = conjunct.origin == Origin::Written;
    for id in &conjunct.sources {
        let own = &mut places[id.0];
        match node.operator() {
            Operator::Scan(scan) if is_written => add(&mut own.scans, scan.table.name().to_string()),
            Operator::Scan(_) if written_here.contains(id) => {}
            Operator::Scan(scan) => add(&mut own.copies, scan.table.name().to_string()),
            _ if !is_written => {}
            Operator::Join(join) => {
                let place = match (node.key_pair(&conjunct.expr), node.side_read_by(&conjunct.expr)) {
                    (Some(_), _) if matches!(join.source, JoinSource::Subquery { .. }) => {
                        format!("key of {}", node.mention())
                    }
                    (Some(_), _) => "join key".into(),
                    (None, Some(_)) if join.source == JoinSource::Written => "stays in ON".into(),
                    (None, _) => format!("condition of {}", node.mention()),
                };
                add(&mut own.joins, place);
            }
            _ => add(&mut own.filters, node.input().mention()),
        }
    }
}

fn describe(trace: &Trace, id: ConditionId, places: &Places) -> String {
    let mut parts: Vec<String> = places.recast.iter().cloned().collect();
    if !places.scans.is_empty() {
        parts.push(format!("scan of {}", and_list(&places.scans)));
    }
    if places.recast.is_none() {
        parts.extend(places.joins.iter().take(3).cloned());
    }
    if !places.filters.is_empty() {
        parts.push(format!("stays above {}", and_list(&places.filters)));
    }
    if let Some(removed) = &places.removed {
        let remains = [&places.scans, &places.joins, &places.filters].iter().any(|list| !list.is_empty());
        parts.push(format!("{}{removed}", if remains { "elsewhere " } else { "" }));
    }
    let own: FxHashSet<&String> = places.scans.iter().collect();
    let copy = |table: &String| if own.contains(table) { format!("another scan of {table}") } else { table.clone() };
    let copies: Vec<String> = places.copies.iter().map(copy).collect();
    if parts.is_empty() {
        // The last fragment that still held it is the one in which it went.
        let holds = |plan: &Plan| {
            plan.nodes().flat_map(Plan::conjuncts).any(|one| one.origin == Origin::Written && one.sources.contains(&id))
        };
        let gone = trace.steps.iter().rposition(|step| holds(&step.before));
        parts.push(gone.map_or("no longer needed".into(), |at| format!("no longer needed after step {}", at + 1)));
    }
    let mut text = parts.join("; ");
    if !copies.is_empty() {
        text += &format!(", and copied to {}", and_list(copies));
    }
    if let Some(effect) = places.effects.first() {
        text += &format!("; {effect}");
    }
    text
}
