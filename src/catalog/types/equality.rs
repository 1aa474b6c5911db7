//! The two questions that every rule asks before it lets one value stand for an equal one.

use super::{Candidates, Family, Structure, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Yes,
    /// A type is not declared. A rule may take it for yes, and must say that it did.
    Assumed,
    /// The types are declared, and we cannot tell.
    Unknown,
    No,
}

impl Answer {
    /// Whether a rule may go ahead.
    pub fn is_enough(self) -> bool {
        matches!(self, Self::Yes | Self::Assumed)
    }

    fn proved_if(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }

    fn and(self, other: Self) -> Self {
        let by_strength = [Self::No, Self::Unknown, Self::Assumed];
        by_strength.into_iter().find(|answer| [self, other].contains(answer)).unwrap_or(Self::Yes)
    }
}

/// So many decimal digits survive the trip through a double, and so many through a single.
const DOUBLE_DIGITS: u8 = 15;
const SINGLE_DIGITS: u8 = 6;

impl Type {
    /// Whether `=` between the two converts neither in a way that makes different values equal.
    pub fn compares_losslessly_with(self, other: Type) -> Answer {
        self.stays_distinct_against(other).and(other.stays_distinct_against(self))
    }

    /// Half of that question: whether a value of `other` can equal at most one value of this type.
    pub fn stays_distinct_against(self, other: Type) -> Answer {
        match (self, other) {
            (Type::Unknown, _) | (_, Type::Unknown) => Answer::Assumed,
            (Type::Other, _) | (_, Type::Other) => Answer::Unknown,
            _ if self == other => Answer::Yes,
            _ => match (self.family(), other.family()) {
                (Some(Family::Number), Some(Family::Number)) => self.number_stays_distinct_against(other),
                (Some(Family::Text), Some(Family::Text)) => self.text_stays_distinct_against(other),
                // Where clocks go forward, two readings of the clock are one instant.
                (Some(Family::Time), Some(Family::Time)) => {
                    Answer::proved_if(other != Type::ZonedTimestamp || self == Type::Date)
                }
                // '1' and '01' both equal 1, and each equals no other number.
                (Some(Family::Text), Some(Family::Number | Family::Time | Family::Boolean)) => Answer::No,
                _ => Answer::Unknown,
            },
        }
    }

    fn number_stays_distinct_against(self, other: Type) -> Answer {
        let digits = match self {
            Type::Real | Type::Float => return Answer::Yes,
            _ if other.is_exact_number() => return Answer::Yes,
            Type::Integer { bytes } => Some(bytes.saturating_mul(5).div_ceil(2)),
            Type::Decimal { precision, .. } => Some(precision),
            Type::Numeric => Some(u8::MAX),
            _ => None,
        };
        let room = if other.numeric_candidates() == Some(Candidates::Numbers) { SINGLE_DIGITS } else { DOUBLE_DIGITS };
        match digits {
            Some(digits) if digits <= room => Answer::Yes,
            Some(_) if other == Type::Float => Answer::No,
            _ => Answer::Unknown,
        }
    }

    fn text_stays_distinct_against(self, other: Type) -> Answer {
        match (self, other) {
            (Type::Char { .. }, Type::Char { .. } | Type::Text) | (Type::Collated(_), Type::Text) => Answer::Yes,
            (Type::Text, Type::Char { .. }) => Answer::No,
            _ => Answer::Unknown,
        }
    }

    /// Whether no function can tell two equal values of this type apart.
    pub fn equal_values_are_identical(self) -> Answer {
        match self {
            Type::Unknown => Answer::Assumed,
            Type::Boolean | Type::Integer { .. } | Type::Decimal { .. } | Type::Text | Type::Char { .. } => Answer::Yes,
            Type::Date | Type::Timestamp | Type::ZonedTimestamp | Type::Named(_, Structure::Atom) => Answer::Yes,
            Type::Numeric | Type::Real | Type::Float | Type::Interval => Answer::No,
            Type::Derived(derived) if derived.among == Candidates::DateOrTimestamp => Answer::Yes,
            Type::Collated(_) | Type::Named(..) | Type::Derived(_) | Type::Other => Answer::Unknown,
        }
    }

    /// Two values that may be equal in this type, though they are not the same.
    pub fn lookalikes(self) -> Option<&'static str> {
        match self {
            Type::Real | Type::Float => Some("0.0 and -0.0"),
            Type::Interval => Some("1 month and 30 days"),
            Type::Collated(_) => Some("'a' and 'A'"),
            _ if self.family() == Some(Family::Number) => Some("5.5 and 5.50"),
            _ => None,
        }
    }
}
