use crate::rules::prelude::*;

rule! {
    /// Turns a left join followed by `IS NULL` on its right key into a mark join, and keeps the unmarked rows. It is
    /// for an engine that has no anti join.
    ///
    /// # Sound when
    /// The join has one equality and no other condition, the test is on that equality's right column, and nothing else
    /// reads the right input. The test then picks exactly the rows that have no match.
    ///
    /// # Otherwise
    /// `WHERE r.note IS NULL` also keeps the orders whose refund has no note, and those are marked as matched.
    "left-join-to-mark-join", Reshape, off_by_default
}

fn apply(site: &Site) -> Option<Firing> {
    let (conjuncts, node, join) = site.filter_on_join()?;
    let [equality] = join.on.as_slice() else { return None };
    if join.kind != JoinKind::Left || node.is_dependent() || equality.expr.as_equality().is_none() {
        return None;
    }
    let [_, key] = node.key_pair(&equality.expr)?;
    if key.ty().may_be_row() {
        return None;
    }
    let is_unmatched = Expr::from(key.as_column()?).test(Test::Null);
    let test = conjuncts.iter().find(|conjunct| conjunct.expr == is_unmatched)?;
    let mut rest = without(conjuncts, test);
    let right = node.side(Side::Right).outputs();
    if rest.iter().any(|other| other.columns().overlaps(right)) || site.is_read_above(right) {
        return None;
    }
    let mark = Column::named("has_match", crate::catalog::Type::Boolean);
    rest.push(test.reworded(Expr::from(&mark).negation()));
    let marked = node.with_operator(Operator::Join(Join { kind: JoinKind::Mark, mark: Some(mark), ..join.clone() }));
    let why = format!(
        "{key} cannot be NULL in a row that has a match, so {test} keeps exactly the rows of {} that have none. A \
         mark on each row is enough to find them.",
        node.input().tables(),
    );
    Some(Firing::new(
        site.node.with_remainder(rest, marked),
        vec![test.clone()],
        format!("makes {} a mark join", node.mention()),
        why,
    ))
}
