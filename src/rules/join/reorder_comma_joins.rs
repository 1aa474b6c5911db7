use crate::rules::prelude::*;

rule! {
    /// Reorders the tables of a comma-separated FROM list, only as far as needed to avoid a cross join. Each next
    /// table is the first one, in the order written, that a condition connects to those before it.
    ///
    /// # Sound when
    /// The joins are inner and no table is lateral. We have no statistics, so this is no claim about the best order.
    ///
    /// # Otherwise
    /// An outer join cannot be reordered freely, since it matters which rows are there to be preserved.
    "reorder-comma-joins", Push
}

fn apply(site: &Site) -> Option<Firing> {
    let conjuncts = site.node.as_filter()?;
    // Each table, and the comma before it.
    let (mut tables, mut rest) = (Vec::new(), site.node.input());
    while rest.as_join().is_some_and(|join| join.is_cross() && join.source == JoinSource::Comma) && !rest.is_dependent()
    {
        tables.push((rest.side(Side::Right), rest.span()));
        rest = rest.input();
    }
    tables.push((rest, rest.span()));
    tables.reverse();
    if tables.len() < 3 {
        return None;
    }
    let read_by = |conjunct: &Conjunct| {
        (0..tables.len()).filter(|&at| conjunct.columns().overlaps(tables[at].0.outputs())).collect::<Vec<_>>()
    };
    let links: Vec<Vec<usize>> = conjuncts
        .iter()
        .filter(|conjunct| !conjunct.expr.is_volatile())
        .map(read_by)
        .filter(|read| read.len() > 1)
        .collect();
    let mut links_of = vec![Vec::new(); tables.len()];
    links.iter().for_each(|link| link.iter().for_each(|&table| links_of[table].push(link)));
    let connects = |placed: &[bool], next: usize| {
        links_of[next].iter().any(|link| link.iter().all(|&table| table == next || placed[table]))
    };

    let (mut order, mut placed) = (Vec::new(), vec![false; tables.len()]);
    let mut crosses = 0;
    while let Some(first) = placed.iter().position(|is_placed| !is_placed) {
        let connected = (first..tables.len()).find(|&next| !placed[next] && connects(&placed, next));
        crosses += usize::from(connected.is_none() && !order.is_empty());
        order.push(connected.unwrap_or(first));
        placed[connected.unwrap_or(first)] = true;
    }
    let is_stranded = |&next: &usize| !links_of[next].iter().any(|link| link.iter().all(|&table| table <= next));
    let stranded: Vec<usize> = (1..tables.len()).filter(is_stranded).collect();
    if crosses >= stranded.len() {
        return None;
    }

    let comma = |left, &at: &usize| {
        Plan::join(
            Join::new(JoinKind::Inner, Vec::new(), JoinSource::Comma),
            left,
            tables[at].0.clone(),
            tables[at].1.cloned(),
        )
    };
    let plan = site.node.with_input(order[1..].iter().fold(tables[0].0.clone(), comma));
    let delayed = and_list(stranded.iter().filter(|&&at| order[at] != at).map(|&at| tables[at].0.tables()));
    let why = format!(
        "No condition connects {delayed} to the tables listed before, so joining in the order written would build \
         every pair. Such a table waits until one that connects it has been joined."
    );
    Some(Firing::new(plan, Vec::new(), format!("{delayed} joined later"), why))
}
