//! FSP models: how they are counted, what is found in them, and what is refused.

pub mod common;

use common::{Answer, Folder};
use serde_json::{Value as Json, json};

fn run(command: &str, text: &str, options: &[&str]) -> Answer {
    Folder::with_files(&[("M.lts", text)]).json(&[&[command, "M.lts"], options].concat())
}

fn example(file: &str, process: &str, options: &[&str]) -> Answer {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/specs/fsp");
    common::json_in(folder.as_ref(), &[&[file, "--process", process], options].concat())
}

fn actions(answer: &Answer) -> Vec<&str> {
    answer.states()[1..].iter().filter_map(|state| state["#meta"]["action"].as_str()).collect()
}

#[track_caller]
fn assert_summary(answer: &Answer, part: &str) {
    assert!(
        answer.json["summary"].as_str().is_some_and(|summary| summary.contains(part)),
        "{}",
        answer.json
    );
}

#[test]
fn states_are_counted_as_in_ltsa() {
    for (text, states) in [
        ("P = ({a, b} -> c -> P).", 3),
        ("P = Q, Q = (in[i:0..3] -> out[i] -> P), UNUSED = (x -> y -> P).", 5),
        ("P = (a -> END | b -> END).", 2),
        (
            "const N = 2 range R = 0..N  P = C[0], C[i:R] = (when (i < N) up -> C[i + 1] | when (i > 0) down -> C[i - 1]).",
            3,
        ),
        ("set S = {a, b.c, [1..2]}  P = ({S \\ {a}} -> pick[@(S, #S - 1)] -> P).", 4),
        ("P = (go -> Q[0..1]), Q[i:0..1] = (at[i] -> P).", 3),
        ("A(N = 1) = (a[N] -> END). B = A;A(2);B. ||S = B.", 2),
        ("A = (a -> END). B = (b -> END). ||S = (A || B).", 4),
        ("A = (a -> b -> A). ||S = (forall [i:1..3] x[i]:A).", 8),
        ("A = (a -> b -> A). ||S = {x, y}::A.", 2),
        ("A = (a -> b -> A). ||S = (x:A || y:A)/{a/{x, y}.a}.", 4),
        ("A = (a -> b -> A | c -> d -> e -> A). ||S = A << {a}.", 2),
        ("A = (a -> b -> A | c -> d -> e -> A). ||S = A >> {a}.", 3),
        ("A = (a -> A | b -> c -> A). B = (a -> B) + {b}. ||S = (A || B).", 1),
        ("minimal P = (a -> h -> b -> P | a -> b -> P) \\ {h}.", 2),
        ("minimal P = (a -> (b -> P | h -> c -> P) | a -> c -> P) \\ {h}.", 3),
        ("deterministic P = (a -> b -> P | a -> c -> P).", 2),
        ("A = (a -> b -> A). ||R(N = 3) = if N == 1 then A else (x:R(N - 1) || y:A).", 8),
    ] {
        run("check", text, &[])
            .assert(&json!({"outcome": "ok", "complete": true, "distinct": states}), text);
    }
    example("Pipeline.lts", "PIPELINE", &[]).assert(&json!({"distinct": 8}), "whole");
    example("Pipeline.lts", "PIPELINE(5)", &["--minimise"])
        .assert(&json!({"distinct": 6}), "minimal");
    example("Pipeline.lts", "CHECKED", &["--const", "Places=4"])
        .assert(&json!({"outcome": "ok", "distinct": 16}), "larger");
}

#[test]
fn a_deadlock_names_what_each_component_waits_for() {
    assert_eq!(example("Workshop.lts", "WORKSHOP", &["--progress"]).outcome(), "ok");
    let stuck = example("Workshop.lts", "WORKSHOP_BROKEN", &[]);
    assert_eq!((stuck.code, actions(&stuck)), (11, vec!["ana.saw.take", "bo.clamp.take"]));
    assert_summary(
        &stuck,
        "ana:CARPENTER(saw,clamp) waits for ana.clamp.take, refused by {ana,bo}::clamp:TOOL",
    );
    example("Workshop.lts", "WORKSHOP_BROKEN", &["--length", "1"])
        .assert(&json!({"outcome": "ok", "complete": false}), "bounded");
    assert_summary(
        &example("Pipeline.lts", "TESTED", &[]),
        "OVERFILL waits for put, refused by PIPELINE(3)",
    );
    assert_eq!(
        run("check", "A = (a -> END). B = (b -> STOP). ||S = (A || B).", &[]).outcome(),
        "deadlock"
    );
    for command in ["check", "graph"] {
        let hidden_loop = "P = (a -> Q), Q = (h -> Q) \\ {h}.";
        assert_eq!(run(command, hidden_loop, &["--minimise"]).outcome(), "ok", "{command}");
    }
}

#[test]
fn an_error_names_its_component() {
    let broken = example("Lock.lts", "LOCK_BROKEN", &[]);
    broken.assert(&json!({"outcome": "safety-violated", "violated": "ONE_GATE", "says": "does not allow `upper.open`"}), "");
    assert_eq!(actions(&broken), ["lower.arrive", "lower.open", "fill", "upper.open"]);
    let expected = json!({"violated": "P", "trace_states": 3, "says": "`C[2]` is not defined"});
    run("check", "P = C[0], C[i:0..1] = (up -> C[i + 1]).", &[]).assert(&expected, "out of range");
    run("check", "P = ERROR.", &[])
        .assert(&json!({"outcome": "safety-violated", "trace_states": 1}), "at once");
}

#[test]
fn progress_fails_in_a_terminal_set() {
    assert_eq!(example("Lock.lts", "LOCK", &["--progress"]).outcome(), "ok");
    let idle = example("Lock.lts", "LOCK_IDLE", &["--progress"]);
    assert_summary(
        &idle,
        "no progress for UP, DOWN: after 0 steps the system is in a terminal set of 2 states, whose actions are {turn}",
    );
    assert_eq!((idle.code, &idle.json["trace"]["loop"]), (13, &json!(0)));
    let once = "P = (a -> Q), Q = (b -> Q).";
    run("check", once, &["--progress"])
        .assert(&json!({"violated": "a"}), "by default, every action");
    for (premise, outcome) in [("a", "ok"), ("b", "liveness-violated")] {
        let text = format!("{once} progress G = if {{{premise}}} then {{a}}");
        assert_eq!(run("check", &text, &["--progress"]).outcome(), outcome);
    }
    // Where the bound cuts a state off, it is not terminal.
    assert_eq!(
        run("check", "P = (a -> b -> c -> P).", &["--progress", "--length", "1"]).outcome(),
        "ok"
    );
}

#[test]
fn assertions_are_checked_with_and_without_fair_choice() {
    let lock = |process, options: &[&str]| {
        example("Lock.lts", process, &[&["--property"], options].concat())
    };
    assert_eq!(lock("LOCK", &["SEALED,SERVED,TRAFFIC"]).outcome(), "ok");
    assert_eq!(lock("LOCK", &["SERVED", "--unfair"]).outcome(), "ok");
    assert_eq!(lock("LOCK", &["TRAFFIC", "--unfair"]).outcome(), "liveness-violated");
    assert_eq!(lock("LOCK_IDLE", &["TRAFFIC"]).outcome(), "liveness-violated");
    lock("HASTY", &["SEALED"]).assert(
        &json!({"outcome": "safety-violated", "violated": "SEALED", "trace_states": 5}),
        "",
    );
    lock("LOCK", &["SEALD"]).assert(&json!({"outcome": "config-error", "says": "`SEALED`"}), "");

    let ring = "P = (a -> b -> c -> P). fluent F = <a, c> fluent G = <b, a> initially 1";
    let ending = "P = (a -> b -> END).";
    for (model, formula, holds) in [
        (ring, "a && X b && X X c", true),
        (ring, "X a", false),
        (ring, "!c U b", true),
        (ring, "!b U c", false),
        (ring, "[](a -> (F U c))", true),
        (ring, "!(F U c)", false),
        (ring, "[]((F || G) W d)", true),
        (ring, "[]((F || G) U d)", false),
        (ring, "[](G <-> !a)", true),
        (ring, "forall [x:{a, b}] []<>[x] && exists [i:0..1] rigid(i == 1)", true),
        (ending, "<>b", true),
        (ending, "[]<>b", false),
    ] {
        for fairness in [&[][..], &["--unfair"]] {
            let answer = run(
                "check",
                &format!("{model} assert A = ({formula})"),
                &[&["--property", "A"], fairness].concat(),
            );
            assert_eq!(
                answer.outcome(),
                if holds { "ok" } else { "liveness-violated" },
                "{formula}: {}",
                answer.json
            );
        }
    }
}

#[test]
fn parse_lists_the_processes_and_graph_draws_one() {
    let text = "A = (a -> b -> A). property P = (a -> P). ||S = (x:A || y:A) @ {x}.";
    let listed = run("parse", text, &[]).json["processes"].clone();
    assert_eq!(
        listed[2],
        json!({"name": "S", "kind": "composite", "alphabet": ["x.a", "x.b"], "states": 4, "transitions": 8})
    );
    assert_eq!((&listed[0]["states"], &listed[1]["kind"]), (&json!(2), &json!("property")));
    let edges = |options| {
        run("graph", text, options).json["dot"].as_str().map(|dot| dot.matches("->").count())
    };
    assert_eq!(
        [edges(&[]), edges(&["--process", "A"]), edges(&["--minimise"])],
        [Some(8), Some(2), Some(2)]
    );
}

#[test]
fn mistakes_are_placed_and_explained() {
    let deep = format!("P = {}a -> P{}.", "(".repeat(100_000), ")".repeat(100_000));
    let long = format!("const N = 1{}", " + 1".repeat(100_000));
    let cases: [(&str, &str, Json); 14] = [
        ("P = (a -> P)\nQ = (b -> Q).", "a definition ends in `.`", json!(2)),
        ("P = a -> P.", "stands in parentheses", json!(1)),
        ("P = (set -> P).", "`set` is a keyword", json!(1)),
        ("P = (a[Size] -> P).\nconst Sise = 1", "did you mean `Sise`", json!(1)),
        ("P = (a[1 / 0] -> P).", "divides by zero", json!(1)),
        ("P = Q,\nQ = P.", "defined as itself", json!(1)),
        ("P = (a -> P).\nP = (b -> P).", "defined twice", json!(2)),
        ("property P = (a -> P | a -> b -> P).", "must be deterministic", json!(1)),
        ("A = (a -> A).\nP = A;P.", "never reaches `END`", json!(2)),
        ("||S(N = 0) = S(N + 1).", "limit of 200", json!(1)),
        ("P = (a[0..1000000000000] -> P).", "limit of 1048576", json!(1)),
        ("P = (a\u{a0}-> P). /* never", "non-breaking space", json!(1)),
        (&deep, "limit of 1000 levels", json!(1)),
        (&long, "limit of 10000 operators", json!(1)),
    ];
    for (text, says, line) in cases {
        run("parse", text, &[])
            .assert(&json!({"outcome": "parse-error", "says": says, "line": line}), says);
    }
    let two = "A = (a -> A). ||S = A. ||T = A.";
    run("check", two, &[]).assert(&json!({"outcome": "config-error", "says": "S, T"}), two);
    run("check", two, &["--inv", "I"])
        .assert(&json!({"outcome": "usage-error", "says": "does not apply to FSP"}), two);
    run("simulate", two, &[]).assert(&json!({"outcome": "unsupported"}), two);
    common::check("", "", &["--progress"]).assert(&json!({"outcome": "usage-error"}), "TLA+");
}

#[test]
fn a_file_may_be_saved_in_any_usual_way() {
    let folder = Folder::with_files(&[]);
    for bytes in [
        &b"\xef\xbb\xbf// caf\xe9\r\nP\t= (a -> b -> P).\r\n"[..],
        b"/* \xff */ P = (a // c\r-> b -> P).",
    ] {
        folder.write("M.lts", bytes);
        folder.json(&["M.lts"]).assert(&json!({"outcome": "ok", "distinct": 2}), "saved");
    }
}
