//! Small random databases, whose values come from around the query's literals. The same seed gives the same rows.

use fastrand::Rng;

use super::schema::{Dataset, Schema, UsedColumn};
use super::usage::Group;
use super::values::{fitted, plain};
use crate::catalog::{Family, Type, Value};

/// A value for a group of columns, which each column takes in its own type.
#[derive(Clone)]
enum Pick {
    /// The nth plain value: 1, 'a', 2024-01-01.
    Plain(i64),
    Literal(Value),
}

/// The rows may break the schema's constraints.
pub fn dataset(schema: &Schema, seed: u64) -> Dataset {
    let mut rng = Rng::with_seed(seed);
    let null_percent = [0, 15, 30][rng.usize(..3)];
    let mut pools: Vec<Option<Vec<Pick>>> = vec![None; schema.groups.len()];
    // A join of many tables has a great many rows unless each has few.
    let most_rows = if schema.tables.len() > 5 { 2 } else { 5 };
    let mut tables = Vec::new();
    for table in &schema.tables {
        let count = if table.is_read { [0, 1, 2, 2, 3, 3, 4, 5][rng.usize(..8)].min(most_rows) } else { 0 };
        let mut rows: Vec<Vec<Value>> = Vec::new();
        for _ in 0..count {
            let mut value = |column: &UsedColumn| {
                let group = &schema.groups[column.group];
                let pool = pools[column.group].get_or_insert_with(|| pool(group, &mut rng));
                if !column.not_null && rng.u8(..100) < null_percent {
                    return Value::Null;
                }
                match &pool[rng.usize(..pool.len())] {
                    Pick::Literal(value) => fitted(value, column.ty).unwrap_or_else(|| plain(column.ty, 1)),
                    Pick::Plain(n) => varied(group, column.ty, *n, &mut rng),
                }
            };
            let fresh: Vec<Value> = table.columns.iter().map(&mut value).collect();
            rows.push(match rows.last() {
                Some(last) if rng.u8(..8) == 0 => last.clone(),
                _ => fresh,
            });
        }
        tables.push(rows);
    }
    tables
}

fn pool(group: &Group, rng: &mut Rng) -> Vec<Pick> {
    let size = rng.usize(2..=4);
    let pick = |_| {
        let literals = match rng.u8(..10) {
            0..4 => group.passing.as_slice(),
            4..7 => &group.near,
            _ => &[],
        };
        let n = [1, 1, 2, 2, 3, 0, 1, 2, 3, -1, 7, 20][rng.usize(..12)];
        rng.choice(literals).map_or(Pick::Plain(n), |value| Pick::Literal(value.clone()))
    };
    (0..size).map(pick).collect()
}

/// A plain value, or at times one that a careless rewrite confuses with it.
fn varied(group: &Group, ty: Type, n: i64, rng: &mut Rng) -> Value {
    let meets = |family| group.types.iter().any(|other| other.family() == Some(family));
    let value = plain(ty, n);
    let variant = match ty.family() {
        // Text that is compared with numbers must hold numbers, and can spell one in two ways.
        Some(Family::Text) if meets(Family::Number) => Value::Text(format!("{}{}", ["0", ""][rng.usize(..2)], n.abs())),
        Some(Family::Text) if meets(Family::Time) => plain(Type::Date, n),
        _ if rng.u8(..6) > 0 => return value,
        Some(Family::Text) if n == 0 => Value::Text(String::new()),
        Some(Family::Text) => Value::Text(value.to_string().to_uppercase()),
        Some(Family::Time) => value.shifted("12 hours", true).unwrap_or(Value::Null),
        Some(Family::Number) if !matches!(ty, Type::Integer { .. }) => Value::Real(n as f64 + 0.5),
        _ => return value,
    };
    fitted(&variant, ty).unwrap_or(value)
}
