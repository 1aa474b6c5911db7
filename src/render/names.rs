//! What a tree calls each column: no more than tells it from the others, and never the name of another.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::catalog::Name;
use crate::plan::print::{self, Precedence, Printed};
use crate::plan::{Column, ColumnKind, ColumnSet, Expr, Item, Operator, Plan, Scan};

/// A computed column is called by its definition, up to this length.
const LONGEST_DEFINITION: usize = 160;

const LARGEST_UNNAMED_AGGREGATE: usize = 4;

#[derive(Default)]
pub struct Names {
    /// The aliases whose columns all start with a prefix of their own, as TPC-H's do, and that prefix.
    prefixes: FxHashMap<Name, String>,
    /// The definitions of the columns that the query gives no name.
    definitions: FxHashMap<Column, Printed>,
    /// The names that select lists give to the results of windows, of long aggregates and of those in a CTE.
    aliases: FxHashMap<Column, Name>,
    /// Counted from 2, for a column that can be read in the same place as a namesake.
    numbers: FxHashMap<Column, usize>,
}

impl Names {
    /// `others` are the plans, or parts of plans, that are shown besides the first.
    pub fn new<'a>(first: &'a Plan, others: impl IntoIterator<Item = &'a Plan>) -> Self {
        let mut nodes = Vec::new();
        let mut seen = FxHashSet::default();
        for plan in std::iter::once(first).chain(others) {
            gather(plan, &mut seen, &mut nodes);
        }
        let mut names = Names { prefixes: prefixes(first), ..Names::default() };
        names.adopt_aliases(&nodes);
        names.define(&nodes);
        names.number(&nodes);
        names
    }

    /// The names as the expressions of one operator use them.
    pub fn at<'a>(&'a self, node: &'a Plan) -> Scope<'a> {
        let source = if node.is_correlated() { None } else { only_source(node) };
        let mut taken = Vec::new();
        if let (Some(_), [input]) = (source, node.inputs()) {
            taken.extend(input.outputs().iter().filter(|column| column.qualifier.is_none()).map(|column| &column.name));
        }
        Scope { names: self, source, taken }
    }

    /// Whether the item hands on a column under the name that a tree already calls it by.
    pub fn passes_on(&self, item: &Item) -> bool {
        let alias = item.expr.as_column().and_then(|column| self.aliases.get(column));
        item.keeps_its_name() || alias == Some(&item.column.name)
    }

    fn qualified(&self) -> Scope<'_> {
        Scope { names: self, source: None, taken: Vec::new() }
    }

    fn adopt_aliases(&mut self, nodes: &[&Plan]) {
        // Each result with the input of the operator that computes it, and whether it is long to write.
        let mut results: FxHashMap<&Column, (&Plan, bool)> = FxHashMap::default();
        for node in nodes {
            match node.operator() {
                Operator::Window(calls) => {
                    results.extend(calls.iter().map(|call| (&call.column, (node.input(), true))))
                }
                Operator::Aggregate(aggregate) => {
                    for call in &aggregate.calls {
                        results.insert(&call.column, (node.input(), call.expr.size() > LARGEST_UNNAMED_AGGREGATE));
                    }
                }
                Operator::Project(project) if !results.is_empty() => {
                    for item in project.items.iter().filter(|item| !item.column.is_computed()) {
                        let Some(result) = item.expr.as_column().filter(|column| column.is_computed()) else {
                            continue;
                        };
                        let Some(&(input, is_long)) = results.get(result) else { continue };
                        let is_free = input.outputs().iter().all(|own| own.name != item.column.name);
                        if is_free && (is_long || project.boundary.is_some()) {
                            self.aliases.entry(result.clone()).or_insert_with(|| item.column.name.clone());
                        }
                    }
                }
                _ => {}
            }
        }
    }

    fn define<'a>(&mut self, nodes: &[&'a Plan]) {
        // For each short wording, the whole wording of the first column that had it.
        let mut meanings: FxHashMap<String, String> = FxHashMap::default();
        for node in nodes {
            let named_after = |item: &'a Item| item.is_named_after_its_value().then_some((&item.column, &item.expr));
            let values: Vec<(&Column, &Expr)> = match node.operator() {
                Operator::Aggregate(own) => own.keys.iter().chain(&own.calls).filter_map(named_after).collect(),
                Operator::Project(project) => project.items.iter().filter_map(named_after).collect(),
                Operator::Window(calls) => calls
                    .iter()
                    .filter(|call| call.column.is_computed())
                    .map(|call| (&call.column, &call.function))
                    .collect(),
                _ => continue,
            };
            let ending = if matches!(node.operator(), Operator::Window(_)) { " OVER (...)" } else { "" };
            for (column, value) in values {
                if self.definitions.contains_key(column) || value.size() > LONGEST_DEFINITION {
                    continue;
                }
                let mut short = self.at(node).printed(value);
                let mut whole = self.qualified().printed(value);
                short.text += ending;
                whole.text += ending;
                let is_clear = *meanings.entry(short.text.clone()).or_insert_with(|| whole.text.clone()) == whole.text;
                let definition = if is_clear { short } else { whole };
                if definition.text.len() <= LONGEST_DEFINITION {
                    self.definitions.insert(column.clone(), definition);
                }
            }
        }
    }

    fn number(&mut self, nodes: &[&Plan]) {
        let columns: ColumnSet = nodes.iter().flat_map(|node| node.operator().own_columns()).cloned().collect();
        let hashed = |column| (FxBuildHasher.hash_one(self.qualified().column(column).text), column);
        let mut by_name: Vec<(u64, &Column)> = columns.iter().filter(|column| !column.is_rest()).map(hashed).collect();
        by_name.sort_unstable_by_key(|(name, _)| *name);
        let namesakes = by_name.chunk_by(|(one, _), (other, _)| one == other).filter(|group| group.len() > 1);
        let groups: Vec<ColumnSet> =
            namesakes.map(|group| group.iter().map(|&(_, column)| column.clone()).collect()).collect();
        let group_of: FxHashMap<&Column, &ColumnSet> =
            groups.iter().flat_map(|group| group.iter().map(move |column| (column, group))).collect();
        if group_of.is_empty() {
            return;
        }
        for node in nodes {
            let mut read = Vec::new();
            node.operator()
                .for_each_expr(|expr| read.extend(expr.columns().iter().filter(|own| group_of.contains_key(own))));
            for column in &read {
                let group = group_of[column];
                let mut used = FxHashSet::default();
                for namesake in group.iter().filter(|other| node.supplies(other) || read.contains(other)) {
                    if !used.insert(self.numbers.get(namesake).copied()) {
                        let highest = group.iter().filter_map(|other| self.numbers.get(other)).max();
                        let number = highest.map_or(2, |highest| highest + 1);
                        self.numbers.insert(namesake.clone(), number);
                        used.insert(Some(number));
                    }
                }
            }
        }
    }
}

/// Inputs first, and each node once.
fn gather<'a>(node: &'a Plan, seen: &mut FxHashSet<usize>, nodes: &mut Vec<&'a Plan>) {
    if seen.insert(node.address()) {
        node.children().for_each(|child| gather(child, seen, nodes));
        nodes.push(node);
    }
}

fn prefixes(plan: &Plan) -> FxHashMap<Name, String> {
    let mut aliases: FxHashMap<String, FxHashSet<&Name>> = FxHashMap::default();
    for scan in plan.scans() {
        if let Some(prefix) = prefix_of(scan) {
            aliases.entry(prefix).or_default().insert(&scan.alias);
        }
    }
    let sole = aliases.into_iter().filter(|(_, aliases)| aliases.len() == 1);
    sole.filter_map(|(prefix, aliases)| Some((aliases.into_iter().next()?.clone(), prefix))).collect()
}

/// Such as `ps_` for partsupp: it is short, starts as the table's name does, and is on every column.
fn prefix_of(scan: &Scan) -> Option<String> {
    let names: Vec<&str> =
        scan.columns.iter().filter(|(_, own)| !own.is_rest()).map(|(_, own)| own.name.as_str()).collect();
    let first = names.first()?;
    let prefix = &first[..=first.find('_')?];
    let initial = |text: &str| text.chars().next().map(|letter| letter.to_ascii_lowercase());
    let is_abbreviation = prefix.len() <= 4 && initial(prefix) == initial(scan.table.name().as_str());
    let is_convention = names.len() > 1 && names.iter().all(|name| name.starts_with(prefix));
    (is_abbreviation && is_convention).then(|| prefix.to_owned())
}

/// The alias of the one table, CTE or derived table whose rows the operator reads, if there is no join between.
fn only_source(node: &Plan) -> Option<&Name> {
    let mut below = match node.inputs() {
        [] => node,
        [input] => input,
        _ => return None,
    };
    loop {
        if let Some(boundary) = below.boundary() {
            return Some(&boundary.alias);
        }
        match (below.operator(), below.inputs()) {
            (Operator::Scan(scan), _) => return Some(&scan.alias),
            (Operator::CteRef(reference), _) => return Some(&reference.alias),
            (_, [input]) => below = input,
            _ => return None,
        }
    }
}

pub struct Scope<'a> {
    names: &'a Names,
    /// Its columns need no qualifier here.
    source: Option<&'a Name>,
    /// The names of the columns that have no qualifier to drop.
    taken: Vec<&'a Name>,
}

impl Scope<'_> {
    pub fn expr(&self, expr: &Expr) -> String {
        self.printed(expr).text
    }

    /// As one of several conjuncts, where an OR needs parentheses.
    pub fn conjunct(&self, expr: &Expr) -> String {
        self.printed(expr).at(Precedence::Not)
    }

    fn printed(&self, expr: &Expr) -> Printed {
        print::print(expr, &mut |part| part.as_column().map(|column| self.column(column)))
    }

    fn column(&self, column: &Column) -> Printed {
        let mut printed = match self.names.definitions.get(column) {
            _ if self.names.aliases.contains_key(column) => Printed::atom(self.names.aliases[column].to_string()),
            Some(definition) => definition.clone(),
            None if self.needs_qualifier(column) => Printed::atom(column.to_string()),
            None => Printed::atom(column.name.to_string()),
        };
        if let Some(number) = self.names.numbers.get(column) {
            printed = Printed::atom(format!("{}#{number}", printed.at(Precedence::Atom)));
        }
        printed
    }

    fn needs_qualifier(&self, column: &Column) -> bool {
        let Some(qualifier) = &column.qualifier else { return false };
        let prefix = self.names.prefixes.get(qualifier);
        let is_evident = prefix.is_some_and(|prefix| column.name.as_str().starts_with(prefix.as_str()));
        !is_evident && (self.source != Some(qualifier) || self.taken.contains(&&column.name))
    }

    /// What the operator that defines the column calls it.
    pub fn own_name(&self, column: &Column) -> String {
        if matches!(column.kind, ColumnKind::Computed) && column.qualifier.is_none() {
            return self.column(column).text;
        }
        match self.names.numbers.get(column) {
            Some(number) => format!("{}#{number}", column.name),
            None => column.name.to_string(),
        }
    }

    /// Whether the column goes by another name than its own, which its definition must then give.
    pub fn is_renamed(&self, column: &Column) -> bool {
        self.names.numbers.contains_key(column) || self.names.aliases.contains_key(column)
    }

    /// An entry of a select list: `total`, `sum(total)` or `sum(total) AS sales`.
    pub fn item(&self, item: &Item) -> String {
        let value = self.expr(&item.expr);
        let definition = self.names.definitions.get(&item.column);
        let is_its_own_name = item.is_named_after_its_value() && definition.is_none_or(|own| own.text == value);
        let needs_no_name = self.names.passes_on(item) || is_its_own_name;
        if item.passes() || needs_no_name && !self.is_renamed(&item.column) {
            return value;
        }
        format!("{value} AS {}", self.own_name(&item.column))
    }
}
