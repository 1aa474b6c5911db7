use crate::rules::prelude::*;

rule! {
    /// Computes a join key that is an expression in a projection below the join, which leaves an equality of plain
    /// columns to hash on.
    ///
    /// # Sound when
    /// The expression reads one input and gives the same answer each time.
    ///
    /// # Otherwise
    /// A volatile key would be drawn once for each row in place of once for each pair.
    "project-join-keys", Prepare, off_by_default
}

fn apply(site: &Site) -> Option<Firing> {
    let node = site.node;
    let mut join = site.node.as_join()?.clone();
    let mut items = [Vec::<Item>::new(), Vec::new()];
    let mut subjects = Vec::new();
    for conjunct in join.null_aware.iter_mut().chain(&mut join.on) {
        let is_computed = |key: &&Expr| !matches!(key.op(), Op::Column(_) | Op::Unowned(_));
        let Some(pair) = node.key_pair(&conjunct.expr).filter(|pair| pair.iter().any(is_computed)) else { continue };
        let [left, right] = Side::BOTH.map(|side| {
            let key = pair[side as usize];
            if !is_computed(&key) {
                return key.clone();
            }
            let column = Column::named(&format!("key{}", items[0].len() + items[1].len() + 1), key.ty());
            items[side as usize].push(Item::new(column.clone(), key.clone()));
            Expr::from(&column)
        });
        subjects.push(conjunct.clone());
        conjunct.expr = Expr::new(conjunct.expr.op().clone(), vec![left, right]);
    }
    if subjects.is_empty() {
        return None;
    }
    let keys: Vec<&Expr> = items.iter().flatten().map(|item| &item.expr).collect();
    let why = format!(
        "A hash join compares plain columns, so {} {} computed first, once for each row.",
        and_list(&keys),
        if keys.len() == 1 { "is" } else { "are" }
    );
    let [left, right] = items;
    let plan = Plan::join(
        join,
        node.side(Side::Left).extended(left),
        node.side(Side::Right).extended(right),
        node.span().cloned(),
    );
    Some(Firing::new(plan, subjects, format!("computed below {}", node.mention()), why))
}
