//! What one level of a query has in scope.

use sqlparser::ast;

use crate::catalog::Name;
use crate::plan::{Column, ColumnKind, Expr, Item, WindowCall};

/// Something in FROM that a name can refer to.
#[derive(Clone)]
pub struct Field {
    pub table: Option<Name>,
    pub name: Name,
    pub expr: Expr,
    /// USING has merged it with another column, so that only `table.name` reaches it.
    pub merged: bool,
}

impl Field {
    pub fn of(table: Option<&Name>, columns: &[Column]) -> Vec<Field> {
        columns
            .iter()
            .map(|column| Field {
                table: table.cloned(),
                name: column.name.clone(),
                expr: column.into(),
                merged: false,
            })
            .collect()
    }

    /// For the rest of an undeclared table, that table's path.
    pub fn open_table(&self) -> Option<&[Name]> {
        match &self.expr.as_column()?.kind {
            ColumnKind::Rest(path) => Some(path),
            _ => None,
        }
    }
}

/// When a name may mean an alias from the select list.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum AliasUse {
    /// Only if no table could have such a column, as in WHERE.
    #[default]
    LastResort,
    /// Unless a table is known to have such a column, as in GROUP BY.
    AfterColumns,
    /// As in HAVING and ORDER BY: the alias of an aggregate even comes before a column.
    AfterGrouping,
}

/// One level of query.
#[derive(Default)]
pub struct Scope {
    pub fields: Vec<Field>,
    pub aliases: Vec<(Name, Expr)>,
    pub alias_use: AliasUse,
    pub aggregates: Vec<Item>,
    pub windows: Vec<WindowCall>,
    pub named_windows: Vec<ast::NamedWindowDefinition>,
    /// The parameters of the lambdas being bound.
    pub lambda_parameters: Vec<Name>,
    pub inside_aggregate: bool,
}

impl Scope {
    pub fn over(fields: Vec<Field>) -> Self {
        Self { fields, ..Self::default() }
    }

    pub fn owns(&self, column: &Column) -> bool {
        self.fields.iter().any(|field| field.expr.as_column() == Some(column))
    }

    /// The first aggregate or window function of this level that `expr` reads.
    pub fn computed_in(&self, expr: &Expr) -> Option<&Column> {
        let computed =
            self.aggregates.iter().map(|item| &item.column).chain(self.windows.iter().map(|call| &call.column));
        computed.into_iter().find(|column| expr.columns().contains(column))
    }

    pub fn alias(&self, name: &Name) -> Option<&Expr> {
        let found = self.aliases.iter().find(|(alias, _)| alias == name).map(|(_, expr)| expr);
        found.filter(|expr| !self.inside_aggregate || self.computed_in(expr).is_none())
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
