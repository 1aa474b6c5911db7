//! `explain learn`.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use clap::Args;

use super::args::OutputArgs;
use super::console::Console;
use super::teach::{show, view};
use crate::learn::{self, Lesson, Question, Round, Setting, Solutions, Source};
use crate::planner::Workspace;
use crate::project::{Input, Overrides, Problem, Project};
use crate::render::{Block, Format, View};
use crate::source::{Dialect, ReadOptions};
use crate::storage::Data;

#[derive(Args)]
pub struct LearnArgs {
    /// Its name or number, all for the whole course, or a file or folder of your own lessons
    #[arg(value_name = "LESSON")]
    lesson: Option<PathBuf>,
    /// Ask where conditions end up and what joins become; with no terminal, print the questions and a key
    #[arg(long, group = "part")]
    quiz: bool,
    /// Give the solutions of the exercises too
    #[arg(long, group = "part")]
    solutions: bool,
    /// Print the lesson's exercise as a file to edit, and to run with explain learn
    #[arg(long, group = "part", requires = "lesson", conflicts_with = "format")]
    exercise: bool,
    /// Print the whole lesson as a SQL file
    #[arg(long, group = "part", requires = "lesson", conflicts_with = "format")]
    source: bool,
    /// The dialect of your own lessons [default: detected]
    #[arg(long, value_name = "NAME", ignore_case = true)]
    dialect: Option<Dialect>,
    /// Files of data for your own lessons; may repeat
    #[arg(long, value_name = "PATH")]
    data: Vec<PathBuf>,
    #[command(flatten)]
    pub output: OutputArgs,
}

pub fn run(args: &LearnArgs, console: &mut Console) -> Result<(), Problem> {
    let view = view(&args.output, console)?;
    if args.lesson.is_none() && !args.quiz && !args.solutions && view.format == Format::Text {
        show(&view, "Lessons", &learn::contents(), console);
        return Ok(());
    }
    let data = Data::open(&args.data)?;
    let mut sources = sources(args.lesson.as_deref(), &data, console)?;
    if (args.source || args.exercise) && sources.len() > 1 {
        return Err(anyhow!("--source and --exercise take one lesson, and this is {}", sources.len()).into());
    }
    if args.source {
        console.print(&sources.pop().map(|source| source.text).unwrap_or_default());
        return Ok(());
    }

    let options = ReadOptions { dialect: args.dialect, ..ReadOptions::default() };
    let workspace = Workspace { options, ..Workspace::default() };
    let mut problems = Vec::new();
    let lessons: Vec<Lesson> =
        sources.into_iter().map(|source| Lesson::read(source, &workspace, &mut problems)).collect();
    let title = if let [only] = lessons.as_slice() { only.title() } else { "The course".into() };
    let setting = Setting { view: &view, data: &data, has_data: !args.data.is_empty() };
    let mut outcome = Ok(());
    if args.exercise {
        outcome = lessons.iter().try_for_each(|lesson| lesson.exercise().map(|text| console.print(&text)));
    } else if args.quiz {
        let quizzes = lessons.iter().map(|lesson| (lesson.title(), lesson.quiz(&setting, &mut problems)));
        let quizzes: Vec<_> = quizzes.filter(|(_, rounds)| !rounds.is_empty()).collect();
        let is_attended = io::stdin().is_terminal() && io::stdout().is_terminal() && args.output.file.is_none();
        if quizzes.is_empty() {
            outcome =
                Err(anyhow!("there is nothing to ask: no traced query has a filter, an outer join or a subquery"));
        } else if is_attended && view.format == Format::Text {
            outcome = ask(quizzes, &view, console);
        } else {
            show(&view, &title, &learn::sheet(quizzes), console);
        }
    } else {
        let solutions = if args.solutions { Solutions::Given } else { Solutions::Withheld };
        let blocks: Vec<Block> =
            lessons.iter().flat_map(|lesson| lesson.blocks(&setting, solutions, &mut problems)).collect();
        show(&view, &title, &blocks, console);
    }
    // A fault in an INSERT is met by every query that reads it.
    let mut told = Vec::new();
    for problem in problems {
        let identity = (problem.span.file.name.clone(), problem.span.range(), problem.message.clone());
        if !told.contains(&identity) {
            told.push(identity);
            console.report(problem.into());
        }
    }
    Ok(outcome?)
}

fn sources(wanted: Option<&Path>, data: &Data, console: &mut Console) -> Result<Vec<Source>, Problem> {
    let name = wanted.map_or("all".into(), Path::to_string_lossy);
    let project = Project::open(&Overrides { isolated: true, ..Overrides::default() })?;
    let mut inputs = Vec::new();
    let mut found = Vec::new();
    match (learn::find(&name), wanted) {
        (Some(source), _) => found.push(source),
        _ if name.eq_ignore_ascii_case("all") => found.extend(learn::built_in()),
        (None, Some(path)) if path.exists() => inputs = project.inputs_at(path)?,
        _ => return Err(learn::no_such_lesson(&name).into()),
    }
    console.protect_inputs(&project, &inputs, data)?;
    for input in &inputs {
        let Input::File(path) = input else { continue };
        match project.read(path) {
            Ok(text) if text.trim().is_empty() => console.report(anyhow!("{} is empty", input.name()).into()),
            Ok(text) => found.push(Source { name: input.name(), text: text.into(), number: None }),
            Err(error) => console.report(error.into()),
        }
    }
    Ok(found)
}

enum Reply {
    Right,
    Wrong,
    Skipped,
    Quit,
}

fn ask(quizzes: Vec<(String, Vec<Round>)>, view: &View, console: &mut Console) -> anyhow::Result<()> {
    let say = |console: &mut Console, blocks: &[Block]| console.print(&(view.lay_out(blocks) + "\n"));
    let mut asked = 0;
    let mut right = 0;
    'quiz: for (title, rounds) in quizzes {
        say(console, &[Block::Title(title)]);
        for round in rounds {
            say(console, &round.setting);
            for question in round.questions {
                say(console, &[question.block(asked + 1)]);
                let heading = match reply(&question, console)? {
                    Reply::Quit => break 'quiz,
                    Reply::Right => {
                        right += 1;
                        format!("Right. The answer is {}", question.answer())
                    }
                    Reply::Wrong => format!("No. The answer is {}", question.answer()),
                    Reply::Skipped => format!("The answer is {}", question.answer()),
                };
                asked += 1;
                console.print("\n");
                say(console, &[Block::section(heading, question.grounds)]);
            }
            say(console, &round.ending);
        }
    }
    console.say(&format!("{right} of {asked} right."));
    Ok(())
}

fn reply(question: &Question, console: &mut Console) -> anyhow::Result<Reply> {
    loop {
        console.print_aside(&format!("Your answer (a to {}; Enter shows it, quit ends): ", question.last_letter()));
        let mut line = String::new();
        if io::stdin().read_line(&mut line).context("cannot read your answer")? == 0 {
            console.print("\n");
            return Ok(Reply::Quit);
        }
        match (question.accepts(&line), line.trim()) {
            (Some(true), _) => return Ok(Reply::Right),
            (Some(false), _) => return Ok(Reply::Wrong),
            (None, "") => return Ok(Reply::Skipped),
            (None, "q" | "quit" | "exit") => return Ok(Reply::Quit),
            (None, _) => {}
        }
    }
}
