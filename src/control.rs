//! What passes between a running check and whoever started it: a request to stop, and progress.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Interrupt,
    Timeout,
    Memory,
    /// The explicit engine has no names left for values.
    Capacity,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    Symbolic,
    Explicit,
}

/// As TLC counts them. Initial states have depth 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub distinct: u64,
    pub generated: u64,
    pub depth: usize,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    pub engine: Option<Engine>,
    /// No behaviour of at most this many steps has a violation.
    pub cleared: Option<usize>,
    /// Whether that leaves out the model's liveness.
    pub has_liveness_left: bool,
    pub counts: Option<Counts>,
    pub queue: u64,
    /// The behaviours that a simulation has finished.
    pub runs: u64,
    /// The spec has asked for the search to end, with `TLCSet("exit", TRUE)`.
    pub is_ending: bool,
}

#[derive(Default)]
pub struct Control {
    stopped: AtomicBool,
    reason: OnceLock<Stop>,
    progress: Mutex<Progress>,
}

impl Control {
    pub fn stop(&self, reason: Stop) {
        self.reason.get_or_init(|| reason);
        self.stopped.store(true, Ordering::Release);
    }

    #[inline]
    pub fn is_stopped(&self) -> bool {
        self.stopped.load(Ordering::Relaxed)
    }

    pub fn reason(&self) -> Option<Stop> {
        self.reason.get().copied()
    }

    pub fn progress(&self) -> MutexGuard<'_, Progress> {
        self.progress.lock().expect("updating progress does not panic")
    }
}

/// Tells a recursive interpreter when the stack of the thread that made this is nearly used up.
#[derive(Clone, Copy)]
pub struct StackGuard {
    floor: usize,
}

impl StackGuard {
    pub fn for_this_thread() -> Self {
        let room = stacker::remaining_stack().unwrap_or(1 << 20);
        StackGuard { floor: stack_pointer().saturating_sub(room - room / 8) }
    }

    #[inline]
    pub fn is_exhausted(self) -> bool {
        stack_pointer() < self.floor
    }
}

#[inline(always)]
fn stack_pointer() -> usize {
    let marker = 0u8;
    std::ptr::from_ref(&marker).addr()
}
