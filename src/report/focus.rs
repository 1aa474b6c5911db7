//! `--why` and `--table`: the conditions and scans that the user asks about.

use super::Report;
use crate::optimize::{Outcome, Route, ScanSite, route, scan_sites};
use crate::plan::{Scan, Written};

#[derive(Clone, Default)]
pub struct Focus {
    /// A line number, or text that the condition holds.
    pub condition: Option<String>,
    pub table: Option<String>,
}

/// The chosen scans, and what becomes of each chosen condition on its way to each.
pub struct Answers<'a> {
    pub scans: Vec<ScanSite>,
    pub conditions: Vec<(&'a Outcome, Vec<Option<Route>>)>,
}

fn squeezed(text: &str) -> String {
    text.to_lowercase().split_whitespace().collect()
}

impl Focus {
    pub fn is_set(&self) -> bool {
        self.condition.is_some() || self.table.is_some()
    }

    /// A number past the file's last line is text, as in `--why 2025`.
    fn wants_condition(&self, written: &Written, last_line: u32) -> bool {
        self.condition.as_ref().is_none_or(|wanted| match wanted.parse::<u32>() {
            Ok(line) if line <= last_line => (written.span.line()..=written.span.last_line()).contains(&line),
            _ => [&written.text, written.expr.text()].iter().any(|text| squeezed(text).contains(&squeezed(wanted))),
        })
    }

    fn wants_scan(&self, scan: &Scan) -> bool {
        let wanted = self.table.as_deref().map(|path| path.rsplit('.').next().unwrap_or(path));
        wanted.is_none_or(|wanted| scan.table.name().is(wanted) || scan.alias.is(wanted))
    }

    /// `None` if the query has no such condition or no such table.
    pub fn answers<'a>(&self, report: &'a Report) -> Option<Answers<'a>> {
        let trace = &report.trace;
        let scans = scan_sites(&trace.after, &|scan| self.wants_scan(scan));
        let file = &report.span().file;
        let last_line = file.line_at(file.text.trim_end().len());
        let chosen = trace
            .outcomes
            .iter()
            .filter(|outcome| self.wants_condition(&trace.query.conditions[outcome.id.0], last_line));
        let routes = |outcome: &'a Outcome| {
            (outcome, scans.iter().map(|site| route(trace, &report.rule_set, outcome.id, site)).collect::<Vec<_>>())
        };
        let mut conditions: Vec<_> = chosen.map(routes).collect();
        let has_table = self.table.is_none() || trace.query.plan.scans().any(|scan| self.wants_scan(scan));
        let is_match = has_table && (self.condition.is_none() || !conditions.is_empty());
        conditions.retain(|(_, routes)| self.condition.is_some() || routes.iter().any(Option::is_some));
        is_match.then_some(Answers { scans, conditions })
    }
}
