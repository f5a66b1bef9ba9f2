//! From a configuration and options to a model.

pub mod common;

use serde_json::{Value as Json, json};

const COUNTER: &str = r#"CONSTANT Limit
VARIABLE x
Step(n) == n + 1
Double(n) == 2 * n + 1
Init == x = 0
Next == x' = IF Step(x) > Limit THEN 0 ELSE Step(x)
Spec == Init /\ [][Next]_x /\ WF_x(Next)
Two == x = 2
Small == x < 3
Three == 3
Now == x
Loop == Limit + 1
Rises == x' > x
AlwaysSmall == \A n \in {3} : [](x < n)
AlwaysRises == [][Rises]_x
Returns == []<>(x = 0)
Never == Limit > 100
Vacuous == Spec /\ Never
Forced == Spec /\ []Small
Fixed == Limit = 2
Open == Limit \in 1..3
Impossible == Limit \in {}"#;

#[track_caller]
fn check_with(body: &str, config: &str, options: &str, expected: Json) {
    let arguments: Vec<&str> = options.split_whitespace().chain(["--engine", "explicit"]).collect();
    common::check(body, config, &arguments).assert(&expected, &format!("{config}\n{options}"));
}

#[track_caller]
fn check(config: &str, options: &str, expected: Json) {
    check_with(COUNTER, config, options, expected);
}

fn states(distinct: usize) -> Json {
    json!({"outcome": "ok", "distinct": distinct})
}

fn violates(name: &str, states: usize) -> Json {
    json!({"outcome": "safety-violated", "violated": name, "trace_states": states})
}

#[test]
fn constants_and_replacements() {
    check("CONSTANT Limit = 2", "", states(3));
    check("CONSTANT Limit = -1", "", states(1));
    check("CONSTANT Limit <- Three", "", states(4));
    check("CONSTANTS Limit = 7 Step <- Double", "", states(4));
    check("CONSTANTS Limit <- Three Three = 5", "", states(6));
    check("CONSTANTS Limit = 9 Step(0) = 4 Step(4) = 0", "", states(2));
    check("CONSTANT Limit = 2", "--const Limit=Three+1", states(5));
}

#[test]
fn a_constant_of_the_language_can_replace_a_definition() {
    let body = "CONSTANT Values\nVARIABLE x\nInit == x \\in Values\nCrash == x' = 9
Next == Crash \\/ x' = ~x\nFlip(b) == ~b";
    check_with(body, "CONSTANTS Crash <- FALSE Values <- BOOLEAN", "", states(2));
    let refused = json!({"outcome": "config-error", "says": "arity 1"});
    check_with(body, "CONSTANTS Flip <- TRUE Values <- BOOLEAN", "", refused);
}

#[test]
fn an_expression_from_outside_can_name_the_model_values() {
    let body = "CONSTANTS Nodes, Leader\nVARIABLE x\nc == 7\nInit == x \\in Nodes \\ {Leader}\nNext == x' = x";
    let config = "CONSTANTS Nodes = {a, b, c} Leader = d";
    check_with(body, config, "", states(3));
    check_with(body, config, "--const Leader=b", states(2));
    // The spec's own names come first, and so do bound ones.
    check_with(body, config, "--const Leader=c", states(3));
    check_with(body, config, "--const Nodes={a:a\\in{b,d}}", states(1));
    check_with(body, config, "--const Leader=e", json!({"says": "`e` is not defined"}));
    check_with(&format!("{body}\nOwn == a"), config, "", json!({"says": "`a` is not defined"}));
}

#[test]
fn model_values_equal_only_themselves() {
    let body = r#"CONSTANT S
None == CHOOSE v : v \notin S
ASSUME None \notin S /\ None # 1 /\ None \notin Nat /\ Cardinality(S) = 2
ASSUME ToString(CHOOSE v \in S : TRUE) = "z" "#;
    check_with(body, "CONSTANTS z = z S = {a, z} None = None", "", states(0));
}

#[test]
fn a_built_in_definition_can_be_replaced() {
    let body = "VARIABLE x\nFew == 0..2\nInit == x \\in Nat\nNext == x' = x";
    check_with(body, "CONSTANT Nat <- Few", "", states(3));
}

#[test]
fn a_replacement_can_call_the_original_through_an_instance() {
    let folder = common::Folder::with_files(&[
        ("Base.tla", &common::module("Base", "CONSTANT k\nF(n) == k * n\nG == F(1)")),
        (
            "Test.tla",
            "---- MODULE Test ----\nEXTENDS Base\nI == INSTANCE Base\nNew(n) == I!F(n) + 1\nSeven == 7\n====",
        ),
        ("Test.cfg", "CONSTANTS k = 10 F <- New"),
        ("Whole.cfg", "CONSTANTS k = 10 G <- [Base] Seven"),
    ]);
    let answer = folder.json(&["eval", "<<F(1), G, I!F(1), I!G>>", "Test"]);
    answer.assert(&json!({"text": "<<11, 11, 10, 11>>"}), "F <- New");
    let answer = folder.json(&["eval", "<<G, I!G>>", "Test", "--config", "Whole"]);
    answer.assert(&json!({"text": "<<7, 7>>"}), "G <- [Base] Seven");
}

#[test]
fn a_replacement_stops_at_an_unnamed_instance() {
    let folder = common::Folder::with_files(&[
        ("Base.tla", &common::module("Base", "CONSTANT k\nD == k\nE == <<D, Nat>>")),
        ("Test.tla", &common::module("Test", "INSTANCE Base WITH k <- 1\nFew == {0}")),
        ("Test.cfg", "CONSTANTS D = 5 Nat <- Few"),
    ]);
    folder
        .json(&["eval", "<<D, E>>", "Test"])
        .assert(&json!({"text": "<<5, <<1, {0}>>>>"}), "D = 5");
}

#[test]
fn options_override_the_file() {
    let config = "CONSTANT Limit = 3 SPECIFICATION Spec INVARIANT Small";
    check(config, "", violates("Small", 4));
    check(config, "--init Two", violates("Small", 2));
    check(config, "--inv Two", violates("Two", 1));
    check(config, "--no-config --const Limit=3", states(4));
}

#[test]
fn a_constant_initialiser_covers_every_choice() {
    check("", "--cinit Fixed --inv Small", states(3));
    check("", "--cinit Open", states(2 + 3 + 4));
    check("", "--cinit Open --inv Small", violates("Small", 4));
}

#[test]
fn properties_split_into_their_safety_parts() {
    let check = |options, expected| check("CONSTANT Limit = 3", options, expected);
    check("--property Two", violates("Two", 1));
    check("--property Init", states(4));
    check("--property AlwaysSmall", violates("AlwaysSmall", 4));
    check("--property AlwaysRises", violates("AlwaysRises", 5));
    check("--inv Rises", violates("Rises", 5));
}

#[test]
fn what_is_not_checked_is_never_ok() {
    let unsupported = |says| json!({"outcome": "unsupported", "complete": false, "says": says});
    check("CONSTANT Limit = 3 _PERIODIC Small", "", unsupported("`_PERIODIC`"));
    check("CONSTANT Limit = 3 PROPERTY Returns INVARIANT Small", "", violates("Small", 4));
}

#[test]
fn assumptions() {
    check_with("ASSUME 1 < 2", "", "", states(0));
    check_with("Spec == [][TRUE]_<<>>", "SPECIFICATION Spec", "", states(0));
    check_with("VARIABLE x", "", "", json!({"outcome": "ok", "says": "names no behaviour"}));
    let expected = json!({"outcome": "assumption-violated", "violated": "Odd", "line": 4});
    check_with("CONSTANT N\nASSUME Odd == N % 2 = 1", "CONSTANT N = 2", "", expected);
}

#[test]
fn errors_say_what_to_do() {
    for (config, options, says) in [
        ("", "", "--const 'Limit=...'"),
        ("CONSTANT Limt = 2", "", "write `Limit` for `Limt`"),
        ("CONSTANT Limit = 2 INVARIENT Small", "", "did you mean `INVARIANT`?"),
        ("CONSTANT Limit = 2 INVARIANT Smal", "", "did you mean `Small`?"),
        ("CONSTANT Limit = 2 INVARIANT Returns", "", "goes under `PROPERTY`"),
        ("CONSTANT Limit = 2 INVARIANT Step", "", "takes arguments"),
        ("CONSTANT Limit = 2 INVARIANT x", "", "is a variable"),
        ("CONSTANT Limit = 2 PROPERTY Rises", "", "`[][A]_vars`"),
        ("CONSTANT Limit = 2 SPECIFICATION Spec INIT Init", "", "not both"),
        ("CONSTANT Limit = 2 SPECIFICATION Init", "", "no conjunct of the form"),
        ("CONSTANT Limit = 2 SPECIFICATION Vacuous", "", "always false"),
        ("CONSTANT Limit = 2 SPECIFICATION Forced", "", "`[]P`"),
        ("CONSTANT Limit <- Step", "", "arity"),
        ("CONSTANT Limit <- Now", "", "depends on variables"),
        ("CONSTANT Limit <- Loop", "", "depends on itself"),
        ("", "--const Limit=Limit", "depends on itself"),
        ("", "--const Limit={p1}", "a model value needs a configuration"),
        ("", "--cinit Impossible", "no values of the constants"),
        ("", "--config Missing.cfg", "cannot read"),
    ] {
        check(config, options, json!({"outcome": "config-error", "says": says}));
    }
}
