//! Small questions about the parser's syntax tree, and pieces of one.

use sqlparser::ast::{self, Expr as E};

use crate::plan::Comparison;

pub fn without_parentheses(mut expr: &E) -> &E {
    while let E::Nested(inner) = expr {
        expr = inner;
    }
    expr
}

pub fn as_query(expr: &E) -> Option<&ast::Query> {
    if let E::Subquery(query) = without_parentheses(expr) { Some(query) } else { None }
}

pub fn call(name: &ast::ObjectName, args: &[ast::FunctionArg]) -> ast::Expr {
    ast::Expr::Function(ast::Function {
        name: name.clone(),
        uses_odbc_syntax: false,
        parameters: ast::FunctionArguments::None,
        args: ast::FunctionArguments::List(ast::FunctionArgumentList {
            duplicate_treatment: None,
            args: args.to_vec(),
            clauses: Vec::new(),
        }),
        within_group: Vec::new(),
        filter: None,
        null_treatment: None,
        over: None,
    })
}

pub fn call_on(name: &str, operands: &[ast::Expr]) -> ast::Expr {
    let args: Vec<_> =
        operands.iter().map(|operand| ast::FunctionArg::Unnamed(ast::FunctionArgExpr::Expr(operand.clone()))).collect();
    call(&ast::ObjectName::from(vec![ast::Ident::new(name)]), &args)
}

pub fn comparison(operator: &ast::BinaryOperator) -> Option<Comparison> {
    use ast::BinaryOperator as B;
    Some(match operator {
        B::Eq => Comparison::Equal,
        B::NotEq => Comparison::NotEqual,
        B::Lt => Comparison::Less,
        B::LtEq => Comparison::LessOrEqual,
        B::Gt => Comparison::Greater,
        B::GtEq => Comparison::GreaterOrEqual,
        _ => return None,
    })
}
