//! `symcheck compare`: each engine in a process of its own, so that its time and memory are its own.

use super::args::{Common, Compare, Constants, Formulas};
use crate::control::{Control, Engine, Progress};
use crate::diagnostic::{Diagnostic, Severity};
use crate::model::{IN_TEMPORAL, Outcome, Verdict};
use crate::report::comparison::Run;
use crate::report::{engine_name, outcome_name};
use std::ffi::{OsStr, OsString};
use std::io::{self, Read};
use std::process::{Command, Stdio};
use std::time::Duration;

/// How often a running engine is looked after.
const TICK: Duration = Duration::from_millis(5);

pub fn run(args: &Compare, common: &Common, control: &Control) -> (Verdict, Vec<Run>) {
    let mut runs = Vec::new();
    for engine in [Engine::Symbolic, Engine::Explicit] {
        *control.progress() = Progress { engine: Some(engine), ..Progress::default() };
        let answer = answer(engine, args, common, control);
        runs.push(answer.unwrap_or_else(|error| Run::failed(engine, &error.to_string())));
    }
    let mut verdict = conclude(&runs[0], &runs[1], args.length);
    verdict.length = Some(args.length);
    for diagnostic in runs.iter().flat_map(diagnostics) {
        if !verdict.diagnostics.contains(&diagnostic) {
            verdict.diagnostics.push(diagnostic);
        }
    }
    (verdict, runs)
}

fn answer(engine: Engine, args: &Compare, common: &Common, control: &Control) -> io::Result<Run> {
    let mut child = Command::new(std::env::current_exe()?)
        .args(["check", "--json", "--engine", engine_name(engine)])
        .args(options(args, common))
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(if common.verbose > 0 { Stdio::inherit() } else { Stdio::null() })
        .spawn()?;
    let mut output = child.stdout.take().expect("it is piped");
    let reader = std::thread::spawn(move || {
        let mut text = String::new();
        output.read_to_string(&mut text).map(|_| text)
    });
    while !reader.is_finished() {
        if control.is_stopped() {
            child.kill()?;
        }
        std::thread::sleep(TICK);
    }
    let (status, text) = (child.wait()?, reader.join().expect("reading does not panic")?);
    let run = serde_json::from_str(&text).ok().and_then(|answer| Run::of(engine, answer));
    run.ok_or_else(|| io::Error::other(format!("it ended without an answer ({status})")))
}

/// The arguments of `check` for the same model and limits.
fn options(args: &Compare, common: &Common) -> Vec<OsString> {
    let Compare { spec, constants, formulas, length, workers } = args;
    let Constants { config, no_config, values } = constants;
    let Formulas { init, next, specification, invariants, properties, cinit, no_deadlock } =
        formulas;
    let mut all = Vec::new();
    let mut add = |option: &str, value: &dyn AsRef<OsStr>| {
        let mut argument = OsString::from(format!("--{option}="));
        argument.push(value);
        all.push(argument);
    };
    add("length", &length.to_string());
    add("workers", &workers.to_string());
    config.iter().for_each(|file| add("config", file));
    values.iter().for_each(|(name, value)| add("const", &format!("{name}={value}")));
    for (option, names) in [
        ("init", init.as_slice()),
        ("next", next.as_slice()),
        ("spec", specification.as_slice()),
        ("cinit", cinit.as_slice()),
        ("inv", invariants),
        ("property", properties),
    ] {
        names.iter().for_each(|name| add(option, name));
    }
    common.lib.iter().for_each(|folder| add("lib", folder));
    common.timeout.iter().for_each(|limit| add("timeout", &limit.as_secs_f64().to_string()));
    add("max-memory", &common.max_memory().to_string());
    all.extend(no_config.then(|| "--no-config".into()));
    all.extend(no_deadlock.then(|| "--no-deadlock".into()));
    all.extend((0..common.verbose).map(|_| "-v".into()));
    all.extend(["--".into(), spec.into()]);
    all
}

fn conclude(first: &Run, second: &Run, length: usize) -> Verdict {
    let like = |run: &Run, summary: String| Verdict {
        complete: run.answer["complete"] == true,
        violated: run.answer["violated"].as_str().map(Into::into),
        ..Verdict::new(run.outcome, summary)
    };
    let said = |run: &Run| match run.summary() {
        "" => outcome_name(run.outcome).to_string(),
        summary => summary.to_string(),
    };
    let alone = |run: &Run, other: &Run| {
        let (name, other_name) = (engine_name(run.engine), engine_name(other.engine));
        let why = outcome_name(other.outcome);
        let summary = format!(
            "only the {name} engine has a verdict (the {other_name} one ends {why}): {}",
            said(run)
        );
        like(run, summary)
    };
    match (first.is_verdict(), second.is_verdict()) {
        (true, false) => alone(first, second),
        (false, true) => alone(second, first),
        (false, false) => {
            let is_unknown =
                first.outcome == Outcome::Unknown || second.outcome == Outcome::Unknown;
            let outcome = if is_unknown { Outcome::Unknown } else { first.outcome };
            Verdict::new(outcome, "neither engine has a verdict")
        }
        // The symbolic engine comes to temporal formulas only after safety, and stops at a lasso.
        _ if [first, second].iter().all(|run| run.outcome != Outcome::Ok)
            && [first, second].iter().any(|run| run.summary().contains(IN_TEMPORAL)) =>
        {
            like(second, format!("both engines find a fault: {}", said(second)))
        }
        // The explicit engine's lasso is short but not shortest, and may go through all of its states.
        _ if second.outcome == Outcome::LivenessViolated
            && (first.outcome == second.outcome
                || first.outcome == Outcome::Ok && second.states() > length) =>
        {
            match first.outcome {
                Outcome::Ok => like(
                    second,
                    format!("only the explicit engine's lasso is long enough: {}", said(second)),
                ),
                _ => like(first, format!("the engines agree: {}", said(first))),
            }
        }
        _ if first.outcome == Outcome::LivenessViolated
            || first.states() != second.states()
            || first.outcome != second.outcome && first.states() == 0 =>
        {
            Verdict::new(Outcome::Disagreement, "the engines disagree, which is a bug in symcheck")
        }
        _ if first.outcome == second.outcome => {
            let stronger = if second.answer["complete"] == true { second } else { first };
            like(stronger, format!("the engines agree: {}", said(stronger)))
        }
        // A model can go wrong in several ways at one depth, and either may be met first.
        _ => {
            like(first, format!("the engines find different faults at one depth: {}", said(first)))
        }
    }
}

/// The texts that the places point into were read by another process.
fn diagnostics(run: &Run) -> impl Iterator<Item = Diagnostic> {
    run.answer["diagnostics"].as_array().into_iter().flatten().map(|one| {
        let place = one["file"].as_str();
        let place = place.map(|file| format!("{file}:{}:{}: ", one["line"], one["column"]));
        let message = place.unwrap_or_default() + one["message"].as_str().unwrap_or_default();
        Diagnostic {
            severity: if one["severity"] == "error" { Severity::Error } else { Severity::Warning },
            help: one["help"].as_str().map(Into::into),
            ..Diagnostic::error(None, message)
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn verdicts_agree_only_with_traces_of_one_length() {
        let run = |engine, (outcome, states): (&str, usize)| {
            let answer = json!({"outcome": outcome, "trace": {"states": vec![0; states]}});
            Run::of(engine, answer).expect("a known outcome")
        };
        for (symbolic, explicit, expected) in [
            (("ok", 0), ("ok", 0), Outcome::Ok),
            (("ok", 0), ("deadlock", 2), Outcome::Disagreement),
            (("eval-error", 0), ("ok", 0), Outcome::Disagreement),
            (("deadlock", 3), ("deadlock", 2), Outcome::Disagreement),
            (("safety-violated", 2), ("deadlock", 2), Outcome::SafetyViolated),
            (("liveness-violated", 2), ("liveness-violated", 4), Outcome::LivenessViolated),
            (("ok", 0), ("liveness-violated", 7), Outcome::LivenessViolated),
            (("ok", 0), ("liveness-violated", 4), Outcome::Disagreement),
            (("liveness-violated", 4), ("ok", 0), Outcome::Disagreement),
            (("unknown", 0), ("deadlock", 2), Outcome::Deadlock),
            (("unsupported", 0), ("unknown", 0), Outcome::Unknown),
        ] {
            let runs = (run(Engine::Symbolic, symbolic), run(Engine::Explicit, explicit));
            assert_eq!(
                conclude(&runs.0, &runs.1, 5).outcome,
                expected,
                "{symbolic:?} {explicit:?}"
            );
        }
    }
}
