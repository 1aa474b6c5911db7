//! Comments that silence a finding: `-- explain: allow CODE, OTHER`.

const COMMENT_OPENERS: [&str; 6] = ["--", "/*", "{#", "{#-", "#", "//"];

/// Whether such a comment names the code on this line of the user's text, or on the line above. Lines count from 1.
pub fn allows(lines: &[&str], line: u32, code: &str) -> bool {
    let both = lines.iter().take(line as usize).rev().take(2);
    both.flat_map(|text| allowed_codes(text)).any(|allowed| allowed.eq_ignore_ascii_case(code))
}

/// The words after `allow`. Those of a reason that follows them name no code, so they do no harm.
fn allowed_codes(line: &str) -> impl Iterator<Item = &str> {
    let comments = line.match_indices("explain:").filter_map(|(at, marker)| {
        let is_in_comment = COMMENT_OPENERS.iter().any(|opener| line[..at].contains(opener));
        if is_in_comment { line[at + marker.len()..].trim_start().strip_prefix("allow ") } else { None }
    });
    comments.flat_map(|list| list.split(|c: char| !c.is_alphanumeric() && c != '-'))
}

#[cfg(test)]
mod tests {
    use super::allows;

    #[test]
    fn a_comment_covers_its_line_and_the_next() {
        let lines =
            ["a", "b -- explain: allow one, two (why)", "c", "d /* explain: allow three */", "'explain: allow x'"];
        let covered = |code| (1..=5).filter(|&line| allows(&lines, line, code)).collect::<Vec<_>>();
        assert_eq!([covered("one"), covered("two"), covered("three")], [[2, 3], [2, 3], [4, 5]]);
        assert!(covered("on").is_empty() && covered("x").is_empty());
    }
}
