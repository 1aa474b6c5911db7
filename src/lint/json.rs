//! Findings as JSON. Its names are a promise.

use serde_json::{Value, json};

use super::finding::Finding;
use crate::report::FileAccount;

/// `files` says what became of each input.
pub fn json(findings: &[Finding], files: &[FileAccount]) -> String {
    let files = crate::render::files_json(files);
    let findings: Vec<String> = findings.iter().map(|own| format!("\n{}", finding(own))).collect();
    format!("{{\"version\": 1, \"findings\": [{}\n], \"files\": {files}}}\n", findings.join(","))
}

fn finding(finding: &Finding) -> Value {
    let fix = &finding.fix;
    let edits =
        fix.edits.iter().map(|edit| json!({"start": edit.range.start, "end": edit.range.end, "text": edit.text}));
    json!({
        "code": finding.code.name(),
        "file": finding.span.file.name,
        "line": finding.span.line(),
        "column": finding.column(),
        "message": finding.message,
        "fix": {"title": fix.title, "keeps_rows": fix.keeps_rows, "edits": edits.collect::<Vec<Value>>()},
    })
}
