//! Text to trees. Knows no values.

pub mod annotation;
pub mod config;
pub mod fsp;
pub mod pluscal;
#[cfg(test)]
mod tests;
pub mod tla;

use std::sync::Arc;

/// A tree, with the words of its text.
#[derive(Debug)]
pub struct Parsed<T> {
    pub tree: T,
    /// Each identifier and string literal once, by first appearance.
    pub words: Vec<Arc<str>>,
    /// Of a module: each word and numeral that stands outside quotes, likewise.
    pub bare: Vec<Arc<str>>,
}
