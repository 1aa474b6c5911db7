//! What stands in FROM: tables, literal rows, CTEs, set operations, and what we do not model.

use rustc_hash::FxHashSet;

use super::block::{Alias, Block, SelectPart};
use super::names::{embedded_column, embedded_name, identifier, inner_name, table_path, unique};
use super::select_list::{ColumnText, Star};
use super::{Result, Unwritable, Writer, enclosed};
use crate::catalog::{Name, Type};
use crate::plan::print::Printed;
use crate::plan::*;

pub struct DefinedCte {
    name: String,
    columns: Vec<Name>,
}

fn distinct_names(columns: &[Column]) -> Vec<Name> {
    let mut taken = FxHashSet::default();
    columns.iter().map(|column| unique(&inner_name(column), &mut taken)).collect()
}

fn name_list(names: &[Name]) -> String {
    names.iter().map(identifier).collect::<Vec<_>>().join(", ")
}

impl Writer<'_> {
    /// A block over one table whose columns have these names.
    fn over(&self, from: String, alias: String, columns: &[Column], names: &[Name]) -> Block {
        let mut block = Block { from, alias: Some(Alias::Inherited(alias.clone())), ..Block::default() };
        let mut known = Vec::new();
        let mut has_star = false;
        for (column, name) in columns.iter().zip(names) {
            if column.is_rest() && !self.is_embedded() {
                has_star = true;
                block.values.insert(column.clone(), ColumnText::star(&alias));
            } else {
                known.push(name.clone());
                block.values.insert(column.clone(), ColumnText::stored(&alias, name));
            }
        }
        if has_star {
            block.stars.push(Star { alias, known });
        }
        block
    }

    fn aliased(&mut self, table: String, alias: &Name) -> (String, String) {
        let alias = self.new_alias(alias);
        (if alias == table { table } else { format!("{table} {alias}") }, alias)
    }

    pub(super) fn scan(&mut self, scan: &Scan) -> Result<Block> {
        let table = if self.is_embedded() { embedded_name(&scan.table) } else { table_path(&scan.path) };
        let (from, alias) = self.aliased(table, &scan.alias);
        let stored = |(at, column): &(usize, Column)| {
            if self.is_embedded() || column.is_rest() {
                embedded_column(&scan.table, *at)
            } else {
                scan.table.columns[*at].name.clone()
            }
        };
        let (columns, names): (Vec<Column>, Vec<Name>) =
            scan.columns.iter().map(|one| (one.1.clone(), stored(one))).unzip();
        let mut block = self.over(from, alias, &columns, &names);
        self.filter(&mut block, &scan.filters)?;
        Ok(block)
    }

    pub(super) fn literal_rows(&mut self, plan: &Plan, values: &Values) -> Result<Block> {
        if values.rows.is_empty() {
            return self.empty(&values.columns);
        } else if values.columns.is_empty() && values.rows.len() == 1 {
            return Ok(Block { clause: SelectPart::Where, ..Block::default() });
        }
        let names = distinct_names(&values.columns);
        let alias = self
            .new_alias(values.columns.first().and_then(|column| column.qualifier.as_ref()).unwrap_or(&Name::new("v")));
        let mut rows = Vec::new();
        for row in &values.rows {
            rows.push(format!(
                "({})",
                row.iter().map(|value| Ok(self.expr(value)?.text)).collect::<Result<Vec<_>>>()?.join(", ")
            ));
        }
        let rows = format!("(VALUES {})", rows.join(", "));
        let from = if self.is_sqlite() {
            format!("(WITH literal_rows({}) AS {rows} SELECT * FROM literal_rows) {alias}", name_list(&names))
        } else {
            format!("{rows} {alias}({})", name_list(&names))
        };
        let block = self.over(from, alias, &values.columns, &names);
        Ok(Block {
            clause: if plan.outer_columns().is_empty() { SelectPart::From } else { SelectPart::Where },
            ..block
        })
    }

    /// No rows. Columns that we cannot name still come from their table.
    fn empty(&mut self, columns: &[Column]) -> Result<Block> {
        let mut block = Block { clause: SelectPart::Select, filters: vec![Printed::atom("FALSE")], ..Block::default() };
        let mut tables = Vec::new();
        for rest in columns {
            let (ColumnKind::Rest(path), false) = (&rest.kind, self.is_embedded()) else { continue };
            let (from, alias) = self.aliased(table_path(path), rest.qualifier.as_ref().unwrap_or(&Name::new("t")));
            let is_own = |column: &&Column| {
                *column == rest || matches!(column.kind, ColumnKind::Mentioned) && column.qualifier == rest.qualifier
            };
            let own: Vec<Column> = columns.iter().filter(is_own).cloned().collect();
            let table = self.over(from, alias, &own, &own.iter().map(inner_name).collect::<Vec<_>>());
            tables.push(table.from);
            block.values.extend(table.values);
            block.stars.extend(table.stars);
        }
        for column in columns {
            if !block.values.contains_key(column) {
                block.values.insert(column.clone(), self.null_for(column)?);
            }
        }
        Ok(Block { from: tables.join(", "), constants: columns.iter().cloned().collect(), ..block })
    }

    pub(super) fn with(&mut self, plan: &Plan, with: &With) -> Result<Block> {
        let name = identifier(&unique(&with.cte.name, &mut self.table_names));
        let names = distinct_names(&with.columns);
        self.ctes.insert(with.cte.id, DefinedCte { name: name.clone(), columns: names.clone() });
        let definition = self.block(plan.input())?;
        let is_recursive = with.cte.sharing == Sharing::Recursive;
        // The list after a recursive CTE's name keeps its body a bare UNION, as SQL requires.
        let lists_names = is_recursive && (self.is_embedded() || !with.columns.iter().any(Column::is_rest));
        let body = match &definition.compound {
            Some(compound) if lists_names && definition.clause == SelectPart::From => compound.body.clone(),
            _ => self.finish(definition, &with.columns, Some(&names))?,
        };
        let header = if lists_names { format!("{name}({})", name_list(&names)) } else { name };
        let once = if is_recursive || with.cte.sharing == Sharing::Large { "" } else { "MATERIALIZED " };
        let mut block = self.block(plan.side(Side::Right))?;
        block.with.insert(0, format!("{header} AS {once}{}", enclosed(&body)));
        block.recursive |= is_recursive;
        Ok(block)
    }

    pub(super) fn cte_ref(&mut self, reference: &CteRef) -> Result<Block> {
        let defined = self
            .ctes
            .get(&reference.cte.id)
            .ok_or_else(|| Unwritable(format!("{} is defined further out", reference.cte.name)))?;
        let names = defined.columns.clone();
        let (from, alias) = self.aliased(defined.name.clone(), &reference.alias);
        Ok(Block {
            reads_recursion: reference.cte.sharing == Sharing::Recursive,
            ..self.over(from, alias, &reference.columns, &names)
        })
    }

    pub(super) fn set_operation(&mut self, plan: &Plan, set: &SetOperation) -> Result<Block> {
        if set.by_name && set.columns.iter().any(Column::is_rest) && !self.is_embedded() {
            return Err(Unwritable(format!("{} pairs columns that we cannot name; give --schema", plan.mention())));
        }
        let names = distinct_names(&set.columns);
        let mut branches = Vec::new();
        for (input, columns) in plan.inputs().iter().zip(set.branches.iter()) {
            let mut block = self.block(input)?;
            if block.clause > SelectPart::Distinct || !block.with.is_empty() {
                block = self.wrap(block)?;
            }
            block.compound = None;
            // In a derived table a bare literal becomes text, which the other branches need not be.
            let undeclared = columns.iter().zip(&set.columns).filter(|(_, whole)| whole.ty == Type::Unknown);
            for (column, _) in undeclared {
                if let Some(literal) = untyped_literal_in(input, column) {
                    block.values.insert(column.clone(), self.column_text(literal)?);
                }
            }
            let own_names = if branches.is_empty() { Some(names.as_slice()) } else { None };
            branches.push(self.finish(block, columns, own_names)?);
        }
        let body = branches.join(&format!("\n{}\n", set.keyword()));
        let alias = self.new_alias(set.boundary.as_ref().map_or(&Name::new("t"), |boundary| &boundary.alias));
        let mut block = self.over(format!("{} {alias}", enclosed(&body)), alias, &set.columns, &names);
        block.set_compound(body, &set.columns, self.is_embedded());
        Ok(block)
    }

    pub(super) fn unnest(&mut self, plan: &Plan, unnest: &Unnest) -> Result<Block> {
        if self.is_embedded() {
            return Err(Unwritable(format!("SQLite cannot run {}", plan.mention())));
        }
        let names: Vec<Name> = unnest.columns.iter().map(inner_name).collect();
        let alias = self.new_alias(&unnest.alias);
        let is_open = unnest.columns.iter().any(Column::is_rest);
        let has_own_names = !unnest.lists_names && unnest.first_position.is_none() && names.len() > 1;
        let list = if is_open || has_own_names { String::new() } else { format!("({})", name_list(&names)) };
        let numbering = if unnest.first_position.is_some() { " WITH ORDINALITY" } else { "" };
        let from = format!("{}{numbering} {alias}{list}", self.expr(&unnest.call)?.text);
        let mut block = self.over(from, alias, &unnest.columns, &names);
        if let (Some(0), Some(position)) = (unnest.first_position, unnest.columns.last()) {
            let from_zero = Expr::new(Op::Arithmetic(Arithmetic::Subtract), vec![position.into(), Expr::integer(1)]);
            let value = self.inside(&mut block, |writer| writer.column_text(&from_zero))?;
            block.values.insert(position.clone(), value);
            block.listed = unnest.columns.clone();
            // A computed column must be made below any join that pads it.
            block = self.needing(&unnest.columns, |writer| writer.wrap(block))?;
            block.from.insert_str(0, "LATERAL ");
        }
        Ok(block)
    }

    pub(super) fn opaque(&mut self, plan: &Plan, opaque: &Opaque) -> Result<Block> {
        let own_names = || opaque.columns.iter().map(inner_name).collect::<Vec<_>>();
        match &opaque.form {
            _ if self.is_embedded() => Err(Unwritable(format!("SQLite cannot run {}", plan.mention()))),
            OpaqueForm::Function(call, names) => {
                let alias = self.new_alias(&opaque.alias);
                let is_unnamed = names.is_empty() && !matches!(opaque.columns.as_slice(), [only] if !only.is_rest());
                let list = if is_unnamed { String::new() } else { format!("({})", name_list(&own_names())) };
                let from = format!("{} {alias}{list}", self.expr(call)?.text);
                Ok(self.over(from, alias, &opaque.columns, &own_names()))
            }
            OpaqueForm::Suffix(suffix) => {
                let mut block = self.block_until(plan.input(), SelectPart::From)?;
                block.from += &format!(" {suffix}");
                if opaque.columns.iter().all(|column| block.values.contains_key(column)) {
                    return Ok(Block { compound: None, ..block });
                }
                let alias = self.new_alias(&opaque.alias);
                Ok(Block {
                    with: block.with,
                    ..self.over(format!("{} {alias}", block.from), alias, &opaque.columns, &own_names())
                })
            }
            // A NATURAL JOIN merges columns that we cannot name, so no `*` would list them rightly.
            OpaqueForm::Infix(keyword) if !opaque.columns.iter().any(Column::is_rest) => {
                let left = self.block_until(plan.side(Side::Left), SelectPart::From)?;
                let right = self.block_until(plan.side(Side::Right), SelectPart::From)?;
                Ok(left.joined(keyword, right))
            }
            OpaqueForm::Infix(_) | OpaqueForm::Macro | OpaqueForm::Unwritable => {
                Err(Unwritable(format!("we do not model {}", plan.mention())))
            }
        }
    }
}

/// The NULL or the quoted text by which the select list under some filters defines the column.
fn untyped_literal_in<'a>(plan: &'a Plan, column: &Column) -> Option<&'a Expr> {
    let Operator::Project(project) = plan.below_filters().operator() else { return None };
    let item = project.items.iter().find(|item| item.column == *column)?;
    if item.expr.is_untyped_literal() { Some(&item.expr) } else { None }
}
