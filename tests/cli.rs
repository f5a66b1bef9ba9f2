//! What a user sees and a script reads: text, JSON, ITF, exit codes, options and limits.

pub mod common;

use common::{Answer, Folder};
use insta::assert_snapshot;
use serde_json::json;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

const JOBS: &str = r#"VARIABLES done, log
Init == done = {} /\ log = <<>>
Finish(job) ==
    /\ done' = done \cup {job}
    /\ log' = Append(log, [job |-> job, note |-> "finished without any trouble at all"])
Forget == done # {} /\ done' = {} /\ UNCHANGED log
Next == (\E job \in {1, 2} \ done : Finish(job)) \/ Forget
Once == \A i, j \in DOMAIN log : log[i].job = log[j].job => i = j"#;

const ENDLESS: &str = "VARIABLE x\nInit == x = 0 /\\ PrintT(\"started\")\nNext == x' = x + 1";

/// The exit code and both streams of a run, without its time.
fn shown(folder: &Folder, arguments: &[&str]) -> String {
    let output = common::symcheck(folder.path()).args(arguments).output().expect("it starts");
    let stdout = String::from_utf8_lossy(&output.stdout);
    let untimed = match stdout.rsplit_once(", ") {
        Some((before, time)) if time.ends_with(" s\n") => format!("{before}\n"),
        _ => stdout.into_owned(),
    };
    let stderr = String::from_utf8_lossy(&output.stderr);
    format!("{}\n--- stdout\n{untimed}--- stderr\n{stderr}", output.status)
}

fn checked(body: &str, config: &str) -> String {
    shown(&Folder::with_model(body, config), &["Test", "--engine", "explicit"])
}

#[test]
fn traces() {
    assert_snapshot!("violation", checked(JOBS, "INVARIANT Once"));
    assert_snapshot!("unassigned", checked(&JOBS.replace(" /\\ UNCHANGED log", ""), ""));
}

#[test]
fn diagnostics() {
    assert_snapshot!("misspelt_name", checked(&JOBS.replace("Append", "Apend"), ""));
    assert_snapshot!("syntax_error", checked("V == {1, 2\nW == 3", ""));
    assert_snapshot!("misspelt_constant", checked("CONSTANT Nodes", "CONSTANT Node = 3"));
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    let body: String = (0..30).map(|n| format!("V{n} == missing\n")).collect();
    let text = checked(&body, "");
    assert_eq!(text.matches("error:").count(), 10, "{text}");
    assert!(text.contains("of 30 errors"), "{text}");
}

#[test]
fn each_outcome_has_its_exit_code() {
    let moving = |next: &str| format!("VARIABLE x\nInit == x = 0\nNext == {next}\nInv == x < 1");
    for (body, option, outcome, code) in [
        (moving("x' = x"), "--inv=Inv", "ok", 0),
        (moving("x' = x"), "--lenght=3", "usage-error", 2),
        (moving("x' = x + 1"), "--timeout=0.1", "unknown", 3),
        (moving("x' = x + 1"), "--max-memory=1MB", "unknown", 3),
        (moving("x' = 0.5"), "--inv=Inv", "unsupported", 4),
        ("ASSUME FALSE".into(), "--no-config", "assumption-violated", 10),
        (moving("FALSE"), "--inv=Inv", "deadlock", 11),
        (moving("x' = 1"), "--inv=Inv", "safety-violated", 12),
        (moving("Assert(FALSE, 0)"), "--inv=Inv", "assertion-failed", 14),
        (moving("x' = x[1]"), "--inv=Inv", "eval-error", 75),
        (moving("x' ="), "--inv=Inv", "parse-error", 150),
        (moving("x' = x"), "--inv=Other", "config-error", 151),
    ] {
        let answer = common::check(&body, "", &[option, "--engine", "explicit"]);
        assert_eq!((answer.outcome(), answer.code), (outcome, code), "{answer:?}");
        assert_eq!(answer.json["complete"], outcome == "ok", "{answer:?}");
    }
}

#[test]
fn traces_are_in_the_informal_trace_format() {
    let body = r#"CONSTANT N
VARIABLE x
Choice == N \in 1..2
Init == x = <<TRUE, "s", {2^70}, [a |-> -1], 0 :> <<>>>>
Next == FALSE"#;
    let folder = Folder::with_model(body, "");
    let answer = folder.json(&["Test", "--cinit", "Choice", "--trace", "out.itf.json"]);
    let written = std::fs::read(folder.path().join("out.itf.json")).unwrap();
    let trace: serde_json::Value = serde_json::from_slice(&written).unwrap();
    assert_eq!(trace["states"][0]["x"], answer.states()[0]["x"]);
    let meta =
        json!({"index": 0, "action": "Init", "arguments": "[]", "file": "Test.tla", "line": "6"});
    assert_eq!(trace["states"][0]["#meta"], meta);
    assert_eq!((&trace["params"], &trace["vars"]), (&json!(["N"]), &json!(["x"])));
    let state = json!({
        "#meta": {"index": 0, "action": "Init", "arguments": [], "file": "Test.tla", "line": 6},
        "N": {"#bigint": "1"},
        "x": [
            true,
            "s",
            {"#set": [{"#bigint": "1180591620717411303424"}]},
            {"a": {"#bigint": "-1"}},
            {"#map": [[{"#bigint": "0"}, []]]},
        ],
    });
    assert_eq!(answer.states(), [state]);
}

#[test]
fn arguments_come_in_any_order_and_in_tlc_spelling() {
    let folder = Folder::with_model(JOBS, "");
    folder.write("other.cfg", "INVARIANT Once");
    for line in [
        "Test.tla --inv Once",
        "--inv Once Test",
        "--timeout 60 check --inv Once Test",
        "-v --inv Once Test",
        "-workers 2 -deadlock -config other Test.tla",
    ] {
        let arguments: Vec<&str> = line.split(' ').collect();
        folder.json(&arguments).assert(&json!({"violated": "Once"}), line);
    }
}

#[test]
fn the_tuning_options_of_other_checkers_change_no_verdict() {
    let folder = Folder::with_model("VARIABLE x\nInit == x = 0\nNext == x = 0 /\\ x' = 1", "");
    for (line, expected) in [
        (
            "-fp 3 -fpmem 0.5 -metadir states -gzip -lncheck final Test",
            json!({"outcome": "deadlock"}),
        ),
        ("Test -metadir -deadlock", json!({"outcome": "usage-error", "says": "needs a value"})),
        (
            "--out-dir=out check --debug --no-deadlock=true --length=3 Test.tla",
            json!({"outcome": "ok"}),
        ),
        (
            "check --tuning-options=a=1:b=2 --no-deadlock=false Test.tla",
            json!({"outcome": "deadlock"}),
        ),
        ("simulate --max-run=2 --no-deadlock=true Test.tla", json!({"outcome": "ok"})),
        (
            "check --config-file=a.cfg Test.tla",
            json!({"outcome": "usage-error", "says": "--config-file"}),
        ),
        (
            "typecheck --infer-poly=false Test.tla",
            json!({"outcome": "ok", "says": "types are not checked"}),
        ),
    ] {
        folder.json(&line.split(' ').collect::<Vec<_>>()).assert(&expected, line);
    }
    assert!(!folder.path().join("out").exists() && !folder.path().join("states").exists());
    assert!(shown(&folder, &["version"]).contains(env!("CARGO_PKG_VERSION")));
}

#[test]
fn slips_in_the_command_are_explained() {
    let folder = Folder::with_model(JOBS, "INVARIANT Once");
    folder.write("Wide.tla", b"\xff\xfe-\0-\0");
    for (line, outcome, says) in [
        ("chek Test", "usage-error", "'check'"),
        ("Tesst.tla", "usage-error", "did you mean `Test`?"),
        ("Test.cfg", "usage-error", "is a configuration"),
        (".", "usage-error", "is a folder"),
        ("Wide", "usage-error", "UTF-16"),
        ("Test --const N", "usage-error", "NAME=EXPR"),
        ("--dump-smt Test.tla", "usage-error", "overwrite"),
        ("Model.lts", "usage-error", "cannot read Model.lts"),
    ] {
        let arguments: Vec<&str> = line.split(' ').collect();
        folder.json(&arguments).assert(&json!({"outcome": outcome, "says": says}), line);
    }
}

#[test]
fn modules_are_looked_for_beside_the_spec_then_in_lib_then_in_tla_path() {
    let folder =
        Folder::with_files(&[("spec/Root.tla", "---- MODULE Root ----\nEXTENDS Lib\n====")]);
    for place in ["path", "lib", "spec"] {
        folder
            .write(&format!("{place}/Lib.tla"), common::module("Lib", &format!("V == {place:?}")));
        let mut command = common::symcheck(folder.path());
        command.env("TLA_PATH", "path").args(["eval", "V", "spec/Root", "--lib", "lib"]);
        Answer::of(&mut command).assert(&json!({"value": place}), place);
    }
}

#[test]
fn logs_and_prints_keep_out_of_the_json() {
    let answer = common::check("ASSUME PrintT(<<1, 2>>)", "", &["-v"]);
    for part in ["<<1, 2>>", "parse", "resolve", "assumptions"] {
        assert!(answer.stderr.contains(part), "{answer:?}");
    }
}

#[test]
fn a_deep_value_is_shown() {
    let deep = "LET RECURSIVE F(_) F(n) == IF n = 0 THEN <<>> ELSE <<F(n - 1)>> IN F(40000)";
    let text = shown(&Folder::with_files(&[]), &["eval", deep, "--json"]);
    assert!(text.contains(&"[".repeat(40_001)));
}

#[test]
fn a_closed_pipe_leaves_the_exit_code() {
    let folder = Folder::with_model(JOBS, "INVARIANT Once");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = common::symcheck(folder.path()).arg("Test").stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(12), &b""[..]));
}

#[cfg(unix)]
#[test]
fn an_interrupt_gives_a_verdict() {
    let folder = Folder::with_model(ENDLESS, "");
    let mut command = common::symcheck(folder.path());
    let mut child =
        command.args(["Test", "--timeout", "60"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_eq!(lines.next().unwrap(), "\"started\"");
    common::signal(&child, "INT");
    assert!(lines.any(|line| line.starts_with("unknown: interrupted")));
    assert_eq!(child.wait().unwrap().code(), Some(3));
}
