//! `step`, scripted through a pipe.

pub mod common;

use common::{Answer, Folder};
use serde_json::json;

const JOBS: &str = r#"CONSTANT Workers
VARIABLES done, note
Init == done = {} /\ note = [text |-> "w1", by |-> <<>>]
Finish(w) == w \notin done /\ done' = done \cup {w} /\ note' = [note EXCEPT !.by = (w :> 2^70)]
Next == \E w \in Workers : Finish(w)
Busy == done # Workers"#;

fn jobs() -> Folder {
    let folder = Folder::with_model(JOBS, "CONSTANT Workers = {m1, m2} INVARIANT Busy");
    folder.write("M.lts", "A = (a -> back -> A). B = (back -> STOP). const N = 3 ||S = (A || B).");
    folder
}

/// With `--json`, the dialogue is on the standard error.
fn walk(folder: &Folder, arguments: &[&str], script: &str) -> Answer {
    folder.write("script", script);
    let script = std::fs::File::open(folder.path().join("script")).unwrap();
    Answer::of(common::symcheck(folder.path()).arg("step").args(arguments).stdin(script))
}

#[track_caller]
fn assert_shown(answer: &Answer, parts: &[&str]) {
    parts
        .iter()
        .try_fold(&*answer.stderr, |rest, part| Some(rest.split_once(part)?.1))
        .unwrap_or_else(|| panic!("{answer:?}"));
}

#[test]
fn steps_are_taken_undone_and_evaluated() {
    let answer = walk(
        &jobs(),
        &["Test"],
        "2\r\neval Cardinality(done)\nback\nFinish(m1)\nFinish\neval done' \\ done\n",
    );
    answer.assert(&json!({"outcome": "ok", "complete": false, "trace_states": 3}), "");
    let parts = [
        "1  Finish(m1)  done = {m1}, note.by[m1] = 118",
        "State 2: Finish(m2)",
        "Cardinality(done)\n1\n",
        "State 1: Init",
        "the invariant Busy is violated",
        "No step",
        "\n{m2}\n",
    ];
    assert_shown(&answer, &parts);
}

#[test]
fn a_script_ends_at_its_first_mistake() {
    for (script, says) in [
        ("Finish", "may be step 1, 2"),
        ("7", "neither a step"),
        ("bak", "`back`"),
        ("eval don", "`done`"),
    ] {
        walk(&jobs(), &["Test"], script)
            .assert(&json!({"outcome": "usage-error", "says": says}), script);
    }
}

#[test]
fn random_steps_follow_the_seed_and_stop_at_a_fault() {
    let folder = Folder::with_model(
        "VARIABLE x\nInit == x = 0\nNext == x' \\in x..(x + 9)\nInv == x < 90",
        "INVARIANT Inv",
    );
    let [first, second] = [(); 2].map(|()| walk(&folder, &["Test", "--seed", "5"], "random 1000"));
    assert_eq!(first.json["trace"], second.json["trace"]);
    assert!((11..1000).contains(&first.states().len()));
    assert_shown(&first, &["the invariant Inv is violated"]);
}

#[test]
fn a_trace_is_saved_and_loaded() {
    let folder = jobs();
    let found = folder.json(&["Test", "--trace", "found.itf.json"]);
    let loaded = walk(
        &folder,
        &["Test", "--load", "found.itf.json"],
        "save copy.itf.json\nrestart\nload copy.itf.json",
    );
    assert_eq!(loaded.json["trace"], found.json["trace"]);
    for (pointer, value, says) in [
        ("/states/1", json!({"done": {"#set": []}}), "state 2 has no value for `note`"),
        ("/states/0", json!({"extra": 1}), "state 1 has `extra`"),
        ("/states/1/done", json!({"#set": 3}), "in state 2, `done` holds {"),
        (
            "/states/2/done",
            json!({"#set": ["m2"]}),
            "cannot reach state 3: after Finish(m2), which comes nearest, `done` is {m1, m2}, not {m2}",
        ),
    ] {
        let mut trace = found.json["trace"].clone();
        *trace.pointer_mut(pointer).unwrap() = value;
        folder.write("other.json", trace.to_string());
        walk(&folder, &["Test"], "load other.json")
            .assert(&json!({"outcome": "usage-error", "says": says}), says);
    }
}

#[test]
fn an_fsp_walk_shows_each_component() {
    let folder = jobs();
    let answer = walk(&folder, &["M.lts"], "a\nback\n:back\nback\na\neval N * 2\nsave w.itf.json");
    assert_shown(
        &answer,
        &[
            "  A = A\n  B = B",
            "* B = STOP",
            "State 2: a",
            "A waits for back, refused by B",
            "B has stopped",
            "\n6\n",
        ],
    );
    assert_eq!(
        walk(&folder, &["M.lts", "--load", "w.itf.json"], "").json["trace"],
        answer.json["trace"]
    );
}
