//! Traces in the Informal Trace Format: what others read of ours, and what we read again.

pub mod common;

use common::{Folder, check};
use serde::Deserialize;
use serde_json::json;
use std::collections::{BTreeMap, BTreeSet};

fn kinds() -> Folder {
    let files = [
        ("Kinds.tla", include_str!("traces/Kinds.tla")),
        ("Kinds.cfg", include_str!("traces/Kinds.cfg")),
    ];
    let folder = Folder::with_files(&files);
    folder
        .json(&["Kinds", "--trace", "t.itf.json"])
        .assert(&json!({"outcome": "deadlock"}), "Kinds");
    folder
}

#[test]
fn the_itf_crate_reads_every_kind_of_value() {
    #[derive(Debug, Deserialize, PartialEq)]
    #[serde(tag = "tag", content = "value")]
    enum Mode {
        Idle(String),
        Busy { job: i64, since: (i64, bool) },
    }
    #[derive(Debug, Deserialize, PartialEq)]
    struct Message {
        to: String,
        paths: BTreeMap<String, i64>,
    }
    #[derive(Debug, Deserialize)]
    struct State {
        mode: Mode,
        names: BTreeMap<i64, String>,
        load: BTreeMap<String, u8>,
        pair: (u8, bool),
        queue: Vec<Message>,
        owners: BTreeMap<String, BTreeSet<String>>,
        big: BTreeSet<i128>,
    }
    let trace = itf::trace_from_str::<State>(&kinds().read("t.itf.json")).expect("a trace");
    let [first, last] = [0, 1].map(|at| &trace.states[at].value);
    assert_eq!(
        (&first.mode, &last.mode),
        (&Mode::Idle("U_OF_UNIT".into()), &Mode::Busy { job: 1, since: (0, false) })
    );
    assert!(first.names.is_empty() && first.owners.is_empty() && first.queue.is_empty());
    assert_eq!((&*last.names[&1], last.load["a"], last.pair), ("one", 1, (1, true)));
    assert_eq!(last.queue, [Message { to: "n1".into(), paths: [("a/b".into(), -1)].into() }]);
    assert!(last.owners["n1"].contains("x") && last.big.contains(&(1 << 70)));
    let types = json!({
        "mode": "Idle(UNIT) | Busy({ job: Int, since: <<Int, Bool>> })",
        "names": "Int -> Str",
        "load": "Str -> Int",
        "pair": "<<Int, Bool>>",
        "queue": "Seq({ to: Str, paths: Str -> Int })",
        "owners": "Str -> Set(Str)",
        "big": "Set(Int)",
    });
    assert_eq!(json!(trace.meta.var_types), types);
}

#[test]
fn a_variable_keeps_one_form() {
    let one = json!({"#bigint": "1"});
    for (declared, [first, second], written, its_type) in [
        (
            "",
            ["<<>>", "[a |-> 1]"],
            json!([{"#map": []}, {"#map": [["a", one]]}]),
            json!("Str -> Int"),
        ),
        (
            "",
            ["<<TRUE>>", "0 :> TRUE"],
            json!([{"#map": [[one, true]]}, {"#map": [[{"#bigint": "0"}, true]]}]),
            json!("Int -> Bool"),
        ),
        ("", ["[a |-> 1]", "[b |-> 1]"], json!([{"a": one}, {"b": one}]), json!(null)),
        ("", ["<<1, \"a\">>", "<<>>"], json!([[one, "a"], []]), json!(null)),
        (
            "",
            ["\"1a\" :> 1", "\"a\" :> 1"],
            json!([{"#map": [["1a", one]]}, {"#map": [["a", one]]}]),
            json!("Str -> Int"),
        ),
        (
            "",
            ["Variant(\"A\", 1)", "Variant(\"B\", TRUE)"],
            json!([{"tag": "A", "value": one}, {"tag": "B", "value": true}]),
            json!("A(Int) | B(Bool)"),
        ),
        (
            "TypeOK == x \\subseteq {1} \\X STRING",
            ["{}", "{<<1, \"\">>}"],
            json!([{"#set": []}, {"#set": [{"#tup": [one, ""]}]}]),
            json!("Set(<<Int, Str>>)"),
        ),
        // A type invariant may be what is violated.
        (
            "TypeOK == x \\in Nat \\X Nat",
            ["<<1, 1>>", "<<1>>"],
            json!([[one, one], [one]]),
            json!("Seq(Int)"),
        ),
    ] {
        let body = format!(
            "INSTANCE Variants\nVARIABLES x, n\n{declared}\nInit == n = 0 /\\ x = ({first})\nNext == n = 0 /\\ n' = 1 /\\ x' = ({second})"
        );
        let answer = check(&body, "", &[]);
        assert_eq!(
            json!(answer.states().iter().map(|state| &state["x"]).collect::<Vec<_>>()),
            written,
            "{body}"
        );
        assert_eq!(answer.json["trace"]["#meta"]["varTypes"]["x"], its_type, "{body}");
    }
}

#[test]
fn a_trace_of_this_release_or_the_first_loads() {
    let folder = kinds();
    folder.write("first.itf.json", include_str!("traces/first.itf.json"));
    let found = folder.json(&["Kinds"]);
    for file in ["t.itf.json", "first.itf.json"] {
        let loaded = folder.json(&["step", "Kinds", "--load", file]);
        assert_eq!(loaded.json["trace"], found.json["trace"], "{file}");
    }
}

#[test]
fn a_record_with_a_tag_and_a_value_stays_a_record() {
    let body = "INSTANCE Variants\nVARIABLE x\nInit == x = [tag |-> \"A\", value |-> 1]\nNext == FALSE /\\ x' = Variant(\"A\", 1)";
    let folder = Folder::with_model(body, "");
    let found = folder.json(&["Test", "--trace", "t.itf.json"]);
    assert_eq!(folder.json(&["step", "Test", "--load", "t.itf.json"]).states(), found.states());
}

/// The writer relies on each form fitting all its values, and the reader on nothing but the text.
#[test]
fn any_values_are_written_and_read_again() {
    fn value(random: &mut fastrand::Rng, depth: u32) -> String {
        let kind = random.usize(..if depth == 0 { 4 } else { 11 });
        let [a, b] =
            [(); 2].map(|()| if depth == 0 { String::new() } else { value(random, depth - 1) });
        match kind {
            0..4 => ["1", "\"s\"", "<<>>", "{}"][kind].into(),
            4 => format!("{{{a}}}"),
            5 => format!("<<{a}>>"),
            6 => format!("<<{a}, {b}>>"),
            7 => format!("[f |-> {a}, g |-> {b}]"),
            8 => format!("[f |-> {a}]"),
            9 => format!("Variant(\"V\", {a})"),
            _ => format!("(({a}) :> ({b}))"),
        }
    }
    for seed in common::seeds(150) {
        let random = &mut fastrand::Rng::with_seed(seed);
        let values = [(); 4].map(|()| value(random, 3)).join(", ");
        let body = format!(
            "INSTANCE Variants\nVARIABLES x, n\nAll == <<{values}>>\nInit == n = 1 /\\ x = All[1]\nNext == n < 4 /\\ n' = n + 1 /\\ x' = All[n']"
        );
        let folder = Folder::with_model(&body, "");
        let found = folder.json(&["Test", "--trace", "t.itf.json"]);
        assert_eq!(found.states().len(), 4, "{body}");
        assert_eq!(
            folder.json(&["step", "Test", "--load", "t.itf.json"]).states(),
            found.states(),
            "{body}"
        );
    }
}
