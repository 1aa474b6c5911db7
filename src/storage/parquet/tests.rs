//! No skipped row group holds a matching row, over random files and predicates.
//! Rows are matched here, by their ordinals in a list of awkward values, with none of the pruner's code.

use std::sync::Arc;

use fastrand::Rng;
use parquet::column::writer::ColumnWriter;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;

use crate::planner::Workspace;
use crate::report::{Report, Request};
use crate::storage::{Data, Reading};

#[derive(Clone)]
enum Stored {
    Whole(i128),
    Float(f64),
    Bytes(Vec<u8>),
}

/// A column's declaration, and literals in ascending order, each with its stored form if the type can hold it.
struct Kind {
    declaration: &'static str,
    values: Vec<(&'static str, Option<Stored>)>,
}

#[rustfmt::skip]
fn kinds() -> Vec<Kind> {
    let kind = |declaration, values: &[(&'static str, Option<Stored>)]| Kind { declaration, values: values.to_vec() };
    let whole = |n: i128| Some(Stored::Whole(n));
    let float = |n: f64| Some(Stored::Float(n));
    let text = |s: &str| Some(Stored::Bytes(s.into()));
    let big_endian = |n: i64| Some(Stored::Bytes(n.to_be_bytes().into()));
    let times = |unit: i128| [
        ("TIMESTAMP '1969-12-31 23:59:59'", whole(-unit)), ("DATE '1970-01-01'", whole(0)),
        ("'1970-01-01 00:00:00.5'", whole(unit / 2)), ("TIMESTAMP '1970-01-02 00:00:00'", whole(86_400 * unit)),
        ("TIMESTAMPTZ '1970-01-02 03:00:00+02'", whole(90_000 * unit)), ("'2024-01-01'", whole(1_704_067_200 * unit)),
    ];
    vec![
        kind("BOOLEAN v", &[("FALSE", whole(0)), ("TRUE", whole(1))]),
        kind("INT32 v", &[("-9999999999", None), ("-2147483648", whole(-(1 << 31))), ("-1", whole(-1)), ("-0.5", None),
            ("0", whole(0)), ("1.5", None), ("2.0", whole(2)), ("2147483647", whole((1 << 31) - 1)),
            ("4294967296", None)]),
        kind("INT32 v (UINT_32)", &[("-1", None), ("0", whole(0)), ("7", whole(7)), ("2147483648", whole(1 << 31)),
            ("4294967295", whole((1 << 32) - 1))]),
        kind("INT64 v (UINT_64)", &[("1", whole(1)), ("9007199254740992", whole(1 << 53)),
            ("9007199254740993", whole((1 << 53) + 1)), ("18446744073709551615", whole((1 << 64) - 1))]),
        kind("INT32 v (DECIMAL(9, 2))", &[("-1.25", whole(-125)), ("-0.001", None), ("0", whole(0)), ("0.1", whole(10)),
            ("0.105", None), ("3", whole(300))]),
        kind("FIXED_LEN_BYTE_ARRAY (8) v (DECIMAL(18, 2))", &[("-300", big_endian(-30_000)), ("-0.01", big_endian(-1)),
            ("0.005", None), ("1.28", big_endian(128)), ("700000", big_endian(70_000_000))]),
        kind("INT32 v (DATE)", &[("DATE '1969-12-31'", whole(-1)), ("'1970-01-01'", whole(0)),
            ("TIMESTAMP '1970-01-01 12:00:00'", None), ("CAST('1970-01-02' AS DATE)", whole(1)),
            ("DATE '2024-01-01'", whole(19_723)), ("DATE '2024-01-31' + INTERVAL '1' MONTH", whole(19_782)),
            ("TIMESTAMP '2024-03-02' - INTERVAL '26 hours'", None), ("DATE '2024-03-01'", whole(19_783))]),
        kind("INT64 v (TIMESTAMP(MILLIS, true))", &times(1_000)),
        kind("INT64 v (TIMESTAMP(MICROS, false))", &times(1_000_000)),
        kind("INT64 v (TIMESTAMP(NANOS, true))", &times(1_000_000_000)),
        kind("DOUBLE v", &[("-1e300", float(-1e300)), ("-0.1", float(-0.1)), ("0", float(0.0)),
            ("0.1", float(0.1)), ("7", float(7.0))]),
        kind("FLOAT v", &[("-2.5", float(-2.5)), ("0.0", float(0.0)), ("0.1", float(0.1)),
            ("16777216", float(16_777_216.0))]),
        kind("BINARY v (STRING)", &[("''", text("")), ("'a'", text("a")), ("'aaaa'", text("aaaa")),
            ("'aaaab'", text("aaaab")),
            ("'aab'", None), ("'zz'", text("zz")), ("'zzé'", text("zzé")), ("'é'", text("é")), ("'表表'", text("表表"))]),
    ]
}

#[derive(Clone, Copy, PartialEq)]
enum Cell {
    Null,
    NaN,
    /// An index into the kind's values.
    Value(usize),
}

/// A predicate's answer for a cell. The flag picks between the two ways in which engines compare NaN.
type Test = Box<dyn Fn(Cell, bool) -> Option<bool>>;

fn predicate(kind: &Kind, rng: &mut Rng, depth: u8) -> (String, Test) {
    let [first, second] = [0; 2].map(|_| rng.usize(..kind.values.len()));
    let low = kind.values[first].0;
    let high = kind.values[second].0;
    let comparing = |test: Box<dyn Fn(f64) -> bool>| -> Test {
        Box::new(move |cell, nan_is_largest| match cell {
            Cell::Null => None,
            Cell::NaN => Some(test(if nan_is_largest { f64::INFINITY } else { f64::NAN })),
            Cell::Value(at) => Some(test(at as f64)),
        })
    };
    let a = first as f64;
    let b = second as f64;
    match rng.u8(..if depth == 0 { 9 } else { 13 }) {
        0 => (format!("v = {low}"), comparing(Box::new(move |v| v == a))),
        1 => (format!("v <> {low}"), comparing(Box::new(move |v| v != a))),
        2 => (format!("v < {low}"), comparing(Box::new(move |v| v < a))),
        3 => (format!("v <= {low}"), comparing(Box::new(move |v| v <= a))),
        4 => (format!("{low} < v"), comparing(Box::new(move |v| v > a))),
        5 => (format!("v >= {low}"), comparing(Box::new(move |v| v >= a))),
        6 => (format!("v BETWEEN {low} AND {high}"), comparing(Box::new(move |v| a <= v && v <= b))),
        7 => (format!("v IN ({low}, {high})"), comparing(Box::new(move |v| v == a || v == b))),
        8 => ("v IS NULL".into(), Box::new(|cell, _| Some(cell == Cell::Null))),
        9 | 10 => {
            let (sql, test) = predicate(kind, rng, depth - 1);
            (format!("NOT ({sql})"), Box::new(move |cell, nan| test(cell, nan).map(|answer| !answer)))
        }
        choice => {
            let [(left_sql, left), (right_sql, right)] = [0; 2].map(|_| predicate(kind, rng, depth - 1));
            let (word, decisive) = if choice == 11 { ("AND", false) } else { ("OR", true) };
            let test = move |cell, nan| match [left(cell, nan), right(cell, nan)] {
                answers if answers.contains(&Some(decisive)) => Some(decisive),
                [left, right] => left.and(right),
            };
            (format!("({left_sql}) {word} ({right_sql})"), Box::new(test))
        }
    }
}

fn write(path: &std::path::Path, kind: &Kind, groups: &[Vec<Cell>], rng: &mut Rng) -> parquet::errors::Result<()> {
    let schema =
        parquet::schema::parser::parse_message_type(&format!("message t {{ OPTIONAL {}; }}", kind.declaration))?;
    let statistics =
        [EnabledStatistics::None, EnabledStatistics::Chunk, EnabledStatistics::Page, EnabledStatistics::Page];
    let properties = WriterProperties::builder()
        .set_statistics_enabled(statistics[rng.usize(..4)])
        .set_bloom_filter_enabled(rng.bool())
        .set_dictionary_enabled(rng.bool())
        .set_dictionary_page_size_limit(if rng.bool() { 8 } else { 1_000 })
        .set_statistics_truncate_length(Some(rng.usize(1..6)))
        .set_column_index_truncate_length(Some(rng.usize(1..6)))
        .set_max_row_group_row_count(Some(100))
        .set_data_page_row_count_limit(2)
        .set_write_batch_size(2);
    let mut file =
        SerializedFileWriter::new(std::fs::File::create(path)?, Arc::new(schema), Arc::new(properties.build()))?;
    for cells in groups {
        let levels: Vec<i16> = cells.iter().map(|&cell| (cell != Cell::Null).into()).collect();
        let mut wholes = Vec::new();
        let mut floats = Vec::new();
        let mut bytes = Vec::new();
        for cell in cells {
            match if let Cell::Value(at) = cell { kind.values[*at].1.clone() } else { None } {
                Some(Stored::Whole(number)) => wholes.push(number),
                Some(Stored::Float(number)) => floats.push(if number == 0.0 && rng.bool() { -0.0 } else { number }),
                Some(Stored::Bytes(value)) => bytes.push(value),
                None => floats.extend((*cell == Cell::NaN).then_some(f64::NAN)),
            }
        }
        macro_rules! batch {
            ($writer:ident, $values:ident, $convert:expr) => {
                $writer.write_batch(&$values.into_iter().map($convert).collect::<Vec<_>>(), Some(&levels), None)
            };
        }
        let mut group = file.next_row_group()?;
        let mut column = group.next_column()?.expect("the schema has one");
        match column.untyped() {
            ColumnWriter::BoolColumnWriter(writer) => batch!(writer, wholes, |number| number == 1),
            ColumnWriter::Int32ColumnWriter(writer) => batch!(writer, wholes, |number| number as i32),
            ColumnWriter::Int64ColumnWriter(writer) => batch!(writer, wholes, |number| number as i64),
            ColumnWriter::FloatColumnWriter(writer) => batch!(writer, floats, |number| number as f32),
            ColumnWriter::DoubleColumnWriter(writer) => batch!(writer, floats, |number| number),
            ColumnWriter::ByteArrayColumnWriter(writer) => batch!(writer, bytes, Into::into),
            ColumnWriter::FixedLenByteArrayColumnWriter(writer) => batch!(writer, bytes, Into::into),
            ColumnWriter::Int96ColumnWriter(_) => unreachable!("no kind is INT96"),
        }?;
        column.close()?;
        group.close()?;
    }
    file.close().map(drop)
}

#[test]
fn no_skipped_row_group_holds_a_matching_row() {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let kinds = kinds();
    let (path, mut skipped, mut evidence) = (folder.path().join("t.parquet"), vec![0; kinds.len()], String::new());
    for seed in 0..20 * kinds.len() {
        let kind = &kinds[seed % kinds.len()];
        let mut rng = Rng::with_seed(seed as u64);
        let storable = (0..kind.values.len()).filter(|&at| kind.values[at].1.is_some()).map(Cell::Value);
        let is_float = matches!(kind.values[0].1, Some(Stored::Float(_)));
        let cells: Vec<Cell> = storable.chain([Cell::Null]).chain(is_float.then_some(Cell::NaN)).collect();
        let mut group = || {
            let few = [0; 3].map(|_| cells[rng.usize(..cells.len())]);
            (0..rng.usize(1..7)).map(|_| few[rng.usize(..3)]).collect()
        };
        let groups: Vec<Vec<Cell>> = (0..6).map(|_| group()).collect();
        write(&path, kind, &groups, &mut rng).expect(kind.declaration);
        let data = Data::open(std::slice::from_ref(&path)).expect("it opens");
        let mut workspace = Workspace::default();
        data.declare(Arc::make_mut(&mut workspace.catalog));

        for (sql, test) in (0..20).map(|_| predicate(kind, &mut rng, 2)) {
            let job = workspace.jobs("test", &format!("SELECT * FROM t WHERE {sql}")).remove(0).expect("it parses");
            let report = Report::new(&job, &Request::default(), &data).expect("it binds");
            assert!(report.problems.is_empty(), "{:?}", report.problems);
            let read = match report.readings.first().map(|scan| &scan.reading) {
                Some(Reading::Parquet(pruning)) => {
                    evidence += &pruning.evidence.concat();
                    pruning.read[0].read.clone()
                }
                _ => Vec::new(),
            };
            for (at, cells) in groups.iter().enumerate().filter(|(at, _)| !read.contains(at)) {
                let matches = cells.iter().any(|&cell| [true, false].iter().any(|&nan| test(cell, nan) == Some(true)));
                assert!(!matches, "seed {seed}, {}: {sql} skips row group {at}", kind.declaration);
                skipped[seed % kinds.len()] += usize::from(!report.readings.is_empty());
            }
        }
    }
    assert!(skipped.iter().all(|&count| count > 200), "too little was skipped to show anything: {skipped:?}");
    for source in ["runs from", "is all NULL", "has no NULLs", "bloom filter", "dictionary", "page index"] {
        assert!(evidence.contains(source), "nothing was skipped by `{source}`");
    }
}

#[test]
fn a_field_of_a_struct_has_statistics_of_its_own() -> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("t.parquet");
    let schema = parquet::schema::parser::parse_message_type("message m { OPTIONAL GROUP s { REQUIRED INT32 a; } }")?;
    let mut file = SerializedFileWriter::new(std::fs::File::create(&path)?, Arc::new(schema), Arc::default())?;
    for values in [[1, 2], [3, 4]] {
        let mut group = file.next_row_group()?;
        let mut column = group.next_column()?.expect("there is one");
        column.typed::<parquet::data_type::Int32Type>().write_batch(&values, Some(&[1, 0, 1]), None)?;
        column.close()?;
        group.close()?;
    }
    file.close()?;
    let data = Data::open(&[path])?;
    let mut workspace = Workspace::default();
    data.declare(Arc::make_mut(&mut workspace.catalog));
    for (condition, groups) in
        [("s.a = 3", &[1][..]), ("t.s.a < 3", &[0]), ("s.a IS NULL", &[0, 1]), ("s.b = 3", &[0, 1])]
    {
        let job = workspace.jobs("test", &format!("SELECT * FROM t WHERE {condition}")).remove(0).expect("it parses");
        let report = Report::new(&job, &Request::default(), &data).expect("it binds");
        let Reading::Parquet(pruning) = &report.readings[0].reading else { panic!("it is Parquet") };
        assert_eq!(pruning.read[0].read, groups, "{condition}");
    }
    Ok(())
}
