//! Checks generated specs by several routes, which must agree: the two engines, each optimisation
//! on and off, `prove`, and TLC where `$TLC` is set. A failure is shrunk before it is shown.
//!
//! `docs/testing.md` has the commands for long runs.

#[path = "../common/mod.rs"]
pub mod common;
mod generator;
mod grammar;
mod proof;
mod routes;
mod seams;
mod server;
mod sizes;
mod tlc;
mod tree;

use common::Folder;
use generator::Generator;
use itertools::Itertools;
use rayon::prelude::*;
use routes::{Finding, Route};
use server::run;
use std::collections::BTreeMap;
use std::sync::Mutex;
use tree::Tree;

/// A run ends after this many disagreements, since shrinking takes a while.
const MAX_FAILURES: usize = 25;

#[derive(Clone)]
pub struct Spec {
    /// The module's text, with the configuration in comments.
    body: Tree,
    length: usize,
    /// Whether it may hold an expression of the wrong sort.
    has_misfits: bool,
    layout: seams::Layout,
}

impl Spec {
    fn with(&self, setting: &str) -> Spec {
        Spec { body: tree![self.body.clone(), format!("\\* cfg {setting}\n")], ..*self }
    }

    fn folder(&self) -> Folder {
        let body = self.body.to_string();
        let is_used = |words: &[&str]| words.iter().any(|word| body.contains(word));
        let libraries = grammar::LIBRARIES.iter().filter(|library| is_used(library.1));
        let imports = libraries.map(|library| format!(", {}", library.0)).join("");
        let module = |name, body: &str| {
            common::module(name, body).replacen("TLC", &format!("TLC{imports}"), 1)
        };
        let (root, base) = self.layout.modules(&body);
        let config = format!(
            "CONSTANTS Nodes = {{node1, node2, node3}} Node1 = node1 Node2 = node2 Node3 = node3
            None = None Wide = {{0, 1, 2}} {}\n{}",
            if body.contains("cfg SPECIFICATION") { "" } else { "INIT Init NEXT Next" },
            body.lines().filter_map(|line| line.strip_prefix("\\* cfg ")).join("\n")
        );
        Folder::with_files(&[
            ("Test.tla", &module("Test", &root).replacen("TLC", self.layout.extends(), 1)),
            ("Base.tla", &module("Base", &base)),
            ("Test.cfg", &config),
            ("Gauge.tla", grammar::GAUGE),
        ])
    }
}

#[derive(Default)]
struct Tally {
    counts: BTreeMap<String, usize>,
    failures: Vec<String>,
}

impl Tally {
    fn count(&self, start: &str) -> usize {
        self.counts.iter().filter(|(name, _)| name.starts_with(start)).map(|entry| entry.1).sum()
    }
}

fn shrunk(spec: &Spec, route: &Route, answers: String) -> String {
    let disagreement = |body: &Tree| {
        let spec = Spec { body: body.clone(), ..*spec };
        let folder = spec.folder();
        let explicit = routes::search(&spec, &folder, "explicit", &[]);
        let is_valid = !matches!(explicit.outcome(), "parse-error" | "config-error");
        match is_valid.then(|| route.compare(&spec, &folder, &explicit)) {
            Some(Finding::Disagreement(answers)) => Some(answers),
            _ => None,
        }
    };
    let mut body = spec.body.clone();
    if std::env::var_os("SYMCHECK_NO_SHRINK").is_none() {
        body.shrink(&mut |body| disagreement(body).is_some());
    }
    format!("{body}{}", disagreement(&body).unwrap_or(format!("It does not recur:\n{answers}")))
}

fn compare_all(
    seeds: std::ops::Range<u64>,
    generate: fn(u64) -> Spec,
    routes: fn(&Spec, u64) -> Vec<Route>,
) -> Tally {
    let tally = Mutex::new(Tally::default());
    let tally_now = || tally.lock().expect("counting does not panic");
    let note = |what: String| *tally_now().counts.entry(what).or_default() += 1;
    seeds.par_bridge().filter(|_| tally_now().failures.len() < MAX_FAILURES).for_each(|seed| {
        if seed > 0 && seed % 5000 == 0 {
            eprintln!("at seed {seed}");
        }
        let spec = generate(seed);
        let folder = spec.folder();
        let explicit = routes::search(&spec, &folder, "explicit", &[]);
        let outcome = explicit.outcome();
        assert!(
            !matches!(outcome, "parse-error" | "config-error"),
            "seed {seed}:\n{}{}",
            spec.body,
            explicit.json
        );
        note(format!("outcome: {outcome}"));
        match explicit.states().len() {
            0 if outcome == "ok" => {}
            states => note(format!(
                "trace: {}",
                ["0-1 states", "2 states", "3 or more states"][states.clamp(1, 3) - 1]
            )),
        }
        for route in routes(&spec, seed) {
            match route.compare(&spec, &folder, &explicit) {
                Finding::Agreement => note(format!("agreed: {}", route.name())),
                Finding::AgreementOn(outcome) => {
                    note(format!("agreed: {}, {outcome}", route.name()))
                }
                Finding::Open(why) => note(format!("open: {}: {why}", route.name())),
                Finding::Disagreement(answers) => {
                    let failure = format!("seed {seed}, length {}, {route:?}", spec.length);
                    eprintln!("{failure}:\n{}\n", shrunk(&spec, &route, answers));
                    return tally_now().failures.push(failure);
                }
            }
        }
    });
    let tally = tally.into_inner().expect("counting does not panic");
    tally.counts.iter().for_each(|(what, count)| println!("{count:7} {what}"));
    assert!(tally.failures.is_empty(), "{:#?}", tally.failures);
    tally
}

#[test]
fn the_engines_and_their_optimisations_agree() {
    let tally = compare_all(common::seeds(1000), Generator::spec, Route::usual);
    // A run proves little unless most specs get two verdicts, and many of those lie deep.
    let specs = tally.count("outcome");
    assert!(tally.count("open: symbolic:") * 20 < specs);
    assert!(tally.count("outcome: ok") * 10 > specs && tally.count("trace: 3") * 10 > specs);
}

#[test]
fn each_operator_is_encoded_as_it_is_evaluated() {
    let routes = |_: &Spec, _| {
        let switches = ["--without=memos", "--without=splitting,choices,counters,expansion"];
        switches.map(|switch| Route::Symbolic(vec![switch.into()])).into()
    };
    let tally = compare_all(common::seeds(700), Generator::table, routes);
    assert!(tally.count("outcome: ok") * 10 > tally.count("outcome") * 8);
    assert!(tally.count("open") * 20 < tally.count("agreed"));
}

#[test]
fn proofs_agree_with_exhaustive_search() {
    let routes = |_: &Spec, seed| {
        [Route::Proof, Route::Clauses]
            .into_iter()
            .chain((seed % 8 == 0).then_some(Route::UnboundedProof))
            .collect()
    };
    let tally = compare_all(common::seeds(200), Generator::spec, routes);
    let specs = tally.count("outcome");
    assert!(
        tally.count("agreed: prove, ok") * 5 > specs && tally.count("open: prove:") * 10 < specs
    );
    assert!(tally.count("agreed: clauses, ok") * 5 > specs);
}

#[test]
fn the_first_order_form_agrees_with_the_finite_engines() {
    let findings = |seed: u64| {
        let body = sizes::spec(seed);
        let mut findings = vec![("fixed", sizes::compare_fixed(&body, 1 + seed as usize / 2 % 4))];
        findings.extend(
            (seed % 5 < 2)
                .then(|| ("induct", sizes::compare_general(&body, "induct", &["induct"]))),
        );
        findings.extend(
            (seed % 5 == 2).then(|| ("prove", sizes::compare_general(&body, "prove", &["check"]))),
        );
        findings.into_iter().map(move |(route, finding)| match finding {
            Finding::Agreement => format!("agreed: {route}"),
            Finding::AgreementOn(outcome) => format!("agreed: {route}, {outcome}"),
            Finding::Open(why) => {
                eprintln!("seed {seed}, {route}: {why}\n{body}\n");
                format!("open: {route}: {why}")
            }
            Finding::Disagreement(answers) => {
                eprintln!("seed {seed}, {route}:\n{body}\n{answers}\n");
                format!("failed: seed {seed}")
            }
        })
    };
    let all: Vec<_> = common::seeds(160).par_bridge().flat_map_iter(findings).collect();
    let tally =
        Tally { counts: all.into_iter().counts().into_iter().collect(), failures: Vec::new() };
    tally.counts.iter().for_each(|(what, count)| println!("{count:7} {what}"));
    assert_eq!(tally.count("failed"), 0);
    assert!(tally.count("open") * 10 < tally.count("agreed"));
    for route in ["fixed", "induct", "prove"] {
        assert!(
            tally.count(&format!("agreed: {route}, ok")) * 5
                > tally.count(&format!("agreed: {route}"))
        );
    }
}

#[test]
fn the_seams_change_no_verdict() {
    let tally =
        compare_all(common::seeds(400), Generator::spec, |_, seed| vec![Route::Seams(seed)]);
    assert!(tally.count("agreed") * 10 > tally.count("outcome") * 9);
}

#[test]
fn a_proof_is_about_the_model_that_was_loaded() {
    let tally = compare_all(common::seeds(32), seams::counter, |_, _| vec![Route::HastyProof]);
    assert!(tally.count("agreed: prove in haste, ok") > 0 && tally.count("outcome: safety") > 0);
}

#[test]
fn a_thousand_checks_and_proofs_leave_the_memory_flat() {
    let resident = |round: u64| {
        // Each round has strings of its own.
        let body = format!("VARIABLES n, s\nName == \"{}{round}\"\nInit == n = 0 /\\ s = Name
Next == n' = (n + 1) % 5 /\\ s' \\in {{Name, Name \\o Name}}\nInv == n \\in 0..4 /\\ s \\in {{Name, Name \\o Name}}", "long".repeat(10_000));
        let folder = Folder::with_model(&body, "INVARIANT Inv");
        let commands: [&[&str]; 4] = [
            &["check"],
            &["check", "--length=9", "--workers=2", "--without=delays"],
            &["induct"],
            &["prove"],
        ];
        let answer = run(&folder, &[commands[round as usize % 4], &["--timeout=60"]].concat());
        assert_eq!(answer.outcome(), "ok", "{}", answer.json);
        server::resident()
    };
    let sizes = (0..1000).map(resident).collect_vec();
    // The allocator gives memory back late on a busy machine. Only a leak raises the least.
    let [early, late] = [&sizes[100..300], &sizes[800..]]
        .map(|part| part.iter().copied().min().expect("there are 200"));
    println!("resident: {early} bytes early, {late} late");
    assert!(late < early + (16 << 20), "from {early} to {late} bytes");
}

#[test]
#[ignore = "it needs TLC: set $TLC to its command"]
fn tlc_agrees() {
    assert!(std::env::var_os("TLC").is_some(), "$TLC is not set");
    let tally = compare_all(common::seeds(20), Generator::spec, |_, _| vec![Route::Tlc]);
    assert!(tally.count("agreed") * 2 > tally.count("outcome"));
}
