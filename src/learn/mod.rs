//! The lessons. Each is a SQL file whose comments are its prose; all that it shows is computed when it is given.
//!
//! A comment that starts with `#` is a heading. One that starts with `@` says how to show the queries after it.

mod exhibit;

use anyhow::{Result, anyhow, bail};

use crate::render::{Block, Table, View};
use crate::report::{Job, Workspace};
use crate::source::closest;

macro_rules! lessons {
    ($($file:literal),* $(,)?) => {
        &[$(Lesson { file: $file, source: include_str!(concat!("../../queries/lessons/", $file, ".sql")) }),*]
    };
}

static LESSONS: &[Lesson] = lessons![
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
];

pub struct Lesson {
    /// Its number, a hyphen and its name.
    file: &'static str,
    pub source: &'static str,
}

pub fn find(wanted: &str) -> Result<&'static Lesson> {
    let is_it = |lesson: &&Lesson| {
        wanted.parse() == Ok(lesson.number())
            || [lesson.name(), lesson.file].iter().any(|name| name.eq_ignore_ascii_case(wanted))
    };
    match (LESSONS.iter().find(is_it), closest(wanted, LESSONS.iter().map(Lesson::name))) {
        (Some(lesson), _) => Ok(lesson),
        (None, Some(near)) => bail!("there is no lesson `{wanted}`; did you mean `{near}`?"),
        (None, None) => bail!("there is no lesson `{wanted}`; `explain learn` lists all {}", LESSONS.len()),
    }
}

pub fn contents() -> Vec<Block> {
    let row = |lesson: &Lesson| vec![lesson.number().to_string(), lesson.name().into(), lesson.title().into()];
    vec![
        Block::Table(Table::new(&["", "Name", "Lesson"], LESSONS.iter().map(row).collect())),
        Block::Paragraph("Each builds on those before it. Start with: explain learn 1".into()),
    ]
}

impl Lesson {
    fn number(&self) -> usize {
        self.file[..2].parse().expect("a lesson's file starts with its number")
    }

    fn name(&self) -> &'static str {
        &self.file[3..]
    }

    pub fn title(&self) -> &'static str {
        self.source.lines().next().unwrap_or_default().trim_start_matches("-- ")
    }

    pub fn blocks(&self, view: &View) -> Result<Vec<Block>> {
        let jobs = Workspace::default().jobs(self.file, self.source).into_iter().collect::<Result<Vec<Job>, _>>();
        let jobs = jobs.map_err(|problem| anyhow!("{:?}: {}", problem.span, problem.message))?;
        let lines: Vec<&str> = self.source.lines().collect();
        let mut blocks = vec![Block::Title(format!("Lesson {}: {}", self.number(), self.title()))];
        let mut prose = Vec::new();
        for (at, line) in lines.iter().enumerate().skip(1) {
            let comment = line.strip_prefix("-- ").unwrap_or_default();
            if let Some(heading) = comment.strip_prefix("# ") {
                blocks.push(Block::Heading(heading.into()));
            } else if let Some(directive) = comment.strip_prefix('@') {
                let end = at + lines[at..].iter().take_while(|line| !line.is_empty()).count();
                let follows = |job: &&Job| (at..=end).contains(&(job.query.tokens.span.line() as usize));
                let last = jobs.last().expect("a lesson has a query");
                blocks.extend(exhibit::blocks(
                    directive,
                    &jobs.iter().filter(follows).collect::<Vec<_>>(),
                    last,
                    view,
                )?);
            } else if !comment.is_empty() {
                prose.push(comment);
            } else if !prose.is_empty() {
                blocks.push(Block::Paragraph(std::mem::take(&mut prose).join(" ")));
            }
        }
        blocks.push(Block::Paragraph(prose.join(" ")));
        let next = LESSONS.get(self.number()).map(|next| format!("\nexplain learn {}", next.number()));
        let commands = format!("explain learn {} --source > lesson.sql\nexplain lesson.sql", self.number());
        blocks.push(Block::Paragraph(format!(
            "To edit this lesson and run it{}:",
            if next.is_some() { ", and then go on" } else { "" }
        )));
        blocks.push(Block::Code(
            commands + if self.source.contains("INSERT") { " --rows" } else { "" } + &next.unwrap_or_default(),
        ));
        Ok(blocks)
    }
}
