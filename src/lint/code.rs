//! The kinds of finding. Their names are a promise.

use clap::ValueEnum;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Code {
    OuterJoinMadeInner,
    NullableNotIn,
    WrappedColumn,
    UnboundedPartition,
    CrossJoin,
    FilterHeldBack,
}

impl Code {
    pub const ALL: [Code; 6] = [
        Code::OuterJoinMadeInner,
        Code::NullableNotIn,
        Code::WrappedColumn,
        Code::UnboundedPartition,
        Code::CrossJoin,
        Code::FilterHeldBack,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Code::OuterJoinMadeInner => "outer-join-made-inner",
            Code::NullableNotIn => "nullable-not-in",
            Code::WrappedColumn => "wrapped-column",
            Code::UnboundedPartition => "unbounded-partition",
            Code::CrossJoin => "cross-join",
            Code::FilterHeldBack => "filter-held-back",
        }
    }

    pub fn named(name: &str) -> Option<Code> {
        Code::ALL.into_iter().find(|code| code.name() == name)
    }
}

/// What to look for.
#[derive(Clone)]
pub struct Selection {
    pub codes: Vec<Code>,
    /// Speak also of columns that are not known to prune.
    pub all_columns: bool,
}

impl Default for Selection {
    fn default() -> Self {
        Self { codes: Code::ALL.to_vec(), all_columns: false }
    }
}

impl Selection {
    /// `selected` replaces all that was chosen or ignored before.
    pub fn change(&mut self, selected: Option<Vec<Code>>, ignored: &[Code]) {
        let chosen = selected.as_ref().unwrap_or(&self.codes);
        self.codes = Code::ALL.into_iter().filter(|code| chosen.contains(code) && !ignored.contains(code)).collect();
    }
}
