//! Columns. A column is its id; its name serves only for display.

use std::cell::Cell;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::catalog::{Name, Type};

/// A number never used before on this thread. Plans do not leave the thread that made them.
pub(super) fn fresh_id() -> u64 {
    thread_local!(static NEXT: Cell<u64> = const { Cell::new(0) });
    NEXT.replace(NEXT.get() + 1)
}

#[derive(Clone, Debug)]
pub enum ColumnKind {
    /// A column with a name of its own.
    Named,
    /// A known column of an undeclared table, which that table's `*` also covers.
    Mentioned,
    /// All the columns of the undeclared table at this path that the query does not mention.
    Rest(Rc<Vec<Name>>),
    /// The value of an expression, whose text serves as the name.
    Computed,
}

/// What a column keeps under each qualifier that it gets on its way up through CTEs.
#[derive(Debug)]
pub struct ColumnTraits {
    pub name: Name,
    pub ty: Type,
    pub kind: ColumnKind,
}

#[derive(Debug)]
pub struct ColumnInfo {
    pub qualifier: Option<Name>,
    traits: Rc<ColumnTraits>,
}

impl std::ops::Deref for ColumnInfo {
    type Target = ColumnTraits;

    fn deref(&self) -> &ColumnTraits {
        &self.traits
    }
}

#[derive(Clone)]
pub struct Column {
    id: u64,
    info: Rc<ColumnInfo>,
}

impl Column {
    pub fn new(name: Name, qualifier: Option<Name>, ty: Type, kind: ColumnKind) -> Self {
        let traits = Rc::new(ColumnTraits { name, ty, kind });
        Self { id: fresh_id(), info: Rc::new(ColumnInfo { qualifier, traits }) }
    }

    /// A column that a rule introduces.
    pub fn named(name: &str, ty: Type) -> Self {
        Self::new(Name::new(name), None, ty, ColumnKind::Named)
    }

    /// A different column that looks the same.
    pub fn twin(&self) -> Self {
        Self { id: fresh_id(), info: Rc::clone(&self.info) }
    }

    pub fn is_twin_of(&self, other: &Column) -> bool {
        self.id != other.id && Rc::ptr_eq(&self.info, &other.info)
    }

    /// A different column of the same name under another qualifier.
    pub fn requalified(&self, qualifier: Option<Name>) -> Self {
        Self { id: fresh_id(), info: Rc::new(ColumnInfo { qualifier, traits: Rc::clone(&self.traits) }) }
    }

    /// Whether a NULL can be written in its place with no change of type that matters.
    pub fn can_be_made_null(&self) -> bool {
        !self.is_rest() && !matches!(self.ty, Type::Derived(_) | Type::Other)
    }

    pub fn is_computed(&self) -> bool {
        matches!(self.kind, ColumnKind::Computed)
    }

    pub fn is_rest(&self) -> bool {
        matches!(self.kind, ColumnKind::Rest(_))
    }

    /// As `Display`, which is several times slower.
    pub fn write_to(&self, text: &mut String) {
        if let Some(qualifier) = &self.qualifier {
            text.push_str(&qualifier.spelled());
            text.push('.');
        }
        text.push_str(&self.name.spelled());
    }
}

impl std::ops::Deref for Column {
    type Target = ColumnInfo;

    fn deref(&self) -> &ColumnInfo {
        &self.info
    }
}

impl PartialEq for Column {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Column {}

impl Hash for Column {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(qualifier) = &self.qualifier {
            qualifier.fmt(f)?;
            f.write_str(".")?;
        }
        self.name.fmt(f)
    }
}

impl fmt::Debug for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}#{}", self.id)
    }
}

/// A set of columns, in order of creation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ColumnSet(SmallVec<[Column; 1]>);

impl ColumnSet {
    pub fn of(column: &Column) -> Self {
        Self(smallvec![column.clone()])
    }

    #[inline]
    pub fn contains(&self, column: &Column) -> bool {
        is_among(&self.0, column)
    }

    pub fn is_subset(&self, other: &ColumnSet) -> bool {
        self.iter().all(|column| other.contains(column))
    }

    /// The first column that is also in `other`.
    pub fn first_shared<'a>(&'a self, other: &'a ColumnSet) -> Option<&'a Column> {
        let [ours, theirs] = [self.0.as_slice(), other.0.as_slice()];
        let (small, large) = if ours.len() <= theirs.len() { (ours, theirs) } else { (theirs, ours) };
        small.iter().find(|column| is_among(large, column))
    }

    pub fn overlaps(&self, other: &ColumnSet) -> bool {
        self.first_shared(other).is_some()
    }

    pub fn intersection(&self, other: &ColumnSet) -> ColumnSet {
        Self(self.iter().filter(|column| other.contains(column)).cloned().collect())
    }

    pub fn union(&self, other: &ColumnSet) -> ColumnSet {
        self.iter().chain(other.iter()).cloned().collect()
    }
}

/// The columns of one table are made together, so a set is mostly a few runs of ids.
#[inline]
fn is_among(ordered: &[Column], column: &Column) -> bool {
    let (Some(first), Some(last)) = (ordered.first(), ordered.last()) else { return false };
    if column.id < first.id || column.id > last.id {
        return false;
    }
    let is_in_first_run = ordered.get((column.id - first.id) as usize) == Some(column);
    is_in_first_run || ordered.binary_search_by_key(&column.id, |member| member.id).is_ok()
}

impl std::ops::Deref for ColumnSet {
    type Target = [Column];

    fn deref(&self) -> &[Column] {
        &self.0
    }
}

impl ColumnSet {
    pub(super) fn ordered(mut columns: SmallVec<[Column; 1]>) -> Self {
        if !columns.is_sorted_by(|a, b| a.id < b.id) {
            columns.sort_by_key(|column| column.id);
            columns.dedup();
        }
        Self(columns)
    }
}

impl From<Vec<Column>> for ColumnSet {
    fn from(columns: Vec<Column>) -> Self {
        Self::ordered(columns.into())
    }
}

impl FromIterator<Column> for ColumnSet {
    fn from_iter<I: IntoIterator<Item = Column>>(columns: I) -> Self {
        Self::ordered(columns.into_iter().collect())
    }
}

/// A set that only grows, and lists nothing. It takes a bit for each column.
#[derive(Default)]
pub struct ColumnMarks(FxHashMap<u64, u64>);

impl ColumnMarks {
    /// Returns whether the column is new to it.
    pub fn insert(&mut self, column: &Column) -> bool {
        let (block, bit) = Self::place_of(column);
        let bits = self.0.entry(block).or_default();
        std::mem::replace(bits, *bits | bit) & bit == 0
    }

    pub fn contains(&self, column: &Column) -> bool {
        let (block, bit) = Self::place_of(column);
        self.0.get(&block).is_some_and(|bits| bits & bit != 0)
    }

    fn place_of(column: &Column) -> (u64, u64) {
        (column.id / 64, 1 << (column.id % 64))
    }
}

impl<'a> Extend<&'a Column> for ColumnMarks {
    fn extend<I: IntoIterator<Item = &'a Column>>(&mut self, columns: I) {
        for column in columns {
            self.insert(column);
        }
    }
}
