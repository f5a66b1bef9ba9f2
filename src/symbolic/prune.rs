//! Drops from a new state the values that no behaviour gives it.
//!
//! Merging branches forgets their guards, so a counter that stops at 3 still gains the candidate 4,
//! and two variables gain every sum of their values. Left alone, such candidates breed at each step
//! and the encoding outgrows the model. The facts rule out most. Random simulation shows most real
//! values to be real; the solver is asked about the rest, within a budget.

use super::arena::Part;
use super::circuit::{Simulation, Term};
use super::encode::{Encoder, State};
use super::solver::Answer;
use super::survey::Survey;
use foldhash::HashSet;

/// Pruning is vital where values breed, and a waste where they soon fill a small universe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// Only what the solver sees at once.
    Light,
    Thorough,
}

/// A query that uses up its conflicts counts as this many.
const VAIN_QUERY: isize = 5;

impl Effort {
    /// A few doubtful parts cost little to keep. Many are rarely ruled out by a glance.
    fn is_worth(self, doubtful: usize, total: usize) -> bool {
        doubtful * 8 > total
            && match self {
                Effort::Light => (16..=100).contains(&doubtful),
                Effort::Thorough => doubtful >= 8,
            }
    }

    /// How many queries may find a part to be real, and the conflicts for each query.
    fn allowance(self, doubtful: usize) -> (isize, u32) {
        match self {
            Effort::Light => (4, 60),
            Effort::Thorough => (20 + doubtful as isize / 4, 500),
        }
    }
}

#[derive(Default)]
pub struct Pruner {
    pub simulation: Simulation,
    /// The places of parts that were real in some state, or too hard to rule out.
    settled: HashSet<u64>,
    /// The places of parts that were ruled out in some state.
    pruned: HashSet<u64>,
}

impl Pruner {
    /// What is real before the constraints are assumed may not be after, so each has its own places.
    pub fn pruned(
        &mut self,
        encoder: &mut Encoder,
        state: &State,
        effort: Effort,
        is_constrained: bool,
    ) -> State {
        let first_place = if is_constrained { state.cells.len() } else { 0 };
        let mut survey = Survey { first_place, ..Survey::default() };
        let mut state = survey.of(encoder, state);
        let total = survey.parts.len();
        let mut doubtful = Vec::new();
        for part in survey
            .parts
            .iter()
            .filter(|part| !self.settled.contains(&part.place))
            .copied()
            .collect::<Vec<_>>()
        {
            if self.simulation.has_seen(&encoder.arena.circuit, part.presence) {
                self.settled.insert(part.place);
            } else {
                doubtful.push(part);
            }
        }
        if effort.is_worth(doubtful.len(), total) {
            let _phase = tracing::debug_span!("prune").entered();
            let asked = doubtful.len();
            survey.absent = self.rule_out(encoder, doubtful, effort);
            tracing::debug!(parts = total, asked, pruned = survey.absent.len());
            if !survey.absent.is_empty() {
                state = survey.of(encoder, &state);
            }
        }
        survey
            .choices
            .into_iter()
            .filter(|it| it.1.len() > 2)
            .for_each(|choice| encoder.solver.hint_exclusive(choice.1));
        state
    }

    /// The presences that cannot hold. A group that the solver cannot decide at once is halved.
    fn rule_out(
        &mut self,
        encoder: &mut Encoder,
        doubtful: Vec<Part>,
        effort: Effort,
    ) -> HashSet<Term> {
        let (mut queries, budget) = effort.allowance(doubtful.len());
        let mut absent = HashSet::default();
        let recurring = doubtful.iter().filter(|part| self.pruned.contains(&part.place)).count();
        // The same parts at every depth are not breeding, and deserve no long proof.
        let is_stable = recurring * 20 >= doubtful.len() * 19;
        let mut groups = std::collections::VecDeque::from([doubtful]);
        while let Some(mut group) = groups.pop_front() {
            if queries <= 0 || group.is_empty() {
                self.settled.extend(group.iter().map(|part| part.place));
                continue;
            }
            let any = encoder.arena.circuit.any(group.iter().map(|part| part.presence));
            match encoder.check(&[any], Some(budget)) {
                Answer::Unsatisfiable => {
                    encoder.assert(!any);
                    encoder.arena.circuit.learn(!any);
                    self.pruned.extend(group.iter().map(|part| part.place));
                    absent.extend(group.iter().map(|part| part.presence));
                }
                Answer::Satisfiable => {
                    let mut model = encoder.solver.take_model();
                    for group in groups.iter_mut().chain([&mut group]) {
                        let real = group.extract_if(.., |part| {
                            model.truth(&encoder.arena.circuit, part.presence)
                        });
                        self.settled.extend(real.map(|part| part.place));
                    }
                    queries -= 1;
                    groups.push_back(group);
                }
                _ if is_stable || group.len() < 4 => {
                    queries -= VAIN_QUERY;
                    self.settled.extend(group.iter().map(|part| part.place));
                }
                _ => {
                    queries -= VAIN_QUERY;
                    let half = group.split_off(group.len() / 2);
                    groups.extend([group, half]);
                }
            }
        }
        absent
    }
}
