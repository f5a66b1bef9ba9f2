//! Runs a check with the clock that its workers bill their time by.

use crate::control::Engine;
use crate::eval::{Measure, Profile};
use crate::model::Model;
use crate::verdict::{Cost, Costs, Finding};
use itertools::Itertools;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

const TICK: Duration = Duration::from_micros(200);

pub fn profiled(model: &Model, check: impl FnOnce(&Profile) -> Finding) -> Finding {
    let (profile, started) = (&Profile::new(&model.program), Instant::now());
    let mut finding = std::thread::scope(|scope| {
        let (_running, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                profile.set_clock(started.elapsed());
            }
        });
        check(profile)
    });
    let is_symbolic = finding.figures.engine == Some(Engine::Symbolic);
    let measure = if is_symbolic { Measure::Gates } else { Measure::Microseconds };
    let mut amounts = profile.costs(measure);
    let merging = amounts.pop().filter(|_| is_symbolic).unwrap_or(0);
    let costs = profile.definitions.iter().zip(amounts).filter(|pair| pair.1 > 0);
    let costs = costs.map(|((&head, (name, body)), amount)| {
        let is_whole = head.file == body.file && head.start <= body.start;
        Cost { name: name.clone(), span: if is_whole { head.to(*body) } else { head }, amount }
    });
    let definitions = costs.sorted_by_key(|cost| std::cmp::Reverse(cost.amount)).collect();
    finding.figures.costs = Some(Costs { measure, definitions, merging });
    finding
}
