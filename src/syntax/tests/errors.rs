//! What incorrect TLA+ is told, and where.

use super::{check, expression, file, units};

#[test]
fn characters() {
    check(
        expression,
        &[
            ("a + “b”", "1:5 curly quote…straight quotes…"),
            ("x’", "1:2 curly quote…prime…"),
            ("a\u{a0}+ b", "1:2 non-breaking space (U+00A0)…"),
            ("a – b", "1:3 typographic dash…"),
            ("\"caf\u{fffd}\"", "1:5 bytes that are not UTF-8…"),
            ("a ? b", "1:3 unexpected character `?`"),
            ("\"ab\nc\"", "1:1 this string is not closed on its line"),
            (r#""a\é""#, r"1:3 unknown escape `\é`…"),
            ("a (* (* *)", "1:3 this comment is never closed…"),
            ("1_000", "1:1 this is neither a number nor a name…"),
        ],
    );
}

#[test]
fn files() {
    check(
        file,
        &[
            ("", "1:1 this file has no module header…"),
            ("--- MODULE M ---\n====", "1:1 this file has no module header…"),
            ("---- MODULE M\nx == 1\n====", "2:1 expected `----`…"),
            ("---- MODULE M ----\nx == 1\n\n", "2:7 module `M` has no closing `====`; 1:13…"),
            ("---- MODULE M ----\n===", "2:1 `===` is not a symbol…four or more…"),
            ("\u{fffd}\u{fffd}-\0-\0", "1:1 this file is in UTF-16; save it as UTF-8"),
            ("\0-\0-\0-\0-", "1:1 this file is in UTF-16; save it as UTF-8"),
        ],
    );
}

#[test]
fn operators() {
    check(
        expression,
        &[
            (
                r"a /\ b \/ c",
                r"1:8 precedence conflict between `/\` and `\/`; 1:3…add parentheses…align…",
            ),
            ("a = b = c", "1:7 `=` is not associative…add parentheses…"),
            ("a + b % c", "1:7 precedence conflict…"),
            (r"SUBSET A \X B", "1:10 precedence conflict…"),
            ("UNCHANGED x'", "1:12 precedence conflict…"),
            (r"a \div -b * c", "1:11 precedence conflict…"),
            ("a * l :: b + c", "1:5 this label changes how the expression is grouped; 1:12…"),
            ("l(1) :: b", "1:6 `::` must follow a label…"),
            ("a != b", "1:4 …write `#` or `/=`…"),
            ("a != (b)", "(path a (= b))"),
            ("a + * b", "1:5 expected an expression, found `*`"),
            ("a<1>b", "1:2 …proof step…"),
            (r"F(\X, a)", r"1:3 `\X` is not an operator…"),
            ("LAMBDA x : x", "1:1 …only be the argument of an operator"),
        ],
    );
}

#[test]
fn brackets_and_bullets() {
    check(
        units,
        &[
            (
                "a == (1 + 2\nb == 3",
                "3:1 expected `)`, found the definition `b ==`;…2:6 this `(` has no `)`",
            ),
            ("a == {1, 2)", "2:11 expected `}`, found `)`; 2:6 this `{` has no `}`"),
            ("a == <<1, >>", "2:11 expected an expression, found `>>`; remove the comma before it"),
            ("a == 1)", "2:7 this `)` closes nothing"),
            ("a == [b]", "2:8 expected `EXCEPT`, `->` or `]_`…"),
            ("a == <<b, c>>_v", "2:6 `<<A>>_v` takes one action, not a tuple"),
            ("a == WF_v", "3:1 expected `(`, found the end of the module…"),
            (r"a == {x \in S /\ p : q}", r"2:7 expected `x \in S` before the `:`…"),
            ("a == IF p THEN b", "3:1 expected `ELSE`…2:11 this `THEN` has no `ELSE`"),
            (r"a == \E x \in S, y : p", r"2:20 expected `\in`, found `:`"),
            (
                "a == /\\ (b\n     )",
                "3:6 expected `)` before `)`, which ends a list item; 2:6…indent…",
            ),
            ("a == /\\ b =\n     /\\ c", "3:6 expected an expression before `/\\`, which ends…"),
        ],
    );
}

#[test]
fn definitions() {
    check(
        units,
        &[
            ("a == 1\nF(x) = 2", "3:6 expected `==`, found `=`…"),
            ("a == LET b := 1 IN b", "2:12 expected `==`, found `:=`…"),
            (
                "a == /\\ x' == 1",
                "2:9 expected an expression, found the definition `x' ==`; …write `=`",
            ),
            ("a == b +\nc == 1", "3:1 expected an expression, found the definition `c ==`; 2:8…"),
            (
                "VARIABLES x,\nInit == 1",
                "3:1 expected a name, found the definition `Init ==`; 2:12…",
            ),
            ("VARIABLES x y", "2:13 …comma missing…"),
            ("VARAIBLES x", "2:1 …did you mean `VARIABLES`?"),
            ("CONSTANT STATE", "2:10 …`STATE` is a keyword"),
            ("CHOOSE == 1", "2:1 `CHOOSE` is a keyword and cannot be defined"),
            ("a == 1 EXTENDS N", "2:8 `EXTENDS` must come right after the module header…"),
            ("LOCAL CONSTANT c", "2:7 expected a definition or `INSTANCE` after `LOCAL`…"),
        ],
    );
}

#[test]
fn proofs() {
    check(
        units,
        &[
            ("THEOREM p <1> q", "3:1 expected a step of level 1…`<1> QED`"),
            ("THEOREM p <1> q <2> r <1> QED", "2:23 expected a step of level 2…"),
            (
                "THEOREM p <2> q PROOF <1> QED",
                "2:23 expected…a step of a deeper level, found `<1>`",
            ),
            ("THEOREM p <1> HAVE q OBVIOUS <1> QED", "2:11 this step asserts nothing…"),
            ("THEOREM p BY <1>a", "2:14 a step can only be cited inside its proof"),
            ("THEOREM p <99999999999> QED", "2:11 the level of this step is too large"),
            ("USE DEF 1", "2:9 expected the name of a definition after `DEF`"),
        ],
    );
}
