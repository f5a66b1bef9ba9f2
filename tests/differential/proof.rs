//! Compares `prove` with explicit search.

use crate::common::Answer;
use crate::routes::{Finding, open};
use crate::{Spec, run};
use itertools::Itertools;

/// How far the search goes at least, where the states may never end.
const LENGTH: usize = 6;

/// A proof takes no liveness. With `is_finite`, a guard bounds the states.
pub fn for_proof(spec: &Spec, is_finite: bool, is_constrained: bool) -> Spec {
    let body = spec.body.to_string();
    let lines = body.lines().filter(|line| {
        (is_constrained || !line.contains("CONSTRAINT")) && !line.contains("PROPERTY Live")
    });
    let mut lines = lines.map(|line| match line.strip_prefix("Next == ") {
        Some(action) if is_finite => format!("Next == ({action}) /\\ Finite'\n"),
        _ => format!("{line}\n"),
    });
    // Without any invariant there may be nothing to prove.
    Spec { body: (lines.join("") + "Always == TRUE\n\\* cfg INVARIANT Always\n").into(), ..*spec }
}

/// A proof that needs no constraint is compared with a search that has none.
pub fn compare(spec: &Spec, is_finite: bool, is_constrained: bool, options: &[&str]) -> Finding {
    let steps = spec.length.max(LENGTH);
    let (folder, length) = (for_proof(spec, is_finite, is_constrained).folder(), steps.to_string());
    let bound: &[&str] = if is_finite { &[] } else { &["--length", &length] };
    let search = |folder| run(folder, &[&["check", "--engine", "explicit"], bound].concat());
    let constrained = search(&folder);
    if constrained.outcome() == "parse-error" {
        return Finding::Open("shrinking has removed the guard".into());
    }
    if let Some(finding) = open(&constrained) {
        return finding;
    }
    let (proof, free) =
        (run(&folder, &[&["prove"], options].concat()), for_proof(spec, is_finite, false).folder());
    let search =
        if is_constrained && proof.json["complete"] == true { search(&free) } else { constrained };
    open(&search).unwrap_or_else(|| agree(&search, &proof, (!is_finite).then_some(steps)))
}

/// `bound` is that of the search, if the states may go on beyond it.
pub fn agree(search: &Answer, proof: &Answer, bound: Option<usize>) -> Finding {
    match open(proof) {
        Some(Finding::Open(_)) if proof.outcome() == "unknown" => {
            let summary = proof.json["summary"].as_str().unwrap_or_default();
            return Finding::Open(summary.split([';', '(', '`']).next().unwrap_or_default().into());
        }
        Some(finding) => return finding,
        None => {}
    }
    let agrees = match (search.outcome(), proof.outcome()) {
        ("ok", "ok") => {
            let is_cut =
                |answer: &Answer| answer.json["rests_on"].to_string().contains("CONSTRAINT");
            is_cut(proof)
                || proof.json["complete"] == true
                    && (bound.is_some() || search.json["complete"] == true)
        }
        ("ok", _) => bound.is_some_and(|steps| proof.states().len() > steps + 1),
        (_, "ok") => false,
        // Several things may be wrong after the same number of steps, and either may be named.
        _ => search.states().len() == proof.states().len(),
    };
    match agrees {
        true => Finding::AgreementOn(proof.outcome().into()),
        false => Finding::Disagreement(format!("{}\n{}", search.json, proof.json)),
    }
}
