//! What a query's text says about the values of its columns. It steers the making of rows, and decides no verdict.

use rustc_hash::FxHashMap;

use super::term::literal_value;
use super::values::moved;
use crate::catalog::{Family, Type, Value};
use crate::dialect::Role;
use crate::plan::*;
use crate::sql::parameter_value;

/// Columns that are compared with each other, and the literals that they are compared with.
#[derive(Clone, Default)]
pub struct Group {
    /// Values that pass a condition.
    pub passing: Vec<Value>,
    /// Values at and around the literals.
    pub near: Vec<Value>,
    /// The types that the columns are declared with or used as.
    pub types: Vec<Type>,
    /// Two of its columns are compared.
    pub is_joined: bool,
    /// One of its columns is rounded, which would be idle for an integer.
    is_rounded: bool,
}

/// Not a float, which PostgreSQL cannot round to so many places.
const ROUNDED: Type = Type::Decimal { precision: 15, scale: 3 };

/// Functions whose first operand is text, and whose result depends on its length, its spaces or its case.
const TEXT_FUNCTIONS: [&str; 13] = [
    "lower",
    "upper",
    "substring",
    "substr",
    "trim",
    "ltrim",
    "rtrim",
    "length",
    "char_length",
    "left",
    "right",
    "replace",
    "reverse",
];
const UNEVEN_TEXTS: [&str; 3] = ["aB c", " a ", "abcdefgh"];

impl Group {
    pub fn likely_type(&self) -> Type {
        let has = |family| self.types.iter().copied().filter(move |ty| ty.family() == Some(family));
        let number = has(Family::Number)
            .map(|ty| if matches!(ty, Type::Integer { .. }) { Type::INT } else { Type::Float })
            .reduce(Type::common);
        let number = if self.is_rounded { Some(ROUNDED) } else { number };
        let time = has(Family::Time).map(|ty| if ty == Type::Date { ty } else { Type::Timestamp }).reduce(Type::common);
        let text = has(Family::Text).next().map(|_| Type::Text);
        let found = time.or(number).or(text).or(has(Family::Boolean).next());
        found.unwrap_or(Type::INT)
    }
}

/// Union-find over columns.
#[derive(Default)]
pub struct Usage {
    indexes: FxHashMap<Column, usize>,
    parents: Vec<usize>,
    pub groups: Vec<Group>,
}

impl Usage {
    pub fn root(&mut self, column: &Column) -> usize {
        let mut at = *self.indexes.entry(column.clone()).or_insert(self.parents.len());
        if at == self.parents.len() {
            self.parents.push(at);
            self.groups.push(Group::default());
        }
        while self.parents[at] != at {
            self.parents[at] = self.parents[self.parents[at]];
            at = self.parents[at];
        }
        at
    }

    pub fn of(&mut self, column: &Column) -> &mut Group {
        let root = self.root(column);
        &mut self.groups[root]
    }

    pub fn unite(&mut self, first: &Column, second: &Column) {
        let kept = self.root(first);
        let merged = self.root(second);
        if kept != merged {
            self.parents[merged] = kept;
            let Group { passing, near, types, is_joined, is_rounded } = std::mem::take(&mut self.groups[merged]);
            let own = &mut self.groups[kept];
            own.passing.extend(passing);
            own.near.extend(near);
            own.types.extend(types);
            own.is_joined |= is_joined;
            own.is_rounded |= is_rounded;
        }
    }

    fn unite_lists(&mut self, first: &[Column], second: &[Column]) {
        first.iter().zip(second).for_each(|(first, second)| self.unite(first, second));
    }

    pub fn note_operator(&mut self, root: &Plan, node: &Plan) {
        node.operator().for_each_expr(|expr| expr.visit(&mut |part| self.note_expr(part)));
        node.conjuncts().for_each(|conjunct| self.note_truth(&conjunct.expr));
        let items: Vec<&Item> = match node.operator() {
            Operator::Project(project) => project.items.iter().collect(),
            Operator::Aggregate(aggregate) => aggregate.keys.iter().chain(&aggregate.calls).collect(),
            Operator::SetOperation(set) => {
                return set.branches.iter().for_each(|branch| self.unite_lists(&set.columns, branch));
            }
            Operator::With(with) => {
                for reader in root.nodes() {
                    if let Operator::CteRef(reference) = reader.operator()
                        && reference.cte.id == with.cte.id
                    {
                        self.unite_lists(&with.columns, &reference.columns);
                    }
                }
                return;
            }
            _ => return,
        };
        items
            .iter()
            .for_each(|item| carrier(&item.expr).into_iter().for_each(|source| self.unite(source, &item.column)));
    }

    /// A column that stands as a condition by itself is Boolean.
    fn note_truth(&mut self, condition: &Expr) {
        match condition.op() {
            Op::Column(column) => self.of(column).types.push(Type::Boolean),
            Op::And | Op::Or | Op::Not => condition.args().iter().for_each(|term| self.note_truth(term)),
            _ => {}
        }
    }

    pub fn note_expr(&mut self, expr: &Expr) {
        let used_as = match (expr.op(), expr.op().function_name()) {
            (Op::Like { .. } | Op::Concat, _) => Some(Type::Text),
            (_, Some(name)) if TEXT_FUNCTIONS.contains(&name) => Some(Type::Text),
            (_, Some("year" | "month" | "day" | "quarter" | "extract")) => Some(Type::Date),
            (_, Some("date" | "hour")) => Some(Type::Timestamp),
            (_, Some("sum" | "avg")) => Some(Type::INT),
            (Op::Cast { .. }, _) if expr.ty().family() == Some(Family::Time) => Some(Type::Timestamp),
            (Op::Arithmetic(_), _) if expr.args().iter().any(|arg| arg.ty() == Type::Interval) => Some(Type::Date),
            _ => None,
        };
        if let Some((column, ty)) = expr.args().first().and_then(Expr::as_column).zip(used_as) {
            self.of(column).types.push(ty);
        }
        self.note_reshaping(expr);
        if let (Some("date_trunc" | "date_part"), [_, time]) = (expr.op().function_name(), expr.args())
            && let Some(column) = time.as_column()
        {
            self.of(column).types.push(Type::Timestamp);
        }
        if matches!(expr.op(), Op::Arithmetic(Arithmetic::Multiply | Arithmetic::Divide)) {
            expr.args().iter().filter_map(Expr::as_column).for_each(|column| self.of(column).types.push(Type::INT));
        }
        match expr.op() {
            Op::Subquery(subquery) => {
                for (ours, theirs) in expr.args().iter().zip(&subquery.columns) {
                    self.note_comparison(ours, Comparison::Equal, &theirs.into());
                }
            }
            Op::Compare(comparison) => self.note_comparison(&expr.args()[0], *comparison, &expr.args()[1]),
            Op::Same { .. } | Op::In { .. } | Op::Between { .. } => {
                expr.args()[1..]
                    .iter()
                    .take(50)
                    .for_each(|other| self.note_comparison(&expr.args()[0], Comparison::Equal, other));
            }
            Op::Like { .. } => {
                if let (Some(column), Some(Literal::Text(pattern))) =
                    (carrier(&expr.args()[0]), expr.args()[1].as_literal())
                {
                    let own = self.of(column);
                    let text = pattern.replace('_', "x");
                    own.passing.push(Value::Text(text.replace('%', "")));
                    own.near.push(Value::Text(text.rsplit('%').collect()));
                }
            }
            _ => {}
        }
    }

    /// Plain values such as 1 and 'a' come out of rounding and cutting as they went in, so others are needed.
    fn note_reshaping(&mut self, expr: &Expr) {
        let Some(column) = expr.args().first().and_then(carrier) else { return };
        if expr.has_role(Role::Round) {
            let own = self.of(column);
            own.is_rounded = true;
            if !matches!(column.ty, Type::Integer { .. }) {
                own.near.extend([1.375, 2.625, -1.375].map(Value::Real));
            }
        } else if expr.op().function_name().is_some_and(|name| TEXT_FUNCTIONS.contains(&name))
            && matches!(column.ty.family(), None | Some(Family::Text))
        {
            self.of(column).near.extend(UNEVEN_TEXTS.map(|text| Value::Text(text.into())));
        }
    }

    fn note_comparison(&mut self, left: &Expr, comparison: Comparison, right: &Expr) {
        let (value, comparison, other) =
            if left.columns().is_empty() { (right, comparison.mirrored(), left) } else { (left, comparison, right) };
        let is_year = value.op().function_name().is_some_and(|name| name == "year" || name == "extract");
        let Some(column) = carrier(if is_year { value.args().first().unwrap_or(value) } else { value }) else { return };
        if let Some(other) = carrier(other) {
            self.unite(column, other);
            self.of(column).is_joined = true;
        }
        if !other.columns().is_empty() {
            return;
        }
        let (literal, ty) =
            match other.find(&|part| matches!(part.op(), Op::Literal(_) | Op::Parameter(_))).map(Expr::op) {
                Some(Op::Literal(Literal::Null)) | None => return,
                Some(Op::Literal(literal)) => (literal_value(literal), other.ty()),
                Some(Op::Parameter(name)) => (parameter_value(name), Type::Unknown),
                Some(_) => return,
            };
        let literal = if is_year { Value::Text(format!("{literal}-06-01")) } else { literal };
        let own = self.of(column);
        if value.as_column().is_some() {
            own.types.push(match literal.as_time() {
                Some(time) if ty == Type::Timestamp || time.time() != chrono::NaiveTime::MIN => Type::Timestamp,
                Some(_) => Type::Date,
                None => ty,
            });
        }
        let [below, above] = [-1, 1].map(|step| moved(&literal, step));
        own.near.extend([below.clone(), literal.clone(), above.clone()]);
        if let Value::Text(text) = &literal
            && (value.has_role(Role::Lower) || value.has_role(Role::Upper))
        {
            own.near.push(Value::Text(in_mixed_case(text)));
        }
        own.passing.push(match comparison {
            Comparison::Less => below,
            Comparison::Greater | Comparison::NotEqual => above,
            _ => literal,
        });
    }
}

/// `sMiTh`, which no list of the usual spellings has.
fn in_mixed_case(text: &str) -> String {
    let recased = |(at, letter): (usize, char)| {
        if at % 2 == 0 { letter.to_ascii_lowercase() } else { letter.to_ascii_uppercase() }
    };
    text.chars().enumerate().map(recased).collect()
}

/// The one column whose values an expression's values are like.
fn carrier(expr: &Expr) -> Option<&Column> {
    let keeps_kind = match expr.op() {
        Op::Column(column) => return Some(column),
        Op::Subquery(subquery) if subquery.kind == SubqueryKind::Scalar => return subquery.columns.first(),
        Op::Arithmetic(_) | Op::Negate | Op::Cast { .. } => true,
        op => op.function_name().is_some_and(|name| {
            ["min", "max", "sum", "avg", "abs", "coalesce", "nullif", "lower", "upper", "trim", "substring", "substr"]
                .contains(&name)
        }),
    };
    if keeps_kind { expr.args().iter().find_map(carrier) } else { None }
}
