//! What is known of the dialects' functions: one table, asked through [`Function`].

mod properties;
mod table;

use super::Dialect;
pub use properties::{Function, FunctionKind, Nulls, OnEmpty, Returns, Role};

impl Function {
    /// Looks up a lower-case name.
    pub fn named(name: &str) -> Function {
        table::find(name)
    }

    /// The engine's own function of this lower-case name.
    pub fn built_in(name: &str, argument_count: usize, _dialect: Dialect) -> Function {
        let function = table::find(name);
        // SQLite's two-argument MIN and MAX compare within a row.
        if matches!(function.role(), Some(Role::Min | Role::Max)) && argument_count > 1 {
            return Function::UNKNOWN.returning(Returns::FirstArgument);
        }
        function
    }

    pub fn is_built_into(name: &str, _dialect: Dialect) -> bool {
        table::find(name).is_known()
    }

    /// In a package of the user's, a familiar name may mean anything. Only what calls for caution carries over.
    pub fn in_package(_package: &str, namesake: Function) -> Function {
        if namesake.is_volatile() || namesake.returns_set() { namesake } else { Function::UNKNOWN }
    }
}

/// Whether a word such as `day` in this function's arguments is a unit of time, not a column.
pub fn takes_time_unit(name: &str) -> bool {
    const STARTS: [&str; 3] = ["date", "time", "last_day"];
    const ENDS: [&str; 9] = ["add", "sub", "diff", "diff_big", "part", "name", "trunc", "bucket", "_day"];
    STARTS.iter().any(|start| name.starts_with(start)) && ENDS.iter().any(|end| name.ends_with(end))
}
