//! Picks, among names that differ only in case, those that a written name means.

use super::binder::Binder;
use crate::catalog::Name;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Matching {
    /// Only what the dialect could take for the same name.
    Dialect,
    /// Failing that, the same letters in any case.
    AnyCase,
}

impl Binder<'_> {
    /// The candidates that `name` means, in their order.
    pub(super) fn denoted<T>(
        &self,
        name: &Name,
        candidates: impl IntoIterator<Item = T>,
        name_of: impl Fn(&T) -> &Name,
        matching: Matching,
    ) -> Vec<T> {
        let dialect = self.source.trusted_dialect();
        let mut found: Vec<T> = candidates.into_iter().filter(|candidate| name_of(candidate) == name).collect();
        if found.iter().any(|candidate| name.denotes(name_of(candidate), dialect)) {
            found.retain(|candidate| name.denotes(name_of(candidate), dialect));
        } else if matching == Matching::Dialect {
            found.retain(|candidate| name.may_denote(name_of(candidate), dialect));
        }
        found
    }
}
