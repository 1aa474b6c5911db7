//! A lesson as a document, and its exercise as a file to edit.

use anyhow::{Result, bail};

use super::directive::Kind;
use super::exhibit::Setting;
use super::lesson::{Lesson, Part};
use crate::draw::wrap;
use crate::render::Block;
use crate::source::Diagnostic;

const COMMENT_WIDTH: usize = 77;

#[derive(Clone, Copy, PartialEq)]
pub enum Solutions {
    Given,
    Withheld,
}

impl Lesson {
    /// What cannot be shown is added to `problems`, and the rest stands.
    pub fn blocks(&self, setting: &Setting, solutions: Solutions, problems: &mut Vec<Diagnostic>) -> Vec<Block> {
        let mut blocks = vec![Block::Title(self.title())];
        let is_solution = |part: &Part| matches!(part, Part::Directive(own, _) if own.kind == Kind::Solution);
        // A solution runs to the next heading.
        for run in self.parts.chunk_by(|_, next| !is_solution(next) && !matches!(next, Part::Heading(_))) {
            if is_solution(&run[0]) && solutions == Solutions::Withheld {
                continue;
            }
            let body: Vec<Block> = run.iter().flat_map(|part| self.part(part, setting, problems)).collect();
            if is_solution(&run[0]) {
                blocks.push(Block::Spoiler { heading: "Solution".into(), body });
            } else {
                blocks.extend(body);
            }
        }
        blocks.extend(self.next_commands(solutions));
        blocks
    }

    fn part(&self, part: &Part, setting: &Setting, problems: &mut Vec<Diagnostic>) -> Vec<Block> {
        match part {
            Part::Heading(heading) => vec![Block::Heading(heading.clone())],
            Part::Paragraph(text) => vec![Block::Paragraph(text.clone())],
            Part::Bullets(items) => vec![Block::Bullets(items.clone())],
            Part::Directive(directive, queries) => {
                setting.exhibit(self, directive, queries).unwrap_or_else(|problem| {
                    let gap = Block::Paragraph(format!("(This cannot be shown: {}.)", problem.message));
                    problems.push(problem);
                    vec![gap]
                })
            }
        }
    }

    fn next_commands(&self, solutions: Solutions) -> Option<Block> {
        let name = self
            .source
            .number
            .map_or_else(|| shell_words::quote(&self.source.name).into(), |number| number.to_string());
        let has = |kind| self.directives(kind).next().is_some();
        let mut commands = Vec::new();
        if has(Kind::Exercise) {
            commands
                .push((format!("explain learn {name} --exercise -o try.sql"), "writes the exercise, to edit".into()));
            commands.push(("explain learn try.sql".into(), "runs it".into()));
        }
        if has(Kind::Solution) && solutions == Solutions::Withheld {
            commands.push((format!("explain learn {name} --solutions"), "adds the solution".into()));
        }
        if has(Kind::Quiz) {
            commands.push((format!("explain learn {name} --quiz"), "asks what you have learnt".into()));
        }
        if let Some(next) = self.source.next_number() {
            commands.push((format!("explain learn {next}"), "goes on".into()));
        }
        Some(Block::section("Next", vec![Block::list(commands)?]))
    }

    /// The exercises as a lesson of their own: the tables, the tasks, and the queries to start from.
    pub fn exercise(&self) -> Result<String> {
        let mut text = format!("-- {} (exercise)\n", self.title());
        let mut set_up_lines = 0;
        let mut task = String::new();
        let mut is_in_solution = false;
        let mut has_exercise = false;
        for part in &self.parts {
            match part {
                Part::Heading(_) => {
                    task.clear();
                    is_in_solution = false;
                }
                Part::Directive(directive, _) if directive.kind == Kind::Solution => is_in_solution = true,
                _ if is_in_solution => {}
                Part::Paragraph(paragraph) => task += &comment(paragraph),
                Part::Bullets(items) => task.extend(items.iter().map(|item| comment(&format!("- {item}")))),
                Part::Directive(directive, queries) if directive.kind == Kind::Exercise => {
                    text.push('\n');
                    for line in self.set_up_before(directive).skip(set_up_lines) {
                        text.extend([line, "\n"]);
                        set_up_lines += 1;
                    }
                    text += &format!("\n{}-- @{}\n", std::mem::take(&mut task), directive.to_run().unwrap_or_default());
                    text.extend(queries.iter().flat_map(|&at| [self.job(at).query.tokens.span.text(), ";\n"]));
                    has_exercise = true;
                }
                Part::Directive(..) => task.clear(),
            }
        }
        if !has_exercise {
            bail!("{} has no @exercise", self.source.name);
        }
        Ok(text)
    }
}

fn comment(paragraph: &str) -> String {
    wrap(paragraph, COMMENT_WIDTH).map(|line| format!("-- {line}\n")).chain(["\n".into()]).collect()
}
