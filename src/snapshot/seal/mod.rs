//! A digest that ties a stored plan to the query and schema that it was made from.
//!
//! It is part of the stored format, so it depends on the user's tokens alone, and never on what we make of them.

mod cursor;
mod digest;
mod first_schema;
mod first_table;
mod second_schema;

pub use digest::Digest;

use std::collections::BTreeSet;
use std::sync::Arc;

use sqlparser::tokenizer::Token;

use super::format::Version;
use crate::catalog::{Name, Relation};
use crate::planner::{Definition, Job, Workspace};
use crate::source::ParsedQuery;
use first_schema::FirstSchema;
use second_schema::SecondSchema;

/// The definitions that have been read, in the form that one version's seals take them.
#[derive(Clone)]
pub struct Sealer {
    schema: Schema,
    definitions_read: usize,
}

#[derive(Clone)]
enum Schema {
    First(FirstSchema),
    Second(SecondSchema),
}

impl Sealer {
    pub fn new(version: Version, workspace: &Workspace) -> Self {
        let schema = match version {
            Version::First => Schema::First(FirstSchema::default()),
            Version::Second => Schema::Second(SecondSchema::default()),
        };
        let mut sealer = Self { schema, definitions_read: 0 };
        workspace.definitions.iter().for_each(|definition| sealer.read(definition));
        // Those of --views are there for every file, so each counts only where its name is.
        if let Schema::Second(schema) = &mut sealer.schema {
            schema.models = Digest::default();
        }
        sealer
    }

    /// For the queries of one file, in order.
    pub fn digests<'a>(&self, jobs: impl Iterator<Item = &'a Job>) -> Vec<Digest> {
        let mut sealer = self.clone();
        let digest = |job: &Job| {
            while let Some(definition) = job.definitions.get(sealer.definitions_read) {
                sealer.read(definition);
            }
            sealer.digest(job)
        };
        jobs.map(digest).collect()
    }

    fn read(&mut self, definition: &Definition) {
        match &mut self.schema {
            Schema::First(schema) => schema.read(definition),
            Schema::Second(schema) => schema.read(definition),
        }
        self.definitions_read += 1;
    }

    fn digest(&self, job: &Job) -> Digest {
        let mut digest = match &self.schema {
            Schema::First(_) => Digest::default(),
            Schema::Second(schema) => schema.models,
        };
        let mut pending: Vec<Arc<ParsedQuery>> = vec![Arc::clone(&job.query)];
        let mut seen = BTreeSet::new();
        while let Some(query) = pending.pop() {
            for token in query.tokens.list.iter().map(|token| &token.token) {
                digest.add_token(token);
                // Any word may name a table, so this finds at least those that the query reads.
                let Token::Word(word) = token else { continue };
                let name = word.value.rsplit('.').next().unwrap_or_default().to_lowercase();
                if !seen.insert(name.clone()) {
                    continue;
                }
                match &self.schema {
                    Schema::First(schema) => pending.extend(schema.add_to(&mut digest, &name)),
                    Schema::Second(schema) => {
                        schema.add_to(&mut digest, &name);
                        add_configured_layouts(&mut digest, job, &name);
                        pending.extend(views_named(job, &name));
                    }
                }
            }
        }
        digest
    }
}

/// Those of dbt and of the settings, which no DDL states.
fn add_configured_layouts(digest: &mut Digest, job: &Job, table: &str) {
    for layout in job.catalog.layouts(&[Name::new(table)]).into_iter().filter(|layout| layout.dialect.is_none()) {
        layout.parts.iter().for_each(|part| digest.add(&part.column.key()));
    }
}

fn views_named(job: &Job, name: &str) -> Vec<Arc<ParsedQuery>> {
    let query_of = |relation: &Relation| match relation {
        Relation::View(view) => Some(Arc::clone(&view.query)),
        Relation::Table(_) => None,
    };
    job.catalog.all_named(name).iter().filter_map(query_of).collect()
}
