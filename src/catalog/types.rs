//! Types, in as much detail as the rules need. Two equal `Type`s are one type in the engine, but for `Unknown` and
//! `Other`.

mod equality;
mod spelling;
#[cfg(test)]
mod tests;

use std::fmt;
use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

pub use equality::Answer;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// Not declared, or computed from something that is not.
    Unknown,
    Boolean,
    Integer {
        bytes: u8,
    },
    Decimal {
        precision: u8,
        scale: u8,
    },
    /// NUMERIC with no precision, in which each value keeps its own scale.
    Numeric,
    /// Single precision.
    Real,
    /// Double precision.
    Float,
    /// Text whose values are equal only when they are the same.
    Text,
    /// CHAR(n), whose trailing spaces do not count.
    Char {
        length: u16,
    },
    /// Text that is compared in a way of its own: the collation's name.
    Collated(&'static str),
    Date,
    Timestamp,
    /// An instant, shown in the session's time zone.
    ZonedTimestamp,
    Interval,
    /// A type that we know by its spelling, such as `uuid` or `int[]`.
    Named(&'static str, Structure),
    /// The type of a computed value, where engines choose differently.
    Derived(Derived),
    /// Declared, but we do not know even its name.
    Other,
}

/// What the values of a named type are made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Structure {
    /// One value, equal only to itself.
    Atom,
    Array,
    /// Fields, each of which IS NULL tests.
    Row,
    /// It could be any of these.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Derived {
    pub among: Candidates,
    /// A digest of the operation and of its operands' types. One engine gives one type for one recipe.
    recipe: u64,
}

/// The types that a derived type may turn out to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Candidates {
    /// An integer or a decimal.
    ExactNumbers,
    /// An exact number or a double.
    ExactOrDouble,
    Numbers,
    Texts,
    DateOrTimestamp,
    All,
}

/// Types that can be compared with each other without parsing or printing a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    Boolean,
    Number,
    Text,
    Time,
    Other,
}

impl Type {
    pub const INT: Type = Type::Integer { bytes: 4 };
    pub const BIGINT: Type = Type::Integer { bytes: 8 };

    /// `recipe` is all that the engine's choice can depend on.
    pub fn derived(among: Candidates, recipe: impl Hash) -> Type {
        let mut hasher = FxHasher::default();
        recipe.hash(&mut hasher);
        Type::Derived(Derived { among, recipe: hasher.finish() })
    }

    pub fn family(self) -> Option<Family> {
        Some(match self {
            Type::Unknown => return None,
            Type::Boolean => Family::Boolean,
            Type::Integer { .. } | Type::Decimal { .. } | Type::Numeric | Type::Real | Type::Float => Family::Number,
            Type::Text | Type::Char { .. } | Type::Collated(_) => Family::Text,
            Type::Date | Type::Timestamp | Type::ZonedTimestamp => Family::Time,
            Type::Interval | Type::Named(..) | Type::Other => Family::Other,
            Type::Derived(derived) => match derived.among {
                Candidates::ExactNumbers | Candidates::ExactOrDouble | Candidates::Numbers => Family::Number,
                Candidates::Texts => Family::Text,
                Candidates::DateOrTimestamp => Family::Time,
                Candidates::All => return None,
            },
        })
    }

    /// For a number: the narrowest set of numeric types that it is known to be in.
    pub fn numeric_candidates(self) -> Option<Candidates> {
        match self {
            Type::Integer { .. } | Type::Decimal { .. } | Type::Numeric => Some(Candidates::ExactNumbers),
            Type::Float => Some(Candidates::ExactOrDouble),
            Type::Real => Some(Candidates::Numbers),
            Type::Derived(derived) if self.family() == Some(Family::Number) => Some(derived.among),
            _ => None,
        }
    }

    pub fn is_exact_number(self) -> bool {
        self.numeric_candidates() == Some(Candidates::ExactNumbers)
    }

    /// Whether IS NULL may test fields, so that it is not the opposite of IS NOT NULL.
    pub fn may_be_row(self) -> bool {
        matches!(self, Type::Named(_, Structure::Row | Structure::Unknown) | Type::Other)
    }

    pub fn is_array(self) -> bool {
        matches!(self, Type::Named(_, Structure::Array))
    }

    /// Whether a CAST can name just this type.
    pub fn is_nameable(self) -> bool {
        !matches!(self, Type::Unknown | Type::Collated(_) | Type::Derived(_) | Type::Other)
    }

    /// A type that a CAST can name, and that the same operators accept.
    pub fn nearest_nameable(self) -> Option<Type> {
        match self.family()? {
            _ if self.is_nameable() => Some(self),
            Family::Number => Some(Type::Numeric),
            Family::Text => Some(Type::Text),
            Family::Time => Some(Type::Timestamp),
            Family::Boolean | Family::Other => None,
        }
    }

    /// Whether a CAST to `target` succeeds for every value.
    pub fn always_converts_to(self, target: Type) -> bool {
        let whole_digits = |ty: Type| match ty {
            Type::Integer { bytes } => Some(bytes.saturating_mul(5).div_ceil(2)),
            Type::Decimal { precision, scale } => Some(precision.saturating_sub(scale)),
            _ => None,
        };
        match (self, target) {
            (_, Type::Unknown | Type::Other) => false,
            _ if self == target || target.family() == Some(Family::Text) => true,
            (Type::Integer { bytes: ours }, Type::Integer { bytes: theirs }) => ours <= theirs,
            (Type::Integer { .. } | Type::Decimal { .. }, Type::Decimal { .. }) => {
                // Rounding to fewer places can carry into one more digit.
                whole_digits(self) < whole_digits(target)
            }
            (_, Type::Numeric | Type::Float) => self.family() == Some(Family::Number),
            _ => self.family() == Some(Family::Time) && target.family() == Some(Family::Time),
        }
    }

    /// The type that values of both convert to.
    pub fn common(self, other: Type) -> Type {
        use Type::{Date, Float, Integer, Timestamp, Unknown, ZonedTimestamp};
        let among = match (self, other) {
            _ if self == other => return self,
            (Unknown, _) | (_, Unknown) => return Unknown,
            (Integer { bytes: ours }, Integer { bytes: theirs }) => return Integer { bytes: ours.max(theirs) },
            _ if self.family() != other.family() => Candidates::All,
            (Float, _) | (_, Float) => return Float,
            (ZonedTimestamp, _) | (_, ZonedTimestamp) => return ZonedTimestamp,
            (Date | Timestamp, Date | Timestamp) => return Timestamp,
            _ => match self.family() {
                Some(Family::Number) => Type::widest_candidates([self, other]),
                Some(Family::Text) => Candidates::Texts,
                Some(Family::Time) => Candidates::DateOrTimestamp,
                _ => Candidates::All,
            },
        };
        Type::derived(among, (self, other))
    }

    /// What a sum, a product or a mixture of these numbers can be.
    pub fn widest_candidates(numbers: impl IntoIterator<Item = Type>) -> Candidates {
        let mut widest = Candidates::ExactNumbers;
        for number in numbers {
            match number.numeric_candidates() {
                None => return Candidates::All,
                Some(Candidates::ExactNumbers) => {}
                Some(_) if widest == Candidates::Numbers => {}
                Some(wider) => widest = wider,
            }
        }
        widest
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Type::Unknown => "an unknown type",
            Type::Other => "a type that we do not model",
            Type::Boolean => "BOOLEAN",
            Type::Integer { bytes: ..=2 } => "SMALLINT",
            Type::Integer { bytes: 4 } => "INTEGER",
            Type::Integer { .. } => "BIGINT",
            Type::Decimal { precision, scale } => return write!(f, "DECIMAL({precision}, {scale})"),
            Type::Numeric => "NUMERIC",
            Type::Real => "REAL",
            Type::Float => "DOUBLE PRECISION",
            Type::Text => "VARCHAR",
            Type::Char { length } => return write!(f, "CHAR({length})"),
            Type::Collated(collation) => return write!(f, "text in the {collation} collation"),
            Type::Date => "DATE",
            Type::Timestamp => "TIMESTAMP",
            Type::ZonedTimestamp => "TIMESTAMP WITH TIME ZONE",
            Type::Interval => "INTERVAL",
            Type::Named(spelling, _) => spelling,
            Type::Derived(derived) => match derived.among {
                Candidates::ExactNumbers => "an exact number whose type the engine chooses",
                Candidates::ExactOrDouble | Candidates::Numbers => "a number whose type the engine chooses",
                Candidates::Texts => "text whose type the engine chooses",
                Candidates::DateOrTimestamp => "a date or a timestamp",
                Candidates::All => "a type that we cannot work out",
            },
        })
    }
}
