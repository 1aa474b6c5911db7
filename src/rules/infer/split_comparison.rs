use super::parts::{field_pairs, halves, is_never_null_at};
use crate::rules::prelude::*;

rule! {
    /// Splits an equality of two rows into one for each field, and a BETWEEN that spans a join into its two
    /// comparisons. Each part can then go to its own table.
    ///
    /// # Sound when
    /// Nothing volatile is repeated. In each pair of fields, one cannot be NULL.
    ///
    /// # Otherwise
    /// Spark compares rows as structs, so `(1, NULL) = (1, NULL)` is true there, although `NULL = NULL` is not.
    "split-comparison", Push
}

fn apply(site: &Site) -> Option<Firing> {
    let node = site.node;
    let (Operator::Filter(conjuncts) | Operator::Join(Join { on: conjuncts, .. })) = node.operator() else {
        return None;
    };
    let (whole, parts) = conjuncts.iter().find_map(|conjunct| Some((conjunct, split(site, conjunct)?)))?;

    let parts: Vec<Conjunct> = parts.into_iter().map(|part| whole.reworded(part)).collect();
    let mut all = without(conjuncts, whole);
    add_conjuncts(&mut all, parts.iter().cloned());
    let plan = match node.as_join() {
        Some(join) => node.with_operator(Operator::Join(Join { on: all, ..join.clone() })),
        None => node.with_operator(Operator::Filter(all)),
    };

    let why = format!("{whole} holds just where {} all do, and each of those can move by itself.", Subject(&parts));
    Some(Firing::new(plan, vec![whole.clone()], format!("split into {}", Subject(&parts)), why))
}

fn split(site: &Site, conjunct: &Conjunct) -> Option<Vec<Expr>> {
    let condition = &conjunct.expr;
    if condition.is_volatile() {
        return None;
    }
    match condition.as_equality() {
        Some((left, right)) => split_rows(site, conjunct, &field_pairs(left, right)?),
        None => split_between(site.node, condition),
    }
}

fn split_rows(site: &Site, conjunct: &Conjunct, pairs: &[(&Expr, &Expr)]) -> Option<Vec<Expr>> {
    let may_be_null = |field: &Expr| !is_never_null_at(site.node, field);
    if let Some((left, right)) = pairs.iter().find(|(left, right)| may_be_null(left) && may_be_null(right)) {
        return site.decline(|| {
            let why = format!(
                "{left} and {right} may both be NULL, and engines differ on whether two rows with a NULL in the same \
                 field are equal."
            );
            Obstacle::unsupported("null-fields", why)
                .stops(conjunct, site.node)
                .verdict("Not split")
                .help("Write one equality for each pair of fields.")
        });
    }
    Some(pairs.iter().map(|&(left, right)| left.clone().equals(right.clone())).collect())
}

/// A BETWEEN stays whole unless one half could pass a join that the whole cannot.
fn split_between(node: &Plan, condition: &Expr) -> Option<Vec<Expr>> {
    let join = if node.as_filter().is_some() { node.input() } else { node };
    if *condition.op() != (Op::Between { negated: false }) || join.as_join().is_none() {
        return None;
    }
    let halves = halves(condition)?;
    let spans_join = join.side_read_by(condition).is_none();
    let frees_a_half = halves.iter().any(|half| join.side_read_by(half).is_some());
    if spans_join && frees_a_half && condition.args()[0].can_be_copied() { Some(halves.to_vec()) } else { None }
}
