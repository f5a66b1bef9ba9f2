//! Runs a second search beside one that is slow to answer. The first verdict wins.

use crate::control::{Control, Progress, Stop};
use crate::diagnostic::Diagnostic;
use crate::eval::Context;
use crate::model::{Outcome, Verdict};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

const TICK: Duration = Duration::from_millis(10);

/// A verdict; and, if the other engine may do better, what stood in the way.
pub type Finding = (Verdict, Option<Diagnostic>);

pub type Runner<'r> = &'r (dyn Fn(&Context) -> Finding + Sync);

/// The first has the cores to itself for its head start, and the race ends with it at the latest.
pub fn race(
    context: &Context,
    runners: [Runner; 2],
    head_start: Duration,
    max_memory: u64,
) -> Finding {
    let (controls, started) = ([Control::default(), Control::default()], Instant::now());
    // The rest of a limit is for the first to go on with.
    let room = max_memory / 4 * 3;
    let report = |index: usize| {
        let cleared = controls.iter().filter_map(|control| control.progress().cleared).max();
        *context.control.progress() = Progress { cleared, ..*controls[index].progress() };
    };
    let (sender, findings) = mpsc::channel();
    std::thread::scope(|scope| {
        let start = |index: usize, sender: mpsc::Sender<_>| {
            let (control, span) = (&controls[index], tracing::Span::current());
            let run = move || runners[index](&context.under(control));
            let work = move || drop(sender.send((index, span.in_scope(run))));
            let thread = std::thread::Builder::new()
                .stack_size(crate::memory::stack_size())
                .spawn_scoped(scope, work);
            thread.expect("a thread starts");
        };
        start(0, sender.clone());
        let mut waiting = Some(sender);
        let (index, finding) = loop {
            match findings.recv_timeout(TICK) {
                Ok((1, (verdict, _)))
                    if verdict.beyond_limits
                        || matches!(verdict.outcome, Outcome::Unknown | Outcome::Unsupported) => {}
                Ok(first) => break first,
                Err(RecvTimeoutError::Disconnected) => panic!("the first search has panicked"),
                Err(RecvTimeoutError::Timeout) => {}
            }
            report(0);
            if let Some(reason) = context.control.reason() {
                controls.iter().for_each(|control| control.stop(reason));
            }
            if started.elapsed() > head_start {
                waiting.take().into_iter().for_each(|sender| start(1, sender));
                if crate::memory::resident() > room {
                    controls[1].stop(Stop::Memory);
                }
            }
        };
        report(index);
        controls.iter().for_each(|control| control.stop(Stop::Interrupt));
        finding
    })
}
