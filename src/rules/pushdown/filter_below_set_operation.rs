use crate::rules::prelude::*;

rule! {
    /// Copies a filter into every branch of UNION, INTERSECT or EXCEPT, pairing the columns by position.
    ///
    /// # Sound when
    /// Equal rows pass or fail together in every branch. If a branch's column has another type than the result's,
    /// the condition may only compare it with constants.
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
        if conjunct.expr.has_subquery() {
            let why = || format!("It holds a subquery, which we do not copy into each branch of {}.", node.mention());
            return site.decline(|| Obstacle::unsupported("subquery", why()).stops(conjunct, node));
        }
        match converted_column(set, &conjunct.expr) {
            None => Some(()),
            Some((ours, theirs)) => site.decline(|| {
                let why = format!(
                    "{} converts {theirs} ({}) to the type of {ours}, and the condition could tell the two apart.",
                    capital(&node.mention()),
                    theirs.ty
                );
                Obstacle::unsupported("converted-column", why)
                    .stops(conjunct, node)
                    .help("Cast the column to one type in every branch.")
            }),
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
    Some(Firing::new(plan, sifted.moved, format!("into each branch of {}", node.mention()), why))
}

/// A column of the result and of a branch whose difference in type the condition might notice.
fn converted_column<'a>(set: &'a SetOperation, condition: &Expr) -> Option<(&'a Column, &'a Column)> {
    set.columns.iter().enumerate().filter(|(_, column)| condition.columns().contains(column)).find_map(|(at, ours)| {
        let only_compared = is_only_compared(condition, ours);
        let declared = || {
            set.branches.iter().map(|branch| &branch[at]).filter(|column| column.ty != crate::catalog::Type::Unknown)
        };
        let widest = if ours.ty.is_nameable() { ours.ty } else { declared().next()?.ty };
        declared()
            .find(|theirs| theirs.ty != widest && !(only_compared && theirs.ty.compares_directly_with(widest)))
            .map(|theirs| (ours, theirs))
    })
}

/// Whether every use of the column is as a direct operand of a comparison.
fn is_only_compared(expr: &Expr, column: &Column) -> bool {
    let compares =
        matches!(expr.op(), Op::Compare(_) | Op::Same { .. } | Op::In { .. } | Op::Between { .. } | Op::Is { .. });
    expr.args().iter().all(|arg| if arg.as_column() == Some(column) { compares } else { is_only_compared(arg, column) })
}
