//! The names of an entry of FROM: the query's, and the one that the plan shows.

use std::sync::Arc;

use sqlparser::ast;

use super::additions::Mention;
use super::binder::Binder;
use super::scope::{Owner, OwnerKind};
use crate::catalog::Name;

/// The name that the query uses for a table, the one we show, and any new names for its columns.
pub struct Alias {
    pub owner: Owner,
    pub shown: Name,
    pub columns: Vec<Name>,
}

impl Binder<'_> {
    /// `path` is the name that the table has with no alias.
    pub(super) fn alias(&mut self, alias: Option<&ast::TableAlias>, path: &[Name]) -> Alias {
        let (name, schema) = match alias {
            Some(alias) => {
                self.touch(alias.name.span);
                (Name::from(&alias.name), Vec::new())
            }
            None => (path[path.len() - 1].clone(), path[..path.len() - 1].to_vec()),
        };
        let mention = Mention { statement: Arc::as_ptr(&self.source) as usize, offset: self.latest.start };
        let shown = self.name_to_show(&name, schema.last());
        self.shown_tables.push(shown.clone());
        let columns = alias.iter().flat_map(|alias| &alias.columns).map(|column| Name::from(&column.name)).collect();
        Alias {
            owner: Owner { name, schema, is_alias: alias.is_some(), kind: OwnerKind::Other, mention },
            shown,
            columns,
        }
    }

    /// `name`, or another if the reader could take that for a table beside it or in an enclosing query.
    fn name_to_show(&self, name: &Name, schema: Option<&Name>) -> Name {
        let is_taken = |candidate: &Name| {
            let scopes = self.scopes.iter().filter(|scope| !scope.is_implicit);
            let mut columns = scopes.flat_map(|scope| &scope.fields).filter_map(|field| field.expr.as_column());
            self.shown_tables.contains(candidate) || columns.any(|column| column.qualifier.as_ref() == Some(candidate))
        };
        let with_schema = schema.map(|schema| Name::new(&format!("{}_{}", schema.as_str(), name.as_str())));
        let numbered = (2..20).map(|number| Name::new(&format!("{}_{number}", name.as_str())));
        let mut candidates = std::iter::once(name.clone()).chain(with_schema).chain(numbered);
        candidates.find(|candidate| !is_taken(candidate)).unwrap_or_else(|| name.clone())
    }
}
