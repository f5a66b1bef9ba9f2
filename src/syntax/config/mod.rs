//! TLC configuration files.

pub mod ast;
