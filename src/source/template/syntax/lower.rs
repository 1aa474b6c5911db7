//! From minijinja's tree, which borrows the text, to ours. Only this file uses minijinja's unstable interface.

use std::ops::Range;
use std::sync::Arc;

use minijinja::Value;
use minijinja::machinery::{self, Span, ast};
use minijinja::syntax::SyntaxConfig;

use super::tags::{respelled, tags};
use super::tree::{Argument, Arithmetic, Comparison, Expr, Loop, Macro, Statement, StatementKind};

#[derive(Clone, Debug)]
pub struct SyntaxError {
    pub cause: String,
    pub line: usize,
}

pub fn parse(text: &str) -> Result<Vec<Statement>, SyntaxError> {
    let tags = tags(text);
    let source = respelled(text, &tags);
    let syntax = SyntaxConfig::builder().keep_trailing_newline(true).build().expect("the delimiters are the default");
    match machinery::parse(&source, "template", syntax) {
        Ok(parsed) => Ok(Lowering { text, source: &source, tags }.statements(&[parsed])),
        Err(error) => Err(SyntaxError {
            cause: error.detail().map_or_else(|| error.kind().to_string(), str::to_owned),
            line: error.line().unwrap_or(1),
        }),
    }
}

struct Lowering<'a> {
    /// As written.
    text: &'a str,
    /// As parsed.
    source: &'a str,
    tags: Vec<Range<usize>>,
}

impl Lowering<'_> {
    fn tag_at(&self, span: Span) -> Range<usize> {
        let at = self.tags.partition_point(|tag| tag.end <= span.start_offset as usize);
        self.tags.get(at).cloned().unwrap_or(0..0)
    }

    fn statements(&self, parsed: &[ast::Stmt]) -> Vec<Statement> {
        let mut statements = Vec::new();
        for statement in parsed {
            self.add(statement, &mut statements);
        }
        statements
    }

    fn add(&self, parsed: &ast::Stmt, statements: &mut Vec<Statement>) {
        use StatementKind as K;
        use ast::Stmt as S;
        let (kind, span) = match parsed {
            S::Template(template) => return statements.extend(self.statements(&template.children)),
            S::AutoEscape(block) => return statements.extend(self.statements(&block.body)),
            S::Block(block) => return statements.extend(self.statements(&block.body)),
            S::EmitRaw(text) => {
                let start = text.raw.as_ptr().addr().saturating_sub(self.source.as_ptr().addr());
                return statements
                    .push(Statement { kind: K::Text(text.raw.into()), range: start..start + text.raw.len() });
            }
            S::EmitExpr(print) => {
                let is_respelled_do = self.text[self.tag_at(print.span())].starts_with("{%");
                let value = expr(&print.expr);
                (if is_respelled_do { K::Do(value) } else { K::Print(value) }, print.span())
            }
            S::Do(action) => (K::Do(call(&action.call)), action.span()),
            S::IfCond(branch) => {
                let then = self.statements(&branch.true_body);
                let otherwise = self.statements(&branch.false_body);
                (K::If { test: expr(&branch.expr), then, otherwise }, branch.span())
            }
            S::ForLoop(each) => {
                let lowered = Loop {
                    target: expr(&each.target),
                    items: expr(&each.iter),
                    filter: each.filter_expr.as_ref().map(expr),
                    body: self.statements(&each.body),
                    otherwise: self.statements(&each.else_body),
                };
                (K::For(Box::new(lowered)), each.span())
            }
            S::Set(set) => (K::Set { target: expr(&set.target), value: expr(&set.expr) }, set.span()),
            S::SetBlock(set) => {
                let filter = set.filter.as_ref().map(expr);
                (K::Capture { target: Some(expr(&set.target)), filter, body: self.statements(&set.body) }, set.span())
            }
            S::FilterBlock(block) => {
                let filter = Some(expr(&block.filter));
                (K::Capture { target: None, filter, body: self.statements(&block.body) }, block.span())
            }
            S::WithBlock(with) => {
                let assignments = with.assignments.iter().map(|(target, value)| (expr(target), expr(value))).collect();
                (K::With { assignments, body: self.statements(&with.body) }, with.span())
            }
            S::Macro(definition) => (K::Macro(self.definition(definition)), definition.span()),
            S::CallBlock(block) => {
                let callee = expr(&block.call.expr);
                let caller = self.definition(&block.macro_decl);
                (K::CallBlock { callee, arguments: arguments(&block.call.args), caller }, block.span())
            }
            S::Import(import) => (K::ReadsFile, import.span()),
            S::FromImport(import) => (K::ReadsFile, import.span()),
            S::Extends(extends) => (K::ReadsFile, extends.span()),
            S::Include(include) => (K::ReadsFile, include.span()),
            S::Break(stop) => (K::Break, stop.span()),
            S::Continue(skip) => (K::Continue, skip.span()),
        };
        statements.push(Statement { kind, range: self.tag_at(span) });
    }

    fn definition(&self, parsed: &ast::Macro) -> Arc<Macro> {
        // The defaults belong to the last parameters.
        let required = parsed.args.len() - parsed.defaults.len();
        let defaults = std::iter::repeat_with(|| None).take(required).chain(parsed.defaults.iter().map(expr).map(Some));
        let names = parsed.args.iter().map(|name| expr(name).dotted_name().unwrap_or_default().into());
        Arc::new(Macro {
            name: parsed.name.into(),
            parameters: names.zip(defaults).collect(),
            body: self.statements(&parsed.body),
        })
    }
}

fn boxed(parsed: &ast::Expr) -> Box<Expr> {
    Box::new(expr(parsed))
}

fn expr(parsed: &ast::Expr) -> Expr {
    use ast::Expr as E;
    match parsed {
        E::Var(variable) => Expr::Variable(variable.id.into()),
        E::Const(constant) => Expr::Constant(constant.value.clone()),
        E::List(list) => Expr::List(list.items.iter().map(expr).collect()),
        E::Tuple(tuple) => Expr::Tuple(tuple.items.iter().map(expr).collect()),
        E::Map(map) => Expr::Dict(map.keys.iter().map(expr).zip(map.values.iter().map(expr)).collect()),
        E::GetAttr(get) => Expr::Item { of: boxed(&get.expr), key: Box::new(Expr::Constant(get.name.into())) },
        E::GetItem(get) => Expr::Item { of: boxed(&get.expr), key: boxed(&get.subscript_expr) },
        E::Slice(slice) => {
            let parts = [&slice.start, &slice.stop, &slice.step].map(|part| part.as_ref().map(expr));
            Expr::Slice { of: boxed(&slice.expr), start_stop_step: Box::new(parts) }
        }
        E::UnaryOp(unary) => match unary.op {
            ast::UnaryOpKind::Not => Expr::Not(boxed(&unary.expr)),
            ast::UnaryOpKind::Neg => {
                Expr::Arithmetic(Arithmetic::Subtract, Box::new(Expr::Constant(Value::from(0))), boxed(&unary.expr))
            }
        },
        E::BinOp(operation) => binary(operation),
        E::Compare(chain) => Expr::Compare {
            first: boxed(&chain.expr),
            links: chain.ops.iter().map(|link| (comparison(link.op), expr(&link.expr))).collect(),
        },
        E::IfExpr(choice) => Expr::Conditional {
            test: boxed(&choice.test_expr),
            then: boxed(&choice.true_expr),
            otherwise: choice.false_expr.as_ref().map(boxed),
        },
        E::Filter(filter) => Expr::Filter {
            name: filter.name.into(),
            input: Box::new(filter.expr.as_ref().map_or(Expr::Body, expr)),
            arguments: arguments(&filter.args),
        },
        E::Test(test) => {
            Expr::Test { name: test.name.into(), input: boxed(&test.expr), arguments: arguments(&test.args) }
        }
        E::Call(parsed) => call(parsed),
    }
}

fn binary(operation: &ast::BinOp) -> Expr {
    use ast::BinOpKind as B;
    let arithmetic = |operator| Expr::Arithmetic(operator, boxed(&operation.left), boxed(&operation.right));
    let compare =
        |operator| Expr::Compare { first: boxed(&operation.left), links: vec![(operator, expr(&operation.right))] };
    match operation.op {
        B::ScAnd => Expr::And(boxed(&operation.left), boxed(&operation.right)),
        B::ScOr => Expr::Or(boxed(&operation.left), boxed(&operation.right)),
        B::Eq => compare(Comparison::Equal),
        B::Ne => compare(Comparison::NotEqual),
        B::Lt => compare(Comparison::Less),
        B::Lte => compare(Comparison::LessOrEqual),
        B::Gt => compare(Comparison::Greater),
        B::Gte => compare(Comparison::GreaterOrEqual),
        B::In => compare(Comparison::In),
        B::Add => arithmetic(Arithmetic::Add),
        B::Sub => arithmetic(Arithmetic::Subtract),
        B::Mul => arithmetic(Arithmetic::Multiply),
        B::Div => arithmetic(Arithmetic::Divide),
        B::FloorDiv => arithmetic(Arithmetic::FloorDivide),
        B::Rem => arithmetic(Arithmetic::Remainder),
        B::Pow => arithmetic(Arithmetic::Power),
        B::Concat => arithmetic(Arithmetic::Concatenate),
    }
}

fn comparison(operator: ast::CompareOpKind) -> Comparison {
    use ast::CompareOpKind as C;
    match operator {
        C::Eq => Comparison::Equal,
        C::Ne => Comparison::NotEqual,
        C::Lt => Comparison::Less,
        C::Lte => Comparison::LessOrEqual,
        C::Gt => Comparison::Greater,
        C::Gte => Comparison::GreaterOrEqual,
        C::In => Comparison::In,
        C::NotIn => Comparison::NotIn,
    }
}

fn call(parsed: &ast::Call) -> Expr {
    Expr::Call { callee: boxed(&parsed.expr), arguments: arguments(&parsed.args) }
}

fn arguments(parsed: &[ast::CallArg]) -> Vec<Argument> {
    let argument = |parsed: &ast::CallArg| match parsed {
        ast::CallArg::Pos(value) => Argument::Positional(expr(value)),
        ast::CallArg::Kwarg(name, value) => Argument::Named((*name).into(), expr(value)),
        ast::CallArg::PosSplat(values) => Argument::AllPositional(expr(values)),
        ast::CallArg::KwargSplat(values) => Argument::AllNamed(expr(values)),
    };
    parsed.iter().map(argument).collect()
}
