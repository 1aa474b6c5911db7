//! CSV files, as programs and spreadsheets save them.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail};
use csv::StringRecord;

use super::rows::{RowSink, is_long_number};
use crate::catalog::{ColumnDefinition, Family, Name, Type, Value};
use crate::source::decode;

/// The layout and the types are read from this much of the file.
const SAMPLE_BYTES: u64 = 4 << 20;
const MOST_BYTES: u64 = 1 << 30;
const NULLS: [&str; 2] = ["NULL", "\\N"];

pub struct Layout {
    delimiter: u8,
    /// The records up to and including the header.
    skipped: usize,
    /// The fields that have a name or a value.
    fields: Vec<usize>,
    /// For each of those, the type that the sample suggests.
    types: Vec<Type>,
    /// Where the sample could be read in another way.
    pub doubts: Vec<String>,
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

/// A record, with its fields trimmed.
struct Record {
    fields: StringRecord,
    /// Each field that was quoted, by position, as it was between its quotes.
    quoted: Vec<(usize, String)>,
    line: u64,
    empty_lines_before: usize,
    /// A quote in it runs over the end of a line or follows a backslash, and is not closed where a field ends.
    has_open_quote: bool,
}

fn records(text: &str, delimiter: u8) -> impl Iterator<Item = Record> {
    let mut builder = csv::ReaderBuilder::new();
    let mut reader = builder.delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    std::iter::from_fn(move || {
        let start = reader.position().clone();
        let mut fields = StringRecord::new();
        if !reader.read_record(&mut fields).is_ok_and(|has_read| has_read) {
            return None;
        }
        let written = text.get(start.byte() as usize..reader.position().byte() as usize).unwrap_or_default();
        // The reader forgives any use of quotes, so a doubtful field is held against how it should be written.
        let is_well_quoted = |field: &str| written.contains(&format!("\"{}\"", field.replace('"', "\"\"")));
        let has_escaped_quote = |field: &str| field.contains('\\') && !written.contains(field);
        let has_open_quote =
            fields.iter().any(|field| (field.contains('\n') || has_escaped_quote(field)) && !is_well_quoted(field));
        let empty_lines_before = written.bytes().take_while(|&byte| byte == b'\n').count();
        let quoted = quoted_fields(&written[empty_lines_before..], &fields);
        fields.trim();
        Some(Record {
            fields,
            quoted,
            line: start.line() + empty_lines_before as u64,
            empty_lines_before,
            has_open_quote,
        })
    })
}

/// Only those whose meaning the quotes change: by spaces at an end, or by spelling a NULL.
fn quoted_fields(written: &str, fields: &StringRecord) -> Vec<(usize, String)> {
    let mut found = Vec::new();
    let mut start = 0;
    for (at, field) in fields.iter().enumerate() {
        let is_quoted = written.as_bytes().get(start) == Some(&b'"');
        if is_quoted && (field.trim() != field || NULLS.contains(&field)) {
            found.push((at, field.to_owned()));
        }
        start += field.len() + 1 + if is_quoted { 2 + field.matches('"').count() } else { 0 };
    }
    found
}

fn filled(record: &StringRecord) -> usize {
    record.iter().filter(|field| !field.is_empty()).count()
}

/// The most common number of fields, and how many of the first records have it.
fn usual_width(text: &str, delimiter: u8) -> (usize, usize) {
    let with_values = records(text, delimiter).filter(|record| filled(&record.fields) > 0);
    let widths: Vec<usize> = with_values.take(50).map(|record| record.fields.len()).collect();
    let counted = widths.iter().map(|&width| (widths.iter().filter(|&&other| other == width).count(), width));
    counted.max().map_or((0, 0), |(count, width)| (width, count))
}

fn likeliest_delimiter(text: &str) -> u8 {
    let merit = |&delimiter: &u8| match usual_width(text, delimiter) {
        (0 | 1, _) => None,
        (width, count) => Some((count, width)),
    };
    [b'|', b'\t', b';', b','].into_iter().max_by_key(merit).unwrap_or(b',')
}

fn holds_only_numbers(record: &StringRecord) -> bool {
    record.iter().all(|field| field.is_empty() || field.parse::<f64>().is_ok())
}

fn is_title(record: &Record) -> bool {
    filled(&record.fields) > 0 && !record.fields[0].starts_with("sep=")
}

/// A title above the header fills few fields, from the left. An unnamed first column is a data frame's index.
fn header_position(records: &[Record]) -> Option<usize> {
    let widest = records.iter().map(|record| filled(&record.fields)).max()?;
    let is_header =
        |fields: &StringRecord| filled(fields) * 2 > widest || fields[0].is_empty() && filled(fields) + 1 == widest;
    let at = records.iter().position(|record| is_title(record) && is_header(&record.fields))?;
    let is_as_wide = |above: &Record| is_title(above) && above.fields.len() == records[at].fields.len();
    if holds_only_numbers(&records[at].fields) && records[..at].last().is_some_and(is_as_wide) {
        return Some(at - 1);
    }
    Some(at)
}

fn refuse_open_quote(record: &Record) -> Result<()> {
    if record.has_open_quote {
        bail!("a quote on line {} is not closed at the end of a field; write a quote in a value as \"\"", record.line);
    }
    Ok(())
}

impl Layout {
    pub fn detect(path: &Path) -> Result<(Layout, Vec<ColumnDefinition>)> {
        let (text, is_whole) = text(path, SAMPLE_BYTES)?;
        let delimiter = likeliest_delimiter(&text);
        let mut all: Vec<Record> = records(&text, delimiter).collect();
        if !is_whole && all.len() > 1 {
            all.pop();
        }
        all.iter().try_for_each(refuse_open_quote)?;
        let header_at = header_position(&all).context("it is empty")?;
        let header = &all[header_at].fields;
        let rows = &all[header_at + 1..];
        let is_used = |&at: &usize| {
            all[header_at..].iter().any(|record| record.fields.get(at).is_some_and(|field| !field.is_empty()))
        };
        let fields = (0..header.len()).filter(is_used).collect();
        let mut layout = Layout { delimiter, skipped: header_at + 1, fields, types: Vec::new(), doubts: Vec::new() };
        for row in rows.iter().filter(|row| layout.is_row(row)) {
            layout.check(row, header)?;
        }
        let null_row = |row: &Record| {
            if header.len() == 1 && row.empty_lines_before > 0 {
                return Some(row.line - 1);
            }
            (filled(&row.fields) == 0 && layout.is_row(row)).then_some(row.line)
        };
        let ends_in_null = header.len() == 1 && is_whole && text.ends_with("\n\n");
        let name = path.display();
        // A spreadsheet's empty row looks the same.
        if let Some(line) = rows.iter().find_map(null_row).or(ends_in_null.then(|| text.lines().count() as u64)) {
            layout.doubts.push(format!("line {line} of {name} has no value, and counts as a row of NULLs"));
        }
        if all[..header_at].iter().any(is_title) {
            let line = all[header_at].line;
            layout.doubts.push(format!("line {line} of {name} is taken as its header, and what is above as a title"));
        }
        if holds_only_numbers(header) {
            bail!("its first row holds only numbers, so it has no header");
        }
        let mut columns: Vec<ColumnDefinition> = Vec::new();
        for &at in &layout.fields {
            let name = Name::new(&if header[at].is_empty() { format!("column{at}") } else { header[at].to_owned() });
            if columns.iter().any(|column| column.name == name) {
                bail!("its header has two columns named {name}");
            }
            let ty = layout.type_of(rows.iter().filter_map(|row| row.fields.get(at)));
            columns.push(ColumnDefinition::new(name, ty));
        }
        layout.types = columns.iter().map(|column| column.ty).collect();
        Ok((layout, columns))
    }

    fn width(&self) -> usize {
        self.fields.last().map_or(0, |last| last + 1)
    }

    /// Empty fields are a row of NULLs only if there is one for each column.
    fn is_row(&self, record: &Record) -> bool {
        filled(&record.fields) > 0 || record.fields.len() >= self.width()
    }

    fn check(&self, record: &Record, header: &StringRecord) -> Result<()> {
        refuse_open_quote(record)?;
        let Record { fields, line, .. } = record;
        if fields.len() < self.width() || fields.iter().skip(header.len()).any(|field| !field.is_empty()) {
            bail!("line {line} has {} fields, and the header has {}", fields.len(), self.width());
        } else if fields == header {
            bail!("line {line} repeats the header");
        }
        Ok(())
    }

    fn value(&self, field: &str, ty: Type) -> Value {
        let is_number = ty.family() == Some(Family::Number);
        match field {
            _ if field.is_empty() || NULLS.contains(&field) => Value::Null,
            "NA" | "N/A" | "n/a" | "#N/A" | "NaN" if ty.family() != Some(Family::Text) => Value::Null,
            // Where commas do not separate fields, they are often the decimal mark.
            _ if is_number && self.delimiter != b',' => Value::Text(field.replacen(',', ".", 1)),
            _ => Value::Text(field.to_owned()),
        }
    }

    fn fits(&self, field: &str, ty: Type) -> bool {
        let value = self.value(field, ty);
        let is_code = field.len() > 1 && field.starts_with('0') && !field[1..].starts_with(['.', ',']);
        match ty {
            _ if value == Value::Null => true,
            Type::Integer { .. } => !is_code && field.parse::<i64>().is_ok(),
            Type::Float => !is_code && !is_long_number(field) && value.as_number().is_some(),
            Type::Boolean => field.eq_ignore_ascii_case("true") || field.eq_ignore_ascii_case("false"),
            Type::Date => field.len() <= 10 && value.as_time().is_some(),
            Type::Timestamp | Type::ZonedTimestamp => value.converted(ty).is_some(),
            _ => true,
        }
    }

    fn type_of<'a>(&self, fields: impl Iterator<Item = &'a str> + Clone) -> Type {
        // `1,200` may be a thousand and more, or little over one. Another value must settle it.
        let mut decimals =
            fields.clone().filter_map(|field| field.split_once(',')).map(|(_, after)| after.len()).peekable();
        if decimals.peek().is_some() && decimals.all(|digits| digits == 3) {
            return Type::Text;
        }
        let candidates = [Type::BIGINT, Type::Float, Type::Boolean, Type::Date, Type::Timestamp, Type::ZonedTimestamp];
        candidates.into_iter().find(|&ty| fields.clone().all(|field| self.fits(field, ty))).unwrap_or(Type::Text)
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
        let header = all.next().with_context(unreadable)?.fields;
        // With one column, an empty line is how databases write a NULL.
        let is_one_column = header.len() == 1;
        let nulls = vec![Value::Null; columns.len()];
        for record in all.filter(|record| self.is_row(record)) {
            self.check(&record, &header).with_context(unreadable)?;
            if is_one_column {
                (0..record.empty_lines_before).try_for_each(|_| sink(&nulls))?;
            }
            let cells = positions.iter().zip(columns).map(|(&at, column)| self.cell(&record, at, column));
            sink(&cells.collect::<Result<Vec<Value>>>().with_context(unreadable)?)?;
        }
        if is_one_column {
            let line_ends = text.bytes().rev().take_while(|&byte| byte == b'\n').count();
            (1..line_ends).try_for_each(|_| sink(&nulls))?;
        }
        Ok(())
    }

    fn cell(&self, record: &Record, position: usize, (name, ty): &(Name, Type)) -> Result<Value> {
        let at = self.fields[position];
        if ty.family() == Some(Family::Text)
            && let Some((_, text)) = record.quoted.iter().find(|(own, _)| *own == at)
        {
            return Ok(Value::Text(text.clone()));
        }
        let field = &record.fields[at];
        if *ty == self.types[position] && !self.fits(field, *ty) {
            bail!(
                "line {} has `{field}` in the column {name}, which the first 4 MiB showed as {ty}; declare its type \
                 with --schema",
                record.line
            );
        }
        Ok(self.value(field, *ty))
    }
}
