//! Compares a project's plans with earlier ones: its snapshots, or those of a git revision.

mod examined;
mod findings;
mod planner;
mod with_base;
mod with_snapshots;

pub use examined::{Examined, Verdict};
pub use findings::{ALLOW_CODE, Finding, findings};
pub use planner::Planner;
pub use with_base::examine as examine_with_base;
pub use with_snapshots::{Purpose, examine as examine_with_snapshots};
