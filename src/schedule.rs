//! The one scheduler: runs several attempts at one question side by side, and stops those that lose.

use crate::control::{Control, Stop};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

/// How long an entrant has the cores before another may get them.
const TURN: Duration = Duration::from_millis(25);

/// An entrant's part of the time just now, against those of the others, given the time that it has had.
type Share<'a> = &'a dyn Fn(Duration) -> f64;

pub struct Entrant<'a, T> {
    delay: Duration,
    share: Option<Share<'a>>,
    run: Box<dyn FnOnce(&Control) -> T + Send + 'a>,
}

impl<'a, T> Entrant<'a, T> {
    /// It starts after `delay`, or sooner if another gives up. It must end soon after its control
    /// is stopped.
    pub fn new(delay: Duration, run: impl FnOnce(&Control) -> T + Send + 'a) -> Self {
        Entrant { delay, share: None, run: Box::new(run) }
    }

    /// Has it take turns with the others that have a share, in place of running beside them.
    pub fn taking_turns(self, share: Option<Share<'a>>) -> Self {
        Entrant { share, ..self }
    }
}

struct Player<'a> {
    index: usize,
    control: Control,
    share: Share<'a>,
    had: Duration,
    /// The time that its shares have given it, and that it has not had, in seconds.
    credit: f64,
}

/// The entrants that take turns. The first has the turn.
#[derive(Default)]
struct Turns<'a>(Vec<Player<'a>>);

impl Turns<'_> {
    fn pass(&mut self, spent: Duration) {
        let shares: Vec<_> = self.0.iter().map(|player| (player.share)(player.had)).collect();
        let total = shares.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        for (player, share) in self.0.iter_mut().zip(shares) {
            player.credit += spent.as_secs_f64() * share / total;
        }
        if let Some(last) = self.0.first_mut() {
            (last.had, last.credit) = (last.had + spent, last.credit - spent.as_secs_f64());
        }
        self.0.sort_by(|a, b| b.credit.total_cmp(&a.credit));
        self.0.iter().enumerate().for_each(|(place, player)| player.control.pause(place > 0));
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
        let (mut turns, mut turn_began) = (Turns::default(), started);
        loop {
            let is_due = |(index, entrant): &(usize, Entrant<T>)| {
                *index == 0 || is_hurried || started.elapsed() >= entrant.delay
            };
            while let Some((index, Entrant { run, share, .. })) = waiting.next_if(is_due) {
                if index > 0 && control.is_stopped() {
                    continue;
                }
                let (own, span, sender) =
                    (field.0.child(), tracing::Span::current(), sender.clone());
                turns.0.extend(share.map(|share| Player {
                    index,
                    control: own.clone(),
                    share,
                    had: Duration::ZERO,
                    credit: 0.0,
                }));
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
            let mut wait = next.saturating_sub(started.elapsed());
            // A pause from above holds up this loop too, which would otherwise undo it.
            if turns.0.len() > 1 && !control.is_stopped() {
                turns.pass(turn_began.elapsed().min(TURN));
                wait = wait.min(TURN);
            }
            turn_began = Instant::now();
            let Ok((index, result)) = results.recv_timeout(wait) else { continue };
            turns.0.retain(|player| player.index != index);
            turns.pass(Duration::ZERO);
            let result = result.unwrap_or_else(|panic| resume_unwind(panic));
            if is_final(index, &result) {
                return result;
            }
            first = if index == 0 { Some(result) } else { first };
            (running, is_hurried) = (running - 1, true);
        }
    })
}

/// The results of so many threads that do the same work. The calling one is among them.
pub fn crew<T: Send>(size: usize, work: impl Fn() -> T + Sync) -> Vec<T> {
    std::thread::scope(|scope| {
        let hire = |_| {
            std::thread::Builder::new()
                .stack_size(crate::memory::stack_size())
                .spawn_scoped(scope, &work)
                .ok()
        };
        let others: Vec<_> = (1..size).filter_map(hire).collect();
        let joined = others
            .into_iter()
            .map(|other| other.join().unwrap_or_else(|panic| resume_unwind(panic)));
        std::iter::once(work()).chain(joined).collect()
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
    fn the_turns_follow_the_shares_and_only_one_has_a_turn() {
        let player = |index, share| Player {
            index,
            control: Control::default(),
            share,
            had: Duration::ZERO,
            credit: 0.0,
        };
        let mut turns = Turns(vec![player(0, &|_| 3.0), player(1, &|_| 1.0), player(2, &|_| 0.0)]);
        (0..400).for_each(|_| turns.pass(TURN));
        assert!(!turns.0[0].control.is_stopped());
        turns.0.sort_by_key(|player| player.index);
        let had: Vec<_> = turns.0.iter().map(|player| player.had).collect();
        assert_eq!(had, [300 * TURN, 100 * TURN, Duration::ZERO]);
    }

    #[test]
    fn one_that_waits_for_its_turn_goes_on_when_the_other_gives_up() {
        let looks = |result: Option<u8>| {
            move |control: &Control| {
                (0..50).fold(result, |result, _| {
                    std::thread::sleep(Duration::from_millis(1));
                    result.filter(|_| !control.is_stopped())
                })
            }
        };
        let entrants = vec![
            Entrant::new(Duration::ZERO, looks(None)).taking_turns(Some(&|_| 1.0)),
            Entrant::new(Duration::ZERO, looks(Some(2))).taking_turns(Some(&|_| 0.0)),
        ];
        assert_eq!(winner(entrants), Some(2));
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
