//! The rewriting rules, through the command: idioms that are hopeless as written get their answers
//! in both engines, and no answer, count or error changes where the written form is feasible.

pub mod common;

use common::{Answer, Folder};
use serde_json::{Value as Json, json};

/// One more node is up after each step.
const RISING: &str = r"CONSTANT N
VARIABLE up
Ext == INSTANCE FiniteSetsExt
Node == 1..N
Init == up = {}
Next == Cardinality(up) < N /\ up' = up \cup {Cardinality(up) + 1}
Majority == {Q \in SUBSET Node : 2 * Cardinality(Q) > N}
";

/// Formulas, each with the number of nodes out of 41 that are up when it first holds.
const QUORUMS: &[(&str, usize)] = &[
    (r"\E Q \in Majority : \A n \in Q : n \in up", 21),
    (r"\E Q \in Majority : Q \subseteq up", 21),
    (r"\E Q \in Majority : Q \ up = {}", 21),
    (r"\E Q \in Majority : ~\E n \in Q : n \notin up", 21),
    (r"\A Q \in Majority : Q \cap up # {}", 21),
    (r"\A Q \in Majority : {} # up \cap Q", 21),
    (r"\A Q \in Majority : \E n \in Q : n \in up", 21),
    (r"\A Q \in SUBSET Node : Cardinality(Q) > N \div 2 => \E n \in up : n \in Q", 21),
    (r"\E Q \in SUBSET Node : Q \subseteq up /\ N < Cardinality(Q) * 2", 21),
    (r"\E Q \in SUBSET Node : 3 * Cardinality(Q) >= 2 * N + 1 /\ Q \subseteq up", 28),
    (r"\E Q \in SUBSET Node : Cardinality(Q) > Cardinality(Node \ Q) /\ Q \subseteq up", 21),
    (r"\E Q \in SUBSET Node : Cardinality(Node \ Q) <= 13 /\ Q \subseteq up", 28),
    (r"\E Q \in SUBSET Node : Cardinality(Q) + Cardinality(Q) > N /\ Q \subseteq up", 21),
    (r"\E Q \in SUBSET Node : Cardinality(Q) = N \div 2 + 1 /\ Q \subseteq up", 21),
    (r"\E Q \in SUBSET Node : Cardinality(Q) \in 19..23 /\ \A n \in Q : n \in up", 19),
    (r"\E Q \in SUBSET up : Cardinality(Q) >= 30", 30),
    (r"\E Q \in Majority : 25 \in Q /\ Q \subseteq up", 25),
    (r"\E Q \in Majority : Q \subseteq up /\ 3 \notin Q", 22),
    (r"\E Q \in Majority : {24, 2} \subseteq Q /\ Q \subseteq up", 24),
    (r"\E Q \in Majority : Q \subseteq up /\ \E n \in Q : n > 26", 27),
    (r"\E Q \in Majority : Q \subseteq up /\ 2 * Cardinality(Q \cap 20..30) > 11", 25),
    (r"\E Q \in Majority : \A n \in Q : n \in up /\ n > 2", 23),
    (r"\E Q \in Majority : \A n \in Node : n \in Q => n \in up", 21),
    (r"\E Q \in Majority, k \in 2..3 : \A d \in 0..k, n \in Q : n + d \in up", 23),
    (
        r"\E Q \in Majority : Q \subseteq up /\ \E k \in 0..2 : (k # 0 => 30 \in Q) /\ 23 + k \in Q",
        23,
    ),
    (r"\E Q \in Majority : Q \subseteq up /\ (24 \in Q \/ {n \in Q : n < 4} = {})", 24),
    (
        r"LET Big(S) == {s \in SUBSET S : Cardinality(s) * 2 > Cardinality(S)} IN \E Q \in Big(Node) : Q \subseteq up",
        21,
    ),
    (
        r"LET Of(Qs, P(_)) == \E Q \in Qs : \A n \in Q : P(n) IN Of(Majority, LAMBDA n : n \in up)",
        21,
    ),
    (
        r"LET all == {s \in SUBSET Node : Cardinality(s) >= 21}  Up(Q) == Q \subseteq up IN \E Q \in all : Up(Q)",
        21,
    ),
    (
        r"\E e \in {s \in SUBSET Node : Cardinality(s) <= 2} : e \subseteq up /\ e # {} /\ \A a, b \in e : a + b > 9",
        5,
    ),
    (r"\E s \in SUBSET Node : s = up /\ Cardinality(s) = 7", 7),
    (r"\E f \in [Node -> BOOLEAN] : (\A n \in DOMAIN f : f[n] <=> n \in up) /\ f[6]", 6),
    (r"\E f \in [Node -> 0..N] : (\A n \in Node : f[n] = Cardinality(up)) /\ f[1] + f[2] = 8", 4),
    (
        r"\E <<a, b>> \in (0..N^4) \X (0..N^4) : a = Cardinality(up) /\ b \in {1, 2} /\ a * b = 10",
        5,
    ),
    (r"\E a, b \in 0..N^5 : b = Cardinality(up) /\ a + 1 = N /\ a = 8 * b", 5),
    (r"\E t \in 0..N^6 : t % 2 = 0 /\ 3 < t /\ t - 1 <= Cardinality(up) /\ t # 4", 5),
    (r"\E t \in 0..N^6 : t \in 7..Cardinality(up)", 7),
    (r"\E t \in 0..N^6 : Cardinality(up) - t > 6 /\ t > 0", 8),
    (r"\E t \in 0..N^6 : N^6 - t < Cardinality(up) /\ t % N = N - 5", 6),
    (r"\E t \in 0..N^6 : 1 + t - Cardinality(up) >= N^6 - 3 /\ 3 * t <= 3 * N^6 /\ 2 \in up", 2),
    (r"\E t \in 0..N^6 : t \in up /\ t % 4 = 0", 4),
    (r"\E t \in 0..N^6 : (t = 7 \/ t = 9) /\ t \in 0..Cardinality(up)", 7),
    (
        r"\E f \in [1..3 -> 0..N^2] : f[1] = Cardinality(up) /\ f[2] = 2 /\ f[3] = 3 /\ f[1] = f[2] + f[3]",
        5,
    ),
    (r"\A Q \in Majority : Q \cap up # {} /\ \E n \in Q : n + 1 \in up", 22),
    (r"\E Q \in Majority : IF 3 \in up THEN Q \subseteq up ELSE Cardinality(Q) > 50", 21),
    (r"\E Q \in Majority : 2 \in up /\ Q \subseteq up", 21),
    (r"\E Q \in Majority : Q \subseteq up \/ \A n \in Q : n + 1 \in up", 21),
    (r"\E Q \in Ext!kSubset(21, Node) : Q \subseteq up", 21),
    (r"~\E Q \in SUBSET Node : Cardinality(Q) = 20 /\ Q \cap up = {}", 22),
    (r"\E Q \in Majority : \A n \in Q : \E R \in Majority : n \in R /\ R \subseteq up", 21),
    (r"\E Q \in Majority : \A n \in Q : \A R \in Majority : n \in up /\ R \cap up # {}", 21),
    (r"\E t \in 0..N^6 : t - Cardinality(up) \in 1..2 /\ t % 9 = 0", 7),
    (
        r"\E m \in [a : 0..N^3, b : 0..N^3, c : 0..N^3] : m.a = Cardinality(up) /\ m.b = 2 * m.a /\ m.c = m.a + m.b /\ m.c = 9",
        3,
    ),
    (r"~\A t \in 0..N^6 : t >= 9 /\ t < Cardinality(up) => t < 10", 11),
    (
        r#"\E m \in [type : {"a"}, at : 0..N^4, by : 0..N^4] \cup [type : {"b"}, at : 0..N^4] :
             m.type = "a" /\ m.by = 2 /\ m.at > 2 /\ m.at < Cardinality(up)"#,
        4,
    ),
];

fn run(body: &str, size: usize, options: &[&str]) -> Answer {
    let config = format!("CONSTANT N = {size} INVARIANT Inv CHECK_DEADLOCK FALSE");
    common::check(body, &config, &[&["--timeout", "60"], options].concat())
}

fn violated(steps: usize) -> Json {
    json!({"outcome": "safety-violated", "trace_states": steps + 1})
}

#[track_caller]
fn in_both_engines(body: &str, size: usize, expected: &Json) {
    for engine in ["explicit", "symbolic"] {
        let answer =
            run(body, size, &["--engine", engine, "--length", "32", "--without=elimination"]);
        answer.assert(expected, &format!("{engine}: {body}"));
    }
}

#[test]
fn idioms_in_invariants() {
    for (formula, steps) in QUORUMS {
        in_both_engines(&format!("{RISING}Inv == ~({formula})"), 41, &violated(*steps));
    }
}

#[test]
fn idioms_in_guards() {
    let start =
        RISING.replace("VARIABLE", "VARIABLES done,").replace("Init ==", "Init == done = 0 /\\");
    let start = start.replace("Next ==", "Rise == UNCHANGED done /\\");
    for (formula, steps) in QUORUMS {
        let next = format!("Next == Rise \\/ (({formula}) /\\ done' = 1 /\\ UNCHANGED up)");
        in_both_engines(&format!("{start}{next}\nInv == done = 0"), 41, &violated(steps + 1));
    }
}

#[test]
fn idioms_around_assignments() {
    let quorum = r"Quorum == {Q \in SUBSET (1..N) : 2 * Cardinality(Q) > N}";
    for (next, steps) in [
        (r"\E Q \in Quorum : (\A n \in Q : n > x) /\ x' = x + 5", 2),
        (r"\E Q \in Quorum, v \in {4, 6} : (\A n \in Q : n > x + v) /\ x' = x + v", 2),
        (r"\E Q \in Quorum : Q \subseteq 1..22 /\ x' = x + Cardinality(Q) - 18", 3),
        (r"\E t \in 0..N^6 : x' = t /\ t > x /\ t <= x + 3", 4),
        (r"\E r \in [a : 0..N^3, b : 0..N^3] : r.b = 2 /\ r.a \in {x, x + 1} /\ x' = r.a + r.b", 4),
        (r"LET S == (-N^3)..(x + 2) IN x' = CHOOSE m \in S : \A n \in S \ {m} : m > n", 5),
        (r"x' \in {t \in 0..N^6 : x < t /\ t < x + 3}", 5),
        (r"x' = x + (CHOOSE m \in x..N^3 + x : ~\E n \in x..N^3 + x : n > m) - x - N^3 + 2", 5),
        (r"LET S == (x + 2)..N^3 IN x' = CHOOSE m \in S : \A n \in S \ {m} : m < n", 5),
    ] {
        let body = format!(
            "CONSTANT N\nVARIABLE x\n{quorum}\nInit == x = 0\nNext == {next}\nInv == x < 10"
        );
        in_both_engines(&body, 41, &violated(steps));
    }
}

#[test]
fn a_quorum_is_seen_through_an_instance_and_in_an_assumption() {
    let inner = "CONSTANT Quorum\nVARIABLE up\nASSUME \\A Q \\in Quorum : Q # {}\n\
                 Chosen == \\E Q \\in Quorum : Q \\subseteq up";
    for instance in [
        "I == INSTANCE Inner WITH Quorum <- Majority\nInv == ~I!Chosen",
        "I(Qs) == INSTANCE Inner WITH Quorum <- Qs\nInv == ~I(Majority)!Chosen",
    ] {
        let assumption = r"ASSUME \A P, Q \in Majority : P \cap Q # {}";
        let config = "CONSTANT N = 41 INVARIANT Inv";
        let folder = Folder::with_model(&format!("{RISING}{assumption}\n{instance}"), config);
        folder.write("Inner.tla", common::module("Inner", inner));
        for command in [&["check"][..], &["simulate"], &["prove"]] {
            folder
                .json(&[command, &["Test.tla", "--timeout=60"]].concat())
                .assert(&violated(21), instance);
        }
    }
}

#[test]
fn counts_are_those_of_the_written_spec_while_that_is_feasible() {
    for (formula, _) in &QUORUMS[..8] {
        let body = format!("{}\nInv == TRUE", RISING.replace("Next ==", "Rise =="));
        let body = format!("{body}\nNext == Rise \\/ (({formula}) /\\ up' = {{}})");
        let [with, without] = [&[][..], &["--no-rewrite"]].map(|options| run(&body, 6, options));
        let stats = &without.json["stats"];
        with.assert(
            &json!({"outcome": "ok", "distinct": 7, "generated": stats["generated"]}),
            formula,
        );
    }
}

#[test]
fn errors_are_neither_made_nor_hidden() {
    for (formula, outcome) in [
        // The written form stops at the first quorum, which lacks the last node.
        (r"\E Q \in Majority : \A n \in Q : 1 \div (N - n) >= 0", "ok"),
        (r"\A Q \in Majority : \E n \in Q : 1 \div (N - n) >= 0", "ok"),
        (r"\E Q \in Majority : \A n \in Q : n > 5 /\ 1 \div (N - n) >= 0", "eval-error"),
        (r"\E Q \in SUBSET Node : Cardinality(Q) > up /\ Q \subseteq {}", "eval-error"),
        (r#"\E Q \in Majority : \A n \in Q : Assert(n # 3, "three")"#, "assertion-failed"),
        (r"\E t \in 0..5000 : 1 \div (t - 70) > 5 /\ t > 90 /\ t < 93", "eval-error"),
        (r"\E t \in 0..5000 : t # up /\ t > 9 /\ t < 3", "eval-error"),
        (r#"\E t \in 0..5000 : t = "a""#, "eval-error"),
        (r"\E t \in 0..5000 : t < 0 /\ t > 1 \div 0", "safety-violated"),
        (r"\E r \in [a : 0..70, b : 0..70] : r = <<1, 2>>", "eval-error"),
        (r"\E r \in [a : 0..70, b : 0..70] : r.a = 80 /\ r.b = 1 \div 0", "safety-violated"),
        (r"\E r \in [a : 0..70, b : 0..70] \cup [a : BOOLEAN, b : 0..9] : r.b = 80", "eval-error"),
        (r"\E f \in [1..6 -> 0..3] : \A i \in 1..7 : f[i] = 3", "eval-error"),
        (r"(CHOOSE m \in 1..2000 : \A n \in 1..2001 : m >= n) > 0", "eval-error"),
    ] {
        let body = format!("{RISING}Inv == up = {{}} \\/ {formula}");
        for engine in ["explicit", "symbolic"] {
            let options = ["--engine", engine, "--length", "2"];
            let with = run(&body, 11, &options);
            let without = run(&body, 11, &[&options[..], &["--no-rewrite"]].concat());
            with.assert(
                &json!({"outcome": outcome, "diagnostics": without.json["diagnostics"]}),
                &body,
            );
        }
    }
}

#[test]
fn what_assigns_or_prints_is_left_alone() {
    for (init, next) in [
        (r"\E t \in 0..5000 : x = t /\ x > 4998", "x' = x"),
        ("x = 0", r"\A t \in 0..5000 : t > 0 \/ x' = 4999"),
        ("x = 0", r"\E t \in 0..5000 : Set(x' = t) /\ x' > 4998"),
    ] {
        let body = format!(
            "CONSTANT N\nVARIABLE x\nSet(A) == A\nInit == {init}\nNext == {next}\nInv == x # 4999"
        );
        run(&body, 0, &["--engine=explicit"]).assert(&json!({"outcome": "safety-violated"}), &body);
    }
    let body = "CONSTANT N\nVARIABLE x\nSay == PrintT(x)\nOf(P) == \\E t \\in 0..1999 : P /\\ t = 1999\n\
                Init == x = 777\nNext == x' = x\nInv == Of(\\E y \\in {1} : Say)";
    let [with, without] = [&[][..], &["--no-rewrite"]].map(|options| run(body, 0, options));
    assert_eq!(with.stderr, without.stderr);
    assert!(with.stderr.contains("777"));
}

#[test]
fn a_set_that_stays_too_large_is_refused_with_the_form_that_works() {
    let body = format!(r"{RISING}Inv == \E Q \in Majority : \A a, b \in Q : a + b \notin up");
    for engine in ["explicit", "symbolic"] {
        let answer =
            run(&body, 41, &["--engine", engine, "--length", "3", "--without=elimination"]);
        answer.assert(&json!({"says": r"`\A n \in Q : P(n)`"}), engine);
    }
}

#[test]
fn rules_can_be_left_out() {
    let body = format!(r"{RISING}Inv == \E Q \in Majority : Q \cap up = {{}}");
    for option in ["--no-rewrite", "--no-rewrite=every-member"] {
        let answer = run(&body, 41, &["--engine=explicit", option]);
        answer.assert(
            &json!({"outcome": "eval-error", "says": "at most 4194304 are listed"}),
            option,
        );
    }
    let answer = run(&body, 41, &["--engine=explicit", "--no-rewrite=nonesuch"]);
    answer.assert(&json!({"trace_states": 22, "says": "no rule `nonesuch`"}), "nonesuch");
}
