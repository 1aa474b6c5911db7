//! The operators of a plan. Each names the columns it uses, so an input may carry more than are needed.

use std::rc::Rc;
use std::sync::Arc;

use super::column::fresh_id;
use super::{Column, Conjunct, Expr, Literal};
use crate::catalog::{Name, Table};
use crate::dialect::{Function, Role};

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JoinKind {
    Inner,
    Left,
    Right,
    Full,
    Semi,
    Anti,
    /// Every left row once, with a column that says whether it has a match.
    Mark,
    /// A left join in which a second match is an error.
    Single,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    pub const BOTH: [Side; 2] = [Side::Left, Side::Right];

    pub fn other(self) -> Side {
        if self == Side::Left { Side::Right } else { Side::Left }
    }

    pub fn name(self) -> &'static str {
        if self == Side::Left { "left" } else { "right" }
    }
}

impl JoinKind {
    /// Whether rows of this side can come out without having a match.
    pub fn preserves(self, side: Side) -> bool {
        match self {
            Self::Inner | Self::Semi => false,
            Self::Left | Self::Anti | Self::Mark | Self::Single => side == Side::Left,
            Self::Right => side == Side::Right,
            Self::Full => true,
        }
    }

    /// Whether the join can fill this side's columns with NULLs.
    pub fn pads(self, side: Side) -> bool {
        self.outputs(side) && self.preserves(side.other())
    }

    /// Whether this side's columns come out of the join.
    pub fn outputs(self, side: Side) -> bool {
        side == Side::Left || !matches!(self, Self::Semi | Self::Anti | Self::Mark)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Inner => "inner",
            Self::Left => "left",
            Self::Right => "right",
            Self::Full => "full",
            Self::Semi => "semi",
            Self::Anti => "anti",
            Self::Mark => "mark",
            Self::Single => "single",
        }
    }
}

/// Who asked for a join.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JoinSource {
    /// A comma in FROM.
    Comma,
    /// The JOIN keyword.
    Written,
    /// A rule, in place of this subquery.
    Subquery { number: usize, kind: super::SubqueryKind },
    /// A rule, for its own construction.
    Made,
}

#[derive(Clone, Debug)]
pub struct Join {
    pub kind: JoinKind,
    pub on: Vec<Conjunct>,
    /// Comparisons of a null-aware anti or mark join, for which unknown is not the same as false.
    pub null_aware: Vec<Conjunct>,
    pub mark: Option<Column>,
    pub source: JoinSource,
    /// Conditions already inferred for an input. They are not inferred again, however they are reworded below.
    pub inferred: Rc<Vec<Expr>>,
}

impl Join {
    pub fn new(kind: JoinKind, on: Vec<Conjunct>, source: JoinSource) -> Self {
        Self { kind, on, null_aware: Vec::new(), mark: None, source, inferred: Rc::default() }
    }

    pub fn is_cross(&self) -> bool {
        self.kind == JoinKind::Inner && self.on.is_empty()
    }

    /// "cross" for an inner join with no condition, else the kind.
    pub fn kind_name(&self) -> &'static str {
        if self.is_cross() { "cross" } else { self.kind.name() }
    }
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

#[derive(Clone, Debug, PartialEq)]
pub struct SortKey {
    pub expr: Expr,
    pub descending: bool,
    /// Absent when the query does not say.
    pub nulls_first: Option<bool>,
    /// What the dialect does then. Absent where the standard leaves it open.
    pub nulls_first_by_default: Option<bool>,
}

impl SortKey {
    pub fn puts_nulls_first(&self) -> Option<bool> {
        self.nulls_first.or(self.nulls_first_by_default)
    }
}

#[derive(Clone, Debug)]
pub struct WindowCall {
    pub column: Column,
    pub function: Expr,
    pub partition: Vec<Expr>,
    pub order: Vec<SortKey>,
    pub frame: Option<Frame>,
    pub span: Option<crate::source::Span>,
}

/// The rows of its partition that a window function sees.
#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    /// As written, such as `ROWS 3 PRECEDING`.
    pub text: Rc<str>,
    /// It ends a number of rows from the current one, so it can hold some of the rows that tie and not others.
    pub splits_ties: bool,
    /// It can hold rows that come after the current one and do not tie with it.
    pub reaches_ahead: bool,
}

impl WindowCall {
    pub fn new(column: Column, function: Expr, partition: Vec<Expr>, order: Vec<SortKey>) -> Self {
        Self { column, function, partition, order, frame: None, span: None }
    }

    /// Whether its value can depend on rows that come later in the order. `None` for a function that we do not know.
    pub fn looks_ahead(&self) -> Option<bool> {
        let function = self.function.function()?;
        match function.role() {
            Some(Role::RowNumber | Role::Rank | Role::DenseRank) => Some(false),
            Some(Role::Lead) => Some(true),
            Some(Role::Lag) => self.function.args().get(1).map_or(Some(1), Expr::as_integer).map(|back| back < 0),
            _ if function.is_aggregate() => Some(self.frame.as_ref().is_some_and(|frame| frame.reaches_ahead)),
            _ => None,
        }
    }

    /// Whether its value can depend on the order of rows that tie.
    pub fn depends_on_ties(&self) -> bool {
        self.frame.as_ref().is_some_and(|frame| frame.splits_ties)
            || self.function.function().is_some_and(Function::depends_on_row_order)
    }
}

/// Keeps the first row, in `order`, of each set of rows with the same keys.
#[derive(Clone, Debug)]
pub struct DistinctOn {
    pub keys: Vec<Expr>,
    pub order: Vec<SortKey>,
}

#[derive(Clone, Debug)]
pub struct Limit {
    pub count: Option<Expr>,
    pub offset: Option<Expr>,
}

impl Limit {
    /// LIMIT NULL and OFFSET 0 are as good as none.
    pub fn removes_no_row(&self) -> bool {
        let is_null = |value: &Expr| value.as_literal() == Some(&Literal::Null);
        self.count.as_ref().is_none_or(is_null)
            && self.offset.as_ref().is_none_or(|offset| is_null(offset) || offset.as_integer() == Some(0))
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

/// Which CTEs an engine writes out where they are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CteInlining {
    Always,
    /// Or if it is NOT MATERIALIZED.
    IfReadOnce,
    /// Or if it only selects, joins and filters.
    IfReadOnceOrSimple,
}

/// Why a CTE is computed once and not inlined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharing {
    Recursive,
    Materialized,
    Volatile,
    /// The engine inlines no such CTE that is read more than once.
    ReadTwice,
    /// Inlining it would make hundreds of scans.
    Large,
    /// Decorrelation reads it twice, and two runs could give different rows.
    Unrepeatable,
}

#[derive(Clone, Debug)]
pub struct Cte {
    pub id: MentionId,
    pub name: Name,
    pub sharing: Sharing,
}

#[derive(Clone, Debug)]
pub struct With {
    pub cte: Cte,
    /// The columns of the first input that each `CteRef` reads, in order.
    pub columns: Vec<Column>,
    /// What its readers' filters imply has been put inside it.
    pub has_readers_filters: bool,
}

impl With {
    pub fn new(cte: Cte, columns: Vec<Column>) -> Self {
        Self { cte, columns, has_readers_filters: false }
    }
}

#[derive(Clone, Debug)]
pub struct CteRef {
    pub cte: Cte,
    pub alias: Name,
    pub columns: Vec<Column>,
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
