//! A run as a process: what it writes, how it is stopped, and how much it prints.
#![cfg(unix)]

pub mod common;

use common::Folder;
use itertools::Itertools;
use serde_json::json;
use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::fs::symlink;
use std::process::{Child, Stdio};

const READER: &str = "---- MODULE Test ----\nEXTENDS Integers, Sequences, Json, Part\nVARIABLE n\nInit == n = 0
Next == n' = n + JsonDeserialize(\"step.json\")\nLate == n < 9 \\/ JsonDeserialize(\"la\" \\o \"te.json\")\nLow == n < 2\n====";
const INPUTS: [(&str, &str); 5] = [
    ("Test.tla", READER),
    ("Part.tla", "---- MODULE Part ----\n===="),
    ("model.txt", "INVARIANT Low"),
    ("step.json", "1"),
    ("late.json", "true"),
];

fn assert_unharmed(folder: &Folder, context: &str) {
    for (name, text) in INPUTS {
        assert_eq!(
            std::fs::read_to_string(folder.path().join(name)).expect("it is there"),
            text,
            "{context}"
        );
    }
}

#[test]
fn no_output_replaces_an_input() {
    let folder = Folder::with_files(&INPUTS);
    let at = |name| folder.path().join(name);
    for (link, target) in
        [("page.html", "Test.tla"), ("part.tex", "Part.tla"), ("states.dot", "model.txt")]
    {
        symlink(at(target), at(link)).expect("a link");
    }
    std::fs::hard_link(at("Part.tla"), at("part.smt2")).expect("a link");
    for line in [
        "check --config model.txt --trace step.json",
        "check --config model.txt --trace ./late.json",
        "check --config model.txt --dump-smt model.txt",
        "check --config model.txt --dump-smt late.json",
        "check --config model.txt --dump-smt part.smt2",
        "check --config missing --report page.html",
        "prove --config model.txt --report page.html",
        "graph --config model.txt -o states.dot",
        "typeset -o part.tex",
    ] {
        let arguments = line.split(' ').chain(["Test.tla"]).collect_vec();
        folder
            .json(&arguments)
            .assert(&json!({"outcome": "usage-error", "says": "overwrite"}), line);
        assert_unharmed(&folder, line);
    }
    let mut walk = common::symcheck(folder.path())
        .args(["step", "Test.tla"])
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .expect("it starts");
    walk.stdin.take().expect("it is piped").write_all(b"save step.json\n").expect("it listens");
    assert_eq!(walk.wait().expect("it ends").code(), Some(2));
    assert_unharmed(&folder, "save");
}

#[test]
fn nor_one_whose_name_is_computed_in_a_step() {
    let folder = Folder::with_files(&INPUTS);
    folder.write(
        "Any.tla",
        READER
            .replace("Test", "Any")
            .replace("\"step.json\"", "IF n < 0 THEN \"\" ELSE \"step.json\""),
    );
    folder
        .json(&["Any", "--inv=Low", "--trace=step.json"])
        .assert(&json!({"outcome": "safety-violated", "says": "overwrite"}), "trace");
    folder
        .json(&["Any", "--inv=Low", "--dump-smt=step.json"])
        .assert(&json!({"outcome": "usage-error"}), "dump");
    assert_unharmed(&folder, "computed");
}

/// No solver settles its invariant, and its initial states cannot be listed.
const ENDLESS: &str = "VARIABLES a, b, c\nInit == a \\in Nat /\\ b \\in Nat /\\ c \\in Nat\nNext == UNCHANGED <<a, b, c>>
Inv == a * b = 0 \\/ a * a * a + b * b * b # c * c * c";

/// Returns once the assumptions are checked, with the log that follows.
fn started(folder: &Folder, command: &[&str]) -> (Child, impl Read + use<>) {
    let mut symcheck = common::symcheck(folder.path());
    symcheck.args(command).args(["Test.tla", "--json", "-v", "--timeout=100"]);
    let mut child =
        symcheck.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().expect("it starts");
    let mut log = BufReader::new(child.stderr.take().expect("it is piped"));
    assert!((&mut log).lines().map_while(Result::ok).any(|line| line.contains("assumptions")));
    // By now it is most likely inside a query, which is the case to test.
    std::thread::sleep(std::time::Duration::from_millis(500));
    (child, log)
}

#[test]
fn a_signal_ends_a_query_and_every_child() {
    let folder = Folder::with_model(ENDLESS, "INVARIANT Inv");
    for (signal, command) in [
        ("INT", &["prove"][..]),
        ("TERM", &["check", "--length=3"]),
        ("TERM", &["compare", "--length=3"]),
    ] {
        let (child, mut log) = started(&folder, command);
        common::signal(&child, signal);
        // A child that lived on would hold the log open, and end it with its own verdict.
        let mut rest = String::new();
        log.read_to_string(&mut rest).expect("a log");
        let output = child.wait_with_output().expect("it ends");
        let answer: serde_json::Value = serde_json::from_slice(&output.stdout).expect("an answer");
        assert!(answer["summary"].to_string().contains("interrupted"), "{command:?}: {answer}");
        assert!(command[0] != "compare" || !rest.contains("strategy"), "{rest}");
        assert_eq!(output.status.code(), Some(3));
    }
}

#[test]
fn long_runs_of_like_warnings_are_folded() {
    let actions = (0..500).map(|index| format!("A{index} == n = 1 /\\ n' = {index}\n")).join("");
    let body = format!(
        "VARIABLE n\nInit == n = 0\n{actions}Next == {}",
        (0..500).map(|index| format!("A{index}")).join(" \\/ ")
    );
    let folder = Folder::with_model(&body, "CHECK_DEADLOCK FALSE");
    let output = common::symcheck(folder.path()).arg("Test.tla").output().expect("it runs");
    let printed = String::from_utf8_lossy(&output.stderr);
    assert!(
        printed.matches("is never taken").count() == 10 && printed.contains("490 more warnings"),
        "{printed}"
    );
    assert_eq!(folder.json(&["Test.tla"]).messages().lines().count(), 500);
}
