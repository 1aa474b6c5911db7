//! Whole plans as trees, with what a reader would skip folded away.

use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHasher};

use super::label::Labels;
use super::view::{Lists, Notation};
use crate::catalog::Name;
use crate::draw::{Branch, ConditionLine, Role, subquery_branch};
use crate::plan::{Conjunct, Operator, Plan, Subquery, SubqueryKind};

/// Of a longer chain of select lists, only the ends are named.
const MOST_CHAINED_NAMES: usize = 4;
/// A shorter CTE is drawn each time that it is read.
const SHORTEST_FOLDED_REPEAT: usize = 3;

/// What a tree says beyond its labels.
pub trait Annotate {
    fn note(&self, node: &Plan) -> String;

    fn remark(&self, holder: &Plan, conjunct: &Conjunct) -> String;
}

pub fn whole(plan: &Plan, labels: &Labels, annotations: &dyn Annotate) -> Branch {
    let mut builder = Builder { labels, annotations, copies: FxHashMap::default() };
    builder.branch(plan).0
}

/// The subquery's plan, less a select list that EXISTS does not look at, or that repeats the aggregate below it.
pub fn subquery_body<'a>(subquery: &'a Subquery, labels: &Labels) -> &'a Plan {
    let repeats_aggregate =
        |input: &Plan| matches!(input.operator(), Operator::Aggregate(_)) && input.outputs().len() == 1;
    let is_unread = labels.only_passes_columns(&subquery.plan)
        && (subquery.kind == SubqueryKind::Exists || repeats_aggregate(subquery.plan.input()));
    let is_skipped = is_unread && subquery.plan.boundary().is_none() && labels.lists == Lists::Short;
    if is_skipped { subquery.plan.input() } else { &subquery.plan }
}

/// An operator without its conditions and its inputs.
pub fn head(node: &Plan, labels: &Labels, lists: Lists) -> Branch {
    let role = match node.operator() {
        Operator::Scan(_) => Role::Scan,
        Operator::Filter(_) => Role::Filter,
        Operator::Join(_) => Role::Join,
        Operator::Project(_) => Role::Columns,
        _ => Role::Other,
    };
    Branch { role, title: labels.title(node), detail: labels.detail(node, lists), ..Branch::default() }
}

/// One line for each conjunct, in their order, and then one for each filter that exists only at run time.
pub fn condition_lines(node: &Plan, labels: &Labels) -> Vec<ConditionLine> {
    let words = labels.conditions(node);
    lines_of(node, node.conjuncts().map(words))
}

/// As `condition_lines`, with these words for the conjuncts.
pub fn lines_of(node: &Plan, texts: impl Iterator<Item = String>) -> Vec<ConditionLine> {
    let line = |text| ConditionLine { text, ..ConditionLine::default() };
    let mut lines: Vec<ConditionLine> = texts.map(line).collect();
    if let Some(join) = node.as_join().filter(|join| !join.null_aware.is_empty())
        && let Some(first_of_on) = lines.get_mut(join.null_aware.len())
    {
        first_of_on.connective = "among rows where";
    }
    for (column, key) in node.as_scan().iter().flat_map(|scan| &scan.dynamic_filters) {
        lines.push(ConditionLine { connective: "dynamic", ..line(format!("{} from {key}", column.name)) });
    }
    lines
}

/// Gives the branch its conditions, each led in by the right word.
pub fn with_conditions(branch: Branch, mut lines: Vec<ConditionLine>, labels: &Labels) -> Branch {
    let is_algebra = labels.notation == Notation::Algebra;
    for (at, line) in lines.iter_mut().enumerate().filter(|(_, line)| line.connective.is_empty()) {
        line.connective = match (at, branch.role, is_algebra) {
            (0, Role::Scan, false) => "where",
            (0, Role::Scan, true) => "with σ",
            (0, ..) => "",
            (_, _, false) => "AND",
            (_, _, true) => "∧",
        };
    }
    Branch { conditions: lines, ..branch }
}

/// The select lists from `top` down that only pass columns on, as one branch, and the operator below them.
pub fn chain<'a>(top: &'a Plan, labels: &Labels, may_fold: impl Fn(&Plan) -> bool) -> Option<(Branch, &'a Plan)> {
    if !matches!(top.inputs(), [input] if matches!(input.operator(), Operator::Project(_))) {
        return None;
    }
    let mut below = top;
    let mut names = Vec::new();
    let mut length = 0;
    while labels.lists == Lists::Short && labels.only_passes_columns(below) && may_fold(below) {
        names.extend(below.boundary().map(ToString::to_string));
        below = below.input();
        length += 1;
    }
    if length < 2 {
        return None;
    }
    let mut branch = head(top, labels, Lists::Short);
    let names = match names.as_slice() {
        [] => return Some((branch, below)),
        [first, .., last] if names.len() > MOST_CHAINED_NAMES => {
            format!("{first}, through {} more, from {last}", names.len() - 2)
        }
        _ => names.join(", from "),
    };
    // A select list with no name of its own is known by its columns.
    branch.detail =
        if top.boundary().is_some() { format!("[{names}]") } else { format!("{} from [{names}]", branch.detail) };
    Some((branch, below))
}

struct Builder<'a> {
    labels: &'a Labels,
    annotations: &'a dyn Annotate,
    /// For each CTE or view, a digest of what is below the copy that was drawn last.
    copies: FxHashMap<Name, u64>,
}

impl Builder<'_> {
    /// The branch, and a digest of all its words that is the same whether or not a part is folded.
    fn branch(&mut self, node: &Plan) -> (Branch, u64) {
        let mut below = FxHasher::default();
        let mut child = |builder: &mut Self, plan: &Plan| {
            let (branch, digest) = builder.branch(plan);
            digest.hash(&mut below);
            branch
        };
        let is_name =
            self.labels.lists == Lists::Short && node.boundary().is_some() && self.labels.only_passes_columns(node);
        let mut branch = match chain(node, self.labels, |_| true) {
            Some((branch, input)) => Branch { children: vec![child(self, input)], ..branch },
            None => {
                let mut branch = self.operator(node);
                for input in node.inputs() {
                    branch.children.push(child(self, input));
                }
                for subquery in node.subqueries() {
                    let plan = child(self, subquery_body(subquery, self.labels));
                    branch.children.push(subquery_branch(subquery, plan));
                }
                branch
            }
        };
        branch.note = self.annotations.note(node);
        branch.is_name = is_name;
        let below = below.finish();
        if self.is_repeat(node, below) && branch.line_count() > SHORTEST_FOLDED_REPEAT {
            branch.children.clear();
            branch.remark = "as above".into();
        }
        let digest = FxBuildHasher.hash_one((&branch.title, &branch.detail, &branch.conditions, &branch.note, below));
        (branch, digest)
    }

    fn operator(&self, node: &Plan) -> Branch {
        let mut lines = condition_lines(node, self.labels);
        for (line, conjunct) in lines.iter_mut().zip(node.conjuncts()) {
            line.remark = self.annotations.remark(node, conjunct);
        }
        with_conditions(head(node, self.labels, self.labels.lists), lines, self.labels)
    }

    /// Whether the operator tops a CTE or view that would be drawn just as it was the last time.
    fn is_repeat(&mut self, node: &Plan, below: u64) -> bool {
        let Some((_, name)) = node.boundary().and_then(|boundary| boundary.definition.as_ref()) else { return false };
        self.labels.lists == Lists::Short && self.copies.insert(name.clone(), below) == Some(below)
    }
}
