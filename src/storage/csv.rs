//! CSV files, as programs and spreadsheets save them.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail};
use csv::StringRecord;

use super::RowSink;
use crate::catalog::{ColumnDefinition, Family, Name, Type, Value};
use crate::source::decode;

/// The layout and the types are read from this much of the file.
const SAMPLE_BYTES: u64 = 4 << 20;
const MOST_BYTES: u64 = 1 << 30;

pub struct Layout {
    delimiter: u8,
    /// The records up to and including the header.
    skipped: usize,
    /// The fields that have a name or a value.
    fields: Vec<usize>,
}

/// The text of up to `most` bytes, and whether that is all.
fn text(path: &Path, most: u64) -> Result<(String, bool)> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(most).read_to_end(&mut bytes)?;
    let is_whole = (bytes.len() as u64) < most;
    if bytes.starts_with(b"PK\x03\x04") {
        bail!("it is a spreadsheet or an archive under another name; export it as CSV");
    } else if !is_whole {
        bytes.truncate(bytes.iter().rposition(|&byte| byte == b'\n').unwrap_or(bytes.len()));
    }
    Ok((decode(&bytes)?, is_whole))
}

/// The records that are not blank.
fn records(text: &str, delimiter: u8) -> impl Iterator<Item = StringRecord> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    builder.from_reader(text.as_bytes()).into_records().flatten().filter(|record| filled(record) > 0)
}

fn filled(record: &StringRecord) -> usize {
    record.iter().filter(|field| !field.is_empty()).count()
}

/// The most common number of fields, and how many of the first records have it.
fn usual_width(text: &str, delimiter: u8) -> (usize, usize) {
    let widths: Vec<usize> = records(text, delimiter).take(50).map(|record| record.len()).collect();
    let counted = widths.iter().map(|&width| (widths.iter().filter(|&&other| other == width).count(), width));
    counted.max().map_or((0, 0), |(count, width)| (width, count))
}

impl Layout {
    pub fn detect(path: &Path) -> Result<(Layout, Vec<ColumnDefinition>)> {
        let (text, is_whole) = text(path, SAMPLE_BYTES)?;
        let merit = |&delimiter: &u8| {
            Some(usual_width(&text, delimiter)).filter(|&(width, _)| width > 1).map(|(width, count)| (count, width))
        };
        let delimiter = [b'|', b'\t', b';', b','].into_iter().max_by_key(merit).unwrap_or(b',');
        let mut all: Vec<StringRecord> = records(&text, delimiter).collect();
        all.truncate(all.len().saturating_sub(usize::from(!is_whole)));
        // A title above the header fills few fields.
        let widest = all.iter().map(filled).max().context("it is empty")?;
        let skipped = 1 + all
            .iter()
            .position(|record| filled(record) * 2 > widest && !record[0].starts_with("sep="))
            .unwrap_or(0);
        let (header, rows) = (&all[skipped - 1], &all[skipped..]);
        let is_used =
            |&at: &usize| all[skipped - 1..].iter().any(|record| record.get(at).is_some_and(|field| !field.is_empty()));
        let layout = Layout { delimiter, skipped, fields: (0..header.len()).filter(is_used).collect() };
        rows.iter().try_for_each(|row| layout.check(row, header))?;
        if header.iter().all(|name| name.is_empty() || name.parse::<f64>().is_ok()) {
            bail!("its first row holds only numbers, so it has no header");
        }
        let mut columns: Vec<ColumnDefinition> = Vec::new();
        for &at in &layout.fields {
            let name = Name::new(&if header[at].is_empty() { format!("column{at}") } else { header[at].to_owned() });
            if columns.iter().any(|column| column.name == name) {
                bail!("its header has two columns named {name}");
            }
            columns.push(ColumnDefinition {
                name,
                ty: layout.type_of(rows.iter().filter_map(|row| row.get(at))),
                not_null: false,
            });
        }
        Ok((layout, columns))
    }

    fn check(&self, row: &StringRecord, header: &StringRecord) -> Result<()> {
        let line = row.position().map_or(0, csv::Position::line);
        let needed = self.fields.last().map_or(0, |last| last + 1);
        if row.len() < needed || row.iter().skip(header.len()).any(|field| !field.is_empty()) {
            bail!("line {line} has {} fields, and the header has {needed}", row.len());
        } else if row == header {
            bail!("line {line} repeats the header");
        }
        Ok(())
    }

    fn value(&self, field: &str, ty: Type) -> Value {
        let is_number = ty.family() == Some(Family::Number);
        match field {
            "" | "NULL" | "\\N" => Value::Null,
            "NA" | "N/A" | "n/a" | "#N/A" | "NaN" if ty.family() != Some(Family::Text) => Value::Null,
            // Where commas do not separate fields, they are often the decimal mark.
            _ if is_number && self.delimiter != b',' => Value::Text(field.replacen(',', ".", 1)),
            _ => Value::Text(field.to_owned()),
        }
    }

    fn type_of<'a>(&self, fields: impl Iterator<Item = &'a str> + Clone) -> Type {
        let fits = |field: &str, ty: Type| {
            let value = self.value(field, ty);
            let is_code = field.len() > 1 && field.starts_with('0') && !field[1..].starts_with(['.', ',']);
            match ty {
                _ if value == Value::Null => true,
                Type::Integer { .. } => !is_code && field.parse::<i64>().is_ok(),
                Type::Float => !is_code && value.as_number().is_some(),
                Type::Boolean => field.eq_ignore_ascii_case("true") || field.eq_ignore_ascii_case("false"),
                Type::Date => field.len() <= 10 && value.as_time().is_some(),
                _ => value.as_time().is_some(),
            }
        };
        // `1,200` may be a thousand and more, or little over one. Another value must settle it.
        let mut decimals =
            fields.clone().filter_map(|field| field.split_once(',')).map(|(_, after)| after.len()).peekable();
        if decimals.peek().is_some() && decimals.all(|digits| digits == 3) {
            return Type::Text;
        }
        let candidates = [Type::BIGINT, Type::Float, Type::Boolean, Type::Date, Type::Timestamp];
        candidates.into_iter().find(|&ty| fields.clone().all(|field| fits(field, ty))).unwrap_or(Type::Text)
    }

    pub fn read_rows(
        &self,
        path: &Path,
        positions: &[usize],
        columns: &[(Name, Type)],
        sink: &mut RowSink,
    ) -> Result<()> {
        let unreadable = || format!("cannot read {} as CSV", path.display());
        let (text, is_whole) = text(path, MOST_BYTES).with_context(unreadable)?;
        if !is_whole {
            bail!("{} is larger than 1 GiB, which is the limit", path.display());
        }
        let mut all = records(&text, self.delimiter).skip(self.skipped - 1);
        let header = all.next().with_context(unreadable)?;
        all.try_for_each(|record| {
            self.check(&record, &header).with_context(unreadable)?;
            sink(
                &positions
                    .iter()
                    .zip(columns)
                    .map(|(&at, (_, ty))| self.value(&record[self.fields[at]], *ty))
                    .collect::<Vec<_>>(),
            )
        })
    }
}
