//! `symcheck tlc` and the stand-in for `java`. The codes and the lines that are expected are TLC's.

pub mod common;

use common::Folder;
use std::process::Command;

const SPEC: &str = r#"CONSTANT M
VARIABLES x, y
Init == x \in {0, 1} /\ y = [a |-> {M}]
Inc(k) == x < 3 /\ x' = x + k /\ UNCHANGED y
Back == x = 3 /\ x' = 1 /\ UNCHANGED y
Next == (\E k \in {1} : Inc(k)) \/ Back
Unfair == Init /\ [][Next]_<<x, y>>
Spec == Unfair /\ WF_x(Next)
Small == x < 3
Positive == x > 0
Always == []Small
Settles == <>[](x = 0)
Arrives == <>(x = 3)
Grows == [][x' > x]_x
Undefined == 1 \div (3 - x) >= 0
Stuck == Inc(1)
Half == x' = 1
Asserts == Assert(x < 2, "@!@!@ENDMSG 2132 @!@!@") /\ Next
Says == Print(x, TRUE)
Never == TLCGet("distinct") = 0"#;

fn model(config: &str) -> Folder {
    Folder::with_model(SPEC, &format!("CONSTANT M = m\n{config}"))
}

fn output(command: &mut Command) -> (i32, String) {
    let output = command.output().expect("it starts");
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    (
        output.status.code().expect("no signal ends it"),
        String::from_utf8(output.stdout).expect("text"),
    )
}

fn tlc(folder: &Folder, words: &[&str]) -> (i32, String) {
    output(common::symcheck(folder.path()).arg("tlc").args(words).arg("Test"))
}

#[track_caller]
fn expect((code, text): (i32, String), wanted: i32, parts: &[&str]) {
    assert_eq!(code, wanted, "{text}");
    parts.iter().for_each(|part| assert!(text.contains(part), "{part:?} is not in\n{text}"));
}

/// Each message's code and class, in order. They never nest.
fn codes(text: &str) -> Vec<&str> {
    let marks: Vec<_> = text.lines().filter(|line| line.contains("@!@!@")).collect();
    let code = |pair: &[_]| {
        let [start, end]: [&str; 2] = pair.try_into().expect("each has an end");
        let code = start
            .strip_prefix("@!@!@STARTMSG ")
            .and_then(|it| it.strip_suffix(" @!@!@"))
            .expect(start);
        assert_eq!(end, format!("@!@!@ENDMSG {} @!@!@", &code[..4]));
        code
    };
    marks.chunks(2).map(code).collect()
}

#[test]
fn each_verdict_has_tlcs_message_and_exit_code() {
    for (config, exit, code, line) in [
        (
            "SPECIFICATION Spec",
            0,
            "2193:0",
            "\n6 states generated, 4 distinct states found, 0 states left on queue.\n",
        ),
        (
            "SPECIFICATION Spec INVARIANT Small",
            12,
            "2110:1",
            "Error: Invariant Small is violated.\n",
        ),
        (
            "SPECIFICATION Spec PROPERTY Always",
            12,
            "2110:1",
            "State 3: <Inc(1) line 6, col 11 to line 6, col 44 of module Test>\n/\\ x = 3\n",
        ),
        (
            "SPECIFICATION Spec INVARIANT Positive",
            12,
            "2107:1",
            "violated by the initial state:\n/\\ x = 0\n/\\ y = [a |-> {m}]\n",
        ),
        (
            "SPECIFICATION Spec PROPERTY Positive",
            13,
            "2108:1",
            "Property Positive is violated by the initial state:",
        ),
        ("SPECIFICATION Spec PROPERTY Grows", 13, "2112:1", "Action property Grows is violated."),
        (
            "SPECIFICATION Spec PROPERTY Settles",
            13,
            "2122:4",
            "\nBack to state 1: <Back line 7, col 9 to line 7, col 38 of module Test>",
        ),
        ("SPECIFICATION Unfair PROPERTY Arrives", 13, "2218:4", ": Stuttering\n"),
        (
            "SPECIFICATION Spec INVARIANT Undefined",
            76,
            "2111:1",
            "Evaluating invariant Undefined failed.",
        ),
        ("SPECIFICATION Spec POSTCONDITION Never", 10, "2404:1", "Postcondition Never at line 22"),
        (
            "INIT Init NEXT Stuck",
            11,
            "2114:1",
            "Error: Deadlock reached.\nError: The behavior up to this point is:\nState 1: <Initial predicate>\n",
        ),
        ("INIT Init NEXT Half", 75, "2121:1", "gives `y'` no value"),
        ("INIT Init NEXT Asserts", 14, "2132:1", "The first argument of Assert evaluated to FALSE"),
        ("SPECIFICATION Absent", 151, "1000:1", "Test.cfg:2:15"),
        // Unlike `check`, it takes no `Spec` that is not named.
        ("", 0, "2193:0", "\n0 states generated, 0 distinct states found"),
    ] {
        let folder = model(config);
        expect(tlc(&folder, &[]), exit, &[line]);
        let (status, text) = tlc(&folder, &["-tool"]);
        let codes = codes(&text);
        assert!(
            status == exit && codes.contains(&code) && codes.last() == Some(&"2186:0"),
            "{config}: {text}"
        );
    }
}

#[test]
fn an_error_in_a_module_is_where_an_editor_looks_for_it() {
    let folder = Folder::with_model("ASSUME absent", " ");
    let parts = [
        "Test.tla\nSemantic processing of module Test\n*** Errors: 1\n\nline 3, col 8 to line 3, col 13 of module Test\n",
    ];
    expect(tlc(&folder, &["-tool"]), 150, &parts);
    expect(
        tlc(&Folder::with_model("ASSUME FALSE", " "), &[]),
        10,
        &["Assumption line 3, col 8 to line 3, col 12 of module Test is false."],
    );
    expect(tlc(&Folder::with_model("", ""), &[]), 151, &["cannot read Test.cfg"]);
    expect(tlc(&Folder::with_files(&[]), &[]), 150, &["cannot read Test.tla"]);
}

#[test]
fn options_that_change_the_question_are_honoured() {
    let folder = model("SPECIFICATION Spec");
    folder.write(
        "Post.tla",
        "---- MODULE Post ----\nEXTENDS TLC\nFour == TLCGet(\"distinct\") = 4\n====",
    );
    for (words, exit, part) in [
        (&["-inv", "x < 2"][..], 12, "State 2: <Inc(1)"),
        (&["-invlevel", "3"], 12, "State 3: <Inc(1)"),
        (&["-inv", "x < 3", "-dfid", "2"], 0, "no violation in behaviours of up to 1 step"),
        (&["-inv", "x < 3", "-dfid", "3"], 12, "is violated"),
        (&["-inv", "x < 2", "-inv", "x < 3", "-continue"], 12, "_CommandLine2 is violated"),
        (&["-inv", "x < 2", "-difftrace"], 12, "of module Test>\nx = 2\n\n"),
        (&["-inv", "TLCGet(\"-Dmode\") # \"fast\"", "-Dmode=fast"], 12, "initial state"),
        (&["-POSTCONDITION", "Test!Never"], 10, "Postcondition Test!Never"),
        (&["-postCondition", "Post!Four"], 0, "No error has been found"),
        (&["-coverage", "1"], 0, "<Inc line 6, col 1 to line 6, col 3 of module Test>: 2:3\n"),
        (
            &["-simulate", "num=2", "-depth", "3", "-seed", "-5", "-workers", "2"],
            0,
            "4 traces generated",
        ),
        (
            &[
                "-fp", "3", "-fpmem", "0.9", "-lncheck", "final", "-nOtE", "-metadir", "m",
                "-cleanup",
            ],
            0,
            "4 distinct",
        ),
        (&["-debugger"], 1, "option -debugger"),
        (&["-simulate", "stats=full"], 1, "stats=full"),
        (&["-Tool"], 1, "unrecognized option: -Tool"),
        (&["-workers", "0"], 1, "-workers"),
        (&["-Dtlc2.overrides.TLCOverrides=my.Own"], 1, "in Java"),
        (&["-generate", "--timeout", "0.1"], 255, "no verdict: the time limit was reached"),
    ] {
        expect(tlc(&folder, words), exit, &[part]);
    }
    folder.write("Test.class", "");
    expect(tlc(&folder, &[]), 255, &["operators in Java"]);
}

#[test]
fn states_and_behaviours_are_dumped() {
    let folder = model("SPECIFICATION Spec INVARIANT Says");
    let (_, text) =
        tlc(&folder, &["-dump", "all", "-userFile", "said", "-inv", "x < 2", "-continue"]);
    assert!(!text.contains("TRUE"), "{text}");
    assert_eq!(folder.read("said"), "0  TRUE\n1  TRUE\n2  TRUE\n3  TRUE\n");
    assert!(folder.read("all.dump").ends_with("\n\nState 4:\n/\\ x = 3\n/\\ y = [a |-> {m}]\n\n"));
    tlc(&folder, &["-dump", "dot,actionlabels,colorize", "${metadir}/g.dot", "-metadir", "m"]);
    let graph = folder.read("m/g.dot");
    assert!(
        graph.matches(" -> ").count() == 4 && graph.contains("3 -> 1 [label=\"Back\""),
        "{graph}"
    );
    tlc(&folder, &["-simulate", "num=2,file=runs/r", "-depth", "2"]);
    assert_eq!(folder.read("runs/r_0_1").matches("STATE_").count(), 3);
    for words in [["-userFile", "Test.cfg"].as_slice(), &["-dumpTrace", "tla", "Test.tla"]] {
        expect(tlc(&folder, words), 255, &["would overwrite"]);
    }
}

#[test]
fn a_dumped_trace_is_followed_again() {
    let folder = Folder::with_model(
        "CONSTANT M\nVARIABLE x\nInit == x = [n |-> 0, f |-> <<>>]\nNext == \\E k \\in {2, 10} : x' = [n |-> x.n + k, f |-> k :> {M} @@ x.f]",
        "INIT Init NEXT Next CONSTANT M = m",
    );
    for format in ["json", "TLC"] {
        expect(
            tlc(&folder, &["-inv", "x.n # 14", "-dumptrace", format, "a \"b\"/t"]),
            12,
            &["\"CounterExample written: "],
        );
        // Without the trace, 10 and 10 would come first.
        let (code, text) = tlc(
            &folder,
            &["-inv", "x.n < 20 \\/ TLCGet(\"level\") < 3", "-loadtrace", format, "a \"b\"/t"],
        );
        assert!(
            code == 12
                && text.contains("State 3:")
                && text.contains("n |-> 4")
                && text.contains("n |-> 14"),
            "{text}"
        );
    }
}

#[test]
fn a_trace_is_dumped_as_modules_that_can_be_checked() {
    let folder = Folder::with_model(
        "VARIABLE x\nInit == x = 0\nAdd(k) == x' = x + k\nNext == Add(1) \\/ Add(5)",
        "INIT Init NEXT Next",
    );
    let formats = ["tla", "tlcplain", "tlcTESpec", "tlcaction"];
    let files = formats.map(|format| format!("{format}_.tla"));
    let dumps = formats.iter().zip(&files).flat_map(|(format, file)| ["-dumpTrace", format, file]);
    let words: Vec<_> = dumps
        .chain(["-inv", "x # 6", "-teSpecOutDir", "Own.tla", "-dumpTrace", "dot", "t.dot"])
        .collect();
    expect(tlc(&folder, &words), 12, &[]);
    let value = |expression, file| folder.json(&["eval", expression, file]).json["text"].clone();
    assert_eq!(value("Cardinality(CounterExample.action)", "tla_"), "2");
    assert_eq!(value("Trace[3].x", "tlcplain_"), "6");
    folder.write("tlcTESpec_.cfg", "SPECIFICATION _spec");
    folder.write("tlcaction_.cfg", "INIT Init NEXT Next ACTION_CONSTRAINT _actionConstraint");
    for file in ["tlcTESpec_", "tlcaction_", "Own"] {
        folder.json(&[file]).assert(&serde_json::json!({"outcome": "ok", "distinct": 3}), file);
    }
    assert!(folder.read("t.dot").contains("1 -> 2 [label=\"Add(5)\"]"));
}

#[cfg(unix)]
#[test]
fn the_stand_in_answers_for_tlc_and_passes_on_the_rest() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = Folder::with_model(
        "INSTANCE Far INSTANCE Near\nVARIABLE x\nInit == x = 0\nNext == x < N /\\ x' \\in {x + K, 99}",
        "INIT Init NEXT Next",
    );
    folder.write("lib/Far.tla", "---- MODULE Far ----\nN == 1\n====");
    folder.write("classes/Near.tla", "---- MODULE Near ----\nK == 1\n====");
    folder.write("real/java", "#!/bin/sh\nprintf '%s|' \"$@\"\nexit 7\n");
    let [own, real] = ["own", "real"].map(|name| folder.path().join(name));
    std::fs::set_permissions(real.join("java"), PermissionsExt::from_mode(0o755)).unwrap();
    std::fs::create_dir(&own).unwrap();
    symlink(env!("CARGO_BIN_EXE_symcheck"), own.join("java")).unwrap();
    let java = |words: &str| {
        let mut command = Command::new(own.join("java"));
        command
            .current_dir(folder.path())
            .env("PATH", std::env::join_paths([&own, &real]).unwrap());
        output(command.args(words.split(' ')))
    };
    let paths = "-XX:+UseParallelGC -DTLA-Library=lib -cp tla2tools.jar:classes";
    expect(java(&format!("{paths} tlc2.TLC Test")), 11, &["breadth-first", "x = 1\n"]);
    let deque = "-Dtlc2.tool.queue.IStateQueue=StateDeque";
    expect(
        java(&format!("{deque} {paths} -jar dist/tla2tools.jar Test")),
        11,
        &["depth-first", "x = 99\n"],
    );
    for words in ["-version", "-cp tlc2.TLC tla2sany.SANY Test", "-jar other.jar tlc2.TLC"] {
        assert_eq!(java(words), (7, words.replace(' ', "|") + "|"));
    }
}
