use crate::rules::prelude::*;
use crate::source::Span;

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

/// One table of a FROM list.
struct Listed<'a> {
    table: &'a Plan,
    /// The comma before it.
    span: Option<&'a Span>,
    /// For each condition that reads this table and others: the positions of all the tables that it reads.
    links: Vec<Vec<usize>>,
}

impl Listed<'_> {
    /// Whether some condition on it reads no table but those that pass `is_available`.
    fn is_linked(&self, is_available: impl Fn(usize) -> bool) -> bool {
        self.links.iter().any(|link| link.iter().all(|&table| is_available(table)))
    }
}

/// ```text
/// Filter a.k = c.k AND b.k = c.k          Filter a.k = c.k AND b.k = c.k
///   Cross join                              Cross join
///     Cross join a, b               =>        Cross join a, c
///     c                                       b
/// ```
fn apply(site: &Site) -> Option<Firing> {
    let conjuncts = site.node.as_filter()?;
    let mut list = from_list(site.node.input());
    if list.len() < 3 {
        return None;
    }
    add_links(&mut list, conjuncts);
    let stranded: Vec<usize> = (1..list.len()).filter(|&at| !list[at].is_linked(|table| table <= at)).collect();
    if stranded.is_empty() {
        return None;
    }
    let (order, cross_joins) = connected_order(&list);
    if cross_joins >= stranded.len() {
        return None;
    }

    let mut joined = list[0].table.clone();
    for &at in &order[1..] {
        let comma = Join::new(JoinKind::Inner, Vec::new(), JoinSource::Comma);
        joined = Plan::join(comma, joined, list[at].table.clone(), list[at].span.cloned());
    }
    let delayed = and_list(stranded.iter().filter(|&&at| order[at] != at).map(|&at| list[at].table.tables()));
    let why = format!(
        "No condition connects {delayed} to the tables listed before, so joining in the order written would build \
         every pair. Such a table waits until one that connects it has been joined."
    );
    Some(Firing::new(site.node.with_input(joined), Vec::new(), format!("{delayed} joined later"), why))
}

fn from_list(mut plan: &Plan) -> Vec<Listed<'_>> {
    let is_comma = |join: &Join| join.is_cross() && join.source == JoinSource::Comma;
    let mut list = Vec::new();
    while plan.as_join().is_some_and(is_comma) && !plan.is_dependent() {
        list.push(Listed { table: plan.side(Side::Right), span: plan.span(), links: Vec::new() });
        plan = plan.input();
    }
    list.push(Listed { table: plan, span: plan.span(), links: Vec::new() });
    list.reverse();
    list
}

fn add_links(list: &mut [Listed], conjuncts: &[Conjunct]) {
    for conjunct in conjuncts.iter().filter(|conjunct| conjunct.columns().len() > 1 && !conjunct.expr.is_volatile()) {
        let is_read = |at: &usize| conjunct.columns().overlaps(list[*at].table.outputs());
        let read: Vec<usize> = (0..list.len()).filter(is_read).collect();
        if read.len() > 1 {
            for &at in &read {
                list[at].links.push(read.clone());
            }
        }
    }
}

/// The positions in their new order, and how many cross joins that order still needs.
fn connected_order(list: &[Listed]) -> (Vec<usize>, usize) {
    let mut order = Vec::new();
    let mut is_placed = vec![false; list.len()];
    let mut cross_joins = 0;
    while let Some(first) = is_placed.iter().position(|placed| !placed) {
        let connects = |&next: &usize| !is_placed[next] && list[next].is_linked(|at| at == next || is_placed[at]);
        let connected = (first..list.len()).find(connects);
        if connected.is_none() && !order.is_empty() {
            cross_joins += 1;
        }
        let next = connected.unwrap_or(first);
        order.push(next);
        is_placed[next] = true;
    }
    (order, cross_joins)
}
