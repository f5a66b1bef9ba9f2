//! What `parse` accepts and refuses. SANY gives the same answer to each module here.

pub mod common;

use common::{Answer, Folder};
use itertools::Itertools;
use serde_json::json;

/// The body starts on line 3, after the variable `x`.
fn parse(body: &str) -> Answer {
    let text = format!("---- MODULE Test ----\nEXTENDS Naturals VARIABLE x\n{body}\n====\n");
    Folder::with_files(&[("Test.tla", &text)]).json(&["parse", "Test"])
}

/// Each row is a module with `?` in one place, what is legal there, what is not, and a part of the
/// message for that.
#[track_caller]
fn contrast(rows: &[(&str, &str, &str, &str)]) {
    for (template, legal, illegal, says) in rows {
        let (legal, illegal) = (template.replace('?', legal), template.replace('?', illegal));
        parse(&legal).assert(&json!({"outcome": "ok"}), &legal);
        parse(&illegal).assert(&json!({"outcome": "parse-error", "says": says}), &illegal);
    }
}

fn lines(answer: &Answer) -> Vec<u64> {
    let diagnostics = answer.json["diagnostics"].as_array().expect("a list");
    diagnostics.iter().filter_map(|diagnostic| diagnostic["line"].as_u64()).collect()
}

#[test]
fn names_and_arities() {
    contrast(&[
        ("F(?) == 1", "a", "F", "already defined"),
        ("A == \\E ? \\in {} : TRUE", "A", "x", "already defined"),
        ("CONSTANTS c, ?", "c", "c(_)", "already defined"),
        ("f[a \\in ?] == f[a]", "{}", "f", "`f` is not defined"),
        ("f[<<a, b>> \\in {}, c \\in {}] == 1 A == f[?]", "1, 2", "1, 2, 3", "takes 2 arguments"),
        ("K(F(_)) == 1 H(G(_)) == 1 A == K(?)", "SUBSET", "H", "takes operators"),
        ("RECURSIVE F(_, _) F(?) == n", "G(_), n", "n, G(_)", "differ from its declaration"),
        ("RECURSIVE F ? F == 1", "G == 2", "CONSTANT c", "between `RECURSIVE F` and its"),
        ("RECURSIVE F ? F == 1", "INSTANCE Bags", "THEOREM TRUE", "a theorem cannot stand"),
    ]);
}

#[test]
fn levels() {
    contrast(&[
        ("A == (?)'", "ENABLED (x')", "x'", "what is primed"),
        ("CONSTANT c ASSUME ? = c", "c", "c'", "an assumption cannot be an expression with primes"),
        ("A == []?", "[x' = 1]_x", "(x' = 1)", "`[A]_v`"),
        ("A == <>?_x", "<<x' = 1>>", "[x' = 1]", "`<<A>>_v`"),
        ("A == ? -+-> x", "x", "x'", "a side of `-+->`"),
        ("A == ? => []x", "x", "x'", "cannot be combined"),
        ("A == ENABLED ?", "(x')", "[]x", "a temporal formula"),
        ("A == \\E n \\in ? : []n", "x", "x'", "the set of a quantifier"),
        ("A == [a ? []x]", "|->", ":", "the set of a field"),
        ("A == [? EXCEPT ![1] = @']", "x", "x'", "what is primed"),
        ("A == WF_(?)(x')", "x", "x'", "a subscript"),
        ("K(a) == ? ASSUME K(x)", "1", "a", "an expression with variables"),
        ("K(a) == LET unused == a' IN 1 A == K(?)", "x", "x'", "argument 1 of `K`"),
        ("K(F(_)) == F(x') A == K(?)", "ENABLED", "'", "cannot take that"),
        ("K(F(_), a) == F(a) L(G(_), b) == K(G, b) A == L(', ?)", "x", "x'", "cannot take that"),
        ("K(F(_), a) == F(a) L(b) == K(', b) A == L(?)", "x", "x'", "argument 1 of `L`"),
        ("RECURSIVE F(_) F(n) == ?", "x'", "n'", "cannot prime its parameter `n`"),
        ("RECURSIVE F F == ? \\/ ENABLED (F')", "x", "x'", "a recursive call"),
        ("RECURSIVE F, G F == G G == ? ASSUME F", "1", "x", "an assumption"),
        ("INSTANCE TLC A == [](?)", "PrintT(x')", "ToString(x') = \"\"", "`[A]_v`"),
    ]);
}

#[test]
fn instances() {
    let rows = [
        ("CONSTANT c D == {c}", "INSTANCE N WITH c <- ?", "x'", "[]x", "the constant `c` cannot"),
        ("CONSTANT c ?", "INSTANCE N WITH c <- x", "D == c", "THEOREM []c", "no variables, primes"),
        ("VARIABLE v", "INSTANCE N WITH v <- ?", "x + 1", "x'", "the variable `v` cannot"),
        ("CONSTANT c D == c", "I == INSTANCE N WITH c <- ? A == I!D'", "x", "x'", "what is primed"),
        ("CONSTANT c D == c' = 1", "I(c) == INSTANCE N A == I(?)!D", "1", "x", "argument 1"),
        ("CONSTANT F(_)", "INSTANCE N WITH F <- ?", "DOMAIN", "ENABLED", "arguments' values"),
        (
            "CONSTANT c D == 1",
            "I(c) == INSTANCE N K(F(_)) == 1 A == K(?)",
            "I!D",
            "I(1)!D",
            "no arguments",
        ),
        ("D == 1", "? == 2 INSTANCE N", "D", "D(a)", "module `N` defines `D`"),
        ("", "---- MODULE ? ---- ====", "Other", "N", "already defined"),
    ];
    for (inner, outer, legal, illegal, says) in rows {
        contrast(&[(&format!("---- MODULE N ---- {inner} ==== {outer}"), legal, illegal, says)]);
    }
}

#[test]
fn labels_and_subexpressions() {
    contrast(&[
        ("A == \\A a, b \\in {} : l(?) :: 1", "b, a", "a", "write `l(a, b) ::`"),
        ("A(p) == ? :: 1", "l", "l(p)", "write `l ::`"),
        ("A == (l :: 1) + (? :: 2)", "m", "l", "already defined"),
        ("ASSUME ? l :: TRUE", "A ==", "", "without a name"),
        ("A == [x EXCEPT ?]", "![l :: 1] = 2", "![1] = l :: 2", "`EXCEPT`"),
        ("A == l :: m :: 1 B == A!?", "l!m", "m", "no label `m`"),
        ("A == LET d == 1 IN 2 B == A!?", ":!d", "d", "`!:!D`"),
        ("A == CASE 1 -> 2 [] OTHER -> 3 B == A!2?", "!2", "", "an arm"),
        ("A == 1 /\\ 2 /\\ 3 B == A!?", "1!2", "3", "no such subexpression"),
        ("A == x + 1 ASSUME A!?", "2", "1", "an assumption"),
        ("A == \\E a : a' B == A!(?)", "x", "x'", "argument 1"),
    ]);
}

#[test]
fn proofs() {
    contrast(&[
        ("THEOREM TRUE <1>1. TRUE BY ? <1>2. QED", "<1>1", "<1>2", "no step `<1>2`"),
        ("THEOREM TRUE <?>1. TRUE <*> QED", "1", "*", "level in digits"),
        ("THEOREM TRUE <1>1. a == 1 <1> QED BY ? <1>1", "DEF", "", "asserts nothing"),
        ("CONSTANT c A == 1 THEOREM TRUE BY DEF ?", "A", "c", "no definition for `DEF`"),
        ("THEOREM TRUE BY ?", "MODULE Naturals", "", "neither a fact nor"),
        ("THEOREM TRUE <1> ? ASSUME NEW a PROVE a <1> QED BY a", "SUFFICES", "", "not defined"),
        ("THEOREM TRUE <1> ? ASSUME NEW a PROVE a BY a <1> QED", "", "SUFFICES", "not defined"),
        ("THEOREM TRUE <1> PICK a : a ?", "<1> QED BY a", "BY a <1> QED", "not defined"),
        ("THEOREM T == ASSUME NEW a PROVE a ? T!2", "BY", "USE", "after a `NEW`"),
        ("THEOREM T == ASSUME 1 PROVE 2 A == ?", "T!2", "T", "not an expression"),
        ("THEOREM TRUE <1>1. ? TRUE <1> ~<1>1 <1> QED", "", "HAVE", "not an expression"),
        ("THEOREM T == ASSUME ASSUME ? PROVE l :: 1 PROVE 2", "1", "NEW a", "a label cannot"),
        ("THEOREM TRUE <1> ? <1> @ = 3 <1> QED", "1 = 2", "TRUE", "`@` is not defined"),
        ("THEOREM ?x <1> QED <2> CASE x <2> QED", "", "[]", "proof of a temporal formula"),
        ("THEOREM TRUE <1> PICK a \\in ? : []a <1> QED", "{}", "x", "`PICK`"),
        ("THEOREM ASSUME NEW ? a PROVE a'", "STATE", "ACTION", "what is primed"),
        ("THEOREM T == TRUE A == TRUE HIDE ?", "T", "A", "can be hidden"),
        ("THEOREM TRUE <1> INSTANCE Bags <1> QED ? EmptyBag", "BY", "USE", "add `Bags`"),
        ("? THEOREM TRUE BY FS_EmptySet", "INSTANCE FiniteSetTheorems", "", "FiniteSetTheorems"),
    ]);
}

#[test]
fn one_run_reports_each_error_once() {
    let answer = parse("A == x'' + nothing\nB == A + Gone(lost)\nASSUME x");
    assert_eq!(lines(&answer), [3, 4, 4, 3, 5], "{answer:?}");
    let answer = parse("A == 1 = 2 = 3\nB == 1\nC == /\\ (x\n     /\\ x)\nD ==\nE == {1,}\nF == 2");
    assert_eq!(lines(&answer), [3, 6, 8, 8], "{answer:?}");
    let answer = parse("A == LET\na == 1 +* 2\nb == 2\nIN a\nB == )");
    assert_eq!(lines(&answer), [4, 7], "{answer:?}");
}

#[test]
fn what_is_legal_but_suspect_gets_a_warning() {
    for (body, says) in [
        ("CONSTANT c A == c' = 1", "priming a constant"),
        ("VARIABLE x", "the first one counts"),
        ("THEOREM TRUE <1>1. TRUE <1>1. QED", "`<1>1` is already defined"),
    ] {
        parse(body).assert(&json!({"outcome": "ok", "says": says}), body);
    }
}

#[test]
fn only_parse_refuses_a_file_of_another_name() {
    let folder = Folder::with_files(&[("Copy.tla", "---- MODULE Original ----\n====")]);
    folder.json(&["parse", "Copy"]).assert(&json!({"outcome": "parse-error"}), "parse");
    folder
        .json(&["check", "Copy"])
        .assert(&json!({"outcome": "ok", "says": "another name"}), "check");
}

/// Each would take for ever if what is shared were gone through once for each path to it.
#[test]
fn sharing_is_not_multiplied_out() {
    let doubling = |line: fn(usize, usize) -> String| (1..60).map(|n| line(n, n - 1)).join("\n");
    for (first, rest) in [
        ("D0(a) == a'", doubling(|n, m| format!("D{n}(a) == D{m}(a) /\\ D{m}(a)"))),
        ("D0 == x /\\ x", doubling(|n, m| format!("D{n} == (D{m}!1 /\\ D{m}!1) /\\ x"))),
        (
            "---- MODULE L0 ---- CONSTANT c ==== ---- MODULE R0 ---- EXTENDS L0 ====",
            doubling(|n, m| {
                let side = |side| format!("---- MODULE {side}{n} ---- EXTENDS L{m}, R{m} ====");
                side("L") + &side("R")
            }) + "INSTANCE L59 WITH c <- 1",
        ),
    ] {
        parse(&format!("{first}\n{rest}")).assert(&json!({"outcome": "ok"}), first);
    }
}
