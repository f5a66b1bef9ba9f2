//! Finds short lemmas that a sample of reachable states satisfies, working back from the faults.
//!
//! Each fault and each lemma in use is a *goal*, which the lemmas must rule out for one step. A step
//! that still reaches it is a counterexample to induction, and the cheapest clause against its first
//! state joins the lemmas. Only those that the solver then needs become goals themselves, as in the
//! proof graphs of Schultz et al. (2024). If no clause rules a state out, no invariant made of such
//! clauses does, so the state and its successor count as reachable (Flanagan and Leino, 2001).

mod atoms;
mod cause;
mod evidence;
mod goals;
mod parts;
mod quorums;
mod separate;
mod shapes;
mod widen;

use super::system::{Fault, System};
use super::{Attempt, Instance};
use crate::eval::State;
use crate::model::{Gap, Invariant, Lemma, Sample, Shape, Typing};
use crate::symbolic::bounded::Ending;
use crate::symbolic::circuit::Setting;
use atoms::{Atoms, UNIT};
use cause::Cause;
use evidence::Evidence;
use goals::{Goal, Graph, Step};
use itertools::Itertools;
use parts::Parts;
use separate::{Candidate, Separation};
use widen::{Reach, widened};

/// Gives about so many reachable states, unless something is wrong in one.
pub type Sampler<'a> = &'a (dyn Fn(usize) -> Option<Sample> + Sync);

/// The first sample only has to show whether the variables have shapes.
const SAMPLES: [usize; 2] = [20_000, 600_000];
/// How often the shapes are enlarged.
const MAX_ESCAPES: usize = 4;
/// A claim that a set lacks an element is made of so small a template, or else only for a cause.
const FEW_INSTANCES: usize = 150;

/// How hard a clause is looked for. The more clauses there are to choose from, the more of them fit
/// the sample by chance, so the effort rises only when a fault cannot be ruled out.
struct Effort {
    cost: u32,
    work: usize,
    reach: Reach,
    pares: bool,
}

const EFFORTS: [Effort; 3] = [
    Effort { cost: 7 * UNIT, work: 200_000_000, reach: Reach::Alike, pares: false },
    Effort { cost: 9 * UNIT, work: 1_000_000_000, reach: Reach::Alike, pares: true },
    Effort { cost: 6 * UNIT, work: 50_000_000, reach: Reach::Exact, pares: true },
];

struct Search<'a, 'm, 's> {
    graph: Graph<'a, 'm>,
    atoms: Atoms,
    evidence: Evidence<'s>,
    effort: usize,
}

impl Instance<'_> {
    fn draw(&self, sampler: Sampler, count: usize) -> Result<(Sample, Vec<Shape>), Ending> {
        let sample = sampler(count).filter(|sample| !sample.rows.is_empty());
        let sample =
            sample.ok_or_else(|| Ending::Unknown("there is no sample of its states".into()))?;
        let shapes = self.shapes_of(&sample).map_err(|variable| self.boundless(variable))?;
        Ok((sample, shapes))
    }

    pub fn is_promising(&self, sampler: Sampler) -> bool {
        self.draw(sampler, SAMPLES[0]).is_ok()
    }
    pub fn prove_by_clauses(
        &self,
        sampler: Sampler,
        tell: &dyn Fn(Gap),
    ) -> Result<Invariant, Ending> {
        let _phase = tracing::info_span!("clauses").entered();
        let draw = |count| self.draw(sampler, count);
        let (mut sample, mut shapes) = draw(SAMPLES[0])?;
        if !sample.is_complete {
            (sample, shapes) = draw(SAMPLES[1])?;
        }
        let mut guesses = Vec::new();
        for _ in 0..=MAX_ESCAPES {
            let typing = Typing::of(self.context, self.model.formulas());
            shapes::round_off(&mut shapes, &typing, &self.sorts);
            let mut system = System::new(self, &shapes, false)?;
            let atoms = Atoms::new(&mut system, Parts::new(typing, &shapes, &self.sorts))?;
            let evidence = Evidence::new(&system, &sample);
            let start = evidence.row(0).into_iter().flatten().cloned().collect_vec();
            let mut search =
                Search { graph: Graph::new(system, &start), atoms, evidence, effort: 0 };
            guesses.into_iter().try_for_each(|guess| search.graph.admit(guess).map(drop))?;
            match search.run(&shapes, tell)? {
                Attempt::Proof(lemmas) => return Ok(self.invariant(&shapes, lemmas)),
                Attempt::Escape(state) => {
                    self.add(&mut shapes, &state).map_err(|it| self.boundless(it))?
                }
            }
            guesses = search.graph.pool();
        }
        Err(Ending::Unknown(
            "no lemmas were found that keep the variables within their shapes".into(),
        ))
    }
}

impl Search<'_, '_, '_> {
    fn run(&mut self, shapes: &[Shape], tell: &dyn Fn(Gap)) -> Result<Attempt, Ending> {
        let instance = self.graph.system.instance;
        while let Some(goal) = self.graph.next_goal() {
            let _phase = tracing::debug_span!("goal", ?goal).entered();
            let Some(mut step) = self.graph.discharge(goal)? else { continue };
            tell(self.graph.gap(goal, &step, shapes));
            if let Some(lemma) = self.separate(&mut step.cause)? {
                if let Some(initial) = self.graph.admit(lemma)? {
                    self.take_as_reachable(&initial, true)?;
                }
                continue;
            }
            let Step { example, .. } = step;
            match goal {
                Goal::Lemma(index) => {
                    tracing::debug!(dropped = index);
                    self.graph.remove(index);
                    example
                        .states
                        .iter()
                        .try_for_each(|state| self.take_as_reachable(state, false))?;
                }
                Goal::Fault(Fault::Escape, _) => {
                    return Ok(Attempt::Escape(example.states[1].clone()));
                }
                Goal::Fault(..) | Goal::Deadlock if self.effort + 1 < EFFORTS.len() => {
                    self.effort += 1;
                    tracing::info!(effort = self.effort);
                    self.evidence.drop_suppositions();
                }
                Goal::Fault(..) | Goal::Deadlock => {
                    instance.share(self.graph.proved());
                    return Err(Ending::Unknown("no short lemma rules out what is left".into()));
                }
            }
        }
        self.graph.proof().map(Attempt::Proof)
    }

    fn take_as_reachable(&mut self, state: &State, is_certain: bool) -> Result<(), Ending> {
        let settings =
            state.iter().enumerate().map(|(index, value)| self.graph.system.setting(index, value));
        let settings: Vec<Setting> = settings
            .collect::<Option<_>>()
            .ok_or_else(|| Ending::Unknown("a state lacks the shapes".into()))?;
        self.evidence.add(&settings, is_certain);
        self.graph.remove_refuted(&settings);
        Ok(())
    }

    /// A lemma that the first state of a step does not satisfy.
    fn separate(&mut self, cause: &mut Cause) -> Result<Option<Lemma>, Ending> {
        let _phase = tracing::debug_span!("separate").entered();
        let (system, effort) = (&mut self.graph.system, &EFFORTS[self.effort]);
        let pairs = self.atoms.pairs(system, cause)?;
        let circuit = &system.encoder().arena.circuit;
        let mut candidates = Vec::new();
        for atoms::Atom { claim, term } in self.atoms.all.iter().chain(&pairs) {
            if cause.holds(circuit, *term) {
                let distance = cause.distance(circuit, *term);
                if claim.holds
                    || distance == 0
                    || atoms::count(&claim.template.holes) <= FEW_INSTANCES
                {
                    candidates.push(Candidate::new(claim, *term, distance));
                }
            }
        }
        let count = candidates.len();
        let mut separation =
            Separation::new(system, &mut self.evidence, candidates, effort.reach, effort.work);
        let mut found = separation.find(UNIT..=effort.cost)?;
        if found.is_none() && effort.pares {
            separation.work = 0;
            found = separation.pare()?;
        }
        tracing::debug!(candidates = count, work = separation.work, found = found.is_some());
        let Some(found) = found else { return Ok(None) };
        let clause = widened(system, &mut self.evidence, &found, effort.reach)?;
        Ok(Some(Lemma::Denies(clause)))
    }
}
