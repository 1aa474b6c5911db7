//! Rewrites a comparison of a wrapped column as one of the bare column.
//!
//! ```text
//! year(d) = 2024              d >= '2024-01-01' AND d < '2025-01-01'
//! id + 1 > 10                 id > 9
//! coalesce(state, '') = 'a'   state = 'a'
//! ```

use std::ops::Range;

use chrono::{Datelike, Days, Months, NaiveDate};

use super::editor::{Editor, Piece};
use super::fix::Rows;
use super::proposal::{Goal, Proposal, Subject};
use crate::catalog::{Family, Type};
use crate::dialect::{Dialect, Period, Role};
use crate::plan::{Arithmetic, ColumnSet, Comparison, Expr, Literal, Op, Written};
use crate::pruning::period_of;

/// A test of a wrapped column, with the wrapper on the left.
struct Test<'e> {
    wrapper: &'e Expr,
    column: &'e Expr,
    /// Alternatives, each of comparisons that must all hold.
    alternatives: Vec<Vec<(Comparison, &'e Expr)>>,
}

/// The same shape, with the text of each constant.
type Rewritten = Vec<Vec<(Comparison, String)>>;

/// More ranges than this are no easier to read than the wrapper.
const MOST_ALTERNATIVES: usize = 4;

pub fn unwrap_column(subject: Subject) -> Option<Proposal> {
    let written = subject.written();
    let whole = subject.range()?;
    let mut editor = subject.editor();
    let mut rows = Rows::Kept;
    let mut columns = Vec::new();
    for predicate in predicates(&written.expr) {
        let Some(test) = Test::of(predicate) else { continue };
        let is_whole = *predicate == written.expr;
        let place = if is_whole { whole.clone() } else { editor.own(written.span_of(predicate)?)? };
        let column = column_range(written, test.column, &place)?;
        if is_whole && test.default_is_idle(predicate, subject.query.dialect) {
            let wrapper = editor.own(written.span_of(test.wrapper)?)?;
            editor.replace(wrapper, vec![Piece::Copy(column)]);
        } else {
            let rewritten = test.shifted().or_else(|| test.as_ranges(subject.query.dialect))?;
            editor.replace(place, pieces(&editor, rewritten, column, is_whole));
        }
        if let Some(condition) = test.what_it_rests_on(subject.query.dialect) {
            rows = Rows::KeptIf(condition);
        }
        columns.push(test.column);
    }
    let title = format!("Compare {} itself", columns.first()?);
    Some(Proposal { title, rows, editor, goal: Goal::Prunes(whole) })
}

fn predicates(condition: &Expr) -> Vec<&Expr> {
    match condition.op() {
        Op::And | Op::Or | Op::Not => condition.args().iter().flat_map(predicates).collect(),
        _ => vec![condition],
    }
}

/// Where the column stands within `place`.
fn column_range(written: &Written, column: &Expr, place: &Range<usize>) -> Option<Range<usize>> {
    let mentions = written.parts.iter().filter(|(part, _)| part == column).map(|(_, span)| span.range());
    mentions.into_iter().find(|range| place.contains(&range.start))
}

fn pieces(editor: &Editor, alternatives: Rewritten, column: Range<usize>, is_whole: bool) -> Vec<Piece> {
    let has_or = alternatives.len() > 1;
    let is_enclosed = has_or || !is_whole && alternatives[0].len() > 1;
    let mut pieces = Vec::from_iter(is_enclosed.then(|| "(".into()));
    for (position, comparisons) in alternatives.into_iter().enumerate() {
        pieces.extend((position > 0).then(|| editor.keywords(" OR ")));
        for (position, (comparison, constant)) in comparisons.into_iter().enumerate() {
            pieces.extend((position > 0).then(|| editor.keywords(" AND ")));
            pieces.extend([Piece::Copy(column.clone()), Piece::Text(format!(" {} {constant}", comparison.symbol()))]);
        }
    }
    pieces.extend(is_enclosed.then(|| ")".into()));
    pieces
}

impl<'e> Test<'e> {
    fn of(predicate: &'e Expr) -> Option<Self> {
        let (wrapper, alternatives) = match (predicate.op(), predicate.args()) {
            (Op::Compare(comparison), [constant, wrapper]) if constant.is_constant() => {
                (wrapper, vec![vec![(comparison.mirrored(), constant)]])
            }
            (Op::Compare(comparison), [wrapper, constant]) => (wrapper, vec![vec![(*comparison, constant)]]),
            (Op::Between { negated: false }, [wrapper, low, high]) => {
                (wrapper, vec![vec![(Comparison::GreaterOrEqual, low), (Comparison::LessOrEqual, high)]])
            }
            (Op::In { negated: false }, [wrapper, list @ ..]) => {
                (wrapper, list.iter().map(|item| vec![(Comparison::Equal, item)]).collect())
            }
            _ => return None,
        };
        let mut variable = wrapper.args().iter().filter(|arg| !arg.is_constant());
        let (Some(column), None) = (variable.next(), variable.next()) else { return None };
        let is_column = matches!(column.op(), Op::Column(_) | Op::Unowned(_));
        let has_only_constants = alternatives.iter().flatten().all(|(_, constant)| constant.is_constant());
        (is_column && has_only_constants && wrapper.as_column().is_none()).then_some(Self {
            wrapper,
            column,
            alternatives,
        })
    }

    /// Whether the wrapper is a COALESCE whose default fails the test, as NULL would.
    fn default_is_idle(&self, predicate: &Expr, dialect: Dialect) -> bool {
        // In SQLite a function's result has neither its argument's collation nor its affinity. Others may drop the first.
        let may_lose_collation = matches!(self.column.ty(), Type::Collated(_)) && !dialect.ignores_case_by_default();
        if dialect == Dialect::Sqlite || may_lose_collation {
            return false;
        }
        let nulls: ColumnSet = self.column.columns().clone();
        self.wrapper.has_role(Role::Coalesce)
            && self.wrapper.args().first() == Some(self.column)
            && (self.wrapper.ty() == self.column.ty()
                || self.column.ty().is_exact_number() && self.wrapper.ty().is_exact_number())
            && predicate.rejects_nulls(&nulls)
    }

    /// For `column + integer` and `column - integer`.
    fn shifted(&self) -> Option<Rewritten> {
        let amount = match (self.wrapper.op(), self.wrapper.args()) {
            (Op::Arithmetic(Arithmetic::Add), [left, right]) => left.as_integer().or(right.as_integer())?,
            (Op::Arithmetic(Arithmetic::Subtract), [_, right]) => -right.as_integer()?,
            _ => return None,
        };
        if !self.column.ty().is_exact_number() && self.column.ty() != Type::Unknown {
            return None;
        }
        self.each_alternative(|comparison, constant| {
            Some(vec![(comparison, constant.as_integer()?.checked_sub(amount)?.to_string())])
        })
    }

    /// For a wrapper that gives the year, the month or the day of a time.
    fn as_ranges(&self, dialect: Dialect) -> Option<Rewritten> {
        let period = period_of(self.wrapper)?;
        // A third argument is a time zone, and in Java's patterns `YYYY` is the year of the week.
        let is_java_format =
            self.wrapper.has_role(Role::FormatTime) && matches!(dialect, Dialect::Spark | Dialect::Hive);
        let has_week_year =
            self.wrapper.args().iter().any(|arg| text_of(arg).is_some_and(|text| text.starts_with('Y')));
        let most_arguments = if matches!(self.wrapper.op(), Op::Call(_)) { 2 } else { 1 };
        let is_time =
            self.column.ty().family().is_none_or(|family| family == Family::Time) || dialect == Dialect::Sqlite;
        if self.wrapper.args().len() > most_arguments || is_java_format && has_week_year || !is_time {
            return None;
        }
        self.each_alternative(|comparison, constant| {
            let start = self.first_day(period, constant)?;
            let from = (Comparison::GreaterOrEqual, date_literal(start, dialect)?);
            let until = (Comparison::Less, date_literal(next_period(start, period)?, dialect)?);
            Some(match comparison {
                Comparison::Equal => vec![from, until],
                Comparison::GreaterOrEqual => vec![from],
                Comparison::Greater => vec![(Comparison::GreaterOrEqual, until.1)],
                Comparison::Less => vec![(Comparison::Less, from.1)],
                Comparison::LessOrEqual => vec![until],
                Comparison::NotEqual => return None,
            })
        })
    }

    fn each_alternative(
        &self,
        rewrite: impl Fn(Comparison, &Expr) -> Option<Vec<(Comparison, String)>>,
    ) -> Option<Rewritten> {
        if self.alternatives.len() > MOST_ALTERNATIVES {
            return None;
        }
        let mut rewritten = Vec::new();
        for comparisons in &self.alternatives {
            let each = comparisons.iter().map(|(comparison, constant)| rewrite(*comparison, constant));
            rewritten.push(each.collect::<Option<Vec<_>>>()?.concat());
        }
        Some(rewritten)
    }

    /// The first day of the period for which the wrapper gives this constant, if it gives it for any.
    fn first_day(&self, period: Period, constant: &Expr) -> Option<NaiveDate> {
        let text = match (self.wrapper.role(), period) {
            (Some(Role::Year | Role::Extract | Role::DatePart), Period::Year) => {
                format!("{:04}-01-01", constant.as_integer()?)
            }
            (Some(Role::FormatTime), _) => {
                let Literal::Text(text) = constant.as_literal()? else { return None };
                // Text in another form than the wrapper's would not sort with it.
                if self.wrapper.args().iter().any(|arg| text_of(arg) == Some("%Y%m%d")) {
                    return None;
                }
                let rest = match period {
                    Period::Year => "-01-01",
                    Period::Quarter | Period::Month => "-01",
                    Period::Day => "",
                };
                format!("{text}{rest}")
            }
            _ => text_of(constant)?.to_owned(),
        };
        let day = NaiveDate::parse_from_str(&text, "%Y-%m-%d").ok().filter(|day| day.to_string() == text)?;
        let starts_period = match period {
            Period::Year => day.ordinal() == 1,
            Period::Quarter => day.day() == 1 && day.month0() % 3 == 0,
            Period::Month => day.day() == 1,
            Period::Day => true,
        };
        starts_period.then_some(day)
    }

    /// What must hold for the rows to stay the same, where the schema does not show it.
    fn what_it_rests_on(&self, dialect: Dialect) -> Option<String> {
        let column = self.column;
        let is_known = column.ty().family().is_some();
        if self.wrapper.has_role(Role::Coalesce) {
            (!is_known).then(|| format!("{column} has the type of its default"))
        } else if period_of(self.wrapper).is_none() {
            (!is_known).then(|| format!("{column} is an integer or a decimal"))
        } else if dialect == Dialect::Sqlite {
            Some(format!("{column} holds text such as '2024-01-31 10:00:00'"))
        } else {
            (!is_known).then(|| format!("{column} is a date or a timestamp, and keeps no time zone of its own"))
        }
    }
}

/// The text of `'2024-01-31'`, `DATE '2024-01-31'` or a cast of either to a date.
fn text_of(constant: &Expr) -> Option<&str> {
    match (constant.op(), constant.args()) {
        (Op::Literal(Literal::Text(text)), _) => Some(text),
        (Op::Literal(Literal::Typed(_, text)), _) if constant.ty().family() == Some(Family::Time) => Some(text),
        (Op::Cast { .. }, [inner]) if constant.ty() == Type::Date => text_of(inner),
        _ => None,
    }
}

fn next_period(start: NaiveDate, period: Period) -> Option<NaiveDate> {
    match period {
        Period::Year => start.checked_add_months(Months::new(12)),
        Period::Quarter => start.checked_add_months(Months::new(3)),
        Period::Month => start.checked_add_months(Months::new(1)),
        Period::Day => start.checked_add_days(Days::new(1)),
    }
}

fn date_literal(day: NaiveDate, dialect: Dialect) -> Option<String> {
    // Every engine's dates and timestamps can hold these years.
    if !(1900..=9999).contains(&day.year()) {
        return None;
    }
    Some(match dialect {
        Dialect::Presto | Dialect::Trino => format!("DATE '{day}'"),
        // With dashes, a DATETIME reads the day and the month in the order of the session's language.
        Dialect::TSql => format!("'{}'", day.to_string().replace('-', "")),
        _ => format!("'{day}'"),
    })
}
