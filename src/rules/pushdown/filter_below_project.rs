use super::{moved_below, overgrown};
use crate::rules::prelude::*;

rule! {
    /// Moves a filter below a select list, and so into a derived table, CTE or view. Each column that the list
    /// renames or computes is replaced by its definition.
    ///
    /// # Sound when
    /// Those definitions give the same answer each time.
    ///
    /// # Otherwise
    /// With `random() AS r` and `WHERE r < 0.5`, the filter would draw one number and the select list another, so
    /// that rows with `r` above 0.5 come out.
    "filter-below-project", Push
}

fn apply(site: &Site) -> Option<Firing> {
    let conjuncts = site.node.as_filter()?;
    let node = site.node.input();
    let Operator::Project(project) = node.operator() else { return None };
    if site.options.push.volatile_holds_whole_select_list && project.items.iter().any(|item| item.expr.is_volatile()) {
        return None;
    }
    let read: ColumnSet = conjuncts.iter().flat_map(|conjunct| conjunct.columns().iter().cloned()).collect();
    let changed: Vec<&Item> =
        project.items.iter().filter(|item| read.contains(&item.column) && !item.passes()).collect();
    let definitions = Substitution::of_items(changed.iter().copied());
    let mut volatile = project.items.iter().filter(|item| item.expr.is_volatile());
    let assignment = volatile.find_map(|item| item.expr.find(&|part| part.has_role(Role::Assignment)));
    let sifted = site.sift(conjuncts, |conjunct| {
        if let Some(assignment) = assignment {
            let why =
                || phrase!("{assignment} carries a value from row to row, so removing rows first could change it.");
            return site.decline(|| Obstacle::unsupported("running-variable", why()).stops(conjunct, node));
        }
        for (column, expr) in conjunct.columns().iter().filter_map(|column| Some((column, definitions.get(column)?))) {
            if let Some(call) = expr.volatile_part()
                && !expr.only_holds_a_set()
            {
                if call.function().is_some_and(|function| function.returns_set()) {
                    let why =
                        phrase!("It reads {column}, which exists only once {call} has turned a row into several.");
                    return site.decline(|| Obstacle::inherent("reads-element", why).stops(conjunct, node));
                }
                let why = phrase!(
                    "It reads {column}, which {} computes with {call}. A copy of that call would not give the same \
                     values.",
                    node.mention()
                );
                return site.decline(|| Obstacle::unsound("volatile-column", why).stops(conjunct, node));
            }
            if expr.has_subquery() {
                let why = phrase!(
                    "It reads {column}, which {} computes with a subquery, and we do not copy subqueries.",
                    node.mention()
                );
                return site.decline(|| Obstacle::unsupported("subquery-column", why).stops(conjunct, node));
            }
            if conjunct.expr.reads_otherwise(column, expr) {
                let why = || {
                    phrase!(
                        "It reads {column}, which {} defines as {expr}. Written in, that may be compared in another \
                         way than the column is.",
                        node.mention()
                    )
                };
                return site.decline(|| Obstacle::unknown("compared-otherwise", why()).stops(conjunct, node));
            }
            if expr.as_column().is_none() && !expr.is_constant() && !site.options.push.through_computed_columns {
                return None;
            }
        }
        let below = definitions.conjunct(conjunct);
        match overgrown(&below, node) {
            Some(obstacle) => site.decline(|| obstacle.stops(conjunct, node)),
            None => Some(below),
        }
    })?;
    let is_read = |item: &&Item| sifted.moved.iter().any(|conjunct| conjunct.columns().contains(&item.column));
    let defined: Vec<&Item> = changed.iter().copied().filter(|item| !item.keeps_its_name()).filter(is_read).collect();
    let (facts, principle) = if defined.is_empty() {
        (
            String::new(),
            "The select list passes on the tested columns unchanged and removes no row, so the test can run before it.",
        )
    } else {
        let name = |column: &Column| {
            let reader = sifted.moved.iter().find(|conjunct| conjunct.columns().contains(column));
            reader.map_or_else(|| column.to_string(), |reader| reader.expr.name_for(column))
        };
        let meanings = and_list(defined.iter().map(|item| phrase!("{} is {}", name(&item.column), item.expr)));
        (
            phrase!("In {}, {meanings}.", node.mention()),
            "A select list removes no row, so the test can run before it, with the definitions written in.",
        )
    };
    let action =
        node.boundary().map_or_else(|| phrase!("below {}", node.mention()), |boundary| phrase!("into {boundary}"));
    Some(
        Firing::new(moved_below(site, sifted.kept, sifted.results), sifted.moved, action, facts)
            .by_principle(principle),
    )
}
