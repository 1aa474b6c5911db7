use super::{Choice, Diagnostic, ReadOptions, SourceFile};
pub struct Expansion {
    pub file: SourceFile,
    pub choices: Vec<Choice>,
}
pub fn expand(_: &std::sync::Arc<SourceFile>, _: &ReadOptions) -> Result<Option<Expansion>, Diagnostic> {
    Ok(None)
}
