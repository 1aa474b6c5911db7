//! Folders of data give the right rows, or a refusal that names the cause.

use std::sync::Arc;

use parquet::column::writer::ColumnWriter;
use parquet::data_type::ByteArray;
use parquet::file::writer::SerializedFileWriter;
use serde_json::{Value, json};

use crate::support::{Project, Run};

/// A Parquet file. Each column is its declaration, as in `INT64 id`, and its values.
fn parquet(columns: &[(&str, &[&[u8]])]) -> Vec<u8> {
    let fields: String = columns.iter().map(|(declaration, _)| format!("REQUIRED {declaration};")).collect();
    let schema = parquet::schema::parser::parse_message_type(&format!("message m {{ {fields} }}")).expect("it parses");
    let mut writer = SerializedFileWriter::new(Vec::new(), Arc::new(schema), Arc::default()).expect("it opens");
    let mut group = writer.next_row_group().expect("it opens");
    for (_, values) in columns {
        let numbers = values.iter().filter_map(|value| String::from_utf8_lossy(value).parse::<f64>().ok());
        let mut column = group.next_column().expect("it opens").expect("there is one");
        let written = match column.untyped() {
            ColumnWriter::Int64ColumnWriter(own) => {
                own.write_batch(&numbers.map(|n| n as i64).collect::<Vec<_>>(), None, None)
            }
            ColumnWriter::DoubleColumnWriter(own) => own.write_batch(&numbers.collect::<Vec<_>>(), None, None),
            ColumnWriter::ByteArrayColumnWriter(own) => {
                own.write_batch(&values.iter().map(|value| ByteArray::from(*value)).collect::<Vec<_>>(), None, None)
            }
            _ => panic!("no test has this type"),
        };
        written.and_then(|_| column.close()).expect("it is written");
    }
    group.close().and_then(|_| writer.into_inner()).expect("it is written")
}

/// Each file holds one id.
fn lake(files: &[(&str, &str)]) -> Project {
    let project = Project::new(&[]);
    for (name, id) in files {
        project.write(&format!("d/{name}"), parquet(&[("INT64 id", &[id.as_bytes()])]));
    }
    project
}

fn query(project: &Project, sql: &str) -> Run {
    project.run(&["-c", sql, "--data", "d", "--rows", "--format", "json"])
}

#[track_caller]
fn rows(project: &Project, sql: &str) -> Value {
    query(project, sql).exits(0).queries().remove(0)["result"].take()
}

const IDS: &str = "SELECT id FROM t ORDER BY id";

fn commit(project: &Project, version: u32, actions: &[Value]) {
    let lines: String = actions.iter().map(|action| format!("{action}\n")).collect();
    project.write(&format!("d/t/_delta_log/{version:020}.json"), lines);
}

fn delta_schema(fields: Value, configuration: Value) -> Value {
    let schema = json!({"type": "struct", "fields": fields}).to_string();
    json!({"metaData": {"schemaString": schema, "configuration": configuration}})
}

#[test]
fn a_delta_table_is_its_live_files() {
    let project =
        lake(&[("t/x/a b.parquet", "1"), ("t/b.parquet", "2"), ("t/c.parquet", "3"), ("t/stray.parquet", "9")]);
    let add = |path: &str, day: Value| json!({"add": {"path": path, "partitionValues": {"day": day}}});
    let schema = delta_schema(json!([{"name": "id", "type": "long"}, {"name": "day", "type": "date"}]), json!({}));
    commit(&project, 0, &[schema, add("x/a%20b.parquet", json!("2024-01-01")), add("b.parquet", json!(null))]);
    assert_eq!(rows(&project, "SELECT id, day FROM t ORDER BY id"), json!([[1, "2024-01-01"], [2, null]]));
    commit(&project, 1, &[add("c.parquet", json!(null)), json!({"remove": {"path": "b.parquet"}})]);
    assert_eq!(rows(&project, IDS), json!([[1], [3]]));

    commit(&project, 3, &[]);
    query(&project, IDS).exits(2).says("Delta table d/t: its log lacks version 2");
    let with_vector = json!({"add": {"path": "c.parquet", "deletionVector": {"cardinality": 1}}});
    commit(&project, 2, &[with_vector, json!({"remove": {"path": "c.parquet"}})]);
    query(&project, IDS).exits(2).says("a deletion vector removes rows of c.parquet");
}

#[test]
fn a_delta_column_is_found_under_its_physical_name() {
    let project = lake(&[("t/a.parquet", "1")]);
    let field = json!({"name": "renamed", "type": "long", "metadata": {"delta.columnMapping.physicalName": "id"}});
    let schema = delta_schema(json!([field]), json!({"delta.columnMapping.mode": "name"}));
    commit(&project, 0, &[schema, json!({"add": {"path": "a.parquet"}})]);
    assert_eq!(rows(&project, "SELECT renamed FROM t WHERE renamed = 1"), json!([[1]]));
    commit(&project, 1, &[json!({"protocol": {"minReaderVersion": 3, "readerFeatures": ["somethingNew"]}})]);
    query(&project, "SELECT * FROM t").exits(2).says("the feature somethingNew");
}

#[test]
fn an_iceberg_table_is_read_only_if_every_file_is_live() {
    let project = lake(&[("t/data/a.parquet", "1"), ("t/data/id_bucket=3/b.parquet", "2")]);
    let describe = |version: u32, files: &str, deletes: &str| {
        let summary = json!({"total-data-files": files, "total-records": files, "total-delete-files": deletes});
        let metadata = json!({
            "current-snapshot-id": 5,
            "snapshots": [{"snapshot-id": 5, "summary": summary}],
            "schemas": [{"schema-id": 0, "fields": [{"id": 1, "name": "id", "type": "long"}]}],
        });
        project.write(&format!("d/t/metadata/v{version}.metadata.json"), metadata.to_string());
    };
    describe(9, "2", "0");
    assert_eq!(rows(&project, "SELECT * FROM t ORDER BY id"), json!([[1], [2]]));
    describe(10, "1", "0");
    query(&project, IDS).exits(2).says("Iceberg table d/t").says("We cannot tell which are live");
    project.run(&["-c", "SELECT * FROM data", "--data", "d/t/data"]).exits(2).says("Iceberg");
    describe(11, "2", "1");
    query(&project, IDS).exits(2).says("delete files");
}

#[test]
fn other_logs_that_remove_rows_are_refused() {
    let sink = lake(&[("t/a.parquet", "1")]);
    sink.write("d/t/_spark_metadata/0", "v1\n{\"path\":\"file:///x/t/a.parquet\"}");
    assert_eq!(rows(&sink, IDS), json!([[1]]));
    sink.write("d/t/b.parquet", parquet(&[("INT64 id", &[b"2"])]));
    query(&sink, IDS).exits(2).says("does not list d/t/b.parquet");
    let partition = lake(&[("t/k=1/a.parquet", "1"), ("t/_delta_log/x", "1")]);
    partition.run(&["-c", "SELECT 1", "--data", "d/t/k=1"]).exits(2).says("one partition of a table with a log");
    query(&lake(&[("t/a.parquet", "1"), ("t/.hoodie/x", "1")]), IDS).exits(2).says("Hudi");
    query(&lake(&[("t/base_0000002/0", "1"), ("t/delta_0000001_0000001/0", "1")]), IDS).exits(2).says("Hive ACID");
}

#[test]
fn partition_values_have_types_and_prune_by_them() {
    let project = lake(&[("t/k=NULL/b=true/p=9.5/a.parquet", "1"), ("t/k=a/b=false/p=10.5/a.parquet", "2")]);
    for (condition, id) in [("k = 'NULL'", 1), ("b", 1), ("NOT b", 2), ("p > 10", 2)] {
        let sql = format!("SELECT id FROM t WHERE {condition}");
        assert_eq!(rows(&project, &sql), json!([[id]]), "{condition}");
        project.run(&["-c", &sql, "--data", "d"]).says("Partitions │ 2 │ 1");
    }
}

#[test]
fn every_file_of_a_table_is_read_or_named() {
    let union = lake(&[("t/d=1/HIVE_UNION_SUBDIR_1/000000_0", "1"), ("t/d=2/000000_0", "2")]);
    assert_eq!(rows(&union, IDS), json!([[1], [2]]));
    union.write("d/t/d=3/late.csv", "id\n3\n");
    query(&union, IDS).exits(2).says("late.csv is not Parquet");

    query(&lake(&[("t/a.parquet", "1"), ("t/sub/b.parquet", "2")]), IDS).says("d/t/sub/b.parquet is not counted");
    assert_eq!(rows(&lake(&[("t/id=1/a.parquet", "5")]), "SELECT id FROM t WHERE id = 1"), json!([[1]]));

    let widened = lake(&[("t/a.parquet", "1")]);
    widened.write("d/t/b.parquet", parquet(&[("DOUBLE id", &[b"2.5"]), ("INT64 more", &[b"7"])]));
    assert_eq!(rows(&widened, "SELECT id, more FROM t ORDER BY id"), json!([[1.0, null], [2.5, 7]]));
    widened.write("d/t/c.parquet", "");
    query(&widened, IDS).exits(2).says("c.parquet");
}

#[test]
fn tables_of_one_name_are_told_apart_by_database() {
    let project = lake(&[("sales.db/t/p.parquet", "1"), ("archive.db/t/p.parquet", "7")]);
    assert_eq!(rows(&project, "SELECT a.id, b.id FROM sales.t a, hive.archive.t b"), json!([[1, 7]]));
    query(&project, IDS).exits(2).says("each hold a table named t; name its database");
    let sheets = Project::new(&[("d/t.2023.csv", "id\n1\n"), ("d/t.2024.csv", "id\n2\n")]);
    query(&sheets, IDS).exits(2).says("d/t.2023.csv and d/t.2024.csv");
}

#[test]
fn a_value_that_sqlite_would_change_is_refused() {
    let project = Project::new(&[]);
    project.write("d/t.parquet", parquet(&[("DOUBLE f", &[b"NaN"]), ("BINARY b", &[b"\xff"]), ("INT64 id", &[b"1"])]));
    query(&project, "SELECT f FROM t").exits(2).says("NaN in the column f");
    query(&project, "SELECT b FROM t").exits(2).says("binary values in the column b");
    assert_eq!(rows(&project, IDS), json!([[1]]));
}

#[test]
fn a_csv_file_loses_no_row_and_merges_no_values() {
    let ids = "id\n89014103211118510720\n89014103211118510721\n";
    let cases = [
        ("a,b\n1,2\n,\n3,4\n", "count(*)", 3),
        ("a\n1\n\"\"\n", "count(*)", 2),
        ("a\n1\n\n2\n\n", "count(*) - count(a)", 2),
        ("a,b\n1,\"two\nlines, \"\"quoted\"\"\"\n3,5\" wide\n", "count(*)", 2),
        (ids, "count(DISTINCT id)", 2),
        (",name\n0,Ann\n1,Bob\n", "count(name)", 2),
        ("a,\n1,2\n3,4\n", "sum(a)", 4),
        ("a,b\n\"x\"\"\",\" y \"\nz,\"NULL\"\n", "sum(length(b))", 7),
    ];
    for (text, value, expected) in cases {
        let project = Project::new(&[("d/t.csv", text)]);
        assert_eq!(rows(&project, &format!("SELECT {value} FROM t")), json!([[expected]]), "{text}");
    }
    query(&Project::new(&[("d/t.csv", "id,b\n,\n")]), IDS).says("line 2 of d/t.csv has no value, and counts as a row");
    query(&Project::new(&[("d/t.csv", "Sales,\nid,b\n1,2\n")]), IDS).says("line 2 of d/t.csv is taken as its header");
    let late = format!("id,note\n{}2.5,x\n", format!("1,{}\n", "x".repeat(5000)).repeat(900));
    let refusals = [
        ("id,note\n1,ok\n2,\"5 inch\n3,ok\n", "a quote on line 3 is not closed"),
        ("id,note\n1,\"5 inch\n2,ok\n3,\"7 inch\n", "a quote on line 2 is not closed"),
        (&late, "line 902 has `2.5` in the column id"),
        (ids, "compare a longer one as text"),
    ];
    for (text, cause) in refusals {
        query(&Project::new(&[("d/t.csv", text)]), "SELECT id FROM t WHERE id = 1").exits(2).says(cause);
    }
}

#[test]
fn a_sqlite_column_keeps_its_collation() {
    let project = Project::new(&[("d/x", "")]);
    let script = "CREATE TABLE t (a TEXT COLLATE NOCASE, b TEXT); INSERT INTO t VALUES ('X', 'X'), ('x', 'x')";
    let database = rusqlite::Connection::open(project.path().join("d/a.db")).expect("it is made");
    database.execute_batch(script).expect("it runs");
    assert_eq!(rows(&project, "SELECT count(*) FROM t WHERE a = 'x'"), json!([[2]]));
    assert_eq!(rows(&project, "SELECT count(*) FROM t WHERE b = 'x'"), json!([[1]]));
}

#[test]
fn a_bad_file_that_no_query_reads_is_only_a_warning() {
    let project =
        Project::new(&[("d/t.csv", "id\n1\n"), ("d/empty.csv", ""), ("d/x.parquet", "no"), ("d/y.sqlite", "no!")]);
    query(&project, IDS).exits(0).says("warning: cannot read d/empty.csv").says("warning: cannot read d/x.parquet");
    query(&project, "SELECT * FROM empty").exits(2).says("it is empty");
}

#[test]
fn the_slips_of_writers_in_a_footer_are_mended() {
    let whole = parquet(&[("INT64 id", &[b"1", b"2"])]);
    let length = |file: &[u8]| u32::from_le_bytes(file[file.len() - 8..][..4].try_into().expect("four bytes"));
    let footer_start = whole.len() - 8 - length(&whole) as usize;
    // A column's metadata opens with its type, INT64, and then its list of encodings.
    let at = footer_start
        + whole[footer_start..].windows(4).position(|own| own == b"\x1c\x15\x04\x19").expect("it is there");
    // Field 15 as a list of one struct, as Dremio writes it, and then the type with its id in full.
    let private = b"\x1c\xf9\x1c\x15\x02\x00\x05\x02\x04";
    let mut file = [&whole[..at], private, &whole[at + 3..whole.len() - 8]].concat();
    file.extend((length(&whole) + private.len() as u32 - 3).to_le_bytes().iter().chain(b"PAR1"));
    let project = Project::new(&[]);
    project.write("d/t.parquet", file);
    assert_eq!(rows(&project, "SELECT id FROM t WHERE id > 1"), json!([[2]]));
}
