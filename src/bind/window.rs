//! Window functions, which are set aside for a Window operator.

use std::sync::Arc;

use sqlparser::ast;

use super::binder::{Binder, Result};
use crate::catalog::Name;
use crate::plan::{Column, ColumnKind, Expr, Frame, WindowCall};
use crate::source::{Diagnostic, Span, offsets};

impl Binder<'_> {
    pub(super) fn window(&mut self, function: Expr, window: &ast::WindowType, span: Span) -> Result<Expr> {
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
            .map(|key| self.expr(&key.expr).and_then(|expr| self.sort_key(expr, &key.options)))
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

fn frame(written: &ast::WindowFrame, exclusion: &str) -> Frame {
    use ast::WindowFrameBound::{Following, Preceding};
    let text = match &written.end_bound {
        Some(end) => format!("{} BETWEEN {} AND {end}{exclusion}", written.units, written.start_bound),
        None => format!("{} {}{exclusion}", written.units, written.start_bound),
    };
    let is_whole_partition = written.start_bound == Preceding(None) && written.end_bound == Some(Following(None));
    let reaches_ahead = matches!(written.end_bound.as_ref().unwrap_or(&written.start_bound), Following(_));
    Frame {
        text: text.into(),
        reaches_ahead,
        reaches_back: matches!(written.start_bound, Preceding(_)),
        splits_ties: written.units == ast::WindowFrameUnits::Rows && !is_whole_partition,
    }
}

fn based_on(name: &ast::Ident) -> ast::WindowSpec {
    ast::WindowSpec {
        window_name: Some(name.clone()),
        partition_by: Vec::new(),
        order_by: Vec::new(),
        window_frame: None,
    }
}
