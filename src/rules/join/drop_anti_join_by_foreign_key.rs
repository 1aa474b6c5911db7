use super::foreign_key::Reference;
use crate::rules::prelude::*;

rule! {
    /// Replaces a search for rows whose foreign key has no parent by a test for NULL in that key. If the key is NOT
    /// NULL, there are no such rows.
    ///
    /// # Sound when
    /// The engine enforces the foreign key, the anti join's condition is just that key, and nothing filters the parent.
    ///
    /// # Otherwise
    /// A warehouse records foreign keys and does not check them, so there this search is how orphans are found.
    "drop-anti-join-by-foreign-key", Reshape
}

fn apply(site: &Site) -> Option<Firing> {
    let node = site.node;
    let join = node.as_join()?;
    if join.kind != JoinKind::Anti || !join.null_aware.is_empty() || node.is_dependent() {
        return None;
    }
    let reference = Reference::find(node, Side::Right)?;
    if !reference.parent_filters.iter().all(|filter| reference.child_already_passes(filter)) {
        return None;
    }

    let nullable = reference.nullable_columns();
    let has_null = Expr::or(nullable.iter().map(|&column| Expr::from(column).test(Test::Null)));
    let plan = reference.child.filtered(vec![Conjunct::made(has_null.clone())]);

    let result = if nullable.is_empty() { "no row".into() } else { format!("just the rows with {has_null}") };
    let why = format!(
        "By a foreign key, each row of {}{} has a match in {}. So {} returns {result}.",
        reference.child_table,
        reference.unless_null(),
        reference.parent.tables(),
        node.mention(),
    );
    let firing =
        Firing::new(plan, node.conjuncts().cloned().collect(), format!("dropped with {}", node.mention()), why);
    Some(firing.fate(Fate::Removed(Removal::WithItsJoin)))
}
