//! The only two visitors of the parser's tree. Each further one would compile the whole walk again.

use std::ops::ControlFlow;

use sqlparser::ast::{self, Visit, VisitMut, Visitor, VisitorMut};

/// A part of the tree, met before its own parts.
pub enum Part<'a> {
    Select(&'a ast::Select),
    Table(&'a ast::TableFactor),
    Relation(&'a ast::ObjectName),
    Expr(&'a ast::Expr),
    Name(&'a ast::Ident),
    Value(&'a ast::ValueWithSpan),
}

pub enum PartMut<'a> {
    Query(&'a mut ast::Query),
    Expr(&'a mut ast::Expr),
    /// The walk leaves an expression.
    EndOfExpr,
}

/// Shows `look` each part, until it breaks with an answer.
pub fn find<T>(root: &impl Visit, mut look: impl FnMut(Part) -> ControlFlow<T>) -> Option<T> {
    let mut found = None;
    let _ = root.visit(&mut Reader(&mut |part| look(part).map_break(|answer| found = Some(answer))));
    found
}

pub fn edit(root: &mut impl VisitMut, mut change: impl FnMut(PartMut)) {
    let _ = root.visit(&mut Editor(&mut change));
}

struct Reader<'a>(&'a mut dyn FnMut(Part) -> ControlFlow<()>);

impl Visitor for Reader<'_> {
    type Break = ();

    fn pre_visit_select(&mut self, select: &ast::Select) -> ControlFlow<()> {
        self.0(Part::Select(select))
    }

    fn pre_visit_table_factor(&mut self, table: &ast::TableFactor) -> ControlFlow<()> {
        self.0(Part::Table(table))
    }

    fn pre_visit_relation(&mut self, relation: &ast::ObjectName) -> ControlFlow<()> {
        self.0(Part::Relation(relation))
    }

    fn pre_visit_expr(&mut self, expr: &ast::Expr) -> ControlFlow<()> {
        self.0(Part::Expr(expr))
    }

    fn pre_visit_ident(&mut self, name: &ast::Ident) -> ControlFlow<()> {
        self.0(Part::Name(name))
    }

    fn pre_visit_value(&mut self, value: &ast::ValueWithSpan) -> ControlFlow<()> {
        self.0(Part::Value(value))
    }
}

struct Editor<'a>(&'a mut dyn FnMut(PartMut));

impl VisitorMut for Editor<'_> {
    type Break = ();

    fn pre_visit_query(&mut self, query: &mut ast::Query) -> ControlFlow<()> {
        self.0(PartMut::Query(query));
        ControlFlow::Continue(())
    }

    fn pre_visit_expr(&mut self, expr: &mut ast::Expr) -> ControlFlow<()> {
        self.0(PartMut::Expr(expr));
        ControlFlow::Continue(())
    }

    fn post_visit_expr(&mut self, _: &mut ast::Expr) -> ControlFlow<()> {
        self.0(PartMut::EndOfExpr);
        ControlFlow::Continue(())
    }
}
