//! From sqlparser's tree to a plan. Nothing is optimized here: the first plan mirrors the text.

mod additions;
mod affinity;
mod aliases;
mod as_of;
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
mod merged;
mod names;
mod order;
mod outputs;
mod owner;
mod patterns;
mod predicate;
mod prefixes;
mod quantified_like;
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
mod table_alias;
mod table_function;
#[cfg(test)]
mod tests;
mod time_units;
mod tree;
mod undeclared;
mod unexpanded;
mod window;

use std::sync::Arc;

use crate::catalog::{Catalog, View};
use crate::plan::{CteInlining, Query};
use crate::source::ParsedQuery;
use binder::{Binder, Result};
use bound::Bound;
pub use declared::declared_expression;
use undeclared::Undeclared;

/// A query's first plan, and what had to be assumed to make it.
pub struct Binding {
    pub query: Query,
    pub assumptions: Vec<String>,
}

pub fn bind(parsed: &Arc<ParsedQuery>, catalog: &Catalog) -> Result<Binding> {
    bind_inlining(parsed, catalog, CteInlining::Always)
}

/// As `bind`, for an engine that does not inline every CTE.
pub fn bind_inlining(parsed: &Arc<ParsedQuery>, catalog: &Catalog, inlining: CteInlining) -> Result<Binding> {
    let [binding] = bind_all([(parsed, catalog)], Undeclared::default(), inlining);
    let Err(problem) = binding else { return binding };
    // A dbt model that is broken is still a table to the models that read it.
    let mut catalog = catalog.clone();
    let Some(model) = catalog.store_model_in(&problem.span.file) else { return Err(problem.mentioning_macro()) };
    let mut binding = bind_inlining(parsed, &catalog, inlining)?;
    binding.assumptions.push(View::stored_instead(model.as_str(), &problem));
    Ok(binding)
}

/// Binds two queries to be run on one database. An undeclared table has the same columns in both, and every column
/// is given an owner.
pub fn bind_together(queries: [(&Arc<ParsedQuery>, &Catalog); 2]) -> Result<[Binding; 2]> {
    let [first, second] = bind_all(queries, Undeclared::owning_every_name(), CteInlining::Always);
    Ok([first?, second?])
}

/// The columns of undeclared tables are found by binding, so it is repeated until no more turn up.
fn bind_all<const N: usize>(
    queries: [(&Arc<ParsedQuery>, &Catalog); N],
    mut undeclared: Undeclared,
    inlining: CteInlining,
) -> [Result<Binding>; N] {
    loop {
        let mut bindings = queries
            .map(|(parsed, catalog)| one_pass(Binder { inlining, ..Binder::new(parsed, catalog, &mut undeclared) }));
        if undeclared.finish_pass() {
            continue;
        }
        if bindings.iter().any(Result::is_err) && !undeclared.additions.has_failed {
            undeclared.additions.has_failed = true;
        } else {
            for binding in bindings.iter_mut().flatten() {
                binding.assumptions.splice(0..0, undeclared.assumptions());
            }
            return bindings;
        }
    }
}

fn one_pass(mut binder: Binder) -> Result<Binding> {
    let Bound { plan, columns } = binder.statement()?;
    let assumptions = binder.alias_assumptions().into_iter().chain(binder.assumptions).collect();
    Ok(Binding { query: Query { plan, columns, conditions: binder.conditions }, assumptions })
}
