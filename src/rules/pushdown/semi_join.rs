//! Moving a semi or anti join down its left input, as the filter that it is, to below a grouping.
//!
//! ```text
//! Semi join ON s.shop = open.id          Project s
//! ├─ Project s                           └─ Aggregate by o.shop
//! │  └─ Aggregate by o.shop        =>       └─ Semi join ON o.shop = open.id
//! │     └─ orders o                            ├─ orders o
//! └─ open                                      └─ open
//! ```

use std::rc::Rc;

use crate::rules::grouping::Groups;
use crate::rules::prelude::*;

/// The way from a semi or anti join down to the first operator that works on groups.
pub struct Descent<'a> {
    site: &'a Site<'a>,
    pub grouping: &'a Plan,
    /// The operators between, outermost first, each with the input that leads on.
    passed: Vec<(&'a Plan, Side)>,
    /// The join, in terms of the grouping's output.
    join: Join,
}

impl<'a> Descent<'a> {
    pub fn find(site: &'a Site<'a>) -> Option<Self> {
        let node = site.node;
        let join = node.as_join()?;
        if !matches!(join.kind, JoinKind::Semi | JoinKind::Anti) || node.is_dependent() || node.is_volatile() {
            return None;
        }
        if !node.side(Side::Left).has_grouping() {
            return None;
        }
        let mut join = join.clone();
        let mut passed = Vec::new();
        let mut below = node.side(Side::Left);
        while !below.operator().is_grouping() {
            let side = input_to_filter(below, &columns_read(&join, below))?;
            if let Operator::Project(project) = below.operator() {
                let definitions = Substitution::of_items(&project.items);
                join = reworded(&join, |expr| definitions.expr(expr));
            }
            // Further down it would meet rows that it does not meet now.
            let is_safe = |one: &Conjunct| {
                one.expr.fallible_part().is_none() && one.expr.unlisted_call().is_none() && !one.expr.has_subquery()
            };
            if !conditions(&join).all(|one| is_safe(one) && !one.is_overgrown()) {
                return None;
            }
            passed.push((below, side));
            below = below.side(side);
        }
        if columns_read(&join, below).is_empty() {
            return None;
        }
        Some(Self { site, grouping: below, passed, join })
    }

    /// Moves the join if it keeps or drops whole groups.
    pub fn firing(&self) -> Option<Firing> {
        let node = self.site.node;
        let groups = Groups::of(self.grouping)?;
        if let Some((conjunct, stray)) =
            conditions(&self.join).find_map(|conjunct| Some((conjunct, groups.stray_part(&conjunct.expr)?)))
        {
            return self.site.decline(|| self.reads_more_than_keys(conjunct, stray, &groups));
        }

        let join = reworded(&self.join, |expr| groups.on_rows(expr).unwrap_or_else(|| expr.clone()));
        let joined =
            Plan::join(join, self.grouping.input().clone(), node.side(Side::Right).clone(), node.span().cloned());
        let mut plan = self.grouping.with_input(joined);
        for &(operator, side) in self.passed.iter().rev() {
            plan = operator.with_side(side, plan);
        }

        let why = format!(
            "{} reads only what the keys of {} settle, so it keeps or drops whole {}. It can run first, and leave \
             fewer rows to work on.",
            capital(&node.mention()),
            self.grouping.mention(),
            groups.plural_noun(),
        );
        let action = format!("moves {} below {}", node.mention(), self.grouping.mention());
        Some(Firing::new(plan, node.conjuncts().cloned().collect(), action, why).taking_as_plain(groups.keys()))
    }

    fn reads_more_than_keys(&self, conjunct: &Conjunct, stray: &Expr, groups: &Groups) -> Obstacle {
        let why = format!(
            "{} reads {stray}, so we cannot show that it keeps or drops whole {} of {}.",
            capital(&self.site.node.mention()),
            groups.plural_noun(),
            self.grouping.mention(),
        );
        let is_computed_there = !stray.columns().is_subset(self.grouping.input().outputs());
        let obstacle = if is_computed_there {
            Obstacle::inherent("reads-result", why)
        } else {
            Obstacle::unknown("not-on-keys", why)
        };
        obstacle.stops(conjunct, self.grouping).only_on_request()
    }
}

fn conditions(join: &Join) -> impl Iterator<Item = &Conjunct> {
    join.null_aware.iter().chain(&join.on)
}

fn columns_read(join: &Join, plan: &Plan) -> ColumnSet {
    let columns = conditions(join).flat_map(|conjunct| conjunct.columns().iter());
    columns.filter(|column| plan.outputs().contains(column)).cloned().collect()
}

/// The input of `node` whose rows can be filtered on `columns` in place of its own.
fn input_to_filter(node: &Plan, columns: &ColumnSet) -> Option<Side> {
    match node.operator() {
        Operator::Filter(_) | Operator::Project(_) | Operator::Sort(_) => Some(Side::Left),
        Operator::Join(join) if !node.is_dependent() => {
            Side::BOTH.into_iter().find(|&side| !join.kind.pads(side) && columns.is_subset(node.side(side).outputs()))
        }
        _ => None,
    }
}

fn reworded(join: &Join, reword: impl Fn(&Expr) -> Expr) -> Join {
    let all = |conjuncts: &[Conjunct]| conjuncts.iter().map(|one| one.reworded(reword(&one.expr))).collect();
    let inferred = Rc::new(join.inferred.iter().map(&reword).collect());
    Join { on: all(&join.on), null_aware: all(&join.null_aware), inferred, ..join.clone() }
}
