//! Files as people really save them give the clean file's answer, or a message that names the cause.

pub mod common;

use common::{Answer, Folder};
use serde_json::json;

const SPEC: &str = "Some prose, before the module.
---- MODULE Test ----
EXTENDS Integers, Shared
CONSTANT Names \\* caf\u{e9}
VARIABLE x
(* na\u{ef}ve *)
Init == x = 0
Next == \\/ /\\ x < 3
           /\\ x' = x + Step
        \\/ x' = 0 /\\ \"a\" \\in Names
Inv ==  x < 3
====
";
const SHARED: &str = "---- MODULE Shared ----\n\\* \u{e9}\nStep == 1\n====\n";
const CONFIG: &str = "\\* caf\u{e9}\nCONSTANT Names = {\"a\"}\nINVARIANT Inv \\* the last line\n";

type Way = fn(&str) -> Vec<u8>;

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

/// Saves one of the three files in some way, and checks the model.
fn check(place: &str, file: &str, way: Way) -> Answer {
    let folder = Folder::with_files(&[]);
    for (name, text) in [("Test.tla", SPEC), ("Shared.tla", SHARED), ("Test.cfg", CONFIG)] {
        let bytes = if name == file { way(text) } else { text.into() };
        assert!(
            name != file || bytes != text.as_bytes() || name == "Shared.tla",
            "{file} is as it was"
        );
        folder.write(&format!("{place}/{name}"), bytes);
    }
    folder.json(&[&format!("{place}/Test.tla")])
}

#[test]
fn harmless_differences_change_nothing() {
    let ways: [Way; 8] = [
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.replace('\n', "\r").into(),
        |text| text.replace("        ", "\t").replace(" = ", "\t= ").into(),
        |text| text.trim_end().into(),
        |text| text.chars().map(|latin1| latin1 as u8).collect(),
        |text| text.replace('\n', " \u{c}\n").into(),
        |text| text.replace("\\*", "\\* \u{a0}\u{201c}quoted\u{201d}").into(),
    ];
    let clean = check(".", "", ways[0]);
    clean.assert(&json!({"violated": "Inv", "trace_states": 4, "diagnostics": []}), "clean");
    for (index, way) in ways.into_iter().enumerate() {
        for file in ["Test.tla", "Shared.tla", "Test.cfg"] {
            let expected = json!({"trace": clean.json["trace"], "diagnostics": []});
            check(".", file, way).assert(&expected, &format!("way {index} of {file}"));
        }
    }
    let expected = json!({"violated": "Inv", "trace_states": 4, "diagnostics": []});
    check("mes sp\u{e9}cs/a b", "", ways[0]).assert(&expected, "an odd folder");
}

#[test]
fn what_cannot_be_read_is_named() {
    let ways: [(Way, &str); 6] = [
        (|text| utf16(&format!("\u{feff}{text}"), u16::to_le_bytes), "UTF-16"),
        (|text| utf16(&format!("\u{feff}{text}"), u16::to_be_bytes), "UTF-16"),
        (|text| utf16(text, u16::to_le_bytes), "UTF-16"),
        (|text| text.replace(" =", "\u{a0}=").into(), "non-breaking space"),
        (|text| text.replace("\"a\"", "\u{201c}a\u{201d}").into(), "quot"),
        (|text| text.replace(" =", " \u{200b}=").into(), "invisible"),
    ];
    for (way, cause) in ways {
        for file in ["Test.tla", "Test.cfg"] {
            let answer = check(".", file, way);
            answer.assert(&json!({"says": cause}), file);
            assert!(answer.outcome().ends_with("-error"), "{answer:?}");
        }
    }
    check(".", "Shared.tla", ways[0].0).assert(&json!({"says": "UTF-16"}), "an import");
}

#[test]
fn a_module_in_a_file_of_another_name_is_pointed_out() {
    let expected = json!({"violated": "Inv", "says": "a file of another name"});
    check(".", "Test.tla", |text| text.replace("MODULE Test", "MODULE Old").into())
        .assert(&expected, "");
    let renamed =
        check(".", "Shared.tla", |text| text.replace("MODULE Shared", "MODULE Old").into());
    renamed.assert(&json!({"outcome": "parse-error", "says": "`Old`"}), "an import");
}

#[test]
fn lines_are_counted_however_they_end() {
    for end in ["\n", "\r\n", "\r"] {
        let text = format!("\u{feff}{}", common::module("Test", "\\* \u{e9}\u{c}\nV == missing"));
        let answer =
            Folder::with_files(&[("Test.tla", &text.replace('\n', end))]).json(&["parse", "Test"]);
        answer.assert(&json!({"line": 4, "says": "`missing`"}), &text);
        assert_eq!(answer.json["diagnostics"][0]["column"], 6);
    }
}
