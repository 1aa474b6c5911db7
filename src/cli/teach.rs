//! `explain rules` and `explain learn`.

use anyhow::anyhow;

use super::console::Console;
use crate::engine::rule_named;
use crate::learn;
use crate::project::Problem;
use crate::render::{self, Block, Format, View};

pub fn rules(name: Option<&str>, format: Format, console: &mut Console) -> Result<(), Problem> {
    let view = view(format, console)?;
    let blocks = match name {
        Some(name) => render::rule_page(rule_named(name)?),
        // A document has room for every page.
        None if format != Format::Text => render::rule_manual(),
        None => render::rule_list(),
    };
    show(&view, name.unwrap_or("Rules"), &blocks, console);
    Ok(())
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
