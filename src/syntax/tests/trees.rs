//! What correct TLA+ parses to.

use super::show::Show;
use super::{check, expression, file, units};
use crate::source::Sources;
use crate::syntax::tla::ast::ExprKind;
use crate::syntax::tla::{parse_appended_module, parse_expression, parse_module};

#[test]
fn tokens() {
    check(
        expression,
        &[
            (r"<<\b101, \o17, \hfF, 007, 1.50>>", "(tuple 5 15 255 7 1.50)"),
            ("18446744073709551616", "18446744073709551616"),
            ("1..2", "(.. 1 2)"),
            (r#""a\"b\\c\n(*""#, r#""a\"b\\c\n(*""#),
            ("2PC + _x + WFx", "(+ (+ 2PC _x) WFx)"),
            (r"A\B", r"(\ A B)"),
            (r"x\inS", r"(\in x S)"),
            ("a (* b (* c *) d *) + \\* e *)\n f", "(+ a f)"),
            (r"a (+) b (\X) c", r"(\oplus a (\otimes b c))"),
            (r"\lnot a /= b \union c", r"(~ (# a (\cup b c)))"),
            (r"a =< b \equiv c \geq d \circ e", r"(<=> (<= a b) (>= c (\o d e)))"),
            (
                "∀ x ∈ ℕ : ¬□⟨x⁺⟩_v ⇒ ℤ ⊆ ℝ",
                r"(forall [x:Nat] (=> (~ ([] (angle (^+ x) v))) (\subseteq Int Real)))",
            ),
        ],
    );
}

#[test]
fn precedence() {
    check(
        expression,
        &[
            ("a + b * c", "(+ a (* b c))"),
            ("a - b - c", "(- (- a b) c)"),
            ("a + b - c", "(+ a (- b c))"),
            ("-a + b", "(+ (-. a) b)"),
            ("-a ^ b", "(-. (^ a b))"),
            ("a * -b + c", "(+ (* a (-. b)) c)"),
            ("a = ~b", "(= a (~ b))"),
            ("~a = b", "(~ (= a b))"),
            ("[]<>a => b", "(=> ([] (<> a)) b)"),
            (r"DOMAIN f \cup S", r"(\cup (DOMAIN f) S)"),
            ("UNCHANGED f[x].a", "(UNCHANGED (field (index f x) a))"),
            ("f'[x, y].a' + 1", "(+ (' (field (index (' f) x y) a)) 1)"),
            (r"a /\ b \land c", "(and a b c)"),
            (r"(a /\ b) /\ c /\ (d /\ e)", "(and (and a b) c (and d e))"),
            (r"A \X B \times C", "(product A B C)"),
            (r"(A \X B) \X C", "(product (product A B) C)"),
            ("a + IF p THEN b ELSE c + d", "(+ a (if p b (+ c d)))"),
            (r"a /\ l(x) :: b = c", "(and a (label l [x] (= b c)))"),
        ],
    );
}

#[test]
fn bullets() {
    check(
        expression,
        &[
            ("/\\ a", "(and-list a)"),
            ("/\\ \\/ a\n   \\/ b\n/\\ c", "(and-list (or-list a b) c)"),
            ("/\\ a\n /\\ b", "(and-list (and a b))"),
            (" /\\ a\n/\\ b", "(and (and-list a) b)"),
            ("/\\ a\n\\/ b", "(or (and-list a) b)"),
            ("/\\ a\n/\\ b\n=> c", "(=> (and-list a b) c)"),
            ("/\\ a\n/\\ b\n => c", "(and-list a (=> b c))"),
            ("/\\ \\E x : p\n/\\ q", "(and-list (exists [x] p) q)"),
            ("(/\\ a\n /\\ b)", "(and-list a b)"),
            ("  \t∧ a\n        /\\ b", "(and-list a b)"),
            ("(*é*)∨ a\n     ∨ b", "(or-list a b)"),
            ("\u{feff}/\\ a\r\n/\\ b", "(and-list a b)"),
            ("CASE p -> /\\ a\n  [] q -> b", "(case (p (and-list a)) (q b))"),
        ],
    );
}

#[test]
fn brackets() {
    check(
        expression,
        &[
            ("{{}, <<>>}", "(set (set) (tuple))"),
            (r"{x \in S}", r"(set (\in x S))"),
            (r"{x \in S, y}", r"(set (\in x S) y)"),
            (r"{x \in S : x \in T}", r"(filter [x:S] (\in x T))"),
            (r"{(x \in S) : x \in T}", r"(map [x:T] (\in x S))"),
            (r"{<<x, y>> \in S : p}", "(filter [[x y]:S] p)"),
            (r"{<<x, y>> : x, y \in S}", "(map [x:S y:S] (tuple x y))"),
            (r"[x \in S, <<y, z>> \in T |-> e]", "(function [x:S [y z]:T] e)"),
            ("[a |-> 1, IF |-> r.SUBSET]", "(record (a 1) (IF (field r SUBSET)))"),
            ("[a : S, b : T]", "(records (a S) (b T))"),
            ("[S -> T]", "(functions S T)"),
            ("[f EXCEPT ![1, 2].a = @, !.WF_ = 0]", "(except f ([1 2].a @) (.WF_ 0))"),
            ("[][A]_<<x, y>>", "([] (square A (tuple x y)))"),
            ("<<A>>_I!v", "(angle A (path I v))"),
            ("WF_v(A)", "(weakfairness A v)"),
            ("SF_I!v(A(p))", "(strongfairness (A p) (path I v))"),
            ("WF_v(p)(A)", "(weakfairness A (v p))"),
            ("WF_<<x>>(A)", "(weakfairness A (tuple x))"),
        ],
    );
}

#[test]
fn binders_and_names() {
    check(
        expression,
        &[
            (r"\A x, y : \EE z : p", "(forall [x y] (temporalexists [z] p))"),
            (r"CHOOSE <<x, y>> \in S : p", "(choose [[x y]:S] p)"),
            ("CASE p -> a [] OTHER -> b", "(case (p a) b)"),
            (
                "LET RECURSIVE F(_) F(x) == x y == 1 IN y",
                "(let (recursive F/1) (def F x x) (def y 1) y)",
            ),
            ("LET LOCAL y == 1 IN y", "(let (local (def y 1)) y)"),
            (
                r"F(+, -, -., ~, /\, ', -1, LAMBDA x : x)",
                r"(F + - -. ~ /\ ' (-. 1) (lambda [x] x))",
            ),
            (r"+(a, b) * \land(a, b)", r"(* (+ a b) (/\ a b))"),
            (r"I(a)!\leq(b, c)", "(path (I a) (<= b c))"),
            ("F!2!<<!>>!:!@!(a)", "(path F operand(2) left right whole body [a])"),
        ],
    );
}

#[test]
fn module_units() {
    check(
        units,
        &[
            ("CONSTANTS a, F(_, _), _ + _, -. _, _^+", "(constants a F/2 +/2 -./1 ^+/1)"),
            ("VARIABLE x, y ---- ASSUME A == x AXIOM y", "(variables x y) (assume A x) (axiom y)"),
            (r"a == b c \union d == e", r"(def a b) (def \cup c d e)"),
            ("a == b -. c == d e^+ == f", "(def a b) (def -. c d) (def ^+ e f)"),
            (r"a == b f[x \in LET c == d IN c] == x", "(def a b) (fun f [x:(let (def c d) c)] x)"),
            ("a == b LOCAL F(G(_), x) == x", "(def a b) (local (def F G/1 x x))"),
            (
                "I(x) == INSTANCE N WITH a <- x, + <- ~ b == 1",
                "(def I x (instance N (a x) (+ ~))) (def b 1)",
            ),
            ("LOCAL INSTANCE N", "(local (instance N))"),
            ("---- MODULE N ---- EXTENDS A, B ==== x == 1", "(module N [A B]) (def x 1)"),
        ],
    );
}

#[test]
fn proofs() {
    check(
        units,
        &[
            ("LEMMA T == p PROOF OMITTED", "(theorem T p trivial)"),
            ("THEOREM p BY ONLY q, MODULE N DEFS +, I!F", "(theorem p (by [q][+ (path I F)][N]))"),
            ("HIDE DEF F x == 1", "(use [][F][]) (def x 1)"),
            (
                r"THEOREM ASSUME NEW x \in S, STATE F(_), l :: []ASSUME p []PROVE q PROVE r",
                "(theorem (sequent [(constant x S) (state F/1) (boxed l [p] q)] r))",
            ),
            (
                "THEOREM p <1>a. q <3>1 r <3> QED BY <3>1 <1>. QED BY <1>a!1",
                "(theorem p [(<1>a q [(<3>1 r) (qed (by [(path <3>1)][][]))]) (qed (by [(path <1>a operand(1))][][]))])",
            ),
            (
                "THEOREM p <*>a q <+>b r <*> QED BY <*>b <*> QED",
                "(theorem p [(<0>a q [(<1>b r) (qed (by [(path <1>b)][][]))]) (qed)])",
            ),
            (
                r"THEOREM p <1> TAKE x <1> PICK y \in S : q <1> a == 1 b == 2 <1> CASE r <1> QED",
                "(theorem p [((take x)) ((pick y:S q)) ((def a 1) (def b 2)) ((case r)) (qed)])",
            ),
        ],
    );
}

#[test]
fn prose_and_line_endings_do_not_matter() {
    let tree = "(module M [] (def x (and-list a b)))";
    check(
        file,
        &[
            ("---- MODULE M ----\nx == /\\ a\n     /\\ b\n====", tree),
            ("\u{feff}----MODULE M----\r\nx == /\\ a\r\n     /\\ b\r\n====\r\n", tree),
            ("---- MODULE M ----\rx ==\t/\\ a \\* \u{fffd}\r\t/\\ b\r====", tree),
            ("“\u{fffd} ---- (*\n---- MODULE M ----\nx == /\\ a\n     /\\ b\n==== \" ; (*", tree),
        ],
    );
}

#[test]
fn modules_may_follow_the_first() {
    let text = "---- MODULE A ---- (* ---- MODULE C ---- *) ====\n\
        ; ---- MODULE BB ---- ==== ---- MODULE B ---- x == 1 ====";
    let id = Sources::default().add("test", text);
    let find = |name| parse_appended_module(id, text, name).unwrap().map(|parsed| parsed.tree);
    assert_eq!(find("B").show(), "(module B [] (def x 1))");
    assert_eq!((find("A"), find("C")), (None, None));
}

#[test]
fn words_are_listed_once_by_first_appearance() {
    let text = r#"p ---- MODULE M ---- (* q *) b == IF "a\t" THEN r.ELSE ELSE b + "r" + ℕ ==== z"#;
    let words = parse_module(Sources::default().add("test", text), text).unwrap().words;
    assert_eq!(words.join(" "), "M b a\t r ELSE Nat");
}

#[test]
fn spans_include_parentheses() {
    let text = " (a + b) ∪ WF_v(c) ";
    let mut sources = Sources::default();
    let whole = parse_expression(sources.add("test", text), text).unwrap().tree;
    let ExprKind::Apply(name, operands) = &whole.kind else { panic!("{whole:?}") };
    let ExprKind::Subscripted { subscript, .. } = &operands[1].kind else { panic!("{whole:?}") };
    let spans = [whole.span, name.span, operands[0].span, operands[1].span, subscript.span];
    assert_eq!(spans.map(|span| sources.text(span)), [text.trim(), "∪", "(a + b)", "WF_v(c)", "v"]);
}
