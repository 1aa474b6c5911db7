//! The hash behind a seal.

use std::hash::Hasher;

use fnv::FnvHasher;
use sqlparser::tokenizer::Token;

#[derive(Clone, Copy)]
pub struct Digest(u64);

impl Default for Digest {
    fn default() -> Self {
        Self(FnvHasher::default().finish())
    }
}

impl Digest {
    pub(super) fn add(&mut self, text: &str) {
        let mut hasher = FnvHasher::with_key(self.0);
        hasher.write(text.as_bytes());
        hasher.write(b"\0");
        self.0 = hasher.finish();
    }

    pub(super) fn add_token(&mut self, token: &Token) {
        match token {
            Token::SemiColon => {}
            Token::Word(word) if word.quote_style.is_some() => self.add(&word.value),
            Token::Word(word) => self.add(&word.value.to_lowercase()),
            other => self.add(&other.to_string()),
        }
    }

    /// `plan` is the tree as the snapshot stores it, so a later rewording of trees leaves the seal valid.
    pub fn seal(mut self, plan: &str) -> String {
        self.add(plan);
        format!("{:016x}", self.0)
    }
}
