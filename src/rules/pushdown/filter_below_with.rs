use crate::rules::prelude::*;

rule! {
    /// Moves a filter into the query that follows a shared CTE's definition. It never enters the CTE itself.
    ///
    /// # Sound when
    /// Always: the definition only names a result for that query to read.
    ///
    /// # Otherwise
    /// Inside a shared CTE, one reader's filter would take rows from the other readers. Inside a recursive one, it
    /// would stop the rows that later rounds start from.
    "filter-below-with", Push
}

fn apply(site: &Site) -> Option<Firing> {
    let conjuncts = site.node.as_filter()?;
    let node = site.node.input();
    let with = match node.operator() {
        Operator::With(with) => with,
        Operator::CteRef(reference) => {
            for conjunct in conjuncts.iter().filter(|conjunct| !conjunct.expr.is_volatile()) {
                site.note(|| shared(conjunct, node, &reference.cte));
            }
            return None;
        }
        _ => return None,
    };
    let sifted = site.select(conjuncts, |_| true)?;
    let why = format!(
        "The rows here are those of the query that reads {}, so {} can run inside that query.",
        with.cte.name,
        Subject(&sifted.moved)
    );
    let plan = site.node.with_remainder(
        sifted.kept,
        node.with_side(Side::Right, node.side(Side::Right).filtered(sifted.moved.clone())),
    );
    Some(Firing::new(plan, sifted.moved, format!("past the definition of {}", with.cte.name), why))
}

fn shared(conjunct: &Conjunct, node: &Plan, cte: &Cte) -> Obstacle {
    let why = format!(
        "{} is computed once for all who read it, because {}. We have no rule that moves one reader's filter inside.",
        cte.name,
        cte.sharing.reason()
    );
    let obstacle = Obstacle::unsupported("shared-cte", why).stops(conjunct, node);
    match cte.sharing {
        Sharing::Materialized | Sharing::ReadTwice => obstacle.remedy(Remedy::DropMaterialized(cte.clone())),
        Sharing::Recursive => obstacle.remedy(Remedy::FilterFirstBranch(cte.clone())),
        _ => obstacle,
    }
}
