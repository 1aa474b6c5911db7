//! FROM clauses.

use super::{Column, Writer};
use crate::generated::tables::{Kind, Table, Vocabulary};

/// A table, or several joined.
pub struct Source {
    pub sql: String,
    pub columns: Vec<Column>,
    /// What WHERE must add.
    pub condition: Option<String>,
}

impl Writer {
    /// A FROM clause. The shapes that chance would seldom make come with their WHERE.
    pub(super) fn source(&mut self, outer: &[Column]) -> Source {
        let is_integers = self.vocabulary == Vocabulary::Integers;
        match self.rng.u8(..100) {
            0..3 => {
                let [first, second, hub] = [0; 3].map(|_| self.table(outer));
                let links = [&first, &second].map(|spoke| self.link(&spoke.columns, &hub.columns));
                Source {
                    sql: format!("{}, {}, {}", first.sql, second.sql, hub.sql),
                    columns: [first.columns, second.columns, hub.columns].concat(),
                    condition: Some(links.join(" AND ")),
                }
            }
            3..6 => {
                let [kept, absent] = [0; 2].map(|_| self.table(outer));
                let key = self.column(&absent.columns);
                let on = format!("{} = {}", self.column_of(&kept.columns, key.kind), key.sql);
                let sql = if self.chance(70) {
                    format!("{} LEFT JOIN {} ON {on}", kept.sql, absent.sql)
                } else {
                    format!("{} RIGHT JOIN {} ON {on}", absent.sql, kept.sql)
                };
                Source { sql, columns: kept.columns, condition: Some(format!("{} IS NULL", key.sql)) }
            }
            6..9 => {
                // Nothing reads the second table, so a key decides whether the join can go.
                let [kept, unread] = [0; 2].map(|_| self.table(outer));
                let kind = self.pick(&["JOIN", "LEFT JOIN"]);
                let on = self.link(&kept.columns, &unread.columns);
                Source { sql: format!("{} {kind} {} ON {on}", kept.sql, unread.sql), ..kept }
            }
            55..62 if outer.is_empty() => self.filtered_summary(),
            62..66 => self.compared_across(outer),
            9..13 if !is_integers => self.by_foreign_key(),
            13..16 if !is_integers => self.using(outer),
            13..30 if self.vocabulary == Vocabulary::Undeclared => self.unqualified(outer),
            30..55 if !is_integers && outer.is_empty() => self.equal_across(),
            _ => self.joins(outer),
        }
    }

    /// Two tables with equal columns, and a condition on one of those that a rule may carry to the other.
    fn equal_across(&mut self) -> Source {
        let first = if self.chance(50) { self.derived(&[]) } else { self.table(&[]) };
        let ours = self.column(&first.columns);
        let test = self.without_nesting(|writer| writer.condition(std::slice::from_ref(&ours), &[]));
        if self.chance(25) {
            return Source { condition: Some(test), ..first };
        }
        let second = self.table(&[]);
        let theirs = self.column_of(&second.columns, ours.kind);
        let equality = format!("{} = {theirs}", ours.sql);
        let condition = match self.rng.u8(..8) {
            0 => format!("{test} AND {} IN (SELECT {theirs} FROM {})", ours.sql, second.sql),
            1 => format!("1 < (SELECT count(*) FROM {} WHERE {equality})", second.sql),
            2 => format!("EXISTS (SELECT count(*) FROM {} WHERE {equality} OR {test} HAVING count(*) > 2)", second.sql),
            _ => {
                let join = self.pick(&["JOIN", "JOIN", "LEFT JOIN"]);
                let sql = format!("{} {join} {} ON {equality}", first.sql, second.sql);
                return Source { sql, columns: [first.columns, second.columns].concat(), condition: Some(test) };
            }
        };
        Source { condition: Some(condition), ..first }
    }

    /// A filter above a LIMIT, a window or a grouping, of a kind that may go below it.
    fn filtered_summary(&mut self) -> Source {
        let inner = if self.chance(50) { self.stored(&self.vocabulary.tables()[0]) } else { self.table(&[]) };
        let key = if self.chance(50) { inner.columns[0].clone() } else { self.column(&inner.columns) };
        let other = self.column(&inner.columns);
        let [a, c, from] = [&key.sql, &other.sql, &inner.sql];
        let direction = self.pick(&["NULLS LAST", "DESC NULLS LAST", "NULLS FIRST"]);
        let sql = match self.rng.u8(..5) {
            0 => format!("SELECT {a} AS a, 1 AS b, {c} AS c FROM {from} ORDER BY 1 {direction}, 3 NULLS LAST LIMIT 2"),
            1 => format!("SELECT {a} AS a, count(*) OVER (ORDER BY {a} {direction}) AS b, {c} AS c FROM {from}"),
            2 => format!("SELECT {a} AS a, count(*) OVER (PARTITION BY {a}) AS b, {c} AS c FROM {from}"),
            3 => format!("SELECT {a} AS a, 1 AS b, {}({c}) AS c FROM {from} GROUP BY 1", self.pick(&["max", "min"])),
            _ => format!("SELECT {a} AS a, count(*) AS b, max({c}) AS c FROM {from} GROUP BY 1"),
        };
        let outputs = [Column::new("a", key.kind), Column::new("b", Kind::Number), Column::new("c", other.kind)];
        let source = self.aliased(&format!("({sql})"), &outputs);
        let [a, b, _] = [0, 1, 2].map(|at| &source.columns[at].sql);
        let tested = source.columns[self.pick(&[0, 0, 2])].clone();
        let bound = format!("{} {} {}", tested.sql, self.pick(&["<", "<=", ">", ">=", "="]), self.literal(tested.kind));
        let listed = self.table(&[]);
        let theirs = self.column_of(&listed.columns, key.kind);
        let condition = match self.rng.u8(..8) {
            0 => format!("({bound} AND {b} > 1 OR {a} = {} AND {b} = 1)", self.literal(key.kind)),
            1 => format!("{a} {}IN (SELECT {theirs} FROM {})", self.pick(&["", "NOT "]), listed.sql),
            2 => format!("{}EXISTS (SELECT 1 FROM {} WHERE {theirs} = {a})", self.pick(&["", "NOT "]), listed.sql),
            3 => format!("{a} >= (SELECT min({theirs}) FROM {})", listed.sql),
            _ => bound,
        };
        Source { condition: Some(condition), ..source }
    }

    /// A join, and a condition that says something of one side by way of the other.
    fn compared_across(&mut self, outer: &[Column]) -> Source {
        let [left, right] = [0; 2].map(|_| self.table(outer));
        let ours = self.column(&left.columns);
        let theirs = self.column_of(&right.columns, ours.kind);
        let third = self.column(&right.columns);
        let [first, second] = [0; 2].map(|_| format!("({}, {})", self.literal(ours.kind), self.literal(third.kind)));
        let bound = format!("{} {} {}", ours.sql, self.pick(&["<", "<=", ">", ">="]), self.literal(ours.kind));
        let (operator, condition) = match self.rng.u8(..5) {
            0 => ("=", format!("({}, {}) = {first}", ours.sql, third.sql)),
            1 => ("=", format!("({}, {}) IN ({first}, {second})", ours.sql, third.sql)),
            2 => ("=", format!("({bound} OR {} = {})", third.sql, self.literal(third.kind))),
            _ => (self.pick(&["<", "<=", ">", ">="]), bound),
        };
        let sql = format!("{} JOIN {} ON {} {operator} {theirs}", left.sql, right.sql, ours.sql);
        Source { sql, columns: [left.columns, right.columns].concat(), condition: Some(condition) }
    }

    fn by_foreign_key(&mut self) -> Source {
        let tables = self.vocabulary.tables();
        let child = self.stored(&tables[1]);
        let reference = self.pick(&child.columns[1..=2]).sql;
        let parent = self.stored(&tables[0]);
        if self.chance(25) {
            let not = self.pick(&["", "NOT "]);
            let test =
                format!("{not}EXISTS (SELECT 1 FROM {} WHERE {} = {reference})", parent.sql, parent.columns[0].sql);
            return Source { condition: Some(test), ..child };
        }
        let kind = self.pick(&["JOIN", "JOIN", "LEFT JOIN", "RIGHT JOIN"]);
        let sql = format!("{} {kind} {} ON {reference} = {}", child.sql, parent.sql, parent.columns[0].sql);
        let read_of_parent = self.pick(&[0, 0, 1, parent.columns.len()]);
        Source { sql, columns: [&child.columns, &parent.columns[..read_of_parent]].concat(), condition: None }
    }

    /// Two tables joined on a column `m`, whose type may differ between them.
    fn using(&mut self, outer: &[Column]) -> Source {
        let kind = self.kind();
        let [left, right] = [0; 2].map(|_| {
            let inner = self.table(outer);
            let merged = self.column_of(&inner.columns, kind);
            let other = self.column_of(&inner.columns, Kind::Number);
            let sql = format!("(SELECT {merged} AS m, {other} AS b FROM {})", inner.sql);
            self.aliased(&sql, &[Column::new("m", kind), Column::new("b", Kind::Number)])
        });
        let join = self.pick(&["JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"]);
        let sql = format!(
            "(SELECT m AS a, {} AS b, {} AS c FROM {} {join} {} USING (m))",
            left.columns[1].sql, right.columns[0].sql, left.sql, right.sql
        );
        self.aliased(&sql, &[Column::new("a", kind), Column::new("b", Kind::Number), Column::new("c", kind)])
    }

    /// One table whose columns have no qualifier. A subquery inside can name only the table's qualified ones.
    fn unqualified(&mut self, outer: &[Column]) -> Source {
        let table = &self.vocabulary.tables()[self.rng.usize(..self.vocabulary.tables().len())];
        let columns: Vec<Column> = table.columns.iter().map(|(name, kind)| Column::new(name, *kind)).collect();
        let mut condition = self.without_nesting(|writer| writer.condition(&columns, outer));
        if self.may_nest(60) {
            let tested = self.column(&columns);
            let other = &self.vocabulary.tables()[self.rng.usize(..self.vocabulary.tables().len())];
            let theirs: Vec<Column> = other.columns.iter().map(|(name, kind)| Column::new(name, *kind)).collect();
            let listed = self.column_of(&theirs, tested.kind);
            let filter = self.without_nesting(|writer| writer.condition(&theirs, &[]));
            let not = self.pick(&["", "NOT "]);
            condition = format!("{} {not}IN (SELECT {listed} FROM {} WHERE {filter})", tested.sql, other.name);
        }
        let outputs = self.inner_outputs();
        let items: Vec<String> = outputs
            .iter()
            .map(|output| format!("{} AS {}", self.column_of(&columns, output.kind), output.sql))
            .collect();
        self.aliased(&format!("(SELECT {} FROM {} WHERE {condition})", items.join(", "), table.name), &outputs)
    }

    pub(super) fn joins(&mut self, outer: &[Column]) -> Source {
        let Source { mut sql, mut columns, .. } = self.table(outer);
        let joins = self.pick(if outer.is_empty() { &[0, 0, 1, 1, 1, 2] } else { &[0, 0, 0, 0, 1, 1] });
        // A comma binds more loosely than JOIN, so the two are not mixed.
        let by_commas = self.chance(12);
        for _ in 0..joins {
            let is_lateral = self.may_nest(6);
            let right = if is_lateral { self.derived(&[&columns, outer].concat()) } else { self.table(outer) };
            let kind = if by_commas {
                ","
            } else if is_lateral {
                self.pick(&["JOIN", "LEFT JOIN"])
            } else if self.chance(2) {
                "CROSS JOIN"
            } else if self.vocabulary == Vocabulary::Integers && self.chance(4) {
                self.pick(&["SEMI JOIN", "ANTI JOIN"])
            } else {
                self.pick(&["JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"])
            };
            sql += &format!(" {kind} {}{}", if is_lateral { "LATERAL " } else { "" }, right.sql);
            let both = [&columns[..], &right.columns].concat();
            if kind != "," && kind != "CROSS JOIN" {
                let on =
                    if self.chance(92) { self.link(&right.columns, &columns) } else { self.condition(&both, outer) };
                sql += &format!(" ON {on}");
                if self.chance(35) {
                    sql += &format!(" AND {}", self.condition(&both, outer));
                }
            }
            if kind != "SEMI JOIN" && kind != "ANTI JOIN" {
                columns = both;
            }
        }
        Source { sql, columns, condition: None }
    }

    fn aliased(&mut self, sql: &str, columns: &[Column]) -> Source {
        self.aliases += 1;
        let alias = format!("t{}", self.aliases);
        let qualified = |column: &Column| Column { sql: format!("{alias}.{}", column.sql), kind: column.kind };
        Source { sql: format!("{sql} {alias}"), columns: columns.iter().map(qualified).collect(), condition: None }
    }

    pub(super) fn stored(&mut self, table: &Table) -> Source {
        let columns: Vec<Column> = table.columns.iter().map(|(name, kind)| Column::new(name, *kind)).collect();
        self.aliased(table.name, &columns)
    }

    fn derived(&mut self, outer: &[Column]) -> Source {
        let outputs = self.inner_outputs();
        let query = if self.chance(25) { self.keyed_select(outer, &outputs) } else { self.query(outer, &outputs).sql };
        let source = self.aliased(&format!("({query})"), &outputs);
        self.pivots.push(source.columns[0].sql.clone());
        source
    }

    pub(super) fn table(&mut self, outer: &[Column]) -> Source {
        if self.may_nest(25) {
            let is_correlated = self.chance(40);
            return self.derived(if is_correlated { outer } else { &[] });
        }
        if self.chance(4) {
            return self.rare_table();
        }
        if let Some(columns) = self.cte.clone()
            && self.chance(45)
        {
            return self.aliased("w", &columns);
        }
        let tables = self.vocabulary.tables();
        let table = &tables[self.rng.usize(..tables.len())];
        self.stored(table)
    }

    fn rare_table(&mut self) -> Source {
        let outputs = self.inner_outputs();
        let sql = match self.rng.u8(..3) {
            0 => {
                let row = |_| {
                    let cells: Vec<&str> = outputs.iter().map(|output| self.literal(output.kind)).collect();
                    format!("({})", cells.join(", "))
                };
                let rows: Vec<String> = (0..2).map(row).collect();
                format!("(SELECT * FROM (VALUES {}, (NULL, 1, NULL)) v (a, b, c))", rows.join(", "))
            }
            1 if self.vocabulary == Vocabulary::Integers => "(SELECT a, p.b, k.c FROM p FULL JOIN k USING (a))".into(),
            _ => {
                let table = self.stored(&self.vocabulary.tables()[2]);
                let [a, b, c] = [0, 1, 2].map(|at| self.column_of(&table.columns, outputs[at].kind));
                let order = "ORDER BY 1, 2 NULLS LAST, 3 NULLS LAST";
                format!("(SELECT DISTINCT ON ({a}) {a} AS a, {b} AS b, {c} AS c FROM {} {order})", table.sql)
            }
        };
        self.aliased(&sql, &outputs)
    }
}
