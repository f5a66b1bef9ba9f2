//! The one scheduler: runs several attempts at one question side by side, and stops those that lose.

use crate::control::{Control, Stop};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

pub struct Entrant<'a, T> {
    delay: Duration,
    run: Box<dyn FnOnce(&Control) -> T + Send + 'a>,
}

impl<'a, T> Entrant<'a, T> {
    /// It starts after `delay`, or sooner if another gives up. It must end soon after its control
    /// is stopped.
    pub fn new(delay: Duration, run: impl FnOnce(&Control) -> T + Send + 'a) -> Self {
        Entrant { delay, run: Box::new(run) }
    }
}

struct StopOnDrop(Control);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.stop(Stop::Interrupt);
    }
}

/// The first result that is final, given the number of its entrant; or else that of the first
/// entrant. The delays must ascend. A panic in one stops the others, and is passed on.
///
/// Which entrant wins depends on the clock, so all final results must give the same outcome.
pub fn race<T: Send>(
    control: &Control,
    entrants: Vec<Entrant<T>>,
    is_final: impl Fn(usize, &T) -> bool,
) -> T {
    let (started, (sender, results)) = (Instant::now(), mpsc::channel());
    std::thread::scope(|scope| {
        let field = StopOnDrop(control.child());
        let mut waiting = entrants.into_iter().enumerate().peekable();
        let (mut running, mut is_hurried, mut first) = (0, false, None);
        loop {
            let is_due = |(index, entrant): &(usize, Entrant<T>)| {
                *index == 0 || is_hurried || started.elapsed() >= entrant.delay
            };
            while let Some((index, Entrant { run, .. })) = waiting.next_if(is_due) {
                if index > 0 && control.is_stopped() {
                    continue;
                }
                let (own, span, sender) =
                    (field.0.child(), tracing::Span::current(), sender.clone());
                let run = AssertUnwindSafe(move || span.in_scope(|| run(&own)));
                let thread = std::thread::Builder::new().stack_size(crate::memory::stack_size());
                let work = move || drop(sender.send((index, catch_unwind(run))));
                thread.spawn_scoped(scope, work).expect("a thread starts");
                running += 1;
            }
            if running == 0 {
                return first.expect("a race has a first entrant");
            }
            let next = waiting.peek().map_or(Duration::MAX, |(_, entrant)| entrant.delay);
            let Ok((index, result)) = results.recv_timeout(next.saturating_sub(started.elapsed()))
            else {
                continue;
            };
            let result = result.unwrap_or_else(|panic| resume_unwind(panic));
            if is_final(index, &result) {
                return result;
            }
            first = if index == 0 { Some(result) } else { first };
            (running, is_hurried) = (running - 1, true);
        }
    })
}

/// Stops `work` after a time. This is only for what cannot change an outcome.
pub fn within<T: Send>(
    control: &Control,
    time: Duration,
    work: impl FnOnce(&Control) -> T + Send,
) -> T {
    let timed = control.child();
    let alarm = |_: &Control| {
        timed.stop(Stop::Timeout);
        None
    };
    let entrants =
        vec![Entrant::new(Duration::ZERO, |own| Some(work(own))), Entrant::new(time, alarm)];
    race(&timed, entrants, |index, _| index == 0).expect("the work has a result")
}

/// For work that does not look at its control, such as a solver's query or another process: calls
/// `interrupt` from a stop until the work has ended.
pub fn interrupting<T>(
    control: &Control,
    mut interrupt: impl FnMut() + Send,
    work: impl FnOnce() -> T,
) -> T {
    /// An interrupt between two queries is lost, so it is repeated.
    const AGAIN: Duration = Duration::from_millis(10);
    std::thread::scope(|scope| {
        let (working, (_running, ended)) = (StopOnDrop(control.child()), mpsc::channel::<()>());
        let watched = working.0.clone();
        scope.spawn(move || {
            watched.wait_for_stop();
            while control.reason().is_some() {
                interrupt();
                if ended.recv_timeout(AGAIN) != Err(RecvTimeoutError::Timeout) {
                    break;
                }
            }
        });
        work()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const NEVER: Duration = Duration::from_secs(1 << 30);

    fn endless<'a>(delay: Duration) -> Entrant<'a, Option<u8>> {
        Entrant::new(delay, |control| {
            control.wait_for_stop();
            None
        })
    }

    fn giving<'a>(delay: Duration, result: Option<u8>) -> Entrant<'a, Option<u8>> {
        Entrant::new(delay, move |_| result)
    }

    fn winner(entrants: Vec<Entrant<Option<u8>>>) -> Option<u8> {
        race(&Control::default(), entrants, |_, result| result.is_some())
    }

    #[test]
    fn the_first_final_result_stops_the_others() {
        assert_eq!(winner(vec![endless(Duration::ZERO), giving(Duration::ZERO, Some(2))]), Some(2));
        assert_eq!(winner(vec![giving(Duration::ZERO, Some(1)), giving(NEVER, Some(2))]), Some(1));
    }

    #[test]
    fn giving_up_starts_those_that_wait() {
        assert_eq!(winner(vec![giving(Duration::ZERO, None), giving(NEVER, Some(2))]), Some(2));
        assert_eq!(winner(vec![giving(Duration::ZERO, None), giving(NEVER, None)]), None);
    }

    #[test]
    fn a_panic_stops_the_others() {
        let faulty = || Entrant::new(Duration::ZERO, |_| resume_unwind(Box::new("a fault")));
        for entrants in
            [vec![endless(Duration::ZERO), faulty()], vec![faulty(), endless(Duration::ZERO)]]
        {
            let panic =
                catch_unwind(AssertUnwindSafe(|| winner(entrants))).expect_err("it is passed on");
            assert_eq!(panic.downcast_ref(), Some(&"a fault"));
        }
    }

    #[test]
    fn a_stop_goes_down_and_a_cleared_depth_up() {
        let root = Control::default();
        let (small, large) = (root.child(), root.child());
        small.limit_memory(10);
        small.child().clear(3);
        root.note_memory(11);
        assert_eq!((small.child().reason(), large.reason()), (Some(Stop::Memory), None));
        assert_eq!((root.progress().cleared, large.progress().cleared), (Some(3), None));
        let waited = within(&root, Duration::ZERO, |own| {
            own.wait_for_stop();
            own.reason()
        });
        assert_eq!((waited, root.reason()), (Some(Stop::Timeout), None));
    }
}
