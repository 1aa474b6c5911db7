use super::host::Host;
use crate::rules::prelude::*;

rule! {
    /// Answers EXISTS in any position without a semi, anti or mark join: a left join to the subquery, cut to one row
    /// that holds TRUE. That flag is NULL exactly where nothing matched.
    ///
    /// # Sound when
    /// The flag is computed below the join, and each outer row has at most one match.
    ///
    /// # Otherwise
    /// A column of the subquery cannot serve as the flag if it may itself be NULL.
    "exists-to-left-join", Unnest, off_by_default
}

fn apply(site: &Site) -> Option<Firing> {
    let host = Host::find(site, |host| host.is_exists())?;
    let (rows, found) = host.found_flag();
    let flat = host.joined_to(host.input(), host.join(JoinKind::Left, Vec::new()), &rows);
    let why = format!(
        "The subquery is cut to one row holding the flag {found}, and left joined to {}. {} is true where the flag \
         is not NULL.{}",
        host.input().tables(),
        host.expr,
        flat.account(),
    );
    Some(host.firing(
        host.replaced(flat.plan, &Expr::from(&found).test_not(Test::Null)),
        Recast::Join(JoinKind::Left),
        why,
    ))
}
