//! Recognising a join whose condition is a foreign key.

use crate::catalog::ForeignKey;
use crate::rules::prelude::*;

/// A join of rows to the table that their foreign key refers to.
pub struct Reference<'a> {
    pub child: &'a Plan,
    /// The scan within `child` that has the foreign key, by its title.
    pub child_table: String,
    /// A scan of the parent table, under nothing but filters and select lists.
    pub parent: &'a Plan,
    /// In terms of the scan's columns.
    pub parent_filters: Vec<Conjunct>,
    pub keys: Vec<KeyColumn<'a>>,
}

/// One column of the foreign key.
pub struct KeyColumn<'a> {
    /// As the join reads it on each side.
    pub in_child: &'a Column,
    pub in_parent: &'a Column,
    /// As the parent's scan has it.
    at_parent_scan: Column,
}

impl KeyColumn<'_> {
    /// `None` unless the filter reads just this column, and must give child and parent the same answer.
    fn restate_for_child(&self, filter: &Expr) -> Option<Expr> {
        let key = Expr::from(&self.at_parent_scan);
        let is_safe = filter.doubt_for_equal(&key, self.in_child.ty).is_none() && filter.fallible_part().is_none();
        if is_safe { filter.restated(&key, &self.in_child.into()) } else { None }
    }
}

impl<'a> Reference<'a> {
    pub fn find(join: &'a Plan, parent_side: Side) -> Option<Self> {
        let parent = join.side(parent_side);
        let child = join.side(parent_side.other());
        // Most tables declare no foreign key, which is quickly seen.
        let first_key = join.key_pair(&join.conjuncts().next()?.expr)?[parent_side.other() as usize];
        let (first_scan, _) = source_of(child, first_key.as_column()?)?;
        if first_scan.table.foreign_keys().count() == 0 {
            return None;
        }

        let parent_rows = FilteredScan::of(parent)?;
        let mut keys = Vec::new();
        let mut sources = Vec::new();
        for equality in join.conjuncts() {
            let pair = join.key_pair(&equality.expr)?;
            let in_parent = pair[parent_side as usize].as_column()?;
            let in_child = pair[parent_side.other() as usize].as_column()?;
            if equality.expr.as_equality().is_none() || !in_child.ty.compares_losslessly_with(in_parent.ty).is_enough()
            {
                return None;
            }
            let at_parent_scan = parent_rows.definitions.expr(&in_parent.into()).as_column()?.clone();
            let (scan, position) = source_of(child, in_child)?;
            sources.push((scan, [position, parent_rows.scan.position(&at_parent_scan)?]));
            keys.push(KeyColumn { in_child, in_parent, at_parent_scan });
        }

        // The columns of a key must come from one row, and so from one scan.
        let (child_scan, _) = *sources.first()?;
        if !sources.iter().all(|(scan, _)| std::ptr::eq(*scan, child_scan)) {
            return None;
        }
        let joined: Vec<[usize; 2]> = sources.iter().map(|(_, positions)| *positions).collect();
        if !child_scan.table.foreign_keys().any(|key| has_one_parent(key, parent_rows.scan, &joined)) {
            return None;
        }
        Some(Self { child, child_table: child_scan.title(), parent, parent_filters: parent_rows.filters, keys })
    }

    /// The columns of the foreign key in which the child may have NULL.
    pub fn nullable_columns(&self) -> Vec<&'a Column> {
        self.keys.iter().map(|key| key.in_child).filter(|column| !self.child.is_never_null(column)).collect()
    }

    /// Words that limit "each row of the child" to those that have a parent.
    pub fn unless_null(&self) -> String {
        match self.nullable_columns().as_slice() {
            [] => String::new(),
            columns => format!(" with a value in {}", and_list(columns)),
        }
    }

    /// A filter of the parent as one of the child, if it reads just one column of the key.
    pub fn restated_for_child(&self, filter: &Conjunct) -> Option<Expr> {
        self.keys.iter().find_map(|key| key.restate_for_child(&filter.expr))
    }

    /// Whether the child is tested for the same, so that the filter removes no row's parent.
    pub fn child_already_passes(&self, filter: &Conjunct) -> bool {
        let Some(restated) = self.restated_for_child(filter) else { return false };
        let mut facts = self.keys.iter().flat_map(|key| self.child.facts_about(&key.in_child.into()));
        facts.any(|fact| fact.conjunct.expr == restated)
    }
}

/// Whether `joined`, pairs of a child's and a parent's column, are just the columns of `key`.
fn has_one_parent(key: &ForeignKey, parent: &Scan, joined: &[[usize; 2]]) -> bool {
    let Some(referred) = parent.table.columns_referred_to_by(key) else { return false };
    let declared: Vec<[usize; 2]> = key.columns.iter().zip(&referred).map(|(&own, &its)| [own, its]).collect();
    let is_whole_key =
        declared.iter().all(|pair| joined.contains(pair)) && joined.iter().all(|pair| declared.contains(pair));
    // MySQL lets a foreign key refer to columns that are not unique.
    let is_unique = parent.table.keys.iter().any(|unique| unique.iter().all(|column| referred.contains(column)));
    is_whole_key && is_unique && !parent.table.has_row_security
}

/// A plan that returns the rows of one table that pass some filters, each once.
struct FilteredScan<'a> {
    scan: &'a Scan,
    filters: Vec<Conjunct>,
    /// The plan's columns in terms of the scan's.
    definitions: Substitution,
}

impl<'a> FilteredScan<'a> {
    fn of(plan: &'a Plan) -> Option<Self> {
        match plan.operator() {
            _ if plan.is_volatile() => None,
            Operator::Scan(scan) => {
                Some(Self { scan, filters: scan.filters.clone(), definitions: Substitution::default() })
            }
            Operator::Filter(conjuncts) => {
                let mut rows = Self::of(plan.input())?;
                rows.filters.extend(conjuncts.iter().map(|conjunct| rows.definitions.conjunct(conjunct)));
                Some(rows)
            }
            Operator::Project(project) => {
                let rows = Self::of(plan.input())?;
                // Only keys are looked up, and a key is a plain column.
                let columns = project.items.iter().filter(|item| item.expr.as_column().is_some());
                let definitions =
                    columns.map(|item| (item.column.clone(), rows.definitions.expr(&item.expr))).collect();
                Some(Self { definitions, ..rows })
            }
            _ => None,
        }
    }
}

/// The scan and the position that a column's values come from. Where it is not NULL, a row of the scan has it.
fn source_of<'a>(plan: &'a Plan, column: &Column) -> Option<(&'a Scan, usize)> {
    let through = |items: &'a [Item]| {
        let item = items.iter().find(|item| item.column == *column)?;
        source_of(plan.input(), item.expr.as_column()?)
    };
    match plan.operator() {
        Operator::Scan(scan) => Some((scan, scan.position(column)?)),
        Operator::Project(project) => through(&project.items),
        Operator::Aggregate(aggregate) => through(&aggregate.keys),
        Operator::Join(_) => source_of(plan.side(plan.side_holding(column)?), column),
        Operator::Filter(_)
        | Operator::Window(_)
        | Operator::DistinctOn(_)
        | Operator::Sort(_)
        | Operator::Limit(_) => source_of(plan.input(), column),
        _ => None,
    }
}
