//! Cuts a script at its statement separators, before any parser sees it, so that one bad
//! statement cannot take the others with it.

use std::ops::Range;

use crate::dialect::{Dialect, HashComment};
use branches::{Branches, Line};

mod branches;
mod executed;

/// The text between two separators.
pub struct Chunk {
    pub range: Range<usize>,
    pub flaw: Option<Flaw>,
}

/// Something that no parser will get past, at an offset.
#[derive(Clone, Copy)]
pub enum Flaw {
    /// A typographic character where SQL needs its ASCII look-alike.
    LookAlike {
        at: usize,
        found: char,
        meant: char,
    },
    Unclosed {
        at: usize,
        what: &'static str,
    },
    /// EXECUTE IMMEDIATE of something other than one string.
    BuiltAtRunTime {
        at: usize,
    },
}

impl Flaw {
    fn moved_by(mut self, distance: usize) -> Flaw {
        let (Flaw::LookAlike { at, .. } | Flaw::Unclosed { at, .. } | Flaw::BuiltAtRunTime { at }) = &mut self;
        *at += distance;
        self
    }
}

/// A script with comments, client commands and odd spaces blanked. Offsets are those of the original.
pub struct Split {
    pub code: String,
    pub chunks: Vec<Chunk>,
    /// Readings that the script did not dictate, each with an offset in the statement that it concerns.
    pub choices: Vec<(usize, String)>,
}

pub fn split(text: &str, dialect: Dialect, dialect_was_named: bool) -> Split {
    let scanner = || Scanner::new(text, dialect, dialect_was_named);
    let split = scanner().run();
    // A stray quote pairs with the next one, and so on to the end. Find it by keeping strings inside statements.
    let unclosed = split.chunks.iter().any(|chunk| matches!(chunk.flaw, Some(Flaw::Unclosed { .. })));
    if unclosed { Scanner { strings_end_at_statements: true, ..scanner() }.run() } else { split }
}

struct Scanner<'a> {
    text: &'a str,
    dialect: Dialect,
    dialect_was_named: bool,
    strings_end_at_statements: bool,
    code: Vec<u8>,
    at: usize,
    chunk_start: usize,
    flaw: Option<Flaw>,
    chunks: Vec<Chunk>,
    /// Set by the mysql client's DELIMITER command.
    delimiter: &'a str,
    is_in_versioned_comment: bool,
    branches: Branches,
    choices: Vec<(usize, String)>,
}

impl<'a> Scanner<'a> {
    fn new(text: &'a str, dialect: Dialect, dialect_was_named: bool) -> Self {
        Self {
            text,
            dialect,
            dialect_was_named,
            strings_end_at_statements: false,
            code: text.as_bytes().to_vec(),
            at: 0,
            chunk_start: 0,
            flaw: None,
            chunks: Vec::new(),
            delimiter: ";",
            is_in_versioned_comment: false,
            branches: Branches::default(),
            choices: Vec::new(),
        }
    }

    fn run(mut self) -> Split {
        while let Some(next) = self.rest().chars().next() {
            let starts_line = self.at == 0 || self.text.as_bytes()[self.at - 1] == b'\n';
            if !(starts_line && self.may_be_for_client() && (self.conditional_line() || self.client_command())) {
                self.token(next);
            }
        }
        self.end_chunk(0);
        // Only whole characters were blanked, so nothing is lost here.
        Split { code: String::from_utf8_lossy(&self.code).into_owned(), chunks: self.chunks, choices: self.choices }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn line(&self) -> &'a str {
        self.rest().split('\n').next().unwrap_or_default()
    }

    /// A quick look at the line that starts here, which rules most lines out.
    fn may_be_for_client(&self) -> bool {
        let line = self.rest().as_bytes();
        let indent = line.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        let is_plain_start = |start: &[u8]| {
            let is_word = start.first().is_some_and(|first| first.is_ascii_alphabetic() || *first == b'(');
            is_word && !start.eq_ignore_ascii_case(b"go") && !start.eq_ignore_ascii_case(b"de")
        };
        self.branches.is_open() || !line[indent..].get(..2).is_some_and(is_plain_start)
    }

    /// Skips psql's `\if` and its kin, and the lines of a branch that is not taken.
    /// Between statements every branch is read, since each may hold a query of its own.
    fn conditional_line(&mut self) -> bool {
        let line = self.line();
        let is_conditional = line.trim_start().starts_with("\\if") && !self.is_between_statements();
        if !is_conditional && !self.branches.is_open() {
            return false;
        }
        match self.branches.read(line) {
            Line::Code => return false,
            Line::Skipped => {}
            Line::Guess(text) => self.choices.push((self.at, text)),
        }
        self.blank(self.rest().len().min(line.len() + 1));
        true
    }

    fn is_between_statements(&self) -> bool {
        self.code[self.chunk_start..self.at].iter().all(u8::is_ascii_whitespace)
    }

    /// Whether a `go` alone on this line can be T-SQL's, and not a name.
    fn may_end_batch(&self) -> bool {
        let so_far = self.code[self.chunk_start..self.at].trim_ascii();
        let is_other_dialect = self.dialect_was_named && !matches!(self.dialect, Dialect::TSql | Dialect::Generic);
        let last_word = so_far.rsplit(u8::is_ascii_whitespace).next().unwrap_or_default();
        let awaits_name = matches!(so_far.last(), Some(b',' | b'.' | b'(' | b'='))
            || ["select", "from", "join", "where", "by", "and"]
                .iter()
                .any(|word| last_word.eq_ignore_ascii_case(word.as_bytes()));
        so_far.is_empty() || !is_other_dialect && !awaits_name
    }

    /// Skips a line meant for the client program: GO, DELIMITER, `\timing`, `.mode`, `!ls`.
    fn client_command(&mut self) -> bool {
        let line = self.line();
        let mut words = line.split_whitespace();
        let first = words.next().unwrap_or_default();
        let second = words.next();
        let is_go = first.trim_end_matches(';').eq_ignore_ascii_case("go")
            && second.is_none_or(|word| word.starts_with("--") || word.parse::<u32>().is_ok())
            && self.may_end_batch();
        let is_other_command = first == "/" && second.is_none() || first.starts_with(['.', '!', ':', '%']);
        if let Some(delimiter) = second
            && first.eq_ignore_ascii_case("delimiter")
            && self.is_between_statements()
        {
            self.delimiter = delimiter;
        } else if !(is_go || is_other_command && self.is_between_statements()) {
            return false;
        }
        self.end_chunk(line.len());
        true
    }

    fn token(&mut self, next: char) {
        let rest = self.rest();
        match next {
            ';' => self.end_statement(),
            _ if self.delimiter != ";" && rest.starts_with(self.delimiter) => self.end_chunk(self.delimiter.len()),
            '\\' => self.end_chunk(self.line().len()),
            '-' if self.starts_dash_comment() => self.blank(self.line().len()),
            '*' if self.is_in_versioned_comment && rest.starts_with("*/") => {
                self.is_in_versioned_comment = false;
                self.blank(2);
            }
            '/' if rest.starts_with("/*!") && self.dialect.runs_versioned_comments() => {
                self.is_in_versioned_comment = true;
                self.blank(3 + rest[3..].bytes().take_while(u8::is_ascii_digit).count());
            }
            '\'' | '"' | '$' if self.is_after_execute_immediate() => self.executed_string(next),
            '#' if self.starts_hash_comment() => self.blank(self.line().len()),
            '/' if rest.starts_with("//") && self.dialect.has_slash_comments() => self.blank(self.line().len()),
            '/' if rest.starts_with("/*") => self.block_comment(),
            '\'' | '"' | '`' | '$' => self.string(next),
            '[' if self.dialect.quotes_with_brackets() => self.quoted(1, "]", "bracket"),
            _ if self.delimiter == ";" && is_inert(next as u32) => {
                self.at += rest.bytes().take_while(|&byte| is_inert(byte.into())).count();
            }
            _ if next.is_ascii() => self.at += 1,
            '\u{200b}' | '\u{2060}' | '\u{feff}' => self.blank(next.len_utf8()),
            _ if next.is_whitespace() => self.blank(next.len_utf8()),
            _ => {
                if let Some(meant) = look_alike(next) {
                    self.flaw.get_or_insert(Flaw::LookAlike { at: self.at, found: next, meant });
                }
                if next == '；' { self.end_chunk(next.len_utf8()) } else { self.at += next.len_utf8() }
            }
        }
    }

    /// The text of this line before the current place.
    fn line_so_far(&self) -> &'a str {
        self.text[..self.at].rsplit('\n').next().unwrap_or_default()
    }

    /// In MySQL `1--1` is 2. A file that only looks like MySQL must show as much, since people write `--note` too.
    fn starts_dash_comment(&self) -> bool {
        let Some(after) = self.rest().strip_prefix("--") else { return false };
        let starts_operand = after.starts_with(|next: char| next.is_alphanumeric() || next == '(');
        if !self.dialect.dash_comment_needs_space() || !starts_operand {
            return true;
        }
        let before = self.line_so_far();
        let before = if self.dialect_was_named { before.trim_end() } else { before };
        let follows_operand = before.ends_with(|last: char| last.is_alphanumeric() || last == ')' || last == '`');
        !(follows_operand && (self.dialect_was_named || after.starts_with(|next: char| next.is_ascii_digit())))
    }

    /// `#` also starts T-SQL's temporary tables and some PostgreSQL operators.
    fn starts_hash_comment(&self) -> bool {
        let after = self.rest()[1..].chars().next().unwrap_or(' ');
        let first_on_line = || self.line_so_far().trim().is_empty();
        match self.dialect.hash_comment() {
            HashComment::FirstOnLineBeforeSpace => after.is_whitespace() && first_on_line(),
            HashComment::FirstOnLine => after != '>' && first_on_line(),
            HashComment::Anywhere => after != '>',
        }
    }

    fn is_after_execute_immediate(&self) -> bool {
        let ends_with = |text: &'_ [u8], word: &str| {
            text.len().checked_sub(word.len()).filter(|&start| text[start..].eq_ignore_ascii_case(word.as_bytes()))
        };
        let before = self.code[self.chunk_start..self.at].trim_ascii_end();
        ends_with(before, "immediate")
            .is_some_and(|start| ends_with(before[..start].trim_ascii_end(), "execute").is_some())
    }

    /// Reads the string after EXECUTE IMMEDIATE as a script, in its place in the file.
    fn executed_string(&mut self, quote: char) {
        let start = self.at;
        self.string(quote);
        // A doubled quote looks like the end of one string and the start of another.
        while quote != '$' && self.flaw.is_none() && self.rest().starts_with(quote) {
            self.quoted(1, &self.rest()[..1], "string");
        }
        let is_whole = self.rest().trim_start().chars().next().is_none_or(|next| next == ';' || next.is_alphabetic());
        let Some(script) = executed::script_in(&self.text[start..self.at]) else { return };
        if !is_whole {
            self.flaw.get_or_insert(Flaw::BuiltAtRunTime { at: start });
            return;
        }
        let inner = split(&script, self.dialect, self.dialect_was_named);
        self.code[start..self.at].copy_from_slice(inner.code.as_bytes());
        for chunk in inner.chunks {
            let range = start + chunk.range.start..start + chunk.range.end;
            self.chunks.push(Chunk { range, flaw: chunk.flaw.map(|flaw| flaw.moved_by(start)) });
        }
        // What follows only gives values to the parameters.
        self.blank(self.rest().find([';', '\n']).unwrap_or(self.rest().len()));
        self.chunk_start = self.at;
    }

    /// Passes over a string or a quoted name.
    fn string(&mut self, quote: char) {
        let rest = self.rest();
        match quote {
            '$' => self.dollar(),
            '\'' | '"' if self.dialect.has_triple_quotes() && rest.as_bytes().starts_with(&[quote as u8; 3]) => {
                self.quoted(3, &rest[..3], "string");
            }
            '\'' => self.quoted(1, "'", "string"),
            _ => self.quoted(1, &rest[..1], "quote"),
        }
    }

    fn block_comment(&mut self) {
        let rest = self.rest().as_bytes();
        let mut depth = 1;
        let mut at = 2;
        while depth > 0 && at < rest.len() {
            let opens = rest[at..].starts_with(b"/*") && self.dialect.nests_comments();
            let closes = rest[at..].starts_with(b"*/");
            depth += i32::from(opens) - i32::from(closes);
            at += if opens || closes { 2 } else { 1 };
        }
        // A comment that does not close when nested was written for a dialect that does not nest.
        match if depth == 0 { Some(at) } else { self.rest()[2..].find("*/").map(|end| end + 4) } {
            Some(length) => self.blank(length),
            None => {
                self.flaw.get_or_insert(Flaw::Unclosed { at: self.at, what: "comment" });
                self.at = self.text.len();
            }
        }
    }

    fn dollar(&mut self) {
        let rest = self.rest();
        let tag_length = rest[1..].find(|c: char| !c.is_ascii_alphabetic() && c != '_').map_or(0, |at| at + 1);
        let tag = rest.get(..=tag_length).filter(|tag| tag.len() > 1 && tag.ends_with('$'));
        let body = tag.and_then(|tag| Some(rest[tag.len()..].find(tag)? + 2 * tag.len()));
        self.at += body.unwrap_or(1);
    }

    fn quoted(&mut self, opening: usize, close: &str, what: &'static str) {
        let bytes = self.text.as_bytes();
        let prefix = self.at.checked_sub(1).map(|before| bytes[before].to_ascii_lowercase());
        let escapes = self.dialect.has_backslash_escapes() && !matches!(close, "`" | "]")
            || prefix == Some(b'e') && self.at.checked_sub(2).is_some_and(|at| !bytes[at].is_ascii_alphanumeric());
        let mut at = self.at + opening;
        while at < bytes.len() && !(self.strings_end_at_statements && bytes[at..].starts_with(b";\n")) {
            if bytes[at..].starts_with(close.as_bytes()) {
                self.at = at + close.len();
                return;
            }
            at += if escapes && bytes[at] == b'\\' { 2 } else { 1 };
        }
        self.flaw.get_or_insert(Flaw::Unclosed { at: self.at, what });
        self.at = at.min(bytes.len());
    }

    fn end_statement(&mut self) {
        let statement = self.code[self.chunk_start..self.at].trim_ascii();
        let rows_follow = statement.get(..5).is_some_and(|start| start.eq_ignore_ascii_case(b"copy "))
            && statement.to_ascii_lowercase().windows(10).any(|words| words == b"from stdin");
        let rows = rows_follow.then(|| self.rest().find("\n\\.").map_or(self.rest().len(), |end| end + 3));
        self.end_chunk(rows.unwrap_or(1));
    }

    fn blank(&mut self, length: usize) {
        self.code[self.at..self.at + length].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
        self.at += length;
    }

    fn end_chunk(&mut self, separator: usize) {
        let flaw = self.flaw.take();
        if flaw.is_some() || !self.code[self.chunk_start..self.at].trim_ascii().is_empty() {
            self.chunks.push(Chunk { range: self.chunk_start..self.at, flaw });
        }
        self.blank(separator);
        self.chunk_start = self.at;
    }
}

/// Whether the character can start no comment, quote or separator. Runs of these are most of a script.
pub(super) fn is_inert(code: u32) -> bool {
    matches!(u8::try_from(code), Ok(b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b' ' | b'_' | b'.' | b',' | b'(' | b')'))
}

/// The ASCII character that a word processor or an input method replaced.
fn look_alike(found: char) -> Option<char> {
    match found {
        '‘' | '’' | '‚' | '′' | '´' => Some('\''),
        '“' | '”' | '„' | '«' | '»' => Some('"'),
        '–' | '—' | '−' => Some('-'),
        '。' => Some('.'),
        '、' => Some(','),
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(found as u32 - 0xfee0).filter(char::is_ascii_punctuation),
        _ => None,
    }
}
