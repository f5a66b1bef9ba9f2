//! A model as IC3 sees it: initial states, one step, and the faults that must not be reached.

use super::Instance;
use super::cells::{View, fits};
use super::claims::Claims;
use super::step::{Start, Step, is_assumed};
use super::vocabulary::Vocabulary;
use crate::eval::{self, Result};
use crate::model::{Claim, Literal, Positions, Scope, Shape, Template};
use crate::symbolic::bounded::{Ending, bug, is_satisfiable};
use crate::symbolic::circuit::{Assignment, FALSE, Setting, TRUE, Term};
use crate::symbolic::encode::{Encoder, Polarity};
use crate::symbolic::solver::Statistics;
use crate::symbolic::unrolling::Example;
use crate::value::Value;
use foldhash::HashSet;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum At {
    Start,
    Now,
    Next,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fault {
    /// Before the step, or in finding it.
    InState,
    InStep,
    /// The step leads out of the shapes.
    Escape,
}

/// What a satisfiable query found.
pub struct Found {
    pub cube: Vec<Literal>,
    /// The states before and after the step.
    pub example: Example,
}

pub struct System<'a, 'm> {
    pub instance: &'a Instance<'m>,
    step: Step<'m>,
    /// By [`At`].
    views: [View; 3],
    claims: [Claims; 3],
    shapes: Vec<Shape>,
    pub vocabulary: Vocabulary,
    /// Where the state at [`At::Start`] is an initial one.
    starts: Term,
    /// Where the state at [`At::Now`] is.
    pub is_initial: Term,
    pub faults: Vec<(Fault, Term)>,
}

impl<'a, 'm> System<'a, 'm> {
    /// Only IC3 needs a vocabulary, and paths that the evaluator can follow.
    pub fn new(instance: &'a Instance<'m>, shapes: &[Shape], is_for_ic3: bool) -> Result<Self> {
        let mut unrolling = instance.unrolling();
        let start = Start::new(&mut unrolling)?;
        let mut step = Step::new(unrolling, shapes, is_for_ic3)?;
        let [now, next] = [0, 1].map(|index| step.unrolling.states[index].clone());
        let encoder = &mut step.unrolling.encoder;

        let mut faults = vec![
            (Fault::InState, step.undefined),
            (Fault::InState, step.options.undefined),
            (Fault::InStep, step.within_undefined),
        ];
        for property in &instance.model.properties {
            let (fault, state, after) = match property.scope {
                Scope::InitialStates => continue,
                _ if is_assumed(property) => {
                    let violation =
                        encoder.violation_up_to(&instance.sorts, property.expr, &next)?;
                    faults.push((Fault::InStep, violation));
                    continue;
                }
                // A state beyond the constraints is judged, and no step starts from it.
                Scope::States if step.within != TRUE => (Fault::InStep, &next, None),
                Scope::States => (Fault::InState, &now, None),
                Scope::Steps => (Fault::InStep, &now, Some(&next)),
            };
            let (holds, undefined) =
                encoder.formula(property.expr, state, after, Polarity::Negative)?;
            faults.push((fault, encoder.arena.circuit.or(!holds, undefined)));
        }
        let arena = &mut encoder.arena;
        let mut is_initial = vec![start.guard];
        for (index, shape) in shapes.iter().enumerate() {
            let [start, now, next] = [&start.state, &now, &next]
                .map(|state| state.cells[index].expect("a state gives every variable a value"));
            let escapes = !fits(arena, next, shape)?;
            faults.push((Fault::Escape, arena.circuit.and(step.within, escapes)));
            is_initial.push(arena.equal(now, start));
        }
        for (_, term) in faults.iter_mut().filter(|fault| fault.0 != Fault::InState) {
            *term = arena.circuit.and(step.moves, *term);
        }
        faults.retain(|fault| fault.1 != FALSE);
        let is_initial = arena.circuit.all(is_initial);
        let claims = [&start.state, &now, &next].map(|state| Claims::new(state.clone()));
        let mut views = [start.state, now, next].map(View::new);
        let vocabulary = match is_for_ic3 {
            true => Vocabulary::new(arena, &mut views[1], shapes, &instance.sorts)?,
            false => Vocabulary::default(),
        };
        let (shapes, starts) = (shapes.to_vec(), start.guard);
        Ok(System { instance, step, views, claims, shapes, vocabulary, starts, is_initial, faults })
    }

    pub fn shapes(&self) -> &[Shape] {
        &self.shapes
    }

    /// For each variable, the nodes among which are its inputs before the step.
    pub fn inputs_by_variable(&self) -> impl Iterator<Item = Range<usize>> {
        self.step.layouts.iter().map(|layout| layout.1.clone())
    }

    pub fn inputs(&self) -> Range<usize> {
        self.inputs_by_variable().reduce(|first, last| first.start..last.end).unwrap_or_default()
    }

    /// `None` for a value outside the variable's shape.
    pub fn setting(&self, variable: usize, value: &Value) -> Option<Setting> {
        let mut setting = Setting::default();
        self.step.layouts[variable].0.set(value, &mut setting).map(|()| setting)
    }

    /// That the branch is taken which a model takes, and its guard.
    pub fn taken(&self, model: &mut Assignment) -> Vec<Term> {
        let circuit = &self.step.unrolling.encoder.arena.circuit;
        self.step
            .choices
            .iter()
            .filter(|choice| model.truth(circuit, choice[0]))
            .flatten()
            .copied()
            .collect()
    }

    /// Where no action is taken.
    pub fn stays(&self) -> Term {
        !self.step.moves
    }

    /// Where the step is within the constraints.
    pub fn within(&self) -> Term {
        self.step.within
    }

    pub fn claims(&mut self, at: At) -> (&mut Claims, &mut Encoder<'m>) {
        (&mut self.claims[at as usize], &mut self.step.unrolling.encoder)
    }

    pub fn claim(&mut self, template: &Template, args: Positions, at: At) -> Result<Term> {
        let (claims, encoder) = self.claims(at);
        claims.term(encoder, template, args)
    }

    /// A claim of a clause, where the clause's variables have these values.
    pub fn instance_of(&mut self, claim: &Claim, values: &[u8], at: At) -> Result<Term> {
        let args = claim.args.iter().map(|&variable| values[usize::from(variable)]).collect();
        Ok(self.claim(&claim.template, args, at)?.negated_if(!claim.holds))
    }

    /// An initial state in which a term about [`At::Start`] holds.
    pub fn initial_state(
        &mut self,
        term: Term,
    ) -> std::result::Result<Option<eval::State>, Ending> {
        let encoder = &mut self.step.unrolling.encoder;
        if !is_satisfiable(encoder.check(&[self.starts, term], None))? {
            return Ok(None);
        }
        let cells = self.views[At::Start as usize].state.cells.iter();
        let state: Option<_> =
            cells.map(|&cell| encoder.arena.decode(cell?, encoder.solver.model())).collect();
        state.map(Some).ok_or_else(|| bug("a state has no value"))
    }

    pub fn encoder(&mut self) -> &mut Encoder<'m> {
        &mut self.step.unrolling.encoder
    }

    pub fn literal(&mut self, literal: &Literal, at: At) -> Result<Term> {
        let arena = &mut self.step.unrolling.encoder.arena;
        Ok(self.views[at as usize].atom(arena, &literal.atom)?.negated_if(!literal.holds))
    }

    pub fn literals(&mut self, literals: &[Literal], at: At) -> Result<Vec<Term>> {
        literals.iter().map(|literal| self.literal(literal, at)).collect()
    }

    /// Where a candidate is false or undefined.
    pub fn candidate_fails(&mut self, index: usize, at: At) -> Result<(Term, Term)> {
        let (expr, state) =
            (self.instance.hints.candidates[index].expr, &self.views[at as usize].state);
        let encoder = &mut self.step.unrolling.encoder;
        let polarity = if at == At::Now { Polarity::Positive } else { Polarity::Negative };
        let (holds, undefined) = encoder.formula(expr, state, None, polarity)?;
        Ok((encoder.arena.circuit.or(!holds, undefined), undefined))
    }

    /// Where a candidate holds before the step, without witnesses. `None` if it may be undefined
    /// there, or is too large.
    pub fn candidate_exactly(&mut self, index: usize) -> std::result::Result<Option<Term>, Ending> {
        const MAX_GATES: usize = 300_000;
        let (expr, state) =
            (self.instance.hints.candidates[index].expr, &self.views[At::Now as usize].state);
        let encoder = &mut self.step.unrolling.encoder;
        let (usual, size) = (encoder.max_gates, encoder.arena.circuit.len() + encoder.arena.len());
        encoder.max_gates = usual.min(size + MAX_GATES);
        let encoded = encoder.formula(expr, state, None, Polarity::Both);
        encoder.max_gates = usual;
        let Ok((holds, undefined)) = encoded else { return Ok(None) };
        Ok((!self.is_possible(&[undefined])?).then_some(holds))
    }

    /// A value outside a shape that a step within the constraints gives to a variable.
    pub fn escaping(
        &mut self,
        variable: usize,
        shape: &Shape,
    ) -> std::result::Result<Option<Value>, Ending> {
        let cell = self.views[At::Next as usize].state.cells[variable]
            .expect("a state gives every variable a value");
        let escapes = !fits(&mut self.encoder().arena, cell, shape)?;
        let terms = self.entering(&[!self.step.options.undefined], &[escapes]);
        let encoder = self.encoder();
        let is_found = is_satisfiable(encoder.check(&terms, None))?;
        Ok(is_found.then(|| encoder.arena.decode(cell, encoder.solver.model())).flatten())
    }

    pub fn refine(&mut self) -> Result<bool> {
        let [_, now, next] = &mut self.views;
        self.vocabulary.refine(&mut self.step.unrolling.encoder.arena, now, next)
    }

    /// Whether terms can hold together. This leaves no model behind.
    pub fn is_possible(&mut self, terms: &[Term]) -> std::result::Result<bool, Ending> {
        self.check_haste()?;
        is_satisfiable(self.encoder().probe(terms)?)
    }

    /// What the solver has done so far. A unit takes very roughly a second.
    pub fn work(&self) -> usize {
        const QUERIES_TIMES_CLAUSES: usize = 60_000_000;
        const ARITHMETIC: usize = 30;
        let Statistics { queries, clauses, .. } = self.step.unrolling.encoder.solver.statistics;
        let weight = if self.shapes.iter().any(Shape::has_interval) { ARITHMETIC } else { 1 };
        queries * clauses * weight / QUERIES_TIMES_CLAUSES
    }

    fn check_haste(&self) -> std::result::Result<(), Ending> {
        match self.instance.is_hasty && self.work() > 0 {
            true => Err(Ending::Unknown("IC3 is slow".into())),
            false => Ok(()),
        }
    }

    /// Whether terms about [`At::Start`] can hold in an initial state.
    pub fn can_start(&mut self, terms: &[Term]) -> std::result::Result<bool, Ending> {
        if terms.iter().all(|&term| term == TRUE) {
            return Ok(true);
        }
        self.is_possible(&[&[self.starts], terms].concat())
    }

    /// What a step must satisfy to go from a frame to where these terms hold.
    pub fn entering(&self, frame: &[Term], terms: &[Term]) -> Vec<Term> {
        [frame, &[self.step.moves, self.step.within], terms].concat()
    }

    /// The terms that made the last query impossible.
    pub fn core(&mut self) -> HashSet<Term> {
        self.encoder().solver.core()
    }

    /// A step in which the terms hold.
    pub fn find(&mut self, terms: &[Term]) -> std::result::Result<Option<Found>, Ending> {
        self.check_haste()?;
        is_satisfiable(self.encoder().check(terms, None))?.then(|| self.found()).transpose()
    }

    /// The step that the last query found.
    pub fn example(&mut self) -> std::result::Result<Example, Ending> {
        if self.instance.context.control.is_stopped() {
            return Err(eval::Error::stopped().into());
        }
        self.step.unrolling.example().ok_or_else(|| bug("a state has no value"))
    }

    fn found(&mut self) -> std::result::Result<Found, Ending> {
        let example = self.example()?;
        let Encoder { arena, solver, .. } = &mut self.step.unrolling.encoder;
        Ok(Found { cube: self.vocabulary.describe(&arena.circuit, solver.model()), example })
    }

    /// The conditions of the faults, but for deadlock.
    pub fn faults(&self) -> Vec<Term> {
        self.faults.iter().map(|fault| fault.1).collect()
    }

    pub fn can_deadlock(&mut self, frame: &[Term]) -> std::result::Result<bool, Ending> {
        let Step { unrolling, options, .. } = &mut self.step;
        Ok(self.instance.model.check_deadlock
            && is_satisfiable(unrolling.deadlock(options, frame, None))?)
    }

    /// Something that can go wrong in a state of a frame, or in a step from it.
    pub fn fault(&mut self, frame: &[Term]) -> std::result::Result<Option<(Fault, Found)>, Ending> {
        // What a step leads to means nothing where finding the step is undefined.
        let (in_state, in_step): (Vec<_>, Vec<_>) =
            self.faults.iter().copied().partition(|fault| fault.0 == Fault::InState);
        let stays = [frame, &[!self.step.moves]].concat();
        for (fault, term) in in_state {
            if let Some(found) = self.find(&[&stays[..], &[term]].concat())? {
                return Ok(Some((fault, found)));
            }
        }
        if self.can_deadlock(frame)? {
            return Ok(Some((Fault::InState, self.found()?)));
        }
        for (fault, term) in in_step {
            if let Some(found) = self.find(&[frame, &[term]].concat())? {
                return Ok(Some((fault, found)));
            }
        }
        Ok(None)
    }
}
