//! The select list: its expressions, and the name that each goes by.

use sqlparser::ast::{self, Expr as E, SelectItem};

use super::binder::{Binder, Result};
use super::scope::Output;
use super::star::excluded_paths;
use super::syntax::field_access;
use super::tree::without_parentheses;
use crate::catalog::Name;

impl Binder<'_> {
    pub(super) fn outputs(&mut self, select: &ast::Select) -> Result<Vec<Output>> {
        self.scope().is_in_select_list = true;
        let mut outputs = Vec::new();
        if select.projection.is_empty() {
            outputs = self.star(&ast::WildcardAdditionalOptions::default())?;
        }
        for item in &select.projection {
            outputs.extend(self.item(item)?);
        }
        for path in select.exclude.iter().flat_map(excluded_paths) {
            outputs.retain(|output| output.name.as_ref() != path.last());
        }
        self.scope().is_in_select_list = false;
        Ok(outputs)
    }

    fn item(&mut self, item: &SelectItem) -> Result<Vec<Output>> {
        match item {
            SelectItem::Wildcard(options) => self.star(options),
            SelectItem::QualifiedWildcard(qualifier, options) => self.qualified_star(qualifier, options),
            SelectItem::ExprWithAlias { expr, alias } => self.aliased(expr, std::slice::from_ref(alias)),
            SelectItem::ExprWithAliases { expr, aliases } => self.aliased(expr, aliases),
            SelectItem::UnnamedExpr(E::Named { name, expr }) => self.aliased(expr, std::slice::from_ref(name)),
            SelectItem::UnnamedExpr(expr) => {
                if let Some((alias, value)) = self.as_assignment(expr) {
                    return self.aliased(value, &[alias]);
                }
                let values = self.for_each_picked(|binder| binder.expr(expr))?;
                let name = self.implicit_name(expr);
                Ok(values.into_iter().map(|(value, picked)| Output::new(value, picked.or(name.clone()))).collect())
            }
        }
    }

    /// T-SQL writes `total = a + b`.
    fn as_assignment<'e>(&self, expr: &'e E) -> Option<(ast::Ident, &'e E)> {
        let E::BinaryOp { left, op: ast::BinaryOperator::Eq, right } = expr else { return None };
        if !self.source.dialect.names_outputs_with_equals() {
            return None;
        }
        match &**left {
            E::Identifier(alias) => Some((alias.clone(), right)),
            E::Value(text) => Some((ast::Ident::with_quote('"', text.value.clone().into_string()?), right)),
            _ => None,
        }
    }

    fn aliased(&mut self, expr: &E, aliases: &[ast::Ident]) -> Result<Vec<Output>> {
        let mut outputs = Vec::new();
        for (bound, _) in self.for_each_picked(|binder| binder.expr(expr))? {
            for alias in aliases {
                self.touch(alias.span);
                let name = Name::from(alias);
                // `f(x) AS (a, b)` names the parts of one result.
                let parts = if aliases.len() > 1 { std::slice::from_ref(&name) } else { &[] };
                let value = field_access(bound.clone(), parts);
                self.scope().aliases.push((name.clone(), value.clone()));
                outputs.push(Output::new(value, Some(name)));
            }
        }
        Ok(outputs)
    }

    fn implicit_name(&self, expr: &E) -> Option<Name> {
        let is_named_like_postgres = self.source.dialect.names_outputs_after_functions();
        match without_parentheses(expr) {
            E::Identifier(name) if self.unexpanded(name).is_some() => None,
            E::Identifier(name) => Some(name.into()),
            E::CompoundIdentifier(parts) => parts.last().map(Name::from),
            E::CompoundFieldAccess { access_chain, .. } => match access_chain.last()? {
                ast::AccessExpr::Dot(E::Identifier(field)) => Some(field.into()),
                _ => None,
            },
            E::Cast { expr, .. } | E::Collate { expr, .. } if is_named_like_postgres => self.implicit_name(expr),
            // The call reads better than its name, so it has that only where the statement uses it.
            E::Function(call) if is_named_like_postgres => {
                Name::path(&call.name).pop().filter(|name| self.source.tokens.has_bare_word(name.as_str()))
            }
            _ => None,
        }
    }
}
