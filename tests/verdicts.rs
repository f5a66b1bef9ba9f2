//! An `ok` means what it says: it is about the spec as loaded, and names all that it rests on.

pub mod common;

use common::{Answer, Folder, check};
use serde_json::{Value as Json, json};

const ENGINES: [&[&str]; 2] = [&["--engine=explicit"], &["--engine=symbolic", "--length=6"]];
const COUNTER: &str =
    "VARIABLE n\nInit == n = 0\nNext == n' = (n + 1) % 4\nLow == n < 3\nTyped == n \\in 0..3\n";

fn command(name: &str, body: &str, config: &str, options: &[&str]) -> Answer {
    Folder::with_model(body, config).json(&[&[name, "Test.tla"], options].concat())
}

/// `Test.tla` extends `imports` alone.
fn importing(imports: &str, body: &str, config: &str) -> Folder {
    let module = format!("---- MODULE Test ----\nEXTENDS {imports}\n{body}\n====\n");
    Folder::with_files(&[("Test.tla", &module), ("Test.cfg", config)])
}

fn in_both_engines(folder: &Folder, expected: &Json) {
    for engine in ENGINES {
        folder.json(&[&["Test.tla"], engine].concat()).assert(expected, engine[0]);
    }
}

fn violated(states: usize) -> Json {
    json!({"outcome": "safety-violated", "trace_states": states})
}

#[test]
fn an_ok_names_each_bound_and_reduction() {
    let body = format!("{COUNTER}Any4 == n < 9\nSlow == n' # 3\nSeen == n\nCycles == [][n' # n]_n");
    let run = |config, options: &[&str], rests_on: Json, complete: bool| {
        let answer = check(&body, config, options);
        answer
            .assert(&json!({"outcome": "ok", "rests_on": rests_on, "complete": complete}), config);
        let names = rests_on.as_array().into_iter().flatten().filter_map(Json::as_str);
        let summary = answer.json["summary"].as_str().expect("a summary");
        assert!(
            names.filter(|name| !name.starts_with("--")).all(|name| summary.contains(name)),
            "{summary}"
        );
    };
    run("INVARIANT Typed", &[], json!([]), true);
    run("CONSTRAINTS Any4 Low", &[], json!(["CONSTRAINT Low"]), false);
    run("CONSTRAINTS Any4 Low", &["--interpret"], json!(["CONSTRAINT Low"]), false);
    run("CONSTRAINT Any4", &[], json!([]), true);
    run("CONSTRAINT Any4 ACTION_CONSTRAINT Slow", &[], json!(["ACTION_CONSTRAINT Slow"]), false);
    run("VIEW Seen", &[], json!(["VIEW Seen"]), true);
    run("VIEW Seen", &["--sound-reductions"], json!([]), true);
    run("VIEW Seen", &["--length=2"], json!(["--length 2"]), false);
    run("", &["--engine=symbolic"], json!(["--length 10"]), false);
    check(&body, "INVARIANT Low PROPERTY Cycles", &["--inv=Typed"])
        .assert(&json!({"checked": ["Typed", "Cycles"], "unchecked": ["Low"]}), &body);
}

#[test]
fn a_symmetry_that_is_not_shown_to_be_real_names_the_place() {
    let body = "CONSTANT Nodes\nVARIABLE at\nInit == at \\in Nodes\nNext == at' \\in Nodes\nAlike == Permutations(Nodes)
Typed == at \\in Nodes\nAway == at # CHOOSE node \\in Nodes : node # CHOOSE other \\in Nodes : TRUE";
    let run = |invariant, options: &[&str]| {
        check(
            body,
            &format!("CONSTANT Nodes = {{a, b, c}} SYMMETRY Alike INVARIANT {invariant}"),
            options,
        )
    };
    run("Typed", &["--sound-reductions"])
        .assert(&json!({"rests_on": ["SYMMETRY Alike"], "diagnostics": [], "distinct": 1}), body);
    let trusted = run("Away", &[]);
    trusted
        .assert(&json!({"outcome": "ok", "complete": true, "line": 9, "says": "on trust"}), body);
    assert!(trusted.json["summary"].to_string().contains("Test.tla:9:"), "{}", trusted.json);
    run("Away", &["--sound-reductions"]).assert(&violated(1), body);
}

#[test]
fn a_length_of_ours_is_raised_and_then_gives_unknown() {
    let body = |most| {
        format!(
            "VARIABLES seed, n\nInit == seed \\in Nat /\\ n = 0\nNext == n' = n + 1 /\\ UNCHANGED seed\nInv == n # {most}"
        )
    };
    check(&body(33), "INVARIANT Inv", &[]).assert(&violated(34), "raised");
    let expected = json!({"outcome": "unknown", "complete": false, "cleared": 640, "rests_on": ["--length 640"]});
    check(&body(-1), "INVARIANT Inv", &[]).assert(&expected, "not finished");
    check(COUNTER, "INVARIANT Typed", &["--dump-smt=out.smt2"])
        .assert(&json!({"outcome": "unknown"}), "dumped");
}

#[test]
fn a_lasso_closes_within_the_length_in_both_engines() {
    // The nearest loop is the long one.
    let body = "VARIABLE n\nNext == n' = (IF n < 20 THEN (n + 1) % 20 ELSE 20 + ((n - 19) % 3)) \\/ (n = 2 /\\ n' = 20)
Spec == n = 0 /\\ [][Next]_n /\\ WF_n(Next)\nRests == <>[][FALSE]_n";
    for engine in ["--engine=explicit", "--engine=symbolic"] {
        let run = |length| check(body, "PROPERTY Rests", &[engine, length]);
        run("--length=6")
            .assert(&json!({"outcome": "liveness-violated", "trace_states": 6}), engine);
        run("--length=5").assert(
            &json!({"outcome": "ok", "complete": false, "says": "no behaviour is fair"}),
            engine,
        );
    }
}

#[test]
fn a_spec_without_a_fair_behaviour_is_flagged() {
    let body = format!(
        "{COUNTER}Live == <>(n = 2)\nSpec == Init /\\ [][Next]_n /\\ WF_n(Next)\nStuck == Spec /\\ WF_n(n' = 7)"
    );
    in_both_engines(
        &Folder::with_model(&body, "PROPERTY Live"),
        &json!({"outcome": "ok", "diagnostics": []}),
    );
    let unfair = Folder::with_model(&body, "SPECIFICATION Stuck PROPERTY Live");
    in_both_engines(&unfair, &json!({"outcome": "ok", "says": "no behaviour is fair"}));
}

#[test]
fn the_entrants_of_a_race_give_one_outcome() {
    let body = "VARIABLE n\nInit == n \\in 1..3\nNext == n # 1 /\\ n' = 6 \\div (3 - n)\nInv == 6 \\div (n - 1) > 3";
    for (config, outcome) in [("", "eval-error"), ("INVARIANT Inv", "safety-violated")] {
        for workers in ["--workers=1", "--workers=2", "--workers=2", "--workers=4"] {
            check(body, config, &["--length=4", workers, "--without=delays"])
                .assert(&json!({"outcome": outcome}), config);
        }
    }
}

#[test]
fn levels_and_registers_are_those_of_the_explicit_search() {
    let body = format!(
        "{COUNTER}Early == TLCGet(\"level\") < 6\nVery == TLCGet(\"level\") < 3\nAll == TLCGet(\"distinct\") = 4"
    );
    for (config, outcome) in [
        ("INVARIANT Early", "ok"),
        ("INVARIANT Very", "safety-violated"),
        ("POSTCONDITION All", "ok"),
    ] {
        check(&body, config, &["--length=9"])
            .assert(&json!({"outcome": outcome, "engine": "explicit"}), config);
    }
    let body = "VARIABLE n\nInit == n = 0\nNext == n' = IF TLCGet(\"level\") = 18 THEN 1 ELSE (n + 2) % 40\nInv == n # 1";
    check(body, "INVARIANT Inv", &["--length=20", "--workers=1"]).assert(&violated(19), body);
}

#[test]
fn a_formula_beyond_the_memory_is_unknown_with_the_steps_cleared() {
    let body = "VARIABLES s, n\nInit == s = {} /\\ n = 0\nNext == n' = n + 1 /\\ IF n < 2 THEN s' = s ELSE s' \\in SUBSET (1..900)
Inv == \\A a, b \\in s : a + b \\notin s \\/ a + b + 1 \\notin s";
    let expected = json!({"outcome": "unknown", "cleared": 2, "says": "too large"});
    check(body, "INVARIANT Inv", &["--engine=symbolic", "--max-memory=300MB"])
        .assert(&expected, body);
}

#[test]
fn a_proof_leaves_nothing_out_in_silence() {
    let body = format!(
        "{COUNTER}Rises == [][n' > n]_n\nLive == <>(n = 9)\nMixed == []Typed /\\ Live\nPost == FALSE"
    );
    command("induct", &body, "INVARIANT Typed PROPERTY Rises", &[])
        .assert(&json!({"outcome": "not-inductive", "violated": "Rises"}), &body);
    for name in ["induct", "prove"] {
        let expected = json!({"outcome": "ok", "checked": ["Typed"], "unchecked": ["Mixed"], "says": "not proved"});
        command(name, &body, "INVARIANT Typed PROPERTY Mixed", &[]).assert(&expected, name);
    }
    for config in ["PROPERTY Live", "POSTCONDITION Post", "CHECK_DEADLOCK FALSE"] {
        command("prove", &body, config, &[]).assert(&json!({"outcome": "unsupported"}), config);
    }
}

#[test]
fn a_proof_flags_an_action_that_is_never_taken() {
    let body = "VARIABLE n\nInit == n = 0\nStep == n < 60 /\\ n' = (n + 2) % 60\nNever == n > 99 /\\ n' = 0\nOdd == n = 1 /\\ n' = 0
Next == Step \\/ Never \\/ Odd\nTyped == n \\in 0..59";
    for name in ["induct", "prove"] {
        let answer = command(name, body, "INVARIANT Typed", &[]);
        answer.assert(&json!({"outcome": "ok"}), name);
        let said = answer.messages();
        assert!(
            said.contains("`Never` is never taken\n")
                && said.contains("`Odd` is never taken")
                && !said.contains("Step"),
            "{said}"
        );
    }
}

#[test]
fn a_proof_sees_what_is_local_and_keeps_the_order_of_strings() {
    let body = "VARIABLES n, name\nLOCAL Step == 1\nName(i) == \"s\" \\o ToString(i)\nFirst == CHOOSE one \\in {Name(1), Name(2)} : TRUE
Init == n = 0 /\\ name = Name(2)\nNext == name' = name /\\ n' = IF name = First THEN n + 1 ELSE n + Step\nInv == n < 9";
    command("prove", body, "CONSTANT Step = 0 INVARIANT Inv", &[])
        .assert(&json!({"outcome": "ok", "complete": true}), body);
}

/// A second read of a pipe would wait for ever.
#[cfg(unix)]
#[test]
fn a_proof_reads_each_file_once() {
    let folder = importing(
        "Integers, Json",
        "VARIABLE n\nInit == n = 0\nNext == n' = (n + 1) % JsonDeserialize(\"size.json\")\nInv == n < 4",
        "INVARIANT Inv",
    );
    let spec = std::fs::read(folder.path().join("Test.tla")).expect("it was written");
    std::fs::remove_file(folder.path().join("Test.tla")).expect("it is there");
    for (name, content) in [("Test.tla", spec), ("size.json", b"4".into())] {
        let path = folder.path().join(name);
        assert!(
            std::process::Command::new("mkfifo").arg(&path).status().expect("it starts").success()
        );
        std::thread::spawn(move || std::fs::write(path, content));
    }
    folder.json(&["prove", "Test.tla", "--timeout=30"]).assert(&json!({"outcome": "ok"}), "pipes");
}

#[test]
fn the_reals_are_not_the_integers() {
    let folder = importing(
        "Reals",
        "VARIABLE r\nInit == r = 1\nNext == r' \\in Real\nStay == r' = r\nWhole == r \\in Int\nAny == r \\in Real",
        "INVARIANT Whole",
    );
    folder
        .json(&["Test.tla", "--engine=symbolic"])
        .assert(&json!({"outcome": "unsupported"}), "a member");
    folder.json(&["induct", "Test.tla"]).assert(&json!({"outcome": "unsupported"}), "induct");
    folder
        .json(&["Test.tla", "--engine=symbolic", "--next=Stay", "--inv=Any"])
        .assert(&json!({"outcome": "ok"}), "a test");
}

#[test]
fn each_box_under_a_quantifier_may_stutter_by_itself() {
    let body = "VARIABLE on\nLamps == {\"red\", \"green\"}\nLight(lamp) == on' \\in SUBSET Lamps /\\ lamp \\in on' \\ on
Spec == on = {} /\\ \\A lamp \\in Lamps : [][Light(lamp)]_(lamp \\in on)\nTogether == Cardinality(on) # 1";
    in_both_engines(&Folder::with_model(body, "INVARIANT Together"), &violated(2));
}

#[test]
fn open_constants_are_part_of_every_view_and_must_meet_the_assumptions() {
    let body = "CONSTANT Size\nASSUME Roomy == Size > 1\nVARIABLE n\nInit == n = 0\nNext == n' = (n + 1) % Size\nSeen == n\nLow == n < 3
Some == Size \\in 1..4\nNone == Size \\in 0..1\nNegative == Size \\in Int /\\ Size < 0";
    check(body, "VIEW Seen INVARIANT Low", &["--cinit=Some"]).assert(&violated(4), body);
    for (name, initialiser) in
        [("check", "None"), ("check", "Negative"), ("simulate", "None"), ("prove", "Negative")]
    {
        let expected = json!({"outcome": "assumption-violated", "violated": "Roomy"});
        command(name, body, "INVARIANT Low", &["--cinit", initialiser]).assert(&expected, name);
    }
}

#[test]
fn guess_takes_every_element() {
    let body = "VARIABLES a, b\nInit == a = 0 /\\ b = {1, 2, 3}\nPick(i) == LET one == Guess(b) IN a' = a + one /\\ b' = b \\ {one}
Next == b # {} /\\ Pick(0)\nWide == \\E i \\in 1..40 : b # {} /\\ Pick(i)\nNot5 == a # 5\nSum == b = {} => a = 6\nMember == b = {} \\/ Guess(b) < 3";
    let folder =
        |config| importing("Integers, Apalache", body, &format!("CHECK_DEADLOCK FALSE {config}"));
    in_both_engines(&folder("INVARIANT Not5"), &violated(3));
    in_both_engines(&folder("INVARIANT Member"), &violated(1));
    in_both_engines(&folder("INVARIANT Sum NEXT Wide INIT Init"), &json!({"outcome": "ok"}));
    folder("INVARIANT Not5").json(&["prove", "Test.tla"]).assert(&violated(3), "prove");
}

#[test]
fn gen_ranges_over_model_values() {
    for sort in ["Str", "NODE"] {
        let body = format!(
            "CONSTANT Nodes\nVARIABLE\n\\* @type: {sort};\nat\nInit == at = Gen(1)\nNext == at' = at\nAway == at \\notin Nodes"
        );
        importing("Apalache", &body, "CONSTANT Nodes = {n1} INVARIANT Away")
            .json(&["Test.tla", "--length=1"])
            .assert(&violated(1), sort);
    }
}

#[test]
fn a_copy_of_a_module_keeps_the_operators_that_are_built_in() {
    let body = "ASSUME FoldSeq(LAMBDA item, all : Append(all, item), <<>>, <<4, 5>>) = <<4, 5>>\nASSUME Reverse(<<1>>) = \"own\" /\\ Contains(1) = 1";
    let folder = importing("Sequences, SequencesExt", body, "");
    folder.write("SequencesExt.tla", "---- MODULE SequencesExt ----\nFoldSeq(Op(_, _), base, s) == base\nReverse(s) == \"own\"\nContains(s) == s\n====");
    folder.write("Reductions.tla", "---- MODULE Reductions ----\n====");
    folder.write("Functions.tla", "---- MODULE Functions ----\n====");
    folder.json(&["Test.tla"]).assert(&json!({"outcome": "ok"}), body);
}

#[test]
fn a_random_draw_is_made_anew_and_proves_nothing() {
    let body = "VARIABLE n\nInit == n = 0\nNext == n' \\in RandomSubset(1, 1..9)\nNot6 == n # 6\nTyped == n \\in 0..9";
    let folder = importing("Integers, Randomization", body, "INVARIANT Typed");
    folder
        .json(&["simulate", "Test.tla", "--inv=Not6", "--seed=3"])
        .assert(&json!({"outcome": "safety-violated"}), body);
    folder
        .json(&["Test.tla"])
        .assert(&json!({"outcome": "ok", "complete": false, "rests_on": ["random draws"]}), body);
    folder.json(&["induct", "Test.tla"]).assert(&json!({"outcome": "ok", "complete": false}), body);
    folder.json(&["prove", "Test.tla"]).assert(&json!({"outcome": "unsupported"}), body);
}

#[test]
fn a_composition_binds_its_middle_state_before_the_mapping() {
    let folder = importing(
        "Integers",
        "VARIABLE n\nInit == n = 0\nNext == n' = 2\nPair == INSTANCE Pair WITH p <- n, q <- n\nNoDetour == Pair!NoDetour",
        "PROPERTY NoDetour",
    );
    folder.write("Pair.tla", "---- MODULE Pair ----\nEXTENDS Integers\nVARIABLES p, q\nPart == p' = p + 3 /\\ q' = q + 1\nMeet == p' = p - q /\\ q' = p - q\nNoDetour == [][~(Part \\cdot Meet)]_p\n====");
    in_both_engines(&folder, &violated(2));
}

#[test]
fn a_set_too_large_to_list_is_not_built() {
    let body = "ASSUME Cardinality({0..2^22, {0} \\cup 1..2^22}) = 2";
    check(body, "", &[]).assert(&json!({"outcome": "eval-error", "beyond_limits": true}), body);
}

#[test]
fn no_operator_reads_the_text_of_a_string_that_stands_for_many() {
    for reading in ["TLCFP(s) # 5", "ToJson(<<s>>) # \"\"", "atoi(s) # 5"] {
        let body = format!("VARIABLE s\nInit == s \\in STRING\nNext == s' = s\nInv == {reading}");
        let answer = importing("TLCExt, Json, IOUtils", &body, "INVARIANT Inv")
            .json(&["Test.tla", "--engine=symbolic"]);
        answer.assert(&json!({"outcome": "unsupported"}), reading);
    }
}

#[test]
fn a_configuration_that_is_meant_for_the_spec_is_not_passed_over() {
    let module = common::module("Test", COUNTER);
    let with_section = |name| {
        Folder::with_files(&[(
            "Test.tla",
            &format!("{module}---- CONFIG {name} ----\r\nINVARIANT Low\r\n====\r\n"),
        )])
    };
    with_section("Test").json(&["Test"]).assert(&violated(4), "found");
    with_section("Test").json(&["Test", "--config=Test.tla"]).assert(&violated(4), "named");
    with_section("Test")
        .json(&["Test", "--no-config"])
        .assert(&json!({"outcome": "ok"}), "declined");
    with_section("Tset")
        .json(&["Test"])
        .assert(&json!({"outcome": "config-error", "line": 10}), "misnamed");
    Folder::with_model(COUNTER, "")
        .json(&["Test", "--config=Test.tla"])
        .assert(&json!({"outcome": "config-error"}), "absent");
    for (name, outcome) in [
        ("Test.cfg.txt", "config-error"),
        ("Test.tla.cfg", "config-error"),
        ("Test.cfg.bak", "ok"),
        ("Test2.cfg", "ok"),
    ] {
        let folder = Folder::with_files(&[("Test.tla", &module), (name, "INVARIANT Low")]);
        folder.json(&["Test"]).assert(&json!({"outcome": outcome}), name);
    }
    // A file system that ignores case finds it.
    let answer =
        Folder::with_files(&[("Test.tla", &module), ("test.CFG", "INVARIANT Low")]).json(&["Test"]);
    assert!(
        answer.outcome() == "safety-violated" || answer.messages().contains("test.CFG"),
        "{}",
        answer.json
    );
}

#[test]
fn a_box_for_each_member_of_an_open_constant_is_safety() {
    let body = format!(
        "CONSTANT S\n{COUNTER}Some == S \\in {{{{2}}, {{3}}}}\nAvoids == \\A i \\in S : [](n # i)"
    );
    for engine in ENGINES {
        check(&body, "PROPERTY Avoids", &[&["--cinit=Some"], engine].concat())
            .assert(&violated(3), &body);
    }
}
