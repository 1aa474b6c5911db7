//! What a query is run with.

use super::deadline::Deadline;
use super::inserts::Inserts;
use crate::catalog::Catalog;
use crate::dialect::Dialect;

#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub dialect: Dialect,
    pub catalog: &'a Catalog,
    pub inserts: &'a Inserts,
    pub deadline: Deadline,
}
