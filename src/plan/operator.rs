//! The operators of a plan. Each names the columns it uses, so an input may carry more than are needed.

mod cte;
mod join;
mod order;

use std::rc::Rc;
use std::sync::Arc;

use super::column::fresh_id;
use super::{Column, Conjunct, Expr};
use crate::catalog::{Name, Table};

pub use cte::*;
pub use join::*;
pub use order::*;

#[derive(Clone, Debug)]
pub enum Operator {
    Scan(Scan),
    Filter(Vec<Conjunct>),
    Project(Project),
    Join(Join),
    Aggregate(Aggregate),
    /// Adds one column for each call.
    Window(Vec<WindowCall>),
    /// Adds a column that is different for each row, and means nothing else.
    RowId(Column),
    DistinctOn(DistinctOn),
    Sort(Vec<SortKey>),
    Limit(Limit),
    SetOperation(SetOperation),
    /// Literal rows. With none, it is the empty relation.
    Values(Values),
    /// Computes its first input once, for the `CteRef`s in its second.
    With(With),
    CteRef(CteRef),
    Unnest(Unnest),
    AsOf(AsOf),
    Opaque(Opaque),
}

impl Operator {
    /// Whether it works on the groups of rows that share some keys.
    pub fn is_grouping(&self) -> bool {
        matches!(self, Self::Aggregate(_) | Self::Window(_) | Self::DistinctOn(_))
    }
}

/// A column and the expression that gives its value.
#[derive(Clone, Debug)]
pub struct Item {
    pub column: Column,
    pub expr: Expr,
}

impl Item {
    pub fn new(column: Column, expr: Expr) -> Self {
        Self { column, expr }
    }

    /// A column passed on as it is.
    pub fn pass(column: &Column) -> Self {
        Self::new(column.clone(), column.into())
    }

    /// A column as it is, or any other expression under a new column.
    pub fn of(expr: &Expr) -> Self {
        Self::new(expr.as_column().cloned().unwrap_or_else(|| expr.new_column()), expr.clone())
    }

    pub fn passes(&self) -> bool {
        self.expr.as_column() == Some(&self.column)
    }
}

/// Identifies one mention of a table or CTE through all rewrites.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MentionId(u64);

impl MentionId {
    pub fn fresh() -> Self {
        Self(fresh_id())
    }
}

#[derive(Clone, Debug)]
pub struct Scan {
    pub id: MentionId,
    pub table: Arc<Table>,
    /// The table's name as this mention writes it.
    pub path: Rc<[Name]>,
    pub alias: Name,
    /// The columns read, each with its position in the table.
    pub columns: Rc<[(usize, Column)]>,
    pub pruned: bool,
    pub filters: Vec<Conjunct>,
    /// Columns that a join's other side filters at run time, each with the key that supplies the values.
    pub dynamic_filters: Vec<(Column, Expr)>,
}

impl Scan {
    pub fn position(&self, column: &Column) -> Option<usize> {
        self.columns.iter().find(|(_, own)| own == column).map(|&(position, _)| position)
    }
}

/// The derived table, CTE or view whose columns an operator defines.
#[derive(Clone, Debug)]
pub struct Boundary {
    pub alias: Name,
    /// "CTE" or "view" and its name. A derived table has only its alias.
    pub definition: Option<(&'static str, Name)>,
}

#[derive(Clone, Debug)]
pub struct Project {
    pub items: Vec<Item>,
    pub boundary: Option<Rc<Boundary>>,
}

#[derive(Clone, Debug)]
pub struct Aggregate {
    pub keys: Vec<Item>,
    /// ROLLUP, CUBE and GROUPING SETS, as positions in `keys`.
    pub sets: Option<Vec<Vec<usize>>>,
    pub calls: Vec<Item>,
    /// It stands for DISTINCT.
    pub distinct: bool,
}

impl Aggregate {
    pub fn new(keys: Vec<Item>, calls: Vec<Item>) -> Self {
        Self { keys, sets: None, calls, distinct: false }
    }

    /// Whether it returns a row even when its input has none.
    pub fn has_empty_set(&self) -> bool {
        self.sets.as_ref().map_or(self.keys.is_empty(), |sets| sets.iter().any(Vec::is_empty))
    }

    /// Whether it always returns exactly one row.
    pub fn is_global(&self) -> bool {
        self.keys.is_empty() && self.sets.is_none()
    }

    /// The keys that are in every grouping set, and so never replaced by NULL.
    pub fn keys_in_every_set(&self) -> impl Iterator<Item = &Item> {
        let in_all = |position: &usize| self.sets.iter().flatten().all(|set| set.contains(position));
        (0..self.keys.len()).filter(in_all).map(|position| &self.keys[position])
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SetKind {
    Union,
    Intersect,
    Except,
}

#[derive(Clone, Debug)]
pub struct SetOperation {
    pub kind: SetKind,
    pub all: bool,
    pub columns: Vec<Column>,
    /// For each input, its columns in the order of `columns`.
    pub branches: Rc<Vec<Vec<Column>>>,
    /// BY NAME pairs even the columns that we cannot name.
    pub by_name: bool,
    pub boundary: Option<Rc<Boundary>>,
}

impl SetOperation {
    /// False when a branch selects `*` from an undeclared table, so that no one knows which columns pair up.
    pub fn is_paired(&self) -> bool {
        self.by_name || !self.branches.iter().flatten().any(Column::is_rest)
    }

    /// Whether it looks for equal rows, as all but UNION ALL do.
    pub fn compares_rows(&self) -> bool {
        !(self.all && self.kind == SetKind::Union)
    }

    pub fn keyword(&self) -> String {
        let kind = match self.kind {
            SetKind::Union => "UNION",
            SetKind::Intersect => "INTERSECT",
            SetKind::Except => "EXCEPT",
        };
        format!("{kind}{}", if self.all { " ALL" } else { "" })
    }
}

#[derive(Clone, Debug)]
pub struct Values {
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<Expr>>,
}

impl Values {
    pub fn new(columns: Vec<Column>, rows: Vec<Vec<Expr>>) -> Self {
        Self { columns, rows }
    }
}

/// Turns a value into rows, as UNNEST, LATERAL VIEW and FLATTEN do. It has no input: a join runs it for each row.
#[derive(Clone, Debug)]
pub struct Unnest {
    pub call: Expr,
    pub alias: Name,
    pub columns: Vec<Column>,
    /// The query lists the columns' names after the alias.
    pub lists_names: bool,
    /// If the last column is each row's position: the position of the first.
    pub first_position: Option<u8>,
}

/// Joins each left row to at most one right row: the nearest in time of those that match.
#[derive(Clone, Debug)]
pub struct AsOf {
    /// The inequality that says what is near, then the other conditions.
    pub on: Vec<Conjunct>,
    /// A left row with no match comes out with NULLs.
    pub keeps_unmatched: bool,
}

/// Something that we do not model. No condition passes it.
#[derive(Clone, Debug)]
pub struct Opaque {
    /// Such as "PIVOT".
    pub what: Rc<str>,
    pub form: OpaqueForm,
    pub alias: Name,
    pub columns: Vec<Column>,
    /// For each input, the columns it hands over.
    pub reads: Vec<Vec<Column>>,
    /// Whether two runs can give different rows.
    pub volatile: bool,
}

/// How an opaque operator is written as SQL.
#[derive(Clone, Debug)]
pub enum OpaqueForm {
    /// A table function, and the column names given with its alias.
    Function(Expr, Vec<Name>),
    /// Text that follows its one input, such as `TABLESAMPLE (10 PERCENT)`.
    Suffix(Rc<str>),
    /// A join of two inputs with this keyword, such as `NATURAL JOIN`.
    Infix(Rc<str>),
    /// A template's macro that could not be expanded.
    Macro,
    /// It cannot be written apart from the query that it came in.
    Unwritable,
}
