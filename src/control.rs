//! What passes between a running check and whoever started it: a request to stop, and progress.

use std::sync::atomic::{AtomicBool, AtomicU8, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, Weak};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "engines", derive(serde::Serialize, serde::Deserialize))]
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
    /// The states of the last level that is expanded, and of the next.
    pub levels: [u64; 2],
    /// The bytes of the search's files.
    pub disk: u64,
    /// The distinct states of its last checkpoint.
    pub saved: Option<u64>,
    /// The generated states of the checkpoint that it has gone on from.
    pub inherited: u64,
    /// Of the initial states alone.
    pub initial: Counts,
    /// The behaviours that a simulation has begun, and those that it has finished.
    pub begun: u64,
    pub runs: u64,
    /// The spec has asked for the search to end, with `TLCSet("exit", TRUE)`.
    pub is_ending: bool,
}

/// Controls form a tree, with one for each part of a run that can be stopped by itself. A stop goes
/// down the tree, and the depths that are cleared go up.
#[derive(Clone, Default)]
pub struct Control(Arc<Node>);

const STOPPED: u8 = 1;
const PAUSED: u8 = 2;

#[derive(Default)]
struct Node {
    flags: AtomicU8,
    reason: OnceLock<Stop>,
    progress: Arc<Mutex<Progress>>,
    shared: Arc<Shared>,
    max_memory: OnceLock<u64>,
    parent: Option<Control>,
    /// Whether its work is on another model than its parent's.
    is_apart: AtomicBool,
    children: Mutex<Vec<Weak<Node>>>,
}

/// What is the same for the whole tree.
#[derive(Default)]
struct Shared {
    remark: Mutex<String>,
    notes: Mutex<Vec<String>>,
    hold: Hold,
}

/// While one lives, a stopped run has something to save, and is waited for.
pub type Hold = Arc<()>;

impl Control {
    pub fn child(&self) -> Control {
        self.child_with(Arc::default())
    }

    /// A child for other models, so that the steps which it clears are not told to this.
    pub fn child_apart(&self) -> Control {
        let child = self.child();
        child.0.is_apart.store(true, Ordering::Relaxed);
        child
    }

    /// A child whose progress is that of `other`.
    pub fn child_reporting_to(&self, other: &Control) -> Control {
        self.child_with(other.0.progress.clone())
    }

    fn child_with(&self, progress: Arc<Mutex<Progress>>) -> Control {
        let child = Control(
            Node {
                parent: Some(self.clone()),
                progress,
                shared: self.0.shared.clone(),
                ..Node::default()
            }
            .into(),
        );
        let mut children = self.0.children.lock().expect("listing a child does not panic");
        children.retain(|other| other.strong_count() > 0);
        children.push(Arc::downgrade(&child.0));
        // A stop that comes after this look finds the child in the list.
        self.reason().into_iter().for_each(|reason| child.stop(reason));
        child
    }

    fn children(&self) -> Vec<Control> {
        let children = self.0.children.lock().expect("listing a child does not panic");
        children.iter().filter_map(Weak::upgrade).map(Control).collect()
    }

    pub fn stop(&self, reason: Stop) {
        self.0.reason.get_or_init(|| reason);
        self.0.flags.fetch_or(STOPPED, Ordering::Release);
        self.children().iter().for_each(|child| child.stop(reason));
    }

    /// Has the work wait at its next look for a stop, or go on. Later children are not told.
    pub fn pause(&self, is_paused: bool) {
        match is_paused {
            true => self.0.flags.fetch_or(PAUSED, Ordering::Relaxed),
            false => self.0.flags.fetch_and(!PAUSED, Ordering::Relaxed),
        };
        self.children().iter().for_each(|child| child.pause(is_paused));
    }

    /// This waits for the end of a pause.
    #[inline]
    pub fn is_stopped(&self) -> bool {
        self.0.flags.load(Ordering::Relaxed) != 0 && self.wait_out_pause()
    }

    #[cold]
    fn wait_out_pause(&self) -> bool {
        loop {
            match self.0.flags.load(Ordering::Relaxed) {
                PAUSED => std::thread::sleep(std::time::Duration::from_micros(300)),
                flags => return flags != 0,
            }
        }
    }

    pub fn reason(&self) -> Option<Stop> {
        self.0.reason.get().copied()
    }

    pub fn wait_for_stop(&self) {
        self.0.reason.wait();
    }

    /// Has it stopped once [`Control::note_memory`] tells of more than this.
    pub fn limit_memory(&self, bytes: u64) {
        self.0.max_memory.get_or_init(|| bytes);
    }

    /// Tells the whole tree how many bytes the process has.
    pub fn note_memory(&self, used: u64) {
        match self.0.max_memory.get() {
            Some(&most) if used > most => self.stop(Stop::Memory),
            _ => self.children().iter().for_each(|child| child.note_memory(used)),
        }
    }

    /// What a proof is at, for the line of progress.
    pub fn remark(&self) -> MutexGuard<'_, String> {
        self.0.shared.remark.lock().expect("storing a remark does not panic")
    }

    fn notes(&self) -> MutexGuard<'_, Vec<String>> {
        self.0.shared.notes.lock().expect("storing a note does not panic")
    }

    /// For the user to read at once, and not only with the answer.
    pub fn note(&self, note: String) {
        self.notes().push(note);
    }

    pub fn take_notes(&self) -> Vec<String> {
        std::mem::take(&mut self.notes())
    }

    pub fn hold(&self) -> Hold {
        self.0.shared.hold.clone()
    }

    pub fn is_held(&self) -> bool {
        Arc::strong_count(&self.0.shared.hold) > 1
    }

    pub fn progress(&self) -> MutexGuard<'_, Progress> {
        self.0.progress.lock().expect("updating progress does not panic")
    }

    /// Records that no behaviour of at most this many steps has a violation.
    pub fn clear(&self, length: usize) {
        let told = std::iter::successors(Some(self), |control| {
            control.0.parent.as_ref().filter(|_| !control.0.is_apart.load(Ordering::Relaxed))
        });
        for control in told {
            let mut progress = control.progress();
            progress.cleared = progress.cleared.max(Some(length));
        }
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
