//! Joins. Those that SQL has no keyword for become subqueries.

use super::block::{Block, SelectPart};
use super::select_list::ColumnText;
use super::{Result, Writer, conjunction, enclosed};
use crate::catalog::Name;
use crate::plan::print::{Precedence, Printed};
use crate::plan::*;

impl Block {
    pub fn joined(mut self, keyword: &str, right: Block) -> Block {
        self.from += &if right.is_join {
            format!("\n{keyword} {}", enclosed(&right.from))
        } else {
            format!("\n{keyword} {}", right.from)
        };
        self.with.extend(right.with);
        self.filters.extend(right.filters);
        self.values.extend(right.values);
        self.stars.extend(right.stars);
        self.listed.extend(right.listed);
        Block {
            clause: self.clause.max(right.clause),
            is_join: true,
            recursive: self.recursive || right.recursive,
            reads_recursion: self.reads_recursion || right.reads_recursion,
            alias: None,
            compound: None,
            ..self
        }
    }
}

impl Writer<'_> {
    pub(super) fn join(&mut self, plan: &Plan, join: &Join) -> Result<Block> {
        if !join.kind.outputs(Side::Right) || join.kind == JoinKind::Single {
            return self.as_subquery(plan, join);
        }
        let mut left = self.side(plan, join, Side::Left)?;
        let right = match plan.is_dependent() {
            true => self.inside(&mut left, |writer| writer.lateral(plan.side(Side::Right)))?,
            false => self.side(plan, join, Side::Right)?,
        };
        let keyword = match join.kind {
            // SQLite's CROSS JOIN also forbids it to reorder the tables.
            JoinKind::Inner if join.is_cross() && !self.is_embedded() => "CROSS JOIN".into(),
            JoinKind::Inner => "JOIN".into(),
            kind => format!("{} JOIN", kind.name().to_uppercase()),
        };
        let mut block = left.joined(&keyword, right);
        let on = self.inside(&mut block, |writer| {
            join.on.iter().map(|one| writer.expr(&one.expr)).collect::<Result<Vec<_>>>()
        })?;
        if !join.is_cross() || self.is_embedded() {
            block.from += &format!(" ON {}", if on.is_empty() { "TRUE".into() } else { conjunction(&on, " AND ") });
        }
        Ok(block)
    }

    /// A filtered input becomes a derived table, so that the SQL shows where the filter runs.
    fn side(&mut self, plan: &Plan, join: &Join, side: Side) -> Result<Block> {
        let block = self.block(plan.side(side))?;
        let cannot_be_derived = block.stars.len() > 1 || block.reads_recursion;
        let keeps_where =
            block.clause == SelectPart::Where && cannot_be_derived && !join.kind.pads(side) && !plan.is_volatile();
        if block.clause == SelectPart::From || keeps_where { Ok(block) } else { self.wrap(block) }
    }

    fn lateral(&mut self, plan: &Plan) -> Result<Block> {
        let block = self.block(plan)?;
        if plan.is_table_function() {
            return Ok(block);
        }
        let mut block = self.wrap(block)?;
        if !self.is_sqlite() {
            block.from.insert_str(0, "LATERAL ");
            return Ok(block);
        }
        // SQLite has no LATERAL, but a table function may read the tables before it.
        self.note_adapted();
        let alias = self.new_alias(&Name::new("each"));
        let columns = block.listed.clone();
        let row: Vec<&str> = columns.iter().map(|column| block.values[column].printed.text.as_str()).collect();
        let rows = block.text(&format!("json_group_array(json_array({}))", row.join(", ")));
        let value = |(at, column): (usize, Column)| {
            (column, ColumnText::computed(Printed::atom(format!("json_extract({alias}.value, '$[{at}]')"))))
        };
        Ok(Block {
            from: format!("json_each({}) {alias}", enclosed(&rows)),
            values: columns.into_iter().enumerate().map(value).collect(),
            ..Block::default()
        })
    }

    fn as_subquery(&mut self, plan: &Plan, join: &Join) -> Result<Block> {
        let mut left = self.block(plan.input())?;
        // Using one answer inside the next would double the text each time.
        let mut reads_answer = false;
        plan.for_each_column_read(|column| {
            reads_answer |= left.values.get(column).is_some_and(ColumnText::has_subquery)
        });
        if left.clause > SelectPart::Answers || reads_answer {
            left = self.wrap(left)?;
        }
        let mut right =
            self.inside(&mut left, |writer| writer.block_until(plan.side(Side::Right), SelectPart::Where))?;
        self.inside(&mut left, |writer| writer.filter(&mut right, &join.on))?;
        let tests: Vec<Expr> = join.null_aware.iter().map(|test| test.expr.clone()).collect();
        match (join.kind, &join.mark) {
            (JoinKind::Single, _) => {
                for column in self.needed_of(&right) {
                    let value = self.scalar(right.clone(), &column)?;
                    left.values.insert(column, ColumnText::subquery(value));
                }
            }
            (_, Some(mark)) => {
                let value = self.inside(&mut left, |writer| writer.any(&mut right, &tests))?;
                left.values.insert(mark.clone(), ColumnText::subquery(value));
            }
            _ => {
                let unknown_matches: Vec<Expr> = tests.into_iter().map(|test| test.test_not(Test::False)).collect();
                let exists = self.inside(&mut left, |writer| writer.exists(&mut right, &unknown_matches))?;
                let negated = Printed { text: format!("NOT {exists}"), precedence: Precedence::Not };
                left.restrict(if join.kind == JoinKind::Anti { negated } else { Printed::atom(exists) });
                return Ok(left);
            }
        }
        Ok(Block { clause: SelectPart::Answers, ..left })
    }

    fn exists(&mut self, rows: &mut Block, conditions: &[Expr]) -> Result<String> {
        let before = rows.filters.len();
        for condition in conditions {
            let condition = self.inside(rows, |writer| writer.expr(condition))?;
            rows.filters.push(condition);
        }
        let text = format!("EXISTS {}", enclosed(&rows.text("1")));
        rows.filters.truncate(before);
        Ok(text)
    }

    /// True if all of `tests` hold for some row, else unknown if they might, else false.
    pub(super) fn any(&mut self, rows: &mut Block, tests: &[Expr]) -> Result<Printed> {
        let matched = self.exists(rows, tests)?;
        if tests.is_empty() {
            return Ok(Printed::atom(matched));
        }
        let unknown = self.exists(rows, &[Expr::and(tests.iter().cloned()).test(Test::Null)])?;
        Ok(Printed::atom(format!("CASE WHEN {matched} THEN TRUE WHEN {unknown} THEN NULL ELSE FALSE END")))
    }

    /// The one value of a column, or an error if there are more.
    pub(super) fn scalar(&mut self, rows: Block, column: &Column) -> Result<Printed> {
        let column = std::slice::from_ref(column);
        if !self.is_embedded() {
            return Ok(Printed::atom(enclosed(&self.finish(rows, column, None)?)));
        }
        let query = self.finish(rows, column, Some(&[Name::new("only_value")]))?;
        Ok(Printed::atom(format!("(SELECT single_value(only_value) FROM {})", enclosed(&query))))
    }
}
