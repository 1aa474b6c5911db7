//! Types, in as much detail as the rules need.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// Not declared, or not derivable.
    Unknown,
    Boolean,
    Integer {
        bytes: u8,
    },
    Decimal {
        precision: u8,
        scale: u8,
    },
    Float,
    Text,
    /// CHAR(n), which some engines pad with spaces.
    Char {
        length: u16,
    },
    Date,
    Timestamp,
    Interval,
    /// Declared, but of a kind that the rules know nothing about.
    Other,
}

/// Types whose values compare with each other without changing their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

    /// Reads a type as any of the dialects spells it.
    pub fn parse(spelling: &str) -> Type {
        let lower = spelling.to_lowercase();
        let mut words = lower.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
        let name = words.next().unwrap_or_default();
        let mut sizes = words.filter_map(|word| word.parse::<u16>().ok());
        match name {
            "" => Type::Unknown,
            _ if lower.ends_with(']') && !lower.starts_with('[') || lower.contains("collate") => Type::Other,
            "bool" | "boolean" => Type::Boolean,
            "tinyint" | "utinyint" | "byteint" | "bit" => Type::Integer { bytes: 1 },
            "smallint" | "usmallint" | "int2" | "smallserial" => Type::Integer { bytes: 2 },
            "int" | "integer" | "uinteger" | "int4" | "mediumint" | "serial" => Type::INT,
            "bigint" | "ubigint" | "int8" | "int64" | "long" | "bigserial" | "signed" | "unsigned" => Type::BIGINT,
            "decimal" | "numeric" | "dec" | "number" | "bignumeric" | "money" => match sizes.next() {
                Some(precision) => {
                    Type::Decimal { precision: precision.min(38) as u8, scale: sizes.next().unwrap_or(0).min(38) as u8 }
                }
                None => Type::Decimal { precision: 38, scale: 9 },
            },
            "float" | "float4" | "float8" | "float64" | "real" | "double" => Type::Float,
            "char" | "character" | "nchar" | "bpchar" if !lower.contains("varying") => {
                sizes.next().map_or(Type::Text, |length| Type::Char { length })
            }
            "char" | "character" | "varchar" | "varchar2" | "nvarchar" | "string" | "enum" | "clob" => Type::Text,
            "text" | "ntext" | "tinytext" | "mediumtext" | "longtext" => Type::Text,
            "date" => Type::Date,
            "datetime" | "datetime2" | "smalldatetime" => Type::Timestamp,
            _ if name.starts_with("timestamp") => Type::Timestamp,
            "interval" => Type::Interval,
            _ => Type::Other,
        }
    }

    pub fn family(self) -> Option<Family> {
        Some(match self {
            Type::Unknown => return None,
            Type::Boolean => Family::Boolean,
            Type::Integer { .. } | Type::Decimal { .. } | Type::Float => Family::Number,
            Type::Text | Type::Char { .. } => Family::Text,
            Type::Date | Type::Timestamp => Family::Time,
            Type::Interval | Type::Other => Family::Other,
        })
    }

    /// False only when both types are known and comparing them converts one to a different kind of value.
    pub fn compares_directly_with(self, other: Type) -> bool {
        self.family().zip(other.family()).is_none_or(|(ours, theirs)| ours == theirs)
    }

    /// Whether SQL can name this type.
    pub fn is_nameable(self) -> bool {
        !matches!(self, Type::Unknown | Type::Other)
    }

    /// The type that values of both convert to.
    pub fn common(self, other: Type) -> Type {
        use Type::{Char, Date, Decimal, Float, Integer, Text, Timestamp, Unknown};
        match (self, other) {
            _ if self == other => self,
            (Integer { bytes: ours }, Integer { bytes: theirs }) => Integer { bytes: ours.max(theirs) },
            (Decimal { scale: ours, .. }, Decimal { scale: theirs, .. }) => {
                Decimal { precision: 38, scale: ours.max(theirs) }
            }
            (Decimal { scale, .. }, Integer { .. }) | (Integer { .. }, Decimal { scale, .. }) => {
                Decimal { precision: 38, scale }
            }
            (Float, Integer { .. } | Decimal { .. }) | (Integer { .. } | Decimal { .. }, Float) => Float,
            (Text | Char { .. }, Text | Char { .. }) => Text,
            (Date | Timestamp, Date | Timestamp) => Timestamp,
            _ => Unknown,
        }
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
            Type::Float => "DOUBLE PRECISION",
            Type::Text => "VARCHAR",
            Type::Char { length } => return write!(f, "CHAR({length})"),
            Type::Date => "DATE",
            Type::Timestamp => "TIMESTAMP",
            Type::Interval => "INTERVAL",
        })
    }
}
