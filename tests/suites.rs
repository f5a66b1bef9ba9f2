//! `symcheck traces`.

pub mod common;

use common::{Answer, Folder};
use serde_json::{Value as Json, json};
use std::collections::BTreeSet;

const GOAL: &str = "--reach=verdict = \"committed\"";

fn two_phase() -> Folder {
    Folder::with_files(&[
        ("TwoPhase.tla", include_str!("../specs/two-phase/TwoPhase.tla")),
        ("TwoPhase.cfg", include_str!("../specs/two-phase/TwoPhase.cfg")),
    ])
}

fn write(folder: &Folder, options: &[&str]) -> Answer {
    folder.json(&[&["traces", "TwoPhase", "-o", "out"], options].concat())
}

/// The states of each trace.
fn suite(folder: &Folder, options: &[&str]) -> Vec<Vec<Json>> {
    let answer = write(folder, options);
    answer.assert(&json!({"outcome": "ok"}), &options.join(" "));
    let read = |name: &Json| {
        let trace: Json =
            serde_json::from_str(&folder.read(name.as_str().expect("a path"))).expect("JSON");
        trace["states"].as_array().expect("a list").clone()
    };
    answer.json["traces"].as_array().expect("a list").iter().map(read).collect()
}

fn variables(state: &Json) -> String {
    json!(["status", "verdict", "tally", "network"].map(|name| &state[name])).to_string()
}

fn distinct(traces: &[Vec<Json>], view: impl Fn(&Json) -> String) -> usize {
    BTreeSet::from_iter(traces.iter().map(|states| Vec::from_iter(states.iter().map(&view)))).len()
}

#[test]
fn random_traces_differ_and_follow_the_seed() {
    let folder = two_phase();
    let first = suite(&folder, &["--count=30", "--length=6", "--seed=1"]);
    assert_eq!(distinct(&first, variables), 30);
    assert_eq!(suite(&folder, &["--count=30", "--length=6", "--seed=1"]), first);
    assert_ne!(suite(&folder, &["--count=30", "--length=6", "--seed=2"]), first);
}

#[test]
fn both_engines_give_all_the_ways_to_a_goal() {
    for engine in ["--engine=explicit", "--engine=symbolic"] {
        let folder = two_phase();
        // Three votes and three counts, each count after its vote, can be ordered in 6! / 2^3 ways.
        let all = suite(&folder, &[GOAL, "--length=7", "--count=1000", engine]);
        assert_eq!((all.len(), distinct(&all, variables)), (90, 90), "{engine}");
        assert!(all.iter().all(|states| states[7]["verdict"] == "committed"));
        let viewed =
            suite(&folder, &[GOAL, "--length=7", "--view=tally", "--max-error=20", engine]);
        assert_eq!(distinct(&viewed, |state| state["tally"].to_string()), 20, "{engine}");
        let too_short = write(&folder, &[GOAL, "--length=6", engine]);
        too_short.assert(&json!({"outcome": "unreachable"}), engine);
    }
}

#[test]
fn a_cover_has_every_edge_of_the_graph_and_only_real_steps() {
    let (folder, four) = (two_phase(), "--const=RM={\"a\", \"b\", \"c\", \"d\"}");
    let traces = suite(&folder, &["--cover=transitions", four]);
    let steps = traces.iter().flat_map(|states| states.windows(2));
    let covered = BTreeSet::from_iter(steps.map(|step| (variables(&step[0]), variables(&step[1]))));
    let graph = folder.json(&["graph", "TwoPhase", "--max-states=2000", four]);
    let lines = graph.json["dot"].as_str().expect("the graph").lines();
    let ends = lines.filter_map(|line| line.split('[').next()?.split_once(" -> "));
    assert_eq!(covered.len(), BTreeSet::from_iter(ends).len());
    for number in [1, traces.len()] {
        let file = format!("--load=out/trace-{number:04}.itf.json");
        folder.json(&["step", "TwoPhase", four, &file]).assert(&json!({"outcome": "ok"}), &file);
    }
}

#[test]
fn a_cover_of_the_actions_is_small() {
    let traces = suite(&two_phase(), &["--cover=actions"]);
    let taken = traces.iter().flatten().filter_map(|state| state["mbt::actionTaken"].as_str());
    let all = ["Announce", "Commit", "Count", "GiveUp", "Init", "Obey", "VoteYes"];
    assert_eq!(BTreeSet::from_iter(taken), all.into());
    assert!(traces.len() <= 4, "{}", traces.len());
}

#[test]
fn only_an_earlier_suite_is_replaced() {
    let folder = two_phase();
    folder.write("out/notes.txt", "mine");
    suite(&folder, &["--count=5"]);
    suite(&folder, &["--count=2"]);
    assert_eq!(std::fs::read_dir(folder.path().join("out")).expect("it is there").count(), 3);
    folder.write("out/trace-0001.itf.json", "{}");
    write(&folder, &[]).assert(&json!({"outcome": "usage-error"}), "a file of the user's");
    assert_eq!(folder.read("out/trace-0001.itf.json"), "{}");
}
