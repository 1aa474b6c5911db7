//! The convention by which every column starts with its table's initials, as in `l_orderkey` and `ss_item_sk`.
//!
//! One such name says nothing: `customer_id` is more often a foreign key than a column of `customers`. So a prefix
//! counts only where nearly every name in the statement has one, and nothing that the statement shows speaks against it.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

/// Of the names in a statement, all but one, or this many in a hundred, must have a table's prefix.
const LEAST_PERCENT: usize = 75;
const LONGEST_PREFIX: usize = 4;
/// First words of names that are English, or say what kind of value follows.
const NO_PREFIXES: [&str; 22] = [
    "is", "has", "can", "was", "no", "num", "max", "min", "avg", "sum", "cnt", "dt", "id", "fk", "pk", "to", "of",
    "on", "in", "at", "by", "as",
];
/// After a prefix, each of these makes the name that other tables give their foreign key too.
const KEY_WORDS: [&str; 4] = ["id", "no", "num", "code"];

/// A column's lower-case name, and the table that the statement shows it to belong to, if it does.
pub struct Sighting<'a> {
    pub column: &'a str,
    pub table: Option<&'a str>,
}

/// The lower-case table that each prefix stands for. It is empty where the statement does not follow the convention.
#[derive(Default)]
pub struct Prefixes(FxHashMap<String, String>);

impl Prefixes {
    pub fn of(sightings: &[Sighting], tables: &[&str]) -> Prefixes {
        let mut prefixes: Vec<&str> = sightings.iter().filter_map(|sighting| prefix_of(sighting.column)).collect();
        prefixes.sort_unstable_by_key(|prefix| (Reverse(prefix.len()), *prefix));
        prefixes.dedup();
        let mut found = Prefixes(match_prefixes(&prefixes, tables));
        // Of `web_sales` and `web_site`, `ws` may mean either, and still follows the convention.
        let mut plausible: Vec<&str> = prefixes.clone();
        plausible
            .retain(|prefix| tables.iter().any(|table| is_initials(prefix, table) || is_abbreviation(prefix, table)));
        for sighting in sightings {
            let is_contradicted =
                matches!((found.owner(sighting.column), sighting.table), (Some(a), Some(b)) if a != b);
            if is_contradicted && let Some(prefix) = prefix_of(sighting.column) {
                found.0.remove(prefix);
                plausible.retain(|other| *other != prefix);
            }
        }
        let conforms =
            |sighting: &&Sighting| prefix_of(sighting.column).is_some_and(|prefix| plausible.contains(&prefix));
        let conforming = sightings.iter().filter(conforms).count();
        let is_nearly_all = conforming * 100 >= sightings.len() * LEAST_PERCENT || conforming + 1 == sightings.len();
        let is_followed = found.0.len() > 1 && is_nearly_all;
        if is_followed { found } else { Prefixes::default() }
    }

    pub fn owner(&self, column: &str) -> Option<&str> {
        self.0.get(prefix_of(column)?).map(String::as_str)
    }
}

fn prefix_of(column: &str) -> Option<&str> {
    let (prefix, rest) = column.split_once('_')?;
    let is_short = (1..=LONGEST_PREFIX).contains(&prefix.len());
    (is_short && !NO_PREFIXES.contains(&prefix) && !KEY_WORDS.contains(&rest)).then_some(prefix)
}

/// Gives each table at most one prefix: first by initials, then by letters in order. `prefixes` has the longest first.
fn match_prefixes(prefixes: &[&str], tables: &[&str]) -> FxHashMap<String, String> {
    let mut matched: FxHashMap<String, String> = FxHashMap::default();
    let rounds: [fn(&str, &str) -> bool; 3] = [
        |prefix, table| prefix.len() > 1 && is_initials(prefix, table),
        |prefix, table| if prefix.len() > 1 { is_abbreviation(prefix, table) } else { is_initials(prefix, table) },
        is_abbreviation,
    ];
    for fits in rounds {
        for &prefix in prefixes {
            let is_free = |table: &str| matched.values().all(|taken| taken != table);
            let candidates: Vec<&str> =
                tables.iter().copied().filter(|table| fits(prefix, table) && is_free(table)).collect();
            // Of `part` and `partsupp`, `p` means the first.
            let plainest = candidates.iter().find(|table| candidates.iter().all(|other| other.starts_with(**table)));
            if let Some(table) = plainest {
                matched.entry(prefix.to_owned()).or_insert_with(|| (*table).to_owned());
            }
        }
    }
    matched
}

fn is_initials(prefix: &str, table: &str) -> bool {
    table.split('_').filter_map(|word| word.chars().next()).eq(prefix.chars())
}

/// A whole word is no abbreviation: `user_name` is found in many tables beside `users`.
fn is_abbreviation(prefix: &str, table: &str) -> bool {
    let is_the_name = table.strip_prefix(prefix).is_some_and(|rest| matches!(rest, "" | "s" | "es"));
    let is_first_word = prefix.len() > 3 && table.split('_').next() == Some(prefix);
    let mut letters = table.chars();
    !is_the_name
        && !is_first_word
        && table.chars().next() == prefix.chars().next()
        && prefix.chars().all(|wanted| letters.any(|letter| letter == wanted))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn owners(columns: &str, tables: &str) -> Vec<String> {
        let sighting = |written: &'static str| match written.split_once('.') {
            Some((table, column)) => Sighting { column, table: Some(table) },
            None => Sighting { column: written, table: None },
        };
        let sightings: Vec<Sighting> = columns.to_owned().leak().split(' ').map(sighting).collect();
        let prefixes = Prefixes::of(&sightings, &tables.split(' ').collect::<Vec<_>>());
        sightings.iter().map(|sighting| prefixes.owner(sighting.column).unwrap_or("?").to_owned()).collect()
    }

    #[test]
    fn longer_prefixes_choose_first() {
        assert_eq!(owners("i_name inv_count", "ingredient_list inventory"), ["ingredient_list", "inventory"]);
        assert_eq!(owners("b_title bs_floor", "book bookshelf"), ["book", "bookshelf"]);
    }

    #[test]
    fn words_and_key_names_are_no_prefixes() {
        assert_eq!(owners("user_name post_title", "users posts"), ["?", "?"]);
        assert_eq!(owners("u_id p_id", "users posts"), ["?", "?"]);
        assert_eq!(owners("is_paid u_name", "invoices users"), ["?", "?"]);
    }

    #[test]
    fn a_few_prefixes_among_plain_names_say_nothing() {
        assert_eq!(owners("u_name p_title age score", "users posts"), ["?", "?", "?", "?"]);
    }

    #[test]
    fn a_prefix_seen_on_another_table_is_not_believed() {
        assert_eq!(owners("posts.u_name u_age p_title", "users posts"), ["?", "?", "?"]);
    }
}
