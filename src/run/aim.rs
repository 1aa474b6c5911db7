//! Databases that are built for a query, where random rows would seldom get through its joins and filters.
//!
//! One is made in three steps. `sketch` walks a plan and asks what a row of its result would take: blank rows for the
//! scans, and demands on their cells. One condition on the way may be twisted, so that the row sits on its boundary or
//! just fails it; `sites` says which are worth twisting. `solve` then looks for values that meet the demands.

mod draft;
mod sites;
mod sketch;
mod solve;

use fastrand::Rng;

use super::schema::{Contender, Dataset, Schema};
use draft::Draft;
use sites::Guide;
use sketch::Sketcher;

/// A sketch whose demands contradict each other is started again this often.
const ATTEMPTS: usize = 4;

pub struct Aim<'a> {
    schema: &'a Schema,
    guides: Vec<Guide>,
}

impl<'a> Aim<'a> {
    /// Given two plans, it aims at the places where they differ.
    pub fn new(schema: &'a Schema, plans: &[Contender]) -> Self {
        let mut guides: Vec<Guide> =
            plans.iter().map(|own| Guide::new(own.plan, own.columns, schema.dialect)).collect();
        if let [first, second] = guides.as_mut_slice() {
            first.focus_against(second);
            second.focus_against(first);
        }
        Self { schema, guides }
    }

    /// How many conditions and operators there are to try.
    pub fn site_count(&self) -> usize {
        self.guides.iter().map(|guide| guide.sites.len()).max().unwrap_or(0)
    }

    /// The same seed gives the same rows. They may break the schema's constraints.
    pub fn dataset(&self, seed: u64) -> Dataset {
        let mut rng = Rng::with_seed(seed);
        let guide = &self.guides[rng.usize(..self.guides.len())];
        let twist = guide.choose_site(&mut rng);
        // A row that cannot get all the way through may show a difference all the same.
        let attempts = if rng.u8(..4) == 0 { 1 } else { ATTEMPTS };
        let plain_rows = [0, 0, 0, 1, 1, 2][rng.usize(..6)];
        let mut best: Option<(usize, Dataset)> = None;
        for _ in 0..attempts {
            let mut draft = Draft::new(self.schema);
            let mut sketcher = Sketcher::new(guide, &mut draft, &mut rng);
            for _ in 0..plain_rows {
                sketcher.add_result_row(None);
            }
            sketcher.add_result_row(twist);
            let (unmet, dataset) = solve::solve(draft, &mut rng);
            if unmet == 0 {
                return dataset;
            }
            if best.as_ref().is_none_or(|(fewest, _)| unmet < *fewest) {
                best = Some((unmet, dataset));
            }
        }
        best.map(|(_, dataset)| dataset).unwrap_or_default()
    }
}
