//! The step of every rule, on the rule's own example, under the first profile that fires it.

use serde_json::Value;

use crate::support::{ENGINES, ROOT, json, list, repository_file, sql_files, text};

fn draw(node: &Value, depth: usize, lines: &mut Vec<String>) {
    lines.push(format!("{}{}", "  ".repeat(depth), text(&node["label"])));
    for children in ["inputs", "subqueries"].iter().filter_map(|key| node.get(key)) {
        for child in list(children) {
            draw(child, depth + 1, lines);
        }
    }
}

fn first_step_of(rule: &str, sql: &str) -> Option<String> {
    ENGINES.into_iter().find_map(|engine| {
        let query = json(sql, &["--engine", engine, "--enable", rule]);
        let step = list(&query["steps"]).iter().find(|step| step["rule"] == rule)?;
        let mut lines = vec![format!("--engine {engine}"), text(&step["why"]).to_owned()];
        for moment in ["before", "after"] {
            lines.push(format!("{moment}:"));
            draw(&step[moment], 1, &mut lines);
        }
        Some(lines.join("\n"))
    })
}

#[test]
fn each_rule_takes_the_step_that_it_took_before() {
    for file in sql_files("queries/rules") {
        let rule = file.trim_start_matches("queries/rules/").trim_end_matches(".sql");
        let step = first_step_of(rule, &repository_file(&file)).unwrap_or_else(|| panic!("{rule} never fires"));
        let path = format!("{ROOT}/snapshots/steps");
        insta::with_settings!({ snapshot_path => path, prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(rule, step);
        });
    }
}
