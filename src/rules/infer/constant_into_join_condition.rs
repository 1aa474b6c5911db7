use super::constant_join_key::fixed_value;
use super::implied::reads_only;
use super::infer_constant::enters;
use super::join_conditions::JoinConditions;
use crate::catalog::Type;
use crate::rules::Guess;
use crate::rules::prelude::*;

rule! {
    /// Writes a column's one value into a join's condition, which then tests only the other side: with `a = 5`, the
    /// condition `a < b` gives `5 < b`.
    ///
    /// # Sound when
    /// The receiving side is not preserved, the column is an integer or is taken for one, and the copy cannot fail.
    ///
    /// # Otherwise
    /// A decimal that equals 5 divides in another way than the literal does.
    "constant-into-join-condition", Constants, off_by_default
}

fn apply(site: &Site) -> Option<Firing> {
    let join = site.node.as_join()?;
    let conditions = JoinConditions::at(site)?;
    // `infer-constant` and `infer-across-join` have the equalities with a bare column.
    let is_wanted = |link: &&Conjunct| match link.expr.as_equality() {
        Some((left, right)) => left.as_column().is_none() && right.as_column().is_none(),
        None => site.options.infer.constants_into_inequalities && matches!(link.expr.op(), Op::Compare(_)),
    };
    conditions.spanning_both_sides().filter(is_wanted).find_map(|link| {
        let mut receivers = conditions.filterable_sides.iter().filter(|&&side| enters(site, join, side));
        receivers.find_map(|&side| infer_for(site, &conditions, link, side))
    })
}

fn infer_for(site: &Site, conditions: &JoinConditions, link: &Conjunct, receiver: Side) -> Option<Firing> {
    let source = conditions.node.side(receiver.other());
    let [column] = &link.columns().intersection(source.outputs())[..] else { return None };
    let value = fixed_value(source, &column.into())?;
    if value.as_integer().is_none() || !matches!(column.ty, Type::Integer { .. } | Type::Unknown) {
        return None;
    }
    let constant: Substitution = [(column.clone(), value.clone())].into_iter().collect();
    let filter = constant.expr(&link.expr);
    let is_safe = filter.fallible_part().is_none() && filter.unlisted_call().is_none() && !filter.has_subquery();
    if !is_safe || !reads_only(&filter, conditions.node.side(receiver).outputs()) {
        return None;
    }

    let firing = conditions.infer(site, link, receiver, &filter, |table| {
        format!(
            "In every row, {column} is {value}. A match needs {link}, so only rows of {table} with {filter} can match."
        )
    })?;
    let guesses = if column.ty == Type::Unknown { vec![Guess::TypeOfConstants(column.into())] } else { Vec::new() };
    Some(Firing { guesses, ..firing })
}
