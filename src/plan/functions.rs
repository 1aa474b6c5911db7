//! Calls in a plan: how to make one, and what to ask of one.

use std::rc::Rc;

use super::{Call, Expr, Literal, Op};
use crate::dialect::{Function, OnEmpty, Role};

impl Expr {
    /// A call of a function that every dialect has, by its standard name.
    pub fn call(name: &str, args: Vec<Expr>) -> Expr {
        let call = Call { name: name.to_owned(), function: Function::named(name), distinct: false, filtered: false };
        Expr::new(Op::Call(Rc::new(call)), args)
    }

    /// The function or unmodelled operator at the top of this expression.
    pub fn function(&self) -> Option<Function> {
        self.op().function()
    }

    pub fn role(&self) -> Option<Role> {
        self.function()?.role()
    }

    pub fn has_role(&self, role: Role) -> bool {
        self.role() == Some(role)
    }

    /// For a call of an aggregate: what it gives for no rows.
    pub fn on_empty(&self) -> Option<OnEmpty> {
        self.function()?.on_empty()
    }

    /// Whether this is `count(*)` or `count(1)`.
    pub fn counts_every_row(&self) -> bool {
        self.is_plain_count() && self.args().len() <= 1 && self.args().iter().all(|arg| arg.as_integer() == Some(1))
    }

    fn is_plain_count(&self) -> bool {
        self.has_role(Role::Count) && matches!(self.op(), Op::Call(call) if !call.distinct && !call.filtered)
    }

    /// The value of an integer literal.
    pub fn as_integer(&self) -> Option<i128> {
        match self.as_literal()? {
            Literal::Number(digits) => digits.parse().ok(),
            _ => None,
        }
    }

    /// A call on some column, of a function that we do not know. It may fail, or even be an aggregate.
    pub fn unlisted_call(&self) -> Option<&Expr> {
        self.find(&|part| {
            matches!(part.op(), Op::Call(call) if !call.function.is_known()) && !part.columns().is_empty()
        })
    }

    /// A call in this expression that turns one row into several.
    pub fn set_returning_part(&self) -> Option<&Expr> {
        self.find(&|part| part.function().is_some_and(Function::returns_set))
    }
}
