//! Compares an exhaustive explicit search with TLC, which `$TLC` runs. The differences that are let
//! pass are those in `docs/migrating.md`.

use crate::common::{Answer, Folder};
use crate::routes::{Finding, is_in_temporal_formula, open};
use crate::{Spec, run};
use itertools::Itertools;
use std::process::Command;

/// Larger models would only make TLC slow.
const MAX_STATES: u64 = 20_000;

pub fn compare(spec: &Spec) -> Finding {
    let finite = spec.with("CONSTRAINT Finite");
    match compare_once(&finite) {
        // TLC evaluates every disjunct of a guard, and every operand of a set operator. In the spec
        // with its hidden parts, neither makes a difference.
        Finding::Disagreement(_) => {
            match compare_once(&Spec { body: format!("{:#}", finite.body).into(), ..finite }) {
                Finding::Agreement => {
                    Finding::Open("agreed, once both evaluate the same operands".into())
                }
                finding => finding,
            }
        }
        finding => finding,
    }
}

fn compare_once(spec: &Spec) -> Finding {
    let folder = spec.folder();
    let ours = run(&folder, &["check", "--engine", "explicit"]);
    let count = |name| ours.json["stats"][name].as_u64().unwrap_or_default();
    if let Some(finding) = open(&ours) {
        return finding;
    }
    if ours.outcome() == "config-error" {
        return Finding::Open("shrinking has removed the constraint".into());
    }
    if count("distinct") > MAX_STATES {
        return Finding::Open("too many states".into());
    }
    if is_in_a_mixed_set(&ours, &folder) {
        return Finding::Open("a set is written with values of unlike types".into());
    }
    let command = std::env::var("TLC").expect("$TLC names the command");
    let mut words = command.split_whitespace();
    let output = Command::new(words.next().expect("$TLC is not empty"))
        .args(words)
        .args(["-tool", "-noGenerateSpecTE", "-workers", "1", "Test.tla"])
        .current_dir(folder.path())
        .output()
        .expect("TLC starts");
    let log = String::from_utf8_lossy(&output.stdout);
    let messages = |code: u32| log.matches(&format!("STARTMSG {code}:")).count();
    let refusals = [
        ("Overflow when computing", "TLC's integers overflow"),
        ("TLC can't handle a number this big", "TLC's integers overflow"),
        ("Cannot cast tlc2.value", "one of TLC's Java overrides fails"),
        ("check if non-record", "TLC tests a function against a set of records"),
        ("action composition", "TLC has no \\cdot"),
        ("cannot handle the temporal formula", "TLC refuses the formula"),
        ("is a tautology", "TLC refuses the formula"),
    ];
    if let Some((_, why)) = refusals.iter().find(|refusal| log.contains(refusal.0)) {
        return Finding::Open(why.to_string());
    }
    if spec.has_misfits && is_in_the_key_of_an_except(&log, &folder) {
        return Finding::Open("a key of EXCEPT is unlike the function's keys".into());
    }
    let is_finite_violation = [2107, 2108, 2110, 2112].into_iter().any(|code| messages(code) > 0);
    let theirs = match output.status.code() {
        Some(0) => "ok",
        Some(11) => "deadlock",
        _ if is_finite_violation => "safety-violated",
        Some(13) => "liveness-violated",
        Some(14) => "assertion-failed",
        Some(75..=77 | 255) => "eval-error",
        _ => "something else",
    };
    let states = (messages(2216) + messages(2217)).max(1);
    let agrees = match (ours.outcome(), theirs) {
        ("ok", "ok") => {
            let digits = log.replace(',', "");
            digits.contains(&format!(" {} distinct states found 0 states", count("distinct")))
                && digits.contains(&format!("state graph search is {}.", count("depth")))
        }
        ("liveness-violated", "liveness-violated") => true,
        // TLC shows no trace for these.
        ("eval-error" | "assertion-failed", _) if is_in_temporal_formula(&ours) => theirs != "ok",
        ("ok" | "liveness-violated", _) | (_, "ok" | "liveness-violated" | "something else") => {
            false
        }
        (first @ ("safety-violated" | "deadlock"), second) if first == second => {
            ours.states().len().max(1) == states
        }
        // TLC looks at a state's successors before it has expanded the rest of that level.
        _ => ours.states().len().abs_diff(states) <= 1,
    };
    match agrees {
        true => Finding::Agreement,
        false => Finding::Disagreement(format!("{}\nTLC: {theirs}\n{}", ours.json, excerpt(&log))),
    }
}

/// TLC fails on such a set only once it compares the elements.
fn is_in_a_mixed_set(answer: &Answer, folder: &Folder) -> bool {
    let text = std::fs::read_to_string(folder.path().join("Test.tla")).expect("it was written");
    let is_there = |error: &serde_json::Value| {
        let [line, column] =
            ["line", "column"].map(|field| error[field].as_u64().map(|at| at as usize - 1));
        let is_clash = error["message"].as_str()?.starts_with("cannot compare");
        Some(is_clash && text.lines().nth(line?)?.get(column?..)?.starts_with('{'))
    };
    answer.json["diagnostics"]
        .as_array()
        .into_iter()
        .flatten()
        .any(|error| is_there(error) == Some(true))
}

/// Whether TLC could not compare two values, and was in an `EXCEPT` itself and not in an operand.
fn is_in_the_key_of_an_except(log: &str, folder: &Folder) -> bool {
    let text = std::fs::read_to_string(folder.path().join("Test.tla")).expect("it was written");
    let innermost = || {
        let place = log.lines().rfind(|line| line.contains(". Line "))?;
        let numbers = place.split([' ', ',']).filter_map(|word| word.parse::<usize>().ok());
        let [line, first, _, last] = numbers.collect_array()?;
        text.lines().nth(line - 1)?.get(first - 1..last)
    };
    log.contains("Attempted to check equality")
        && innermost().is_some_and(|expr| expr.starts_with('[') && expr.contains(" EXCEPT !"))
}

/// The log from the search on, without its markers.
fn excerpt(log: &str) -> String {
    let lines = log.lines().skip_while(|line| !line.starts_with("Starting..."));
    lines.filter(|line| !line.starts_with("@!@!@")).take(40).collect::<Vec<_>>().join("\n")
}
