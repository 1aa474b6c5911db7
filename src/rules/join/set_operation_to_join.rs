use crate::rules::prelude::*;

rule! {
    /// Turns INTERSECT into a semi join and EXCEPT into an anti join, each followed by DISTINCT.
    ///
    /// # Sound when
    /// There is no ALL, and the join matches NULL with NULL, as a set operation does.
    ///
    /// # Otherwise
    /// With `=`, a row that holds a NULL would match nothing, and EXCEPT would keep it although both sides have it.
    "set-operation-to-join", Lower, off_by_default
}

fn apply(site: &Site) -> Option<Firing> {
    let node = site.node;
    let Operator::SetOperation(set) = node.operator() else { return None };
    let kind = match set.kind {
        SetKind::Intersect => JoinKind::Semi,
        SetKind::Except => JoinKind::Anti,
        SetKind::Union => return None,
    };
    let ([left, right], [ours, theirs]) = (node.inputs(), set.branches.as_slice()) else { return None };
    let is_converted = |branch: &[Column]| branch.iter().zip(&set.columns).any(|(own, merged)| own.ty != merged.ty);
    if set.all || !set.is_paired() || is_converted(ours) || is_converted(theirs) {
        return None;
    }

    let matches = ours.iter().zip(theirs).map(|(ours, theirs)| Conjunct::made(Expr::from(ours).same_as(theirs.into())));
    let join = Join::new(kind, matches.collect(), JoinSource::Made);
    let joined = Plan::join(join, left.clone(), right.clone(), node.span().cloned());
    let items = set.columns.iter().zip(ours).map(|(merged, own)| Item::new(merged.clone(), own.into())).collect();
    let renamed = joined.under(Operator::Project(Project { items, boundary: set.boundary.clone() }));
    let plan = renamed.distinct(set.columns.iter().map(Item::pass).collect());

    let why = format!(
        "{} returns each row of its first branch that has {} equal row in the second, once. That is {} in which NULL \
         matches NULL, and then DISTINCT.",
        capital(&node.mention()),
        if kind == JoinKind::Semi { "an" } else { "no" },
        a_join(kind),
    );
    Some(Firing::new(plan, Vec::new(), format!("{} becomes {}", node.mention(), a_join(kind)), why))
}
