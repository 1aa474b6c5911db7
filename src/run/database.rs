//! An in-memory SQLite with a query's tables. The columns have no type, so SQLite converts nothing by itself.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, params_from_iter};

use super::Row;
use super::schema::{Dataset, Schema, UsedTable};
use crate::catalog::Value;
use crate::sql::{embedded_name, identifier};

/// A result with more rows than this is not compared.
const MOST_RESULT_ROWS: usize = 100_000;

#[derive(Clone, Debug, PartialEq)]
pub enum Failure {
    /// SQLite does not accept the statement.
    Unrunnable(String),
    /// These rows make it raise an error.
    Raised(String),
    TooSlow,
    /// These rows leave it a choice, as a tie under LIMIT does.
    Tie,
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Failure::Unrunnable(cause) => write!(f, "SQLite cannot run it: {cause}"),
            Failure::Raised(cause) => write!(f, "it raises an error: {cause}"),
            Failure::TooSlow => f.write_str("it runs past the time limit"),
            Failure::Tie => f.write_str("rows tie under a LIMIT or a window, so the result is not fixed"),
        }
    }
}

fn unrunnable(error: rusqlite::Error) -> Failure {
    Failure::Unrunnable(match error {
        rusqlite::Error::SqlInputError { msg, .. } => msg,
        other => other.to_string(),
    })
}

pub struct Database<'a> {
    connection: Connection,
    pub schema: &'a Schema,
    time_limit: Duration,
    deadline: Arc<Mutex<Option<Instant>>>,
    tie: Arc<AtomicBool>,
}

impl<'a> Database<'a> {
    pub fn new(schema: &'a Schema, time_limit: Duration) -> Result<Self, Failure> {
        let deadline = Arc::new(Mutex::new(None::<Instant>));
        let tie = Arc::new(AtomicBool::new(false));
        let open = || -> rusqlite::Result<Connection> {
            let mut connection = Connection::open_in_memory()?;
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
            connection.set_prepared_statement_cache_capacity(512);
            super::functions::register(&mut connection, Arc::clone(&tie))?;
            let deadline = Arc::clone(&deadline);
            let is_late = move || deadline.lock().is_ok_and(|deadline| deadline.is_some_and(|at| Instant::now() > at));
            connection.progress_handler(20_000, Some(is_late))?;
            connection.execute_batch(
                "PRAGMA case_sensitive_like = ON; PRAGMA temp_store = MEMORY; PRAGMA journal_mode = OFF",
            )?;
            for table in &schema.tables {
                let names = table.all_names().iter().map(identifier).collect::<Vec<_>>().join(", ");
                connection.execute_batch(&format!("CREATE TABLE {} ({names})", embedded_name(&table.table)))?;
            }
            Ok(connection)
        };
        Ok(Self { connection: open().map_err(unrunnable)?, schema, time_limit, deadline, tie })
    }

    /// Replaces the rows of every table.
    pub fn load(&self, dataset: &Dataset) -> Result<(), Failure> {
        for (table, rows) in self.schema.tables.iter().zip(dataset) {
            self.execute(&format!("DELETE FROM {}", embedded_name(&table.table)), &[])?;
            let statement = insert_statement(table);
            rows.iter().try_for_each(|row| self.execute(&statement, row))?;
        }
        Ok(())
    }

    pub fn execute(&self, sql: &str, parameters: &[Value]) -> Result<(), Failure> {
        let mut statement = self.connection.prepare_cached(sql).map_err(unrunnable)?;
        statement.execute(params_from_iter(parameters)).map(drop).map_err(unrunnable)
    }

    pub fn run(&self, sql: &str) -> Result<Vec<Row>, Failure> {
        let rows = self.first_rows(sql, MOST_RESULT_ROWS + 1)?;
        if rows.len() > MOST_RESULT_ROWS { Err(Failure::TooSlow) } else { Ok(rows) }
    }

    pub fn first_rows(&self, sql: &str, most: usize) -> Result<Vec<Row>, Failure> {
        let mut statement = self.connection.prepare_cached(sql).map_err(unrunnable)?;
        let width = statement.column_count();
        self.tie.store(false, Ordering::Relaxed);
        self.set_deadline(Some(Instant::now() + self.time_limit));
        let rows = statement.query_map([], |row| (0..width).map(|at| row.get(at)).collect());
        let rows = rows.and_then(|rows| rows.take(most).collect::<rusqlite::Result<Vec<Row>>>());
        self.set_deadline(None);
        match rows {
            Ok(_) if self.tie.load(Ordering::Relaxed) => Err(Failure::Tie),
            Ok(rows) => Ok(rows),
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::OperationInterrupted) => Err(Failure::TooSlow),
            Err(error) => Err(Failure::Raised(error.to_string())),
        }
    }

    fn set_deadline(&self, at: Option<Instant>) {
        if let Ok(mut deadline) = self.deadline.lock() {
            *deadline = at;
        }
    }
}

pub fn insert_statement(table: &UsedTable) -> String {
    let name = embedded_name(&table.table);
    if table.columns.is_empty() {
        return format!("INSERT INTO {name} DEFAULT VALUES");
    }
    let columns: Vec<String> = table.columns.iter().map(|column| identifier(&column.name)).collect();
    format!("INSERT INTO {name} ({}) VALUES ({})", columns.join(", "), vec!["?"; columns.len()].join(", "))
}
