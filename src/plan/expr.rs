//! Scalar expressions: immutable, shared, and compared by structure.

use std::cell::{Cell, OnceCell};
use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHasher};
use smallvec::SmallVec;

use super::evaluate::Rejection;
use super::op::*;
use super::typing::result_type;
use super::{Column, ColumnKind, ColumnSet};
use crate::catalog::{Name, Type};
use crate::dialect::{Function, Role};

/// A chain of CTEs makes one for each column at each level, so it is kept small.
struct Node {
    op: Op,
    args: Box<[Expr]>,
    ty: Type,
    hash: u32,
    size: u32,
    volatile: bool,
    has_subquery: bool,
    has_macro: bool,
    columns: OnceCell<ColumnSet>,
    text: OnceCell<Box<str>>,
    is_simplest: Cell<bool>,
    last_rejection: Cell<Option<Rejection>>,
}

#[derive(Clone)]
pub struct Expr(Rc<Node>);

impl Expr {
    pub fn new(op: Op, args: Vec<Expr>) -> Expr {
        if let Op::Column(column) = &op {
            return column.into();
        }
        let mut hasher = FxHasher::default();
        (&op, &args).hash(&mut hasher);
        let function = op.function();
        let volatile = match &op {
            Op::Subquery(subquery) => subquery.plan.is_volatile(),
            _ => function.is_some_and(|function| function.is_volatile() || function.returns_set()),
        };
        Expr(Rc::new(Node {
            ty: result_type(&op, &args),
            hash: hasher.finish() as u32,
            size: args.iter().fold(1, |size: u32, arg| size.saturating_add(arg.0.size)),
            volatile: volatile || args.iter().any(Expr::is_volatile),
            has_subquery: matches!(op, Op::Subquery(_)) || args.iter().any(Expr::has_subquery),
            has_macro: function.is_some_and(|function| function.role() == Some(Role::Macro))
                || args.iter().any(|arg| arg.0.has_macro),
            columns: OnceCell::new(),
            text: OnceCell::new(),
            is_simplest: Cell::new(false),
            last_rejection: Cell::new(None),
            op,
            args: args.into(),
        }))
    }

    pub fn literal(literal: Literal) -> Expr {
        Expr::new(Op::Literal(literal), Vec::new())
    }

    pub fn boolean(value: bool) -> Expr {
        Expr::literal(Literal::Boolean(value))
    }

    pub fn integer(value: i128) -> Expr {
        Expr::literal(Literal::Number(value.to_string().into()))
    }

    pub fn null() -> Expr {
        Expr::literal(Literal::Null)
    }

    /// NULL of a type, as nearly as SQL can name it.
    pub fn null_of(ty: Type) -> Expr {
        ty.nearest_nameable().map_or_else(Expr::null, |named| Expr::null().cast(named))
    }

    pub fn and(terms: impl IntoIterator<Item = Expr>) -> Expr {
        Expr::connect(Op::And, terms)
    }

    pub fn or(terms: impl IntoIterator<Item = Expr>) -> Expr {
        Expr::connect(Op::Or, terms)
    }

    fn connect(op: Op, terms: impl IntoIterator<Item = Expr>) -> Expr {
        let mut flat = Vec::new();
        for term in terms {
            if *term.op() == op { flat.extend_from_slice(term.args()) } else { flat.push(term) }
        }
        match flat.len() {
            0 => Expr::boolean(op == Op::And),
            1 => flat.remove(0),
            _ => Expr::new(op, flat),
        }
    }

    pub fn negation(self) -> Expr {
        if *self.op() == Op::Not { self.args()[0].clone() } else { Expr::new(Op::Not, vec![self]) }
    }

    pub fn compare(self, comparison: Comparison, other: Expr) -> Expr {
        Expr::new(Op::Compare(comparison), vec![self, other])
    }

    pub fn equals(self, other: Expr) -> Expr {
        self.compare(Comparison::Equal, other)
    }

    /// Equality under which NULL matches NULL.
    pub fn same_as(self, other: Expr) -> Expr {
        Expr::new(Op::Same { negated: false }, vec![self, other])
    }

    pub fn test(self, test: Test) -> Expr {
        Expr::new(Op::Is { test, negated: false }, vec![self])
    }

    pub fn test_not(self, test: Test) -> Expr {
        Expr::new(Op::Is { test, negated: true }, vec![self])
    }

    pub fn cast(self, ty: Type) -> Expr {
        Expr::new(Op::Cast { to: ty.to_string().into(), lenient: false }, vec![self])
    }

    pub fn op(&self) -> &Op {
        &self.0.op
    }

    pub fn args(&self) -> &[Expr] {
        &self.0.args
    }

    pub fn ty(&self) -> Type {
        self.0.ty
    }

    /// How many operators and operands it has when written out.
    pub fn size(&self) -> usize {
        self.0.size as usize
    }

    pub fn is_volatile(&self) -> bool {
        self.0.volatile
    }

    pub fn has_subquery(&self) -> bool {
        self.0.has_subquery
    }

    /// Set once it is known that, as a conjunct, it cannot be simplified. It is asked again at every step down.
    pub fn is_simplest(&self) -> &Cell<bool> {
        &self.0.is_simplest
    }

    pub(super) fn last_rejection(&self) -> &Cell<Option<Rejection>> {
        &self.0.last_rejection
    }

    /// Whether it has one value for the whole query.
    pub fn is_constant(&self) -> bool {
        !self.is_volatile() && !self.has_subquery() && self.columns().is_empty()
    }

    pub fn as_column(&self) -> Option<&Column> {
        if let Op::Column(column) = self.op() { Some(column) } else { None }
    }

    pub fn as_literal(&self) -> Option<&Literal> {
        if let Op::Literal(literal) = self.op() { Some(literal) } else { None }
    }

    pub fn as_subquery(&self) -> Option<&Rc<Subquery>> {
        if let Op::Subquery(subquery) = self.op() { Some(subquery) } else { None }
    }

    pub fn as_equality(&self) -> Option<(&Expr, &Expr)> {
        match (self.op(), self.args()) {
            (Op::Compare(Comparison::Equal), [left, right]) => Some((left, right)),
            _ => None,
        }
    }

    /// The operands of `op`, or else the expression alone.
    pub fn terms(&self, op: &Op) -> &[Expr] {
        if self.op() == op { self.args() } else { std::slice::from_ref(self) }
    }

    /// The columns it reads, including those that its subqueries read from outside.
    pub fn columns(&self) -> &ColumnSet {
        self.0.columns.get_or_init(|| {
            let mut found = SmallVec::new();
            self.visit(&mut |part| match part.op() {
                Op::Column(column) => found.push(column.clone()),
                Op::Subquery(subquery) => found.extend(subquery.plan.outer_columns().iter().cloned()),
                _ => {}
            });
            ColumnSet::ordered(found)
        })
    }

    /// Whether a sentence describes it, for want of room to quote it.
    pub fn is_long(&self) -> bool {
        self.text().len() > LONGEST_IN_A_SENTENCE
    }

    /// The expression as shown to the reader.
    pub fn text(&self) -> &str {
        self.0.text.get_or_init(|| super::print::display(self).into())
    }

    /// A new column to hold this expression's value, named after it.
    pub fn new_column(&self) -> Column {
        match self.op() {
            Op::Unowned(name) => Column::new(name.clone(), None, self.ty(), ColumnKind::Named),
            _ => Column::new(Name::new(&super::shorten(self.text(), 100)), None, self.ty(), ColumnKind::Computed),
        }
    }

    /// Calls `visitor` on every part, outermost first. It does not enter the plans of subqueries.
    pub fn visit<'a>(&'a self, visitor: &mut impl FnMut(&'a Expr)) {
        visitor(self);
        self.args().iter().for_each(|arg| arg.visit(visitor));
    }

    /// As `visit`, for the parts that are subqueries.
    #[inline]
    pub fn visit_subqueries<'a>(&'a self, visitor: &mut impl FnMut(&'a Expr, &'a Rc<Subquery>)) {
        if self.has_subquery() {
            self.visit_held_subqueries(visitor);
        }
    }

    fn visit_held_subqueries<'a>(&'a self, visitor: &mut impl FnMut(&'a Expr, &'a Rc<Subquery>)) {
        if let Some(subquery) = self.as_subquery() {
            visitor(self, subquery);
        }
        self.args().iter().for_each(|arg| arg.visit_subqueries(visitor));
    }

    /// The first part, outermost first, that passes `test`.
    pub fn find(&self, test: &impl Fn(&Expr) -> bool) -> Option<&Expr> {
        if test(self) { Some(self) } else { self.args().iter().find_map(|arg| arg.find(test)) }
    }

    /// Replaces the outermost parts for which `replacement` has an answer.
    pub fn replace(&self, replacement: &mut impl FnMut(&Expr) -> Option<Expr>) -> Expr {
        replacement(self).unwrap_or_else(|| self.map_args(|arg| arg.replace(replacement)))
    }

    pub fn map_args(&self, mut change: impl FnMut(&Expr) -> Expr) -> Expr {
        let mut changed: Option<Vec<Expr>> = None;
        for (at, old) in self.args().iter().enumerate() {
            let new = change(old);
            if !Rc::ptr_eq(&new.0, &old.0) {
                changed.get_or_insert_with(|| self.args().to_vec())[at] = new;
            }
        }
        match (changed, self.op()) {
            (None, _) => self.clone(),
            (Some(args), Op::And | Op::Or) => Expr::connect(self.op().clone(), args),
            (Some(args), op) => Expr::new(op.clone(), args),
        }
    }

    /// The first macro in it that could not be expanded.
    pub fn macro_part(&self) -> Option<&Expr> {
        if self.0.has_macro { self.find(&|part| part.has_role(Role::Macro)) } else { None }
    }

    /// The call that makes this expression volatile.
    pub fn volatile_part(&self) -> Option<&Expr> {
        self.find(&|part| part.is_volatile() && !part.args().iter().any(Expr::is_volatile))
    }

    /// Whether this counts as volatile only because a subquery in it calls a function that returns a set.
    pub fn only_holds_a_set(&self) -> bool {
        let may_differ = |part: &Expr| match part.as_subquery() {
            Some(subquery) => subquery.plan.may_differ_between_runs(),
            None => part.function().is_some_and(|function| function.is_volatile() || function.returns_set()),
        };
        self.is_volatile() && self.find(&may_differ).is_none()
    }

    /// A part that could raise an error on some values of the columns it reads.
    pub fn fallible_part(&self) -> Option<&Expr> {
        self.find(&|part| {
            let fallible = match part.op() {
                Op::Arithmetic(Arithmetic::Divide | Arithmetic::Remainder) => {
                    let is_nonzero = |digits: &str| digits.parse::<f64>().is_ok_and(|number| number != 0.0);
                    !matches!(part.args()[1].as_literal(), Some(Literal::Number(digits)) if is_nonzero(digits))
                }
                Op::Cast { lenient, .. } => !lenient && !part.args()[0].ty().always_converts_to(part.ty()),
                op => op.function().is_some_and(Function::may_fail),
            };
            fallible && !part.columns().is_empty()
        })
    }
}

impl From<&Column> for Expr {
    fn from(column: &Column) -> Expr {
        Expr(Rc::new(Node {
            op: Op::Column(column.clone()),
            args: Box::default(),
            ty: column.ty,
            hash: FxBuildHasher.hash_one(column) as u32,
            size: 1,
            volatile: false,
            has_subquery: false,
            has_macro: false,
            columns: OnceCell::from(ColumnSet::of(column)),
            text: OnceCell::new(),
            is_simplest: Cell::new(false),
            last_rejection: Cell::new(None),
        }))
    }
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
            || self.0.hash == other.0.hash && self.op() == other.op() && self.args() == other.args()
    }
}

impl Eq for Expr {}

impl Hash for Expr {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u32(self.0.hash);
    }
}

/// A sentence has no room for more of one expression.
const LONGEST_IN_A_SENTENCE: usize = 160;

/// In a sentence, a long expression is described, since a piece of it would mislead.
impl std::fmt::Display for Expr {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if !self.is_long() {
            return f.write_str(self.text());
        }
        let what = match self.op() {
            Op::Or => return write!(f, "[OR of {} branches]", self.args().len()),
            Op::In { .. } => "long IN list",
            Op::Case => "long CASE",
            _ if self.ty() == Type::Boolean => "long condition",
            _ => "long expression",
        };
        match self.columns().len() {
            0 => write!(f, "[{what}]"),
            1 | 2 => write!(f, "[{what} on {}]", super::and_list(self.columns().iter())),
            count => write!(f, "[{what} on {count} columns]"),
        }
    }
}

impl std::fmt::Debug for Expr {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.text())
    }
}
