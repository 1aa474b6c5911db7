//! Plans as trees of labels, whole or cut down to what a step changed.

use std::borrow::Cow;
use std::collections::BinaryHeap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::plan::{Operator, Plan};

/// What kind of line a branch is, which decides how it is drawn.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Role {
    Scan,
    Filter,
    /// Its detail is a list of columns, which may be cut shorter than a condition.
    Columns,
    #[default]
    Other,
}

#[derive(Clone, Default)]
pub struct Branch {
    pub role: Role,
    pub title: Cow<'static, str>,
    pub detail: Rc<str>,
    /// Such as a row count.
    pub note: String,
    pub changed: bool,
    /// Its inputs are left out.
    pub folded: bool,
    /// For a scan whose columns are pruned, its table and alias.
    pruned_table: Option<String>,
    pub children: Vec<Branch>,
}

impl Branch {
    fn leaf(node: &Plan) -> Branch {
        let role = match node.operator() {
            Operator::Scan(_) => Role::Scan,
            Operator::Filter(_) => Role::Filter,
            Operator::Project(_) | Operator::Aggregate(_) | Operator::Sort(_) | Operator::Values(_) => Role::Columns,
            _ => Role::Other,
        };
        let pruned_table = node.as_scan().filter(|scan| scan.pruned).map(|scan| scan.title());
        Branch { role, title: node.title(), detail: node.detail(), pruned_table, ..Branch::default() }
    }

    fn with_children(self, node: &Plan, mut branch: impl FnMut(&Plan) -> Branch) -> Branch {
        let mut children: Vec<Branch> = node.inputs().iter().map(&mut branch).collect();
        for subquery in node.subqueries() {
            let detail = subquery.number.to_string().into();
            children.push(Branch {
                title: "Subquery".into(),
                detail,
                children: vec![branch(&subquery.plan)],
                ..Branch::default()
            });
        }
        Branch { children, ..self }
    }

    pub fn of(plan: &Plan, note: &impl Fn(&Plan) -> String) -> Branch {
        Branch { note: note(plan), ..Branch::leaf(plan) }.with_children(plan, |child| Branch::of(child, note))
    }

    pub fn plain(plan: &Plan) -> Branch {
        Branch::of(plan, &|_| String::new())
    }

    /// Both plans with their differences marked. With `fold`, what they share is shown by its top operator alone.
    pub fn diff(before: &Plan, after: &Plan, fold: bool) -> [Branch; 2] {
        let shared = shared_subtrees(before, after);
        let mut sides = [before, after].map(|plan| unshared(plan, &shared, fold));
        let lines = sides.each_mut().map(|side| {
            let mut identities = Vec::with_capacity(16);
            side.for_each_changed(&mut |branch| identities.push(branch.identity()));
            identities
        });
        for ((side, own), others) in sides.iter_mut().zip(&lines).zip(lines.iter().rev()) {
            let (mut own, mut unclaimed) = (own.iter(), FxHashMap::default());
            others.iter().for_each(|identity| *unclaimed.entry(identity).or_insert(0_isize) += 1);
            side.for_each_changed(&mut |branch| {
                let left = own.next().and_then(|identity| unclaimed.get_mut(identity)).filter(|left| **left > 0);
                branch.changed = left.map(|left| *left -= 1).is_none();
            });
        }
        // Where operators only change places, those that were rebuilt are the change.
        if sides.iter().any(Branch::has_change) {
            sides
        } else {
            [before, after].map(|plan| unshared(plan, &shared, fold))
        }
    }

    /// A Filter that moves keeps its text, so what it stands on counts too.
    fn identity(&self) -> u64 {
        use std::hash::BuildHasher;
        let input = if self.role == Role::Filter { self.children.first() } else { None };
        // Pruning a scan's columns moves nothing.
        let input = input.map(|input| (&input.title, input.pruned_table.as_deref().unwrap_or(&input.detail)));
        rustc_hash::FxBuildHasher.hash_one((&self.title, &self.detail, input))
    }

    fn for_each_changed(&mut self, visit: &mut impl FnMut(&mut Branch)) {
        if self.changed {
            visit(self);
        }
        self.children.iter_mut().for_each(|child| child.for_each_changed(visit));
    }

    pub fn has_change(&self) -> bool {
        self.changed || self.children.iter().any(Branch::has_change)
    }

    pub fn size(&self) -> usize {
        1 + self.children.iter().map(Branch::size).sum::<usize>()
    }

    /// Folds every subtree that holds no change.
    pub fn fold_unchanged(&mut self) {
        if self.children.iter().any(Branch::has_change) {
            self.children.iter_mut().for_each(Branch::fold_unchanged);
        } else if !self.changed && !self.children.is_empty() {
            (self.folded, self.children) = (true, Vec::new());
        } else {
            self.children.iter_mut().for_each(Branch::fold_unchanged);
        }
    }
}

fn unshared(node: &Plan, shared: &FxHashSet<usize>, fold: bool) -> Branch {
    match shared.contains(&node.address()) {
        true if fold && node.size() > 2 => Branch { folded: true, ..Branch::leaf(node) },
        true => Branch::plain(node),
        false => {
            Branch { changed: true, ..Branch::leaf(node) }.with_children(node, |child| unshared(child, shared, fold))
        }
    }
}

/// The largest subtrees that are in both plans. Taking nodes by falling size never enters one of them.
fn shared_subtrees(before: &Plan, after: &Plan) -> FxHashSet<usize> {
    let mut nodes = Vec::with_capacity(32);
    nodes.extend([(before, 0), (after, 1)]);
    let mut pending = BinaryHeap::with_capacity(16);
    pending.extend([0, 1].map(|at| (nodes[at].0.size(), nodes[at].0.address(), at)));
    let mut shared = FxHashSet::default();
    while let Some((_, address, at)) = pending.pop() {
        let (node, side) = nodes[at];
        if shared.contains(&address)
            || pending.peek().is_some_and(|&(_, next, at)| next == address && nodes[at].1 != side)
        {
            shared.insert(address);
            continue;
        }
        for child in node.children() {
            pending.push((child.size(), child.address(), nodes.len()));
            nodes.push((child, side));
        }
    }
    shared
}
