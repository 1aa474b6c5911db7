//! Something that a plan could do before an edit, and now cannot.

use crate::source::Span;

pub struct Loss {
    pub text: String,
    /// What now stands in the way, or else the scan.
    pub span: Span,
    pub cause: Cause,
    /// If not, it is only a notice.
    pub is_certain: bool,
    /// Nothing stands in the way, since the filter is gone.
    pub is_at_scan: bool,
    /// What stands in the way is something that we do not know enough of.
    pub(super) may_rest_on_macro: bool,
}

/// It is equal for the losses that one edit brings about in several queries. Nothing reads it but to compare.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Cause {
    file: String,
    line: u32,
    subject: String,
}

impl Loss {
    /// `subject` tells it from other losses on that line, and must not depend on which query reads the line.
    pub(super) fn at(span: &Span, subject: &str, text: String) -> Self {
        let cause = Cause { file: span.file.name.clone(), line: span.line(), subject: subject.to_owned() };
        Self { text, span: span.clone(), cause, is_certain: true, is_at_scan: false, may_rest_on_macro: false }
    }

    /// A macro that the edit brought in, and that we cannot expand, may hold what seems to be gone.
    pub(super) fn in_view_of(self, newly_unseen: Option<&String>) -> Self {
        match newly_unseen {
            Some(name) if self.is_certain && self.is_at_scan || self.may_rest_on_macro => {
                let text = format!("We cannot tell what the {name} does. Apart from it: {}", self.text);
                Self { text, ..self.into_notice() }
            }
            _ => self,
        }
    }

    pub(super) fn into_notice(self) -> Self {
        Self { is_certain: false, ..self }
    }
}
