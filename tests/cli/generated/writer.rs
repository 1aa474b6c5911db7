//! Writes a random query over every operator, join kind and subquery form. The same seed gives the same query.

use fastrand::Rng;

pub const SCHEMA: &str = "CREATE TABLE p (a INT, b INT, c INT); \
    CREATE TABLE k (a INT PRIMARY KEY, b INT NOT NULL, c INT); \
    CREATE TABLE u (a INT UNIQUE, b BIGINT, c INT NOT NULL);";

pub fn query(seed: u64) -> String {
    let mut writer = Writer { rng: Rng::with_seed(seed), names: 0, ctes: Vec::new(), budget: 0 };
    writer.budget = writer.rng.i32(1..=4);
    let mut with = String::new();
    if writer.chance(15) {
        let body = match writer.rng.u8(..8) {
            0 => "SELECT a, b, c FROM p UNION SELECT b, c, a + 1 FROM w WHERE a < 3".into(),
            _ => writer.query(&[], &["a", "b", "c"]),
        };
        let recursive = if body.contains("FROM w") { "RECURSIVE " } else { "" };
        with = format!("WITH {recursive}w AS {}({body}) ", if writer.chance(25) { "MATERIALIZED " } else { "" });
        writer.ctes.push("w");
    }
    let names = &["x", "y", "z"][..writer.rng.usize(1..=3)];
    let body = writer.query(&[], names);
    let order = if writer.chance(10) && !body.ends_with(" ") { " ORDER BY 1 DESC NULLS LAST" } else { "" };
    format!("{with}{}{order}", body.trim_end())
}

struct Writer {
    rng: Rng,
    names: usize,
    ctes: Vec<&'static str>,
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

    /// `outer` holds the columns of the enclosing queries. A query with ORDER BY ends in a space.
    fn query(&mut self, outer: &[String], names: &[&str]) -> String {
        let body = if self.may_nest(12) {
            let operator =
                self.pick(&["UNION", "UNION ALL", "UNION ALL", "INTERSECT", "EXCEPT", "INTERSECT ALL", "EXCEPT ALL"]);
            format!("{} {operator} {}", self.select(outer, names), self.select(outer, names))
        } else {
            self.select(outer, names)
        };
        if !self.chance(8) {
            return body;
        }
        let keys: Vec<String> =
            (1..=names.len()).map(|at| format!("{at} {}", self.pick(&["NULLS FIRST", "DESC NULLS LAST"]))).collect();
        format!(
            "{body} ORDER BY {} {}",
            keys.join(", "),
            self.pick(&[" ", "LIMIT 1 ", "LIMIT 2 ", "LIMIT 2 ", "LIMIT 1 OFFSET 1 "])
        )
    }

    fn select(&mut self, outer: &[String], names: &[&str]) -> String {
        let (from, own, idiom) = self.source(outer);
        let mut conjuncts: Vec<String> =
            (0..self.pick(&[0, 1, 1, 1, 2])).map(|_| self.condition(&own, outer)).collect();
        conjuncts.extend(idiom);
        if !outer.is_empty() && self.chance(65) {
            conjuncts.push(self.link(&own, outer));
        }
        let filter = if conjuncts.is_empty() { String::new() } else { format!(" WHERE {}", conjuncts.join(" AND ")) };
        let (items, tail) = if self.chance(22) {
            self.grouping(&own, outer, names.len())
        } else {
            self.listing(&own, outer, names.len())
        };
        let items: Vec<String> = items.iter().zip(names).map(|(item, name)| format!("{item} AS {name}")).collect();
        format!(
            "SELECT {}{} FROM {from}{filter}{tail}",
            if self.chance(10) { "DISTINCT " } else { "" },
            items.join(", ")
        )
    }

    /// A FROM clause and its columns. Two shapes that chance would seldom make come with their WHERE.
    fn source(&mut self, outer: &[String]) -> (String, Vec<String>, Option<String>) {
        if !self.chance(5) {
            let (from, own) = self.from(outer);
            return (from, own, None);
        }
        let [(first, ours), (second, theirs), (third, hub)] = [0; 3].map(|_| self.table(outer));
        if self.chance(50) {
            let links = format!("{} AND {}", self.link(&ours, &hub), self.link(&theirs, &hub));
            return (format!("{first}, {second}, {third}"), [ours, theirs, hub].concat(), Some(links));
        }
        let key = self.pick(&theirs);
        let from = format!("{first} LEFT JOIN {second} ON {} = {key}", self.pick(&ours));
        (from, ours, Some(format!("{key} IS NULL")))
    }

    fn listing(&mut self, own: &[String], outer: &[String], width: usize) -> (Vec<String>, String) {
        let item = |_| match self.rng.u8(..100) {
            0..7 => self.window(own),
            7..12 => format!("CASE ({}) WHEN TRUE THEN 1 WHEN FALSE THEN 0 END", self.condition(own, outer)),
            _ => self.value(own, outer),
        };
        let items = (0..width).map(item).collect();
        (items, if self.chance(2) { format!(" QUALIFY {} < 3", self.window(own)) } else { String::new() })
    }

    fn window(&mut self, own: &[String]) -> String {
        let partition = if self.chance(80) { format!("PARTITION BY {}", self.pick(own)) } else { String::new() };
        match self.rng.u8(..3) {
            0 => format!("rank() OVER ({partition} ORDER BY {} NULLS LAST)", self.pick(own)),
            _ => format!("{} OVER ({partition})", self.aggregate(own).replace("DISTINCT ", "")),
        }
    }

    fn aggregate(&mut self, own: &[String]) -> String {
        let call = self.pick(&["count(*)", "count(*)", "count(#)", "count(DISTINCT #)", "sum(#)", "min(#)", "max(#)"]);
        call.replace('#', &self.pick(own))
    }

    fn grouping(&mut self, own: &[String], outer: &[String], width: usize) -> (Vec<String>, String) {
        let mut keys: Vec<String> = (0..self.pick(&[0, 1, 1, 2])).map(|_| self.pick(own)).collect();
        keys.dedup();
        let mut tail = match (keys.as_slice(), self.rng.u8(..12)) {
            ([], _) => String::new(),
            (_, 0) => format!(" GROUP BY {} ({})", self.pick(&["ROLLUP", "CUBE"]), keys.join(", ")),
            ([first, second], 1) => format!(" GROUP BY GROUPING SETS (({first}), ({first}, {second}))"),
            _ => format!(" GROUP BY {}", keys.join(", ")),
        };
        let visible = [keys.clone(), vec![self.aggregate(own)]].concat();
        if self.chance(35) {
            let budget = std::mem::take(&mut self.budget);
            tail += &format!(" HAVING {}", self.condition(&visible, outer));
            self.budget = budget;
            if !keys.is_empty() && self.may_nest(25) {
                tail += &format!(" AND {}", self.subquery_test(&keys, outer));
            }
        }
        let item = |at| {
            if keys.is_empty() && at == 0 {
                self.aggregate(own) + self.pick(&["", "", " + 1"])
            } else {
                self.pick(&visible)
            }
        };
        ((0..width).map(item).collect(), tail)
    }

    fn from(&mut self, outer: &[String]) -> (String, Vec<String>) {
        let (mut sql, mut own) = self.table(outer);
        let joins = self.pick(if outer.is_empty() { &[0, 0, 1, 1, 1, 2] } else { &[0, 0, 0, 0, 1, 1] });
        // A comma binds more loosely than JOIN, so the two are not mixed.
        let by_commas = self.chance(12);
        for _ in 0..joins {
            let is_lateral = self.may_nest(6);
            let (right, theirs) = if is_lateral { self.derived(&[&own, outer].concat()) } else { self.table(outer) };
            let kind = match is_lateral {
                true => self.pick(&["JOIN LATERAL", "LEFT JOIN LATERAL"]),
                false if self.chance(6) => self.pick(&["SEMI JOIN", "ANTI JOIN", "CROSS JOIN"]),
                false => self.pick(&["JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN"]),
            };
            let both = [own.clone(), theirs.clone()].concat();
            if by_commas || kind == "CROSS JOIN" {
                sql += &format!(
                    "{} {}{right}",
                    if by_commas { "," } else { " CROSS JOIN" },
                    if is_lateral { "LATERAL " } else { "" }
                );
            } else {
                let mut on = if self.chance(92) { self.link(&theirs, &own) } else { self.condition(&both, outer) };
                if self.chance(35) {
                    on += &format!(" AND {}", self.condition(&both, outer));
                }
                sql += &format!(" {kind} {right} ON {on}");
            }
            own = if !by_commas && (kind == "SEMI JOIN" || kind == "ANTI JOIN") { own } else { both };
        }
        (sql, own)
    }

    fn aliased(&mut self, source: &str) -> (String, Vec<String>) {
        self.names += 1;
        (
            format!("{source} t{}", self.names),
            ["a", "a", "b", "c"].map(|column| format!("t{}.{column}", self.names)).into(),
        )
    }

    fn derived(&mut self, outer: &[String]) -> (String, Vec<String>) {
        let source = format!("({})", self.query(outer, &["a", "b", "c"]));
        self.aliased(&source)
    }

    fn table(&mut self, outer: &[String]) -> (String, Vec<String>) {
        if self.may_nest(25) {
            let is_correlated = self.chance(40);
            return self.derived(if is_correlated { outer } else { &[] });
        }
        let rare = [
            "(SELECT DISTINCT ON (a) a, b, c FROM p ORDER BY a, b NULLS LAST, c NULLS LAST)",
            "(SELECT * FROM (VALUES (1, 2, NULL), (2, 2, 3), (NULL, 1, 1)) v (a, b, c))",
            "(SELECT a, p.b, k.c FROM p FULL JOIN k USING (a))",
        ];
        let common = [&["p", "p", "k", "u"][..], &self.ctes, &self.ctes, &self.ctes].concat();
        let source = if self.chance(4) { self.pick(&rare) } else { self.pick(&common) };
        self.aliased(source)
    }

    /// A comparison of one set of columns with another, as joins and correlations have.
    fn link(&mut self, ours: &[String], theirs: &[String]) -> String {
        let (ours, theirs) = (self.pick(ours), self.pick(theirs));
        let operator =
            if self.chance(78) { "=" } else { self.pick(&["<", ">=", "<>", "IS NOT DISTINCT FROM", "+ 1 ="]) };
        format!("({ours} {operator} {theirs})")
    }

    fn value(&mut self, own: &[String], outer: &[String]) -> String {
        if self.may_nest(7) {
            return self.scalar_subquery(&[own, outer].concat());
        }
        let is_outer = !outer.is_empty() && self.chance(12);
        let (column, other, number) = (self.pick(if is_outer { outer } else { own }), self.pick(own), self.rng.u8(..4));
        match self.rng.u8(..40) {
            0 | 1 => format!("coalesce({column}, {number})"),
            2 => format!("coalesce({column}, {other})"),
            3 => format!("({column} + {number})"),
            4 => format!("({column} - {other})"),
            5 => format!("nullif({column}, {number})"),
            6 => format!("CASE WHEN {column} > {number} THEN {other} ELSE {number} END"),
            7 => format!("CASE WHEN {column} IS NULL THEN {number} END"),
            8 => format!("abs({column})"),
            9 => format!("({number} + 0)"),
            _ => column,
        }
    }

    fn scalar_subquery(&mut self, outer: &[String]) -> String {
        if self.chance(15) {
            let (table, own) = self.aliased("k");
            return format!(
                "(SELECT {} FROM {table} WHERE {} = {})",
                self.value(&own, outer),
                own[0],
                self.pick(outer)
            );
        }
        let (from, own) = self.from(outer);
        let filter = if self.chance(80) { self.link(&own, outer) } else { self.condition(&own, outer) };
        if self.chance(20) {
            return format!("(SELECT {} FROM {from} WHERE {filter} ORDER BY 1 NULLS LAST LIMIT 1)", self.pick(&own));
        }
        let wrapper = self.pick(&["#", "#", "#", "# + 1", "coalesce(#, 2)"]);
        let having = self.pick(&["", "", "", "", "", " HAVING count(*) = 0", " HAVING count(*) > 1"]);
        format!("(SELECT {} FROM {from} WHERE {filter}{having})", wrapper.replace('#', &self.aggregate(&own)))
    }

    fn subquery_test(&mut self, own: &[String], outer: &[String]) -> String {
        let (all, not) = ([own, outer].concat(), self.pick(&["", "NOT "]));
        let all = if self.chance(75) { &all[..] } else { &[] };
        let (first, second) = (self.value(own, outer), self.pick(own));
        match self.rng.u8(..20) {
            0..6 => format!("{not}EXISTS ({})", self.query(all, &["x"])),
            6..13 => format!("{first} {not}IN ({})", self.query(all, &["x"])),
            13..15 => format!("({first}, {second}) {not}IN ({})", self.query(all, &["x", "y"])),
            15..18 => format!(
                "{first} {} {} ({})",
                self.comparison(),
                self.pick(&["ANY", "ALL", "SOME"]),
                self.query(all, &["x"])
            ),
            _ => {
                let (table, theirs) = self.table(&[]);
                format!(
                    "(SELECT count(*) FROM {table} WHERE {}) {}",
                    self.link(&theirs, own),
                    self.pick(&["> 0", "= 0", ">= 1", "> 1"])
                )
            }
        }
    }

    fn comparison(&mut self) -> &'static str {
        self.pick(&["=", "=", "<>", "<", "<=", ">", ">="])
    }

    fn condition(&mut self, own: &[String], outer: &[String]) -> String {
        let number = self.pick(&[0, 1, 2, 2, 2, 3]);
        match self.rng.u8(..100) {
            0..12 => format!("({} OR {})", self.condition(own, outer), self.condition(own, outer)),
            12..15 => format!("NOT ({})", self.condition(own, outer)),
            15..17 => format!(
                "(({}) IS {})",
                self.condition(own, outer),
                self.pick(&["NULL", "NOT TRUE", "FALSE", "NOT FALSE"])
            ),
            17..21 => {
                let budget = std::mem::take(&mut self.budget);
                let [a, b, c, d] = [0; 4].map(|_| self.condition(own, outer));
                self.budget = budget;
                format!("({a} AND {b} OR {} AND {d})", if self.chance(50) { &a } else { &c })
            }
            21 => self.pick(&["1 = 1", "1 = 0", "NULL = 1"]).into(),
            _ if self.may_nest(35) => self.subquery_test(own, outer),
            22..31 => format!("({} IS {}NULL)", self.value(own, outer), self.pick(&["", "", "NOT "])),
            31..38 => format!(
                "{} {}IN ({number}, {})",
                self.value(own, outer),
                self.pick(&["", "NOT "]),
                self.pick(&["1", "2", "3", "NULL"])
            ),
            38..44 => format!("({} BETWEEN {number} AND 3)", self.value(own, outer)),
            44..49 => format!("({} IS DISTINCT FROM {number})", self.value(own, outer)),
            49..64 => match [0; 2].map(|_| self.value(own, outer)) {
                [left, right] if left == right => format!("{left} >= {right}"),
                [left, right] => format!("{left} {} {right}", self.comparison()),
            },
            _ => format!("{} {} {number}", self.value(own, outer), self.comparison()),
        }
    }
}
