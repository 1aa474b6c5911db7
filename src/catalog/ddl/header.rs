//! The first words of a statement, which say what kind of object it is about.

use super::cursor::Cursor;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Object {
    Table,
    View,
    Index,
    /// A function, or DuckDB's macro.
    Function,
    Aggregate,
    /// A type or a domain.
    Type,
    /// A schema or a database.
    Schema,
    /// Something that holds nothing that a plan needs.
    Other,
}

#[rustfmt::skip]
const OBJECTS: [(&str, Object); 24] = [
    // BigQuery's table functions, before either word alone.
    ("table function", Object::Function), ("aggregate function", Object::Function),
    ("table", Object::Table), ("tables", Object::Table), ("view", Object::View), ("index", Object::Index),
    ("function", Object::Function), ("macro", Object::Function), ("aggregate", Object::Aggregate),
    ("type", Object::Type), ("domain", Object::Type), ("schema", Object::Schema), ("database", Object::Schema),
    ("procedure", Object::Other), ("proc", Object::Other), ("trigger", Object::Other), ("publication", Object::Other),
    ("policy", Object::Other), ("stream", Object::Other), ("task", Object::Other), ("rule", Object::Other),
    ("extension", Object::Other), ("event", Object::Other), ("cast", Object::Other),
];

#[derive(Clone, Copy)]
pub struct Header<'a> {
    /// The words between the verb and the object's kind, such as `OR REPLACE TEMPORARY`, with the kind itself.
    pub modifiers: Cursor<'a>,
    pub object: Object,
    pub if_not_exists: bool,
    /// From the object's name on.
    pub rest: Cursor<'a>,
}

impl<'a> Header<'a> {
    /// Reads the words after CREATE, ALTER or DROP.
    pub fn read(words: Cursor<'a>) -> Header<'a> {
        for place in words.places().take_while(|place| !place.at_group() || words.starts("definer")) {
            let mut rest = place;
            let Some(&(_, object)) = OBJECTS.iter().find(|(phrase, _)| rest.eat(phrase)) else { continue };
            let modifiers = words.until(rest);
            rest.eat("concurrently");
            rest.eat("if exists");
            let if_not_exists = rest.eat("if not exists");
            return Header { modifiers, object, if_not_exists, rest };
        }
        Header { modifiers: words, object: Object::Other, if_not_exists: false, rest: Cursor(&[]) }
    }
}
