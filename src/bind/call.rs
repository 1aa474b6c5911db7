//! Function calls. Aggregates and window functions are set aside for their own operators.

use std::rc::Rc;

use sqlparser::ast::{self, Expr as E, FunctionArg, FunctionArgExpr, FunctionArguments};

use super::binder::{Binder, Result};
use super::scope::{Arguments, Scope};
use super::time_units::unit_position;
use crate::catalog::Name;
use crate::dialect::{Dialect, Function, OnEmpty, Role, takes_whole_rows};
use crate::plan::{Call, Expr, Item, Op, SubqueryKind, Syntax};
use crate::source::Diagnostic;

impl Binder<'_> {
    pub(super) fn function(&mut self, function: &ast::Function) -> Result<Expr> {
        if let Some(call) = self.as_method_call(function) {
            return self.function(&call);
        }
        let idents = || function.name.0.iter().filter_map(ast::ObjectNamePart::as_ident);
        let span = self.touch(sqlparser::tokenizer::Span::union_iter(idents().map(|ident| ident.span)));
        let name = function.name.to_string().to_lowercase();
        let resolved = self.resolve(function);
        let is_aggregate = resolved.is_aggregate() && function.over.is_none();
        if let FunctionArguments::List(list) = &function.args
            && let [pattern] = list.args.as_slice()
            && name == "columns"
            && self.source.trusted_dialect().has_column_patterns()
        {
            return self.picked_column(pattern);
        }
        let outer = self.scope().arguments;
        self.scope().arguments =
            Arguments { are_aggregated: outer.are_aggregated || is_aggregate, may_be_rows: takes_whole_rows(&name) };
        let call = self.call(function, name, resolved);
        self.scope().arguments = outer;
        match &function.over {
            Some(window) => self.window(call?, window, span),
            None if is_aggregate => self.aggregate(call?, span),
            None => call,
        }
    }

    /// `t.doc.value(...)` and `name.lower()` with the column as their first argument, since it is no package.
    fn as_method_call(&self, call: &ast::Function) -> Option<ast::Function> {
        let FunctionArguments::List(list) = &call.args else { return None };
        let (method, path) = call.name.0.split_last()?;
        let path: Vec<ast::Ident> = path.iter().filter_map(|part| part.as_ident().cloned()).collect();
        let first = Name::from(path.first()?);
        let fields = || self.scopes.iter().flat_map(|scope| &scope.fields);
        let starts_with_table =
            path.len() > 1 && fields().any(|field| field.table() == Some(&first) && field.schema().is_empty());
        let is_chained = self.source.dialect.chains_calls()
            && (fields().any(|field| field.name == first)
                || list.args.is_empty() && fields().any(|field| field.open_table().is_some()));
        if !starts_with_table && !is_chained {
            return None;
        }
        let mut list = list.clone();
        list.args.insert(0, FunctionArg::Unnamed(FunctionArgExpr::Expr(E::CompoundIdentifier(path))));
        Some(ast::Function {
            name: ast::ObjectName(vec![method.clone()]),
            args: FunctionArguments::List(list),
            ..call.clone()
        })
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
        // `count(*)`, or an aggregate of the user's that takes no arguments.
        let is_star = matches!(list.args.as_slice(), [FunctionArg::Unnamed(FunctionArgExpr::Wildcard)]);
        let counts_rows = is_star
            && resolved.role() == Some(Role::Count)
            && list.duplicate_treatment != Some(ast::DuplicateTreatment::Distinct);
        let is_plain = |argument: &FunctionArg| match argument {
            FunctionArg::Unnamed(FunctionArgExpr::Wildcard) => {
                counts_rows || self.source.trusted_dialect().has_star_arguments()
            }
            FunctionArg::Unnamed(_) => true,
            _ => false,
        };
        let has_extras = !list.clauses.is_empty()
            || !function.within_group.is_empty()
            || function.null_treatment.is_some()
            || function.parameters != FunctionArguments::None;
        if has_extras
            || unit_position(function, &name, self.source.dialect).is_some()
            || !list.args.iter().all(is_plain)
        {
            let mut function = ast::Function { over: None, ..function.clone() };
            if let FunctionArguments::List(list) = &mut function.args {
                list.args.iter_mut().for_each(expose_operand);
            }
            return self.syntax(&E::Function(function), &name, resolved);
        }
        let mut args = Vec::new();
        for argument in list.args.iter().skip(usize::from(counts_rows)) {
            let FunctionArg::Unnamed(argument) = argument else { continue };
            args.push(match argument {
                FunctionArgExpr::Expr(expr) => self.expr(expr)?,
                FunctionArgExpr::QualifiedWildcard(table) => self.table_star_argument(table)?,
                FunctionArgExpr::Wildcard => self.star_argument(&ast::WildcardAdditionalOptions::default())?,
                FunctionArgExpr::WildcardWithOptions(options) => self.star_argument(options)?,
            });
        }
        args.extend(self.exprs(function.filter.as_deref())?);
        if name == "row" && args.len() > 1 && self.source.dialect.tests_rows_by_field() {
            return Ok(Expr::new(Op::Row, args));
        }
        let distinct = list.duplicate_treatment == Some(ast::DuplicateTreatment::Distinct);
        let call = Call { name, function: resolved, distinct, filtered: function.filter.is_some() };
        Ok(Expr::new(Op::Call(Rc::new(call)), args))
    }

    /// An aggregate belongs to the innermost query whose columns it reads.
    fn aggregate(&mut self, call: Expr, span: crate::source::Span) -> Result<Expr> {
        let reads = |scope: &Scope| call.columns().iter().any(|column| scope.owns(column));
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
        let mut function = self.catalog.function(&Name::path(&call.name), argument_count, self.source.dialect);
        // Engines differ on what CONCAT and GREATEST do with NULL, and a guess at the dialect must not decide it.
        if !self.source.dialect_was_named {
            let anywhere = self.catalog.function(&Name::path(&call.name), argument_count, Dialect::Generic);
            function = function.with_nulls(function.or(anywhere).nulls());
        }
        let has_aggregate_syntax = call.filter.is_some()
            || !call.within_group.is_empty()
            || list.is_some_and(|list| list.duplicate_treatment.is_some());
        // Spark's FIRST_VALUE and PostgreSQL's RANK are also aggregates.
        if !function.is_known() && has_aggregate_syntax || function.needs_window() && call.over.is_none() {
            return Function::aggregate(OnEmpty::Unknown).order_dependent();
        }
        let words = list.into_iter().flat_map(|list| &list.args).filter_map(word_or_text);
        words.fold(function, Function::with_unit)
    }
}

/// Makes `t.*` an operand, and keeps the name in `f(name => value)` from being one.
fn expose_operand(argument: &mut FunctionArg) {
    match argument {
        FunctionArg::ExprNamed { name: E::Identifier(name), arg, operator } => {
            *argument = FunctionArg::Named { name: name.clone(), arg: arg.clone(), operator: operator.clone() };
        }
        FunctionArg::Unnamed(FunctionArgExpr::QualifiedWildcard(table)) => {
            let row = E::QualifiedWildcard(table.clone(), ast::helpers::attached_token::AttachedToken::empty());
            *argument = FunctionArg::Unnamed(FunctionArgExpr::Expr(row));
        }
        _ => {}
    }
}

/// An argument that may be a unit of time, or a pattern for one.
fn word_or_text(argument: &FunctionArg) -> Option<&str> {
    match argument {
        FunctionArg::Unnamed(FunctionArgExpr::Expr(E::Identifier(word))) if word.quote_style.is_none() => {
            Some(&word.value)
        }
        FunctionArg::Unnamed(FunctionArgExpr::Expr(E::Value(value))) => match &value.value {
            ast::Value::SingleQuotedString(text) => Some(text),
            _ => None,
        },
        _ => None,
    }
}
