//! TLA+ modules and expressions.

pub mod ast;
