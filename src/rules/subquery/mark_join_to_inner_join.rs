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

fn apply(site: &Site) -> Option<Firing> {
    let (conjuncts, node) = (site.node.as_filter()?, site.node.input());
    let join = node.as_join().filter(|_| !node.is_dependent())?;
    let mark = join.mark.as_ref()?;
    let test = conjuncts.iter().find(|conjunct| conjunct.expr.as_column() == Some(mark))?;
    let (rest, only_mark) = (without(conjuncts, test), std::iter::once(mark.clone()).collect());
    if site.is_read_above(&only_mark) || rest.iter().any(|other| other.columns().contains(mark)) {
        return None;
    }
    let (mut keys, mut on) = (Vec::<Item>::new(), Vec::new());
    for conjunct in node.conjuncts() {
        let [ours, theirs] = node.key_pair(&conjunct.expr).filter(|[ours, theirs]| {
            conjunct.expr.as_equality().is_some() && ours.ty().compares_directly_with(theirs.ty())
        })?;
        let key = Item::of(theirs);
        on.push(test.reworded(ours.clone().equals(Expr::from(&key.column))));
        if keys.iter().all(|old| old.column != key.column) {
            keys.push(key);
        }
    }
    keys.first()?;
    let inner = Plan::join(
        Join::new(JoinKind::Inner, on, join.source),
        node.input().clone(),
        node.side(Side::Right).distinct(keys),
        node.span().cloned(),
    );
    let why = format!(
        "Only the rows where {mark} is true are kept. With the duplicates of {} removed, an inner join returns just \
         those, once each.",
        node.side(Side::Right).tables()
    );
    Some(Firing::new(site.node.with_remainder(rest, inner), vec![test.clone()], "becomes an inner join".into(), why))
}
