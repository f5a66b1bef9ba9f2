//! A symbolic and explicit model checker for TLA+.
//!
//! The product is the `symcheck` command, and its JSON is the way to use it from a program. The
//! public modules are its front end, which builds without Z3 when the feature `engines` is off. They
//! may change with any release. `docs/architecture.md` maps the modules.

pub mod control;
pub mod diagnostic;
pub mod eval;
pub mod files;
pub mod ir;
pub mod model;
pub mod optimisation;
pub mod pluscal;
pub mod project;
pub mod resolve;
pub mod source;
pub mod syntax;
pub mod types;
pub mod value;
pub mod verdict;

#[cfg(feature = "engines")]
mod cli;
#[cfg(feature = "engines")]
mod explicit;
#[cfg(feature = "engines")]
mod fsp;
#[cfg(feature = "engines")]
mod lsp;
#[cfg(feature = "engines")]
mod memory;
#[cfg(feature = "engines")]
mod report;
#[cfg(feature = "engines")]
mod rewrite;
#[cfg(feature = "engines")]
mod schedule;
#[cfg(feature = "engines")]
mod search;
#[cfg(feature = "engines")]
mod symbolic;
#[cfg(feature = "engines")]
mod typeset;

#[cfg(feature = "engines")]
pub use cli::run;
