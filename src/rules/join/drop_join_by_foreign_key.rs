use super::foreign_key::Reference;
use crate::rules::prelude::*;

rule! {
    /// Drops an inner or semi join from a table to its parent by a foreign key, when the query needs nothing of the
    /// parent but that key. If the foreign key may be NULL, `IS NOT NULL` takes the join's place.
    ///
    /// # Sound when
    /// The engine enforces the foreign key, the join's condition is just that key, and nothing filters the parent on
    /// another column. Each row whose key is not NULL then has exactly one match.
    ///
    /// # Otherwise
    /// Joined to `customers WHERE region = 'north'`, an order still has its customer, but perhaps not among those.
    "drop-join-by-foreign-key", Reshape
}

/// ```text
/// Join ON o.customer = c.id          Filter o.customer IS NOT NULL
/// ├─ orders o                  =>    └─ orders o
/// └─ customers c
/// ```
fn apply(site: &Site) -> Option<Firing> {
    let node = site.node;
    let parent_sides: &[Side] = match node.as_join()?.kind {
        JoinKind::Inner => &[Side::Right, Side::Left],
        JoinKind::Semi => &[Side::Right],
        _ => return None,
    };
    if node.is_dependent() {
        return None;
    }
    parent_sides.iter().find_map(|&side| drop_parent(site, &Reference::find(node, side)?))
}

fn drop_parent(site: &Site, reference: &Reference) -> Option<Firing> {
    let node = site.node;
    let Reference { child, parent, .. } = reference;
    let copies = keys_read_above(site, reference)?;
    let mut filters = filters_for_child(site, reference)?;

    let has_parent = |column: &Column| Conjunct::made(Expr::from(column).test_not(Test::Null));
    filters.extend(reference.nullable_columns().into_iter().map(has_parent));
    let plan = child.filtered(filters).extended(copies);

    let why = format!(
        "By a foreign key, each row of {}{} has exactly one match in {}. The query needs nothing from there \
         but the key itself, so {} can go.",
        reference.child_table,
        reference.unless_null(),
        parent.tables(),
        node.mention(),
    );
    let firing =
        Firing::new(plan, node.conjuncts().cloned().collect(), format!("dropped with {}", node.mention()), why);
    Some(firing.fate(Fate::Removed(Removal::WithItsJoin)))
}

/// Definitions, from the child's columns, of the parent's that are read above. `None` if another is read too.
fn keys_read_above(site: &Site, reference: &Reference) -> Option<Vec<Item>> {
    let mut copies = Vec::new();
    for column in reference.parent.outputs().intersection(site.node.outputs()).iter() {
        if !site.is_read_above(&ColumnSet::of(column)) {
            continue;
        }
        let key = reference.keys.iter().find(|key| key.in_parent == column)?;
        if key.in_child.ty != column.ty || !column.ty.equal_values_are_identical().is_enough() {
            return None;
        }
        copies.push(Item::new(column.clone(), key.in_child.into()));
    }
    Some(copies)
}

/// The parent's filters, put to the child's columns where it lacks them. `None` if one reads more than the key.
fn filters_for_child(site: &Site, reference: &Reference) -> Option<Vec<Conjunct>> {
    let mut filters = Vec::new();
    for filter in &reference.parent_filters {
        let Some(expr) = reference.restated_for_child(filter) else {
            return site.decline(|| {
                let why = format!(
                    "A foreign key gives each row of {} a match in {}, but not always one with {filter}.",
                    reference.child_table,
                    reference.parent.tables(),
                );
                Obstacle::inherent("filtered-parent", why)
                    .about(Topic::Join(site.node.clone()), site.node.span())
                    .verdict("Join not dropped")
                    .only_on_request()
            });
        };
        // A written condition goes on, so that it is found at the scan that now tests it.
        if !reference.child_already_passes(filter) || filter.origin == Origin::Written {
            filters.push(filter.reworded(expr));
        }
    }
    Some(filters)
}
