//! What random behaviours suggest: the values that variables take, and facts that never coincide.

use super::Instance;
use super::cells::{View, fits};
use crate::eval::{self, Evaluator, State};
use crate::model::{Atom, Cube, Judge, Literal, Shape, Sorts};
use crate::symbolic::circuit::TRUE;
use crate::value::Value;
use fixedbitset::FixedBitSet;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use itertools::Itertools;

/// A walk chooses among this many of a state's successors.
const CHOICES: usize = 500;

/// Beyond these, guessing costs more than it is likely to save.
const MAX_ATOMS: usize = 1_000;
const MAX_GUESSES: usize = 1_500;

#[derive(Clone, Copy)]
struct Effort {
    walks: usize,
    length: usize,
    generated: usize,
}

/// Long enough for a counter without a bound to show that.
const FOR_SHAPES: Effort = Effort { walks: 30, length: 300, generated: 200_000 };
/// How often the second half of a walk may bring a new value.
const MAX_LATE_GROWTH: usize = 10;
const FOR_LEMMAS: Effort = Effort { walks: 40, length: 50, generated: 150_000 };

/// The same cube for most permutations of it: its members are the first of their sorts, in order.
fn canonical(literals: [&Literal; 2], sorts: &Sorts) -> Vec<Literal> {
    let mut renaming: Vec<(Value, Value)> = Vec::new();
    for member in literals.iter().flat_map(|literal| literal.members(sorts)).unique() {
        let earlier = renaming.iter().filter(|pair| sorts.are_peers(&pair.0, &member)).count();
        let image = sorts.peers(&member).map(|peers| peers[earlier].clone());
        renaming.extend(image.map(|image| (member, image)));
    }
    literals.iter().map(|literal| literal.renamed(&renaming)).sorted().dedup().collect()
}

impl Instance<'_> {
    /// `None` if the evaluator cannot go on, or `visit` says that.
    fn walk(
        &self,
        effort: Effort,
        mut visit: impl FnMut(&State, usize) -> Option<()>,
    ) -> Option<()> {
        let behaviour = self.model.behaviour?;
        let mut random = fastrand::Rng::with_seed(1);
        let (mut evaluator, mut judge) =
            (Evaluator::new(self.context), Judge::new(self.model, self.context));
        (evaluator.quiet, judge.evaluator.quiet) = (true, true);
        let collect = |states: &mut Vec<State>, state| {
            states.push(state);
            states.len() == CHOICES
        };
        let (mut initial, mut generated) = (Vec::new(), 0);
        evaluator.initial_states(behaviour.init, &mut |one, _| collect(&mut initial, one)).ok()?;
        for _ in 0..effort.walks {
            let mut state = random.choice(&initial)?.clone();
            for steps in 0..effort.length {
                let is_huge = |value: &Value| value.has_part(&|part| matches!(part, Value::Big(_)));
                visit(&state, steps)?;
                if generated > effort.generated || state.iter().any(is_huge) {
                    return Some(());
                }
                let (next, mut found) = ((behaviour.next, &self.model.actions.indices), Vec::new());
                evaluator.successors(next, &state, &mut |to, _, _| collect(&mut found, to)).ok()?;
                generated += found.len();
                found.retain(|successor| {
                    *successor != state
                        && judge.is_within_constraints(Some(&state), successor).unwrap_or(false)
                });
                let Some(successor) = random.choice(found) else { break };
                state = successor;
            }
        }
        Some(())
    }

    /// Enlarges the shapes by the states that are seen, unless they keep growing.
    pub fn seen_shapes(&self, mut shapes: Vec<Shape>) -> Option<Vec<Shape>> {
        let size = |shapes: &[Shape]| shapes.iter().map(Shape::size).sum::<usize>();
        let mut late = 0;
        self.walk(FOR_SHAPES, |state, steps| {
            let before = size(&shapes);
            self.add(&mut shapes, state).ok()?;
            late += usize::from(2 * steps > FOR_SHAPES.length && size(&shapes) > before);
            (late <= MAX_LATE_GROWTH).then_some(())
        })?;
        Some(shapes)
    }

    /// For each literal, the states that it is seen in.
    fn sightings(&self, atoms: &[&Atom], shapes: &[Shape]) -> Vec<(Literal, FixedBitSet)> {
        let states = FOR_LEMMAS.walks * FOR_LEMMAS.length;
        let mut seen = vec![[(); 2].map(|()| FixedBitSet::with_capacity(states)); atoms.len()];
        let (mut encoder, mut index) = (self.unrolling().encoder, 0);
        let mut record = |state: &State| -> eval::Result<bool> {
            let cells = encoder.arena.constants(state);
            for (&cell, shape) in cells.iter().zip(shapes) {
                if fits(&mut encoder.arena, cell, shape)? != TRUE {
                    return Ok(false);
                }
            }
            let mut view = View::new(encoder.state(cells.into_iter().map(Some)));
            for (atom, seen) in atoms.iter().zip(&mut seen) {
                seen[usize::from(view.atom(&mut encoder.arena, atom)? == TRUE)].insert(index);
            }
            index += 1;
            Ok(true)
        };
        // What was seen before the walk failed is as good as the rest.
        let _ = self.walk(FOR_LEMMAS, |state, _| record(state).ok()?.then_some(()));
        let signs = atoms.iter().cartesian_product([false, true]);
        let literals = signs.map(|(&atom, holds)| Literal { atom: atom.clone(), holds });
        literals.zip(seen.into_iter().flatten()).collect()
    }

    /// The literals, and the pairs of others, that are never seen in any permutation.
    pub fn unseen(&self, atoms: &[&Atom], shapes: &[Shape]) -> Vec<Cube> {
        if atoms.len() > MAX_ATOMS {
            return Vec::new();
        }
        let (sorts, sightings) = (&self.sorts, self.sightings(atoms, shapes));
        let mut are_unseen: IndexMap<_, bool, RandomState> = IndexMap::default();
        for (literal, seen) in &sightings {
            *are_unseen.entry(canonical([literal; 2], sorts)).or_insert(true) &= seen.is_clear();
        }
        let occurs = |one: &&(Literal, _)| !are_unseen[&canonical([&one.0; 2], sorts)];
        let occurring = sightings.iter().filter(occurs).collect_vec();
        for (first, first_seen) in
            occurring.iter().filter(|it| canonical([&it.0; 2], sorts)[0] == it.0)
        {
            for (second, second_seen) in &occurring {
                let is_trivial = match (&first.atom, &second.atom) {
                    (Atom::Is(a, _), Atom::Is(b, _)) => a == b,
                    (a, b) => a == b,
                };
                if !is_trivial {
                    let cube =
                        canonical([first, second], sorts).min(canonical([second, first], sorts));
                    *are_unseen.entry(cube).or_insert(true) &= first_seen.is_disjoint(second_seen);
                }
            }
        }
        let unseen = are_unseen.into_iter().filter(|pair| pair.1).take(MAX_GUESSES);
        unseen.map(|(literals, _)| Cube { literals, ..Cube::default() }).collect()
    }
}
