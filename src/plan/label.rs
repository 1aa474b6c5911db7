//! How operators are named, in a tree and in a sentence.

use std::borrow::Cow;
use std::fmt::Display;

use super::operator::*;
use super::{ColumnKind, Conjunct, Op, Plan, and_list, phrase};

fn commas<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    use std::fmt::Write;
    let mut text = String::with_capacity(128);
    for item in items {
        text += if text.is_empty() { "" } else { ", " };
        write!(text, "{item}").unwrap_or_default();
    }
    text
}

fn conjunction(conjuncts: &[Conjunct]) -> String {
    let mut text = String::with_capacity(conjuncts.iter().map(|conjunct| conjunct.expr.text().len() + 7).sum());
    for conjunct in conjuncts {
        let (open, close) = if conjuncts.len() > 1 && *conjunct.expr.op() == Op::Or { ("(", ")") } else { ("", "") };
        text.extend([if text.is_empty() { "" } else { " AND " }, open, conjunct.expr.text(), close]);
    }
    text
}

/// The items without those that a following `t.*` covers.
fn without_starred(items: &[Item]) -> Vec<&Item> {
    let mut shown: Vec<&Item> = Vec::with_capacity(items.len());
    for item in items {
        let covered = |last: &&Item| {
            let qualifier = |item: &Item| item.expr.as_column().map(|column| column.qualifier.clone());
            matches!(last.column.kind, ColumnKind::Mentioned) && qualifier(last) == qualifier(item)
        };
        while item.column.is_rest() && shown.last().is_some_and(covered) {
            shown.pop();
        }
        shown.push(item);
    }
    shown
}

impl Project {
    pub fn shown_items(&self) -> Vec<&Item> {
        without_starred(&self.items)
    }
}

impl Aggregate {
    pub fn shown_keys(&self) -> Vec<&Item> {
        without_starred(&self.keys)
    }
}

impl Item {
    /// Whether it hands on a column under the name that the column has.
    pub fn keeps_its_name(&self) -> bool {
        match self.expr.op() {
            Op::Column(source) => source.name == self.column.name,
            Op::Unowned(name) => self.column.name == *name,
            _ => false,
        }
    }

    /// Whether the query gives it no name, so that its expression serves as one.
    pub fn is_named_after_its_value(&self) -> bool {
        self.column.is_computed() && !self.expr.columns().iter().any(|source| source.name == self.column.name)
    }
}

impl Display for Item {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.expr.text())?;
        if self.is_named_after_its_value() || self.keeps_its_name() {
            Ok(())
        } else {
            write!(f, " AS {}", self.column.name)
        }
    }
}

impl SortKey {
    /// What follows the expression in ORDER BY.
    pub fn direction(&self) -> String {
        let nulls = self.nulls_first.map_or("", |first| if first { " NULLS FIRST" } else { " NULLS LAST" });
        format!("{}{nulls}", if self.descending { " DESC" } else { "" })
    }
}

impl Display for SortKey {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", self.expr.text(), self.direction())
    }
}

impl Display for WindowCall {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let partition = (!self.partition.is_empty()).then(|| format!("PARTITION BY {}", commas(&self.partition)));
        let order = (!self.order.is_empty()).then(|| format!("ORDER BY {}", commas(&self.order)));
        let parts: Vec<String> =
            [partition, order, self.frame.as_ref().map(|frame| frame.text.to_string())].into_iter().flatten().collect();
        write!(f, "{} OVER ({})", self.function.text(), parts.join(" "))?;
        if matches!(self.column.kind, ColumnKind::Computed) { Ok(()) } else { write!(f, " AS {}", self.column) }
    }
}

impl Display for Boundary {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.definition {
            Some((kind, name)) if *name == self.alias => write!(f, "{kind} {name}"),
            Some((kind, name)) => write!(f, "{kind} {name} {}", self.alias),
            None => write!(f, "{}", self.alias),
        }
    }
}

impl Sharing {
    /// Completes "it is computed once because ...".
    pub fn reason(self) -> &'static str {
        match self {
            Sharing::Recursive => "it is recursive",
            Sharing::Materialized => "it is MATERIALIZED",
            Sharing::Volatile => "it is volatile",
            Sharing::ReadTwice => "it is read more than once",
            Sharing::Large => "inlining it would make hundreds of scans",
            Sharing::Unrepeatable => "two runs could give different rows",
        }
    }
}

impl Scan {
    /// The table's name and, if it differs, the alias.
    pub fn title(&self) -> String {
        let name = self.table.name();
        if *name == self.alias {
            name.spelled().into()
        } else {
            [name.spelled(), " ".into(), self.alias.spelled()].concat()
        }
    }

    /// The table's own names for the columns that a condition tests, outside any subquery.
    pub fn columns_tested(&self, conjunct: &Conjunct) -> Vec<&str> {
        let mut names = Vec::new();
        conjunct.expr.visit(&mut |part| {
            let position = part.as_column().filter(|column| !column.is_rest()).and_then(|column| self.position(column));
            names.extend(position.map(|at| self.table.columns[at].name.as_str()).filter(|name| !names.contains(name)));
        });
        names
    }
}

impl Plan {
    pub fn boundary(&self) -> Option<&Boundary> {
        match self.operator() {
            Operator::Project(Project { boundary, .. }) | Operator::SetOperation(SetOperation { boundary, .. }) => {
                boundary.as_deref()
            }
            _ => None,
        }
    }

    /// The operator's name in a tree, such as `LeftJoin`.
    pub fn title(&self) -> Cow<'static, str> {
        match self.operator() {
            Operator::Scan(_) => "Scan",
            Operator::Filter(_) => "Filter",
            Operator::Project(_) => "Project",
            Operator::Join(join) if self.is_dependent() => return format!("Dependent{}", join_title(join)).into(),
            Operator::Join(join) => join_title(join),
            Operator::Aggregate(aggregate) if aggregate.distinct => "Distinct",
            Operator::Aggregate(_) => "Aggregate",
            Operator::Window(_) => "Window",
            Operator::RowId(_) => "NumberRows",
            Operator::DistinctOn(_) => "DistinctOn",
            Operator::Sort(_) => "Sort",
            Operator::Limit(_) => "Limit",
            Operator::SetOperation(set) => return format!("{:?}{}", set.kind, if set.all { "All" } else { "" }).into(),
            Operator::Values(values) if values.rows.is_empty() => "Empty",
            Operator::Values(values) if values.columns.is_empty() => "OneRow",
            Operator::Values(_) => "Values",
            Operator::With(_) => "With",
            Operator::CteRef(_) => "Read",
            Operator::Unnest(_) => "Unnest",
            Operator::AsOf(join) if join.keeps_unmatched => "AsOfLeftJoin",
            Operator::AsOf(_) => "AsOfJoin",
            Operator::Opaque(_) => "Opaque",
        }
        .into()
    }

    pub(super) fn write_detail(&self) -> String {
        let boundary = self.boundary().map(|boundary| format!("[{boundary}] ")).unwrap_or_default();
        let detail = match self.operator() {
            Operator::Scan(scan) => scan_detail(scan),
            Operator::Filter(conjuncts) => conjunction(conjuncts),
            Operator::Project(project) if self.only_adds_columns() => {
                format!("*, {}", commas(project.items.iter().filter(|item| !item.passes())))
            }
            Operator::Project(project) => commas(without_starred(&project.items)),
            Operator::Join(join) => join_detail(join),
            Operator::Aggregate(aggregate) => aggregate_detail(aggregate),
            Operator::Window(calls) => commas(calls),
            Operator::RowId(column) => format!("AS {column}"),
            Operator::DistinctOn(distinct) if distinct.order.is_empty() => commas(&distinct.keys),
            Operator::DistinctOn(distinct) => {
                format!("{} first by {}", commas(&distinct.keys), commas(&distinct.order))
            }
            Operator::Sort(keys) => commas(keys),
            Operator::Limit(limit) => {
                let count = limit.count.as_ref().map_or("ALL", |count| count.text());
                format!(
                    "{count}{}",
                    limit.offset.as_ref().map(|offset| format!(" OFFSET {offset}")).unwrap_or_default()
                )
            }
            Operator::SetOperation(_) => String::new(),
            Operator::Values(values) if values.columns.is_empty() => String::new(),
            Operator::Values(values) => commas(values.rows.iter().map(|row| format!("({})", commas(row)))),
            Operator::With(with) => format!("{}, computed once because {}", with.cte.name, with.cte.sharing.reason()),
            Operator::CteRef(reference) if reference.alias == reference.cte.name => reference.alias.to_string(),
            Operator::CteRef(reference) => format!("{} {}", reference.cte.name, reference.alias),
            Operator::Unnest(unnest) => unnest_detail(unnest),
            Operator::AsOf(join) => conjunction(&join.on),
            Operator::Opaque(Opaque { form: OpaqueForm::Function(call, _), alias, .. }) => {
                format!("{} {alias}", call.text())
            }
            Operator::Opaque(opaque) => opaque.what.to_string(),
        };
        if boundary.is_empty() { detail } else { (boundary + &detail).trim_end().to_owned() }
    }

    /// Whether a rule made this projection just to add columns to many others.
    pub fn only_adds_columns(&self) -> bool {
        let Operator::Project(project) = self.operator() else { return false };
        let passed = project.items.iter().filter(|item| item.passes()).count();
        self.span().is_none()
            && project.boundary.is_none()
            && passed > 1
            && passed < project.items.len()
            && passed == self.input().outputs().len()
    }

    /// The operator's line in a tree.
    pub fn label(&self) -> String {
        let mut label = self.title().into_owned();
        let detail = self.detail();
        label.extend([if detail.is_empty() { "" } else { " " }, &detail]);
        label
    }

    /// The operator in a sentence: "the left join of orders o and refunds r on line 3".
    pub fn mention(&self) -> String {
        let noun = match self.operator() {
            Operator::Scan(scan) => return format!("the scan of {}", scan.table.name()),
            Operator::Join(Join { source: JoinSource::Subquery { number, .. }, kind, .. }) => {
                return format!("the {} join for subquery {number}", kind.name());
            }
            Operator::Filter(_) => "filter".into(),
            Operator::Project(Project { boundary: Some(boundary), .. }) => format!("select list of {}", boundary.alias),
            Operator::Project(_) => "select list".into(),
            Operator::Join(join) if join.kind == JoinKind::Inner => phrase!("join {}", self.joined_tables()),
            Operator::Join(join) => format!("{} join {}", join.kind.name(), self.joined_tables()),
            Operator::Aggregate(aggregate) if aggregate.distinct => "DISTINCT".into(),
            Operator::Aggregate(aggregate) if aggregate.is_global() => "aggregate".into(),
            Operator::Aggregate(_) => "GROUP BY".into(),
            Operator::Window(calls) => {
                let mut lines: Vec<u32> = calls.iter().filter_map(|call| Some(call.span.as_ref()?.line())).collect();
                lines.dedup();
                if lines.len() > 1 {
                    return format!("the windows on lines {}", and_list(lines));
                }
                "window".into()
            }
            Operator::RowId(_) => "row numbering".into(),
            Operator::DistinctOn(_) => "DISTINCT ON".into(),
            Operator::Unnest(unnest) => unnest.call.op().function_name().unwrap_or("unnest").to_uppercase(),
            Operator::AsOf(_) => "ASOF join".into(),
            Operator::Sort(_) => "ORDER BY".into(),
            Operator::Limit(Limit { count: None, .. }) => "OFFSET".into(),
            Operator::Limit(_) => "LIMIT".into(),
            Operator::SetOperation(set) => set.keyword(),
            Operator::Values(_) => "VALUES".into(),
            Operator::With(With { cte, .. }) | Operator::CteRef(CteRef { cte, .. }) => format!("CTE {}", cte.name),
            Operator::Opaque(Opaque { form: OpaqueForm::Macro, what, .. }) => format!("macro {what}"),
            Operator::Opaque(opaque) => opaque.what.to_string(),
        };
        match self.span() {
            Some(span) => phrase!("the {noun} on {span}"),
            None => phrase!("the {noun}"),
        }
    }
}

fn scan_detail(scan: &Scan) -> String {
    let mut detail = String::with_capacity(256) + &scan.title();
    if scan.pruned {
        let names =
            scan.columns.iter().map(|(_, column)| if column.is_rest() { &"..." as &dyn Display } else { &column.name });
        detail.extend([" [", &commas(names), "]"]);
    }
    if !scan.filters.is_empty() {
        detail.extend(["  where ", &conjunction(&scan.filters)]);
    }
    if !scan.dynamic_filters.is_empty() {
        let filters = scan.dynamic_filters.iter().map(|(column, key)| format!("{column} from {key}"));
        detail.extend(["  dynamic ", &commas(filters)]);
    }
    detail
}

fn unnest_detail(unnest: &Unnest) -> String {
    let mut detail = format!("{} {}", unnest.call.text(), unnest.alias);
    if unnest.lists_names {
        detail += &format!("({})", commas(unnest.columns.iter().map(|column| &column.name)));
    }
    if let (Some(first), Some(position)) = (unnest.first_position, unnest.columns.last()) {
        detail += &format!(", numbered from {first} as {}", position.name);
    }
    detail
}

fn join_title(join: &Join) -> &'static str {
    match join.kind {
        JoinKind::Inner if join.is_cross() => "CrossJoin",
        JoinKind::Inner => "InnerJoin",
        JoinKind::Left => "LeftJoin",
        JoinKind::Right => "RightJoin",
        JoinKind::Full => "FullJoin",
        JoinKind::Semi => "SemiJoin",
        JoinKind::Anti if join.null_aware.is_empty() => "AntiJoin",
        JoinKind::Anti => "NullAwareAntiJoin",
        JoinKind::Mark => "MarkJoin",
        JoinKind::Single => "SingleJoin",
    }
}

fn join_detail(join: &Join) -> String {
    let tests = conjunction(&join.null_aware);
    let on = conjunction(&join.on);
    let condition = match (tests.is_empty(), on.is_empty()) {
        (true, true) if join.kind != JoinKind::Inner => "TRUE".to_owned(),
        (true, _) => on,
        (false, true) => tests,
        (false, false) => format!("{tests}  among rows where {on}"),
    };

    join.mark.as_ref().map_or_else(|| condition.clone(), |mark| format!("{mark}: {condition}"))
}

fn aggregate_detail(aggregate: &Aggregate) -> String {
    let keys = match &aggregate.sets {
        Some(sets) => format!(
            "sets {}",
            commas(sets.iter().map(|set| format!("({})", commas(set.iter().map(|&at| &aggregate.keys[at])))))
        ),
        None => commas(without_starred(&aggregate.keys)),
    };
    match (aggregate.distinct, keys.is_empty(), aggregate.calls.is_empty()) {
        (true, ..) => keys,
        (false, true, _) => commas(&aggregate.calls),
        (false, false, true) => format!("by {keys}"),
        (false, false, false) => format!("by {keys}: {}", commas(&aggregate.calls)),
    }
}
