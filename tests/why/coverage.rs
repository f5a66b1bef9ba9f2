//! `--coverage` and `--profile`.

use super::common::check;
use super::{ENGINES, column, jobs};
use serde_json::json;

#[test]
fn both_engines_find_the_dead_guard_and_the_dead_branch() {
    for engine in ENGINES {
        let answer = jobs().json(&["Jobs", "--no-deadlock", "--coverage", engine]);
        let actions = &answer.json["coverage"];
        assert_eq!(column(actions, "blocked_at"), json!([null, 13, null]));
        assert_eq!(column(&actions[0]["guards"], "passed"), json!([true, true, false, true]));
        assert_eq!(column(&answer.json["diagnostics"], "line"), json!([9, 12]));
    }
}

#[test]
fn values_and_levels_are_counted_on_any_number_of_workers() {
    for workers in ["--workers=1", "--workers=4"] {
        let json = jobs().json(&["Jobs", "--no-deadlock", "--coverage", workers]).json;
        assert_eq!(column(&json["variables"], "values"), json!([9, 4]));
        assert_eq!(column(&json["levels"], "states"), json!([1, 2, 3, 4, 5, 6, 5, 4, 3, 2, 1]));
        // Of the 36 states, 9 have an empty queue.
        assert_eq!(json["coverage"][1]["guards"][0]["states"], 27);
    }
}

#[test]
fn a_limit_leaves_what_was_counted() {
    let body =
        "VARIABLES n, flag\nInit == n = 0 /\\ flag = TRUE\nNext == n' = n + 1 /\\ flag' = ~flag";
    let answer = check(body, "", &["--coverage", "--timeout=2"]);
    answer.assert(&json!({"outcome": "unknown"}), body);
    let values = column(&answer.json["variables"], "values");
    assert!(values[0].as_u64() > Some(2) && values[1] == 2, "{values}");
    assert_eq!(answer.json["coverage"][0]["occurs"], true);
}

#[test]
fn the_profile_starts_with_the_costly_definition() {
    let body = "VARIABLE s\nInit == s = {}\nNext == \\E i \\in 1..9 : s' = s \\cup {i}\n\
                Cheap == 0 \\notin s\n\
                Costly == \\A a, b, c \\in s : Cardinality({d \\in s : d * a < b + c}) # 10\n\
                Inv == Cheap /\\ Costly";
    for engine in ENGINES {
        let answer = check(body, "", &["--inv=Inv", "--profile", "--length=9", engine]);
        answer.assert(&json!({"outcome": "ok"}), body);
        assert_eq!(answer.json["profile"][0]["definition"], "Costly", "{}", answer.json);
    }
}
