//! Reads how a table is partitioned, clustered and sorted.

use sqlparser::tokenizer::{Token, TokenWithSpan, Tokenizer};

use super::cursor::Cursor;
use super::draft::Draft;
use super::origin::column_words;
use crate::catalog::table::Storage;
use crate::catalog::{Layout, LayoutKind, LayoutPart, Name};
use crate::dialect::Dialect;

/// The words that end a list that has no parentheses, as in BigQuery.
#[rustfmt::skip]
const NEXT_CLAUSES: [&str; 15] = [
    "cluster by", "partition by", "order by", "options", "as", "with", "primary key", "sample by", "ttl", "settings",
    "comment", "tblproperties", "location", "using", "copy grants",
];

/// Words in a key's expression that are not its column.
#[rustfmt::skip]
const NOT_COLUMNS: [&str; 14] = [
    "case", "when", "not", "interval", "null", "true", "false", "year", "quarter", "month", "week", "day", "hour",
    "from",
];

impl Draft<'_> {
    pub fn has_indexes(&self) -> bool {
        self.dialect().enforces_keys() || self.table.storage == Storage::Hybrid
    }

    /// Reads the clauses around a table's columns, or in the header of a table that a query fills.
    pub fn read_layouts(&mut self, options: Cursor) {
        if let Some(words) = options.past("partitioned by").or(options.past("partition by")) {
            self.read_partitioning(words);
        }
        if let Some(mut words) = options.past("subpartition by") {
            self.add_layout_in_group(LayoutKind::Partition, &mut words, true);
        }
        if let Some(words) = options.past("cluster by") {
            self.read_clustering(words);
        }
        if let Some(mut words) = options.past("clustered by") {
            self.add_layout_in_group(LayoutKind::Cluster, &mut words, true);
        }
        for phrase in ["sortkey", "sorted by"] {
            if let Some(mut words) = options.past(phrase).filter(|words| words.at_group()) {
                self.add_layout_in_group(LayoutKind::Sort, &mut words, false);
            }
        }
        if let Some(words) = options.past("order by") {
            self.add_layout(LayoutKind::Sort, None, list_at(words), false);
        }
        // SQL Server: `ON scheme (column)`.
        if let Some(mut words) = options.past("on").filter(|words| words.after(1).at_group())
            && self.dialect() == Dialect::TSql
        {
            self.add_layout_in_group(LayoutKind::Partition, &mut words, false);
        }
        self.read_properties(options);
    }

    fn read_partitioning(&mut self, mut words: Cursor) {
        words.eat("linear");
        let is_method = words.starts_any(&["range", "list", "hash", "key"])
            && (words.after(1).at_group() || words.after(1).starts_any(&["columns", "algorithm"]));
        if is_method {
            let hashed = words.starts_any(&["hash", "key"]);
            self.add_layout_in_group(LayoutKind::Partition, &mut words, hashed);
        } else {
            self.add_layout(LayoutKind::Partition, None, list_at(words), false);
        }
    }

    pub fn read_clustering(&mut self, mut words: Cursor) {
        self.layouts.retain(|layout| layout.kind != LayoutKind::Cluster);
        if words.after(1).at_group() {
            words.eat("linear");
        }
        if !words.starts_any(&["none", "auto"]) {
            self.add_layout(LayoutKind::Cluster, None, list_at(words), false);
        }
    }

    /// Trino's `WITH (partitioning = ARRAY['day(ts)'])` and the like.
    fn read_properties(&mut self, options: Cursor) {
        const PROPERTIES: [(&str, LayoutKind, bool); 4] = [
            ("partitioned_by", LayoutKind::Partition, false),
            ("partitioning", LayoutKind::Partition, false),
            ("bucketed_by", LayoutKind::Cluster, true),
            ("sorted_by", LayoutKind::Sort, false),
        ];
        for (property, kind, hashed) in PROPERTIES {
            let Some(value) = options.option(property).filter(|value| value.starts("array")) else { continue };
            let mut list: Vec<TokenWithSpan> = Vec::new();
            for token in value.0.iter().take_while(|token| token.token != Token::RBracket) {
                let Token::SingleQuotedString(text) = &token.token else { continue };
                let inside = Tokenizer::new(self.dialect().grammar(), text).tokenize().unwrap_or_default();
                let solid = inside.into_iter().filter(|inner| !matches!(inner, Token::Whitespace(_)));
                list.extend(solid.chain([Token::Comma]).map(|inner| TokenWithSpan::new(inner, token.span)));
            }
            self.add_layout(kind, None, Cursor(&list), hashed);
        }
    }

    pub fn add_layout_in_group(&mut self, kind: LayoutKind, words: &mut Cursor, hashed: bool) {
        if let Some(list) = words.next_group() {
            self.add_layout(kind, None, list, hashed);
        }
    }

    pub fn add_column_layout(&mut self, kind: LayoutKind, name: Option<Name>, column: Name) {
        let parts = vec![LayoutPart::of_column(column)];
        self.layouts.push(Layout { kind, parts, name, dialect: Some(self.dialect()) });
    }

    /// `list` has a column or an expression for each part.
    pub fn add_layout(&mut self, kind: LayoutKind, name: Option<Name>, list: Cursor, hashed: bool) {
        let parts: Vec<_> = list.items().into_iter().map_while(|item| self.layout_part(item, hashed)).collect();
        if !parts.is_empty() {
            self.layouts.push(Layout { kind, parts, name, dialect: Some(self.dialect()) });
        }
    }

    fn layout_part(&self, item: Cursor, hashed: bool) -> Option<LayoutPart> {
        let expression = without_options(item);
        let mut rest = expression;
        if let Some(column) = rest.name() {
            rest.skip_prefix_length();
            if rest.is_empty() {
                return Some(LayoutPart { column, expression: None, hashed });
            }
        }
        let is_column = |name: &Name| match self.table.declared {
            true => self.table.position_of(name).is_some() || name.as_str().starts_with('_'),
            false => name.quoted || !NOT_COLUMNS.iter().any(|word| name.is(word)),
        };
        let (_, column) = column_words(expression).find(|(_, name)| is_column(name))?;
        let hashed = hashed || expression.starts("bucket");
        Some(LayoutPart { column, expression: Some(self.origin.expression(expression)), hashed })
    }
}

/// A list with or without parentheses around it.
fn list_at(mut words: Cursor) -> Cursor {
    words.group().unwrap_or_else(|| words.before_any(&NEXT_CLAUSES))
}

/// A key's part without its direction, its operator class, or in Hive its type.
fn without_options(item: Cursor) -> Cursor {
    let mut rest = item;
    let is_name_alone = rest.name().is_some() && matches!(rest.token(0), Some(Token::Word(_)));
    if is_name_alone && !item.starts_any(&["case", "not"]) && !rest.starts_any(&["div", "mod", "at time zone"]) {
        return item.until(rest);
    }
    rest = item;
    rest.path();
    let is_call_or_group = rest.group().is_some();
    if is_call_or_group && matches!(rest.token(0), Some(Token::Word(_))) && !rest.starts_any(&["div", "mod"]) {
        return item.until(rest);
    }
    item.before_any(&["asc", "desc", "nulls"])
}
