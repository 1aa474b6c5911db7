use super::made_names::MadeNames;
use super::outer_values::OuterValues;
use super::shared_runs;
use crate::rules::prelude::*;

rule! {
    /// Decorrelates any dependent join. The right side is worked out once for each distinct value of the outer
    /// columns that it reads, and the left rows are joined back to the result for their own values.
    ///
    /// # Sound when
    /// The right side gives the same rows each time. The values pass down through aggregates, windows, LIMIT, set
    /// operations and joins as extra keys, and are matched with IS NOT DISTINCT FROM.
    ///
    /// # Otherwise
    /// Joined back with `=`, an outer row whose value is NULL would lose its answer, although a subquery such as
    /// `WHERE r.k = l.k OR l.k IS NULL` has one for it.
    "decorrelate-by-outer-values", Decorrelate
}

fn apply(site: &Site) -> Option<Firing> {
    let node = site.node;
    let join = node.as_join()?;
    if !node.is_dependent() {
        return None;
    }
    let left = node.side(Side::Left);
    let right = node.side(Side::Right);
    if let Some(obstacle) = shared_runs::obstacle(right, left.outputs()) {
        return site.decline(|| {
            let obstacle = obstacle.about(Topic::RightSideOf(node.clone()), node.span()).verdict("Not decorrelated");
            // UNNEST and its kin are meant to run for each row.
            if is_table_function(right) { obstacle.only_on_request() } else { obstacle }
        });
    }

    let names = MadeNames::for_join(node);
    let outer_values = OuterValues::new(left, right, &names);
    let runs = outer_values.carry_down(right);
    let on = [join.on.clone(), outer_values.join_back(&runs)].concat();
    let joined = Plan::join(Join { on, ..join.clone() }, outer_values.left.clone(), runs.plan, node.span().cloned());
    let plan = outer_values.with_shared_left(joined);

    let columns = and_list(&outer_values.columns);
    let why = format!(
        "The right side of {} reads {columns} in a way that cannot simply become the join's condition. {}",
        node.mention(),
        outer_values.explanation()
    );
    let firing =
        Firing::new(plan, Vec::new(), format!("{} runs once for each distinct {columns}", node.mention()), why);
    Some(Firing { guesses: shared_runs::guesses(right, &outer_values.columns), ..firing })
}

/// Whether the plan is a table function, perhaps under one operator.
fn is_table_function(plan: &Plan) -> bool {
    let is_opaque = |node: &Plan| matches!(node.operator(), Operator::Opaque(_) | Operator::Unnest(_));
    is_opaque(plan) || (plan.size() == 2 && plan.children().all(is_opaque))
}
