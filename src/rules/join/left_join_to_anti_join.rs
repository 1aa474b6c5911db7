use crate::rules::prelude::*;

rule! {
    /// Turns a left join followed by `IS NULL` on the right input into an anti join.
    ///
    /// # Sound when
    /// A match cannot leave that column NULL, because it is NOT NULL or the join's condition compares it. The test
    /// then picks exactly the rows that have no match.
    ///
    /// # Otherwise
    /// `WHERE r.note IS NULL` also keeps the orders whose refund has no note. An anti join would lose them.
    "left-join-to-anti-join", Reshape
}

fn apply(site: &Site) -> Option<Firing> {
    let (conjuncts, node, join) = site.filter_on_join()?;
    if join.kind != JoinKind::Left {
        return None;
    }
    let right = node.side(Side::Right);
    let (test, column) = conjuncts.iter().find_map(|conjunct| {
        let Op::Is { test: Test::Null, negated: false } = conjunct.expr.op() else { return None };
        let column = conjunct.expr.args()[0].as_column().filter(|column| right.outputs().contains(column))?;
        // IS NULL is also true of a row whose fields are all NULL.
        if column.ty.may_be_row() {
            return None;
        }
        if super::with_kind(node, join, JoinKind::Inner).is_never_null(column) {
            return Some((conjunct, column));
        }
        site.decline(|| {
            let why = format!(
                "{column} could also be NULL in a row that has a match, so the test may find more than the unmatched \
                 rows."
            );
            let help =
                format!("To find the unmatched rows, test a column of the join's key, or declare {column} NOT NULL.");
            Obstacle::new(ObstacleKind::Unknown, "nullable-column", why)
                .stops(conjunct, node)
                .verdict("Not an anti join")
                .help(help)
        })
    })?;
    let rest = without(conjuncts, test);
    let is_read = |column: &&Column| {
        rest.iter().any(|other| other.columns().contains(column))
            || site.is_read_above(&[(*column).clone()].into_iter().collect())
    };
    let still_read: Vec<&Column> = right.outputs().iter().filter(is_read).collect();
    if !still_read.iter().all(|column| column.can_be_made_null()) {
        return None;
    }
    let nulls = still_read.into_iter().map(|column| Item::new(column.clone(), Expr::null_of(column.ty))).collect();
    let plan = site.node.with_remainder(rest, super::with_kind(node, join, JoinKind::Anti).extended(nulls));
    let why = format!(
        "{column} cannot be NULL in a row that has a match, so {test} keeps exactly the rows of {} that have none. \
         That is what an anti join returns.",
        node.input().tables(),
    );
    Some(
        Firing::new(plan, vec![test.clone()], format!("makes {} an anti join", node.mention()), why)
            .fate(Fate::Recast(Recast::Join(JoinKind::Anti))),
    )
}
