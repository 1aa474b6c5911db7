//! Small pieces of grammar for the rules' reasons.

use crate::plan::{Conjunct, and_list, phrase};

/// Past these, a sentence counts its conditions, and leaves it to the diff to show them.
const MOST_LISTED: usize = 3;
const LONGEST_LIST: usize = 80;

/// Conjuncts as the subject of a sentence, with words that agree with their number.
pub struct Subject<'a>(pub &'a [Conjunct]);

impl Subject<'_> {
    pub fn pick<'w>(&self, one: &'w str, several: &'w str) -> &'w str {
        if self.0.len() == 1 { one } else { several }
    }

    /// "x > 1 reads", "x > 1 and y < 2 read".
    pub fn reads(&self) -> String {
        phrase!("{self} {}", self.pick("reads", "read"))
    }

    pub fn it(&self) -> &'static str {
        self.pick("it", "they")
    }
}

impl std::fmt::Display for Subject<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let length: usize = self.0.iter().take(MOST_LISTED).map(|conjunct| conjunct.expr.text().len()).sum();
        match self.0.len() {
            count if count > MOST_LISTED || count > 2 && length > LONGEST_LIST => write!(f, "{count} conditions"),
            1 => self.0[0].fmt(f),
            _ => f.write_str(&and_list(self.0)),
        }
    }
}

/// Puts a capital on a sentence that starts with our own words.
pub fn capital(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().map(|first| first.to_uppercase().chain(letters).collect()).unwrap_or_default()
}
