//! Makes a forbidden move anyway, and searches for rows on which it changes the result.

use std::time::Duration;

use super::database::{Database, Failure};
use super::results::{Runnable, same_rows, shrink};
use super::schema::{Dataset, Schema, UsedTable};
use super::{Difference, Inserts, Row, generate};
use crate::catalog::{Type, Value};
use crate::plan::print::quote_string;
use crate::plan::{Conjunct, Expr, Operator, Plan, Query, and_list};
use crate::source::Dialect;
use crate::sql::{identifier, table_path};

const TIME_LIMIT: Duration = Duration::from_secs(1);
const DATABASES: u64 = 1_500;
/// Tried after those, for each number of rows that the query names.
const LARGE_DATABASES: u64 = 60;

pub enum Search {
    Found(Box<Counterexample>),
    NotFound { databases: usize },
    NotRun(String),
}

pub struct Counterexample {
    pub difference: Difference,
    /// The scripts that make its tables on another database.
    pub creates: String,
    pub inserts: String,
    pub wrong: Plan,
}

pub fn find_counterexample(query: &Query, wrong: Plan, dialect: Dialect, inserts: &Inserts) -> Search {
    search(query, wrong, dialect, inserts).unwrap_or_else(Search::NotRun)
}

fn search(query: &Query, wrong: Plan, dialect: Dialect, inserts: &Inserts) -> Result<Search, String> {
    let both_ways = |dialect| -> Result<_, String> {
        Ok((Runnable::new(&query.plan, &query.columns, dialect)?, Runnable::new(&wrong, &query.columns, dialect)?))
    };
    let (right_way, wrong_way) = both_ways(dialect)?;
    // With no dialect known, the rows must not hang on what 1 / 2 is or where NULLs sort. DuckDB differs in both.
    let other_reading = (dialect == Dialect::Generic).then(|| both_ways(Dialect::DuckDb)).transpose()?;
    if !right_way.query.stand_ins.is_empty() {
        return Err(format!("we do not know what {} gives", and_list(&right_way.query.stand_ins)));
    }
    let schema = Schema::of(query);
    let database = Database::new(&schema, TIME_LIMIT).map_err(|failure| failure.to_string())?;
    let differing = |dataset: &Dataset| -> Result<Option<[Vec<Row>; 2]>, Failure> {
        database.load(dataset)?;
        let readings = other_reading.iter().map(|(right, wrong)| (right, wrong));
        for (right, wrong) in std::iter::once((&right_way, &wrong_way)).chain(readings) {
            if same_rows(&database.run(&right.query.sql)?, &database.run(&wrong.query.sql)?) {
                return Ok(None);
            }
        }
        Ok(Some([right_way.fixed_result(&database)?, wrong_way.fixed_result(&database)?]))
    };
    let mut databases = 0;
    let generated = (0..DATABASES).map(|seed| generate::dataset(&schema, seed));
    let large = row_counts_named(query).into_iter().flat_map(|rows| (0..LARGE_DATABASES).map(move |seed| (seed, rows)));
    let large = large.map(|(seed, rows)| generate::large_dataset(&schema, seed, rows));
    for dataset in inserts.dataset(&schema).ok().flatten().into_iter().chain(generated).chain(large) {
        match differing(&dataset) {
            Ok(Some(_)) => {
                let differs = |dataset: &Dataset| matches!(differing(dataset), Ok(Some(_)));
                let small = shrink(without_needless_nulls(&schema, shrink(dataset, differs), differs), differs);
                let Ok(Some(results)) = differing(&small) else { continue };
                let tables = || schema.tables.iter().zip(&small);
                return Ok(Search::Found(Box::new(Counterexample {
                    difference: Difference::new(&schema, &small, &query.columns, results),
                    creates: tables().map(|(table, _)| create_script(table)).collect(),
                    inserts: tables().map(|(table, rows)| insert_script(table, rows)).collect(),
                    wrong,
                })));
            }
            Ok(None) => databases += 1,
            Err(Failure::TooSlow) if databases > 0 => break,
            Err(failure @ (Failure::Unrunnable(_) | Failure::TooSlow)) => return Err(failure.to_string()),
            Err(Failure::Raised(_) | Failure::Tie) => {}
        }
    }
    Ok(Search::NotFound { databases })
}

/// The numbers in LIMIT, and those that a rank or a count is compared with, that small databases do not reach.
fn row_counts_named(query: &Query) -> Vec<usize> {
    let number = |expr: &Expr| expr.text().parse::<usize>().ok();
    let mut counts = Vec::new();
    for node in query.plan.nodes() {
        if let Operator::Limit(limit) = node.operator() {
            counts.push(limit.count.iter().chain(&limit.offset).filter_map(number).fold(0, usize::saturating_add));
        }
        let is_on_count = |test: &&Conjunct| test.columns().iter().any(|column| column.ty == Type::BIGINT);
        counts.extend(node.conjuncts().filter(is_on_count).flat_map(|test| test.expr.args()).filter_map(number));
    }
    counts.retain(|count| (4..=100).contains(count));
    counts.sort_unstable();
    counts.dedup();
    counts.truncate(3);
    counts
}

/// A NULL that plays no part misleads the reader, and databases differ in where they sort it.
fn without_needless_nulls(schema: &Schema, mut dataset: Dataset, differs: impl Fn(&Dataset) -> bool) -> Dataset {
    for (at, table) in schema.tables.iter().enumerate() {
        for (row, column) in (0..dataset[at].len()).flat_map(|row| (0..table.columns.len()).map(move |at| (row, at))) {
            let with_value = |n: i64| {
                let mut changed = dataset.clone();
                changed[at][row][column] = generate::plain(table.columns[column].ty, n);
                let mut others = changed[at].clone();
                let own = others.remove(row);
                (table.admits(&others, &own) && differs(&changed)).then_some(changed)
            };
            if dataset[at][row][column] == Value::Null {
                dataset = [9, 0, 25].into_iter().find_map(with_value).unwrap_or(dataset);
            }
        }
    }
    dataset
}

/// A column of a script: its name, its type, and its place in the rows if the query reads it.
struct ScriptColumn {
    name: String,
    ty: Type,
    not_null: bool,
    read_at: Option<usize>,
}

fn script_columns(table: &UsedTable) -> Vec<ScriptColumn> {
    let column = |(position, declared): (usize, &crate::catalog::ColumnDefinition)| {
        let read_at = table.columns.iter().position(|used| used.position == position);
        let (name, ty) =
            read_at.map_or((&declared.name, declared.ty), |at| (&table.columns[at].name, table.columns[at].ty));
        let name = if name.as_str() == "*" { crate::sql::sqlite::REST_COLUMN.into() } else { identifier(name) };
        ScriptColumn { name, ty: if ty.is_nameable() { ty } else { Type::INT }, not_null: declared.not_null, read_at }
    };
    table.table.columns.iter().enumerate().map(column).collect()
}

fn create_script(table: &UsedTable) -> String {
    let columns = script_columns(table);
    let definitions = columns
        .iter()
        .map(|column| format!("{} {}{}", column.name, column.ty, if column.not_null { " NOT NULL" } else { "" }));
    let key = |key: &Vec<usize>| {
        format!("UNIQUE ({})", key.iter().map(|&at| columns[at].name.as_str()).collect::<Vec<_>>().join(", "))
    };
    let parts: Vec<String> = definitions.chain(table.table.keys.iter().map(key)).collect();
    format!("CREATE TABLE {} ({});\n", table_path(&table.table.path), parts.join(", "))
}

fn insert_script(table: &UsedTable, rows: &[Row]) -> String {
    let all = script_columns(table);
    let mut columns: Vec<&ScriptColumn> =
        all.iter().filter(|column| column.read_at.is_some() || column.not_null).collect();
    columns.extend(all.first().filter(|_| columns.is_empty()));
    let row = |(row, number): (&Row, i64)| {
        let literal = |column: &&ScriptColumn| match column
            .read_at
            .map_or_else(|| generate::plain(column.ty, number), |at| row[at].clone())
        {
            Value::Text(text) => quote_string(&text),
            value => value.shown(column.ty),
        };
        format!("({})", columns.iter().map(literal).collect::<Vec<_>>().join(", "))
    };
    let names: Vec<&str> = columns.iter().map(|column| column.name.as_str()).collect();
    let values: Vec<String> = rows.iter().zip(1..).map(row).collect();
    if rows.is_empty() {
        String::new()
    } else {
        format!("INSERT INTO {} ({}) VALUES {};\n", table_path(&table.table.path), names.join(", "), values.join(", "))
    }
}
