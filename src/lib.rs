//! A symbolic and explicit model checker for TLA+.

pub mod diagnostic;
pub mod source;
pub mod syntax;
