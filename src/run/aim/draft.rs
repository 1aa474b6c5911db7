//! Rows whose values are not chosen yet, and what is demanded of them.

use crate::catalog::Value;
use crate::plan::Comparison;
use crate::run::schema::{Schema, UsedColumn};
use crate::run::term::{Operation, Term};

const MOST_PARTS: usize = 1_000;

pub struct Draft<'a> {
    pub schema: &'a Schema,
    pub rows: Vec<DraftRow>,
    /// The column that each cell is in.
    pub columns: Vec<&'a UsedColumn>,
    /// Cells that must be equal share a root.
    parents: Vec<usize>,
    pub demands: Vec<Demand>,
    /// Tables and sets of their columns that are no keys, but on which a scalar subquery expects one row.
    pub lookups: Vec<(usize, Vec<usize>)>,
}

/// Its cells are numbered from `first_cell`, one for each column of its table.
#[derive(Clone, Copy)]
pub struct DraftRow {
    pub table: usize,
    pub first_cell: usize,
}

pub struct Demand {
    pub condition: Term,
    /// `None` asks for NULL.
    pub truth: Option<bool>,
}

impl<'a> Draft<'a> {
    pub fn new(schema: &'a Schema) -> Self {
        Self {
            schema,
            rows: Vec::new(),
            columns: Vec::new(),
            parents: Vec::new(),
            demands: Vec::new(),
            lookups: Vec::new(),
        }
    }

    pub fn add_row(&mut self, table: usize) -> DraftRow {
        let row = DraftRow { table, first_cell: self.columns.len() };
        let used = &self.schema.tables[table];
        self.columns.extend(&used.columns);
        self.parents.extend(row.first_cell..self.columns.len());
        for check in &used.checks {
            let fails = Term::apply(Operation::Not, vec![check.with_cells(&|at| row.first_cell + at)]);
            self.demand(Term::apply(Operation::IsTrue, vec![fails]), Some(false));
        }
        self.rows.push(row);
        row
    }

    /// A term that has grown too large to compute again and again is taken as unknown.
    pub fn term(&self, operation: Operation, operands: Vec<Term>) -> Term {
        let term = Term::apply(operation, operands);
        if term.parts_left_of(MOST_PARTS).is_some() { term } else { Term::apply(Operation::Unknown, Vec::new()) }
    }

    pub fn root(&self, mut cell: usize) -> usize {
        while self.parents[cell] != cell {
            cell = self.parents[cell];
        }
        cell
    }

    pub fn unite(&mut self, first: usize, second: usize) {
        let first = self.root(first);
        let second = self.root(second);
        self.parents[first.max(second)] = first.min(second);
    }

    pub fn demand(&mut self, condition: Term, truth: Option<bool>) {
        if let (Term::Apply(Operation::Compare(Comparison::Equal), operands), Some(true)) = (&condition, truth)
            && let [Term::Cell(first), Term::Cell(second)] = **operands
            && self.columns[first].ty.family() == self.columns[second].ty.family()
        {
            self.unite(first, second);
        }
        self.demands.push(Demand { condition, truth });
    }

    /// As grouping takes them: two constants, or two NULLs, are left alone.
    pub fn demand_alike(&mut self, first: &[Term], second: &[Term]) {
        for (first, second) in first.iter().zip(second) {
            let is_null = |term: &Term| matches!(term, Term::Constant(Value::Null));
            match (first, second) {
                _ if first.is_constant() && second.is_constant() => {}
                (null, other) | (other, null) if is_null(null) => self.demand(other.clone(), None),
                (Term::Cell(first), Term::Cell(second)) if self.columns[*first].ty == self.columns[*second].ty => {
                    self.unite(*first, *second);
                }
                _ => self.demand(first.clone().compare(Comparison::Equal, second.clone()), Some(true)),
            }
        }
    }
}
