//! The routes by which one spec is checked, and what it takes for two answers to agree.

use crate::common::{Answer, Folder};
use crate::{Spec, run};
use itertools::Itertools;

const SYMBOLIC_SWITCHES: [&str; 16] = [
    "memos",
    "choices",
    "splitting",
    "bits",
    "counters",
    "expansion",
    "elimination",
    "invariants",
    "enumeration",
    "branches",
    "pruning",
    "facts",
    "cadical",
    "stuttering",
    "ordering",
    "relaxation",
];

/// Each is compared with the explicit engine at its defaults.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Route {
    /// With these further options.
    Symbolic(Vec<String>),
    /// With these options, which must change nothing at all in the answer.
    Explicit(&'static [&'static str]),
    /// Both engines with every shortcut that there is, and explicit search with none.
    Rewriting,
    Symmetry,
    Proof,
    /// A proof without IC3.
    Clauses,
    /// Without the guard that keeps the states finite.
    UnboundedProof,
    /// On two workers that start at once, and for a moment only.
    HastyProof,
    /// The same question in other words, which this seed draws.
    Seams(u64),
    Tlc,
}

/// How a comparison came out.
pub enum Finding {
    Agreement,
    /// With the outcome, for a route that changes the spec.
    AgreementOn(String),
    /// Why there is nothing to compare.
    Open(String),
    Disagreement(String),
}

impl Route {
    /// Both engines as they are for every seed, and the other routes in turns.
    pub fn usual(spec: &Spec, seed: u64) -> Vec<Route> {
        let mut random = fastrand::Rng::with_seed(!seed);
        let other = match seed % 8 {
            0 => Route::Explicit(&["--interpret"]),
            1 if seed % 16 == 1 => Route::Explicit(&["--without", "memos"]),
            1 => Route::Explicit(&["--without", "memory"]),
            2..5 if is_symmetric(spec) => Route::Symmetry,
            2..5 => return vec![Route::Symbolic(Vec::new()), Route::Rewriting],
            _ => {
                let count = [1, 1, 2, 5][random.usize(..4)];
                let off = random.choose_multiple(SYMBOLIC_SWITCHES, count).join(",");
                let mut options = vec!["--without".into(), off];
                options.extend((random.u8(..4) == 0).then(|| "--no-rewrite".into()));
                options.extend((random.u8(..4) == 0).then(|| "--const=Wide=Nat".into()));
                // Two workers start with the plain strategy, and one with the reduced one.
                options.extend((random.u8(..4) == 0).then(|| "--workers=2".into()));
                Route::Symbolic(options)
            }
        };
        vec![Route::Symbolic(Vec::new()), Route::Rewriting, other]
    }

    pub fn name(&self) -> &'static str {
        match self {
            Route::Symbolic(options) if options.is_empty() => "symbolic",
            Route::Symbolic(_) => "symbolic, with switches",
            Route::Explicit(_) => "explicit, with switches",
            Route::Symmetry => "explicit, with symmetry",
            Route::Rewriting => "rewriting",
            Route::Proof => "prove",
            Route::Clauses => "clauses",
            Route::UnboundedProof => "prove without a bound",
            Route::HastyProof => "prove in haste",
            Route::Seams(_) => "seams",
            Route::Tlc => "TLC",
        }
    }

    pub fn compare(&self, spec: &Spec, folder: &Folder, explicit: &Answer) -> Finding {
        match self {
            Route::Symbolic(options) => {
                let options: Vec<_> = options.iter().map(String::as_str).collect();
                engines(explicit, &search(spec, folder, "symbolic", &options))
            }
            Route::Explicit(options) => {
                let other = search(spec, folder, "explicit", options);
                open(explicit).or(open(&other)).unwrap_or_else(|| {
                    agreement(explicit.without_costs() == other.without_costs(), explicit, &other)
                })
            }
            Route::Rewriting => rewriting(spec, folder),
            Route::Symmetry => symmetry(spec, explicit),
            Route::Proof => crate::proof::compare(spec, true, true, &[]),
            Route::Clauses => crate::proof::compare(spec, true, true, &["--without=ic3"]),
            Route::UnboundedProof => crate::proof::compare(spec, false, true, &[]),
            Route::HastyProof => crate::proof::compare(
                spec,
                false,
                false,
                &["--workers=2", "--without=delays", "--timeout=0.5"],
            ),
            Route::Seams(seed) => crate::seams::compare(spec, explicit, *seed),
            Route::Tlc => crate::tlc::compare(spec),
        }
    }
}

pub fn search(spec: &Spec, folder: &Folder, engine: &str, options: &[&str]) -> Answer {
    let length = spec.length.to_string();
    run(folder, &[&["check", "--engine", engine, "--length", &length], options].concat())
}

/// What an answer that is no verdict makes of a comparison.
pub fn open(answer: &Answer) -> Option<Finding> {
    match answer.outcome() {
        _ if answer.messages().contains("has a bug") => {
            Some(Finding::Disagreement(answer.json.to_string()))
        }
        "unknown" => Some(Finding::Open("unknown".into())),
        "unsupported" => {
            let cause = answer.messages().lines().last()?.split(' ').take(7).join(" ");
            Some(Finding::Open(format!("unsupported: {cause}")))
        }
        _ if answer.json["beyond_limits"] == true => Some(Finding::Open("beyond a limit".into())),
        _ => None,
    }
}

pub fn agreement(agrees: bool, first: &Answer, second: &Answer) -> Finding {
    match agrees {
        true => Finding::Agreement,
        false => Finding::Disagreement(format!("{}\n{}", first.json, second.json)),
    }
}

pub fn is_in_temporal_formula(answer: &Answer) -> bool {
    answer.json["in_temporal_formula"] == true
}

pub fn engines(explicit: &Answer, symbolic: &Answer) -> Finding {
    if let Some(finding) = open(symbolic).or(open(explicit)) {
        return finding;
    }
    let agrees = match (explicit.outcome(), symbolic.outcome()) {
        // The symbolic engine comes to temporal formulas only after safety, and stops at a lasso.
        (first, second) if [explicit, symbolic].into_iter().any(is_in_temporal_formula) => {
            first != "ok" && second != "ok"
        }
        (first @ ("ok" | "liveness-violated"), second)
        | (first, second @ ("ok" | "liveness-violated")) => first == second,
        // Several things may be wrong after the same number of steps, and either may be named.
        _ => explicit.states().len() == symbolic.states().len(),
    };
    agreement(agrees, explicit, symbolic)
}

fn rewriting(spec: &Spec, folder: &Folder) -> Finding {
    let eager = search(spec, folder, "explicit", &["--without=enumeration"]);
    let written = search(spec, folder, "explicit", &["--no-rewrite"]);
    let essence = |answer: &Answer| {
        let [outcome, diagnostics] = ["outcome", "diagnostics"].map(|key| answer.json[key].clone());
        let distinct =
            answer.json["stats"]["distinct"].as_u64().filter(|_| answer.outcome() == "ok");
        (outcome, diagnostics, distinct, answer.states().len())
    };
    match open(&written)
        .unwrap_or_else(|| agreement(essence(&eager) == essence(&written), &written, &eager))
    {
        Finding::Agreement => {
            engines(&written, &search(spec, folder, "symbolic", &["--without=enumeration"]))
        }
        finding => finding,
    }
}

fn is_symmetric(spec: &Spec) -> bool {
    let text = spec.body.to_string();
    let breakers = ["who ==", "CHOOSE p", "CHOOSE c", "CHOOSE a"];
    let names_a_node =
        ["Node1", "Node2", "Node3"].iter().any(|node| text.matches(node).count() > 1);
    !breakers.iter().any(|word| text.contains(word)) && !names_a_node && !spec.has_misfits
}

fn symmetry(spec: &Spec, plain: &Answer) -> Finding {
    // Whether an error is reached can depend on the order of the nodes.
    if matches!(plain.outcome(), "eval-error" | "assertion-failed") || !is_symmetric(spec) {
        return Finding::Open("the spec is not symmetric".into());
    }
    let declared = search(spec, &spec.with("SYMMETRY Alike").folder(), "explicit", &[]);
    match engines(plain, &declared) {
        Finding::Agreement => {
            engines(plain, &search(spec, &spec.folder(), "explicit", &["--symmetry=auto"]))
        }
        finding => finding,
    }
}
