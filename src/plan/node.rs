//! Plan trees: immutable and shared, with the facts that every rule asks for cached on each node.

mod columns;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::column::fresh_id;
use super::operator::*;
use super::{Column, ColumnSet, Conjunct, Expr, Fact, Op, Subquery, Written, add_conjuncts};
use crate::source::Span;

/// A bound query.
#[derive(Clone, Debug)]
pub struct Query {
    pub plan: Plan,
    /// The result's columns, in order.
    pub columns: Vec<Column>,
    /// Indexed by `ConditionId`.
    pub conditions: Vec<Written>,
}

/// The way from a root to a node, as indexes into `Plan::children`.
pub type Path = SmallVec<[u32; 8]>;

/// Identifies an operator while rewrites change its conditions, its kind or its inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OperatorId(u64);

/// What a node keeps when only its inputs change.
struct Head {
    id: OperatorId,
    operator: Operator,
    span: Option<Span>,
    subqueries: Vec<Rc<Subquery>>,
    volatile: bool,
}

struct Node {
    head: Rc<Head>,
    inputs: Vec<Plan>,
    size: usize,
    height: usize,
    volatile: bool,
    has_outer_join: bool,
    has_grouping: bool,
    outputs: OnceCell<Rc<ColumnSet>>,
    outer_columns: OnceCell<ColumnSet>,
    detail: OnceCell<Rc<str>>,
    /// For each expression asked about so far.
    facts: RefCell<FxHashMap<Expr, Vec<Fact>>>,
    /// The last pass of the optimizer that found nothing to do in this subtree.
    settled_in: Cell<u32>,
}

#[derive(Clone)]
pub struct Plan(Rc<Node>);

impl Head {
    fn new(id: OperatorId, operator: Operator, span: Option<Span>) -> Rc<Head> {
        let mut subqueries: Vec<Rc<Subquery>> = Vec::new();
        let mut seen = FxHashSet::default();
        let mut volatile = matches!(&operator, Operator::Opaque(opaque) if opaque.volatile);
        operator.for_each_expr(|expr| {
            volatile |= expr.is_volatile();
            expr.visit_subqueries(&mut |_, subquery| {
                if seen.insert(subquery) {
                    subqueries.push(Rc::clone(subquery));
                }
            });
        });
        Rc::new(Head { id, operator, span, subqueries, volatile })
    }
}

impl Plan {
    pub fn new(operator: Operator, inputs: Vec<Plan>, span: Option<Span>) -> Plan {
        Plan::with_head(Head::new(OperatorId(fresh_id()), operator, span), inputs)
    }

    /// The same operator of the query, in another form.
    pub(super) fn rebuilt(&self, operator: Operator, inputs: Vec<Plan>) -> Plan {
        Plan::with_head(Head::new(self.id(), operator, self.span().cloned()), inputs).sharing_outputs_with(self)
    }

    fn with_head(head: Rc<Head>, inputs: Vec<Plan>) -> Plan {
        let pads = |join: &Join| Side::BOTH.iter().any(|&side| join.kind.pads(side));
        let children = || inputs.iter().chain(head.subqueries.iter().map(|subquery| &subquery.plan));
        Plan(Rc::new(Node {
            size: children().fold(1, |size: usize, child| size.saturating_add(child.size())),
            height: 1 + children().map(Plan::height).max().unwrap_or(0),
            volatile: head.volatile || inputs.iter().any(Plan::is_volatile),
            has_outer_join: matches!(&head.operator, Operator::Join(join) if pads(join))
                || inputs.iter().any(Plan::has_outer_join),
            has_grouping: head.operator.is_grouping() || inputs.iter().any(Plan::has_grouping),
            head,
            inputs,
            outputs: OnceCell::new(),
            outer_columns: OnceCell::new(),
            detail: OnceCell::new(),
            facts: RefCell::default(),
            settled_in: Cell::new(0),
        }))
    }

    /// No rows, with this plan's columns in their types.
    pub fn emptied(&self) -> Plan {
        Plan::new(Operator::Values(Values::new(self.outputs().to_vec(), Vec::new())), Vec::new(), None)
    }

    pub fn join(join: Join, left: Plan, right: Plan, span: Option<Span>) -> Plan {
        Plan::new(Operator::Join(join), vec![left, right], span)
    }

    /// A new operator with this plan as its input.
    pub fn under(&self, operator: Operator) -> Plan {
        Plan::new(operator, vec![self.clone()], None)
    }

    /// This plan with more conditions applied. They join a Filter that is already on top.
    pub fn filtered(&self, conjuncts: Vec<Conjunct>) -> Plan {
        if conjuncts.is_empty() {
            return self.clone();
        }
        let (mut all, input) = match self.operator() {
            Operator::Filter(existing) => (existing.clone(), self.input()),
            _ => (Vec::new(), self),
        };
        add_conjuncts(&mut all, conjuncts);
        input.under(Operator::Filter(all))
    }

    pub fn projected(&self, items: Vec<Item>) -> Plan {
        self.under(Operator::Project(Project { items, boundary: None }))
    }

    /// This plan with computed columns added, or put in place of columns with the same id.
    pub fn extended(&self, items: Vec<Item>) -> Plan {
        if items.is_empty() {
            return self.clone();
        }
        let kept = self.outputs().iter().filter(|column| items.iter().all(|item| item.column != **column));
        self.projected(kept.map(Item::pass).chain(items.iter().cloned()).collect())
    }

    pub fn distinct(&self, keys: Vec<Item>) -> Plan {
        self.under(Operator::Aggregate(Aggregate { distinct: true, ..Aggregate::new(keys, Vec::new()) }))
    }

    pub fn with_operator(&self, operator: Operator) -> Plan {
        self.rebuilt(operator, self.0.inputs.clone())
    }

    pub fn with_inputs(&self, inputs: Vec<Plan>) -> Plan {
        Plan::with_head(Rc::clone(&self.0.head), inputs).sharing_outputs_with(self)
    }

    pub fn with_input(&self, input: Plan) -> Plan {
        self.with_inputs(vec![input])
    }

    pub fn with_side(&self, side: Side, input: Plan) -> Plan {
        let mut inputs = self.0.inputs.clone();
        inputs[side as usize] = input;
        self.with_inputs(inputs)
    }

    /// This Filter with other conjuncts over another input, or just that input if there are none.
    pub fn with_remainder(&self, conjuncts: Vec<Conjunct>, input: Plan) -> Plan {
        if conjuncts.is_empty() { input } else { self.rebuilt(Operator::Filter(conjuncts), vec![input]) }
    }

    pub fn id(&self) -> OperatorId {
        self.0.head.id
    }

    pub fn operator(&self) -> &Operator {
        &self.0.head.operator
    }

    pub fn inputs(&self) -> &[Plan] {
        &self.0.inputs
    }

    pub fn input(&self) -> &Plan {
        &self.0.inputs[0]
    }

    pub fn side(&self, side: Side) -> &Plan {
        &self.0.inputs[side as usize]
    }

    pub fn span(&self) -> Option<&Span> {
        self.0.head.span.as_ref()
    }

    /// The subqueries that this operator's own expressions hold.
    pub fn subqueries(&self) -> &[Rc<Subquery>] {
        &self.0.head.subqueries
    }

    /// The inputs, then the plans of the subqueries.
    pub fn children(&self) -> impl Iterator<Item = &Plan> {
        self.inputs().iter().chain(self.subqueries().iter().map(|subquery| &subquery.plan))
    }

    pub fn with_children(&self, mut children: Vec<Plan>) -> Plan {
        let plans = children.split_off(self.inputs().len());
        if plans.iter().zip(self.subqueries()).all(|(new, old)| new.is(&old.plan)) {
            return self.with_inputs(children);
        }
        fn swap(expr: &Expr, old: &[Rc<Subquery>], plans: &[Plan]) -> Expr {
            expr.replace(&mut |part| match part.as_subquery() {
                Some(subquery) => {
                    let plan = plans[old.iter().position(|candidate| candidate == subquery)?].clone();
                    let args = part.args().iter().map(|arg| swap(arg, old, plans)).collect();
                    Some(Expr::new(Op::Subquery(Rc::new(Subquery { plan, ..Subquery::clone(subquery) })), args))
                }
                None => (!part.has_subquery()).then(|| part.clone()),
            })
        }
        let operator = self.operator().map_exprs(|expr| swap(expr, self.subqueries(), &plans));
        self.rebuilt(operator, children)
    }

    pub fn at(&self, path: &[u32]) -> Option<&Plan> {
        path.iter().try_fold(self, |node, &index| node.children().nth(index as usize))
    }

    /// The first operator from here down that is not a Filter.
    pub fn below_filters(&self) -> &Plan {
        if self.as_filter().is_some() { self.input().below_filters() } else { self }
    }

    /// This plan with the node at `path` replaced.
    pub fn replaced(&self, path: &[u32], replacement: &Plan) -> Plan {
        let Some((&first, rest)) = path.split_first() else { return replacement.clone() };
        let mut children: Vec<Plan> = self.children().cloned().collect();
        children[first as usize] = children[first as usize].replaced(rest, replacement);
        self.with_children(children)
    }

    /// Every node, parents first, including those of subqueries.
    pub fn nodes(&self) -> impl Iterator<Item = &Plan> {
        self.nodes_where(|_| true)
    }

    /// As `nodes`, without each node that is not wanted and all that is below it.
    pub(super) fn nodes_where(&self, is_wanted: impl Fn(&Plan) -> bool) -> impl Iterator<Item = &Plan> {
        let mut pending: SmallVec<[&Plan; 16]> = smallvec![self];
        std::iter::from_fn(move || {
            let node = std::iter::from_fn(|| pending.pop()).find(|node| is_wanted(node))?;
            node.subqueries().iter().rev().for_each(|subquery| pending.push(&subquery.plan));
            node.inputs().iter().rev().for_each(|input| pending.push(input));
            Some(node)
        })
    }

    pub fn scans(&self) -> impl Iterator<Item = &Scan> {
        self.nodes().filter_map(Plan::as_scan)
    }

    /// Whether this is the very same node.
    pub fn is(&self, other: &Plan) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }

    /// A key for maps of nodes, valid while the node lives.
    pub fn address(&self) -> usize {
        Rc::as_ptr(&self.0) as usize
    }

    /// As `address`, but the same for nodes that differ only in their inputs.
    pub fn operator_address(&self) -> usize {
        Rc::as_ptr(&self.0.head) as usize
    }

    /// The number of operators in the tree.
    pub fn size(&self) -> usize {
        self.0.size
    }

    pub fn height(&self) -> usize {
        self.0.height
    }

    pub fn is_volatile(&self) -> bool {
        self.0.volatile
    }

    /// `is_volatile`, but for calls that only return a set. Those may not be copied, yet give the same set each time.
    pub fn may_differ_between_runs(&self) -> bool {
        let is_source = |node: &Plan| {
            let mut found = matches!(node.operator(), Operator::Opaque(opaque) if opaque.volatile);
            let is_volatile_call = |part: &Expr| part.function().is_some_and(|function| function.is_volatile());
            node.operator().for_each_expr(|expr| found |= expr.find(&is_volatile_call).is_some());
            found
        };
        self.is_volatile() && self.nodes().any(is_source)
    }

    /// Whether this operator treats rows together, so that a query around it cannot be merged with it.
    pub fn is_block(&self) -> bool {
        use Operator::{Aggregate, DistinctOn, Limit, SetOperation, Window};
        matches!(self.operator(), Aggregate(_) | Window(_) | DistinctOn(_) | Limit(_) | SetOperation(_))
    }

    /// The operators of the outermost SELECT, from the top down to its FROM clause.
    pub fn clauses(&self) -> impl Iterator<Item = &Plan> {
        let is_inside = |node: &&Plan| !node.is_derived_table() && node.as_join().is_none();
        std::iter::successors(Some(self), move |node| node.inputs().first().filter(is_inside))
    }

    /// A derived table's name is on its select list, which its DISTINCT, ORDER BY and LIMIT stand above.
    fn is_derived_table(&self) -> bool {
        match self.operator() {
            Operator::Limit(_) | Operator::Sort(_) | Operator::Aggregate(Aggregate { distinct: true, .. }) => {
                self.input().is_derived_table()
            }
            _ => self.boundary().is_some(),
        }
    }

    pub fn has_outer_join(&self) -> bool {
        self.0.has_outer_join
    }

    pub fn has_grouping(&self) -> bool {
        self.0.has_grouping
    }

    pub fn settled_in(&self) -> &Cell<u32> {
        &self.0.settled_in
    }

    /// What follows the title in a tree. A trace draws most nodes several times.
    pub fn detail(&self) -> Rc<str> {
        Rc::clone(self.0.detail.get_or_init(|| self.write_detail().into()))
    }

    /// As `facts_about`, for a search on its way down. Keeping the answer at every node would cost more than it saves.
    pub(super) fn facts_in_passing(&self, key: &Expr) -> Vec<Fact> {
        let known = self.0.facts.borrow().get(key).cloned();
        known.unwrap_or_else(|| self.find_facts(key))
    }

    /// The conditions known to hold of `key`, an expression over this plan's outputs.
    pub fn facts_about(&self, key: &Expr) -> Vec<Fact> {
        if let Some(facts) = self.0.facts.borrow().get(key) {
            return facts.clone();
        }
        let facts = self.find_facts(key);
        self.0.facts.borrow_mut().insert(key.clone(), facts.clone());
        facts
    }

    pub fn as_scan(&self) -> Option<&Scan> {
        if let Operator::Scan(scan) = self.operator() { Some(scan) } else { None }
    }

    pub fn as_join(&self) -> Option<&Join> {
        if let Operator::Join(join) = self.operator() { Some(join) } else { None }
    }

    pub fn as_filter(&self) -> Option<&[Conjunct]> {
        if let Operator::Filter(conjuncts) = self.operator() { Some(conjuncts) } else { None }
    }

    /// Whether this is a function in FROM, modelled or not.
    pub fn is_table_function(&self) -> bool {
        matches!(self.operator(), Operator::Unnest(_) | Operator::Opaque(Opaque { form: OpaqueForm::Function(..), .. }))
    }

    pub fn is_empty(&self) -> bool {
        matches!(self.operator(), Operator::Values(values) if values.rows.is_empty())
    }

    /// The conjuncts of a Filter, Scan or Join.
    pub fn conjuncts(&self) -> impl Iterator<Item = &Conjunct> {
        let (first, second): (&[Conjunct], &[Conjunct]) = match self.operator() {
            Operator::Filter(conjuncts) | Operator::AsOf(AsOf { on: conjuncts, .. }) => (conjuncts, &[]),
            Operator::Scan(scan) => (&scan.filters, &[]),
            Operator::Join(join) => (&join.null_aware, &join.on),
            _ => (&[], &[]),
        };
        first.iter().chain(second)
    }
}

impl std::fmt::Debug for Plan {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.label())?;
        if self.size() > 1 { f.debug_list().entries(self.children()).finish() } else { Ok(()) }
    }
}
