//! What is known of each table, view and function.

mod constraint;
mod contents;
mod ddl;
mod layout;
mod lookup;
mod name;
mod routine;
mod table;
#[cfg(test)]
mod tests;
mod types;
mod value;

pub use constraint::{Constraint, ConstraintKind, DeclaredExpr, ForeignKey, Unenforced};
pub use contents::Catalog;
pub use layout::{Layout, LayoutKind, LayoutPart};
pub use name::Name;
pub use table::{ColumnDefinition, Relation, Table, View};
pub use types::{Answer, Candidates, Family, Structure, Type};
pub use value::Value;
