//! What a scan's filters let an engine skip, given how its table is partitioned, clustered, sorted and indexed.

mod keys;
#[cfg(test)]
mod tests;
mod wrapped;
mod wrapper;

pub use keys::{KeyBounds, Keys};
pub use wrapped::{Wrapped, wrapped_columns};
pub use wrapper::{column_wrapper, period_of};
