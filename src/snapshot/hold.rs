//! The ways in which a scan can be held to some values of a column.

use super::format::{StoredBounds, StoredScan, Version};

/// Something that a scan can have of one column.
#[derive(Clone, Copy, PartialEq)]
pub enum Hold {
    /// A bound that can prune.
    Bound(End),
    /// A bound on it, or on a function of it.
    AnyBound(End),
    /// A range that no OR opens to NULL.
    ClosedRange,
    /// Bounds that are all known before the query runs.
    ConstantBound,
    /// A subquery's values, or any bound in their place.
    InSubquery,
    BareFilter,
    AnyFilter,
}

#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Lower,
    Upper,
}

impl Hold {
    /// From the worst loss to the least.
    pub fn tracked_by(version: Version) -> &'static [Hold] {
        match version {
            Version::First => &[Hold::AnyFilter, Hold::BareFilter],
            Version::Second => &[
                Hold::Bound(End::Lower),
                Hold::Bound(End::Upper),
                Hold::AnyBound(End::Lower),
                Hold::AnyBound(End::Upper),
                Hold::ClosedRange,
                Hold::InSubquery,
                Hold::AnyFilter,
                Hold::ConstantBound,
            ],
        }
    }

    /// The condition by which the scan has it.
    pub fn condition<'a>(self, scan: &'a StoredScan, column: &str) -> Option<&'a str> {
        let bounds = scan.bounds.get(column);
        match self {
            Hold::Bound(end) => end.of(bounds?),
            Hold::AnyBound(end) => {
                bounds.into_iter().chain(scan.wrapped_bounds.get(column)).find_map(|own| end.of(own))
            }
            Hold::ClosedRange => either_end(bounds.filter(|bounds| !bounds.or_null || bounds.listed.is_some())?),
            Hold::ConstantBound => either_end(bounds.filter(|bounds| !bounds.at_run_time)?),
            Hold::InSubquery => scan.in_subquery.get(column).map(String::as_str).or_else(|| either_end(bounds?)),
            Hold::BareFilter => scan.filters.get(column).map(String::as_str),
            Hold::AnyFilter => {
                let filter = scan.filters.get(column).or(scan.wrapped.get(column));
                filter.map(String::as_str).or_else(|| either_end(bounds.or(scan.wrapped_bounds.get(column))?))
            }
        }
    }
}

impl End {
    fn of(self, bounds: &StoredBounds) -> Option<&str> {
        let own = if self == End::Lower { &bounds.below } else { &bounds.above };
        bounds.listed.as_deref().or(own.as_deref())
    }
}

pub fn either_end(bounds: &StoredBounds) -> Option<&str> {
    End::Lower.of(bounds).or(End::Upper.of(bounds))
}
