//! Breadth-first search, level by level, over any [`System`].
//!
//! Only the current and the next level are held as states. For the others, a fingerprint and that
//! of the parent are kept, and a trace is found again by generating successors along that chain.

use crate::control::{Control, Counts};
use foldhash::HashMap;

/// A state with the number of ways in which it is generated.
pub type Generated<S> = (S, u64);

pub trait System {
    type State: Clone;
    type Failure;

    fn initial(&mut self) -> Result<Vec<Generated<Self::State>>, Self::Failure>;
    /// A deadlock is a failure. The `depth` is that of `state`.
    fn successors(
        &mut self,
        state: &Self::State,
        depth: usize,
    ) -> Result<Vec<Generated<Self::State>>, Self::Failure>;
    /// Whether the states at the bound need their successors, to find deadlocks.
    fn looks_ahead(&self) -> bool;
    /// The fingerprint of a state from which the search goes on; `None` outside the constraints.
    fn admit(
        &mut self,
        parent: Option<&Self::State>,
        state: &Self::State,
    ) -> Result<Option<u64>, Self::Failure>;
    fn check(
        &mut self,
        parent: Option<&Self::State>,
        state: &Self::State,
        is_new: bool,
    ) -> Result<(), Self::Failure>;
}

pub enum Ending<S: System> {
    Exhausted,
    Bounded(usize),
    /// With a shortest behaviour that leads to the failure, or only its number of states if it
    /// could not be found again.
    Failed(S::Failure, Result<Vec<S::State>, usize>),
}

pub fn breadth_first<S: System>(
    system: &mut S,
    length: Option<usize>,
    control: &Control,
) -> (Ending<S>, Counts) {
    let mut search = Search {
        system,
        control,
        parents: HashMap::default(),
        counts: Counts::default(),
        next: Vec::new(),
    };
    let ending = search.run(length).unwrap_or_else(|found| {
        Ending::Failed(found.failure, search.behaviour_to(found.parent, found.last))
    });
    (ending, search.counts)
}

struct Search<'a, S: System> {
    system: &'a mut S,
    control: &'a Control,
    /// An initial state is its own parent.
    parents: HashMap<u64, u64>,
    counts: Counts,
    next: Vec<(S::State, u64)>,
}

/// A failure at the end of the behaviour that leads to `parent`, and then to `last`.
struct Found<S: System> {
    failure: S::Failure,
    parent: Option<u64>,
    last: Option<S::State>,
}

impl<S: System> Search<'_, S> {
    fn run(&mut self, length: Option<usize>) -> Result<Ending<S>, Found<S>> {
        let initial =
            self.system.initial().map_err(|failure| Found { failure, parent: None, last: None })?;
        self.counts.depth = usize::from(!initial.is_empty());
        self.visit_all(None, initial)?;
        for depth in 1.. {
            let level = std::mem::take(&mut self.next);
            if level.is_empty() {
                break;
            }
            self.counts.depth = depth;
            let is_last = length == Some(depth - 1);
            // A failure in a successor is one step longer than one in this level, so it waits.
            let mut deeper = None;
            for (index, (state, fingerprint)) in level.iter().enumerate() {
                if is_last && !self.system.looks_ahead() {
                    break;
                }
                let successors = self.system.successors(state, depth);
                let successors = successors.map_err(|failure| Found {
                    failure,
                    parent: Some(*fingerprint),
                    last: None,
                })?;
                if !is_last && deeper.is_none() {
                    deeper = self.visit_all(Some((state, *fingerprint)), successors).err();
                }
                if index % 16 == 0 {
                    let mut progress = self.control.progress();
                    (progress.counts, progress.queue) =
                        (Some(self.counts), (level.len() - index + self.next.len()) as u64);
                }
            }
            self.control.progress().cleared = Some(depth - 1);
            if let Some(found) = deeper {
                self.counts.depth += 1;
                return Err(found);
            }
            if is_last {
                return Ok(Ending::Bounded(depth - 1));
            }
        }
        Ok(Ending::Exhausted)
    }

    fn visit_all(
        &mut self,
        parent: Option<(&S::State, u64)>,
        states: Vec<Generated<S::State>>,
    ) -> Result<(), Found<S>> {
        for (state, ways) in states {
            self.counts.generated = self.counts.generated.saturating_add(ways);
            match self.visit(parent, &state) {
                Ok(new) => self.next.extend(new.map(|fingerprint| (state, fingerprint))),
                Err(failure) => {
                    return Err(Found {
                        failure,
                        parent: parent.map(|parent| parent.1),
                        last: Some(state),
                    });
                }
            }
        }
        Ok(())
    }

    /// The state's fingerprint, if its successors are still to be explored.
    fn visit(
        &mut self,
        parent: Option<(&S::State, u64)>,
        state: &S::State,
    ) -> Result<Option<u64>, S::Failure> {
        let (parent, parent_fingerprint) = parent.unzip();
        let admitted = self.system.admit(parent, state)?;
        let new = admitted.filter(|fingerprint| !self.parents.contains_key(fingerprint));
        if let Some(fingerprint) = new {
            self.parents.insert(fingerprint, parent_fingerprint.unwrap_or(fingerprint));
            self.counts.distinct += 1;
        }
        self.system.check(parent, state, new.is_some() || admitted.is_none())?;
        Ok(new)
    }

    fn behaviour_to(
        &mut self,
        end: Option<u64>,
        last: Option<S::State>,
    ) -> Result<Vec<S::State>, usize> {
        let parent = |child: &u64| Some(self.parents[child]).filter(|parent| parent != child);
        let chain: Vec<u64> = std::iter::successors(end, parent).collect();
        let count = chain.len() + usize::from(last.is_some());
        let mut states: Vec<S::State> = Vec::new();
        for wanted in chain.into_iter().rev() {
            let candidates = match states.last() {
                None => self.system.initial(),
                Some(parent) => self.system.successors(parent, states.len()),
            };
            let mut candidates = candidates.into_iter().flatten().map(|(state, _)| state);
            // A spec with side effects, or a check that was stopped, may not give the state again.
            let found = candidates.find(|state| {
                self.system.admit(states.last(), state).is_ok_and(|is| is == Some(wanted))
            });
            states.push(found.ok_or(count)?);
        }
        states.extend(last);
        Ok(states)
    }
}
