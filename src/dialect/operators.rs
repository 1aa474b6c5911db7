//! What each dialect's operators mean.

use super::Dialect;

impl Dialect {
    /// Whether `||` is OR, and does not join strings.
    pub fn pipes_mean_or(self) -> bool {
        self == Self::MySql
    }
}
