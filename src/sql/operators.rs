//! Operators fill the clauses of one SELECT until one comes out of turn, which starts a derived table.

use super::block::{Alias, Block, SelectPart};
use super::select_list::{ColumnText, ColumnTexts, Form};
use super::{Result, Target, Unwritable, Writer, lower, typed_null};
use crate::dialect::Dialect;
use crate::plan::print::Printed;
use crate::plan::*;

impl Writer<'_> {
    pub(super) fn block(&mut self, plan: &Plan) -> Result<Block> {
        if let Some(simpler) = lower::lowered(plan, self.is_sqlite()) {
            return self.block(&simpler);
        }
        let mut read = Vec::new();
        plan.for_each_column_read(|column| read.push(column.clone()));
        self.needing(&read, |writer| writer.operator(plan))
    }

    /// The block of `plan`, with no clause filled past `last`.
    pub(super) fn block_until(&mut self, plan: &Plan, last: SelectPart) -> Result<Block> {
        let block = self.block(plan)?;
        if block.clause > last { self.wrap(block) } else { Ok(block) }
    }

    /// The input of an operator whose expressions go in the clause after `last`.
    fn input(&mut self, plan: &Plan, last: SelectPart) -> Result<Block> {
        // Inside a subquery, an aggregate or window function would be taken for the subquery's own.
        let has_correlated =
            plan.subqueries().iter().any(|subquery| !subquery.plan.outer_columns().is_empty() || self.is_sqlite());
        self.block_until(plan.input(), if has_correlated { last.min(SelectPart::Answers) } else { last })
    }

    fn operator(&mut self, plan: &Plan) -> Result<Block> {
        match plan.operator() {
            Operator::Scan(scan) => self.scan(scan),
            Operator::Values(values) => self.literal_rows(plan, values),
            Operator::With(with) => self.with(plan, with),
            Operator::CteRef(reference) => self.cte_ref(reference),
            Operator::Unnest(unnest) => self.unnest(plan, unnest),
            Operator::Opaque(opaque) => self.opaque(plan, opaque),
            Operator::SetOperation(set) => self.set_operation(plan, set),
            Operator::Join(join) => self.join(plan, join),
            Operator::Filter(conjuncts) => {
                let mut block = self.input(plan, SelectPart::GroupBy)?;
                self.filter(&mut block, conjuncts)?;
                Ok(block)
            }
            Operator::Project(project) => self.project(plan, project),
            Operator::Aggregate(aggregate) if aggregate.distinct => {
                let is_plain = aggregate.keys.iter().all(|key| key.expr.as_column().is_some());
                let mut block = self.input(plan, if is_plain { SelectPart::Select } else { SelectPart::Window })?;
                block.values = self.items(&mut block, &aggregate.keys)?;
                block.distinct = Some(aggregate.keys.iter().map(|key| key.column.clone()).collect());
                Ok(Block { clause: SelectPart::Distinct, ..block })
            }
            Operator::Aggregate(aggregate) => self.aggregate(plan, aggregate),
            Operator::Window(calls) => {
                let mut block = self.input(plan, SelectPart::GroupBy)?;
                for call in calls {
                    let value = self.inside(&mut block, |writer| {
                        let order = call.order.iter().map(|key| &key.expr);
                        let form = writer.form_of([&call.function].into_iter().chain(&call.partition).chain(order));
                        Ok(ColumnText { printed: writer.window(call)?, form })
                    })?;
                    block.values.insert(call.column.clone(), value);
                }
                Ok(Block { clause: SelectPart::Window, ..block })
            }
            Operator::Sort(keys) => {
                let is_plain = keys.iter().all(|key| key.expr.as_column().is_some()) && !plan.is_volatile();
                let mut block = self.input(plan, if is_plain { SelectPart::Distinct } else { SelectPart::Window })?;
                // A number there would be read as a position.
                let is_constant =
                    |key: &SortKey| key.expr.as_column().is_some_and(|column| block.constants.contains(column));
                let keys: Vec<SortKey> = keys.iter().filter(|key| !is_constant(key)).cloned().collect();
                block.order = self.inside(&mut block, |writer| writer.sort_keys(&keys))?;
                Ok(Block { clause: SelectPart::OrderBy, ..block })
            }
            Operator::Limit(limit) => {
                let block = self.block_until(plan.input(), SelectPart::OrderBy)?;
                let unlimited = if self.is_sqlite() { "-1" } else { "ALL" };
                let count = limit.count.as_ref().map(|count| self.expr(count)).transpose()?;
                let mut text = count.map_or(unlimited.into(), |count| count.text);
                if let Some(offset) = &limit.offset {
                    text += &format!(" OFFSET {}", self.expr(offset)?.text);
                }
                Ok(Block { limit: text, clause: SelectPart::Limit, ..block })
            }
            Operator::RowId(_) | Operator::DistinctOn(_) | Operator::AsOf(_) => {
                unreachable!("these are lowered to windows")
            }
        }
    }

    pub(super) fn filter(&mut self, block: &mut Block, conjuncts: &[Conjunct]) -> Result<()> {
        for conjunct in conjuncts {
            let condition = self.inside(block, |writer| writer.expr(&conjunct.expr))?;
            block.restrict(condition);
        }
        Ok(())
    }

    fn items(&mut self, block: &mut Block, items: &[Item]) -> Result<ColumnTexts> {
        self.inside(block, |writer| {
            items.iter().map(|item| Ok((item.column.clone(), writer.item_text(item)?))).collect()
        })
    }

    fn item_text(&mut self, item: &Item) -> Result<ColumnText> {
        if item.expr.as_literal() == Some(&Literal::Null) {
            return self.null_for(&item.column);
        }
        self.column_text(&item.expr)
    }

    /// A NULL of the column's type, where the dialect needs one and we can write it.
    pub(super) fn null_for(&mut self, column: &Column) -> Result<ColumnText> {
        let typed = match self.trace {
            Some(trace) if !self.is_sqlite() => {
                typed_null::typed_like(column, trace).unwrap_or_else(|| Expr::null_of(column.ty))
            }
            _ => Expr::null(),
        };
        self.column_text(&typed)
    }

    pub(super) fn column_text(&mut self, expr: &Expr) -> Result<ColumnText> {
        match expr.as_column() {
            Some(column) => self.text_of(column).cloned(),
            None => Ok(ColumnText { printed: self.expr(expr)?, form: self.form_of([expr]) }),
        }
    }

    pub(super) fn text_of(&self, column: &Column) -> Result<&ColumnText> {
        let found = self.outer.iter().rev().find_map(|values| values.get(column));
        found.ok_or_else(|| Unwritable(format!("nothing supplies the column {column}")))
    }

    /// The form of SQL that is computed from these expressions.
    fn form_of<'a>(&self, parts: impl IntoIterator<Item = &'a Expr>) -> Form {
        let mut has_subquery = false;
        let mut has_aggregate = false;
        for part in parts {
            has_subquery |= part.has_subquery();
            for text in part.columns().iter().filter_map(|column| self.text_of(column).ok()) {
                has_subquery |= text.has_subquery();
                has_aggregate |= text.has_aggregate();
            }
        }
        Form::Computed { has_subquery, has_aggregate }
    }

    fn project(&mut self, plan: &Plan, project: &Project) -> Result<Block> {
        let only_picks =
            project.items.iter().all(|item| item.expr.as_column().is_some_and(|column| plan.supplies(column)));
        let mut block = if only_picks { self.block(plan.input())? } else { self.input(plan, SelectPart::Window)? };
        // ORDER BY may read what the select list leaves out, and a derived table would not keep the order.
        let keeps_order = block.clause >= SelectPart::OrderBy && block.distinct.is_none();
        let last = if project.boundary.is_none() { SelectPart::Select } else { SelectPart::Window };
        if block.clause > last && !keeps_order {
            block = self.wrap(block)?;
        }
        let is_constant = |item: &&Item| {
            item.expr.is_constant() || item.expr.as_column().is_some_and(|column| block.constants.contains(column))
        };
        let constants = project.items.iter().filter(is_constant).map(|item| item.column.clone()).collect();
        block.values = self.items(&mut block, &project.items)?;
        block.constants = constants;
        block.listed = project.items.iter().map(|item| item.column.clone()).collect();
        if let Some(boundary) = &project.boundary {
            block.alias = Some(Alias::Wanted(boundary.alias.clone()));
        }
        if !only_picks || project.boundary.is_some() {
            block.clause = block.clause.max(SelectPart::Select);
        }
        // A call that turns one row into several must stay in a select list, even if nothing reads it.
        let multiplying = project.items.iter().filter(|item| item.expr.set_returning_part().is_some());
        let multiplying: Vec<Column> = multiplying.map(|item| item.column.clone()).collect();
        if multiplying.is_empty() { Ok(block) } else { self.needing(&multiplying, |writer| writer.wrap(block)) }
    }

    fn aggregate(&mut self, plan: &Plan, aggregate: &Aggregate) -> Result<Block> {
        let mut block = self.block_until(plan.input(), SelectPart::Where)?;
        let mut values = self.items(&mut block, &aggregate.keys)?;
        let calls = self.inside(&mut block, |writer| {
            aggregate.calls.iter().map(|call| writer.summary(&call.expr, "")).collect::<Result<Vec<_>>>()
        })?;
        if aggregate.keys.iter().any(|key| key.column.is_rest()) && !self.is_embedded() {
            return Err(Unwritable(format!("{} groups by columns that we cannot name; give --schema", plan.mention())));
        }
        let key = |at: usize| values[&aggregate.keys[at].column].printed.text.as_str();
        let list = |positions: &mut dyn Iterator<Item = usize>| positions.map(key).collect::<Vec<_>>().join(", ");
        block.group = match &aggregate.sets {
            None => list(&mut (0..aggregate.keys.len())),
            Some(sets) => {
                let sets: Vec<String> =
                    sets.iter().map(|set| format!("({})", list(&mut set.iter().copied()))).collect();
                format!("GROUPING SETS ({})", sets.join(", "))
            }
        };
        block.is_total = aggregate.is_global();
        values.extend(
            aggregate.calls.iter().map(|call| call.column.clone()).zip(calls.into_iter().map(ColumnText::aggregate)),
        );
        Ok(Block { values, clause: SelectPart::GroupBy, ..block })
    }

    fn sort_keys(&mut self, keys: &[SortKey]) -> Result<String> {
        let mut written = Vec::new();
        for key in keys.iter().filter(|key| !key.expr.is_constant()) {
            let mut key = key.clone();
            let comes_first = |dialect: Dialect| dialect.sorts_nulls_first(key.descending);
            key.nulls_first = key.nulls_first.or(match self.target {
                Target::Embedded(dialect) => Some(comes_first(dialect)),
                Target::User { from: Dialect::Generic, .. } => None,
                Target::User { from, to } if comes_first(from) == comes_first(to.as_input()) => None,
                Target::User { from, .. } => Some(comes_first(from)),
            });
            written.push(format!("{}{}", self.expr(&key.expr)?.text, key.direction()));
        }
        Ok(written.join(", "))
    }

    fn window(&mut self, call: &WindowCall) -> Result<Printed> {
        let partition =
            call.partition.iter().map(|key| Ok(self.expr(key)?.text)).collect::<Result<Vec<_>>>()?.join(", ");
        let order = self.sort_keys(&call.order)?;
        let clauses = [
            ("PARTITION BY ", partition.as_str()),
            ("ORDER BY ", &order),
            ("", call.frame.as_ref().map_or("", |frame| &frame.text)),
        ];
        let clauses: Vec<String> =
            clauses.iter().filter(|(_, text)| !text.is_empty()).map(|(word, text)| format!("{word}{text}")).collect();
        self.summary(&call.function, &format!(" OVER ({})", clauses.join(" ")))
    }
}
