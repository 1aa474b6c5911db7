use crate::rules::prelude::*;

rule! {
    /// Hands a filter to the scan below it. Storage can then skip partitions, files or row groups, or use an index.
    ///
    /// # Sound when
    /// The condition gives the same answer each time, and needs nothing but the row.
    ///
    /// # Otherwise
    /// Storage may test a condition on statistics first and on the rows afterwards. `random() < 0.5`, tested twice,
    /// would keep a quarter of the rows.
    "filter-into-scan", IntoScan
}

fn apply(site: &Site) -> Option<Firing> {
    let conjuncts = site.node.as_filter()?;
    let node = site.node.input();
    for conjunct in conjuncts.iter().filter(|conjunct| conjunct.expr.is_volatile()) {
        site.note(|| volatile(conjunct, node));
    }
    note_macros(site, conjuncts, node);
    let sifted = site.sift(conjuncts, |conjunct| match node.operator() {
        Operator::Scan(_) if !conjunct.expr.has_per_row_subquery() => Some(()),
        Operator::Unnest(_) => site.decline(|| {
            let why = phrase!("It tests the rows that {} makes, which no table holds.", node.mention());
            Obstacle::inherent("reads-element", why).stops(conjunct, node)
        }),
        Operator::Opaque(Opaque { form: OpaqueForm::Macro, what, .. }) => site.decline(|| {
            let why = phrase!(
                "{what} is not expanded. It may be an aggregate, a window function or a whole query, so we cannot tell \
                 whether a condition passes it."
            );
            unexpanded("behind-macro", why).stops(conjunct, node)
        }),
        Operator::Opaque(_) => site.decline(|| {
            let why = phrase!("We do not model {}, so no condition passes it.", node.mention());
            Obstacle::unsupported("opaque", why).stops(conjunct, node)
        }),
        _ => None,
    })?;
    let mut scan = node.as_scan()?.clone();
    add_conjuncts(&mut scan.filters, sifted.moved.iter().cloned());
    let why = phrase!("Nothing is left between {} and {}.", Subject(&sifted.moved), scan.table.name());
    let action = phrase!("into the scan of {}", scan.title());
    Some(
        Firing::new(
            site.node.with_remainder(sifted.kept, node.with_operator(Operator::Scan(scan))),
            sifted.moved,
            action,
            why,
        )
        .by_principle("So the scan can drop rows as it reads them."),
    )
}

pub fn volatile(conjunct: &Conjunct, node: &Plan) -> Obstacle {
    if conjunct.expr.only_holds_a_set() {
        let why = "Its subquery calls a function that turns one row into several, and we do not move such a subquery.";
        return Obstacle::unsupported("set-returning", why.into()).stops(conjunct, node);
    }
    let call = conjunct.expr.volatile_part().unwrap_or(&conjunct.expr);
    let why = phrase!(
        "{call} can give another answer each time it runs. Moving or copying the condition could change how often it \
         runs, and so which rows pass."
    );
    Obstacle::unsound("volatile", why).stops(conjunct, node)
}

pub fn note_macros(site: &Site, conjuncts: &[Conjunct], node: &Plan) {
    for conjunct in conjuncts {
        if let Some(call) = conjunct.expr.macro_part() {
            let why =
                || phrase!("{call} is not expanded. It may read any column, so we cannot tell where this can go.");
            site.note(|| unexpanded("macro", why()).stops(conjunct, node));
        }
    }
}

fn unexpanded(code: &'static str, why: String) -> Obstacle {
    Obstacle::new(ObstacleKind::Unknown, code, why)
        .help("Run this in the macro's dbt project with its packages installed, or give dbt's own SQL with --manifest.")
}
