//! Private-use characters that stand in a template's strings for what is not plain text, however the strings are
//! joined and passed around.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::source::origin::Reference;

const FIRST_MARK: u32 = 0x10_0000;
/// In bytes.
pub const MARK_LENGTH: usize = 4;
const MOST_MARKS: usize = 0xFFFE;
/// A longer description is cut short when it is shown.
const LONGEST_DESCRIPTION: usize = 100;

/// Why a value is unknown, which decides how it is guessed at and what stands for it in the SQL.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Lack {
    /// A name that nothing defines. It may be a value, or a package of macros.
    Name,
    /// A variable that was not given.
    Variable,
    /// It exists only when dbt runs, like the date.
    RunTime,
    /// The warehouse's answer to a query.
    Rows,
    /// The warehouse's list of a table's columns.
    Columns,
    /// The types of columns whose names we know.
    Types,
    /// SQL that a macro would write.
    Macro { why: Arc<str> },
}

impl Lack {
    pub fn is_in_warehouse(&self) -> bool {
        matches!(self, Lack::Rows | Lack::Columns)
    }
}

/// A value that we do not have.
#[derive(Clone, Debug)]
pub struct Unknown {
    pub mark: char,
    /// Such as `ds`, `target.name` or `cents('amount')`.
    pub description: Arc<str>,
    /// The description of the unknown value from which this one was worked out.
    pub root: Arc<str>,
    pub lack: Lack,
}

pub enum Mark {
    Unknown(Unknown),
    /// It goes just before the relation's name.
    Relation {
        reference: Reference,
        name: String,
    },
}

#[derive(Default)]
pub struct Marks {
    all: Vec<Mark>,
    unknowns: FxHashMap<(Arc<str>, Lack), Unknown>,
    relations: FxHashMap<(Reference, String), char>,
}

pub fn is_mark(c: char) -> bool {
    u32::from(c) >= FIRST_MARK
}

/// A quick test that lets most strings skip the search for marks.
pub fn may_hold_mark(text: &str) -> bool {
    const FIRST_BYTE_OF_A_MARK: u8 = 0xF4;
    text.as_bytes().contains(&FIRST_BYTE_OF_A_MARK)
}

/// The user's text, with the characters that we use as marks replaced by others of the same length.
pub fn without_marks(text: &str) -> String {
    if may_hold_mark(text) { text.replace(is_mark, "\u{F0000}") } else { text.to_owned() }
}

impl Marks {
    pub fn is_full(&self) -> bool {
        self.all.len() >= MOST_MARKS
    }

    fn next_mark(&self) -> char {
        char::from_u32(FIRST_MARK + self.all.len().min(MOST_MARKS) as u32).expect("it is within the last plane")
    }

    /// The same description gives the same mark, and so the same parameter.
    pub fn unknown(&mut self, description: &str, lack: Lack, root: Option<&Arc<str>>) -> Unknown {
        let key = (Arc::from(description), lack);
        if let Some(known) = self.unknowns.get(&key) {
            return known.clone();
        }
        let root = Arc::clone(root.unwrap_or(&key.0));
        let unknown = Unknown { mark: self.next_mark(), description: Arc::clone(&key.0), root, lack: key.1.clone() };
        self.all.push(Mark::Unknown(unknown.clone()));
        self.unknowns.insert(key, unknown.clone());
        unknown
    }

    /// The relation's name, after its mark.
    pub fn relation(&mut self, reference: Reference, name: String) -> String {
        let next = self.next_mark();
        let mark = *self.relations.entry((reference.clone(), name.clone())).or_insert_with(|| {
            self.all.push(Mark::Relation { reference, name: name.clone() });
            next
        });
        format!("{mark}{name}")
    }

    pub fn get(&self, c: char) -> Option<&Mark> {
        self.all.get(u32::from(c).checked_sub(FIRST_MARK)? as usize)
    }

    pub fn first_unknown(&self, text: &str) -> Option<&Unknown> {
        if !may_hold_mark(text) {
            return None;
        }
        text.chars().find_map(|c| match self.get(c) {
            Some(Mark::Unknown(unknown)) => Some(unknown),
            _ => None,
        })
    }

    /// The text with each unknown value's description in its place.
    pub fn described(&self, text: &str) -> String {
        self.replaced(text, |unknown| unknown.description.to_string())
    }

    /// The text with a name in place of each unknown value.
    pub fn as_name(&self, text: &str) -> String {
        self.replaced(text, |unknown| name_for(&unknown.description))
    }

    fn replaced(&self, text: &str, replacement: impl Fn(&Unknown) -> String) -> String {
        let mut result = String::new();
        for c in text.chars() {
            match self.get(c) {
                Some(Mark::Unknown(unknown)) => result += &replacement(unknown),
                Some(Mark::Relation { .. }) => {}
                None => result.push(c),
            }
        }
        result
    }
}

/// A description on one short line.
pub fn shortened(description: &str) -> String {
    let line = description.split_whitespace().collect::<Vec<_>>().join(" ");
    if line.chars().count() <= LONGEST_DESCRIPTION {
        return line;
    }
    match line.split_once('(') {
        Some((name, _)) if !name.is_empty() && name.len() < LONGEST_DESCRIPTION => format!("{name}(...)"),
        _ => line.chars().take(LONGEST_DESCRIPTION).chain("...".chars()).collect(),
    }
}

/// `dbt_utils.pivot('a')` gives `pivot`.
pub fn name_for(description: &str) -> String {
    let head = description.split_once('(').map_or(description, |(head, _)| head.rsplit('.').next().unwrap_or(head));
    let words: Vec<&str> =
        head.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).take(4).collect();
    let name = words.join("_");
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) { name } else { format!("value{name}") }
}

/// The readings that a template did not dictate, as sentences.
#[derive(Default)]
pub struct Choices {
    sentences: indexmap::IndexSet<String>,
    pub first_guess: Option<String>,
}

impl Choices {
    const MOST_SHOWN: usize = 100;

    pub fn add(&mut self, sentence: String) {
        self.sentences.insert(sentence);
    }

    /// A choice that rests on a value that we do not have.
    pub fn add_guess(&mut self, sentence: String) {
        self.first_guess.get_or_insert_with(|| sentence.clone());
        self.add(sentence);
    }

    pub fn add_unknown(&mut self, description: &str, treatment: &str) {
        self.add_guess(format!("The template's {} is unknown, so {treatment}.", shortened(description)));
    }

    pub fn add_about_types(&mut self, unknown: &Unknown) {
        self.add_guess(format!("Only the warehouse knows {}, so each is taken to be like no other.", unknown.root));
    }

    pub fn into_sentences(self) -> Vec<String> {
        let unshown = self.sentences.len().saturating_sub(Self::MOST_SHOWN);
        let mut sentences: Vec<String> = self.sentences.into_iter().take(Self::MOST_SHOWN).collect();
        if unshown > 0 {
            sentences.push(format!("The template needed {unshown} more such choices."));
        }
        sentences
    }
}
