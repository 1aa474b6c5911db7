use crate::rules::prelude::*;

rule! {
    /// Turns a mark join whose mark serves only as a filter into an inner join to the distinct keys of its right input.
    ///
    /// # Sound when
    /// Only the rows marked true are kept, and the join's condition is nothing but equalities. After DISTINCT, each of
    /// those rows has exactly one match.
    ///
    /// # Otherwise
    /// Under NOT or OR the rows with no match are needed too, and an inner join drops them.
    "mark-join-to-inner-join", Push, off_by_default
}

/// ```text
/// Filter mark                          Inner join ON c.id = o.customer
/// └─ Mark join ON c.id = o.customer    ├─ customers c
///    ├─ customers c              =>    └─ Distinct o.customer
///    └─ orders o                          └─ orders o
/// ```
fn apply(site: &Site) -> Option<Firing> {
    let conjuncts = site.node.as_filter()?;
    let node = site.node.input();
    let join = node.as_join()?;
    let mark = join.mark.as_ref()?;
    let test = conjuncts.iter().find(|conjunct| conjunct.expr.as_column() == Some(mark))?;
    let others = without(conjuncts, test);
    let is_read_elsewhere =
        site.is_read_above(test.columns()) || others.iter().any(|other| other.columns().contains(mark));
    if node.is_dependent() || is_read_elsewhere {
        return None;
    }
    let pairs = equated_keys(node)?;

    let mut keys: Vec<Item> = Vec::new();
    let mut on = Vec::new();
    for [left_key, right_key] in pairs {
        let key = Item::of(right_key);
        on.push(test.reworded(left_key.clone().equals(Expr::from(&key.column))));
        if keys.iter().all(|earlier| earlier.column != key.column) {
            keys.push(key);
        }
    }
    let right = node.side(Side::Right);
    let inner_join = Join::new(JoinKind::Inner, on, join.source);
    let joined = Plan::join(inner_join, node.input().clone(), right.distinct(keys), node.span().cloned());
    let plan = site.node.with_remainder(others, joined);

    let why = format!(
        "Only the rows where {mark} is true are kept. With the duplicates of {} removed, an inner join returns just \
         those, once each.",
        right.tables()
    );
    Some(Firing::new(plan, vec![test.clone()], "becomes an inner join".into(), why))
}

/// The left and right key of each of the join's conditions, if it has some and all are plain equalities.
fn equated_keys(join: &Plan) -> Option<Vec<[&Expr; 2]>> {
    let mut pairs = Vec::new();
    for conjunct in join.conjuncts() {
        let [left, right] = join.key_pair(&conjunct.expr)?;
        if conjunct.expr.as_equality().is_none() || !left.ty().compares_losslessly_with(right.ty()).is_enough() {
            return None;
        }
        pairs.push([left, right]);
    }
    if pairs.is_empty() { None } else { Some(pairs) }
}
