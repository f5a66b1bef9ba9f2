//! Compares `prove` with explicit search.

use crate::routes::{Finding, open};
use crate::{Spec, run};
use itertools::Itertools;

/// How far the search goes where the states may never end.
const LENGTH: usize = 6;

/// A proof takes no constraint and no liveness. With `is_finite`, a guard bounds the states.
fn for_proof(spec: &Spec, is_finite: bool) -> Spec {
    let body = spec.body.to_string();
    let lines =
        body.lines().filter(|line| !line.contains("CONSTRAINT") && !line.contains("PROPERTY Live"));
    let mut lines = lines.map(|line| match line.strip_prefix("Next == ") {
        Some(action) if is_finite => format!("Next == ({action}) /\\ Finite'\n"),
        _ => format!("{line}\n"),
    });
    Spec { body: lines.join("").into(), ..*spec }
}

pub fn compare(spec: &Spec, is_finite: bool) -> Finding {
    let (folder, length) = (for_proof(spec, is_finite).folder(), LENGTH.to_string());
    let bound: &[&str] = if is_finite { &[] } else { &["--length", &length] };
    let search = run(&folder, &[&["check", "--engine", "explicit"], bound].concat());
    if search.outcome() == "parse-error" {
        return Finding::Open("shrinking has removed the guard".into());
    }
    if let Some(finding) = open(&search) {
        return finding;
    }
    let proof = run(&folder, &["prove"]);
    match open(&proof) {
        Some(Finding::Open(_)) if proof.outcome() == "unknown" => {
            let summary = proof.json["summary"].as_str().unwrap_or_default();
            return Finding::Open(summary.split([';', '(', '`']).next().unwrap_or_default().into());
        }
        Some(finding) => return finding,
        None => {}
    }
    let agrees = match (search.outcome(), proof.outcome()) {
        ("ok", "ok") => {
            proof.json["complete"] == true && (!is_finite || search.json["complete"] == true)
        }
        ("ok", _) => !is_finite && proof.states().len() > LENGTH + 1,
        (_, "ok") => false,
        // Several things may be wrong after the same number of steps, and either may be named.
        _ => search.states().len() == proof.states().len(),
    };
    match agrees {
        true => Finding::AgreementOn(proof.outcome().into()),
        false => Finding::Disagreement(format!("{}\n{}", search.json, proof.json)),
    }
}
