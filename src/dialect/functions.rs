//! What is known of the dialects' functions: one table, asked through [`Function`].

mod properties;
mod table;

pub use properties::{Function, Nulls, OnEmpty, Returns, Role};

impl Function {
    /// Looks up a lower-case name.
    pub fn named(name: &str) -> Function {
        table::find(name)
    }
}

/// Whether a word such as `day` in this function's arguments is a unit of time, not a column.
pub fn takes_time_unit(name: &str) -> bool {
    const STARTS: [&str; 3] = ["date", "time", "last_day"];
    const ENDS: [&str; 9] = ["add", "sub", "diff", "diff_big", "part", "name", "trunc", "bucket", "_day"];
    STARTS.iter().any(|start| name.starts_with(start)) && ENDS.iter().any(|end| name.ends_with(end))
}
