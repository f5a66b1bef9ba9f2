//! `symcheck prove`: its verdicts, the text of its invariants, and what it leaves out.

pub mod common;

use common::{Answer, Folder, module};
use itertools::Itertools;
use serde_json::{Value as Json, json};
use std::path::{Path, PathBuf};

const NODES: &str = "CONSTANTS Nodes = {n1, n2, n3, n4, n5, n6, n7} None = None";

fn proved() -> Json {
    json!({"outcome": "ok", "complete": true, "engine": "symbolic", "length": null})
}

fn run(folder: &Folder, arguments: &str) -> Answer {
    folder.json(&arguments.split_whitespace().collect_vec())
}

fn text(answer: &Answer) -> &str {
    answer.json["invariant"]["text"].as_str().unwrap_or_default()
}

/// Proves `Inv`, has `induct` confirm the saved module, and returns the invariant's text.
#[track_caller]
fn prove(body: &str, config: &str, options: &str) -> String {
    let folder = Folder::with_model(body, &format!("{config} INIT Init NEXT Next"));
    let answer = run(
        &folder,
        &format!("prove Test --inv Inv --workers 1 --save-invariant Saved.tla {options}"),
    );
    answer.assert(&proved(), body);
    let Json::Object(invariant) = &answer.json["invariant"] else { panic!("{}", answer.json) };
    let (name, k) = (invariant["name"].as_str().expect("it has a name"), &invariant["k"]);
    run(&folder, &format!("induct Saved.tla --config Test.cfg --inv {name} --implies Inv --k {k}"))
        .assert(&proved(), text(&answer));
    text(&answer).into()
}

const LOCK: &str = "CONSTANTS Nodes, None
VARIABLES owner, inside
Init == owner = None /\\ inside = {}
Take(n) == owner = None /\\ owner' = n /\\ UNCHANGED inside
Enter(n) == owner = n /\\ inside' = inside \\cup {n} /\\ UNCHANGED owner
Leave(n) == n \\in inside /\\ inside' = inside \\ {n} /\\ owner' = None
Next == \\E n \\in Nodes : Take(n) \\/ Enter(n) \\/ Leave(n)
Inv == Cardinality(inside) <= 1";

#[test]
fn an_invariant_is_quantified_in_the_specs_names_and_has_no_needless_lemma() {
    insta::assert_snapshot!(prove(LOCK, NODES, ""), @r"
    InductiveInv ==
        /\ owner \in Nodes \cup {None}
        /\ inside \subseteq Nodes
        /\ \A n \in Nodes : n \in inside => owner = n
        /\ Inv
    ");
}

#[test]
fn a_majority_is_counted() {
    let body = "CONSTANTS Nodes, None
VARIABLES vote, leaders
Init == vote = [n \\in Nodes |-> None] /\\ leaders = {}
Vote(n, m) == vote[n] = None /\\ vote' = [vote EXCEPT ![n] = m] /\\ UNCHANGED leaders
Win(m) == 2 * Cardinality({n \\in Nodes : vote[n] = m}) > Cardinality(Nodes)
          /\\ leaders' = leaders \\cup {m} /\\ UNCHANGED vote
Next == \\E m \\in Nodes : Win(m) \\/ \\E n \\in Nodes : Vote(n, m)
Inv == \\A a, b \\in leaders : a = b";
    let invariant = prove(body, NODES, "--no-deadlock");
    assert!(invariant.contains("=> Cardinality({x \\in Nodes : vote[x] = n}) > 3"), "{invariant}");
}

#[test]
fn what_is_somewhere_gets_nested_quantifiers() {
    let body = "CONSTANTS Nodes, None
Tags == {\"a\", \"b\", \"c\", \"d\", \"e\"}
VARIABLES posts, filed, lost
Init == lost = FALSE /\\ filed = {} /\\ \\E post \\in Nodes \\X Tags : posts = {post}
Move == \\E old \\in posts, new \\in Nodes \\X Tags : posts' = (posts \\ {old}) \\cup {new}
File == \\E old \\in posts : posts' = posts \\ {old} /\\ filed' = filed \\cup {old[2]}
Look == lost' = (posts = {} /\\ filed = {}) /\\ UNCHANGED <<posts, filed>>
Next == (Move /\\ UNCHANGED <<filed, lost>>) \\/ (File /\\ UNCHANGED lost) \\/ Look
Inv == ~lost";
    let invariant = prove(body, NODES, "");
    assert!(
        invariant
            .contains("\\E n \\in Nodes : \\E t \\in Tags : <<n, t>> \\in posts \\/ t \\in filed"),
        "{invariant}"
    );
}

#[test]
fn shapes_are_inferred() {
    let cases = [
        // Only a lemma keeps the queue short.
        (
            "x = <<>> /\\ y = {}",
            "\\E n \\in 1..3 \\ y : x' = Append(x, n) /\\ y' = y \\cup {n}",
            "Len(x) < 4",
        ),
        (
            "x = <<>> /\\ y = 0",
            "\\E n \\in {2, 5} : x' = (n :> y) @@ x /\\ y' = 1 - y",
            "\\A n \\in DOMAIN x : x[n] < 2",
        ),
        ("x = None /\\ y = FALSE", "x' = [a |-> y, b |-> {1}] /\\ y' = TRUE", "y => 1 \\in x.b"),
        (
            "x = [a |-> 1] /\\ y = 0",
            "x' = [a |-> 2, b |-> \"z\"] /\\ y' = 1",
            "y = 1 => x.b = \"z\"",
        ),
        (
            "x = {} /\\ y = -1",
            "x' = x \\cup {<<y, {y}>>} /\\ y' = -y",
            "\\A p \\in x : p[1] \\in p[2]",
        ),
        (
            "x = {} /\\ y = 0",
            "x' = x \\cup {[n \\in {0, 2} |-> y]} /\\ y' = 1 - y",
            "Cardinality(x) < 3",
        ),
        ("x = 0 /\\ y = 0", "x < 5 /\\ x' = x + 1 /\\ y' = y + 2", "y # 7"),
        ("x \\in {} /\\ y = 0", "x' = x /\\ y' = y", "FALSE /\\ x = y"),
    ];
    for (init, next, invariant) in cases {
        let body = format!(
            "CONSTANT None\nVARIABLES x, y\nInit == {init}\nNext == {next}\nInv == {invariant}"
        );
        prove(&body, "CONSTANT None = None", "--no-deadlock");
    }
}

#[test]
fn a_type_invariant_is_not_assumed() {
    let body = |invariant| {
        format!(
            "VARIABLE x\nTypeOK == x \\in 0..2\nInit == x = 0\nNext == x' = (x + 1) % 5\nInv == {invariant}"
        )
    };
    assert!(prove(&body("x < 5"), "", "").contains("x \\in 0..4"));
    run(&Folder::with_model(&body("x < 4"), ""), "prove Test --inv Inv")
        .assert(&json!({"outcome": "safety-violated", "trace_states": 5}), "beyond the type");
}

#[test]
fn unbounded_integers() {
    let tickets = "CONSTANTS Nodes, None
VARIABLES ticket, drawn, served, waiting
Init == ticket = [n \\in Nodes |-> 0] /\\ drawn = 0 /\\ served = 0 /\\ waiting = {}
Draw(n) == n \\notin waiting /\\ waiting' = waiting \\cup {n} /\\ drawn' = drawn + 1
           /\\ ticket' = [ticket EXCEPT ![n] = drawn] /\\ UNCHANGED served
Serve(n) == n \\in waiting /\\ ticket[n] = served /\\ served' = served + 1
            /\\ waiting' = waiting \\ {n} /\\ UNCHANGED <<ticket, drawn>>
Next == \\E n \\in Nodes : Draw(n) \\/ Serve(n)
Inv == \\A a, b \\in waiting : ticket[a] = ticket[b] => a = b";
    let invariant = prove(tickets, NODES, "--no-deadlock");
    assert!(invariant.contains("] < drawn"), "{invariant}");
    assert!((0..3).all(|_| prove(tickets, NODES, "--no-deadlock") == invariant), "it varies");

    // No comparison says that both are even, but two steps do.
    let swap = "VARIABLES x, y\nInit == \\E a, b \\in Nat : x = 2 * a /\\ y = 2 * b\nNext == x' = y + 2 /\\ y' = x\nInv == x % 2 = 0";
    prove(swap, "", "");
    let summary = &run(&Folder::with_model(swap, ""), "prove Test --inv Inv").json["summary"];
    assert!(summary.to_string().contains("induct --k 2"), "{summary}");
}

#[test]
fn what_is_not_proved_is_unknown_with_its_reason() {
    let cases = [
        ("x = <<>> /\\ y = 0", "x' = Append(x, y) /\\ y' = y", "y = 0", "values of `x`"),
        (
            "x = 0 /\\ y = 0",
            "x' = x + 1 /\\ y' = y + 2 * x + 1",
            "y # 1000003",
            "comparisons of integers",
        ),
    ];
    for (init, next, invariant, reason) in cases {
        let body = format!("VARIABLES x, y\nInit == {init}\nNext == {next}\nInv == {invariant}");
        let answer = run(&Folder::with_model(&body, ""), "prove Test --inv Inv --workers 1");
        answer.assert(&json!({"outcome": "unknown", "complete": false, "invariant": null}), &body);
        assert!(answer.json["summary"].to_string().contains(reason), "{}", answer.json);
        assert!(answer.json["cleared"].as_u64() >= Some(10), "{}", answer.json);
    }
}

#[test]
fn every_kind_of_fault_gets_a_shortest_trace() {
    let cases = [
        ("x < 20 /\\ x' = x + 1", "", "deadlock", 21),
        ("x' = (x + 1) % 30", "INVARIANT Inv", "safety-violated", 26),
        ("x' = (x + 1) % 30", "PROPERTY Grows", "safety-violated", 31),
        ("x' = (x + 1) % 30", "PROPERTY Always", "safety-violated", 26),
        ("x' = (x + 1 + 0 * (1 \\div (17 - x))) % 30", "", "eval-error", 18),
        ("x' = (x + 1) % 30 /\\ Assert(x < 12, \"big\")", "", "assertion-failed", 13),
    ];
    for (next, goal, outcome, states) in cases {
        let body = format!(
            "VARIABLE x\nInit == x = 0\nNext == {next}\nInv == x # 25\nGrows == [][x' > x]_x\nAlways == []Inv"
        );
        let folder = Folder::with_model(&body, &format!("INIT Init NEXT Next {goal}"));
        for workers in [1, 2] {
            run(&folder, &format!("prove Test --workers {workers}")).assert(
                &json!({"outcome": outcome, "trace_states": states, "invariant": null}),
                next,
            );
        }
    }
}

#[test]
fn candidates_are_used_where_they_hold() {
    let body = "VARIABLES x, y
Init == x = 0 /\\ y = 0
Next == x' = x + 1 /\\ y' = y + 2 * x + 1
Inv == y # 1000003
Square == y = x * x
Guess == /\\ Square
         /\\ x < 7
         /\\ 1 \\div x > 0";
    let invariant = prove(body, "", "--candidates Guess");
    assert!(invariant.contains("/\\ Square") && !invariant.contains("x < 7"), "{invariant}");
    run(&Folder::with_model(body, ""), "prove Test --candidates Next")
        .assert(&json!({"outcome": "config-error", "says": "state predicate"}), "an action");
}

#[test]
fn the_text_means_the_same_whatever_the_spec_defines() {
    let clashing = format!("{LOCK}\nn == 1\nx == 2\nInductiveInv == FALSE\nTestProof == 3");
    assert!(prove(&clashing, NODES, "").starts_with("InductiveInv_ =="));
    // A model value without a name.
    let leader = format!("{LOCK} /\\ (CHOOSE n \\in Nodes : TRUE) \\in Nodes \\ {{None}}");
    let config = "CONSTANTS Nodes = {n1, n2} None = None";
    prove(
        &leader
            .replace("owner = None /\\ inside", "owner = (CHOOSE n \\in Nodes : TRUE) /\\ inside"),
        config,
        "",
    );
    // The invariant mentions "z" first, which must not change the choice.
    let chosen = "VARIABLES x, y\nPair == {\"b\", \"z\"}\nInit == x = \"z\" /\\ y = \"b\"
Next == x' = x /\\ y' = CHOOSE s \\in {x, y} : TRUE\nInv == x # y";
    prove(chosen, "", "");
}

#[test]
fn what_is_left_out_is_said() {
    let body = "VARIABLE x\nInit == x = 0\nNext == x' = (x + 1) % 9\nSpec == Init /\\ [][Next]_x\nEarly == TLCGet(\"level\") < 50\nBoth == [](x < 9) /\\ <>(x = 5)";
    let answer = |config, options| {
        run(
            &Folder::with_model(body, &format!("SPECIFICATION Spec {config}")),
            &format!("prove Test {options}"),
        )
    };

    answer("INVARIANT Early", "")
        .assert(&json!({"outcome": "unsupported", "says": "TLCGet"}), "the level");
    let partial = answer("PROPERTY Both", "");
    partial
        .assert(&json!({"outcome": "ok", "says": "liveness of `Both` is not proved"}), "liveness");
    assert!(partial.json["summary"].to_string().contains("the safety part of Both"));
    answer("", "--property Both").assert(&json!({"outcome": "unsupported"}), "liveness by name");
}

#[test]
fn a_constraint_bounds_a_proof_as_it_bounds_a_search() {
    let body = "VARIABLES x, q\nInit == x = 0 /\\ q = <<>>\nCount == x' = x + 1 /\\ q' = q
Queue == x' = x + 1 /\\ q' = Append(q, x)\nSmall == x < 3\nShort == Len(q') < 4
Natural == x >= 0\nFar == x # 6\nEdge == x # 3\nLast == \\A i \\in DOMAIN q : q[i] < x";
    let within = |name| json!({"outcome": "ok", "complete": false, "rests_on": [name]});
    let cases = [
        ("Count CONSTRAINT Small INVARIANT Natural", json!({"complete": true, "rests_on": []})),
        ("Count CONSTRAINT Small INVARIANT Far", within("CONSTRAINT Small")),
        ("Queue CONSTRAINT Small INVARIANT Last", within("CONSTRAINT Small")),
        ("Queue ACTION_CONSTRAINT Short INVARIANT Last", within("ACTION_CONSTRAINT Short")),
        ("Count CONSTRAINT Small INVARIANT Edge", json!({"violated": "Edge", "trace_states": 4})),
    ];
    for ((config, expected), without) in cases.iter().cartesian_product(["ic3", "clauses"]) {
        let folder = Folder::with_model(body, &format!("INIT Init NEXT {config}"));
        let answer =
            run(&folder, &format!("prove Test --without {without} --save-invariant Saved.tla"));
        answer.assert(expected, config);
        if answer.outcome() == "ok" {
            let again = json!({"outcome": "ok", "rests_on": answer.json["rests_on"]});
            run(&folder, "induct Saved --config Test.cfg --inv InductiveInv")
                .assert(&again, config);
        }
    }
}

#[test]
fn only_a_saved_invariant_is_overwritten() {
    let folder = Folder::with_model(LOCK, &format!("{NODES} INIT Init NEXT Next INVARIANT Inv"));
    run(&folder, "prove Test --save-invariant Test.tla")
        .assert(&json!({"outcome": "usage-error"}), "the spec");
    let spec = std::fs::read_to_string(folder.path().join("Test.tla")).expect("it is there");
    assert_eq!(spec, module("Test", LOCK));
    for name in ["Saved", "Saved", "Inv", "InductiveInv"] {
        run(&folder, &format!("prove Test --save-invariant {name}.tla")).assert(&proved(), name);
    }
}

fn examples() -> (PathBuf, Vec<Json>) {
    let specs = Path::new(env!("CARGO_MANIFEST_DIR")).join("specs");
    let text = std::fs::read_to_string(specs.join("expected.json")).expect("it is checked in");
    (specs, serde_json::from_str(&text).expect("a list"))
}

#[test]
fn every_correct_example_is_proved() {
    let (specs, examples) = examples();
    let mut proved = 0;
    for example in examples.iter().filter(|one| one["outcome"] == "ok" && one["distinct"].is_u64())
    {
        let spec = example["spec"].as_str().expect("a path");
        let arguments = ["prove", "--no-hints", "--shortest"].into_iter().chain(spec.split(' '));
        let answer = common::json_in(&specs, &arguments.collect_vec());
        // The others ask only for liveness, or for a postcondition.
        if !spec.ends_with(".lts") && !answer.messages().starts_with("a proof of") {
            answer.assert(&json!({"outcome": "ok"}), spec);
            proved += 1;
        }
    }
    assert!(proved > 12, "{proved}");
}

#[test]
fn no_broken_example_is_proved() {
    let (specs, examples) = examples();
    let broken = examples.iter().filter(|one| one["trace_states"].is_u64()).collect_vec();
    assert!(broken.len() > 10);
    for example in broken {
        let spec = example["spec"].as_str().expect("a path");
        let expected =
            json!({"outcome": example["outcome"], "trace_states": example["trace_states"]});
        common::json_in(&specs, &["prove"].into_iter().chain(spec.split(' ')).collect_vec())
            .assert(&expected, spec);
    }
}
