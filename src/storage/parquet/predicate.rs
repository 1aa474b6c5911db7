//! A scan's filters as ranges of stored values. Wherever engines differ, the range covers every reading.

use std::ops::{Bound, RangeBounds};

use chrono::{DateTime, NaiveDateTime};

use super::domain::{Domain, Key};
use crate::catalog::{Name, Type, Value};
use crate::plan::{Arithmetic, Column, Comparison, Expr, Literal, Op, Scan, Test};

pub enum Predicate {
    All(Vec<Predicate>),
    Any(Vec<Predicate>),
    Values(Wanted),
    /// Statistics cannot answer it, for this reason.
    Opaque(String),
}

pub type Range = (Bound<Key>, Bound<Key>);

/// The values of one column that can pass.
pub struct Wanted {
    pub column: Name,
    pub domain: Domain,
    pub ranges: Vec<Range>,
    pub null: bool,
    /// Some engines sort NaN above every number, and in others only a negated test passes it.
    pub nan: bool,
}

impl Wanted {
    pub fn accepts(&self, key: &Key) -> bool {
        if matches!(key, Key::Float(number) if number.is_nan()) {
            self.nan
        } else {
            self.ranges.iter().any(|range| range.contains(key))
        }
    }

    pub fn overlaps(&self, min: &Key, max: &Key) -> bool {
        let reaches = |(low, high): &Range| {
            (low.as_ref(), Bound::Unbounded).contains(max) && (Bound::Unbounded, high.as_ref()).contains(min)
        };
        self.ranges.iter().any(reaches)
    }

    /// The values, if there are only single ones.
    pub fn points(&self) -> Option<Vec<&Key>> {
        let points = self.ranges.iter().map(|range| match range {
            (Bound::Included(low), Bound::Included(high)) if low == high => Some(low),
            _ => None,
        });
        if self.null || self.nan { None } else { points.collect() }
    }
}

/// Reads conditions on one scan.
pub struct Reader<'a> {
    pub scan: &'a Scan,
    /// How a column with this name and declared type is stored.
    pub domain_of: &'a dyn Fn(&Name, Type) -> Domain,
    pub is_partition_key: &'a dyn Fn(&Name) -> bool,
}

impl Reader<'_> {
    /// The rows on which `expr` is true, or with `negated` false.
    pub fn read(&self, expr: &Expr, negated: bool) -> Predicate {
        let parts = || expr.args().iter().map(|arg| self.read(arg, negated)).collect();
        match expr.op() {
            Op::Not => self.read(&expr.args()[0], !negated),
            Op::And | Op::Or if (*expr.op() == Op::And) != negated => Predicate::All(parts()),
            Op::And | Op::Or => Predicate::Any(parts()),
            Op::Column(_) => self.read(&expr.clone().equals(Expr::boolean(!negated)), false),
            Op::Compare(comparison) if expr.args()[0].is_constant() && !expr.args()[1].is_constant() => {
                self.read(&expr.args()[1].clone().compare(comparison.mirrored(), expr.args()[0].clone()), negated)
            }
            _ => self.wanted(expr, negated).map_or_else(|| Predicate::Opaque(self.why_opaque(expr)), Predicate::Values),
        }
    }

    /// The table's name for a column, or the path to a field of a struct, as in `address.city`.
    fn stored_name(&self, expr: &Expr) -> Option<Name> {
        match expr.op() {
            Op::Column(column) => Some(self.scan.table.columns[self.scan.position(column)?].name.clone()),
            Op::Syntax(syntax) if syntax.function.role() == Some(crate::dialect::Role::Field) => {
                let path = format!("{}{}", self.stored_name(&expr.args()[0])?.as_str(), syntax.pieces[1]);
                self.scan.table.position(&path).is_none().then(|| Name::new(&path))
            }
            _ => None,
        }
    }

    fn why_opaque(&self, expr: &Expr) -> String {
        let is_stored = |arg: &&Expr| self.stored_name(arg).is_some();
        let wrapped = expr.args().iter().find(|arg| !is_stored(arg) && !arg.columns().is_empty());
        let computed = expr.args().iter().find(|arg| arg.is_constant() && arg.as_literal().is_none());
        let is_partition_key =
            |column: &Column| self.stored_name(&column.into()).is_some_and(|name| (self.is_partition_key)(&name));
        match (wrapped, computed) {
            _ if wrapped.is_none() && expr.run_time_value().is_some() => format!(
                "{expr} needs a value that is known only at run time, so only an engine that runs the subquery first \
                 can skip anything by it"
            ),
            _ if !expr.columns().is_empty() && expr.columns().iter().all(is_partition_key) => {
                format!("we do not work out {expr} for each partition, though most engines would")
            }
            _ if expr.columns().len() > 1 => {
                format!("{expr} reads several columns, and statistics describe one at a time")
            }
            (Some(wrapped), _) => {
                format!("the column is wrapped in {wrapped}, and statistics describe only the column itself")
            }
            (_, Some(computed)) => {
                format!("we do not know the value of {computed}, as we would of a literal")
            }
            _ => format!("{expr} is no test that we can put to this column's statistics"),
        }
    }

    fn wanted(&self, expr: &Expr, negated: bool) -> Option<Wanted> {
        let (tested, operands) = expr.args().split_first()?;
        let name = self.stored_name(tested)?;
        let is_member = tested.as_column().is_none();
        let domain = Some((self.domain_of)(&name, tested.ty()))
            .filter(|domain| *domain != Domain::Other && (is_member || domain.ty().family() == tested.ty().family()))?;
        let range = |comparison: Comparison, at: usize| {
            Placement::of(&operands[at], domain).map(|placement| placement.range(comparison))
        };
        let outside =
            |low: usize, high: usize| Some(vec![range(Comparison::Less, low)?, range(Comparison::Greater, high)?]);
        let mut null = false;
        let mut nan = negated;
        let ranges = match expr.op() {
            Op::Compare(comparison) => match if negated { comparison.negated() } else { *comparison } {
                Comparison::NotEqual => outside(0, 0)?,
                comparison => vec![range(comparison, 0)?],
            },
            Op::Between { negated: own } if *own != negated => outside(0, 1)?,
            Op::Between { .. } => vec![(range(Comparison::GreaterOrEqual, 0)?.0, range(Comparison::LessOrEqual, 1)?.1)],
            Op::In { negated: own } if *own != negated => {
                let mut placements =
                    operands.iter().map(|item| Placement::of(item, domain)).collect::<Option<Vec<_>>>()?;
                placements.sort_by(|a, b| a.least.partial_cmp(&b.least).unwrap_or(std::cmp::Ordering::Equal));
                let lows = std::iter::once(Bound::Unbounded)
                    .chain(placements.iter().map(|placement| placement.range(Comparison::Greater).0));
                lows.zip(
                    placements.iter().map(|placement| placement.range(Comparison::Less).1).chain([Bound::Unbounded]),
                )
                .collect()
            }
            Op::In { .. } => (0..operands.len())
                .filter(|&at| operands[at] != Expr::null())
                .map(|at| range(Comparison::Equal, at))
                .collect::<Option<_>>()?,
            // Writers disagree on whether a NULL struct counts among the NULLs of its fields.
            Op::Is { test: Test::Null, negated: own } if !is_member => {
                (null, nan) = (*own == negated, *own != negated);
                if null { Vec::new() } else { vec![(Bound::Unbounded, Bound::Unbounded)] }
            }
            Op::Like { negated: own, ignore_case: false } if *own == negated && domain == Domain::Text => {
                vec![prefix_range(operands)?]
            }
            _ => return None,
        };
        nan |= ranges.iter().any(|(_, high)| *high == Bound::Unbounded);
        Some(Wanted { column: name, domain, ranges, null, nan: nan && matches!(domain, Domain::Float { .. }) })
    }
}

fn prefix_range(operands: &[Expr]) -> Option<Range> {
    let [pattern] = operands else { return None };
    let Literal::Text(pattern) = pattern.as_literal()? else { return None };
    let start = pattern.split(['%', '_', '\\', '[']).next()?.as_bytes().to_vec();
    let mut end = start.clone();
    // UTF-8 never has the byte 255, so this cannot overflow.
    *end.last_mut()? += 1;
    Some((Bound::Included(Key::Bytes(start)), Bound::Excluded(Key::Bytes(end))))
}

/// The value of a cast to a date or a timestamp, or of one with an interval added.
fn time_literal(expr: &Expr) -> Option<Literal> {
    match (expr.op(), expr.args()) {
        (Op::Literal(literal @ Literal::Typed(..)), _) => Some(literal.clone()),
        (Op::Cast { to, .. }, [operand]) if matches!(expr.ty(), Type::Date | Type::Timestamp) => {
            let Literal::Text(text) = operand.as_literal()? else { return None };
            Some(Literal::Typed(to.clone(), text.clone()))
        }
        (Op::Arithmetic(sign @ (Arithmetic::Add | Arithmetic::Subtract)), [time, interval]) => {
            let (Literal::Typed(ty, start), Op::Interval(unit)) = (time_literal(time)?, interval.op()) else {
                return None;
            };
            let (Literal::Text(count) | Literal::Number(count)) = interval.args()[0].as_literal()? else { return None };
            let ty = Type::parse(&ty);
            let amount = format!("{count} {unit}");
            let end = Value::Text(start.to_string()).converted(ty)?.shifted(&amount, *sign == Arithmetic::Add)?;
            // Engines disagree on an interval with no unit or with several, and on hours added to a date.
            let is_agreed = amount.split_whitespace().count() == 2 && end.converted(ty)? == end;
            is_agreed.then(|| Literal::Typed("timestamp".into(), end.to_string().into()))
        }
        _ => None,
    }
}

/// A literal among a column's values.
struct Placement {
    /// The least and the greatest stored value that an engine may take it for, or that it lies between.
    least: Key,
    greatest: Key,
    /// It lies strictly between the two, and every engine says so.
    between: bool,
}

impl Placement {
    fn exactly(key: Key) -> Self {
        Self { least: key.clone(), greatest: key, between: false }
    }

    /// The value `numerator / denominator`. With `may_round`, an engine may take it for either neighbour.
    fn fraction(numerator: i128, denominator: i128, may_round: bool) -> Self {
        let floor = numerator.div_euclid(denominator);
        let is_inexact = numerator.rem_euclid(denominator) != 0;
        Self {
            least: Key::Whole(floor),
            greatest: Key::Whole(floor + i128::from(is_inexact)),
            between: is_inexact && !may_round,
        }
    }

    fn of(expr: &Expr, domain: Domain) -> Option<Self> {
        Some(match (&time_literal(expr).or_else(|| expr.constant_value())?, domain) {
            (Literal::Boolean(value), Domain::Boolean) => Self::exactly(Key::Whole(i128::from(*value))),
            (Literal::Text(text), Domain::Text) => Self::exactly(Key::Bytes(text.as_bytes().to_vec())),
            (Literal::Text(text), Domain::Time { unit, .. }) => Self::of_time("timestamp", text, unit)?,
            (Literal::Typed(name, text), Domain::Time { unit, .. }) => Self::of_time(name, text, unit)?,
            (Literal::Number(digits) | Literal::Text(digits), Domain::Float { single }) => {
                let exact: f64 = digits.parse().ok().filter(|number: &f64| number.is_finite())?;
                let rounded = if single { f64::from(exact as f32) } else { exact };
                Self { least: Key::Float(exact.min(rounded)), greatest: Key::Float(exact.max(rounded)), between: false }
            }
            (literal @ (Literal::Number(digits) | Literal::Text(digits)), Domain::Number { scale, .. }) => {
                let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
                let numerator =
                    format!("{whole}{fraction}").parse::<i128>().ok()?.checked_mul(10_i128.checked_pow(scale)?)?;
                Self::fraction(
                    numerator,
                    10_i128.checked_pow(fraction.len() as u32)?,
                    matches!(literal, Literal::Text(_)),
                )
            }
            _ => return None,
        })
    }

    /// `unit` is in nanoseconds.
    fn of_time(type_name: &str, text: &str, unit: i128) -> Option<Self> {
        let at = |time: NaiveDateTime| {
            let time = time.and_utc();
            let nanos = i128::from(time.timestamp()) * 1_000_000_000 + i128::from(time.timestamp_subsec_nanos());
            Self::fraction(nanos, unit, true)
        };
        let ty = Type::parse(type_name);
        let name = type_name.to_lowercase();
        let zoned = DateTime::parse_from_str(&text.replacen('T', " ", 1), "%Y-%m-%d %H:%M:%S%.f%#z").ok();
        let (Some(zoned), Type::Timestamp | Type::ZonedTimestamp) = (zoned, ty) else {
            return Some(at(Value::Text(text.into()).converted(ty)?.as_time()?));
        };
        // Unless the type has a zone, some engines apply the offset and others drop it.
        let has_zone = name.contains("with time zone") || name.ends_with("tz");
        let utc = zoned.naive_utc();
        let other = if has_zone { zoned.naive_utc() } else { zoned.naive_local() };
        Some(Self { least: at(utc.min(other)).least, greatest: at(utc.max(other)).greatest, between: false })
    }

    fn range(&self, comparison: Comparison) -> Range {
        use Bound::{Excluded, Included, Unbounded};
        let least = self.least.clone();
        let greatest = self.greatest.clone();
        match comparison {
            Comparison::Less => (Unbounded, Excluded(greatest)),
            Comparison::Greater => (Excluded(least), Unbounded),
            Comparison::LessOrEqual => (Unbounded, Included(if self.between { least } else { greatest })),
            Comparison::GreaterOrEqual => (Included(if self.between { greatest } else { least }), Unbounded),
            Comparison::Equal => (self.range(Comparison::GreaterOrEqual).0, self.range(Comparison::LessOrEqual).1),
            Comparison::NotEqual => (Unbounded, Unbounded),
        }
    }
}

/// The stored value that a partition's text stands for.
pub fn partition_key(text: &str, domain: Domain) -> Option<Key> {
    let literal = match domain {
        Domain::Boolean => Literal::Boolean(text.to_lowercase().parse().ok()?),
        _ => Literal::Text(text.into()),
    };
    Placement::of(&Expr::literal(literal), domain)
        .filter(|placement| placement.least == placement.greatest)
        .map(|placement| placement.least)
}
