//! Asks a generated spec's question in other words: over several modules, through `LOCAL` and the
//! configuration, with open constants, views and quantified boxes, and of both engines in a race.
//! None of that may change the verdict.

use crate::common::Answer;
use crate::grammar::CONSTANTS;
use crate::routes::{self, Finding};
use crate::{Spec, proof, run};
use fastrand::Rng;
use itertools::Itertools;

/// How the root module comes by the spec.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Layout {
    #[default]
    Whole,
    Extended,
    Instantiated,
}

impl Layout {
    /// The bodies of the root and of `Base`.
    pub fn modules(self, body: &str) -> (String, String) {
        let declares = |line: &&str| line.starts_with("CONSTANT") || line.starts_with("VARIABLE");
        match self {
            Layout::Whole => (body.into(), String::new()),
            Layout::Extended => (String::new(), body.into()),
            Layout::Instantiated => {
                (body.lines().filter(declares).join("\n") + "\nINSTANCE Base", body.into())
            }
        }
    }

    /// What stands for `TLC` in the root's `EXTENDS`.
    pub fn extends(self) -> &'static str {
        if self == Layout::Extended { "TLC, Base" } else { "TLC" }
    }
}

/// Ways to define `Gate` that are true only if the model is loaded whole, and once.
const GATES: [&str; 4] = [
    "LOCAL Shut == TRUE\nGate == ~Shut\n\\* cfg CONSTANT Shut = FALSE",
    "LOCAL Shut == TRUE\nAjar == FALSE\nGate == ~Shut\n\\* cfg CONSTANT Shut <- Ajar",
    "Gate == FALSE\nAjar == TRUE\n\\* cfg CONSTANT Gate <- Ajar",
    "Gate == Key(1) = CHOOSE least \\in {Key(2), Key(1)} : TRUE",
];

/// Computed strings rank by their text.
const KEY: &str = "Key(number) == \"key\" \\o ToString(number)";

/// The first of its solutions allows no step, and the third is ruled out.
const OPEN: &str =
    "CONSTANT Seam\nSeams == Seam \\in {Key(1), Key(2), Key(3)}\nASSUME Seam # Key(3)";

/// The first box lets the steps that keep `n` stutter, so together they are `[][Next]_vars`.
const BOXES: &str =
    "\\A side \\in 1..2 : [][Next /\\ (side = 1 => n' # n)]_<<n, IF side = 1 THEN <<>> ELSE vars>>";

/// The same spec in other words, with the options that it needs.
fn reworded(spec: &Spec, random: &mut Rng) -> (Spec, Vec<&'static str>) {
    let body = spec.body.to_string();
    // These would judge the steps that change nothing, which the first solution of `OPEN` adds.
    let judges_steps = body.contains("ACTION_CONSTRAINT") || body.contains("PROPERTY Step");
    let (gate, is_open) = (
        random.bool().then(|| GATES[random.usize(..GATES.len())]),
        random.u8(..3) == 0 && !judges_steps,
    );
    // Boxes compare a variable's values, which has no result for values of two types.
    let has_boxes = random.u8(..4) == 0 && !spec.has_misfits;
    let mut lines = body.lines().map(|line| match line.strip_prefix("Next == ") {
        Some(action) => {
            let guards = gate
                .map(|_| "Gate")
                .into_iter()
                .chain(is_open.then_some("Seam = Key(2)"))
                .join(" /\\ ");
            let definitions =
                [KEY].into_iter().chain(gate).chain(is_open.then_some(OPEN)).join("\n");
            match guards.is_empty() {
                true => line.into(),
                false => {
                    format!("{definitions}\nNext == IF {guards} THEN {action} ELSE UNCHANGED vars")
                }
            }
        }
        None if has_boxes && line.starts_with("Spec == ") => {
            line.replacen("[][Next]_vars", &format!("({BOXES})"), 1)
        }
        None => line.into(),
    });
    let mut text = lines.join("\n") + "\n";
    if has_boxes && !body.contains("Spec == ") {
        text += &format!("Spec == Init /\\ {BOXES}\n\\* cfg SPECIFICATION Spec\n");
    }
    // A configuration names only what the root sees, and replaces nothing inside an instance.
    let layouts = match gate {
        Some(gate) if gate.contains("LOCAL") => &[Layout::Whole][..],
        _ if gate.is_some_and(|gate| gate.contains("<-")) || is_open => {
            &[Layout::Whole, Layout::Extended]
        }
        _ => &[Layout::Whole, Layout::Extended, Layout::Instantiated],
    };
    let layout = layouts[random.usize(..layouts.len())];
    (
        Spec { body: text.into(), layout, ..*spec },
        Vec::from_iter(is_open.then_some("--cinit=Seams")),
    )
}

fn viewed(spec: &Spec, view: &str) -> Spec {
    Spec { body: format!("{}View == {view}\n", spec.body).into(), ..*spec }.with("VIEW View")
}

pub fn compare(spec: &Spec, plain: &Answer, seed: u64) -> Finding {
    let mut random = Rng::with_seed(seed.rotate_left(17));
    if random.u8(..6) == 0 {
        return proved(spec, &mut random);
    }
    let (spec, options) = reworded(spec, &mut random);
    let search = |spec: &Spec, engine, more: &[&str]| {
        routes::search(spec, &spec.folder(), engine, &[&options, more].concat())
    };
    match random.u8(..5) {
        0 => routes::engines(plain, &search(&spec, "symbolic", &[])),
        1 => routes::engines(plain, &search(&viewed(&spec, "vars"), "explicit", &[])),
        _ => {
            // This view loses most states, and so must not apply.
            let spec = if random.bool() { viewed(&spec, "n < 1") } else { spec };
            let [alone, raced] = ["--workers=1", "--workers=2"]
                .map(|workers| search(&spec, "auto", &[workers, "--without=delays"]));
            let differs = routes::open(&alone).or(routes::open(&raced)).is_none()
                && kind(&alone) != kind(&raced);
            if differs {
                routes::agreement(false, &alone, &raced)
            } else {
                routes::engines(plain, &raced)
            }
        }
    }
}

/// A failed assertion and an undefined expression are one condition to the solver.
fn kind(answer: &Answer) -> &str {
    if answer.outcome() == "assertion-failed" { "eval-error" } else { answer.outcome() }
}

fn proved(spec: &Spec, random: &mut Rng) -> Finding {
    let plain = proof::for_proof(spec, true, false);
    let search = run(&plain.folder(), &["check", "--engine", "explicit"]);
    if search.outcome() == "parse-error" {
        return Finding::Open("shrinking has removed the guard".into());
    }
    let (spec, options) = reworded(&plain, random);
    routes::open(&search).unwrap_or_else(|| {
        proof::agree(&search, &run(&spec.folder(), &[&["prove"], &options[..]].concat()), None)
    })
}

/// A counter whose gate decides whether it ever breaks its invariant, which would be too deep for
/// a proof to come to. A model that is loaded again, with the invariant's text, has the gate shut.
pub fn counter(seed: u64) -> Spec {
    let mut random = Rng::with_seed(seed);
    let (depth, moves) =
        (random.usize(2_000..4_000), if random.u8(..4) == 0 { "~Gate" } else { "Gate" });
    let (gate, spec) = match random.usize(..GATES.len() + 1) {
        index if index < GATES.len() => (GATES[index], ""),
        _ => (
            "Gate == FALSE",
            "LOCAL Spec == Init /\\ [][n' = n + 1 /\\ key' = key]_<<n, key>>\n\\* cfg SPECIFICATION Spec\n",
        ),
    };
    let body = format!(
        "{CONSTANTS}\nVARIABLES n, key\n{KEY}\n{gate}\nInit == n = 0 /\\ key = Key(2)
Next == key' = key /\\ n' = IF {moves} THEN n + 1 ELSE n\n{spec}Inv == n < {depth}\n\\* cfg INVARIANT Inv\n"
    );
    Spec { body: body.into(), length: depth, has_misfits: false, layout: Layout::Whole }
}
