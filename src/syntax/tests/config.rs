//! Configuration files.

use super::show::Show;
use super::{check, outcome};
use crate::syntax::Parsed;
use crate::syntax::config::{ast::Config, parse};

impl Show for Config {
    fn show(&self) -> String {
        let sections = [
            ("constants", self.constants.show()),
            ("init", self.init.show()),
            ("next", self.next.show()),
            ("spec", self.specification.show()),
            ("invariants", self.invariants.show()),
            ("properties", self.properties.show()),
            ("constraints", self.constraints.show()),
            ("actions", self.action_constraints.show()),
            ("post", self.postconditions.show()),
            ("symmetry", self.symmetry.show()),
            ("view", self.view.show()),
            ("alias", self.alias.show()),
            ("deadlock", self.check_deadlock.map(|check| check.to_string()).unwrap_or_default()),
            ("possible", self.possible.show()),
            ("experimental", self.experimental.show()),
        ];
        let given = sections.iter().filter(|(_, entries)| !entries.is_empty());
        given.map(|(title, entries)| format!("{title} {entries}")).collect::<Vec<_>>().join(", ")
    }
}

pub fn config(text: &str) -> String {
    outcome(
        |file, text| {
            parse(file, text).map(|tree| Parsed { tree, words: Vec::new(), bare: Vec::new() })
        },
        text,
    )
}

#[test]
fn sections() {
    check(
        config,
        &[
            ("\u{feff}\\* nothing\r\n(* at (* all *) *)", ""),
            ("NEXT N INIT I CHECK_DEADLOCK FALSE", "init I, next N, deadlock false"),
            (
                "INVARIANT A B PROPERTIES INVARIANTS I!C PROPERTY P",
                "invariants A B I!C, properties P",
            ),
            ("SPECIFICATION S SYMMETRY Y VIEW V ALIAS A", "spec S, symmetry Y, view V, alias A"),
            (
                "CONSTRAINT C ACTION_CONSTRAINTS A POSTCONDITION P",
                "constraints C, actions A, post P",
            ),
            ("_PERIODIC P", "experimental (_PERIODIC P)"),
            ("_POSSIBLE A B", "possible A B"),
        ],
    );
}

#[test]
fn constants() {
    check(
        config,
        &[
            ("CONSTANTS N=-1 B = TRUE n = n", "constants (= N -1) (= B true) (= n n)"),
            (
                r#"CONSTANT S = {{}, <<"a", OTHER>>}"#,
                r#"constants (= S (set (set) (tuple "a" OTHER)))"#,
            ),
            ("CONSTANT F(1, a) = 2", "constants (= F [1 a] 2)"),
            ("CONSTANT A!B <- C X <- [M] Y Z = [M] z", "constants (<- A!B C) (<- X M Y) (= Z M z)"),
            (
                r"CONSTANT \circ <- Cat Plus <- + \leq <- Le",
                r"constants (<- \o Cat) (<- Plus +) (<- <= Le)",
            ),
        ],
    );
}

#[test]
fn errors() {
    check(
        config,
        &[
            ("INIT A\nINIT B", "2:1 `INIT` is given twice; 1:1 first given here"),
            ("INIT NEXT N", "1:6 expected a name, found `NEXT`"),
            ("INIT I INVARIENT A", "1:8 …did you mean `INVARIANT`?"),
            ("CONSTANT N = 1\nINVARIENT A", "2:1 …did you mean `INVARIANT`?"),
            ("CONSTANT N\nINIT I", "1:10 expected `=` or `<-` after `N`…"),
            ("CONSTANT N == 1", "1:10 expected `=` or `<-` after `N`…"),
            ("INVARIANT A; B", "1:12 unexpected character `;`…"),
            ("INVARIANT A, B", "1:12 …separate entries with spaces or line breaks"),
            ("INVARIANT x < 3", "1:13 …only names can be listed…"),
            ("CONSTANT N =\nINIT I", "2:1 expected a value, found `INIT`"),
            ("CONSTANT S = 1..3", "1:15 …define anything else in the module…"),
            ("CONSTANT R = [a |-> 1]", "1:14 expected a value…"),
            ("CONSTANT N <- 3", "1:15 …to give a value, write `=`"),
            ("CONSTANT S = {a\nINIT I", "2:1 expected `}`, found `INIT`; 1:14…"),
            ("CHECK_DEADLOCK no", "1:16 expected `TRUE` or `FALSE`, found `no`"),
        ],
    );
}
