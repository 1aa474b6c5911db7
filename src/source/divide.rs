//! The statements in a run of tokens that no separator divides, and the variables that they declare.

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Token, TokenWithSpan};

use super::tokens::{is_space, keyword, nesting, range_of};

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
