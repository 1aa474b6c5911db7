//! Handing an operator's input a filter that follows from a condition which must stay above it.

use crate::rules::prelude::*;

/// The Filter at `site`, with `implied` applied below its input. `source` remembers that, so it is done once.
pub fn with_inferred_below(site: &Site, source: &Conjunct, implied: &Expr) -> Plan {
    let mut conjuncts: Vec<Conjunct> = site.node.conjuncts().cloned().collect();
    for conjunct in conjuncts.iter_mut().filter(|conjunct| conjunct.expr == source.expr) {
        conjunct.has_filtered_below = true;
    }
    let operator = site.node.input();
    let inferred = implied.terms(&Op::And).iter().map(|term| source.implying(term.clone())).collect();
    site.node.with_remainder(conjuncts, operator.with_input(operator.input().filtered(inferred)))
}
