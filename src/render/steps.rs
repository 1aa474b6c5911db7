//! The steps of a trace: one by one, or gathered into the journeys of their conditions.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHasher};

use super::diff::{Context, Rewrite};
use super::document::{Block, FiringEntry};
use super::journey::Journey;
use super::label::Labels;
use super::view::{Detail, Lists, View};
use super::words::{counted, origin_remark, sql_text, step_aside, step_reason};
use crate::draw::Diff;
use crate::optimize::{Change, Ending, Step};
use crate::plan::{Conjunct, Plan, phrase};
use crate::report::Report;
use crate::rules::Stage;
use crate::source::Span;

const LONGEST_IN_A_HEADING: usize = 50;

pub fn blocks(report: &Report, view: &View, labels: &Labels) -> Vec<Block> {
    let trace = &report.trace;
    if view.detail == Detail::Summary {
        return Vec::new();
    }
    if trace.steps.is_empty() && trace.ending == Ending::Settled {
        return vec![Block::Paragraph("No rule changes this plan.".into())];
    }
    let mut writer = Writer { report, labels, given: FxHashMap::default(), repeats: view.detail == Detail::Full };
    if view.detail == Detail::Usual && view.dialect.is_none() { writer.in_passages() } else { writer.one_by_one(view) }
}

/// One step's diff, with what it leaves alone folded.
pub fn step_diff(step: &Step, labels: &Labels) -> Block {
    Block::Diff(Box::new(drawn(step, &step.change(), [&step.before, &step.firing.plan], labels, Context::Folded)))
}

pub fn drawn(step: &Step, change: &Change, [before, after]: [&Plan; 2], labels: &Labels, context: Context) -> Diff {
    let remark = |_: &Plan, conjunct: Option<&Conjunct>| conjunct.map(origin_remark).unwrap_or_default().to_owned();
    Rewrite { before, after, change, subjects: &step.firing.subjects, remark: &remark }.draw(labels, context)
}

/// The last tree shows what such a step does, and its reason says it.
fn is_quiet(step: &Step) -> bool {
    matches!(step.rule.stage, Stage::Prune | Stage::IntoScan)
}

/// Whether it is among the steps that decide where a condition ends up.
pub fn moves_conditions(step: &Step) -> bool {
    !is_quiet(step) && !matches!(step.rule.stage, Stage::Reshape | Stage::Prepare)
}

struct Writer<'a> {
    report: &'a Report,
    labels: &'a Labels,
    /// The reasons and principles that have been given, each with the number of the step that gave it.
    given: FxHashMap<&'a str, usize>,
    /// Every reason is given whole, even if it has been before.
    repeats: bool,
}

/// What a step's reason adds to those before it.
struct Reason {
    news: String,
    /// The step that gave the rest.
    as_in: Option<usize>,
}

impl<'a> Writer<'a> {
    fn steps(&self) -> &'a [Step] {
        &self.report.trace.steps
    }

    fn reason(&mut self, at: usize) -> Reason {
        let step = &self.steps()[at];
        let firing = &step.firing;
        let mut first_given =
            |text: &'a str| Some(*self.given.entry(text).or_insert(at + 1)).filter(|&first| first <= at);
        let whole_as_in = first_given(&firing.why);
        let principle_as_in = firing.principle().and_then(first_given);
        match (whole_as_in, principle_as_in) {
            _ if self.repeats => Reason { news: step_reason(self.report, step), as_in: None },
            (Some(_), Some(first)) if firing.facts().is_empty() => Reason { news: String::new(), as_in: Some(first) },
            (Some(first), _) => Reason { news: String::new(), as_in: Some(first) },
            (None, Some(first)) => Reason { news: firing.facts().into(), as_in: Some(first) },
            (None, None) => Reason { news: step_reason(self.report, step), as_in: None },
        }
    }

    fn single(&mut self, at: usize, place: &str, more: Vec<Block>) -> Block {
        let step = &self.steps()[at];
        let reason = match self.reason(at) {
            Reason { news, as_in: None } => news,
            Reason { news, as_in: Some(first) } if news.is_empty() => phrase!("For the reason of step {first}."),
            Reason { news, as_in: Some(first) } => phrase!("{news} As in step {first}."),
        };
        let mut body = vec![Block::Paragraph(reason)];
        body.extend(more);
        Block::Section {
            heading: phrase!("Step {}  {}", at + 1, step.rule.name),
            aside: joined([place.to_owned(), step_aside(self.report, at)]),
            body,
        }
    }

    fn entry(&mut self, at: usize) -> FiringEntry {
        let step = &self.steps()[at];
        let Reason { mut news, as_in } = self.reason(at);
        if is_quiet(step) && as_in.is_some() {
            news.clear();
        }
        let asides =
            [as_in.map(|first| phrase!("as in step {first}")).unwrap_or_default(), step_aside(self.report, at)];
        FiringEntry {
            number: at + 1,
            rule: step.rule.name,
            action: step.firing.action.clone(),
            aside: joined(asides),
            reason: news,
        }
    }

    fn several(&mut self, steps: Range<usize>, aside: String, diff: Option<Diff>) -> Block {
        let heading = numbered(&steps);
        let mut body = vec![Block::Firings(steps.map(|at| self.entry(at)).collect())];
        body.extend(diff.map(|diff| Block::Diff(Box::new(diff))));
        Block::Section { heading, aside, body }
    }

    fn one_by_one(&mut self, view: &View) -> Vec<Block> {
        let trace = &self.report.trace;
        let needs_whole_plans = view.detail == Detail::Full || view.dialect.is_some();
        let mut whole_plans = trace.plans();
        let mut blocks = Vec::new();
        for (at, step) in trace.steps.iter().enumerate() {
            let whole = if needs_whole_plans { whole_plans.next() } else { None };
            let mut body = Vec::new();
            match &whole {
                Some(after) if view.detail == Detail::Full => {
                    let before = after.replaced(&step.path, &step.before);
                    let diff = drawn(step, &step.change(), [&before, after], self.labels, Context::Whole);
                    body.push(Block::Diff(Box::new(diff)));
                }
                _ if step.rule.stage == Stage::Prune => body.extend(self.columns_read(step)),
                _ if is_quiet(step) => {}
                _ => body.push(step_diff(step, self.labels)),
            }
            if let Some(plan) = &whole {
                body.extend(sql_block(self.report, plan, view));
            }
            blocks.push(self.single(at, "", body));
        }
        blocks
    }

    /// The scans that a step has pruned, each with the columns that it still reads.
    fn columns_read(&self, step: &Step) -> Option<Block> {
        let change = step.change();
        let scans = change.altered.iter().map(|altered| &altered.after.node).filter(|node| node.as_scan().is_some());
        let lines: Vec<String> = scans.map(|scan| self.labels.detail(scan, Lists::Whole)).collect();
        (!lines.is_empty()).then(|| Block::Paragraph(phrase!("Still read: {}.", lines.join("; "))))
    }

    fn in_passages(&mut self) -> Vec<Block> {
        let trace = &self.report.trace;
        // The whole plan is followed only to name the CTE that a passage is in.
        let has_boundaries = trace.query.plan.nodes().any(|node| node.boundary().is_some());
        let mut whole = has_boundaries.then(|| trace.query.plan.clone());
        let mut told = FxHashMap::default();
        let mut blocks = Vec::new();
        let mut at = 0;
        while at < trace.steps.len() {
            let first = &trace.steps[at];
            let quiet = trace.steps[at..].iter().take_while(|step| is_quiet(step)).count();
            let change = (quiet == 0).then(|| first.change());
            let journey = change.as_ref().and_then(|change| Journey::from_first(&trace.steps[at..], at + 1, change));
            let steps = at..at + journey.as_ref().map_or(quiet.max(1), |journey| journey.length);
            let place = whole.as_ref().and_then(|whole| place_of(whole, &first.path)).unwrap_or_default();
            let earlier = told.entry(likeness(&trace.steps[steps.clone()])).or_insert(steps.clone()).clone();

            blocks.push(match (&journey, &change) {
                (_, Some(_)) if earlier != steps => self.repeated(steps.clone(), earlier, place),
                (Some(journey), _) => {
                    let aside = phrase!("{} {place}", self.journey_title(journey));
                    self.several(steps.clone(), aside.trim_end().into(), Some(journey.diff(self.labels)))
                }
                (None, Some(change)) => {
                    let diff = drawn(first, change, [&first.before, &first.firing.plan], self.labels, Context::Folded);
                    self.single(at, &place, vec![Block::Diff(Box::new(diff))])
                }
                (None, None) if quiet == 1 => self.single(at, "", Vec::new()),
                (None, None) => self.several(steps.clone(), String::new(), None),
            });
            if let Some(whole) = &mut whole {
                match &journey {
                    Some(journey) => *whole = whole.replaced(&first.path, &journey.after),
                    None => trace.steps[steps.clone()]
                        .iter()
                        .for_each(|step| *whole = whole.replaced(&step.path, &step.firing.plan)),
                }
            }
            at = steps.end;
        }
        blocks
    }

    /// Steps that do to another copy of a CTE just what earlier ones did.
    fn repeated(&self, steps: Range<usize>, earlier: Range<usize>, place: String) -> Block {
        let named = |at: usize| match step_aside(self.report, at) {
            aside if aside.is_empty() => phrase!("{} {}", at + 1, self.steps()[at].rule.name),
            aside => phrase!("{} {} ({aside})", at + 1, self.steps()[at].rule.name),
        };
        let sameness =
            phrase!("As in {}, on another copy of that part of the query", numbered(&earlier).to_lowercase());
        if steps.len() == 1 {
            return Block::Section {
                heading: phrase!("{}  {}", numbered(&steps), self.steps()[steps.start].rule.name),
                aside: joined([place, step_aside(self.report, steps.start)]),
                body: vec![Block::Paragraph(sameness + ".")],
            };
        }
        let rules: Vec<String> = steps.clone().map(named).collect();
        let body = vec![Block::Paragraph(phrase!("{sameness}: {}.", rules.join(", ")))];
        Block::Section { heading: numbered(&steps), aside: place, body }
    }

    fn journey_title(&self, journey: &Journey) -> String {
        let texts: Vec<&str> =
            journey.acted_on.iter().map(|id| self.report.trace.query.conditions[id.0].text.as_str()).collect();
        match texts.as_slice() {
            [only] if only.len() <= LONGEST_IN_A_HEADING => phrase!("the journey of {only}"),
            all => phrase!("the journey of {}", counted(all.len() as u64, "condition")),
        }
    }
}

fn joined([first, second]: [String; 2]) -> String {
    let separator = if first.is_empty() || second.is_empty() { "" } else { "; " };
    first + separator + &second
}

/// "Step 3", "Steps 3 and 4", "Steps 3 to 9".
fn numbered(steps: &Range<usize>) -> String {
    match steps.len() {
        1 => phrase!("Step {}", steps.end),
        2 => phrase!("Steps {} and {}", steps.start + 1, steps.end),
        _ => phrase!("Steps {} to {}", steps.start + 1, steps.end),
    }
}

/// The innermost CTE, view or derived table that holds the node at a path, and the one that reads it.
fn place_of(whole: &Plan, path: &[u32]) -> Option<String> {
    let mut node = whole;
    let mut boundaries = Vec::new();
    for &index in path {
        boundaries.extend(node.boundary());
        node = node.at(&[index])?;
    }
    match boundaries.as_slice() {
        [] => None,
        [only] => Some(phrase!("in {only}")),
        [.., reader, innermost] => Some(phrase!("in {innermost}, as {} reads it", reader.alias)),
    }
}

/// Is the same for two passages that do the same things to copies of the same part of the query.
fn likeness(steps: &[Step]) -> u64 {
    let mut hasher = FxHasher::default();
    for Step { rule, before, firing, .. } in steps {
        (rule.name, &firing.why, &firing.action).hash(&mut hasher);
        before.below_filters().span().map(Span::range).hash(&mut hasher);
        firing.subjects.iter().for_each(|subject| (&subject.sources, subject.expr.text()).hash(&mut hasher));
    }
    hasher.finish()
}

/// The plan as SQL, if that was asked for.
pub fn sql_block(report: &Report, plan: &Plan, view: &View) -> Option<Block> {
    Some(match sql_text(report, plan, view.dialect?) {
        Ok(sql) => Block::Code(sql),
        Err(problem) => Block::Paragraph(problem),
    })
}
