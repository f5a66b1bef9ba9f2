//! The rewriting pass: each rule fires and makes the encoding smaller, and no answer changes.

pub mod common;

use common::Answer;
use serde_json::{Value as Json, json};

/// `a`, `b` and `s` take many values from the first step on.
const SPEC: &str = r"VARIABLES a, b, s
Init == a = 0 /\ b = 0 /\ s = {}
Next == a' \in 0..7 /\ b' \in 0..7 /\ s' \in SUBSET (1..8)
";

/// For each rule, a test of the state that it applies to.
const EXAMPLES: &[(&str, &str)] = &[
    ("sum-equal", "a + b = 9"),
    ("sum-at-least", "a + b >= 9"),
    ("at-least-sum", "9 >= a + b"),
    ("below-sum", "9 < a + b"),
    ("count-equal", "Cardinality(s) = 1"),
    ("count-times-above", "Cardinality(s) * 2 > 3"),
    ("times-count-above", "2 * Cardinality(s) > 3"),
    ("forall-premise", r"\A x \in 1..8 : a = 1 /\ x \in s => x < b"),
];

fn run(body: &str, options: &[&str]) -> Answer {
    let fixed = ["--engine", "symbolic", "--length", "1", "--inv", "Inv", "--no-deadlock", "-v"];
    common::check(body, "", &[&fixed, options].concat())
}

fn logged<'a>(answer: &'a Answer, key: &str) -> &'a str {
    let mut values = answer.stderr.split_whitespace().filter_map(|word| word.strip_prefix(key));
    values.next_back().unwrap_or_else(|| panic!("no {key} in {}", answer.stderr))
}

/// Checks which rules are used, and that the answer is the same without them.
#[track_caller]
fn check(body: &str, rules: &str, expected: Json) {
    let (with, without) = (run(body, &[]), run(body, &["--no-rewrite"]));
    assert_eq!(logged(&with, "rules="), rules, "{body}");
    assert!(!without.stderr.contains("rules="));
    with.assert(&expected, body);
    without.assert(&expected, body);
    assert_eq!(with.json["diagnostics"], without.json["diagnostics"], "{body}");
}

#[test]
fn each_rule_fires_and_saves_gates() {
    for (rule, test) in EXAMPLES {
        let body = format!("{SPEC}Inv == ({test}) \\in BOOLEAN");
        let (with, without) = (run(&body, &[]), run(&body, &[&format!("--no-rewrite={rule}")]));
        assert_eq!((logged(&with, "rules="), logged(&without, "rules=")), (*rule, ""));
        let gates = |answer| logged(answer, "gates=").parse::<usize>().expect("a number");
        assert!(gates(&with) < gates(&without), "{rule}: {} {}", gates(&with), gates(&without));

        let body = format!("{SPEC}Inv == a = 0 \\/ ~({test})");
        check(&body, rule, json!({"outcome": "safety-violated", "trace_states": 2}));
    }
}

#[test]
fn an_unknown_rule_is_refused_with_the_list_of_rules() {
    let answer = run(SPEC, &["--no-rewrite=nonesuch"]);
    let mut rules: Vec<_> = EXAMPLES.iter().map(|example| example.0).collect();
    let messages = answer.messages();
    let list = messages.split("the rules are ").nth(1).expect("a list");
    let mut listed: Vec<_> = list.split([';', '\n']).next().unwrap().split(", ").collect();
    rules.sort_unstable();
    listed.sort_unstable();
    assert_eq!(listed, rules, "every rule needs an example");
}

#[test]
fn errors_stay_where_they_are() {
    for (invariant, outcome) in [
        (r"\A x \in s : 1 \div a = 1 /\ x > 0 => TRUE", "eval-error"),
        (r"\A x \in 1..(1 \div a) : b = 9 /\ x > 0 => TRUE", "eval-error"),
        (r#"\A x \in s : Assert(a < 7, "a") /\ x > 0 => TRUE"#, "assertion-failed"),
        (r"\A x \in s \ s : 1 \div a = 1 /\ x > 0 => FALSE", "ok"),
    ] {
        let body = format!("{SPEC}Inv == {invariant}");
        let (with, without) = (run(&body, &[]), run(&body, &["--no-rewrite"]));
        assert_eq!(logged(&with, "rules="), "forall-premise", "{invariant}");
        assert_eq!((with.outcome(), without.outcome()), (outcome, outcome), "{invariant}");
        let place = |answer: &Answer| {
            ["line", "column"].map(|key| answer.json["diagnostics"][0][key].clone())
        };
        assert_eq!(place(&with), place(&without), "{invariant}");
    }
}

#[test]
fn what_may_assign_is_left_alone() {
    let set = r"Set(A) == \A x \in {1, 2} : a = 0 /\ x = 1 => A";
    for (init, next) in [
        (r"\A x \in {1, 2} : a = 0 /\ x = 1 => b = 0", "b' = 1"),
        ("b = 0", r"\A x \in {1, 2} : a = 0 /\ x = 1 => b' = 1"),
        ("Set(b = 0)", "b' = 1"),
        ("b = 0", "Set(b' = 1)"),
    ] {
        let body = format!(
            "VARIABLES a, b\n{set}\nInit == a = 0 /\\ {init}\nNext == a' = a /\\ {next}\nInv == b = 0"
        );
        check(&body, "", json!({"outcome": "safety-violated", "trace_states": 2}));
    }
}

#[test]
fn guards_and_assigned_values_are_rewritten() {
    let body = r"VARIABLES a, b, s
Init == a \in 0..3 /\ b \in 0..3 /\ s = FALSE
Next == a' = a /\ b' = b /\ a' + b' >= 5 /\ s' = (a + b = 6)
Inv == ~s";
    check(body, "sum-at-least,sum-equal", json!({"outcome": "safety-violated", "trace_states": 2}));
}

#[test]
fn side_conditions_and_reach_hold_rules_back() {
    for definitions in [
        r"Inv == \A x \in s : x > a /\ b = 1 => x > 0",
        r#"Inv == \A x \in s : PrintT("p") /\ a = 1 /\ x > 0 => TRUE"#,
        "Inv == a + b >= a",
        "Inv == Cardinality(s) * -2 > -99",
        "Unused == a + b >= 9\nInv == TRUE",
    ] {
        check(&format!("{SPEC}{definitions}"), "", json!({"outcome": "ok"}));
    }
}
