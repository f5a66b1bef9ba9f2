//! Input that is too large or never ends, and a machine that runs out of something.

pub mod common;

use common::{Answer, Folder};
use serde_json::json;

/// Both engines, and each with the other to fall back on.
const SEARCHES: [&[&str]; 2] = [&[], &["--length", "3"]];

/// The initial predicate is on line 4.
fn starting(init: &str) -> String {
    format!("VARIABLE x\nInit == {init}\nNext == UNCHANGED x")
}

#[test]
fn what_is_past_a_limit_is_refused_with_its_place() {
    let nested = format!("x = {}1{}", "(".repeat(100_000), ")".repeat(100_000));
    for (init, outcome, cause) in [
        (&*nested, "parse-error", "limit of 1000 levels"),
        ("x = LET RECURSIVE F(_) F(n) == 1 + F(n + 1) IN F(0)", "eval-error", "too deep"),
        ("x = 2^(2^40)", "eval-error", "limit of 1048576 bits"),
        ("x = {i + 1 : i \\in 1..10^12}", "eval-error", "at most 4194304"),
    ] {
        for search in SEARCHES {
            let answer =
                common::check(&starting(init), "", &[search, &["--max-memory", "2GB"]].concat());
            answer.assert(&json!({"outcome": outcome, "says": cause, "line": 4}), cause);
        }
    }
}

#[test]
fn huge_sets_need_not_be_listed() {
    let counted = starting("x = Cardinality(SUBSET (1..200))") + "\nInv == x = 2^200";
    let functions = starting("x \\in [1..40 -> 1..40]") + "\nInv == x[7] # 40 \\/ x[40] # 7";
    for search in SEARCHES {
        assert_eq!(common::check(&counted, "INVARIANT Inv", search).outcome(), "ok");
        assert_eq!(common::check(&functions, "INVARIANT Inv", search).outcome(), "safety-violated");
    }
}

#[test]
fn a_large_file_is_not_read() {
    let folder = Folder::with_files(&[]);
    let file = std::fs::File::create(folder.path().join("Test.tla")).unwrap();
    file.set_len(65 << 20).unwrap();
    folder.json(&["Test"]).assert(&json!({"outcome": "usage-error", "says": "64 MiB"}), "");
}

#[test]
fn the_limits_hold_in_every_phase() {
    let endless = "\\A i \\in 1..10^6, j \\in 1..10^6 : i + j > 0";
    let growing = "[i \\in 1..10^6 |-> [j \\in 1..10^6 |-> i + j]] # <<>>";
    for (formula, limit, reason) in [
        (endless, ["--timeout", "0.2"], "time limit"),
        (growing, ["--max-memory", "150MB"], "memory limit"),
    ] {
        let in_step = format!("VARIABLE x\nInit == x = 0\nNext == x' = x /\\ {formula}");
        let model = |body: &str, command: &[&str]| {
            Folder::with_model(body, "").json(&[command, &["Test"], &limit].concat())
        };
        for answer in [
            model(&format!("ASSUME {formula}"), &[]),
            model(&starting(&format!("x = ({formula})")), &[]),
            model(&in_step, &["--length", "2"]),
            model(&in_step, &["simulate"]),
            model(&in_step, &["graph"]),
            model(&format!("{in_step}\nInv == x = 0"), &["induct", "--inv", "Inv"]),
            model(
                &format!("CONSTANT N\nCInit == N = ({formula})\n{in_step}"),
                &["--cinit", "CInit"],
            ),
            model("", &["eval", formula]),
        ] {
            assert_stopped(&answer, reason);
        }
    }
    // This value is small in memory, and would take for ever to show.
    let shared =
        "LET RECURSIVE D(_) D(n) == IF n = 0 THEN 0 ELSE LET d == D(n - 1) IN <<d, d>> IN D(60)";
    assert_stopped(
        &Folder::with_files(&[]).json(&["eval", shared, "--timeout", "0.2"]),
        "time limit",
    );
}

#[track_caller]
fn assert_stopped(answer: &Answer, reason: &str) {
    let summary = answer.json["summary"].as_str().unwrap_or_default();
    assert!(answer.outcome() == "unknown" && summary.contains(reason), "{answer:?}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_limited_address_space_is_kept_to() {
    let body = "VARIABLE x\nInit == x = <<0>>\nNext == x' = Append(x, 1)\nInv == Len(x) < 3";
    let growing = "ASSUME [i \\in 1..10^6 |-> [j \\in 1..10^5 |-> i + j]] # <<>>";
    let run = |body, options: &[&str]| {
        let folder = Folder::with_model(body, "");
        Answer::of(
            common::after("ulimit -v 2000000", &folder, &["Test", "--workers", "2"]).args(options),
        )
    };
    for search in SEARCHES {
        assert_eq!(run(body, &[search, &["--inv", "Inv"]].concat()).outcome(), "safety-violated");
    }
    assert_stopped(&run(growing, &[]), "memory limit");
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_leaves_no_half_written_file() {
    let body = "VARIABLE x\nInit == x = 0\nNext == \\E i \\in 1..2 : x' = x + i\nInv == x < 60";
    let folder = Folder::with_model(body, "INVARIANT Inv");
    // Past this size a write fails, as on a full disk.
    let run = |arguments: &[&str]| {
        Answer::of(&mut common::after("trap '' XFSZ; ulimit -f 1", &folder, arguments))
    };
    let content = |name| std::fs::read_to_string(folder.path().join(name)).unwrap();
    folder.write("old.itf.json", "old");
    let expected = json!({"outcome": "safety-violated", "says": "cannot write old.itf.json"});
    run(&["Test", "--trace", "old.itf.json"]).assert(&expected, body);
    assert_eq!(content("old.itf.json"), "old");
    run(&["graph", "Test", "--length", "20", "-o", "new.dot"])
        .assert(&json!({"outcome": "usage-error"}), body);
    run(&["Test", "--length", "40", "--dump-smt", "new.smt2"])
        .assert(&json!({"outcome": "unknown"}), body);
    assert_eq!(content("new.smt2"), "");
    assert_eq!(
        std::fs::read_dir(folder.path()).unwrap().count(),
        4,
        "only the empty transcript is new"
    );

    let output = common::after("exec >/dev/full", &folder, &["eval", "1"]).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).starts_with("error: cannot write the answer"));
}

#[test]
fn a_replay_that_is_cut_short_is_not_called_a_bug() {
    // The solver finds the lasso at once, and the evaluator would try 10^12 cases to confirm it.
    let body = "VARIABLE x
        Spec == x \\in 0..1 /\\ [][x' = x]_x
        Live == <>(\\E a, b, c, d, e, f \\in 1..100 : x = 1)";
    let answer =
        common::check(body, "", &["--engine", "symbolic", "--property", "Live", "--timeout", "1"]);
    assert_eq!((answer.outcome(), &*answer.messages()), ("unknown", ""));
}
