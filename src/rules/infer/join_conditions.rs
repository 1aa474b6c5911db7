//! The conditions that inference starts from at a join, and how it hands a new one to an input.

use std::rc::Rc;

use crate::rules::prelude::*;

/// The join with `inferred` applied to one input, and remembered so that it is not inferred again.
pub fn with_inferred(node: &Plan, join: &Join, side: Side, inferred: Vec<Conjunct>) -> Plan {
    let mut join = join.clone();
    Rc::make_mut(&mut join.inferred).extend(inferred.iter().map(|conjunct| conjunct.expr.clone()));
    let mut inputs = node.inputs().to_vec();
    inputs[side as usize] = node.side(side).filtered(inferred);
    Plan::new(Operator::Join(join), inputs, node.span().cloned())
}

/// A join, and conditions that its rows must pass: its own ON, or a Filter just above it.
pub struct JoinConditions<'a> {
    pub node: &'a Plan,
    pub join: &'a Join,
    pub conjuncts: &'a [Conjunct],
    /// The inputs that may be filtered by what those conditions imply.
    pub filterable_sides: Vec<Side>,
}

impl<'a> JoinConditions<'a> {
    pub fn at(site: &Site<'a>) -> Option<Self> {
        let sides = Side::BOTH.into_iter();
        match site.node.operator() {
            Operator::Join(join) => {
                let filterable_sides = sides.filter(|&side| !join.kind.preserves(side)).collect();
                Some(Self { node: site.node, join, conjuncts: &join.on, filterable_sides })
            }
            Operator::Filter(conjuncts) => {
                let node = site.node.input();
                let join = node.as_join()?;
                let filterable_sides = sides.filter(|&side| join.kind.outputs(side) && !join.kind.pads(side)).collect();
                Some(Self { node, join, conjuncts, filterable_sides })
            }
            _ => None,
        }
    }

    /// As `at`, as far as the profile takes filters from an OR there.
    pub fn with_usable_ors(site: &Site<'a>) -> Option<Self> {
        let mut conditions = Self::at(site)?;
        let options = &site.options.infer;
        let is_in_on = site.node.is(conditions.node);
        let is_used_at_outer_join =
            if is_in_on { options.from_or_in_outer_on } else { options.from_or_above_outer_joins };
        if Side::BOTH.into_iter().any(|side| conditions.join.kind.pads(side)) && !is_used_at_outer_join {
            return None;
        }
        let first = if conditions.join.kind == JoinKind::Right { Side::Right } else { Side::Left };
        conditions.filterable_sides.retain(|&side| side == first || options.from_or_for_both_inputs);
        Some(conditions)
    }

    /// The conditions that read both inputs, and may be repeated.
    pub fn spanning_both_sides(&self) -> impl Iterator<Item = &'a Conjunct> {
        let spans = |one: &&Conjunct| self.node.side_read_by(&one.expr).is_none() && !one.expr.is_volatile();
        self.conjuncts.iter().filter(spans)
    }

    /// Each OR that reads both inputs and that the profile takes filters from, with each input that may get one.
    pub fn ors_and_sides(&self, site: &Site) -> impl Iterator<Item = (&'a Conjunct, Side)> {
        let of_any_size = site.options.infer.from_or_of_any_size;
        let is_taken =
            move |one: &&Conjunct| *one.expr.op() == Op::Or && (of_any_size || multiplies_out_small(&one.expr));
        self.spanning_both_sides()
            .filter(is_taken)
            .flat_map(|or| self.filterable_sides.iter().map(move |&side| (or, side)))
    }

    /// Gives one input what `source` implies for it, unless it has been given that before. `why` is told its tables.
    pub fn infer(
        &self,
        site: &Site,
        source: &Conjunct,
        side: Side,
        implied: &Expr,
        why: impl Fn(&str) -> String,
    ) -> Option<Firing> {
        let new_terms = implied.terms(&Op::And).iter().filter(|term| !self.join.inferred.contains(term));
        let inferred: Vec<Conjunct> = new_terms.map(|term| source.implying(term.clone())).collect();
        if inferred.is_empty() {
            return None;
        }
        let plan = self.with_filtered_side(site, side, inferred);
        let table = self.node.side(side).tables_holding(Some(implied.columns()));
        Some(Firing::new(plan, vec![source.clone()], format!("implies a filter on {table}"), why(&table)))
    }

    /// The site's node with `inferred` applied to one input of the join.
    pub fn with_filtered_side(&self, site: &Site, side: Side, inferred: Vec<Conjunct>) -> Plan {
        let join = with_inferred(self.node, self.join, side, inferred);
        if site.node.is(self.node) { join } else { site.node.with_input(join) }
    }
}

/// Whether an OR of ANDs, written as an AND of ORs, has no more than twice its terms.
fn multiplies_out_small(or: &Expr) -> bool {
    let widths = || or.args().iter().map(|branch| branch.terms(&Op::And).len());
    widths().fold(or.args().len(), usize::saturating_mul) <= 2 * widths().sum::<usize>()
}
