//! A tree in algebraic notation as LaTeX, for course notes. It needs `amsmath` and `amssymb`.

use crate::draw::{Branch, Role, harmless};

/// An operand wider than about this many letters gets a name and a line of its own.
const WIDEST_OPERAND: usize = 36;

const SYMBOLS: [(char, &str); 16] = [
    ('σ', r"\sigma"),
    ('π', r"\pi"),
    ('γ', r"\gamma"),
    ('δ', r"\delta"),
    ('τ', r"\tau"),
    ('×', r"\times"),
    ('⋈', r"\bowtie"),
    ('⟕', r"{\sqsupset}\!\!{\bowtie}"),
    ('⟖', r"{\bowtie}\!\!{\sqsubset}"),
    ('⟗', r"{\sqsupset}\!\!{\bowtie}\!\!{\sqsubset}"),
    ('⋉', r"\ltimes"),
    ('▷', r"\rhd"),
    ('∪', r"\cup"),
    ('∩', r"\cap"),
    ('−', "-"),
    ('∧', r"\land"),
];

pub fn formula(root: &Branch) -> String {
    let mut writer = Writer { lines: Vec::new(), named: 0 };
    let last = writer.term(root).latex;
    if writer.lines.is_empty() {
        return last + "\n";
    }
    writer.lines.push(format!("{} &= {last}", upright("result")));
    format!("\\begin{{aligned}}\n{}\n\\end{{aligned}}\n", writer.lines.join(" \\\\\n"))
}

struct Term {
    latex: String,
    width: usize,
    /// It needs parentheses as an operand of another.
    is_infix: bool,
}

struct Writer {
    lines: Vec<String>,
    named: usize,
}

impl Writer {
    fn term(&mut self, branch: &Branch) -> Term {
        let mut operands = Vec::new();
        for child in &branch.children {
            match child.children.as_slice() {
                [plan] if child.role == Role::Subquery => {
                    let term = self.term(plan);
                    self.lines.push(format!("{} &= {}", upright(&format!("subquery {}", child.detail)), term.latex));
                }
                _ => operands.push(self.operand(child)),
            }
        }
        let conditions: Vec<String> = branch.conditions.iter().map(|line| upright(&line.text)).collect();
        let conditions = conditions.join(r" \land ");
        let words = branch.conditions.iter().fold(branch.detail.len(), |sum, line| sum + line.text.len());
        // A subscript is set small.
        let width = operands.iter().fold(2 + words * 2 / 3, |sum, operand| sum + operand.width);
        if branch.role == Role::Scan {
            let table = upright(&branch.detail);
            let latex = if conditions.is_empty() { table } else { format!(r"\sigma_{{{conditions}}}({table})") };
            return Term { latex, width, is_infix: false };
        }

        let detail = if branch.detail.is_empty() { String::new() } else { upright(&branch.detail) };
        let subscript: Vec<String> = [detail, conditions].into_iter().filter(|part| !part.is_empty()).collect();
        let mut operator = upright(&branch.title);
        if !subscript.is_empty() {
            operator += &format!("_{{{}}}", subscript.join(r"\ "));
        }
        let enclosed = |term: &Term| if term.is_infix { format!("({})", term.latex) } else { term.latex.clone() };
        let latex = match operands.as_slice() {
            [] => operator,
            [only] => format!("{operator}({})", only.latex),
            several => several.iter().map(enclosed).collect::<Vec<_>>().join(&format!(r" \mathbin{{{operator}}} ")),
        };
        Term { latex, width, is_infix: operands.len() > 1 }
    }

    fn operand(&mut self, branch: &Branch) -> Term {
        let term = self.term(branch);
        if term.width <= WIDEST_OPERAND {
            return term;
        }
        self.named += 1;
        let name = format!("R_{{{}}}", self.named);
        self.lines.push(format!("{name} &= {}", term.latex));
        Term { latex: name, width: 2, is_infix: false }
    }
}

/// Text in math mode, where LaTeX, MathJax and KaTeX agree on the escapes. None of it can start a command.
fn upright(text: &str) -> String {
    let symbol = |c: char| SYMBOLS.iter().find(|(own, _)| *own == c).map(|(_, latex)| *latex);
    let mut letters = text.chars();
    if let (Some(latex), None) = (letters.next().and_then(symbol), letters.next()) {
        return format!("{{{latex}}}");
    }
    let mut latex = String::new();
    for c in harmless(text).chars() {
        match c {
            ' ' => latex += r"\ ",
            '_' | '{' | '}' | '%' | '&' | '#' | '$' => latex.extend(['\\', c]),
            '\\' => latex += r"{\backslash}",
            '^' => latex += r"{\wedge}",
            '~' => latex += r"{\sim}",
            '\'' | '"' | '`' => latex += &format!(r"\text{{{c}}}"),
            '=' | '<' | '>' | '+' | '-' | '*' | ':' | ',' => latex.extend(['{', c, '}']),
            _ if c.is_ascii() => latex.push(c),
            _ => latex += &symbol(c).map_or_else(|| format!(r"\text{{{c}}}"), |symbol| format!("{{{symbol}}}")),
        }
    }
    format!(r"\mathrm{{{latex}}}")
}
