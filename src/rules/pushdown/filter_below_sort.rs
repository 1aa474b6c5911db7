use super::moved_below;
use crate::rules::prelude::*;

rule! {
    /// Applies a filter before ORDER BY, or before the numbering of rows that decorrelation adds. It never passes
    /// LIMIT or OFFSET.
    ///
    /// # Sound when
    /// The operator removes no row, so that the rows that pass come out in the same order either way.
    ///
    /// # Otherwise
    /// A filter above `ORDER BY total DESC LIMIT 10` asks which of the ten largest orders are from the north. Below
    /// the LIMIT it asks for the ten largest northern orders.
    "filter-below-sort", Push
}

fn apply(site: &Site) -> Option<Firing> {
    let conjuncts = site.node.as_filter()?;
    let node = site.node.input();
    let sifted = match node.operator() {
        Operator::Sort(_) => site.sift(conjuncts, |conjunct| Some(conjunct.clone())),
        Operator::RowId(id) => {
            site.sift(conjuncts, |conjunct| (!conjunct.columns().contains(id)).then(|| conjunct.clone()))
        }
        Operator::Limit(_) => site.sift(conjuncts, |conjunct| site.decline(|| limit(site, conjunct))),
        _ => None,
    }?;
    let subject = Subject(&sifted.moved);
    let why =
        format!("{} removes no row, so {subject} can run first and leave it fewer rows.", capital(&node.mention()));
    Some(Firing::new(
        moved_below(site, sifted.kept, sifted.results),
        sifted.moved,
        format!("below {}", node.mention()),
        why,
    ))
}

fn limit(site: &Site, conjunct: &Conjunct) -> Obstacle {
    let node = site.node.input();
    let why = format!(
        "{} picks rows by their position. Filtering first would move other rows into those positions.",
        capital(&node.mention())
    );
    // The filter goes below the ORDER BY too, which SQL keeps together with its LIMIT.
    let mut spine = vec![node];
    while let Some(next) =
        spine.last().map(|last| last.input()).filter(|next| matches!(next.operator(), Operator::Sort(_)))
    {
        spine.push(next);
    }
    let filtered = spine[spine.len() - 1].input().filtered(vec![conjunct.clone()]);
    let wrong =
        site.filter_without(conjunct, spine.iter().rfold(filtered, |input, operator| operator.with_input(input)));
    let help = "If the rows should be picked among those that pass, put the condition in that query's WHERE.";
    Obstacle::unsound("limit", why).stops(conjunct, node).help(help).wrong(wrong)
}
