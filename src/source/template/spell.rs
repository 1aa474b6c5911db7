//! Replaces each mark in a template's output with SQL: a parameter, a name, a macro's call or nothing, whichever its
//! place calls for.

use std::ops::Range;
use std::sync::Arc;

use super::marks::{Choices, Lack, MARK_LENGTH, Mark, Marks, Unknown, is_mark, may_hold_mark, name_for, shortened};
use super::place::{Place, Position, is_name_part, is_reserved};
use crate::dialect::Dialect;
use crate::source::options::ReadOptions;
use crate::source::origin::{Expanded, Mention, Reference, TracedText, Unexpanded};

pub fn spell(
    input: TracedText,
    marks: &Marks,
    dialect: Dialect,
    options: &ReadOptions,
    choices: &mut Choices,
) -> Expanded {
    if !may_hold_mark(&input.text) {
        return Expanded { sql: input, ..Expanded::default() };
    }
    let mut speller = Speller {
        input: &input,
        lower_case: input.text.to_lowercase(),
        marks,
        as_for_first_format: options.as_for_first_format,
        choices,
        output: Expanded::default(),
        position: Position::default(),
        parameters: Vec::new(),
    };
    let mut start = 0;
    while start < input.text.len() {
        let rest = &input.text[start..];
        let relation = relation_at(rest, marks);
        let range =
            start..start + relation.map_or_else(|| piece_length(rest, dialect), |(_, name)| MARK_LENGTH + name.len());
        start = range.end;
        match relation {
            Some((reference, name)) => speller.relation(reference, name, range, dialect),
            None => speller.piece(range, dialect),
        }
    }
    speller.output
}

/// The relation with which the text starts, unless the template has changed its name or goes on with it.
fn relation_at<'a>(text: &str, marks: &'a Marks) -> Option<(&'a Reference, &'a str)> {
    let Mark::Relation { reference, name } = marks.get(text.chars().next()?)? else { return None };
    let (own, rest) = text[MARK_LENGTH..].split_at_checked(name.len())?;
    let goes_on = rest.starts_with(|c: char| c == '_' || c.is_ascii_digit() || is_mark(c));
    (own.eq_ignore_ascii_case(name) && !goes_on && !may_hold_mark(name)).then_some((reference, name))
}

fn is_comment(text: &str) -> bool {
    text.starts_with("--") || text.starts_with("/*")
}

/// The length of the comment, quoted text, word or single character with which the text starts.
fn piece_length(text: &str, dialect: Dialect) -> usize {
    let through = |end: &str| text[2..].find(end).map_or(text.len(), |at| 2 + at + end.len());
    let is_in_word = |c: char| is_name_part(c) || is_mark(c);
    match text.chars().next() {
        Some('-') if is_comment(text) => through("\n"),
        Some('/') if is_comment(text) => through("*/"),
        Some(quote @ ('\'' | '"' | '`')) => quoted_length(text, quote, dialect),
        Some(first) if is_in_word(first) => {
            let word = &text[..text.find(|c| !is_in_word(c)).unwrap_or(text.len())];
            // A keyword may touch the tag after it.
            word.find(is_mark).filter(|&at| Position::is_keyword(&word[..at])).unwrap_or(word.len())
        }
        Some(first) if first.is_whitespace() => text.len() - text.trim_start().len(),
        first => first.map_or(0, char::len_utf8),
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

/// The text from its first character that is neither a space nor in a comment.
fn next_code(mut text: &str) -> &str {
    text = text.trim_start();
    while is_comment(text) {
        text = text[piece_length(text, Dialect::Generic)..].trim_start();
    }
    text
}

struct Speller<'a> {
    input: &'a TracedText,
    lower_case: String,
    marks: &'a Marks,
    as_for_first_format: bool,
    choices: &'a mut Choices,
    output: Expanded,
    position: Position,
    /// Each parameter's name, and what it stands for.
    parameters: Vec<(String, String)>,
}

impl Speller<'_> {
    fn piece(&mut self, range: Range<usize>, dialect: Dialect) {
        let piece = &self.input.text[range.clone()];
        if is_comment(piece) || piece.starts_with(char::is_whitespace) {
            return self.copy_without_marks(range);
        }
        let Some(unknown) = self.marks.first_unknown(piece) else {
            self.position.pass(piece, self.output.sql.text.len());
            return self.copy_without_marks(range);
        };
        if piece.starts_with('\'') || piece.starts_with('"') && dialect.has_c_strings() {
            self.string(unknown, range);
        } else if piece.chars().count() == 1 {
            self.bare(unknown, range);
        } else {
            self.name(unknown, range);
        }
    }

    fn copy_without_marks(&mut self, range: Range<usize>) {
        let mut from = range.start;
        for (at, mark) in self.input.text[range.clone()].match_indices(is_mark) {
            self.output.sql.push_from(self.input, from..range.start + at);
            from = range.start + at + mark.len();
        }
        self.output.sql.push_from(self.input, from..range.end);
    }

    /// Writes `sql` in place of a piece of the input, and gives its place in the output.
    fn write(&mut self, sql: &str, replaced: Range<usize>) -> Range<usize> {
        let start = self.output.sql.text.len();
        self.output.sql.push_instead(sql, self.input, replaced);
        self.position.pass(sql.trim(), start);
        start..self.output.sql.text.len()
    }

    fn relation(&mut self, reference: &Reference, name: &str, range: Range<usize>, dialect: Dialect) {
        let after = &self.input.text[range.end..];
        let is_whole_name = !name.contains('.') && !after.starts_with('.') && !self.position.follows_dot();
        // A qualifier keeps a CTE or a source of the same name from being taken for the model.
        let has_namesake = self.lower_case.contains(&format!("{} as", name.to_lowercase()))
            || !self.as_for_first_format && (self.may_define_cte(name) || self.has_source_named(name));
        let qualifier = if is_whole_name && has_namesake { "model." } else { "" };
        let quote = if dialect.has_c_strings() { '`' } else { '"' };
        let quoted = |part: &str| match part.starts_with(|c: char| c.is_ascii_digit()) || is_reserved(part) {
            true if !self.as_for_first_format => format!("{quote}{part}{quote}"),
            _ => part.to_owned(),
        };
        let sql = format!("{qualifier}{}", name.split('.').map(quoted).collect::<Vec<_>>().join("."));
        // dbt's own quotes would part the name from a word that touches it.
        let space = |touches_word: bool| if touches_word { " " } else { "" };
        let before = space(self.output.sql.text.ends_with(is_name_part));
        let start =
            self.write(&format!("{before}{sql}{}", space(after.starts_with(is_name_part))), range).start + before.len();
        self.output.mentions.push(Mention { reference: reference.clone(), range: start..start + sql.len() });
    }

    /// Whether the name stands anywhere before AS or a list of columns, however it is quoted or spaced.
    fn may_define_cte(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        self.lower_case.match_indices(&name).any(|(at, _)| {
            let starts_word = !self.lower_case[..at].ends_with(|last| is_name_part(last) || is_mark(last));
            let after = next_code(self.lower_case[at + name.len()..].trim_start_matches(['"', '`', ']']));
            let is_before_as = after.strip_prefix("as").is_some_and(|rest| !rest.starts_with(is_name_part));
            starts_word && (is_before_as || after.starts_with('('))
        })
    }

    fn has_source_named(&self, name: &str) -> bool {
        let suffix = format!(".{}", name.to_lowercase());
        self.lower_case.match_indices(&suffix).any(|(at, _)| {
            let is_whole_word = !self.lower_case[at + suffix.len()..].starts_with(is_name_part);
            let qualifier_mark = self.lower_case[..at].trim_end_matches(is_name_part).chars().next_back();
            is_whole_word && matches!(qualifier_mark.and_then(|c| self.marks.get(c)), Some(Mark::Relation { .. }))
        })
    }

    fn note(&mut self, range: &Range<usize>, treatment: &str) {
        self.choices.add_unknown(&self.marks.described(&self.input.text[range.clone()]), treatment);
    }

    fn parameter(&mut self, range: &Range<usize>) -> String {
        let piece = &self.input.text[range.clone()];
        let meaning = self.marks.described(piece);
        if let Some((name, _)) = self.parameters.iter().find(|(_, own)| *own == meaning) {
            return name.clone();
        }
        let mut name = format!(":{}", name_for(&self.marks.as_name(piece)));
        if self.parameters.iter().any(|(own, _)| *own == name) {
            name += &format!("_{}", self.parameters.len() + 1);
        }
        self.note(range, &format!("it is the parameter {name}"));
        self.parameters.push((name.clone(), meaning));
        name
    }

    /// A string with an unknown part is unknown as a whole.
    fn string(&mut self, unknown: &Unknown, range: Range<usize>) {
        let parameter = self.parameter(&range);
        let sql = match self.position.literal_prefix() {
            Some((keyword, start)) => {
                self.output.sql.truncate(start);
                format!("CAST({parameter} AS {keyword})")
            }
            None if unknown.lack.is_in_warehouse() && self.position.opens_list() => {
                format!("{parameter}, {parameter}_more")
            }
            None => format!(" {parameter} "),
        };
        self.write(&sql, range);
    }

    fn name(&mut self, unknown: &Unknown, range: Range<usize>) {
        let name = self.marks.as_name(&self.input.text[range.clone()]);
        if unknown.lack == Lack::Types {
            self.choices.add_about_types(unknown);
        } else {
            self.note(&range, &format!("it is taken as the name {name}"));
        }
        let is_in_select_list = self.position.is_in_select_list();
        let written = self.write(&name, range.clone());
        // The real name may be the one that the rest of the query uses.
        if is_in_select_list && let Some(why) = why_any_sql(unknown) {
            let unexpanded = self.describe(unknown, why, &range);
            self.record(Unexpanded {
                range: written.start..written.start,
                alters_select: self.position.select(),
                ..unexpanded
            });
        }
    }

    fn bare(&mut self, unknown: &Unknown, range: Range<usize>) {
        let after = &self.input.text[range.end..];
        let place = self.position.place(after, next_code(after));
        // The answer to a query is a value where it is compared or computed with, and may be a column elsewhere.
        let is_value = unknown.lack == Lack::Rows && (place != Place::Value || self.position.follows_operator());
        let why_any_sql = if is_value { None } else { why_any_sql(unknown) };
        match (why_any_sql, place) {
            (_, Place::Name) | (None, Place::Table) => self.name(unknown, range),
            (Some(why), _) => self.unexpanded(unknown, why, place, range),
            (None, Place::Query) => {
                self.write("SELECT * FROM ", range.clone());
                self.name(unknown, range);
            }
            (None, Place::Nothing) => self.note(&range, "it is left out, since no value can stand there"),
            (None, Place::Value | Place::List) => {
                let parameter = self.parameter(&range);
                // An unknown list is not one value, so it must not be folded into an equality.
                let sql = match place {
                    Place::List => format!("({parameter}, {parameter}_more)"),
                    _ if self.position.opens_list() => format!("{parameter}, {parameter}_more "),
                    _ => format!(" {parameter} "),
                };
                self.write(&sql, range);
            }
        }
    }

    fn unexpanded(&mut self, unknown: &Unknown, why: Arc<str>, place: Place, range: Range<usize>) {
        let alters_select = match place {
            Place::Nothing => self.position.select(),
            Place::Value | Place::List if self.position.is_in_select_list() => self.position.select(),
            _ => None,
        };
        let unexpanded = Unexpanded { alters_select, ..self.describe(unknown, why, &range) };
        let (before, after) = match place {
            Place::Nothing => return self.record(unexpanded),
            Place::Query => (" SELECT * FROM ", " "),
            Place::List => ("(", ")"),
            _ => ("", ""),
        };
        let call = unexpanded.in_braces();
        let start = self.write(&format!("{before}{call}{after}"), range).start + before.len();
        self.record(Unexpanded { range: start..start + call.len(), ..unexpanded });
    }

    /// As a macro that is left out here, and alters nothing.
    fn describe(&self, unknown: &Unknown, why: Arc<str>, mark: &Range<usize>) -> Unexpanded {
        let call = shortened(if unknown.lack.is_in_warehouse() { &unknown.root } else { &unknown.description }).into();
        let here = self.output.sql.text.len();
        Unexpanded { call, why, range: here..here, tag: self.input.origins.written_at(mark.start), alters_select: None }
    }

    fn record(&mut self, unexpanded: Unexpanded) {
        self.choices.add(format!("{}. It may stand for any SQL.", unexpanded.sentence()));
        self.output.unexpanded.push(unexpanded);
    }
}

/// If the unknown value may be any SQL, and not just a constant: why it is unknown.
fn why_any_sql(unknown: &Unknown) -> Option<Arc<str>> {
    match &unknown.lack {
        Lack::Macro { why } => Some(Arc::clone(why)),
        Lack::Rows | Lack::Columns => Some("it asks the warehouse (--manifest has dbt's answer)".into()),
        Lack::Name | Lack::Variable | Lack::RunTime | Lack::Types => None,
    }
}
