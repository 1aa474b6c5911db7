//! Joins in a FROM clause.

use sqlparser::ast::{self, JoinConstraint, JoinOperator as J};
use sqlparser::keywords::Keyword;

use super::binder::{Binder, Result};
use super::bound::{Source, combine};
use super::case::Matching;
use super::from::Lateral;
use super::scope::{Field, Reach, Scope};
use crate::catalog::Name;
use crate::plan::*;
use crate::source::{Diagnostic, Span};

impl Binder<'_> {
    pub(super) fn sources(&mut self, select: &ast::Select) -> Result<Source> {
        let outer_tables = std::mem::take(&mut self.shown_tables);
        let aliases = self.aliases_for_from(select);
        let outer_aliases = std::mem::replace(&mut self.later_aliases, aliases);
        let sources = self.comma_list(select);
        self.later_aliases = outer_aliases;
        self.shown_tables = outer_tables;
        sources
    }

    fn comma_list(&mut self, select: &ast::Select) -> Result<Source> {
        let comma = || Join::new(JoinKind::Inner, Vec::new(), JoinSource::Comma);
        let mut whole: Option<Source> = None;
        for table in &select.from {
            let source = match whole {
                None => self.joined(table, &[])?,
                Some(left) if self.source.dialect.comma_binds_like_join() => {
                    let (next, range) =
                        self.spanning(|binder| binder.factor(&table.relation, &left.fields, Lateral::Possibly))?;
                    self.joins(combine(comma(), left, next, self.span(range)), &table.joins, &[])?
                }
                Some(left) => {
                    let (next, range) = self.spanning(|binder| binder.joined(table, &left.fields))?;
                    combine(comma(), left, next, self.span(range))
                }
            };
            self.check_depth(source.plan.height())?;
            whole = Some(source);
        }
        let one_row = || Plan::new(Operator::Values(Values::new(Vec::new(), vec![Vec::new()])), Vec::new(), None);
        let mut whole = whole.unwrap_or_else(|| Source { plan: one_row(), fields: Vec::new() });
        for view in &select.lateral_views {
            let right = self.lateral_view(view, &whole.fields)?;
            let kind = if view.outer { JoinKind::Left } else { JoinKind::Inner };
            whole = combine(Join::new(kind, Vec::new(), JoinSource::Written), whole, right, self.here());
        }
        Ok(whole)
    }

    /// `earlier` holds the tables before the last comma, which a lateral table may read.
    pub(super) fn joined(&mut self, table: &ast::TableWithJoins, earlier: &[Field]) -> Result<Source> {
        let first = self.factor(&table.relation, earlier, Lateral::Possibly)?;
        self.joins(first, &table.joins, earlier)
    }

    fn joins(&mut self, mut left: Source, joins: &[ast::Join], earlier: &[Field]) -> Result<Source> {
        for join in joins {
            left = self.join(left, join, earlier)?;
            self.check_depth(left.plan.height())?;
        }
        Ok(left)
    }

    fn join(&mut self, mut left: Source, join: &ast::Join, earlier: &[Field]) -> Result<Source> {
        let none = &JoinConstraint::None;
        let (kind, constraint) = match &join.join_operator {
            J::Join(on) | J::Inner(on) | J::CrossJoin(on) | J::StraightJoin(on) => (Some(JoinKind::Inner), on),
            J::Left(on) | J::LeftOuter(on) => (Some(JoinKind::Left), on),
            J::Right(on) | J::RightOuter(on) => (Some(JoinKind::Right), on),
            J::FullOuter(on) => (Some(JoinKind::Full), on),
            J::Semi(on) | J::LeftSemi(on) | J::RightSemi(on) => (Some(JoinKind::Semi), on),
            J::Anti(on) | J::LeftAnti(on) | J::RightAnti(on) => (Some(JoinKind::Anti), on),
            J::CrossApply => (Some(JoinKind::Inner), none),
            J::OuterApply => (Some(JoinKind::Left), none),
            J::AsOf { constraint, .. } => (Some(JoinKind::Inner), constraint),
            J::ArrayJoin | J::LeftArrayJoin | J::InnerArrayJoin => (None, none),
        };
        let is_apply = matches!(join.join_operator, J::CrossApply | J::OuterApply);
        let is_reversed = matches!(join.join_operator, J::RightSemi(_) | J::RightAnti(_));
        let is_plain_table =
            matches!(&join.relation, ast::TableFactor::Table { args: None, name, .. } if name.0.len() == 1);
        let visible = if is_plain_table { Vec::new() } else { [earlier, &left.fields].concat() };
        let lateral = match kind {
            _ if is_apply => Lateral::Always,
            Some(kind) if !kind.preserves(Side::Right) && !is_reversed => Lateral::Possibly,
            _ => Lateral::IfWritten,
        };
        let (mut right, range) = self.spanning(|binder| binder.factor(&join.relation, &visible, lateral))?;
        let span = self.clause_span(if is_apply { Keyword::APPLY } else { Keyword::JOIN }, range);
        if let J::AsOf { match_condition, .. } = &join.join_operator {
            return self.as_of([left, right], match_condition, constraint, span);
        }
        let Some(kind) = kind else {
            let what = format!("{} join", self.source.tokens.word_before(&span).to_uppercase());
            return Ok(self.opaque(&what, OpaqueForm::Unwritable, vec![left, right], None));
        };
        if kind.preserves(Side::Right) && right.plan.outer_columns().overlaps(left.plan.outputs()) {
            return Err(Diagnostic::error(span, "the right side of a right or full join cannot read its left side"));
        }
        if is_reversed {
            std::mem::swap(&mut left, &mut right);
        }
        let names: Vec<Name> = match constraint {
            JoinConstraint::None => Vec::new(),
            JoinConstraint::On(condition) => {
                let on = self.on(condition, [&left.fields[..], &right.fields].concat(), earlier)?;
                return Ok(combine(Join::new(kind, on, JoinSource::Written), left, right, span));
            }
            JoinConstraint::Using(names) | JoinConstraint::UsingAlias(names, _) => {
                for name in names.iter().flat_map(|name| &name.0).filter_map(|part| part.as_ident()) {
                    self.touch(name.span);
                }
                names.iter().filter_map(|name| Name::path(name).pop()).collect()
            }
            JoinConstraint::Natural
                if left.fields.iter().chain(&right.fields).any(|field| field.open_table().is_some()) =>
            {
                for field in &mut right.fields {
                    if field.open_table().is_none() && left.fields.iter().any(|own| own.name == field.name) {
                        *field = field.only_qualified();
                    }
                }
                let keyword = format!("NATURAL {} JOIN", kind.name().to_uppercase());
                return Ok(self.opaque(
                    "NATURAL JOIN over unknown columns",
                    OpaqueForm::Infix(keyword.into()),
                    vec![left, right],
                    None,
                ));
            }
            JoinConstraint::Natural => {
                let shown = |source: &Source| {
                    let fields = source.fields.iter().filter(|field| field.reach == Reach::Always);
                    fields.map(|field| field.name.clone()).collect::<Vec<Name>>()
                };
                let in_right = shown(&right);
                let naming = self.source.trusted_dialect();
                shown(&left)
                    .into_iter()
                    .filter(|name| in_right.iter().any(|other| name.may_denote(other, naming)))
                    .collect()
            }
        };
        self.using(kind, [left, right], &names, span)
    }

    pub(super) fn on(&mut self, condition: &ast::Expr, fields: Vec<Field>, earlier: &[Field]) -> Result<Vec<Conjunct>> {
        // Hive, SQLite and others let ON read a table from before a comma. The join then depends on that table.
        let before_comma = earlier.iter().map(Field::only_qualified);
        let (on, scope) = self.in_scope(Scope::over(fields.into_iter().chain(before_comma).collect()), |binder| {
            binder.condition(condition, Clause::On)
        })?;
        match on.iter().find_map(|conjunct| scope.computed_in(&conjunct.expr)) {
            Some(computed) => self.error(format!("ON cannot use {computed}")),
            None => Ok(on),
        }
    }

    /// Joins on columns of the same name, and merges each pair into one column.
    pub(super) fn using(
        &mut self,
        kind: JoinKind,
        mut sides: [Source; 2],
        names: &[Name],
        span: Span,
    ) -> Result<Source> {
        let mut on = Vec::new();
        let mut merged = Vec::new();
        for name in names {
            let mut pair = Vec::new();
            for (side, source) in Side::BOTH.into_iter().zip(&mut sides) {
                let Some(column) = self.find_in(&source.fields, name)? else {
                    let problem = Diagnostic::error(
                        self.here(),
                        format!("the {} side of the join has no column named `{name}`", side.name()),
                    );
                    return Err(problem.suggest(name.as_str(), source.fields.iter().map(|field| field.name.as_str())));
                };
                if kind.outputs(Side::Right) {
                    for field in self.denoted(name, &mut source.fields, |field| &field.name, Matching::AnyCase) {
                        *field = field.only_qualified();
                    }
                }
                pair.push(column);
            }
            let equality = pair[0].clone().equals(pair[1].clone());
            let written = Written {
                text: equality.text().to_owned(),
                expr: equality.clone(),
                span: self.here(),
                clause: Clause::On,
                parts: Vec::new(),
            };
            on.push(Conjunct::written(equality, self.record(written)));
            if kind.outputs(Side::Right) {
                let value = self.merged_value(kind, name, &pair[0], &pair[1]);
                merged.push(Field::new(None, name.clone(), value));
            }
        }
        let [left, right] = sides;
        let mut source = combine(Join::new(kind, on, JoinSource::Written), left, right, span);
        for field in merged.into_iter().rev() {
            let in_left_input = source.fields.iter().position(|own| own.name == field.name);
            let position = if self.source.dialect.merges_in_place() { in_left_input.unwrap_or(0) } else { 0 };
            source.fields.insert(position, field);
        }
        Ok(source)
    }
}
