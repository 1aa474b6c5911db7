//! Parentheses around queries, and their indentation.

/// A shorter query goes on one line.
const SHORT: usize = 70;
/// Indenting further would make a deeply nested query mostly spaces.
const DEEPEST: usize = 20;

/// A line break that is part of a string or a name ends no line.
fn lines(sql: &str) -> impl Iterator<Item = &str> {
    let mut quote = None;
    sql.split(move |letter: char| {
        match quote {
            Some(open) if open == letter => quote = None,
            None if letter == '\'' || letter == '"' => quote = Some(letter),
            _ => {}
        }
        letter == '\n' && quote.is_none()
    })
}

/// A query in parentheses. A long one is left for [`indented`] to lay out, once, when the whole statement is written.
pub fn enclosed(query: &str) -> String {
    if query.len() < SHORT {
        format!("({})", lines(query).map(str::trim_start).collect::<Vec<_>>().join(" "))
    } else {
        ["(\n", query, "\n)"].concat()
    }
}

pub fn indented(statement: &str) -> String {
    let mut text = String::with_capacity(statement.len() * 2);
    let mut depth: usize = 0;
    for line in lines(statement) {
        depth = depth.saturating_sub(usize::from(line.starts_with(')')));
        if !text.is_empty() {
            text.push('\n');
        }
        text.push_str(&"  ".repeat(depth.min(DEEPEST)));
        text.push_str(line);
        depth += usize::from(line.ends_with('('));
    }
    text
}
