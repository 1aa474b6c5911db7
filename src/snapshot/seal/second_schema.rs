//! The schema in a seal of format 2: the tokens of each statement, filed under the names that it opens with.

use rpds::HashTrieMapSync;
use sqlparser::tokenizer::Token;

use super::digest::Digest;
use crate::planner::Definition;
use crate::source::Tokens;

/// What comes before and between the names of a statement. Changing this list changes stored seals.
const NOT_NAMES: &str = "add aggregate alter as btree cascade clustered column concurrently constraint create drop \
                         exists external foreign function global if index key local macro materialized nonclustered \
                         not on only or primary rename replace set table temp temporary to transient type unique \
                         unlogged using view";

#[derive(Clone, Default)]
pub struct SecondSchema {
    by_name: HashTrieMapSync<String, Digest>,
    /// The dbt models that the file reaches. A `ref()` need not spell its model's name, so all count.
    pub models: Digest,
}

impl SecondSchema {
    pub fn read(&mut self, definition: &Definition) {
        let statement = match definition {
            Definition::Statement(tokens) => tokens,
            Definition::Query { target, .. } => &target.header,
            Definition::Model { query, .. } => {
                query.tokens.list.iter().for_each(|token| self.models.add_token(&token.token));
                return;
            }
        };
        for name in leading_names(statement) {
            let mut digest = self.by_name.get(&name).copied().unwrap_or_default();
            statement.list.iter().for_each(|token| digest.add_token(&token.token));
            self.by_name.insert_mut(name, digest);
        }
    }

    pub fn add_to(&self, digest: &mut Digest, name: &str) {
        if let Some(statements) = self.by_name.get(name) {
            digest.add(&statements.seal(""));
        }
    }
}

/// The last part of each name before the first parenthesis: an index has its own and its table's.
fn leading_names(statement: &Tokens) -> Vec<String> {
    let mut names = Vec::new();
    for token in statement.list.iter().map(|token| &token.token).take_while(|token| **token != Token::LParen) {
        match token {
            Token::Word(word) => names.push(word.value.rsplit('.').next().unwrap_or_default().to_lowercase()),
            Token::Period => drop(names.pop()),
            _ => {}
        }
    }
    names.retain(|name| !NOT_NAMES.split(' ').any(|word| word == name));
    names
}
