//! Keeps one query from taking the process down, by its depth or by a bug.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

/// Recursion follows the depth of a query, which is limited so that this much always suffices.
pub const STACK_BYTES: usize = 256 << 20;

/// Runs `work` on a stack for the deepest query that we accept.
pub fn with_deep_stack<T: Send>(work: impl Fn() -> T + Sync) -> T {
    std::thread::scope(|scope| match std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, &work) {
        Ok(thread) => thread.join().unwrap_or_else(|panic| resume_unwind(panic)),
        Err(_) => work(),
    })
}

/// Turns a panic into a message.
pub fn contained<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        format!(
            "explain met a bug of its own: {}",
            cause.and_then(|cause| cause.lines().next()).unwrap_or("no cause given")
        )
    })
}
