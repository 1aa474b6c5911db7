//! Scalar expressions.

use std::ops::ControlFlow;
use std::rc::Rc;

use sqlparser::ast::{self, BinaryOperator as B, Expr as E, VisitMut, VisitorMut};

use super::{Binder, Result};
use crate::catalog::Name;
use crate::dialect::{Function, Role, takes_time_unit};
use crate::plan::*;
use crate::source::{Diagnostic, Dialect};

/// Stands for an operand while a piece of syntax is printed. Decoding admits no NUL, so no query holds one.
const HOLE: &str = "\0";

/// The operands of a run of one operator, found without recursion: the run may be thousands long.
pub fn chain<'a>(expr: &'a E, operator: &B) -> Vec<&'a E> {
    let (mut terms, mut pending) = (Vec::new(), vec![expr]);
    while let Some(next) = pending.pop() {
        match without_parentheses(next) {
            E::BinaryOp { left, op, right } if op == operator => pending.extend([&**right, &**left]),
            _ => terms.push(next),
        }
    }
    terms
}

pub fn without_parentheses(mut expr: &E) -> &E {
    while let E::Nested(inner) = expr {
        expr = inner;
    }
    expr
}

pub fn field_access(value: Expr, fields: &[Name]) -> Expr {
    if fields.is_empty() {
        return value;
    }
    let path: String = fields.iter().map(|field| format!(".{field}")).collect();
    let syntax = Syntax {
        name: "field".into(),
        function: Function::STRICT.with_role(Role::Field),
        pieces: vec![String::new(), path],
        enclosed: true,
    };
    Expr::new(Op::Syntax(Rc::new(syntax)), vec![value])
}

fn comparison(operator: &B) -> Option<Comparison> {
    Some(match operator {
        B::Eq => Comparison::Equal,
        B::NotEq => Comparison::NotEqual,
        B::Lt => Comparison::Less,
        B::LtEq => Comparison::LessOrEqual,
        B::Gt => Comparison::Greater,
        B::GtEq => Comparison::GreaterOrEqual,
        _ => return None,
    })
}

fn as_query(expr: &E) -> Option<&ast::Query> {
    if let E::Subquery(query) = without_parentheses(expr) { Some(query) } else { None }
}

impl Binder<'_> {
    pub(super) fn expr(&mut self, expr: &E) -> Result<Expr> {
        self.nested(|binder| binder.any_expr(expr))
    }

    pub(super) fn exprs<'e>(&mut self, exprs: impl IntoIterator<Item = &'e E>) -> Result<Vec<Expr>> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect()
    }

    fn apply<'e>(&mut self, op: Op, operands: impl IntoIterator<Item = &'e E>) -> Result<Expr> {
        Ok(Expr::new(op, self.exprs(operands)?))
    }

    fn any_expr(&mut self, expr: &E) -> Result<Expr> {
        let is = |test, negated| Op::Is { test, negated };
        match expr {
            E::Identifier(name) => self.column(std::slice::from_ref(name)),
            E::CompoundIdentifier(parts) => self.column(parts),
            E::Nested(inner) => self.expr(inner),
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
            E::IsNull(operand) | E::IsUnknown(operand) => self.apply(is(Test::Null, false), [&**operand]),
            E::IsNotNull(operand) | E::IsNotUnknown(operand) => self.apply(is(Test::Null, true), [&**operand]),
            E::IsTrue(operand) => self.apply(is(Test::True, false), [&**operand]),
            E::IsNotTrue(operand) => self.apply(is(Test::True, true), [&**operand]),
            E::IsFalse(operand) => self.apply(is(Test::False, false), [&**operand]),
            E::IsNotFalse(operand) => self.apply(is(Test::False, true), [&**operand]),
            E::IsDistinctFrom(left, right) => self.apply(Op::Same { negated: true }, [&**left, right]),
            E::IsNotDistinctFrom(left, right) => self.apply(Op::Same { negated: false }, [&**left, right]),
            E::Between { expr, negated, low, high } => {
                self.apply(Op::Between { negated: *negated }, [&**expr, low, high])
            }
            E::Like { negated, any: false, expr: value, pattern, escape_char }
            | E::ILike { negated, any: false, expr: value, pattern, escape_char } => {
                let op = Op::Like { negated: *negated, ignore_case: matches!(expr, E::ILike { .. }) };
                self.apply(op, [&**value, pattern].into_iter().chain(escape_char.as_deref()))
            }
            E::In { expr: value, target: ast::InTarget::Subquery(query), negated, .. } => {
                self.in_subquery(value, query, *negated)
            }
            E::In { expr: value, target: ast::InTarget::List(list), negated, .. } => match list.as_slice() {
                [] => self.expr(value).map(|_| Expr::boolean(*negated)),
                [only] if as_query(only).is_some() => {
                    self.in_subquery(value, as_query(only).expect("just checked"), *negated)
                }
                _ => self.apply(Op::In { negated: *negated }, std::iter::once(&**value).chain(list)),
            },
            E::AnyOp { left, compare_op, right, .. } | E::AllOp { left, compare_op, right } => {
                let quantifier = if matches!(expr, E::AnyOp { .. }) { Quantifier::Any } else { Quantifier::All };
                match comparison(compare_op).zip(as_query(right)) {
                    Some((comparison, query)) => {
                        self.subquery(SubqueryKind::Quantified(comparison, quantifier), Some(left), query)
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
                let operand = operand.as_deref().map(|operand| self.expr(operand)).transpose()?;
                // Spelling out the comparisons would call a volatile operand once for each.
                if operand.as_ref().is_some_and(Expr::is_volatile) {
                    return self.syntax(expr, "case", Function::UNKNOWN);
                }
                let mut args = Vec::new();
                for branch in conditions {
                    let when = self.expr(&branch.condition)?;
                    args.extend([
                        operand.clone().map_or(when.clone(), |operand| operand.equals(when)),
                        self.expr(&branch.result)?,
                    ]);
                }
                args.extend(self.exprs(else_result.as_deref())?);
                Ok(Expr::new(Op::Case, args))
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
            E::Extract { .. } => self.syntax(expr, "extract", Function::named("extract")),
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
            E::OuterJoin(_) => self.error("the (+) outer join operator is not supported; write LEFT JOIN"),
            E::GroupingSets(_) | E::Cube(_) | E::Rollup(_) => self.error("grouping sets belong in GROUP BY"),
            _ => self.syntax(expr, "operator", Function::UNKNOWN.with_role(Role::Operator)),
        }
    }

    fn value(&mut self, value: &ast::ValueWithSpan) -> Expr {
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
            other => other
                .clone()
                .into_string()
                .map_or_else(|| parameter(&value.to_string()), |text| Expr::literal(Literal::Text(text.into()))),
        }
    }

    fn binary(&mut self, whole: &E, left: &E, operator: &B, right: &E) -> Result<Expr> {
        let op = match operator {
            B::And => return Ok(Expr::and(self.exprs(chain(whole, operator))?)),
            B::Or => return Ok(Expr::or(self.exprs(chain(whole, operator))?)),
            B::Plus => Op::Arithmetic(Arithmetic::Add),
            B::Minus => Op::Arithmetic(Arithmetic::Subtract),
            B::Multiply => Op::Arithmetic(Arithmetic::Multiply),
            B::Divide => Op::Arithmetic(Arithmetic::Divide),
            B::Modulo => Op::Arithmetic(Arithmetic::Remainder),
            B::StringConcat if self.source.dialect != Dialect::MySql => Op::Concat,
            B::Spaceship | B::Is => Op::Same { negated: false },
            B::IsNot => Op::Same { negated: true },
            B::Assignment => return self.syntax(whole, ":=", Function::VOLATILE.with_role(Role::Assignment)),
            B::Regexp | B::Arrow | B::LongArrow | B::PGRegexMatch | B::PGRegexIMatch | B::BitwiseAnd | B::BitwiseOr => {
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
        self.apply(op, [left, right])
    }

    /// `o.items[1].sku`: the leading names are a column, and the rest reaches into it.
    fn access(&mut self, root: &E, chain: &[ast::AccessExpr]) -> Result<Expr> {
        let field = |step: &ast::AccessExpr| {
            if let ast::AccessExpr::Dot(E::Identifier(name)) = step { Some(name.clone()) } else { None }
        };
        let names: Vec<ast::Ident> = match root {
            E::Identifier(first) => std::iter::once(first.clone()).chain(chain.iter().map_while(field)).collect(),
            _ => Vec::new(),
        };
        // The parser reads `package.f(x).field` as a path through a call.
        if let Some(ast::AccessExpr::Dot(E::Function(call))) = chain.get(names.len().wrapping_sub(1))
            && self.column(&names).is_err()
        {
            let name = names.iter().cloned().map(ast::ObjectNamePart::Identifier).chain(call.name.0.clone()).collect();
            let call = E::Function(ast::Function { name: ast::ObjectName(name), ..call.clone() });
            return self.access(&call, &chain[names.len()..]);
        }
        let mut args = vec![if names.is_empty() { self.expr(root)? } else { self.column(&names)? }];
        let mut pieces = vec![String::new(), String::new()];
        for step in &chain[names.len().saturating_sub(1)..] {
            let last = pieces.last_mut().expect("there are at least two pieces");
            if let ast::AccessExpr::Subscript(ast::Subscript::Index { index }) = step {
                last.push('[');
                pieces.push("]".into());
                args.push(self.expr(index)?);
            } else {
                last.push_str(&step.to_string());
            }
        }
        Ok(Expr::new(
            Op::Syntax(Rc::new(Syntax {
                name: "field".into(),
                function: Function::PARTIAL.with_role(Role::Field),
                pieces,
                enclosed: true,
            })),
            args,
        ))
    }

    fn in_subquery(&mut self, value: &E, query: &ast::Query, negated: bool) -> Result<Expr> {
        let test = self.subquery(SubqueryKind::IN, Some(value), query)?;
        Ok(if negated { test.negation() } else { test })
    }

    pub(super) fn subquery(&mut self, mut kind: SubqueryKind, value: Option<&E>, query: &ast::Query) -> Result<Expr> {
        let args = match value.map(without_parentheses) {
            Some(E::Tuple(values)) => self.exprs(values)?,
            value => self.exprs(value)?,
        };
        self.subquery_count += 1;
        let number = self.subquery_count;
        let (mut bound, range) = self.spanning(|binder| binder.query(query))?;
        let (span, wanted) = (self.span(range), args.len().max(1));
        if let Some(plan) = equal_structs(&bound, &args).filter(|_| kind == SubqueryKind::IN) {
            let exists = Subquery { kind: SubqueryKind::Exists, plan, columns: Vec::new(), number, span };
            return Ok(Expr::new(Op::Subquery(Rc::new(exists)), Vec::new()));
        }
        // FOR XML and FOR JSON make one value of all the rows, and AS STRUCT one of all the columns.
        let packs_columns = query.body.as_select().is_some_and(|select| select.value_table_mode.is_some());
        if kind == SubqueryKind::Scalar && (query.for_clause.is_some() || packs_columns) {
            kind = SubqueryKind::Collection;
        }
        match kind {
            SubqueryKind::Exists => bound.columns.clear(),
            SubqueryKind::Collection => {}
            // `SELECT *` of an undeclared table has the right number of columns, but we cannot name them.
            _ if bound.columns.iter().any(|column| column.is_rest()) => {
                let collection =
                    Subquery { kind: SubqueryKind::Collection, plan: bound.plan, columns: bound.columns, number, span };
                let rows = Expr::new(Op::Subquery(Rc::new(collection)), Vec::new());
                let SubqueryKind::Quantified(comparison, quantifier) = kind else { return Ok(rows) };
                let keyword =
                    format!(" {} {} ", comparison.symbol(), if quantifier == Quantifier::Any { "ANY" } else { "ALL" });
                let syntax = Syntax {
                    name: "any".into(),
                    function: Function::UNKNOWN,
                    pieces: vec![String::new(), keyword, String::new()],
                    enclosed: false,
                };
                let value = if args.len() == 1 { args[0].clone() } else { Expr::new(Op::Row, args) };
                return Ok(Expr::new(Op::Syntax(Rc::new(syntax)), vec![value, rows]));
            }
            _ if bound.columns.len() != wanted => {
                let message =
                    format!("the number of columns in this subquery is {}, but must be {wanted}", bound.columns.len());
                return Err(Diagnostic::error(span, message));
            }
            _ => {}
        }
        let is_not_in = kind == SubqueryKind::Quantified(Comparison::NotEqual, Quantifier::All);
        if is_not_in {
            kind = SubqueryKind::IN;
        }
        let subquery = Expr::new(
            Op::Subquery(Rc::new(Subquery { kind, plan: bound.plan, columns: bound.columns, number, span })),
            args,
        );
        Ok(if is_not_in { subquery.negation() } else { subquery })
    }

    /// Binds syntax that we do not model, as its text with the operands cut out.
    pub(super) fn syntax(&mut self, expr: &E, name: &str, function: Function) -> Result<Expr> {
        let mut cutter = Cutter { depth: 0, queries: 0, operands: Vec::new(), skips_units: takes_time_unit(name) };
        let mut outline = expr.clone();
        let _ = VisitMut::visit(&mut outline, &mut cutter);
        // Operands are numbered, because a few forms print them in another order than they are visited.
        let (mut pieces, mut args) = (Vec::new(), Vec::new());
        for (position, part) in outline.to_string().split(HOLE).enumerate() {
            match part.parse::<usize>().ok().filter(|_| position % 2 == 1).and_then(|at| cutter.operands.get(at)) {
                Some(E::Subquery(query)) if name == "any" => {
                    args.push(self.subquery(SubqueryKind::Collection, None, query)?)
                }
                Some(operand) => args.push(self.expr(operand)?),
                None => pieces.push(part.to_owned()),
            }
        }
        if pieces.len() != args.len() + 1 {
            return self.error("this expression is not supported");
        }
        let enclosed = !pieces[0].is_empty() && pieces[args.len()].ends_with([')', ']']) || name == "lambda";
        Ok(Expr::new(Op::Syntax(Rc::new(Syntax { name: name.to_owned(), function, pieces, enclosed })), args))
    }
}

/// Replaces the direct operands of an expression with numbered holes.
struct Cutter {
    depth: usize,
    queries: usize,
    operands: Vec<E>,
    skips_units: bool,
}

impl VisitorMut for Cutter {
    type Break = ();

    fn pre_visit_query(&mut self, _: &mut ast::Query) -> ControlFlow<()> {
        self.queries += 1;
        ControlFlow::Continue(())
    }

    fn pre_visit_expr(&mut self, expr: &mut E) -> ControlFlow<()> {
        if self.depth == 1 && self.queries == 0 && !(self.skips_units && super::call::is_time_unit(expr)) {
            let hole = E::Identifier(ast::Ident::new(format!("{HOLE}{}{HOLE}", self.operands.len())));
            self.operands.push(std::mem::replace(expr, hole));
        }
        self.depth += 1;
        ControlFlow::Continue(())
    }

    fn post_visit_expr(&mut self, _: &mut E) -> ControlFlow<()> {
        self.depth -= 1;
        ControlFlow::Continue(())
    }
}

/// `(a, b) IN (SELECT (x, y) ...)` compares two structs, in which NULL equals NULL. These are the rows that match.
fn equal_structs(bound: &super::Bound, ours: &[Expr]) -> Option<Plan> {
    let ([_], Operator::Project(project)) = (bound.columns.as_slice(), bound.plan.operator()) else { return None };
    let theirs = &project.items.first()?.expr;
    let same = |(ours, theirs): (&Expr, &Expr)| Conjunct::made(ours.clone().same_as(theirs.clone()));
    (*theirs.op() == Op::Row && theirs.args().len() == ours.len())
        .then(|| bound.plan.input().filtered(ours.iter().zip(theirs.args()).map(same).collect()))
}
