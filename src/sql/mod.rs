//! A plan as SQL, for the user or for the embedded SQLite.

mod block;
mod crossing;
mod embedded;
mod expr;
mod join;
mod layout;
mod leaf;
mod lower;
mod names;
mod operators;
mod select_list;
mod typed_null;

pub use embedded::{
    Helper, Needs, Numbers, TextLimits, TimeUnit, Translation, Translator, digest, ignores_case, parameter_value,
};
pub use names::{embedded_column, embedded_name, identifier, table_path};

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::dialect::Role;
use crate::optimize::Trace;
use crate::plan::print::{Precedence, Printed};
use crate::plan::*;
use crate::source::Dialect;
use block::Block;
use embedded::Embedded;
use layout::enclosed;
use select_list::ColumnTexts;

/// A dialect that we write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[value(rename_all = "lower")]
pub enum OutputDialect {
    #[value(alias = "postgresql")]
    Postgres,
    DuckDb,
    Sqlite,
}

/// Who will run the SQL.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Target {
    /// The user.
    User { from: Dialect, to: OutputDialect },
    /// Our own SQLite, made to give the meaning that the query has in this dialect.
    Embedded(Dialect),
}

/// Why a plan cannot be written as SQL.
#[derive(Clone, Debug)]
pub struct Unwritable(pub String);

type Result<T> = std::result::Result<T, Unwritable>;

pub struct Generated {
    pub sql: String,
    /// Empty unless the SQL is for the embedded SQLite.
    pub needs: Needs,
}

/// The query for one of a trace's plans, for the user to run. `from` is the dialect that it was written in.
pub fn for_user(trace: &Trace, plan: &Plan, from: Dialect, to: OutputDialect) -> Result<String> {
    Ok(layout::indented(&generate(plan, &trace.query.columns, Target::User { from, to }, Some(trace))?.sql))
}

/// The query that returns these columns of `plan` on the embedded SQLite, with the meaning that it has in `dialect`.
pub fn for_embedded(plan: &Plan, columns: &[Column], dialect: Dialect) -> Result<Generated> {
    generate(plan, columns, Target::Embedded(dialect), None)
}

fn generate(plan: &Plan, columns: &[Column], target: Target, trace: Option<&Trace>) -> Result<Generated> {
    let mut writer = Writer {
        trace,
        first_columns: OnceCell::new(),
        target,
        outer: Vec::new(),
        needed: FxHashMap::default(),
        aliases: FxHashSet::default(),
        table_names: plan.scans().map(|scan| scan.table.name().key()).collect(),
        ctes: FxHashMap::default(),
        embedded: match target {
            Target::Embedded(dialect) => Some(Embedded::new(plan, dialect)?),
            Target::User { .. } => None,
        },
        uncollated: None,
    };
    let sql = writer.query(plan, columns)?;
    Ok(Generated { sql, needs: writer.embedded.map(|embedded| embedded.needs).unwrap_or_default() })
}

struct Writer<'a> {
    /// Where the plan's columns come from.
    trace: Option<&'a Trace>,
    /// Those of the trace's first plan.
    first_columns: OnceCell<ColumnSet>,
    target: Target,
    /// The columns of the enclosing queries, innermost last.
    outer: Vec<ColumnTexts>,
    /// How many operators above the current one read each column.
    needed: FxHashMap<Column, usize>,
    aliases: FxHashSet<String>,
    table_names: FxHashSet<String>,
    ctes: FxHashMap<MentionId, leaf::DefinedCte>,
    embedded: Option<Embedded>,
    /// The expression that is being written inside its COLLATE.
    uncollated: Option<Expr>,
}

impl Writer<'_> {
    fn is_sqlite(&self) -> bool {
        matches!(self.target, Target::Embedded(_) | Target::User { to: OutputDialect::Sqlite, .. })
    }

    fn is_embedded(&self) -> bool {
        matches!(self.target, Target::Embedded(_))
    }

    /// Notes that the SQL says something in another way than the user's text could.
    fn note_adapted(&mut self) {
        if let Some(embedded) = &mut self.embedded {
            embedded.needs.is_adapted = true;
        }
    }

    /// The SQL of an aggregate or window call. `over` is empty, or the OVER clause.
    fn summary(&mut self, call: &Expr, over: &str) -> Result<Printed> {
        // PostgreSQL has any_value() only from version 16, and SQLite has none.
        if let (Target::User { to, .. }, [value], "") = (self.target, call.args(), over)
            && call.has_role(Role::AnyValue)
            && to != OutputDialect::DuckDb
        {
            let value = self.expr(value)?.at(Precedence::Atom);
            return Ok(Printed::atom(match to {
                OutputDialect::Sqlite => format!("min({value})"),
                _ => format!("(array_agg({value}) FILTER (WHERE {value} IS NOT NULL))[1]"),
            }));
        }
        let printed = Printed::atom(self.without_collation(call)?.text + over);
        Ok(match &mut self.embedded {
            Some(embedded) => embedded.finished(call, printed),
            None => printed,
        })
    }

    fn query(&mut self, plan: &Plan, columns: &[Column]) -> Result<String> {
        self.needing(columns, |writer| {
            let block = writer.block(plan)?;
            writer.finish(block, columns, None)
        })
    }

    fn needing<T>(&mut self, columns: &[Column], work: impl FnOnce(&mut Self) -> T) -> T {
        for column in columns {
            *self.needed.entry(column.clone()).or_default() += 1;
        }
        let result = work(self);
        for column in columns {
            *self.needed.entry(column.clone()).or_insert(1) -= 1;
        }
        result
    }

    /// Runs `work` as a subquery of `block`.
    fn inside<T>(&mut self, block: &mut Block, work: impl FnOnce(&mut Self) -> T) -> T {
        self.outer.push(std::mem::take(&mut block.values));
        let result = work(self);
        block.values = self.outer.pop().expect("it was just pushed");
        result
    }
}

fn conjunction(conditions: &[Printed], separator: &str) -> String {
    let needed = if conditions.len() > 1 { Precedence::And } else { Precedence::Or };
    conditions.iter().map(|condition| condition.at(needed)).collect::<Vec<_>>().join(separator)
}
