//! A symbolic and explicit model checker for TLA+.
//!
//! The product is the `symcheck` command, and its JSON is the way to use it from a program. This
//! library exports only that command's entry point. `docs/architecture.md` maps the modules.

mod check;
mod cli;
mod control;
mod diagnostic;
mod eval;
mod explicit;
mod fsp;
mod ir;
mod memory;
mod model;
mod optimisation;
mod pluscal;
mod prove;
mod race;
mod report;
mod resolve;
mod rewrite;
mod source;
mod symbolic;
mod syntax;
mod value;

pub use cli::run;
