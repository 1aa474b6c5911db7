//! Values that a template needs and we do not have, and the SQL that stands for each in its place.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{FIRST_UNKNOWN_MARK, line_of};
use crate::source::Dialect;

/// What each mark stands for, such as `ds` or `cents('amount')`.
#[derive(Clone, Debug, Default)]
pub struct Unknowns(Arc<Mutex<Vec<String>>>);

const BEFORE_NAME: &str = "from join into table update view exists use as";
const BEFORE_VALUE: &str = "select distinct where and or not on by having qualify when then else case like ilike \
    rlike between in limit offset top interval return escape all any";

fn is_among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|listed| listed.eq_ignore_ascii_case(word))
}

fn is_name_part(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || line_of(c).is_some()
}

/// The word that `code` ends with, if it ends with one.
fn last_word(code: &str) -> &str {
    &code[code.trim_end_matches(is_name_part).len()..]
}

impl Unknowns {
    fn list(&self) -> MutexGuard<'_, Vec<String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn mark(&self, description: &str) -> char {
        let mut list = self.list();
        let at = list.iter().position(|known| known == description).unwrap_or(list.len()).min(0xFFFD);
        if at == list.len() {
            list.push(description.to_owned());
        }
        char::from_u32(FIRST_UNKNOWN_MARK + at as u32).expect("these are private-use characters")
    }

    fn description(&self, c: char) -> Option<String> {
        let at = u32::from(c).checked_sub(FIRST_UNKNOWN_MARK)?;
        self.list().get(at as usize).cloned()
    }

    /// `text` with each mark replaced by its description, or by a name made of that.
    pub fn described(&self, text: &str, as_names: bool) -> String {
        let own = |c: char| match self.description(c) {
            Some(description) if as_names => name_for(&description),
            other => other.unwrap_or_else(|| c.into()),
        };
        text.chars().filter(|&c| line_of(c).is_none()).map(own).collect()
    }

    /// Replaces each mark with a parameter, a name or nothing, whichever its place calls for.
    pub fn spell(&self, text: &str, dialect: Dialect, choices: &mut Vec<String>) -> String {
        let mut speller =
            Speller { unknowns: self, sql: String::new(), code: String::new(), parameters: Vec::new(), choices };
        let mut rest = text;
        while let Some(first) = rest.chars().next() {
            let through =
                |start: usize, end: &str| rest[start..].find(end).map_or(rest.len(), |at| start + at + end.len());
            let is_comment = rest.starts_with("--") || rest.starts_with("/*");
            let length = match first {
                '-' if is_comment => through(2, "\n"),
                '/' if is_comment => through(2, "*/"),
                '\'' | '"' | '`' => quoted_length(rest, first, dialect),
                _ => first.len_utf8(),
            };
            let (piece, after) = rest.split_at(length);
            match first {
                _ if is_comment => speller.sql.extend(piece.chars().filter(|&c| u32::from(c) < FIRST_UNKNOWN_MARK)),
                _ if piece.chars().all(|c| u32::from(c) < FIRST_UNKNOWN_MARK) => speller.push(piece),
                '\'' => speller.string(piece),
                '"' if dialect.has_c_strings() => speller.string(piece),
                '"' | '`' => speller.name(piece),
                _ => speller.bare(piece, after),
            }
            rest = after;
        }
        speller.sql
    }
}

fn quoted_length(text: &str, quote: char, dialect: Dialect) -> usize {
    let mut characters = text.char_indices().skip(1).peekable();
    while let Some((at, c)) = characters.next() {
        if c == '\\' && dialect.has_backslash_escapes() {
            characters.next();
        } else if c == quote && characters.next_if(|&(_, next)| next == quote).is_none() {
            return at + 1;
        }
    }
    1
}

/// `dbt_utils.pivot('a')` gives `pivot`.
fn name_for(description: &str) -> String {
    let head = description.split_once('(').map_or(description, |(head, _)| head.rsplit('.').next().unwrap_or(head));
    let words: Vec<&str> =
        head.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).take(4).collect();
    let name = words.join("_");
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) { name } else { format!("value{name}") }
}

struct Speller<'a> {
    unknowns: &'a Unknowns,
    sql: String,
    /// The same without comments and line marks.
    code: String,
    /// Each parameter's name, and what it stands for.
    parameters: Vec<(String, String)>,
    choices: &'a mut Vec<String>,
}

impl Speller<'_> {
    fn push(&mut self, text: &str) {
        self.sql += text;
        self.code.extend(text.chars().filter(|&c| line_of(c).is_none()));
    }

    fn note(&mut self, piece: &str, treatment: &str) {
        let choice = format!("The template's {} is unknown, so {treatment}.", self.unknowns.described(piece, false));
        if !self.choices.contains(&choice) && self.choices.len() < 100 {
            self.choices.push(choice);
        }
    }

    fn parameter(&mut self, piece: &str) -> String {
        let meaning = self.unknowns.described(piece, false);
        if let Some((name, _)) = self.parameters.iter().find(|(_, own)| *own == meaning) {
            return name.clone();
        }
        let mut name = format!(":{}", name_for(&self.unknowns.described(piece, true)));
        if self.parameters.iter().any(|(own, _)| *own == name) {
            name += &format!("_{}", self.parameters.len() + 1);
        }
        self.note(piece, &format!("it is the parameter {name}"));
        self.parameters.push((name.clone(), meaning));
        name
    }

    /// A string with an unknown part is unknown as a whole.
    fn string(&mut self, literal: &str) {
        let parameter = self.parameter(literal);
        let keyword = last_word(self.code.trim_end()).to_owned();
        let start = self.sql.trim_end_matches(is_blank).strip_suffix(&keyword).map(str::len);
        match start.filter(|_| is_among("date timestamp time", &keyword)) {
            Some(start) => {
                self.sql.truncate(start);
                self.push(&format!("CAST({parameter} AS {keyword})"));
            }
            None => self.push(&format!(" {parameter} ")),
        }
    }

    fn name(&mut self, piece: &str) {
        let name = self.unknowns.described(piece, true);
        self.note(piece, &format!("it is taken as the name {name}"));
        self.push(&name);
    }

    fn bare(&mut self, mark: &str, after: &str) {
        let (code, next) = (self.code.trim_end(), after.trim_start_matches(is_blank));
        let word = last_word(code);
        let joins_name = |c: char| is_name_part(c) || c == '.';
        let touches_name = self.code.ends_with(joins_name) && !is_among(BEFORE_VALUE, word)
            || after.trim_start_matches(|c| line_of(c).is_some()).starts_with(joins_name);
        let opens_query =
            code.strip_suffix('(').is_some_and(|code| is_among("as from join", last_word(code.trim_end())))
                && next.starts_with(')');
        let follows_value = code.is_empty()
            || code.ends_with([')', '\'', '"', '`', ';'])
            || !word.is_empty() && !is_among(BEFORE_VALUE, word);
        if touches_name || after.starts_with('(') || is_among(BEFORE_NAME, word) {
            self.name(mark);
        } else if opens_query {
            self.push("SELECT * FROM ");
            self.name(mark);
        } else if follows_value {
            self.note(mark, "it is left out, since no value can stand there");
        } else {
            let (is_list, parameter) = (word.eq_ignore_ascii_case("in"), self.parameter(mark));
            // An unknown list is not one value, so it must not be folded into an equality.
            let in_list = code_ends_in_list(&self.code);
            self.push(&match (is_list, in_list) {
                (true, _) => format!("({parameter}, {parameter}_more)"),
                (_, true) => format!("{parameter}, {parameter}_more "),
                _ => format!(" {parameter} "),
            });
        }
    }
}

fn code_ends_in_list(code: &str) -> bool {
    code.trim_end().strip_suffix('(').is_some_and(|code| last_word(code.trim_end()).eq_ignore_ascii_case("in"))
}
