use crate::catalog::Type;
use crate::rules::prelude::*;

rule! {
    /// Copies a filter into every branch of UNION, INTERSECT or EXCEPT, pairing the columns by position.
    ///
    /// # Sound when
    /// Equal rows pass or fail together in every branch. If a branch's column has another type than the result's,
    /// the condition may only compare it with values that mean the same to both types. Where rows are compared, and
    /// equal values can differ as 5.5 and 5.50 do, it must not be able to tell them apart.
    ///
    /// # Otherwise
    /// If one branch gives the integer 5 and another a decimal, the result holds 5.0. `CAST(x AS VARCHAR) = '5'` is
    /// then false after the UNION, but true inside the first branch.
    "filter-below-set-operation", Push
}

fn apply(site: &Site) -> Option<Firing> {
    let conjuncts = site.node.as_filter()?;
    let node = site.node.input();
    let Operator::SetOperation(set) = node.operator() else { return None };
    if set.kind == SetKind::Except && !site.options.push.into_except {
        return None;
    }
    let sifted = site.sift(conjuncts, |conjunct| {
        if !set.is_paired() {
            return site.decline(|| {
                let why = format!(
                    "{} pairs columns by position, and a branch selects * from a table whose columns we do not know.",
                    capital(&node.mention())
                );
                Obstacle::new(ObstacleKind::Unknown, "unknown-columns", why)
                    .stops(conjunct, node)
                    .help("Give the tables' columns with --schema, or list them in each branch.")
            });
        }
        if !conjunct.expr.can_be_copied() {
            let why = || format!("It holds a subquery, which we do not copy into each branch of {}.", node.mention());
            return site.decline(|| Obstacle::unsupported("subquery", why()).stops(conjunct, node));
        }
        match type_obstacle(set, &conjunct.expr) {
            None => Some(()),
            Some(obstacle) => site.decline(|| obstacle.stops(conjunct, node)),
        }
    })?;
    let filtered = |(input, branch): (&Plan, &Vec<Column>)| {
        let renaming = Substitution::renaming(&set.columns, branch);
        input.filtered(sifted.moved.iter().map(|conjunct| renaming.conjunct(conjunct)).collect())
    };
    let plan = site.node.with_remainder(
        sifted.kept,
        node.with_inputs(node.inputs().iter().zip(set.branches.iter()).map(filtered).collect()),
    );
    let why = format!(
        "Each row of {} comes from a branch, and equal rows pass or fail {} together. So each of the {} branches can \
         be filtered first.",
        node.mention(),
        Subject(&sifted.moved),
        node.inputs().len(),
    );
    let firing = Firing::new(plan, sifted.moved, format!("into each branch of {}", node.mention()), why);
    if !set.compares_rows() {
        return Some(firing);
    }
    let columns: Vec<Expr> = set.columns.iter().map(Expr::from).collect();
    Some(firing.taking_as_plain(&columns))
}

/// Why the condition might answer differently in a branch, for the type of a column.
fn type_obstacle(set: &SetOperation, condition: &Expr) -> Option<Obstacle> {
    for (at, column) in set.columns.iter().enumerate() {
        if !condition.columns().contains(column) {
            continue;
        }
        let in_branches: Vec<Expr> = set.branches.iter().map(|branch| Expr::from(&branch[at])).collect();
        // One undeclared branch leaves the result's type unknown, but the others must still agree.
        let declared = in_branches.iter().map(Expr::ty).filter(|ty| *ty != Type::Unknown).reduce(Type::common);
        let merged = match (column.ty, declared) {
            (Type::Unknown, Some(ty)) => {
                Column::new(column.name.clone(), column.qualifier.clone(), ty, column.kind.clone())
            }
            _ => column.clone(),
        };
        let condition =
            Substitution::renaming(std::slice::from_ref(column), std::slice::from_ref(&merged)).expr(condition);
        let merged = Expr::from(&merged);
        for theirs in &in_branches {
            if let Some(doubt) = condition.doubt_for_converted(&merged, theirs.ty()) {
                return Some(
                    Obstacle::doubt(doubt, &merged, theirs).help("Cast the column to one type in every branch."),
                );
            }
        }
        if set.compares_rows()
            && let Some(doubt) = condition.doubt_for_equal(&merged, merged.ty())
        {
            return Some(Obstacle::doubt(doubt, &merged, &merged));
        }
    }
    None
}
