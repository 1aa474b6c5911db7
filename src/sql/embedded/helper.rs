//! The functions that SQL for the embedded SQLite may call. `run::helpers` computes them.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use crate::catalog::{Family, Type};
use crate::dialect::{EarlyStart, Rounding};
use crate::plan::Arithmetic;

/// Each holds the choices of one dialect. Unless it says otherwise, a NULL operand gives NULL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Helper {
    /// A sum, difference or product.
    Calculate(Arithmetic, Numbers),
    /// With `truncates`, two integers give an integer.
    Divide {
        truncates: bool,
        places: Option<u8>,
        zero_gives_null: bool,
    },
    Remainder {
        zero_gives_null: bool,
    },
    /// A sum of decimals, without the noise of floating point.
    Decimal,
    /// A number rounded to so many places, which is a fraction even if it is whole.
    Places(u8),
    /// The number, then the places if they are not 0.
    Round(Rounding),
    Floor,
    Ceil,
    Sign,
    Sqrt,
    Power,
    /// With `lenient`, a value that does not convert gives NULL.
    Convert {
        to: Type,
        rounding: Rounding,
        lenient: bool,
    },
    /// A value of this type as text, of at most so many characters. With `trims` it is a CHAR, which we hold unpadded.
    Print {
        from: Type,
        most: Option<u16>,
        trims: bool,
    },
    /// Text that spells a number as that number, and any other value as it is.
    NumericAffinity,
    /// `rpad(text, length)`, with spaces.
    Pad,
    /// Drops spaces from either end.
    Trim {
        start: bool,
        end: bool,
    },
    Lower,
    Upper,
    Length {
        in_bytes: bool,
    },
    Substring(EarlyStart),
    Left,
    Right,
    /// The text, then what to find in it.
    Position,
    Concat {
        skips_nulls: bool,
    },
    /// The text, the pattern, then the escape character if it is not this one.
    Like {
        ignores_case: bool,
        escape: Option<char>,
    },
    Extreme {
        is_greatest: bool,
        skips_nulls: bool,
    },
    /// A time, then a number of days or text such as `3 month`.
    ShiftTime {
        forwards: bool,
    },
    /// The later date, then the earlier.
    DaysBetween,
    TimePart(TimeUnit),
    TruncateTime(TimeUnit),
    /// Takes the place of a function that we cannot compute: one of three values, by a hash of its operands.
    /// It is NULL if one of the first `strict` operands is.
    StandIn {
        seed: u64,
        strict: usize,
        gives: Option<Family>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Numbers {
    /// Integers of 32 bits.
    Narrow,
    /// Integers of 64 bits, or decimals.
    Exact,
    Floats,
    /// Exact numbers, unless an undeclared operand turns out to be a date, to which a number adds days.
    ExactOrDays,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TimeUnit {
    Year,
    Quarter,
    Month,
    Day,
    Hour,
    Minute,
}

impl TimeUnit {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name.to_lowercase().as_str() {
            "year" => Self::Year,
            "quarter" => Self::Quarter,
            "month" => Self::Month,
            "day" | "dayofmonth" => Self::Day,
            "hour" => Self::Hour,
            "minute" => Self::Minute,
            _ => return None,
        })
    }
}

pub fn digest(value: impl Hash) -> u64 {
    let mut hasher = FxHasher::default();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Helper {
    /// Its name in SQL.
    pub fn name(self) -> String {
        format!("helper_{:x}", digest(self))
    }

    /// Whether SQLite's own function gives the same on ASCII text, wherever this one raises no error.
    pub fn is_like_sqlite(self) -> bool {
        matches!(
            self,
            Self::Calculate(_, Numbers::Narrow | Numbers::Floats) | Self::Lower | Self::Upper | Self::Length { .. }
        ) || matches!(self, Self::Like { ignores_case: false, .. } | Self::Trim { .. })
    }
}
