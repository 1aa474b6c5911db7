//! DuckDB's `COLUMNS(...)`, which repeats the expression around it for each column that it picks.

use regex_lite::Regex;
use sqlparser::ast::{self, Expr as E, FunctionArg, FunctionArgExpr};

use super::binder::{Binder, Result};
use super::scope::{Field, Reach, Repetition};
use crate::catalog::Name;
use crate::plan::{Expr, Op};

impl Binder<'_> {
    /// Runs `bind` once, or once for each column that a pattern in it picks. Each result comes with that column's name.
    pub(super) fn for_each_picked(
        &mut self,
        mut bind: impl FnMut(&mut Self) -> Result<Expr>,
    ) -> Result<Vec<(Expr, Option<Name>)>> {
        let mut results = Vec::new();
        self.scope().repetition = Repetition::Allowed;
        loop {
            let expr = bind(self)?;
            let Repetition::At { picked, position } = std::mem::take(&mut self.scope().repetition) else {
                return Ok(vec![(expr, None)]);
            };
            results.push((expr, Some(picked[position].name.clone())));
            if position + 1 == picked.len() {
                return Ok(results);
            }
            self.scope().repetition = Repetition::At { picked, position: position + 1 };
        }
    }

    /// The column that the pattern stands for in this repetition.
    pub(super) fn picked_column(&mut self, pattern: &FunctionArg) -> Result<Expr> {
        if let Repetition::At { picked, position } = &self.scope().repetition {
            return Ok(picked[*position].expr.clone());
        }
        let fields: Vec<Field> =
            self.scope().fields.iter().filter(|field| field.reach == Reach::Always).cloned().collect();
        let is_allowed = matches!(self.scope().repetition, Repetition::Allowed);
        match self.pick(pattern, &fields)? {
            Some(picked) if picked.is_empty() => self.error(format!("COLUMNS({pattern}) matches no column")),
            Some(picked) if is_allowed || picked.len() == 1 => {
                let first = picked[0].expr.clone();
                if is_allowed {
                    self.scope().repetition = Repetition::At { picked, position: 0 };
                }
                Ok(first)
            }
            _ => {
                let written = format!("COLUMNS({pattern})");
                self.assume(format!("{written} is not expanded, and counts as one column that reads all the others"));
                let columns = fields.into_iter().map(|field| field.expr).collect();
                Ok(Expr::new(Op::Unowned(Name::new(&written)), columns))
            }
        }
    }

    /// `None` where the columns are not all known, or the pattern is of a kind that we cannot work out.
    fn pick(&mut self, pattern: &FunctionArg, fields: &[Field]) -> Result<Option<Vec<Field>>> {
        let FunctionArg::Unnamed(pattern) = pattern else { return Ok(None) };
        if fields.iter().any(|field| field.open_table().is_some()) {
            return Ok(None);
        }
        let matching =
            |test: &dyn Fn(&Name) -> bool| fields.iter().filter(|field| test(&field.name)).cloned().collect();
        Ok(match pattern {
            FunctionArgExpr::Wildcard => Some(fields.to_vec()),
            FunctionArgExpr::WildcardWithOptions(options) => Some(self.modified(fields.to_vec(), options)?),
            FunctionArgExpr::QualifiedWildcard(table) => {
                self.owners(&Name::path(table)).first().map(|(level, owner)| self.fields_of(*level, owner))
            }
            FunctionArgExpr::Expr(E::Array(ast::Array { elem, .. })) => {
                let names: Option<Vec<String>> = elem.iter().map(text_of).collect();
                names.map(|names| matching(&|name| names.iter().any(|listed| name.is(listed))))
            }
            FunctionArgExpr::Expr(other) => {
                let regex = text_of(other).and_then(|text| Regex::new(&text).ok());
                regex.map(|regex| matching(&|name| regex.is_match(name.as_str())))
            }
        })
    }
}

fn text_of(expr: &E) -> Option<String> {
    if let E::Value(value) = expr { value.value.clone().into_string() } else { None }
}
