use super::narrow_outer_join::narrowed;
use super::with_kind;
use crate::rules::prelude::*;

rule! {
    /// Narrows a full join once pushdown and inference are over. The filter then enters its side, unless a right join
    /// is left. It is what remains of `narrow-outer-join` in an engine whose pushdown stops at a full join.
    ///
    /// # Sound when
    /// The condition compares a column of one side, or says that it is not NULL. Rows in which that side is padded fail.
    ///
    /// # Otherwise
    /// `o.id IS NULL` keeps just the rows in which the orders are padded, and a left join has none of those.
    "narrow-full-join-late", Reshape, off_by_default
}

fn apply(site: &Site) -> Option<Firing> {
    let holder = site.node;
    if holder.as_filter().is_none() && holder.as_join()?.kind != JoinKind::Inner {
        return None;
    }
    let node = holder.input();
    let join = node.as_join()?;
    let (conjunct, side, to) = holder.conjuncts().filter(|one| tests_bare_columns(&one.expr)).find_map(|conjunct| {
        let mut rejected =
            Side::BOTH.into_iter().filter(|&side| conjunct.expr.rejects_nulls(node.side(side).outputs()));
        rejected.find_map(|side| Some((conjunct, side, narrowed(join.kind, side)?)))
    })?;

    let narrower = with_kind(node, join, to);
    let plan = match holder.as_filter() {
        Some(all) if to != JoinKind::Right && conjunct.columns().is_subset(node.side(side).outputs()) => {
            let filtered = narrower.with_side(side, node.side(side).filtered(vec![conjunct.clone()]));
            holder.with_remainder(without(all, conjunct), filtered)
        }
        _ => holder.with_side(Side::Left, narrower),
    };

    let why = format!(
        "{conjunct} is never true where {} has filled its column with NULL, so {} gives the same result.",
        node.mention(),
        a_join(to),
    );
    let effect = Effect::Narrowed { join: node.clone(), to };
    let firing = Firing::new(plan, vec![conjunct.clone()], effect.to_string(), why);
    Some(Firing { effect: Some(effect), ..firing })
}

fn tests_bare_columns(condition: &Expr) -> bool {
    let is_test = matches!(condition.op(), Op::Compare(_) | Op::Is { test: Test::Null, negated: true });
    is_test && condition.args().iter().all(|operand| operand.as_column().is_some() || operand.as_literal().is_some())
}
