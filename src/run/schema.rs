//! The tables that a query reads, and what its text says about their values.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Row;
use crate::catalog::{Family, Name, Table, Type, Value};
use crate::plan::*;
use crate::sql::{REST_COLUMN, embedded_name};

/// The rows of each of a schema's tables.
pub type Dataset = Vec<Vec<Row>>;

pub struct Schema {
    pub tables: Vec<UsedTable>,
    /// For each group of columns that are compared with each other, the literals that they are compared with.
    pub literals: Vec<Literals>,
}

/// A table, cut down to the columns that the query reads.
pub struct UsedTable {
    pub table: Arc<Table>,
    pub columns: Vec<UsedColumn>,
}

pub struct UsedColumn {
    pub position: usize,
    pub name: Name,
    /// Declared, or else inferred from use.
    pub ty: Type,
    pub not_null: bool,
    /// An index into the schema's literals.
    pub group: usize,
}

#[derive(Clone, Default)]
pub struct Literals {
    /// Values that pass a condition.
    pub passing: Vec<Value>,
    /// Values at and around the literals.
    pub near: Vec<Value>,
    /// The types that the columns are declared with or used as.
    pub types: Vec<Type>,
    /// Two of its columns are compared.
    pub is_joined: bool,
}

impl UsedTable {
    /// The names of the unread columns too, since a step may pass them along before they are pruned.
    pub fn all_names(&self) -> Vec<Name> {
        let mut names: Vec<Name> = self.table.columns.iter().map(|column| column.name.clone()).collect();
        if !self.table.declared
            && let Some(rest) = names.last_mut()
        {
            *rest = Name::new(REST_COLUMN);
        }
        names
    }

    /// Whether the row can be added without breaking NOT NULL or a key.
    pub fn admits(&self, rows: &[Row], row: &Row) -> bool {
        let place = |position: &usize| self.columns.iter().position(|column| column.position == *position);
        let mut keys = self.table.keys.iter().filter_map(|key| key.iter().map(place).collect::<Option<Vec<usize>>>());
        let repeats =
            |key: Vec<usize>| rows.iter().any(|old| key.iter().all(|&at| old[at] == row[at] && row[at] != Value::Null));
        self.columns.iter().zip(row).all(|(column, value)| !column.not_null || *value != Value::Null)
            && !keys.any(repeats)
    }
}

/// With its position in its table.
type PlacedColumn = (usize, Column);

impl Schema {
    pub fn of(query: &Query) -> Schema {
        let mut groups = Groups::default();
        let mut read = query.columns.clone();
        for node in query.plan.nodes() {
            node.for_each_column_read(|column| read.push(column.clone()));
            read.extend(node.subqueries().iter().flat_map(|subquery| subquery.columns.iter().cloned()));
            groups.note_operator(&query.plan, node);
        }
        let read: ColumnSet = read.into_iter().collect();
        // The first column met stands for all mentions of that column of that table.
        let mut stored: Vec<(Arc<Table>, Vec<PlacedColumn>)> = Vec::new();
        for scan in query.plan.scans() {
            let known = stored.iter().position(|(table, _)| embedded_name(table) == embedded_name(&scan.table));
            let at = known.unwrap_or_else(|| {
                stored.push((Arc::clone(&scan.table), Vec::new()));
                stored.len() - 1
            });
            for (position, column) in scan.columns.iter().filter(|(_, column)| read.contains(column)) {
                match stored[at].1.iter().find(|(own, _)| own == position) {
                    Some((_, first)) => groups.unite(first, column),
                    None => stored[at].1.push((*position, column.clone())),
                }
                groups.of(column).types.extend(Some(column.ty).filter(|ty| *ty != Type::Unknown));
            }
        }
        let tables = stored.into_iter().map(|(table, mut columns)| {
            columns.sort_by_key(|(position, _)| *position);
            let used = |(position, column): (usize, Column)| {
                let definition = &table.columns[position];
                let name = if column.is_rest() { Name::new(REST_COLUMN) } else { definition.name.clone() };
                let ty = if column.ty == Type::Unknown { groups.of(&column).likely_type() } else { column.ty };
                UsedColumn { position, name, ty, not_null: definition.not_null, group: groups.root(&column) }
            };
            UsedTable { columns: columns.into_iter().map(used).collect(), table }
        });
        Schema { tables: tables.collect(), literals: groups.literals }
    }
}

impl Literals {
    fn likely_type(&self) -> Type {
        let has = |family| self.types.iter().copied().filter(move |ty| ty.family() == Some(family));
        let number = has(Family::Number)
            .map(|ty| if matches!(ty, Type::Integer { .. }) { Type::INT } else { Type::Float })
            .reduce(Type::common);
        let found = has(Family::Time).next().or(number).or(has(Family::Text).next()).or(has(Family::Boolean).next());
        found.unwrap_or(Type::INT)
    }
}

/// Union-find over columns.
#[derive(Default)]
struct Groups {
    indexes: FxHashMap<Column, usize>,
    parents: Vec<usize>,
    literals: Vec<Literals>,
}

impl Groups {
    fn root(&mut self, column: &Column) -> usize {
        let mut at = *self.indexes.entry(column.clone()).or_insert(self.parents.len());
        if at == self.parents.len() {
            self.parents.push(at);
            self.literals.push(Literals::default());
        }
        while self.parents[at] != at {
            self.parents[at] = self.parents[self.parents[at]];
            at = self.parents[at];
        }
        at
    }

    fn of(&mut self, column: &Column) -> &mut Literals {
        let root = self.root(column);
        &mut self.literals[root]
    }

    fn unite(&mut self, first: &Column, second: &Column) {
        let kept = self.root(first);
        let merged = self.root(second);
        if kept != merged {
            self.parents[merged] = kept;
            let Literals { passing, near, types, is_joined } = std::mem::take(&mut self.literals[merged]);
            let own = &mut self.literals[kept];
            own.passing.extend(passing);
            own.near.extend(near);
            own.types.extend(types);
            own.is_joined |= is_joined;
        }
    }

    fn unite_lists(&mut self, first: &[Column], second: &[Column]) {
        first.iter().zip(second).for_each(|(first, second)| self.unite(first, second));
    }

    fn note_operator(&mut self, root: &Plan, node: &Plan) {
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

    fn note_expr(&mut self, expr: &Expr) {
        let used_as = match (expr.op(), expr.op().function_name()) {
            (Op::Like { .. } | Op::Concat, _)
            | (_, Some("lower" | "upper" | "substring" | "substr" | "trim" | "length")) => Some(Type::Text),
            (_, Some("year" | "month" | "day" | "quarter" | "extract" | "date")) => Some(Type::Date),
            (_, Some("sum" | "avg")) => Some(Type::INT),
            (Op::Cast { .. }, _) => Some(expr.ty()).filter(|ty| ty.family() == Some(Family::Time)),
            (Op::Arithmetic(_), _) => expr.args().iter().any(|arg| arg.ty() == Type::Interval).then_some(Type::Date),
            _ => None,
        };
        if let Some((column, ty)) = expr.args().first().and_then(Expr::as_column).zip(used_as) {
            self.of(column).types.push(ty);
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
                    self.of(column).passing.push(Value::Text(pattern.replace('%', "").replace('_', "x")));
                }
            }
            _ => {}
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
        let literal = other.find(&|part| part.as_literal().is_some());
        let Some((literal, ty)) = literal.and_then(|literal| Some((literal_value(literal.as_literal()?)?, other.ty())))
        else {
            return;
        };
        let literal = if is_year { Value::Text(format!("{literal}-06-01")) } else { literal };
        let own = self.of(column);
        if value.as_column().is_some() {
            own.types.push(if literal.as_time().is_some() { Type::Date } else { ty });
        }
        let [below, above] = [-1, 1].map(|step| neighbour(&literal, step));
        own.near.extend([below.clone(), literal.clone(), above.clone()]);
        own.passing.push(match comparison {
            Comparison::Less => below,
            Comparison::Greater | Comparison::NotEqual => above,
            _ => literal,
        });
    }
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

fn literal_value(literal: &Literal) -> Option<Value> {
    match literal {
        Literal::Null => None,
        Literal::Boolean(value) => Some(Value::Integer(i64::from(*value))),
        Literal::Number(digits) => Value::number(digits),
        Literal::Text(text) | Literal::Typed(_, text) => Some(Value::Text(text.to_string())),
    }
}

fn neighbour(value: &Value, step: i64) -> Value {
    let day = value.as_time().and_then(|time| time.checked_add_signed(chrono::TimeDelta::days(step)));
    match value {
        Value::Integer(number) => Value::Integer(number.saturating_add(step)),
        Value::Real(number) => Value::Real(number + step as f64),
        Value::Text(text) if day.is_none() && step > 0 => Value::Text(format!("{text}z")),
        Value::Text(text) if day.is_none() => {
            Value::Text(text.chars().take(text.chars().count().saturating_sub(1)).collect())
        }
        _ => day.map_or(Value::Null, Value::time),
    }
}
