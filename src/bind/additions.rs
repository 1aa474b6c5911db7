//! Columns that a table has only once the query turns out to read them. The next pass adds them.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::catalog::{ColumnDefinition, Name, Table, Type};

/// Where an entry of FROM is written, which is the same in every pass.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Mention {
    /// The address of the statement or view.
    pub statement: usize,
    pub offset: usize,
}

#[derive(Default)]
pub struct Additions {
    whole_rows: FxHashSet<Mention>,
    /// Declared tables, by path, with the pseudo-columns that are read after their own.
    widened: FxHashMap<Vec<Name>, Arc<Table>>,
    /// A pass has failed, so the readings that are a last resort are tried.
    pub has_failed: bool,
    has_grown: bool,
}

impl Additions {
    pub fn add_whole_row(&mut self, mention: Mention) {
        self.has_grown |= self.whole_rows.insert(mention);
    }

    pub fn has_whole_row(&self, mention: Mention) -> bool {
        self.whole_rows.contains(&mention)
    }

    pub fn add_pseudo_column(&mut self, table: &Arc<Table>, name: &Name) {
        let widened = self.widened.entry(table.path.clone()).or_insert_with(|| Arc::clone(table));
        if widened.position(name.as_str()).is_none() {
            let column = ColumnDefinition::new(name.clone(), Type::Unknown);
            Arc::make_mut(widened).columns.push(column);
            self.has_grown = true;
        }
    }

    pub fn with_pseudo_columns(&self, table: &Arc<Table>) -> Arc<Table> {
        Arc::clone(self.widened.get(&table.path).unwrap_or(table))
    }

    /// Whether another pass is needed.
    pub fn finish_pass(&mut self) -> bool {
        std::mem::take(&mut self.has_grown)
    }
}
