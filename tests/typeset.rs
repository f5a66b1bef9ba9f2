//! `symcheck typeset`. The ignored tests need `pdflatex` and `pdftotext`.

pub mod common;

use common::{Answer, Folder, symcheck};
use itertools::Itertools;
use serde_json::json;
use std::path::Path;
use std::process::Command;

const SAMPLE: &str = r#"Before the module.
---- MODULE Sample ----
(*************************************************************)
(* A box whose lines were filled to its width is filled anew, *)
(* with maxCount and x \in S as mathematics:                  *)
(*   - a list item that goes on                               *)
(*     in a second line                                       *)
(*                                                            *)
(* `. a   drawing .'                                          *)
(*************************************************************)
CONSTANTS S,        \* a set
          maxCount  \* a bound
(* --fair algorithm Count {
     variable x = 0;
     { up:   while (x < maxCount) { x := x + 1 };  \* one step
       done: skip } } *)
Short    == /\ x \in S
            /\ \/ x' = x ^ 2 (* squared *) + 1
               \/ UNCHANGED <<x>>
Lengthy  == [][Short]_<<x, S>> /\ WF_x(Short)
----
THEOREM Lengthy => TRUE
<1>1. QED BY DEF Lengthy
====
"#;

/// What must stay text, and cannot be taken for an operator of TLA+.
const HOSTILE: &str = r"\input{/etc/passwd} \end{document} }{ 100% $5 a_b & #1 ^^41 </style><script>alert(1)</script>";

fn hostile_module() -> Vec<u8> {
    let string = HOSTILE.replace('\\', r"\\");
    let comments = format!(
        "\\* {HOSTILE}\n\n(* `^{HOSTILE}^' *)\n\n(* `. {HOSTILE} .' *)\n\n\\* naïve ∀ Ж 中 🙂 \u{202e} \0 \x1b"
    );
    let code = format!(
        "A == (* {HOSTILE} *) \"{string} é 中\"\n(* --algorithm B {{ {{ print ` $ ? ; }} }} *)"
    );
    [format!("{HOSTILE}\n---- MODULE Test ----\n{code}\n{comments}").as_bytes(), b"\xff\n====\n"]
        .concat()
}

fn typeset(module: impl AsRef<[u8]>, output: &str, options: &[&str]) -> (Folder, Answer) {
    let folder = Folder::with_files(&[]);
    folder.write("Test.tla", module);
    let answer = folder.json(&[&["typeset", "Test", "-o", output], options].concat());
    (folder, answer)
}

#[track_caller]
fn text(module: impl AsRef<[u8]>, output: &str, options: &[&str]) -> String {
    let (folder, answer) = typeset(module, output, options);
    answer.assert(&json!({"outcome": "ok"}), output);
    std::fs::read_to_string(folder.path().join(output)).expect("it is written, in UTF-8")
}

fn after<'t>(text: &'t str, mark: &str) -> &'t str {
    text.rsplit_once(mark).expect("the mark is there").1
}

#[test]
fn a_module_as_latex() {
    insta::assert_snapshot!(after(&text(SAMPLE, "out.tex", &[]), "\\makeatother\n"));
}

#[test]
fn a_module_as_html() {
    insta::assert_snapshot!(after(&text(SAMPLE, "out.html", &["--shade"]), "<body>\n"));
}

#[test]
fn latex_goes_to_the_standard_output_and_shade_has_two_spellings() {
    let (folder, _) = typeset(SAMPLE, "out.tex", &[]);
    let shaded = text(SAMPLE, "out.tex", &["--shade"]);
    assert_ne!(shaded, text(SAMPLE, "out.tex", &[]));
    assert_eq!(folder.json(&["typeset", "-shade", "Test"]).json["latex"], shaded);
    let output = symcheck(folder.path()).args(["typeset", "Test", "--shade"]).output();
    assert_eq!(output.expect("it runs").stdout, shaded.as_bytes());
}

#[test]
fn a_file_as_people_save_it_looks_the_same() {
    let saved = format!("\u{feff}{}", SAMPLE.replace('\n', "\r\n"))
        .replace("\n            /\\ \\/", "\n\t    /\\ \\/")
        .replace("=> TRUE", "⇒ TRUE");
    assert_eq!(text(saved, "out.html", &[]), text(SAMPLE, "out.html", &[]));
}

#[test]
fn comments_and_strings_stay_text() {
    let html = text(hostile_module(), "out.html", &[]);
    let body = after(&html, "<body>");
    assert_eq!(body.matches("&lt;/style&gt;&lt;script&gt;alert(1)").count(), 6, "{body}");
    assert!(!body.contains("<script") && !body.contains(['\0', '\x1b', '\u{202e}']), "{body}");

    let (folder, answer) = typeset(hostile_module(), "out.tex", &[]);
    answer.assert(&json!({"outcome": "ok", "says": "shown by their codes"}), "LaTeX");
    let latex = std::fs::read_to_string(folder.path().join("out.tex")).expect("it is written");
    let body = after(&latex, r"\makeatother");
    assert!(body.is_ascii() && !body.contains(r"\input") && !body.contains(r"\end{"), "{body}");
    assert!(!body.contains("^^"), "{body}");
}

#[test]
fn a_failure_leaves_the_output_alone() {
    let (folder, answer) = typeset("---- MODULE Test ----\nA == (\n====", "out.tex", &[]);
    answer.assert(&json!({"outcome": "parse-error", "line": 3}), "a syntax error");
    assert!(!folder.path().join("out.tex").exists());

    let (folder, answer) = typeset(SAMPLE, "Test.tla", &[]);
    answer.assert(&json!({"outcome": "usage-error", "says": ".tex, .pdf or .html"}), "the spec");
    folder.write("old.pdf", "old");
    let mut command = symcheck(folder.path());
    let answer =
        Answer::of(command.env("PATH", folder.path()).args(["typeset", "Test", "-o", "old.pdf"]));
    answer.assert(&json!({"outcome": "usage-error", "says": "needs `pdflatex`"}), "no pdflatex");
    assert_eq!(std::fs::read(folder.path().join("old.pdf")).expect("it is there"), b"old");
}

#[track_caller]
fn run(folder: &Path, program: &str, arguments: &[&str]) -> String {
    let output = Command::new(program).args(arguments).current_dir(folder).output();
    let output = output.unwrap_or_else(|error| panic!("this test needs `{program}`: {error}"));
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    assert!(output.status.success(), "{printed}");
    printed
}

#[track_caller]
fn pdf_text(module: impl AsRef<[u8]>, options: &[&str]) -> String {
    let (folder, answer) = typeset(module, "out.pdf", &["--shade"]);
    answer.assert(&json!({"outcome": "ok"}), "a PDF file");
    run(folder.path(), "pdftotext", &[options, &["out.pdf", "-"]].concat())
}

#[test]
#[ignore = "needs pdflatex"]
fn every_example_compiles() {
    let entries = |folder: &Path| std::fs::read_dir(folder).into_iter().flatten().flatten();
    let specs = entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("specs"));
    let files = specs.flat_map(|spec| entries(&spec.path())).map(|file| file.path());
    let modules =
        files.filter(|path| path.extension().is_some_and(|own| own == "tla")).collect_vec();
    assert!(!modules.is_empty());
    for path in modules {
        let name = path.file_stem().expect("it has a name").to_string_lossy();
        assert!(pdf_text(std::fs::read(&path).expect("it is there"), &[]).contains(&*name));
    }
}

#[test]
#[ignore = "needs pdflatex"]
fn bullets_and_definitions_are_aligned_on_the_page() {
    let words = pdf_text(SAMPLE, &["-bbox"]);
    let lefts = |word: &str| {
        let boxes = words.lines().filter(|line| line.ends_with(&format!(">{word}</word>")));
        let left = |line: &str| line.split('"').nth(1).and_then(|x| x.parse::<f32>().ok());
        boxes.filter_map(left).map(|x| x.round() as i32).collect_vec()
    };
    let (ands, ors, defines) = (lefts("∧"), lefts("∨"), lefts("≜"));
    assert!(ands[0] == ands[1] && ors[0] == ors[1] && ors[0] > ands[0], "{words}");
    assert_eq!(defines[0], defines[1]);
}

#[test]
#[ignore = "needs pdflatex"]
fn the_page_shows_hostile_text_as_it_is() {
    let shown: String = pdf_text(hostile_module(), &["-raw"]).split_whitespace().collect();
    let hostile: String = HOSTILE.split_whitespace().collect();
    assert_eq!(shown.matches(&hostile).count(), 5, "{shown}");
    assert!(shown.contains("U+4E2D"), "{shown}");
}

#[test]
#[ignore = "needs pdflatex"]
fn text_of_any_length_compiles() {
    let (word, words) = ("w".repeat(300_000), "some words ".repeat(30_000));
    let (items, far) = ((0..3000).join(", "), " ".repeat(9000));
    let body = format!(
        "\\* {words}\n\\* {word}\nA == \"{word}\" \\* c\nB == <<{items}>>\nC ==\n{far}1 \\* c"
    );
    assert!(pdf_text(common::module("Test", &body), &[]).contains("2999"));
}

#[test]
#[ignore = "needs pdflatex"]
fn a_paper_can_include_it_twice() {
    let (folder, _) = typeset(SAMPLE, "spec.tex", &["--shade"]);
    let paper = r"\documentclass[twocolumn]{article}\usepackage{amssymb,color}\def\Name{Ours}
        \begin{document}\input{spec}\begin{quote}\input{spec}\end{quote}\Name\end{document}";
    folder.write("paper.tex", paper);
    run(folder.path(), "pdflatex", &["-interaction=nonstopmode", "-halt-on-error", "paper"]);
    let shown = run(folder.path(), "pdftotext", &["paper.pdf", "-"]);
    assert!(shown.matches("MODULE").count() == 2 && shown.contains("Ours"), "{shown}");
}
