//! Which declaration a name means, when several could be meant.

use rpds::HashTrieMapSync;

use super::Name;

/// Where each engine looks for a name that has no qualifier.
const DEFAULT_SCHEMAS: [&str; 4] = ["public", "dbo", "main", "default"];

/// Lists by lower-case name. A clone shares its entries with the original, so each query of a script can keep the
/// catalog as it stood.
#[derive(Clone, Debug)]
pub(super) struct ByName<T>(HashTrieMapSync<String, Vec<T>>);

impl<T> Default for ByName<T> {
    fn default() -> Self {
        Self(HashTrieMapSync::new_sync())
    }
}

impl<T: Clone> ByName<T> {
    pub fn get(&self, key: &str) -> &[T] {
        self.0.get(key).map_or(&[], Vec::as_slice)
    }

    /// Those filed under the last name of `path`.
    pub fn at(&self, path: &[Name]) -> &[T] {
        path.last().map_or(&[], |name| self.get(&name.key()))
    }

    pub fn change_at(&mut self, path: &[Name], change: impl FnOnce(&mut Vec<T>)) {
        let Some(key) = path.last().map(Name::key) else { return };
        let mut list = self.get(&key).to_vec();
        change(&mut list);
        if list.is_empty() {
            self.0.remove_mut(&key);
        } else {
            self.0.insert_mut(key, list);
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &T> {
        self.0.values().flatten()
    }
}

/// Whether two names that are equal but for case are also equal where quotes keep case.
pub(super) fn is_spelled_alike(a: &Name, b: &Name) -> bool {
    let is_folded = |name: &Name| name.as_str() == name.key() || name.as_str() == name.as_str().to_uppercase();
    match (a.quoted, b.quoted) {
        (false, false) => true,
        (true, true) => a.as_str() == b.as_str(),
        (true, false) => is_folded(a),
        (false, true) => is_folded(b),
    }
}

/// How well `declared` answers to `written`, given that they are equal but for case. More is better.
fn likeness(written: &Name, declared: &Name) -> u8 {
    let is_lower_case = |name: &Name| !name.quoted || name.as_str() == name.key();
    if !is_spelled_alike(written, declared) {
        0
    } else if written.quoted == declared.quoted {
        3
    } else if is_lower_case(written) && is_lower_case(declared) {
        2
    } else {
        1
    }
}

pub(super) fn position_of<'a>(written: &Name, declared: impl Iterator<Item = &'a Name>) -> Option<usize> {
    let candidates = declared.enumerate().filter(|(_, name)| name.is(written.as_str()));
    candidates.min_by_key(|(_, name)| u8::MAX - likeness(written, name)).map(|(position, _)| position)
}

pub(super) fn is_default_schema(schema: &Name) -> bool {
    DEFAULT_SCHEMAS.iter().any(|default| schema.is(default))
}

fn without_default_schema(path: &[Name]) -> &[Name] {
    match path {
        [schema, _] if is_default_schema(schema) => &path[1..],
        _ => path,
    }
}

/// Whether the two surely name one object, as `public.orders` and `orders` do.
pub(super) fn is_same_path(a: &[Name], b: &[Name]) -> bool {
    is_same_path_in_any_case(a, b) && a.iter().rev().zip(b.iter().rev()).all(|(a, b)| likeness(a, b) >= 2)
}

pub(super) fn is_same_path_in_any_case(a: &[Name], b: &[Name]) -> bool {
    without_default_schema(a).len() == without_default_schema(b).len() && may_be_same_path(a, b)
}

/// `shop.orders` may be `orders` and the other way round, but not `archive.orders`.
pub(super) fn may_be_same_path(a: &[Name], b: &[Name]) -> bool {
    a.iter().rev().zip(b.iter().rev()).all(|(a, b)| a.is(b.as_str()))
}

/// The candidates that `written` means best, in their own order. More than one is left when it does not say.
pub(super) fn best_matches<'a, T>(
    written: &[Name],
    search_path: &[Name],
    candidates: &'a [T],
    path_of: impl Fn(&T) -> &[Name],
) -> Vec<&'a T> {
    let rank = |candidate: &T| {
        let declared = path_of(candidate);
        let spelling = written.iter().rev().zip(declared.iter().rev()).map(|(a, b)| likeness(a, b)).min();
        let place_in_search_path = match (written, declared) {
            ([_], [.., schema, _]) => search_path.iter().rev().position(|searched| searched.is(schema.as_str())),
            _ => None,
        };
        let in_default_schema = matches!(declared, [.., schema, _] if is_default_schema(schema));
        let is_spelled_alike = spelling > Some(0);
        (is_spelled_alike, place_in_search_path, declared.len() == written.len(), in_default_schema, spelling)
    };
    let possible = || candidates.iter().filter(|candidate| may_be_same_path(written, path_of(candidate)));
    let best = possible().map(&rank).max();
    possible().filter(|candidate| Some(rank(candidate)) == best).collect()
}
