//! Walks a plan, and drafts the rows that it would take for one row to come out of each operator.

mod conditions;
mod groups;

use fastrand::Rng;
use rustc_hash::{FxHashMap, FxHashSet};

use super::draft::{Draft, DraftRow};
use super::sites::{Guide, Site};
use crate::plan::{
    Column, Conjunct, Expr, Item, Join, JoinKind, MentionId, Operator, Plan, Scan, SetKind, SetOperation, Side,
};
use crate::run::term::Term;

/// Past this many rows, nothing optional is added, and past the most, nothing at all.
const AMPLE_ROWS: usize = 40;
const MOST_ROWS: usize = 700;
const MOST_RECURSION: usize = 7;

pub struct Sketcher<'a, 'b> {
    guide: &'a Guide,
    draft: &'a mut Draft<'b>,
    rng: &'a mut Rng,
    /// Each column's value in the row that is being drafted.
    values: FxHashMap<Column, Term>,
    twist: Twist,
    /// The chance in a hundred that a scan takes a row that it has taken before, and one that another scan has.
    repeat_percent: u8,
    borrow_percent: u8,
    taken: Vec<(MentionId, DraftRow)>,
    ctes: FxHashMap<MentionId, (Plan, Vec<Column>)>,
    recursion: usize,
    /// The values of uncorrelated scalar subqueries, by the address of each plan.
    scalars: FxHashMap<usize, Term>,
    last_result: Vec<Term>,
}

/// The site that the row must pass through, and not in the ordinary way.
#[derive(Default)]
struct Twist {
    condition: Option<Expr>,
    nodes: FxHashSet<usize>,
    exprs: FxHashSet<Expr>,
}

impl<'a, 'b> Sketcher<'a, 'b> {
    pub fn new(guide: &'a Guide, draft: &'a mut Draft<'b>, rng: &'a mut Rng) -> Self {
        Self {
            guide,
            draft,
            values: FxHashMap::default(),
            twist: Twist::default(),
            repeat_percent: [0, 0, 30, 50, 75][rng.usize(..5)],
            borrow_percent: [0, 0, 0, 15, 50][rng.usize(..5)],
            rng,
            taken: Vec::new(),
            ctes: FxHashMap::default(),
            recursion: 0,
            scalars: FxHashMap::default(),
            last_result: Vec::new(),
        }
    }

    pub fn add_result_row(&mut self, site: Option<&Site>) {
        self.twist = site.map_or_else(Twist::default, |site| {
            let (nodes, exprs) = site.holders();
            Twist { condition: site.condition.clone(), nodes, exprs }
        });
        let guide = self.guide;
        self.row_of(&guide.plan);
        let result = self.values_of(&guide.columns);
        // Two rows that come out alike show what is done with repeats.
        if self.chance(25) {
            self.draft.demand_alike(&self.last_result, &result);
        }
        self.last_result = result;
    }

    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    /// Whether to add rows that the result's row could do without.
    fn may_add(&mut self, percent: u8) -> bool {
        self.draft.rows.len() < AMPLE_ROWS && self.chance(percent)
    }

    fn holds_twist(&self, node: &Plan) -> bool {
        self.twist.nodes.contains(&node.address())
    }

    fn without_twist<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let twist = std::mem::take(&mut self.twist);
        let result = work(self);
        self.twist = twist;
        result
    }

    fn values_of(&self, columns: &[Column]) -> Vec<Term> {
        columns.iter().map(|column| self.values.get(column).cloned().unwrap_or(Term::NULL)).collect()
    }

    fn set(&mut self, columns: &[Column], values: Vec<Term>) {
        self.values.extend(columns.iter().cloned().zip(values));
    }

    fn pad(&mut self, node: &Plan) {
        self.set(node.outputs(), vec![Term::NULL; node.outputs().len()]);
    }

    fn terms_of(&mut self, items: &[Item]) -> Vec<Term> {
        items.iter().map(|item| self.term(&item.expr)).collect()
    }

    fn pass<'c>(&mut self, conjuncts: impl IntoIterator<Item = &'c Conjunct>) {
        for conjunct in conjuncts {
            self.demand(&conjunct.expr, true);
        }
    }

    /// Afterwards `values` holds the node's outputs.
    fn row_of(&mut self, node: &Plan) {
        if self.draft.rows.len() >= MOST_ROWS {
            return self.pad(node);
        }
        match node.operator() {
            Operator::Scan(scan) => self.scan(scan),
            Operator::Filter(conjuncts) => {
                self.row_of(node.input());
                self.pass(conjuncts);
            }
            Operator::Project(project) => {
                self.row_of(node.input());
                let terms = self.terms_of(&project.items);
                self.values.extend(project.items.iter().map(|item| item.column.clone()).zip(terms));
            }
            Operator::Join(join) => self.join(node, join),
            Operator::Aggregate(aggregate) => self.group(node, aggregate),
            Operator::Window(calls) => self.window(node, calls),
            Operator::DistinctOn(distinct) => {
                let copies = self.copies(node);
                self.ordered_rows(node.input(), &distinct.keys, &distinct.order, copies, &[]);
            }
            Operator::Limit(limit) => self.limit(node, limit),
            Operator::Sort(keys) if self.holds_twist(node) && !self.holds_twist(node.input()) => {
                // A later key decides only between rows that tie on those before it.
                let (tied, deciding) = keys.split_at(self.rng.usize(..keys.len().max(1)));
                let tied: Vec<Expr> = tied.iter().map(|key| key.expr.clone()).collect();
                let copies = self.copies(node);
                self.ordered_rows(node.input(), &tied, deciding, copies, &[]);
            }
            Operator::Sort(_) | Operator::RowId(_) => self.row_of(node.input()),
            Operator::SetOperation(set) => self.set_operation(node, set),
            Operator::Values(values) => match self.rng.choice(&values.rows) {
                Some(row) => {
                    let terms = row.iter().map(|value| self.term(value)).collect();
                    self.set(&values.columns, terms);
                }
                None => self.pad(node),
            },
            Operator::With(with) => {
                self.ctes.insert(with.cte.id, (node.input().clone(), with.columns.clone()));
                self.row_of(node.side(Side::Right));
            }
            Operator::CteRef(reference) => match self.ctes.get(&reference.cte.id).cloned() {
                Some((definition, columns)) if self.recursion < MOST_RECURSION => {
                    // A recursive CTE is drafted inside itself, and would overwrite its own columns.
                    let outer_values = self.values.clone();
                    self.recursion += 1;
                    self.row_of(&definition);
                    self.recursion -= 1;
                    let row = self.values_of(&columns);
                    self.values = outer_values;
                    self.set(&reference.columns, row);
                }
                _ => self.pad(node),
            },
            _ => self.pad(node),
        }
    }

    fn scan(&mut self, scan: &Scan) {
        let schema = self.draft.schema;
        let Some(table) = schema.position_of(&scan.table) else { return };
        let is_repeat = self.chance(self.repeat_percent);
        let is_borrowed = self.chance(self.borrow_percent);
        let fits = |(id, row): &&(MentionId, DraftRow)| {
            if *id == scan.id { is_repeat } else { is_borrowed && row.table == table }
        };
        let earlier: Vec<DraftRow> = self.taken.iter().filter(fits).map(|(_, row)| *row).collect();
        let row = self.rng.choice(earlier).unwrap_or_else(|| self.draft.add_row(table));
        self.taken.push((scan.id, row));
        for (position, column) in scan.columns.iter() {
            let cell = schema.tables[table].place_of(*position).map(|at| Term::Cell(row.first_cell + at));
            self.values.insert(column.clone(), cell.unwrap_or(Term::NULL));
        }
        self.pass(&scan.filters);
    }

    fn join(&mut self, node: &Plan, join: &Join) {
        let is_site = self.holds_twist(node) && !node.inputs().iter().any(|input| self.holds_twist(input));
        let mut alone = None;
        for side in Side::BOTH {
            let percent = match join.kind {
                _ if !join.kind.preserves(side) && join.kind != JoinKind::Semi
                    || side == Side::Right && !join.kind.outputs(side) =>
                {
                    0
                }
                _ if self.holds_twist(node.side(side.other())) => 0,
                _ if is_site && self.twist.condition.is_some() => 0,
                _ if is_site => 50,
                JoinKind::Anti => 85,
                JoinKind::Semi => 0,
                _ => 20,
            };
            if self.chance(percent) {
                alone = Some(side);
            }
        }
        if let Some(side) = alone {
            self.row_of(node.side(side));
            self.pad(node.side(side.other()));
        } else {
            self.row_of(node.side(Side::Left));
            // A second match shows whether the join repeats rows.
            let percent = if is_site { 35 } else { 6 };
            for _ in 0..1 + usize::from(self.may_add(percent)) {
                self.row_of(node.side(Side::Right));
                self.pass(node.conjuncts());
            }
        }
        if let Some(mark) = &join.mark {
            self.values.insert(mark.clone(), Term::integer(usize::from(alone.is_none())));
        }
    }

    fn branch(&mut self, node: &Plan, set: &SetOperation, at: usize) -> Vec<Term> {
        self.row_of(&node.inputs()[at]);
        self.values_of(&set.branches[at])
    }

    fn set_operation(&mut self, node: &Plan, set: &SetOperation) {
        let count = node.inputs().len();
        let twisted = node.inputs().iter().position(|input| self.holds_twist(input));
        let repeat_percent = if self.holds_twist(node) && twisted.is_none() { 70 } else { 12 };
        let first = match set.kind {
            // The last branch of a recursive CTE is the one that goes deeper.
            SetKind::Union if (1..MOST_RECURSION - 1).contains(&self.recursion) && self.chance(40) => count - 1,
            SetKind::Union if self.recursion + 1 < MOST_RECURSION => twisted.unwrap_or_else(|| self.rng.usize(..count)),
            _ => 0,
        };
        let row = self.branch(node, set, first);
        let mut others: Vec<usize> = match set.kind {
            SetKind::Union => Vec::new(),
            SetKind::Intersect => (1..count).collect(),
            SetKind::Except => twisted.into_iter().filter(|&at| at > 0).collect(),
        };
        if self.may_add(repeat_percent) {
            others.push(self.rng.usize(..count));
        }
        for at in others {
            let other = self.branch(node, set, at);
            self.draft.demand_alike(&row, &other);
        }
        self.set(&set.columns, row);
    }
}
