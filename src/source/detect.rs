//! How a file gives its dialect away.

use crate::dialect::Dialect;

/// Lower-case fragments of code, outside strings and comments, that point to a dialect.
#[rustfmt::skip]
const SIGNS: &[(Dialect, &[&str])] = &[
    (Dialect::TSql, &["\ngo\n", "nolock", "declare @", "dbo.", "[dbo]", "].[", "select top ", "distinct top ",
        "set nocount", "cross apply", "outer apply", "getdate()", "from [", "join [", "into #", "from #", " as [",
        "select [", "object_id(", "identity("]),
    (Dialect::BigQuery, &["safe_cast(", "safe_divide(", "_table_suffix", "_partitiontime", " int64", " float64",
        "* except", "countif(", "timestamp_trunc(", "timestamp_diff(", "format_date(", "parse_date(",
        "generate_date_array(",
        "create temp function", "select as struct", " as r\"", "safe_offset("]),
    (Dialect::Hive, &["lateral view", "add jar", "set hive", "hivevar:", "hiveconf:", "insert overwrite", "stored as ",
        "row format ", "distribute by", "left semi join", "external table", "tblproperties",
        "get_json_object(", "set mapred"]),
    (Dialect::Spark, &["using parquet", "using delta", "left anti join", "set spark.", "cache table"]),
    (Dialect::MySql, &["engine=", "auto_increment", "lock tables", "delimiter ", "group_concat(", "str_to_date(",
        "curdate()", "straight_join", " unsigned", "date_format("]),
    (Dialect::Snowflake, &["flatten(", " iff(", "use warehouse", " variant", "timestamp_ntz", "zeroifnull(", "::variant",
        "object_construct(", " number(38,0)", "varchar(16777216)", "transient table"]),
    (Dialect::Redshift, &["distkey", "sortkey", "diststyle"]),
    (Dialect::DuckDb, &["read_parquet(", "read_csv(", "read_csv_auto(", "* exclude"]),
    (Dialect::Sqlite, &["autoincrement", "pragma ", "without rowid", "julianday("]),
    (Dialect::Trino, &["approx_distinct(", "json_extract_scalar(", "date_parse("]),
    (Dialect::Postgres, &["::", "\n\\", "distinct on", " ilike ", " serial", "pg_catalog", "search_path",
        " jsonb", "$$", "$1"]),
];

/// The signs that name types, and are also words that people give to tables and columns.
const TYPES: [&str; 3] = [" variant", " serial", " unsigned"];

impl Dialect {
    /// The dialect with the most signs in `text`. An earlier entry of `SIGNS` wins a tie.
    pub fn detect(text: &str) -> Self {
        let code = super::bare_code::bare_code(text);
        let opening = text.trim_start().get(..12);
        // Only BigQuery puts a whole path inside one pair of backticks.
        let is_path = |name: &str| name.matches('.').count() == 2 || name.contains('-') && name.contains('.');
        let quotes_a_path = code.split('`').skip(1).step_by(2).any(is_path);
        if quotes_a_path || opening.is_some_and(|text| text.eq_ignore_ascii_case("#standardsql")) {
            return Self::BigQuery;
        }
        if text.match_indices("/*!").any(|(at, _)| text[at + 3..].starts_with(|next: char| next.is_ascii_digit())) {
            return Self::MySql;
        }
        let backticks = code.contains('`');
        // The words of a sign may stand on two lines.
        let one_line = code.replace('\n', " ");
        let triples = Triples::of(&one_line);
        let is_present =
            |sign: &&&str| triples.may_hold(sign) && shows(if sign.contains('\n') { &code } else { &one_line }, sign);
        SIGNS
            .iter()
            .rev()
            .filter(|(dialect, _)| !backticks || dialect.quotes_with_backticks())
            .map(|(dialect, signs)| (signs.iter().filter(is_present).count(), *dialect))
            .filter(|&(count, _)| count > 0)
            .max_by_key(|&(count, _)| count)
            .map_or(if backticks { Self::with_backticks(&code) } else { Self::Generic }, |(_, dialect)| dialect)
    }

    /// MySQL would not put a dataset and its table inside one pair.
    fn with_backticks(code: &str) -> Self {
        let follows_from = |word: &str| ["from", "join"].iter().any(|keyword| word.trim_end().ends_with(keyword));
        let pieces: Vec<&str> = code.split('`').collect();
        let names_a_dataset = pieces.chunks_exact(2).any(|pair| follows_from(pair[0]) && pair[1].contains(['.', '-']));
        if names_a_dataset { Self::BigQuery } else { Self::MySql }
    }
}

/// Whether the sign stands in `code` as whole words, and a type's name where a type can stand.
fn shows(code: &str, sign: &str) -> bool {
    const BEFORE_NAMES: &str =
        "select distinct from join into table update exists where and or not on by when then else";
    let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
    code.contains(sign)
        && code.match_indices(sign).any(|(start, _)| {
            let before = &code[..start];
            let after = &code[start + sign.len()..];
            let starts_word = !(sign.starts_with(is_letter) && before.ends_with(is_letter));
            let ends_word = !(sign.ends_with(is_letter) && after.starts_with(is_letter));
            let is_in_place = match before.rsplit([' ', '(']).next().unwrap_or_default() {
                _ if !TYPES.contains(&sign) => true,
                "as" => after.trim_start().starts_with(')'),
                previous => {
                    previous.ends_with(|last| is_letter(last) || matches!(last, '"' | '`' | ')'))
                        && !BEFORE_NAMES.split(' ').any(|word| word == previous)
                }
            };
            starts_word && ends_word && is_in_place
        })
}

/// A sketch of the runs of three bytes in a text. It rules out most signs, each of which would cost a search.
struct Triples(Vec<bool>);

impl Triples {
    const SLOTS: usize = 1 << 13;

    fn of(text: &str) -> Self {
        let mut seen = vec![false; Self::SLOTS];
        text.as_bytes().windows(3).for_each(|triple| seen[Self::slot(triple)] = true);
        Self(seen)
    }

    fn slot(triple: &[u8]) -> usize {
        triple.iter().fold(0, |slot, &byte| slot * 37 + usize::from(byte)) % Self::SLOTS
    }

    fn may_hold(&self, sign: &str) -> bool {
        let mut triples = sign.as_bytes().windows(3).filter(|triple| !triple.contains(&b'\n'));
        triples.all(|triple| self.0[Self::slot(triple)])
    }
}
