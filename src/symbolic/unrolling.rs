//! A behaviour of symbolic states on one incremental solver, and the questions asked of its end.

use super::circuit::{FALSE, Node, TRUE, Term};
use super::encode::{Branch, Encoder, Polarity, State};
use super::prune::{Effort, Pruner};
use super::solver::Answer;
use super::survey::Survey;
use crate::eval::{self, Result, Witnesses};
use crate::ir::ExprId;
use crate::model::{Model, Parts, Property, Scope};
use crate::optimisation::Optimisation;
use crate::value::Value;

pub struct Unrolling<'m> {
    pub model: &'m Model,
    pub encoder: Encoder<'m>,
    pub states: Vec<State>,
    pruner: Pruner,
    /// Whether each new state gets its facts.
    derives_facts: bool,
}

/// The ways in which a behaviour can go on, or start.
pub struct Options {
    pub branches: Vec<Branch>,
    pub undefined: Term,
    /// The inputs from this node on are witnesses in the branches.
    pub mark: usize,
}

/// A concrete behaviour, with what a replay needs to know.
pub struct Example {
    pub states: Vec<eval::State>,
    pub witnesses: Witnesses,
}

impl<'m> Unrolling<'m> {
    pub fn new(model: &'m Model, encoder: Encoder<'m>) -> Self {
        Unrolling {
            model,
            encoder,
            states: Vec::new(),
            pruner: Pruner::default(),
            derives_facts: false,
        }
    }

    /// Has each state from now on get its facts. They rest on all that is asserted.
    pub fn derive_facts(&mut self) {
        self.derives_facts = self.encoder.has(Optimisation::Facts);
    }

    /// The branches of an initial predicate, or of an action from the last state.
    pub fn options(&mut self, formula: ExprId) -> Result<Options> {
        let mark = self.encoder.arena.circuit.len();
        self.encoder.level = self.states.len();
        let (branches, undefined) = self.encoder.branches(formula, self.states.last())?;
        Ok(Options { branches, undefined, mark })
    }

    /// The same for an action from a state of inputs. Each branch may rebuild all of such a state,
    /// so the larger it is, the sooner a quantifier gets a witness.
    pub fn options_from_any_state(&mut self, action: ExprId) -> Result<Options> {
        const BRANCHES_TIMES_INPUTS: f64 = 200_000.0;
        let usual = self.encoder.max_fanout;
        let inputs = self.encoder.arena.circuit.inputs() as f64;
        self.encoder.max_fanout = usual.min(BRANCHES_TIMES_INPUTS / inputs);
        let options = self.options(action);
        self.encoder.max_fanout = usual;
        options
    }

    /// The same for an action, with the ground instance that each branch is of.
    pub fn options_by_instance(&mut self, action: ExprId) -> Result<(Options, Vec<usize>)> {
        let mark = self.encoder.arena.circuit.len();
        let from = self.states.last().expect("an action has a state to start from");
        let (groups, undefined) = self.encoder.branches_by_instance(action, from)?;
        let instances = groups
            .iter()
            .enumerate()
            .flat_map(|(instance, group)| vec![instance; group.len()])
            .collect();
        Ok((Options { branches: groups.concat(), undefined, mark }, instances))
    }

    /// Adds the state that one of the branches leads to, and returns their selectors.
    pub fn advance(&mut self, branches: &[Branch]) -> Vec<Term> {
        let (selectors, state) = match self.derives_facts {
            true => self.encoder.take_one_with_facts(branches),
            false => self.encoder.take_one(branches),
        };
        self.derives_facts = self.encoder.arena.circuit.has_facts();
        let guards: Vec<_> = branches.iter().map(|branch| branch.guard).collect();
        self.pruner.simulation.revive();
        self.pruner.simulation.choose(&self.encoder.arena.circuit, &selectors, &guards);
        self.push(state);
        selectors
    }

    pub fn push(&mut self, state: State) {
        self.encoder.forget_states();
        self.states.push(state);
        self.encoder.level = self.states.len();
    }

    /// Takes back the last [`Unrolling::push`].
    pub fn pop(&mut self) {
        self.states.pop();
        self.encoder.level = self.states.len();
    }

    /// Keeps only the behaviours in which `term` holds.
    pub fn assume(&mut self, term: Term) {
        self.encoder.assert(term);
        self.pruner.simulation.require(&self.encoder.arena.circuit, term);
        if let Some(last) = self.states.last_mut().filter(|_| self.derives_facts && term != TRUE) {
            self.encoder.arena.circuit.learn(term);
            *last = Survey::default().of(&mut self.encoder, last);
        }
    }

    /// Whether random simulation suggests that `term` can hold.
    pub fn has_seen(&mut self, term: Term) -> bool {
        self.pruner.simulation.has_seen(&self.encoder.arena.circuit, term)
    }

    /// Simplifies the last state by what is now known of it.
    pub fn prune(&mut self, effort: Effort, is_constrained: bool) {
        if let Some(last) = self.states.last_mut()
            && self.encoder.has(Optimisation::Pruning)
        {
            *last = self.pruner.pruned(&mut self.encoder, last, effort, is_constrained);
        }
    }

    /// A formula in the last state, or with `is_step` in the last step; and where it is undefined.
    pub fn at_end(
        &mut self,
        formula: ExprId,
        is_step: bool,
        polarity: Polarity,
    ) -> Result<(Term, Term)> {
        match &self.states[..] {
            [.., previous, last] if is_step => {
                self.encoder.level -= 1;
                let result = self.encoder.formula(formula, previous, Some(last), polarity);
                self.encoder.level += 1;
                result
            }
            [.., last] if !is_step => self.encoder.formula(formula, last, None, polarity),
            _ => Ok((TRUE, FALSE)),
        }
    }

    /// Whether the constraints hold at the end, and where they are undefined.
    pub fn constraints(&mut self) -> Result<(Term, Term)> {
        let Parts { constraints, action_constraints, .. } = &**self.model;
        let formulas = constraints.iter().map(|&formula| (formula, false));
        let formulas = formulas.chain(action_constraints.iter().map(|&formula| (formula, true)));
        self.all_at_end(formulas.map(|(formula, is_step)| (formula, is_step, Polarity::Both)))
    }

    /// The conjunction, from left to right, of formulas as [`Unrolling::at_end`] takes them.
    pub fn all_at_end(
        &mut self,
        formulas: impl IntoIterator<Item = (ExprId, bool, Polarity)>,
    ) -> Result<(Term, Term)> {
        let (mut all, mut undefined) = (TRUE, FALSE);
        for (formula, is_step, polarity) in formulas {
            let (holds, fails) = self.at_end(formula, is_step, polarity)?;
            let circuit = &mut self.encoder.arena.circuit;
            let fails = circuit.and(all, fails);
            (all, undefined) = (circuit.and(all, holds), circuit.or(undefined, fails));
        }
        Ok((all, undefined))
    }

    /// Whether the constraints hold at the end, and each thing that may be wrong there.
    pub fn faults(&mut self) -> Result<(Term, Vec<Term>)> {
        let (is_within, undefined) = self.constraints()?;
        let violations = self.model.properties.iter().map(|property| self.violation(property));
        Ok((is_within, std::iter::once(Ok(undefined)).chain(violations).collect::<Result<_>>()?))
    }

    /// Where a property is false or undefined at the end.
    pub fn violation(&mut self, property: &Property) -> Result<Term> {
        let (holds, undefined) = self.judged(property)?;
        Ok(self.encoder.arena.circuit.or(!holds, undefined))
    }

    /// Where a property holds at the end, and where it is undefined.
    pub fn judged(&mut self, property: &Property) -> Result<(Term, Term)> {
        if property.scope == Scope::InitialStates && self.states.len() > 1 {
            return Ok((TRUE, FALSE));
        }
        self.at_end(property.expr, property.scope == Scope::Steps, Polarity::Negative)
    }

    /// Whether the last state can have no successor, where the `given` terms hold. With witnesses in the guards this asks for a
    /// state such that all witnesses fail; it is answered by refuting candidates one by one.
    pub fn deadlock(&mut self, options: &Options, given: &[Term], budget: Option<u32>) -> Answer {
        /// Integer witnesses can be refuted for ever, so the solver's own quantifiers then take over.
        const MAX_REFUTATIONS: usize = 8;
        let encoder = &mut self.encoder;
        let guards = options.branches.iter().map(|branch| branch.guard);
        let (open, closed): (Vec<_>, Vec<_>) =
            guards.partition(|&guard| encoder.arena.circuit.has_input_since(guard, options.mark));
        let mut is_stuck = !encoder.arena.circuit.any(closed);
        let is_enabled = encoder.arena.circuit.any(open.iter().copied());
        let has_integers = (options.mark..encoder.arena.circuit.len())
            .any(|node| *encoder.arena.circuit.node(node) == Node::Unknown);
        for _ in 0..if has_integers || budget.is_some() { MAX_REFUTATIONS } else { usize::MAX } {
            match encoder.check(&[given, &[is_stuck, !is_enabled]].concat(), budget) {
                Answer::Satisfiable if is_enabled != FALSE => {}
                answer => return answer,
            }
            let mut candidate = encoder.solver.take_model();
            let can_move = encoder.arena.circuit.with_old_inputs_fixed(
                is_enabled,
                options.mark,
                &mut candidate,
            );
            match encoder.check(&[can_move], None) {
                Answer::Satisfiable => {}
                Answer::Unsatisfiable => {
                    encoder.solver.restore_model(candidate);
                    return Answer::Satisfiable;
                }
                unknown => return unknown,
            }
            let mut witnesses = encoder.solver.take_model();
            let instance = encoder.arena.circuit.with_new_inputs_fixed(
                is_enabled,
                options.mark,
                &mut witnesses,
            );
            is_stuck = encoder.arena.circuit.and(is_stuck, !instance);
        }
        if budget.is_some() {
            return Answer::OverBudget;
        }
        let given = [given, &[is_stuck]].concat();
        encoder.solver.check_for_all(&encoder.arena.circuit, &given, !is_enabled, options.mark)
    }

    /// The behaviour in the model of the last query.
    pub fn example(&mut self) -> Option<Example> {
        let Encoder { arena, solver, witnesses: cells, expanded, .. } = &mut self.encoder;
        let model = solver.model();
        let mut decode =
            |state: &State| state.cells.iter().map(|&cell| arena.decode(cell?, model)).collect();
        let states = self.states.iter().map(&mut decode).collect::<Option<_>>()?;
        let mut witnesses = Witnesses::default();
        for &(site, cell) in cells.iter().filter(|witness| !expanded.contains(&witness.0)) {
            witnesses.entry(site).or_default().extend(arena.decode(cell, model));
        }
        Some(Example { states, witnesses })
    }

    /// Whether the behaviour ends in the same states as these: one, or two where steps are judged.
    pub fn ends_like(&mut self, states: &[eval::State], count: usize) -> Term {
        let arena = &mut self.encoder.arena;
        let mut equalities = Vec::new();
        for (state, values) in self.states.iter().rev().zip(states.iter().rev()).take(count) {
            for (&cell, value) in state.cells.iter().flatten().zip(values) {
                let value = arena.constant(Value::clone(value));
                equalities.push(arena.equal(cell, value));
            }
        }
        arena.circuit.all(equalities)
    }
}
