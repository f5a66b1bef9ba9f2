//! The symbolic engine.

use crate::diagnostic::Diagnostic;
use crate::eval::Context;
use crate::model::{Model, Outcome, Verdict};

pub struct Options {
    pub dump: Option<std::fs::File>,
    pub workers: usize,
}

pub fn solver_version() -> &'static str {
    z3::full_version()
}

pub fn check(_: &Model, _: &Context, _: usize, _: &Options) -> (Verdict, Option<Diagnostic>) {
    let obstacle = Diagnostic::error(None, "the symbolic engine encodes no spec");
    (Verdict::of_errors(Outcome::Unsupported, vec![obstacle.clone()]), Some(obstacle))
}
