//! The catalog itself: what has been declared so far, by name.

use std::sync::Arc;

use super::lookup::{ByName, best_matches, is_same_path};
use super::routine::Routine;
use super::{Layout, Name, Relation, Table, Type, View};
use crate::source::SourceFile;

/// A clone is cheap, and so is a change to one.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    relations: ByName<Relation>,
    /// The dbt models that `ref()` reads through, by id.
    models: rpds::HashTrieMapSync<Arc<str>, Arc<View>>,
    /// Apart from the tables, because one whose columns are not declared can have a layout too.
    layouts: ByName<TableLayouts>,
    pub(super) routines: ByName<Routine>,
    /// Domains, enumerations and composite types.
    pub(super) types: ByName<DeclaredType>,
    /// Under an index's name: the tables that have had an index of that name.
    pub(super) index_owners: ByName<Vec<Name>>,
    /// Under a table's name: the tables that have had a foreign key to a table of that name.
    pub(super) referrers: ByName<Vec<Name>>,
    /// The schemas that USE or `SET search_path` has named. New tables go in the first.
    pub(super) search_path: Vec<Name>,
}

#[derive(Clone, Debug)]
struct TableLayouts {
    path: Vec<Name>,
    layouts: Vec<Layout>,
}

#[derive(Clone, Debug)]
pub(super) struct DeclaredType {
    pub path: Vec<Name>,
    pub ty: Type,
}

impl Catalog {
    /// `shop.orders` finds `orders` and the other way round, but not `archive.orders`.
    pub fn find(&self, path: &[Name]) -> Option<&Relation> {
        self.candidates(path).pop()
    }

    /// All that the name could mean equally well, as when two schemas have a table of that name. `find` takes the last.
    pub fn candidates(&self, path: &[Name]) -> Vec<&Relation> {
        best_matches(path, &self.search_path, self.relations.at(path), Relation::path)
    }

    pub fn table(&self, path: &[Name]) -> Option<&Arc<Table>> {
        match self.find(path)? {
            Relation::Table(table) => Some(table),
            Relation::View(_) => None,
        }
    }

    /// Those with this lower-case name, under any qualifiers.
    pub fn all_named(&self, name: &str) -> &[Relation] {
        self.relations.get(name)
    }

    pub fn insert(&mut self, relation: Relation) {
        let path = relation.path().to_vec();
        self.relations.change_at(&path, |namesakes| {
            namesakes.retain(|other| !is_same_path(other.path(), &path));
            namesakes.push(relation);
        });
    }

    pub fn model(&self, node: &str) -> Option<&Arc<View>> {
        self.models.get(node)
    }

    /// False if it was here already.
    pub fn insert_model(&mut self, view: &Arc<View>) -> bool {
        let Some(node) = view.node.as_ref().filter(|node| !self.models.contains_key(*node)) else { return false };
        self.models.insert_mut(Arc::clone(node), Arc::clone(view));
        true
    }

    /// Makes a stored table of the model that was read from this file, and gives its name.
    pub fn store_model_in(&mut self, file: &Arc<SourceFile>) -> Option<Name> {
        let view = Arc::clone(self.models.values().find(|view| Arc::ptr_eq(&view.query.tokens.span.file, file))?);
        self.models.remove_mut(view.node.as_ref()?);
        let is_it = |relation: &Relation| matches!(relation, Relation::View(own) if Arc::ptr_eq(own, &view));
        self.relations.change_at(&view.path, |namesakes| namesakes.retain(|relation| !is_it(relation)));
        view.path.last().cloned()
    }

    /// Takes out the relation that has this very path.
    pub(super) fn take(&mut self, path: &[Name]) {
        self.relations.change_at(path, |namesakes| namesakes.retain(|other| !is_same_path(other.path(), path)));
    }

    pub(super) fn relations(&self) -> impl Iterator<Item = &Relation> {
        self.relations.all()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        let mut names: Vec<_> = self.relations().filter_map(|one| one.path().last()).map(Name::as_str).collect();
        names.sort_unstable();
        names.into_iter()
    }

    /// The partitioning, clustering, sort keys and indexes of the table that this name means.
    pub fn layouts(&self, path: &[Name]) -> Vec<&Layout> {
        let declared = self.find(path);
        let is_declared = declared.is_some();
        let path = declared.map_or(path, Relation::path);
        let entries = self.layouts.at(path);
        let is_best = |entry| {
            let from_ddl = best_matches(path, &self.search_path, entries, |entry| &entry.path).pop();
            from_ddl.is_some_and(|best| std::ptr::eq(best, entry))
        };
        let mut layouts = Vec::new();
        for entry in entries.iter().filter(|entry| super::lookup::may_be_same_path(&entry.path, path)) {
            // Settings may name a table more briefly than its DDL does. Other DDL is another table's.
            let is_own = match is_declared {
                true => is_same_path(&entry.path, path),
                false => is_best(entry),
            };
            layouts.extend(entry.layouts.iter().filter(|layout| is_own || layout.dialect.is_none()));
        }
        layouts
    }

    /// Declares a layout, whether or not the table's columns are declared.
    pub fn add_layout(&mut self, path: &[Name], layout: Layout) {
        if !layout.parts.is_empty() {
            self.change_layouts(path, |layouts| layouts.push(layout));
        }
    }

    pub(super) fn change_layouts(&mut self, path: &[Name], change: impl FnOnce(&mut Vec<Layout>)) {
        self.layouts.change_at(path, |entries| {
            let at = entries.iter().position(|entry| is_same_path(&entry.path, path)).unwrap_or_else(|| {
                entries.push(TableLayouts { path: path.to_vec(), layouts: Vec::new() });
                entries.len() - 1
            });
            change(&mut entries[at].layouts);
            entries.retain(|entry| !entry.layouts.is_empty());
        });
    }

    /// Ends the effect of a file's USE or `SET search_path`.
    pub fn end_script(&mut self) {
        self.search_path.clear();
    }
}
