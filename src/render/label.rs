//! One operator's words in a tree. Lists of columns are kept short, and conditions whole.

use std::borrow::Cow;

use super::names::{Names, Scope};
use super::view::{Lists, Notation};
use super::words::counted;
use crate::plan::{
    Aggregate, Conjunct, Item, JoinKind, Operator, Plan, SetKind, SortKey, WindowCall, and_list, phrase,
};

/// A longer list of columns gives way to an account of it.
const LONGEST_LIST: usize = 64;
/// Keys decide what may pass an operator, so they get more room.
const LONGEST_KEYS: usize = 100;
/// Only a generated condition is longer, such as an IN list of thousands.
const LONGEST_CONDITION: usize = 2_000;

pub struct Labels {
    names: Names,
    pub lists: Lists,
    pub notation: Notation,
}

impl Labels {
    pub fn new(names: Names, lists: Lists, notation: Notation) -> Self {
        Self { names, lists, notation }
    }

    pub fn title(&self, node: &Plan) -> Cow<'static, str> {
        if self.notation == Notation::Algebra
            && let Some(symbol) = symbol(node)
        {
            return if node.is_dependent() { format!("dependent {symbol}").into() } else { symbol.into() };
        }
        match node.as_join() {
            // The mark of IN can be unknown, and that of EXISTS cannot.
            Some(join) if join.kind == JoinKind::Mark && !join.null_aware.is_empty() => {
                format!("{}NullAwareMarkJoin", if node.is_dependent() { "Dependent" } else { "" }).into()
            }
            _ => node.title(),
        }
    }

    /// Whether the operator is a select list that only hands on columns under the names that they have.
    pub fn only_passes_columns(&self, node: &Plan) -> bool {
        matches!(node.operator(), Operator::Project(project) if project.items.iter().all(|item| self.names.passes_on(item)))
    }

    /// What follows the title, but for conditions.
    pub fn detail(&self, node: &Plan, lists: Lists) -> String {
        let words = Words { names: &self.names, scope: self.names.at(node), lists };
        let detail = match node.operator() {
            Operator::Filter(_) | Operator::AsOf(_) | Operator::SetOperation(_) => String::new(),
            Operator::Scan(scan) if scan.pruned && lists == Lists::Whole => {
                let names = scan.columns.iter().map(|(_, column)| words.scope.own_name(column));
                phrase!("{} [{}]", scan.title(), commas(names))
            }
            Operator::Scan(scan) => scan.title(),
            Operator::Join(join) => {
                let is_always = join.kind != JoinKind::Inner && node.conjuncts().next().is_none();
                match &join.mark {
                    Some(mark) => words.scope.own_name(mark) + if is_always { ": TRUE" } else { ":" },
                    None if is_always => "TRUE".into(),
                    None => String::new(),
                }
            }
            Operator::Project(project) => words.select_list(node, &project.shown_items()),
            Operator::Aggregate(aggregate) => words.aggregate(aggregate),
            Operator::Window(calls) => words.windows(calls),
            Operator::Sort(keys) => words.order(keys),
            Operator::DistinctOn(distinct) => {
                let keys = words.keys(distinct.keys.iter().map(|key| words.scope.expr(key)).collect());
                if distinct.order.is_empty() {
                    keys
                } else {
                    format!("{keys} first by {}", words.order(&distinct.order))
                }
            }
            Operator::Values(values) if lists != Lists::Whole && node.detail().len() > LONGEST_LIST => {
                counted(values.rows.len() as u64, "row")
            }
            _ => return node.detail().to_string(),
        };
        match node.boundary() {
            Some(boundary) if detail.is_empty() => phrase!("[{boundary}]"),
            Some(boundary) => phrase!("[{boundary}] {detail}"),
            None => detail,
        }
    }

    /// Gives the words for a conjunct that `node` holds, or used to hold.
    pub fn conditions<'a>(&'a self, node: &'a Plan) -> impl Fn(&Conjunct) -> String {
        let scope = self.names.at(node);
        let is_alone = node.conjuncts().nth(1).is_none();
        move |conjunct| {
            let text = if is_alone { scope.expr(&conjunct.expr) } else { scope.conjunct(&conjunct.expr) };
            if self.lists == Lists::Whole { text } else { within_reason(text) }
        }
    }
}

/// A condition as it is, unless it would fill the screen.
pub fn within_reason(text: String) -> String {
    if text.len() <= LONGEST_CONDITION {
        return text;
    }
    match text.char_indices().nth(LONGEST_CONDITION) {
        Some((end, _)) => {
            let end = text[..end].rfind(' ').unwrap_or(end);
            format!("{} ... ({} more)", &text[..end], counted(text[end..].chars().count() as u64, "character"))
        }
        None => text,
    }
}

fn symbol(node: &Plan) -> Option<&'static str> {
    Some(match node.operator() {
        Operator::Scan(_) => "",
        Operator::Filter(_) => "σ",
        Operator::Project(_) => "π",
        Operator::Aggregate(aggregate) if aggregate.distinct => "δ",
        Operator::Aggregate(_) => "γ",
        Operator::Sort(_) => "τ",
        Operator::Join(join) => match join.kind {
            JoinKind::Inner if join.is_cross() => "×",
            JoinKind::Inner => "⋈",
            JoinKind::Left => "⟕",
            JoinKind::Right => "⟖",
            JoinKind::Full => "⟗",
            JoinKind::Semi => "⋉",
            JoinKind::Anti if join.null_aware.is_empty() => "▷",
            JoinKind::Anti => "null-aware ▷",
            _ => return None,
        },
        Operator::SetOperation(set) => match (set.kind, set.all) {
            (SetKind::Union, false) => "∪",
            (SetKind::Union, true) => "∪ all",
            (SetKind::Intersect, false) => "∩",
            (SetKind::Intersect, true) => "∩ all",
            (SetKind::Except, false) => "−",
            (SetKind::Except, true) => "− all",
        },
        _ => return None,
    })
}

fn commas(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

struct Words<'a> {
    names: &'a Names,
    scope: Scope<'a>,
    lists: Lists,
}

impl Words<'_> {
    /// The whole list, if it is wanted or short. A long one is not even written out.
    fn listed(&self, entries: impl IntoIterator<Item = String>, room: usize) -> Option<String> {
        let mut text = String::with_capacity(2 * LONGEST_LIST);
        for entry in entries {
            text.extend([if text.is_empty() { "" } else { ", " }, &entry]);
            if self.lists != Lists::Whole && text.len() > room {
                return None;
            }
        }
        Some(text)
    }

    fn items(&self, items: &[&Item], room: usize) -> Option<String> {
        self.listed(items.iter().map(|item| self.scope.item(item)), room)
    }

    /// As many keys as there is room for, and how many are left.
    fn keys(&self, keys: Vec<String>) -> String {
        let mut length = 0;
        let fits = |key: &&String| {
            length += key.len() + 2;
            self.lists == Lists::Whole || length <= LONGEST_KEYS
        };
        match keys.iter().take_while(fits).count() {
            shown if shown == keys.len() => keys.join(", "),
            0 => counted(keys.len() as u64, "key"),
            shown => format!("{} and {} more", keys[..shown].join(", "), keys.len() - shown),
        }
    }

    fn order(&self, keys: &[SortKey]) -> String {
        self.keys(keys.iter().map(|key| self.scope.expr(&key.expr) + &key.direction()).collect())
    }

    fn select_list(&self, node: &Plan, items: &[&Item]) -> String {
        let computed: Vec<&Item> = items.iter().copied().filter(|item| !self.names.passes_on(item)).collect();
        if computed.is_empty() && node.boundary().is_some() && self.lists != Lists::Whole {
            return String::new();
        }
        if node.only_adds_columns()
            && let Some(added) = self.items(&computed, LONGEST_KEYS)
        {
            return format!("*, {added}");
        }
        // The name of a CTE has taken part of the line.
        let is_brief = node.boundary().is_some() && self.lists == Lists::Short;
        if let Some(whole) = self.items(items, if is_brief { LONGEST_LIST * 2 / 3 } else { LONGEST_LIST }) {
            return whole;
        }
        let size = column_count(items);
        if computed.is_empty() {
            return size;
        }
        let room = if self.lists == Lists::Computed { 3 * LONGEST_LIST } else { LONGEST_LIST - 16 };
        if !is_brief && let Some(definitions) = self.items(&computed, room) {
            if computed.len() == items.len() {
                return definitions;
            }
            return format!("{size}, with {definitions}");
        }
        match self.listed(computed.iter().map(|item| self.scope.own_name(&item.column)), LONGEST_LIST - 24) {
            Some(names) if computed.len() == items.len() => names,
            Some(names) => format!("{size}, with {names}"),
            None => size,
        }
    }

    fn aggregate(&self, aggregate: &Aggregate) -> String {
        let keys = aggregate.shown_keys();
        if aggregate.distinct {
            return self.items(&keys, LONGEST_LIST).unwrap_or_else(|| column_count(&keys));
        }
        let key = |item: &Item| self.scope.item(item);
        let by = match &aggregate.sets {
            Some(sets) => {
                let set = |set: &Vec<usize>| format!("({})", commas(set.iter().map(|&at| key(&aggregate.keys[at]))));
                self.listed(sets.iter().map(set), LONGEST_KEYS).map(|sets| format!("sets {sets}")).unwrap_or_else(
                    || {
                        format!(
                            "{} of {}",
                            counted(sets.len() as u64, "set"),
                            self.keys(keys.into_iter().map(key).collect())
                        )
                    },
                )
            }
            None => self.keys(keys.into_iter().map(key).collect()),
        };
        let calls: Vec<&Item> = aggregate.calls.iter().collect();
        let room = match self.lists {
            Lists::Computed => 3 * LONGEST_LIST,
            _ => LONGEST_KEYS.saturating_sub(by.len()).clamp(24, LONGEST_LIST),
        };
        let are_named = calls.iter().all(|call| self.scope.is_renamed(&call.column));
        let calls = match self.items(&calls, room) {
            None if are_named => self.listed(calls.iter().map(|call| self.scope.own_name(&call.column)), room),
            whole => whole,
        };
        let calls = calls.unwrap_or_else(|| counted(aggregate.calls.len() as u64, "aggregate"));
        match (by.is_empty(), calls.is_empty()) {
            (true, _) => calls,
            (false, true) => format!("by {by}"),
            (false, false) => format!("by {by}: {calls}"),
        }
    }

    fn windows(&self, calls: &[WindowCall]) -> String {
        let partition = |call: &WindowCall| self.keys(call.partition.iter().map(|key| self.scope.expr(key)).collect());
        let whole = |call: &WindowCall| {
            let mut parts = Vec::new();
            if !call.partition.is_empty() {
                parts.push(format!("PARTITION BY {}", partition(call)));
            }
            if !call.order.is_empty() {
                parts.push(format!("ORDER BY {}", self.order(&call.order)));
            }
            parts.extend(call.frame.as_ref().map(|frame| frame.text.to_string()));
            let text = format!("{} OVER ({})", self.scope.expr(&call.function), parts.join(" "));
            if call.column.is_computed() && !self.scope.is_renamed(&call.column) {
                return text;
            }
            format!("{text} AS {}", self.scope.own_name(&call.column))
        };
        if let Some(all) = self.listed(calls.iter().map(whole), 2 * LONGEST_LIST) {
            return all;
        }
        let mut partitions: Vec<String> = Vec::new();
        for call in calls {
            let keys = if call.partition.is_empty() { "all rows".into() } else { format!("({})", partition(call)) };
            if !partitions.contains(&keys) {
                partitions.push(keys);
            }
        }
        let name = |call: &WindowCall| {
            if self.scope.is_renamed(&call.column) {
                self.scope.own_name(&call.column)
            } else {
                self.scope.expr(&call.function)
            }
        };
        let functions = self.listed(calls.iter().map(name), LONGEST_LIST / 2);
        let functions = functions.unwrap_or_else(|| counted(calls.len() as u64, "function"));
        format!("{functions} over {}", and_list(partitions))
    }
}

fn column_count(items: &[&Item]) -> String {
    match items.iter().filter(|item| !item.column.is_rest()).count() {
        0 => "*".into(),
        known if known < items.len() => format!("* and {}", counted(known as u64, "column")),
        known => counted(known as u64, "column"),
    }
}
