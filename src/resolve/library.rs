//! The built-in modules, whose texts are in `modules/`.

use super::definition::defined_name;
use crate::source::Sources;
use crate::syntax::tla::ast::Unit;
use crate::syntax::tla::parse_module;
use foldhash::HashMap;
use std::sync::{Arc, LazyLock};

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
    Json, TLCExt, Randomization, Toolbox, IOUtils, CSV, SVG,
    Quorum, Statistics, GraphViz, HTML, ShiViz, DifferentialEquations,
    TLAPS, NaturalsInduction, WellFoundedInduction, FiniteSetTheorems, SequenceTheorems,
    FunctionTheorems, SequencesExtTheorems, BagsTheorems, FiniteSetsExtTheorems, FoldsTheorems,
    GraphTheorems, QuorumTheorems,
    Reductions, GraphWalks, SavedTraces,
];

/// Those that only the other built-in modules import. No file hides them there.
pub const HELPERS: [&str; 2] = ["Reductions", "GraphWalks"];

/// The operators that TLC or Apalache binds by module and name, wherever the module's file is. In
/// such a file they are often placeholders, or differ in the order in which they fold. `*` is all.
#[rustfmt::skip]
const BOUND: &[(&str, &str)] = &[
    ("Naturals", "*"), ("Integers", "*"), ("Sequences", "*"), ("FiniteSets", "*"), ("Bags", "*"),
    ("TLC", "*"), ("TLCExt", "*"), ("Randomization", "*"), ("Json", "*"), ("Apalache", "*"),
    ("Variants", "*"), ("IOUtils", "*"), ("CSV", "*"),
    ("Reals", "Real / Infinity"),
    ("BagsExt", "FoldBag"),
    ("Bitwise", "& | ^^ Not shiftR"),
    ("Combinatorics", "choose factorial"),
    ("DyadicRationals", "Reduce"),
    ("FiniteSetsExt", "FoldSet Quantify kSubset"),
    ("Functions", "AntiFunction FoldFunction FoldFunctionOnSet IsInjective"),
    ("Graphs", "AreConnectedIn IsStronglyConnected SimplePath"),
    ("SequencesExt", "AllSubSeqs Contains FoldLeft FoldLeftDomain FoldRight FoldRightDomain FoldSeq \
        IsPrefix LongestCommonPrefix RemoveFirst RemoveFirstMatch ReplaceAllSubSeqs \
        ReplaceFirstSubSeq SelectInSeq SelectInSubSeq SelectLastInSeq SelectLastInSubSeq SetToSeq \
        SetToSeqs Suffixes"),
    ("GraphViz", "DotDiGraph"),
    ("Statistics", "ChiSquare"),
    ("SVG", "NodeOfRingNetwork NodesOfDirectedMultiGraph PointOnLine SVGElemToString"),
    ("UndirectedGraphs", "AreConnectedIn ConnectedComponents SimplePath"),
    ("VectorClocks", "CausalOrder"),
];

pub fn binds_any(module: &str) -> bool {
    BOUND.iter().any(|entry| entry.0 == module)
}

/// Whether a user's copy of the module gets the built-in operator in place of its own.
pub fn binds(module: &str, operator: &str) -> bool {
    let mut names =
        BOUND.iter().filter(|entry| entry.0 == module).flat_map(|entry| entry.1.split(' '));
    names.any(|name| name == "*" || name == operator)
}

/// What an expression on the command line can use without importing it.
pub const FOR_EXPRESSIONS: [&str; 5] = ["Integers", "Sequences", "FiniteSets", "TLC", "Bags"];

pub fn names<'a>() -> impl Iterator<Item = &'a str> {
    MODULES.iter().map(|module| module.0)
}

pub fn text_of(name: &str) -> Option<&'static str> {
    MODULES.iter().find(|module| module.0 == name).map(|module| module.1)
}

/// The first module that defines an operator or a theorem. They are parsed once, for all errors.
pub fn module_defining(operator: &str) -> Option<&'static str> {
    static HOMES: LazyLock<HashMap<Arc<str>, &str>> = LazyLock::new(|| {
        let mut homes = HashMap::default();
        for &(module, text) in MODULES.iter().rev() {
            let parsed = parse_module(Sources::default().add_built_in(module, ""), text);
            let names =
                parsed.iter().flat_map(|parsed| &parsed.tree.units).filter_map(|unit| match unit {
                    Unit::Definition { local: false, definition } => Some(defined_name(definition)),
                    Unit::Theorem { name, .. } => name.as_ref(),
                    _ => None,
                });
            homes.extend(names.map(|name| (name.text.clone(), module)));
        }
        homes
    });
    HOMES.get(operator).copied()
}
