use super::join_conditions::with_inferred;
use crate::rules::options::Copyable;
use crate::rules::prelude::*;

rule! {
    /// Copies a condition that reads several of one side's join keys to the other side's: joined on `a = c AND b = d`,
    /// `a > b` gives `c > d`.
    ///
    /// # Sound when
    /// The receiving side is not preserved, each column of the condition equals one there of its own type, and the
    /// condition can neither fail nor tell equal values apart.
    ///
    /// # Otherwise
    /// Joined on `a = c` alone, `a > b` says nothing that the other side can test.
    "infer-on-several-keys", Infer
}

fn apply(site: &Site) -> Option<Firing> {
    let join = site.node.as_join()?;
    let options = &site.options.infer;
    let copyable = if join.kind == JoinKind::Inner { options.across_inner_joins } else { options.across_outer_joins };
    let is_closed = !options.across_subquery_joins && matches!(join.source, JoinSource::Subquery { .. });
    if join.on.len() < 2 || copyable != Copyable::Any || is_closed {
        return None;
    }
    Side::BOTH.into_iter().filter(|&side| !join.kind.preserves(side)).find_map(|side| infer_for(site, join, side))
}

fn infer_for(site: &Site, join: &Join, receiver: Side) -> Option<Firing> {
    let node = site.node;
    let source = node.side(receiver.other());
    let filters = source.as_filter()?;
    let mut keys = Vec::new();
    for link in join.on.iter().filter(|link| link.expr.as_equality().is_some()) {
        if let Some(pair) = node.key_pair(&link.expr)
            && let [Some(from), Some(to)] = [receiver.other(), receiver].map(|side| pair[side as usize].as_column())
            && from.ty == to.ty
        {
            keys.push((from.clone(), Expr::from(to)));
        }
    }
    let to_receiver: Substitution = keys.into_iter().collect();
    let (original, copy) = filters.iter().find_map(|filter| {
        let is_on_keys =
            filter.columns().len() > 1 && filter.columns().iter().all(|column| to_receiver.get(column).is_some());
        if !is_on_keys || !can_be_copied(&filter.expr) || join.inferred.contains(&filter.expr) {
            return None;
        }
        let copy = to_receiver.expr(&filter.expr);
        let is_stated = node.side(receiver).conjuncts().any(|stated| stated.expr == copy);
        if is_stated || join.inferred.contains(&copy) { None } else { Some((filter, filter.implying(copy))) }
    })?;

    let plan = with_inferred(node, join, receiver, vec![copy.clone()]);

    let table = node.side(receiver).tables_holding(Some(copy.columns()));
    let why = format!(
        "Every row of {} has {original}, and in a match each column of that equals one of {table}. So only rows of \
         {table} with {copy} can match.",
        source.tables_holding(Some(original.columns())),
    );
    let values: Vec<Expr> = original.columns().iter().map(Expr::from).collect();
    Some(
        Firing::new(plan, vec![original.clone()], format!("copied to {table} as {copy}"), why).taking_as_plain(&values),
    )
}

fn can_be_copied(condition: &Expr) -> bool {
    let is_alike =
        |column: &Column| !column.is_rest() && condition.doubt_for_equal(&column.into(), column.ty).is_none();
    !condition.is_volatile()
        && !condition.has_subquery()
        && condition.fallible_part().is_none()
        && condition.unlisted_call().is_none()
        && condition.macro_part().is_none()
        && condition.columns().iter().all(is_alike)
}
