//! Values that only the solver can supply: those of `Gen`, and members of infinite sets.

pub mod common;

use serde_json::{Value as Json, json};

fn expect(body: &str, options: &[&str], expected: Json) {
    let body = format!("INSTANCE Apalache\nINSTANCE Variants\n{body}");
    let options = [&["--engine=symbolic", "--length=2"], options].concat();
    common::check(&body, "", &options).assert(&expected, &body);
}

fn ending(outcome: &str, states: usize) -> Json {
    json!({"outcome": outcome, "trace_states": states})
}

#[test]
fn every_value_of_a_type_is_generated_and_no_other() {
    // A type, what holds of all its values, and what holds of some.
    for (of, all, some) in [
        ("Int", "x \\in Int", "x = -1000"),
        ("Bool", "x \\in BOOLEAN", "x"),
        ("Str", "x # \"a_OF_T\"", "x \\notin {\"a\", \"b\"}"),
        ("T", "x # \"a\"", "x = \"a_OF_T\""),
        ("Set(T)", "Cardinality(x) <= 2", "Cardinality(x \\ {\"a_OF_T\"}) = 2"),
        ("Set(Set(Int))", "\\A s \\in x : Cardinality(s) <= 2", "x = {{1, 2}, {3, 4}}"),
        ("Seq(Int)", "Len(x) <= 2", "x = <<5, 5>>"),
        ("Int -> Bool", "Cardinality(DOMAIN x) <= 2", "x = (3 :> TRUE @@ 9 :> FALSE)"),
        ("{ a: Int, b: Seq(Bool) }", "DOMAIN x = {\"a\", \"b\"}", "x.a = 7 /\\ x.b = <<>>"),
        ("<<Int, Str, Bool>>", "Len(x) = 3", "x = <<4, \"s\", TRUE>>"),
        ("A(Int) | B(UNIT)", "VariantTag(x) \\in {\"A\", \"B\"}", "x = Variant(\"B\", UNIT)"),
        ("Set($pair)", "\\A p \\in x : Len(p) = 2", "<<1, 2>> \\in x"),
    ] {
        let body = format!(
            "(* @typeAlias: pair = <<Int, // first\n Int>>; *)\nVARIABLE\n\\* @type: {of};\nx\n\
             Init == x = Gen(2)\nNext == x' = Gen(2)\nAll == {all}\nNone == ~({some})"
        );
        expect(&body, &["--inv=All"], ending("ok", 0));
        expect(&body, &["--inv=None"], ending("safety-violated", 1));
    }
}

#[test]
fn a_definition_gives_a_new_value_at_each_use() {
    let definitions = "VARIABLE x\n\\* @type: Int;\nAny1 == Gen(1)\n\\* @type: (Int) => Set(Int);\nSome(n) == Gen(n)";
    for (next, states) in [
        ("x' = Append(x, Any1)", 3),
        ("x' = <<Any1, Any1>>", 2),
        ("x' = [i \\in 1..2 |-> Cardinality(Some(2))]", 2),
        ("LET \\* @type: Int;\n v == Gen(1) IN v > 0 /\\ x' = Append(x, v)", 3),
    ] {
        let body = format!("{definitions}\nInit == x = <<>>\nNext == {next}\nInv == x # <<2, 1>>");
        expect(&body, &["--inv=Inv"], ending("safety-violated", states));
    }
}

#[test]
fn a_constant_can_be_generated() {
    let body = "CONSTANT\n(* @type: Set(Int); *)\nS\nVARIABLE x\nC == S = Gen(3)\nInit == x \\in S\n\
                Next == x' \\in S /\\ x' > x\nInv == x \\in S";
    expect(body, &["--cinit=C", "--inv=Inv", "--no-deadlock"], ending("ok", 0));
    expect(body, &["--cinit=C"], ending("deadlock", 1));
}

#[test]
fn a_missing_or_bad_type_is_unsupported() {
    for (comment, says) in [
        ("", "`Gen` without a type"),
        ("@type: Set(a);", "`a` is no type"),
        ("@type: Set(Int;", "expected `)`"),
        ("@type: $gone;", "no `@typeAlias`"),
        ("@typeAlias: t = Set($t); @type: $t;", "refers to itself"),
    ] {
        let body = format!("VARIABLE (* {comment} *) x\nInit == x = Gen(1)\nNext == x' = x");
        expect(&body, &[], json!({"outcome": "unsupported", "says": says}));
    }
}

#[test]
fn faults_behind_an_infinite_set_are_replayed() {
    for (init, next, expected) in [
        ("x \\in Int /\\ 1 \\div (x - 700) < 5", "x' = x", ending("eval-error", 0)),
        ("x = 0", "x' \\in Nat /\\ 1 \\div (x' - 700) < 5", ending("eval-error", 1)),
        (
            "x = 0",
            "x' \\in 1..1000000000 /\\ Assert(x' # 999999999, 0)",
            ending("assertion-failed", 1),
        ),
        (
            "x = {}",
            "x' \\subseteq 1..60 /\\ Assert(60 \\notin x', 0)",
            ending("assertion-failed", 1),
        ),
        ("x = 1", "x' \\in Nat /\\ x' < x", ending("deadlock", 2)),
    ] {
        expect(&format!("VARIABLE x\nInit == {init}\nNext == {next}"), &[], expected);
    }
}
