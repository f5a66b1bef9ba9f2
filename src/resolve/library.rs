//! The built-in modules, whose texts are in `modules/`.

use super::definition::defined_name;
use crate::source::Sources;
use crate::syntax::tla::ast::Unit;
use crate::syntax::tla::parse_module;

macro_rules! modules {
    ($($name:ident),* $(,)?) => {
        &[$((stringify!($name), include_str!(concat!("../../modules/", stringify!($name), ".tla")))),*]
    };
}

/// The most common first, because a hint names the first module that defines an operator.
#[rustfmt::skip]
const MODULES: &[(&str, &str)] = modules![
    Naturals, Integers, Sequences, FiniteSets, TLC, Bags, Reals, RealTime,
    Apalache, Variants, Option,
    Folds, Functions, FiniteSetsExt, SequencesExt, BagsExt, Bitwise, Combinatorics,
    DyadicRationals, Graphs, UndirectedGraphs, Relation, VectorClocks,
    Json, TLCExt, Randomization, IOUtils, CSV, SVG,
    TLAPS, NaturalsInduction, WellFoundedInduction, FiniteSetTheorems, SequenceTheorems,
    FunctionTheorems, SequencesExtTheorems, BagsTheorems, FiniteSetsExtTheorems, FoldsTheorems,
    GraphTheorems,
    Reductions, GraphWalks,
];

/// What an expression on the command line can use without importing it.
pub const FOR_EXPRESSIONS: [&str; 5] = ["Integers", "Sequences", "FiniteSets", "TLC", "Bags"];

pub fn names<'a>() -> impl Iterator<Item = &'a str> {
    MODULES.iter().map(|module| module.0)
}

pub fn text_of(name: &str) -> Option<&'static str> {
    MODULES.iter().find(|module| module.0 == name).map(|module| module.1)
}

pub fn module_defining(operator: &str) -> Option<&'static str> {
    let defines = |(name, text): &&(&str, &str)| {
        let file = Sources::default().add_built_in(name, "");
        parse_module(file, text).is_ok_and(|parsed| {
            parsed.tree.units.iter().any(|unit| match unit {
                Unit::Definition { local: false, definition } => {
                    &*defined_name(definition).text == operator
                }
                Unit::Theorem { name: Some(name), .. } => &*name.text == operator,
                _ => false,
            })
        })
    };
    MODULES.iter().filter(|module| module.1.contains(operator)).find(defines).map(|module| module.0)
}
