//! Subqueries that give one value for the whole query, and so can move with the condition that holds them.

use std::rc::Rc;

use super::{Expr, Operator, Subquery};

impl Expr {
    /// The first subquery that is not a run-time value.
    pub fn per_row_subquery(&self) -> Option<&Rc<Subquery>> {
        self.find_subquery(|subquery| !subquery.is_run_time_value)
    }

    pub fn has_per_row_subquery(&self) -> bool {
        self.per_row_subquery().is_some()
    }

    pub fn run_time_value(&self) -> Option<&Rc<Subquery>> {
        self.find_subquery(|subquery| subquery.is_run_time_value)
    }

    /// Whether it has one value for the whole query. Unlike a constant's, that may be known only at run time.
    pub fn is_one_value(&self) -> bool {
        self.columns().is_empty() && !self.is_volatile() && !self.has_per_row_subquery()
    }

    /// Whether a copy anywhere else in the plan must give the same answers.
    pub fn can_be_copied(&self) -> bool {
        let must_stay_single = |subquery: &Subquery| {
            // The copy might stand where that CTE is not defined.
            let reads_cte = || subquery.plan.nodes().any(|node| matches!(node.operator(), Operator::CteRef(_)));
            !subquery.is_run_time_value || !subquery.plan.is_repeatable() || reads_cte()
        };
        !self.is_volatile() && self.macro_part().is_none() && self.find_subquery(must_stay_single).is_none()
    }

    fn find_subquery(&self, test: impl Fn(&Subquery) -> bool) -> Option<&Rc<Subquery>> {
        if !self.has_subquery() {
            return None;
        }
        self.find(&|part| part.as_subquery().is_some_and(|subquery| test(subquery)))?.as_subquery()
    }
}
