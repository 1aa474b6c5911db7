//! The columns that a node gives, and those that it reads.

use std::rc::Rc;

use super::Plan;
use crate::plan::{Column, ColumnSet, Operator, Side};

impl Plan {
    pub fn outputs(&self) -> &ColumnSet {
        self.shared_outputs()
    }

    /// The inputs whose columns all come out.
    fn passed_inputs(&self) -> &[Plan] {
        match self.operator() {
            Operator::Join(join) => &self.inputs()[..1 + usize::from(join.kind.outputs(Side::Right))],
            Operator::Filter(_) | Operator::Window(_) | Operator::RowId(_) => self.inputs(),
            Operator::DistinctOn(_) | Operator::Sort(_) | Operator::Limit(_) | Operator::AsOf(_) => self.inputs(),
            Operator::With(_) => &self.inputs()[1..],
            _ => &[],
        }
    }

    /// Most steps leave the columns as they are, and a join of wide tables has hundreds.
    pub(super) fn sharing_outputs_with(self, earlier: &Plan) -> Plan {
        let Some(outputs) = earlier.0.outputs.get() else { return self };
        let has_same_own = match (self.operator(), earlier.operator()) {
            (Operator::Join(new), Operator::Join(old)) => new.mark == old.mark,
            (Operator::Scan(new), Operator::Scan(old)) => Rc::ptr_eq(&new.columns, &old.columns),
            _ => Rc::ptr_eq(&self.0.head, &earlier.0.head),
        };
        let is_same =
            |(new, old): (&Plan, &Plan)| new.known_outputs().is_some_and(|own| Rc::ptr_eq(own, old.shared_outputs()));
        let [new, old] = [&self, earlier].map(Plan::passed_inputs);
        if has_same_own && new.len() == old.len() && new.iter().zip(old).all(is_same) {
            self.0.outputs.get_or_init(|| Rc::clone(outputs));
        }
        self
    }

    /// The outputs, if they take no work to find.
    fn known_outputs(&self) -> Option<&Rc<ColumnSet>> {
        self.below_filters().0.outputs.get()
    }

    fn shared_outputs(&self) -> &Rc<ColumnSet> {
        self.0.outputs.get_or_init(|| {
            let passed = self.passed_inputs();
            let own = self.operator().own_columns();
            match passed {
                [only] if own.is_empty() => Rc::clone(only.shared_outputs()),
                _ => {
                    let mut all =
                        Vec::with_capacity(passed.iter().fold(own.len(), |sum, one| sum + one.outputs().len()));
                    passed.iter().for_each(|input| all.extend_from_slice(input.outputs()));
                    all.extend(own.into_iter().cloned());
                    Rc::new(all.into())
                }
            }
        })
    }

    /// Whether an expression of this operator can take the column from the operator's inputs.
    pub fn supplies(&self, column: &Column) -> bool {
        self.inputs().iter().any(|input| input.outputs().contains(column))
            || self.as_scan().is_some() && self.outputs().contains(column)
    }

    /// The columns that this subtree reads from an enclosing query.
    pub fn outer_columns(&self) -> &ColumnSet {
        self.0.outer_columns.get_or_init(|| {
            let mut found: Vec<Column> =
                self.inputs().iter().flat_map(|input| input.outer_columns().iter().cloned()).collect();
            found.retain(|column| !self.supplies(column));
            self.operator().for_each_expr(|expr| {
                found.extend(expr.columns().iter().filter(|column| !self.supplies(column)).cloned());
            });
            found.into()
        })
    }

    /// Whether this operator itself reads a column of an enclosing query.
    pub fn is_correlated(&self) -> bool {
        let mut correlated = false;
        self.operator().for_each_expr(|expr| correlated |= expr.columns().iter().any(|column| !self.supplies(column)));
        correlated
    }

    /// Whether this is a join whose right input reads columns of its left.
    pub fn is_dependent(&self) -> bool {
        self.as_join().is_some() && self.side(Side::Right).outer_columns().overlaps(self.side(Side::Left).outputs())
    }

    /// Calls `visitor` on each column that this operator takes from its inputs or from outside.
    pub fn for_each_column_read(&self, mut visitor: impl FnMut(&Column)) {
        self.operator().for_each_expr(|expr| expr.columns().iter().for_each(&mut visitor));
        match self.operator() {
            Operator::SetOperation(set) => set.branches.iter().flatten().for_each(&mut visitor),
            Operator::With(with) => with.columns.iter().for_each(&mut visitor),
            Operator::Opaque(opaque) => opaque.reads.iter().flatten().for_each(&mut visitor),
            Operator::Join(_) => self.side(Side::Right).outer_columns().iter().for_each(&mut visitor),
            _ => {}
        }
    }
}
