//! Counts the rows that leave each operator, on the user's own data.

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, anyhow, bail};
use rustc_hash::FxHashMap;

use super::database::{Allowance, Database, Failure, insert_statement};
use super::inserts::Inserts;
use super::results::Rows;
use super::schema::{Contender, Keeping, Schema, UsedColumn, UsedTable};
use super::setting::Setting;
use crate::catalog::{Family, Type, Value};
use crate::optimize::Trace;
use crate::plan::{Join, Operator, Plan};
use crate::source::Dialect;
use crate::sql::{self, TextLimits, embedded_column, embedded_name, identifier};
use crate::storage::{Data, is_long_number};

/// The tables of one query may together hold this many rows.
const MOST_LOADED_ROWS: u64 = 2_000_000;
const SHOWN_ROWS: usize = 10;

#[derive(Clone, Copy)]
pub enum Count {
    Rows(u128),
    /// It runs once for each outer row, so it has no one count.
    Correlated,
    TooSlow,
}

pub struct RowCounts {
    /// By the address of each node of the first and the last plan.
    counts: FxHashMap<usize, Count>,
    pub first_rows: Rows,
}

impl RowCounts {
    pub fn of(&self, node: &Plan) -> Option<Count> {
        self.counts.get(&node.address()).copied()
    }
}

pub fn count_rows(trace: &Trace, data: &Data, setting: &Setting) -> Result<RowCounts> {
    let Setting { dialect, inserts, deadline, .. } = *setting;
    let generated =
        sql::for_embedded(&trace.after, &trace.query.columns, dialect).map_err(|problem| anyhow!(problem.0))?;
    if !generated.needs.unknowns().is_empty() {
        bail!("we do not know what {} gives", crate::plan::and_list(generated.needs.unknowns()));
    }
    let query = Contender { plan: &trace.query.plan, columns: &trace.query.columns };
    let schema = Schema::of(&[query], Keeping::Nothing, dialect);
    for used in &schema.tables {
        let declared = setting.catalog.table(&used.table.path).map_or(usize::MAX, |table| table.columns.len());
        if let Some(pseudo) = used.columns.iter().find(|column| column.position >= declared) {
            bail!("we do not know what the engine puts in {}", pseudo.name);
        }
    }
    let stored_rows =
        schema.tables.iter().filter_map(|table| data.find(&table.table)).filter_map(|stored| stored.known_row_count());
    refuse_past_limit(stored_rows.sum())?;
    let mut database = Database::new(&schema, Allowance { deadline, ticks: u64::MAX })?;
    let loading = Instant::now();
    let mut loaded = 0;
    for table in &schema.tables {
        load(&database, table, data, inserts, &generated.needs.text_limits, &mut loaded)?;
    }
    database.execute("ANALYZE", &[])?;
    // Loading has a limit of its own, in rows.
    database.allowance.deadline = deadline.extended(loading.elapsed());
    database.provide(&generated.needs.helpers)?;
    let first_rows = Rows::result("", &trace.query.columns, database.first_rows(&generated.sql, SHOWN_ROWS)?);
    let mut counter = Counter { database: &database, dialect, definitions: Vec::new(), counts: FxHashMap::default() };
    // The last plan is the quicker to count, so it has the first claim on the time.
    counter.count(&trace.after)?;
    counter.count(&trace.query.plan)?;
    Ok(RowCounts { counts: counter.counts, first_rows })
}

fn refuse_past_limit(rows: u64) -> Result<()> {
    if rows > MOST_LOADED_ROWS {
        bail!(
            "its tables hold more than {MOST_LOADED_ROWS} rows, which is the limit; --data without --rows reads no rows"
        );
    }
    Ok(())
}

fn load(
    database: &Database,
    table: &UsedTable,
    data: &Data,
    inserts: &Inserts,
    limits: &TextLimits,
    loaded: &mut u64,
) -> Result<()> {
    let statement = insert_statement(table);
    let limited: Vec<usize> =
        (0..table.columns.len()).filter(|&at| limits.apply_to(&table.table, table.columns[at].position)).collect();
    let has_char = table.columns.iter().any(|column| matches!(column.ty, Type::Char { .. }));
    let mut add = |row: &[Value]| {
        *loaded += 1;
        refuse_past_limit(*loaded)?;
        let unpadded: Vec<Value>;
        let row = if has_char {
            unpadded = table.columns.iter().zip(row).map(|(column, value)| column.stored(value)).collect();
            &unpadded
        } else {
            row
        };
        for &at in &limited {
            if let Value::Text(text) = &row[at]
                && let Some(objection) = limits.objection(text)
            {
                bail!(objection);
            }
        }
        Ok(database.execute(&statement, row)?)
    };
    match (data.find(&table.table), inserts.rows(table, database.schema.dialect).map_err(|problem| anyhow!(problem))?) {
        (Some(stored), _) => {
            // SQLite has no times and no booleans, and compares what is stored.
            let is_as_stored = |ty: Type| {
                database.schema.dialect == Dialect::Sqlite
                    && stored.is_in_sqlite()
                    && matches!(ty.family(), Some(Family::Time | Family::Boolean))
            };
            let read_as = |ty| if is_as_stored(ty) { Type::Unknown } else { ty };
            let columns: Vec<_> =
                table.columns.iter().map(|column| (column.name.clone(), read_as(column.ty))).collect();
            stored.read_rows(&columns, &mut |row| {
                if stored.has_guessed_types() {
                    for (column, value) in table.columns.iter().zip(row) {
                        check_use(database.schema, column, value, stored.path())?;
                    }
                }
                add(row)
            })?;
        }
        (None, Some(rows)) => rows.iter().try_for_each(|row| add(row))?,
        (None, None) if table.table.declared && !inserts.is_empty() => {}
        (None, None) => {
            bail!("there are no rows for {}; give --data, or INSERT them ahead of the query", table.table.name())
        }
    }
    // Without an index, SQLite runs a semi join as a nested loop.
    let name = embedded_name(&table.table);
    for column in table.columns.iter().filter(|column| database.schema.groups[column.group].is_joined) {
        let index = identifier(&crate::catalog::Name::new(&format!("{name} {}", column.position)));
        database.execute(
            &format!(
                "CREATE INDEX {index} ON {name} ({})",
                identifier(&embedded_column(&table.table, column.position))
            ),
            &[],
        )?;
    }
    Ok(())
}

/// A column of amounts or dates in a form that we do not read is taken for text, and SQLite would sum it anyway.
fn check_use(schema: &Schema, column: &UsedColumn, value: &Value, path: &Path) -> Result<()> {
    for used_as in schema.groups[column.group].types.iter().filter(|ty| ty.family() != column.ty.family()) {
        let wanted = match used_as.family() {
            Some(Family::Number) if column.ty == Type::Text && value.converted(Type::Float).is_none() => {
                "a number such as 1200.5"
            }
            Some(Family::Number) if column.ty == Type::Text && is_long_number(&value.to_string()) => {
                "a number of at most 15 digits; compare a longer one as text, in quotes"
            }
            Some(Family::Time) if value.converted(Type::Timestamp).is_none() => "a date such as 2024-01-31",
            _ => continue,
        };
        bail!("{} has `{value}` in the column {}, where the query needs {wanted}", path.display(), column.name);
    }
    Ok(())
}

struct Counter<'a> {
    database: &'a Database<'a>,
    dialect: Dialect,
    /// The `With` nodes above the current one.
    definitions: Vec<Plan>,
    counts: FxHashMap<usize, Count>,
}

impl Counter<'_> {
    fn count(&mut self, node: &Plan) -> Result<Count> {
        if let Some(known) = self.counts.get(&node.address()) {
            return Ok(*known);
        }
        let depth = self.definitions.len();
        if matches!(node.operator(), Operator::With(_)) {
            self.definitions.push(node.clone());
        }
        let below = node.children().map(|child| self.count(child)).collect::<Result<Vec<Count>>>()?;
        self.definitions.truncate(depth);
        let count = match (node.operator(), below.as_slice()) {
            _ if !node.outer_columns().is_empty() => Count::Correlated,
            (Operator::Join(join), [Count::Rows(left), Count::Rows(right)]) if Join::is_cross(join) => {
                Count::Rows(left.saturating_mul(*right))
            }
            (Operator::Project(_) | Operator::Sort(_) | Operator::Window(_) | Operator::RowId(_), [input, ..]) => {
                *input
            }
            _ => self.run(node)?,
        };
        self.counts.insert(node.address(), count);
        Ok(count)
    }

    fn run(&self, node: &Plan) -> Result<Count> {
        let whole =
            self.definitions.iter().rfold(node.clone(), |body, with| with.with_side(crate::plan::Side::Right, body));
        let Ok(generated) = sql::for_embedded(&whole, &[], self.dialect) else {
            return Ok(Count::Correlated);
        };
        self.database.provide(&generated.needs.helpers)?;
        match self.database.run(&format!("SELECT count(*) FROM ({})", generated.sql)) {
            Ok(rows) => Ok(Count::Rows(rows[0][0].as_number().unwrap_or_default() as u128)),
            Err(Failure::OutOfTime) => Ok(Count::TooSlow),
            Err(failure) => Err(failure.into()),
        }
    }
}
