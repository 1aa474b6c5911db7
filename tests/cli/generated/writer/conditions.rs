//! Values, conditions and subqueries.

use super::{Column, Writer};
use crate::generated::tables::Kind;

impl Writer {
    /// A comparison of one set of columns with another, as joins and correlations have.
    pub(super) fn link(&mut self, ours: &[Column], theirs: &[Column]) -> String {
        let ours = self.column(ours);
        let operator = match self.rng.u8(..100) {
            0..78 => "=",
            78..82 if ours.kind == Kind::Number => "+ 1 =",
            _ => self.pick(&["<", ">=", "<>", "IS NOT DISTINCT FROM"]),
        };
        let theirs = self.column_of(theirs, ours.kind);
        self.pivots.extend([ours.sql.clone(), theirs.clone()]);
        format!("({} {operator} {theirs})", ours.sql)
    }

    pub(super) fn value(&mut self, own: &[Column], outer: &[Column], kind: Kind) -> String {
        if self.may_nest(7) {
            return self.scalar_subquery(&[own, outer].concat(), kind);
        }
        let is_outer = !outer.is_empty() && self.chance(12);
        let column = self.column_of(if is_outer { outer } else { own }, kind);
        if self.chance(75) {
            return column;
        }
        let form = self.pick(&self.vocabulary.forms(kind));
        form.replace('?', self.literal(kind)).replace('@', &self.column_of(own, kind)).replace('#', &column)
    }

    fn scalar_subquery(&mut self, outer: &[Column], kind: Kind) -> String {
        if self.chance(15) {
            let keyed = self.stored(&self.vocabulary.tables()[0]);
            let value = self.value(&keyed.columns, outer, kind);
            let wanted = self.column_of(outer, Kind::Number);
            return format!("(SELECT {value} FROM {} WHERE {} = {wanted})", keyed.sql, keyed.columns[0].sql);
        }
        let from = self.joins(outer);
        let own = &from.columns;
        let filter = if self.chance(80) { self.link(own, outer) } else { self.condition(own, outer) };
        if self.chance(20) {
            let column = self.column_of(own, kind);
            return format!("(SELECT {column} FROM {} WHERE {filter} ORDER BY 1 NULLS LAST LIMIT 1)", from.sql);
        }
        let call = self.aggregate(own, kind);
        let value = match self.rng.u8(..5) {
            0 if kind == Kind::Number => format!("{call} + 1"),
            1 => format!("coalesce({call}, {})", self.literal(kind)),
            _ => call,
        };
        let having = self.pick(&["", "", "", "", "", " HAVING count(*) = 0", " HAVING count(*) > 1"]);
        format!("(SELECT {value} FROM {} WHERE {filter}{having})", from.sql)
    }

    pub(super) fn subquery_test(&mut self, own: &[Column], outer: &[Column]) -> String {
        let visible = if self.chance(75) { [own, outer].concat() } else { Vec::new() };
        let not = self.pick(&["", "NOT "]);
        let kind = self.column(own).kind;
        let first = self.value(own, outer, kind);
        let second = self.column(own);
        let outputs = [Column::new("x", kind), Column::new("y", second.kind)];
        match self.rng.u8(..20) {
            0..6 => format!("{not}EXISTS ({})", self.query(&visible, &outputs[..1]).sql),
            6..13 => format!("{first} {not}IN ({})", self.query(&visible, &outputs[..1]).sql),
            13..15 => format!("({first}, {}) {not}IN ({})", second.sql, self.query(&visible, &outputs).sql),
            15..18 => {
                let comparison = self.comparison();
                let quantifier = self.pick(&["ANY", "ALL", "SOME"]);
                format!("{first} {comparison} {quantifier} ({})", self.query(&visible, &outputs[..1]).sql)
            }
            _ => {
                let table = self.table(&[]);
                let link = self.link(&table.columns, own);
                let test = self.pick(&["> 0", "= 0", ">= 1", "> 1"]);
                format!("(SELECT count(*) FROM {} WHERE {link}) {test}", table.sql)
            }
        }
    }

    fn comparison(&mut self) -> &'static str {
        self.pick(&["=", "=", "<>", "<", "<=", ">", ">="])
    }

    pub(super) fn condition(&mut self, own: &[Column], outer: &[Column]) -> String {
        let column = self.column(own);
        let kind = column.kind;
        let literal = self.literal(kind);
        match self.rng.u8(..120) {
            0..12 => format!("({} OR {})", self.condition(own, outer), self.condition(own, outer)),
            12..15 => format!("NOT ({})", self.condition(own, outer)),
            15..17 => {
                let test = self.pick(&["NULL", "NOT TRUE", "FALSE", "NOT FALSE"]);
                format!("(({}) IS {test})", self.condition(own, outer))
            }
            17..21 => {
                let [a, b, c, d] = self.without_nesting(|writer| [0; 4].map(|_| writer.condition(own, outer)));
                format!("({a} AND {b} OR {} AND {d})", if self.chance(50) { &a } else { &c })
            }
            21 => self.pick(&["1 = 1", "1 = 0", "NULL = 1"]).into(),
            _ if self.may_nest(35) => self.subquery_test(own, outer),
            22..31 => format!("({} IS {}NULL)", self.value(own, outer, kind), self.pick(&["", "", "NOT "])),
            31..38 => {
                let other = if self.chance(25) { "NULL" } else { self.literal(kind) };
                format!("{} {}IN ({literal}, {other})", self.value(own, outer, kind), self.pick(&["", "NOT "]))
            }
            38..44 => {
                let high = if self.chance(25) { self.column_of(own, kind) } else { self.literal(kind).to_owned() };
                format!("({} BETWEEN {literal} AND {high})", self.value(own, outer, kind))
            }
            44..49 => format!("({} IS DISTINCT FROM {literal})", self.value(own, outer, kind)),
            49..62 => match [0; 2].map(|_| self.value(own, outer, kind)) {
                [left, right] if left == right => format!("{left} >= {right}"),
                [left, right] => format!("{left} {} {right}", self.comparison()),
            },
            62..64 => {
                let second = self.column(own);
                let comparison = self.comparison();
                format!("({}, {}) {comparison} ({literal}, {})", column.sql, second.sql, self.literal(second.kind))
            }
            64..84 => format!("({})", self.pick(self.vocabulary.probes(kind)).replace('#', &column.sql)),
            84..104 => format!("{} {} {literal}", column.sql, self.comparison()),
            _ => format!("{} {} {literal}", self.value(own, outer, kind), self.comparison()),
        }
    }
}
