//! `ENABLED` inside an instance binds that module's variables, whatever stands for them.

pub mod common;

use common::{Folder, module};
use serde_json::{Value as Json, json};

const INNER: &str = "VARIABLES u, v
Apart == u' = 0 /\\ v' = 1
Named == LET step == u' = 0 /\\ v' = 1 IN ENABLED step
Value == LET next == v' IN ENABLED (u' = 0 /\\ v' = 1 /\\ next # u')
Chain == LET old == v  Set(n) == old' = n  step == u' = 0 /\\ Set(1) IN ENABLED step
Both == LET step == u' = 0 /\\ v' = 1 IN ENABLED step /\\ ~step
Can(action) == ENABLED action
Reach(n) == ENABLED (u' = n /\\ v' = n + 1)
Primed(variable) == ENABLED (u' = 0 /\\ variable' = 1)
OfValue == Reach(v)
OfAction == Can(Apart)
OfVariable == Primed(v)";

#[track_caller]
fn check(invariant: &str, expected: Json) {
    let body = format!(
        "VARIABLE x\nInit == x = 0\nNext == x' = 1 - x\nI == INSTANCE Inner WITH u <- x, v <- x\n\
         J(k) == INSTANCE Inner WITH u <- k, v <- k\nInv == {invariant}"
    );
    let folder = Folder::with_model(&body, "INIT Init NEXT Next INVARIANT Inv");
    folder.write("Inner.tla", module("Inner", INNER));
    for engine in [&["--interpret"][..], &["--engine", "explicit"], &["--engine", "symbolic"]] {
        folder.json(&[&["check", "Test"], engine].concat()).assert(&expected, invariant);
    }
}

#[test]
fn it_binds_them_in_the_names_of_a_let_around_it() {
    for holds in ["I!Named", "I!Value", "I!Chain", "I!Named!1", "J(x)!Named"] {
        check(holds, json!({"outcome": "ok"}));
        check(&format!("~{holds}"), json!({"outcome": "safety-violated"}));
    }
    // Outside the inner `ENABLED`, `step` is about `x`, also under another `ENABLED`.
    check("ENABLED (x' = 0 /\\ I!Both)", json!({"outcome": "ok"}));
}

#[test]
fn an_argument_from_outside_is_substituted_first() {
    check("I!Can(Next) /\\ ~I!Can(I!Apart) /\\ I!OfValue", json!({"outcome": "ok"}));
}

#[test]
fn primed_variables_as_arguments_from_inside_are_unsupported() {
    for invariant in ["I!OfAction", "I!OfVariable"] {
        check(invariant, json!({"outcome": "unsupported", "says": "one to one"}));
    }
}
