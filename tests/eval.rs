//! Constant expressions through `symcheck eval`: their values, and why some have none.

pub mod common;

use common::Folder;
use serde_json::json;

/// Each row is an expression and the text of its value.
#[track_caller]
fn check(rows: &[(&str, &str)]) {
    let folder = Folder::with_files(&[]);
    for (expression, text) in rows {
        folder.json(&["eval", expression]).assert(&json!({"text": text}), expression);
    }
}

/// Each row is an expression and a part of its error.
#[track_caller]
fn check_errors(outcome: &str, rows: &[(&str, &str)]) {
    let folder = Folder::with_files(&[]);
    for (expression, says) in rows {
        let expected = json!({"outcome": outcome, "says": says});
        folder.json(&["eval", expression]).assert(&expected, expression);
    }
}

#[test]
fn integers_are_unbounded() {
    check(&[
        ("-1", "-1"),
        ("9223372036854775807 + 1", "9223372036854775808"),
        ("2^64 - 2^64 = 0", "TRUE"),
        (r"<<(-7) \div 2, (-7) % 2, 7 \div (-2)>>", "<<-4, 1, -4>>"),
        (r"2^70 \in 0..2^71", "TRUE"),
        ("Cardinality(SUBSET (1..100)) = 2^100", "TRUE"),
    ]);
}

#[test]
fn evaluation_goes_no_further_than_it_must() {
    check(&[
        (r"FALSE /\ 1 \div 0 = 1", "FALSE"),
        (r"TRUE \/ Head(<<>>)", "TRUE"),
        ("FALSE => Head(<<>>)", "TRUE"),
        ("CASE TRUE -> 1 [] TRUE -> 2 [] Head(<<>>) -> 3", "1"),
        ("LET First(a, b) == a IN First(1, Head(<<>>))", "1"),
        (r"\E x \in {1, 2} : 1 \div (2 - x) = 1", "TRUE"),
        (r"[x \in {0, 1} |-> 1 \div x][1]", "1"),
    ]);
}

#[test]
fn sets() {
    check(&[
        ("{3, 1, 2, 1}", "{1, 2, 3}"),
        ("SUBSET {1, 2}", "{{}, {1}, {2}, {1, 2}}"),
        (r"UNION {{x, x + 1} : x \in {1, 5}}", "{1, 2, 5, 6}"),
        (r"{<<x, y>> \in (1..2) \X (1..2) : x < y}", "{<<1, 2>>}"),
        (r"{x + y : x \in 1..2, y \in {10}}", "{11, 12}"),
        ("<<[{} -> {}], [{1} -> {}], Seq({})>>", "<<{<<>>}, {}, {<<>>}>>"),
        ("1..0 = {}", "TRUE"),
        (r"CHOOSE s \in {{1, 2}, {3}} : TRUE", "{3}"),
        (r#"CHOOSE s \in {"z", "a"} : TRUE"#, r#""z""#),
    ]);
}

#[test]
fn infinite_sets_are_tested_without_being_listed() {
    check(&[
        (r"3 \in Nat \ {0}", "TRUE"),
        (r"{-1, 1} \cap Nat", "{1}"),
        (r"Nat \cap {-1, 1}", "{1}"),
        (r"<<{1}, {}>> \in Seq(SUBSET Nat)", "TRUE"),
        (r#"[a |-> -1, b |-> "x"] \in [a : Nat, b : STRING]"#, "FALSE"),
        (r"<<2, 4>> \in [1..2 -> {n \in Nat : n % 2 = 0}]", "TRUE"),
        (r"<<1>> \in UNION {[1..n -> Int] : n \in 0..2}", "TRUE"),
        (r"CHOOSE x \in 1..10000000000 : x > 5", "6"),
    ]);
}

#[test]
fn records_tuples_and_sequences_are_functions() {
    check(&[
        (r"[i \in 1..2 |-> i] = <<1, 2>>", "TRUE"),
        (r#"[f \in {"a"} |-> 1]"#, "[a |-> 1]"),
        ("0 :> 1 @@ 0 :> 2 @@ 5 :> 3", "(0 :> 1 @@ 5 :> 3)"),
        ("[<<1, 2>> EXCEPT ![1] = @ + 1, ![1] = @ * 10]", "<<20, 2>>"),
        ("[<<1>> EXCEPT ![2] = Head(<<>>)]", "<<1>>"),
        ("[[a |-> <<1>>] EXCEPT !.a[1] = @ + 1]", "[a |-> <<2>>]"),
        (r"[x, y \in 1..2 |-> 10 * x + y][2, 1]", "21"),
        (r#"SubSeq("abc", 2, 3) \o "d""#, r#""bcd""#),
        ("SelectSeq(<<1, 2, 3>>, LAMBDA x : x > 1)", "<<2, 3>>"),
    ]);
}

#[test]
fn recursion() {
    check(&[
        (
            r"LET f[n \in Nat] == IF n < 2 THEN n ELSE f[n - 1] + f[n - 2] IN f[80]",
            "23416728348467685",
        ),
        ("LET RECURSIVE F(_) F(n) == IF n = 0 THEN 0 ELSE 1 + F(n - 1) IN F(5000)", "5000"),
        (
            r"LET g[i \in 0..1] == [j \in 0..2 |-> IF j = 0 THEN i ELSE g[i][j - 1] + 10] IN g",
            "(0 :> (0 :> 0 @@ 1 :> 10 @@ 2 :> 20) @@ 1 :> (0 :> 1 @@ 1 :> 11 @@ 2 :> 21))",
        ),
    ]);
}

#[test]
fn undefined_expressions_are_errors() {
    check_errors(
        "eval-error",
        &[
            (r"1 \div 0", "by zero"),
            ("1 % 0", "positive modulus"),
            ("Head(<<>>)", "empty sequence"),
            ("<<1>>[2]", "2 is not in the domain"),
            ("[a |-> 1].b", r#"has no field "b""#),
            (r"CHOOSE x \in {1} : x > 1", "finds no element"),
            ("CASE FALSE -> 1", "no arm"),
            (r#"1 = "a""#, "cannot compare"),
            (r#"{1, "a"}"#, "cannot compare"),
            ("IF 1 THEN 2 ELSE 3", "expected a Boolean"),
            ("TRUE => 1", "expected a Boolean"),
            (r"\E <<a, b>> \in {<<1>>} : a = 1", "a tuple of length 2"),
        ],
    );
    check_errors("assertion-failed", &[(r#"Assert(FALSE, "why")"#, "why")]);
    check_errors("unsupported", &[("1.5", "a real number")]);
}

#[test]
fn what_would_never_end_is_an_error() {
    check_errors(
        "eval-error",
        &[
            ("LET RECURSIVE F(_) F(n) == F(n + 1) IN F(0)", "too deep"),
            (r"LET f[n \in Nat] == f[n] IN f[0]", "depends on itself"),
            (r"{x \in Nat : x < 3}", "it is infinite"),
            (r"{x \in SUBSET (1..40) : TRUE}", "1099511627776 elements"),
            ("2^(2^40)", "exceeds the limit"),
            (r"\E x : x = 1", "a bound variable needs a set"),
            (r"CHOOSE x : x \notin {1}", "a model value"),
        ],
    );
}
