//! The explicit search: workers, symmetry, and what it tells beside the verdict.

pub mod common;

use common::{Folder, check};
use serde_json::{Value as Json, json};

/// Wide enough for its levels to be shared out.
const GRID: &str = "VARIABLE at
Init == at = [axis \\in 1..5 |-> 0]
Next == \\E axis \\in 1..5 : at' = [at EXCEPT ![axis] = (@ + 1) % 8]
Spec == Init /\\ [][Next]_at /\\ WF_at(Next)
Near == at[1] + at[2] + at[3] + at[4] + at[5] < 19
Returns == []<>(at[5] = 0)";

#[test]
fn any_number_of_workers_gives_the_same_answer() {
    for (config, expected) in [
        ("", json!({"outcome": "ok", "distinct": 32768, "generated": 163841, "depth": 36})),
        ("INVARIANT Near", json!({"outcome": "safety-violated", "trace_states": 20})),
        ("PROPERTY Returns", json!({"outcome": "liveness-violated", "distinct": 32768})),
    ] {
        let answers = ["1", "2", "8"].map(|workers| {
            let mut answer = check(GRID, config, &["--workers", workers, "--coverage"]);
            answer.assert(&expected, workers);
            let stats = answer.json["stats"].as_object_mut().expect("it has figures");
            stats.retain(|name, _| name != "seconds" && name != "peak_bytes");
            answer.json
        });
        assert!(answers.iter().all(|answer| *answer == answers[0]), "{answers:#?}");
    }
}

#[test]
fn many_initial_states_come_in_the_evaluator_s_order() {
    let body = "VARIABLES n, p\nPairs == [a : 0..299, b : 0..299]\nNext == UNCHANGED <<n, p>>
Init == n = 0 /\\ p \\in {pair \\in Pairs : (pair.a + pair.b) % 3 = 0}\nInv == p.a * p.b # 40000";
    let first = json!({"a": {"#bigint": "160"}, "b": {"#bigint": "250"}});
    for option in ["--workers=1", "--workers=8", "--interpret"] {
        check(body, "", &[option]).assert(&json!({"distinct": 30000, "generated": 60000}), option);
        let violated = check(&body.replace("% 3 = 0", "% 3 # 0"), "INVARIANT Inv", &[option]);
        assert_eq!(violated.states()[0]["p"], first, "{option}");
    }
}

/// The counts are those of unlabelled graphs, mappings, necklaces and bipartite graphs.
#[test]
fn symmetry_leaves_one_state_of_each_orbit() {
    let add = |options: &str| {
        format!("Init == x = {{}}\nNext == \\E one \\in {options} : x' = x \\cup {{one}}")
    };
    let graphs = add("{pair \\in SUBSET Nodes : Cardinality(pair) = 2}");
    let maps = "Init == x \\in [Nodes -> Nodes]\nNext == UNCHANGED x".to_owned();
    let turn = "{a :> b @@ b :> c @@ c :> d @@ d :> e @@ e :> f @@ f :> a}";
    let halves = "Permutations({a, b, c}) \\cup Permutations({d, e, f})";
    for (behaviour, group, distinct) in [
        (graphs, "Permutations(Nodes)", 156),
        (maps, "Permutations(Nodes)", 130),
        (add("Nodes"), turn, 14),
        (add("{a, b, c} \\X {d, e, f}"), halves, 36),
    ] {
        let body = format!(
            "CONSTANTS a, b, c, d, e, f\nNodes == {{a, b, c, d, e, f}}\nVARIABLE x\n{behaviour}\nGroup == {group}"
        );
        check(&body, "CONSTANTS a = a b = b c = c d = d e = e f = f SYMMETRY Group", &[])
            .assert(&json!({"outcome": "ok", "distinct": distinct}), &body);
    }
}

const COUNTER: &str = "VARIABLE x
Init == x = 0
Up(by) == x < 4 /\\ x' = x + by
Never == x > 9 /\\ x' = 0
Next == (\\E by \\in 1..2 : Up(by)) \\/ Never
Below3 == x < 3
Not1 == x # 1
Below9 == x < 9
Shown == [double |-> 2 * x]";

#[test]
fn continuing_reports_each_violation_with_a_shortest_trace() {
    for engine in ["explicit", "symbolic"] {
        let answer =
            check(COUNTER, "INVARIANTS Below3 Not1 Below9", &["-continue", "--engine", engine]);
        answer.assert(&json!({"violated": "Not1", "trace_states": 2}), engine);
        let others = answer.json["others"].as_array().expect("there are more").iter();
        let found =
            |other: &Json| (other["outcome"].to_string(), other["trace"]["states"][2].is_object());
        let mut others: Vec<_> = others.map(found).collect();
        others.sort();
        assert_eq!(json!(others), json!([["\"deadlock\"", true], ["\"safety-violated\"", true]]));
    }
}

#[test]
fn an_action_that_is_never_taken_is_named() {
    for engine in [&["--engine", "explicit"][..], &["--interpret"], &["--engine", "symbolic"]] {
        let answer = check(COUNTER, "CHECK_DEADLOCK FALSE", engine);
        answer.assert(
            &json!({"outcome": "ok", "says": "`Never` is never taken", "line": 6}),
            COUNTER,
        );
        assert!(!answer.messages().contains("Up") && answer.json["coverage"].is_null());
    }
    let table = |options: &[&str]| {
        let answer = check(COUNTER, "CHECK_DEADLOCK FALSE", options);
        let row =
            |row: &Json| json!([row["action"], row["occurs"], row["generated"], row["distinct"]]);
        answer.json["coverage"].as_array().expect("a table").iter().map(row).collect::<Json>()
    };
    assert_eq!(table(&["-coverage", "1"]), json!([["Up", true, 8, 5], ["Never", false, 0, 0]]));
    assert_eq!(
        table(&["--coverage", "--length", "3"]),
        json!([["Up", true, null, null], ["Never", false, null, null]])
    );
}

#[test]
fn an_alias_is_shown_beside_the_variables() {
    let answer = check(COUNTER, "INVARIANT Not1 ALIAS Shown", &[]);
    assert_eq!(answer.states()[1]["#meta"]["alias"], json!({"double": {"#bigint": "2"}}));
    assert_eq!(answer.states()[1]["x"], json!({"#bigint": "1"}));
}

#[test]
fn a_postcondition_sees_the_figures_of_the_search() {
    for (condition, outcome) in [
        ("TLCGet(\"stats\").distinct = 6 /\\ TLCGet(\"diameter\") = 4", "ok"),
        ("TLCGet(\"generated\") = 8", "assumption-violated"),
        ("TLCGet(\"config\").mode = \"bfs\"", "ok"),
        ("TLCGet(\"nothing\") = 0", "eval-error"),
    ] {
        check(
            &format!("{COUNTER}\nAfter == {condition}"),
            "POSTCONDITION After CHECK_DEADLOCK FALSE",
            &[],
        )
        .assert(&json!({"outcome": outcome}), condition);
    }
}

#[test]
fn a_spec_can_end_the_search() {
    let body = "VARIABLE x\nInit == x = 0\nNext == x' = x + 1 /\\ TLCSet(\"exit\", TLCGet(\"distinct\") = 5)";
    check(body, "", &[]).assert(&json!({"outcome": "ok", "complete": false, "distinct": 6}), body);
}

#[test]
fn an_option_of_tlc_is_taken_or_refused_by_name() {
    check(COUNTER, "", &["-deadlock", "-workers", "auto", "-cleanup"])
        .assert(&json!({"outcome": "ok"}), "");
    for option in ["-dfid", "-dump", "-loadTrace"] {
        check(COUNTER, "", &[option, "1"])
            .assert(&json!({"outcome": "usage-error", "says": format!("`{option}`")}), option);
    }
    let simulated =
        check(COUNTER, "", &["-deadlock", "-simulate", "num=7", "-depth", "2", "-seed", "-3"]);
    simulated.assert(&json!({"outcome": "ok", "length": 2, "seed": u64::MAX - 2}), "-simulate");
    assert_eq!(simulated.json["stats"]["runs"], 7);
}

#[test]
fn a_simulation_is_repeated_by_its_seed() {
    let folder = Folder::with_model(GRID, "");
    let run =
        |options: &[&str]| folder.json(&[&["simulate", "Test", "--runs", "200"], options].concat());
    let first = run(&["--inv", "Near"]);
    first.assert(&json!({"outcome": "safety-violated", "violated": "Near", "complete": false}), "");
    for workers in ["1", "8"] {
        let again = run(&[
            "--inv",
            "Near",
            "--seed",
            &first.json["seed"].to_string(),
            "--workers",
            workers,
        ]);
        assert_eq!(again.json["trace"], first.json["trace"]);
    }
    let seeded = |seed| run(&["--inv", "Near", "--seed", seed]).json["trace"].clone();
    assert_ne!(seeded("1"), seeded("2"));
    run(&["--inv", "Near", "--length", "18"])
        .assert(&json!({"outcome": "ok", "complete": false}), "");
}

#[test]
fn a_simulation_finds_deadlocks_and_fair_loops() {
    let run = |body: &str, config| {
        Folder::with_model(body, config).json(&["simulate", "Test", "--seed", "1"])
    };
    assert_eq!(run(COUNTER, "").outcome(), "deadlock");
    let ring = "VARIABLE x\nNext == x' = (x + 1) % 3\nSpec == x = 0 /\\ [][Next]_x /\\ WF_x(Next)
Rests == <>[](x = 0)\nReturns == []<>(x = 0)";
    run(ring, "PROPERTY Rests")
        .assert(&json!({"outcome": "liveness-violated", "trace_states": 3}), ring);
    assert_eq!(run(ring, "PROPERTY Returns").outcome(), "ok");
}

#[test]
fn explicit_search_overtakes_a_solver_that_would_never_finish() {
    let body = "VARIABLE x\nInit == x = 0\nNext == x' \\in {(x + 1) % 7, (3 * x) % 7}";
    for workers in ["1", "2"] {
        check(body, "", &["--length", "1000000000", "--workers", workers]).assert(
            &json!({"outcome": "ok", "engine": "explicit", "complete": true, "distinct": 7}),
            body,
        );
    }
}

/// Its states multiply with the noise, and only 30 ticks in a row go wrong.
const NOISY: &str = "VARIABLES ticks, noise
Init == ticks = 0 /\\ noise = <<>>
Tick == ticks' = ticks + 1 /\\ UNCHANGED noise
Hum == \\E n \\in 1..5 : noise' = Append(noise, n) /\\ UNCHANGED ticks
Next == Tick \\/ Hum
Inv == ticks < 30";

#[test]
fn random_behaviours_find_a_bug_that_search_would_never_reach() {
    let found = check(NOISY, "INVARIANT Inv", &[]);
    found.assert(&json!({"violated": "Inv", "trace_states": 31, "shortest": false}), "");
    assert!(found.json["summary"].as_str().is_some_and(|it| it.contains("--shortest")));
    let waiting = check(NOISY, "INVARIANT Inv", &["--shortest", "--without=delays", "--timeout=1"]);
    assert_eq!(waiting.outcome(), "unknown");
}

#[test]
fn a_search_that_finishes_says_that_its_trace_is_a_shortest() {
    let body = NOISY.replace("30", "4");
    for options in [&[][..], &["--without=delays"], &["--length=9", "--without=delays"]] {
        check(&body, "INVARIANT Inv", options)
            .assert(&json!({"trace_states": 5, "shortest": true}), &format!("{options:?}"));
    }
}

#[test]
fn random_behaviours_keep_to_the_length() {
    let body =
        format!("{}\nGuarded == Assert(ticks < 7, \"late\") /\\ Next", NOISY.replace("30", "8"));
    for (length, outcome) in [("--length=7", "ok"), ("--length=8", "assertion-failed")] {
        let options = [length, "--without=delays", "--next=Guarded", "--no-deadlock"];
        assert_eq!(check(&body, "", &options).outcome(), outcome);
    }
}

#[test]
fn a_simulation_leaves_out_the_steps_that_a_violation_does_not_need() {
    let folder = Folder::with_model(NOISY, "INVARIANT Inv");
    for seed in ["1", "2", "3"] {
        folder
            .json(&["simulate", "Test", "--length=400", "--seed", seed])
            .assert(&json!({"violated": "Inv", "trace_states": 31, "shortest": false}), seed);
    }
}
