//! The places in a plan that a database can be aimed at, and which of them another plan lacks.

use std::cell::RefCell;
use std::mem::discriminant;
use std::rc::Rc;

use fastrand::Rng;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::catalog::Type;
use crate::dialect::Dialect;
use crate::plan::{Column, Expr, Op, Operator, Plan};
use crate::run::term::{Operation, Simplified, simplified};
use crate::sql::{Translator, digest};

/// No more rows than this are made for one LIMIT, rank or count.
const MOST_COPIES: usize = 100;

/// A plan, ready to be sketched from.
pub struct Guide {
    pub plan: Plan,
    pub columns: Vec<Column>,
    pub sites: Vec<Site>,
    /// The numbers that a count or a rank is compared with.
    pub counts: Vec<usize>,
    /// The sites that the other plan lacks.
    focus: Vec<usize>,
    translator: Translator,
    simplified: RefCell<FxHashMap<Expr, Rc<Simplified>>>,
}

/// A condition or a part of one, or else an operator.
pub struct Site {
    pub condition: Option<Expr>,
    /// The way to it from the root.
    way: Rc<Way>,
    /// Equal for sites of two plans that do the same thing in the same place.
    likeness: u64,
}

enum Way {
    Root,
    Node(Plan, Rc<Way>),
    Expr(Expr, Rc<Way>),
}

impl Site {
    /// The addresses of the operators that hold it, and the expressions that do.
    pub fn holders(&self) -> (FxHashSet<usize>, FxHashSet<Expr>) {
        let mut nodes = FxHashSet::default();
        let mut exprs = FxHashSet::default();
        let mut way = &self.way;
        loop {
            way = match &**way {
                Way::Root => return (nodes, exprs),
                Way::Node(node, above) => {
                    nodes.insert(node.address());
                    above
                }
                Way::Expr(expr, above) => {
                    exprs.insert(expr.clone());
                    above
                }
            };
        }
    }
}

impl Guide {
    pub fn new(plan: &Plan, columns: &[Column], dialect: Dialect) -> Self {
        let mut guide = Self {
            plan: plan.clone(),
            columns: columns.to_vec(),
            sites: Vec::new(),
            counts: Vec::new(),
            focus: Vec::new(),
            translator: Translator::new(plan, dialect),
            simplified: RefCell::default(),
        };
        let mut collector =
            Collector { guide: &guide, origins: FxHashMap::default(), sites: Vec::new(), counts: Vec::new() };
        collector.node(plan, &Rc::new(Way::Root));
        let Collector { sites, counts, .. } = collector;
        guide.sites = sites;
        guide.counts = counts;
        guide
    }

    pub fn simplified(&self, expr: &Expr) -> Rc<Simplified> {
        let mut known = self.simplified.borrow_mut();
        Rc::clone(known.entry(expr.clone()).or_insert_with(|| Rc::new(simplified(expr, &self.translator))))
    }

    pub fn focus_against(&mut self, other: &Guide) {
        let mut balance: FxHashMap<u64, isize> = FxHashMap::default();
        for site in &self.sites {
            *balance.entry(site.likeness).or_default() += 1;
        }
        for site in &other.sites {
            *balance.entry(site.likeness).or_default() -= 1;
        }
        self.focus = (0..self.sites.len()).filter(|&at| balance[&self.sites[at].likeness] != 0).collect();
    }

    pub fn choose_site(&self, rng: &mut Rng) -> Option<&Site> {
        match rng.u8(..100) {
            0..65 if !self.focus.is_empty() => Some(&self.sites[self.focus[rng.usize(..self.focus.len())]]),
            0..30 => None,
            _ => rng.choice(&self.sites),
        }
    }
}

struct Collector<'a> {
    guide: &'a Guide,
    /// For each column, a digest of the stored columns and the expression that it comes from.
    origins: FxHashMap<Column, u64>,
    sites: Vec<Site>,
    counts: Vec<usize>,
}

impl Collector<'_> {
    /// Gives a digest of the tables that the node reads.
    fn node(&mut self, node: &Plan, above: &Rc<Way>) -> u64 {
        let way = Rc::new(Way::Node(node.clone(), Rc::clone(above)));
        let mut tables = node.inputs().iter().fold(0, |sum: u64, input| sum.wrapping_add(self.node(input, &way)));
        if let Operator::Scan(scan) = node.operator() {
            tables = digest(scan.table.name());
            self.origins.extend(scan.columns.iter().map(|(at, column)| (column.clone(), digest((tables, at)))));
        }
        let variety = match node.operator() {
            Operator::Join(join) => digest((join.kind as u8, join.null_aware.len())),
            Operator::SetOperation(set) => digest((set.kind as u8, set.all)),
            Operator::Aggregate(aggregate) => digest(&aggregate.sets),
            _ => 0,
        };
        // A condition is in the same place if it is over the same tables, and above the same kind of operator.
        let below = node.inputs().first().map(|input| discriminant(input.operator()));
        let place = digest((discriminant(node.operator()), variety, tables, below));
        let mut exprs = Vec::new();
        node.operator().for_each_expr(|expr| exprs.push(expr.clone()));
        let mut content: u64 = 0;
        for expr in &exprs {
            let is_conjunct = node.conjuncts().any(|conjunct| conjunct.expr == *expr);
            let shape = self.expr(expr, is_conjunct, place, &way);
            content = content.wrapping_add(if is_conjunct { 0 } else { shape });
        }
        self.note_origins(node);
        if !matches!(node.operator(), Operator::Filter(_) | Operator::Scan(_)) {
            self.sites.push(Site { condition: None, way, likeness: digest((place, content)) });
        }
        tables
    }

    fn note_origins(&mut self, node: &Plan) {
        let defined: Vec<(&Column, Expr)> = node.operator().definitions();
        for (column, value) in defined {
            self.origins.insert(column.clone(), self.shape(&value));
        }
    }

    /// A digest that is the same for the same expression in another query.
    fn shape(&self, expr: &Expr) -> u64 {
        match expr.op() {
            Op::Column(column) => self.origins.get(column).copied().unwrap_or(0),
            Op::Subquery(subquery) => {
                let columns: Vec<u64> = subquery.columns.iter().map(|column| self.shape(&column.into())).collect();
                let operands: Vec<u64> = expr.args().iter().map(|arg| self.shape(arg)).collect();
                digest((discriminant(&subquery.kind), columns, operands))
            }
            op => expr.args().iter().fold(digest(op), |shape, arg| digest((shape, self.shape(arg)))),
        }
    }

    /// Adds the conditions in an expression, and gives its shape.
    fn expr(&mut self, expr: &Expr, is_condition: bool, place: u64, above: &Rc<Way>) -> u64 {
        if expr.size() > 2_000 {
            return 0;
        }
        let way = Rc::new(Way::Expr(expr.clone(), Rc::clone(above)));
        match &*self.guide.simplified(expr) {
            Simplified::Constant(_) => return self.shape(expr),
            Simplified::Apply(operation, operands) => {
                if let Operation::Compare(_) = operation {
                    self.note_count(operands);
                }
                let is_logic = matches!(operation, Operation::And | Operation::Or | Operation::Not | Operation::IsTrue);
                for operand in operands {
                    self.expr(operand, is_logic, place, &way);
                }
            }
            Simplified::Leaf(leaf) => {
                if let Some(subquery) = leaf.as_subquery() {
                    self.node(&subquery.plan, &way);
                }
            }
        }
        let shape = self.shape(expr);
        if is_condition || expr.ty() == Type::Boolean {
            self.sites.push(Site { condition: Some(expr.clone()), way, likeness: digest((place, shape)) });
        }
        shape
    }

    fn note_count(&mut self, operands: &[Expr]) {
        if operands.iter().any(|operand| operand.ty() == Type::BIGINT) {
            let numbers =
                operands.iter().filter_map(Expr::as_integer).filter_map(|number| usize::try_from(number).ok());
            self.counts.extend(numbers.filter(|number| (2..=MOST_COPIES).contains(number)));
        }
    }
}
