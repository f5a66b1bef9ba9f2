//! Runs a second search beside one that is slow to answer. The first verdict wins.

use crate::control::{Control, Progress, Stop};
use crate::diagnostic::Diagnostic;
use crate::eval::Context;
use crate::model::{Outcome, Verdict};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc;
use std::time::{Duration, Instant};

const TICK: Duration = Duration::from_millis(10);

/// A verdict; and, if the other engine may do better, what stood in the way.
pub type Finding = (Verdict, Option<Diagnostic>);

pub type Runner<'r> = &'r (dyn Fn(&Context) -> Finding + Sync);

/// The first has the cores to itself for its head start, and the race ends with it at the latest.
/// A panic in either stops the other, and is passed on.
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
        let start = |index: usize| {
            let (control, span, sender) = (&controls[index], tracing::Span::current(), &sender);
            let run = move || span.in_scope(|| runners[index](&context.under(control)));
            let work = move || drop(sender.send((index, catch_unwind(AssertUnwindSafe(run)))));
            let thread = std::thread::Builder::new()
                .stack_size(crate::memory::stack_size())
                .spawn_scoped(scope, work);
            thread.expect("a thread starts");
        };
        start(0);
        let mut waiting = Some(1);
        let (index, finding) = loop {
            match findings.recv_timeout(TICK) {
                Ok((1, Ok((verdict, _))))
                    if verdict.beyond_limits
                        || matches!(verdict.outcome, Outcome::Unknown | Outcome::Unsupported) => {}
                Ok(first) => break first,
                Err(_) => {}
            }
            report(0);
            if let Some(reason) = context.control.reason() {
                controls.iter().for_each(|control| control.stop(reason));
            }
            if started.elapsed() > head_start {
                waiting.take().into_iter().for_each(start);
                if crate::memory::resident() > room {
                    controls[1].stop(Stop::Memory);
                }
            }
        };
        report(index);
        controls.iter().for_each(|control| control.stop(Stop::Interrupt));
        finding.unwrap_or_else(|panic| resume_unwind(panic))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::Barrier;

    #[test]
    fn a_panic_stops_the_other_search() {
        let (program, control) = (crate::ir::Program::default(), Control::default());
        let (context, both_run) = (Context::new(&program, &control, &|_| ()), Barrier::new(2));
        let endless: Runner = &|context| {
            both_run.wait();
            while !context.control.is_stopped() {
                std::thread::sleep(TICK);
            }
            (Verdict::new(Outcome::Unknown, "stopped"), None)
        };
        let faulty: Runner = &|_| {
            both_run.wait();
            resume_unwind(Box::new("a fault"))
        };
        for runners in [[endless, faulty], [faulty, endless]] {
            let run = || drop(race(&context, runners, Duration::ZERO, u64::MAX));
            let panic = catch_unwind(AssertUnwindSafe(run)).expect_err("it is passed on");
            assert_eq!(panic.downcast_ref(), Some(&"a fault"));
        }
    }
}
