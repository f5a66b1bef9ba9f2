//! The symbols of a translation as SMT-LIB, and what is true of them whatever the sizes.
//!
//! In the intended structure, the atoms are the members of the sorts and the names in the spec, and the
//! sets are all sets of those. Each axiom holds there, so what follows from the axioms does too. The
//! facts about cardinalities are proved in `proofs/Symcheck/Sizes/Quorums.lean`.

use super::term::{Term, Var, name, sort};
use crate::value::Value;
use indexmap::IndexSet;
use itertools::Itertools;

/// What a script is told about the sorts and the sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Background<'a> {
    Majorities,
    /// Each further fact also gives the solver more to try.
    AllFacts,
    /// The intended structure itself, with so many members in each sort.
    Structure(&'a [usize]),
}

/// A formula as text, which threads can share. Its free variables are constants.
#[derive(Clone)]
pub struct Sentence {
    pub text: String,
    free: Vec<Var>,
}

#[derive(Default)]
pub struct Signature {
    /// For each sort, whether its members are strings.
    pub sorts: Vec<bool>,
    pub names: IndexSet<Value>,
    /// Each symbol with its declaration, and then any definition, which speaks only of earlier ones.
    pub symbols: Vec<(String, String)>,
}

impl From<&Term> for Sentence {
    fn from(term: &Term) -> Sentence {
        Sentence { text: term.to_string(), free: term.free().to_vec() }
    }
}

/// The facts of each sort `U`, and with `r` those of any set.
const OF_SORTS: &str = "(assert (exists ((a Atom)) (has U a)))
(assert (forall ((p Atoms) (q Atoms)) (! (=> (> (+ (card p) (card q)) (card U)) (exists ((a Atom))
  (or (and (has p a) (has q a)) (and (or (has p a) (has q a)) (not (has U a)))))) :pattern ((card p) (card q)))))\n";
const OF_CARDINALITY: &str = "(assert (forall ((p Atoms)) (! (and (>= (card p) 0)
  (= (> (card p) 0) (exists ((a Atom)) (has p a)))) :pattern ((card p)))))
(assert (forall ((p Atoms) (q Atoms)) (! (=> (> (card p) (card q))
  (exists ((a Atom)) (and (has p a) (not (has q a))))) :pattern ((card p) (card q)))))\n";
const FURTHER_OF_SORTS: &str = "(assert (forall ((p Atoms) (q Atoms) (r Atoms)) (! (and
  (=> (> (+ (card p) (card q)) (+ (card U) (card r))) (exists ((a Atom))
    (or (and (has p a) (has q a) (not (has r a))) (and (or (has p a) (has q a)) (not (has U a))))))
  (=> (> (+ (card p) (card q) (card r)) (* 2 (card U))) (exists ((a Atom))
    (or (and (has p a) (has q a) (has r a)) (and (or (has p a) (has q a) (has r a)) (not (has U a)))))))
  :pattern ((card p) (card q) (card r)))))\n";
const FURTHER_OF_CARDINALITY: &str = "(assert (forall ((p Atoms) (q Atoms) (r Atoms)) (! (and
  (=> (> (+ (card p) (card q)) (card r)) (exists ((a Atom))
    (or (and (has p a) (has q a)) (and (or (has p a) (has q a)) (not (has r a))))))
  (=> (> (card r) (+ (card p) (card q))) (exists ((a Atom)) (and (has r a) (not (has p a)) (not (has q a))))))
  :pattern ((card p) (card q) (card r)))))\n";
const EXTENSIONALITY: &str = "(assert (forall ((p Atoms) (q Atoms))
  (or (= p q) (exists ((a Atom)) (not (= (has p a) (has q a)))))))\n";

impl Signature {
    /// The script that asserts some sentences, each of them under a Boolean constant if it has one.
    pub fn script(
        &self,
        sentences: &[(Option<&str>, &Sentence)],
        background: Background,
    ) -> String {
        let assertion = |&(switch, sentence): &(Option<&str>, &Sentence)| match switch {
            Some(switch) => format!("(assert (=> {switch} {}))\n", sentence.text),
            None => format!("(assert {})\n", sentence.text),
        };
        let mut body: String = sentences.iter().map(assertion).collect();
        for (symbol, declaration) in self.symbols.iter().rev() {
            if body.contains(symbol) {
                body.insert_str(0, declaration);
            }
        }
        let mut text = match background {
            Background::Structure(sizes) => self.structure(sizes),
            _ => self.axioms(body.contains("(card "), background == Background::AllFacts),
        };
        let free = sentences.iter().flat_map(|pair| &pair.1.free).unique();
        text.extend(free.map(|var| format!("(declare-fun {var} () {})\n", var.1)));
        let switches = sentences.iter().filter_map(|pair| pair.0).unique();
        text.extend(switches.map(|switch| format!("(declare-fun {switch} () Bool)\n")));
        text + &body
    }

    pub fn is_string(&self, name: usize) -> bool {
        matches!(self.names[name], Value::Str(_))
    }

    fn axioms(&self, counts: bool, is_all: bool) -> String {
        let mut text =
            "(declare-sort Atom 0)\n(declare-sort Atoms 0)\n(declare-fun has (Atoms Atom) Bool)
(declare-fun card (Atoms) Int)\n(declare-fun string (Atom) Bool)\n"
                .to_string();
        let (names, sorts) = ((0..self.names.len()).map(name), (0..self.sorts.len()).map(sort));
        text.extend(names.clone().map(|name| format!("(declare-fun {name} () Atom)\n")));
        text.extend(sorts.clone().map(|sort| format!("(declare-fun {sort} () Atoms)\n")));
        text.extend(
            (self.names.len() > 1)
                .then(|| format!("(assert (distinct {}))\n", names.clone().format(" "))),
        );
        for (index, name) in names.enumerate() {
            text += &format!("(assert (= (string {name}) {}))\n", self.is_string(index));
            text.extend(sorts.clone().map(|sort| format!("(assert (not (has {sort} {name})))\n")));
        }
        for [a, b] in sorts.clone().array_combinations() {
            text += &format!("(assert (forall ((a Atom)) (not (and (has {a} a) (has {b} a)))))\n");
        }

        for (sort, are_strings) in sorts.zip(&self.sorts) {
            text += &format!(
                "(assert (forall ((a Atom)) (=> (has {sort} a) (= (string a) {are_strings}))))\n"
            );
            let facts = match counts {
                true => [OF_SORTS, if is_all { FURTHER_OF_SORTS } else { "" }].concat(),
                false => "(assert (exists ((a Atom)) (has U a)))\n".into(),
            };
            text += &facts.replace('U', &sort.to_string());
        }
        let further = [
            (counts, OF_CARDINALITY),
            (counts && is_all, FURTHER_OF_CARDINALITY),
            (!counts && is_all, EXTENSIONALITY),
        ];
        text.extend(further.into_iter().filter(|pair| pair.0).map(|pair| pair.1));
        text
    }

    /// A set has a bit for each atom.
    fn structure(&self, sizes: &[usize]) -> String {
        let names =
            (0..self.names.len()).map(|at| (name(at).to_string(), self.is_string(at), None));
        let members = sizes.iter().enumerate().flat_map(|(sort, &size)| {
            (0..size).map(move |at| (format!("member{sort}_{at}"), self.sorts[sort], Some(sort)))
        });
        let atoms = names.chain(members).collect_vec();
        let each = |write: &dyn Fn(&(String, bool, Option<usize>)) -> String| {
            atoms.iter().map(write).join(" ")
        };
        let mut text = format!(
            "(declare-datatypes ((Atom 0)) (({})))\n(declare-datatypes ((Atoms 0)) (((atoms {}))))
(define-fun has ((p Atoms) (a Atom)) Bool (or false {}))\n(define-fun card ((p Atoms)) Int (+ 0 {}))
(define-fun string ((a Atom)) Bool (or false {}))\n",
            each(&|atom| format!("({})", atom.0)),
            each(&|atom| format!("(has_{} Bool)", atom.0)),
            each(&|atom| format!("(and (= a {0}) (has_{0} p))", atom.0)),
            each(&|atom| format!("(ite (has_{} p) 1 0)", atom.0)),
            each(&|atom| format!("(and (= a {}) {})", atom.0, atom.1)),
        );
        for index in 0..sizes.len() {
            let bits = each(&|atom| (atom.2 == Some(index)).to_string());
            text += &format!("(define-fun {} () Atoms (atoms {bits}))\n", sort(index));
        }
        text
    }
}
