//! Names for what decorrelation makes, so that two different columns never print alike.

use std::cell::RefCell;

use crate::rules::prelude::*;

pub struct MadeNames {
    /// Tells this join's names from another's: its subquery's number, or the alias of its LATERAL input.
    suffix: String,
    given: RefCell<Vec<&'static str>>,
}

impl MadeNames {
    pub fn for_join(node: &Plan) -> Self {
        let suffix = match node.as_join().map(|join| join.source) {
            Some(JoinSource::Subquery { number, .. }) => number.to_string(),
            _ => match node.side(Side::Right).nodes().find_map(Plan::boundary) {
                Some(boundary) => format!("_{}", boundary.alias.as_str()),
                None => String::new(),
            },
        };
        Self { suffix, given: RefCell::default() }
    }

    /// The first name that `next` gives for this stem.
    pub fn first(&self, stem: &str) -> String {
        format!("{stem}{}", self.suffix)
    }

    /// For subquery 3: `stem3`, then `stem3_2`, and so on.
    pub fn next(&self, stem: &'static str) -> String {
        let mut given = self.given.borrow_mut();
        given.push(stem);
        match given.iter().filter(|earlier| **earlier == stem).count() {
            1 => self.first(stem),
            count => format!("{}_{count}", self.first(stem)),
        }
    }
}
