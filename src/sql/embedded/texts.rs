//! Which comparisons the embedded SQLite can make as the input's dialect would, and on which text.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::catalog::{Family, Structure, Table, Type};
use crate::dialect::{Dialect, Role};
use crate::plan::{Column, Comparison, Expr, Literal, Op, Operator, Plan, SetKind, SubqueryKind};
use crate::sql::{Result, Unwritable};

/// Whether text of this type equals itself in another case. `None` where we do not know how it compares.
pub fn ignores_case(ty: Type, dialect: Dialect) -> Option<bool> {
    let Type::Collated(name) = ty else { return Some(dialect.ignores_case_by_default()) };
    let has_part = |parts: &[&str]| name.split(['_', '-', ':']).any(|part| parts.contains(&part));
    if name == "default" {
        Some(dialect.ignores_case_by_default())
    } else if matches!(name, "c" | "posix" | "ucs_basic") || has_part(&["bin", "bin2", "binary"]) {
        Some(false)
    } else if has_part(&["nocase", "citext", "ci", "lcase"]) {
        Some(true)
    } else {
        None
    }
}

/// The text on which SQLite's comparisons are the dialect's.
#[derive(Clone, Default)]
pub struct TextLimits {
    /// SQLite ignores the case of ASCII letters only, and never ignores accents.
    only_ascii: bool,
    /// Whether they count depends on more than we know of the types.
    no_trailing_spaces: bool,
    /// The stored columns whose text is compared so, each with its position.
    columns: Vec<(Arc<Table>, usize)>,
}

impl TextLimits {
    pub fn apply_to(&self, table: &Table, position: usize) -> bool {
        self.columns.iter().any(|(own, at)| *at == position && own.path == table.path)
    }

    /// Why this text is outside them, if it is.
    pub fn objection(&self, text: &str) -> Option<String> {
        if self.only_ascii && !text.is_ascii() {
            Some(format!("SQLite cannot compare '{text}' as a collation that ignores case does"))
        } else if self.no_trailing_spaces && text.ends_with(' ') {
            Some(format!("we do not know whether the trailing space of '{text}' counts"))
        } else {
            None
        }
    }
}

/// How a plan compares its text.
pub struct Comparing {
    dialect: Dialect,
    /// Whether it has text that ignores case, text that does not, and text of which we do not know.
    has_loose: bool,
    has_exact: bool,
    has_unknown: bool,
    has_char: bool,
    pub limits: TextLimits,
    /// The columns that the limits are for.
    limited: FxHashSet<Column>,
}

/// Values that an operator compares with each other.
struct Compared {
    values: Vec<Expr>,
    only_for_equality: bool,
}

impl Comparing {
    /// Fails if the plan compares values in a way that SQLite cannot.
    pub fn of(plan: &Plan, dialect: Dialect) -> Result<Self> {
        let by_default = dialect.ignores_case_by_default();
        let mut comparing = Self {
            dialect,
            has_loose: by_default,
            has_exact: !by_default,
            has_unknown: false,
            has_char: false,
            limits: TextLimits::default(),
            limited: FxHashSet::default(),
        };
        let mut comparisons = Vec::new();
        for node in plan.nodes() {
            node.for_each_column_read(|column| comparing.note(column.ty));
            node.operator().for_each_expr(|expr| {
                expr.visit(&mut |part| {
                    comparing.note(part.ty());
                    add_comparisons_of_expr(part, &mut comparisons);
                });
            });
            add_comparisons_of_operator(node.operator(), &mut comparisons);
        }
        for comparison in &comparisons {
            comparing.check(comparison).map_err(Unwritable)?;
        }
        if !comparing.limited.is_empty() {
            comparing.trace_limits_to_scans(plan);
        }
        Ok(comparing)
    }

    fn trace_limits_to_scans(&mut self, plan: &Plan) {
        let has_cte = plan.nodes().any(|node| matches!(node.operator(), Operator::With(_)));
        for node in plan.nodes() {
            for (column, value) in node.operator().definitions() {
                if self.limited.contains(column) {
                    self.limited.extend(value.columns().iter().cloned());
                }
            }
            self.limited.extend(node.subqueries().iter().flat_map(|subquery| subquery.columns.iter().cloned()));
            if let Some(scan) = node.as_scan() {
                let limited = scan.columns.iter().filter(|(_, column)| has_cte || self.limited.contains(column));
                self.limits.columns.extend(limited.map(|(position, _)| (Arc::clone(&scan.table), *position)));
            }
        }
    }

    fn note(&mut self, ty: Type) {
        self.has_char |= matches!(ty, Type::Char { .. });
        if let Type::Collated(_) = ty {
            match ignores_case(ty, self.dialect) {
                Some(true) => self.has_loose = true,
                Some(false) => self.has_exact = true,
                None => self.has_unknown = true,
            }
        }
    }

    /// For computed text, engines disagree on whose collation it takes, so all that the plan has must agree.
    fn ignores_case(&self, ty: Type) -> Option<bool> {
        match ty {
            Type::Derived(_) if self.has_unknown || self.has_loose && self.has_exact => None,
            _ => ignores_case(ty, self.dialect),
        }
    }

    /// The collation that an expression must name, so that SQLite does not choose by rules of its own.
    pub fn collation(&self, expr: &Expr) -> Option<&'static str> {
        let may_be_text = matches!(expr.ty().family(), None | Some(Family::Text));
        let takes_the_others = expr.is_untyped_literal() && (self.has_exact || expr.ty() == Type::Unknown);
        if !self.has_loose || !may_be_text || takes_the_others {
            return None;
        }
        Some(if self.ignores_case(expr.ty()) == Some(true) { "NOCASE" } else { "BINARY" })
    }

    fn check(&mut self, comparison: &Compared) -> std::result::Result<(), String> {
        let typed: Vec<&Expr> = comparison.values.iter().filter(|value| !value.is_untyped_literal()).collect();
        // A value equals the literal that it was stored as, whatever its type.
        let is_lookup = comparison.only_for_equality && typed.len() == 1 && comparison.values.len() > 1;
        let loses_collation =
            |value: &&Expr| matches!((value.op(), value.ty()), (Op::Call(_) | Op::Case, Type::Collated(_)));
        if self.dialect == Dialect::Sqlite
            && let Some(value) = typed.iter().copied().find(loses_collation)
        {
            return Err(format!("we do not follow which collation SQLite gives {value}"));
        }
        let mut ignoring = Vec::new();
        for ty in typed.iter().map(|value| value.ty()) {
            match ty {
                Type::Collated(name) if name.starts_with("enum") && comparison.only_for_equality => {}
                _ if ty.family() == Some(Family::Text) => match self.ignores_case(ty) {
                    Some(ignores) => ignoring.push(ignores),
                    None => return Err(format!("SQLite cannot compare {ty} as {} does", self.dialect.title())),
                },
                Type::Unknown if self.dialect.ignores_case_by_default() => ignoring.push(true),
                Type::Named(_, Structure::Atom) => {}
                Type::Named(_, Structure::Unknown) | Type::Other if is_lookup => {}
                _ if ty.family() == Some(Family::Other) => return Err(format!("SQLite cannot compare values of {ty}")),
                _ => {}
            }
        }
        if ignoring.contains(&true) && ignoring.contains(&false) {
            return Err("it compares text in two collations, and we do not know which one decides".into());
        }
        let is_char = |value: &&Expr| matches!(value.ty(), Type::Char { .. });
        let is_computed = |value: &&Expr| matches!(value.ty(), Type::Derived(_)) && !ignoring.is_empty();
        let mixes_char =
            typed.iter().any(is_char) && !typed.iter().all(is_char) || self.has_char && typed.iter().any(is_computed);
        let limits = TextLimits {
            only_ascii: ignoring.contains(&true) && self.dialect != Dialect::Sqlite,
            no_trailing_spaces: mixes_char || self.dialect == Dialect::TSql && !ignoring.is_empty(),
            columns: Vec::new(),
        };
        if limits.only_ascii || limits.no_trailing_spaces {
            self.limits.only_ascii |= limits.only_ascii;
            self.limits.no_trailing_spaces |= limits.no_trailing_spaces;
            self.limited.extend(typed.iter().flat_map(|value| value.columns().iter().cloned()));
        }
        for value in &comparison.values {
            if let Some(Literal::Text(text)) = value.as_literal()
                && let Some(objection) = limits.objection(text)
            {
                return Err(objection);
            }
        }
        Ok(())
    }
}

fn add_comparisons_of_expr(expr: &Expr, found: &mut Vec<Compared>) {
    let args = expr.args();
    let mut add = |values: Vec<Expr>, only_for_equality| {
        if values.iter().all(|value| *value.op() == Op::Row) {
            let width = values.iter().map(|row| row.args().len()).min().unwrap_or(0);
            let fields = (0..width).map(|at| values.iter().map(|row| row.args()[at].clone()).collect());
            found.extend(fields.map(|values| Compared { values, only_for_equality }));
        } else {
            found.push(Compared { values, only_for_equality });
        }
    };
    let is_equality = |comparison| matches!(comparison, Comparison::Equal | Comparison::NotEqual);
    match expr.op() {
        Op::Compare(comparison) => add(args.to_vec(), is_equality(*comparison)),
        Op::Same { .. } | Op::In { .. } => add(args.to_vec(), true),
        Op::Between { .. } => add(args.to_vec(), false),
        Op::Like { .. } => add(args[..2].to_vec(), true),
        Op::Subquery(subquery) => {
            if let SubqueryKind::Quantified(comparison, _) = subquery.kind {
                for (ours, theirs) in args.iter().zip(&subquery.columns) {
                    add(vec![ours.clone(), theirs.into()], is_equality(comparison));
                }
            }
        }
        Op::Call(call) if !args.is_empty() => match expr.role() {
            Some(Role::NullIf) => add(args.to_vec(), true),
            Some(Role::Min | Role::Max) => add(args[..1].to_vec(), false),
            _ if call.distinct => add(args[..1].to_vec(), true),
            _ => {}
        },
        _ => {}
    }
}

fn add_comparisons_of_operator(operator: &Operator, found: &mut Vec<Compared>) {
    let mut add = |key: &Expr, only_for_equality| found.push(Compared { values: vec![key.clone()], only_for_equality });
    match operator {
        Operator::Aggregate(aggregate) => aggregate.keys.iter().for_each(|key| add(&key.expr, true)),
        Operator::Sort(keys) => keys.iter().for_each(|key| add(&key.expr, false)),
        Operator::DistinctOn(distinct) => {
            distinct.keys.iter().for_each(|key| add(key, true));
            distinct.order.iter().for_each(|key| add(&key.expr, false));
        }
        Operator::Window(calls) => {
            for call in calls {
                call.partition.iter().for_each(|key| add(key, true));
                call.order.iter().for_each(|key| add(&key.expr, false));
            }
        }
        Operator::SetOperation(set) if !set.all || set.kind != SetKind::Union => {
            for at in 0..set.columns.len() {
                let values = set.branches.iter().filter_map(|branch| branch.get(at)).map(Expr::from).collect();
                found.push(Compared { values, only_for_equality: true });
            }
        }
        _ => {}
    }
}
