//! The false part of a formula, and the trace that leads to it.

use super::common::{self, Answer, Folder, check};
use super::{ENGINES, column, jobs, printed};
use serde_json::{Value as Json, json};
use std::path::Path;

/// What `step` prints for a script, at the end of an answer's trace.
fn at_the_end(folder: &Path, model: &[String], answer: &Answer, script: &str) -> String {
    let files = Folder::with_files(&[("trace.json", &answer.json.to_string()), ("script", script)]);
    let mut step = common::symcheck(folder);
    step.arg("step").args(model).arg("--load").arg(files.path().join("trace.json"));
    let input = std::fs::File::open(files.path().join("script")).expect("it was just written");
    let walked = Answer::of(step.stdin(input));
    walked.assert(&json!({"outcome": "ok"}), script);
    walked.stderr
}

#[test]
fn in_each_broken_spec_the_part_that_is_named_is_false() {
    let mut explanations = String::new();
    for (folder, model) in common::examples().into_iter().filter(|it| it.1[1].contains("Broken")) {
        let arguments = [&model[0], &model[1], "--engine=explicit"];
        let answer = common::json_in(&folder, &arguments);
        let blocked = answer.json["blocked"].as_array().into_iter().flatten();
        let causes = Vec::from_iter(answer.json.get("because").into_iter().chain(blocked));
        assert_eq!(causes.is_empty(), answer.outcome() == "assertion-failed", "{model:?}");
        for cause in causes {
            let text = |json: &Json| json.as_str().expect("TLA+ text").to_string();
            let named = |field: &str| cause[field].as_object().expect("each cause has them").iter();
            // The parameters of an operator are among the values.
            let is_parameter = |name: &&String| {
                let is_variable = answer.states()[0].get(name).is_some();
                name.chars().all(|letter| letter.is_ascii_lowercase()) && !is_variable
            };
            let bindings =
                named("bindings").chain(named("values").filter(|it| is_parameter(&it.0)));
            let lets: String = bindings
                .map(|(name, value)| format!("LET {name} == {} IN ", text(value)))
                .collect();
            // The names of an abstract spec are reached through its instance.
            let part = match cause.get("mapped") {
                Some(_) => format!("Ideal!{}", text(&cause["calls"][0]["name"])),
                None => text(&cause["text"]),
            };
            let script = format!("eval {lets}<<\"is\", {part}>>\n");
            let said = at_the_end(&folder, &model, &answer, &script);
            let truth = cause["is"].to_string().to_uppercase();
            assert!(said.ends_with(&format!("<<\"is\", {truth}>>\n")), "{cause}\n{said}");
        }
        let output = common::symcheck(&folder).args(arguments).output().expect("it starts");
        let shown = String::from_utf8(output.stdout).expect("it prints UTF-8");
        let parts = shown.split("\n\n").filter(|part| part.starts_with("Wh"));
        explanations.extend(parts.map(|part| format!("{part}\n\n")));
    }
    insta::assert_snapshot!(explanations);
}

#[test]
fn an_invariant_is_followed_through_quantifiers_and_calls() {
    for engine in ENGINES {
        let answer = jobs().json(&["Jobs", "--inv", "Inv", engine]);
        let because = &answer.json["because"];
        let place = ["line", "column", "end_line", "end_column"].map(|key| &because[key]);
        assert_eq!(json!(place), json!([16, 11, 16, 22]));
        assert_eq!(because["bindings"], json!({"j": "\"b\""}));
        assert_eq!(because["values"], json!({"done[j]": "2"}));
        assert_eq!(column(&because["calls"], "name"), json!(["Inv", "Low"]));
        assert_eq!(answer.states()[2]["#meta"]["choices"], json!({"job": "b"}));
    }
}

#[test]
fn an_action_property_is_read_on_its_step() {
    let answer = jobs().json(&["Jobs", "--property", "Idle"]);
    assert_eq!(answer.json["because"]["text"], "queue' # {}");
}

#[test]
fn a_step_that_refines_nothing_is_held_against_each_abstract_action() {
    let folder = Folder::with_model(
        "VARIABLE x\nInit == x = 0\nNext == x' = x + 2\nC == INSTANCE Clock WITH hour <- 10 * x\nRefines == C!Spec",
        "INIT Init NEXT Next PROPERTY Refines",
    );
    let clock = "VARIABLE hour\nTick == hour' = hour + 10\nReset == hour > 0 /\\ hour' = 0\n\
                 Spec == hour = 0 /\\ [][Tick \\/ Reset]_hour";
    folder.write("Clock.tla", common::module("Clock", clock));
    let because = &folder.json(&["Test"]).json["because"];
    assert_eq!(column(&because["parts"], "text"), json!(["hour' = hour + 10", "hour > 0"]));
    assert!(because["mapped"].to_string().contains("20"), "{because}");
}

#[test]
fn a_deadlock_and_a_rejected_log_show_the_first_false_guards() {
    for engine in ENGINES {
        let blocked = &jobs().json(&["Jobs", engine]).json["blocked"];
        assert_eq!(column(blocked, "line"), json!([8, 13, 6]));
    }
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("specs/replicas");
    let mut command = common::symcheck(&folder);
    let rejected =
        Answer::of(command.args(["ReplicasLog", "--depth-first"]).env("LOG", "bad.ndjson"));
    assert!(column(&rejected.json["blocked"], "text").to_string().contains("Log[line].op"));
}

#[test]
fn an_error_has_the_calls_that_lead_to_it() {
    let body = "VARIABLE s\nFirst(q) ==\n  Head(q)\nNext == s' = First(s)\nInit == s = <<>>";
    for engine in ENGINES {
        let answer = check(body, "", &[engine]);
        answer.assert(&json!({"outcome": "eval-error", "line": 5}), body);
        assert_eq!(answer.json["diagnostics"][0]["related"][0]["line"], 6);
    }
}

#[test]
fn a_long_trace_shows_only_what_changes() {
    let folder = Folder::with_model(
        "VARIABLES r, still\nInit == r = [n |-> 0, m |-> 7] /\\ still = 1\n\
         Next == r' = [r EXCEPT !.n = @ + 1] /\\ UNCHANGED still",
        "",
    );
    let shown =
        |options: &[&str]| printed(&folder, &[&["Test", "--inv=r.n < 40"], options].concat());
    assert!(shown(&[]).contains("* r.n = 39\n"));
    let options: [(&[&str], _); 3] =
        [(&[], 1), (&["--full-trace"], 41), (&["--full-trace", "--hide=still"], 0)];
    for (options, times) in options {
        assert_eq!(shown(options).matches("still = 1").count(), times, "{options:?}");
    }
    assert!(shown(&["--show=r.n * r.m"]).contains("r.n * r.m = 280"));
    folder.json(&["Test", "--hide=stil"]).assert(&json!({"says": "`still`"}), "a typo");
}

#[test]
fn step_goes_forward_again_and_says_why_not() {
    let folder = jobs();
    let answer = folder.json(&["Jobs", "--inv=queue = {}"]);
    let said = |script| at_the_end(folder.path(), &["Jobs".into()], &answer, script);
    assert!(said("back\nwhy Panic\n").contains("Panic: queue # {}  is false"));
    assert!(said("back\nforward\nwhy Panic\n").contains("Panic: Cardinality(queue) > 2  is false"));
    assert!(said("why Low(\"a\") /\\ Full\n").contains("queue = Job  is false"));
}
