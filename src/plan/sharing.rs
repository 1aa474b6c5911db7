//! The parts that a rewrite left as they were.

use std::collections::BinaryHeap;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::Plan;

/// The largest subtrees that are in both of two plans.
pub struct SharedSubtrees(FxHashSet<usize>);

impl SharedSubtrees {
    pub fn contains(&self, node: &Plan) -> bool {
        self.0.contains(&node.address())
    }
}

impl Plan {
    /// Taking nodes by falling size never enters a shared subtree.
    pub fn shared_with(&self, other: &Plan) -> SharedSubtrees {
        const USUAL_SIZE: usize = 28;
        // Each node with whether it is of the other plan.
        let mut nodes = Vec::with_capacity(USUAL_SIZE);
        nodes.extend([(self, false), (other, true)]);
        let mut pending = BinaryHeap::with_capacity(USUAL_SIZE);
        pending.extend([0, 1].map(|at| (nodes[at].0.size(), nodes[at].0.address(), at)));
        let mut shared = FxHashSet::with_capacity_and_hasher(USUAL_SIZE / 2, FxBuildHasher);
        while let Some((_, address, at)) = pending.pop() {
            let (node, is_other) = nodes[at];
            let is_in_both =
                pending.peek().is_some_and(|&(_, next, twin)| next == address && nodes[twin].1 != is_other);
            if is_in_both || shared.contains(&address) {
                shared.insert(address);
                continue;
            }
            for child in node.children() {
                pending.push((child.size(), child.address(), nodes.len()));
                nodes.push((child, is_other));
            }
        }
        SharedSubtrees(shared)
    }

    /// As `nodes`, without the shared subtrees.
    pub fn nodes_outside<'a>(&'a self, shared: &SharedSubtrees) -> impl Iterator<Item = &'a Plan> {
        self.nodes_where(|node| !shared.contains(node))
    }
}
