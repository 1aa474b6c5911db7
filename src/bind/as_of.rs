//! ASOF joins, as DuckDB and Snowflake write them.

use sqlparser::ast::{self, JoinConstraint};
use sqlparser::keywords::Keyword;

use super::binder::{Binder, Result};
use super::bound::{Source, combine};
use super::tree::without_parentheses;
use crate::catalog::Name;
use crate::plan::*;
use crate::source::Span;

impl Binder<'_> {
    /// `span` is the place of the word JOIN.
    pub(super) fn as_of(
        &mut self,
        sides: [Source; 2],
        match_condition: &ast::Expr,
        constraint: &JoinConstraint,
        span: Span,
    ) -> Result<Source> {
        // The reader gives DuckDB's join the form of Snowflake's, with TRUE for the condition that it lacks.
        let has_match_condition = matches!(without_parentheses(match_condition), ast::Expr::BinaryOp { .. });
        let words_start = self.clause_span(Keyword::ASOF, span.range()).range().start;
        let says_left = self.span(words_start..span.range().start).text().to_lowercase().contains("left");
        let keeps_unmatched = has_match_condition || says_left;
        let kind = if keeps_unmatched { JoinKind::Left } else { JoinKind::Inner };

        let fields = [&sides[0].fields[..], &sides[1].fields].concat();
        let mut on = if has_match_condition { self.on(match_condition, fields.clone(), &[])? } else { Vec::new() };
        let mut source = if let JoinConstraint::Using(names) = constraint {
            let names: Vec<Name> = names.iter().filter_map(|name| Name::path(name).pop()).collect();
            let source = self.using(kind, sides, &names, span.clone())?;
            on.extend(source.plan.conjuncts().cloned());
            if !has_match_condition && let Some(last) = on.last_mut() {
                self.make_at_or_after(last);
            }
            source
        } else {
            if let JoinConstraint::On(condition) = constraint {
                on.extend(self.on(condition, fields, &[])?);
            }
            let [left, right] = sides;
            combine(Join::new(kind, Vec::new(), JoinSource::Written), left, right, span.clone())
        };
        let Some(position) = on.iter().position(|conjunct| is_inequality_across(&source.plan, &conjunct.expr)) else {
            // With no schema, its columns may have no known owner.
            let opaque = Opaque {
                what: "ASOF join".into(),
                form: OpaqueForm::Unwritable,
                alias: Name::new("asof"),
                columns: source.plan.outputs().to_vec(),
                reads: source.plan.inputs().iter().map(|input| input.outputs().to_vec()).collect(),
                volatile: false,
            };
            source.plan = source.plan.with_operator(Operator::Opaque(opaque));
            return Ok(source);
        };
        on[..=position].rotate_right(1);
        source.plan = source.plan.with_operator(Operator::AsOf(AsOf { on, keeps_unmatched }));
        Ok(source)
    }

    /// The last column of DuckDB's USING is the time.
    fn make_at_or_after(&mut self, equality: &mut Conjunct) {
        equality.expr = Expr::new(Op::Compare(Comparison::GreaterOrEqual), equality.expr.args().to_vec());
        let written = &mut self.conditions[equality.sources[0].0];
        written.expr = equality.expr.clone();
        written.text = equality.expr.text().to_owned();
    }
}

fn is_inequality_across(join: &Plan, condition: &Expr) -> bool {
    let is_inequality = matches!(condition.op(), Op::Compare(comparison) if !matches!(comparison, Comparison::Equal | Comparison::NotEqual));
    let side = |operand: usize| join.side_read_by(&condition.args()[operand]);
    is_inequality && matches!((side(0), side(1)), (Some(first), Some(second)) if first != second)
}
