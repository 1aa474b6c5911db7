//! `explain rules` and `explain learn`.

use anyhow::anyhow;

use super::console::Console;
use crate::engine::rule_named;
use crate::learn;
use crate::lint::{self, Code};
use crate::project::Problem;
use crate::render::{self, Block, Format, View};
use crate::source::closest;

pub fn rules(name: Option<&str>, format: Format, console: &mut Console) -> Result<(), Problem> {
    let view = view(format, console)?;
    let blocks = match name {
        Some(name) => match Code::named(name) {
            Some(code) => lint::page(code),
            None => render::rule_page(rule_named(name).map_err(|error| near_code(name).unwrap_or(error))?),
        },
        // A document has room for every page.
        None if format != Format::Text => {
            let pages = Code::ALL.into_iter().flat_map(lint::page);
            render::rule_manual()
                .into_iter()
                .chain([Block::Title("Lint codes".into()), lint::list()])
                .chain(pages)
                .collect()
        }
        None => render::rule_list().into_iter().chain([Block::section("Lint codes", vec![lint::list()])]).collect(),
    };
    show(&view, name.unwrap_or("Rules"), &blocks, console);
    Ok(())
}

fn near_code(name: &str) -> Option<anyhow::Error> {
    let near = closest(name, Code::ALL.map(Code::name))?;
    Some(anyhow!("no rule or lint code is named `{name}`; did you mean `{near}`?"))
}

pub fn learn(name: Option<&str>, source: bool, format: Format, console: &mut Console) -> Result<(), Problem> {
    let view = view(format, console)?;
    match name.map(learn::find).transpose()? {
        None => show(&view, "Lessons", &learn::contents(), console),
        Some(lesson) if source => console.print(lesson.source),
        Some(lesson) => show(&view, lesson.title(), &lesson.blocks(&view)?, console),
    }
    Ok(())
}

fn view(format: Format, console: &Console) -> Result<View, Problem> {
    match format {
        Format::Text | Format::Markdown | Format::Html => {
            Ok(View { format, style: console.style.clone(), ..View::default() })
        }
        _ => Err(anyhow!("rules and lessons come as text, markdown or html").into()),
    }
}

fn show(view: &View, title: &str, blocks: &[Block], console: &mut Console) {
    let [head, _, foot] = view.frame(title);
    console.print(&[head, view.lay_out(blocks), foot].concat());
}
