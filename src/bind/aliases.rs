//! When a name means an alias from the select list, and not a column of FROM.

use sqlparser::ast;

use super::binder::{Binder, Result};
use super::case::Matching;
use super::scope::{Field, Scope};
use super::shared::{LARGEST_COPIED, weight};
use crate::catalog::Name;
use crate::dialect::{AliasRule, AliasUse, Dialect};
use crate::plan::{Column, ColumnKind, Expr, Item, Op, and_list};

/// What FROM has under the name of an alias.
#[derive(Clone, Copy)]
pub enum Namesake<'a> {
    None,
    Column(&'a Expr),
    Ambiguous,
}

impl Binder<'_> {
    pub(super) fn is_in_select_list(&self) -> bool {
        self.scopes.last().is_some_and(|scope| scope.is_in_select_list)
    }

    /// The alias of this name at one level, if the dialect puts it before whatever FROM has.
    pub(super) fn alias_before_columns(
        &mut self,
        level: usize,
        name: &Name,
        namesake: Namesake,
        matching: Matching,
    ) -> Option<Expr> {
        let position = self.find_alias(level, name, matching)?;
        let scope = &self.scopes[level];
        let alias = &scope.aliases[position].1;
        if !can_stand_here(scope, alias) {
            return None;
        }
        let is_unowned_namesake = |expr: &Expr| matches!(expr.op(), Op::Unowned(own) if own == name);
        match (self.alias_rule(scope), namesake) {
            (AliasRule::Hidden, _) | (AliasRule::AfterColumns, Namesake::Column(_)) => return None,
            (AliasRule::AfterKeys, Namesake::Column(column)) if scope.keys.contains(column) => return None,
            (AliasRule::AfterKeys, _) if scope.keys.iter().any(is_unowned_namesake) => return None,
            (AliasRule::AfterColumns, Namesake::None) => {
                let open = scope.open_fields();
                let paths: Vec<&[Name]> = open.iter().filter_map(Field::open_table).collect();
                if self.undeclared.was_sighted_among(name, &paths) {
                    return None;
                }
                if !paths.is_empty() {
                    self.note_alias_guess(name, and_list(paths.iter().filter_map(|path| path.last())));
                }
            }
            _ => {}
        }
        Some(self.use_alias(level, position))
    }

    /// The alias of this name in the innermost query, when nothing else has the name.
    pub(super) fn alias_as_last_resort(&mut self, name: &Name) -> Option<Expr> {
        let level = self.scopes.len().checked_sub(1)?;
        let position = self.find_alias(level, name, Matching::AnyCase)?;
        if self.source.dialect_was_named && self.alias_rule(&self.scopes[level]) == AliasRule::Hidden {
            let dialect = self.source.dialect.title();
            let line = self.here();
            self.assume(format!("{name} on {line} is the select list's alias, which {dialect} does not allow there"));
        }
        Some(self.use_alias(level, position))
    }

    pub(super) fn aliases_for_from(&self, select: &ast::Select) -> Vec<(Name, ast::Expr)> {
        if !self.undeclared.additions.has_failed || !self.source.dialect.sees_aliases_in_from() {
            return Vec::new();
        }
        let aliased = |item: &ast::SelectItem| match item {
            ast::SelectItem::ExprWithAlias { expr, alias } => Some((Name::from(alias), expr.clone())),
            _ => None,
        };
        select.projection.iter().filter_map(aliased).collect()
    }

    /// In ON or a table function's arguments: an alias of the select list, when nothing else has the name.
    pub(super) fn later_alias(&mut self, name: &Name) -> Result<Option<Expr>> {
        let Some(position) = self.later_aliases.iter().position(|(alias, _)| alias == name) else { return Ok(None) };
        // It may read only the aliases before it.
        let later = self.later_aliases.split_off(position);
        let covered = self.covered.take();
        let bound = self.expr_at(&later[0].1, None);
        self.covered = covered;
        self.later_aliases.extend(later);
        let bound = bound?;
        if weight(&bound) > 10 * LARGEST_COPIED {
            return self.error(format!("the alias {name} is too large to be written out in FROM"));
        }
        Ok(Some(bound))
    }

    fn find_alias(&self, level: usize, name: &Name, matching: Matching) -> Option<usize> {
        let aliases = self.scopes[level].aliases.iter().enumerate();
        self.denoted(name, aliases, |(_, (alias, _))| alias, matching).first().map(|&(position, _)| position)
    }

    fn alias_rule(&self, scope: &Scope) -> AliasRule {
        let dialect = self.source.trusted_dialect();
        let follows_grouping = matches!(scope.alias_use, AliasUse::Qualify | AliasUse::OrderBy) && scope.is_grouped();
        let rule = match dialect.alias_rule(scope.alias_use) {
            AliasRule::Hidden if !self.source.dialect_was_named && dialect.is_often_detected_wrongly() => {
                Dialect::Generic.alias_rule(scope.alias_use)
            }
            rule => rule,
        };
        match rule {
            AliasRule::Hidden => AliasRule::Hidden,
            // An aggregate reads the rows of FROM.
            _ if scope.arguments.are_aggregated => AliasRule::AfterColumns,
            // Any other column would be an error there.
            AliasRule::AfterColumns if follows_grouping && !dialect.allows_ungrouped_columns() => AliasRule::AfterKeys,
            rule => rule,
        }
    }

    fn use_alias(&mut self, level: usize, position: usize) -> Expr {
        let scope = &mut self.scopes[level];
        let (name, alias) = &mut scope.aliases[position];
        match scope.alias_use {
            // A key must stay the very expression that the select list has.
            AliasUse::GroupBy => alias.clone(),
            AliasUse::Select if weight(alias) > LARGEST_COPIED => {
                let column = Column::new(name.clone(), None, alias.ty(), ColumnKind::Named);
                scope.shared.add(Item::new(column.clone(), alias.duplicate()));
                *alias = Expr::from(&column);
                alias.clone()
            }
            _ => alias.duplicate(),
        }
    }

    fn note_alias_guess(&mut self, name: &Name, tables: String) {
        match self.alias_guesses.iter_mut().find(|(own, _)| *own == tables) {
            Some((_, names)) if names.contains(name) => {}
            Some((_, names)) => names.push(name.clone()),
            None => self.alias_guesses.push((tables, vec![name.clone()])),
        }
    }

    pub(super) fn alias_assumptions(&self) -> Vec<String> {
        let sentence = |(tables, names): &(String, Vec<Name>)| match names.as_slice() {
            [name] => format!("{name} means the select list's alias, not a column of {tables}"),
            _ => format!("{} mean the select list's aliases, not columns of {tables}", and_list(names)),
        };
        self.alias_guesses.iter().map(sentence).collect()
    }
}

/// A clause cannot read what is computed after it, so there the name must be a column.
fn can_stand_here(scope: &Scope, alias: &Expr) -> bool {
    match scope.alias_use {
        _ if scope.arguments.are_aggregated => scope.computed_in(alias).is_none(),
        AliasUse::Where | AliasUse::GroupBy => scope.computed_in(alias).is_none(),
        AliasUse::Having => !scope.reads_window(alias),
        AliasUse::Select | AliasUse::Qualify | AliasUse::OrderBy => true,
    }
}
