//! An outer join whose filter keeps only the rows that found no match.

use crate::rules::declarations::{StoredColumn, not_null_help};
use crate::rules::prelude::*;

/// `site` is a Filter on a left or right join, which fills `padded_side` with NULLs.
pub fn as_anti_join(site: &Site, padded_side: Side) -> Option<Firing> {
    let (conjuncts, node, join) = site.filter_on_join()?;
    let padded = node.side(padded_side);
    let preserved = node.side(padded_side.other());
    let (test, column) = conjuncts.iter().find_map(|conjunct| {
        let Op::Is { test: Test::Null, negated: false } = conjunct.expr.op() else { return None };
        let column = conjunct.expr.args()[0].as_column().filter(|column| padded.outputs().contains(column))?;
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
            let keys = join
                .on
                .iter()
                .filter(|own| own.expr.as_equality().is_some())
                .filter_map(|own| node.key_pair(&own.expr));
            let key = keys.map(|pair| pair[padded_side as usize]).find(|key| key.as_column().is_some());
            let obstacle = Obstacle::new(ObstacleKind::Unknown, "nullable-column", why)
                .stops(conjunct, node)
                .verdict("Not an anti join")
                .remedy(key.map(|key| Remedy::TestJoinKey { column: column.into(), key: key.clone() }));
            let help = StoredColumn::of(padded, column).map(|stored| not_null_help(&[stored], "make it an anti join"));
            Obstacle { help, ..obstacle }
        })
    })?;
    let rest = without(conjuncts, test);
    let is_read = |column: &&Column| {
        rest.iter().any(|other| other.columns().contains(column))
            || site.is_read_above(&[(*column).clone()].into_iter().collect())
    };
    let still_read: Vec<&Column> = padded.outputs().iter().filter(is_read).collect();
    if !still_read.iter().all(|column| column.can_be_made_null()) {
        return None;
    }
    let nulls = still_read.into_iter().map(|column| Item::new(column.clone(), Expr::null_of(column.ty))).collect();
    let anti_join = Join { kind: JoinKind::Anti, ..join.clone() };
    let unmatched = Plan::join(anti_join, preserved.clone(), padded.clone(), node.span().cloned());
    let plan = site.node.with_remainder(rest, unmatched.extended(nulls));
    let why = format!(
        "{column} cannot be NULL in a row that has a match, so {test} keeps exactly the rows of {} that have none. \
         That is what an anti join returns.",
        preserved.tables(),
    );
    Some(
        Firing::new(plan, vec![test.clone()], format!("makes {} an anti join", node.mention()), why)
            .fate(Fate::Recast(Recast::Join(JoinKind::Anti))),
    )
}
