//! Ctrl-C and SIGTERM. While a command runs they ask it to stop, and otherwise they end the process.

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

#[derive(Default)]
struct Flags {
    has_come: Arc<AtomicBool>,
    is_idle: Arc<AtomicBool>,
}

/// A handler cannot be taken back, so there is one for the process.
static FLAGS: LazyLock<Flags> = LazyLock::new(|| {
    let flags = Flags::default();
    for signal in [SIGINT, SIGTERM] {
        let caught = flag::register_conditional_default(signal, flags.is_idle.clone());
        if let Err(error) = caught.and_then(|_| flag::register(signal, flags.has_come.clone())) {
            tracing::warn!("a signal will end the check without a verdict: {error}");
        }
    }
    // A write past `ulimit -f` then fails as one to a full disk does.
    #[cfg(unix)]
    let _ = flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
    flags
});

/// They are caught for as long as this lives.
pub struct Signals(&'static Flags);

impl Signals {
    pub fn caught() -> Signals {
        FLAGS.has_come.store(false, SeqCst);
        FLAGS.is_idle.store(false, SeqCst);
        Signals(&FLAGS)
    }

    /// Whether one has come since the last look.
    pub fn take(&self) -> bool {
        self.0.has_come.swap(false, SeqCst)
    }
}

impl Drop for Signals {
    fn drop(&mut self) {
        self.0.is_idle.store(true, SeqCst);
    }
}
