//! Writes a random query over every operator, join kind and subquery form. The same seed gives the same query.

mod conditions;
mod from;

use fastrand::Rng;

pub use super::tables::INTEGER_SCHEMA as SCHEMA;
use super::tables::{Kind, Vocabulary};

pub struct Written {
    pub sql: String,
    /// It ends in an ORDER BY of all its columns.
    pub is_ordered: bool,
}

pub fn query(seed: u64) -> String {
    query_in(Vocabulary::Integers, seed).sql
}

pub fn query_in(vocabulary: Vocabulary, seed: u64) -> Written {
    let mut rng = Rng::with_seed(seed);
    let budget = if vocabulary == Vocabulary::Integers { rng.i32(1..=4) } else { [1, 1, 1, 2, 2, 3][rng.usize(..6)] };
    let theme = KINDS[rng.usize(..KINDS.len())];
    let mut writer = Writer { rng, vocabulary, theme, aliases: 0, cte: None, pivots: Vec::new(), budget };
    let with = if writer.chance(15) { writer.with() } else { String::new() };
    let width = writer.rng.usize(1..=3);
    let outputs: Vec<Column> = ["x", "y", "z"][..width].iter().map(|name| Column::new(name, writer.kind())).collect();
    let mut written = writer.query(&[], &outputs);
    if !written.is_ordered && writer.chance(10) {
        written = Written { sql: format!("{} {}", written.sql, writer.order_by(width)), is_ordered: true };
    }
    Written { sql: with + &written.sql, ..written }
}

const KINDS: [Kind; 3] = [Kind::Number, Kind::Text, Kind::Time];

/// Something that a query can name, or an output that it must have.
#[derive(Clone, PartialEq)]
struct Column {
    sql: String,
    kind: Kind,
}

impl Column {
    fn new(sql: &str, kind: Kind) -> Self {
        Self { sql: sql.to_owned(), kind }
    }
}

struct Writer {
    rng: Rng,
    vocabulary: Vocabulary,
    /// The kind that most of this query's values have, so that they meet.
    theme: Kind,
    aliases: usize,
    /// The columns of `w`, once it is defined.
    cte: Option<Vec<Column>>,
    /// Columns that a join compares or a derived table puts first. Rules have most to do with conditions on these.
    pivots: Vec<String>,
    /// How many more nested queries there may be. Small queries return rows more often, and are easier to read.
    budget: i32,
}

impl Writer {
    fn chance(&mut self, percent: u8) -> bool {
        self.rng.u8(..100) < percent
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    fn may_nest(&mut self, percent: u8) -> bool {
        let nests = self.budget > 0 && self.chance(percent);
        self.budget -= i32::from(nests);
        nests
    }

    fn without_nesting<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let budget = std::mem::take(&mut self.budget);
        let written = write(self);
        self.budget = budget;
        written
    }

    fn kind(&mut self) -> Kind {
        if self.vocabulary == Vocabulary::Integers {
            Kind::Number
        } else if self.chance(70) {
            self.theme
        } else {
            self.pick(&KINDS)
        }
    }

    fn literal(&mut self, kind: Kind) -> &'static str {
        self.pick(self.vocabulary.literals(kind))
    }

    /// One of the columns of this kind, or a literal if there is none.
    fn column_of(&mut self, columns: &[Column], kind: Kind) -> String {
        let fitting: Vec<&Column> = columns.iter().filter(|column| column.kind == kind).collect();
        if fitting.is_empty() { self.literal(kind).to_owned() } else { self.pick(&fitting).sql.clone() }
    }

    fn column(&mut self, columns: &[Column]) -> Column {
        let pivots: Vec<&Column> = columns.iter().filter(|column| self.pivots.contains(&column.sql)).collect();
        if !pivots.is_empty() && self.chance(55) {
            return self.pick(&pivots).clone();
        }
        let kind = self.kind();
        let fitting: Vec<&Column> = columns.iter().filter(|column| column.kind == kind).collect();
        if fitting.is_empty() { self.pick(columns) } else { self.pick(&fitting).clone() }
    }

    /// The columns of a derived table or CTE.
    fn inner_outputs(&mut self) -> Vec<Column> {
        let theme = if self.vocabulary == Vocabulary::Integers { Kind::Number } else { self.theme };
        vec![Column::new("a", theme), Column::new("b", Kind::Number), Column::new("c", self.kind())]
    }

    fn with(&mut self) -> String {
        let once = if self.chance(25) { "MATERIALIZED " } else { "" };
        if self.chance(12) {
            let start = if self.vocabulary == Vocabulary::Integers {
                "SELECT a, b, c FROM p"
            } else {
                "SELECT v.guests AS a, v.shop_id AS b, 1 AS c FROM visits v"
            };
            self.cte = Some(["a", "b", "c"].map(|name| Column::new(name, Kind::Number)).into());
            return format!("WITH RECURSIVE w AS {once}({start} UNION SELECT b, c, a + 1 FROM w WHERE a < 3) ");
        }
        let outputs = self.inner_outputs();
        let body = self.query(&[], &outputs).sql;
        self.cte = Some(outputs);
        format!("WITH w AS {once}({body}) ")
    }

    fn order_by(&mut self, width: usize) -> String {
        let keys: Vec<String> =
            (1..=width).map(|at| format!("{at} {}", self.pick(&["NULLS FIRST", "DESC NULLS LAST"]))).collect();
        format!("ORDER BY {}", keys.join(", "))
    }

    /// `outer` holds the columns of the enclosing queries.
    fn query(&mut self, outer: &[Column], outputs: &[Column]) -> Written {
        let body = if self.may_nest(12) {
            let operator =
                self.pick(&["UNION", "UNION ALL", "UNION ALL", "INTERSECT", "EXCEPT", "INTERSECT ALL", "EXCEPT ALL"]);
            format!("{} {operator} {}", self.select(outer, outputs), self.select(outer, outputs))
        } else {
            self.select(outer, outputs)
        };
        if !self.chance(8) {
            return Written { sql: body, is_ordered: false };
        }
        let limit = self.pick(&["", " LIMIT 1", " LIMIT 2", " LIMIT 2", " LIMIT 1 OFFSET 1"]);
        Written { sql: format!("{body} {}{limit}", self.order_by(outputs.len())), is_ordered: true }
    }

    fn select(&mut self, outer: &[Column], outputs: &[Column]) -> String {
        let source = self.source(outer);
        let own = &source.columns;
        let mut conjuncts: Vec<String> = (0..self.pick(&[0, 1, 1, 1, 2])).map(|_| self.condition(own, outer)).collect();
        conjuncts.extend(source.condition);
        if !outer.is_empty() && self.chance(65) {
            conjuncts.push(self.link(own, outer));
        }
        let filter = if conjuncts.is_empty() { String::new() } else { format!(" WHERE {}", conjuncts.join(" AND ")) };
        let (items, tail) =
            if self.chance(22) { self.grouping(own, outer, outputs) } else { self.listing(own, outer, outputs) };
        let items: Vec<String> =
            items.iter().zip(outputs).map(|(item, output)| format!("{item} AS {}", output.sql)).collect();
        let distinct = if self.chance(10) { "DISTINCT " } else { "" };
        format!("SELECT {distinct}{} FROM {}{filter}{tail}", items.join(", "), source.sql)
    }

    /// A select list, and what follows WHERE.
    fn listing(&mut self, own: &[Column], outer: &[Column], outputs: &[Column]) -> (Vec<String>, String) {
        let item = |output: &Column| match self.rng.u8(..100) {
            0..8 => self.window(own, output.kind),
            8..13 if output.kind == Kind::Number => {
                format!("CASE ({}) WHEN TRUE THEN 1 WHEN FALSE THEN 0 END", self.condition(own, outer))
            }
            _ => self.value(own, outer, output.kind),
        };
        let items = outputs.iter().map(item).collect();
        if self.vocabulary == Vocabulary::Integers && self.chance(2) {
            return (items, format!(" QUALIFY {} < 3", self.window(own, Kind::Number)));
        }
        (items, String::new())
    }

    /// A SELECT that groups or partitions by the value that it gives first, and counts the rows that share it.
    fn keyed_select(&mut self, outer: &[Column], outputs: &[Column]) -> String {
        let source = self.table(outer);
        let own = &source.columns;
        let key = self.column_of(own, outputs[0].kind);
        let third = self.aggregate(own, outputs[2].kind).replace("DISTINCT ", "");
        let from = source.sql;
        match self.rng.u8(..4) {
            0 => {
                format!("SELECT {key} AS a, count(*) OVER (PARTITION BY {key}) AS b, {third} OVER () AS c FROM {from}")
            }
            1 => {
                let over = format!("OVER (PARTITION BY {key})");
                format!("SELECT {key} AS a, count(*) {over} AS b, {third} {over} AS c FROM {from}")
            }
            2 => format!("SELECT {key} AS a, count(*) AS b, {third} AS c FROM {from} GROUP BY 1"),
            _ => {
                let other = self.table(outer);
                let operator = self.pick(&["UNION", "UNION ALL", "INTERSECT", "EXCEPT"]);
                let rest = format!("1 AS b, {} AS c", self.literal(outputs[2].kind));
                let their_key = self.column_of(&other.columns, outputs[0].kind);
                format!(
                    "SELECT {key} AS a, {rest} FROM {from} {operator} SELECT {their_key}, {rest} FROM {}",
                    other.sql
                )
            }
        }
    }

    fn window(&mut self, own: &[Column], kind: Kind) -> String {
        let partition = if self.chance(80) { format!("PARTITION BY {}", self.column(own).sql) } else { String::new() };
        let order = format!("ORDER BY {} NULLS LAST", self.column(own).sql);
        let call = self.aggregate(own, kind).replace("DISTINCT ", "");
        match self.rng.u8(..6) {
            0 | 1 if kind == Kind::Number => format!("rank() OVER ({partition} {order})"),
            2 => format!("{call} OVER ({partition} {order})"),
            _ => format!("{call} OVER ({partition})"),
        }
    }

    fn aggregate(&mut self, own: &[Column], kind: Kind) -> String {
        if kind == Kind::Number && self.chance(55) {
            let call = self.pick(&["count(*)", "count(*)", "count(#)", "count(DISTINCT #)"]);
            return call.replace('#', &self.column(own).sql);
        }
        let function = if kind == Kind::Number && self.chance(33) { "sum" } else { self.pick(&["min", "max"]) };
        format!("{function}({})", self.column_of(own, kind))
    }

    /// A select list, and what follows WHERE.
    fn grouping(&mut self, own: &[Column], outer: &[Column], outputs: &[Column]) -> (Vec<String>, String) {
        let mut keys: Vec<Column> = (0..self.pick(&[0, 1, 1, 2])).map(|_| self.column(own)).collect();
        keys.dedup();
        let names: Vec<&str> = keys.iter().map(|key| key.sql.as_str()).collect();
        let mut tail = match (names.as_slice(), self.rng.u8(..12)) {
            ([], _) => String::new(),
            (_, 0) => format!(" GROUP BY {} ({})", self.pick(&["ROLLUP", "CUBE"]), names.join(", ")),
            ([first, second], 1) => format!(" GROUP BY GROUPING SETS (({first}), ({first}, {second}))"),
            _ => format!(" GROUP BY {}", names.join(", ")),
        };
        let mut visible = keys.clone();
        let kind = self.kind();
        visible.push(Column { sql: self.aggregate(own, kind), kind });
        if self.chance(35) {
            tail += &format!(" HAVING {}", self.without_nesting(|writer| writer.condition(&visible, outer)));
            if !keys.is_empty() && self.may_nest(25) {
                tail += &format!(" AND {}", self.subquery_test(&keys, outer));
            }
        }
        let item = |output: &Column| {
            if !keys.is_empty() && visible.iter().any(|column| column.kind == output.kind) {
                self.column_of(&visible, output.kind)
            } else if output.kind == Kind::Number {
                self.aggregate(own, output.kind) + self.pick(&["", "", " + 1"])
            } else {
                self.aggregate(own, output.kind)
            }
        };
        (outputs.iter().map(item).collect(), tail)
    }
}
