//! What a tree calls each column: no more than tells it from the others, and never the name of another.

use std::cell::OnceCell;
use std::fmt::Write;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::catalog::Name;
use crate::plan::print::{self, Precedence, Printed};
use crate::plan::{Column, ColumnKind, ColumnMarks, ColumnSet, Expr, Item, Operator, Plan, Scan};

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
        let mut seen = FxHashSet::with_capacity_and_hasher(4 * first.size().min(1_000), FxBuildHasher);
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
        Scope { names: self, node: Some(node), source: OnceCell::new(), taken: OnceCell::new() }
    }

    /// Whether the item hands on a column under the name that a tree already calls it by.
    pub fn passes_on(&self, item: &Item) -> bool {
        let alias = || item.expr.as_column().and_then(|column| self.aliases.get(column));
        item.keeps_its_name() || alias() == Some(&item.column.name)
    }

    fn qualified(&self) -> Scope<'_> {
        Scope { names: self, node: None, source: OnceCell::new(), taken: OnceCell::new() }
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
                let mut short = self.at(node).printed(value, Precedence::Or);
                let mut whole = self.qualified().printed(value, Precedence::Or);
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
        let namesakes = self.namesakes(nodes);
        let group_of: FxHashMap<&Column, &ColumnSet> =
            namesakes.iter().flat_map(|group| group.iter().map(move |column| (column, group))).collect();
        if group_of.is_empty() {
            return;
        }
        let mut read = Vec::new();
        let mut used = Vec::new();
        for node in nodes {
            read.clear();
            node.operator()
                .for_each_expr(|expr| read.extend(expr.columns().iter().filter(|own| group_of.contains_key(own))));
            for column in &read {
                let group = group_of[column];
                used.clear();
                for namesake in group.iter().filter(|other| node.supplies(other) || read.contains(other)) {
                    let mut number = self.numbers.get(namesake).copied();
                    if used.contains(&number) {
                        let highest = group.iter().filter_map(|other| self.numbers.get(other)).max();
                        number = Some(highest.map_or(2, |highest| highest + 1));
                        self.numbers.extend(number.map(|number| (namesake.clone(), number)));
                    }
                    used.push(number);
                }
            }
        }
    }

    /// The groups of columns that would be written alike.
    fn namesakes(&self, nodes: &[&Plan]) -> Vec<ColumnSet> {
        let mut operators = FxHashSet::default();
        let distinct: Vec<&Operator> =
            nodes.iter().filter(|node| operators.insert(node.operator_address())).map(|node| node.operator()).collect();
        // Most columns of a wide table have a name that nothing reads, and need no number.
        let mut read: FxHashSet<&Name> = self.aliases.values().collect();
        for operator in &distinct {
            operator.for_each_expr(|expr| read.extend(expr.columns().iter().map(|column| &column.name)));
        }
        let scope = self.qualified();
        let mut by_qualifier: FxHashMap<Option<&Name>, Vec<&Column>> = FxHashMap::default();
        let mut seen = ColumnMarks::default();
        for column in distinct.into_iter().flat_map(Operator::own_columns) {
            if (column.is_computed() || read.contains(&column.name)) && !column.is_rest() && seen.insert(column) {
                let is_written = !column.is_computed() && scope.needs_qualifier(column);
                let qualifier = if is_written { column.qualifier.as_ref() } else { None };
                by_qualifier.entry(qualifier).or_default().push(column);
            }
        }

        let mut text = String::new();
        let mut hashed = |column| {
            text.clear();
            scope.write_column(column, &mut text);
            (FxBuildHasher.hash_one(&text), column)
        };
        let mut groups = Vec::new();
        for columns in by_qualifier.into_values() {
            let mut by_text: Vec<(u64, &Column)> = columns.into_iter().map(&mut hashed).collect();
            by_text.sort_unstable_by_key(|(text, _)| *text);
            let alike = by_text.chunk_by(|(one, _), (other, _)| one == other).filter(|group| group.len() > 1);
            groups.extend(alike.map(|group| group.iter().map(|&(_, column)| column.clone()).collect::<ColumnSet>()));
        }
        groups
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
    // Each prefix with its alias, or with none if several aliases have it.
    let mut aliases: FxHashMap<&str, Option<&Name>> = FxHashMap::default();
    for scan in plan.scans() {
        if let Some(prefix) = prefix_of(scan) {
            let sole = aliases.entry(prefix).or_insert(Some(&scan.alias));
            *sole = sole.filter(|alias| **alias == scan.alias);
        }
    }
    aliases.into_iter().filter_map(|(prefix, alias)| Some((alias?.clone(), prefix.to_owned()))).collect()
}

/// Such as `ps_` for partsupp: it is short, starts as the table's name does, and is on every column.
fn prefix_of(scan: &Scan) -> Option<&str> {
    let mut names = scan.columns.iter().filter(|(_, own)| !own.is_rest()).map(|(_, own)| own.name.as_str()).peekable();
    let first = names.next()?;
    let prefix = &first[..=first.find('_')?];
    let initial = |text: &str| text.chars().next().map(|letter| letter.to_ascii_lowercase());
    let is_abbreviation = prefix.len() <= 4 && initial(prefix) == initial(scan.table.name().as_str());
    (is_abbreviation && names.peek().is_some() && names.all(|name| name.starts_with(prefix))).then_some(prefix)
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
    /// With none, every column that needs a qualifier anywhere has it.
    node: Option<&'a Plan>,
    /// Its columns need no qualifier here.
    source: OnceCell<Option<&'a Name>>,
    /// The names of the columns that have no qualifier to drop.
    taken: OnceCell<Vec<&'a Name>>,
}

impl<'a> Scope<'a> {
    pub fn expr(&self, expr: &Expr) -> String {
        self.printed(expr, Precedence::Or).text
    }

    /// As one of several conjuncts, where an OR needs parentheses.
    pub fn conjunct(&self, expr: &Expr) -> String {
        self.printed(expr, Precedence::Not).text
    }

    fn printed(&self, expr: &Expr, needed: Precedence) -> Printed {
        let mut text = String::with_capacity(32 * expr.size().min(LONGEST_DEFINITION));
        let precedence =
            print::write_with_columns(&mut text, expr, needed, &|column, text| self.write_column(column, text));
        Printed { text, precedence }
    }

    fn write_column(&self, column: &Column, text: &mut String) -> Precedence {
        let number = self.names.numbers.get(column);
        let alias = column.is_computed().then(|| self.names.aliases.get(column)).flatten();
        let definition = column.is_computed().then(|| self.names.definitions.get(column)).flatten();
        match (alias, definition) {
            (Some(alias), _) => text.push_str(&alias.spelled()),
            (_, Some(definition)) if number.is_some() => text.push_str(&definition.at(Precedence::Atom)),
            (_, Some(definition)) => {
                text.push_str(&definition.text);
                return definition.precedence;
            }
            _ if self.needs_qualifier(column) => column.write_to(text),
            _ => text.push_str(&column.name.spelled()),
        }
        if let Some(number) = number {
            write!(text, "#{number}").unwrap_or_default();
        }
        Precedence::Atom
    }

    fn needs_qualifier(&self, column: &Column) -> bool {
        let Some(qualifier) = &column.qualifier else { return false };
        let prefix = self.names.prefixes.get(qualifier);
        let is_evident = prefix.is_some_and(|prefix| column.name.as_str().starts_with(prefix.as_str()));
        !is_evident && (self.source() != Some(qualifier) || self.taken().contains(&&column.name))
    }

    fn source(&self) -> Option<&'a Name> {
        let node = self.node?;
        *self.source.get_or_init(|| if node.is_correlated() { None } else { only_source(node) })
    }

    fn taken(&self) -> &[&'a Name] {
        let Some([input]) = self.node.map(Plan::inputs) else { return &[] };
        let unqualified = || input.outputs().iter().filter(|column| column.qualifier.is_none());
        self.taken.get_or_init(|| unqualified().map(|column| &column.name).collect())
    }

    /// What the operator that defines the column calls it.
    pub fn own_name(&self, column: &Column) -> String {
        if matches!(column.kind, ColumnKind::Computed) && column.qualifier.is_none() {
            let mut text = String::new();
            self.write_column(column, &mut text);
            return text;
        }
        match self.names.numbers.get(column) {
            Some(number) => format!("{}#{number}", column.name),
            None => column.name.spelled().into(),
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
        value + " AS " + &self.own_name(&item.column)
    }
}
