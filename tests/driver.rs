//! The example of `docs/traces.md`: a ticket lock is tested with the traces of its spec.

pub mod common;

use serde::Deserialize;
use std::path::Path;

/// The implementation. Threads are numbered from 0.
struct Lock {
    tickets: Vec<Option<usize>>,
    dispenser: usize,
    serving: usize,
    /// The planted bug is to leave this off.
    wraps: bool,
}

impl Lock {
    fn draw(&mut self, thread: usize) {
        self.tickets[thread] = Some(self.dispenser);
        self.dispenser = (self.dispenser + 1) % self.tickets.len();
    }

    fn may_enter(&self, thread: usize) -> bool {
        self.tickets[thread] == Some(self.serving)
    }

    fn leave(&mut self, thread: usize) {
        self.tickets[thread] = None;
        self.serving += 1;
        if self.wraps {
            self.serving %= self.tickets.len();
        }
    }
}

#[derive(Deserialize)]
struct State {
    #[serde(rename = "mbt::actionTaken")]
    action: String,
    #[serde(rename = "mbt::nondetPicks")]
    picks: Picks,
    dispenser: usize,
}

#[derive(Deserialize)]
struct Picks {
    #[serde(with = "itf::de::As::<itf::de::Option<_>>")]
    t: Option<usize>,
}

fn replay(trace: &str, mut lock: Lock) -> Result<(), String> {
    let states = itf::trace_from_str::<State>(trace).expect("a trace").states;
    for (number, state) in states.iter().map(|state| &state.value).enumerate().skip(1) {
        let thread = state.picks.t.expect("each step is a thread's") - 1;
        match state.action.as_str() {
            "Draw" => lock.draw(thread),
            "Leave" => lock.leave(thread),
            "Enter" if lock.may_enter(thread) => {}
            action => return Err(format!("step {number}: thread {thread} cannot {action}")),
        }
        assert_eq!(lock.dispenser, state.dispenser);
    }
    Ok(())
}

#[test]
fn the_traces_pass_the_right_lock_and_catch_the_wrong_one() {
    let spec = Path::new(env!("CARGO_MANIFEST_DIR")).join("specs/ticket-lock/TicketLock.tla");
    let folder = common::Folder::with_files(&[]);
    let options = ["--const=N=3", "--cover=transitions", "-o", "traces"];
    let written = folder.json(&[&["traces", &*spec.to_string_lossy()], &options[..]].concat()).json;
    let names = written["traces"].as_array().expect("a list").iter().filter_map(|it| it.as_str());
    let traces = Vec::from_iter(names.map(|name| folder.read(name)));
    let test = |wraps| {
        let lock = || Lock { tickets: vec![None; 3], dispenser: 0, serving: 0, wraps };
        traces.iter().try_for_each(|trace| replay(trace, lock()))
    };
    assert_eq!(test(true), Ok(()));
    assert!(test(false).is_err_and(|failure| failure.ends_with("cannot Enter")));
}

#[test]
fn the_page_shows_this_driver() {
    let page = include_str!("../docs/traces.md").replace('\r', "");
    let shown = page.split("```rust\n").nth(1).and_then(|rest| rest.split("```").next());
    assert!(include_str!("driver.rs").replace('\r', "").contains(shown.expect("it has code")));
}
