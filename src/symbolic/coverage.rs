//! Finds the actions that can occur within a bound. Random simulation of the circuit shows most of
//! them after a few steps, and the solver is asked only about the rest.

use super::Diligence;
use super::unrolling::Unrolling;
use crate::eval::Result;
use crate::ir::{ExprId, Kind};
use crate::model::{Behaviour, Model};
use crate::verdict::Coverage;

/// The conflicts that one question may take, unless the user has asked for the answers.
const BUDGET: u32 = 300;

pub struct Occurrences {
    /// By action, and then by guard.
    occurs: Vec<bool>,
    /// Whether the others are known not to occur so far.
    is_settled: bool,
    budget: Option<u32>,
    /// Whether what random simulation suggests is taken as shown.
    is_lenient: bool,
}

impl Occurrences {
    /// `None` if rewriting has left no trace of some action. `is_in_passing` if that must not hold up a check.
    pub fn new(
        unrolling: &Unrolling,
        diligence: Diligence,
        is_in_passing: bool,
    ) -> Option<Occurrences> {
        let (model, program) = (unrolling.model, unrolling.encoder.program);
        let (mut pending, mut met) =
            (vec![model.behaviour?.next], foldhash::HashSet::<ExprId>::default());
        while let Some(expr) = pending.pop() {
            if met.insert(expr) && !model.actions.indices.contains_key(&expr) {
                if let Kind::Call(def, _) = program.kind(expr) {
                    pending.extend(program.def(*def).body);
                }
                program.kind(expr).for_each_operand(|operand| pending.push(operand));
            }
        }
        model.actions.indices.keys().all(|action| met.contains(action)).then_some(())?;
        let is_lenient = diligence == Diligence::Quick;
        let budget = (is_lenient || is_in_passing).then_some(BUDGET);
        let occurs = vec![false; model.actions.all.len() + model.guards.len()];
        Some(Occurrences { occurs, is_settled: true, budget, is_lenient })
    }

    fn is_open(&self) -> bool {
        self.is_settled && self.occurs.contains(&false)
    }

    /// Has `encode`, which encodes the next step, note where the actions are enabled.
    pub fn watch<'m, R>(
        &self,
        unrolling: &mut Unrolling<'m>,
        encode: impl FnOnce(&mut Unrolling<'m>) -> R,
    ) -> R {
        unrolling.encoder.enabling.sought =
            Some(&unrolling.model.actions.indices).filter(|_| self.is_open());
        let result = encode(unrolling);
        unrolling.encoder.enabling.sought = None;
        result
    }

    /// Takes in what was noted, before the step is taken.
    pub fn add(&mut self, unrolling: &mut Unrolling) {
        if !self.is_open() {
            return;
        }
        let _phase = tracing::debug_span!("coverage").entered();
        let mut guards = vec![Vec::new(); self.occurs.len()];
        let found = unrolling.encoder.enabling.found.drain(..);
        found
            .filter(|pair| !self.occurs[pair.0])
            .for_each(|(action, term)| guards[action].push(term));
        let (model, from) = (unrolling.model, unrolling.states.last().expect("a step has a state"));
        for (at, guard) in
            (model.actions.all.len()..).zip(&model.guards).filter(|it| !self.occurs[it.0])
        {
            match unrolling.encoder.can_start(guard.prefix, from) {
                Ok(term) => guards[at].push(term),
                Err(_) => return self.is_settled = false,
            }
        }
        let guards: Vec<_> =
            guards.into_iter().map(|own| unrolling.encoder.arena.circuit.any(own)).collect();
        for (&guard, occurs) in guards.iter().zip(&mut self.occurs).filter(|_| self.is_lenient) {
            *occurs = *occurs || unrolling.has_seen(guard);
        }
        self.is_settled = unrolling.find_examples(&guards, &mut self.occurs, self.budget);
    }

    pub fn coverage(&self, model: &Model) -> Vec<Coverage> {
        let known = self.occurs.iter().map(|&occurs| (occurs || self.is_settled).then_some(occurs));
        model.coverage(known.map(|occurs| (occurs, None)))
    }

    fn walk(&mut self, unrolling: &mut Unrolling, length: usize) -> Result<()> {
        let Behaviour { init, next } =
            unrolling.model.behaviour.expect("only a model with behaviours is searched");
        unrolling.derive_facts();
        let mut branches = unrolling.options(init)?.branches;
        for _ in 0..length {
            if !self.is_open() || !unrolling.walk_on(branches)? {
                break;
            }
            branches = self.watch(unrolling, |unrolling| unrolling.options(next))?.branches;
            self.add(unrolling);
        }
        Ok(())
    }
}

/// On an unrolling of its own, of the program as it is written.
pub fn of(unrolling: &mut Unrolling, length: usize, diligence: Diligence) -> Vec<Coverage> {
    let mut occurrences = Occurrences::new(unrolling, diligence, false)
        .expect("the actions are parts of the next-state formula");
    if occurrences.walk(unrolling, length).is_err() {
        occurrences.is_settled = false;
    }
    occurrences.coverage(unrolling.model)
}
