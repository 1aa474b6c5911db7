//! The cure for the COUNT bug: an aggregate's values for no input, where a left join found no group.

use crate::dialect::OnEmpty;
use crate::rules::prelude::*;

pub struct Restoration {
    /// Definitions of the aggregate's own columns, over the join.
    pub items: Vec<Item>,
    /// The aggregate over no rows, for values that we cannot write down.
    empty_row: Option<Plan>,
}

impl Restoration {
    /// Also returns `grouped` with new columns for the values that need restoring.
    pub fn new(grouped: Plan, original: &Aggregate, prefer_empty_row: bool) -> (Plan, Self) {
        let Operator::Aggregate(mut aggregate) = grouped.operator().clone() else {
            unreachable!("grouping gives an aggregate")
        };
        let needs_row = prefer_empty_row
            || original.calls.iter().any(|call| !matches!(call.expr.on_empty(), Some(OnEmpty::Null | OnEmpty::Zero)));
        let rows = Item::of(&Expr::call("count", Vec::new()));
        let unread: Vec<Column> = grouped.input().outputs().union(grouped.outer_columns()).to_vec();
        let stand_ins: Vec<Column> = unread.iter().map(Column::twin).collect();
        let to_stand_ins = Substitution::renaming(&unread, &stand_ins);
        let (mut items, mut over_nothing) = (Vec::new(), Vec::new());
        for call in aggregate.calls.iter_mut().filter(|call| needs_row || call.expr.on_empty() == Some(OnEmpty::Zero)) {
            let found = call.column.twin();
            let value = if needs_row {
                over_nothing.push(Item::new(
                    Column::named(&format!("if_empty{}", items.len() + 1), found.ty),
                    to_stand_ins.expr(&call.expr),
                ));
                Expr::new(
                    Op::Case,
                    vec![
                        Expr::from(&rows.column).test(Test::Null),
                        Expr::from(&over_nothing[items.len()].column),
                        Expr::from(&found),
                    ],
                )
            } else {
                Expr::call("coalesce", vec![Expr::from(&found), Expr::integer(0)])
            };
            items.push(Item::new(std::mem::replace(&mut call.column, found), value));
        }
        let empty_row = needs_row.then(|| {
            aggregate.calls.push(rows);
            let key = |key: &Item| Item::new(key.column.twin(), to_stand_ins.expr(&key.expr));
            let keys = aggregate.keys[..original.keys.len()].iter().map(key).collect();
            Plan::empty(&stand_ins).under(Operator::Aggregate(Aggregate {
                keys,
                calls: over_nothing,
                ..original.clone()
            }))
        });
        (grouped.with_operator(Operator::Aggregate(aggregate)), Self { items, empty_row })
    }

    /// The join, with whatever else `items` read.
    pub fn over(&self, join: Plan) -> Plan {
        self.empty_row.iter().fold(join, |join, row| {
            Plan::join(Join::new(JoinKind::Inner, Vec::new(), JoinSource::Made), join, row.clone(), None)
        })
    }
}
