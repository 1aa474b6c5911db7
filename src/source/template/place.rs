//! What can stand at a point in SQL, judged by the words around it. The text cannot be parsed yet, since it has gaps.

const BEFORE_TABLE: &str = "from join";
const BEFORE_NAME: &str = "into table update view exists use as";
const BEFORE_VALUE: &str = "select distinct where and or not on by having qualify when then else case like ilike \
    rlike between in limit offset top interval return escape all any";
const BEFORE_CONSTANT: &str = "like ilike rlike between limit offset top interval";
const SET_OPERATORS: &str = "union except intersect minus";
const AFTER_SELECT_LIST: &str = "from where group having qualify window order limit";
const TYPED_LITERALS: &str = "date timestamp time";

fn is_among(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}

/// Whether a table of this name needs quotes.
pub fn is_reserved(word: &str) -> bool {
    [BEFORE_TABLE, AFTER_SELECT_LIST, SET_OPERATORS, "case lateral select table values with"]
        .iter()
        .any(|list| is_among(list, word))
}

pub fn is_name_part(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Value,
    /// After IN.
    List,
    Table,
    /// Any other name, or a part of one.
    Name,
    Query,
    /// What comes before is complete.
    Nothing,
}

/// One level of parentheses.
#[derive(Default)]
struct Level {
    /// Where its latest SELECT starts.
    select: Option<usize>,
    is_in_select_list: bool,
    /// It holds a query, as far as the word before it shows.
    is_query: bool,
    has_with: bool,
}

/// How far the text has come.
pub struct Position {
    levels: Vec<Level>,
    /// The last two words or symbols, the latest first.
    recent: [String; 2],
    latest_start: usize,
}

impl Default for Position {
    fn default() -> Self {
        let top = Level { is_query: true, ..Level::default() };
        Self { levels: vec![top], recent: Default::default(), latest_start: 0 }
    }
}

impl Position {
    pub fn is_keyword(word: &str) -> bool {
        is_among(BEFORE_VALUE, word) || is_among(BEFORE_TABLE, word)
    }

    /// Moves past a word, a symbol or a quoted text, which starts at `start` in the output.
    pub fn pass(&mut self, piece: &str, start: usize) {
        let [latest, earlier] = &self.recent;
        let opens_query = self.follows_set_operator()
            || is_among("as from join", latest)
            || latest.is_empty()
            || latest == "(" && self.level().is_query && !is_among("from join", earlier);
        let is_field = latest == ".";
        let is_distinct_from = latest.eq_ignore_ascii_case("distinct");
        let level = self.levels.last_mut().expect("the top level stays");
        match piece {
            "(" => self.levels.push(Level { is_query: opens_query, ..Level::default() }),
            ")" => self.levels.truncate((self.levels.len() - 1).max(1)),
            ";" => return *self = Self::default(),
            _ if is_field => {}
            _ if piece.eq_ignore_ascii_case("select") => {
                level.select = Some(start);
                level.is_in_select_list = true;
            }
            _ if piece.eq_ignore_ascii_case("with") => level.has_with = true,
            _ if is_among(AFTER_SELECT_LIST, piece) && !is_distinct_from => level.is_in_select_list = false,
            _ => {}
        }
        self.recent.swap(0, 1);
        piece.clone_into(&mut self.recent[0]);
        self.latest_start = start;
    }

    fn level(&self) -> &Level {
        self.levels.last().expect("the top level stays")
    }

    fn innermost_select(&self) -> Option<&Level> {
        self.levels.iter().rfind(|level| level.select.is_some())
    }

    /// Where the SELECT that holds this point starts.
    pub fn select(&self) -> Option<usize> {
        self.innermost_select()?.select
    }

    pub fn is_in_select_list(&self) -> bool {
        self.innermost_select().is_some_and(|level| level.is_in_select_list)
    }

    pub fn follows_dot(&self) -> bool {
        self.recent[0] == "."
    }

    /// Just after `IN (`.
    pub fn opens_list(&self) -> bool {
        self.recent[0] == "(" && self.recent[1].eq_ignore_ascii_case("in")
    }

    pub fn follows_operator(&self) -> bool {
        let latest = &self.recent[0];
        latest.ends_with(['=', '<', '>', '+', '-', '*', '/']) || is_among(BEFORE_CONSTANT, latest) || self.opens_list()
    }

    /// The `DATE` of `DATE '...'`, and where it starts.
    pub fn literal_prefix(&self) -> Option<(String, usize)> {
        is_among(TYPED_LITERALS, &self.recent[0]).then(|| (self.recent[0].clone(), self.latest_start))
    }

    fn follows_set_operator(&self) -> bool {
        let [latest, earlier] = &self.recent;
        // In `* EXCEPT (a)` the word is no operator.
        is_among(SET_OPERATORS, latest) && earlier != "*"
            || is_among("all distinct", latest) && is_among(SET_OPERATORS, earlier)
    }

    /// `after` is the text that follows, and `next` the same from its first piece of code.
    pub fn place(&self, after: &str, next: &str) -> Place {
        let [latest, earlier] = &self.recent;
        let level = self.level();
        let next_word = &next[..next.find(|c| !is_name_part(c)).unwrap_or(next.len())];
        let ends_query = next.is_empty() || next.starts_with([')', ';']) || is_among(SET_OPERATORS, next_word);
        let awaits_body = level.has_with && level.select.is_none() && latest == ")";
        let follows_value = latest.ends_with([')', '\'', '"', '`', '}', ']'])
            || latest.ends_with(is_name_part) && !is_among(BEFORE_VALUE, latest)
            || latest == "*" && is_among("select distinct , .", earlier);
        if latest == "." || after.starts_with(['.', '(']) {
            Place::Name
        } else if latest.is_empty() {
            let goes_on = is_among(SET_OPERATORS, next_word) || is_among("where order limit", next_word);
            if goes_on { Place::Query } else { Place::Nothing }
        } else if latest == "(" && level.is_query || self.follows_set_operator() || awaits_body {
            if ends_query || is_among("where order limit", next_word) { Place::Query } else { Place::Nothing }
        } else if is_among(BEFORE_TABLE, latest) && !self.is_within_expression() {
            Place::Table
        } else if is_among(BEFORE_NAME, latest) {
            Place::Name
        } else if latest.eq_ignore_ascii_case("in") {
            Place::List
        } else if follows_value && !is_among(BEFORE_TABLE, latest) {
            Place::Nothing
        } else {
            Place::Value
        }
    }

    /// Whether the latest FROM is that of `EXTRACT(... FROM` or `IS DISTINCT FROM`.
    fn is_within_expression(&self) -> bool {
        let level = self.level();
        self.recent[1].eq_ignore_ascii_case("distinct") || level.select.is_none() && !level.is_query
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Words and symbols are parted by spaces, and `?` is the point.
    fn place(sql: &str) -> Place {
        let (before, after) = sql.split_once('?').expect("there is a point");
        let mut position = Position::default();
        before.split_whitespace().for_each(|piece| position.pass(piece, 0));
        position.place(after, after.trim_start())
    }

    #[test]
    fn each_place_is_told_by_its_neighbours() {
        for (sql, expected) in [
            ("select ? from t", Place::Value),
            ("select a * ? from t", Place::Value),
            ("select * ? from t", Place::Nothing),
            ("select extract ( day from ? )", Place::Value),
            ("select a from t where a is distinct from ?", Place::Value),
            ("select a from t where a in ?", Place::List),
            ("select a from ? where b", Place::Table),
            ("select a from ?.t", Place::Name),
            ("select a as ?", Place::Name),
            ("select a from t ?", Place::Nothing),
            ("with d as ( ? ) select 1", Place::Query),
            ("with d as ( select 1 ) ?", Place::Query),
            ("with d as ( select 1 ) ? select 2", Place::Nothing),
            ("select 1 union all ?", Place::Query),
            ("? select 1", Place::Nothing),
        ] {
            assert_eq!(place(sql), expected, "{sql}");
        }
    }
}
