//! A verdict in words. Text, JSON and HTML all say what this says.

use crate::control::{Progress, Stop};
use crate::diagnostic::Diagnostic;
use crate::eval::Cause;
use crate::source::Sources;
use crate::value::Value;
use crate::verdict::{
    Aim, Behaviours, Bound, Breach, Claim, Extent, Generality, Instances, Outcome, Proof, Reason,
    Reduction, Role, Shortest, Shortfall, Suite, Theorem, Trace, Verdict, Violation, Witness,
    steps,
};
use itertools::Itertools;

pub struct Statement<'a> {
    pub outcome: Outcome,
    /// In one sentence, unless the diagnostics say it all.
    pub summary: String,
    /// Whether it covers every behaviour.
    pub complete: bool,
    /// Each bound and reduction, as the user would write it.
    pub rests_on: Vec<String>,
    pub max_len: Option<usize>,
    /// For a search that did not finish, the length up to which there is no violation.
    pub cleared: Option<usize>,
    pub violated: Option<&'a str>,
    /// The goal that the trace reaches.
    pub reached: Option<&'a str>,
    pub because: Option<&'a Cause>,
    pub blocked: &'a [Cause],
    pub is_beyond_limits: bool,
    pub is_in_temporal_formula: bool,
    pub trace: Option<&'a Trace>,
    /// For a trace from an initial state that is no lasso, whether none is shorter.
    pub is_shortest: Option<bool>,
    pub proof: Option<&'a Proof>,
    pub borrowed: &'a [std::sync::Arc<str>],
    pub shortfall: Option<&'a Shortfall>,
    pub is_for_all_sizes: bool,
    pub instances: Option<&'a Instances>,
    pub diagnostics: Vec<Diagnostic>,
}

impl<'a> Statement<'a> {
    pub(super) fn new(outcome: Outcome, summary: impl Into<String>) -> Self {
        Statement {
            outcome,
            summary: summary.into(),
            complete: false,
            rests_on: Vec::new(),
            max_len: None,
            cleared: None,
            violated: None,
            reached: None,
            because: None,
            blocked: &[],
            is_beyond_limits: false,
            is_in_temporal_formula: false,
            trace: None,
            is_shortest: None,
            proof: None,
            borrowed: &[],
            shortfall: None,
            is_for_all_sizes: false,
            instances: None,
            diagnostics: Vec::new(),
        }
    }

    /// For an `ok`, which may say more already.
    pub fn reaching(mut self, Witness { name, trace, shortest }: &'a Witness) -> Self {
        let when = trace.iter().map(|trace| format!(" after {}", steps(trace.states.len() - 1)));
        let said = format!("{name} is reached{}", when.format(""));
        self.summary = [said, self.summary].iter().filter(|part| !part.is_empty()).join("; ");
        self.diagnostics.extend(trace.iter().flat_map(|trace| trace.warning.clone()));
        let is_shortest = trace.as_ref().map(|_| *shortest == Shortest::Yes);
        Statement { reached: Some(name), trace: trace.as_ref(), is_shortest, ..self }
    }

    /// What stands before the false part, and before the false guards.
    pub fn cause_headings(&self) -> [String; 2] {
        let last = self.trace.map_or(0, |trace| trace.states.len());
        [
            format!("Why {} is false", self.violated.unwrap_or("it")),
            format!("What blocks each action in state {last}"),
        ]
    }

    pub fn short_of(mut self, shortfall: Option<&'a Shortfall>) -> Self {
        self.summary.extend(shortfall.map(|shortfall| match shortfall.is_stuck {
            true => "; the search for short lemmas has ended, so a lemma of yours is likelier to help than more time",
            false => "; lemmas were still being found, so more time may help",
        }));
        Statement { shortfall, ..self }
    }

    pub fn among(mut self, instances: Option<&'a Instances>) -> Self {
        let Some(Instances { failing, proved, open }) = instances else { return self };
        let mut parts = Vec::from_iter((!self.summary.is_empty()).then(|| self.summary.clone()));
        if !failing.is_empty() {
            parts.push(format!(
                "this is with {}",
                failing.iter().map(|(name, value)| format!("{name} = {value}")).join(", ")
            ));
        }
        parts.extend(
            open.iter().map(|(what, formula)| {
                format!("for all sizes, it is open whether {what}: {formula}")
            }),
        );
        if !proved.is_empty() {
            let sizes = |sizes: &Vec<_>| {
                sizes.iter().map(|(name, size)| format!("|{name}| = {size}")).join(" and ")
            };
            parts.push(format!(
                "the sizes that are proved are {}",
                proved.iter().map(sizes).join(", ")
            ));
        }
        self.summary = parts.join("; ");
        Statement { instances, ..self }
    }

    pub fn of(verdict: &'a Verdict, sources: &Sources) -> Self {
        let outcome = verdict.outcome();
        let holding = |extent: &Extent, summary: &dyn Fn(String) -> String| Statement {
            rests_on: rests_on(extent),
            max_len: extent.max_len(),
            ..Statement::new(outcome, summary(holds(extent, sources)))
        };
        let violated = |violation: &'a Violation| Statement {
            violated: violation.name.as_deref(),
            because: violation.because.as_ref(),
            blocked: &violation.blocked,
            is_beyond_limits: violation.is_beyond_limits(),
            is_in_temporal_formula: violation.is_in_temporal_formula(),
            trace: violation.trace.as_ref(),
            is_shortest: violation
                .trace
                .as_ref()
                .filter(|trace| {
                    trace.lasso.is_none()
                        && !matches!(violation.breach, Breach::Induction | Breach::Assumption)
                })
                .map(|_| violation.shortest == Shortest::Yes),
            diagnostics: violation
                .diagnostics
                .iter()
                .chain(violation.trace.iter().flat_map(|it| &it.warning))
                .cloned()
                .collect(),
            ..Statement::new(
                outcome,
                match violation.shortest {
                    Shortest::NotWaitedFor => format!(
                        "{}; there may be a shorter trace, which --shortest waits for",
                        violation.summary
                    ),
                    Shortest::Yes | Shortest::NotSought => violation.summary.clone(),
                },
            )
        };
        match verdict {
            Verdict::Holds(extent) => Statement {
                complete: extent.is_complete() && !matches!(extent.claim, Claim::Suite(_)),
                is_for_all_sizes: extent.generality.is_some(),
                proof: verdict.theorem().map(|theorem| &theorem.proof),
                borrowed: verdict.theorem().map_or(&[], |theorem| &theorem.borrowed),
                ..holding(extent, &|said| said)
            },
            Verdict::Violated(violation) if let Some(Role::Goal(extent)) = &violation.role => {
                let name = violation.name.as_deref().unwrap_or_default();
                Statement {
                    summary: format!(
                        "{name} is not reached in {}{}",
                        behaviours(extent),
                        narrowed(extent, sources)
                    ),
                    complete: extent.is_complete(),
                    rests_on: rests_on(extent),
                    max_len: extent.max_len(),
                    ..violated(violation)
                }
            }
            Verdict::Violated(violation) => violated(violation),
            Verdict::Unknown(Reason::Stopped(stop, progress)) => {
                unfinished(stopped(*stop), progress)
            }
            Verdict::Unknown(Reason::GaveUp(why, progress)) => unfinished(why, progress),
            Verdict::Unknown(Reason::Unsupported(error) | Reason::Bug(error)) => {
                Statement { diagnostics: vec![error.clone()], ..Statement::new(outcome, "") }
            }
            Verdict::Unknown(Reason::PartlyUnsupported(extent, parts)) => Statement {
                diagnostics: parts.clone(),
                ..holding(extent, &|said| {
                    format!("part of the model is not checked; for the rest, {said}")
                })
            },
            Verdict::Unknown(Reason::OwnBound(extent, bound)) => Statement {
                cleared: extent.length().filter(|_| extent.max_len().is_none()),
                ..holding(extent, &|said| {
                    format!(
                        "{said}; but symcheck chose that bound: to accept it, pass {}",
                        bound_name(bound)
                    )
                })
            },
            Verdict::Unknown(Reason::DoubtfulDeadlock(violation, most)) => Statement {
                summary: format!(
                    "{}{}; a larger one may enable an action",
                    violation.summary,
                    picked_freely(*most)
                ),
                rests_on: vec![bound_name(&Bound::MaxLen(*most))],
                max_len: Some(*most),
                ..violated(violation)
            },
        }
    }
}

fn stopped(stop: Stop) -> &'static str {
    match stop {
        Stop::Interrupt => "interrupted",
        Stop::Timeout => "the time limit was reached",
        Stop::Memory => "the memory limit was reached",
        Stop::Capacity => "there are more distinct values than can be stored",
    }
}

fn unfinished<'a>(why: &str, progress: &Progress) -> Statement<'a> {
    let reached = match progress.cleared {
        Some(length) if progress.has_liveness_left => {
            format!("; no violation of safety in behaviours of up to {}", steps(length))
        }
        Some(length) => format!("; no violation in behaviours of up to {}", steps(length)),
        None if progress.runs > 0 => {
            format!("; no violation in {} random behaviours", progress.runs)
        }
        None if progress.engine.is_some() => "; no depth was cleared".into(),
        None => String::new(),
    };
    let saved = progress.saved.map(|states| {
        format!("; --resume goes on from a checkpoint of {} states", indicatif::HumanCount(states))
    });
    Statement {
        cleared: progress.cleared,
        ..Statement::new(Outcome::Unknown, format!("{why}{reached}{}", saved.unwrap_or_default()))
    }
}

fn bound_name(bound: &Bound) -> String {
    match bound {
        Bound::Length(length) => format!("--length {length}"),
        Bound::MaxLen(most) => format!("--max-len {most}"),
        Bound::Constraint(name) => format!("CONSTRAINT {name}"),
        Bound::ActionConstraint(name) => format!("ACTION_CONSTRAINT {name}"),
        Bound::Simulation { runs, length } => format!("--runs {runs} --length {length}"),
        Bound::Draws => "random draws".into(),
        Bound::Exit => "TLCSet(\"exit\")".into(),
    }
}

fn reduction_name(reduction: &Reduction) -> String {
    match reduction {
        Reduction::View(name) => format!("VIEW {name}"),
        Reduction::Symmetry(name, _) => format!("SYMMETRY {name}"),
        Reduction::Sorts(_) => "--symmetry auto".into(),
    }
}

fn rests_on(extent: &Extent) -> Vec<String> {
    extent
        .bounds
        .iter()
        .map(bound_name)
        .chain(extent.reductions.iter().map(reduction_name))
        .collect()
}

fn picked_freely(most: usize) -> String {
    format!(", with sequences and sets that are picked freely of size up to {most} (--max-len)")
}

/// The claim, with the bounds that say which behaviours it is about; and then all that narrows it.
fn holds(extent: &Extent, sources: &Sources) -> String {
    let mut said = match &extent.claim {
        Claim::Assumptions => "the assumptions hold; the model names no behaviour".into(),
        Claim::Reach => "deadlock is not checked".into(),
        Claim::Behaviours(behaviours) => of_behaviours(behaviours, extent),
        Claim::Suite(suite) => of_suite(suite, extent),
        Claim::Inductive { name, k, implied } => {
            let degree = if *k == 1 { String::new() } else { format!("{k}-") };
            let implies = if implied.is_empty() { "" } else { ", and implies " };
            format!(
                "{name} holds initially and is {degree}inductive{implies}{}{}",
                implied.join(", "),
                extent
                    .generality
                    .as_ref()
                    .map_or(String::new(), |it| format!(", {}", for_all_sizes(it)))
            )
        }
        Claim::Proved(theorem) => proved(theorem, extent.generality.as_ref()),
        Claim::Process { name, faults, is_fair, minimal_size } => {
            let mut said = format!("{name} has no {}", faults.join(", no "));
            said.extend(is_fair.then_some(" (under fair choice)"));
            said.extend(
                extent.length().map(|length| format!(" within {} of its start", steps(length))),
            );
            said.extend(minimal_size.map(|size| {
                format!("; it minimises to {size} state{}", if size == 1 { "" } else { "s" })
            }));
            said
        }
    };
    if let Some(Generality { rules_out_deadlock, .. }) = extent.generality {
        said += "; any other constant has its configured value";
        said.extend((!rules_out_deadlock).then_some(", and deadlock is not covered"));
    }
    said += &narrowed(extent, sources);
    match extent.claim {
        Claim::Behaviours(Behaviours { has_safety: false, has_liveness: false, .. }) => {
            said + " (the model names no invariant)"
        }
        Claim::Behaviours(Behaviours { has_liveness: true, .. }) if extent.length().is_some() => {
            said + "; a longer one may violate liveness"
        }
        Claim::Suite(_) => said + "; nothing else was checked",
        _ => said,
    }
}

fn narrowed(extent: &Extent, sources: &Sources) -> String {
    let mut said = String::new();
    for bound in &extent.bounds {
        said += &match bound {
            Bound::Length(_) | Bound::Simulation { .. } | Bound::Exit => continue,
            Bound::MaxLen(most) => picked_freely(*most),
            Bound::Constraint(_) | Bound::ActionConstraint(_) => {
                format!(", as far as {} holds", bound_name(bound))
            }
            Bound::Draws => ", for the spec's random draws as they fell".into(),
        };
    }
    for reduction in &extent.reductions {
        said += &match reduction {
            Reduction::Sorts(sorts) => {
                let sets =
                    sorts.iter().map(|sort| Value::Set(sort.iter().cloned().collect()).brief());
                format!(", up to the symmetry of {}", sets.format(" and of "))
            }
            _ => format!(", up to {}", reduction_name(reduction)),
        };
        if let Reduction::Symmetry(_, Some(place)) = reduction {
            said += &format!(" (which {} may break)", sources.locate(*place));
        }
    }
    said
}

/// Those that the bounds leave.
fn behaviours(extent: &Extent) -> String {
    let said = extent.bounds.iter().find_map(|bound| {
        Some(match bound {
            Bound::Simulation { runs, length } => {
                format!("{runs} random behaviours of up to {length} steps")
            }
            Bound::Length(length) => format!("behaviours of up to {}", steps(*length)),
            Bound::Exit => {
                "the states reached until the spec ended the search with `TLCSet`".into()
            }
            Bound::MaxLen(_) | Bound::Constraint(_) | Bound::ActionConstraint(_) | Bound::Draws => {
                return None;
            }
        })
    });
    said.unwrap_or_else(|| "any behaviour".into())
}

fn of_behaviours(claim: &Behaviours, extent: &Extent) -> String {
    if !claim.exist && matches!(extent.bounds.first(), Some(Bound::Simulation { .. })) {
        return "there is no behaviour to draw".into();
    }
    let has_lassos = claim.has_liveness && extent.length().is_some();
    let lassos = if has_lassos { ", nor in any that loops or stutters within them" } else { "" };
    format!("no violation in {}{lassos}", behaviours(extent))
}

fn of_suite(Suite { aim, traces, is_whole, covers }: &Suite, extent: &Extent) -> String {
    let count = match traces.len() {
        1 => "1 trace".into(),
        count => format!("{count} different traces"),
    };
    let what = match aim {
        Aim::Random => String::new(),
        Aim::Goal => " to the goal".into(),
        Aim::Actions => format!(", with each of the {covers} actions that can be taken"),
        Aim::Transitions => format!(", with each of the {covers} transitions"),
    };
    let within = extent.length().map(|length| format!(" within {}", steps(length)));
    let all = if *is_whole { ", which are all that there are" } else { "" };
    format!("wrote {count}{what}{all}{}", within.unwrap_or_default())
}

fn for_all_sizes(Generality { sorts, ranges, is_narrowed, .. }: &Generality) -> String {
    let ranges = ranges.iter().map(|range| format!(" and every {range}")).join("");
    let narrowed = if *is_narrowed { ", as far as the assumptions allow" } else { "" };
    format!("for every finite, non-empty size of {}{ranges}{narrowed}", sorts.join(", "))
}

fn proved(
    Theorem { properties, rules_out_deadlock, borrowed, proof }: &Theorem,
    generality: Option<&Generality>,
) -> String {
    let names = properties.iter().map(|(name, is_partial)| match is_partial {
        true => format!("the safety part of {name}"),
        false => name.to_string(),
    });
    let deadlock = if *rules_out_deadlock { ", and none ends in deadlock" } else { "" };
    let claim = match &names.collect_vec()[..] {
        [] if *rules_out_deadlock => "no behaviour ends in deadlock or an error".into(),
        [] => "no behaviour ends in an error (the model names no invariant)".into(),
        [only] => format!("{only} holds in every behaviour{deadlock}"),
        [others @ .., last] => {
            format!("{} and {last} hold in every behaviour{deadlock}", others.join(", "))
        }
    };
    let method = if proof.k > 1 {
        format!(", by {0}-induction (induct --k {0})", proof.k)
    } else {
        String::new()
    };
    let credit = if borrowed.is_empty() { "" } else { ", with lemmas from the spec's own " };
    let scope = generality.map_or("for these constants only".into(), for_all_sizes);
    format!("{claim}; this is proved {scope}{method}{credit}{}", borrowed.join(", "))
}

impl Shortfall {
    /// What stands before the partial invariant, and before the counterexample.
    pub fn headings(&self) -> [String; 2] {
        let lemmas = if self.lemmas == 1 {
            "1 lemma is".into()
        } else {
            format!("{} lemmas are", self.lemmas)
        };
        let cause = self
            .trace
            .states
            .get(1)
            .map_or("this state".into(), |state| format!("this step of {}", state.action));
        [
            format!("{lemmas} kept by every step, for as long as the other conjuncts are"),
            format!("Still open, because of {cause}, which may not be reachable"),
        ]
    }
}
