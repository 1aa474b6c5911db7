//! Problems with the user's input.

use super::Span;
use super::origin::Unexpanded;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

/// A problem, its place and, where there is one, the way out.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub span: Span,
    pub help: Option<String>,
    /// The cause may be in a macro that could not be expanded, and not in the user's SQL.
    pub blames_macro: bool,
}

impl Diagnostic {
    pub fn error(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, message: message.into(), span, help: None, blames_macro: false }
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(span, message) }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Puts a syntax error down to an unexpanded macro beside it. One further off is only mentioned.
    pub fn blaming_nearby_macro(self) -> Self {
        const MOST_WORDS_BETWEEN: usize = 8;
        let file = &self.span.file;
        let error = self.span.range();
        let words_between = |unexpanded: &Unexpanded| {
            let gap = unexpanded.range.end.min(error.end)..unexpanded.range.start.max(error.start);
            file.text.get(gap).map_or(0, |text| text.split_whitespace().count())
        };
        let Some(nearest) = file.unexpanded.iter().min_by_key(|one| words_between(one)) else { return self };
        if words_between(nearest) > MOST_WORDS_BETWEEN {
            return self.mentioning_macro();
        }
        let message = format!("{}, and the SQL beside it does not parse without it", nearest.sentence());
        // A macro that is left out is nowhere in the expanded text, so its tag is shown instead.
        let span = if nearest.range.is_empty() { file.tag_of(nearest) } else { self.span.clone() };
        Self { message, span, help: Some(format!("as it stands: {}", self.message)), blames_macro: true, ..self }
    }

    /// Says that an unexpanded macro in the same file may be the cause, if there is one.
    pub fn mentioning_macro(self) -> Self {
        let distance = |one: &&Unexpanded| one.range.start.abs_diff(self.span.range().start);
        let Some(nearest) = self.span.file.unexpanded.iter().min_by_key(distance) else { return self };
        let help = format!("the cause may be on {}: {}", self.span.file.tag_of(nearest), nearest.sentence());
        self.help(help)
    }

    /// Adds "did you mean" if one of `known` is close to `name`.
    pub fn suggest<'a>(self, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        match closest(name, known) {
            Some(near) => self.help(format!("did you mean `{near}`?")),
            None => self,
        }
    }
}

/// The known name that `name` is most likely a slip for.
pub fn closest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let allowed = name.chars().count().div_ceil(4).min(name.chars().count().saturating_sub(1));
    known
        .into_iter()
        .map(|candidate| (strsim::damerau_levenshtein(&name, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= allowed)
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}
