//! The time that is left for running one query's rows.

use std::time::{Duration, Instant};

pub const USUAL_TIME_LIMIT: Duration = Duration::from_secs(5);
/// For `--rows`, whose tables are the user's own and may be large.
pub const USUAL_COUNTING_LIMIT: Duration = Duration::from_secs(20);

/// It holds nothing if it is too far off to state.
#[derive(Clone, Copy)]
pub struct Deadline(Option<Instant>);

impl Deadline {
    pub fn after(limit: Duration) -> Self {
        Self(Instant::now().checked_add(limit))
    }

    pub fn has_passed(self) -> bool {
        self.0.is_some_and(|end| Instant::now() >= end)
    }

    /// For the next of so many tasks. It may take a double share, since most tasks need far less than theirs.
    pub fn shared_among(self, tasks: usize) -> Self {
        let Some(end) = self.0 else { return self };
        let left = end.saturating_duration_since(Instant::now());
        Self::after(left.mul_f64(2.0 / (tasks.max(1) + 1) as f64))
    }

    /// The deadline as if the clock had stood still for this long.
    pub fn extended(self, by: Duration) -> Self {
        Self(self.0.and_then(|end| end.checked_add(by)))
    }
}
