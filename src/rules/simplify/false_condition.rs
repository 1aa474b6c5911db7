use crate::rules::prelude::*;

rule! {
    /// Replaces the input of a filter that is never true with an empty one. For a join whose ON is never true, it
    /// empties each input that is not preserved.
    ///
    /// # Sound when
    /// The input's rows matter only if they pass or match.
    ///
    /// # Otherwise
    /// `a FULL JOIN b ON FALSE` is not empty: it returns every row of both tables, each padded with NULLs.
    "false-condition", Simplify
}

fn apply(site: &Site) -> Option<Firing> {
    let node = site.node;
    let never = super::conjuncts_of(node)?
        .iter()
        .find(|conjunct| conjunct.expr.as_literal() == Some(&Literal::Boolean(false)))?;
    let (plan, unread, why) = match node.as_join() {
        None => (
            node.emptied(),
            node.clone(),
            format!("The filter is never true, so {} need not be read at all.", node.input().tables()),
        ),
        Some(join) => {
            let Some(side) = [Side::Right, Side::Left].into_iter().find(|&side| !join.kind.preserves(side)) else {
                return site.decline(|| {
                    let why = format!(
                        "No pair matches, but {} preserves both sides, so every row still comes out with NULLs.",
                        node.mention()
                    );
                    Obstacle::unsound("full-join", why)
                        .stops(never, node)
                        .verdict("Join not removed")
                        .wrong(node.emptied())
                });
            };
            let input = node.side(side);
            let rest = node.with_operator(Operator::Join(Join { on: Vec::new(), ..join.clone() }));
            let why = format!(
                "The condition of {} is never true, so no row of {} can match, and they need not be read.",
                node.mention(),
                input.tables()
            );
            (rest.with_side(side, input.emptied()), input.filtered(join.on.clone()), why)
        }
    };
    Some(Firing::new(plan, super::conditions_in(&unread), "no rows".into(), why).fate(super::no_row_passes()))
}
