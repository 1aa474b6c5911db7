//! What one level of a query has in scope.

use std::rc::Rc;
use std::sync::Arc;

use sqlparser::ast;

use super::additions::Mention;
use super::shared::Shared;
use crate::catalog::{Name, Table};
use crate::dialect::AliasUse;
use crate::plan::{Column, ColumnKind, Expr, Item, WindowCall};

/// One entry of FROM, as a name can refer to it. Its fields share one, by which two of one name are told apart.
pub struct Owner {
    pub name: Name,
    /// What stands before the name of a table that has no alias, as in `shop.orders`.
    pub schema: Vec<Name>,
    pub is_alias: bool,
    pub kind: OwnerKind,
    pub mention: Mention,
}

pub enum OwnerKind {
    Declared(Arc<Table>),
    /// `UNNEST(items) AS item`, whose name is also that of its one column. That column may be a struct.
    Element,
    Other,
}

impl Owner {
    pub fn named(name: &Name) -> Owner {
        Owner {
            name: name.clone(),
            schema: Vec::new(),
            is_alias: true,
            kind: OwnerKind::Other,
            mention: Mention::default(),
        }
    }
}

/// How a field can be reached.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Always,
    /// Only as `table.name` or by `table.*`, as when USING has merged it with another.
    Qualified,
    /// By its name, but by no `*`.
    Named,
    /// It is the table's whole row, reached by the table's name.
    WholeRow,
}

/// Something in FROM that a name can refer to.
#[derive(Clone)]
pub struct Field {
    pub owner: Option<Rc<Owner>>,
    pub name: Name,
    pub expr: Expr,
    pub reach: Reach,
    /// An outer join may have put NULL there.
    pub is_padded: bool,
}

impl Field {
    pub fn new(owner: Option<Rc<Owner>>, name: Name, expr: Expr) -> Field {
        Field { owner, name, expr, reach: Reach::Always, is_padded: false }
    }

    pub fn of(table: Option<&Name>, columns: &[Column]) -> Vec<Field> {
        Field::owned_by(table.map(Owner::named), columns)
    }

    pub fn owned_by(owner: Option<Owner>, columns: &[Column]) -> Vec<Field> {
        let owner = owner.map(Rc::new);
        columns.iter().map(|column| Field::new(owner.clone(), column.name.clone(), column.into())).collect()
    }

    pub fn table(&self) -> Option<&Name> {
        self.owner.as_ref().map(|owner| &owner.name)
    }

    pub fn schema(&self) -> &[Name] {
        self.owner.as_ref().map_or(&[], |owner| &owner.schema)
    }

    pub fn is_of(&self, owner: &Rc<Owner>) -> bool {
        self.owner.as_ref().is_some_and(|own| Rc::ptr_eq(own, owner))
    }

    pub fn is_element(&self) -> bool {
        self.owner.as_ref().is_some_and(|owner| matches!(owner.kind, OwnerKind::Element) && owner.name == self.name)
    }

    pub fn answers_to_bare_name(&self) -> bool {
        matches!(self.reach, Reach::Always | Reach::Named)
    }

    pub fn is_in_table_star(&self) -> bool {
        matches!(self.reach, Reach::Always | Reach::Qualified)
    }

    pub fn only_qualified(&self) -> Field {
        let reach = if self.reach == Reach::Always { Reach::Qualified } else { self.reach };
        Field { reach, ..self.clone() }
    }

    /// For the rest of an undeclared table, that table's path.
    pub fn open_table(&self) -> Option<&[Name]> {
        match &self.expr.as_column()?.kind {
            ColumnKind::Rest(path) => Some(path),
            _ => None,
        }
    }
}

/// What kind of call's arguments are being bound.
#[derive(Clone, Copy, Default)]
pub struct Arguments {
    pub are_aggregated: bool,
    /// The function is one that people hand a table's whole row.
    pub may_be_rows: bool,
}

/// Where DuckDB's `COLUMNS(...)` has got to in repeating the expression that holds it.
#[derive(Default)]
pub enum Repetition {
    #[default]
    NotAllowed,
    /// The first binding, which has met no pattern so far.
    Allowed,
    At {
        picked: Vec<Field>,
        position: usize,
    },
}

/// One level of query.
#[derive(Default)]
pub struct Scope {
    pub fields: Vec<Field>,
    /// It holds the tables before a derived table that did not say LATERAL.
    pub is_implicit: bool,
    pub aliases: Vec<(Name, Expr)>,
    pub alias_use: AliasUse,
    pub is_in_select_list: bool,
    /// The keys of GROUP BY, once they are bound.
    pub keys: Vec<Expr>,
    pub aggregates: Vec<Item>,
    pub windows: Vec<WindowCall>,
    pub shared: Shared,
    pub named_windows: Vec<ast::NamedWindowDefinition>,
    /// The parameters of the lambdas being bound.
    pub lambda_parameters: Vec<Name>,
    pub arguments: Arguments,
    pub repetition: Repetition,
}

impl Scope {
    pub fn over(fields: Vec<Field>) -> Self {
        Self { fields, ..Self::default() }
    }

    pub fn owns(&self, column: &Column) -> bool {
        self.fields.iter().any(|field| field.expr.columns().contains(column)) || self.shared.defines(column)
    }

    pub fn is_grouped(&self) -> bool {
        !self.keys.is_empty() || !self.aggregates.is_empty()
    }

    /// The first aggregate or window function of this level that `expr` reads.
    pub fn computed_in(&self, expr: &Expr) -> Option<&Column> {
        let read = self.shared.read_through(expr);
        let aggregates = self.aggregates.iter().map(|item| &item.column);
        aggregates.chain(self.windows.iter().map(|call| &call.column)).find(|column| read.contains(column))
    }

    pub fn reads_window(&self, expr: &Expr) -> bool {
        let read = self.shared.read_through(expr);
        self.windows.iter().any(|call| read.contains(&call.column))
    }

    /// The undeclared tables that a bare name could belong to, each as the field for its rest.
    pub fn open_fields(&self) -> Vec<Field> {
        self.fields
            .iter()
            .filter(|field| field.answers_to_bare_name() && field.open_table().is_some())
            .cloned()
            .collect()
    }
}

/// One entry of a select list.
pub struct Output {
    pub expr: Expr,
    pub name: Option<Name>,
    pub from_star: bool,
    /// The column that is to hold it, where an ordinary new one would not do.
    pub column: Option<Column>,
}

impl Output {
    pub fn new(expr: Expr, name: Option<Name>) -> Self {
        Self { expr, name, from_star: false, column: None }
    }
}
