//! Processes in parallel. An action is taken together by all that have it in their alphabets.
//!
//! A state is a row of words: the state of each component, and then the truth of each fluent.

use super::lts::{Action, Actions, Lts, Step, TAU};
use crate::explicit::{Digest, Fingerprint, Word};
use crate::source::Span;
use crate::value::Strings;
use itertools::Itertools;
use std::sync::Arc;

#[derive(Clone)]
pub struct Component {
    /// With its labels, as in `a:USER`.
    pub name: String,
    pub span: Span,
    pub lts: Arc<Lts>,
    pub is_property: bool,
}

pub struct Fluent {
    pub name: String,
    pub span: Span,
    pub initially: bool,
    /// The value that each of its actions gives it.
    pub effects: foldhash::HashMap<Action, bool>,
}

pub struct System {
    pub name: String,
    pub(super) span: Span,
    /// The names of the states that have been shown.
    pub(super) strings: Strings,
    pub(super) components: Vec<Component>,
    pub(super) fluents: Vec<Fluent>,
    pub(super) actions: Actions,
    /// By action, the components that have it in their alphabets.
    sharers: Vec<Vec<usize>>,
    /// By action. Where one of these is enabled, no other is. Empty without priorities.
    preferred: Vec<bool>,
    hidden: Vec<bool>,
    /// Whether the system has ended, once every component that has an `END` is in it.
    can_end: bool,
}

/// The steps from one state.
#[derive(Default)]
pub struct Moves {
    /// Each action before hiding, with the place where one of its components has it.
    pub actions: Vec<(Action, Span)>,
    pub targets: Vec<Word>,
}

/// These tell the fingerprints of the states that count as one.
const ERROR: u64 = u32::MAX as u64;
const END: u64 = ERROR + 1;

pub fn word(number: u32) -> Word {
    Word::count(number as usize)
}

pub fn number(word: Word) -> u32 {
    word.as_int().expect("every word of a state is a number") as u32
}

impl System {
    pub(super) fn new(
        name: String,
        span: Span,
        mut components: Vec<Component>,
        actions: &Actions,
    ) -> System {
        let (mut sharers, mut copies) =
            (vec![Vec::new(); actions.len()], foldhash::HashMap::default());
        for (index, component) in components.iter_mut().enumerate() {
            component.lts.alphabet.iter().for_each(|action| sharers[action.0 as usize].push(index));
            let copy =
                *copies.entry(component.name.clone()).and_modify(|count| *count += 1).or_insert(1);
            if copy > 1 {
                component.name += &format!("#{copy}");
            }
        }
        let ends = |&index: &usize| components[index].lts.end.is_some();
        let can_end = (0..components.len()).any(|index| ends(&index))
            && sharers.iter().all(|sharers| sharers.is_empty() || sharers.iter().any(ends));
        let hidden = vec![false; actions.len()];
        System {
            name,
            span,
            strings: Strings::default(),
            components,
            fluents: Vec::new(),
            actions: actions.clone(),
            sharers,
            preferred: Vec::new(),
            hidden,
            can_end,
        }
    }

    fn all_actions(&self) -> impl Iterator<Item = Action> + use<> {
        (0..self.actions.len() as u32).map(Action)
    }

    /// The test gets `None` for the hidden action.
    pub(super) fn prefer(&mut self, test: impl Fn(Option<&str>) -> bool) {
        self.preferred = self
            .all_actions()
            .map(|action| test((action != TAU).then(|| self.actions.name(action))))
            .collect();
    }

    pub(super) fn hide(&mut self, test: impl Fn(&str) -> bool) {
        self.hidden = self.all_actions().map(|action| test(self.actions.name(action))).collect();
    }

    /// An action as it is seen from outside.
    #[inline]
    pub(super) fn visible(&self, action: Action) -> Action {
        if self.hidden[action.0 as usize] { TAU } else { action }
    }

    /// In the order of their names.
    pub(super) fn alphabet(&self) -> impl Iterator<Item = Action> {
        self.all_actions()
            .filter(|&action| self.has(action))
            .sorted_by_key(|&action| self.actions.name(action))
    }

    pub(super) fn has(&self, action: Action) -> bool {
        !self.sharers(action).is_empty() && self.visible(action) != TAU
    }

    pub(super) fn sharers(&self, action: Action) -> &[usize] {
        &self.sharers[action.0 as usize]
    }

    pub(super) fn width(&self) -> usize {
        self.components.len() + self.fluents.len()
    }

    pub(super) fn initial(&self) -> Vec<Word> {
        let fluents = self.fluents.iter().map(|fluent| word(fluent.initially.into()));
        self.components.iter().map(|_| word(0)).chain(fluents).collect()
    }

    pub(super) fn states<'s>(
        &'s self,
        state: &'s [Word],
    ) -> impl Iterator<Item = (&'s Component, u32)> {
        self.components.iter().zip(state.iter().copied().map(number))
    }

    /// The components that are in `ERROR`.
    pub(super) fn failed<'s>(&'s self, state: &'s [Word]) -> impl Iterator<Item = &'s Component> {
        self.states(state)
            .filter(|(component, at)| component.lts.error == Some(*at))
            .map(|one| one.0)
    }

    pub(super) fn has_failed(&self, state: &[Word]) -> bool {
        self.failed(state).next().is_some()
    }

    pub(super) fn has_ended(&self, state: &[Word]) -> bool {
        let rests = |(Component { lts, .. }, at): (&Component, u32)| {
            lts.end.map_or_else(|| lts.steps_on(at, TAU).is_empty(), |end| end == at)
        };
        self.can_end && self.states(state).all(rests)
    }

    pub(super) fn fingerprint(&self, state: &[Word]) -> Fingerprint {
        let words = |words: &[Word]| {
            Digest::of_row(words.iter().map(|word| Digest::of_number(word.bits().into())))
        };
        let digest = match state.split_at(self.components.len()) {
            _ if self.has_failed(state) => words(&[]).at(ERROR),
            (_, fluents) if self.has_ended(state) => words(fluents).at(END),
            _ => words(state),
        };
        digest.into()
    }

    /// Replaces what is in `moves` by the steps from a state.
    pub(super) fn moves(&self, state: &[Word], moves: &mut Moves) {
        moves.actions.clear();
        moves.targets.clear();
        // Without priorities the first pass takes all.
        for wanted in [true, false].into_iter().take(1 + usize::from(!self.preferred.is_empty())) {
            if !moves.actions.is_empty() || self.has_failed(state) {
                return;
            }
            for (index, (component, at)) in self.states(state).enumerate() {
                for steps in
                    component.lts.states[at as usize].steps.chunk_by(|a, b| a.action == b.action)
                {
                    let action = steps[0].action;
                    let sharers = if action == TAU { &[index] } else { self.sharers(action) };
                    if sharers[0] == index
                        && self.preferred.get(action.0 as usize).is_none_or(|&is| is == wanted)
                    {
                        self.take(state, sharers, steps[0], moves);
                    }
                }
            }
        }
    }

    /// Adds each way in which the sharers can all take the action of `first`.
    fn take(&self, state: &[Word], sharers: &[usize], first: Step, moves: &mut Moves) {
        let options =
            |index: usize| self.components[index].lts.steps_on(number(state[index]), first.action);
        for mut way in
            0..sharers.iter().map(|&index| options(index).len()).fold(1, usize::saturating_mul)
        {
            let (start, mut span) = (moves.targets.len(), first.span);
            moves.targets.extend_from_slice(state);
            let (components, fluents) = moves.targets[start..].split_at_mut(self.components.len());
            for &index in sharers.iter().rev() {
                let (steps, lts) = (options(index), &self.components[index].lts);
                let step = steps[way % steps.len()];
                way /= steps.len();
                components[index] = word(step.target);
                // The place to show is where something goes wrong, or else that in the first component.
                if lts.error == Some(step.target) || index == sharers[0] && span == first.span {
                    span = step.span;
                }
            }
            for (fluent, truth) in self.fluents.iter().zip(fluents) {
                *truth = fluent
                    .effects
                    .get(&self.visible(first.action))
                    .map_or(*truth, |&is| word(is.into()));
            }
            moves.actions.push((first.action, span));
        }
    }
}

impl Moves {
    pub fn iter(&self) -> impl Iterator<Item = (Action, Span, &[Word])> {
        let width = self.targets.len().checked_div(self.actions.len()).unwrap_or_default();
        (0..).zip(&self.actions).map(move |(index, &(action, span))| {
            (action, span, &self.targets[index * width..][..width])
        })
    }
}
