//! A labelled transition system, and the operators that change only its labels or add to it.

use crate::source::Span;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use std::collections::BTreeSet;
use std::sync::Arc;

/// An index into [`Actions`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Action(pub u32);

/// The hidden action, which is in no alphabet and is never shared.
pub const TAU: Action = Action(0);

#[derive(Clone)]
pub struct Actions(IndexSet<Arc<str>, RandomState>);

impl Default for Actions {
    fn default() -> Self {
        Actions(["tau".into()].into_iter().collect())
    }
}

impl Actions {
    pub fn add(&mut self, name: &str) -> Action {
        self.get(name).unwrap_or_else(|| Action(self.0.insert_full(name.into()).0 as u32))
    }

    pub fn get(&self, name: &str) -> Option<Action> {
        self.0.get_index_of(name).map(|index| Action(index as u32))
    }

    pub fn name(&self, action: Action) -> &str {
        &self.0[action.0 as usize]
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }
}

#[derive(Clone, Copy)]
pub struct Step {
    pub action: Action,
    pub target: u32,
    /// Where the action is written.
    pub span: Span,
}

#[derive(Clone, Default)]
pub struct State {
    /// That of its local process, if it has one.
    pub name: Option<Arc<str>>,
    pub steps: Vec<Step>,
}

/// Once it is [`Lts::trimmed`], state 0 is the initial one, all are reachable, and each state's
/// steps are distinct and ascend by action.
#[derive(Clone, Default)]
pub struct Lts {
    pub states: Vec<State>,
    pub alphabet: BTreeSet<Action>,
    pub end: Option<u32>,
    /// It has no steps.
    pub error: Option<u32>,
}

impl Lts {
    pub fn add_state(&mut self, name: Option<&str>) -> u32 {
        self.states.push(State { name: name.map(Into::into), steps: Vec::new() });
        self.states.len() as u32 - 1
    }

    pub fn error_state(&mut self) -> u32 {
        let state = self.error.unwrap_or_else(|| self.add_state(Some("ERROR")));
        *self.error.insert(state)
    }

    /// The part that can be reached from a state, numbered breadth first.
    pub fn trimmed(mut self, initial: u32) -> Lts {
        let mut found = IndexSet::<u32, RandomState>::from_iter([initial]);
        let mut states = Vec::new();
        while let Some(&old) = found.get_index(states.len()) {
            let mut state = std::mem::take(&mut self.states[old as usize]);
            state
                .steps
                .iter_mut()
                .for_each(|step| step.target = found.insert_full(step.target).0 as u32);
            state.steps.sort_by_key(|step| (step.action, step.target));
            state.steps.dedup_by_key(|step| (step.action, step.target));
            states.push(state);
        }
        let new = |old: Option<u32>| Some(found.get_index_of(&old?)? as u32);
        Lts { states, alphabet: self.alphabet, end: new(self.end), error: new(self.error) }
    }

    /// As LTSA counts: without `ERROR`.
    pub fn size(&self) -> usize {
        self.states.len() - usize::from(self.error.is_some())
    }

    pub fn name(&self, state: u32) -> Arc<str> {
        self.states[state as usize].name.clone().unwrap_or_else(|| state.to_string().into())
    }

    #[inline]
    pub fn steps_on(&self, state: u32, action: Action) -> &[Step] {
        let steps = &self.states[state as usize].steps;
        let steps = &steps[steps.partition_point(|step| step.action < action)..];
        &steps[..steps.partition_point(|step| step.action == action)]
    }

    /// Puts the actions that `rename` gives in place of each action of the alphabet.
    pub fn renamed<E>(
        &self,
        mut rename: impl FnMut(Action) -> Result<Vec<Action>, E>,
    ) -> Result<Lts, E> {
        let names =
            self.alphabet.iter().map(|&old| Ok((old, rename(old)?))).chain([Ok((TAU, vec![TAU]))]);
        let names: foldhash::HashMap<_, _> = names.collect::<Result<_, E>>()?;
        let state = |old: &State| {
            let steps = old.steps.iter().flat_map(|&step| {
                names[&step.action].iter().map(move |&action| Step { action, ..step })
            });
            State { name: old.name.clone(), steps: steps.collect() }
        };
        let alphabet = names.values().flatten().copied().filter(|&action| action != TAU).collect();
        Ok(Lts { states: self.states.iter().map(state).collect(), alphabet, ..*self }.trimmed(0))
    }

    /// A step that makes the system nondeterministic.
    pub fn ambiguous_step(&self) -> Option<&Step> {
        let mut runs =
            self.states.iter().flat_map(|state| state.steps.chunk_by(|a, b| a.action == b.action));
        runs.find(|run| run.len() > 1 || run[0].action == TAU)?.last()
    }

    /// Each action that a state does not allow leads to `ERROR`. The steps added are at `span`.
    pub fn into_property(mut self, span: Span) -> Lts {
        let error = self.error_state();
        for state in (0..self.states.len() as u32).filter(|&state| state != error) {
            let refused =
                self.alphabet.iter().filter(|&&action| self.steps_on(state, action).is_empty());
            let steps: Vec<_> =
                refused.map(|&action| Step { action, target: error, span }).collect();
            self.states[state as usize].steps.extend(steps);
        }
        Lts { end: None, ..self }.trimmed(0)
    }
}
