//! What a build asks of a check: goals, expressions as options, no warnings, and SARIF.

use super::common::{Folder, module};
use super::{ENGINES, column, jobs};
use serde_json::{Value as Json, json};

#[test]
fn a_goal_is_reached_by_a_shortest_trace_or_not_at_all() {
    for engine in ENGINES {
        let reach = |goals: &[&str]| jobs().json(&[&["Jobs", engine], goals].concat());
        let reached = json!({"outcome": "ok", "reached": "Full", "trace_states": 3});
        reach(&["--reach=Full"]).assert(&reached, engine);
        let both = reach(&["--reach=Full", "--reach=done[\"a\"] = 3"]);
        both.assert(&json!({"outcome": "unreachable", "violated": "done[\"a\"] = 3"}), engine);
        assert_eq!((both.code, &both.json["others"][0]["reached"]), (15, &json!("Full")));
        reach(&["--reach=Full", "--length=1"]).assert(&json!({"outcome": "unreachable"}), engine);
        reach(&["--reach=Full", "--inv=Inv"]).assert(&json!({"violated": "Inv"}), engine);
    }
}

#[test]
fn a_configuration_names_what_has_to_be_possible() {
    let folder = jobs();
    for (goals, outcome) in
        [("Full Serve", "ok"), ("Overfull", "unreachable"), ("Panic", "unreachable")]
    {
        folder.write(
            "Jobs.cfg",
            format!("INIT Init NEXT Next CHECK_DEADLOCK FALSE _POSSIBLE {goals}"),
        );
        for engine in ENGINES {
            folder.json(&["Jobs", engine]).assert(&json!({"outcome": outcome}), goals);
        }
    }
}

#[test]
fn an_invariant_may_be_an_expression_with_commas() {
    let check = |invariant| jobs().json(&["Jobs", "--no-deadlock", "--inv", invariant]);
    check("queue \\subseteq {\"a\", \"b\"}").assert(&json!({"outcome": "ok"}), "a set");
    check("Inv,Full").assert(&json!({"violated": "Full"}), "two names");
    check("queu = {}").assert(&json!({"outcome": "config-error", "says": "`queue`"}), "a typo");
}

#[test]
fn warnings_can_be_denied_and_written_as_sarif() {
    let folder = jobs();
    let answer = folder.json(&["Jobs", "--no-deadlock", "--deny=warnings", "--sarif=out.sarif"]);
    assert_eq!((answer.outcome(), answer.code), ("warnings-denied", 16));
    let results = || {
        let sarif: Json = serde_json::from_str(&folder.read("out.sarif")).expect("JSON");
        sarif["runs"][0]["results"].clone()
    };
    let region = json!({"startLine": 12, "startColumn": 1, "endLine": 12, "endColumn": 6});
    let place = json!({"artifactLocation": {"uri": "Jobs.tla"}, "region": region});
    assert_eq!(results()[0]["locations"][0]["physicalLocation"], place);

    let violated = folder.json(&["Jobs", "--inv=Inv", "--deny=warnings", "--sarif=out.sarif"]);
    assert_eq!(violated.outcome(), "safety-violated");
    assert_eq!(results()[0]["locations"][0]["physicalLocation"]["region"]["startLine"], 16);
    let clean =
        folder.json(&["Jobs", "--no-deadlock", "--next=Serve", "--reach=TRUE", "--deny=warnings"]);
    assert_eq!(clean.outcome(), "ok");
}

#[test]
fn parse_goes_through_all_of_its_files() {
    let folder = Folder::with_files(&[]);
    for (name, body) in [("A", "X == y"), ("B", "X == 1"), ("C", "X == (")] {
        folder.write(&format!("{name}.tla"), module(name, body));
    }
    let answer = folder.json(&["parse", "A.tla", "B.tla", "C.tla"]);
    assert_eq!(answer.outcome(), "parse-error");
    assert_eq!(column(&answer.json["diagnostics"], "file"), json!(["A.tla", "C.tla"]));
    assert_eq!(folder.json(&["parse", "B.tla", "B"]).outcome(), "ok");
}
