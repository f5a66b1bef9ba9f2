//! The state graph, and a counterexample as a module.

pub mod common;

use common::{Answer, Folder, symcheck};
use serde_json::json;

const DOOR: &str = r#"CONSTANTS Keys
VARIABLES step, sign
Init == step = {} /\ sign = "say \"a\\b\" &lt;"
Take(key) == key \notin step /\ step' = step \cup {key} /\ UNCHANGED sign
Drop == step = Keys /\ step' = {} /\ UNCHANGED sign
Next == Drop \/ \E key \in Keys : Take(key)
Spec == Init /\ [][Next]_<<step, sign>> /\ WF_step(Next)
NotAll == step # Keys
Keeps == <>[](step # {})"#;

fn door() -> Folder {
    Folder::with_model(DOOR, "CONSTANT Keys = {k, Len}")
}

#[test]
fn the_graph_has_each_step_with_its_action_and_marks_a_counterexample() {
    let answer = door().json(&["graph", "Test", "--inv", "NotAll"]);
    answer.assert(&json!({"outcome": "safety-violated"}), "");
    insta::assert_snapshot!(answer.json["dot"].as_str().expect("it goes to no file"));
}

#[test]
fn a_graph_that_cannot_be_drawn_says_why() {
    let folder = door();
    folder
        .json(&["graph", "Test", "--max-states", "3", "-o", "out.dot"])
        .assert(&json!({"outcome": "unknown", "says": "more than 3 states"}), "");
    Answer::of(symcheck(folder.path()).args(["graph", "Test", "-o", "out.svg"]).env("PATH", ""))
        .assert(&json!({"outcome": "usage-error", "says": "Graphviz"}), "");
    assert!(["out.dot", "out.svg"].iter().all(|file| !folder.path().join(file).exists()));
    folder
        .json(&["graph", "Test", "--max-states", "3", "--length", "1", "-o", "out.dot"])
        .assert(&json!({"outcome": "ok"}), "");
    assert!(folder.path().join("out.dot").exists());
}

#[test]
fn a_counterexample_is_a_module_that_steps_through_it() {
    let folder = door();
    for goal in [["--inv", "NotAll"], ["--property", "Keeps"]] {
        let found = folder.json(&[&["Test", "--trace", "Found.tla"], &goal[..]].concat());
        assert_eq!(found.states().len(), 3);
        folder
            .json(&["Found"])
            .assert(&json!({"outcome": "ok", "distinct": 3, "generated": 4}), goal[1]);
        let last = folder.json(&["eval", "<<States[3].step, States[3].sign>>", "Found"]);
        assert_eq!(last.json["value"][1], found.states()[2]["sign"]);
        assert_eq!(last.json["value"][0]["#set"].as_array().map(Vec::len), Some(2));
    }
}

#[test]
fn a_counterexample_never_replaces_a_spec() {
    let folder = door();
    for (file, says) in [("Test.tla", "overwrite"), ("not a name.tla", "cannot be named")] {
        folder
            .json(&["Test", "--inv", "NotAll", "--trace", file])
            .assert(&json!({"outcome": "usage-error", "says": says}), file);
    }
    assert_eq!(folder.json(&["Test"]).outcome(), "ok");
}
