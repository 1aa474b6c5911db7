//! Findings as SARIF 2.1.0, which code scanning reads.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::code::Code;
use super::finding::Finding;
use super::page::Page;

const ESCAPED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// `errors` are the messages of the inputs that could not be read.
pub fn sarif(findings: &[Finding], errors: &[String]) -> String {
    let notification = |error: &String| json!({"level": "error", "message": {"text": error}});
    let notifications: Vec<Value> = errors.iter().map(notification).collect();
    let log = json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "explain", "version": env!("CARGO_PKG_VERSION"), "rules": Code::ALL.map(rule)}},
            "invocations": [{"executionSuccessful": errors.is_empty(), "toolExecutionNotifications": notifications}],
            "columnKind": "unicodeCodePoints",
            "results": findings.iter().map(result).collect::<Vec<Value>>(),
        }],
    });
    format!("{log:#}\n")
}

fn rule(code: Code) -> Value {
    let page = Page::of(code);
    json!({
        "id": code.name(),
        "shortDescription": {"text": page.summary},
        "fullDescription": {"text": page.why},
        "help": {"text": format!("{} Not reported when: {}", page.why, page.quiet_when)},
        "defaultConfiguration": {"level": "warning"},
    })
}

fn result(finding: &Finding) -> Value {
    let span = &finding.span;
    let end = span.range().end;
    let artifact = json!({"uri": uri(&span.file.name)});
    let region = json!({
        "startLine": span.line(),
        "startColumn": finding.column(),
        "endLine": span.file.line_at(end),
        "endColumn": finding.column_at(end),
    });
    let mut result = json!({
        "ruleId": finding.code.name(),
        "ruleIndex": finding.code as usize,
        "level": "warning",
        "message": {"text": without_links(&format!("{} {}.", finding.message, finding.fix.title))},
        "locations": [{"physicalLocation": {"artifactLocation": artifact, "region": region}}],
    });
    // A viewer applies a fix with one click, so it gets only those that keep the rows.
    if finding.is_fixable() {
        let replacements = finding.fix.edits.iter().map(|edit| {
            json!({
                "deletedRegion": {"byteOffset": edit.range.start, "byteLength": edit.range.len()},
                "insertedContent": {"text": edit.text},
            })
        });
        let change = json!({"artifactLocation": artifact, "replacements": replacements.collect::<Vec<Value>>()});
        result["fixes"] =
            json!([{"description": {"text": without_links(&finding.fix.title)}, "artifactChanges": [change]}]);
    }
    result
}

fn uri(name: &str) -> String {
    let path = utf8_percent_encode(name, ESCAPED_IN_URI).to_string();
    if Path::new(name).is_absolute() { format!("file:///{}", path.trim_start_matches('/')) } else { path }
}

/// In a message, `[text](target)` is a link.
fn without_links(text: &str) -> String {
    text.replace("](", "] (")
}
