//! Expressions: columns by their SQL in the enclosing blocks, and subqueries.

use super::block::SelectPart;
use super::embedded::{Embedded, Helper, Spelling};
use super::names::identifier;
use super::select_list::{ColumnText, Form};
use super::{Result, Target, Unwritable, Writer, enclosed};
use crate::dialect::Role;
use crate::plan::print::{self, Precedence, Printed};
use crate::plan::*;

impl Writer<'_> {
    pub(super) fn expr(&mut self, expr: &Expr) -> Result<Printed> {
        self.spelled(|spelling| print::print(expr, spelling))
    }

    fn spelled(&mut self, print: impl FnOnce(&mut print::Spelling) -> Printed) -> Result<Printed> {
        let mut failure = None;
        let printed = print(&mut |part| {
            self.own_spelling(part).unwrap_or_else(|problem| {
                failure = Some(problem);
                Some(Printed::atom(""))
            })
        });
        failure.map_or(Ok(printed), Err)
    }

    pub(super) fn without_collation(&mut self, expr: &Expr) -> Result<Printed> {
        self.uncollated = Some(expr.clone());
        self.expr(expr)
    }

    /// `None` where SQLite reads the usual spelling correctly.
    fn embedded_spelling(&mut self, expr: &Expr) -> Result<Option<Printed>> {
        let Some(embedded) = &mut self.embedded else { return Ok(None) };
        Ok(Some(match embedded.spelling(expr)? {
            Spelling::Usual => return Ok(None),
            Spelling::Text(printed) => printed,
            Spelling::Other(other) => self.without_collation(&other)?,
            Spelling::Call(helper, operands) => self.helper_call(helper, &operands)?,
            Spelling::Aggregate { name, helper, operands, filter } => {
                let mut text = format!("{name}({})", self.helper_call(helper, &operands)?.text);
                if let Some(condition) = filter {
                    text += &format!(" FILTER (WHERE {})", self.expr(&condition)?.text);
                }
                Printed::atom(text)
            }
        }))
    }

    fn helper_call(&mut self, helper: Helper, operands: &[Expr]) -> Result<Printed> {
        let operands = operands.iter().map(|operand| Ok(self.expr(operand)?.text)).collect::<Result<Vec<_>>>()?;
        Ok(self.embedded.as_mut().expect("only its SQL has helpers").call(helper, &operands))
    }

    fn own_spelling(&mut self, expr: &Expr) -> Result<Option<Printed>> {
        let is_inside_collate = self.uncollated.take().is_some_and(|own| own == *expr);
        if !is_inside_collate && let Some(collation) = self.embedded.as_ref().and_then(|own| own.collation(expr)) {
            self.note_adapted();
            let value = self.without_collation(expr)?.at(Precedence::Atom);
            return Ok(Some(Printed::atom(format!("({value} COLLATE {collation})"))));
        }
        Ok(Some(match (expr.op(), self.target) {
            (Op::Column(column), _) => self.text_of(column)?.printed.clone(),
            (Op::Subquery(subquery), _) => self.subquery(expr, subquery, false)?,
            (Op::Not, _) => match expr.args()[0].as_subquery() {
                Some(subquery) => self.subquery(&expr.args()[0], subquery, true)?,
                None => return Ok(None),
            },
            (Op::Record(record), _) => self.record(expr, record)?,
            (Op::Call(_), _) if expr.has_role(Role::ValueAtMax) || expr.has_role(Role::ValueAtMin) => {
                self.value_at_extreme(expr)?
            }
            (_, Target::Embedded(_)) => return self.embedded_spelling(expr),
            // A script must not steer the terminal that shows it.
            (Op::Literal(Literal::Text(text)), _) if text.contains(char::is_control) => {
                let function = if self.is_sqlite() { "char" } else { "chr" };
                let pieces = text.split_inclusive(char::is_control).map(|piece| match piece.chars().last() {
                    Some(last) if last.is_control() => {
                        let before = print::quote_string(piece.trim_end_matches(last));
                        format!("{before} || {function}({})", u32::from(last))
                    }
                    _ => print::quote_string(piece),
                });
                Printed::atom(format!("({})", pieces.collect::<Vec<_>>().join(" || ")))
            }
            (Op::Like { negated, ignore_case: true }, _) if self.is_sqlite() => {
                self.expr(&Expr::new(Op::Like { negated: *negated, ignore_case: false }, expr.args().to_vec()))?
            }
            (Op::Call(_), _) if expr.has_role(Role::AnyValue) && self.is_sqlite() => {
                self.expr(&Expr::call("min", expr.args().to_vec()))?
            }
            (Op::Unowned(name), _) => Printed::atom(identifier(name)),
            (Op::Literal(Literal::Typed(_, text)), _) if self.is_sqlite() => Printed::atom(print::quote_string(text)),
            (Op::Syntax(_), _) if self.subscripts_a_computed_value(expr) => self.with_enclosed_base(expr)?,
            (Op::Syntax(_), _) if self.quantifies_over_a_subquery(expr) => {
                // In `ANY((SELECT array))` the subquery would be taken for the rows to compare with.
                let array = Expr::call("coalesce", vec![expr.args()[1].clone()]);
                self.expr(&Expr::new(expr.op().clone(), vec![expr.args()[0].clone(), array]))?
            }
            (_, Target::User { from, to }) => return self.crossed(expr, from, to),
        }))
    }

    /// PostgreSQL takes `f(x)[1]` only as `(f(x))[1]`, and `a[2:3][1]` for a slice in two dimensions.
    fn subscripts_a_computed_value(&self, expr: &Expr) -> bool {
        let (Op::Syntax(syntax), [base, ..]) = (expr.op(), expr.args()) else { return false };
        let is_computed = match base.op() {
            Op::Column(column) => self.text_of(column).is_ok_and(|text| matches!(text.form, Form::Computed { .. })),
            op => matches!(op, Op::Call(_) | Op::Cast { .. } | Op::Case | Op::Syntax(_)),
        };
        syntax.pieces[0].is_empty() && syntax.pieces[1].starts_with('[') && is_computed
    }

    fn with_enclosed_base(&mut self, expr: &Expr) -> Result<Printed> {
        let mut args = expr.args().to_vec();
        args[0] = Expr::new(Op::Row, vec![args[0].clone()]);
        self.expr(&Expr::new(expr.op().clone(), args))
    }

    fn quantifies_over_a_subquery(&self, expr: &Expr) -> bool {
        let [_, array] = expr.args() else { return false };
        let is_subquery = match array.op() {
            Op::Column(column) => self.text_of(column).is_ok_and(ColumnText::has_subquery),
            Op::Subquery(subquery) => subquery.kind == SubqueryKind::Scalar,
            _ => false,
        };
        is_subquery && (expr.has_role(Role::AnyOf) || expr.has_role(Role::AllOf))
    }

    /// Only a table's row has named fields, so the fields are made a table.
    fn record(&mut self, expr: &Expr, record: &Record) -> Result<Printed> {
        if self.is_sqlite() {
            return Err(Unwritable(format!("SQLite has no value for the whole row of {}", record.table)));
        }
        let mut fields = Vec::new();
        for (name, field) in expr.listed_fields() {
            let text = self.expr(field)?.text;
            let is_unnamed = record.is_spread || field.as_column().is_some_and(Column::is_rest);
            fields.push(if is_unnamed { text } else { format!("{text} AS {}", identifier(name)) });
        }
        let fields = fields.join(", ");
        Ok(Printed::atom(if record.is_spread {
            fields
        } else {
            format!("(SELECT whole_row FROM (SELECT {fields}) whole_row)")
        }))
    }

    /// The first argument, from the row where the second is greatest or least.
    fn value_at_extreme(&mut self, call: &Expr) -> Result<Printed> {
        let value = self.expr(&call.args()[0])?.text;
        let ranked = self.expr(&call.args()[1])?.text;
        let is_max = call.has_role(Role::ValueAtMax);
        Ok(Printed::atom(if self.is_sqlite() {
            // SQLite takes a bare column from that row whenever the query has the MIN or MAX.
            format!("CASE WHEN {}({ranked}) IS NULL THEN {value} ELSE {value} END", if is_max { "max" } else { "min" })
        } else {
            format!("(array_agg({value} ORDER BY {ranked}{} NULLS LAST))[1]", if is_max { " DESC" } else { "" })
        }))
    }

    fn subquery(&mut self, expr: &Expr, subquery: &Subquery, negated: bool) -> Result<Printed> {
        let converts = |embedded: &Embedded| embedded.converts(&expr.args()[0], (&subquery.columns[0]).into());
        let has_syntax = |kind| {
            expr.args().len() == 1
                && (kind == SubqueryKind::IN || !self.is_sqlite())
                && !self.embedded.as_ref().is_some_and(converts)
        };
        let printed = match subquery.kind {
            SubqueryKind::Quantified(comparison, quantifier) if !has_syntax(subquery.kind) => {
                if subquery.kind != SubqueryKind::IN {
                    self.note_adapted();
                }
                let is_all = quantifier == Quantifier::All;
                let any =
                    self.any_row(expr.args(), if is_all { comparison.negated() } else { comparison }, subquery)?;
                if is_all { not(&any) } else { any }
            }
            SubqueryKind::Scalar => self.needing(&subquery.columns, |writer| {
                let rows = writer.block(&subquery.plan)?;
                writer.scalar(rows, &subquery.columns[0])
            })?,
            SubqueryKind::Collection if self.is_embedded() => {
                return Err(Unwritable(format!(
                    "SQLite cannot run subquery {}, which gives a whole row or list",
                    subquery.number
                )));
            }
            kind => {
                let body = enclosed(&self.query(&subquery.plan, &subquery.columns)?);
                let is_not_in = negated && kind == SubqueryKind::IN;
                let printed = self.spelled(|spelling| {
                    print::print_subquery(expr, kind, is_not_in, &body[1..body.len() - 1], spelling)
                })?;
                if is_not_in {
                    return Ok(printed);
                }
                printed
            }
        };
        Ok(if negated { not(&printed) } else { printed })
    }

    fn any_row(&mut self, values: &[Expr], comparison: Comparison, subquery: &Subquery) -> Result<Printed> {
        let tests = comparison.between_rows(values, &subquery.columns);
        self.needing(&subquery.columns, |writer| {
            let mut rows = writer.block_until(&subquery.plan, SelectPart::Where)?;
            writer.any(&mut rows, &tests)
        })
    }
}

fn not(operand: &Printed) -> Printed {
    Printed { text: format!("NOT {}", operand.at(Precedence::Atom)), precedence: Precedence::Not }
}
