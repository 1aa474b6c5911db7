use super::outer_join::{merged_key, padded_side};
use crate::catalog::Type;
use crate::rules::prelude::*;

rule! {
    /// Applies a condition on a full join's merged key to both inputs. The merged key is what USING returns:
    /// `COALESCE(left key, right key)`.
    ///
    /// # Sound when
    /// The condition reads only the merged key, and cannot tell equal keys apart. Rows that match have equal keys, so
    /// they are removed together, and no row loses its match while staying itself.
    ///
    /// # Otherwise
    /// Both sides of a full join are padded. Filtering one side alone turns its partners into unmatched rows, which
    /// then come out with NULLs.
    "filter-below-full-join", Push
}

fn apply(site: &Site) -> Option<Firing> {
    let (conjuncts, node, join) = site.filter_on_join()?;
    if join.kind != JoinKind::Full {
        return None;
    }
    let keys: Vec<[&Expr; 2]> = join.on.iter().filter_map(|conjunct| node.key_pair(&conjunct.expr)).collect();
    let sifted = site.sift(conjuncts, |conjunct| match node.side_read_by(&conjunct.expr) {
        Some(side) => site.decline(|| padded_side(site, conjunct, JoinKind::Full, side)),
        None => keys.iter().find_map(|key| for_each_side(conjunct, *key)),
    })?;
    let inputs = Side::BOTH
        .map(|side| node.side(side).filtered(sifted.results.iter().map(|pair| pair[side as usize].clone()).collect()));
    let why = format!(
        "{} only the merged key, which is each row's own key whether or not it has a match. Rows that match have \
         equal keys, so filtering both inputs removes them together.",
        Subject(&sifted.moved).reads(),
    );
    let plan = site.node.with_remainder(sifted.kept, node.with_inputs(inputs.to_vec()));
    let merged: Vec<Expr> = sifted
        .moved
        .iter()
        .filter_map(|moved| keys.iter().find_map(|key| merged_key(&moved.expr, *key)))
        .cloned()
        .collect();
    Some(Firing::new(plan, sifted.moved, format!("to both sides of {}", node.mention()), why).taking_as_plain(&merged))
}

/// The conjunct in terms of the left key and of the right, if it reads nothing but their merged value.
fn for_each_side(conjunct: &Conjunct, key: [&Expr; 2]) -> Option<[Conjunct; 2]> {
    let merged = merged_key(&conjunct.expr, key)?;
    let [left, right] = key;
    // In SQLite the merged key has no collation.
    if matches!(merged.ty(), Type::Collated(name) if name != "default") {
        return None;
    }
    let is_alike = |side: &Expr| conjunct.expr.doubt_for_equal(merged, side.ty()).is_none();
    if !is_alike(left) || !is_alike(right) || !left.ty().compares_losslessly_with(right.ty()).is_enough() {
        return None;
    }
    let on_side = |side: &Expr| Some(conjunct.reworded(conjunct.expr.restated(merged, side)?));
    Some([on_side(left)?, on_side(right)?])
}
