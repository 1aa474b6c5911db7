use super::host::Host;
use crate::catalog::Type;
use crate::rules::prelude::*;

rule! {
    /// Turns an IN, ANY, ALL or EXISTS whose answer is needed as a value into a mark join. That returns every left row
    /// once, with a new column, the mark: true, false or, for IN, unknown.
    ///
    /// # Sound when
    /// The subquery gives the same rows each time. It may stand under OR, CASE or IS NULL, or in a select list or ON.
    ///
    /// # Otherwise
    /// A semi join drops the rows with no match. Under OR they may still pass, and in a select list they must all be
    /// shown.
    "subquery-to-mark-join", Unnest
}

fn apply(site: &Site) -> Option<Firing> {
    let host = Host::find(site, |host| (host.is_exists() || host.is_quantified()) && host.joins_directly())?;
    let mark = Column::named(&format!("mark{}", host.subquery.number), Type::Boolean);
    let is_three_valued = !host.nullable_operands().is_empty();
    let (on, null_aware) =
        if is_three_valued { (Vec::new(), host.comparisons()) } else { (host.comparisons(), Vec::new()) };
    let unwritten = |tests: Vec<Conjunct>| tests.into_iter().map(|test| Conjunct::made(test.expr)).collect();
    let flat = host.joined(Join {
        null_aware: unwritten(null_aware),
        mark: Some(mark.clone()),
        ..host.join(JoinKind::Mark, unwritten(on))
    });
    let answer = |matched: Expr| if host.is_all() { matched.negation() } else { matched };
    let (outer, place) = (host.input().tables(), place(&host));
    let values = if is_three_valued {
        "true if a row matches, else unknown if a comparison met a NULL, else false"
    } else {
        "true if a row matches, else false"
    };
    let opening = match &place {
        Some(place) => format!(
            "{} stands {place}, so a row with no match is still needed, and a semi join would drop it.",
            host.expr
        ),
        None => format!("{} is answered first and filtered on afterwards.", host.expr),
    };
    let why = format!("{opening} A mark join keeps every row of {outer} and adds {mark}: {values}.{}", flat.account());
    let mut firing =
        host.firing(host.replaced(flat.plan, &answer(Expr::from(&mark))), Recast::Join(JoinKind::Mark), why);
    if let Some(place) = place {
        let semi = host.joined(host.join(JoinKind::Semi, host.comparisons()));
        let why =
            format!("The subquery stands {place}. A semi join would drop the rows of {outer} that have no match.");
        let wrong = host.replaced(semi.plan, &answer(Expr::boolean(true)));
        firing.alternatives.push(
            host.subject_of(
                Obstacle::unsound("semi-join", why).verdict("Not a semi join").wrong(wrong).only_on_request(),
            ),
        );
    }
    Some(firing)
}

/// Where the subquery stands, unless it is a whole conjunct of a filter.
fn place(host: &Host) -> Option<String> {
    Some(match (host.site.node.operator(), host.within.op()) {
        _ if host.demand().is_some() => return None,
        (Operator::Filter(_), Op::Or) => "under OR".into(),
        (Operator::Filter(_), _) => "inside a larger condition".into(),
        (Operator::Join(_), _) => format!("in the ON of {}", host.site.node.mention()),
        _ => format!("in {}", host.site.node.mention()),
    })
}
