//! Rules that add conditions which the query implies but does not state.

family![infer_across_join, infer_from_or, infer_not_null, constant_join_key, dynamic_filter];

use std::rc::Rc;

use super::prelude::*;

/// The join with `inferred` applied to one input, and remembered so that it is not inferred again.
fn with_inferred(node: &Plan, join: &Join, side: Side, inferred: Vec<Conjunct>) -> Plan {
    let mut join = join.clone();
    Rc::make_mut(&mut join.inferred).extend(inferred.iter().map(|conjunct| conjunct.expr.clone()));
    let mut inputs = node.inputs().to_vec();
    inputs[side as usize] = node.side(side).filtered(inferred);
    Plan::new(Operator::Join(join), inputs, node.span().cloned())
}

/// A join, conditions that its rows must pass, and the inputs that may be filtered on their account.
struct Demand<'a> {
    node: &'a Plan,
    join: &'a Join,
    conjuncts: &'a [Conjunct],
    sides: Vec<Side>,
}

impl<'a> Demand<'a> {
    /// The ON of the join at `site`, or the Filter at `site` over an outer join.
    fn at(site: &Site<'a>) -> Option<Self> {
        let sides = |allowed: &dyn Fn(Side) -> bool| Side::BOTH.into_iter().filter(|&side| allowed(side)).collect();
        match site.node.operator() {
            Operator::Join(join) => Some(Self {
                node: site.node,
                join,
                conjuncts: &join.on,
                sides: sides(&|side| !join.kind.preserves(side)),
            }),
            Operator::Filter(conjuncts) => {
                let (node, join) = (site.node.input(), site.node.input().as_join()?);
                Some(Self {
                    node,
                    join,
                    conjuncts,
                    sides: sides(&|side| join.kind.outputs(side) && !join.kind.pads(side)),
                })
            }
            _ => None,
        }
    }

    /// The site's node with `inferred` applied to one input of the join.
    fn applied(&self, site: &Site, side: Side, inferred: Vec<Conjunct>) -> Plan {
        let join = with_inferred(self.node, self.join, side, inferred);
        if site.node.is(self.node) { join } else { site.node.with_input(join) }
    }
}
