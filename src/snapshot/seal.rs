//! A digest that ties a stored plan to the query and schema that it was made from.
//! It is part of the stored format: it must depend on the user's text alone, never on how we plan it.

use std::collections::BTreeSet;
use std::hash::Hasher;

use fnv::FnvHasher;
use sqlparser::tokenizer::Token;

use crate::catalog::Relation;
use crate::report::Job;
use crate::source::Tokens;

pub fn of(job: &Job, plan: &str) -> String {
    let mut digest = FnvHasher::default();
    let mut add = |text: &str| [text.as_bytes(), b"\0"].iter().for_each(|bytes| digest.write(bytes));
    let (mut pending, mut seen): (Vec<&Tokens>, _) = (vec![&job.query.tokens], BTreeSet::new());
    while let Some(tokens) = pending.pop() {
        for token in tokens.list.iter().map(|token| &token.token).filter(|token| **token != Token::SemiColon) {
            let Token::Word(word) = token else {
                add(&token.to_string());
                continue;
            };
            let name = word.value.to_lowercase();
            add(if word.quote_style.is_some() { &word.value } else { &name });
            // Any word may name a table, so this finds at least those that the query reads.
            let last = name.rsplit('.').next().unwrap_or_default();
            for relation in if seen.insert(last.to_owned()) { job.catalog.all_named(last) } else { &[] } {
                match relation {
                    Relation::View(view) => pending.push(&view.query.tokens),
                    Relation::Table(table) => {
                        for column in &table.columns {
                            add(&format!("{} {} {}", column.name.key(), column.ty, column.not_null));
                        }
                        add(&format!("{:?}", table.keys));
                    }
                }
            }
        }
    }
    add(plan);
    format!("{:016x}", digest.finish())
}
