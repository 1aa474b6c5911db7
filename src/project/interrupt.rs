//! Puts off an interrupt while a draft is on the disk.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::TERM_SIGNALS;
use signal_hook::{flag, low_level};

struct Signals {
    may_stop: Arc<AtomicBool>,
    /// The number of the signal that has come, or 0.
    received: Arc<AtomicUsize>,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let signals = Signals { may_stop: Arc::new(AtomicBool::new(true)), received: Arc::default() };
    for &signal in TERM_SIGNALS {
        // Where a handler is refused, the signal stops us at once, as it did before.
        if flag::register_conditional_default(signal, Arc::clone(&signals.may_stop)).is_ok() {
            drop(flag::register_usize(signal, Arc::clone(&signals.received), signal as usize));
        }
    }
    signals
});

/// Runs `work` to its end, and only then obeys a signal that came meanwhile. One thread calls it at a time.
pub fn deferred<T>(work: impl FnOnce() -> T) -> T {
    SIGNALS.may_stop.store(false, SeqCst);
    let result = work();
    SIGNALS.may_stop.store(true, SeqCst);
    match SIGNALS.received.load(SeqCst) {
        0 => {}
        signal => drop(low_level::emulate_default_handler(signal as c_int)),
    }
    result
}
