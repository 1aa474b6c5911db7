//! Finding a subquery in an operator, and putting a join in its place.

use std::rc::Rc;

use super::{domain, lift};
use crate::rules::DirectJoins;
use crate::rules::prelude::*;

/// A subquery that can become a join, and where it stands.
pub struct Host<'a> {
    pub site: &'a Site<'a>,
    /// The subquery with its left operands.
    pub expr: &'a Expr,
    pub subquery: &'a Rc<Subquery>,
    /// The operator's whole expression that holds it.
    pub within: &'a Expr,
    /// The input that the join goes on.
    side: Side,
}

/// What a filter demands of a subquery that is one of its conjuncts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Demand {
    /// Some row matches: IN, ANY, EXISTS, NOT ALL.
    Match,
    /// No row matches, or might: NOT IN, NOT ANY, NOT EXISTS, ALL.
    NoMatch,
}

impl<'a> Host<'a> {
    /// The first subquery of the site's operator that passes `wanted` and can soundly become a join.
    pub fn find(site: &'a Site<'a>, wanted: impl Fn(&Host) -> bool) -> Option<Host<'a>> {
        site.node.subqueries().first()?;
        let mut candidates = Vec::new();
        site.node.operator().for_each_expr(|within| {
            within.visit(&mut |expr| {
                let subquery = expr.as_subquery().filter(|_| !expr.args().iter().any(Expr::has_subquery));
                candidates.extend(subquery.map(|subquery| Host { site, expr, subquery, within, side: Side::Left }));
            });
        });
        candidates.into_iter().filter(|host| wanted(host)).find_map(Host::placed)
    }

    fn placed(mut self) -> Option<Self> {
        let node = self.site.node;
        let stay = |obstacle: Obstacle| self.site.decline(|| self.subject_of(obstacle.verdict("Not unnested")));
        let number = self.subquery.number;
        if let Some(call) = self.expr.volatile_part() {
            let what = if call.as_subquery().is_some() {
                format!("Subquery {number} is volatile")
            } else {
                format!("{call} is volatile")
            };
            return stay(Obstacle::unsound(
                "volatile",
                format!("{what}. A join would run it a different number of times, which can change the result."),
            ));
        }
        if node.inputs().is_empty() || matches!(node.operator(), Operator::Limit(_)) {
            return stay(Obstacle::unsupported(
                "no-input",
                format!("{} has no rows to join subquery {number} to.", capital(&node.mention())),
            ));
        }
        if node.as_join().is_some() && self.expr.columns().overlaps(node.side(Side::Right).outputs()) {
            if self.expr.columns().overlaps(node.side(Side::Left).outputs()) {
                let why = format!(
                    "Subquery {number} reads both sides of {}, so it cannot be joined to either, and ON must be \
                     decided inside that join.",
                    node.mention()
                );
                return stay(Obstacle::unsupported("reads-both-sides", why));
            }
            self.side = Side::Right;
        }
        let trial = lift::flatten(
            self.join(JoinKind::Semi, self.comparisons()),
            self.input(),
            &self.subquery.plan,
            None,
            self.site.options,
        );
        let blocker = trial.is_none().then(|| domain::obstacle(&self.subquery.plan, self.input().outputs())).flatten();
        match blocker {
            Some(obstacle) => self.site.decline(|| self.subject_of(obstacle.verdict("Not unnested"))),
            None => Some(self),
        }
    }

    /// Files an obstacle under the condition that holds the subquery, or else under the subquery.
    pub fn subject_of(&self, obstacle: Obstacle) -> Obstacle {
        match self.conjunct() {
            Some(conjunct) => {
                Obstacle { condition: Some(conjunct.clone()), blocker: Some(self.subquery.span.clone()), ..obstacle }
            }
            None => obstacle.about(Topic::Value(self.expr.clone()), Some(&self.subquery.span)),
        }
    }

    pub fn conjunct(&self) -> Option<&'a Conjunct> {
        self.site.node.conjuncts().find(|conjunct| conjunct.expr == *self.within)
    }

    /// The condition that holds the subquery, for a firing to name.
    pub fn subjects(&self) -> Vec<Conjunct> {
        vec![self.conjunct().cloned().unwrap_or_else(|| Conjunct::made(self.expr.clone()))]
    }

    pub fn input(&self) -> &'a Plan {
        self.site.node.side(self.side)
    }

    pub fn is_exists(&self) -> bool {
        self.subquery.kind == SubqueryKind::Exists
    }

    /// IN, ANY or ALL.
    pub fn is_quantified(&self) -> bool {
        matches!(self.subquery.kind, SubqueryKind::Quantified(..))
    }

    pub fn is_all(&self) -> bool {
        matches!(self.subquery.kind, SubqueryKind::Quantified(_, Quantifier::All))
    }

    /// Whether it is an IN for which at most one distinct row of the subquery can match.
    pub fn matches_one_value(&self) -> bool {
        let mut pairs = self.expr.args().iter().zip(&self.subquery.columns);
        self.subquery.kind == SubqueryKind::IN
            && pairs.all(|(ours, theirs)| ours.ty().compares_directly_with(theirs.ty))
    }

    pub fn is_correlated(&self) -> bool {
        !self.subquery.plan.outer_columns().is_empty()
    }

    /// Whether the profile makes semi, anti and mark joins of this kind of subquery.
    pub fn joins_directly(&self) -> bool {
        match self.site.options.direct_joins {
            DirectJoins::All => true,
            DirectJoins::ExceptUncorrelatedExists => self.is_correlated() || !self.is_exists(),
            DirectJoins::OnlyUncorrelatedIn => !self.is_correlated() && !self.is_exists(),
            DirectJoins::OnlyPlainFilters => self.site.node.conjuncts().all(|conjunct| is_plain(&conjunct.expr)),
        }
    }

    /// `None` unless the subquery, perhaps under one NOT, is a whole conjunct of a Filter.
    pub fn demand(&self) -> Option<Demand> {
        self.site.node.as_filter().filter(|_| self.is_exists() || self.is_quantified())?;
        let negated = *self.within.op() == Op::Not && self.within.args()[0] == *self.expr;
        (negated || self.within == self.expr).then_some(if negated == self.is_all() {
            Demand::Match
        } else {
            Demand::NoMatch
        })
    }

    /// What makes a row of the subquery a match. For ALL, a match is a row that breaks the comparison.
    pub fn comparisons(&self) -> Vec<Conjunct> {
        let SubqueryKind::Quantified(comparison, _) = self.subquery.kind else { return Vec::new() };
        let comparison = if self.is_all() { comparison.negated() } else { comparison };
        comparison
            .between_rows(self.expr.args(), &self.subquery.columns)
            .into_iter()
            .map(|test| {
                self.conjunct().map_or_else(|| Conjunct::made(test.clone()), |written| written.reworded(test.clone()))
            })
            .collect()
    }

    /// The operands of the comparisons that may be NULL.
    pub fn nullable_operands(&self) -> Vec<Expr> {
        let others = self
            .site
            .node
            .as_filter()
            .map(|conjuncts| conjuncts.iter().filter(|other| other.expr != *self.within).cloned().collect());
        let input = self.input().filtered(others.filter(|_| self.demand().is_some()).unwrap_or_default());
        let ours = self.expr.args().iter().filter(|arg| {
            !arg.is_never_null(&|column| input.outputs().contains(column) && input.is_never_null(column))
        });
        let theirs = self.subquery.columns.iter().filter(|column| !self.subquery.plan.is_never_null(column));
        ours.cloned().chain(theirs.map(Expr::from)).collect()
    }

    pub fn join(&self, kind: JoinKind, on: Vec<Conjunct>) -> Join {
        Join::new(kind, on, JoinSource::Subquery { number: self.subquery.number, kind: self.subquery.kind })
    }

    /// Joins `right` to `left`, lifting its correlated conditions into the join where that is enough.
    pub fn joined_to(&self, left: &Plan, join: Join, right: &Plan) -> lift::Flat {
        let span = Some(self.subquery.span.clone());
        lift::flatten(join.clone(), left, right, span.clone(), self.site.options)
            .unwrap_or_else(|| lift::Flat::unchanged(Plan::join(join, left.clone(), right.clone(), span)))
    }

    pub fn joined(&self, join: Join) -> lift::Flat {
        self.joined_to(self.input(), join, &self.subquery.plan)
    }

    /// The Filter over a new input, without the conjunct that the subquery was.
    pub fn consumed(&self, input: Plan) -> Plan {
        let rest = self.site.node.conjuncts().filter(|conjunct| conjunct.expr != *self.within).cloned().collect();
        self.site.node.with_remainder(rest, input)
    }

    /// The operator over a new input, with `value` in place of the subquery.
    pub fn replaced(&self, input: Plan, value: &Expr) -> Plan {
        let node = self.site.node;
        let swap = |expr: &Expr| {
            expr.replace(&mut |part| {
                if part == self.expr { Some(value.clone()) } else { (!part.has_subquery()).then(|| part.clone()) }
            })
        };
        let mut inputs = node.inputs().to_vec();
        inputs[self.side as usize] = input;
        Plan::new(node.operator().map_exprs(swap), inputs, node.span().cloned())
    }

    pub fn firing(&self, plan: Plan, becomes: Recast, why: String) -> Firing {
        let firing = Firing::new(plan, self.subjects(), becomes.to_string(), why);
        // A condition that only holds the subquery goes on, and is described by where it ends up.
        if self.demand().is_some() { firing.fate(Fate::Recast(becomes)) } else { firing }
    }

    /// The subquery's rows reduced to a single TRUE, in a column that is NULL only when padded.
    pub fn found_flag(&self) -> (Plan, Column) {
        let found = Column::named(&format!("found{}", self.subquery.number), crate::catalog::Type::Boolean);
        let mut rows = &self.subquery.plan;
        while matches!(rows.operator(), Operator::Project(Project { boundary: None, .. }) | Operator::Sort(_)) {
            rows = rows.input();
        }
        (rows.distinct(vec![Item::new(found.clone(), Expr::boolean(true))]), found)
    }
}

/// Whether the conjunct is an IN or EXISTS with no OR in its correlation, or holds no such test at all.
fn is_plain(conjunct: &Expr) -> bool {
    let test = if *conjunct.op() == Op::Not { &conjunct.args()[0] } else { conjunct };
    match test.as_subquery() {
        Some(subquery) if matches!(subquery.kind, SubqueryKind::Exists | SubqueryKind::IN) => {
            let is_correlated_or =
                |one: &Conjunct| *one.expr.op() == Op::Or && one.columns().overlaps(subquery.plan.outer_columns());
            !subquery.plan.nodes().flat_map(Plan::conjuncts).any(is_correlated_or)
        }
        _ => test.find(&|part| part.as_subquery().is_some_and(|own| own.kind != SubqueryKind::Scalar)).is_none(),
    }
}
