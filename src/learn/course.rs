//! The lessons that come with the program.

use std::borrow::Cow;

use anyhow::anyhow;

use crate::render::{Block, Table};
use crate::source::closest;

macro_rules! lessons {
    ($($file:literal),* $(,)?) => {
        &[$(($file, include_str!(concat!("../../queries/lessons/", $file, ".sql")))),*]
    };
}

/// Each file's name, which is its number, a hyphen and the lesson's name, and its text.
static LESSONS: &[(&str, &str)] = lessons![
    "01-predicates",
    "02-inner-join",
    "03-inference",
    "04-on-and-where",
    "05-outer-to-inner",
    "06-full-joins",
    "07-barriers",
    "08-semi-joins",
    "09-not-in",
    "10-mark-joins",
    "11-count-bug",
    "12-storage",
    "13-engines",
    "14-inner-to-semi",
];

/// A lesson before it is read.
pub struct Source {
    /// The file that errors cite.
    pub name: String,
    pub text: Cow<'static, str>,
    /// Its place in our own course. A teacher's lesson has none.
    pub number: Option<usize>,
}

impl Source {
    /// The first line, if that is a comment and no directive.
    pub fn title(&self) -> Option<&str> {
        let comment = self.text.lines().next()?.strip_prefix("--")?.trim();
        (!comment.is_empty() && !comment.starts_with('@')).then(|| comment.trim_start_matches("# "))
    }

    /// The lesson that follows it in our course.
    pub fn next_number(&self) -> Option<usize> {
        self.number.filter(|&number| number < LESSONS.len()).map(|number| number + 1)
    }
}

fn name_of(file: &str) -> &str {
    file.split_once('-').map_or(file, |(_, name)| name)
}

pub fn built_in() -> impl Iterator<Item = Source> {
    let source = |(&(file, text), number): (&(&str, &'static str), usize)| Source {
        name: file.into(),
        text: text.into(),
        number: Some(number),
    };
    LESSONS.iter().zip(1..).map(source)
}

/// By its number or its name.
pub fn find(wanted: &str) -> Option<Source> {
    built_in().find(|source| {
        let is_named = [name_of(&source.name), &source.name].iter().any(|name| name.eq_ignore_ascii_case(wanted));
        is_named || wanted.parse().ok() == source.number
    })
}

pub fn no_such_lesson(wanted: &str) -> anyhow::Error {
    match closest(wanted, LESSONS.iter().map(|(file, _)| name_of(file))) {
        Some(near) => anyhow!("there is no lesson or file `{wanted}`; did you mean `{near}`?"),
        None => anyhow!("there is no lesson or file `{wanted}`; `explain learn` lists all {}", LESSONS.len()),
    }
}

pub fn contents() -> Vec<Block> {
    let row = |(source, number): (Source, usize)| {
        vec![number.to_string(), name_of(&source.name).into(), source.title().unwrap_or_default().into()]
    };
    let commands = [
        ("explain learn 1", "the first lesson; each builds on those before it"),
        ("explain learn 1 --quiz", "its questions"),
        ("explain learn all --format html", "the whole course as one page"),
        ("explain learn FILE", "a lesson of your own"),
    ];
    vec![
        Block::Table(Table::new(&["", "Name", "Lesson"], built_in().zip(1..).map(row).collect())),
        Block::List(commands.map(|(command, what)| (command.into(), what.into())).into()),
    ]
}
