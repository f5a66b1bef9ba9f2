//! Proves a model safe for behaviours of every length: IC3, with bounded search and k-induction
//! beside it. Whatever finds an invariant, only a check of its text makes the verdict `ok`.

use crate::control::{Control, Engine};
use crate::diagnostic::{Diagnostic, Severity};
use crate::eval::{Context, Error, ErrorKind};
use crate::ir::{Kind, Op};
use crate::model::{Hints, Invariant, Model, Outcome, Proof, Verdict};
use crate::race;
use crate::symbolic::{self, Ending};
use itertools::Itertools;
use std::sync::Mutex;
use std::time::Duration;

/// Most proofs are over by now, and never pay for a second solver.
const HEAD_START: Duration = Duration::from_millis(500);
/// Once IC3 has given up, the search for a counterexample goes at least this far.
const LAST_LENGTH: usize = 10;
const MAX_K: usize = 8;

/// Writes an invariant, reads it again, and checks that it is k-inductive. `Err` says why not.
pub type Confirm<'a> = &'a (dyn Fn(&Invariant, usize, &Control) -> Result<Proof, String> + Sync);

struct Prover<'a> {
    model: &'a Model,
    hints: &'a Hints,
    claim: &'a str,
    confirm: Confirm<'a>,
    max_memory: u64,
    /// What k-induction starts from, if the state has unbounded integers.
    partial: Mutex<Option<Invariant>>,
}

/// What a proof of the model would show.
pub fn claim(model: &Model) -> String {
    let is_partial = |name| model.liveness.goals.iter().any(|goal| goal.name == name);
    let names = model.properties.iter().map(|property| match is_partial(property.name.clone()) {
        true => format!("the safety part of {}", property.name),
        false => property.name.to_string(),
    });
    let deadlock = if model.check_deadlock { ", and none ends in deadlock" } else { "" };
    match &names.unique().collect_vec()[..] {
        [] if model.check_deadlock => "no behaviour ends in deadlock or an error".into(),
        [] => "no behaviour ends in an error (the model names no invariant)".into(),
        [only] => format!("{only} holds in every behaviour{deadlock}"),
        [others @ .., last] => {
            format!("{} and {last} hold in every behaviour{deadlock}", others.join(", "))
        }
    }
}

/// Nothing may be wrong in the model's initial states, and it must have no constraint or liveness.
pub fn prove(
    (model, hints, claim): (&Model, &Hints, &str),
    context: &Context,
    &symbolic::Options { workers, max_memory, .. }: &symbolic::Options,
    confirm: Confirm,
) -> Verdict {
    // A state must be all that a formula depends on.
    let is_register = |kind: &Kind| matches!(kind, Kind::Op(Op::TlcGet, _));
    if let Some(formula) = model.formulas().find(|&one| model.program.reaches(one, is_register)) {
        let error = Error::unsupported("a proof about a formula that uses `TLCGet`");
        return Verdict::of_evaluation(error.at(model.program.span(formula)));
    }
    let prover = Prover { model, hints, claim, confirm, max_memory, partial: Mutex::new(None) };
    let verdict = match workers {
        1 => prover.deduce(context),
        _ => {
            let runners: [race::Runner; 2] =
                [&|context| (prover.deduce(context), None), &|context| {
                    (prover.explore(context, usize::MAX), None)
                }];
            race::race(context, runners, HEAD_START, max_memory).0
        }
    };
    let verdict = match verdict.outcome {
        Outcome::Unknown if !context.control.is_stopped() => prover.fall_back(context, verdict),
        _ => verdict,
    };
    Verdict { engine: Some(Engine::Symbolic), ..verdict }
}

impl Prover<'_> {
    fn partial(&self) -> std::sync::MutexGuard<'_, Option<Invariant>> {
        self.partial.lock().expect("storing an invariant does not panic")
    }

    fn deduce(&self, context: &Context) -> Verdict {
        let mut progress = context.control.progress();
        (progress.engine, progress.cleared) = (Some(Engine::Symbolic), Some(0));
        drop(progress);
        let observer = |invariant| *self.partial() = Some(invariant);
        match symbolic::find_invariant(
            (self.model, self.hints),
            context,
            self.max_memory,
            &observer,
        ) {
            Ok(invariant) => match (self.confirm)(&invariant, 1, context.control) {
                Ok(proof) => self.proved(proof),
                Err(why) => {
                    let why =
                        format!("an invariant was found, but its text is not confirmed ({why})");
                    Verdict::new(Outcome::Unknown, why)
                }
            },
            Err(Ending::Verdict(verdict)) => *verdict,
            Err(Ending::Unknown(why)) => Verdict::new(Outcome::Unknown, why),
            Err(Ending::Obstacle(error)) if error.kind() == ErrorKind::Stopped => {
                Verdict::of_evaluation(error)
            }
            Err(Ending::Obstacle(error)) => Verdict {
                diagnostics: vec![Diagnostic {
                    severity: Severity::Warning,
                    ..error.into_diagnostic()
                }],
                ..Verdict::new(Outcome::Unknown, "a step from an arbitrary state cannot be encoded")
            },
        }
    }

    /// Bounded search and k-induction in turns, each time twice as far.
    fn explore(&self, context: &Context, most: usize) -> Verdict {
        let options = symbolic::Options {
            dump: None,
            workers: 1,
            max_memory: self.max_memory / 4,
            max_len: None,
            coverage: None,
        };
        let (mut length, mut k) = (0usize, 2);
        while length < most && !context.control.is_stopped() {
            length = length.saturating_mul(2).clamp(2, most);
            let (verdict, _) = symbolic::check(self.model, context, length, &options);
            if verdict.outcome != Outcome::Ok {
                return verdict;
            }
            let Some(partial) = self.partial().clone() else { continue };
            while k <= length.min(MAX_K) {
                if let Ok(proof) = (self.confirm)(&partial, k, context.control) {
                    return self.proved(proof);
                }
                k += 1;
            }
        }
        Verdict::new(Outcome::Unknown, "the search has reached its bound")
    }

    fn fall_back(&self, context: &Context, failed: Verdict) -> Verdict {
        let cleared = context.control.progress().cleared.unwrap_or(0);
        let verdict = self.explore(context, LAST_LENGTH.max(cleared + 2));
        if verdict.outcome != Outcome::Unknown {
            return verdict;
        }
        let why = match failed.summary.is_empty() {
            true => "there is no proof".into(),
            false => format!("there is no proof: {}", failed.summary),
        };
        let diagnostics = [failed.diagnostics, verdict.diagnostics].concat();
        Verdict { diagnostics, ..Verdict::unfinished(&why, *context.control.progress()) }
    }

    fn proved(&self, proof: Proof) -> Verdict {
        let mut summary = format!("{}; this is proved for these constants only", self.claim);
        if proof.k > 1 {
            summary += &format!(", by {0}-induction (induct --k {0})", proof.k);
        }
        Verdict { proof: Some(proof.into()), ..Verdict::safe(&summary) }
    }
}
