//! From sqlparser's tree to a plan. Nothing is optimized here: the first plan mirrors the text.

mod additions;
mod aliases;
mod binder;
mod bound;
mod call;
mod case;
mod condition;
mod cte;
mod declared;
mod definitions;
mod expr;
mod from;
mod group;
mod join;
mod names;
mod order;
mod outputs;
mod owner;
mod patterns;
mod predicate;
mod prefixes;
mod query;
mod regroup;
mod rows;
mod scope;
mod select;
mod set_operation;
mod shared;
mod star;
mod subquery;
mod syntax;
mod table_function;
#[cfg(test)]
mod tests;
mod tree;
mod undeclared;
mod window;

use std::sync::Arc;

use crate::catalog::Catalog;
use crate::plan::Query;
use crate::source::ParsedQuery;
use binder::{Binder, Result};
use bound::Bound;
pub use declared::declared_expression;

/// A query's first plan, and what had to be assumed to make it.
pub struct Binding {
    pub query: Query,
    pub assumptions: Vec<String>,
}

pub fn bind(parsed: &Arc<ParsedQuery>, catalog: &Catalog) -> Result<Binding> {
    // The columns of undeclared tables are found by binding, so bind until no more turn up.
    let mut undeclared = undeclared::Undeclared::default();
    loop {
        let mut binder = Binder::new(parsed, catalog, &mut undeclared);
        let result = binder.statement();
        let alias_assumptions = binder.alias_assumptions();
        let Binder { conditions, assumptions, .. } = binder;
        if !undeclared.finish_pass() {
            let Bound { plan, columns } = result?;
            let assumptions =
                undeclared.assumptions().into_iter().chain(alias_assumptions).chain(assumptions).collect();
            return Ok(Binding { query: Query { plan, columns, conditions }, assumptions });
        }
    }
}
