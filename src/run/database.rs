//! An in-memory SQLite with a query's tables. The columns have no type, so SQLite converts nothing by itself.

use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, params_from_iter};
use rustc_hash::FxHashSet;

use super::Row;
use super::deadline::Deadline;
use super::schema::{Dataset, Schema, UsedTable};
use crate::catalog::Value;
use crate::sql::{Helper, embedded_column, embedded_name, identifier, ignores_case};

/// A result with more rows than this is not compared.
const MOST_RESULT_ROWS: usize = 20_000;
/// SQLite reports its progress after this many of its instructions.
const INSTRUCTIONS_IN_A_TICK: i32 = 10_000;

#[derive(Clone, Debug, PartialEq)]
pub enum Failure {
    /// SQLite does not accept the statement.
    Unrunnable(String),
    /// These rows make it raise an error.
    Raised(String),
    /// These rows make it do more work than one run is allowed.
    TooLarge,
    OutOfTime,
    /// These rows leave it a choice, as a tie under LIMIT does.
    Tie,
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Failure::Unrunnable(cause) => write!(f, "SQLite cannot run it: {cause}"),
            Failure::Raised(cause) => write!(f, "it raises an error: {cause}"),
            Failure::TooLarge => f.write_str("it takes too much work, even on a few rows"),
            Failure::OutOfTime => f.write_str("it runs past the time limit, which --time-limit sets"),
            Failure::Tie => f.write_str("rows tie under a LIMIT or a window, so the result is not fixed"),
        }
    }
}

impl std::error::Error for Failure {}

fn unrunnable(error: rusqlite::Error) -> Failure {
    Failure::Unrunnable(match error {
        rusqlite::Error::SqlInputError { msg, .. } => msg,
        other => other.to_string(),
    })
}

/// What the statement that is running may still spend.
#[derive(Clone, Copy)]
pub struct Allowance {
    pub deadline: Deadline,
    /// Counting work and not time makes a search go the same way on every machine.
    pub ticks: u64,
}

pub struct Database<'a> {
    connection: Connection,
    pub schema: &'a Schema,
    /// For each run.
    pub allowance: Allowance,
    left: Arc<Mutex<Option<Allowance>>>,
    tie: Arc<AtomicBool>,
    helpers: RefCell<FxHashSet<Helper>>,
    /// For each table: its DELETE and its INSERT.
    statements: Vec<[String; 2]>,
}

impl<'a> Database<'a> {
    pub fn new(schema: &'a Schema, allowance: Allowance) -> Result<Self, Failure> {
        let left = Arc::new(Mutex::new(None::<Allowance>));
        let tie = Arc::new(AtomicBool::new(false));
        let open = || -> rusqlite::Result<Connection> {
            let mut connection = Connection::open_in_memory()?;
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
            connection.set_prepared_statement_cache_capacity(512);
            super::functions::register(&connection, Arc::clone(&tie))?;
            let left = Arc::clone(&left);
            let must_stop = move || match left.lock().as_deref_mut() {
                Ok(Some(left)) => {
                    left.ticks = left.ticks.saturating_sub(1);
                    left.ticks == 0 || left.deadline.has_passed()
                }
                _ => false,
            };
            connection.progress_handler(INSTRUCTIONS_IN_A_TICK, Some(must_stop))?;
            connection.execute_batch(
                "PRAGMA case_sensitive_like = ON; PRAGMA temp_store = MEMORY; PRAGMA journal_mode = OFF; BEGIN",
            )?;
            for table in schema.tables.iter().filter(|table| table.is_read) {
                connection.execute_batch(&create_statement(schema, table))?;
            }
            Ok(connection)
        };
        let statements =
            |table: &UsedTable| [format!("DELETE FROM {}", embedded_name(&table.table)), insert_statement(table)];
        Ok(Self {
            connection: open().map_err(unrunnable)?,
            schema,
            allowance,
            left,
            tie,
            helpers: RefCell::default(),
            statements: schema.tables.iter().map(statements).collect(),
        })
    }

    /// Lets SQL call these.
    pub fn provide(&self, helpers: &[Helper]) -> Result<(), Failure> {
        for &helper in helpers {
            if self.helpers.borrow_mut().insert(helper) {
                super::functions::register_helper(&self.connection, helper).map_err(unrunnable)?;
            }
        }
        Ok(())
    }

    /// Replaces the rows of every table.
    pub fn load(&self, dataset: &Dataset) -> Result<(), Failure> {
        for ((table, rows), [delete, insert]) in self.schema.tables.iter().zip(dataset).zip(&self.statements) {
            if table.is_read {
                self.execute(delete, &[])?;
                rows.iter().try_for_each(|row| self.execute(insert, row))?;
            }
        }
        Ok(())
    }

    pub fn execute(&self, sql: &str, parameters: &[Value]) -> Result<(), Failure> {
        let mut statement = self.connection.prepare_cached(sql).map_err(unrunnable)?;
        statement.execute(params_from_iter(parameters)).map(drop).map_err(unrunnable)
    }

    pub fn run(&self, sql: &str) -> Result<Vec<Row>, Failure> {
        let rows = self.first_rows(sql, MOST_RESULT_ROWS + 1)?;
        if rows.len() > MOST_RESULT_ROWS { Err(Failure::TooLarge) } else { Ok(rows) }
    }

    pub fn first_rows(&self, sql: &str, most: usize) -> Result<Vec<Row>, Failure> {
        let deadline = self.allowance.deadline;
        if deadline.has_passed() {
            return Err(Failure::OutOfTime);
        }
        let mut statement = self.connection.prepare_cached(sql).map_err(unrunnable)?;
        let width = statement.column_count();
        self.tie.store(false, Ordering::Relaxed);
        self.set_left(Some(self.allowance));
        let rows = statement.query_map([], |row| (0..width).map(|at| row.get(at)).collect());
        let rows = rows.and_then(|rows| rows.take(most).collect::<rusqlite::Result<Vec<Row>>>());
        self.set_left(None);
        match rows {
            Ok(_) if self.tie.load(Ordering::Relaxed) => Err(Failure::Tie),
            Ok(rows) => Ok(rows),
            Err(error) if error.sqlite_error_code() != Some(ErrorCode::OperationInterrupted) => {
                Err(Failure::Raised(error.to_string()))
            }
            Err(_) if deadline.has_passed() => Err(Failure::OutOfTime),
            Err(_) => Err(Failure::TooLarge),
        }
    }

    fn set_left(&self, allowance: Option<Allowance>) {
        if let Ok(mut left) = self.left.lock() {
            *left = allowance;
        }
    }
}

/// It has the unread columns too, since a step may pass them along before they are pruned.
fn create_statement(schema: &Schema, used: &UsedTable) -> String {
    let table = &used.table;
    let column = |position: usize| {
        let is_loose = ignores_case(table.columns[position].ty, schema.dialect) == Some(true);
        identifier(&embedded_column(table, position)) + if is_loose { " COLLATE NOCASE" } else { "" }
    };
    let columns: Vec<String> = (0..table.columns.len()).map(column).collect();
    format!("CREATE TABLE {} ({})", embedded_name(table), columns.join(", "))
}

pub fn insert_statement(table: &UsedTable) -> String {
    let name = embedded_name(&table.table);
    if table.columns.is_empty() {
        return format!("INSERT INTO {name} DEFAULT VALUES");
    }
    let columns: Vec<String> =
        table.columns.iter().map(|column| identifier(&embedded_column(&table.table, column.position))).collect();
    format!("INSERT INTO {name} ({}) VALUES ({})", columns.join(", "), vec!["?"; columns.len()].join(", "))
}
