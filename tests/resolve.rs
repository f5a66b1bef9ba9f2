//! Modules, instances and names, seen through the values that they give to expressions.

pub mod common;

use common::Folder;
use serde_json::{Value as Json, json};

/// Writes modules, given as names and bodies, and evaluates `expression` in the last of them.
#[track_caller]
fn check(modules: &[(&str, &str)], expression: &str, expected: Json) {
    let folder = Folder::with_files(&[]);
    for (name, body) in modules {
        folder.write(&format!("{name}.tla"), format!("---- MODULE {name} ----\n{body}\n====\n"));
    }
    let (root, body) = modules.last().expect("there is a root module");
    folder.json(&["eval", expression, root]).assert(&expected, body);
}

fn value(text: &str) -> Json {
    json!({"text": text})
}

fn error(line: usize, says: &str) -> Json {
    json!({"outcome": "parse-error", "line": line, "says": says})
}

const SCALE: (&str, &str) =
    ("Scale", "EXTENDS Naturals\nCONSTANT k\nLOCAL Hidden == 0\nTimes(n) == k * n + Hidden");

#[test]
fn every_form_of_instance() {
    for (body, text) in [
        ("INSTANCE Scale WITH k <- 2\nV == Times(3)", "6"),
        ("k == 4\nINSTANCE Scale\nV == Times(3)", "12"),
        (
            "A == INSTANCE Scale WITH k <- 2\nB == INSTANCE Scale WITH k <- 5\nV == A!Times(B!Times(1))",
            "10",
        ),
        ("I(k) == INSTANCE Scale\nV == I(2)!Times(I(3)!Times(1))", "6"),
        ("V == {LET I == INSTANCE Scale WITH k <- j IN I!Times(10) : j \\in {1, 2}}", "{10, 20}"),
        ("I(j) == INSTANCE Scale WITH k <- j\nAt(F(_, _)) == F(7, 2)\nV == At(I!Times)", "14"),
    ] {
        check(&[SCALE, ("Root", body)], "V", value(text));
    }
    let middle = ("Middle", "EXTENDS Naturals\nCONSTANT m\nS(j) == INSTANCE Scale WITH k <- m + j");
    check(
        &[SCALE, middle, ("Root", "M(m) == INSTANCE Middle")],
        "M(10)!S(1)!Times(2)",
        value("22"),
    );
}

#[test]
fn operators_are_substituted() {
    let twice = ("Twice", "CONSTANT _ ** _\nSquare(n) == n ** n");
    for (by, text) in [("+", "6"), ("LAMBDA a, b : <<a, b>>", "<<3, 3>>")] {
        let body = format!("EXTENDS Naturals\nINSTANCE Twice WITH ** <- {by}");
        check(&[twice, ("Root", &body)], "Square(3)", value(text));
    }
}

#[test]
fn local_names_stay_in_their_module() {
    let base = ("Base", "LOCAL INSTANCE Naturals\nLOCAL One == 1\nTwo == One + One");
    check(&[base, ("Root", "EXTENDS Base\nOne == 7")], "<<One, Two>>", value("<<7, 2>>"));
    check(&[base, ("Root", "EXTENDS Base\nV == One")], "V", error(3, "`One` is not defined"));
    check(&[base, ("Root", "EXTENDS Base\nV == Two + Two")], "V", error(3, "add `Naturals`"));
    check(&[base, ("Root", "I == INSTANCE Base\nV == I!One")], "V", error(3, "exports no"));
}

#[test]
fn a_module_may_arrive_by_two_paths() {
    let modules =
        [("Top", "T == 1"), ("L", "EXTENDS Top"), ("R", "EXTENDS Top"), ("Root", "EXTENDS L, R")];
    check(&modules, "T", value("1"));
}

#[test]
fn a_nested_module_sees_the_names_before_it() {
    let body = "Outer == 1\n---- MODULE Inner ----\nCONSTANT c\nPair == <<Outer, c>>\n====\n\
                I == INSTANCE Inner WITH c <- 2";
    check(&[("Root", body)], "I!Pair", value("<<1, 2>>"));
}

#[test]
fn a_file_hides_a_built_in_module_but_keeps_its_primitives() {
    let copy = ("FiniteSets", "Cardinality(S) == CHOOSE n : FALSE\nExtra == 5");
    check(
        &[copy, ("Root", "EXTENDS FiniteSets")],
        "<<Cardinality({7}), Extra>>",
        value("<<1, 5>>"),
    );
}

#[test]
fn higher_order_and_recursive_operators() {
    let body = "EXTENDS Naturals\nTwice(F(_), x) == F(F(x))\nPass(G(_)) == Twice(G, 1)\n\
                RECURSIVE Even(_), Odd(_)\nEven(n) == n = 0 \\/ Odd(n - 1)\nOdd(n) == n # 0 /\\ Even(n - 1)";
    for (expression, text) in [
        ("Pass(LAMBDA n : n * 3)", "9"),
        (r"{Twice(LAMBDA n : n + d, 0) : d \in {1, 2}}", "{2, 4}"),
        ("LET Inc(n) == n + 1 IN Pass(Inc)", "3"),
        ("<<Even(7), Odd(7)>>", "<<FALSE, TRUE>>"),
    ] {
        check(&[("Root", body)], expression, value(text));
    }
}

#[test]
fn subexpression_names() {
    let body = "EXTENDS Naturals\nList == /\\ 1 = 1\n        /\\ second :: 2 = 3\n\
                All(a) == \\A x \\in {9} : in(x) :: LET Sum(b) == a + b + x IN Sum(0) > 0\n\
                Apply(F(_), n) == F(n)\nTen == Apply(LAMBDA n : n * 5, 2)\n\
                fact[n \\in Nat] == IF n = 0 THEN 1 ELSE n * fact[n - 1]\n\
                Pair == \\E i, j \\in {} : back(j, i) :: <<>>[i, j]";
    for (expression, text) in [
        ("List!1", "TRUE"),
        ("List!second!>>", "3"),
        ("All(1)!1", "{9}"),
        ("All(1)!in(20)!:!Sum(300)", "321"),
        ("All(1)!in(20)!:!Sum(300)!1", "301"),
        ("Apply(Ten!1, 3)", "15"),
        ("Ten!1!(4)", "20"),
        ("[<<1>> EXCEPT ![1] = LET up == @ + 1 IN [<<5>> EXCEPT ![1] = up!1]]", "<<<<1>>>>"),
        ("fact!(4)!3!2", "6"),
        ("Pair!back(1, 2)!2", "<<2, 1>>"),
        ("All(1)!(20)!Sum(300)", "321"),
    ] {
        check(&[("Root", body)], expression, value(text));
    }
    check(&[("Root", body)], "List!3", error(1, "no such subexpression"));
}

#[test]
fn errors_say_where_and_what_to_do() {
    for (body, line, says) in [
        ("Total == 1\nV == Totl", 3, "did you mean `Total`?"),
        ("V == Len(<<>>)", 2, "add `Sequences`"),
        ("V == W\nW == 1", 2, "move the definition up"),
        ("F(n) == F(n)", 2, "declare it with `RECURSIVE`"),
        ("RECURSIVE F(_)", 2, "never defined"),
        ("V == 1\nV == 2", 3, "already defined"),
        ("x == 1\nV == \\E x \\in {} : TRUE", 3, "already defined"),
        ("F(a) == a\nV == F(1, 2)", 3, "takes 1 argument"),
        ("F(G(_)) == G(1)\nV == F(2)", 3, "expected an operator"),
        ("V == @", 2, "`EXCEPT`"),
        ("EXTENDS Sequence", 2, "did you mean `Sequences`?"),
        ("EXTENDS Root", 2, "Root -> Root"),
        ("INSTANCE Scale", 2, "add `WITH k <- ...`"),
        ("INSTANCE Scale WITH k <- 1, j <- 2", 2, "no constant or variable `j`"),
    ] {
        check(&[SCALE, ("Root", body)], "1", error(line, says));
    }
}

#[test]
fn a_missing_module_is_the_only_error() {
    let answer = common::check("I == INSTANCE Gone\nV == I!A + B", "", &[]);
    assert_eq!(answer.messages().lines().count(), 1, "{answer:?}");
}

#[test]
fn instances_that_multiply_are_bounded() {
    for (declaration, expected) in [
        ("CONSTANT c", json!({"outcome": "parse-error", "says": "10000 instances"})),
        // Without parameters, all the instances of a module are one.
        ("", value("1")),
    ] {
        let level = |n: usize| {
            let inner = |name| format!("\n{name} == INSTANCE M{}", n - 1);
            let instances = if n == 0 { String::new() } else { inner("A") + &inner("B") };
            (format!("M{n}"), format!("{declaration}{instances}\nV == 1"))
        };
        let modules: Vec<_> = (0..40).map(level).collect();
        let modules: Vec<_> = modules.iter().map(|(name, body)| (&**name, &**body)).collect();
        check(&modules, "A!B!V", expected);
    }
}

/// The expected order is TLC's.
#[test]
fn strings_rank_as_tlc_interns_them() {
    let root = r#"EXTENDS Naturals, Left, Right
All == {"own", "b", "a", "inner", "right", "left", "below", "7", "shared", "Instanced", "Deep", "Righty"}
I == INSTANCE Inner
Seven == 7"#;
    let modules = [
        ("Below", r#"Deep == "below""#),
        ("Left", "EXTENDS Below\nLefty == {\"left\", \"shared\"}"),
        ("Right", r#"Righty == {"right", "shared"}"#),
        ("Inner", r#"Instanced == "inner""#),
        ("Root", root),
    ];
    let order = r#"{"7", "a", "b", "Righty", "Deep", "Instanced", "below", "left", "shared", "right", "inner", "own"}"#;
    check(&modules, &format!("ToString(All) = {order:?}"), value("TRUE"));
    check(&modules, r#"CHOOSE it \in {"own", "inner"} : TRUE"#, value(r#""inner""#));
}
