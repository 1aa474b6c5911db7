//! The tables that generated queries read.

/// Values of one kind can be compared with each other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Number,
    Text,
    Time,
}

pub struct Table {
    pub name: &'static str,
    /// The first is a key, if the table has one.
    pub columns: &'static [(&'static str, Kind)],
}

/// What a query may be made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vocabulary {
    /// Integers and NULLs, with the syntax of several dialects.
    Integers,
    /// PostgreSQL's, comparing columns of different types and collations.
    Typed,
    /// PostgreSQL's, for a run with no schema: one type of each kind, and names with no qualifier.
    Undeclared,
}

use Kind::{Number, Text, Time};

pub const INTEGER_SCHEMA: &str = "CREATE TABLE p (a INT, b INT, c INT); \
    CREATE TABLE k (a INT PRIMARY KEY, b INT NOT NULL, c INT); \
    CREATE TABLE u (a INT UNIQUE, b BIGINT, c INT NOT NULL);";

const ABC: &[(&str, Kind)] = &[("a", Number), ("a", Number), ("b", Number), ("c", Number)];
const INTEGER_TABLES: &[Table] = &[
    Table { name: "k", columns: ABC },
    Table { name: "p", columns: ABC },
    Table { name: "p", columns: ABC },
    Table { name: "u", columns: ABC },
];

/// `loose_ci` is a collation that ignores case.
pub const TYPED_SCHEMA: &str = "\
    CREATE COLLATION loose_ci (provider = icu, locale = 'und-u-ks-level2', deterministic = false); \
    CREATE TABLE shops (id INT PRIMARY KEY, zone INT, name TEXT NOT NULL, nick TEXT COLLATE loose_ci, code CHAR(3), \
        credit NUMERIC, opened DATE); \
    CREATE TABLE sales (id INT PRIMARY KEY, shop_id INT NOT NULL REFERENCES shops (id), \
        agent_id INT REFERENCES shops (id), units BIGINT, amount NUMERIC(6, 2) CHECK (amount >= 0), \
        weight DOUBLE PRECISION, label VARCHAR(5), sold TIMESTAMP, due DATE); \
    CREATE TABLE visits (guests INT, shop_id INT, ratio REAL, score DOUBLE PRECISION, tag TEXT, \
        motto TEXT COLLATE loose_ci, grade CHAR(3), visited DATE, left_at TIMESTAMP); \
    CREATE TABLE badges (serial_no BIGINT UNIQUE, price NUMERIC UNIQUE, mass DOUBLE PRECISION UNIQUE, \
        title VARCHAR(5) UNIQUE, handle TEXT COLLATE loose_ci UNIQUE, issued TIMESTAMP UNIQUE, expires DATE UNIQUE);";

#[rustfmt::skip]
const TYPED_TABLES: &[Table] = &[
    Table { name: "shops", columns: &[
        ("id", Number), ("id", Number), ("zone", Number), ("credit", Number), ("name", Text), ("nick", Text),
        ("code", Text), ("opened", Time),
    ] },
    Table { name: "sales", columns: &[
        ("id", Number), ("shop_id", Number), ("agent_id", Number), ("units", Number), ("amount", Number),
        ("weight", Number), ("label", Text), ("sold", Time), ("due", Time),
    ] },
    Table { name: "visits", columns: &[
        ("guests", Number), ("shop_id", Number), ("ratio", Number), ("score", Number), ("tag", Text), ("motto", Text),
        ("grade", Text), ("visited", Time), ("left_at", Time),
    ] },
    Table { name: "badges", columns: &[
        ("serial_no", Number), ("price", Number), ("mass", Number), ("title", Text), ("handle", Text),
        ("issued", Time), ("expires", Time),
    ] },
];

/// The columns of the typed tables that are INT, plain text or DATE.
#[rustfmt::skip]
const UNDECLARED_TABLES: &[Table] = &[
    Table { name: "shops", columns: &[("id", Number), ("zone", Number), ("name", Text), ("opened", Time)] },
    Table { name: "sales", columns: &[
        ("id", Number), ("shop_id", Number), ("agent_id", Number), ("label", Text), ("due", Time),
    ] },
    Table { name: "visits", columns: &[("guests", Number), ("shop_id", Number), ("tag", Text), ("visited", Time)] },
];

impl Vocabulary {
    /// The first has a primary key.
    pub fn tables(self) -> &'static [Table] {
        match self {
            Self::Integers => INTEGER_TABLES,
            Self::Typed => TYPED_TABLES,
            Self::Undeclared => UNDECLARED_TABLES,
        }
    }

    /// What `explain` is shown ahead of the queries, on one line.
    pub fn schema(self) -> &'static str {
        match self {
            Self::Integers => INTEGER_SCHEMA,
            Self::Typed => TYPED_SCHEMA,
            Self::Undeclared => "",
        }
    }

    pub fn literals(self, kind: Kind) -> &'static [&'static str] {
        match (self, kind) {
            (Self::Typed, Number) => {
                &["0", "1", "1", "2", "2", "2", "3", "1.0", "1.5", "0.1", "9007199254740992", "9007199254740993"]
            }
            (_, Number) => &["0", "1", "2", "2", "2", "3"],
            (Self::Typed, Text) => &["'a'", "'a'", "'A'", "'a '", "'b'", "'B'", "''"],
            (_, Text) => &["'a'", "'a'", "'A'", "'b'", "''"],
            (Self::Typed, Time) => &[
                "DATE '2024-01-01'",
                "DATE '2024-01-02'",
                "TIMESTAMP '2024-01-01 12:00:00'",
                "TIMESTAMP '2024-01-02 00:00:00'",
            ],
            (_, Time) => &["DATE '2024-01-01'", "DATE '2024-01-02'", "DATE '2024-01-03'"],
        }
    }

    /// Expressions of a kind. `#` is a column, `@` another of its kind, and `?` a literal.
    pub fn forms(self, kind: Kind) -> Vec<&'static str> {
        let mut forms = vec![
            "coalesce(#, ?)",
            "coalesce(#, ?)",
            "coalesce(#, @)",
            "nullif(#, ?)",
            "CASE WHEN # > ? THEN @ ELSE ? END",
            "CASE WHEN # IS NULL THEN ? END",
        ];
        forms.extend(match kind {
            Number => &["(# + ?)", "(# - @)", "abs(#)", "(? + 0)"][..],
            Text => &["lower(#)", "upper(#)", "(# || 'x')", "trim(#)", "substr(#, 1, 1)", "concat(#, @)"],
            Time => &["greatest(#, @)", "CAST(# AS DATE)"],
        });
        if self == Self::Typed {
            forms.extend(match kind {
                Number => &["(# / 2)", "CAST(# AS DOUBLE PRECISION)", "CAST(# AS NUMERIC)", "least(#, @)", "(-#)"][..],
                Text => &["CAST(# AS TEXT)", "CAST(# AS CHAR(3))", "CAST(# AS VARCHAR(1))"],
                Time => {
                    &["(# + INTERVAL '12 hours')", "CAST(# AS TIMESTAMP)", "date_trunc('day', CAST(# AS TIMESTAMP))"]
                }
            });
        }
        forms
    }

    /// Conditions on a column, most of which tell apart values that are equal.
    pub fn probes(self, kind: Kind) -> &'static [&'static str] {
        match (self, kind) {
            (Self::Integers, _) => &["# % 2 = 1"],
            (Self::Typed, Number) => &[
                "CAST(# AS TEXT) = '1'",
                "CAST(# AS TEXT) LIKE '%.0'",
                "CAST(# AS TEXT) = '0'",
                "# / 2 = 0",
                "# - 9007199254740992 = 1",
                "CASE WHEN # <> 0 THEN 2 / # END >= 1",
                "# = '1'",
            ],
            (Self::Undeclared, Number) => &["# % 2 = 1", "# / 2 = 0", "CASE WHEN # <> 0 THEN 2 / # END >= 1"],
            (Self::Typed, Text) => &[
                "# COLLATE \"C\" = 'a'",
                "# COLLATE \"C\" LIKE 'a'",
                "# COLLATE \"C\" < 'a'",
                "# COLLATE loose_ci = 'a'",
                "ascii(#) = 97",
                "length(#) = 1",
                "concat(#, 'x') = 'ax'",
            ],
            (Self::Undeclared, Text) => &["# LIKE 'a%'", "length(#) = 1", "# NOT LIKE '_'"],
            (Self::Typed, Time) => &[
                "length(CAST(# AS TEXT)) = 10",
                "EXTRACT(DAY FROM #) = 1",
                "# = '2024-01-01 12:00:00'",
                "# < '2024-01-01 12:00:00'",
                "# >= '2024-01-01 12:00:00'",
                "# = '2024-01-02'",
            ],
            (Self::Undeclared, Time) => &["EXTRACT(DAY FROM #) = 1", "# = '2024-01-02'", "# > '2024-1-1'"],
        }
    }
}
