//! psql's `\if`, `\elif`, `\else` and `\endif` inside a statement, of which one branch is read.

#[derive(Clone, Copy, PartialEq, Eq)]
enum Branch {
    Taken,
    /// Not taken, and a later one may be.
    Awaited,
    /// Not taken, and no later one will be.
    Passed,
}

/// The open `\if`s, innermost last.
#[derive(Default)]
pub struct Branches(Vec<Branch>);

pub enum Line {
    Code,
    Skipped,
    /// It is skipped, and tests a value that we do not know.
    Guess(String),
}

impl Branches {
    pub fn is_open(&self) -> bool {
        !self.0.is_empty()
    }

    pub fn read(&mut self, line: &str) -> Line {
        let (command, test) = line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
        let is_reading = self.0.iter().all(|branch| *branch == Branch::Taken);
        let may_be_taken = match command {
            "\\if" => is_reading,
            "\\elif" | "\\else" => self.0.pop() == Some(Branch::Awaited),
            "\\endif" => {
                self.0.pop();
                return Line::Skipped;
            }
            _ if is_reading => return Line::Code,
            _ => return Line::Skipped,
        };
        let test = test.trim();
        let is_any_of = |words: &[&str]| words.iter().any(|word| test.eq_ignore_ascii_case(word));
        if !may_be_taken {
            self.0.push(Branch::Passed);
        } else if is_any_of(&["false", "off", "no", "0"]) {
            self.0.push(Branch::Awaited);
        } else {
            self.0.push(Branch::Taken);
            if !is_any_of(&["", "true", "on", "yes", "1"]) {
                return Line::Guess(format!("{command} {test} is taken to be true"));
            }
        }
        Line::Skipped
    }
}
