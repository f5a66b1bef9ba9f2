//! The symbolic engine on small specs, one kind of value or fault at a time.

pub mod common;

use common::{Folder, check};
use serde_json::{Value as Json, json};

const SYMBOLIC: [&str; 4] = ["--engine", "symbolic", "--length", "6"];
const CONFIG: &str = "INVARIANT Inv CHECK_DEADLOCK FALSE";

fn spec(init: &str, next: &str, invariant: &str) -> String {
    format!("VARIABLES x, y\nInit == {init}\nNext == {next}\nInv == {invariant}")
}

fn violated(states: usize) -> Json {
    json!({"outcome": "safety-violated", "violated": "Inv", "trace_states": states})
}

fn undefined(states: usize) -> Json {
    json!({"outcome": "eval-error", "trace_states": states})
}

fn safe() -> Json {
    json!({"outcome": "ok", "complete": false, "length": 6})
}

/// `y` counts up or stays, so that whatever is computed from it is symbolic.
fn counting(start: &str, step: &str, invariant: &str) -> String {
    spec(
        &format!("x = {start} /\\ y = 0"),
        &format!("y' \\in {{y, y + 1}} /\\ x' = {step}"),
        invariant,
    )
}

#[test]
fn finite_models_agree_with_the_explicit_engine() {
    let cases = [
        (counting("{}", "x \\cup {y}", "Cardinality(x) < 3"), violated(4)),
        (counting("{}", "x \\cup {{y, 0}}", "{0, 2} \\notin x"), violated(4)),
        (
            spec(
                "x = 0 /\\ y = 0",
                "y' = y + 1 /\\ x' \\in {y} \\cup {IF y = 2 THEN \"a\" ELSE 0}",
                "TRUE",
            ),
            undefined(3),
        ),
        (
            spec(
                "x = 0 /\\ y = 0",
                "y' = y + 1 /\\ x' \\in UNION {{IF n = 2 THEN \"a\" ELSE n} : n \\in 0..y}",
                "TRUE",
            ),
            undefined(3),
        ),
        (
            counting(
                "0",
                "x",
                "y \\in DOMAIN (IF y % 2 = 0 THEN [n \\in Nat \\ {1, 3} |-> 0] ELSE [n \\in Nat \\ {0, 2, 3} |-> 0])",
            ),
            violated(4),
        ),
        (
            spec(
                "x = 0 /\\ y = 0",
                "y' \\in {y, y + 1} /\\ x' \\in [{0} \\ {y - 2} -> {6 \\div (2 - y)}]",
                "TRUE",
            ),
            undefined(3),
        ),
        (
            spec(
                "x = 0 /\\ y = 0",
                "y' \\in {y, y + 1} /\\ x' \\in {6 \\div (2 - y), 0, 1} \\cap ({0} \\ {y - 2})",
                "TRUE",
            ),
            undefined(3),
        ),
        (
            spec(
                "x = 0 /\\ y = 0",
                "y' \\in {y, y + 1} /\\ x' \\in {n \\in 0..y : 6 \\div (2 - n) > 0} \\cap {0}",
                "TRUE",
            ),
            undefined(3),
        ),
        (counting("{}", "SUBSET (0..y)", "Cardinality(x) # 8"), violated(4)),
        (counting("{}", "UNION {{n, n + 5} : n \\in 0..y}", "7 \\notin x"), violated(4)),
        (counting("{}", "[1..y -> BOOLEAN]", "<<TRUE, FALSE>> \\notin x"), violated(4)),
        (counting("<<>>", "Append(x, y)", "x # <<0, 0, 1>>"), violated(4)),
        (counting("<<>>", "<<y>> \\o x", "Len(x) < 2 \\/ SubSeq(x, 1, 2) # <<2, 1>>"), violated(4)),
        (counting("<<>>", "Append(x, y)", "Len(SelectSeq(x, LAMBDA n : n = 1)) < 2"), violated(4)),
        (counting("<<>>", "(y :> Len(ToString(y))) @@ x", "DOMAIN x # {0, 1, 2}"), violated(4)),
        (counting("<<0, 0>>", "[x EXCEPT ![y] = @ + 1]", "x # <<1, 1>>"), violated(4)),
        (counting("0", "CHOOSE n \\in 0..9 : n > y", "x # 3"), violated(4)),
        (counting("0", "(x * 37 + y * 101 + 5) % 1000", "x # 136"), violated(4)),
        (counting("\"\"", "x \\o ToString(y)", "x # \"012\""), violated(4)),
        (
            counting(
                "{}",
                "x \\cup {IF y = 0 THEN [a |-> 1] ELSE [b |-> y, c |-> 2]}",
                "Cardinality(x) < 3",
            ),
            violated(4),
        ),
        (
            counting(
                "0",
                "y",
                "LET f[n \\in Nat] == IF n = 0 THEN 0 ELSE n + f[n - 1] IN f[y] < 6",
            ),
            violated(4),
        ),
        (
            counting("0", "y", "ENABLED (y < 3 /\\ \\E n \\in 0..y : x' = n /\\ y' = n)"),
            violated(4),
        ),
        (counting("0", "y", "\\A s \\in SUBSET (0..9) : Cardinality(s) + y < 13"), violated(4)),
        (
            counting("0", "y", "x <= y /\\ x \\in Nat /\\ <<x>> \\in Seq({n \\in Nat : n < 7})"),
            safe(),
        ),
        (counting("0", "6 \\div (2 - y)", "TRUE"), undefined(3)),
        (counting("0", "<<1, 2>>[y + 1]", "TRUE"), undefined(3)),
        (counting("0", "CASE y = 0 -> 1 [] y = 1 -> 2", "TRUE"), undefined(3)),
        (counting("0", "CHOOSE n \\in 0..1 : n >= y", "TRUE"), undefined(3)),
        (counting("0", "IF y = 2 THEN \"two\" ELSE y", "x # 9"), undefined(4)),
        (counting("0", "IF y < 2 THEN 6 \\div (2 - y) ELSE 0", "x < 7"), safe()),
        (counting("0", "y", "\\E n \\in {0, 1} : 1 \\div (1 - n) = 1 \\/ y > 9"), safe()),
        (
            counting("TRUE", "Assert(y < 2, \"late\")", "TRUE"),
            json!({"outcome": "assertion-failed", "trace_states": 3}),
        ),
        (spec("x = 0 /\\ y = 0", "x' = x + 1 /\\ (x < 2 => y' = y)", "TRUE"), undefined(3)),
        (
            spec(
                "x = 0 /\\ y = 0",
                "(x' = x + 1 /\\ y' = x) \\cdot (x' \\in {x, y} /\\ y' = x)",
                "x < 3",
            ),
            violated(4),
        ),
    ];
    for (body, expected) in cases {
        check(&body, CONFIG, &SYMBOLIC).assert(&expected, &body);
        let explicit = check(&body, CONFIG, &["--engine", "explicit", "--length", "6"]);
        explicit.assert(&expected, &format!("explicit:\n{body}"));
    }
}

#[test]
fn model_values_clash_in_the_same_places_in_both_engines() {
    let config = format!("CONSTANTS T_typed = T_typed plain = plain {CONFIG}");
    for (invariant, outcome) in [
        ("plain \\notin \"a\"..y", "eval-error"),
        ("plain \\notin y..\"a\"", "eval-error"),
        ("y..(y + 1) # {plain, \"a\"}", "ok"),
        ("y..(y + 1) # {\"a\", \"b\"}", "eval-error"),
        ("{T_typed, plain, y} # {}", "ok"),
        ("{T_typed, y} # {}", "eval-error"),
    ] {
        let body = format!("CONSTANTS T_typed, plain\n{}", counting("0", "x", invariant));
        for engine in [
            &SYMBOLIC[..],
            &["--length=6", "--engine=explicit"],
            &["--length=6", "--engine=explicit", "--interpret"],
        ] {
            check(&body, &config, engine).assert(&json!({"outcome": outcome}), invariant);
        }
    }
}

#[test]
fn sets_of_different_sizes_never_clash_and_an_argument_may_only_be_passed_on() {
    let recursion = "RECURSIVE G(_, _)\nG(n, k) == IF k = 0 THEN n ELSE G(n, k - 1)\n";
    for invariant in ["{y, -1} # {\"a\"}", "G(y % 3, 2) < 3"] {
        let model = spec("x = 0 /\\ y \\in 0..200", "UNCHANGED <<x, y>>", invariant);
        let body = model.replace("Init ==", &format!("{recursion}Init =="));
        check(&body, CONFIG, &SYMBOLIC).assert(&safe(), invariant);
    }
}

#[test]
fn the_right_of_an_intersection_is_reached_only_with_a_member_of_the_left() {
    for right in ["{1 \\div (y - y)}", "{\"a\"}"] {
        for (least, expected) in [(9, safe()), (2, undefined(3))] {
            let set = format!("{{n \\in {{y, -1}} : n >= {least}}} \\cap {right}");
            let next = format!("y' = y + 1 /\\ (x' = x \\/ x' \\in {set})");
            check(&spec("x = 0 /\\ y = 0", &next, "TRUE"), CONFIG, &SYMBOLIC)
                .assert(&expected, &set);
        }
    }
}

#[test]
fn an_action_constraint_is_evaluated_on_a_step_that_changes_nothing() {
    let body =
        spec("x = 0 /\\ y = 0", "x' = 1 /\\ y' = y", "TRUE") + "\nAllowed == 1 \\div (1 - x) = 1";
    let config = format!("{CONFIG} ACTION_CONSTRAINT Allowed");
    for engine in ["explicit", "symbolic"] {
        check(&body, &config, &["--engine", engine, "--length", "6"]).assert(&undefined(3), engine);
    }
}

#[test]
fn functions_with_symbolic_keys_and_domains() {
    let never_one = "{n \\in {0, 1} : n = 0 \\/ (y % 2 = 0 /\\ y % 4 = 1)}";
    let alike =
        format!("[n \\in {never_one} |-> IF n = 1 THEN \"a\" ELSE 0] = [n \\in {never_one} |-> 0]");
    for (range, invariant, expected) in [
        ("1..2", "y \\in <<Nat, Int>>[y]", safe()),
        ("1..3", "y \\in <<Nat, Int>>[y]", undefined(1)),
        ("0..11", "[x EXCEPT ![y] = @ + 1][y] = y + 1", safe()),
        ("0..11", "[x EXCEPT ![y] = 1 \\div (@ - 9)] # <<>>", undefined(1)),
        ("1..2", "Len([n \\in {1, y} |-> 0]) > 0", safe()),
        ("1..3", "Len([n \\in {1, y} |-> 0]) > 0", undefined(1)),
        ("0..200", &alike, safe()),
        ("1..2", "<<[n \\in Nat |-> n], [n \\in Nat |-> 3]>>[y][3] = 3", safe()),
        (
            "0..1000",
            "(5 :> 1) @@ (6 :> 2) @@ (7 :> 0) # (y :> 1) @@ (y + 1 :> 2) @@ (y + 2 :> \"b\")",
            undefined(1),
        ),
    ] {
        let init = format!("x = [n \\in 0..11 |-> n] /\\ y \\in {range}");
        let body = spec(&init, "UNCHANGED <<x, y>>", invariant);
        check(&body, CONFIG, &SYMBOLIC).assert(&expected, invariant);
    }
}

#[test]
fn infinite_domains_need_no_bounds() {
    let cases = [
        (spec("x \\in Int /\\ y = x", "x' = x + 1 /\\ y' = y", "x - y < 3"), violated(4)),
        (spec("x \\in Nat /\\ y = 0", "\\E n \\in Nat : x' = x + n /\\ y' = x", "x >= y"), safe()),
        (
            spec(
                "x = 0 /\\ y = 0",
                "\\E n \\in Int : n > x /\\ x' = n /\\ y' = y + 1",
                "y < 2 \\/ x # 10^30",
            ),
            violated(3),
        ),
        (
            spec(
                "x = {} /\\ y = 0",
                "\\E n \\in Nat : x' = x \\cup {[amount |-> n]} /\\ y' = y",
                "Cardinality(x) < 3",
            ),
            violated(4),
        ),
        (
            spec(
                "x = <<>> /\\ y = 0",
                "\\E n \\in Nat : x' = (n + 9 :> y) @@ x /\\ y' = y + 1",
                "\\A k \\in DOMAIN x : x[k] < 2",
            ),
            violated(4),
        ),
        (
            spec(
                "x = {} /\\ y = 0",
                "\\E n \\in Nat : x' = x \\cup {n} /\\ y' = y",
                "x = {} \\/ \\A n \\in x : (CHOOSE m \\in x : TRUE) <= n",
            ),
            safe(),
        ),
        (
            spec("x \\in Int /\\ y = 0", "x' = x /\\ y' = Cardinality(x..x + y)", "y < 3"),
            violated(4),
        ),
        (
            spec("x \\in Int /\\ y = 0", "x' = x /\\ y' = x \\div -3", "x # 7 \\/ y \\in {0, -3}"),
            safe(),
        ),
        (
            spec(
                "x \\in STRING /\\ y \\in STRING",
                "UNCHANGED <<x, y>>",
                "x = y \\/ x = \"a\" \\/ y = \"a\"",
            ),
            violated(1),
        ),
    ];
    for (body, expected) in cases {
        check(&body, CONFIG, &SYMBOLIC).assert(&expected, &body);
    }
}

#[test]
fn any_string_is_not_taken_to_miss_one_that_is_computed() {
    for invariant in ["x # \"a\" \\o \"b\"", "Len(x) # 99", "x \\notin {ToString(n) : n \\in 1..3}"]
    {
        let body = spec("x \\in STRING /\\ y = 0", "UNCHANGED <<x, y>>", invariant);
        // A second strategy would start with the string that the first has met, and find the violation.
        check(&body, CONFIG, &[&SYMBOLIC[..], &["--workers", "1"]].concat())
            .assert(&json!({"outcome": "unsupported", "line": 6}), &body);
    }
}

#[test]
fn deadlock_is_exact() {
    let stuck = |states: usize| json!({"outcome": "deadlock", "trace_states": states});
    let cases = [
        ("x < 2 /\\ x' = x + 1", stuck(3)),
        ("x' \\in {x + 1, x + 2} /\\ x' # 3 /\\ x' # 4", stuck(2)),
        ("x' \\in {x + 1, x + 2} /\\ x' # 3", safe()),
        ("\\E s \\in SUBSET (1..8) : Cardinality(s) = x + 6 /\\ x' = x + 1", stuck(4)),
        ("\\E s \\in SUBSET (1..8) : Cardinality(s) = x + 1 /\\ x' = x + 1", safe()),
        ("\\E n \\in Nat : n > x /\\ x' = n", safe()),
        ("\\E n \\in Nat : n > x /\\ n < 1000 /\\ x' = n", stuck(2)),
    ];
    for (next, expected) in cases {
        let body = spec("x = 0 /\\ y = 0", &format!("y' = y /\\ {next}"), "TRUE");
        check(&body, "", &SYMBOLIC).assert(&expected, &body);
    }
}

#[test]
fn a_constant_initialiser_may_have_many_solutions() {
    let body = format!(
        "CONSTANT N\nASSUME N # 2\nCInit == N \\in Nat /\\ N > 1\n{}",
        spec("x = 0 /\\ y = 0", "x' = x + 1 /\\ y' = y", "x < N")
    );
    let answer = check(&body, CONFIG, &[&SYMBOLIC[..], &["--cinit", "CInit"]].concat());
    answer.assert(&violated(4), &body);
    assert_eq!(answer.states()[0]["N"], json!({"#bigint": "3"}));
}

#[test]
fn a_model_without_initial_states_is_flagged() {
    let body = spec("x \\in Nat /\\ y = x /\\ x + y = 1", "UNCHANGED <<x, y>>", "FALSE");
    check(&body, CONFIG, &SYMBOLIC)
        .assert(&json!({"outcome": "ok", "says": "no state satisfies"}), &body);
}

#[test]
fn what_cannot_be_encoded_is_named_and_auto_falls_back() {
    let body = counting("0", "RandomElement({y})", "x < 2");
    check(&body, CONFIG, &SYMBOLIC).assert(&json!({"outcome": "unsupported", "line": 5}), &body);
    let expected = json!({"outcome": "safety-violated", "engine": "explicit", "line": 5, "says": "using the explicit engine"});
    check(&body, CONFIG, &["--length", "6"]).assert(&expected, &body);

    let body = spec("x \\in Int /\\ y = 0", "UNCHANGED <<x, y>>", "x # 5");
    let expected =
        json!({"outcome": "safety-violated", "engine": "symbolic", "length": 10, "line": 4});
    check(&body, CONFIG, &[]).assert(&expected, &body);
}

#[test]
fn an_encoding_is_given_up_within_the_memory_limit() {
    let body = spec(
        "x \\in SUBSET (1..900) /\\ y = 0",
        "UNCHANGED <<x, y>>",
        "\\A a, b \\in x : a + b \\notin x \\/ a + b > 1",
    );
    let body = body.replace("a + b > 1", "a + b + 1 \\notin x");
    let answer = check(&body, CONFIG, &[&SYMBOLIC[..], &["--max-memory", "300MB"]].concat());
    answer.assert(&json!({"outcome": "unknown", "says": "too large to encode", "line": 6}), &body);
}

#[test]
fn a_time_limit_says_which_depth_was_cleared() {
    let body = spec("x = 0 /\\ y = 0", "\\E n \\in Nat : x' = x + n /\\ y' = x", "y <= x");
    let answer =
        check(&body, CONFIG, &["--length", "100000000", "--timeout", "1", "--engine", "symbolic"]);
    answer.assert(&json!({"outcome": "unknown", "engine": "symbolic"}), &body);
    assert_eq!(answer.code, 3);
    let summary = answer.json["summary"].as_str().expect("a summary");
    assert_eq!(
        answer.json["cleared"].is_u64(),
        summary.contains("no violation in behaviours of up to"),
        "{summary}"
    );
}

#[test]
fn the_smt_file_has_the_queries_and_none_of_the_users_text() {
    let body =
        spec("x \\in Nat /\\ y = \"|) (exit\"", "x' = x + 1 /\\ y' = y", "x # -1 /\\ x * 2 # 7");
    let folder = Folder::with_model(&body, CONFIG);
    folder
        .json(&["Test.tla", "--length", "2", "--dump-smt", "out.smt2"])
        .assert(&json!({"outcome": "ok"}), &body);
    let text = std::fs::read_to_string(folder.path().join("out.smt2")).expect("it was written");
    assert_eq!(text.matches("(check-sat-assuming").count(), 3, "{text}");
    assert!(!text.contains("exit"));
}

/// One core runs the strategy that orders actions, and at this length relaxed steps before it.
#[test]
fn step_reductions_lose_no_state() {
    let cases = [
        // The second action enables the first.
        ("(y = 1 /\\ x' = 1 /\\ y' = y) \\/ (y' = 1 /\\ x' = x)", "x = 0", "", violated(3)),
        // They commute, but only one order stays within the constraint until the last step.
        (
            "(x' = 1 /\\ y' = y) \\/ (y' = 1 /\\ x' = x)",
            "x + y < 2",
            "CONSTRAINT Small",
            violated(3),
        ),
        // A relaxed step takes both actions, and so gets further than the bound allows.
        (
            "(x' = x + 1 /\\ y' = y) \\/ (y' = y + 1 /\\ x' = x)",
            "x + y <= 20",
            "",
            json!({"outcome": "ok"}),
        ),
        (
            "(x' = x + 1 /\\ y' = y) \\/ (y' = y + 1 /\\ x' = x)",
            "x < 9 \\/ y < 9",
            "",
            violated(19),
        ),
    ];
    for (next, invariant, constraint, expected) in cases {
        let body = spec("x = 0 /\\ y = 0", next, invariant) + "\nSmall == x = 0";
        for workers in ["1", "2", "3"] {
            let options = ["--engine", "symbolic", "--length", "20", "--workers", workers];
            check(&body, &format!("{CONFIG} {constraint}"), &options).assert(&expected, &body);
        }
    }
}

#[test]
fn a_quantifier_over_many_subsets_needs_no_list_of_them() {
    // Each step casts one of 40 votes, so the subsets of the votes are many, but not in any state.
    let next = "\\E n \\in 1..20, v \\in 1..2 : x' = x \\cup {[from |-> n, for |-> v]} /\\ y' = y";
    let all_for = "\\A m \\in Q : m.for = 2";
    for (claim, states) in [
        (format!("\\E Q \\in SUBSET x : Cardinality(Q) >= 3 /\\ {all_for}"), 4),
        (
            format!("\\E Q \\in SUBSET x : ({all_for}) /\\ Cardinality({{m.from : m \\in Q}}) > 3"),
            5,
        ),
        (format!("\\E Q \\in {{S \\in SUBSET x : Cardinality(S) = 2}} : {all_for}"), 3),
        ("~\\A Q \\in SUBSET x : Cardinality(Q) > 4 => \\E m \\in Q : m.for = 1".into(), 6),
    ] {
        // In an equation, a witness cannot stand for the quantifier.
        let most = format!("Cardinality({{m \\in x : m.for = 2}}) >= {}", states - 1);
        let body = |invariant: &str| spec("x = {} /\\ y = 0", next, invariant);
        check(&body(&format!("({claim}) = ({most})")), CONFIG, &SYMBOLIC).assert(&safe(), &claim);
        check(&body(&format!("({claim}) = FALSE")), CONFIG, &SYMBOLIC)
            .assert(&violated(states), &claim);
    }
}

#[test]
fn a_quantifier_that_no_one_subset_serves_is_not_guessed() {
    let pair = "\\E Q \\in SUBSET x : Cardinality(Q) = 2 /\\ \\A a \\in Q : 9 - a \\in Q";
    let next = "\\E n \\in 0..9 : x' = x \\cup {n} /\\ y' = y";
    let invariant = format!("({pair}) = (\\E a \\in x : 9 - a \\in x)");
    check(&spec("x = {} /\\ y = 0", next, &invariant), CONFIG, &SYMBOLIC).assert(&safe(), pair);
}

#[test]
fn a_quantifier_over_subsets_does_not_choose_what_is_guessed_in_it() {
    let body = spec(
        "x = 1..9 /\\ y = 0",
        "UNCHANGED <<x, y>>",
        "LET g == Guess(BOOLEAN) IN \\E Q \\in SUBSET x : Cardinality(Q) > 8 /\\ g",
    );
    let module = common::module("Test", &body).replacen("TLC", "TLC, Apalache", 1);
    let folder = Folder::with_files(&[("Test.tla", &module), ("Test.cfg", CONFIG)]);
    folder.json(&[&["check", "Test"], &SYMBOLIC[..]].concat()).assert(&violated(1), &body);
}

#[test]
fn an_invariant_that_cannot_be_encoded_is_judged_by_the_values_that_it_reads() {
    // A filter of 2^20 functions, of which the evaluator needs only the first few.
    let hopeless = r"(CHOOSE f \in [1..20 -> 0..1] : f[20] + 2 * f[19] + 4 * f[18] >= y)";
    for (test, expected) in
        [("[17] = 0", safe()), ("[18] = 0", violated(5)), ("[y + 18] < 2", undefined(4))]
    {
        let body = counting("0", "x", &format!("{hopeless}{test}"));
        check(&body, CONFIG, &SYMBOLIC).assert(&expected, &body);
    }
}
