//! Expressions as SQL text, for the reader and for generated queries alike.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::{Arithmetic, Column, Comparison, Expr, Literal, Op, Quantifier, SubqueryKind, Test};
use crate::catalog::Name;
use crate::dialect::Role;

/// How tightly a piece of SQL binds. Where dialects rank operators differently, parentheses settle it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Or,
    And,
    Not,
    Comparison,
    Concat,
    Sum,
    Product,
    Sign,
    Atom,
}

/// SQL text that knows when it needs parentheses.
#[derive(Clone, Debug)]
pub struct Printed {
    pub text: String,
    pub precedence: Precedence,
}

impl Printed {
    pub fn atom(text: impl Into<String>) -> Self {
        Self { text: text.into(), precedence: Precedence::Atom }
    }

    /// The text as an operand that must bind at least this tightly.
    pub fn at(&self, needed: Precedence) -> String {
        if self.precedence < needed { format!("({})", self.text) } else { self.text.clone() }
    }
}

/// Spells some parts of an expression in its own way, and returns `None` for the rest.
pub type Spelling<'a> = dyn FnMut(&Expr) -> Option<Printed> + 'a;

/// As `Spelling`, but it adds its words to the text.
type Writing<'a> = dyn FnMut(&Expr, &mut String) -> Option<Precedence> + 'a;

fn written(spelling: &mut Spelling) -> impl FnMut(&Expr, &mut String) -> Option<Precedence> {
    |part, text| {
        let printed = spelling(part)?;
        text.push_str(&printed.text);
        Some(printed.precedence)
    }
}

pub fn print(expr: &Expr, spelling: &mut Spelling) -> Printed {
    let mut text = String::with_capacity(64);
    let precedence = Printer { text: &mut text, writing: &mut written(spelling) }.operand(expr, Precedence::Or);
    Printed { text, precedence }
}

/// Adds an operand that must bind so tightly to `text`, and returns how tightly it binds without parentheses.
pub fn write_with_columns(
    text: &mut String,
    expr: &Expr,
    needed: Precedence,
    write_column: &dyn Fn(&Column, &mut String) -> Precedence,
) -> Precedence {
    let mut writing = |part: &Expr, text: &mut String| part.as_column().map(|column| write_column(column, text));
    Printer { text, writing: &mut writing }.operand(expr, needed)
}

pub(super) fn display(expr: &Expr) -> String {
    let numbers = namesakes(expr.columns());
    let mut text = String::with_capacity(128);
    write_with_columns(&mut text, expr, Precedence::Or, &|column, text| {
        column.write_to(text);
        if let Some(number) = numbers.get(column) {
            write!(text, "#{number}").unwrap_or_default();
        }
        Precedence::Atom
    });
    text
}

/// Numbers each column that would print as an earlier one does, or comparing the two would read as always true.
fn namesakes(columns: &[Column]) -> FxHashMap<&Column, usize> {
    let mut numbers = FxHashMap::default();
    let mut counts = FxHashMap::default();
    let may_have_namesakes = match columns {
        [] | [_] => false,
        [first, second] => first.name == second.name,
        _ => true,
    };
    if may_have_namesakes {
        for column in columns.iter().filter(|column| !column.is_rest()) {
            let count = counts.entry((column.qualifier.as_ref().map(Name::as_str), column.name.as_str())).or_insert(0);
            *count += 1;
            if *count > 1 {
                numbers.insert(column, *count);
            }
        }
    }
    numbers
}

pub fn quote_string(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 2);
    write_string(&mut quoted, text);
    quoted
}

fn write_string(sql: &mut String, text: &str) {
    sql.push('\'');
    for letter in text.chars() {
        if letter == '\'' {
            sql.push(letter);
        }
        sql.push(letter);
    }
    sql.push('\'');
}

impl Comparison {
    pub fn symbol(self) -> &'static str {
        self.spaced_symbol().trim_ascii()
    }

    fn spaced_symbol(self) -> &'static str {
        match self {
            Self::Equal => " = ",
            Self::NotEqual => " <> ",
            Self::Less => " < ",
            Self::LessOrEqual => " <= ",
            Self::Greater => " > ",
            Self::GreaterOrEqual => " >= ",
        }
    }
}

struct Printer<'a, 'b> {
    text: &'a mut String,
    writing: &'a mut Writing<'b>,
}

impl Printer<'_, '_> {
    fn push(&mut self, text: &str) {
        self.text.push_str(text);
    }

    fn operand(&mut self, expr: &Expr, needed: Precedence) -> Precedence {
        let start = self.text.len();
        let precedence = (self.writing)(expr, self.text).unwrap_or_else(|| self.standard(expr));
        if precedence < needed {
            self.text.insert(start, '(');
            self.text.push(')');
        }
        precedence
    }

    fn separated(&mut self, operands: &[Expr], separator: &str, needed: Precedence) {
        for (position, operand) in operands.iter().enumerate() {
            if position > 0 {
                self.push(separator);
            }
            self.operand(operand, needed);
        }
    }

    fn list(&mut self, operands: &[Expr]) {
        self.push("(");
        self.separated(operands, ", ", Precedence::Or);
        self.push(")");
    }

    fn standard(&mut self, expr: &Expr) -> Precedence {
        use Precedence as P;
        let args = expr.args();
        match expr.op() {
            Op::Column(column) => column.write_to(self.text),
            Op::Unowned(name) => self.push(&name.spelled()),
            Op::Parameter(name) => self.push(name),
            Op::Literal(literal) => return self.literal(literal),
            Op::And => return self.infix(args, " AND ", P::Not, P::And),
            Op::Or => return self.infix(args, " OR ", P::Not, P::Or),
            Op::Not => return self.negation(&args[0]),
            Op::Compare(comparison) => {
                return self.infix(args, comparison.spaced_symbol(), P::Concat, P::Comparison);
            }
            Op::Same { negated: false } => return self.infix(args, " IS NOT DISTINCT FROM ", P::Concat, P::Comparison),
            Op::Same { negated: true } => return self.infix(args, " IS DISTINCT FROM ", P::Concat, P::Comparison),
            Op::Is { .. } | Op::In { .. } | Op::Between { .. } | Op::Like { .. } => {
                return self.predicate(expr.op(), args);
            }
            Op::Arithmetic(operator) => return self.arithmetic(*operator, args),
            Op::Concat => return self.infix(args, " || ", P::Sign, P::Concat),
            Op::Negate => {
                self.push("-");
                self.operand(&args[0], P::Atom);
                return P::Sign;
            }
            Op::Case => {
                self.push("CASE");
                for branch in args.chunks(2) {
                    self.push(if branch.len() == 2 { " WHEN " } else { " ELSE " });
                    self.separated(branch, " THEN ", P::Or);
                }
                self.push(" END");
            }
            Op::Cast { to, lenient } => {
                self.push(if *lenient { "TRY_CAST(" } else { "CAST(" });
                self.operand(&args[0], P::Or);
                self.text.extend([" AS ", to, ")"]);
            }
            Op::Interval(unit) => {
                self.push("INTERVAL ");
                // Only a literal may stand there bare.
                if args[0].as_literal().is_some() {
                    self.operand(&args[0], P::Atom);
                } else {
                    self.list(args);
                }
                self.push(format!(" {unit}").trim_end());
            }
            Op::Row => self.list(args),
            Op::Record(record) => {
                let fields: Vec<Expr> = expr.listed_fields().map(|(_, field)| field.clone()).collect();
                self.push(if record.is_spread { "" } else { "ROW(" });
                self.separated(&fields, ", ", P::Or);
                self.push(if record.is_spread { "" } else { ")" });
            }
            Op::Call(call) if expr.has_role(Role::Macro) => self.push(&call.name),
            Op::Call(call) => {
                let (arguments, filter) = args.split_at(args.len() - usize::from(call.filtered));
                self.push(&call.name);
                self.push(if call.distinct { "(DISTINCT " } else { "(" });
                self.separated(arguments, ", ", P::Or);
                self.push(if expr.has_role(Role::Count) && arguments.is_empty() { "*)" } else { ")" });
                if let [condition] = filter {
                    self.push(" FILTER (WHERE ");
                    self.operand(condition, P::Or);
                    self.push(")");
                }
            }
            Op::Syntax(syntax) => {
                self.push(&syntax.pieces[0]);
                for (operand, (before, after)) in args.iter().zip(syntax.pieces.iter().zip(&syntax.pieces[1..])) {
                    self.operand(operand, if syntax.enclosed && !before.is_empty() { P::Concat } else { P::Atom });
                    self.push(after);
                }
                return if syntax.enclosed || args.is_empty() { P::Atom } else { P::Comparison };
            }
            Op::Subquery(subquery) => {
                let noun = if subquery.is_run_time_value { "value of subquery" } else { "subquery" };
                return self.subquery(subquery.kind, args, false, &format!("{noun} {}", subquery.number));
            }
        }
        P::Atom
    }

    fn infix(&mut self, args: &[Expr], operator: &str, operands: Precedence, result: Precedence) -> Precedence {
        self.separated(args, operator, operands);
        result
    }

    fn literal(&mut self, literal: &Literal) -> Precedence {
        match literal {
            Literal::Null => self.push("NULL"),
            Literal::Boolean(value) => self.push(if *value { "TRUE" } else { "FALSE" }),
            Literal::Number(digits) => self.push(digits),
            Literal::Text(text) => write_string(self.text, text),
            Literal::Typed(name, text) => {
                self.text.extend([name, " "]);
                write_string(self.text, text);
            }
        }
        if matches!(literal, Literal::Number(digits) if digits.starts_with('-')) {
            Precedence::Sign
        } else {
            Precedence::Atom
        }
    }

    fn negation(&mut self, operand: &Expr) -> Precedence {
        match operand.as_subquery() {
            Some(subquery) if subquery.kind == SubqueryKind::IN => {
                self.subquery(subquery.kind, operand.args(), true, &format!("subquery {}", subquery.number))
            }
            _ => {
                self.push("NOT ");
                self.operand(operand, Precedence::Atom);
                Precedence::Not
            }
        }
    }

    fn predicate(&mut self, op: &Op, args: &[Expr]) -> Precedence {
        let not = |negated: &bool| if *negated { " NOT" } else { "" };
        self.operand(&args[0], Precedence::Concat);
        match op {
            Op::Is { test, negated } => {
                let value = match test {
                    Test::Null => "NULL",
                    Test::True => "TRUE",
                    Test::False => "FALSE",
                };
                self.text.extend([" IS", not(negated), " ", value]);
            }
            Op::In { negated } => {
                self.text.extend([not(negated), " IN "]);
                self.list(&args[1..]);
            }
            Op::Between { negated } => {
                self.text.extend([not(negated), " BETWEEN "]);
                self.separated(&args[1..], " AND ", Precedence::Concat);
            }
            Op::Like { negated, ignore_case } => {
                self.text.extend([not(negated), if *ignore_case { " ILIKE " } else { " LIKE " }]);
                self.separated(&args[1..], " ESCAPE ", Precedence::Concat);
            }
            _ => {}
        }
        Precedence::Comparison
    }

    fn arithmetic(&mut self, operator: Arithmetic, args: &[Expr]) -> Precedence {
        use Precedence as P;
        let (symbol, own, right) = match operator {
            Arithmetic::Add => (" + ", P::Sum, P::Product),
            Arithmetic::Subtract => (" - ", P::Sum, P::Product),
            Arithmetic::Multiply => (" * ", P::Product, P::Sign),
            Arithmetic::Divide => (" / ", P::Product, P::Sign),
            Arithmetic::Remainder => (" % ", P::Product, P::Sign),
        };
        self.operand(&args[0], own);
        self.push(symbol);
        self.operand(&args[1], right);
        own
    }

    fn subquery(&mut self, kind: SubqueryKind, args: &[Expr], negated: bool, body: &str) -> Precedence {
        match args {
            [] => {}
            [value] => drop(self.operand(value, Precedence::Concat)),
            values => self.list(values),
        }
        match kind {
            SubqueryKind::Scalar | SubqueryKind::Collection => {}
            SubqueryKind::Exists => self.push("EXISTS "),
            SubqueryKind::IN => self.push(if negated { " NOT IN " } else { " IN " }),
            SubqueryKind::Quantified(comparison, quantifier) => {
                self.push(&format!(
                    " {} {} ",
                    comparison.symbol(),
                    if quantifier == Quantifier::Any { "ANY" } else { "ALL" }
                ));
            }
        }
        self.push(&format!("({body})"));
        if args.is_empty() { Precedence::Atom } else { Precedence::Comparison }
    }
}

impl Expr {
    /// What its text calls one of its columns.
    pub fn name_for(&self, column: &Column) -> String {
        match namesakes(self.columns()).get(column) {
            Some(number) => format!("{column}#{number}"),
            None => column.to_string(),
        }
    }

    /// The fields of a record with their names, but for those that a `t.*` among them covers.
    pub fn listed_fields(&self) -> impl Iterator<Item = (&crate::catalog::Name, &Expr)> {
        let names = if let Op::Record(record) = self.op() { record.names.as_slice() } else { &[] };
        let is_mentioned =
            |field: &Expr| field.as_column().is_some_and(|column| matches!(column.kind, super::ColumnKind::Mentioned));
        let has_star = self.args().iter().any(|field| field.as_column().is_some_and(super::Column::is_rest));
        names.iter().zip(self.args()).filter(move |(_, field)| !(has_star && is_mentioned(field)))
    }
}

/// A subquery expression around the given SQL. `negated` spells NOT IN.
pub fn print_subquery(expr: &Expr, kind: SubqueryKind, negated: bool, body: &str, spelling: &mut Spelling) -> Printed {
    let mut text = String::new();
    let precedence =
        Printer { text: &mut text, writing: &mut written(spelling) }.subquery(kind, expr.args(), negated, body);
    Printed { text, precedence }
}
