//! What the gate keeps of one query file, and how two such records differ.

mod blame;
mod capture;
mod comparison;
mod filters;
mod format;
mod forms;
mod hold;
mod join_bounds;
mod joins;
mod loss;
mod pairing;
mod seal;

pub use capture::PlannedQuery;
pub use comparison::{Comparison, Standing};
pub use format::{Options, Snapshot, Version};
pub use loss::{Cause, Loss};
pub use pairing::moved_files;
pub use seal::Sealer;
