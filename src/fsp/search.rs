//! A system as the explicit engine's search sees it.

use super::assertion::Invariant;
use super::lts::{Action, Lts, State, Step};
use super::system::{Moves, System, number, word};
use super::{MAX_COUNTED, Model, Result, stopped};
use crate::control::Control;
use crate::explicit::{
    Arrival, Batch, Crew, Edge, Ending, Exploration, Explorer, Fault, Labels, Search,
    SearchOptions, Storage, Tally, Word,
};

pub enum Failure {
    Deadlock,
    Error,
    /// With the index of the invariant, and the action that breaks it.
    Violated(usize, Action),
    Stopped,
}

/// What counts as a failure.
#[derive(Clone, Copy, Default)]
pub struct Watch<'a> {
    pub deadlock: bool,
    pub error: bool,
    pub invariants: &'a [Invariant],
}

pub struct Worker<'a> {
    system: &'a System,
    watch: Watch<'a>,
    control: &'a Control,
    moves: Moves,
    tally: Tally,
}

/// The action of the initial state.
const NONE: u32 = u32::MAX;

impl Explorer for Worker<'_> {
    type Failure = Failure;

    fn width(&self) -> usize {
        self.system.width()
    }

    fn tally(&mut self) -> &mut Tally {
        &mut self.tally
    }

    fn adopt_thread(&mut self) {}

    fn expand(
        &mut self,
        parent: Option<&[Word]>,
        _: usize,
        out: Option<&mut Batch>,
    ) -> std::result::Result<(), Fault<Failure>> {
        let Worker { system, watch, .. } = *self;
        let fault = |failure, successor: Option<&[Word]>| {
            Err(Fault { failure, successor: successor.map(Into::into) })
        };
        let arrive = |out: &mut Batch, action, label, state: &[Word]| {
            out.generated += 1;
            if watch.error && system.has_failed(state) {
                return fault(Failure::Error, Some(state));
            }
            out.words.extend_from_slice(state);
            out.arrivals.push(Arrival { fingerprint: system.fingerprint(state), action, label });
            Ok(())
        };
        if self.control.is_stopped() {
            return fault(Failure::Stopped, None);
        }
        let Some(parent) = parent else {
            return out.map_or(Ok(()), |out| arrive(out, NONE, Word::UNSET, &system.initial()));
        };
        system.moves(parent, &mut self.moves);
        if watch.deadlock && self.moves.actions.is_empty() && !system.has_ended(parent) {
            return fault(Failure::Deadlock, None);
        }
        let Some(out) = out else { return Ok(()) };
        for (action, _, target) in self.moves.iter() {
            let visible = system.visible(action);
            self.tally.count_steps(action.0, 1);
            if let Some(index) = watch
                .invariants
                .iter()
                .position(|invariant| !invariant.holds(system, visible, target))
            {
                return fault(Failure::Violated(index, visible), Some(target));
            }
            arrive(out, action.0, word(visible.0), target)?;
        }
        Ok(())
    }

    fn initial_part(&mut self, _: usize, _: usize) -> Option<Batch> {
        None
    }

    fn check(&mut self, _: &[Word], _: usize) -> std::result::Result<Labels, Failure> {
        Ok(Labels::default())
    }
}

/// How far a search goes, and what it keeps.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    pub length: Option<usize>,
    pub keeps_graph: bool,
    /// The search gives up after the level that passes this many states.
    pub most: Option<u64>,
}

impl Model<'_> {
    /// Searches, and gives `then` the search and how it ended. Only one that watches shows progress.
    pub(super) fn explore<R>(
        &self,
        system: &System,
        (watch, extent): (Watch, Extent),
        then: impl FnOnce(&mut Search<Worker>, Ending<Failure>) -> Result<R>,
    ) -> Result<R> {
        let (control, unseen) = (self.control, Control::default());
        let hire = || Worker {
            system,
            watch,
            control,
            moves: Moves::default(),
            tally: Tally::new(system.actions.len(), 0),
        };
        let Extent { length, keeps_graph, most } = extent;
        let options = SearchOptions {
            keeps_levels: false,
            length,
            looks_ahead: watch.deadlock,
            keeps_graph,
            storage: Storage::UNLIMITED,
        };
        let mut search = Search::new(
            Crew::new(self.workers, &hire),
            options,
            if watch.error { control } else { &unseen },
        );
        loop {
            match search.step() {
                Err(
                    Ending::Stopped | Ending::Failed(Fault { failure: Failure::Stopped, .. }, _),
                ) => {
                    return Err(stopped());
                }
                Err(ending) => return then(&mut search, ending),
                Ok(()) if most.is_some_and(|most| search.counts.distinct > most) => {
                    return then(&mut search, Ending::Overflowed);
                }
                Ok(()) => {}
            }
        }
    }

    /// The states, as LTSA counts them, and the transitions; unless there are too many.
    pub(super) fn size(&self, system: &System) -> Result<Option<(u64, u64)>> {
        let most = Some(MAX_COUNTED).filter(|_| system.components.len() > 1);
        self.explore(
            system,
            (Watch::default(), Extent { length: None, keeps_graph: true, most }),
            |search, ending| {
                let states = (0..search.counts.distinct as u32)
                    .filter(|&state| !system.has_failed(search.state(state)));
                Ok(matches!(ending, Ending::Exhausted)
                    .then(|| (states.count() as u64, search.graph.edges.len() as u64)))
            },
        )
    }

    /// The whole of a system as one process.
    pub(super) fn composed(&self, system: &System) -> Result<Lts> {
        self.explore(
            system,
            (Watch::default(), Extent { keeps_graph: true, ..Extent::default() }),
            |search, ending| {
                let Ending::Exhausted = ending else { return Err(stopped()) };
                let mut lts = Lts { alphabet: system.alphabet().collect(), ..Lts::default() };
                let mut moves = Moves::default();
                for index in 0..search.counts.distinct as u32 {
                    let state = search.state(index);
                    let mut name = None;
                    if system.has_failed(state) {
                        (lts.error, name) = (Some(index), Some("ERROR".into()));
                    } else if system.has_ended(state) {
                        (lts.end, name) = (Some(index), Some("END".into()));
                    }
                    system.moves(state, &mut moves);
                    let steps = search.graph.edges_of(index).iter().zip(&moves.actions);
                    let step = |(edge, &(_, span)): (&Edge, _)| Step {
                        action: Action(number(edge.label)),
                        target: edge.target,
                        span,
                    };
                    lts.states.push(State { name, steps: steps.map(step).collect() });
                }
                Ok(lts.trimmed(0))
            },
        )
    }
}
