//! What is to blame for a bound or filter that a scan has lost.

use super::capture::{is_held_to_values, keys_in, wraps};
use super::filters::Scans;
use super::format::{StoredScan, Version};
use super::hold::{End, Hold};
use super::join_bounds;
use super::loss::Loss;
use crate::optimize::{Arrival, Blocked, route, scan_sites};
use crate::plan::{Conjunct, Expr, Op, Operator, Plan, Scan, shorten};
use crate::pruning::KeyBounds;
use crate::report::Report;
use crate::rules::{Obstacle, ObstacleKind};
use crate::source::Span;

/// A hold that a column's scans had, and that some of them now lack.
pub struct Lost<'a> {
    pub report: &'a Report,
    pub table: &'a str,
    pub column: &'a str,
    pub hold: Hold,
    pub condition: &'a str,
    pub scans: &'a Scans<'a>,
}

impl Lost<'_> {
    pub fn judged(&self, version: Version) -> Option<Loss> {
        let Lost { table, column, .. } = self;
        let condition = shorten(self.condition, 72);
        if self.hold == Hold::ConstantBound {
            let text = format!(
                "{table}.{column} was bounded by {condition}, and now by a value known only at run time, on which \
                 some engines do not prune."
            );
            return Some(self.at_scan(text).into_notice());
        }
        if self.hold == Hold::InSubquery && self.is_joined_on() {
            return None;
        }
        if let Some(key) = self.key_bounded_instead() {
            let text = format!(
                "{condition} is gone from the scan of {table}, and its {} column {} is bounded instead.",
                key.kind.name(),
                key.column
            );
            return Some(self.at_scan(text).into_notice());
        }
        if let Some((filter, wrapper)) = self.wrapped() {
            if let Some(span) = self.select_that_computes(filter) {
                let text = format!(
                    "{condition} can no longer prune the scan of {table}. The SELECT on {span} wraps {column} in \
                     {wrapper}."
                );
                return Some(Loss::at(span, &self.subject(), text));
            }
            let span = self.written_at(filter);
            let text = format!(
                "{condition} can no longer prune the scan of {table}. The condition on {span}, {filter}, wraps \
                 {column} in {wrapper}."
            );
            return Some(Loss::at(span, &self.subject(), text));
        }
        if self.hold != Hold::InSubquery && self.scans.new.iter().any(|scan| scan.in_subquery.contains_key(*column)) {
            return Some(self.at_scan(format!(
                "{condition} no longer bounds the scan of {table}. Only a join with a subquery now limits {column}, \
                 once its rows are read."
            )));
        }
        if let Some(filter) = self.weakened() {
            let span = self.written_at(filter);
            let text = format!(
                "{condition} no longer bounds the scan of {table}. The OR on {span}, {}, lets other values of \
                 {column} pass.",
                shorten(filter.expr.text(), 120)
            );
            return Some(Loss::at(span, &self.subject(), text));
        }
        if let Some(filter) = self.unowned() {
            let span = self.written_at(filter);
            let text = format!(
                "We can no longer tell whether {condition} reaches the scan of {table}: {column} on {span} may \
                 belong to another table. Qualify it, or give --schema."
            );
            return Some(Loss::at(span, &self.subject(), text).into_notice());
        }
        if let Some(obstacle) = self.blocker() {
            return Some(blocked(
                self.report,
                &obstacle,
                &format!("{condition} no longer reaches the scan of {table}."),
            ));
        }
        // A filter that bounds nothing skips nothing, so deleting it matters only if the scan has no other.
        if version != Version::First && self.hold == Hold::AnyFilter && !self.scans.has_more_unfiltered() {
            return None;
        }
        let span = self.scan_span();
        Some(self.at_scan(format!(
            "{condition} no longer reaches the scan of {table}. No condition of the query now {}, which is read on \
             {span}.",
            self.what_is_missing()
        )))
    }

    fn what_is_missing(&self) -> String {
        let Lost { table, column, scans, .. } = self;
        let has_lost =
            |end| [Hold::Bound(end), Hold::AnyBound(end)].iter().any(|&hold| scans.lost(hold, column).is_some());
        match (has_lost(End::Lower), has_lost(End::Upper)) {
            (true, true) => format!("bounds {table}.{column}"),
            (true, false) => format!("bounds {table}.{column} from below"),
            (false, true) => format!("bounds {table}.{column} from above"),
            (false, false) if self.hold == Hold::InSubquery => format!("holds {table}.{column} to a subquery's values"),
            (false, false) => format!("implies a filter on {table}.{column}"),
        }
    }

    fn subject(&self) -> String {
        format!("{}.{}", self.table, self.column)
    }

    fn at_scan(&self, text: String) -> Loss {
        Loss { is_at_scan: true, ..Loss::at(self.scan_span(), self.condition, text) }
    }

    fn present_scans(&self) -> impl Iterator<Item = (&Plan, &Scan)> {
        self.scans.nodes.iter().filter_map(|&node| Some((node, node.as_scan()?)))
    }

    /// Those of the table's present scans that lack the hold.
    fn lacking_scans(&self) -> impl Iterator<Item = (&Plan, &Scan)> {
        let with_stored = self.present_scans().zip(&self.scans.new);
        with_stored.filter(|(_, stored)| self.hold.condition(stored, self.column).is_none()).map(|(scan, _)| scan)
    }

    fn scan_span(&self) -> &Span {
        self.lacking_scans().find_map(|(node, _)| node.span()).unwrap_or(self.report.span())
    }

    fn written_at(&self, filter: &Conjunct) -> &Span {
        filter.sources.first().map_or(self.scan_span(), |id| &self.report.trace.query.conditions[id.0].span)
    }

    fn filters(&self) -> impl Iterator<Item = (&Scan, &Conjunct)> {
        self.lacking_scans().flat_map(|(_, scan)| scan.filters.iter().map(move |filter| (scan, filter)))
    }

    /// Whether a condition would give the hold, if `is_key` picked the bare column.
    fn would_hold(&self, scan: &Scan, condition: &Expr, is_key: &dyn Fn(&Expr) -> bool) -> bool {
        let bounds = scan.bounds_by(condition, is_key);
        match self.hold {
            Hold::Bound(End::Lower) | Hold::AnyBound(End::Lower) => bounds.below,
            Hold::Bound(End::Upper) | Hold::AnyBound(End::Upper) => bounds.above,
            Hold::ClosedRange | Hold::ConstantBound | Hold::InSubquery => bounds.is_bounded(),
            Hold::BareFilter | Hold::AnyFilter => condition.find(&is_key).is_some(),
        }
    }

    fn wrapped(&self) -> Option<(&Conjunct, &Expr)> {
        if !matches!(self.hold, Hold::Bound(_) | Hold::BareFilter) {
            return None;
        }
        self.filters().find_map(|(scan, filter)| {
            let wrapper = operands(&filter.expr).into_iter().find(|operand| wraps(scan, operand, self.column))?;
            self.would_hold(scan, &filter.expr, &|operand| operand == wrapper).then_some((filter, wrapper))
        })
    }

    /// If the condition was written on a bare column: the SELECT, as of a view, that makes that column an expression.
    fn select_that_computes(&self, filter: &Conjunct) -> Option<&Span> {
        let query = &self.report.trace.query;
        let written = &query.conditions[filter.sources.first()?.0].expr;
        let mut column = operands(written).into_iter().find(|own| !own.columns().is_empty())?.as_column()?;
        // Parents come first, so the column's definitions are met in order.
        for node in query.plan.nodes() {
            let Operator::Project(project) = node.operator() else { continue };
            if let Some(item) = project.items.iter().find(|item| item.column == *column) {
                match item.expr.as_column() {
                    Some(inner) => column = inner,
                    None => return node.span(),
                }
            }
        }
        None
    }

    /// A column that prunes, and has gained what this one, which does not prune, has lost. A rename looks like that.
    fn key_bounded_instead(&self) -> Option<&KeyBounds> {
        let (node, _) = self.lacking_scans().next()?;
        let (_, keys) = self.report.pruning.iter().find(|(own, _)| own.is(node))?;
        if keys.iter().any(|key| key.column.is(self.base_column())) {
            return None;
        }
        keys.iter().find(|key| {
            let has_hold = |scan: &&StoredScan| self.hold.condition(scan, &key.column.key()).is_some();
            self.scans.new.iter().all(has_hold) && !self.scans.old.iter().any(has_hold)
        })
    }

    /// Whether a join of any kind still holds the column to another table's values.
    fn is_joined_on(&self) -> bool {
        let joined = join_bounds::by_scan(&self.report.trace.after);
        self.lacking_scans().any(|(_, scan)| {
            let mut conditions = joined.get(&scan.id).into_iter().flatten();
            conditions.any(|(_, condition)| is_held_to_values(scan, condition, self.column))
        })
    }

    /// An OR of which one branch would do.
    fn weakened(&self) -> Option<&Conjunct> {
        let is_weakened = |(scan, filter): &(&Scan, &Conjunct)| {
            let is_key = |operand: &Expr| keys_in(scan, operand).iter().eq([self.column]);
            let would_do = |branch: &Expr| self.would_hold(scan, branch, &is_key);
            *filter.expr.op() == Op::Or && filter.expr.args().iter().any(would_do)
        };
        self.filters().find(is_weakened).map(|(_, filter)| filter)
    }

    /// A condition that would do, on a column of this name whose table is unknown.
    fn unowned(&self) -> Option<&Conjunct> {
        let (_, scan) = self.present_scans().next()?;
        let name = self.base_column();
        let is_unowned = |part: &Expr| matches!(part.op(), Op::Unowned(own) if own.is(name));
        let is_key = |operand: &Expr| operand.find(&is_unowned).is_some();
        let mut conjuncts = self.report.trace.after.nodes().flat_map(Plan::conjuncts);
        conjuncts.find(|conjunct| self.would_hold(scan, &conjunct.expr, &is_key))
    }

    /// The column of which the key may be a field.
    fn base_column(&self) -> &str {
        self.column.split('.').next().unwrap_or(self.column)
    }

    /// What stops the condition that is most likely the lost one.
    fn blocker(&self) -> Option<Obstacle> {
        let trace = &self.report.trace;
        let column = self.base_column();
        let lacking: Vec<_> = self.lacking_scans().map(|(_, scan)| scan.id).collect();
        for site in scan_sites(&trace.after, &|scan| lacking.contains(&scan.id)) {
            for outcome in &trace.outcomes {
                if let Some(route) = route(trace, &self.report.rule_set, outcome.id, &site)
                    && route.arrival == Arrival::Stopped
                    && route.tests(site.scan(), column)
                    && !self.is_only_not_null(&trace.query.conditions[outcome.id.0].expr)
                {
                    return route.blockers.into_iter().next();
                }
            }
        }
        // A copy that inference made has no route once the join that carried it has changed.
        let (_, scan) = self.present_scans().next()?;
        let is_key = |operand: &Expr| operand.as_column().is_some_and(|own| own.name.is(column));
        let would_do = |blocked: &&Blocked| {
            let condition = blocked.obstacle.condition.as_ref();
            blocked.is_move() && condition.is_some_and(|own| self.would_hold(scan, &own.expr, &is_key))
        };
        trace.blocked.iter().find(would_do).map(|blocked| blocked.obstacle.clone())
    }

    fn is_only_not_null(&self, condition: &Expr) -> bool {
        matches!(self.hold, Hold::Bound(_) | Hold::AnyBound(_))
            && *condition.op() == (Op::Is { test: crate::plan::Test::Null, negated: true })
    }
}

/// What the tests of a condition are put to.
fn operands(condition: &Expr) -> Vec<&Expr> {
    match condition.op() {
        Op::And | Op::Or | Op::Not => condition.args().iter().flat_map(operands).collect(),
        _ => condition.args().iter().collect(),
    }
}

pub fn blocked(report: &Report, obstacle: &Obstacle, what: &str) -> Loss {
    let source = obstacle.condition.iter().flat_map(|own| &own.sources).next();
    let written = source.map(|id| &report.trace.query.conditions[id.0].span);
    let span = obstacle.blocker.as_ref().or(written).unwrap_or(report.span());
    let loss = Loss::at(span, obstacle.code, format!("{what} It is blocked on {span}: {}", obstacle.why));
    Loss { may_rest_on_macro: matches!(obstacle.kind, ObstacleKind::Unknown | ObstacleKind::Unsupported), ..loss }
}
