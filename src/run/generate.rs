//! Small databases on which a query is likely to return rows. The same seed gives the same rows.

use fastrand::Rng;

use super::schema::{Dataset, Literals, Schema, UsedColumn, UsedTable};
use crate::catalog::{Family, Type, Value};

/// A value for a group of columns, which each column takes in its own type.
#[derive(Clone)]
enum Pick {
    /// The nth plain value: 1, 'a', 2024-01-01.
    Plain(i64),
    Literal(Value),
}

pub fn dataset(schema: &Schema, seed: u64) -> Dataset {
    let mut rng = Rng::with_seed(seed);
    // A query with many conditions returns a row only if nearly every value is chosen to pass.
    let aims_to_pass = rng.u8(..3) == 0;
    let null_percent = if aims_to_pass { [0, 0, 8][rng.usize(..3)] } else { [0, 15, 30][rng.usize(..3)] };
    let mut pools: Vec<Option<Vec<Pick>>> = vec![None; schema.literals.len()];
    let mut tables = Vec::new();
    for table in &schema.tables {
        let wanted = if aims_to_pass { rng.usize(2..=5) } else { [0, 1, 2, 2, 3, 3, 4, 5][rng.usize(..8)] };
        let mut rows: Vec<Vec<Value>> = Vec::new();
        for _ in 0..wanted * 2 {
            let mut value = |column: &UsedColumn| {
                let literals = &schema.literals[column.group];
                let pool = pools[column.group].get_or_insert_with(|| pool(literals, aims_to_pass, &mut rng));
                if !column.not_null && rng.u8(..100) < null_percent {
                    return Value::Null;
                }
                match &pool[rng.usize(..pool.len())] {
                    Pick::Literal(value) => fitted(value, column.ty).unwrap_or_else(|| plain(column.ty, 1)),
                    Pick::Plain(n) => spelled_for(literals, column.ty, *n, &mut rng),
                }
            };
            let fresh: Vec<Value> = table.columns.iter().map(&mut value).collect();
            let row = match rows.last() {
                Some(last) if rng.u8(..8) == 0 => last.clone(),
                _ => fresh,
            };
            if rows.len() < wanted && table.admits(&rows, &row) {
                rows.push(row);
            }
        }
        tables.push(rows);
    }
    tables
}

/// A database with a few more rows in each table than `rows`, for a LIMIT or a count to act on.
/// About half of the columns get values that seldom tie.
pub fn large_dataset(schema: &Schema, seed: u64, rows: usize) -> Dataset {
    let mut rng = Rng::with_seed(seed);
    let pools: Vec<(Vec<Pick>, bool)> =
        schema.literals.iter().map(|literals| (pool(literals, rng.bool(), &mut rng), rng.bool())).collect();
    let table = |table: &UsedTable| {
        let mut kept: Vec<Vec<Value>> = Vec::new();
        for _ in 0..rows + rng.usize(1..=rows) {
            let mut value = |column: &UsedColumn| {
                let (pool, is_spread) = &pools[column.group];
                match &pool[rng.usize(..pool.len())] {
                    _ if *is_spread && rng.usize(..rows) > 1 => {
                        let width = if schema.literals[column.group].is_joined { 1 } else { 6 } * rows as i64;
                        plain(column.ty, rng.i64(-width..width))
                    }
                    Pick::Literal(value) => fitted(value, column.ty).unwrap_or_else(|| plain(column.ty, 1)),
                    Pick::Plain(n) => plain(column.ty, *n),
                }
            };
            let row: Vec<Value> = table.columns.iter().map(&mut value).collect();
            if table.admits(&kept, &row) {
                kept.push(row);
            }
        }
        kept
    };
    schema.tables.iter().map(table).collect()
}

fn pool(literals: &Literals, aims_to_pass: bool, rng: &mut Rng) -> Vec<Pick> {
    let size = if aims_to_pass { rng.usize(1..=2) } else { rng.usize(2..=4) };
    let pick = |_| {
        let list = match rng.u8(..10) {
            _ if aims_to_pass => &literals.passing,
            0..4 => &literals.passing,
            4..7 => &literals.near,
            _ => &Vec::new(),
        };
        let n = [1, 1, 2, 2, 3, 0, 1, 2, 3, 4, 7, 20][rng.usize(..if aims_to_pass { 5 } else { 12 })];
        rng.choice(list).map_or(Pick::Plain(n), |value| Pick::Literal(value.clone()))
    };
    (0..size).map(pick).collect()
}

/// Text that is compared with numbers must hold numbers, and can spell one in two ways.
fn spelled_for(literals: &Literals, ty: Type, n: i64, rng: &mut Rng) -> Value {
    let meets =
        |family| ty.family() == Some(Family::Text) && literals.types.iter().any(|other| other.family() == Some(family));
    if meets(Family::Number) {
        Value::Text(format!("{}{n}", if rng.bool() { "0" } else { "" }))
    } else if meets(Family::Time) {
        plain(Type::Date, n)
    } else {
        plain(ty, n)
    }
}

/// The nth of a run of distinct values of a type.
pub fn plain(ty: Type, n: i64) -> Value {
    let value = match ty.family() {
        Some(Family::Boolean) => Value::Integer(n % 2),
        Some(Family::Text) => Value::Text(char::from(b'a' + (n + 25).rem_euclid(26) as u8).to_string()),
        Some(Family::Time) => Value::time(chrono::NaiveDateTime::default() + chrono::TimeDelta::days(19_722 + n)),
        _ => Value::Integer(n),
    };
    fitted(&value, ty).unwrap_or(Value::Integer(0))
}

/// The value in a column of this type, if the column can hold it.
fn fitted(value: &Value, ty: Type) -> Option<Value> {
    let value = value.converted(ty).filter(|value| *value != Value::Null)?;
    let size = value.as_number().unwrap_or_default().abs();
    let fits = match ty {
        Type::Integer { bytes } => size < 2_f64.powi(i32::from(bytes.min(7)) * 8 - 1),
        Type::Decimal { precision, scale } => size < 10_f64.powi(i32::from(precision) - i32::from(scale)),
        Type::Char { length } => value.to_string().chars().count() <= usize::from(length),
        _ => true,
    };
    if fits { Some(value) } else { None }
}
