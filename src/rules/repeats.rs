//! Whether the result could change if a node returned some of its rows more or fewer times, but still at least once.

use super::site::{Above, Site};
use crate::dialect::Role;
use crate::plan::{Expr, JoinKind, Op, Operator, Plan, SetKind, Side, SubqueryKind};

/// What keeps repeated rows from showing in the result.
pub enum RepeatsHiddenBy<'a> {
    /// DISTINCT, a grouping with aggregates such as MAX, or a set operation without ALL.
    Operator(&'a Plan),
    /// The rows are the right input of this semi, anti or mark join.
    TestingJoin(&'a Plan),
    /// The rows are those of the IN or EXISTS with this number.
    TestingSubquery(usize),
}

/// Completes a sentence.
impl std::fmt::Display for RepeatsHiddenBy<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Operator(node) => write!(f, "{} gives the same for one copy of a row as for several", node.mention()),
            Self::TestingJoin(join) => write!(f, "{} asks only whether there is a match", join.mention()),
            Self::TestingSubquery(number) => write!(f, "subquery {number} is asked only whether it has a match"),
        }
    }
}

impl<'a> Site<'a> {
    /// `None` unless it is certain that repeats of this node's rows cannot matter.
    pub fn repeats_hidden_by(&self) -> Option<RepeatsHiddenBy<'a>> {
        let mut rows = self.node;
        let mut above = self.above;
        loop {
            let (reader, next) = match above {
                Above::Operator { node, above } => (node, above),
                Above::Subquery(subquery) => {
                    let is_test = matches!(subquery.kind, SubqueryKind::Exists | SubqueryKind::Quantified(..));
                    return if is_test { Some(RepeatsHiddenBy::TestingSubquery(subquery.number)) } else { None };
                }
                Above::Result(_) => return None,
            };
            // Each copy of a row would draw its own random number.
            if reader.is_volatile() {
                return None;
            }
            match reader.operator() {
                Operator::Project(project) if project.items.iter().any(|item| item.expr.unlisted_call().is_some()) => {
                    return None;
                }
                Operator::Filter(_) | Operator::Project(_) | Operator::Sort(_) => {}
                Operator::Aggregate(aggregate) if aggregate.calls.iter().all(|call| ignores_repeats(&call.expr)) => {
                    return Some(RepeatsHiddenBy::Operator(reader));
                }
                Operator::DistinctOn(_) => return Some(RepeatsHiddenBy::Operator(reader)),
                Operator::SetOperation(set) if !set.all => return Some(RepeatsHiddenBy::Operator(reader)),
                Operator::SetOperation(set) if set.kind == SetKind::Union => {}
                Operator::Join(join) => match (join.kind, side_holding(reader, rows)?) {
                    (JoinKind::Semi | JoinKind::Anti | JoinKind::Mark, Side::Right) => {
                        return Some(RepeatsHiddenBy::TestingJoin(reader));
                    }
                    (JoinKind::Single, Side::Right) => return None,
                    _ => {}
                },
                Operator::With(_) if side_holding(reader, rows)? == Side::Right => {}
                _ => return None,
            }
            rows = reader;
            above = *next;
        }
    }
}

fn ignores_repeats(call: &Expr) -> bool {
    let is_distinct = matches!(call.op(), Op::Call(call) if call.distinct);
    is_distinct || matches!(call.role(), Some(Role::Min | Role::Max | Role::AnyValue | Role::Grouping))
}

/// The reader may still hold an earlier form of `rows`, which has columns in common with it.
fn side_holding(reader: &Plan, rows: &Plan) -> Option<Side> {
    let holds = |side: Side| reader.side(side).is(rows) || reader.side(side).outputs().overlaps(rows.outputs());
    match Side::BOTH.map(holds) {
        [true, false] => Some(Side::Left),
        [false, true] => Some(Side::Right),
        _ => None,
    }
}
