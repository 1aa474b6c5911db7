//! What a rewrite changed, as trees in which only that is marked.

use rustc_hash::{FxHashMap, FxHashSet};

use super::label::Labels;
use super::tree;
use super::view::Lists;
use super::words::counted;
use crate::draw::{Branch, ConditionLine, Diff, Role, Sign};
use crate::optimize::{Change, Located, Spot, Vacancy};
use crate::plan::{Conjunct, Expr, MOST_TABLES_COUNTED, Origin, Plan, and_list, phrase};

/// More conditions than this, in one operator that the step leaves alone, are counted and not shown.
const MOST_BYSTANDERS: usize = 2;
const LONGEST_TABLE_LIST: usize = 40;
const LONGEST_BYSTANDER: usize = 100;
/// More conditions than this, which move together and unchanged, are spelled out only where they arrive.
const MOST_REPEATED: usize = 3;
/// Of a longer run of operators on the way to a change, only the ends are shown.
const LONGEST_PLAIN_RUN: usize = 8;

const LARGEST_DRAWN_WHOLE: usize = 4;

/// How much of the plan around a change is drawn.
#[derive(Clone, Copy, PartialEq)]
pub enum Context {
    Folded,
    Whole,
}

pub struct Rewrite<'a> {
    /// The fragments that the change is between. With the whole context, they may be plans that hold those.
    pub before: &'a Plan,
    pub after: &'a Plan,
    pub change: &'a Change,
    /// Shown even where they do not move, since they are the cause.
    pub subjects: &'a [Conjunct],
    /// What to say of a conjunct that arrives, or with `None` of an operator that is altered.
    pub remark: &'a dyn Fn(&Plan, Option<&Conjunct>) -> String,
}

impl Rewrite<'_> {
    pub fn draw(&self, labels: &Labels, context: Context) -> Diff {
        let change = self.change;
        let is_told_in_place = |node: &Plan| node.as_join().is_some() || node.as_scan().is_some();
        let is_merged = change.keeps_shape && change.altered.iter().all(|one| is_told_in_place(&one.after.node));
        let mut old = Marks::new(self.before);
        let mut new = Marks::new(self.after);

        for spot in change.arrivals() {
            let remark = (self.remark)(&spot.holder.node, Some(&spot.conjunct));
            new.at(&spot.holder).conjuncts.insert(spot.position, (Sign::New, remark));
        }
        change.added.iter().for_each(|added| new.at(added).sign = Sign::New);
        change.removed.iter().for_each(|removed| old.at(removed).sign = Sign::Gone);
        for altered in &change.altered {
            if is_merged {
                let former = labels.title(&altered.before.node);
                let was = (former != labels.title(&altered.after.node)).then(|| format!("was {former}"));
                let step = Some((self.remark)(&altered.after.node, None)).filter(|remark| !remark.is_empty());
                let mark = new.at(&altered.after);
                mark.sign = Sign::Altered;
                mark.remark = step.into_iter().chain(was).collect::<Vec<_>>().join(", ");
            } else {
                old.at(&altered.before).sign = Sign::Gone;
                new.at(&altered.after).sign = Sign::New;
            }
        }
        for one in &change.moves {
            let Some((spot, vacancy)) = &one.from else { continue };
            let is_repeated = matches!(one.to.as_slice(), [only] if only.conjunct.expr == spot.conjunct.expr);
            let departure = Departure { spot, is_repeated };
            match vacancy {
                Vacancy::In(holder) if is_merged => new.at(holder).left_it.push(departure),
                Vacancy::Above(below) if is_merged => new.at(below).left_above.push(departure),
                _ => {
                    old.at(&spot.holder).conjuncts.insert(spot.position, (Sign::Gone, String::new()));
                }
            }
        }

        let subjects: FxHashSet<&Expr> = self.subjects.iter().map(|subject| &subject.expr).collect();
        let draw = |plan: &Plan, marks: Marks| Drawing { labels, context, marks, subjects: &subjects }.branch(plan);
        if is_merged {
            return Diff::Merged(draw(self.after, new));
        }
        Diff::Sides([draw(self.before, old), draw(self.after, new)])
    }
}

struct Departure<'a> {
    spot: &'a Spot,
    /// It arrives elsewhere in the same words.
    is_repeated: bool,
}

#[derive(Default)]
struct Mark<'a> {
    sign: Sign,
    remark: String,
    /// By position.
    conjuncts: FxHashMap<usize, (Sign, String)>,
    left_it: Vec<Departure<'a>>,
    /// Those of a Filter that stood on this operator and is no more.
    left_above: Vec<Departure<'a>>,
}

/// The marks of one tree, by the addresses of its operators.
struct Marks<'a> {
    root: &'a Plan,
    by_address: FxHashMap<usize, Mark<'a>>,
    /// The operators that have a mark somewhere below them.
    on_the_way: FxHashSet<usize>,
}

impl<'a> Marks<'a> {
    fn new(root: &'a Plan) -> Self {
        Self { root, by_address: FxHashMap::default(), on_the_way: FxHashSet::default() }
    }

    fn at(&mut self, place: &Located) -> &mut Mark<'a> {
        if !self.by_address.contains_key(&place.node.address()) {
            let mut node = self.root;
            for &index in &place.path {
                self.on_the_way.insert(node.address());
                let Some(child) = node.children().nth(index as usize) else { break };
                node = child;
            }
        }
        self.by_address.entry(place.node.address()).or_default()
    }

    fn of(&self, node: &Plan) -> Option<&Mark<'a>> {
        self.by_address.get(&node.address())
    }

    /// Whether the operator or one below it has changed. A Filter that left from above it is no change to it.
    fn touch(&self, node: &Plan) -> bool {
        let is_changed =
            |mark: &Mark| mark.sign != Sign::Same || !mark.conjuncts.is_empty() || !mark.left_it.is_empty();
        self.on_the_way.contains(&node.address()) || self.of(node).is_some_and(is_changed)
    }
}

struct Drawing<'a> {
    labels: &'a Labels,
    context: Context,
    marks: Marks<'a>,
    subjects: &'a FxHashSet<&'a Expr>,
}

impl Drawing<'_> {
    fn branch(&self, node: &Plan) -> Branch {
        let branch = self.operator_or_fold(node);
        match self.marks.of(node).map(|mark| mark.left_above.as_slice()) {
            Some(departures @ [first, ..]) => {
                let filter = tree::head(&first.spot.holder.node, self.labels, Lists::Short);
                let filter = Branch { sign: Sign::Gone, children: vec![branch], ..filter };
                tree::with_conditions(filter, self.departed(departures), self.labels)
            }
            _ => branch,
        }
    }

    fn operator_or_fold(&self, node: &Plan) -> Branch {
        if self.context == Context::Whole {
            return self.operator(node);
        }
        // A whole CTE that comes or goes needs only its name.
        if let Some(sign) = self.marks.of(node).map(|mark| mark.sign).filter(|sign| *sign != Sign::Same)
            && node.boundary().is_some()
            && node.size() > LARGEST_DRAWN_WHOLE
            && node
                .nodes()
                .all(|below| below.as_filter().is_some() || self.marks.of(below).is_some_and(|mark| mark.sign == sign))
        {
            return Branch { sign, remark: "with all below it".into(), ..self.folded(node) };
        }
        let is_unmarked = |node: &Plan| self.marks.of(node).is_none();
        let is_cause = node.conjuncts().any(|conjunct| self.subjects.contains(&conjunct.expr));
        let is_vacated = self.marks.of(node.below_filters()).is_some() && node.as_filter().is_some();
        if !self.marks.touch(node) && !is_cause && !is_vacated && !node.inputs().is_empty() {
            return self.folded(node);
        }
        if let Some((branch, below)) =
            tree::chain(node, self.labels, |one| one.is(node) && self.is_plain(one) || is_unmarked(one))
        {
            return Branch { children: vec![self.branch(below)], ..branch };
        }
        let mut run = Vec::new();
        let mut next = node;
        while let Some(child) = self.only_way_down(next).filter(|child| is_unmarked(child)) {
            run.push(child);
            next = child;
        }
        if run.len() > LONGEST_PLAIN_RUN && self.is_plain(node) {
            let detail = format!("{} on the way", counted(run.len() as u64, "operator"));
            return Branch { role: Role::Folded, detail, children: vec![self.branch(next)], ..Branch::default() };
        }
        self.operator(node)
    }

    /// Whether the operator itself is as it was.
    fn is_plain(&self, node: &Plan) -> bool {
        self.marks
            .of(node)
            .is_none_or(|mark| mark.sign == Sign::Same && mark.conjuncts.is_empty() && mark.left_it.is_empty())
    }

    /// The one child in which there is a change.
    fn only_way_down<'p>(&self, node: &'p Plan) -> Option<&'p Plan> {
        let mut ways = node.children().filter(|child| self.marks.touch(child) || self.marks.of(child).is_some());
        match (ways.next(), ways.next()) {
            (Some(only), None) => Some(only),
            _ => None,
        }
    }

    /// A subtree in which nothing happens, by its top operator and its tables.
    fn folded(&self, node: &Plan) -> Branch {
        let of = if node.inputs().len() > 1 { "of" } else { "on" };
        let detail = match node.boundary() {
            Some(boundary) => phrase!("[{boundary}]"),
            None => {
                let names = node.all_tables();
                let listed = (names.len() <= 3).then(|| and_list(&names));
                match (names.as_slice(), listed) {
                    ([], _) => String::new(),
                    (_, Some(list)) if list.len() <= LONGEST_TABLE_LIST || names.len() == 1 => {
                        [of, " ", &list].concat()
                    }
                    ([first, ..], _) if names.len() >= MOST_TABLES_COUNTED => phrase!("{of} {first} and many more"),
                    ([first, others @ ..], _) => phrase!("{of} {first} and {} more", others.len()),
                }
            }
        };
        Branch { role: Role::Folded, title: self.labels.title(node), detail, ..Branch::default() }
    }

    fn operator(&self, node: &Plan) -> Branch {
        let mark = self.marks.of(node);
        let mut branch = tree::head(node, self.labels, self.labels.lists);
        if let Some(mark) = mark {
            branch.sign = mark.sign;
            branch.remark.clone_from(&mark.remark);
            // What such an operator computes is the point of the step.
            if mark.sign != Sign::Same && node.as_scan().is_none() {
                branch.detail = self.labels.detail(node, self.labels.lists.max(Lists::Computed));
            }
        }
        let lines = self.conditions(node, mark);
        if node.as_filter().is_some() && lines.iter().all(|line| line.sign == lines[0].sign) {
            branch.sign = lines.first().map_or(Sign::Same, |line| line.sign);
        }
        branch.children.extend(node.inputs().iter().map(|input| self.branch(input)));
        for subquery in node.subqueries() {
            let is_touched = self.marks.touch(&subquery.plan) || self.marks.of(&subquery.plan).is_some();
            if is_touched || self.context == Context::Whole {
                let mut plan =
                    crate::draw::subquery_branch(subquery, self.branch(tree::subquery_body(subquery, self.labels)));
                plan.sign = self.marks.of(&subquery.plan).map_or(Sign::Same, |mark| mark.sign);
                branch.children.push(plan);
            }
        }
        tree::with_conditions(branch, lines, self.labels)
    }

    /// Those that stay, then those that leave, then those that come.
    fn conditions(&self, node: &Plan, mark: Option<&Mark>) -> Vec<ConditionLine> {
        let is_null_aware = node.as_join().is_some_and(|join| !join.null_aware.is_empty());
        let counts_bystanders = self.context == Context::Folded && !is_null_aware;
        let is_bystander = |(position, conjunct): &(usize, &Conjunct)| {
            !mark.is_some_and(|mark| mark.conjuncts.contains_key(position)) && !self.subjects.contains(&conjunct.expr)
        };
        // Those that are sure to be only counted need no words.
        let are_many =
            counts_bystanders && node.conjuncts().enumerate().filter(is_bystander).nth(MOST_BYSTANDERS).is_some();
        let words = self.labels.conditions(node);
        let text = |one: (usize, &Conjunct)| if are_many && is_bystander(&one) { String::new() } else { words(one.1) };
        let mut lines = tree::lines_of(node, node.conjuncts().enumerate().map(text));
        for (position, (sign, remark)) in mark.iter().flat_map(|mark| &mark.conjuncts) {
            lines[*position].sign = *sign;
            lines[*position].remark.clone_from(remark);
        }
        // Conditions that came together need their step named once.
        let mut arrivals: Vec<&mut ConditionLine> = lines.iter_mut().filter(|line| line.sign == Sign::New).collect();
        let are_written = node.conjuncts().all(|conjunct| conjunct.origin == Origin::Written);
        if are_written && arrivals.windows(2).all(|pair| pair[0].remark == pair[1].remark) {
            arrivals.iter_mut().skip(1).for_each(|line| line.remark.clear());
        }
        if counts_bystanders {
            lines = self.with_bystanders_counted(node, lines);
        }
        let first_new = lines.iter().position(|line| line.sign == Sign::New).unwrap_or(lines.len());
        lines.splice(first_new..first_new, mark.map(|mark| self.departed(&mark.left_it)).unwrap_or_default());
        lines
    }

    fn with_bystanders_counted(&self, node: &Plan, lines: Vec<ConditionLine>) -> Vec<ConditionLine> {
        let mut conjuncts = node.conjuncts();
        let is_bystander = |line: &ConditionLine| {
            let is_idle = conjuncts.next().is_some_and(|conjunct| !self.subjects.contains(&conjunct.expr));
            is_idle && line.sign == Sign::Same
        };
        let (mut bystanders, mut others): (Vec<_>, Vec<_>) = lines.into_iter().partition(is_bystander);
        let room = if others.is_empty() { MOST_BYSTANDERS } else { 1 };
        if bystanders.len() > room || bystanders.iter().any(|line| line.text.len() > LONGEST_BYSTANDER) {
            let text = phrase!("({}, unchanged)", counted(bystanders.len() as u64, "condition"));
            bystanders = vec![ConditionLine { text, is_summary: true, ..ConditionLine::default() }];
        }
        others.sort_by_key(|line| line.sign != Sign::Same);
        bystanders.extend(others);
        bystanders
    }

    fn departed(&self, departures: &[Departure]) -> Vec<ConditionLine> {
        let line = |text, is_summary| ConditionLine { text, sign: Sign::Gone, is_summary, ..ConditionLine::default() };
        let Some(first) = departures.first() else { return Vec::new() };
        let repeated: Vec<&Departure> = departures.iter().filter(|one| one.is_repeated).collect();
        let has_long_one = repeated.iter().any(|one| one.spot.conjunct.expr.text().len() > 2 * LONGEST_BYSTANDER);
        let is_counted = self.context == Context::Folded && (repeated.len() > MOST_REPEATED || has_long_one);
        let spelled = departures.iter().filter(|one| !(is_counted && one.is_repeated)).map(|one| &one.spot.conjunct);
        let texts = spelled.map(self.labels.conditions(&first.spot.holder.node));
        let mut lines: Vec<ConditionLine> = texts.map(|text| line(text, false)).collect();
        if is_counted {
            lines.push(line(format!("({}, now marked +)", counted(repeated.len() as u64, "condition")), true));
        }
        lines
    }
}
