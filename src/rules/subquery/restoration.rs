//! The cure for the COUNT bug: an aggregate's values for no input, where a left join found no group.

use super::made_names::MadeNames;
use crate::catalog::Type;
use crate::dialect::OnEmpty;
use crate::rules::prelude::*;

pub struct Restoration {
    /// Definitions of the aggregate's own columns, over the join.
    pub items: Vec<Item>,
    /// The aggregate over no rows, for values that we cannot write down.
    empty_row: Option<Plan>,
}

impl Restoration {
    /// `grouped` is `original` with more keys. It is returned with new columns for the values that need restoring.
    pub fn new(grouped: Plan, original: &Aggregate, prefer_empty_row: bool, names: &MadeNames) -> (Plan, Self) {
        let Operator::Aggregate(mut aggregate) = grouped.operator().clone() else {
            unreachable!("grouping gives an aggregate")
        };
        let has_known_value = |call: &Item| matches!(call.expr.on_empty(), Some(OnEmpty::Null | OnEmpty::Zero));
        let restoration = if prefer_empty_row || !original.calls.iter().all(has_known_value) {
            Self::from_empty_row(&mut aggregate, &grouped, original, names)
        } else {
            Self::with_zeros(&mut aggregate, names)
        };
        (grouped.with_operator(Operator::Aggregate(aggregate)), restoration)
    }

    /// `n = coalesce(n', 0)` for each count. The join's NULL is already right for the other calls.
    fn with_zeros(aggregate: &mut Aggregate, names: &MadeNames) -> Self {
        let mut items = Vec::new();
        for call in aggregate.calls.iter_mut().filter(|call| call.expr.on_empty() == Some(OnEmpty::Zero)) {
            let of_group = Column::named(&names.next("group_count"), call.column.ty);
            let value = Expr::call("coalesce", vec![Expr::from(&of_group), Expr::integer(0)]);
            items.push(Item::new(call.column.clone(), value));
            call.column = of_group;
        }
        Self { items, empty_row: None }
    }

    /// `a = CASE WHEN group_size IS NULL THEN if_empty ELSE a' END` for each call, where `if_empty` is the same call
    /// over no rows.
    fn from_empty_row(aggregate: &mut Aggregate, grouped: &Plan, original: &Aggregate, names: &MadeNames) -> Self {
        let group_size =
            Item::new(Column::named(&names.next("group_size"), Type::BIGINT), Expr::call("count", Vec::new()));
        let readable: Vec<Column> = grouped.input().outputs().union(grouped.outer_columns()).to_vec();
        let stand_ins: Vec<Column> = readable.iter().map(Column::twin).collect();
        let to_stand_ins = Substitution::renaming(&readable, &stand_ins);

        let mut items = Vec::new();
        let mut calls_over_nothing = Vec::new();
        for call in &mut aggregate.calls {
            let of_group = Column::named(&names.next("group_value"), call.column.ty);
            let if_empty = Column::named(&names.next("if_empty"), of_group.ty);
            let has_no_group = Expr::from(&group_size.column).test(Test::Null);
            let value = Expr::new(Op::Case, vec![has_no_group, Expr::from(&if_empty), Expr::from(&of_group)]);
            items.push(Item::new(call.column.clone(), value));
            calls_over_nothing.push(Item::new(if_empty, to_stand_ins.expr(&call.expr)));
            call.column = of_group;
        }
        aggregate.calls.push(group_size);

        let original_keys = &aggregate.keys[..original.keys.len()];
        let keys = original_keys.iter().map(|key| Item::new(key.column.twin(), to_stand_ins.expr(&key.expr))).collect();
        let over_nothing = Aggregate { keys, calls: calls_over_nothing, ..original.clone() };
        let nothing = Plan::new(Operator::Values(Values::new(stand_ins, Vec::new())), Vec::new(), None);
        Self { items, empty_row: Some(nothing.under(Operator::Aggregate(over_nothing))) }
    }

    /// The join, with the row over no input beside it if `items` read one.
    pub fn with_empty_row(&self, join: Plan) -> Plan {
        match &self.empty_row {
            Some(row) => Plan::join(Join::new(JoinKind::Inner, Vec::new(), JoinSource::Made), join, row.clone(), None),
            None => join,
        }
    }
}
