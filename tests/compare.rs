//! `symcheck compare`, and the spellings that scripts written for Apalache use.

pub mod common;

use common::{Folder, symcheck};
use serde_json::json;

const COUNTER: &str = "CONSTANT N\nVARIABLE x\nC == N \\in {2, 3}\nInit == x = 0\nAll == x \\in Nat\n\
                       Next == x < N /\\ x' = x + 1\nInv == x < 3\nSafe == [](x < 2)";

#[test]
fn both_engines_answer_the_same_question() {
    let folder = Folder::with_model(COUNTER, "");
    for (options, code, summary, states) in [
        ("--const N=9 --inv Inv --length 2", 0, "the engines agree", [0, 0]),
        (
            "--const N=9 --inv Inv --length 5 --timeout 600 --max-memory 8GB",
            12,
            "the engines agree",
            [4, 4],
        ),
        ("--cinit C --length 5", 11, "the engines agree", [3, 3]),
        ("--cinit C --length 5 --no-deadlock --property Safe", 12, "the engines agree", [3, 3]),
        ("--const N=9 --init All --inv Inv --length 0", 12, "only the symbolic engine", [1, 0]),
        ("--length 1", 151, "the engines agree", [0, 0]),
    ] {
        let arguments: Vec<_> = ["compare", "Test"].into_iter().chain(options.split(' ')).collect();
        let answer = folder.json(&arguments);
        assert_eq!(answer.code, code, "{options}: {}", answer.json);
        assert!(answer.json["summary"].as_str().unwrap().starts_with(summary), "{}", answer.json);
        for (engine, states) in ["symbolic", "explicit"].into_iter().zip(states) {
            let run = &answer.json["engines"][engine];
            assert_eq!(run["trace_states"], states, "{options}: {run}");
            assert_eq!(run["stats"]["peak_bytes"].is_u64(), cfg!(target_os = "linux"));
        }
    }
}

#[test]
fn the_text_is_a_table() {
    let folder = Folder::with_model(COUNTER, "CONSTANT N = 9 INVARIANT Inv");
    let output = symcheck(folder.path()).args(["compare", "Test", "--length=4"]).output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    let rows: Vec<Vec<_>> = text.lines().map(|line| line.split_whitespace().collect()).collect();
    assert_eq!(rows[0], ["symbolic", "explicit"]);
    assert_eq!(rows[1], ["outcome", "safety-violated", "safety-violated"]);
    assert_eq!(rows[3], ["trace", "states", "4", "4"]);
}

#[test]
fn apalaches_spellings_are_accepted() {
    let folder = Folder::with_model(COUNTER, "");
    for (option, violated, states) in [("--inv=Inv", "Inv", 4), ("--temporal=Safe", "Safe", 3)] {
        let arguments = [
            "check",
            "--length=10",
            option,
            "--cinit=C",
            "--init=Init",
            "--next=Next",
            "--no-deadlock",
            "Test.tla",
        ];
        let expected = json!({"length": 10, "violated": violated, "trace_states": states});
        folder.json(&arguments).assert(&expected, option);
    }
}

#[test]
fn an_undefined_temporal_formula_beside_a_later_fault_is_no_disagreement() {
    let body =
        "VARIABLE x\nInit == x = 0\nNext == x' = x + 1\nInv == x < 3\nLive == <>(6 \\div x = 7)";
    let folder = common::Folder::with_model(body, "INVARIANT Inv PROPERTY Live");
    let answer = folder.json(&["compare", "Test", "--length", "5"]);
    assert_eq!(answer.outcome(), "eval-error");
    assert_eq!(answer.json["engines"]["symbolic"]["outcome"], "safety-violated");
}
