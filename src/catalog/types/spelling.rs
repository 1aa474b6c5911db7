//! Types as SQL spells them.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use super::{Candidates, Family, Structure, Type};
use crate::dialect::{Dialect, FloatWidth};

/// Keeps one copy of each name, so that a `Type` can be `Copy`.
fn interned(name: &str) -> &'static str {
    static NAMES: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = names.get(name) {
        return known;
    }
    let kept = String::from(name).leak();
    names.insert(kept);
    kept
}

fn float(width: FloatWidth) -> Type {
    match width {
        FloatWidth::Single => Type::Real,
        FloatWidth::Double => Type::Float,
    }
}

impl Type {
    /// Reads a type, claiming only what holds in every dialect.
    pub fn parse(spelling: &str) -> Type {
        Type::spelled(spelling, Dialect::Generic)
    }

    /// The type of a column that is declared with this spelling and no COLLATE.
    pub fn declared(spelling: &str, dialect: Dialect) -> Type {
        match Type::spelled(spelling, dialect) {
            Type::Text | Type::Char { .. } if dialect.ignores_case_by_default() => Type::Collated("default"),
            ty => ty,
        }
    }

    /// This type with `COLLATE name`. It changes only text.
    pub fn collated(self, name: &str, dialect: Dialect) -> Type {
        let name = name.rsplit('.').next().unwrap_or(name).trim_matches(['"', '\'', '`', ' ']).to_lowercase();
        match self {
            _ if self.family().is_some_and(|family| family != Family::Text) => self,
            Type::Char { .. } if dialect.is_default_collation(&name) => self,
            _ if dialect.is_default_collation(&name) => Type::Text,
            _ => Type::Collated(interned(&name)),
        }
    }

    pub fn named(spelling: &str, structure: Structure) -> Type {
        Type::Named(interned(spelling), structure)
    }

    /// Whether some dialect has it built in.
    pub fn is_built_in(self) -> bool {
        !matches!(self, Type::Unknown | Type::Other | Type::Named(_, Structure::Unknown))
    }

    fn spelled(spelling: &str, dialect: Dialect) -> Type {
        let lower = spelling.trim().to_lowercase();
        let words: Vec<&str> =
            lower.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect();
        let Some(&name) = words.first() else { return Type::Unknown };
        let has = |word: &str| words.contains(&word);
        let sizes: Vec<u16> = words.iter().filter_map(|word| word.parse().ok()).collect();
        let named = |structure| Type::named(&lower.replace(" [", "[").replace("[ ]", "[]"), structure);
        let is_zoned = has("with") && has("zone") || matches!(name, "timestamptz" | "timestamp_tz" | "datetimeoffset");
        match name {
            "struct" | "row" | "record" if !lower.ends_with(']') => named(Structure::Row),
            // T-SQL writes a type's name in brackets.
            _ if lower.ends_with(']') && !lower.starts_with('[') || has("array") || name == "list" => {
                named(Structure::Array)
            }
            _ if has("collate") => Type::Other,
            "bool" | "boolean" => Type::Boolean,
            "tinyint" | "utinyint" | "byteint" | "bit" => Type::Integer { bytes: 1 },
            "smallint" | "usmallint" | "int2" | "smallserial" => Type::Integer { bytes: 2 },
            "int" | "integer" | "uinteger" | "int4" | "mediumint" | "serial" => Type::INT,
            "bigint" | "ubigint" | "int8" | "int64" | "long" | "bigserial" | "signed" | "unsigned" => Type::BIGINT,
            "decimal" | "numeric" | "dec" | "number" => decimal(&sizes, dialect),
            "bignumeric" | "bigdecimal" | "hugeint" | "money" | "smallmoney" => {
                Type::derived(Candidates::ExactNumbers, &lower)
            }
            "float8" | "float64" | "double" => Type::Float,
            "real" | "float4" => float(dialect.width_of_real()),
            "float" => match (sizes.as_slice(), dialect.width_of_float()) {
                ([..=24], _) => float(dialect.width_of_real()),
                ([_], _) => Type::Float,
                (_, Some(width)) => float(width),
                (_, None) => Type::derived(Candidates::Numbers, name),
            },
            "char" | "character" | "nchar" | "bpchar" if !has("varying") && dialect.pads_char() => {
                match sizes.first() {
                    Some(&length) => Type::Char { length },
                    // It is CHAR(1) in a table, and has no limit in MySQL's CAST.
                    None => Type::derived(Candidates::Texts, name),
                }
            }
            "char" | "character" | "nchar" | "bpchar" | "varchar" | "varchar2" | "nvarchar" | "string" | "clob" => {
                Type::Text
            }
            "text" | "ntext" | "tinytext" | "mediumtext" | "longtext" => Type::Text,
            "citext" => Type::Collated("citext"),
            // Its values are ordered as they are listed.
            "enum" => Type::Collated(interned(&lower)),
            "date" => Type::Date,
            "datetime" | "datetime2" | "smalldatetime" => Type::Timestamp,
            "time" | "timetz" if is_zoned || name == "timetz" => named(Structure::Unknown),
            _ if is_zoned && dialect.keeps_time_zone() && !has("local") => Type::derived(Candidates::All, "zoned"),
            _ if is_zoned || name == "timestamp_ltz" => Type::ZonedTimestamp,
            "timestamp" if dialect.timestamp_is_zoned() => Type::ZonedTimestamp,
            _ if name.starts_with("timestamp") => Type::Timestamp,
            "interval" => Type::Interval,
            "uuid" | "uniqueidentifier" | "time" | "bytea" | "blob" | "bytes" | "varbinary" | "inet" | "cidr"
            | "macaddr" => named(Structure::Atom),
            _ => named(Structure::Unknown),
        }
    }
}

fn decimal(sizes: &[u16], dialect: Dialect) -> Type {
    let digits = |size: u16| size.min(38) as u8;
    match (sizes, dialect.default_decimal()) {
        ([], None) => Type::Numeric,
        ([], Some((precision, scale))) => Type::Decimal { precision, scale },
        ([precision], _) => Type::Decimal { precision: digits(*precision), scale: 0 },
        ([precision, scale, ..], _) => Type::Decimal { precision: digits(*precision), scale: digits(*scale) },
    }
}
