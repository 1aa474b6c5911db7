//! Keeps one query from taking the process down, by its depth or by a bug.

use std::panic::{AssertUnwindSafe, catch_unwind};

/// Recursion follows the depth of a query, which is limited so that this much always suffices.
const STACK_BYTES: usize = 256 << 20;

/// Runs `work` on a pool of up to this many threads, each with a stack for the deepest query that we accept.
pub fn with_deep_stack<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    match rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build() {
        Ok(pool) => pool.install(work),
        // A cap on address space can refuse that many stacks.
        Err(_) if threads > 1 => with_deep_stack(1, work),
        Err(_) => work(),
    }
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
