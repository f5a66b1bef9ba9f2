//! What is true of a translation's symbols, whatever the sizes.
//!
//! In the intended structure, the atoms are the members of the sorts and the names in the spec, and the
//! sets are all sets of those. Each axiom holds there, so what follows from the axioms does too. The
//! facts about cardinalities are proved in `proofs/Symcheck/Sizes/Quorums.lean`, by the names given here.

use super::term::{
    Kind, Sort, Symbol, Term, Var, all, any, apply, at_most, card, equal, exists, for_all, has,
    implies, ite, name, plus, sort,
};
use crate::value::Value;
use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;
use itertools::Itertools;

/// A sort of a fixed size up to this has a name for each of its subsets.
const MAX_NAMED_SUBSETS: usize = 5;

#[derive(Default)]
pub struct Signature {
    /// For each sort, whether its members are strings.
    pub sorts: Vec<bool>,
    pub names: IndexSet<Value>,
    /// What each named set holds.
    pub definitions: HashMap<Symbol, Term>,
    /// How many have been made.
    pub variables: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The step, and what goes wrong.
    Goal,
    Lemma,
    /// What the constants and the variables can be.
    Type,
    /// With a delay, by which its instances wait for those of others.
    Axiom(u32),
}

/// Formulas to refute together.
pub struct Problem {
    pub formulas: Vec<(Term, Role)>,
    variables: usize,
}

fn more(a: Term, b: Term) -> Term {
    !at_most(a, b)
}

impl Problem {
    pub fn variable(&mut self, sort: Sort) -> Var {
        self.variables += 1;
        Var(self.variables, sort)
    }

    fn add_axiom(&mut self, delay: u32, axiom: Term) {
        self.formulas.push((axiom, Role::Axiom(delay)));
    }

    fn of_each_atom(&mut self, claim: impl FnOnce(Term) -> Term) {
        let atom = self.variable(Sort::Atom);
        self.add_axiom(0, for_all(&[atom], claim(atom.into())));
    }

    /// For any sets that are counted: if their cardinalities pass a test, some atom is in them in a certain
    /// way. The first `alike` of them can be swapped, and are wanted only if they differ, and from `whole`.
    fn of_counts<const N: usize>(
        &mut self,
        (delay, alike, whole): (u32, usize, Option<&Term>),
        test: impl FnOnce([Term; N]) -> Term,
        way: impl FnOnce([Term; N], Term) -> Term,
    ) {
        let (sets, atom) = ([(); N].map(|()| self.variable(Sort::Set)), self.variable(Sort::Atom));
        let counts = sets.map(|set| card(set.into()));
        let occur = counts.iter().map(|count| apply(Symbol::Occurs, [count.clone()]));
        let ascend = sets[..alike]
            .windows(2)
            .map(|pair| apply(Symbol::Occurs, pair.iter().map(|&set| set.into())));
        let are_parts =
            whole.iter().flat_map(|&whole| sets.map(|set| !equal(set.into(), whole.clone())));
        let premise = all(occur.chain(ascend).chain(are_parts).chain([test(counts.clone())]));
        let some = exists(&[atom], way(sets.map(|set| has(set.into(), atom.into())), atom.into()));
        self.add_axiom(delay, for_all(&sets, implies(premise, some)));
    }

    fn add_cardinalities(&mut self, wholes: Vec<Term>) {
        let (set, atom) = (self.variable(Sort::Set), self.variable(Sort::Atom));
        let (count, is_filled) = (card(set.into()), exists(&[atom], has(set.into(), atom.into())));
        // `card_nonneg` and `card_pos`
        let basics = all([
            at_most(0.into(), count.clone()),
            implies(is_filled, more(count.clone(), 0.into())),
        ]);
        self.of_counts((2, 0, None), |[p]| more(p, 0.into()), |[p], _| p);
        self.add_axiom(0, for_all(&[set], implies(apply(Symbol::Occurs, [count]), basics)));
        // `not_subset`, `not_covered` and `overlap_or_stray`
        self.of_counts((2, 0, None), |[p, q]| more(p, q), |[p, q], _| all([p, !q]));
        self.of_counts(
            (4, 2, None),
            |[p, q, r]| more(r, plus(p, q)),
            |[p, q, r], _| all([r, !p, !q]),
        );
        let meet_or_leave = |[p, q]: [Term; 2], whole: Term| {
            any([all([p.clone(), q.clone()]), all([any([p, q]), !whole])])
        };
        self.of_counts(
            (4, 2, None),
            |[p, q, r]| more(plus(p, q), r),
            |[p, q, r], _| meet_or_leave([p, q], r),
        );
        for whole in wholes {
            let (size, is_member) = (|| card(whole.clone()), |atom| has(whole.clone(), atom));
            // `overlap_or_stray` again, `overlap_outside` and `three_overlap`
            self.of_counts(
                (0, 2, Some(&whole)),
                |[p, q]| more(plus(p, q), size()),
                |sets, atom| meet_or_leave(sets, is_member(atom)),
            );
            self.of_counts(
                (3, 2, Some(&whole)),
                |[p, q, r]| more(plus(p, q), plus(size(), r)),
                |[p, q, r], atom| {
                    any([all([p.clone(), q.clone(), !r]), all([any([p, q]), !is_member(atom)])])
                },
            );
            self.of_counts(
                (3, 3, Some(&whole)),
                |[p, q, r]| more(plus(plus(p, q), r), plus(size(), size())),
                |sets, atom| any([all(sets.clone()), all([any(sets), !is_member(atom)])]),
            );
        }
        // `two_more`: a set that is larger by two has two members that the other lacks.
        let (sets, atoms) = (
            [(); 2].map(|()| self.variable(Sort::Set)),
            [(); 2].map(|()| self.variable(Sort::Atom)),
        );
        let ([p, q], [a, b]) = (sets.map(Term::from), atoms.map(Term::from));
        let is_extra =
            |atom: &Term| all([has(p.clone(), atom.clone()), !has(q.clone(), atom.clone())]);
        let two = exists(&atoms, all([is_extra(&a), is_extra(&b), !equal(a, b)]));
        let occur = [&p, &q].map(|set| apply(Symbol::Occurs, [card(set.clone())]));
        self.add_axiom(
            3,
            for_all(
                &sets,
                implies(
                    all(occur.into_iter().chain([more(card(p), plus(card(q), 1.into()))])),
                    two,
                ),
            ),
        );
    }

    /// Says what the atoms are, and so what each cardinality is.
    fn fix_sizes(&mut self, sizes: &[usize], names: &[Term], ranges_over_sets: bool) {
        let members = sizes
            .iter()
            .map(|&size| (0..size).map(|_| Term::from(self.variable(Sort::Atom))).collect_vec())
            .collect_vec();
        let atoms = [names, &members.concat()].concat();
        self.of_each_atom(|atom| any(atoms.iter().map(|known| equal(atom.clone(), known.clone()))));
        let set = self.variable(Sort::Set);
        let counted = atoms
            .iter()
            .map(|atom| ite(has(set.into(), atom.clone()), 1.into(), 0.into()))
            .fold(0.into(), plus);
        self.add_axiom(
            0,
            for_all(
                &[set],
                implies(
                    apply(Symbol::Occurs, [card(set.into())]),
                    equal(card(set.into()), counted),
                ),
            ),
        );
        for (index, own) in members.iter().enumerate() {
            let apart = own.iter().array_combinations().map(|[a, b]| !equal(a.clone(), b.clone()));
            self.add_axiom(
                0,
                all(own.iter().map(|member| has(sort(index), member.clone())).chain(apart)),
            );
            for subset in own
                .iter()
                .powerset()
                .take_while(|_| ranges_over_sets && own.len() <= MAX_NAMED_SUBSETS)
            {
                let set = Term::from(self.variable(Sort::Set));
                let holds = atoms.iter().map(|atom| {
                    equal(has(set.clone(), atom.clone()), subset.contains(&atom).into())
                });
                self.add_axiom(
                    1,
                    all(holds.chain([equal(card(set.clone()), (subset.len() as i64).into())])),
                );
            }
        }
    }
}

impl Signature {
    pub fn is_string(&self, name: usize) -> bool {
        matches!(self.names[name], Value::Str(_))
    }

    /// Some formulas with the axioms and definitions that they need, for all sizes or for these.
    pub fn problem(&self, formulas: Vec<(Term, Role)>, sizes: Option<&[usize]>) -> Problem {
        let mut problem = Problem { formulas, variables: self.variables };
        let (mut symbols, mut compares_sets, mut ranges_over_sets, mut done) =
            (HashSet::default(), false, false, 0);
        let mut counted = IndexSet::<Term>::new();
        while let Some((formula, _)) = problem.formulas.get(done).cloned() {
            formula.walk(&mut |part| {
                match part.kind() {
                    Kind::Apply(symbol, args) => {
                        let definition =
                            self.definitions.get(symbol).filter(|_| !symbols.contains(symbol));
                        problem.formulas.extend(
                            definition.map(|definition| (definition.clone(), Role::Axiom(0))),
                        );
                        symbols.insert(*symbol);
                        if let (Symbol::Card, [set]) = (symbol, &args[..])
                            && matches!(set.kind(), Kind::Apply(Symbol::Members(_), _))
                        {
                            counted.insert(set.clone());
                        }
                        compares_sets |= matches!(symbol, Symbol::Function(..))
                            && args.iter().any(|arg| arg.sort() == Sort::Set);
                    }
                    Kind::Equal([a, _]) => compares_sets |= a.sort() == Sort::Set,
                    Kind::Exists(vars, _) => {
                        ranges_over_sets |= vars.iter().any(|var| var.1 == Sort::Set)
                    }
                    _ => {}
                }
                true
            });
            done += 1;
        }

        let (is_string, sorts) =
            (|atom| apply(Symbol::IsString, [atom]), (0..self.sorts.len()).map(sort));
        let names = (0..self.names.len()).map(name).collect_vec();
        for (index, name) in names.iter().enumerate() {
            let is_no_member = sorts.clone().map(|sort| !has(sort, name.clone()));
            problem.add_axiom(
                0,
                all(is_no_member
                    .chain([equal(is_string(name.clone()), self.is_string(index).into())])),
            );
        }
        for [a, b] in sorts.clone().array_combinations() {
            problem.of_each_atom(|atom| !all([has(a, atom.clone()), has(b, atom)]));
        }
        for (sort, &are_strings) in sorts.zip(&self.sorts) {
            let member = problem.variable(Sort::Atom);
            problem.add_axiom(1, has(sort.clone(), member.into()));
            if symbols.contains(&Symbol::IsString) {
                problem.of_each_atom(|atom| {
                    implies(has(sort, atom.clone()), equal(is_string(atom), are_strings.into()))
                });
            }
        }
        if compares_sets {
            let ([p, q], atom) =
                ([(); 2].map(|()| problem.variable(Sort::Set)), problem.variable(Sort::Atom));
            let differ =
                exists(&[atom], !equal(has(p.into(), atom.into()), has(q.into(), atom.into())));
            problem.add_axiom(2, for_all(&[p, q], any([equal(p.into(), q.into()), differ])));
        }
        match sizes {
            Some(sizes) => problem.fix_sizes(sizes, &names, ranges_over_sets),
            None if symbols.contains(&Symbol::Card) => {
                problem.add_cardinalities(counted.into_iter().collect())
            }
            None => {}
        }
        problem
    }
}

/// The SMT-LIB commands that declare and assert some formulas.
pub fn script<'t>(formulas: impl Iterator<Item = &'t Term> + Clone) -> String {
    let (mut declarations, mut names) = (IndexSet::<String>::new(), IndexSet::<usize>::new());
    for formula in formulas.clone() {
        declarations.extend(formula.free().iter().map(|var| format!("{var} () {}", var.1)));
        formula.walk(&mut |part| {
            if let Kind::Apply(symbol, args) = part.kind()
                && !symbol.is_arithmetic()
                && *symbol != Symbol::Occurs
            {
                declarations.insert(format!(
                    "{symbol} ({}) {}",
                    args.iter().map(Term::sort).format(" "),
                    symbol.sort()
                ));
                names.extend(part.as_name());
            }
            true
        });
    }
    let mut text = format!("(declare-sort {} 0)\n(declare-sort {} 0)\n", Sort::Atom, Sort::Set);
    text.extend(declarations.iter().map(|declaration| format!("(declare-fun {declaration})\n")));
    text.extend(
        (names.len() > 1)
            .then(|| format!("(assert (distinct {}))\n", names.into_iter().map(name).format(" "))),
    );
    text.extend(formulas.map(|formula| format!("(assert {formula})\n")));
    text
}
