//! What `--report` writes. `tests/browser` walks such pages in a browser.

pub mod common;

use common::Folder;

const SPEC: &str = r#"VARIABLES x, note
Init == x = 0 /\ note = "</script><img src=x>"
Next == x' = (x + 1) % 3 /\ UNCHANGED note
Low == x < 2
Typed == x \in 0..3
Within == x < 5"#;

fn report(config: &str, arguments: &[&str]) -> String {
    let folder = Folder::with_model(SPEC, config);
    folder.json(&[arguments, &["Test", "--report", "r.html"]].concat());
    std::fs::read_to_string(folder.path().join("r.html")).unwrap()
}

fn section<'p>(page: &'p str, id: &str) -> &'p str {
    page.split_once(&format!("id=\"{id}\"")).unwrap().1.split_once("</section>").unwrap().0
}

#[test]
fn a_report_says_what_was_and_was_not_checked() {
    let page = report("INVARIANT Typed CONSTRAINT Within CHECK_DEADLOCK FALSE", &["--length", "4"]);
    assert!(section(&page, "checked").contains("the invariant Typed"));
    for part in ["more than 4 steps", "deadlock", "liveness", "the constraint Within"] {
        assert!(section(&page, "unchecked").contains(part), "{part}");
    }
    assert!(!section(&report("", &[]), "unchecked").contains("deadlock"));
}

#[test]
fn every_kind_of_answer_has_a_page_in_which_strings_stay_text() {
    for (arguments, outcome, states) in [
        (&["--inv", "Low"][..], "safety-violated", 3),
        (&["simulate", "--inv", "Low"], "safety-violated", 3),
        (&["--inv", "Missing"], "config-error", 0),
    ] {
        let page = report("", arguments);
        assert!(page.contains(&format!("<strong>{outcome}</strong>")), "{page}");
        assert_eq!(page.matches("<section class=\"state\"").count(), states);
        assert_eq!((page.matches("</script>").count(), page.matches("<img").count()), (1, 0));
    }
}
