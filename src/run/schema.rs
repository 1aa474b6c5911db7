//! The tables that some queries read, cut down to what their rows need.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Row;
use super::term::{Operation, Term};
use super::usage::{Group, Usage};
use crate::catalog::{Catalog, Constraint, ConstraintKind, Name, Table, Type, Value};
use crate::dialect::Dialect;
use crate::plan::{Column, ColumnKind, ColumnSet, Expr, MentionId, Plan, Scan};
use crate::sql::{Translator, embedded_column, embedded_name};

/// The rows of each of a schema's tables.
pub type Dataset = Vec<Vec<Row>>;

/// A plan, and the columns of it that make the result.
#[derive(Clone, Copy)]
pub struct Contender<'a> {
    pub plan: &'a Plan,
    pub columns: &'a [Column],
}

pub struct Schema {
    pub dialect: Dialect,
    pub tables: Vec<UsedTable>,
    pub groups: Vec<Group>,
    /// The tables with a CHECK that we cannot compute, and so may break.
    pub unkept_checks: Vec<Name>,
}

/// Columns are given by their place in `columns`.
pub struct UsedTable {
    pub table: Arc<Table>,
    pub columns: Vec<UsedColumn>,
    /// False if it is here only as the parent of a foreign key.
    pub is_read: bool,
    pub keys: Vec<Vec<usize>>,
    pub references: Vec<Reference>,
    pub checks: Vec<Term>,
}

pub struct UsedColumn {
    /// Its place in the whole table.
    pub position: usize,
    pub name: Name,
    /// Declared, or else inferred from use.
    pub ty: Type,
    pub not_null: bool,
    most_characters: Option<usize>,
    /// False if only a constraint needs it.
    pub is_read: bool,
    pub is_in_key: bool,
    /// An index into the schema's groups.
    pub group: usize,
}

/// A foreign key.
pub struct Reference {
    pub columns: Vec<usize>,
    pub parent: usize,
    pub parent_columns: Vec<usize>,
}

/// The constraints that generated rows must keep.
#[derive(Clone, Copy)]
pub enum Keeping<'a> {
    /// The rows are the user's own.
    Nothing,
    /// Those that a rule may rely on. Rows that break the others show a rule that relies on too much.
    Enforced(&'a Catalog),
    Declared(&'a Catalog),
}

impl UsedTable {
    pub fn place_of(&self, position: usize) -> Option<usize> {
        self.columns.iter().position(|column| column.position == position)
    }
}

impl UsedColumn {
    pub fn holds(&self, value: &Value) -> bool {
        match (value, self.most_characters) {
            (Value::Null, _) => !self.not_null,
            (Value::Text(text), Some(most)) => text.chars().count() <= most,
            _ => true,
        }
    }

    /// A value of the user's as the embedded database holds it: a CHAR(n) has no padding.
    pub fn stored(&self, value: &Value) -> Value {
        match (self.ty, value) {
            (Type::Char { .. }, Value::Text(text)) => Value::Text(text.trim_end_matches(' ').to_owned()),
            _ => value.clone(),
        }
    }
}

impl Schema {
    pub fn of(queries: &[Contender], keeping: Keeping, dialect: Dialect) -> Schema {
        let mut gatherer = Gatherer { keeping, usage: Usage::default(), tables: Vec::new() };
        for query in queries {
            gatherer.add_query(query);
        }
        // A column that one constraint needs may bring in another constraint.
        while gatherer.add_constraints() {}
        gatherer.finish(dialect)
    }

    pub fn position_of(&self, table: &Arc<Table>) -> Option<usize> {
        let same = self.tables.iter().position(|used| Arc::ptr_eq(&used.table, table));
        same.or_else(|| self.tables.iter().position(|used| embedded_name(&used.table) == embedded_name(table)))
    }
}

struct Gatherer<'a> {
    keeping: Keeping<'a>,
    usage: Usage,
    tables: Vec<Gathered>,
}

/// Columns are given by their place in the whole table.
struct Gathered {
    /// A scan of every column, which stands for all mentions of the table.
    scan: Scan,
    is_read: bool,
    read: BTreeSet<usize>,
    needed: BTreeSet<usize>,
    /// The constraints that have been taken in, by their place in the table's list.
    taken: BTreeSet<usize>,
    references: Vec<Reference>,
    checks: Vec<Expr>,
    has_unread_check: bool,
}

impl Gathered {
    fn column(&self, position: usize) -> &Column {
        &self.scan.columns[position].1
    }

    /// Any other column is left NULL, which breaks no constraint.
    fn has_values_in(&self, position: usize) -> bool {
        self.needed.contains(&position) || self.scan.table.columns[position].not_null
    }
}

impl Keeping<'_> {
    fn covers(self, constraint: &Constraint) -> bool {
        match self {
            Keeping::Nothing => false,
            Keeping::Enforced(_) => constraint.is_enforced(),
            Keeping::Declared(_) => true,
        }
    }
}

impl Gatherer<'_> {
    fn table(&mut self, table: &Arc<Table>) -> usize {
        let name = embedded_name(table);
        if let Some(known) = self.tables.iter().position(|known| embedded_name(&known.scan.table) == name) {
            return known;
        }
        let columns = table.columns.iter().map(|own| Column::new(own.name.clone(), None, own.ty, ColumnKind::Named));
        self.tables.push(Gathered {
            scan: Scan {
                id: MentionId::fresh(),
                table: Arc::clone(table),
                path: table.path.as_slice().into(),
                alias: table.name().clone(),
                columns: columns.enumerate().collect(),
                pruned: false,
                filters: Vec::new(),
                dynamic_filters: Vec::new(),
            },
            is_read: false,
            read: BTreeSet::new(),
            needed: BTreeSet::new(),
            taken: BTreeSet::new(),
            references: Vec::new(),
            checks: Vec::new(),
            has_unread_check: false,
        });
        self.tables.len() - 1
    }

    fn add_query(&mut self, query: &Contender) {
        let mut read = query.columns.to_vec();
        for node in query.plan.nodes() {
            node.for_each_column_read(|column| read.push(column.clone()));
            read.extend(node.subqueries().iter().flat_map(|subquery| subquery.columns.iter().cloned()));
            self.usage.note_operator(query.plan, node);
        }
        let read: ColumnSet = read.into_iter().collect();
        for scan in query.plan.scans() {
            let at = self.table(&scan.table);
            let table = &mut self.tables[at];
            table.is_read = true;
            for (position, column) in scan.columns.iter().filter(|(_, column)| read.contains(column)) {
                table.read.insert(*position);
                table.needed.insert(*position);
                self.usage.unite(table.column(*position), column);
                if column.ty != Type::Unknown {
                    self.usage.of(column).types.push(column.ty);
                }
            }
        }
    }

    /// Whether it added any.
    fn add_constraints(&mut self) -> bool {
        let (Keeping::Enforced(catalog) | Keeping::Declared(catalog)) = self.keeping else { return false };
        let mut has_added = false;
        for at in 0..self.tables.len() {
            let table = Arc::clone(&self.tables[at].scan.table);
            for (number, constraint) in table.constraints.iter().enumerate() {
                if self.keeping.covers(constraint)
                    && !self.tables[at].taken.contains(&number)
                    && self.add_constraint(at, constraint, catalog)
                {
                    self.tables[at].taken.insert(number);
                    has_added = true;
                }
            }
        }
        has_added
    }

    /// False if the rows cannot break it as things stand.
    fn add_constraint(&mut self, at: usize, constraint: &Constraint, catalog: &Catalog) -> bool {
        let own = &mut self.tables[at];
        match &constraint.kind {
            ConstraintKind::ForeignKey(key) if key.columns.iter().all(|&column| own.has_values_in(column)) => {
                let Some(parent) = catalog.table(&key.parent) else { return false };
                let Some(parent_columns) = parent.columns_referred_to_by(key) else { return false };
                let parent = self.table(parent);
                self.tables[at].needed.extend(&key.columns);
                self.tables[parent].needed.extend(&parent_columns);
                for (&ours, &theirs) in key.columns.iter().zip(&parent_columns) {
                    self.usage.unite(self.tables[at].column(ours), self.tables[parent].column(theirs));
                }
                self.tables[at].references.push(Reference { columns: key.columns.clone(), parent, parent_columns });
                true
            }
            ConstraintKind::Check(declared) => {
                let Some(check) = crate::bind::declared_expression(declared, &own.scan, catalog) else {
                    own.has_unread_check = true;
                    return true;
                };
                own.needed.extend(check.columns().iter().filter_map(|column| own.scan.position(column)));
                check.visit(&mut |part| self.usage.note_expr(part));
                own.checks.push(check);
                true
            }
            _ => false,
        }
    }

    fn finish(mut self, dialect: Dialect) -> Schema {
        let places = |table: &Gathered, positions: &[usize]| -> Option<Vec<usize>> {
            positions.iter().map(|position| table.needed.iter().position(|own| own == position)).collect()
        };
        let mut schema = Schema { dialect, tables: Vec::new(), groups: Vec::new(), unkept_checks: Vec::new() };
        for own in &self.tables {
            let table = &own.scan.table;
            let kept = || table.constraints.iter().filter(|constraint| self.keeping.covers(constraint));
            let declared_keys = kept().filter_map(Constraint::key).chain(table.keys.iter().map(Vec::as_slice));
            let keys: BTreeSet<Vec<usize>> = declared_keys.filter_map(|key| places(own, key)).collect();
            let is_required = |position: usize| {
                kept().any(|constraint| match &constraint.kind {
                    ConstraintKind::NotNull(column) => *column == position,
                    // Some engines let an enforced primary key hold NULL.
                    ConstraintKind::PrimaryKey(columns) => {
                        matches!(self.keeping, Keeping::Declared(_)) && columns.contains(&position)
                    }
                    _ => false,
                })
            };
            let mut columns = Vec::new();
            for (place, &position) in own.needed.iter().enumerate() {
                let column = own.column(position);
                columns.push(UsedColumn {
                    position,
                    name: if table.declared { column.name.clone() } else { embedded_column(table, position) },
                    ty: if column.ty == Type::Unknown { self.usage.of(column).likely_type() } else { column.ty },
                    not_null: table.columns[position].not_null || is_required(position),
                    most_characters: table.columns[position].most_characters,
                    is_read: own.read.contains(&position),
                    is_in_key: keys.iter().any(|key| key.contains(&place)),
                    group: self.usage.root(column),
                });
            }
            let references = own.references.iter().filter_map(|key| {
                let parent_columns = places(&self.tables[key.parent], &key.parent_columns)?;
                Some(Reference { columns: places(own, &key.columns)?, parent: key.parent, parent_columns })
            });
            let cell = |leaf: &Expr| {
                let position = leaf.as_column().and_then(|column| own.scan.position(column));
                position.and_then(|position| places(own, &[position])).map_or(Term::NULL, |place| Term::Cell(place[0]))
            };
            let translator = Translator::plain(dialect);
            let checks: Vec<Term> = own.checks.iter().map(|check| Term::of(check, &translator, &cell)).collect();
            if own.has_unread_check || checks.iter().any(|check| check.has(Operation::Unknown)) {
                schema.unkept_checks.push(table.name().clone());
            }
            schema.tables.push(UsedTable {
                table: Arc::clone(table),
                columns,
                is_read: own.is_read,
                keys: keys.into_iter().collect(),
                references: references.collect(),
                checks,
            });
        }
        schema.groups = self.usage.groups;
        schema
    }
}
