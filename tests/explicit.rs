//! The explicit engine: how actions generate states, TLC's counts, and shortest traces.

pub mod common;

use common::{Answer, Folder};
use serde_json::{Value as Json, json};

/// Checks a spec in which `x` and `y` start at 0.
#[track_caller]
fn check(definitions: &str, config: &str, options: &[&str], expected: Json) -> Answer {
    let body = format!("VARIABLES x, y\nInit == x = 0 /\\ y = 0\n{definitions}");
    let answer = common::check(&body, config, &[options, &["--engine", "explicit"]].concat());
    answer.assert(&expected, definitions);
    answer
}

fn counts(distinct: usize, generated: usize, depth: usize) -> Json {
    json!({"outcome": "ok", "complete": true, "distinct": distinct, "generated": generated, "depth": depth})
}

fn cut(constraint: &str, distinct: usize, generated: usize, depth: usize) -> Json {
    let mut expected = counts(distinct, generated, depth);
    (expected["complete"], expected["rests_on"]) = (false.into(), json!([constraint]));
    expected
}

fn fails(outcome: &str, states: usize) -> Json {
    json!({"outcome": outcome, "trace_states": states})
}

const COUNT: &str = "Next == x' = x + 1 /\\ y' = y\nSmall == x < 3\n";

#[test]
fn actions_generate_states_as_in_tlc() {
    for (next, expected) in [
        (r"x' \in 0..2 /\ y' = x'", counts(3, 10, 2)),
        (r"x' \subseteq {1, 2} /\ UNCHANGED y", counts(5, 21, 2)),
        (r"(x' = 1 \/ x' = 1) /\ y' = 0", counts(2, 5, 2)),
        (r"(x >= 0 \/ y >= 0) /\ x' = 1 /\ y' = 0", counts(2, 5, 2)),
        (r"x' \in 0..3 /\ x' = 2 /\ y' = 0", counts(2, 3, 2)),
        (r"\A i \in {1} : x' = i /\ y' = i", counts(2, 3, 2)),
        (r"IF x = 0 THEN x' = 1 /\ y' = 1 ELSE UNCHANGED <<x, <<y>>>>", counts(2, 3, 2)),
        (r"LET Set(v, e) == v' = e IN Set(x, 1 - x) /\ Set(y, x)", counts(3, 4, 3)),
        (r"LET s == x + 1 IN x' = s % 2 /\ y' = s'", counts(3, 4, 3)),
        (r"y' = y /\ IF ENABLED (x' \in 0..1 /\ x' > x) THEN x' = 1 ELSE x' = 2", counts(3, 4, 3)),
    ] {
        check(&format!("Next == {next}"), "", &[], expected);
    }
}

#[test]
fn a_length_counts_steps() {
    let bounded = json!({"outcome": "ok", "complete": false, "length": 2, "distinct": 3});
    check(COUNT, "INVARIANT Small", &["--length", "2"], bounded);
    check(COUNT, "INVARIANT Small", &["--length", "3"], fails("safety-violated", 4));
}

#[test]
fn deadlock() {
    let stops = "Next == x < 2 /\\ x' = x + 1 /\\ y' = y";
    check(stops, "", &[], fails("deadlock", 3));
    check(stops, "", &["--length", "2"], fails("deadlock", 3));
    check(stops, "", &["--length", "1"], fails("ok", 0));
    check(stops, "", &["--no-deadlock"], counts(3, 3, 3));
    check(stops, "CHECK_DEADLOCK FALSE", &[], counts(3, 3, 3));
}

#[test]
fn the_shortest_failure_wins() {
    let spec = "Next == y' = y /\\ \\/ x = 0 /\\ x' \\in {1, 2}\n                  \\/ x = 1 /\\ x' = 3\nInv == x # 3";
    check(spec, "INVARIANT Inv", &[], fails("deadlock", 2));
    let expected = json!({"outcome": "safety-violated", "trace_states": 1, "depth": 1});
    check(&format!("{COUNT}Inv == x # 0"), "INVARIANT Inv", &[], expected);
}

#[test]
fn constraints_cut_the_search_after_the_invariants() {
    check(COUNT, "CONSTRAINT Small", &[], cut("CONSTRAINT Small", 3, 4, 3));
    check(COUNT, "CONSTRAINT Small INVARIANT Small", &[], fails("safety-violated", 4));
    check(
        &format!("{COUNT}Short == x' < 2"),
        "ACTION_CONSTRAINT Short",
        &[],
        cut("ACTION_CONSTRAINT Short", 2, 3, 2),
    );
}

#[test]
fn symmetry_and_views_merge_states() {
    let spec = "CONSTANT P\nNext == x' \\in P /\\ y' \\in P\nAll == Permutations(P)\nOnlyX == x";
    check(spec, "CONSTANT P = {a, b, c}", &[], counts(10, 91, 2));
    check(spec, "CONSTANT P = {a, b, c} SYMMETRY All", &[], counts(3, 28, 2));
    check(spec, "CONSTANT P = {a, b, c} VIEW OnlyX", &[], counts(4, 37, 2));
}

#[test]
fn errors_come_with_a_trace_and_their_place() {
    for (next, states, says) in [
        (r"x' = x + 1 /\ y' = 1 \div (2 - x)", 3, "by zero"),
        (r"x' = 1", 1, "add `UNCHANGED y`"),
        (r"y' = x' /\ x' = 1", 1, "`x'` is read before"),
        (r"x' \in Nat /\ y' = y", 1, "infinite"),
        (r"x' \in [1..30 -> 1..30] /\ y' = y", 1, "elements"),
    ] {
        let expected =
            json!({"outcome": "eval-error", "trace_states": states, "says": says, "line": 5});
        check(&format!("Act == {next}\nNext == FALSE \\/ Act"), "", &[], expected);
    }
}

#[test]
fn an_action_that_recurs_without_end_is_placed() {
    let expected = json!({"outcome": "eval-error", "says": "too deep", "line": 6});
    check("RECURSIVE Next\nNext == UNCHANGED <<x, y>> \\/ Next", "", &[], expected);
}

#[test]
fn a_model_without_initial_states_is_pointed_out() {
    let expected = json!({"outcome": "ok", "distinct": 0, "says": "nothing was checked"});
    check(&format!("{COUNT}None == Init /\\ x > 0"), "INIT None NEXT Next", &[], expected);
}

#[test]
fn the_level_counts_states_and_primes() {
    let spec = r#"Level == TLCGet("level")
Next == x' = x + 1 /\ y' = Level'
Inv == Level = x + 1 /\ (x > 0 => y = Level)
Step == Level = x + 1 /\ Level' = x + 2
Short == Level < 4"#;
    check(spec, "INVARIANTS Inv Step CONSTRAINT Short", &[], cut("CONSTRAINT Short", 3, 4, 3));
}

#[test]
fn registers_outlive_the_assumptions() {
    let spec = "ASSUME TLCSet(1, 7)\nNext == x' = TLCGet(1) /\\ y' = y";
    check(spec, "", &[], counts(2, 3, 2));
}

#[test]
fn a_random_behaviour_is_found_again_for_its_trace() {
    let spec = "Next == x' = x + 1 /\\ y' = RandomElement(1..1000)\nSmall == x < 5";
    check(spec, "INVARIANT Small", &[], fails("safety-violated", 6));
}

#[test]
fn a_spec_that_sets_registers_has_a_trace_too() {
    let next = "Next == x' = x + 1 /\\ y' = TLCGet(1) /\\ TLCSet(1, y' + 1)";
    let expected = json!({
        "summary": "the invariant Small is violated after 3 steps",
        "trace_states": 4,
    });
    check(
        &format!("ASSUME TLCSet(1, 0)\n{next}\nSmall == x < 3"),
        "INVARIANT Small",
        &[],
        expected,
    );
}

#[test]
fn enabled_binds_the_variables_of_its_own_module() {
    let inner = "VARIABLES a, b\nMove == a' = 0 /\\ b' = 1\nCan == ENABLED Move\n\
                 CanA == ENABLED (a' = 5)\nOf(A) == ENABLED A\nPassed == Of(Move)\n\
                 Set(v, e) == v' = e\nCanStay == ENABLED (Set(a, a + 1) /\\ UNCHANGED b /\\ a' > b')\n\
                 CanClash == ENABLED (Move /\\ UNCHANGED b)";
    for (substitution, invariant, outcome) in [
        ("a <- y, b <- x", "I!Can", "ok"),
        ("a <- x, b <- x", "I!Can", "ok"),
        ("a <- x, b <- x", "I!Passed", "unsupported"),
        ("a <- x, b <- 0", "I!Can", "ok"),
        ("a <- x + y, b <- 0", "I!CanStay /\\ ~I!CanClash", "ok"),
        ("a <- x, b <- 0", "I!CanA", "ok"),
        ("a <- x, b <- x", "~ENABLED I!Move", "ok"),
    ] {
        let body = format!(
            "VARIABLES x, y\nInit == x = 0 /\\ y = 0\nNext == UNCHANGED <<x, y>>\n\
             I == INSTANCE Inner WITH {substitution}\nInv == {invariant}"
        );
        let folder = Folder::with_model(&body, "INVARIANT Inv");
        folder.write("Inner.tla", common::module("Inner", inner));
        for engine in ["--engine=explicit", "--interpret", "--engine=symbolic"] {
            folder.json(&["Test", engine]).assert(&json!({"outcome": outcome}), &body);
        }
    }
}

#[test]
fn initial_states_are_checked_as_they_come() {
    // The second has no parts, and its fault lies beyond the states that are looked through first.
    for (init, last) in [(r"a \in 1..9999", 1), (r"(a = 1 \/ a \in 2..9999)", 110)] {
        let body = format!(
            "VARIABLES a, b, c\nInit == {init} /\\ b \\in 1..9999 /\\ c \\in 1..9999
Next == UNCHANGED <<a, b, c>>\nInv == b < {last} \\/ c < 7"
        );
        common::check(&body, "INVARIANT Inv", &["--engine", "explicit", "--max-memory", "3GB"])
            .assert(&json!({"outcome": "safety-violated", "trace_states": 1}), init);
    }
}

#[test]
fn very_many_initial_states_are_all_counted() {
    let body = "VARIABLES a, b\nInit == (a = 1 \\/ a \\in 2..1025) /\\ b \\in 1..1024
Next == UNCHANGED <<a, b>>\nInv == a + b > 1";
    common::check(body, "INVARIANT Inv", &["--engine", "explicit"])
        .assert(&json!({"outcome": "ok", "distinct": 1025 * 1024}), body);
}

#[test]
fn symmetry_auto_reduces_by_what_is_shown_and_says_so() {
    let body = "CONSTANTS Node, Boss\nVARIABLE at
Init == at = [n \\in Node |-> 0]
Next == \\E n \\in Node : at' = [at EXCEPT ![n] = (@ + 1) % 3]
Spec == Init /\\ [][Next]_at /\\ WF_at(Next)
Low == at[Boss] < 2\nSome == at[Boss] < 3
Pair == \\A m, n \\in Node : m = n \\/ at[m] + at[n] < 4\nMoves == []<><<Next>>_at\nAlike == Permutations(Node)";
    let run = |nodes: &str, rest: &str| {
        let config = format!("CONSTANTS Node = {{{nodes}}} Boss = a\n{rest}");
        common::check(body, &config, &["--symmetry=auto", "--engine=explicit"])
    };
    let reduced = |distinct: u32| json!({"distinct": distinct, "complete": true, "rests_on": ["--symmetry auto"]});
    // The multisets of 4, and of 11, among 3 values.
    run(r#""a", "b", "c", "d""#, "").assert(&reduced(15), "strings");
    run("a, b, c, d, e, f, g, h, i, j, k", "").assert(&reduced(78), "many");
    let named = run("a, b, c, d", "INVARIANT Some");
    named.assert(&reduced(3 * 10), "one is told apart");
    assert_eq!(named.json["stats"]["symmetry"], json!([["b", "c", "d"]]));
    assert!(named.json["summary"].as_str().unwrap().contains("up to the symmetry of {b, c, d}"));
    run("a, b, c, d", "INVARIANT Low").assert(&fails("safety-violated", 3), "");
    run("a, b, c, d", "INVARIANT Pair").assert(&fails("safety-violated", 5), "");
    for (rest, distinct, says) in
        [("PROPERTY Moves", 81, "for safety alone"), ("SYMMETRY Alike", 15, "no further values")]
    {
        run("a, b, c, d", rest)
            .assert(&json!({"outcome": "ok", "distinct": distinct, "says": says}), rest);
    }
}

#[test]
fn a_choice_among_the_nodes_leaves_no_symmetry_to_find() {
    let body =
        "CONSTANT Node\nVARIABLE on\nInit == on = {}\nNext == \\E n \\in Node : on' = on \\cup {n}
Inv == on = {} \\/ (CHOOSE n \\in on : TRUE) \\in Node";
    common::check(body, "CONSTANT Node = {a, b, c} INVARIANT Inv", &["--symmetry=auto"])
        .assert(&json!({"outcome": "ok", "distinct": 8, "says": "has no effect"}), body);
}

#[test]
fn each_clause_of_an_except_sees_those_before_it() {
    let start = "[a |-> [p |-> 1, q |-> <<2, 3>>], b |-> [p |-> x, q |-> <<y>>]]";
    for (clauses, a) in [
        ("!.a.p = @ + 1, !.a.p = @ * 5", "[p |-> 10, q |-> <<2, 3>>]"),
        (
            "!.a.q[1] = @ + x, !.b.p = 0, !.a.q[2] = 7, !.a.q[3] = 1 \\div 0, !.a.p = 0",
            "[p |-> 0, q |-> <<2 + x, 7>>]",
        ),
        (
            "!.a.q = <<x, 8, 9>>, !.a.q[3] = @ + 1, !.a = [@ EXCEPT !.p = @ + 1]",
            "[p |-> 2, q |-> <<x, 8, 10>>]",
        ),
        ("!.a.p = 4, !.a = LET r == @ IN [r EXCEPT !.q = r.p]", "[p |-> 4, q |-> 4]"),
        (
            "!.a.q[x + 1] = 0, !.a.q[1] = @ + 1",
            "[p |-> 1, q |-> IF x = 0 THEN <<1, 3>> ELSE <<3, 0>>]",
        ),
    ] {
        // A wrong invariant would be put right by the reference evaluator, and a wrong step is not.
        let next = format!(
            "Next == x' = 1 - x /\\ y' = IF [{start} EXCEPT {clauses}].a = {a} THEN 0 ELSE 1"
        );
        check(&next, "", &[], counts(2, 3, 2));
    }
}

#[test]
fn the_count_ends_at_an_initial_state_that_is_wrong() {
    let body = "VARIABLE x\nInit == x \\in 1..2000\nNext == x' = x\nInv == x # 700";
    for route in ["--coverage", "--interpret"] {
        common::check(body, "INVARIANT Inv", &[route]).assert(&json!({"distinct": 700}), route);
    }
}
