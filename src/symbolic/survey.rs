//! The parts of a state, and what the facts make of them.

use super::arena::{Part, Visitor};
use super::circuit::{TRUE, Term};
use super::encode::{Branch, Encoder, State};
use foldhash::HashSet;

#[derive(Default)]
pub struct Survey {
    /// That of the first variable.
    pub first_place: usize,
    /// The guards and presences of parts to drop.
    pub absent: HashSet<Term>,
    pub parts: Vec<Part>,
    /// Where each choice is there, and its alternatives.
    pub choices: Vec<(Term, Vec<Term>)>,
}

impl Visitor for Survey {
    fn part(&mut self, part: Part) {
        self.parts.push(part);
    }

    fn is_absent(&self, term: Term) -> bool {
        self.absent.contains(&term)
    }

    fn choice(&mut self, is_there: Term, presences: &[Term]) {
        self.choices.push((is_there, presences.to_vec()));
    }
}

impl Survey {
    /// The state without what is absent.
    pub fn of(&mut self, encoder: &mut Encoder, state: &State) -> State {
        (self.parts, self.choices) = Default::default();
        let cell = |(index, cell): (usize, &Option<_>)| {
            let whole = Part { place: (self.first_place + index) as u64, presence: TRUE };
            Some(encoder.arena.retain((*cell)?, whole, self))
        };
        let cells: Vec<_> = state.cells.iter().enumerate().map(cell).collect();
        encoder.state(cells)
    }
}

impl Encoder<'_> {
    /// Like [`Encoder::take_one`], and moves the facts on to the state that is reached.
    pub fn take_one_with_facts(&mut self, branches: &[Branch]) -> (Vec<Term>, State) {
        let _phase = tracing::debug_span!("facts").entered();
        let (first, mut survey) = (self.arena.circuit.len(), Survey::default());
        self.arena.circuit.is_merging = true;
        let (selectors, state) = self.take_one(branches);
        let state = survey.of(self, &state);
        self.arena.circuit.is_merging = false;

        // A guard is arbitrary where what is around it is absent, so its presence has more facts.
        let presences = survey.parts.iter().map(|part| part.presence);
        let mut atoms: Vec<_> = presences.chain(survey.choices.iter().map(|it| it.0)).collect();
        state.cells.iter().flatten().for_each(|&cell| self.arena.terms(cell, &mut atoms));
        let guards: Vec<_> = branches.iter().map(|branch| branch.guard).collect();
        let Some(absent) = self.arena.circuit.advance_facts(first, (&selectors, &guards), &atoms)
        else {
            return (selectors, state);
        };

        survey.absent = absent.into_iter().collect();
        let state = survey.of(self, &state);
        let circuit = &mut self.arena.circuit;
        for (is_there, choice) in survey.choices {
            // Only an assignment that stands for no behaviour gives a part of a state no value.
            self.solver.assert_any(circuit, &[&choice[..], &[!is_there]].concat());
            circuit.learn_exclusive(&choice);
            if is_there != TRUE || choice.len() > 2 {
                circuit.learn_any(is_there, &choice);
            }
        }
        self.solver.hint_facts(circuit.facts());
        (selectors, state)
    }
}
