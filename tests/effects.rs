//! Specs that write files and run programs: only if allowed, and then as often as TLC would.

pub mod common;

use common::{Answer, Folder};
use serde_json::json;

fn spec(body: &str, config: &str) -> Folder {
    Folder::with_model(
        &format!("INSTANCE CSV INSTANCE IOUtils INSTANCE Json INSTANCE SVG\n{body}"),
        config,
    )
}

const COUNTER: &str = "VARIABLE x\nInit == x = 0\nNext == x < 3 /\\ x' = x + 1\n";
const TEXT: &str =
    r#"[format |-> "TXT", charset |-> "UTF-8", openOptions |-> <<"CREATE", "APPEND">>]"#;

#[test]
fn nothing_is_written_or_run_without_leave() {
    let serialize = format!("Serialize(\"a\", \"out\", {TEXT}).exitValue = 0");
    for (call, needs, other) in [
        ("JsonSerialize(\"out\", <<1>>)", "write", "exec"),
        ("ndJsonSerialize(\"out\", <<1>>)", "write", "exec"),
        ("CSVWrite(\"%1$s\", <<1>>, \"out\")", "write", "exec"),
        ("CSVWriteRecord([a |-> 1], \",\", TRUE, \"out\")", "write", "exec"),
        ("IOSerialize(1, \"out\", TRUE)", "write", "exec"),
        (&serialize, "write", "exec"),
        ("IOExec(<<\"touch\", \"out\">>).exitValue = 0", "exec", "write"),
        ("IOEnvExec([a |-> 1], <<\"touch\", \"out\">>).exitValue = 0", "exec", "write"),
        ("IOExecTemplate(<<\"touch\", \"%s\">>, <<\"out\">>).exitValue = 0", "exec", "write"),
    ] {
        let folder = spec(&format!("ASSUME {call}"), "");
        for options in [&[][..], &["--allow", other]] {
            let answer = folder.json(&[&["Test"], options].concat());
            answer.assert(
                &json!({"outcome": "unsupported", "line": 4, "says": format!("`--allow {needs}`")}),
                call,
            );
            assert!(answer.messages().contains(call.split('(').next().unwrap()), "{call}");
            assert!(!folder.path().join("out").exists(), "{call}");
        }
        let mut command = common::symcheck(folder.path());
        Answer::of(command.arg("Test").env("SYMCHECK_ALLOW", needs))
            .assert(&json!({"outcome": "ok"}), call);
        assert!(folder.path().join("out").exists(), "{call}");
    }
}

#[test]
fn what_is_written_is_read_back() {
    let body = format!(
        r#"CONSTANT M
All == [a |-> {{M, -7}}, b |-> <<"é", TRUE, <<>>>>, c |-> M :> 1..2, d |-> [i \in 1..40000 |-> 0]]
ASSUME \A packs \in BOOLEAN : IOSerialize(All, "v", packs) /\ IODeserialize("v", packs) = All
ASSUME \A n \in 1..2 : JsonSerialize("new/j", [n |-> n]) /\ JsonDeserialize("new/j").n = n
ASSUME \A n \in 1..2 : Serialize("ab", "t", {TEXT}).exitValue = 0 /\ Len(Deserialize("t", {TEXT}).stdout) = 2 * n
ASSUME Deserialize("absent", {TEXT}).exitValue = 1 /\ Serialize("", "no/t", {TEXT}).exitValue = 1
ASSUME CSVWrite("%2$s;%-3s;%3s%%", <<1, "a">>, "c") /\ ndJsonSerialize("n", <<[a |-> {{1}}], 2>>)
ASSUME SVGSerialize(Group(<<>>, <<>>), "frame", 7).exitValue = 0"#
    );
    let folder = spec(&body, "CONSTANT M = m");
    folder.json(&["Test", "--allow", "write"]).assert(&json!({"outcome": "ok"}), &body);
    assert_eq!(
        ["c", "n", "frame007.svg"].map(|name| folder.read(name)),
        ["\"a\";1  ;\"a\"%\n", "{\"a\":[1]}\n2\n", "<g></g>"]
    );
}

#[test]
fn a_program_gets_each_word_as_it_is() {
    let body = r#"ASSUME IOExecTemplate(<<"printf", "%%s|", "%s">>, <<"a b; $(touch out)">>).stdout = "a b; $(touch out)|"
ASSUME IOEnvExec([N |-> 3], <<"sh", "-c", "echo no >&2; exit $N">>) = [exitValue |-> 3, stdout |-> "", stderr |-> "no\n"]"#;
    spec(body, "").json(&["Test", "--allow", "exec"]).assert(&json!({"outcome": "ok"}), body);
    let endless = spec("ASSUME IOExec(<<\"sleep\", \"600\">>).exitValue = 0", "");
    endless
        .json(&["Test", "--allow", "exec", "--timeout", "0.1"])
        .assert(&json!({"outcome": "unknown"}), "sleep");
}

#[test]
fn each_state_is_written_once_whatever_else_goes_over_it() {
    let body = format!(
        "{COUNTER}Row == CSVWriteRecord([x |-> x], \",\", CSVRecords(\"rows\") = 0, \"rows\")\nSmall == x < 2"
    );
    let config = "INVARIANTS Row Small CHECK_DEADLOCK FALSE";
    for (options, rows) in [
        (&["--workers", "4", "--report", "r.html"][..], "x\n0\n1\n2\n"),
        (&["--length", "9"], "x\n0\n1\n2\n"),
        (&["--continue"], "x\n0\n1\n2\n3\n"),
    ] {
        let folder = spec(&body, config);
        let answer = folder.json(&[&["Test", "--allow", "write"], options].concat());
        answer.assert(&json!({"violated": "Small", "trace_states": 3}), rows);
        assert_eq!(folder.read("rows"), rows);
    }
}

#[test]
fn a_constant_runs_its_program_once() {
    let body = format!(
        "{COUNTER}N == atoi(IOExec(<<\"sh\", \"-c\", \"echo >> runs; printf 2\">>).stdout)
Spec == Init /\\ [][Next]_x /\\ WF_x(Next)\nAll == \\A n \\in 1..N : <>(x = n)\nInv == x <= N + 1"
    );
    let folder = spec(&body, "PROPERTY All INVARIANT Inv CHECK_DEADLOCK FALSE");
    folder.json(&["Test", "--allow", "exec"]).assert(&json!({"outcome": "ok"}), &body);
    assert_eq!(folder.read("runs"), "\n");
}

#[test]
fn an_alias_writes_a_frame_for_each_state_of_the_trace() {
    let body = format!(
        "{COUNTER}Shown == [done |-> SVGSerialize(Text(0, 0, ToString(x), <<>>), \"f\", TLCGet(\"level\"))]"
    );
    let folder = spec(&body, "ALIAS Shown");
    folder
        .json(&["Test"])
        .assert(&json!({"outcome": "deadlock", "says": "`SVGSerialize` writes a file"}), "refused");
    folder
        .json(&["Test", "--allow", "write"])
        .assert(&json!({"outcome": "deadlock", "diagnostics": []}), "allowed");
    assert!(folder.read("f004.svg").ends_with(">3</text>"));
}

#[test]
fn a_spec_cannot_write_over_itself() {
    let folder = spec("ASSUME JsonSerialize(\"./Test.tla\", <<>>)", "");
    let before = folder.read("Test.tla");
    folder
        .json(&["Test", "--allow", "write"])
        .assert(&json!({"outcome": "eval-error", "says": "part of the model"}), "");
    assert_eq!(folder.read("Test.tla"), before);
}
