//! Finding a subquery in an operator, and putting a join in its place.

use std::rc::Rc;

use super::errors::{conditions_to_reach, exposed_by_joining, exposed_by_lifting, fallible_parts};
use super::lift::{self, SubqueryJoin};
use super::shared_runs;
use crate::catalog::Type;
use crate::rules::firing::NewError;
use crate::rules::options::DirectJoins;
use crate::rules::prelude::*;

/// A subquery that can become a join, and where it occurs.
pub struct Occurrence<'a> {
    pub site: &'a Site<'a>,
    /// The subquery with its left operands: `x IN (...)`.
    pub expr: &'a Expr,
    pub subquery: &'a Rc<Subquery>,
    /// The operator's whole expression that holds it: `vip OR x IN (...)`.
    pub enclosing: &'a Expr,
    /// The input that the join goes on.
    side: Side,
}

/// The rows that a filter keeps, when a subquery is one of its conjuncts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum KeptRows {
    /// Those that some row of the subquery matches: IN, ANY, EXISTS, NOT ALL.
    Matched,
    /// Those that no row matches, or might: NOT IN, NOT ANY, NOT EXISTS, ALL.
    Unmatched,
}

impl<'a> Occurrence<'a> {
    /// The first subquery of the site's operator that passes `wanted` and can soundly become a join.
    pub fn find(site: &'a Site<'a>, wanted: impl Fn(&Occurrence) -> bool) -> Option<Self> {
        for occurrence in Self::all(site) {
            if !wanted(&occurrence) {
                continue;
            }
            match occurrence.obstacle_to_joining() {
                None => return Some(occurrence),
                Some(obstacle) => site.note(|| occurrence.attributed(obstacle.verdict("Not unnested"))),
            }
        }
        None
    }

    /// A subquery whose operands hold another is left out, until that one has become a join.
    pub fn all(site: &'a Site<'a>) -> Vec<Self> {
        let node = site.node;
        let mut found = Vec::new();
        if node.subqueries().is_empty() {
            return found;
        }
        node.operator().for_each_expr(|enclosing| {
            enclosing.visit_subqueries(&mut |expr, subquery| {
                if subquery.is_run_time_value || expr.args().iter().any(Expr::has_per_row_subquery) {
                    return;
                }
                let reads_right = node.as_join().is_some() && expr.columns().overlaps(node.side(Side::Right).outputs());
                let side = if reads_right { Side::Right } else { Side::Left };
                found.push(Self { site, expr, subquery, enclosing, side });
            });
        });
        found
    }

    fn obstacle_to_joining(&self) -> Option<Obstacle> {
        let node = self.site.node;
        let number = self.subquery.number;
        if self.expr.only_holds_a_set() {
            let why = format!(
                "Subquery {number} calls a function that turns one row into several, and we make no join of such a \
                 subquery."
            );
            return Some(Obstacle::unsupported("set-returning", why));
        }
        if let Some(part) = self.expr.volatile_part() {
            let what = if part.as_subquery().is_some() { format!("Subquery {number}") } else { part.to_string() };
            let why = format!(
                "{what} is volatile. A join would run it a different number of times, which can change the result."
            );
            return Some(Obstacle::unsound("volatile", why));
        }
        if node.inputs().is_empty() || matches!(node.operator(), Operator::Limit(_)) {
            let why = format!("{} has no rows to join subquery {number} to.", capital(&node.mention()));
            return Some(Obstacle::unsupported("no-input", why));
        }
        if self.side == Side::Right && self.expr.columns().overlaps(node.side(Side::Left).outputs()) {
            let why = format!(
                "Subquery {number} reads both sides of {}, so it cannot be joined to either, and ON must be decided \
                 inside that join.",
                node.mention()
            );
            return Some(Obstacle::unsupported("reads-both-sides", why));
        }
        // A dependent join is of use only if one of the two ways to decorrelate it will work.
        if self.lifts() {
            return None;
        }
        shared_runs::obstacle(&self.subquery.plan, self.input().outputs())
    }

    /// Files an obstacle under the condition that holds the subquery, or else under the subquery.
    pub fn attributed(&self, obstacle: Obstacle) -> Obstacle {
        match self.conjunct() {
            Some(conjunct) => {
                Obstacle { condition: Some(conjunct.clone()), blocker: Some(self.subquery.span.clone()), ..obstacle }
            }
            None => obstacle.about(Topic::Value(self.expr.clone()), Some(&self.subquery.span)),
        }
    }

    /// The conjunct that holds the subquery, if it stands in a filter or in ON.
    fn conjunct(&self) -> Option<&'a Conjunct> {
        self.site.node.conjuncts().find(|conjunct| conjunct.expr == *self.enclosing)
    }

    fn other_conjuncts(&self) -> Vec<Conjunct> {
        self.site.node.conjuncts().filter(|conjunct| conjunct.expr != *self.enclosing).cloned().collect()
    }

    pub fn side(&self) -> Side {
        self.side
    }

    /// The outer rows.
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

    fn is_all(&self) -> bool {
        matches!(self.subquery.kind, SubqueryKind::Quantified(_, Quantifier::All))
    }

    /// Whether it is an IN for which at most one distinct row of the subquery can match.
    pub fn matches_one_value(&self) -> bool {
        let mut pairs = self.expr.args().iter().zip(&self.subquery.columns);
        self.subquery.kind == SubqueryKind::IN
            && pairs.all(|(outer, inner)| outer.ty().compares_losslessly_with(inner.ty).is_enough())
    }

    pub fn is_correlated(&self) -> bool {
        !self.subquery.plan.outer_columns().is_empty()
    }

    /// Whether the profile makes semi, anti and mark joins of this kind of subquery.
    pub fn joins_directly(&self) -> bool {
        match self.site.options.unnest.direct_joins {
            DirectJoins::All => true,
            DirectJoins::ExceptUncorrelatedExists => self.is_correlated() || !self.is_exists(),
            DirectJoins::OnlyUncorrelatedIn => !self.is_correlated() && !self.is_exists(),
            DirectJoins::OnlyPlainFilters => self.site.node.conjuncts().all(|conjunct| is_plain(&conjunct.expr)),
            DirectJoins::OnlySublinks => {
                let is_simple_exists = self.is_correlated() && !self.subquery.plan.clauses().any(groups_rows);
                !self.is_in_having() && self.lifts() && (is_simple_exists || self.is_any())
            }
            DirectJoins::OnlySimpleSubqueries => {
                let is_in_or_exists = self.is_exists() || self.subquery.kind == SubqueryKind::IN;
                !self.is_in_having()
                    && self.lifts()
                    && is_in_or_exists
                    && !self.subquery.plan.clauses().any(groups_rows)
            }
            DirectJoins::OnlyEqualities => {
                let shares_its_filter = || {
                    let is_local = |other: &Conjunct| other.columns().is_subset(self.input().outputs());
                    self.site.node.conjuncts().any(|other| !other.expr.has_subquery() && is_local(other))
                };
                match self.is_correlated() {
                    true if self.keeps(KeptRows::Unmatched) && shares_its_filter() => false,
                    true => self.lifts() && !self.subquery.plan.clauses().any(groups_rows),
                    false => !self.is_exists(),
                }
            }
        }
    }

    /// Whether the profile makes a mark join of it, where it makes no semi or anti join.
    pub fn joins_with_mark(&self) -> bool {
        self.site.options.unnest.direct_joins == DirectJoins::OnlyEqualities || self.joins_directly()
    }

    fn is_any(&self) -> bool {
        matches!(self.subquery.kind, SubqueryKind::Quantified(_, Quantifier::Any))
    }

    fn is_in_having(&self) -> bool {
        self.conjunct().is_some_and(|conjunct| self.site.is_from_having(conjunct))
    }

    /// Whether its correlation can become the condition of a semi join.
    fn lifts(&self) -> bool {
        self.can_lift(self.join(JoinKind::Semi, self.comparisons()), &self.subquery.plan)
    }

    /// `None` unless the subquery, perhaps under one NOT, is a whole conjunct of a Filter.
    pub fn kept_rows(&self) -> Option<KeptRows> {
        let is_test = self.is_exists() || self.is_quantified();
        if self.site.node.as_filter().is_none() || !is_test {
            return None;
        }
        let is_negated = *self.enclosing.op() == Op::Not && self.enclosing.args()[0] == *self.expr;
        if !is_negated && self.enclosing != self.expr {
            return None;
        }
        // ALL holds where nothing matches, so it counts as a NOT.
        Some(if is_negated == self.is_all() { KeptRows::Matched } else { KeptRows::Unmatched })
    }

    pub fn keeps(&self, rows: KeptRows) -> bool {
        self.kept_rows() == Some(rows)
    }

    /// What makes a row of the subquery a match. For ALL, a match is a row that breaks the comparison.
    pub fn comparisons(&self) -> Vec<Conjunct> {
        let SubqueryKind::Quantified(comparison, _) = self.subquery.kind else { return Vec::new() };
        let comparison = if self.is_all() { comparison.negated() } else { comparison };
        let tests = comparison.between_rows(self.expr.args(), &self.subquery.columns);
        match self.conjunct() {
            Some(written) => tests.into_iter().map(|test| written.reworded(test)).collect(),
            None => tests.into_iter().map(Conjunct::made).collect(),
        }
    }

    /// All the comparisons, as one condition.
    pub fn match_condition(&self) -> Expr {
        Expr::and(self.comparisons().into_iter().map(|comparison| comparison.expr))
    }

    /// The value of the IN, ANY, ALL or EXISTS, given whether it has a match.
    pub fn answer(&self, has_match: Expr) -> Expr {
        if self.is_all() { has_match.negation() } else { has_match }
    }

    /// The operands of the comparisons that may be NULL.
    pub fn nullable_operands(&self) -> Vec<Expr> {
        // Where the subquery is a conjunct, only the rows that pass the other conjuncts matter.
        let rows = match self.kept_rows() {
            Some(_) => {
                let is_telling =
                    |other: &&Conjunct| other.expr != *self.enclosing && other.columns().overlaps(self.expr.columns());
                self.input().filtered(self.site.node.conjuncts().filter(is_telling).cloned().collect())
            }
            None => self.input().clone(),
        };
        let is_never_null = |column: &Column| rows.outputs().contains(column) && rows.is_never_null(column);
        let outer = self.expr.args().iter().filter(|operand| !operand.is_never_null(&is_never_null));
        let inner = self.subquery.columns.iter().filter(|column| !self.subquery.plan.is_never_null(column));
        outer.cloned().chain(inner.map(Expr::from)).collect()
    }

    /// A new column with the subquery's number in its name, such as `mark2`.
    pub fn numbered_column(&self, stem: &str, ty: Type) -> Column {
        Column::named(&format!("{stem}{}", self.subquery.number), ty)
    }

    /// A count of `args`, or with none of rows, in a numbered column.
    pub fn numbered_count(&self, stem: &str, args: Vec<Expr>) -> Item {
        Item::new(self.numbered_column(stem, Type::BIGINT), Expr::call("count", args))
    }

    /// The subquery without its select list and ORDER BY, which EXISTS ignores.
    pub fn bare_rows(&self) -> &'a Plan {
        let mut rows = &self.subquery.plan;
        while matches!(rows.operator(), Operator::Project(Project { boundary: None, .. }) | Operator::Sort(_)) {
            rows = rows.input();
        }
        rows
    }

    /// One row with TRUE in `flag` if the subquery has any row, and else none.
    pub fn one_row_if_any(&self, flag: &Column) -> Plan {
        self.bare_rows().distinct(vec![Item::new(flag.clone(), Expr::boolean(true))])
    }

    pub fn join(&self, kind: JoinKind, on: Vec<Conjunct>) -> Join {
        Join::new(kind, on, JoinSource::Subquery { number: self.subquery.number, kind: self.subquery.kind })
    }

    /// Whether lifting conditions is enough to join `right` to the outer rows.
    pub fn can_lift(&self, join: Join, right: &Plan) -> bool {
        lift::into_join(join, self.input(), right, None, self.site.options).is_some()
    }

    /// Joins `right` to `left`, lifting its correlated conditions into the join where that is enough.
    pub fn join_of(&self, left: &Plan, join: Join, right: &Plan) -> SubqueryJoin {
        let span = Some(self.subquery.span.clone());
        match lift::into_join(join.clone(), left, right, span.clone(), self.site.options) {
            Some(joined) => joined,
            None => SubqueryJoin::dependent(Plan::join(join, left.clone(), right.clone(), span)),
        }
    }

    /// Joins the subquery, as it is, to the outer rows.
    pub fn joined(&self, join: Join) -> SubqueryJoin {
        self.join_of(self.input(), join, &self.subquery.plan)
    }

    /// The Filter over a new input, without the conjunct that the subquery was.
    pub fn without_conjunct(&self, input: Plan) -> Plan {
        self.site.node.with_remainder(self.other_conjuncts(), input)
    }

    /// The operator over a new input, with `value` in place of the subquery.
    pub fn with_value(&self, input: Plan, value: &Expr) -> Plan {
        let node = self.site.node;
        let mut swap = |part: &Expr| {
            if part == self.expr {
                Some(value.clone())
            } else if part.has_subquery() {
                None
            } else {
                // There is no need to look inside it.
                Some(part.clone())
            }
        };
        let mut inputs = node.inputs().to_vec();
        inputs[self.side as usize] = input;
        Plan::new(node.operator().map_exprs(|expr| expr.replace(&mut swap)), inputs, node.span().cloned())
    }

    pub fn firing(&self, plan: Plan, becomes: Recast, why: String) -> Firing {
        let subject = self.conjunct().cloned().unwrap_or_else(|| Conjunct::made(self.expr.clone()));
        let new_error = self.new_error(&plan);
        let firing = Firing { new_error, ..Firing::new(plan, vec![subject], becomes.to_string(), why) };
        // A condition that only holds the subquery goes on, and is described by where it ends up.
        if self.kept_rows().is_some() { firing.fate(Fate::Recast(becomes)) } else { firing }
    }

    /// An error that `rewritten` can raise where the subquery would not.
    fn new_error(&self, rewritten: &Plan) -> Option<NewError> {
        let mut parts = fallible_parts(self.subquery.plan.nodes());
        parts.extend(self.expr.fallible_part());
        let first = parts.first()?;
        if let Some(guard) = conditions_to_reach(self.enclosing, self.expr).first() {
            return Some(exposed_by_joining(first, self.subquery, guard));
        }
        // Another conjunct may guard an outer value, as in `n <> 0 AND EXISTS (... 10 / n ...)`.
        for other in self.other_conjuncts() {
            if let Some(part) = parts.iter().find(|part| part.columns().overlaps(other.columns())) {
                return Some(exposed_by_joining(part, self.subquery, &other.expr));
            }
        }
        let source = self.join(JoinKind::Inner, Vec::new()).source;
        let join = rewritten.nodes().find(|node| node.as_join().is_some_and(|join| join.source == source))?;
        exposed_by_lifting(&self.subquery.plan, join.side(Side::Right))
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

/// DISTINCT does not count, since it changes no match.
fn groups_rows(node: &Plan) -> bool {
    node.is_block() && !matches!(node.operator(), Operator::Aggregate(Aggregate { distinct: true, .. }))
}
