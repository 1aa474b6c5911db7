//! What a column's stored bytes mean, and how its values are ordered.

use chrono::DateTime;
use parquet::basic::{ConvertedType as C, LogicalType as L, TimeUnit, Type as Physical};
use parquet::schema::types::ColumnDescriptor;

use crate::catalog::{Type, Value};

const NANOS_PER_DAY: i128 = 86_400_000_000_000;
const JULIAN_DAY_OF_1970: i128 = 2_440_588;
/// Counted from 1970. Only these dates sort as their text does.
const DAYS_OF_FOUR_DIGIT_YEARS: std::ops::RangeInclusive<i128> = -719_528..=2_932_896;

/// A value in its column's own units. Two zeros of different sign are equal, and NaN has no order.
#[derive(Clone, Debug, PartialEq, PartialOrd)]
pub enum Key {
    Whole(i128),
    Float(f64),
    Bytes(Vec<u8>),
}

/// How a whole number is stored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Encoding {
    Signed(usize),
    Unsigned(usize),
    /// Big-endian, in this many bytes if that is fixed.
    Bytes(Option<usize>),
    /// A day and a time of day, whose statistics have no order.
    Int96,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Domain {
    Boolean,
    Number {
        encoding: Encoding,
        ty: Type,
        scale: u32,
    },
    /// A count of units, each this many nanoseconds long, since 1970.
    Time {
        encoding: Encoding,
        unit: i128,
    },
    Float {
        single: bool,
    },
    Text,
    /// Nested, or with no order that SQL agrees on.
    Other,
}

impl Domain {
    pub fn of(column: &ColumnDescriptor) -> Domain {
        let encoding = match column.physical_type() {
            Physical::BOOLEAN => return Domain::Boolean,
            Physical::FLOAT => return Domain::Float { single: true },
            Physical::DOUBLE => return Domain::Float { single: false },
            Physical::INT96 => return Domain::Time { encoding: Encoding::Int96, unit: 1 },
            Physical::INT32 => Encoding::Signed(4),
            Physical::INT64 => Encoding::Signed(8),
            Physical::BYTE_ARRAY => Encoding::Bytes(None),
            Physical::FIXED_LEN_BYTE_ARRAY => Encoding::Bytes(usize::try_from(column.type_length()).ok()),
        };
        let integer =
            |encoding, bytes: usize| Domain::Number { encoding, ty: Type::Integer { bytes: bytes as u8 }, scale: 0 };
        let time = |unit| Domain::Time { encoding, unit };
        match (column.logical_type_ref(), column.converted_type(), encoding) {
            (Some(L::Timestamp(timestamp)), ..) => time(match timestamp.unit {
                TimeUnit::MILLIS => 1_000_000,
                TimeUnit::MICROS => 1_000,
                TimeUnit::NANOS => 1,
            }),
            (_, C::TIMESTAMP_MILLIS, _) => time(1_000_000),
            (_, C::TIMESTAMP_MICROS, _) => time(1_000),
            (_, C::DATE, _) => time(NANOS_PER_DAY),
            (_, C::DECIMAL, _) if column.type_precision() <= 38 => {
                let precision = column.type_precision() as u8;
                let scale = column.type_scale() as u8;
                Domain::Number { encoding, ty: Type::Decimal { precision, scale }, scale: scale.into() }
            }
            (_, C::UINT_8 | C::UINT_16 | C::UINT_32 | C::UINT_64, Encoding::Signed(bytes)) => {
                integer(Encoding::Unsigned(bytes), bytes * 2)
            }
            (
                None | Some(L::Integer(_)),
                C::NONE | C::INT_8 | C::INT_16 | C::INT_32 | C::INT_64,
                Encoding::Signed(bytes),
            ) => integer(encoding, bytes),
            (_, C::UTF8 | C::ENUM | C::JSON, _) | (None, C::NONE, Encoding::Bytes(None)) => Domain::Text,
            _ => Domain::Other,
        }
    }

    /// The domain of a partition key of this type.
    pub fn of_partition(ty: Type) -> Domain {
        match ty {
            Type::Integer { .. } => Domain::Number { encoding: Encoding::Signed(8), ty, scale: 0 },
            Type::Decimal { scale, .. } => Domain::Number { encoding: Encoding::Bytes(None), ty, scale: scale.into() },
            Type::Boolean => Domain::Boolean,
            Type::Date => Domain::Time { encoding: Encoding::Signed(4), unit: NANOS_PER_DAY },
            Type::Timestamp => Domain::Time { encoding: Encoding::Signed(8), unit: 1_000 },
            Type::Text => Domain::Text,
            _ => Domain::Other,
        }
    }

    pub fn ty(self) -> Type {
        match self {
            Domain::Boolean => Type::Boolean,
            Domain::Number { ty, .. } => ty,
            Domain::Time { unit: NANOS_PER_DAY, .. } => Type::Date,
            Domain::Time { .. } => Type::Timestamp,
            Domain::Float { single: true } => Type::Real,
            Domain::Float { single: false } => Type::Float,
            Domain::Text => Type::Text,
            Domain::Other => Type::Other,
        }
    }

    fn encoding(self) -> Option<Encoding> {
        if let Domain::Number { encoding, .. } | Domain::Time { encoding, .. } = self { Some(encoding) } else { None }
    }

    /// Whether bounds can be used. Old writers compared every type as signed.
    pub fn trusts_bounds(self, from_old_writer: bool) -> bool {
        match self.encoding() {
            Some(Encoding::Int96) => false,
            Some(Encoding::Signed(_)) => true,
            _ => !from_old_writer || matches!(self, Domain::Boolean | Domain::Float { .. }),
        }
    }

    /// Reads a plain-encoded value.
    pub fn decode(self, bytes: &[u8]) -> Option<Key> {
        let from_big_end = |bytes: &mut dyn Iterator<Item = &u8>, negative: bool| {
            bytes.fold(-i128::from(negative), |sum, &byte| sum << 8 | i128::from(byte))
        };
        let little =
            |bytes: &[u8], signed: bool| from_big_end(&mut bytes.iter().rev(), signed && bytes.last() > Some(&127));
        Some(match (self, self.encoding()) {
            (Domain::Boolean, _) => Key::Whole(i128::from(*bytes.first()? != 0)),
            (Domain::Float { single: true }, _) => Key::Float(f32::from_le_bytes(bytes.try_into().ok()?).into()),
            (Domain::Float { single: false }, _) => Key::Float(f64::from_le_bytes(bytes.try_into().ok()?)),
            (Domain::Text, _) => Key::Bytes(bytes.to_vec()),
            (_, Some(Encoding::Signed(size))) if bytes.len() == size => Key::Whole(little(bytes, true)),
            (_, Some(Encoding::Unsigned(size))) if bytes.len() == size => Key::Whole(little(bytes, false)),
            // A shorter value has been truncated, and its size is lost.
            (_, Some(Encoding::Bytes(size)))
                if (1..=16).contains(&bytes.len()) && size.is_none_or(|size| size == bytes.len()) =>
            {
                Key::Whole(from_big_end(&mut bytes.iter(), bytes[0] > 127))
            }
            (_, Some(Encoding::Int96)) if bytes.len() == 12 => {
                Key::Whole((little(&bytes[8..], true) - JULIAN_DAY_OF_1970) * NANOS_PER_DAY + little(&bytes[..8], true))
            }
            _ => return None,
        })
    }

    /// Every way in which a value may be stored, for probing a bloom filter.
    pub fn encode(self, key: &Key) -> Option<Vec<Vec<u8>>> {
        Some(match (key, self.encoding()) {
            (Key::Bytes(bytes), _) => vec![bytes.clone()],
            (Key::Float(number), _) => {
                let bytes = |number: f64| {
                    if self == (Domain::Float { single: true }) {
                        (number as f32).to_le_bytes().to_vec()
                    } else {
                        number.to_le_bytes().to_vec()
                    }
                };
                if *number == 0.0 { vec![bytes(0.0), bytes(-0.0)] } else { vec![bytes(*number)] }
            }
            (Key::Whole(number), Some(Encoding::Signed(size) | Encoding::Unsigned(size))) => {
                vec![number.to_le_bytes()[..size].to_vec()]
            }
            (Key::Whole(number), Some(Encoding::Bytes(Some(size @ ..=16)))) => {
                vec![number.to_be_bytes()[16 - size..].to_vec()]
            }
            _ => return None,
        })
    }

    /// The values that SQLite can tell apart and put in order, if this is not one of them.
    pub fn limit_passed_by(self, key: &Key) -> Option<&'static str> {
        let Key::Whole(number) = *key else { return None };
        match self {
            Domain::Number { scale: 0, .. } if i64::try_from(number).is_err() => Some("integers of 64 bits"),
            Domain::Number { scale: 1.., .. } if has_over_15_digits(number) => Some("decimals of 15 digits"),
            Domain::Time { unit, .. }
                if !DAYS_OF_FOUR_DIGIT_YEARS.contains(&(number * unit).div_euclid(NANOS_PER_DAY)) =>
            {
                Some("the years 0 to 9999")
            }
            _ => None,
        }
    }

    pub fn value(self, key: &Key) -> Value {
        match (key, self) {
            (Key::Float(number), _) => Value::Real(*number),
            (Key::Bytes(bytes), _) => Value::Text(String::from_utf8_lossy(bytes).into_owned()),
            (Key::Whole(count), Domain::Time { unit, .. }) => {
                let seconds = (count * unit).div_euclid(1_000_000_000);
                let nanos = (count * unit).rem_euclid(1_000_000_000);
                let time =
                    i64::try_from(seconds).ok().and_then(|seconds| DateTime::from_timestamp(seconds, nanos as u32));
                time.map_or_else(|| Value::Text(count.to_string()), |time| Value::time(time.naive_utc()))
            }
            (Key::Whole(number), Domain::Number { scale: scale @ 1.., .. }) => {
                Value::Real(format!("{number}e-{scale}").parse().unwrap_or_default())
            }
            (Key::Whole(number), _) => i64::try_from(*number).map_or(Value::Real(*number as f64), Value::Integer),
        }
    }

    /// The value in a sentence.
    pub fn show(self, key: &Key) -> String {
        match (key, self) {
            (Key::Bytes(_), _) => format!("'{}'", crate::plan::shorten(&self.value(key).to_string(), 30)),
            (Key::Whole(number), Domain::Number { scale: 0, .. }) => number.to_string(),
            _ => self.value(key).shown(self.ty()),
        }
    }
}

/// Zeros at its end do not count, since a float loses nothing by them.
fn has_over_15_digits(number: i128) -> bool {
    number.unsigned_abs() >= 10_u128.pow(15) && number.unsigned_abs().to_string().trim_end_matches('0').len() > 15
}

#[cfg(test)]
mod tests {
    use super::{Domain, Key, Type};

    #[test]
    fn values_that_sqlite_would_merge_or_misorder_pass_a_limit() {
        let decimal = Domain::of_partition(Type::Decimal { precision: 38, scale: 18 });
        let date = Domain::of_partition(Type::Date);
        let cases = [
            (decimal, 1_500_000_000_000_000_000, None),
            (decimal, 1_000_000_000_000_000_001, Some("decimals of 15 digits")),
            (date, 2_932_896, None),
            (date, 2_932_897, Some("the years 0 to 9999")),
            (date, -800_000, Some("the years 0 to 9999")),
        ];
        for (domain, number, limit) in cases {
            assert_eq!(domain.limit_passed_by(&Key::Whole(number)), limit, "{number}");
        }
        assert_eq!(date.show(&Key::Whole(2_932_896)), "9999-12-31");
    }
}
