//! Function calls. Aggregates and window functions are set aside for their own operators.

use std::rc::Rc;
use std::sync::Arc;

use sqlparser::ast::{self, Expr as E, FunctionArg, FunctionArgExpr, FunctionArguments};

use super::{Binder, Result};
use crate::catalog::Name;
use crate::dialect::{Function, OnEmpty, Returns, Role, takes_time_unit};
use crate::plan::{Call, Column, ColumnKind, Expr, Frame, Item, Op, SortKey, SubqueryKind, Syntax, WindowCall};
use crate::source::{Diagnostic, offsets};

pub fn is_time_unit(expr: &E) -> bool {
    const UNITS: &str = "year yy yyyy isoyear quarter qq q month mm m week wk ww isoweek iso_week weekday dw dow day \
        dd d dayofyear dy doy hour hh minute mi n second ss s millisecond ms microsecond epoch";
    let E::Identifier(name) = expr else { return false };
    let word = name.value.to_lowercase();
    name.quote_style.is_none()
        && UNITS.split_whitespace().any(|unit| word == unit || word.strip_suffix('s') == Some(unit))
}

impl Binder<'_> {
    pub(super) fn function(&mut self, function: &ast::Function) -> Result<Expr> {
        let idents = || function.name.0.iter().filter_map(ast::ObjectNamePart::as_ident);
        let span = self.touch(sqlparser::tokenizer::Span::union_iter(idents().map(|ident| ident.span)));
        let name = function.name.to_string().to_lowercase();
        let resolved = resolve(function, &name);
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

    fn window(&mut self, function: Expr, window: &ast::WindowType, span: crate::source::Span) -> Result<Expr> {
        let mut spec = match window {
            ast::WindowType::WindowSpec(spec) => spec.clone(),
            ast::WindowType::NamedWindow(name) => based_on(name),
        };
        let source = Arc::clone(&self.source);
        let mut exclusion = source.tokens.frame_exclusion(span.range().start);
        for _ in 0..=self.scope().named_windows.len() {
            let Some(name) = spec.window_name.take() else { break };
            let is_named =
                |definition: &&ast::NamedWindowDefinition| definition.0.value.eq_ignore_ascii_case(&name.value);
            let Some(ast::NamedWindowDefinition(defined, base)) =
                self.scope().named_windows.iter().find(is_named).cloned()
            else {
                return Err(Diagnostic::error(self.touch(name.span), format!("no window named `{name}` is defined")));
            };
            let base = match base {
                ast::NamedWindowExpr::WindowSpec(base) => base,
                ast::NamedWindowExpr::NamedWindow(other) => based_on(&other),
            };
            if spec.window_frame.is_none() {
                exclusion = offsets(defined.span).and_then(|place| source.tokens.frame_exclusion(place.start));
            }
            spec = ast::WindowSpec {
                window_name: base.window_name,
                partition_by: [base.partition_by, spec.partition_by].concat(),
                order_by: [base.order_by, spec.order_by].concat(),
                window_frame: spec.window_frame.or(base.window_frame),
            };
        }
        let partition = self.exprs(&spec.partition_by)?;
        let order = spec
            .order_by
            .iter()
            .map(|key| Ok(sort_key(self.expr(&key.expr)?, &key.options)))
            .collect::<Result<Vec<_>>>()?;
        let exclusion = exclusion.map(|words| format!(" {words}")).unwrap_or_default();
        let frame = spec.window_frame.map(|written| frame(&written, &exclusion));
        let windows = &mut self.scope().windows;
        let is_same = |call: &&WindowCall| {
            call.function == function && call.partition == partition && call.order == order && call.frame == frame
        };
        if let Some(same) = windows.iter().find(is_same) {
            return Ok(Expr::from(&same.column));
        }
        let namesakes = windows.iter().filter(|call| call.function.text() == function.text()).count();
        let name = format!(
            "{function} OVER (...){}",
            if namesakes > 0 { format!("#{}", namesakes + 1) } else { String::new() }
        );
        let column = Column::new(Name::new(&name), None, function.ty(), ColumnKind::Computed);
        windows.push(WindowCall { column: column.clone(), function, partition, order, frame, span: Some(span) });
        Ok(Expr::from(&column))
    }
}

/// What the call means, given its lower-case name.
fn resolve(call: &ast::Function, name: &str) -> Function {
    let (package, bare_name) = name.rsplit_once('.').unwrap_or(("pg_catalog", name));
    let listed = Function::named(bare_name);
    // In a package of the user's, a familiar name may mean anything.
    let is_believed = package == "pg_catalog" || listed.is_volatile() || listed.returns_set();
    let function = if is_believed { listed } else { Function::UNKNOWN };
    let argument_count = if let FunctionArguments::List(list) = &call.args { list.args.len() } else { 0 };
    // SQLite's two-argument MIN and MAX compare within a row.
    if matches!(function.role(), Some(Role::Min | Role::Max)) && argument_count > 1 {
        return Function::UNKNOWN.returning(Returns::FirstArgument);
    }
    let has_aggregate_syntax = call.filter.is_some()
        || !call.within_group.is_empty()
        || matches!(&call.args, FunctionArguments::List(list) if list.duplicate_treatment.is_some());
    if !function.is_known() && has_aggregate_syntax {
        return Function::aggregate(OnEmpty::Unknown).returning(function.returns());
    }
    function
}

fn frame(written: &ast::WindowFrame, exclusion: &str) -> Frame {
    use ast::WindowFrameBound::{Following, Preceding};
    let text = match &written.end_bound {
        Some(end) => format!("{} BETWEEN {} AND {end}{exclusion}", written.units, written.start_bound),
        None => format!("{} {}{exclusion}", written.units, written.start_bound),
    };
    let is_whole_partition = written.start_bound == Preceding(None) && written.end_bound == Some(Following(None));
    Frame { text: text.into(), splits_ties: written.units == ast::WindowFrameUnits::Rows && !is_whole_partition }
}

pub fn sort_key(expr: Expr, options: &ast::OrderByOptions) -> SortKey {
    SortKey { expr, descending: options.sort == Some(ast::OrderBySort::Desc), nulls_first: options.nulls_first }
}

fn based_on(name: &ast::Ident) -> ast::WindowSpec {
    ast::WindowSpec {
        window_name: Some(name.clone()),
        partition_by: Vec::new(),
        order_by: Vec::new(),
        window_frame: None,
    }
}

/// Keeps the name in `f(name => value)` from being read as a column.
fn name_argument(argument: &mut FunctionArg) {
    if let FunctionArg::ExprNamed { name: E::Identifier(name), arg, operator } = argument {
        *argument = FunctionArg::Named { name: name.clone(), arg: arg.clone(), operator: operator.clone() };
    }
}
