//! The query inside a statement that changes data. The words around it are blanked, so that spans stay true.

use sqlparser::keywords::Keyword as K;
use sqlparser::tokenizer::{Token, TokenWithSpan};

use crate::dialect::Dialect;
use crate::source::solid::{Solid, blank};
use crate::source::tokens::{is_word, keyword};

/// Hive's `FROM s INSERT ... INSERT ...` as one statement for each INSERT. Any other statement comes back as it is.
pub fn one_for_each_insert(tokens: Vec<TokenWithSpan>) -> Vec<Vec<TokenWithSpan>> {
    if !tokens.first().is_some_and(|first| matches!(keyword(&first.token), K::FROM | K::WITH)) {
        return vec![tokens];
    }
    let solid = Solid::new(&tokens);
    let first_insert = match solid.find_outermost(0, &[K::INSERT, K::SELECT]) {
        Some(position) if solid.word(position) == K::INSERT => solid.index(position),
        _ => return vec![tokens],
    };
    let (source, inserts) = tokens.split_at(first_insert);
    inserts.chunk_by(|_, next| keyword(&next.token) != K::INSERT).map(|insert| [source, insert].concat()).collect()
}

/// `WITH ... INSERT INTO t SELECT` and Hive's `FROM s INSERT INTO t SELECT`, without the part that names `t`.
pub fn drop_insert_clause(tokens: &mut [TokenWithSpan]) {
    let solid = Solid::new(tokens);
    if let Some(insert) = solid.find_outermost(0, &[K::INSERT])
        && let Some(select) = solid.find_outermost(insert, &[K::SELECT])
    {
        let clause = solid.index(insert)..solid.index(select);
        blank(&mut tokens[clause]);
    }
}

/// The word UPDATE or DELETE, if the statement is one of those and picks its rows.
pub fn row_changing_verb(tokens: &[TokenWithSpan]) -> Option<&TokenWithSpan> {
    let solid = Solid::new(tokens);
    let verb = solid.find_outermost(0, &[K::UPDATE, K::DELETE, K::SELECT, K::INSERT, K::MERGE])?;
    let is_cursor = |position: usize| solid.word(position + 1) == K::CURRENT && solid.word(position + 2) == K::OF;
    let picks_rows = match solid.find_outermost(verb, &[K::WHERE]) {
        Some(position) => !is_cursor(position),
        None => verb > 0 || (verb..solid.len()).any(|position| matches!(solid.word(position), K::SELECT | K::JOIN)),
    };
    (matches!(solid.word(verb), K::UPDATE | K::DELETE) && picks_rows).then(|| &tokens[solid.index(verb)])
}

/// Turns UPDATE or DELETE into a query of the rows that it would touch: `FROM target, others WHERE ...`.
pub fn select_touched_rows(tokens: &mut [TokenWithSpan], dialect: Dialect) {
    let solid = Solid::new(tokens);
    let Some(verb) = solid.find_outermost(0, &[K::UPDATE, K::DELETE]) else { return };
    let end = solid.find_outermost(verb, &[K::WHERE]).unwrap_or(solid.len());
    let target = start_of_target(&solid, verb);
    // `IS DISTINCT FROM` may stand in SET, and `USING (column)` in a join.
    let lists_tables = |&position: &usize| match solid.word(position) {
        K::FROM => solid.word(position - 1) != K::DISTINCT,
        K::USING => {
            solid.word(verb) == K::DELETE && solid.find_outermost(verb, &[K::JOIN]).is_none_or(|join| join > position)
        }
        _ => false,
    };
    let others = (target..end).filter(|&position| solid.depth(position) == 0).find(lists_tables);
    let ends_target = |&position: &usize| solid.word(position) == K::SET || solid.word(position) == K::OUTPUT;
    let after_target = others.unwrap_or(end);
    let assignments = (target..after_target).filter(|&position| solid.depth(position) == 0).find(ends_target);
    let target_end = assignments.unwrap_or(after_target);
    let repeats_target = others.is_some_and(|others| names_again(&solid, target..target_end, others..end, dialect));

    let [verb, target, target_end, after_target] = [verb, target, target_end, after_target].map(|at| solid.index(at));
    // A statement's span starts at its first word.
    blank(&mut tokens[verb + 1..if repeats_target { after_target + 1 } else { target }]);
    blank(&mut tokens[target_end..after_target]);
    if others.is_some() && !repeats_target {
        tokens[after_target].token = Token::Comma;
    }
    tokens[verb].token = Token::make_keyword("FROM");
}

fn start_of_target(solid: &Solid, verb: usize) -> usize {
    let mut position = verb + 1;
    loop {
        position = match solid.word(position) {
            K::FROM => position + 1,
            K::OR => position + 2,
            K::TOP if *solid.token(position + 1) == Token::LParen => solid.after_group(position + 1),
            _ if is_word(solid.token(position), "only low_priority quick ignore percent") => position + 1,
            _ => return position.min(solid.len()),
        };
    }
}

/// T-SQL and MySQL name the target again among the tables. PostgreSQL lists only the other tables there.
fn names_again(
    solid: &Solid,
    target: std::ops::Range<usize>,
    tables: std::ops::Range<usize>,
    dialect: Dialect,
) -> bool {
    let is_name = |position: usize| matches!(solid.token(position), Token::Word(_));
    let has_alias =
        target.clone().any(|position| position + 1 < target.end && is_name(position) && is_name(position + 1));
    let Some(Token::Word(name)) = target.rev().map(|at| solid.token(at)).find(|token| matches!(token, Token::Word(_)))
    else {
        return false;
    };
    let is_target = |position: usize| {
        let is_same =
            matches!(solid.token(position), Token::Word(word) if word.value.eq_ignore_ascii_case(&name.value));
        let ends_table = position + 1 == tables.end
            || *solid.token(position + 1) == Token::Comma
            || is_word(solid.token(position + 1), "join inner left right full cross outer natural on using with");
        let is_table =
            *solid.token(position + 1) != Token::Period && (ends_table || dialect.update_finds_aliased_target());
        is_same && is_table && solid.depth(position) == 0
    };
    !has_alias && tables.clone().any(is_target)
}

/// Keeps only the query in `MERGE ... USING (query)` or `COPY (query)`, if one follows that word.
pub fn keep_query_after(word: K, tokens: &mut Vec<TokenWithSpan>) -> bool {
    let solid = Solid::new(tokens);
    let Some(before) = solid.find_outermost(0, &[word]) else { return false };
    let holds_query =
        *solid.token(before + 1) == Token::LParen && matches!(solid.word(before + 2), K::SELECT | K::WITH);
    let close = solid.after_group(before + 1) - 1;
    if !holds_query || *solid.token(close) != Token::RParen {
        return false;
    }
    *tokens = tokens[solid.index(before + 2)..solid.index(close)].to_vec();
    true
}

/// Where the query starts inside INSERT, CREATE ... AS and the like. Headers vary too much among dialects to parse.
pub fn query_start(tokens: &[TokenWithSpan]) -> Option<usize> {
    let solid = Solid::new(tokens);
    for position in (1..solid.len()).filter(|&position| solid.depth(position) == 0) {
        let first_word = (position..).find(|&next| *solid.token(next) != Token::LParen).unwrap_or(position);
        if solid.word(first_word) == K::SELECT || solid.starts_ctes(first_word) {
            return Some(solid.index(position));
        }
        if solid.word(position) == K::VALUES {
            return (solid.word(position - 1) == K::AS).then(|| solid.index(position));
        }
    }
    None
}
