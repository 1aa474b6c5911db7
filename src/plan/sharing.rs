//! The parts that a rewrite left as they were.

use std::collections::BinaryHeap;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::Plan;

/// Room for the nodes that most rewrites touch.
const USUAL_SIZE: usize = 28;

/// The largest subtrees that are on both of two sides.
pub struct SharedSubtrees(FxHashSet<usize>);

impl SharedSubtrees {
    /// Taking nodes by falling size never enters a shared subtree.
    pub fn of(sides: [&[&Plan]; 2]) -> Self {
        // Each node with its side.
        let mut nodes = Vec::with_capacity(USUAL_SIZE);
        for (side, roots) in sides.into_iter().enumerate() {
            nodes.extend(roots.iter().map(|&root| (root, side)));
        }
        let mut pending = BinaryHeap::with_capacity(USUAL_SIZE);
        pending.extend(nodes.iter().enumerate().map(|(at, (node, _))| (node.size(), node.address(), at)));
        let mut shared = FxHashSet::with_capacity_and_hasher(USUAL_SIZE / 2, FxBuildHasher);
        while let Some((_, address, at)) = pending.pop() {
            let (node, side) = nodes[at];
            let is_on_both = pending.peek().is_some_and(|&(_, next, twin)| next == address && nodes[twin].1 != side);
            if is_on_both || shared.contains(&address) {
                shared.insert(address);
                continue;
            }
            for child in node.children() {
                pending.push((child.size(), child.address(), nodes.len()));
                nodes.push((child, side));
            }
        }
        Self(shared)
    }

    pub fn contains(&self, node: &Plan) -> bool {
        self.0.contains(&node.address())
    }
}

impl Plan {
    /// As `nodes`, without the shared subtrees.
    pub fn nodes_outside<'a>(&'a self, shared: &SharedSubtrees) -> impl Iterator<Item = &'a Plan> {
        self.nodes_where(|node| !shared.contains(node))
    }
}
