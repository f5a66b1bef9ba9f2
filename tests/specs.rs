//! Every example in `specs/` gives the answer that `specs/expected.json` records from TLC.

pub mod common;

use serde_json::Value as Json;
use std::path::{Path, PathBuf};

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("specs")
}

fn check(spec: &str, options: &[&str]) -> common::Answer {
    common::json_in(&folder(), &spec.split(' ').chain(options.iter().copied()).collect::<Vec<_>>())
}

/// Each spec's path with any options, and what is expected of it.
fn examples() -> Vec<(String, Json)> {
    let text = std::fs::read_to_string(folder().join("expected.json")).expect("it is checked in");
    let entries: Vec<serde_json::Map<_, _>> = serde_json::from_str(&text).expect("a list");
    let example = |mut entry: serde_json::Map<String, Json>| {
        let spec = entry.remove("spec").expect("each entry names its spec");
        (spec.as_str().expect("a path").to_owned(), entry.into())
    };
    entries.into_iter().map(example).collect()
}

#[test]
fn the_explicit_engine_agrees_with_tlc() {
    for (spec, expected) in examples() {
        for workers in ["1", "2", "8"] {
            let answer = check(&spec, &["--engine", "explicit", "--workers", workers]);
            answer.assert(&expected, &spec);
            let is_cut = answer.json["rests_on"].to_string().contains("CONSTRAINT");
            assert_eq!(answer.json["complete"], answer.outcome() == "ok" && !is_cut, "{spec}");
        }
    }
}

#[test]
fn the_symbolic_engine_finds_each_bug_at_its_depth_and_no_sooner() {
    for (spec, mut expected) in examples() {
        let run =
            |length: u64| check(&spec, &["--engine", "symbolic", "--length", &length.to_string()]);
        if expected["outcome"] == "liveness-violated" {
            run(8).assert(&expected, &spec);
            continue;
        }
        let safe_length = match expected["trace_states"].as_u64() {
            Some(states) => {
                expected["engine"] = "symbolic".into();
                run(states + 1).assert(&expected, &spec);
                states - 2
            }
            None => 8,
        };
        run(safe_length).assert(&serde_json::json!({"outcome": "ok", "complete": false}), &spec);
    }
}
