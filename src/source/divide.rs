//! The statements in a run of tokens that no separator divides, and the variables that they declare.

use sqlparser::keywords::Keyword as K;
use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::solid::Solid;
use super::tokens::{is_word, keyword, nesting, range_of};

/// Divides tokens where a new statement starts a line although no semicolon came before it.
pub(super) fn divide(code: &str, mut tokens: Vec<TokenWithSpan>) -> Vec<Vec<TokenWithSpan>> {
    let solid = Solid::new(&tokens);
    let starts_line = |position: usize| {
        let previous = range_of(&tokens[solid.index(position - 1)]);
        code[previous.end..range_of(&tokens[solid.index(position)]).start].contains('\n')
    };
    let mut cuts = Vec::new();
    let mut current = Progress::starting_with(K::NoKeyword);
    for position in (0..solid.len()).filter(|&position| solid.depth(position) == 0) {
        let word = solid.word(position);
        // The END of a CASE has the depth of what is outside it.
        let ends_case = word == K::END && position > 0 && solid.depth(position - 1) > 0;
        let may_start = position > 0 && word != K::NoKeyword && !ends_case;
        let follows_begin = current.lead == K::BEGIN && matches!(word, K::SELECT | K::INSERT | K::WITH | K::CREATE);
        if position == 0 || may_start && (follows_begin || starts_line(position)) && current.ends_at(&solid, position) {
            cuts.push(solid.index(position));
            current = Progress::starting_with(word);
        }
        current.take(&solid, position);
    }
    if cuts == [0] {
        return vec![tokens];
    }
    let mut statements: Vec<_> = cuts.into_iter().rev().map(|cut| tokens.split_off(cut)).collect();
    statements.reverse();
    statements
}

/// How far one statement has come.
struct Progress {
    /// The word that says what kind of statement it is.
    lead: K,
    /// It is not whole until a SELECT or the like has come.
    awaits_query: bool,
}

impl Progress {
    fn starting_with(lead: K) -> Self {
        Self { lead, awaits_query: matches!(lead, K::WITH | K::INSERT | K::EXPLAIN | K::FROM) }
    }

    /// Whether the word at `position` starts another statement.
    fn ends_at(&self, solid: &Solid, position: usize) -> bool {
        let follows_by_name = position > 2
            && is_word(solid.token(position - 1), "name")
            && matches!(solid.word(position - 3), K::UNION | K::ALL | K::DISTINCT);
        let could_end = can_end(solid.token(position - 1)) && !follows_by_name || !holds_query(self.lead);
        match solid.word(position) {
            K::SELECT => !self.awaits_query && could_end,
            K::WITH => !self.awaits_query && solid.starts_ctes(position),
            _ if !could_end => false,
            K::INSERT | K::UPDATE | K::DELETE | K::MERGE => {
                !self.awaits_query && !matches!(self.lead, K::MERGE | K::FROM)
            }
            K::ALTER | K::DROP => self.lead != K::ALTER || solid.word(position + 1) == K::TABLE,
            K::SET => !matches!(self.lead, K::UPDATE | K::MERGE | K::ALTER | K::INSERT | K::WITH),
            K::USE => !matches!(solid.word(position + 1), K::INDEX | K::KEY),
            K::CREATE | K::DECLARE | K::PRINT | K::EXEC | K::EXECUTE | K::TRUNCATE | K::GRANT | K::IF => true,
            K::BEGIN | K::COMMIT | K::ROLLBACK | K::END | K::ELSE | K::WHILE | K::RETURN | K::EXPLAIN => true,
            _ => false,
        }
    }

    /// Takes a word outside all parentheses.
    fn take(&mut self, solid: &Solid, position: usize) {
        let names_relation = matches!(solid.word(position.saturating_sub(1)), K::VIEW | K::TABLE | K::EXISTS);
        match solid.word(position) {
            K::SELECT | K::VALUES => {
                self.awaits_query = false;
                if self.lead == K::WITH {
                    self.lead = K::SELECT;
                }
            }
            word @ (K::UPDATE | K::DELETE) if self.lead == K::WITH => *self = Self::starting_with(word),
            K::PROCEDURE | K::FUNCTION | K::TRIGGER if self.lead == K::CREATE && !names_relation => {
                self.lead = K::PROCEDURE;
            }
            K::WITH if solid.starts_ctes(position) => self.awaits_query = true,
            K::AS if self.lead == K::CREATE && solid.word(position + 1) == K::WITH => self.awaits_query = true,
            _ => {}
        }
    }
}

fn holds_query(lead: K) -> bool {
    matches!(
        lead,
        K::SELECT | K::WITH | K::INSERT | K::CREATE | K::EXPLAIN | K::FROM | K::MERGE | K::VALUES | K::NoKeyword
    )
}

/// Whether a statement could stop after this token.
fn can_end(token: &Token) -> bool {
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
    let solid = statement.iter().map(|one| &one.token).filter(|token| !matches!(token, Token::Whitespace(_)));
    let declares = |token: &&Token| matches!(keyword(token), K::DECLARE | K::FUNCTION | K::PROCEDURE);
    let mut words = solid.take(400).filter(|token| !matches!(keyword(token), K::IN | K::OUT | K::INOUT));
    let own_depth = match words.by_ref().take(12).find(declares) {
        Some(word) => i32::from(keyword(word) != K::DECLARE),
        None => return Vec::new(),
    };
    let mut names = Vec::new();
    let mut depth = 0;
    let mut starts_item = own_depth == 0;
    for token in words.take_while(|token| keyword(token) != K::SELECT) {
        if let Token::Word(word) = token
            && starts_item
        {
            names.push(word.value.clone());
        }
        depth += nesting(token);
        starts_item =
            depth == own_depth && matches!(token, Token::LParen | Token::Comma) || keyword(token) == K::DECLARE;
    }
    names
}
