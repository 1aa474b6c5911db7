//! `explain rules`: the list, and each rule's page.

use super::document::{Block, RowAction, Table};
use super::steps::step_diff;
use super::trace::labels;
use super::view::{Lists, View};
use crate::engine::{Engine, RuleSet};
use crate::planner::Workspace;
use crate::report::{Report, Request};
use crate::rules::{self, Rule, Stage};
use crate::storage::Data;

fn engines_using(rule: &Rule) -> impl Iterator<Item = Engine> {
    Engine::all().iter().copied().filter(|engine| engine.profile().runs(rule))
}

/// What the rule does: its page up to the first stop, without the gloss or the purpose that may follow.
fn summary(rule: &Rule) -> String {
    let summary = rule.page().summary.replace('`', "");
    let ends = [". ", ": ", ", so that ", ", for an engine "].into_iter().filter_map(|stop| summary.find(stop));
    format!("{}.", summary[..ends.min().unwrap_or(summary.len())].trim_end_matches('.'))
}

/// Each rule with what it does.
pub fn rule_list() -> Vec<Block> {
    let all: Vec<&Rule> = rules::all().collect();
    let entry = |rule: &&Rule| {
        let aside = if rule.by_default { "" } else { " (Off by default.)" };
        (rule.name.to_owned(), summary(rule) + aside)
    };
    let family = |rules: &[&Rule]| {
        Block::section(rules[0].family().title(), vec![Block::List(rules.iter().map(entry).collect())])
    };
    let mut blocks: Vec<Block> = all.chunk_by(|a, b| a.family() == b.family()).map(family).collect();
    blocks.push(Block::Paragraph(
        "explain rules NAME gives a rule's page, with an example and the engines that run it.".into(),
    ));
    blocks
}

/// Each rule with what it does and who runs it, linked to its page.
fn contents() -> Vec<Block> {
    let all: Vec<&Rule> = rules::all().collect();
    let row = |rule: &&Rule| {
        let names = |runs: bool| {
            Engine::all()
                .iter()
                .map(|engine| engine.profile())
                .filter(|profile| profile.runs(rule) == runs)
                .map(|profile| profile.name)
                .collect::<Vec<_>>()
        };
        let profiles = match (names(true), names(false)) {
            (_, lacking) if lacking.is_empty() => "all".into(),
            (using, _) if using.is_empty() => "none; use --enable".into(),
            (using, lacking) if lacking.len() < using.len() => format!("all but {}", lacking.join(", ")),
            (using, _) => using.join(", "),
        };
        vec![rule.name.into(), summary(rule), profiles]
    };
    let family = |rules: &[&Rule]| {
        Block::section(
            rules[0].family().title(),
            vec![Block::Table(Table {
                row_action: RowAction::Links,
                ..Table::new(&["Rule", "What it does", "Profiles"], rules.iter().map(row).collect())
            })],
        )
    };
    all.chunk_by(|a, b| a.family() == b.family()).map(family).collect()
}

/// The list, and then every page.
pub fn rule_manual(view: &View) -> Vec<Block> {
    let opening = vec![
        Block::Title("Rules".into()),
        Block::Paragraph(
            "Each rule with the profiles that run it, and then each rule's page, as explain rules prints them.".into(),
        ),
    ];
    [opening, contents()].into_iter().chain(rules::all().map(|rule| rule_page(rule, view))).flatten().collect()
}

/// The example's report under the first profile in which the rule fires, and the index of that step.
pub fn run_example(rule: &'static Rule) -> Option<(Report, usize)> {
    let job = Workspace::default().jobs(rule.name, rule.example).pop()?.ok()?;
    engines_using(rule).chain([Engine::Default]).find_map(|engine| {
        let request =
            Request { rule_set: RuleSet { engine, enabled: vec![rule], disabled: Vec::new() }, ..Request::default() };
        let report = Report::new(&job, &request, &Data::default()).ok()?;
        let at = report.trace.steps.iter().position(|step| step.rule == rule)?;
        Some((report, at))
    })
}

pub fn rule_page(rule: &'static Rule, view: &View) -> Vec<Block> {
    let page = rule.page();
    let prose = |text: &str| Block::Paragraph(text.replace('`', ""));
    let mut blocks = vec![Block::Title(rule.name.into()), prose(&page.summary)];
    if let Some((report, at)) = run_example(rule) {
        let engine =
            (report.rule_set.engine != Engine::Default).then(|| format!("--engine {}", report.rule_set.profile().name));
        let lists = if rule.stage == Stage::Prune { Lists::Whole } else { Lists::Short };
        let diff = step_diff(&report.trace.steps[at], &labels(&report, &View { lists, ..view.clone() }));
        let body = vec![Block::Code(rule.example.trim().into()), diff];
        blocks.push(Block::Section { heading: "Example".into(), aside: engine.unwrap_or_default(), body });
    }
    blocks.extend([
        Block::section("Sound when", vec![prose(&page.sound_when)]),
        Block::section("Otherwise", vec![prose(&page.otherwise)]),
    ]);
    let profiles: Vec<_> = engines_using(rule).map(Engine::profile).collect();
    let named =
        profiles.iter().filter_map(|profile| Some((profile.name.to_owned(), profile.name_for(rule)?.to_owned())));
    let unnamed: Vec<&str> =
        profiles.iter().filter(|profile| profile.name_for(rule).is_none()).map(|profile| profile.name).collect();
    let mut body = Vec::from_iter((unnamed.len() < profiles.len()).then(|| Block::List(named.collect())));
    body.extend((!unnamed.is_empty()).then(|| {
        Block::Paragraph(format!("{} by: {}.", if body.is_empty() { "Run" } else { "Also run" }, unnamed.join(", ")))
    }));
    blocks.push(Block::section("Engines", body));
    blocks
}
