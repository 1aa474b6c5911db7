//! `*` in a select list, with EXCEPT, EXCLUDE, REPLACE, RENAME and ILIKE.

use regex_lite::Regex;
use sqlparser::ast::{self, SelectItemQualifiedWildcardKind as Qualifier, WildcardAdditionalOptions as Modifiers};

use super::binder::{Binder, Result};
use super::case::Matching;
use super::scope::{Field, Output, OwnerKind, Reach};
use super::syntax::field_access;
use crate::catalog::Name;
use crate::plan::{Expr, shorten};
use crate::source::Diagnostic;

impl Binder<'_> {
    pub(super) fn star(&mut self, options: &Modifiers) -> Result<Vec<Output>> {
        self.touch(options.wildcard_token.0.span);
        let mut fields: Vec<Field> =
            self.scope().fields.iter().filter(|field| field.reach == Reach::Always).cloned().collect();
        if fields.is_empty() {
            return self.error("`*` needs a FROM clause");
        }
        let exposes_fields = self.source.dialect.unnest_exposes_fields();
        let Some(position) = fields.iter().rposition(|field| field.is_element() && exposes_fields) else {
            return self.starred(fields, options);
        };
        // The elements are taken for plain values until a name is missed.
        if !self.undeclared.additions.has_failed {
            return self.starred(fields, options);
        }
        let element = fields.remove(position);
        self.assume(format!("the elements named {} are structs, whose fields `*` lists", element.name));
        self.with_struct_fields(fields, &element.expr, options)
    }

    /// `t.*`, or the fields of a struct, which are whichever the query mentions.
    pub(super) fn qualified_star(&mut self, qualifier: &Qualifier, options: &Modifiers) -> Result<Vec<Output>> {
        self.touch(options.wildcard_token.0.span);
        let value = match qualifier {
            Qualifier::Expr(expr) => self.expr(expr)?,
            Qualifier::ObjectName(name) => {
                let path = Name::path(name);
                match self.owners(&path).first() {
                    Some((level, owner)) if !matches!(owner.kind, OwnerKind::Element) => {
                        let fields = self.fields_of(*level, owner).into_iter().filter(Field::is_in_table_star);
                        return self
                            .starred(fields.map(|field| Field { reach: Reach::Always, ..field }).collect(), options);
                    }
                    None if path.len() == 1 && !self.could_be_struct(&path[0], false) => {
                        return self.error(format!("no table or alias named `{}` is in scope", path[0]));
                    }
                    _ => self.column(&name.0.iter().filter_map(|part| part.as_ident().cloned()).collect::<Vec<_>>())?,
                }
            }
        };
        self.with_struct_fields(Vec::new(), &value, options)
    }

    fn with_struct_fields(&mut self, mut fields: Vec<Field>, value: &Expr, options: &Modifiers) -> Result<Vec<Output>> {
        let columns = self.open_columns("struct", &Name::new(&shorten(value.text(), 40)));
        fields.extend(Field::of(None, &columns));
        let mut outputs = self.starred(fields, options)?;
        for output in &mut outputs {
            let Some(field) = output.expr.as_column().filter(|column| columns.contains(column)).cloned() else {
                continue;
            };
            output.expr = field_access(value.clone(), std::slice::from_ref(&field.name));
            output.column = Some(field).filter(|field| output.name.as_ref() == Some(&field.name));
        }
        Ok(outputs)
    }

    fn starred(&mut self, fields: Vec<Field>, options: &Modifiers) -> Result<Vec<Output>> {
        let output = |field: Field| Output { expr: field.expr, name: Some(field.name), from_star: true, column: None };
        Ok(self.modified(fields, options)?.into_iter().map(output).collect())
    }

    pub(super) fn modified(&mut self, mut fields: Vec<Field>, options: &Modifiers) -> Result<Vec<Field>> {
        if let Some(ilike) = &options.opt_ilike
            && let Some(pattern) = like_pattern(&ilike.pattern)
        {
            fields.retain(|field| field.open_table().is_some() || pattern.is_match(field.name.as_str()));
        }
        let mut dropped: Vec<Vec<Name>> = options.opt_exclude.iter().flat_map(excluded_paths).collect();
        if let Some(except) = &options.opt_except {
            let names = std::iter::once(&except.first_element).chain(&except.additional_elements);
            dropped.extend(names.map(|name| vec![Name::from(name)]));
        }
        let mut positions = Vec::new();
        for path in &dropped {
            positions.extend(self.positions_in_star(&fields, path)?);
        }
        for item in options.opt_replace.iter().flat_map(|replace| &replace.items) {
            let replacement = self.expr(&item.expr)?;
            for position in self.positions_in_star(&fields, &[Name::from(&item.column_name)])? {
                fields[position].expr = replacement.clone();
            }
        }
        let renames = match &options.opt_rename {
            Some(ast::RenameSelectItem::Single(rename)) => std::slice::from_ref(rename),
            Some(ast::RenameSelectItem::Multiple(renames)) => renames,
            None => &[],
        };
        // All are found first, so that two columns can swap names.
        let mut new_names = Vec::new();
        for rename in renames {
            let renamed = self.positions_in_star(&fields, &[Name::from(&rename.ident)])?;
            new_names.extend(renamed.into_iter().map(|position| (position, Name::from(&rename.alias))));
        }
        for (position, name) in new_names {
            fields[position].name = name;
        }
        if positions.is_empty() {
            return Ok(fields);
        }
        let kept = fields.into_iter().enumerate().filter(|(position, _)| !positions.contains(position));
        Ok(kept.map(|(_, field)| field).collect())
    }

    /// Which of the fields a modifier names. An undeclared table's are there in the next pass.
    fn positions_in_star(&mut self, fields: &[Field], path: &[Name]) -> Result<Vec<usize>> {
        let Some((name, qualifiers)) = path.split_last() else { return Ok(Vec::new()) };
        let is_in_table = |field: &Field| qualifiers.last().is_none_or(|table| field.table() == Some(table));
        let candidates = || fields.iter().enumerate().filter(|(_, field)| is_in_table(field));
        let found = self.denoted(name, candidates(), |(_, field)| &field.name, Matching::AnyCase);
        // dbt's macros ignore a column that is not there, and the template's SQL stands for theirs.
        if found.is_empty()
            && self.find_in(&candidates().map(|(_, field)| field.clone()).collect::<Vec<_>>(), name)?.is_none()
            && !self.here().is_printed_by_tag()
        {
            let problem = Diagnostic::error(self.here(), format!("`*` has no column named `{name}`"));
            return Err(problem.suggest(name.as_str(), fields.iter().map(|field| field.name.as_str())));
        }
        Ok(found.into_iter().map(|(position, _)| position).collect())
    }
}

pub fn excluded_paths(exclude: &ast::ExcludeSelectItem) -> Vec<Vec<Name>> {
    match exclude {
        ast::ExcludeSelectItem::Single(name) => vec![Name::path(name)],
        ast::ExcludeSelectItem::Multiple(names) => names.iter().map(Name::path).collect(),
    }
}

fn like_pattern(pattern: &str) -> Option<Regex> {
    Regex::new(&format!("(?is)^{}$", regex_lite::escape(pattern).replace('%', ".*").replace('_', "."))).ok()
}
