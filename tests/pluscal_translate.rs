//! `symcheck translate`, and modules whose translation is current, stale or edited.

pub mod common;

use common::{Answer, Folder, module};
use serde_json::json;

const ALGORITHM: &str = "(* --algorithm A { variable x = 0; { a: x := x + 1 } } *)";
const BARE: &str = "\\* BEGIN TRANSLATION\n\\* END TRANSLATION";

struct Spec(Folder);

impl Spec {
    fn new(algorithm: &str, markers: &str) -> Spec {
        Spec(Folder::with_model(&format!("{algorithm}\n{markers}\nInv == x < 2"), ""))
    }

    fn translated(algorithm: &str, markers: &str) -> Spec {
        let spec = Spec::new(algorithm, markers);
        assert_eq!(spec.translate("--write").outcome(), "ok");
        spec
    }

    fn bytes(&self) -> Vec<u8> {
        std::fs::read(self.0.path().join("Test.tla")).expect("it exists")
    }

    fn text(&self) -> String {
        String::from_utf8(self.bytes()).expect("UTF-8")
    }

    fn edit(&self, old: &str, new: &str) {
        assert!(self.text().contains(old), "{old}");
        self.0.write("Test.tla", self.text().replace(old, new));
    }

    fn translate(&self, options: &str) -> Answer {
        let arguments = ["translate", "Test.tla"].into_iter().chain(options.split_whitespace());
        self.0.json(&arguments.collect::<Vec<_>>())
    }

    fn check(&self) -> Answer {
        self.0.json(&["Test.tla", "--inv", "Inv"])
    }

    #[track_caller]
    fn assert_current(&self) {
        let quiet = json!({"outcome": "ok", "diagnostics": []});
        self.check().assert(&quiet, &self.text());
        self.translate("--check").assert(&quiet, &self.text());
    }

    #[track_caller]
    fn assert_out_of_date(&self, outcome: &str, says: &str) {
        let answer = self.check();
        answer.assert(&json!({"outcome": outcome, "says": says}), &self.text());
        assert!(answer.messages().contains("the TLA+ in the file is checked"));
        let answer = self.translate("--check");
        answer.assert(&json!({"outcome": "out-of-date", "says": says}), &self.text());
        assert_eq!(answer.code, 1);
    }
}

#[test]
fn it_prints_the_whole_module_and_leaves_the_file() {
    let spec = Spec(Folder::with_files(&[("Test.tla", include_str!("../specs/once/Once.tla"))]));
    let before = spec.bytes();
    let output =
        common::symcheck(spec.0.path()).args(["translate", "Test"]).output().expect("it starts");
    insta::assert_snapshot!("once", String::from_utf8_lossy(&output.stdout));
    assert_eq!(spec.bytes(), before);
    spec.translate("--check")
        .assert(&json!({"outcome": "out-of-date", "says": "no translation"}), "");
    spec.translate("--write");
    assert_eq!(spec.bytes(), output.stdout);
}

#[test]
fn writing_changes_nothing_outside_the_markers() {
    for end in ["\n", "\r\n", "\r"] {
        let before = format!(
            "\u{feff}\u{1}\n---- MODULE Test ----\n{ALGORITHM}\t\n\\** BEGIN TRANSLATION here\n"
        );
        let saved = |text: &str| -> Vec<u8> {
            text.replace('\n', end)
                .bytes()
                .map(|byte| if byte == 1 { 0xff } else { byte })
                .collect()
        };
        let (before, after) = (saved(&before), saved("  \\* END TRANSLATION \u{1}\n====\nprose"));
        let spec = Spec(Folder::with_files(&[]));
        spec.0.write(
            "Test.tla",
            [before.clone(), saved("<<<<<<< a; \"conflict\n"), after.clone()].concat(),
        );
        assert_eq!(spec.translate("--write").outcome(), "ok");
        let bytes = spec.bytes();
        let between =
            bytes.strip_prefix(&before[..]).and_then(|rest| rest.strip_suffix(&after[..]));
        let between = String::from_utf8_lossy(between.expect("the rest is kept")).replace(end, "¶");
        assert!(
            between.contains("¶VARIABLES pc, x¶") && !between.contains(['\r', '\n']),
            "{between}"
        );
        assert_eq!(spec.translate("--check").outcome(), "ok");
        spec.translate("--write");
        assert_eq!(spec.bytes(), bytes);
    }
}

#[test]
fn a_stale_translation_is_what_is_checked() {
    let fair = ALGORITHM.replace("--", "--fair ");
    for (algorithm, markers) in [(ALGORITHM, ""), (ALGORITHM, BARE), (&fair, "")] {
        let spec = Spec::translated(algorithm, markers);
        spec.assert_current();
        spec.edit("{ a:", "{ \\* A comment, which moves the code.\n a:");
        spec.assert_current();
        spec.edit("x := x + 1", "x := x + 2");
        spec.assert_out_of_date("ok", "is stale");
        spec.translate("--write");
        spec.check().assert(&json!({"outcome": "safety-violated", "diagnostics": []}), markers);
    }
}

#[test]
fn an_edited_translation_is_checked_and_kept() {
    for markers in ["", BARE] {
        let spec = Spec::translated(ALGORITHM, markers);
        spec.edit("Init ==", "\\* A remark.\nInit ==");
        spec.assert_current();
        spec.translate("--write");
        spec.edit("\\* A remark.", "");
        spec.edit("x' = x + 1", "x' = x + 2");
        spec.assert_out_of_date("safety-violated", "edited by hand");
        spec.edit("x := x + 1", "x := 1");
        spec.assert_out_of_date("safety-violated", "the algorithm has changed too");
        let edited = spec.bytes();
        spec.translate("--write").assert(&json!({"outcome": "out-of-date", "says": "--force"}), "");
        assert_eq!(spec.bytes(), edited);
        spec.translate("--write --force");
        spec.assert_current();
    }
}

#[test]
fn a_marker_can_allow_edits() {
    let marker = r#"TRANSLATION (chksum(pcal) = "0" /\ chksum(tla) \in STRING)"#;
    let spec = Spec::translated(ALGORITHM, &BARE.replacen("TRANSLATION", marker, 1));
    spec.edit("x' = x + 1", "x' = x");
    spec.translate("--check").assert(&json!({"outcome": "ok", "says": "edited"}), "");
    assert_eq!(spec.translate("--write").outcome(), "out-of-date");
    spec.edit("x := x + 1", "x := 1");
    spec.assert_out_of_date("ok", "is stale");
}

#[test]
fn other_layouts_of_the_same_translation_are_current() {
    let translation = r#"\* BEGIN TRANSLATION
VARIABLES x, pc
vars == << x, pc >>
Init == x = 0 /\ pc = "a"
a == /\ pc = "a"
     /\ /\ x' = (x + 1)
        /\ TRUE
     /\ pc' = "Done"
Next == a \/ (pc = "Done" /\ UNCHANGED vars)
Spec == Init /\ [][Next]_vars
Termination == <>(pc = "Done")
\* END TRANSLATION"#;
    Spec::new(ALGORITHM, translation).assert_current();
    for (old, new) in
        [("(x + 1)", "(x * 1)"), (r"a \/ (", r"a /\ ("), ("Spec ==", "More == 1 Spec ==")]
    {
        let spec = Spec::new(ALGORITHM, &translation.replace(old, new));
        spec.translate("--check").assert(&json!({"says": "stale, or has been edited"}), new);
    }
    let broken = Spec::new(&ALGORITHM.replace(":=", "="), translation);
    broken.check().assert(&json!({"outcome": "ok", "says": "the algorithm has an error"}), "");
}

#[test]
fn a_file_that_cannot_be_translated_is_not_touched() {
    for (algorithm, markers, says) in [
        (&*ALGORITHM.replace(":=", "="), BARE, "expected `:=`"),
        (ALGORITHM, r"\* BEGIN TRANSLATION", "no `END TRANSLATION`"),
        (
            &format!("\\* BEGIN TRANSLATION\n{ALGORITHM}"),
            r"\* END TRANSLATION",
            "between the markers",
        ),
        (&ALGORITHM.replace("*)", ""), "", "never closed"),
        ("", BARE, "no PlusCal algorithm"),
    ] {
        let spec = Spec::new(algorithm, markers);
        let before = spec.bytes();
        spec.translate("--write").assert(&json!({"outcome": "parse-error", "says": says}), says);
        assert_eq!(spec.bytes(), before);
    }
    let plain = Folder::with_files(&[("Plain.tla", &module("Plain", ""))]);
    assert_eq!(plain.json(&["translate", "--check", "Plain.tla"]).outcome(), "ok");
}

/// Each edit turns our translation into the standard translator's.
#[test]
fn a_fault_of_the_standard_translator_is_named_and_mended() {
    let binder = "(* --algorithm A { variable x = 0;
  macro Draw() { with (k \\in {0, 1}) { x := k } }
  macro Twice(k) { Draw() }
  { a: Twice(1) } } *)";
    let fairness = "(* --algorithm A { variable x = 0;
  macro Go() { call P() } procedure P() { p: return }
  fair process (Q \\in {1}) { q: Go() } } *)";
    let unchecked = "\\* BEGIN TRANSLATION chksum(pcal) \\in STRING /\\ chksum(tla) \\in STRING\n\\* END TRANSLATION";
    for (algorithm, own, standard, says, line) in [
        (binder, "x' = k", "x' = 1", "takes the place of this bound `k`", 4),
        (fairness, " /\\ WF_vars(P(self))", "", "not fair in `P`", 5),
    ] {
        let spec = Spec::translated(algorithm, unchecked);
        spec.assert_current();
        spec.edit(own, standard);
        spec.assert_out_of_date("ok", says);
        spec.translate("--check").assert(&json!({"line": line}), algorithm);
        assert_eq!(spec.translate("--write").outcome(), "ok");
        spec.assert_current();
    }
}
