//! Scalar expressions.

use sqlparser::ast::{self, BinaryOperator as B, Expr as E};

use super::affinity;
use super::binder::{Binder, Result};
use super::quantified_like::QuantifiedLike;
use super::syntax::collated;
use super::tree::{as_query, comparison};
use crate::catalog::{Family, Name};
use crate::dialect::{Function, Nulls, Role};
use crate::plan::*;
use crate::source::Extent;

impl Binder<'_> {
    pub(super) fn expr(&mut self, expr: &E) -> Result<Expr> {
        let extent = self.extent_of_operand(expr);
        self.expr_at(expr, extent)
    }

    /// Binds an expression whose place is known, if it is part of a condition.
    pub(super) fn expr_at(&mut self, expr: &E, extent: Option<Extent>) -> Result<Expr> {
        let outer = std::mem::replace(&mut self.extent, extent);
        let bound = self.nested(|binder| binder.any_expr(expr));
        self.extent = outer;
        let mut bound = bound?;
        if self.source.dialect.has_affinity() {
            if affinity::may_convert_unseen(&bound) {
                self.assume(
                    "values with no declared type have that of what they are compared with, so SQLite converts none"
                        .into(),
                );
            }
            bound = affinity::with_conversions_marked(bound);
        }
        if let Some(extent) = extent {
            self.parts.push((bound.clone(), self.span(extent.range())));
        }
        Ok(bound)
    }

    /// The operands of a run of AND or of OR.
    fn terms(&mut self, whole: &E, operator: &B) -> Result<Vec<Expr>> {
        let terms = self.source.extents.terms(whole, self.extent, operator);
        terms.into_iter().map(|(term, extent)| self.expr_at(term, extent)).collect()
    }

    pub(super) fn exprs<'e>(&mut self, exprs: impl IntoIterator<Item = &'e E>) -> Result<Vec<Expr>> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect()
    }

    pub(super) fn apply<'e>(&mut self, op: Op, operands: impl IntoIterator<Item = &'e E>) -> Result<Expr> {
        Ok(Expr::new(op, self.exprs(operands)?))
    }

    fn any_expr(&mut self, expr: &E) -> Result<Expr> {
        if let Some(like) = QuantifiedLike::of(expr) {
            return self.quantified_like(&like);
        }
        let is = |test, negated| Op::Is { test, negated };
        match expr {
            E::Identifier(name) => self.column(std::slice::from_ref(name)),
            E::CompoundIdentifier(parts) => self.column(parts),
            E::Nested(inner) => self.expr(inner),
            E::Value(ast::ValueWithSpan { value: ast::Value::Placeholder(number), span })
                if self.source.dialect.numbers_columns() && number.starts_with('$') =>
            {
                self.column(&[ast::Ident::with_span(*span, number)])
            }
            E::Value(value) => Ok(self.value(value)),
            E::Prefixed { value, .. } => self.expr(value),
            E::TypedString(typed) => {
                self.touch(typed.value.span);
                let text = typed.value.value.clone().into_string().unwrap_or_default();
                Ok(Expr::literal(Literal::Typed(typed.data_type.to_string().into(), text.into())))
            }
            E::BinaryOp { left, op, right } => self.binary(expr, left, op, right),
            E::UnaryOp { op: ast::UnaryOperator::Not | ast::UnaryOperator::BangNot, expr } => {
                self.apply(Op::Not, [&**expr])
            }
            E::UnaryOp { op: ast::UnaryOperator::Plus, expr } if self.source.dialect.has_affinity() => {
                self.expr(expr).map(affinity::unary_plus)
            }
            E::UnaryOp { op: ast::UnaryOperator::Plus, expr } => self.expr(expr),
            E::UnaryOp { op: ast::UnaryOperator::Minus, expr } => {
                let operand = self.expr(expr)?;
                Ok(match operand.as_literal() {
                    Some(Literal::Number(digits)) if !digits.starts_with('-') => {
                        Expr::literal(Literal::Number(format!("-{digits}").into()))
                    }
                    _ => Expr::new(Op::Negate, vec![operand]),
                })
            }
            E::IsNull(operand) | E::IsUnknown(operand) => self.expr(operand).map(|value| self.null_test(value, false)),
            E::IsNotNull(operand) | E::IsNotUnknown(operand) => {
                self.expr(operand).map(|value| self.null_test(value, true))
            }
            E::IsTrue(operand) => self.apply(is(Test::True, false), [&**operand]),
            E::IsNotTrue(operand) => self.apply(is(Test::True, true), [&**operand]),
            E::IsFalse(operand) => self.apply(is(Test::False, false), [&**operand]),
            E::IsNotFalse(operand) => self.apply(is(Test::False, true), [&**operand]),
            E::IsDistinctFrom(left, right) => self.apply(Op::Same { negated: true }, [&**left, right]),
            E::IsNotDistinctFrom(left, right) => self.apply(Op::Same { negated: false }, [&**left, right]),
            E::Between { expr: value, negated, low, high } => self.between(value, low, high, *negated),
            E::Like { negated, any: false, expr: value, pattern, escape_char }
            | E::ILike { negated, any: false, expr: value, pattern, escape_char } => {
                let ignore_case = matches!(expr, E::ILike { .. }) || self.source.dialect.like_ignores_case();
                let op = Op::Like { negated: *negated, ignore_case };
                self.apply(op, [&**value, pattern].into_iter().chain(escape_char.as_deref()))
            }
            E::In { expr: value, target: ast::InTarget::Subquery(query), negated, .. } => {
                self.in_subquery(value, query, *negated)
            }
            E::In { expr: value, target: ast::InTarget::List(list), negated, .. } => {
                self.in_list(value, list, *negated)
            }
            E::AnyOp { left, compare_op, right, .. } | E::AllOp { left, compare_op, right } => {
                let quantifier = if matches!(expr, E::AnyOp { .. }) { Quantifier::Any } else { Quantifier::All };
                match comparison(compare_op).zip(as_query(right)) {
                    Some((comparison, query)) => {
                        self.subquery(SubqueryKind::Quantified(comparison, quantifier), Some(left), query)
                    }
                    None if comparison(compare_op).is_some() => {
                        let role = if quantifier == Quantifier::Any { Role::AnyOf } else { Role::AllOf };
                        self.syntax(expr, "any", Function::LENIENT.with_role(role))
                    }
                    None => self.syntax(expr, "any", Function::UNKNOWN),
                }
            }
            E::Exists { subquery, negated } => {
                let exists = self.subquery(SubqueryKind::Exists, None, subquery)?;
                Ok(if *negated { exists.negation() } else { exists })
            }
            E::Subquery(query) => self.subquery(SubqueryKind::Scalar, None, query),
            E::Cast { kind, expr, data_type, format: None } => {
                let lenient = matches!(kind, ast::CastKind::TryCast | ast::CastKind::SafeCast);
                self.apply(Op::Cast { to: data_type.to_string().into(), lenient }, [&**expr])
            }
            E::Case { case_token, end_token, operand, conditions, else_result } => {
                self.touch(case_token.0.span.union(&end_token.0.span));
                self.case(operand.as_deref(), conditions, else_result.as_deref())
            }
            E::Tuple(items) => self.apply(Op::Row, items),
            E::Interval(interval) if interval.last_field.is_none() => {
                let unit = interval.leading_field.as_ref().map(ToString::to_string).unwrap_or_default();
                self.apply(Op::Interval(unit.into()), [&*interval.value])
            }
            E::Function(function) => self.function(function),
            E::Substring { expr, substring_from, substring_for, .. } => {
                let start = substring_from.as_deref().map_or(Ok(Expr::integer(1)), |start| self.expr(start));
                Ok(Expr::call(
                    "substring",
                    [vec![self.expr(expr)?, start?], self.exprs(substring_for.as_deref())?].concat(),
                ))
            }
            E::Trim { expr, trim_where: None, trim_what: None, trim_characters: None } => {
                Ok(Expr::call("trim", vec![self.expr(expr)?]))
            }
            E::Ceil { expr: operand, field } | E::Floor { expr: operand, field }
                if *field == ast::CeilFloorKind::DateTimeField(ast::DateTimeField::NoDateTime) =>
            {
                Ok(Expr::call(if matches!(expr, E::Ceil { .. }) { "ceil" } else { "floor" }, vec![self.expr(operand)?]))
            }
            E::Extract { field, .. } => {
                self.syntax(expr, "extract", Function::named("extract").with_unit(&field.to_string()))
            }
            E::Position { .. } | E::Trim { .. } | E::AtTimeZone { .. } | E::RLike { .. } | E::SimilarTo { .. } => {
                self.syntax(expr, "operator", Function::STRICT)
            }
            E::Convert { is_try: false, target_before_value: true, .. } | E::Cast { .. } => {
                self.syntax(expr, "convert", Function::PARTIAL)
            }
            E::Lambda(lambda) => {
                let before = self.scope().lambda_parameters.len();
                self.scope()
                    .lambda_parameters
                    .extend(lambda.params.iter().map(|parameter| Name::from(&parameter.name)));
                let bound = self.syntax(expr, "lambda", Function::UNKNOWN);
                self.scope().lambda_parameters.truncate(before);
                bound
            }
            E::CompoundFieldAccess { root, access_chain } => self.access(root, access_chain),
            E::Collate { expr: value, collation } => Ok(collated(self.expr(value)?, collation)),
            E::JsonAccess { .. } => {
                self.syntax(expr, "field", Function::LENIENT.with_nulls(Nulls::StrictInFirst).with_role(Role::Field))
            }
            E::MatchAgainst { columns, match_value, opt_search_modifier } => {
                self.match_against(columns, match_value, opt_search_modifier.as_ref())
            }
            E::Wildcard(_) => self.star_argument(&ast::WildcardAdditionalOptions::default()),
            E::QualifiedWildcard(table, _) => self.table_star_argument(table),
            E::OuterJoin(_) => self.error("the (+) outer join operator is not supported; write LEFT JOIN"),
            E::GroupingSets(_) | E::Cube(_) | E::Rollup(_) => self.error("grouping sets belong in GROUP BY"),
            _ => self.syntax(expr, "operator", Function::UNKNOWN.with_role(Role::Operator)),
        }
    }

    pub(super) fn value(&mut self, value: &ast::ValueWithSpan) -> Expr {
        self.touch(value.span);
        let parameter = |text: &str| Expr::new(Op::Parameter(text.into()), Vec::new());
        match &value.value {
            ast::Value::Null => Expr::null(),
            ast::Value::Boolean(value) => Expr::boolean(*value),
            ast::Value::Number(digits, _) => Expr::literal(Literal::Number(digits.as_str().into())),
            // Each `?` is a different parameter, and moving conditions reorders them.
            ast::Value::Placeholder(name) if name == "?" => {
                parameter(&format!("${}", self.source.tokens.parameter_number(self.latest.start)))
            }
            ast::Value::HexStringLiteral(_) | ast::Value::Placeholder(_) => parameter(&value.to_string()),
            other => match other.clone().into_string() {
                Some(text) => Expr::literal(Literal::Text(self.source.string_at(value.span).unwrap_or(text).into())),
                None => parameter(&value.to_string()),
            },
        }
    }

    fn binary(&mut self, whole: &E, left: &E, operator: &B, right: &E) -> Result<Expr> {
        let op = match operator {
            B::And => return Ok(Expr::and(self.terms(whole, operator)?)),
            B::Or => return Ok(Expr::or(self.terms(whole, operator)?)),
            B::Plus => Op::Arithmetic(Arithmetic::Add),
            B::Minus => Op::Arithmetic(Arithmetic::Subtract),
            B::Multiply => Op::Arithmetic(Arithmetic::Multiply),
            B::Divide => Op::Arithmetic(Arithmetic::Divide),
            B::Modulo => Op::Arithmetic(Arithmetic::Remainder),
            B::StringConcat => Op::Concat,
            B::Spaceship | B::Is => Op::Same { negated: false },
            B::IsNot => Op::Same { negated: true },
            B::Assignment => return self.syntax(whole, ":=", Function::VOLATILE.with_role(Role::Assignment)),
            B::Xor
            | B::Regexp
            | B::Arrow
            | B::LongArrow
            | B::PGRegexMatch
            | B::PGRegexIMatch
            | B::BitwiseAnd
            | B::BitwiseOr => {
                return self.syntax(whole, "operator", Function::STRICT);
            }
            _ => match comparison(operator) {
                Some(comparison) => Op::Compare(comparison),
                None => return self.syntax(whole, "operator", Function::UNKNOWN.with_role(Role::Operator)),
            },
        };
        if let (Op::Compare(_), E::Tuple(_), Some(query)) = (&op, left, as_query(right)) {
            return Ok(Expr::new(op, vec![self.expr(left)?, self.subquery(SubqueryKind::Collection, None, query)?]));
        }
        self.note_namesakes(left, right);
        let operands = self.exprs([left, right])?;
        let joins_strings = *operator == B::Plus
            && self.source.dialect.plus_joins_strings()
            && operands.iter().all(|operand| operand.ty().family() == Some(Family::Text));
        Ok(Expr::new(if joins_strings { Op::Concat } else { op }, operands))
    }

    /// In `k = t.k` the bare name is another table's, whatever its prefix.
    fn note_namesakes(&mut self, left: &E, right: &E) {
        if let (E::Identifier(bare), E::CompoundIdentifier(path)) | (E::CompoundIdentifier(path), E::Identifier(bare)) =
            (left, right)
            && path.last().is_some_and(|last| last.value.eq_ignore_ascii_case(&bare.value))
        {
            self.undeclared.note_repeated(Name::from(bare));
        }
    }
}
