//! Dropping and renaming. Whatever rested on the old name or object goes with it.

use std::sync::Arc;

use super::draft::Draft;
use super::origin::Origin;
use crate::catalog::lookup::{is_default_schema, is_same_path, is_same_path_in_any_case};
use crate::catalog::{Catalog, Constraint, ConstraintKind, LayoutKind, Name, Relation, Table, View};
use crate::dialect::{Dialect, Folding};

impl Catalog {
    /// The path of the relation that a new one of this path would clash with.
    pub(super) fn existing(&self, path: &[Name], dialect: Dialect) -> Option<Vec<Name>> {
        let keeps_case = dialect.folding() != Folding::Ignored;
        let is_same = if keeps_case { is_same_path } else { is_same_path_in_any_case };
        let namesakes = self.all_named(&path.last()?.key());
        namesakes.iter().map(Relation::path).find(|old| is_same(old, path)).map(<[Name]>::to_vec)
    }

    /// Makes room for a new relation of this path.
    pub(super) fn replace(&mut self, path: &[Name], dialect: Dialect) {
        match self.existing(path, dialect) {
            Some(old) => self.drop_relation(&old),
            None => self.change_layouts(path, |layouts| layouts.retain(|layout| layout.dialect.is_none())),
        }
    }

    pub(super) fn drop_relation(&mut self, written: &[Name]) {
        let found = self.find(written).map(|relation| relation.path().to_vec());
        let path = found.clone().unwrap_or_else(|| self.placed(written.to_vec()));
        self.change_layouts(&path, |layouts| layouts.retain(|layout| layout.dialect.is_none()));
        // A dump drops each table, if it exists, before it creates it, and after earlier tables have referred to it.
        if found.is_none() {
            return;
        }
        self.take(&path);
        let refers =
            |constraint: &Constraint| constraint.foreign_key().is_some_and(|key| is_same_path(&key.parent, &path));
        self.change_referrers(&path, |constraints| constraints.retain(|constraint| !refers(constraint)));
    }

    pub(super) fn drop_schema(&mut self, schema: &Name) {
        let is_inside = |path: &&[Name]| match path.split_last() {
            Some((_, [])) => is_default_schema(schema),
            Some((_, qualifiers)) => qualifiers.contains(schema),
            None => false,
        };
        let inside: Vec<Vec<Name>> =
            self.relations().map(Relation::path).filter(is_inside).map(<[Name]>::to_vec).collect();
        for path in inside {
            self.drop_relation(&path);
        }
    }

    /// A new name with fewer qualifiers keeps the old one's.
    pub(super) fn rename_relation(&mut self, written: &[Name], new: &[Name], origin: Origin) {
        let old = self.find(written).map_or(written, Relation::path).to_vec();
        let new = [&old[..old.len().saturating_sub(new.len())], new].concat();
        if let Some(Relation::View(view)) = self.find(&old).cloned() {
            let column_names = view.column_names.clone();
            let view = View {
                path: new,
                column_names,
                query: Arc::clone(&view.query),
                choices: view.choices.clone(),
                node: None,
            };
            self.take(&old);
            return self.insert(Relation::View(Arc::new(view)));
        }
        self.change_referrers(&old, |constraints| {
            for constraint in constraints {
                if let ConstraintKind::ForeignKey(key) = &mut constraint.kind
                    && is_same_path(&key.parent, &old)
                {
                    key.parent = new.clone();
                }
            }
        });
        let referrers = self.referrers.at(&old).to_vec();
        self.referrers.change_at(&new, |known| known.extend(referrers));
        let mut draft = Draft::of_existing(&old, self, origin);
        draft.table.path = new;
        let finished = draft.finish();
        self.take(&old);
        self.change_layouts(&old, |layouts| layouts.retain(|layout| layout.dialect.is_none()));
        self.store(finished);
    }
}

impl Draft<'_> {
    /// Leaves the table undeclared, which is safer than facts that may be stale.
    pub fn forget_columns(&mut self) {
        self.table = Table::undeclared(self.table.path.clone(), Vec::new());
    }

    pub fn drop_column(&mut self, name: &Name) {
        let mentions = |part: &crate::catalog::LayoutPart| {
            part.column == *name || part.expression.as_ref().is_some_and(|expression| expression.mentions(name))
        };
        self.layouts.retain(|layout| !layout.parts.iter().any(mentions));
        let Some(dropped) = self.table.position_of(name) else { return };
        self.lost_columns.push(name.clone());
        self.table.constraints.retain(|constraint| !constraint.check().is_some_and(|check| check.mentions(name)));
        let order: Vec<usize> = (0..self.table.columns.len()).filter(|&at| at != dropped).collect();
        self.reorder_columns(&order);
    }

    /// Keeps the columns at these positions, in this order. A constraint on a column that is left out goes too.
    pub fn reorder_columns(&mut self, order: &[usize]) {
        let table = &mut self.table;
        table.columns = order.iter().map(|&at| table.columns[at].clone()).collect();
        let moved = |column: &mut usize| match order.iter().position(|old| old == column) {
            Some(new) => {
                *column = new;
                true
            }
            None => false,
        };
        table.hidden.retain_mut(moved);
        table.constraints.retain_mut(|constraint| match &mut constraint.kind {
            ConstraintKind::PrimaryKey(columns) | ConstraintKind::Unique(columns) => columns.iter_mut().all(moved),
            ConstraintKind::ForeignKey(key) => key.columns.iter_mut().all(moved),
            ConstraintKind::NotNull(column) => moved(column),
            ConstraintKind::Check(_) => true,
        });
    }

    pub fn rename_column(&mut self, old: &Name, new: &Name) {
        for part in self.layouts.iter_mut().flat_map(|layout| &mut layout.parts) {
            if part.column == *old {
                part.column = new.clone();
            }
            if let Some(expression) = &mut part.expression {
                expression.rename(old, new);
            }
        }
        for constraint in &mut self.table.constraints {
            if let ConstraintKind::Check(condition) = &mut constraint.kind {
                condition.rename(old, new);
            }
        }
        if let Some(at) = self.table.position_of(old) {
            self.table.columns[at].name = new.clone();
            self.lost_columns.extend((old != new).then(|| old.clone()));
        }
    }

    /// Whether a constraint or an index has this very name.
    pub fn has_named(&self, name: &Name) -> bool {
        let of_constraints = self.table.constraints.iter().map(|constraint| &constraint.name);
        of_constraints.chain(self.layouts.iter().map(|layout| &layout.name)).flatten().any(|own| own == name)
    }

    /// The constraints that `name` may mean. The engine made up a name for each that was given none, so if no
    /// constraint has this one, any of those may be meant, unless the name shows which.
    pub fn constraints_named(&self, name: &Name) -> Vec<usize> {
        let constraints = &self.table.constraints;
        let matching = |test: &dyn Fn(&Constraint) -> bool| -> Vec<usize> {
            (0..constraints.len()).filter(|&at| test(&constraints[at])).collect()
        };
        if self.has_named(name) {
            return matching(&|constraint| constraint.name.as_ref() == Some(name));
        }
        let by_convention = matching(&|one| one.name.is_none() && self.is_conventional_name(name, &one.kind));
        if !by_convention.is_empty() {
            return by_convention;
        }
        matching(&|constraint| constraint.name.is_none() && may_be_named(name, &constraint.kind))
    }

    /// Whether PostgreSQL or MySQL would make up this name for it.
    fn is_conventional_name(&self, name: &Name, kind: &ConstraintKind) -> bool {
        let in_mysql = match kind {
            ConstraintKind::PrimaryKey(_) => name.is("primary"),
            ConstraintKind::Unique(columns) => self.table.columns[columns[0]].name == *name,
            _ => false,
        };
        in_mysql || ["key", "idx"].iter().any(|suffix| self.name_in_postgres(kind, suffix).as_ref() == Some(name))
    }

    /// Drops the constraints at these positions, and the indexes behind them.
    pub fn drop_constraints(&mut self, positions: &[usize]) {
        for &at in positions.iter().rev() {
            let dropped = self.table.constraints.remove(at);
            let Some(key) = dropped.key() else { continue };
            let columns: Vec<&Name> = key.iter().map(|&at| &self.table.columns[at].name).collect();
            self.layouts.retain(|layout| {
                let is_on_key = layout.parts.iter().map(|part| &part.column).eq(columns.iter().copied());
                !(layout.kind == LayoutKind::Index
                    && (layout.name.is_none() || layout.name == dropped.name)
                    && is_on_key)
            });
        }
    }

    /// Drops a constraint or an index. `is_of_kind` says which constraints the statement can be about.
    pub fn drop_named(&mut self, name: &Name, is_of_kind: fn(&Constraint) -> bool) {
        let mut positions = self.constraints_named(name);
        positions.retain(|&at| is_of_kind(&self.table.constraints[at]));
        let drops_only_foreign_keys =
            !positions.is_empty() && positions.iter().all(|&at| self.table.constraints[at].foreign_key().is_some());
        self.drop_constraints(&positions);
        // MySQL gives a foreign key's index the same name, and keeps it.
        if !drops_only_foreign_keys {
            self.layouts.retain(|layout| layout.name.as_ref() != Some(name));
        }
    }

    pub fn rename_constraint(&mut self, old: &Name, new: &Name) {
        // If it is not plain which is meant, they keep no name, and so any later name may mean them.
        if let [only] = self.constraints_named(old)[..]
            && (self.has_named(old) || self.is_conventional_name(old, &self.table.constraints[only].kind))
        {
            self.table.constraints[only].name = Some(new.clone());
        }
        for layout in self.layouts.iter_mut().filter(|layout| layout.name.as_ref() == Some(old)) {
            layout.name = Some(new.clone());
        }
    }
}

/// False when the name has the mark that an engine gives to another kind of constraint.
fn may_be_named(name: &Name, kind: &ConstraintKind) -> bool {
    let name = name.key();
    let stem = name.trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches('_');
    let is_marked = |suffixes: &[&str], prefix: &str| {
        name.starts_with(prefix) || suffixes.iter().any(|suffix| stem.ends_with(suffix))
    };
    if is_marked(&["_fkey", "_ibfk"], "fk__") {
        matches!(kind, ConstraintKind::ForeignKey(_))
    } else if is_marked(&["_check", "_chk"], "ck__") {
        matches!(kind, ConstraintKind::Check(_))
    } else if is_marked(&["_key", "_idx"], "uq__") {
        matches!(kind, ConstraintKind::Unique(_))
    } else if is_marked(&["_pkey"], "pk__") {
        matches!(kind, ConstraintKind::PrimaryKey(_))
    } else {
        !is_marked(&["_not_null"], "df_")
    }
}
