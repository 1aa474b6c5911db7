//! A digest that ties a stored plan to the query and schema that it was made from.
//!
//! It is part of the stored format, so every spelling here is frozen, and none is borrowed from what we print.

use std::collections::BTreeSet;
use std::hash::Hasher;

use fnv::FnvHasher;
use sqlparser::tokenizer::Token;

use crate::catalog::{Relation, Table, Type};
use crate::report::Job;
use crate::source::Tokens;

#[derive(Default)]
struct Digest(FnvHasher);

impl Digest {
    fn add(&mut self, text: &str) {
        self.0.write(text.as_bytes());
        self.0.write(b"\0");
    }

    fn add_table(&mut self, table: &Table) {
        for column in &table.columns {
            self.add(&format!("{} {} {}", column.name.key(), type_code(column.ty), column.not_null));
        }
        let keys = table.keys.iter().map(|key| bracketed(key.iter().map(usize::to_string)));
        self.add(&bracketed(keys));
    }
}

/// `plan` is the tree as the snapshot stores it, so a later rewording of trees leaves the seal valid.
pub fn of(job: &Job, plan: &str) -> String {
    let mut digest = Digest::default();
    let mut pending: Vec<&Tokens> = vec![&job.query.tokens];
    let mut seen = BTreeSet::new();
    while let Some(tokens) = pending.pop() {
        for token in tokens.list.iter().map(|token| &token.token).filter(|token| **token != Token::SemiColon) {
            let Token::Word(word) = token else {
                digest.add(&token.to_string());
                continue;
            };
            let name = word.value.to_lowercase();
            digest.add(if word.quote_style.is_some() { &word.value } else { &name });
            // Any word may name a table, so this finds at least those that the query reads.
            let last = name.rsplit('.').next().unwrap_or_default();
            if !seen.insert(last.to_owned()) {
                continue;
            }
            for relation in job.catalog.all_named(last) {
                match relation {
                    Relation::View(view) => pending.push(&view.query.tokens),
                    Relation::Table(table) => digest.add_table(table),
                }
            }
        }
    }
    digest.add(plan);
    format!("{:016x}", digest.0.finish())
}

fn bracketed(items: impl Iterator<Item = String>) -> String {
    format!("[{}]", items.collect::<Vec<_>>().join(", "))
}

/// A new type takes the code of the type that its spellings were read as before.
fn type_code(ty: Type) -> String {
    let code = match ty {
        Type::Unknown => "an unknown type",
        Type::Other | Type::Named(..) | Type::Derived(_) | Type::Collated("citext") => "a type that we do not model",
        Type::Boolean => "BOOLEAN",
        Type::Integer { bytes: ..=2 } => "SMALLINT",
        Type::Integer { bytes: 4 } => "INTEGER",
        Type::Integer { .. } => "BIGINT",
        Type::Decimal { precision, scale } => return format!("DECIMAL({precision}, {scale})"),
        Type::Numeric => "DECIMAL(38, 9)",
        Type::Real | Type::Float => "DOUBLE PRECISION",
        Type::Text | Type::Collated(_) => "VARCHAR",
        Type::Char { length } => return format!("CHAR({length})"),
        Type::Date => "DATE",
        Type::Timestamp | Type::ZonedTimestamp => "TIMESTAMP",
        Type::Interval => "INTERVAL",
    };
    code.to_owned()
}
