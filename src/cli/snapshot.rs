//! `explain snapshot`.

use super::args::GateArgs;
use super::check::{open_planner, show_finding};
use super::console::Console;
use crate::gate::{self, Purpose, Verdict};
use crate::project::{Problem, Project, shown};

pub fn run(args: &GateArgs, prune: bool, console: &mut Console) -> Result<(), Problem> {
    let project = Project::open(&args.reading.overrides())?;
    let store = project.store(&args.paths, args.snapshot_dir.as_deref())?;
    let planner = open_planner(&project, &mut |problem| console.report(problem))?;
    let mut stored = Vec::new();
    let mut written = 0;
    for (tracked, mut file) in store.files.iter().zip(gate::examine_with_snapshots(&planner, &store, Purpose::Write)) {
        let has_error = file.has_error();
        file.problems.drain(..).for_each(|problem| console.report(problem));
        match file.verdict {
            _ if has_error => {}
            Verdict::Nothing => {}
            Verdict::Unreadable { cause, is_newer: true } => console.report(cause.into()),
            _ => match store.write(tracked, file.snapshot.clone()) {
                Ok(has_changed) => {
                    if has_changed {
                        written += 1;
                        console.say(&format!("wrote {}", shown(&tracked.snapshot)));
                    }
                    stored.push(file);
                }
                Err(error) => console.report(error.into()),
            },
        }
    }
    for finding in gate::findings(&project, &stored).iter().filter(|finding| finding.fails) {
        show_finding(console, "accepted a loss", finding);
    }
    for orphan in store.orphans() {
        let name = shown(&orphan.path);
        if !prune {
            console.say(&format!("{name} has no query file; --prune deletes it"));
        } else if let Err(error) = store.delete(&orphan) {
            console.report(error.into());
        } else {
            console.say(&format!("deleted {name}"));
        }
    }
    console.say(&format!("{written} written, {} unchanged", stored.len() - written));
    Ok(())
}
