//! The atoms in which IC3 describes a state. They tell any two states apart, unless those differ
//! only in unbounded integers.

use super::cells::View;
use super::comparisons;
use crate::eval::Result;
use crate::model::{Atom, Literal, Place, Shape, Sorts};
use crate::symbolic::arena::{Arena, Cell};
use crate::symbolic::circuit::{Assignment, Circuit, Number, Term};
use crate::value::Value;
use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use itertools::Itertools;
use std::collections::BTreeSet;

const MAX_COMPARISONS: usize = 1_500;
/// Up to this many integers are each compared with each.
const MAX_COMPARED: usize = 32;
const MAX_REFINEMENTS: usize = 3;

#[derive(Default)]
pub struct Vocabulary {
    /// Each with its term before a step.
    atoms: IndexMap<Atom, Term, RandomState>,
    /// The places that always hold one of some scalars. A state is described by those that it does
    /// not hold, since leaving out some of those gives any set of them.
    choices: HashMap<Place, BTreeSet<Value>>,
    integers: HashMap<Number, Place>,
    comparisons: usize,
    refinements: usize,
}

impl Vocabulary {
    pub fn new(arena: &mut Arena, now: &mut View, shapes: &[Shape], sorts: &Sorts) -> Result<Self> {
        let mut this = Vocabulary::default();
        let places = (0..).map(|variable| Place { variable, keys: Vec::new() });
        let mut pending: Vec<_> = places.zip(shapes.to_vec()).map(|pair| (pair, true)).collect();
        pending.reverse();
        while let Some(((place, shape), is_certain)) = pending.pop() {
            let mut atoms = Vec::new();
            if shape.is_boolean() {
                atoms.push(Atom::Is(place.clone(), true.into()));
            } else {
                atoms.extend(shape.scalars.iter().map(|one| Atom::Is(place.clone(), one.clone())));
                if is_certain && shape.is_only_scalars() {
                    this.choices.insert(place.clone(), shape.scalars.clone());
                }
            }
            let elements = shape.subsets.iter().flatten();
            atoms.extend(elements.map(|element| Atom::HasElement(place.clone(), element.clone())));
            for key in shape.keys().into_iter().rev() {
                let is_optional = shape.may_lack(key);
                atoms.extend(is_optional.then(|| Atom::HasKey(place.clone(), key.clone())));
                let is_certain = is_certain && !is_optional && shape.scalars.is_empty();
                pending.push(((place.at(key), shape.at(key, sorts)), is_certain));
            }
            if shape.integers.is_some()
                && let (_, cell) = now.integer(arena, &place)
                && let Cell::Integer(number) = arena.cell(cell)
            {
                this.integers.insert(number, place);
            }
            this.extend(arena, now, atoms)?;
        }
        this.compare(arena, now, comparisons::in_circuit(&arena.circuit, &this.integers))?;
        Ok(this)
    }

    pub fn atoms(&self) -> impl Iterator<Item = &Atom> {
        self.atoms.keys()
    }

    fn extend(&mut self, arena: &mut Arena, now: &mut View, atoms: Vec<Atom>) -> Result<()> {
        for atom in atoms {
            let term = now.atom(arena, &atom)?;
            // The first node is the constant.
            if term.node() > 0 {
                self.atoms.insert(atom, term);
            }
        }
        Ok(())
    }

    /// Returns whether any was new.
    fn compare(&mut self, arena: &mut Arena, now: &mut View, atoms: Vec<Atom>) -> Result<bool> {
        let new = atoms.into_iter().filter(|atom| !self.atoms.contains_key(atom)).unique();
        let new: Vec<_> = new.take(MAX_COMPARISONS - self.comparisons).collect();
        let before = self.atoms.len();
        self.extend(arena, now, new)?;
        self.comparisons += self.atoms.len() - before;
        Ok(self.atoms.len() > before)
    }

    /// Adds comparisons, and returns whether there were any: first those of each integer with each
    /// other, and then what must hold before a step for the known ones to hold after it.
    pub fn refine(&mut self, arena: &mut Arena, now: &mut View, next: &mut View) -> Result<bool> {
        while self.refinements < MAX_REFINEMENTS && !self.integers.is_empty() {
            self.refinements += 1;
            let atoms = match self.refinements {
                1 if self.integers.len() <= MAX_COMPARED => {
                    comparisons::between(&self.integers.values().sorted().collect_vec())
                }
                _ => {
                    self.atoms.keys().try_for_each(|atom| next.atom(arena, atom).map(drop))?;
                    comparisons::in_circuit(&arena.circuit, &self.integers)
                }
            };
            if self.compare(arena, now, atoms)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The state before the step. What holds comes first, so that a solver's core prefers it.
    pub fn describe(&self, circuit: &Circuit, model: &mut Assignment) -> Vec<Literal> {
        let mut literals = Vec::new();
        for (atom, &term) in &self.atoms {
            let holds = model.truth(circuit, term);
            if !holds || !matches!(atom, Atom::Is(place, _) if self.choices.contains_key(place)) {
                literals.push(Literal { atom: atom.clone(), holds });
            }
        }
        literals.sort_by_key(|literal| !literal.holds);
        literals
    }

    /// The same cube, with `x = v` where it rules out all other values.
    pub fn shortened(&self, mut literals: Vec<Literal>) -> Vec<Literal> {
        for (place, values) in literals.iter().filter_map(Literal::inequality).into_group_map() {
            let left = self.choices.get(&place).into_iter().flatten();
            if let Ok(only) = left.filter(|value| !values.contains(value)).exactly_one() {
                literals.retain(|literal| literal.inequality().is_none_or(|pair| pair.0 != place));
                literals.push(Literal { atom: Atom::Is(place, only.clone()), holds: true });
            }
        }
        literals.sort();
        literals
    }
}
