//! The search for clauses in `symcheck prove`: what it can say, what it borrows, and what it leaves open.

pub mod common;

use common::{Answer, Folder};
use itertools::Itertools;
use serde_json::json;

fn run(folder: &Folder, arguments: &str) -> Answer {
    folder.json(&arguments.split_whitespace().collect_vec())
}

fn model(body: &str, constants: &str) -> Folder {
    Folder::with_model(
        body,
        &format!("{constants} INIT Init NEXT Next INVARIANT Inv CHECK_DEADLOCK FALSE"),
    )
}

/// Proves `Inv` without IC3, and expects some words in the invariant.
#[track_caller]
fn expect(body: &str, constants: &str, words: &[&str]) {
    let answer = run(&model(body, constants), "prove Test --without ic3 --workers 1 --shortest");
    answer.assert(&json!({"outcome": "ok", "complete": true}), body);
    let text = answer.json["invariant"]["text"].as_str().expect("there is an invariant");
    assert!(words.iter().all(|word| text.contains(word)), "{text}");
}

#[test]
fn numbered_processes_are_quantified() {
    let body = r#"Procs == 1..4
VARIABLES pc, owner
Init == pc = [p \in Procs |-> "out"] /\ owner = 0
Move(p, from, to) == pc[p] = from /\ pc' = [pc EXCEPT ![p] = to]
Next == \E p \in Procs : \/ Move(p, "out", "near") /\ owner = 0 /\ owner' = p
                         \/ Move(p, "near", "in") /\ owner' = owner
                         \/ Move(p, "in", "out") /\ owner' = 0
Inv == \A p, q \in Procs : pc[p] = "in" /\ pc[q] = "in" => p = q"#;
    expect(body, "", &[r#"\A p \in Procs : pc[p] # "out" => owner = p"#]);
}

#[test]
fn terms_messages_and_quorums() {
    let body = r#"CONSTANT Nodes
Quorums == {q \in SUBSET Nodes : 2 * Cardinality(q) > Cardinality(Nodes)}
VARIABLES term, msgs
Init == term = [n \in Nodes |-> 0] /\ msgs = {}
Vote(n, c, t) == /\ term[n] < t /\ term' = [term EXCEPT ![n] = t]
                 /\ msgs' = msgs \cup {[type |-> "vote", from |-> n, for |-> c, term |-> t]}
Win(c, t) == /\ \E q \in Quorums : \A n \in q : [type |-> "vote", from |-> n, for |-> c, term |-> t] \in msgs
             /\ msgs' = msgs \cup {[type |-> "won", by |-> c, term |-> t]} /\ term' = term
Next == \E c \in Nodes, t \in 1..2 : Win(c, t) \/ \E n \in Nodes : Vote(n, c, t)
Inv == \A a, b \in msgs : a.type = "won" /\ b.type = "won" /\ a.term = b.term => a = b"#;
    expect(body, "CONSTANT Nodes = {n1, n2, n3}", &["term[m.from] >= m.term", r"\in Quorums"]);
}

#[test]
fn functions_of_two_arguments_and_counted_majorities() {
    let body = r"CONSTANT Nodes
VARIABLES backs, leaders
Init == backs = [a, b \in Nodes |-> FALSE] /\ leaders = {}
Back(a, b) == (\A c \in Nodes : ~backs[a, c]) /\ backs' = [backs EXCEPT ![a, b] = TRUE] /\ leaders' = leaders
Win(b) == Cardinality({a \in Nodes : backs[a, b]}) > 2 /\ leaders' = leaders \cup {b} /\ backs' = backs
Next == \E b \in Nodes : Win(b) \/ \E a \in Nodes : Back(a, b)
Inv == \A a, b \in leaders : a = b";
    expect(body, "CONSTANT Nodes = {n1, n2, n3, n4, n5}", &["backs[n", "Cardinality("]);
}

#[test]
fn logs_in_messages() {
    let body = r"VARIABLES log, sent, copy
Init == log = <<>> /\ sent = {} /\ copy = <<>>
Write == \E c \in 1..2 : Len(log) < 3 /\ log' = Append(log, c) /\ UNCHANGED <<sent, copy>>
Send == sent' = {[entries |-> log]} /\ UNCHANGED <<log, copy>>
Take == \E m \in sent : copy' = m.entries /\ UNCHANGED <<log, sent>>
Next == Write \/ Send \/ Take
Inv == \A i \in DOMAIN copy : i \in DOMAIN log /\ copy[i] = log[i]";
    expect(body, "", &[r"\A m \in sent", "m.entries"]);
}

#[test]
fn a_conserved_sum_is_one_equation() {
    let body = r"VARIABLES a, b, c
Init == a = 24 /\ b = 0 /\ c = 0
Next == \/ a > 1 /\ a' = a - 2 /\ b' = b + 1 /\ c' = c
        \/ b > 0 /\ b' = b - 1 /\ c' = c + 2 /\ a' = a
Inv == a = 0 /\ b = 0 => c = 24";
    expect(body, "", &["a + 2 * b + c = 24"]);
}

/// Only a product says why this is safe.
const SQUARES: &str = r"VARIABLES x, y, idle
Init == x = 0 /\ y = 0 /\ idle = FALSE
Grow == x' = x + 1 /\ y' = y + 2 * x + 1 /\ idle' = idle
Next == Grow \/ (idle' = ~idle /\ UNCHANGED <<x, y>>)
Inv == y # 1000003";

#[test]
fn unused_definitions_are_guesses_and_get_the_credit() {
    let body = format!(
        "{SQUARES}\nSquare == y = x * x\nWrong == x < 7\nTotal == x + y\nRash == 1 \\div x = 1"
    );
    let answer = run(&model(&body, ""), "prove Test --workers 1");
    answer.assert(&json!({"outcome": "ok", "complete": true}), &body);
    assert_eq!(answer.json["invariant"]["borrowed"], json!(["Square"]));
    assert!(
        answer.json["summary"].to_string().contains("the spec's own Square"),
        "{}",
        answer.json
    );
    run(&model(&body, ""), "prove Test --workers 1 --no-hints")
        .assert(&json!({"outcome": "unknown"}), &body);
}

#[test]
fn what_is_missing_is_said_and_saved() {
    let folder = model(SQUARES, "");
    let answer = run(&folder, "prove Test --workers 1 --save-invariant Part.tla");
    answer.assert(&json!({"outcome": "unknown", "invariant": null, "trace": null}), SQUARES);
    let partial = &answer.json["partial"];
    assert_eq!(
        json!([partial["open"], partial["action"], partial["stuck"]]),
        json!(["Inv", "Grow", true])
    );
    assert_eq!(partial["counterexample"]["vars"], json!(["x", "y"]));
    assert!(answer.json["summary"].to_string().contains("a lemma of yours"), "{}", answer.json);

    let saved = folder.read("Part.tla");
    folder.write("Part.tla", saved.replace("    /\\ Inv\n", "    /\\ y = x * x\n    /\\ Inv\n"));
    run(&folder, "prove Part --config Test.cfg --candidates InductiveInv")
        .assert(&json!({"outcome": "ok", "complete": true}), &saved);
}
