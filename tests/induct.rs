//! `symcheck induct`: the base case, the step and the implications.

pub mod common;

use common::{Answer, Folder, module};
use serde_json::{Value as Json, json};

fn induct(body: &str, config: &str, options: &str) -> Answer {
    let arguments = ["induct", "Test.tla", "--inv", "Inv"].into_iter();
    Folder::with_model(body, config)
        .json(&arguments.chain(options.split_whitespace()).collect::<Vec<_>>())
}

/// Each case is `Init`, `Next`, the rest of a module with the variables `x` and `y`, and options.
fn expect(cases: &[(&str, &str, &str, &str, Json)]) {
    for (init, next, rest, options, expected) in cases {
        let body = format!("VARIABLES x, y\n{rest}\nInit == {init}\nNext == {next}");
        induct(&body, "", options).assert(expected, &format!("{body}\n{options}"));
    }
}

const ZERO: &str = "x = 0 /\\ y = 0";
const COUNT: &str = "x' = x + 1 /\\ y' = y + 2";
const SWAP: &str = "x' = y /\\ y' = x";

fn proved() -> Json {
    json!({"outcome": "ok", "complete": true, "length": null, "max_len": null})
}

#[test]
fn type_conjuncts_are_found_wherever_they_stand() {
    let invariants = [
        "Inv == x \\in Nat /\\ y \\in Nat",
        "Inv == y = 2 * x /\\ x \\in Nat",
        "Inv == 2 * x = y /\\ x \\in Nat",
        "Inv == y >= x /\\ (TRUE /\\ y \\in Int /\\ (x \\in Nat /\\ TRUE))",
        "Is(v, S) == v \\in S\nInv == Is(y, {2 * x}) /\\ Is(x, Nat)",
        "Both(a, b) == a /\\ b\nInv == Both(Both(x \\in Nat, y >= 0), y \\in Int)",
        "Inv == LET d == 2 * x  T(v) == v \\in Nat  P == y = d IN P /\\ T(x)",
    ];
    expect(&invariants.map(|invariant| (ZERO, COUNT, invariant, "", proved())));
    let body = "VARIABLES x, y\nI(S) == INSTANCE Typed WITH v <- x\nJ == INSTANCE Typed WITH v <- y, S <- Nat\n\
                Inv == J!Type /\\ I(Nat)!Type";
    let folder = Folder::with_model(&format!("{body}\nInit == {ZERO}\nNext == {COUNT}"), "");
    folder.write("Typed.tla", module("Typed", "CONSTANT S\nVARIABLE v\nType == v \\in S"));
    folder.json(&["induct", "Test", "--inv=Inv"]).assert(&proved(), body);
}

#[test]
fn a_variable_without_a_type_conjunct_gets_one_that_is_proved() {
    let inferred = |says| json!({"outcome": "ok", "complete": true, "says": says});
    let (ring, queue) = ("x' = (x + 1) % 3 /\\ y' = {x}", "x' = x /\\ y' = Append(y, x)");
    expect(&[
        (ZERO, COUNT, "Inv == x \\in Nat /\\ y >= 0", "", inferred("y \\in Nat")),
        (ZERO, COUNT, "Inv == x \\in 0..y", "", inferred("which values `y` can")),
        (
            "x = 0 /\\ y = {}",
            ring,
            "Inv == x < 3 /\\ x \\notin y",
            "",
            inferred("y \\subseteq 0..2"),
        ),
        (ZERO, COUNT, "Inv == y # 7", "", json!({"outcome": "not-inductive", "violated": "Inv"})),
        (ZERO, COUNT, "Inv == y # 0", "", json!({"outcome": "safety-violated"})),
    ]);
    let refused = |says| json!({"outcome": "config-error", "says": says});
    expect(&[
        ("x = 0 /\\ y = <<>>", queue, "Inv == x \\in Nat", "", refused("add `/\\ y \\in ...`")),
        (ZERO, COUNT, "Inv == x = y", "", refused("depend on each other")),
    ]);
}

#[test]
fn each_obligation_can_fail() {
    let typed = "Inv == x \\in Nat /\\ y \\in Nat\nP == x + y >= 0\nQ == x <= y\nUp == x' > x\nSame == x' = x";
    let fails = |name, states| json!({"outcome": "not-inductive", "violated": name, "trace_states": states});
    expect(&[
        (
            ZERO,
            COUNT,
            "Inv == x \\in Nat /\\ y = x + 1",
            "",
            json!({"outcome": "safety-violated", "trace_states": 1}),
        ),
        (ZERO, COUNT, "Inv == x \\in Nat /\\ y \\in 0..500", "", fails("Inv", 2)),
        (ZERO, COUNT, typed, "--implies P,Up", proved()),
        (ZERO, COUNT, typed, "--implies P --implies Q", fails("Q", 1)),
        (ZERO, COUNT, typed, "--implies Same", fails("Same", 2)),
        (ZERO, COUNT, typed, "--inv Same --k 2", fails("Same", 2)),
        (ZERO, "x = y /\\ UNCHANGED <<x, y>>", typed, "--implies Q", fails("Q", 1)),
        (ZERO, "UNCHANGED <<x, y>>", typed, "--implies Up --k 2", fails("Up", 2)),
    ]);
}

#[test]
fn k_induction_assumes_more_states() {
    let invariant = "Inv == x \\in Nat /\\ y \\in Int";
    let small = "Inv == x \\in 0..2 /\\ y = 0";
    let count = "x' = x + 1 /\\ y' = y";
    expect(&[
        (ZERO, SWAP, invariant, "", json!({"outcome": "not-inductive"})),
        (ZERO, SWAP, invariant, "--k 2", proved()),
        (ZERO, &format!("({SWAP}) \\/ UNCHANGED <<x, y>>"), invariant, "--k 2", proved()),
        ("x = 0 /\\ y = -1", SWAP, invariant, "--k 2", json!({"outcome": "safety-violated"})),
        (ZERO, count, small, "--k 3", json!({"outcome": "not-inductive", "trace_states": 4})),
        (ZERO, count, small, "--k 4", json!({"outcome": "safety-violated", "trace_states": 4})),
        (ZERO, count, small, "--k 0", json!({"outcome": "usage-error"})),
    ]);
}

#[test]
fn undefined_expressions_are_reported() {
    let typed = "Inv == x \\in Nat /\\ y \\in Int";
    let error = |states| json!({"outcome": "eval-error", "trace_states": states});
    expect(&[
        (ZERO, "x' = x /\\ y' = <<1, 2>>[x + 1]", typed, "", error(1)),
        (ZERO, "x' \\in Nat /\\ y' = <<1, 2>>[x' + 1]", typed, "", error(1)),
        (ZERO, "x' = x", typed, "", error(1)),
        (ZERO, SWAP, "Inv == x \\in 0..1 /\\ y \\in 0..1 /\\ <<TRUE>>[x + 1]", "", error(1)),
        (ZERO, "x' = TLCGet(\"level\") /\\ y' = y", typed, "", json!({"outcome": "unsupported"})),
    ]);
}

#[test]
fn a_bound_on_collections_is_in_the_verdict() {
    let (init, push) = ("x = <<>> /\\ y = {}", "x' = Append(x, 1) /\\ y' = y \\cup {Len(x)}");
    let typed = "Inv == x \\in Seq({1}) /\\ y \\subseteq Nat";
    let short = &format!("{typed} /\\ Len(x) < 7");
    let bounded = |most| json!({"outcome": "ok", "complete": false, "max_len": most});
    expect(&[
        (init, push, typed, "--max-len 4", bounded(4)),
        (init, push, typed, "", json!({"outcome": "unknown", "rests_on": ["--max-len 32"]})),
        (init, push, short, "", json!({"outcome": "not-inductive"})),
        (init, push, short, "--max-len 5", bounded(5)),
        (init, push, short, "--max-len 6", json!({"outcome": "not-inductive"})),
        (
            init,
            "UNCHANGED <<x, y>>",
            &format!("{typed} /\\ x = <<>> /\\ y \\subseteq 1..3"),
            "",
            proved(),
        ),
    ]);
    let body = "VARIABLE x\nInit == x \\in Seq({1})\nNext == x' = x\nInv == Len(x) < 3";
    common::check(body, "INVARIANT Inv", &["--length=1", "--max-len=2"]).assert(&bounded(2), body);
    let body = "VARIABLE x\nInit == x = <<>>\nNext == x' \\in Seq({1}) /\\ Len(x') = 5";
    let expected = json!({"outcome": "unknown", "max_len": 4});
    common::check(body, "", &["--engine=symbolic", "--max-len=4"]).assert(&expected, body);
    common::check(body, "", &["--engine=symbolic", "--length=2"])
        .assert(&json!({"outcome": "unknown", "trace_states": 0}), body);
}

#[test]
fn open_constants_keep_their_initialiser_and_assumptions() {
    let spec = |assumption| {
        format!(
            "CONSTANT N\nASSUME {assumption}\nVARIABLE x\nC == N \\in Int\nInit == x = 0\n\
             Next == x' = x + N\nInv == x \\in Nat"
        )
    };
    induct(&spec("N > 0"), "", "--cinit=C").assert(&proved(), "N > 0");
    induct(&spec("N > -2"), "", "--cinit=C").assert(&json!({"outcome": "not-inductive"}), "N > -2");
}

#[test]
fn a_constraint_is_assumed_only_where_it_is_needed() {
    let body = |invariant| {
        format!(
            "VARIABLE x\nInit == x = 0\nNext == x' \\in {{x + 1, x + 2}}\nInv == {invariant}\nSmall == x < 3
Slow == x' # x + 2 /\\ x' < 6\nOdd == 1 \\div (4 - x) >= 0 /\\ x < 3\nNotFour == x # 4\nNotFive == x # 5"
        )
    };
    let within = |name| json!({"outcome": "ok", "complete": false, "rests_on": [name]});
    let broken = |name| json!({"outcome": "not-inductive", "violated": name});
    let cases = [
        ("x \\in Nat", "CONSTRAINT Small", "", json!({"complete": true, "rests_on": []})),
        ("x \\in 0..2", "CONSTRAINT Small", "", within("CONSTRAINT Small")),
        ("x \\in 0..5", "ACTION_CONSTRAINT Slow", "", within("ACTION_CONSTRAINT Slow")),
        ("x \\in 0..1", "CONSTRAINT Small", "", broken("Inv")),
        ("x \\in 0..2", "CONSTRAINT Small", "--implies NotFive", within("CONSTRAINT Small")),
        ("x \\in 0..2", "CONSTRAINT Small", "--implies NotFour", broken("NotFour")),
        ("x \\in 0..2", "CONSTRAINT Odd", "", json!({"outcome": "eval-error"})),
        (
            "x \\in 0..9",
            "CONSTRAINT Small",
            "--k 2",
            json!({"violated": "Inv", "says": "not applied"}),
        ),
    ];
    for (invariant, config, options, expected) in cases {
        induct(&body(invariant), config, options)
            .assert(&expected, &format!("{invariant} {config} {options}"));
    }
}

#[test]
fn a_failure_shows_which_actions_break_which_conjuncts() {
    let body = "VARIABLES x, y\nInit == x = 0 /\\ y = 0\nTypes == x \\in Nat /\\ y \\in Nat
Low == x < 9\nEven == y % 2 = 0\nInv == Types /\\ Low /\\ Even
Up == x' = x + 1 /\\ y' = y\nTwo == y' = y + 2 /\\ x' = x\nSwap == x' = y /\\ y' = x\nNext == Up \\/ Two \\/ Swap";
    for options in ["--workers 1", "--workers 2"] {
        let answer = induct(body, "", options);
        let rows = answer.json["conjuncts"].as_array().expect("there is a table").iter();
        let rows: Vec<_> = rows.map(|row| json!([row["definition"], row["broken_by"]])).collect();
        let expected =
            json!([["Types", []], ["Types", []], ["Low", ["Up", "Swap"]], ["Even", ["Swap"]]]);
        assert_eq!(json!(rows), expected);
        assert!(answer.json["summary"].to_string().contains("Up breaks a conjunct of Low"));
    }
    let folder = Folder::with_model(body, "");
    let output = common::symcheck(folder.path()).args(["induct", "Test", "--inv=Inv"]).output();
    let text = String::from_utf8(output.expect("symcheck starts").stdout).expect("it is text");
    assert!(text.contains("  Low, line 6    X . X  Up, Swap\n"), "{text}");
}

#[test]
fn an_action_that_is_only_asked_about_counts_in_the_query_of_another() {
    let rest =
        "Inv == x \\in 0..1 /\\ y = 0\nFlip == x' = 1 - x /\\ y' = y\nSet(n) == y' = n /\\ x' = x";
    let next = "Flip \\/ \\E n \\in {IF ENABLED Flip THEN 1 ELSE 0} : Set(n)";
    expect(&[(ZERO, next, rest, "", json!({"outcome": "not-inductive", "trace_states": 2}))]);
}

#[test]
fn a_failure_names_the_conjunct_and_the_action_in_small_states() {
    let body = "VARIABLES s, q, n\nInit == s = {} /\\ q = <<>> /\\ n = 0\n\
                Add(i) == s' = s \\cup {i} /\\ UNCHANGED <<q, n>>\nNext == \\E i \\in 1..9 : Add(i)\n\
                Apart == ~({3, 7} \\subseteq s)\n\
                Inv == s \\subseteq 1..9 /\\ q \\in Seq(Int) /\\ n \\in Int /\\ Apart";
    let answer = induct(body, "", "");
    answer.assert(&json!({"line": 7, "says": "conjunct of `Apart` is false after Add("}), body);
    let first = &answer.states()[0];
    assert_eq!(answer.code, 12);
    assert_eq!(first["s"]["#set"].as_array().map(Vec::len), Some(1), "{first}");
    assert_eq!((&first["q"], &first["n"]), (&json!([]), &json!({"#bigint": "0"})));
}

#[test]
fn members_are_taken_as_alike_only_if_nothing_tells_them_apart() {
    // In each, some member can be added, but not the first.
    let guards = [
        "n = Last",
        "n # (CHOOSE m \\in Nodes \\ x : TRUE)",
        "Rank[n] = 3",
        "n \\in Late",
        "<<\"a\", n>> \\in {<<\"a\", \"b\">>, <<\"b\", \"cc\">>, <<\"cc\", \"a\">>}",
        "Len(n) = 2",
        "ToString(n) = ToString(\"c\" \\o \"c\")",
        "[a |-> y, b |-> y, cc |-> 1][n] = 1",
        "[m \\in {n} |-> y] \\in [Late -> Nat]",
    ];
    for guard in guards {
        let body = format!(
            "VARIABLES x, y\nNodes == {{\"a\", \"b\", \"cc\"}}\nLast == \"cc\"\nLate == Nodes \\ {{\"a\", \"b\"}}
Rank == [a |-> 1, b |-> 2, cc |-> 3]\nInit == x = {{}} /\\ y = 0
Next == \\E n \\in Nodes : {guard} /\\ x' = x \\cup {{n}} /\\ y' = y
Inv == x \\subseteq Nodes /\\ y \\in {{0}} /\\ \\A n \\in Nodes : n \\notin x"
        );
        induct(&body, "", "")
            .assert(&json!({"outcome": "not-inductive", "says": "symcheck prove"}), guard);
    }
}

#[test]
fn each_way_in_which_bound_members_can_coincide_is_tried() {
    for pattern in [
        "a = b /\\ b = c",
        "a = b /\\ b # c",
        "a # b /\\ b = c",
        "a = c /\\ a # b",
        "Cardinality({a, b, c}) = 3",
    ] {
        let body = format!(
            "CONSTANT Nodes\nVARIABLE x\nInit == x = {{}}
Next == \\E a, b, c \\in Nodes : {pattern} /\\ x' = x \\cup {{<<a, b, c>>}}
Inv == x \\subseteq Nodes \\X Nodes \\X Nodes /\\ \\A a, b, c \\in Nodes : <<a, b, c>> \\notin x"
        );
        induct(&body, "CONSTANT Nodes = {n1, n2, n3, n4}", "")
            .assert(&json!({"outcome": "not-inductive"}), pattern);
    }
}

#[test]
fn paxos_with_fifteen_acceptors_needs_no_list_of_its_majorities() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("specs/paxos");
    let arguments = ["induct", "PaxosInductive.tla", "--implies", "Agreement"];
    common::json_in(&folder, &arguments).assert(&json!({"outcome": "ok", "complete": true}), "");

    let read = |name| std::fs::read_to_string(folder.join(name)).expect("it is checked in");
    let halves = read("Paxos.tla").replace("2 * Cardinality(S) >", "2 * Cardinality(S) + 2 >");
    let copy = common::Folder::with_files(&[("Paxos.tla", &halves)]);
    for name in ["PaxosInductive.tla", "PaxosInductive.cfg"] {
        copy.write(name, read(name));
    }
    let answer = copy.json(&arguments);
    assert!(answer.code != 0 && !answer.states().is_empty(), "{}", answer.json);
}

#[test]
fn a_counterexample_is_replayed_past_an_action_that_chooses_among_all_numbers() {
    let body = "VARIABLES x, y\nInit == x = 0 /\\ y = 0
Pick == \\E n \\in Nat : n > x /\\ x' = n /\\ y' = y
Drop == x' = x /\\ y' = y - 1
Next == Pick \\/ Drop
Inv == y \\in Nat /\\ x \\in Nat";
    for workers in ["--workers 1", "--workers 2"] {
        let answer = induct(body, "", workers);
        answer.assert(&json!({"outcome": "not-inductive"}), workers);
        assert!(answer.json.to_string().contains("Drop breaks"), "{}", answer.json);
    }
}
