//! Temporal properties, in both engines.

pub mod common;

use common::{Answer, Folder, check};
use fastrand::Rng;
use serde_json::{Value as Json, json};

const ENGINES: [&[&str]; 2] =
    [&["--engine", "explicit"], &["--engine", "symbolic", "--length", "8"]];

/// A ring of three with a way out from 1, which leads to a state that only stutters.
const RING: &str = "VARIABLE x
Init == x = 0
Turn == x < 3 /\\ x' = (x + 1) % 3
Leave == x = 1 /\\ x' = 3
Next == Turn \\/ Leave
Safe == Init /\\ [][Next]_x";

fn ring(fairness: &str, property: &str, options: &[&str]) -> Answer {
    let body = format!("{RING}\nSpec == Safe /\\ {fairness}\n{property}");
    check(&body, "SPECIFICATION Spec PROPERTY P CHECK_DEADLOCK FALSE", options)
}

fn expect(fairness: &str, property: &str, expected: &Json) {
    for engine in ENGINES {
        ring(fairness, property, engine)
            .assert(expected, &format!("{fairness}; {property}; {engine:?}"));
    }
}

#[test]
fn formulas_hold_of_exactly_the_fair_behaviours() {
    let (weak, strong) = ("WF_x(Turn) /\\ WF_x(Leave)", "WF_x(Turn) /\\ SF_x(Leave)");
    for (fairness, property, holds) in [
        (weak, "P == <>(x = 1)", true),
        (weak, "P == <>(x = 3)", false),
        (strong, "P == <>[](x = 3)", true),
        (strong, "P == <>(x = 2)", false),
        (weak, "P == []<>(x = 0) \\/ <>[](x = 3)", true),
        (weak, "P == x = 2 ~> x = 1", true),
        (weak, "P == x = 1 ~> x = 2", false),
        (weak, "P == \\A n \\in 0..1 : <>(x = n)", true),
        (weak, "P == \\A n \\in 0..2 : <>(x = n)", false),
        (weak, "P == \\E n \\in {0, 3} : []<>(x = n)", true),
        (weak, "P == [](x = 3 => [](x = 3))", true),
        (weak, "P == [](x = 2 => [](x = 2))", false),
        (weak, "P == <><<Turn>>_x", true),
        (weak, "P == []<><<Turn>>_x", false),
        (strong, "P == <>[][FALSE]_x", true),
        (weak, "P == WF_x(Next)", true),
        (weak, "P == SF_x(Leave)", false),
        ("WF_x(Next)", "P == WF_x(Turn)", true),
        (weak, "P == <>(x = 3) <=> <>[](x = 3)", true),
        (weak, "P == IF x = 0 THEN <>(x = 1) ELSE <>FALSE", true),
        (weak, "P == SF_x(Leave) => <>(x = 3)", true),
        ("<>(x = 3)", "P == <>(x = 1)", true),
        ("WF_x(Turn)", "Often(F(_)) == []<>F(x)\nP == Often(LAMBDA n : n \\in {0, 3})", true),
        (
            weak,
            "RECURSIVE Up(_)\nUp(n) == IF n = 2 THEN TRUE ELSE <>(x = n /\\ Up(n + 1))\nP == Up(0)",
            true,
        ),
        (
            weak,
            "RECURSIVE Up(_)\nUp(n) == IF n = 3 THEN TRUE ELSE <>(x = n /\\ Up(n + 1))\nP == Up(0)",
            false,
        ),
    ] {
        expect(
            fairness,
            property,
            &json!({"outcome": if holds { "ok" } else { "liveness-violated" }}),
        );
    }
}

#[test]
fn a_lasso_is_short_and_says_where_it_goes_back_to() {
    for engine in ENGINES {
        let looping = ring("WF_x(Turn)", "P == <>(x = 3)", engine);
        looping.assert(&json!({"violated": "P", "trace_states": 3}), "a loop");
        assert_eq!((looping.code, &looping.json["trace"]["loop"]), (13, &json!(0)));
        let stuttering = ring("WF_x(Turn)", "P == []<>(x = 0)", engine);
        assert_eq!((stuttering.states().len(), &stuttering.json["trace"]["loop"]), (3, &json!(2)));
        assert!(!stuttering.messages().contains("fairness is missing"));
    }
    expect("TRUE", "P == <>(x = 1)", &json!({"trace_states": 1, "says": "fairness is missing"}));
}

#[test]
fn a_lasso_is_shown_with_its_ending() {
    for (property, ending) in
        [("<>(x = 3)", "Back to state 1: Turn"), ("[]<>(x = 0)", "State 4: Stuttering")]
    {
        let folder = Folder::with_model(
            &format!("{RING}\nSpec == Safe /\\ WF_x(Turn)\nP == {property}"),
            "",
        );
        let output = common::symcheck(folder.path())
            .args(["Test", "--property", "P", "--no-deadlock"])
            .output();
        let text = String::from_utf8(output.expect("it runs").stdout).expect("it is text");
        assert!(text.contains(ending), "{text}");
    }
}

#[test]
fn a_bounded_ok_covers_only_the_lassos_that_fit() {
    let run = |length| {
        ring("WF_x(Turn)", "P == <>(x = 3)", &["--engine", "symbolic", "--length", length])
    };
    let short = run("2");
    short.assert(&json!({"outcome": "ok", "complete": false}), "two steps");
    assert!(short.json["summary"].as_str().is_some_and(|summary| summary.contains("a longer one")));
    assert_eq!(run("3").outcome(), "liveness-violated");
}

#[test]
fn what_makes_a_pass_doubtful_is_flagged() {
    expect(
        "WF_x(Next)",
        "P == x = 7 ~> x = 8",
        &json!({"outcome": "ok", "says": "never holds", "line": 10}),
    );
    let body = format!("{RING}\nSpec == Safe /\\ WF_x(Turn)\nP == <>(x = 7)\nLow == x < 1");
    for engine in ENGINES {
        check(&body, "SPECIFICATION Spec PROPERTY P CONSTRAINT Low", engine)
            .assert(&json!({"outcome": "ok", "says": "may hide a violation of liveness"}), &body);
    }
}

#[test]
fn a_formula_without_a_value_or_a_form_is_never_ok() {
    expect(
        "WF_x(Next)",
        "P == []<>(6 \\div (2 - x) > 0)",
        &json!({"outcome": "eval-error", "trace_states": 3}),
    );
    expect("WF_x(Next)", "P == \\A n \\in 0..x : <>(x = n)", &json!({"outcome": "unsupported"}));
    expect("WF_x(Next)", "P == \\EE n : <>(x = n)", &json!({"outcome": "unsupported"}));
}

#[test]
fn a_lasso_under_a_reduction_is_a_real_behaviour() {
    let body = "CONSTANT Nodes\nVARIABLE holder\nNext == holder' \\in Nodes \\ {holder}
Spec == holder \\in Nodes /\\ [][Next]_holder /\\ WF_holder(Next)
Rests == <>[][FALSE]_holder\nMoves == []<><<Next>>_holder\nAlike == Permutations(Nodes)";
    let run = |property| {
        check(body, &format!("CONSTANT Nodes = {{a, b}} SYMMETRY Alike PROPERTY {property}"), &[])
    };
    run("Rests")
        .assert(&json!({"outcome": "liveness-violated", "trace_states": 2, "distinct": 1}), body);
    run("Moves")
        .assert(&json!({"outcome": "ok", "complete": true, "rests_on": [], "distinct": 1}), body);

    let body = "VARIABLE n\nSpec == n = 0 /\\ [][n' = n + 1]_n /\\ WF_n(n' = n + 1)
Parity == n % 2\nSettles == <>[](Parity = 0)";
    check(body, "VIEW Parity PROPERTY Settles", &["--timeout", "20"])
        .assert(&json!({"outcome": "liveness-violated", "says": "the same view"}), body);
}

fn formula(random: &mut Rng, depth: usize) -> String {
    let (choice, number) = (random.u8(if depth == 0 { 0..3 } else { 2..12 }), random.u8(..3));
    let mut part = || formula(random, depth - 1);
    match choice {
        0 => format!("(x = {number})"),
        1 => format!("(x > {})", number % 2),
        2 => ["([]<><<A>>_x)", "(<>[][B]_x)", "SF_x(A)"][usize::from(number)].into(),
        3 | 4 => format!("([]{})", part()),
        5 | 6 => format!("(<>{})", part()),
        7 => format!("(~{})", part()),
        8 => format!("({} /\\ {})", part(), part()),
        9 | 10 => format!("({} \\/ {})", part(), part()),
        _ => format!("({} ~> {})", part(), part()),
    }
}

/// The tableau and the unrolled formula share nothing, and each violation is checked a third way.
#[test]
fn the_engines_agree_on_generated_formulas() {
    let mut violated = 0;
    for seed in common::seeds(150) {
        let random = &mut Rng::with_seed(seed);
        let mut action = || {
            let steps =
                (0..3).map(|_| format!("(x = {} /\\ x' = {})", random.u8(..3), random.u8(..3)));
            steps.collect::<Vec<_>>().join(" \\/ ")
        };
        let (a, b) = (action(), action());
        let fairness =
            ["TRUE", "WF_x(A)", "WF_x(A) /\\ SF_x(B)", "SF_x(A) /\\ SF_x(B)"][random.usize(..4)];
        let body = format!(
            "VARIABLE x\nA == {a}\nB == {b}\nSpec == x = 0 /\\ [][A \\/ B]_x /\\ {fairness}\nP == {} \\/ <>(x = 9)",
            formula(random, 3)
        );
        let run = |options: &[&str]| check(&body, "PROPERTY P CHECK_DEADLOCK FALSE", options);
        let (explicit, symbolic) =
            (run(ENGINES[0]), run(&["--engine", "symbolic", "--length", "12"]));
        assert!(
            matches!(explicit.outcome(), "ok" | "liveness-violated"),
            "{body}\n{}",
            explicit.json
        );
        assert_eq!(explicit.outcome(), symbolic.outcome(), "seed {seed}:\n{body}");
        violated += usize::from(explicit.outcome() != "ok");
    }
    let all = common::seeds(150).count();
    assert!(violated * 5 > all && violated * 5 < all * 4, "{violated} of {all} are violated");
}

/// The symbolic engine's lasso is a shortest one, so its length is where the explicit engine's
/// verdict has to change.
#[test]
fn the_engines_need_the_same_length_for_a_lasso() {
    let mut shortened = 0;
    for seed in common::seeds(150) {
        let random = &mut Rng::with_seed(seed);
        let mut action = || {
            let steps = (0..7).map(|from| format!("(x = {from} /\\ x' = {})", random.u8(..7)));
            steps.collect::<Vec<_>>().join(" \\/ ")
        };
        let body = format!(
            "VARIABLE x\nA == {}\nB == {}\nSpec == x = 6 /\\ [][A \\/ B]_x /\\ {}\nP == {} \\/ <>(x = 9)",
            action(),
            action(),
            ["WF_x(A)", "WF_x(A) /\\ WF_x(B)", "SF_x(A) /\\ SF_x(B)"][random.usize(..3)],
            formula(random, 3)
        );
        let run = |engine, length: usize| {
            check(&body, "PROPERTY P", &["--engine", engine, "--length", &length.to_string()])
        };
        let steps = |answer: &common::Answer| {
            let (states, back_to) = (answer.states().len(), answer.json["trace"]["loop"].as_u64()?);
            Some(states - usize::from(back_to as usize + 1 == states))
        };
        let Some(least) = steps(&run("symbolic", 9)) else {
            assert_eq!(run("explicit", 9).outcome(), "ok", "seed {seed}:\n{body}");
            continue;
        };
        assert_eq!(steps(&run("explicit", least)), Some(least), "seed {seed}:\n{body}");
        assert!(least == 0 || run("explicit", least - 1).outcome() == "ok", "seed {seed}:\n{body}");
        shortened += usize::from(steps(&run("explicit", 99)) > Some(least));
    }
    assert!(shortened > 3, "only {shortened} needed the search for a shorter lasso");
}

#[test]
fn a_long_lasso_is_found_at_its_own_length_and_is_a_shortest() {
    let body = "VARIABLE x\nNext == x' = IF x = 20 THEN 3 ELSE x + 1
Spec == x = 0 /\\ [][Next]_x /\\ WF_x(Next)\nRests == <>[](x = 5)";
    let run = |length| check(body, "PROPERTY Rests", &["--engine=symbolic", "--length", length]);
    assert_eq!(run("20").outcome(), "ok");
    for length in ["21", "30", "200"] {
        run(length).assert(&json!({"outcome": "liveness-violated", "trace_states": 21}), length);
    }
}
