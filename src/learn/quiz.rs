//! Questions on a lesson's queries. Their answers are read from the trace, so they cannot drift from it.

use super::directive::{Directive, Flag, Kind};
use super::exhibit::Setting;
use super::lesson::Lesson;
use crate::optimize::{Outcome, Place, Step, subquery_number};
use crate::plan::{Clause, Join, JoinKind, JoinSource, Plan, Subquery, and_list};
use crate::render::{Block, Reveal, numbered_query};
use crate::report::Report;
use crate::source::Diagnostic;

/// Each gets a letter, and the other options need some too.
const MOST_TABLES: usize = 20;

/// The questions on one query.
pub struct Round {
    /// The query, after the tables if they are not those of the round before.
    pub setting: Vec<Block>,
    pub questions: Vec<Question>,
    /// The last plan and the rows, for when all the questions are answered.
    pub ending: Vec<Block>,
}

pub struct Question {
    text: String,
    options: Vec<String>,
    /// The positions of the options that hold. A condition can end in several places.
    right: Vec<usize>,
    /// The answer in the trace's own words.
    verdict: String,
    /// The step that does it, or the note on why none does.
    pub grounds: Vec<Block>,
}

fn letter(position: usize) -> char {
    char::from(b'a' + position as u8)
}

impl Question {
    pub fn block(&self, number: usize) -> Block {
        let options = self.options.iter().enumerate().map(|(at, option)| (format!("{})", letter(at)), option.clone()));
        Block::section(format!("{number}. {}", self.text), vec![Block::List(options.collect())])
    }

    pub fn last_letter(&self) -> char {
        letter(self.options.len() - 1)
    }

    /// `None` if the reply names no option.
    pub fn accepts(&self, reply: &str) -> Option<bool> {
        let reply = reply.trim().trim_end_matches([')', '.']).to_lowercase();
        let chosen = (0..self.options.len()).find(|&at| reply == letter(at).to_string())?;
        Some(self.right.contains(&chosen))
    }

    /// "b", or "a or c".
    fn letters(&self) -> String {
        self.right.iter().map(|&at| letter(at).to_string()).collect::<Vec<_>>().join(" or ")
    }

    pub fn answer(&self) -> String {
        format!("{}: {}.", self.letters(), self.verdict)
    }
}

impl Lesson {
    /// The rounds on its `@quiz` queries, or if it has none, on those that it traces.
    pub fn quiz(&self, setting: &Setting, problems: &mut Vec<Diagnostic>) -> Vec<Round> {
        let mut asked: Vec<(&Directive, &[usize])> = self.directives(Kind::Quiz).collect();
        if asked.is_empty() {
            asked.extend([Kind::Trace, Kind::Steps, Kind::Summary].into_iter().flat_map(|kind| self.directives(kind)));
            asked.sort_by_key(|(directive, _)| directive.span.line());
        }
        let mut rounds = Vec::new();
        let mut shown_set_up = 0;
        for (directive, queries) in asked {
            for &at in queries {
                let report = match setting.report(self.job(at), directive, true) {
                    Ok(report) => report,
                    Err(problem) => {
                        problems.push(problem);
                        continue;
                    }
                };
                let reveal = Reveal::new(&report, setting.view);
                let questions = questions(&report, &reveal, directive);
                if questions.is_empty() {
                    continue;
                }
                let set_up: Vec<&str> = self.set_up_before(directive).skip(shown_set_up).collect();
                shown_set_up += set_up.len();
                let mut blocks = Vec::from_iter((!set_up.is_empty()).then(|| Block::Code(set_up.join("\n"))));
                if directive.engine != crate::engine::Engine::Default {
                    blocks.push(Block::Paragraph(format!("Under the profile {}:", directive.engine.profile().name)));
                }
                blocks.push(numbered_query(&report));
                rounds.push(Round { setting: blocks, questions, ending: reveal.ending() });
            }
        }
        rounds
    }
}

/// The questions of each quiz under its title, and then the key.
pub fn sheet(quizzes: Vec<(String, Vec<Round>)>) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut letters = Vec::new();
    let mut key = Vec::new();
    for (title, rounds) in quizzes {
        blocks.push(Block::Title(title));
        for Round { setting, questions, mut ending } in rounds {
            blocks.extend(setting);
            let last = letters.len() + questions.len();
            for question in questions {
                let number = letters.len() + 1;
                blocks.push(question.block(number));
                letters.push(format!("{number}\u{a0}{}", question.letters()));
                let heading = format!("{number}. {}", question.answer());
                let mut body = question.grounds;
                if number == last {
                    body.append(&mut ending);
                }
                key.push(Block::Spoiler { heading, body });
            }
        }
    }
    blocks.extend([Block::Title("Answer key".into()), Block::Paragraph(letters.join(", "))]);
    blocks.extend(key);
    blocks
}

fn questions(report: &Report, reveal: &Reveal, directive: &Directive) -> Vec<Question> {
    let first = &report.trace.query.plan;
    let mut found = Vec::new();
    let mut subqueries: Vec<&Subquery> = first.nodes().flat_map(Plan::subqueries).map(|own| &**own).collect();
    subqueries.sort_by_key(|subquery| subquery.number);
    subqueries.dedup_by_key(|subquery| subquery.number);
    found.extend(subqueries.iter().map(|subquery| about_subquery(report, reveal, subquery)));

    let is_asked = |join: &Join| {
        join.source == JoinSource::Written && (join.kind != JoinKind::Inner || directive.has(Flag::Joins))
    };
    let joins = first.nodes().filter(|node| node.as_join().is_some_and(is_asked));
    found.extend(joins.filter_map(|join| about_join(report, reveal, join)));
    found.extend(report.trace.outcomes.iter().filter_map(|outcome| about_condition(report, reveal, outcome)));
    found
}

/// What a join can be in the last plan.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Join(JoinKind),
    NullAwareAnti,
    NoJoin,
}

impl Form {
    fn of(join: &Join) -> Self {
        if join.kind == JoinKind::Anti && !join.null_aware.is_empty() {
            Self::NullAwareAnti
        } else {
            Self::Join(join.kind)
        }
    }

    fn words(self) -> String {
        match self {
            Self::Join(kind @ (JoinKind::Inner | JoinKind::Anti)) => format!("an {} join", kind.name()),
            Self::Join(kind) => format!("a {} join", kind.name()),
            Self::NullAwareAnti => "a null-aware anti join".into(),
            Self::NoJoin => "no join at all".into(),
        }
    }
}

/// `usual` are the forms that are always offered.
fn about_form(text: String, usual: &[Form], mut found: Vec<Form>, grounds: Vec<Block>) -> Question {
    if found.is_empty() {
        found.push(Form::NoJoin);
    }
    let mut forms = usual.to_vec();
    for form in &found {
        if !forms.contains(form) {
            forms.insert(forms.len() - 1, *form);
        }
    }
    let right: Vec<usize> = (0..forms.len()).filter(|&at| found.contains(&forms[at])).collect();
    let verdict = and_list(right.iter().map(|&at| forms[at].words()));
    Question { text, options: forms.iter().map(|form| form.words()).collect(), right, verdict, grounds }
}

/// The indexes of the steps after which `forms` gives another answer.
fn steps_that_change(report: &Report, forms: &impl Fn(&Plan) -> Vec<Form>) -> Vec<usize> {
    let changes = |step: &Step| forms(&step.before) != forms(&step.firing.plan);
    (0..report.trace.steps.len()).filter(|&at| changes(&report.trace.steps[at])).collect()
}

fn about_subquery(report: &Report, reveal: &Reveal, subquery: &Subquery) -> Question {
    use JoinKind::*;
    let forms = |plan: &Plan| -> Vec<Form> {
        let joins = plan.nodes().filter(|node| subquery_number(node) == Some(subquery.number));
        joins.filter_map(Plan::as_join).map(Form::of).collect()
    };
    let usual = [
        Form::Join(Semi),
        Form::Join(Anti),
        Form::NullAwareAnti,
        Form::Join(Mark),
        Form::Join(Left),
        Form::Join(Single),
        Form::Join(Inner),
        Form::NoJoin,
    ];
    let text = format!("In the end, which join stands for subquery {}, on {}?", subquery.number, subquery.span);
    let grounds = steps_that_change(report, &forms).into_iter().map(|at| reveal.step(at)).collect();
    about_form(text, &usual, forms(&report.trace.after), grounds)
}

fn about_join(report: &Report, reveal: &Reveal, join: &Plan) -> Option<Question> {
    use JoinKind::*;
    let place = join.span()?;
    // By where it is written, since a rule may build the join afresh.
    let is_it = |node: &&Plan| node.span().is_some_and(|own| own.range() == place.range());
    let forms =
        |plan: &Plan| -> Vec<Form> { plan.nodes().filter(is_it).filter_map(Plan::as_join).map(Form::of).collect() };
    let usual = [Inner, Left, Right, Full, Semi, Anti].map(Form::Join).into_iter().chain([Form::NoJoin]);
    let text = format!("In the end, what is {}?", join.mention());
    let mut grounds: Vec<Block> = steps_that_change(report, &forms).into_iter().map(|at| reveal.step(at)).collect();
    if grounds.is_empty() {
        grounds.push(Block::Paragraph("No step changes its kind.".into()));
        grounds.extend(reveal.notes_on_join(join));
    }
    Some(about_form(text, &usual.collect::<Vec<_>>(), forms(&report.trace.after), grounds))
}

fn about_condition(report: &Report, reveal: &Reveal, outcome: &Outcome) -> Option<Question> {
    let written = &report.trace.query.conditions[outcome.id.0];
    let is_plain_key = |place: &Place| match place {
        Place::JoinKey(_) | Place::Removed(_) => written.clause == Clause::On,
        _ => false,
    };
    // A subquery has a question of its own.
    if written.expr.has_subquery() || outcome.places.iter().all(is_plain_key) {
        return None;
    }
    let mut tables: Vec<String> = Vec::new();
    for title in report.trace.query.plan.scans().map(|scan| scan.title()).take(MOST_TABLES) {
        if !tables.contains(&title) {
            tables.push(title);
        }
    }
    let mut reached: Vec<String> = Vec::new();
    let [mut is_in_join, mut is_above] = [false; 2];
    for place in &outcome.places {
        match place {
            Place::Scan(node) | Place::CopyAtScan(node) => reached.extend(node.as_scan().map(|scan| scan.title())),
            Place::Above(_) => is_above = true,
            other => is_in_join |= other.node().is_some(),
        }
    }
    reached.sort();
    reached.dedup();
    let is_recast = outcome.places.iter().any(|place| matches!(place, Place::Recast(_)));

    let only = if tables.len() > 1 { " alone" } else { "" };
    let mut options: Vec<(String, bool)> =
        tables.iter().map(|table| (format!("at the scan of {table}{only}"), reached == [table.clone()])).collect();
    if tables.len() > 1 {
        options.push(("at the scans of more than one table".into(), reached.len() > 1));
        options.push(("in the condition of a join".into(), is_in_join));
    }
    options.push(("in a Filter, above an operator that it cannot pass".into(), is_above));
    let is_tested = !reached.is_empty() || is_in_join || is_above;
    options.push(("nowhere: the plan no longer needs to test it".into(), !is_tested || is_recast));
    let right: Vec<usize> = (0..options.len()).filter(|&at| options[at].1).collect();
    if right.is_empty() {
        return None;
    }
    Some(Question {
        text: format!("Where does {} end up?", written.text),
        options: options.into_iter().map(|(option, _)| option).collect(),
        right,
        verdict: outcome.ends_up(),
        grounds: reveal.condition(outcome),
    })
}
