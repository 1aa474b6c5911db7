//! Tokens placed by byte offset, and the statements in a run of them that no separator divides.

use std::ops::Range;
use std::sync::Arc;

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{self, Location, Token, TokenWithSpan, Tokenizer, TokenizerError};

use super::{Diagnostic, Dialect, SourceFile, Span};

const INDENT: &[char] = &[' ', '\t'];

/// The bytes covered by a span of the syntax tree.
///
/// Our tokens all claim line 1, with their byte offset as the column, so the parser carries offsets for us.
pub fn offsets(span: tokenizer::Span) -> Option<Range<usize>> {
    (span.start.line == 1).then(|| span.start.column as usize - 1..span.end.column as usize - 1)
}

pub(super) fn range_of(token: &TokenWithSpan) -> Range<usize> {
    offsets(token.span).unwrap_or_default()
}

/// Tokenizes `code[range]`.
pub(super) fn tokenize(
    file: &Arc<SourceFile>,
    code: &str,
    range: Range<usize>,
    dialect: Dialect,
) -> Result<Vec<TokenWithSpan>, Diagnostic> {
    let text = &code[range.clone()];
    // Each space is a token, so indentation is dropped first, unless it turns out to be inside a string.
    let spans_lines = |one: &TokenWithSpan| one.span.start.line < one.span.end.line && !is_space(one);
    let (tokens, indent) = match tokens_without(INDENT, text, dialect) {
        Ok(tokens) if !tokens.iter().any(spans_lines) => (Ok(tokens), INDENT),
        _ => (tokens_without(&[], text, dialect), &[][..]),
    };
    let (mut rest, mut here, is_ascii) = (text.trim_start_matches(indent), Location::new(1, 1), text.is_ascii());
    let mut offset_of = |location: Location| {
        while here.line < location.line {
            rest = rest.split_once('\n').map_or("", |(_, next)| next.trim_start_matches(indent));
            here = Location::new(here.line + 1, 1);
        }
        if here < location {
            let columns = (location.column - here.column) as usize;
            let bytes = if is_ascii { columns } else { rest.chars().take(columns).map(char::len_utf8).sum() };
            (rest, here) = (rest.get(bytes..).unwrap_or_default(), location);
        }
        range.end - rest.len()
    };
    let mut tokens = tokens.map_err(|error| {
        let at = offset_of(error.location);
        Diagnostic::error(file.span(at..at + 1), format!("syntax error: {}", error.message))
    })?;
    tokens.dedup_by(|next, last| is_space(next) && is_space(last));
    for token in &mut tokens {
        let [start, end] = [token.span.start, token.span.end].map(|at| Location::new(1, offset_of(at) as u64 + 1));
        token.span = tokenizer::Span::new(start, end);
    }
    Ok(tokens)
}

/// The tokens of `text`, after these characters are taken from the start of each line.
fn tokens_without(indent: &[char], text: &str, dialect: Dialect) -> Result<Vec<TokenWithSpan>, TokenizerError> {
    let text: String = text.split_inclusive('\n').map(|line| line.trim_start_matches(indent)).collect();
    let mut tokens = Vec::with_capacity(text.len() / 2);
    Tokenizer::new(dialect.grammar(), &text).tokenize_with_location_into_buf(&mut tokens).map(|()| tokens)
}

pub(super) fn is_space(token: &TokenWithSpan) -> bool {
    matches!(token.token, Token::Whitespace(_))
}

/// The tokens of one statement, without white space.
#[derive(Clone, Debug)]
pub struct Tokens {
    pub span: Span,
    pub list: Vec<TokenWithSpan>,
}

impl Tokens {
    pub(super) fn new(file: &Arc<SourceFile>, mut list: Vec<TokenWithSpan>) -> Self {
        list.retain(|token| !is_space(token));
        list.shrink_to_fit();
        let bounds = list.first().zip(list.last()).map(|(first, last)| range_of(first).start..range_of(last).end);
        Self { span: file.span(bounds.unwrap_or_default()), list }
    }

    /// Widens the part of a condition that the syntax tree could place to the whole condition.
    pub fn widen_condition(&self, known: Range<usize>) -> Span {
        use Keyword as K;
        let tokens = &self.list;
        let mut first = tokens.partition_point(|token| range_of(token).end <= known.start).min(tokens.len() - 1);
        let mut last = tokens.partition_point(|token| range_of(token).start < known.end).max(first + 1) - 1;
        let (mut depth, mut lowest) = (0, 0);
        for token in &tokens[first..=last] {
            depth += nesting(&token.token);
            lowest = lowest.min(depth);
        }
        let opens = |token: &Token| matches!(keyword(token), K::AND | K::WHERE | K::ON | K::HAVING | K::QUALIFY);
        while first > 0 && (lowest < 0 || !opens(&tokens[first - 1].token)) {
            first -= 1;
            (lowest, depth) = (lowest + nesting(&tokens[first].token), depth + nesting(&tokens[first].token));
        }
        let trails = |token: &Token| {
            matches!(
                keyword(token),
                K::IS
                    | K::NOT
                    | K::NULL
                    | K::TRUE
                    | K::FALSE
                    | K::UNKNOWN
                    | K::DAY
                    | K::MONTH
                    | K::YEAR
                    | K::HOUR
                    | K::MINUTE
            ) || matches!(token, Token::DoubleColon | Token::LParen)
        };
        while let Some(next) = tokens.get(last + 1).map(|next| &next.token) {
            let closes_group = nesting(next) < 0 && depth > 0;
            if !(closes_group || depth > lowest.max(0) || trails(next) || tokens[last].token == Token::DoubleColon) {
                break;
            }
            depth += nesting(next);
            last += 1;
        }
        // What is still open belongs to a group of conditions that this one only starts.
        first += (depth.max(0) as usize).min(last - first);
        self.span.file.span(range_of(&tokens[first]).start..range_of(&tokens[last]).end)
    }

    /// The text of `span` without comments or line breaks.
    pub fn one_line(&self, span: &Span) -> String {
        let first = self.list.partition_point(|token| range_of(token).end <= span.range().start);
        let (mut line, mut end) = (String::with_capacity(span.range().len()), span.range().start);
        for range in self.list[first..].iter().map(range_of).take_while(|range| range.start < span.range().end) {
            let text = &span.file.text[range.clone()];
            let spaced = range.start > end && text != ")" && !line.ends_with('(');
            line.extend([if spaced { " " } else { "" }, text]);
            end = range.end;
        }
        line
    }

    /// Which `?` of the statement stands at `offset`, from 1.
    pub fn parameter_number(&self, offset: usize) -> usize {
        let before = self.list.iter().take_while(|token| range_of(token).start <= offset);
        before.filter(|token| matches!(&token.token, Token::Placeholder(name) if name == "?")).count()
    }

    /// The token before `span`, as written.
    pub fn word_before(&self, span: &Span) -> &str {
        let end = self.list.partition_point(|token| range_of(token).start < span.range().start);
        self.list[..end].last().map_or("", |token| &self.span.file.text[range_of(token)])
    }

    /// `EXCLUDE ...` in the first window specification after `offset`, which the syntax tree has no place for.
    pub fn frame_exclusion(&self, offset: usize) -> Option<&str> {
        let rest = &self.list[self.list.partition_point(|token| range_of(token).start <= offset)..];
        let mut depth = 0;
        let mut outermost = rest.iter().filter(|token| {
            depth += nesting(&token.token);
            depth == 0
        });
        outermost.find(|token| matches!(keyword(&token.token), Keyword::OVER | Keyword::AS))?;
        let closing = &self.span.file.text[range_of(outermost.next()?)];
        closing.strip_suffix(')').map(str::trim).filter(|words| !words.is_empty())
    }

    /// The nearest `word` at or before `offset`, which places a clause that the syntax tree does not.
    pub fn keyword_before(&self, offset: usize, word: Keyword) -> Option<Span> {
        let end = self.list.partition_point(|token| range_of(token).start <= offset);
        let found = self.list[..end].iter().rev().take(200).find(|token| keyword(&token.token) == word)?;
        Some(self.span.file.span(range_of(found)))
    }
}

pub(super) fn keyword(token: &Token) -> Keyword {
    match token {
        Token::Word(word) if word.quote_style.is_none() => word.keyword,
        _ => Keyword::NoKeyword,
    }
}

/// +1 for a token that opens a group and -1 for one that closes it.
pub(super) fn nesting(token: &Token) -> i32 {
    match (token, keyword(token)) {
        (Token::LParen | Token::LBracket, _) | (_, Keyword::CASE) => 1,
        (Token::RParen | Token::RBracket, _) | (_, Keyword::END) => -1,
        _ => 0,
    }
}

/// Divides tokens where a new statement starts a line although no semicolon came before it.
pub(super) fn divide(code: &str, mut tokens: Vec<TokenWithSpan>) -> Vec<Vec<TokenWithSpan>> {
    use Keyword as K;
    let solid: Vec<usize> = (0..tokens.len()).filter(|&at| !is_space(&tokens[at])).collect();
    let word_at = |position: usize| solid.get(position).map_or(K::NoKeyword, |&at| keyword(&tokens[at].token));
    let is_paren = |position: usize| solid.get(position).is_some_and(|&at| tokens[at].token == Token::LParen);
    let mut cuts = Vec::new();
    let (mut depth, mut lead, mut awaits_query) = (0, K::NoKeyword, false);
    for (position, &at) in solid.iter().enumerate() {
        let word = word_at(position);
        let starts = position == 0 || {
            let previous = &tokens[solid[position - 1]];
            depth == 0
                && word != K::NoKeyword
                && code[range_of(previous).end..range_of(&tokens[at]).start].contains('\n')
                && match word {
                    K::SELECT => !awaits_query && (can_end(&previous.token) || !holds_query(lead)),
                    K::WITH => {
                        let names_a_cte = word_at(position + 2) == K::AS || word_at(position + 1) == K::RECURSIVE;
                        !awaits_query
                            && word_at(position + 1) != K::OFFSET
                            && (names_a_cte || is_paren(position + 2) && !is_paren(position + 1))
                    }
                    _ if !can_end(&previous.token) && holds_query(lead) => false,
                    K::INSERT | K::UPDATE | K::DELETE | K::MERGE => {
                        !awaits_query && !matches!(lead, K::MERGE | K::FROM)
                    }
                    K::ALTER | K::DROP => lead != K::ALTER || word_at(position + 1) == K::TABLE,
                    K::SET => !matches!(lead, K::UPDATE | K::MERGE | K::ALTER | K::INSERT | K::WITH),
                    K::USE => !matches!(word_at(position + 1), K::INDEX | K::KEY),
                    K::CREATE | K::DECLARE | K::PRINT | K::EXEC | K::EXECUTE | K::TRUNCATE | K::GRANT | K::IF => true,
                    K::BEGIN | K::COMMIT | K::ROLLBACK | K::END | K::ELSE | K::WHILE | K::RETURN | K::EXPLAIN => true,
                    _ => false,
                }
        };
        if starts {
            cuts.push(at);
            (lead, awaits_query) = (word, matches!(word, K::WITH | K::INSERT | K::EXPLAIN | K::FROM));
        }
        if depth == 0 {
            let makes_relation = matches!(word_at(position.saturating_sub(1)), K::VIEW | K::TABLE | K::EXISTS);
            match word {
                K::SELECT | K::VALUES => (awaits_query, lead) = (false, if lead == K::WITH { K::SELECT } else { lead }),
                K::PROCEDURE | K::FUNCTION | K::TRIGGER if lead == K::CREATE && !makes_relation => lead = K::PROCEDURE,
                K::WITH => awaits_query |= word_at(position + 2) == K::AS && word_at(position + 1) != K::OFFSET,
                _ => {}
            }
            if word == K::AS && lead == K::CREATE && word_at(position + 1) == K::WITH {
                awaits_query = true;
            }
        }
        depth = (depth + nesting(&tokens[at].token)).max(0);
    }
    if cuts == [0] {
        return vec![tokens];
    }
    let mut statements: Vec<_> = cuts.into_iter().rev().map(|cut| tokens.split_off(cut)).collect();
    statements.reverse();
    statements
}

fn holds_query(lead: Keyword) -> bool {
    use Keyword as K;
    matches!(
        lead,
        K::SELECT | K::WITH | K::INSERT | K::CREATE | K::EXPLAIN | K::FROM | K::MERGE | K::VALUES | K::NoKeyword
    )
}

/// Whether a statement could stop after this token.
fn can_end(token: &Token) -> bool {
    use Keyword as K;
    match token {
        Token::Word(_) => !matches!(
            keyword(token),
            K::SELECT
                | K::DISTINCT
                | K::ALL
                | K::UNION
                | K::EXCEPT
                | K::INTERSECT
                | K::MINUS
                | K::AS
                | K::AND
                | K::OR
                | K::NOT
                | K::WHERE
                | K::ON
                | K::BY
                | K::HAVING
                | K::FROM
                | K::JOIN
                | K::THEN
                | K::FOR
                | K::DO
        ),
        Token::RParen | Token::RBracket | Token::Number(..) | Token::Placeholder(_) => true,
        Token::SingleQuotedString(_) | Token::DoubleQuotedString(_) | Token::NationalStringLiteral(_) => true,
        _ => false,
    }
}

/// The names that follow DECLARE, or that are the parameters of a new function or procedure.
pub(super) fn declared_names(statement: &[TokenWithSpan]) -> Vec<String> {
    use Keyword as K;
    let solid = statement.iter().map(|one| &one.token).filter(|token| !matches!(token, Token::Whitespace(_)));
    let declares = |token: &&Token| matches!(keyword(token), K::DECLARE | K::FUNCTION | K::PROCEDURE);
    let mut words = solid.take(400).filter(|token| !matches!(keyword(token), K::IN | K::OUT | K::INOUT));
    let own_depth = match words.by_ref().take(12).find(declares) {
        Some(word) => i32::from(keyword(word) != K::DECLARE),
        None => return Vec::new(),
    };
    let (mut names, mut depth, mut starts_item) = (Vec::new(), 0, own_depth == 0);
    for token in words.take_while(|token| keyword(token) != K::SELECT) {
        if let (Token::Word(word), true) = (token, starts_item) {
            names.push(word.value.clone());
        }
        depth += nesting(token);
        starts_item =
            depth == own_depth && matches!(token, Token::LParen | Token::Comma) || keyword(token) == K::DECLARE;
    }
    names
}
