//! The built-in library modules. Each spec in `tests/modules/` states their behaviour as assumptions.

pub mod common;

use common::Folder;
use serde_json::json;
use std::path::{Path, PathBuf};

/// The names of the modules in a folder of the project, and that folder.
fn modules_in(folder: &str) -> (Vec<String>, PathBuf) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let entries = std::fs::read_dir(&folder).expect("it is checked in").flatten();
    let name = |entry: std::fs::DirEntry| {
        Some(entry.file_name().to_str()?.strip_suffix(".tla")?.to_owned())
    };
    let names: Vec<String> = entries.filter_map(name).collect();
    assert!(!names.is_empty(), "no module is in {}", folder.display());
    (names, folder)
}

fn extending(modules: &str, body: &str) -> Folder {
    let text = format!("---- MODULE Test ----\nEXTENDS {modules}\n{body}\n====\n");
    Folder::with_files(&[("Test.tla", &text)])
}

fn check(folder: &Folder) -> common::Answer {
    folder.json(&["check", "Test.tla", "--engine", "explicit"])
}

#[test]
fn every_assumption_holds() {
    let (specs, folder) = modules_in("tests/modules");
    for spec in specs {
        let answer = common::json_in(&folder, &["check", &spec, "--engine", "explicit"]);
        answer.assert(&json!({"outcome": "ok"}), &spec);
    }
}

#[test]
fn every_module_is_built_in_and_resolves_alone() {
    for module in modules_in("modules").0 {
        let answer = extending(&module, "").json(&["parse", "Test.tla"]);
        answer.assert(&json!({"outcome": "ok"}), &module);
    }
}

#[test]
fn helpers_and_local_imports_leave_their_names_free() {
    let modules =
        "Apalache, BagsExt, Bitwise, DyadicRationals, Json, Randomization, UndirectedGraphs";
    let names = ["ReduceSet", "Refuse", "Reachable", "Fraction", "Len", "Nat", "Print", "Copies"];
    let body: String = names.iter().map(|name| format!("{name} == TRUE\n")).collect();
    extending(modules, &body).json(&["parse", "Test.tla"]).assert(&json!({"outcome": "ok"}), &body);
}

#[test]
fn apalaches_assignment_gives_a_variable_its_value() {
    let body = "VARIABLE x\nInit == x := 0\nNext == x' := (x + 1) % 3";
    let answer = check(&extending("Integers, Apalache", body));
    answer.assert(&json!({"outcome": "ok", "distinct": 3}), body);
}

/// Apart from the others because TLC, which can check those, fails on these.
#[test]
fn fun_as_seq_reads_no_further_than_the_length_and_the_capacity() {
    let body = "ASSUME FunAsSeq(<<7>>, 1, 3) = <<7>> /\\ FunAsSeq(<<7, 8>>, 2, 1) = <<7>>";
    check(&extending("Apalache", body)).assert(&json!({"outcome": "ok"}), body);
}

#[test]
fn each_evaluation_draws_anew() {
    let body = "Differ(set) == RandomSubset(5, set) # RandomSubset(5, set)
                Once == RandomSubset(5, 1..9000) \\cup {0}
                ASSUME Differ(1..9000) /\\ Differ(SUBSET (1..13)) /\\ Differ([1..6 -> 1..5]) /\\ Once = Once /\\ \\A n \\in Once : n \\in Once";
    check(&extending("Naturals, Randomization", body))
        .assert(&json!({"outcome": "ok", "rests_on": ["random draws"]}), body);
}

#[test]
fn a_bad_argument_is_an_error_at_the_call() {
    let cases = [
        ("SequencesExt", "Max({})", "CHOOSE"),
        ("SequencesExt", "Last(<<>>)", "domain"),
        ("SequencesExt", "FoldLeft(+, 0, {1})", "a sequence"),
        ("SequencesExt", "Interleave(<<1>>, <<>>)", "sequences of one length"),
        ("SequencesExt", "SelectInSubSeq(<<1>>, 1, 2, LAMBDA n : TRUE)", "length 1"),
        ("FiniteSetsExt", "ChooseUnique(1..2, LAMBDA n : TRUE)", "CHOOSE"),
        ("BagsExt", "SumBag(<<0>>)", "positive"),
        ("Combinatorics", "choose(2, 0 - 1)", "natural numbers"),
        ("Bitwise", "1 & TRUE", "integer"),
        ("Bitwise, Integers", "Not(-1)", "a natural number"),
        ("IOUtils", "atoi(\"1_0\")", "digits"),
        ("Randomization", "RandomSetOfSubsets(1, 2, {1})", "cannot draw"),
        ("Json", "JsonDeserialize(\"absent.json\")", "cannot read absent.json"),
        ("Json", "JsonDeserialize(\"null.json\")", "`null`"),
        ("Json, Naturals", "JsonDeserialize(\"half.json\") + 1", "the fraction 0.5"),
        ("Statistics", "ChiSquare(<<1, 1>>, <<1>>, \"0.1\")", "two or more counts"),
        ("SVG", "SVGElemToString(SVGElem(\"a><b\", <<>>, <<>>, \"\"))", "the name of an element"),
        ("IOUtils", "IODeserialize(\"null.json\", FALSE)", "no value in TLC's form"),
        ("TLCExt", "TLCEvalDefinition(\"Absent\")", "the name of a definition"),
        ("Json", "ndJsonDeserialize(\"cut.json\")", "line 2"),
    ];
    for (module, call, says) in cases {
        let folder = extending(module, &format!("ASSUME ({call}) = 0"));
        folder.write("null.json", "[null]");
        folder.write("half.json", "0.5");
        folder.write("cut.json", "1\n[2,");
        check(&folder).assert(&json!({"outcome": "eval-error", "line": 3, "says": says}), call);
    }
}

#[test]
fn csv_files_are_read_as_they_are_saved() {
    let rows = r#"<<[k |-> "é", v |-> ""], [k |-> "\"a,\"\"|\"", v |-> "2"]>>"#;
    for (text, separator) in [
        ("é,\n\"a,\"\"|\",2", ","),
        ("\u{feff}é,\r\n\"a,\"\"|\",2,extra\r\n\r\n", ","),
        ("é|\r\"a,\"\"|\"|2\r", "|"),
        ("é|\n\"a,\"\"|\"|2\n", r"\\|"),
    ] {
        let folder = extending(
            "CSV",
            &format!(
                r#"ASSUME CSVRead(<<"k", "v">>, "{separator}", "t.csv") = {rows}
ASSUME CSVRecords("t.csv") = 2 /\ CSVRecords("absent") = 0 /\ CSVRead(<<"k">>, ",", "absent") = <<>>"#
            ),
        );
        folder.write("t.csv", text);
        check(&folder).assert(&json!({"outcome": "ok"}), text);
        folder.write("t.csv", format!("{}\nshort", text.trim_end()));
        check(&folder)
            .assert(&json!({"outcome": "eval-error", "says": "line 3 has 1 of 2 columns"}), text);
    }
}

#[test]
fn a_csv_file_may_have_blank_lines_and_line_breaks_in_quotes() {
    let body = r#"ASSUME CSVRead(<<"k", "v">>, ",", "t") = <<[k |-> "\"a\nb\"", v |-> "1"], [k |-> "c", v |-> "2"]>>"#;
    let folder = extending("CSV", body);
    folder.write("t", "\"a\r\nb\",1\n\n  \nc,2\n");
    check(&folder).assert(&json!({"outcome": "ok"}), body);
    folder.write("t", "\"a\nb\",1\nc;2\n");
    check(&folder)
        .assert(&json!({"says": "line 3 has 1 of 2 columns, with \",\" between them"}), body);
}

#[test]
fn a_json_file_may_start_with_a_bom() {
    let folder =
        extending("Json", r#"ASSUME JsonDeserialize("t") = 1 /\ ndJsonDeserialize("t") = <<1>>"#);
    folder.write("t", "\u{feff}1\r\n");
    check(&folder).assert(&json!({"outcome": "ok"}), "a BOM");
}

#[test]
fn anything_can_be_asked_whether_it_is_a_bag() {
    let body = r#"VARIABLES n, b
Values == <<{1}, 3, <<"a">>, [a |-> 0], [a |-> 1, b |-> TRUE], <<>>, [a |-> 2], <<1, n>> >>
Init == n \in 1..8 /\ b = Values[n]
Next == UNCHANGED <<n, b>>
Inv == IsABag(b) <=> n > 5
Never == ~IsABag(b)"#;
    for engine in ["explicit", "symbolic"] {
        for (invariant, outcome) in [("Inv", "ok"), ("Never", "safety-violated")] {
            let arguments = ["Test.tla", "--inv", invariant, "--engine", engine, "--length", "1"];
            extending("Naturals, Bags", body)
                .json(&arguments)
                .assert(&json!({"outcome": outcome}), engine);
        }
    }
}

#[test]
fn the_toolbox_has_a_position_in_the_trace_that_it_is_given() {
    let body = "VARIABLE x\nInit == x = 1\nNext == x < 4 /\\ x' = x + 1\nTwo == <<7, 8>>
Inv == _TEPosition = IF x = 1 THEN 1 ELSE 2";
    let folder = extending("Naturals, Toolbox", body);
    for (constants, outcome) in [("", "unsupported"), ("CONSTANT _TETrace <- Two", "ok")] {
        folder.write("Test.cfg", format!("INVARIANT Inv CHECK_DEADLOCK FALSE {constants}"));
        check(&folder).assert(&json!({"outcome": outcome}), constants);
    }
}

#[test]
fn gen_is_left_to_the_symbolic_engine() {
    let answer = check(&extending("Apalache", "VARIABLE x\nInit == x = Gen(2)\nNext == x' = x"));
    answer.assert(&json!({"line": 4, "says": "cannot enumerate the values of `Gen`"}), "Gen");
}

#[test]
fn pictures_keep_text_as_text() {
    let body = r#"ASSUME SVGElemToString(SVGElem("a", [id |-> "'/><b"], <<>>, "</a> & it's &#10004;"))
    = "<a id='&apos;/&gt;&lt;b'>&lt;/a&gt; &amp; it's &#10004;</a>"
ASSUME DotDiGraph([node |-> {"a\"", "b"}, edge |-> {<<"a\"", "b">>}], LAMBDA node : node, LAMBDA edge : <<1>>)
    = "digraph MyGraph {1[label=\"b\"];2[label=\"a\\\"\"];2->1[label=\"<<1>>\"];}"
ASSUME NodesOfDirectedMultiGraph({1, 2, 3}, {<<3, 1>>, <<3, 2>>}, [view_width |-> 100, view_height |-> 40])
    = <<[x |-> 25, y |-> 30], [x |-> 75, y |-> 30], [x |-> 50, y |-> 10]>>"#;
    check(&extending("SVG, GraphViz", body)).assert(&json!({"outcome": "ok"}), body);
}

#[test]
fn large_sets_are_not_listed_to_be_tested_or_drawn_from() {
    let body = "Many == kSubset(30, 1..60)
ASSUME Cardinality(Many) = 118264581564861424 /\\ 1..30 \\in Many /\\ 1..29 \\notin Many /\\ 32..61 \\notin Many
ASSUME \\E set \\in Many : 31 \\in set
ASSUME \\A set \\in {Many, SUBSET (1..99), [1..50 -> 1..50], 1..2^80} : RandomElement(set) \\in set";
    check(&extending("FiniteSetsExt, TLC", body)).assert(&json!({"outcome": "ok"}), body);
}

#[test]
fn both_engines_take_the_subsets_of_a_size_of_a_variable() {
    let body = "VARIABLES s, k
Init == s \\in SUBSET (1..4) /\\ k \\in -1..5
Next == UNCHANGED <<s, k>>
Same == kSubset(k, s) = {t \\in SUBSET s : Cardinality(t) = k}
Few == Cardinality(kSubset(k, s)) < 6";
    for engine in ["explicit", "symbolic"] {
        for (invariant, outcome) in [("Same", "ok"), ("Few", "safety-violated")] {
            let arguments = ["Test.tla", "--inv", invariant, "--engine", engine, "--length", "0"];
            extending("FiniteSetsExt", body)
                .json(&arguments)
                .assert(&json!({"outcome": outcome}), engine);
        }
    }
}

#[test]
fn a_spec_can_ask_about_errors_and_definitions() {
    let body = r#"Three == 3
ASSUME AssertError("", 1 \div 0) /\ AssertError("", Assert(FALSE, "")) /\ ~AssertError("", Three)
ASSUME TLCEvalDefinition("Th" \o "ree") = 3 /\ PickSuccessor(TRUE)
ASSUME [[i \in Nat |-> [j \in Nat |-> i + j]] EXCEPT ![5][3] = @ + 1][5][3] = 9"#;
    let modules = "Naturals, Sequences, TLC, TLCExt";
    check(&extending(modules, body)).assert(&json!({"outcome": "ok"}), body);
    for call in ["PickSuccessor(FALSE)", "AssertError(\"\", TLCSet(\"pause\", TRUE))"] {
        let answer = check(&extending(modules, &format!("ASSUME {call}")));
        answer.assert(&json!({"outcome": "unsupported", "says": "a person"}), call);
    }
}

#[test]
fn shiviz_gives_each_state_of_a_trace_a_host_and_a_clock() {
    let body = r#"VARIABLE n
Init == n = 1
Next == n < 4 /\ n' = n + 1
Seen == <<[pc |-> [p |-> 0, q |-> 0]], [pc |-> [p |-> 0, q |-> 1]], [pc |-> [p |-> 0, q |-> 1]], [pc |-> [p |-> 1, q |-> 1]]>>
Inv == Host = <<"--", "q", "q", "p">>[n] /\ (n = 4 => Clock = "{\"p\":1,\"q\":2}")"#;
    let folder = extending("Naturals, ShiViz", body);
    folder.write("Test.cfg", "INVARIANT Inv CHECK_DEADLOCK FALSE CONSTANT _TETrace <- Seen");
    check(&folder).assert(&json!({"outcome": "ok", "distinct": 4}), body);
}
