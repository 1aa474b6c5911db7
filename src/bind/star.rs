//! `*` in a select list, with EXCEPT, EXCLUDE, REPLACE and RENAME.

use sqlparser::ast::{self, SelectItemQualifiedWildcardKind as Qualifier, WildcardAdditionalOptions as Modifiers};

use super::binder::{Binder, Result};
use super::scope::{Field, Output};
use super::syntax::field_access;
use crate::catalog::Name;
use crate::source::Diagnostic;

impl Binder<'_> {
    pub(super) fn star(&mut self, table: Option<&Name>, options: &Modifiers) -> Result<Vec<Output>> {
        self.touch(options.wildcard_token.0.span);
        let is_chosen = |field: &&Field| if table.is_some() { field.table.as_ref() == table } else { !field.merged };
        let chosen = self.scope().fields.iter().filter(is_chosen);
        let fields: Vec<Field> = chosen.map(|field| Field { merged: false, ..field.clone() }).collect();
        match (fields.is_empty(), table) {
            (false, _) => self.modified(fields, options),
            (true, None) => self.error("`*` needs a FROM clause"),
            (true, Some(table)) => self.error(format!("no table or alias named `{table}` is in scope")),
        }
    }

    /// `t.*`, or the fields of a struct, which are whichever the query mentions.
    pub(super) fn qualified_star(&mut self, qualifier: &Qualifier, options: &Modifiers) -> Result<Vec<Output>> {
        let value = match qualifier {
            Qualifier::Expr(expr) => self.expr(expr)?,
            Qualifier::ObjectName(name) => {
                let path = Name::path(name);
                let mut fields = self.scopes.last().into_iter().flat_map(|scope| &scope.fields);
                let is_table = fields.any(|field| field.table.as_ref() == path.last() && !self.is_unnested(field));
                let is_field = path.len() > 1 || self.could_be_struct(&path[0], false);
                if is_table || !is_field {
                    return self.star(path.last(), options);
                }
                self.column(&name.0.iter().filter_map(|part| part.as_ident().cloned()).collect::<Vec<_>>())?
            }
        };
        let columns = self.open_columns("struct", &Name::new(&crate::plan::shorten(value.text(), 40)));
        let mut outputs = self.modified(Field::of(None, &columns), options)?;
        for output in &mut outputs {
            let Some(field) = output.expr.as_column().filter(|column| columns.contains(column)).cloned() else {
                continue;
            };
            output.expr = field_access(value.clone(), std::slice::from_ref(&field.name));
            output.column = Some(field).filter(|field| output.name.as_ref() == Some(&field.name));
        }
        Ok(outputs)
    }

    fn modified(&mut self, mut fields: Vec<Field>, options: &Modifiers) -> Result<Vec<Output>> {
        let mut dropped: Vec<Name> = match &options.opt_exclude {
            Some(ast::ExcludeSelectItem::Single(name)) => Name::path(name).pop().into_iter().collect(),
            Some(ast::ExcludeSelectItem::Multiple(names)) => {
                names.iter().filter_map(|name| Name::path(name).pop()).collect()
            }
            None => Vec::new(),
        };
        dropped.extend(
            options
                .opt_except
                .iter()
                .flat_map(|except| std::iter::once(&except.first_element).chain(&except.additional_elements))
                .map(Name::from),
        );
        let replaced = options.opt_replace.iter().flat_map(|replace| &replace.items);
        let renamed = match &options.opt_rename {
            Some(ast::RenameSelectItem::Single(rename)) => std::slice::from_ref(rename),
            Some(ast::RenameSelectItem::Multiple(renames)) => renames,
            None => &[],
        };
        let others = replaced.clone().map(|item| &item.column_name).chain(renamed.iter().map(|rename| &rename.ident));
        for name in dropped.iter().cloned().chain(others.map(Name::from)) {
            if fields.iter().all(|field| field.name != name) && self.find_in(&fields, &name)?.is_none() {
                let problem = Diagnostic::error(self.here(), format!("`*` has no column named `{name}`"));
                return Err(problem.suggest(name.as_str(), fields.iter().map(|field| field.name.as_str())));
            }
        }
        fields.retain(|field| !dropped.contains(&field.name));
        for item in replaced {
            let expr = self.expr(&item.expr)?;
            fields
                .iter_mut()
                .filter(|field| field.name.is(&item.column_name.value))
                .for_each(|field| field.expr = expr.clone());
        }
        for rename in renamed {
            fields
                .iter_mut()
                .filter(|field| field.name.is(&rename.ident.value))
                .for_each(|field| field.name = Name::from(&rename.alias));
        }
        Ok(fields
            .into_iter()
            .map(|field| Output { expr: field.expr, name: Some(field.name), from_star: true, column: None })
            .collect())
    }
}
