//! Ranks the strings of a spec in the order in which TLC interns them, which `CHOOSE` follows.
//!
//! Its parser interns each token, and a string with its quotes, so all names and numerals come
//! first, in the order in which the files are parsed. Strings lose their quotes when a module is
//! analysed, which is after the modules that it imports.

use crate::value::Strings;
use foldhash::{HashMap, HashSet};
use std::sync::Arc;

/// What a module contributes to the order.
#[derive(Clone, Default)]
pub struct Vocabulary {
    pub extends: Vec<Arc<str>>,
    pub instances: Vec<Arc<str>>,
    /// The words and numerals outside quotes, by first appearance.
    pub bare: Vec<Arc<str>>,
    /// Holds the string literals by first appearance.
    pub words: Vec<Arc<str>>,
}

/// What TLC's copy of each standard module extends, instantiates and names. Ours are written in
/// other words, and a string such as `"a"` ranks with the parameter of that name.
#[rustfmt::skip]
const STANDARD: &[[&str; 4]] = &[
    ["Naturals", "", "", "Nat a b n"],
    ["Integers", "Naturals", "", "Int a 0"],
    ["Reals", "Integers", "", "Real a b m Infinity i r"],
    ["RealTime", "Reals", "", "now RTBound A v D E TNext t 0 Timer MaxTime MinTime RTnow NowNext r Real"],
    ["Sequences", "", "Naturals", "Seq S 1 n Nat Len s t i Append e Head Tail SubSeq m SelectSeq Test F 0"],
    ["FiniteSets", "", "Naturals Sequences", "IsFiniteSet S seq Seq s n 1 Len Cardinality CS T 0 x"],
    ["Bags", "TLC", "Naturals", "IsABag B n Nat 0 BagToSet SetToBag S e 1 BagIn EmptyBag B1 B2 d Sum f DSum elt \
        BagUnion SubBag RemoveFromDom x y Combine BagSet i Biggest Range r s RSB BB BagOfAll F BagCardinality CopiesIn"],
    ["TLC", "", "Naturals Sequences FiniteSets", "Print out val PrintT Assert v JavaTime n Nat TLCGet i TLCSet d e x f g \
        Permutations S w SortSeq s Op Perm p 1 Len j RandomElement Any ToString a b TLCEval"],
    ["TLCExt", "", "TLC Integers", "AssertEq a b PrintT AssertError err exp FailsEval e TLCError s Assert \
        TLCGetOrDefault key defaultVal n TLCGetAndSet Op val oldVal v TLCSet Trace CounterExample ToTrace CE \
        TLCModelValue str ToString TLCDefer expression TLCNoOp PickSuccessor bool TLCCache closure TLCFP var i Int \
        TLCEvalDefinition definitionName"],
    ["Randomization", "", "Naturals FiniteSets", "RandomSubset k S T Cardinality RandomSetOfSubsets n \
        TestRandomSetOfSubsets i 1 5"],
    ["Json", "", "Sequences FiniteSets TLC", "IsSequence F D ToJsonKeyValue d ToString ToJsonObjectString \
        ToJsonArrayString ToJsonString IsFiniteSet ToJson value ToJsonArray ToJsonObject JsonSerialize \
        absoluteFilename JsonDeserialize val ndJsonSerialize ndJsonDeserialize"],
    ["Toolbox", "", "Naturals FiniteSets TLC", "_TETrace f Nat 0 _TETraceLength Cardinality _TEPosition TLCGet 1"],
];

/// What is built in of these modules has [`STANDARD`]'s words.
pub fn is_standard(module: &str) -> bool {
    STANDARD.iter().any(|row| row[0] == module)
}

/// A module that is missing from `modules` is a standard one, or has no words that count.
pub fn rank(strings: &Strings, root: &str, mut modules: HashMap<Arc<str>, Vocabulary>) {
    let list = |text: &str| text.split_whitespace().map(Arc::from).collect();
    for [module, extends, instances, names] in STANDARD {
        modules.entry(Arc::from(*module)).or_insert_with(|| Vocabulary {
            extends: list(extends),
            instances: list(instances),
            bare: list(&format!("{extends} {instances} {names}")),
            words: Vec::new(),
        });
    }
    // The parser knows these before it reads a file.
    strings.appear(&["STRING", "FALSE", "TRUE", "BOOLEAN"]);
    let mut ranking = Ranking { strings, modules: &modules, done: HashSet::default() };
    for pass in [Pass::Parse, Pass::Extends, Pass::Instances, Pass::Analyse] {
        ranking.visit(pass, root);
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Pass {
    Parse,
    /// Parses all that a module extends.
    Extends,
    /// Parses the instantiated modules, each with what it extends.
    Instances,
    Analyse,
}

struct Ranking<'a> {
    strings: &'a Strings,
    modules: &'a HashMap<Arc<str>, Vocabulary>,
    done: HashSet<(Pass, &'a str)>,
}

impl<'a> Ranking<'a> {
    fn visit(&mut self, pass: Pass, name: &'a str) {
        let Some(module) = self.modules.get(name).filter(|_| self.done.insert((pass, name))) else {
            return;
        };
        let imports = module.extends.iter().chain(&module.instances);
        match pass {
            Pass::Parse => self.strings.appear(&module.bare),
            Pass::Extends => {
                module.extends.iter().for_each(|name| self.visit(Pass::Parse, name));
                module.extends.iter().for_each(|name| self.visit(pass, name));
            }
            Pass::Instances => {
                for name in &module.instances {
                    self.visit(Pass::Parse, name);
                    self.visit(Pass::Extends, name);
                }
                imports.for_each(|name| self.visit(pass, name));
            }
            Pass::Analyse => {
                imports.for_each(|name| self.visit(pass, name));
                self.strings.appear(&module.words);
            }
        }
    }
}
