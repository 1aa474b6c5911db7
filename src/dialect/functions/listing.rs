//! A row of the function table, and the words that rows are written in.

use std::ops::RangeInclusive;

use super::properties::{Function, FunctionKind, Nulls, OnEmpty, Returns, Role};
use crate::dialect::Dialect;

/// Functions that behave alike.
pub struct Listing {
    pub function: Function,
    /// In lower case, with spaces between them.
    pub names: &'static str,
    pub arguments: RangeInclusive<usize>,
}

/// The functions of some dialects.
pub struct Section {
    /// Empty for what holds in every dialect that has the function.
    pub dialects: &'static [Dialect],
    pub listings: &'static [Listing],
}

pub const fn list(function: Function, names: &'static str) -> Listing {
    Listing { function, names, arguments: 0..=usize::MAX }
}

/// Only for calls with so many arguments.
pub const fn list_with(arguments: RangeInclusive<usize>, function: Function, names: &'static str) -> Listing {
    Listing { function, names, arguments }
}

pub const LENIENT: Function = Function::LENIENT;
pub const STRICT: Function = Function::STRICT;
pub const STRICT_IN_FIRST: Function = Function::LENIENT.with_nulls(Nulls::StrictInFirst);
pub const PARTIAL: Function = Function::PARTIAL;
pub const VOLATILE: Function = Function::VOLATILE;
pub const SET_RETURNING: Function = Function::SET_RETURNING;
pub const WINDOW: Function = Function::LENIENT.with_kind(FunctionKind::Window);
// Dialects differ in what these three make of a NULL.
pub const GREATEST: Function = LENIENT.with_role(Role::Greatest).returning(Returns::CommonArgument);
pub const LEAST: Function = LENIENT.with_role(Role::Least).returning(Returns::CommonArgument);
pub const CONCAT: Function = LENIENT.with_role(Role::Concat).returning(Returns::Text);
/// An aggregate that gives NULL for no rows, and one answer for any order of them.
pub const STATISTIC: Function = Function::aggregate(OnEmpty::Null);
pub const COUNTER: Function = Function::aggregate(OnEmpty::Zero);
/// An aggregate of which no more is claimed.
pub const AGGREGATE: Function = Function::aggregate(OnEmpty::Unknown).order_dependent();
/// An aggregate that gives one answer for any order of its rows.
pub const SYMMETRIC: Function = Function::aggregate(OnEmpty::Unknown);
