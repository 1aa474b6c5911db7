//! Function calls. Aggregates and window functions are set aside for their own operators.

use std::rc::Rc;

use sqlparser::ast::{self, Expr as E, FunctionArg, FunctionArgExpr, FunctionArguments};

use super::binder::{Binder, Result};
use super::tree::is_time_unit;
use crate::catalog::Name;
use crate::dialect::{Function, OnEmpty, Role, takes_time_unit};
use crate::plan::{Call, Expr, Item, Op, SubqueryKind, Syntax};
use crate::source::Diagnostic;

impl Binder<'_> {
    pub(super) fn function(&mut self, function: &ast::Function) -> Result<Expr> {
        let idents = || function.name.0.iter().filter_map(ast::ObjectNamePart::as_ident);
        let span = self.touch(sqlparser::tokenizer::Span::union_iter(idents().map(|ident| ident.span)));
        let name = function.name.to_string().to_lowercase();
        let resolved = self.resolve(function);
        let is_aggregate = resolved.is_aggregate() && function.over.is_none();
        let was_inside = self.scope().inside_aggregate;
        self.scope().inside_aggregate |= is_aggregate;
        let call = self.call(function, name, resolved);
        self.scope().inside_aggregate = was_inside;
        match &function.over {
            Some(window) => self.window(call?, window, span),
            None if is_aggregate => self.aggregate(call?, span),
            None => call,
        }
    }

    fn call(&mut self, function: &ast::Function, name: String, resolved: Function) -> Result<Expr> {
        let list = match &function.args {
            FunctionArguments::None => {
                return Ok(Expr::new(Op::Parameter(function.name.to_string().into()), Vec::new()));
            }
            FunctionArguments::Subquery(query) => {
                let kind = if name == "array" { SubqueryKind::Collection } else { SubqueryKind::Scalar };
                let rows = self.subquery(kind, None, query)?;
                let syntax = Syntax {
                    pieces: vec![name.clone(), String::new()],
                    name,
                    function: Function::UNKNOWN,
                    enclosed: true,
                };
                return Ok(Expr::new(Op::Syntax(Rc::new(syntax)), vec![rows]));
            }
            FunctionArguments::List(list) => list,
        };
        let counts_rows = resolved.role() == Some(Role::Count)
            && matches!(list.args.as_slice(), [FunctionArg::Unnamed(FunctionArgExpr::Wildcard)]);
        let plain = |argument| match argument {
            &FunctionArg::Unnamed(FunctionArgExpr::Expr(ref expr))
                if !(takes_time_unit(&name) && is_time_unit(expr)) =>
            {
                Some(expr)
            }
            _ => None,
        };
        let arguments: Option<Vec<&E>> = list.args.iter().skip(usize::from(counts_rows)).map(plain).collect();
        let has_extras = !list.clauses.is_empty()
            || !function.within_group.is_empty()
            || function.null_treatment.is_some()
            || function.parameters != FunctionArguments::None;
        match arguments.filter(|_| !has_extras) {
            Some(arguments) => {
                let args = self.exprs(arguments.into_iter().chain(function.filter.as_deref()))?;
                let distinct = list.duplicate_treatment == Some(ast::DuplicateTreatment::Distinct);
                Ok(Expr::new(
                    Op::Call(Rc::new(Call { name, function: resolved, distinct, filtered: function.filter.is_some() })),
                    args,
                ))
            }
            None => {
                let mut function = ast::Function { over: None, ..function.clone() };
                if let FunctionArguments::List(list) = &mut function.args {
                    list.args.iter_mut().for_each(name_argument);
                }
                self.syntax(&E::Function(function), &name, resolved)
            }
        }
    }

    /// An aggregate belongs to the innermost query whose columns it reads.
    fn aggregate(&mut self, call: Expr, span: crate::source::Span) -> Result<Expr> {
        let reads = |scope: &super::scope::Scope| call.columns().iter().any(|column| scope.owns(column));
        let level = self.scopes.iter().rposition(reads).unwrap_or(self.scopes.len() - 1);
        let scope = &mut self.scopes[level];
        if let Some(inner) = scope.computed_in(&call) {
            return Err(Diagnostic::error(span, format!("an aggregate cannot contain {inner}")));
        }
        if let Some(same) = scope.aggregates.iter().find(|item| item.expr == call) {
            return Ok(Expr::from(&same.column));
        }
        let column = call.new_column();
        scope.aggregates.push(Item::new(column.clone(), call));
        Ok(Expr::from(&column))
    }

    /// What the call means.
    fn resolve(&self, call: &ast::Function) -> Function {
        let list = if let FunctionArguments::List(list) = &call.args { Some(list) } else { None };
        let argument_count = list.map_or(0, |list| list.args.len());
        let function = self.catalog.function(&Name::path(&call.name), argument_count, self.source.dialect);
        let has_aggregate_syntax = call.filter.is_some()
            || !call.within_group.is_empty()
            || list.is_some_and(|list| list.duplicate_treatment.is_some());
        // Spark's FIRST_VALUE and PostgreSQL's RANK are also aggregates.
        if !function.is_known() && has_aggregate_syntax || function.needs_window() && call.over.is_none() {
            return Function::aggregate(OnEmpty::Unknown).order_dependent();
        }
        function
    }
}

/// Keeps the name in `f(name => value)` from being read as a column.
fn name_argument(argument: &mut FunctionArg) {
    if let FunctionArg::ExprNamed { name: E::Identifier(name), arg, operator } = argument {
        *argument = FunctionArg::Named { name: name.clone(), arg: arg.clone(), operator: operator.clone() };
    }
}
