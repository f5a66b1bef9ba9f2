//! A TLA+ model as a system to search, by way of the reference evaluator.

use super::search::{Generated, System};
use crate::eval::{self, Context, State};
use crate::model::{Behaviour, Failure, Judge, Model};
use crate::value::{Items, Value};
use foldhash::HashSet;
use std::cmp::Ordering;

pub struct Interpreted<'m> {
    model: &'m Model,
    behaviour: Behaviour,
    pub judge: Judge<'m>,
    /// The group that the `SYMMETRY` set generates, as functions on model values.
    permutations: Vec<Value>,
}

impl<'m> Interpreted<'m> {
    pub fn new(model: &'m Model, context: &'m Context<'m>) -> eval::Result<Self> {
        let mut judge = Judge::new(model, context);
        let permutations = match model.symmetry {
            Some(set) => group(&judge.evaluator.constant(set)?)
                .map_err(|error| error.at(model.program.span(set)))?,
            None => Vec::new(),
        };
        let behaviour = model.behaviour.expect("only a model with behaviours is searched");
        Ok(Interpreted { model, behaviour, judge, permutations })
    }

    /// The state that stands for all those symmetric to `state`.
    fn representative(&self, state: &State) -> eval::Result<Items> {
        let mut least = state.to_vec();
        for permutation in &self.permutations {
            let rename = |value: &Value| image(permutation, value).clone();
            // Most images lose at an early variable, and their later ones are never built.
            let mut order = Ordering::Equal;
            for (value, least) in state.iter().zip(&mut least) {
                let renamed = value.renamed(&rename)?;
                order = order.then_with(|| renamed.cmp(least));
                match order {
                    Ordering::Less => *least = renamed,
                    Ordering::Equal => {}
                    Ordering::Greater => break,
                }
            }
        }
        Ok(Items::new(least))
    }
}

fn image<'a>(permutation: &'a Value, value: &'a Value) -> &'a Value {
    match (permutation.position(value), permutation.range()) {
        (Ok(Some(position)), Ok(images)) => &images[position],
        _ => value,
    }
}

fn group(generators: &Value) -> eval::Result<Vec<Value>> {
    let generators = generators.listed()?;
    let mut moved = Vec::new();
    for generator in generators.iter() {
        let domain = generator.domain()?;
        let are_models = domain.iter().all(|key| matches!(key, Value::Model(_)));
        if !are_models || Value::set(generator.range()?.to_vec())? != Value::Set(domain.clone()) {
            return Err(generator.expected("a permutation of model values").into());
        }
        moved.extend(domain.iter().cloned());
    }
    let moved = Value::set(moved)?.listed()?;
    let mut group = vec![Value::function(moved.clone(), moved.to_vec())];
    let mut seen: HashSet<Value> = group.iter().cloned().collect();
    let mut next = 0;
    while let Some(member) = group.get(next).cloned() {
        next += 1;
        for generator in generators.iter() {
            let images = member.range()?.iter().map(|value| image(generator, value).clone());
            let product = Value::function(moved.clone(), images.collect());
            if seen.insert(product.clone()) {
                group.push(product);
            }
        }
    }
    Ok(group.split_off(1))
}

impl System for Interpreted<'_> {
    type State = State;
    type Failure = Failure;

    fn initial(&mut self) -> Result<Vec<Generated<State>>, Failure> {
        let mut states = Vec::new();
        self.judge.evaluator.level = 0;
        self.judge.evaluator.initial_states(self.behaviour.init, &mut |state, ways| {
            states.push((state, ways));
            false
        })?;
        self.judge.evaluator.level = 1;
        Ok(states)
    }

    fn successors(
        &mut self,
        state: &State,
        depth: usize,
    ) -> Result<Vec<Generated<State>>, Failure> {
        let mut states = Vec::new();
        self.judge.evaluator.level = depth;
        let found = &mut |state, ways| {
            states.push((state, ways));
            false
        };
        self.judge
            .evaluator
            .successors(self.behaviour.next, state, found)
            .map_err(Failure::InNext)?;
        self.judge.evaluator.level = depth + 1;
        if states.is_empty() && self.model.check_deadlock {
            Err(Failure::Deadlock)
        } else {
            Ok(states)
        }
    }

    fn looks_ahead(&self) -> bool {
        self.model.check_deadlock
    }

    fn admit(&mut self, parent: Option<&State>, state: &State) -> Result<Option<u64>, Failure> {
        if !self.judge.is_within_constraints(parent.map(|parent| &**parent), state)? {
            return Ok(None);
        }
        let state = self.representative(state)?;
        let Some(view) = self.model.view else { return Ok(Some(state.fingerprint())) };
        self.judge.evaluator.enter_state(&state);
        Ok(Some(self.judge.evaluator.value(view)?.fingerprint()))
    }

    fn check(
        &mut self,
        parent: Option<&State>,
        state: &State,
        is_new: bool,
    ) -> Result<(), Failure> {
        if is_new {
            self.judge.check_state(state, parent.is_none())?;
        }
        parent.map_or(Ok(()), |parent| self.judge.check_step(parent, state))
    }
}
