//! A lesson's file, read into its parts.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::course::Source;
use super::directive::{Directive, Kind};
use crate::planner::{Definition, Job, Workspace};
use crate::source::{Diagnostic, Role, SourceFile};

/// It ends every lesson unseen, so that there is always a query that knows all the tables.
const LAST_QUERY: &str = "\n;SELECT 1";

pub struct Lesson {
    pub source: Source,
    pub parts: Vec<Part>,
    /// The lines that make and fill the tables, each with its number.
    set_up: Vec<(u32, String)>,
    /// The queries in the order of the file, and then `LAST_QUERY`.
    jobs: Vec<Job>,
}

pub enum Part {
    Heading(String),
    Paragraph(String),
    Bullets(Vec<String>),
    /// With the indexes of its queries.
    Directive(Directive, Vec<usize>),
}

fn lines_of(job: &Job) -> RangeInclusive<u32> {
    let span = &job.query.tokens.span;
    span.line()..=span.last_line()
}

impl Lesson {
    /// What cannot be read is added to `problems`, and the rest stands.
    pub fn read(source: Source, workspace: &Workspace, problems: &mut Vec<Diagnostic>) -> Lesson {
        let known_problems = problems.len();
        let mut jobs = Vec::new();
        for job in workspace.jobs(&source.name, &format!("{}{LAST_QUERY}", source.text)) {
            match job {
                Ok(job) => jobs.push(job),
                Err(problem) => problems.push(problem),
            }
        }
        // A view's query is part of the set-up.
        if let Some(definitions) = jobs.last().map(|last| last.definitions.clone()) {
            let defines = |job: &Job, one: &Definition| matches!(one, Definition::Query { query, .. } if Arc::ptr_eq(query, &job.query));
            jobs.retain(|job| !definitions.iter().any(|one| defines(job, one)));
        }
        let mut lesson = Lesson { source, parts: Vec::new(), set_up: Vec::new(), jobs };
        let has_unread_sql = problems.len() > known_problems;
        lesson.read_lines(problems);
        for part in &lesson.parts {
            if let Part::Directive(directive, queries) = part
                && directive.takes_queries()
                && queries.is_empty()
                && !has_unread_sql
            {
                problems.push(Diagnostic::error(directive.span.clone(), "no query follows this directive"));
            }
        }
        lesson
    }

    fn read_lines(&mut self, problems: &mut Vec<Diagnostic>) {
        let file = Arc::new(SourceFile::new(&self.source.name, self.source.text.to_string(), Role::Queries));
        let mut next_job = 0;
        let mut offset = 0;
        // Whether the last part may still grow: a blank line ends a paragraph, and a directive's queries.
        let mut is_open = false;
        for (line, number) in file.text.split_inclusive('\n').zip(1..) {
            let span = file.span(offset..offset + line.trim_end().len());
            offset += line.len();
            let is_in_query = next_job > 0 && lines_of(&self.jobs[next_job - 1]).contains(&number);
            let first_starting = next_job;
            while self.jobs.get(next_job).is_some_and(|job| *lines_of(job).start() <= number) {
                next_job += 1;
            }
            let comment = line.strip_prefix("--").map(str::trim);
            if next_job > first_starting {
                match self.parts.last_mut() {
                    Some(Part::Directive(own, queries)) if own.takes_queries() && (is_open || queries.is_empty()) => {
                        queries.extend(first_starting..next_job);
                    }
                    _ => self.parts.push(Part::Directive(Directive::usual(span), (first_starting..next_job).collect())),
                }
                is_open = true;
            } else if is_in_query || number == 1 && self.source.title().is_some() {
                continue;
            } else if let Some(text) = comment.and_then(|comment| comment.strip_prefix('@')) {
                match Directive::parse(text, span) {
                    Ok(directive) => self.parts.push(Part::Directive(directive, Vec::new())),
                    Err(problem) => problems.push(problem),
                }
                is_open = true;
            } else if let Some(comment) = comment.filter(|comment| !comment.is_empty()) {
                self.add_prose(&comment.split_whitespace().collect::<Vec<_>>().join(" "), is_open);
                is_open = true;
            } else {
                if comment.is_none() && !matches!(line.trim(), "" | ";") {
                    self.set_up.push((number, line.trim_end().to_owned()));
                }
                is_open = false;
            }
        }
    }

    fn add_prose(&mut self, comment: &str, continues: bool) {
        let last = if continues { self.parts.last_mut() } else { None };
        match (comment.strip_prefix("# "), comment.strip_prefix("- "), last) {
            (Some(heading), ..) => self.parts.push(Part::Heading(heading.into())),
            (_, Some(item), Some(Part::Bullets(items))) => items.push(item.into()),
            (_, Some(item), _) => self.parts.push(Part::Bullets(vec![item.into()])),
            (_, _, Some(Part::Paragraph(text))) => text.extend([" ", comment]),
            (_, _, Some(Part::Bullets(items))) => {
                items.last_mut().into_iter().for_each(|item| item.extend([" ", comment]))
            }
            _ => self.parts.push(Part::Paragraph(comment.into())),
        }
    }

    pub fn title(&self) -> String {
        let title = self.source.title().unwrap_or(&self.source.name);
        self.source.number.map_or(title.into(), |number| format!("Lesson {number}: {title}"))
    }

    pub fn job(&self, index: usize) -> &Job {
        &self.jobs[index]
    }

    /// The first query after a directive, which knows the tables as they are there.
    pub fn job_after(&self, directive: &Directive) -> Option<&Job> {
        self.jobs.iter().find(|job| *lines_of(job).start() > directive.span.line())
    }

    /// The statements that make and fill the tables before a directive.
    pub fn set_up_before(&self, directive: &Directive) -> impl Iterator<Item = &str> {
        let line = directive.span.line();
        self.set_up.iter().take_while(move |(number, _)| *number < line).map(|(_, text)| text.as_str())
    }

    pub fn directives(&self, kind: Kind) -> impl Iterator<Item = (&Directive, &[usize])> {
        self.parts.iter().filter_map(move |part| match part {
            Part::Directive(directive, queries) if directive.kind == kind => Some((directive, queries.as_slice())),
            _ => None,
        })
    }
}
