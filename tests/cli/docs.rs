//! The documentation's examples run, and what it says of the code is true.

use crate::support::{Project, ROOT, repository_file, run};

fn pages() -> Vec<String> {
    let docs = std::fs::read_dir(format!("{ROOT}/docs")).expect("the folder exists").flatten();
    let docs = docs.map(|entry| format!("docs/{}", entry.file_name().to_string_lossy()));
    docs.filter(|name| name.ends_with(".md")).chain(["README.md".into(), "CONTRIBUTING.md".into()]).collect()
}

fn code_blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```").skip(1).step_by(2).filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

/// In a `console` block, a line of three dots stands for any lines.
#[test]
fn each_console_example_shows_real_output() {
    let mut examples = 0;
    for page in pages() {
        for block in code_blocks(&repository_file(&page), "console") {
            let (command, shown) = block.split_once('\n').expect("output follows the command");
            let words = shell_words::split(command.strip_prefix("$ explain ").expect("it runs explain"));
            let result = run(&words.expect("it splits").iter().map(String::as_str).collect::<Vec<_>>());
            // A finding or a difference is 1.
            assert!(result.status <= 1, "{command}: {}", result.err);
            let output = result.out;
            let mut rest = output.as_str();
            for part in format!("\n{shown}").split("\n...") {
                let found = rest.split_once(part.trim_matches('\n'));
                rest = found.unwrap_or_else(|| panic!("{page} shows{part}\nbut `{command}` prints\n{output}")).1;
            }
            examples += 1;
        }
    }
    assert!(examples >= 5);
}

#[test]
fn the_example_settings_are_accepted() {
    let page = repository_file("docs/input.md");
    let project = Project::new(&[
        ("explain.toml", code_blocks(&page, "toml").next().expect("there is an example")),
        ("schema.sql", "CREATE TABLE t (day DATE)"),
        ("models/q.sql", "SELECT * FROM t WHERE day > '{{ var('start_date') }}'"),
        ("models/legacy/old.sql", "SELECT FROM"),
    ]);
    project.run(&[]).exits(0).says("Engine: spark").says("where day > '2024-01-01'");
}

#[test]
fn the_page_of_rules_is_current() {
    let is_current = run(&["rules", "--format", "markdown"]).exits(0).out == repository_file("docs/rules.md");
    assert!(is_current, "run: cargo run -- rules --format markdown -o docs/rules.md");
}

#[test]
fn imports_run_one_way() {
    let page = repository_file("docs/architecture.md");
    let modules: Vec<&str> = page.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next()).collect();
    for entry in ignore::Walk::new(format!("{ROOT}/src")).flatten().filter(|entry| entry.path().is_file()) {
        let path = entry.path().strip_prefix(format!("{ROOT}/src")).expect("it is below");
        let names: Vec<_> = path.with_extension("").iter().map(|name| name.to_string_lossy().into_owned()).collect();
        if names.iter().any(|name| ["lib", "main", "tests"].contains(&name.as_str())) {
            continue;
        }
        let own = modules.iter().position(|module| *module == names[0]).expect("the table lists every module");
        let source = std::fs::read_to_string(entry.path()).expect("it is text");
        for later in &modules[own + 1..] {
            assert!(!source.contains(&format!("crate::{later}::")), "{} imports {later}", path.display());
        }
    }
}
