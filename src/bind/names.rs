//! SQL's scoping: which column a name refers to.

use sqlparser::ast;

use super::binder::{Binder, Result};
use super::scope::{AliasUse, Field, Scope};
use super::syntax::field_access;
use super::undeclared::{Basis, owner_by_prefix};
use crate::catalog::Name;
use crate::plan::{Expr, Literal, Op, and_list};
use crate::source::{Diagnostic, closest};

/// Bare words that are values.
const NILADIC: [&str; 12] = [
    "current_date",
    "current_time",
    "current_timestamp",
    "localtime",
    "localtimestamp",
    "sysdate",
    "systimestamp",
    "current_user",
    "session_user",
    "system_user",
    "utc_timestamp",
    "default",
];

impl Binder<'_> {
    /// Resolves a name of one or more parts. Parts past the column are fields of a struct.
    pub(super) fn column(&mut self, parts: &[ast::Ident]) -> Result<Expr> {
        self.touch(parts[0].span.union(&parts[parts.len() - 1].span));
        let names: Vec<Name> = parts.iter().map(Name::from).collect();
        // T-SQL's grammar takes TRUE and FALSE for names.
        if names.len() == 1 && !names[0].quoted && (names[0].is("true") || names[0].is("false")) {
            return Ok(Expr::boolean(names[0].is("true")));
        }
        let is_local = self.scopes.iter().any(|scope| scope.lambda_parameters.contains(&names[0]));
        if is_local
            || !names[0].quoted
                && (names[0].as_str().starts_with(['@', '$'])
                    || NILADIC.iter().any(|word| names[0].as_str().eq_ignore_ascii_case(word)))
        {
            return Ok(Expr::new(Op::Parameter(ast::ObjectName::from(parts.to_vec()).to_string().into()), Vec::new()));
        }
        for table in 0..names.len() - 1 {
            if let Some(column) = self.qualified(&names[table], &names[table + 1])? {
                return Ok(field_access(column, &names[table + 2..]));
            }
        }
        if names.len() > 1 && !self.could_be_struct(&names[0], names.len() > 2) {
            let tables = self.scopes.iter().flat_map(|scope| &scope.fields).filter_map(|field| field.table.as_ref());
            let problem = Diagnostic::error(self.here(), format!("no table or alias named `{}` is in scope", names[0]));
            return Err(problem.suggest(names[0].as_str(), tables.map(Name::as_str)));
        }
        Ok(field_access(self.bare(&names[0])?, &names[1..]))
    }

    /// Whether it is the one column of `UNNEST(items) AS item`, whose value may be a struct.
    pub(super) fn is_unnested(&self, field: &Field) -> bool {
        field.table.as_ref() == Some(&field.name) && self.unnested.contains(&field.name)
    }

    /// `is_deep` if more than one name follows, which a mistyped alias seldom has.
    pub(super) fn could_be_struct(&self, name: &Name, is_deep: bool) -> bool {
        let fields = || self.scopes.iter().flat_map(|scope| &scope.fields);
        let has_structs = self.source.dialect.reads_fields_with_dots();
        let looks_like_alias = name.as_str().len() <= self.source.dialect.longest_likely_alias()
            || closest(name.as_str(), fields().filter_map(|field| Some(field.table.as_ref()?.as_str()))).is_some()
            || fields().any(|field| field.open_table().is_some_and(|path| path.last() == Some(name)));
        let may_have_it = fields().any(|field| field.open_table().is_some() || self.is_unnested(field));
        fields().any(|field| field.name == *name) || has_structs && may_have_it && (is_deep || !looks_like_alias)
    }

    /// `None` if no table of that name is in scope.
    fn qualified(&mut self, table: &Name, name: &Name) -> Result<Option<Expr>> {
        let of_table = |scope: &Scope| {
            scope.fields.iter().filter(|field| field.table.as_ref() == Some(table)).cloned().collect::<Vec<_>>()
        };
        let is_wanted = |field: &&Field| field.name == *name && field.table.as_ref() == Some(table);
        let has_table = |scope: &&Scope| scope.fields.iter().any(|field| field.table.as_ref() == Some(table));
        let Some(scope) = self.scopes.iter().rfind(has_table) else { return Ok(None) };
        if let Some(field) = scope.fields.iter().find(is_wanted) {
            return Ok(Some(field.expr.clone()));
        }
        let fields = of_table(scope);
        if let Some(found) = self.find_in(&fields, name)? {
            return Ok(Some(found));
        }
        // In `UNNEST(items) AS item`, `item.sku` is a field of the one column.
        if let Some(field) = fields.iter().find(|field| field.name == *table) {
            return Ok(Some(field_access(field.expr.clone(), std::slice::from_ref(name))));
        }
        let problem = Diagnostic::error(self.here(), format!("{table} has no column named `{name}`"));
        Err(problem.suggest(name.as_str(), fields.iter().map(|field| field.name.as_str())))
    }

    /// Looks a name up among fields that must have it.
    pub(super) fn find_in(&mut self, fields: &[Field], name: &Name) -> Result<Option<Expr>> {
        if let Some(known) = self.known(fields, name)? {
            return Ok(Some(known));
        }
        let open: Vec<Field> = fields.iter().filter(|field| field.open_table().is_some()).cloned().collect();
        Ok((!open.is_empty()).then(|| self.assign(name, &open, &[], false).unwrap_or_else(|| unowned(name, &open))))
    }

    fn known(&self, fields: &[Field], name: &Name) -> Result<Option<Expr>> {
        let mut found: Vec<&Field> = fields.iter().filter(|field| !field.merged && field.name == *name).collect();
        if found.len() > 1 && found.iter().any(|field| field.name.as_str() == name.as_str() && field.name.quoted) {
            found.retain(|field| field.name.as_str() == name.as_str());
        }
        match found.as_slice() {
            [] => Ok(None),
            [first, rest @ ..] if rest.iter().all(|other| other.table == first.table) => Ok(Some(first.expr.clone())),
            _ => {
                let options: Vec<String> = found.iter().map(|field| field.expr.to_string()).collect();
                let problem =
                    Diagnostic::error(self.here(), format!("`{name}` is ambiguous: there are {}", and_list(&options)));
                Err(problem.help(format!("qualify it, as in `{}`", options[0])))
            }
        }
    }

    fn bare(&mut self, name: &Name) -> Result<Expr> {
        for level in (0..self.scopes.len()).rev() {
            let scope = &self.scopes[level];
            let alias = scope.alias(name).cloned();
            let is_computed = alias.as_ref().is_some_and(|expr| scope.computed_in(expr).is_some());
            let known = self.known(&scope.fields, name);
            let alias_comes_first = match scope.alias_use {
                AliasUse::AfterGrouping => is_computed || !matches!(known, Ok(Some(_))),
                AliasUse::AfterColumns => !matches!(known, Ok(Some(_))),
                AliasUse::LastResort => {
                    matches!(known, Ok(None))
                        && (is_computed || scope.fields.iter().all(|field| field.open_table().is_none()))
                }
            };
            if let Some(expr) = alias.filter(|_| alias_comes_first) {
                return Ok(if scope.alias_use == AliasUse::AfterColumns { expr } else { expr.duplicate() });
            }
            if let Some(known) = known? {
                return Ok(known);
            }
            let open: Vec<Field> =
                scope.fields.iter().filter(|field| !field.merged && field.open_table().is_some()).cloned().collect();
            if !open.is_empty() {
                let outer: Vec<&Field> = self.scopes[..level].iter().flat_map(|scope| &scope.fields).collect();
                let outer_could_have_it = outer.iter().any(|field| field.name == *name || field.open_table().is_some());
                let outer_tables: Vec<Name> =
                    outer.iter().filter_map(|field| field.open_table()?.last().cloned()).collect();
                if let Some(found) = self.assign(name, &open, &outer_tables, outer_could_have_it) {
                    return Ok(found);
                }
            }
        }
        if self.source.variables.iter().any(|variable| name.is(variable)) {
            return Ok(Expr::new(Op::Parameter(name.as_str().into()), Vec::new()));
        } else if let Some(value) = self.row_or_field(name) {
            return Ok(value);
        }
        let known = self.scopes.iter().rev().flat_map(|scope| &scope.fields).map(|field| field.name.as_str());
        let reads_as_string = self.source.dialect.unknown_quoted_name_is_string()
            && self.here().text().starts_with('"')
            && closest(name.as_str(), known.clone()).is_none();
        if reads_as_string {
            self.assume(format!("no column is named {}, so it is a string, as in SQLite", self.here().text()));
            return Ok(Expr::literal(Literal::Text(name.as_str().into())));
        }
        let problem = Diagnostic::error(self.here(), format!("unknown column `{name}`"));
        let problem = if name.quoted { problem.help("strings take single quotes") } else { problem };
        Err(problem.suggest(name.as_str(), known))
    }

    /// A name that no column has may be a table's whole row, or in BigQuery a field of an unnested struct.
    fn row_or_field(&self, name: &Name) -> Option<Expr> {
        self.scopes.iter().rev().find_map(|scope| {
            let row = scope.fields.iter().filter(|field| field.table.as_ref() == Some(name));
            let row: Vec<Expr> = row.map(|field| field.expr.clone()).collect();
            let items: Vec<&Field> = scope.fields.iter().filter(|field| self.is_unnested(field)).collect();
            match (row.is_empty(), items.as_slice()) {
                (false, _) => Some(Expr::call("row", row)),
                (true, [_, ..]) if self.source.dialect.unnest_exposes_fields() => {
                    let holder = items.iter().map(|item| item.expr.clone()).collect();
                    Some(Expr::new(Op::Unowned(name.clone()), holder))
                }
                _ => None,
            }
        })
    }

    /// Gives a name to one of the undeclared tables `open`. `None` if convention gives it to an enclosing query.
    fn assign(
        &mut self,
        name: &Name,
        open: &[Field],
        outer_tables: &[Name],
        outer_could_have_it: bool,
    ) -> Option<Expr> {
        let paths: Vec<&[Name]> = open.iter().filter_map(Field::open_table).collect();
        if let ([only], false) = (paths.as_slice(), outer_could_have_it) {
            self.undeclared.discover(only, name, Basis::Evidence);
        } else if !self.undeclared.follows_convention {
            self.undeclared.postpone();
        } else {
            let tables: Vec<&Name> = paths.iter().filter_map(|path| path.last()).chain(outer_tables).collect();
            let owner = owner_by_prefix(name, &tables);
            let owners: Vec<_> = paths.iter().filter(|path| path.last() == owner).collect();
            match (owner, owners.as_slice(), paths.as_slice()) {
                (Some(_), [], _) => return None,
                (Some(_), [only], _) => self.undeclared.discover(only, name, Basis::Prefix),
                (None, _, [only]) => self.undeclared.discover(only, name, Basis::Innermost),
                _ => {
                    let tables = and_list(open.iter().filter_map(|field| field.open_table()?.last()));
                    self.undeclared.leave_unowned(name, tables);
                }
            }
        }
        Some(unowned(name, open))
    }

    /// `name`, or `name_2` if that would hide a table of an enclosing query from the reader.
    pub(super) fn display_name(&self, name: &Name) -> Name {
        let taken = |candidate: &Name| {
            let columns = self.scopes.iter().flat_map(|scope| &scope.fields).filter_map(|field| field.expr.as_column());
            columns.into_iter().any(|column| column.qualifier.as_ref() == Some(candidate))
        };
        let numbered = (2..).map(|number| Name::new(&format!("{}_{number}", name.as_str())));
        std::iter::once(name.clone())
            .chain(numbered)
            .take(20)
            .find(|candidate| !taken(candidate))
            .unwrap_or_else(|| name.clone())
    }
}

fn unowned(name: &Name, candidates: &[Field]) -> Expr {
    Expr::new(Op::Unowned(name.clone()), candidates.iter().map(|field| field.expr.clone()).collect())
}
