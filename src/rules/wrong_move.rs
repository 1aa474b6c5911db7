//! A forbidden move, kept so that its plan can be built when rows are sought.

use crate::plan::{Conjunct, Plan, without};

#[derive(Clone, Debug)]
pub enum WrongMove {
    Built(Plan),
    /// `moved` has left `filter`, which now reads `input`. Each conjunct of a long filter may have such a move, so the
    /// others are not copied for it.
    OutOfFilter {
        filter: Plan,
        moved: Conjunct,
        input: Plan,
    },
}

impl WrongMove {
    pub fn plan(&self) -> Plan {
        match self {
            Self::Built(plan) => plan.clone(),
            Self::OutOfFilter { filter, moved, input } => {
                filter.with_remainder(without(filter.as_filter().unwrap_or_default(), moved), input.clone())
            }
        }
    }
}

impl From<Plan> for WrongMove {
    fn from(plan: Plan) -> Self {
        Self::Built(plan)
    }
}
