//! What is known of the dialects' functions: one table, asked through [`Function`].

mod common;
mod duckdb;
mod listing;
mod postgres;
mod properties;
mod servers;
mod spark;
#[cfg(test)]
mod tests;
mod warehouses;

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Dialect;
use listing::{Listing, Section};
pub use properties::{Function, FunctionKind, Nulls, OnEmpty, Period, Returns, Role};

static SECTIONS: [&Section; 15] = [
    &common::AGGREGATES,
    &common::CONDITIONALS,
    &common::NUMBERS,
    &common::TEXT,
    &common::TIMES,
    &postgres::POSTGRES,
    &postgres::REDSHIFT,
    &duckdb::DUCKDB,
    &duckdb::SQLITE,
    &spark::SPARK,
    &spark::TRINO,
    &warehouses::BIGQUERY,
    &warehouses::SNOWFLAKE,
    &servers::MYSQL,
    &servers::TSQL,
];

/// A listing, and the dialects of its section.
type Entry = (&'static [Dialect], &'static Listing);

static BY_NAME: LazyLock<FxHashMap<&str, SmallVec<[Entry; 1]>>> = LazyLock::new(|| {
    let mut by_name: FxHashMap<&str, SmallVec<[Entry; 1]>> = FxHashMap::default();
    for section in SECTIONS {
        for listing in section.listings {
            for name in listing.names.split(' ') {
                by_name.entry(name).or_default().push((section.dialects, listing));
            }
        }
    }
    by_name
});

fn entries(name: &str) -> &'static [Entry] {
    BY_NAME.get(name).map_or(&[], SmallVec::as_slice)
}

impl Function {
    /// A function that every dialect has, by its lower-case name.
    pub fn named(name: &str) -> Function {
        entries(name)
            .iter()
            .find(|(dialects, _)| dialects.is_empty())
            .map_or(Function::UNKNOWN, |(_, own)| own.function)
    }

    /// The engine's own function of this lower-case name.
    pub fn built_in(name: &str, argument_count: usize, dialect: Dialect) -> Function {
        let fitting = || entries(name).iter().filter(|(_, listing)| listing.arguments.contains(&argument_count));
        let own = fitting().find(|(dialects, _)| dialects.contains(&dialect));
        let common = fitting().find(|(dialects, _)| dialects.is_empty());
        if let Some((_, listing)) = own.or(common) {
            return listing.function;
        }
        // A dialect may have been guessed wrongly, and engines borrow from each other. So another's aggregate is taken
        // for one. What it does with NULL is believed only where any of them could be the engine.
        let borrowed = fitting().map(|(_, listing)| listing.function).reduce(Function::or).unwrap_or(Function::UNKNOWN);
        if matches!(dialect, Dialect::Generic | Dialect::Redshift) {
            borrowed
        } else {
            borrowed.with_nulls(Nulls::Unknown)
        }
    }

    /// Whether a function of this name, which a script declares, may be an overload of the engine's own.
    ///
    /// No engine has all the common functions, so one that logic does not recognise gives way to a declared one.
    pub fn is_built_into(name: &str, dialect: Dialect) -> bool {
        entries(name).iter().any(|(dialects, listing)| dialects.contains(&dialect) || listing.function.role().is_some())
    }

    /// The function `package.name`, which no script declares.
    pub fn in_package(package: &str, name: &str, argument_count: usize, dialect: Dialect) -> Function {
        let namesake = Function::built_in(name, argument_count, dialect);
        let listed = Function::built_in(&format!("{package}.{name}"), argument_count, dialect);
        if listed.is_known() {
            listed
        } else if package == "safe" {
            // BigQuery's prefix turns an error into NULL.
            namesake.infallible()
        } else if namesake.is_volatile() || namesake.returns_set() {
            namesake
        } else {
            // In a package of the user's, a familiar name may mean anything. Only what calls for caution carries over.
            Function::UNKNOWN
        }
    }
}

/// Whether a word such as `day` in this function's arguments is a unit of time, not a column.
pub fn takes_time_unit(name: &str) -> bool {
    const STARTS: [&str; 3] = ["date", "time", "last_day"];
    const ENDS: [&str; 9] = ["add", "sub", "diff", "diff_big", "part", "name", "trunc", "bucket", "_day"];
    STARTS.iter().any(|start| name.starts_with(start)) && ENDS.iter().any(|end| name.ends_with(end))
}
