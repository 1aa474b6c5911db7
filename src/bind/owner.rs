//! Which undeclared table a name belongs to. SQL's own scoping comes first, and every guess is recorded.

use super::binder::Binder;
use super::scope::Field;
use super::undeclared::Basis;
use crate::catalog::Name;
use crate::plan::{Expr, Op, and_list};

/// What else a name could belong to, besides the undeclared tables of its own query.
#[derive(Default)]
pub struct Rivals {
    /// The undeclared tables of enclosing queries.
    pub outer_tables: Vec<Name>,
    /// An enclosing query is known to have a column of that name.
    pub is_known_outside: bool,
    /// An UNNEST in scope may give structs with a field of that name.
    pub may_be_field: bool,
    /// A dot follows the name.
    pub is_struct: bool,
}

impl Binder<'_> {
    /// Gives a name to one of the undeclared tables `open`. `None` if it is taken to be an enclosing query's.
    ///
    /// A column that is found here is known only to the next pass, so the value returned is for one that stays unowned.
    pub(super) fn assign(&mut self, name: &Name, open: &[Field], rivals: &Rivals) -> Option<Expr> {
        let paths: Vec<&[Name]> = open.iter().filter_map(Field::open_table).collect();
        let naming = self.source.trusted_dialect();
        let may_be_outer = rivals.is_known_outside || !rivals.outer_tables.is_empty();
        if rivals.is_known_outside && !paths.iter().any(|path| self.undeclared.is_table(path)) {
            let results = and_list(paths.iter().filter_map(|path| path.last()));
            self.assume(format!("{name} is the enclosing query's column, not one of {results}"));
            return None;
        }
        if let [only] = paths.as_slice()
            && !may_be_outer
            && !rivals.may_be_field
        {
            self.undeclared.discover(
                only,
                name,
                if rivals.is_struct { Basis::Struct } else { Basis::Evidence },
                naming,
            );
            return Some(unowned(name, open));
        }
        self.undeclared.note_sighting(name, &paths);
        if self.undeclared.postpones_guesses() {
            return Some(unowned(name, open));
        }
        let by_prefix = self.undeclared.owner_by_prefix(name);
        let is_pointed_to = |table: &Name| by_prefix.is_some_and(|owner| table.is(owner));
        let pointed_to: Vec<_> = paths.iter().filter(|path| path.last().is_some_and(is_pointed_to)).collect();
        // A subquery seldom selects a column of the query around it.
        let may_leave = !self.is_in_select_list();
        match (pointed_to.as_slice(), paths.as_slice()) {
            ([only], _) => self.undeclared.discover(only, name, Basis::Prefix, naming),
            ([], _) if may_leave && rivals.outer_tables.iter().any(is_pointed_to) => {
                let table = by_prefix.unwrap_or_default().to_owned();
                self.assume(format!("in a subquery, {name} belongs to the enclosing {table}, going by the prefix"));
                return None;
            }
            (_, [only]) => {
                let basis = if may_be_outer { Basis::Innermost } else { Basis::NotAField };
                self.undeclared.discover(only, name, basis, naming);
            }
            (_, [first, ..]) if self.undeclared.owns_every_name => {
                self.undeclared.discover(first, name, Basis::First, naming);
            }
            _ => {
                let tables = and_list(paths.iter().filter_map(|path| path.last()));
                let outer = if may_be_outer { " (not to an enclosing query)" } else { "" };
                self.undeclared.leave_unowned(name, format!("{tables}{outer}"));
            }
        }
        Some(unowned(name, open))
    }
}

fn unowned(name: &Name, candidates: &[Field]) -> Expr {
    Expr::new(Op::Unowned(name.clone()), candidates.iter().map(|field| field.expr.clone()).collect())
}
