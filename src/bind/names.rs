//! SQL's scoping: which column a name refers to.

use std::rc::Rc;

use sqlparser::ast;

use super::aliases::Namesake;
use super::binder::{Binder, Result};
use super::case::Matching;
use super::owner::Rivals;
use super::scope::{Field, Owner, OwnerKind, Reach};
use super::syntax::{field_access, word};
use crate::catalog::Name;
use crate::dialect::{Function, is_niladic};
use crate::plan::{Expr, Literal, Op, and_list};
use crate::source::{Diagnostic, closest};

impl Binder<'_> {
    /// Resolves a name of one or more parts. Parts past the column are fields of a struct.
    pub(super) fn column(&mut self, parts: &[ast::Ident]) -> Result<Expr> {
        let spans = parts.iter().map(|part| part.span);
        self.touch(sqlparser::tokenizer::Span::union_iter(spans));
        if let Some(unexpanded) = self.unexpanded(&parts[0]) {
            return Ok(self.unexpanded_value(&unexpanded));
        }
        let names: Vec<Name> = parts.iter().map(Name::from).collect();
        let first = &names[0];
        let written = || ast::ObjectName::from(parts.to_vec()).to_string();
        // T-SQL's grammar takes TRUE and FALSE for names.
        if names.len() == 1 && !first.quoted && (first.is("true") || first.is("false")) {
            return Ok(Expr::boolean(first.is("true")));
        }
        if let Some(column) = self.numbered_column(&names)? {
            return Ok(column);
        }
        let is_variable = first.as_str().starts_with(['@', '$']) || names.len() == 1 && is_niladic(first.as_str());
        let is_local = self.scopes.iter().any(|scope| scope.lambda_parameters.contains(first));
        if is_local || is_variable && !first.quoted {
            return Ok(Expr::new(Op::Parameter(written().into()), Vec::new()));
        }
        for table in 0..names.len() - 1 {
            // An alias has no schema, so `system.cpu.name` is a path into a struct even beside a table called `cpu`.
            if table > 0
                && self.owners(&names[..=table]).iter().all(|(_, owner)| owner.is_alias)
                && self.could_be_struct(first, true)
            {
                continue;
            }
            if let Some(column) = self.qualified(&names[..=table], &names[table + 1])? {
                return Ok(field_access(column, &names[table + 2..]));
            }
        }
        match &names[1..] {
            [] => self.bare(first, false),
            [.., last] if last.is("nextval") || last.is("currval") => Ok(word(written(), Function::VOLATILE)),
            fields if self.could_be_struct(first, fields.len() > 1) => {
                Ok(field_access(self.bare(first, true)?, fields))
            }
            _ => {
                let tables = self.scopes.iter().flat_map(|scope| &scope.fields).filter_map(Field::table);
                let problem = Diagnostic::error(self.here(), format!("no table or alias named `{first}` is in scope"));
                let problem = problem.suggest(first.as_str(), tables.map(Name::as_str));
                let mut fields = self.scopes.iter().flat_map(|scope| &scope.fields);
                let has_undeclared_table = fields.any(|field| field.open_table().is_some());
                if problem.help.is_none() && has_undeclared_table && self.source.dialect.reads_fields_with_dots() {
                    return Err(problem.help(format!("if `{first}` is a struct, put its table's name before it")));
                }
                Err(problem)
            }
        }
    }

    /// Snowflake's `$2` and `t.$2`. Of an undeclared table it may be any column, so it reads them all.
    fn numbered_column(&self, names: &[Name]) -> Result<Option<Expr>> {
        let Some((name, table)) = names.split_last() else { return Ok(None) };
        let number = name.as_str().strip_prefix('$').and_then(|digits| digits.parse::<usize>().ok());
        let (Some(number), Some(scope)) = (number, self.scopes.last()) else { return Ok(None) };
        if !self.source.dialect.numbers_columns() || scope.fields.is_empty() {
            return Ok(None);
        }
        let is_wanted =
            |field: &&Field| field.is_in_table_star() && (table.is_empty() || field.table() == table.last());
        let fields: Vec<&Field> = scope.fields.iter().filter(is_wanted).collect();
        if fields.iter().any(|field| field.open_table().is_some()) {
            return Ok(Some(Expr::new(
                Op::Unowned(name.clone()),
                fields.iter().map(|field| field.expr.clone()).collect(),
            )));
        }
        match number.checked_sub(1).and_then(|index| fields.get(index)) {
            Some(field) => Ok(Some(field.expr.clone())),
            None => self.error(format!("there is no column {name}")),
        }
    }

    /// The indexes of the scopes, in the order in which a name is looked for.
    fn levels(&self) -> Vec<usize> {
        let mut levels: Vec<usize> = (0..self.scopes.len()).rev().collect();
        if !self.source.dialect.implicit_lateral_comes_first() {
            levels.sort_by_key(|&level| self.scopes[level].is_implicit);
        }
        levels
    }

    /// `is_deep` if more than one name follows, which a mistyped alias seldom has.
    pub(super) fn could_be_struct(&self, name: &Name, is_deep: bool) -> bool {
        let fields = || self.scopes.iter().flat_map(|scope| &scope.fields);
        let is_alias = || self.scopes.iter().flat_map(|scope| &scope.aliases).any(|(alias, _)| alias == name);
        let dialect = self.source.dialect;
        let has_structs = dialect.reads_fields_with_dots() || !self.source.dialect_was_named;
        let looks_like_alias = !name.quoted && name.as_str().len() <= dialect.longest_likely_alias()
            || !self.source.dialect_was_named
                && closest(name.as_str(), fields().filter_map(Field::table).map(Name::as_str)).is_some()
            || fields().any(|field| field.open_table().is_some_and(|path| path.last() == Some(name)));
        let may_have_it = fields().any(|field| field.open_table().is_some() || field.is_element());
        fields().any(|field| field.name == *name)
            || self.source.variables.iter().any(|variable| name.is(variable))
            || dialect.has_pseudo_column(&name.key())
            || has_structs && (is_alias() || may_have_it && (is_deep || !looks_like_alias))
    }

    /// The entries of FROM that a path such as `orders` or `shop.orders` names, those of the innermost query first.
    pub(super) fn owners(&self, path: &[Name]) -> Vec<(usize, Rc<Owner>)> {
        let Some((name, schema)) = path.split_last() else { return Vec::new() };
        let mut owners: Vec<(usize, Rc<Owner>)> = Vec::new();
        for level in self.levels() {
            for owner in self.scopes[level].fields.iter().filter_map(|field| field.owner.as_ref()) {
                let is_new = || owners.iter().all(|(_, known)| !Rc::ptr_eq(known, owner));
                let agrees = || owner.schema.iter().rev().zip(schema.iter().rev()).all(|(own, written)| own == written);
                if owner.name == *name && is_new() && agrees() {
                    owners.push((level, Rc::clone(owner)));
                }
            }
        }
        // `shop.orders` is rather a table that was written so, than one called `orders` in any schema.
        if !schema.is_empty() && owners.iter().any(|(_, owner)| !owner.schema.is_empty()) {
            owners.retain(|(_, owner)| !owner.schema.is_empty());
        }
        self.denoted(name, owners, |(_, owner)| &owner.name, Matching::AnyCase)
    }

    pub(super) fn fields_of(&self, level: usize, owner: &Rc<Owner>) -> Vec<Field> {
        self.scopes[level].fields.iter().filter(|field| field.is_of(owner)).cloned().collect()
    }

    /// `None` if no table of that name is in scope.
    fn qualified(&mut self, table: &[Name], name: &Name) -> Result<Option<Expr>> {
        let owners = self.owners(table);
        let mut known = owners.iter().filter_map(|(level, owner)| {
            let fields = self.scopes[*level].fields.iter();
            let own =
                fields.filter(|field| field.name == *name && field.is_of(owner) && field.reach != Reach::WholeRow);
            self.denoted(name, own, |field| &field.name, Matching::Dialect).first().map(|&field| (*level, field))
        });
        // The usual case: the nearest table of that name is known to have the column.
        if let Some((level, field)) = known.next()
            && owners.first().is_some_and(|(nearest, _)| *nearest == level)
        {
            let is_elsewhere =
                |(other_level, other): (usize, &Field)| other_level == level && other.schema() != field.schema();
            if known.any(is_elsewhere) {
                let problem = Diagnostic::error(self.here(), format!("two tables are named `{}`", owners[0].1.name));
                return Err(problem.help("give each an alias"));
            }
            return Ok(Some(field.expr.clone()));
        }
        // MySQL and SQLite go on to an enclosing query's table of the same name.
        for (level, owner) in &owners {
            let mut fields = self.fields_of(*level, owner);
            for field in fields.iter_mut().filter(|field| field.reach == Reach::Qualified) {
                field.reach = Reach::Always;
            }
            // In `UNNEST(items) AS item`, `item.sku` is a field of the one column.
            let as_struct = fields.iter().find(|field| field.name == owner.name && field.reach == Reach::Always);
            if !as_struct.is_some_and(Field::is_element)
                && let Some(found) = self.find_in(&fields, name)?
            {
                return Ok(Some(found));
            }
            if let Some(field) = as_struct {
                return Ok(Some(field_access(field.expr.clone(), std::slice::from_ref(name))));
            }
            if let Some(pseudo) = self.pseudo_column(owner, name) {
                return Ok(Some(pseudo));
            }
        }
        let Some((level, owner)) = owners.first() else { return Ok(None) };
        let problem = Diagnostic::error(self.here(), format!("{} has no column named `{name}`", owner.name));
        Err(problem.suggest(name.as_str(), self.fields_of(*level, owner).iter().map(|field| field.name.as_str())))
    }

    /// Looks a name up among fields that must have it.
    pub(super) fn find_in(&mut self, fields: &[Field], name: &Name) -> Result<Option<Expr>> {
        if let Some(known) = self.known(fields, name, Matching::Dialect)? {
            return Ok(Some(known));
        }
        let open: Vec<Field> = fields.iter().filter(|field| field.open_table().is_some()).cloned().collect();
        if open.is_empty() {
            return Ok(self.known(fields, name, Matching::AnyCase)?.or_else(|| self.field_of_elements(fields, name)));
        }
        Ok(self.assign(name, &open, &Rivals::default()))
    }

    fn known(&self, fields: &[Field], name: &Name, matching: Matching) -> Result<Option<Expr>> {
        let reachable = fields.iter().filter(|field| field.answers_to_bare_name());
        let found = self.denoted(name, reachable, |field| &field.name, matching);
        let Some(first) = found.first() else { return Ok(None) };
        let is_beside_first =
            |field: &&Field| first.owner.as_ref().map_or(field.owner.is_none(), |own| field.is_of(own));
        if found.iter().all(is_beside_first) {
            return Ok(Some(first.expr.clone()));
        }
        // The name of a table comes before that of a column, so `UNNEST(t.tags) AS tags` hides `t.tags`.
        if let Some(element) = found.iter().rfind(|field| field.is_element()) {
            return Ok(Some(element.expr.clone()));
        }
        let options: Vec<String> = found.iter().map(|field| field.expr.to_string()).collect();
        let problem =
            Diagnostic::error(self.here(), format!("`{name}` is ambiguous: there are {}", and_list(&options)));
        Err(problem.help(format!("qualify it, as in `{}`", options[0])))
    }

    /// `is_struct` if a dot follows the name.
    fn bare(&mut self, name: &Name, is_struct: bool) -> Result<Expr> {
        // A name in the wrong case is an error to the database, but the schema may have come from another.
        for matching in [Matching::Dialect, Matching::AnyCase] {
            for level in self.levels() {
                if let Some(found) = self.bare_at(level, name, is_struct, matching)? {
                    return Ok(found);
                }
            }
        }
        if let Some(found) = self.without_column(name) {
            return Ok(found);
        }
        if let Some(alias) = self.later_alias(name)? {
            return Ok(alias);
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

    fn bare_at(&mut self, level: usize, name: &Name, is_struct: bool, matching: Matching) -> Result<Option<Expr>> {
        let known = self.known(&self.scopes[level].fields, name, matching);
        let namesake = match &known {
            Ok(Some(column)) => Namesake::Column(column),
            Ok(None) => Namesake::None,
            Err(_) => Namesake::Ambiguous,
        };
        if let Some(alias) = self.alias_before_columns(level, name, namesake, matching) {
            return Ok(Some(alias));
        }
        if known.is_err()
            && let Some(leftmost) = self.leftmost_beside_using(level, name)
        {
            return Ok(Some(leftmost));
        }
        if let Some(known) = known? {
            return Ok(Some(known));
        }
        let open = self.scopes[level].open_fields();
        if open.is_empty() {
            return Ok(None);
        }
        if self.source.variables.iter().any(|variable| name.is(variable)) {
            self.assume(format!("{name} is the declared variable, not a column"));
            return Ok(Some(Expr::new(Op::Parameter(name.as_str().into()), Vec::new())));
        }
        if self.source.dialect.tables_hide_columns()
            && let Some(row) = self.whole_row(std::slice::from_ref(name))
        {
            return Ok(Some(row));
        }
        if self.scope().arguments.may_be_rows
            && let Some(row) = self.whole_row(std::slice::from_ref(name))
        {
            self.assume(format!("{name} as an argument is the table's whole row, not a column"));
            return Ok(Some(row));
        }
        let outer_scopes = self.scopes[..level].iter().filter(|scope| !scope.is_implicit);
        let outer =
            || outer_scopes.clone().flat_map(|scope| &scope.fields).filter(|field| field.answers_to_bare_name());
        let rivals = Rivals {
            outer_tables: outer().filter_map(|field| field.open_table()?.last().cloned()).collect(),
            is_known_outside: outer().any(|field| field.name == *name),
            may_be_field: self.source.dialect.unnest_exposes_fields()
                && self.scopes[level].fields.iter().any(Field::is_element),
            is_struct,
        };
        Ok(self.assign(name, &open, &rivals))
    }

    /// Snowflake does not call a name ambiguous in a join with USING.
    fn leftmost_beside_using(&mut self, level: usize, name: &Name) -> Option<Expr> {
        let fields = &self.scopes[level].fields;
        let has_using = fields.iter().any(|field| field.reach == Reach::Qualified);
        if !has_using || !self.source.dialect.using_favours_left() {
            return None;
        }
        let leftmost = fields.iter().find(|field| field.answers_to_bare_name() && field.name == *name)?.expr.clone();
        self.assume(format!("{name} is on both sides of a join with USING, and is taken as {leftmost}"));
        Some(leftmost)
    }

    /// What a name that no column has may still be.
    fn without_column(&mut self, name: &Name) -> Option<Expr> {
        if self.source.variables.iter().any(|variable| name.is(variable)) {
            return Some(Expr::new(Op::Parameter(name.as_str().into()), Vec::new()));
        }
        let levels = self.levels();
        let fields = levels.iter().flat_map(|&level| &self.scopes[level].fields);
        let owners: Vec<Rc<Owner>> = fields.filter_map(|field| field.owner.clone()).collect();
        owners
            .iter()
            .find_map(|owner| self.pseudo_column(owner, name))
            .or_else(|| self.alias_as_last_resort(name))
            .or_else(|| self.whole_row(std::slice::from_ref(name)))
            .or_else(|| levels.iter().find_map(|&level| self.field_of_elements(&self.scopes[level].fields, name)))
    }

    /// The column is there in the next pass, so the value returned only stands in for it.
    fn pseudo_column(&mut self, owner: &Owner, name: &Name) -> Option<Expr> {
        let OwnerKind::Declared(table) = &owner.kind else { return None };
        if !self.source.dialect.has_pseudo_column(&name.key()) {
            return None;
        }
        self.undeclared.additions.add_pseudo_column(table, name);
        Some(Expr::null())
    }

    /// BigQuery lets the fields of unnested structs be named as if they were columns.
    fn field_of_elements(&self, fields: &[Field], name: &Name) -> Option<Expr> {
        let elements: Vec<Expr> =
            fields.iter().filter(|field| field.is_element()).map(|field| field.expr.clone()).collect();
        let is_possible = !elements.is_empty() && self.source.dialect.unnest_exposes_fields();
        is_possible.then(|| Expr::new(Op::Unowned(name.clone()), elements))
    }
}
