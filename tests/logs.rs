//! Validating a system's log: TLC's registers, the order of the search, and JSON as programs write it.

pub mod common;

use common::{Answer, Folder, check};
use serde_json::json;
use std::path::Path;

fn replicas(log: &str, options: &[&str]) -> Answer {
    let mut command =
        common::symcheck(&Path::new(env!("CARGO_MANIFEST_DIR")).join("specs/replicas"));
    Answer::of(command.env("LOG", log).arg("ReplicasLog").args(options))
}

#[test]
fn the_example_accepts_one_log_and_shows_where_the_other_goes_wrong() {
    for order in [&[][..], &["--depth-first"]] {
        replicas("good.ndjson", order).assert(&json!({"outcome": "ok", "depth": 9}), "good");
        let rejected = replicas("bad.ndjson", order);
        rejected.assert(
            &json!({"outcome": "assumption-violated", "violated": "Accepted", "depth": 8}),
            "bad",
        );
        assert_eq!(rejected.states()[7]["line"], json!({"#bigint": "8"}));
    }
    let symbolic = ["--config", "ReplicasMatch", "--engine", "symbolic", "--length", "8"];
    replicas("good.ndjson", &symbolic)
        .assert(&json!({"violated": "Unfinished", "trace_states": 9}), "good");
    replicas("bad.ndjson", &symbolic).assert(&json!({"outcome": "ok"}), "bad");
}

/// The lines are TLC's for this spec, with and without its `StateDeque`.
#[test]
fn the_registers_are_as_tlc_has_them_at_each_moment() {
    let body = r#"VARIABLE x
Show(at) == PrintT(<<at, x, TLCGet("queue"), TLCGet("distinct"), TLCGet("generated"), TLCGet("diameter")>>)
Init == x = 0
Next == \E k \in 1..2 : Show("next") /\ x + k < 4 /\ x' = x + k
Inv == Show("inv")
Within == Show("con")"#;
    let config = "INVARIANT Inv CONSTRAINT Within CHECK_DEADLOCK FALSE";
    let shown = |options: &[&str]| {
        let lines = check(body, config, options).stderr.replace(['<', '>', '"', ','], "");
        lines.lines().collect::<Vec<_>>().join("; ")
    };
    assert_eq!(
        shown(&["--workers", "4"]),
        "con 0 0 0 1 1; inv 0 1 1 1 1; next 0 0 1 1 1; con 1 0 1 2 1; inv 1 0 2 2 2; next 0 1 2 2 \
         2; con 2 1 2 3 2; inv 2 1 3 3 2; next 1 1 3 3 2; con 2 1 3 4 2; next 1 1 3 4 2; con 3 1 3 \
         5 2; inv 3 1 4 5 3; next 2 1 4 5 3; con 3 1 4 6 3; next 2 1 4 6 3; next 3 0 4 6 3; next 3 \
         0 4 6 3"
    );
    assert_eq!(
        shown(&["--depth-first"]),
        "con 0 0 0 1 1; inv 0 1 1 1 1; next 0 0 1 1 1; con 1 0 1 2 1; inv 1 0 2 2 2; next 0 1 2 2 \
         2; con 2 1 2 3 2; inv 2 1 3 3 2; next 2 1 3 3 2; con 3 1 3 4 2; inv 3 1 4 4 3; next 2 2 4 \
         4 3; next 3 1 4 4 3; next 3 1 4 4 3; next 1 0 4 4 3; con 2 0 4 5 3; next 1 0 4 5 3; con 3 \
         0 4 6 3"
    );
}

const REPLAY: &str = "VARIABLES x, i
Init == x = 0 /\\ i = 1
Next == i <= Len(Log) /\\ x' = x + 1 /\\ x' = Log[i] /\\ i' = i + 1
Spec == Init /\\ [][Next]_<<x, i>>
Matched == [](i <= Len(Log) => [](TLCGet(\"queue\") = 1 \\/ i > Len(Log)))";

#[test]
fn a_property_sees_the_queue_once_the_successors_are_on_it() {
    for options in [&[][..], &["--depth-first"], &["--length", "9"]] {
        let run = |log| {
            check(
                &format!("Log == {log}\n{REPLAY}"),
                "PROPERTY Matched CHECK_DEADLOCK FALSE",
                options,
            )
        };
        run("<<1, 2, 3>>").assert(&json!({"outcome": "ok"}), "good");
        run("<<1, 2, 7, 4>>")
            .assert(&json!({"violated": "Matched", "trace_states": 3, "distinct": 3}), "bad");
    }
}

#[test]
fn a_search_that_runs_dry_shows_how_far_it_got() {
    let body = "VARIABLE x
Init == x = 0
Next == (x = 0 /\\ x' \\in {1, 10}) \\/ (x \\in 10..12 /\\ x' = x + 1)
Fed == [](x = 0 => [](TLCGet(\"queue\") > 0))";
    let answer = check(body, "PROPERTY Fed CHECK_DEADLOCK FALSE", &["--depth-first"]);
    answer.assert(&json!({"violated": "Fed", "trace_states": 5}), body);
}

#[test]
fn depth_first_gives_the_verdicts_and_counts_of_breadth_first() {
    let specs = Path::new(env!("CARGO_MANIFEST_DIR")).join("specs");
    for spec in [
        "two-phase/TwoPhase",
        "philosophers/PhilosophersBroken",
        "cache/CacheBroken",
        "courier/Courier",
    ] {
        let [broad, deep] =
            [&[spec][..], &[spec, "--depth-first"]].map(|words| common::json_in(&specs, words));
        assert_eq!(broad.outcome(), deep.outcome(), "{spec}");
        for count in ["distinct", "generated"].into_iter().filter(|_| broad.outcome() == "ok") {
            assert_eq!(broad.json["stats"][count], deep.json["stats"][count], "{spec}");
        }
    }
    for options in [&["--length", "3"], &["--engine", "symbolic"]] {
        let answer =
            common::json_in(&specs, &[&["bank/Bank", "--depth-first"], &options[..]].concat());
        answer.assert(&json!({"outcome": "usage-error"}), options[0]);
    }
}

#[test]
fn a_spec_can_ask_how_it_has_come_to_a_state() {
    let body = r#"INSTANCE TLCExt
VARIABLE x
Init == x = 1
Times(k) == x < 9 /\ x' = x * k
Next == \E k \in {2, 3} : Times(k)
Inv == /\ Len(Trace) = TLCGet("level") /\ Trace[Len(Trace)].x = x
       /\ x > 1 => Trace[Len(Trace) - 1].x * TLCGet("action").context.k = x
Small == x < 12
Post == /\ PrintT(ToTrace(CounterExample))
        /\ PrintT({step[2].name : step \in CounterExample.action})
        /\ PrintT({<<one.name, one.coverage.distinct>> : one \in TLCGet("spec").actions})"#;
    for command in [&["check"][..], &["check", "--depth-first"], &["simulate", "--runs", "9"]] {
        let folder = Folder::with_model(body, "INVARIANT Inv CHECK_DEADLOCK FALSE");
        folder.json(&[command, &["Test"]].concat()).assert(&json!({"outcome": "ok"}), command[0]);
    }
    let post = "POSTCONDITION Post CHECK_DEADLOCK FALSE";
    assert_eq!(check(body, post, &[]).stderr, "<<>>\n{}\n{<<\"Times\", 10>>}\n");
    let found = check(body, post, &["--inv", "Small"]);
    assert!(
        found.stderr.starts_with("<<[x |-> 1], [x |-> 2], [x |-> 4], [x |-> 12]>>\n{\"Times\"}\n"),
        "{}",
        found.stderr
    );
}

#[test]
fn a_simulation_evaluates_what_is_deferred_for_the_step_that_it_takes() {
    let body = r#"INSTANCE TLCExt
VARIABLE x
ASSUME TLCSet(1, 0)
Init == x = 0
Next == \E k \in 1..9 : x' = x + k /\ TLCDefer(TLCSet(1, x'))
Inv == TLCGet("level") > 2 => TLCGet(1) = Trace[Len(Trace) - 1].x"#;
    let folder = Folder::with_model(body, "INVARIANT Inv");
    folder
        .json(&["simulate", "Test", "--runs", "5", "--length", "9"])
        .assert(&json!({"outcome": "ok"}), body);
}

fn reading(log: &str, assumption: &str) -> Answer {
    let body = format!(
        "INSTANCE Json INSTANCE Reals\nLog == ndJsonDeserialize(\"log\")\nASSUME {assumption}"
    );
    let folder = Folder::with_model(&body, "");
    folder.write("log", log);
    folder.json(&["Test"])
}

#[test]
fn a_number_keeps_its_value_however_it_is_written() {
    let log = "[1e3, 2.0, -1.5E+2, 12e-1, 1.20, 1.2000000000000000001, 123456789012345678901234567890, -0.0]";
    for assumption in [
        "SubSeq(Log[1], 1, 3) = <<1000, 2, -150>> /\\ Log[1][7] = 123456789012345678901234567890 /\\ Log[1][8] = 0",
        "Log[1][4] = Log[1][5] /\\ Log[1][4] # Log[1][6] /\\ Log[1][4] # 1",
        "Log[1][4] \\notin Nat /\\ Log[1][4] \\in Real /\\ ToJson(Log[1][5]) = \"1.2\"",
    ] {
        reading(log, assumption).assert(&json!({"outcome": "ok"}), assumption);
    }
}

#[test]
fn an_empty_object_stays_one() {
    let assumption =
        r#"ToJson(Log) = "[{\"a\":{}},[[]]]" /\ DOMAIN Log[1].a = {} /\ Log[1].a = <<>>"#;
    reading("{\"a\":{}}\n[[]]", assumption).assert(&json!({"outcome": "ok"}), assumption);
}

#[test]
fn an_error_names_the_line_of_the_log() {
    for (log, assumption, says) in [
        ("{\"t\":1}\r\n\r\n{\"t\":2.5}\r\n", "Log[2].t > 0", "the fraction 2.5; line 3 of log"),
        ("{\"t\":1}\n{\"u\":1}\n{\"u\":1}", "Log[3].t > 0", "line 2 of log is the first of 2"),
        ("1\n{\"t\":null}", "Log[1] = 1", "line 2 of log: `null`"),
        ("1\n{\"t\":\n{\"t\":1}\n2", "Log[1] = 1", "the entry on line 2"),
        ("1\n1e999999999", "Log[1] = 1", "line 2 of log: a number has over"),
    ] {
        reading(log, assumption).assert(&json!({"outcome": "eval-error", "says": says}), log);
    }
}
