//! Writes the Parquet files in `queries/lake`: 10,000 orders of four line items each, sorted on `orderkey`.

use std::fs::File;
use std::sync::Arc;

use anyhow::{Context, Result};
use parquet::basic::{Compression, Encoding};
use parquet::data_type::Int32Type;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

const ROW_GROUPS: i32 = 10;

/// A column's name, and its value in the row of this index.
type Column = (&'static str, fn(i32) -> i32);

fn main() -> Result<()> {
    write(
        "orders",
        10_000,
        &[("orderkey", |row| row + 1), ("custkey", |row| row * 7 % 100 + 1), ("total", |row| row * 37 % 500 + 10)],
    )?;
    write(
        "lineitem",
        40_000,
        &[("orderkey", |row| row / 4 + 1), ("linenumber", |row| row % 4 + 1), ("quantity", |row| row * 13 % 50 + 1)],
    )
}

fn write(table: &str, rows: i32, columns: &[Column]) -> Result<()> {
    let fields: Vec<String> = columns.iter().map(|(name, _)| format!("REQUIRED INT32 {name};")).collect();
    let schema = parse_message_type(&format!("message {table} {{ {} }}", fields.join(" ")))?;
    let properties = WriterProperties::builder()
        .set_dictionary_enabled(false)
        .set_encoding(Encoding::DELTA_BINARY_PACKED)
        .set_compression(Compression::SNAPPY);
    let file = File::create(format!("{}/queries/lake/{table}.parquet", env!("CARGO_MANIFEST_DIR")))?;
    let mut writer = SerializedFileWriter::new(file, Arc::new(schema), Arc::new(properties.build()))?;
    let size = rows / ROW_GROUPS;
    for first in (0..ROW_GROUPS).map(|group| group * size) {
        let mut group = writer.next_row_group()?;
        for (_, value) in columns {
            let mut column = group.next_column()?.context("the schema has this column")?;
            column.typed::<Int32Type>().write_batch(
                &(first..first + size).map(value).collect::<Vec<_>>(),
                None,
                None,
            )?;
            column.close()?;
        }
        group.close()?;
    }
    writer.close()?;
    Ok(())
}
