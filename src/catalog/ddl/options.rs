//! The actions of ALTER TABLE that turn checks on or off, or change how rows are stored.

use super::create::storage_engine;
use super::cursor::Cursor;
use super::draft::Draft;
use crate::catalog::table::Storage;
use crate::catalog::{LayoutKind, Unenforced};
use crate::dialect::Dialect;

impl Draft<'_> {
    /// `validates` is T-SQL's WITH CHECK.
    pub fn alter_options(&mut self, mut action: Cursor, validates: bool) {
        let foreign_keys_and_checks = |draft: &Self| -> Vec<usize> {
            let constraints = &draft.table.constraints;
            (0..constraints.len()).filter(|&at| constraints[at].key().is_none()).collect()
        };
        let named = |draft: &Self, mut words: Cursor| match words.starts("all") {
            true => foreign_keys_and_checks(draft),
            false => words.name().map(|name| draft.constraints_named(&name)).unwrap_or_default(),
        };
        if action.eat_any(&["nocheck constraint", "disable constraint"]) {
            self.distrust(&named(self, action), Some(Unenforced::Disabled));
        } else if action.eat("validate constraint") || validates && action.eat("check constraint") {
            let positions = named(self, action);
            if positions.len() == 1 || action.starts("all") {
                self.validate(&positions);
            }
        } else if action.starts("disable trigger all") && self.dialect() != Dialect::TSql {
            // PostgreSQL checks foreign keys by triggers.
            self.distrust_foreign_keys(Unenforced::Disabled);
        } else if action.starts("enable row level security") {
            self.table.has_row_security = true;
        } else if action.starts("disable row level security") {
            self.table.has_row_security = false;
        } else if action.eat("cluster by") {
            self.read_clustering(action);
        } else if action.starts("partition by") || action.starts("remove partitioning") {
            self.layouts.retain(|layout| layout.kind != LayoutKind::Partition);
            self.read_layouts(action);
        } else if let Some(storage) = storage_engine(action).filter(|storage| *storage != Storage::Ordinary) {
            self.table.storage = storage;
            self.distrust_foreign_keys(Unenforced::ByStorage);
        }
    }

    fn distrust_foreign_keys(&mut self, reason: Unenforced) {
        for constraint in self.table.constraints.iter_mut().filter(|one| one.foreign_key().is_some()) {
            constraint.unenforced.get_or_insert(reason);
        }
    }

    pub fn distrust(&mut self, positions: &[usize], unenforced: Option<Unenforced>) {
        for &at in positions {
            let constraint = &mut self.table.constraints[at];
            constraint.unenforced = constraint.unenforced.or(unenforced);
        }
    }

    fn validate(&mut self, positions: &[usize]) {
        for &at in positions {
            let constraint = &self.table.constraints[at];
            let was_disabled = constraint.unenforced == Some(Unenforced::Disabled) && self.dialect() == Dialect::TSql;
            if was_disabled || constraint.unenforced == Some(Unenforced::NotValidated) {
                self.table.constraints[at].unenforced = self.never_checks(&constraint.kind);
            }
        }
    }
}
