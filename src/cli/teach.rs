//! `explain rules`, and what it shares with `explain learn`.

use anyhow::anyhow;

use super::args::OutputArgs;
use super::console::Console;
use crate::engine::rule_named;
use crate::lint::{self, Code};
use crate::project::Problem;
use crate::render::{self, Block, Format, View};
use crate::source::closest;

pub fn rules(name: Option<&str>, output: &OutputArgs, console: &mut Console) -> Result<(), Problem> {
    let view = view(output, console)?;
    let blocks = match name {
        Some(name) => match Code::named(name) {
            Some(code) => lint::page(code),
            None => render::rule_page(rule_named(name).map_err(|error| near_code(name).unwrap_or(error))?, &view),
        },
        // A document has room for every page.
        None if view.format != Format::Text => {
            let pages = Code::ALL.into_iter().flat_map(lint::page);
            render::rule_manual(&view)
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

pub fn view(output: &OutputArgs, console: &Console) -> Result<View, Problem> {
    match output.format {
        format @ (Format::Text | Format::Markdown | Format::Html) => {
            Ok(View { format, notation: output.notation, style: console.style.clone(), ..View::default() })
        }
        _ => Err(anyhow!("rules and lessons come as text, markdown or html").into()),
    }
}

pub fn show(view: &View, title: &str, blocks: &[Block], console: &mut Console) {
    if blocks.is_empty() {
        return;
    }
    let [head, _, foot] = view.frame(title);
    let document = [head, view.lay_out(blocks), foot].concat();
    if view.format == Format::Text { console.print_prose(&document) } else { console.print(&document) }
}
