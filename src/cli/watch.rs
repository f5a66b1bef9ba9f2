//! Runs a command on a thread of its own, and meanwhile shows progress and enforces the limits.
//! This is the only loop that polls: all else waits for a result or for its control.

use super::args::Common;
use super::print::Output;
use super::signals::Signals;
use crate::control::{Control, Progress, Stop};
use crate::diagnostic::Diagnostic;
use crate::memory;
use crate::verdict::{Reason, Verdict};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

const TICK: Duration = Duration::from_millis(25);
/// How long a stopped command may take to answer, before the answer is given without it.
const GRACE: Duration = Duration::from_millis(250);
/// A proof that has begun has its partial result to give.
const PROOF_GRACE: Duration = Duration::from_secs(3);

/// The bytes by which writing a checkpoint may pass a small limit.
const SAVING_MARGIN: u64 = 64 << 20;

/// A command, and how it shows what it does.
pub trait Job: Send + Sync + 'static {
    fn common(&self) -> &Common;
    /// Whether the limits are for this process to keep.
    fn has_limits(&self) -> bool;
    /// Runs on a thread of its own.
    fn work(&self, control: &Control) -> Output;
    /// For when the work gives no answer.
    fn output(&self, verdict: Verdict, control: &Control) -> Output;
    fn show(&self, progress: Progress, remark: &str);
    fn tell(&self, line: &str);
}

pub fn run(job: impl Job) -> Output {
    let (job, control, signals) = (Arc::new(job), Control::default(), Signals::caught());
    let (common, has_limits, started) = (job.common(), job.has_limits(), Instant::now());
    let output = |verdict: Verdict| job.output(verdict, &control);
    let (sender, answers) = mpsc::channel();
    let work = {
        let (job, control) = (job.clone(), control.clone());
        move || drop(sender.send(job.work(&control)))
    };
    if let Err(error) =
        std::thread::Builder::new().stack_size(crate::memory::stack_size()).spawn(work)
    {
        return output(failure(format!("cannot start a thread: {error}")));
    }
    let (mut stopped_at, mut signalled_at) = (None, None);
    loop {
        let answer = answers.recv_timeout(TICK);
        control.take_notes().iter().for_each(|note| job.tell(&format!("note: {note}")));
        match answer {
            Ok(answer) => break answer,
            Err(RecvTimeoutError::Disconnected) => {
                break output(failure("symcheck has a bug: the check panicked".into()));
            }
            Err(RecvTimeoutError::Timeout) => {}
        }
        let most = common.max_memory();
        let used = memory::resident_near(most);
        if has_limits && common.timeout.is_some_and(|limit| started.elapsed() >= limit) {
            control.stop(Stop::Timeout);
        }
        if has_limits {
            control.limit_memory(most);
            control.note_memory(used);
        }
        let is_signalled = signals.take();
        // A second signal does not wait for a checkpoint. One key can send several, through a wrapper.
        let insists =
            is_signalled && signalled_at.get_or_insert_with(Instant::now).elapsed() > GRACE;
        if is_signalled {
            control.stop(Stop::Interrupt);
        }
        let (progress, remark) = (*control.progress(), control.remark().clone());
        let grace = if remark.is_empty() { GRACE } else { PROOF_GRACE };
        // What still allocates cannot be waited for.
        let margin = if control.is_held() { SAVING_MARGIN.max(most / 8) } else { most / 16 };
        let is_far_over = used.saturating_sub(most) > margin;
        stopped_at = stopped_at.filter(|_| !control.is_held());
        // `compare` has only its processes to wait for, and none may outlive it.
        if let Some(reason) = control.reason().filter(|_| has_limits)
            && (is_far_over
                || insists
                || stopped_at.get_or_insert_with(Instant::now).elapsed() > grace)
        {
            break output(Verdict::Unknown(Reason::Stopped(reason, progress)));
        }
        job.show(progress, &remark);
    }
}

fn failure(message: String) -> Verdict {
    Verdict::Unknown(Reason::Bug(Diagnostic::error(None, message)))
}
