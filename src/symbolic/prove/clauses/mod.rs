//! Finds short lemmas that a sample of reachable states satisfies, working back from the faults.
//!
//! Each fault and each lemma in use is a *goal*, which the lemmas must rule out for one step. A step
//! that still reaches it is a counterexample to induction, and the cheapest clause against its first
//! state joins the lemmas. Only those that the solver then needs become goals themselves, as in the
//! proof graphs of Schultz et al. (2024). If no clause rules a state out, no invariant made of such
//! clauses does, so the state and its successor count as reachable (Flanagan and Leino, 2001).

mod atoms;
mod borrow;
mod cause;
mod evidence;
mod goals;
mod numbers;
mod operators;
mod parts;
mod quorums;
mod separate;
mod shapes;
mod widen;

use super::infer::Boundless;
use super::system::Fault;
use super::{Attempt, Instance};
use crate::eval::State;
use crate::model::{Clause, Gap, Invariant, Lemma, Sample, Shape, Typing};
use crate::symbolic::bounded::{Ending, bug};
use crate::symbolic::circuit::{Setting, Term};
use atoms::{Atom, Atoms, UNIT};
use evidence::Evidence;
use foldhash::HashSet;
use goals::{Goal, Graph, Step};
use itertools::Itertools;
use parts::Parts;
use separate::{Candidate, Separation};
use widen::{Lifted, Reach, checked, widest};

/// Gives about so many reachable states, unless something is wrong in one.
pub type Sampler<'a> = &'a (dyn Fn(usize) -> Option<Sample> + Sync);

/// The sizes of the samples, each with the number of guesses after which the next is drawn. The first
/// only has to show whether the variables have shapes.
const SAMPLES: [(usize, usize); 3] = [(20_000, 0), (150_000, 250), (1_200_000, usize::MAX)];
/// A lemma that has to be dropped counts as so many guesses.
const DROPPED: usize = 40;
/// How often the shapes are enlarged.
const MAX_ESCAPES: usize = 4;
/// A claim that a set lacks an element is made of so small a template, or else only for a cause.
const FEW_INSTANCES: usize = 150;
/// What a clause may cost more than the last, if it rules out a further counterexample of a streak.
const STREAK_COST: u32 = 5;
/// The clauses against one counterexample that are tried for being kept by steps.
const CHOICES: usize = 6;

const STUCK: &str = "no short lemma rules out the last counterexample to induction";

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
    /// The guesses that are left before a larger sample is drawn, if there is one.
    patience: Option<usize>,
    streak: Option<Streak>,
}

/// Counterexamples in which one branch has gone wrong in one way. A clause against them all is more
/// likely to say why they are unreachable than the cheapest against each.
struct Streak {
    goal: Goal,
    focus: Vec<Term>,
    /// The claims that hold in all of them.
    common: HashSet<Term>,
    /// That of the last clause.
    cost: u32,
}

impl Instance<'_> {
    /// Enlarges the shapes to fit it.
    fn draw(&self, sampler: Sampler, count: usize, shapes: &mut [Shape]) -> Result<Sample, Ending> {
        let sample = sampler(count).filter(|sample| !sample.rows.is_empty());
        let sample =
            sample.ok_or_else(|| Ending::Unknown("there is no sample of its states".into()))?;
        let misfit = shapes
            .iter_mut()
            .zip(&sample.values)
            .position(|(shape, values)| !shape.add_all(values, &self.sorts));
        misfit.map_or(Ok(sample), |variable| Err(self.boundless(Boundless(variable))))
    }

    pub fn sampled_shapes(&self, sampler: Sampler) -> Option<Vec<Shape>> {
        let mut shapes = self.finite_types();
        self.draw(sampler, SAMPLES[0].0, &mut shapes).ok()?;
        self.roomy_system(&mut shapes, &Typing::of(self.context, self.model.formulas())).ok()?;
        Some(shapes)
    }

    pub fn is_promising(&self, sampler: Sampler) -> bool {
        self.draw(sampler, SAMPLES[0].0, &mut self.finite_types()).is_ok()
    }

    pub fn prove_by_clauses(
        &self,
        sampler: Sampler,
        tell: &dyn Fn(Gap),
    ) -> Result<Invariant, Ending> {
        let _phase = tracing::info_span!("clauses").entered();
        let (mut shapes, typing) =
            (self.finite_types(), Typing::of(self.context, self.model.formulas()));
        let (mut guesses, mut escapes) = (self.offered().collect_vec(), 0);
        for (round, (count, patience)) in SAMPLES.into_iter().enumerate() {
            let sample = self.draw(sampler, count, &mut shapes)?;
            let is_last = sample.is_complete || round + 1 == SAMPLES.len();
            let patience = Some(patience).filter(|_| !is_last);
            while patience != Some(0) {
                let mut system = self.roomy_system(&mut shapes, &typing)?;
                let atoms =
                    Atoms::new(&mut system, Parts::new(typing.clone(), &shapes, &self.sorts))?;
                let evidence = Evidence::new(&system, &sample);
                let start = evidence.row(0).into_iter().flatten().cloned().collect_vec();
                let mut search = Search {
                    graph: Graph::new(system, &start),
                    atoms,
                    evidence,
                    effort: 0,
                    streak: None,
                    patience,
                };
                // IC3's lemmas are many and hard to read, so they are a late resort.
                let is_welcome = |lemma: &&Lemma| {
                    round + 1 == SAMPLES.len() || !matches!(lemma, Lemma::Excludes(_))
                };
                guesses.extend(self.shared().iter().filter(is_welcome).cloned());
                guesses.extend(numbers::equations(
                    &mut search.graph.system,
                    &mut search.evidence,
                    &search.atoms.measures,
                )?);
                for guess in search.plausible(guesses)? {
                    search.graph.admit(guess)?;
                }
                let attempt = search.run(&shapes, tell, round + 1 == SAMPLES.len())?;
                self.share(search.graph.proved());
                guesses = search.graph.pool();
                match attempt {
                    Some(Attempt::Proof(lemmas)) => return Ok(self.invariant(&shapes, lemmas)),
                    Some(Attempt::Escape(state)) if escapes < MAX_ESCAPES => {
                        self.add(&mut shapes, &state).map_err(|it| self.boundless(it))?;
                        escapes += 1;
                    }
                    None if !is_last => break,
                    _ => return Err(Ending::Unknown(STUCK.into())),
                }
            }
        }
        unreachable!("the last round ends the search")
    }
}

impl Search<'_, '_, '_> {
    /// Those that the evidence does not refute.
    fn plausible(&mut self, guesses: Vec<Lemma>) -> Result<Vec<Lemma>, Ending> {
        let (system, mut kept) = (&mut self.graph.system, Vec::new());
        for guess in guesses.into_iter().unique() {
            let is_refuted = match guess {
                Lemma::Denies(ref clause) => self.evidence.refutes(system, clause)?,
                Lemma::Given(index) => system.candidate_exactly(index)?.is_none_or(|holds| {
                    let column = self.evidence.near.column(&system.encoder().arena.circuit, !holds);
                    self.evidence.near.matches(&[column]).next().is_some()
                }),
                Lemma::Excludes(_) => false,
            };
            kept.extend((!is_refuted).then_some(guess));
        }
        Ok(kept)
    }

    /// Tries the state predicates that the spec defines and the model does not use.
    fn borrow(&mut self) -> Result<(), Ending> {
        let _phase = tracing::info_span!("borrow").entered();
        let unused = self.graph.system.instance.unused(self.evidence.sample);
        let plausible = self.plausible(unused)?;
        self.graph.admit_inductive(plausible)
    }

    /// `None` if it gets no further with this sample.
    fn run(
        &mut self,
        shapes: &[Shape],
        tell: &dyn Fn(Gap),
        borrows_at_once: bool,
    ) -> Result<Option<Attempt>, Ending> {
        if borrows_at_once {
            self.borrow()?;
        }
        while let Some(goal) = self.graph.next_goal() {
            let _phase = tracing::debug_span!("goal", ?goal).entered();
            if self.graph.discharge(goal)? {
                continue;
            }
            let streak = self.streak.take().filter(|streak| streak.goal == goal);
            let focused = streak
                .as_ref()
                .map(|streak| self.graph.step(goal, &streak.focus))
                .transpose()?
                .flatten();
            let streak = streak.filter(|_| focused.is_some());
            let step = if focused.is_some() { focused } else { self.graph.step(goal, &[])? };
            let mut step = step.ok_or_else(|| bug("a step is lost"))?;
            tell(self.graph.gap(goal, &step, shapes));
            let states = std::mem::take(&mut step.example.states);
            let first = self.settings(&states[0])?;
            self.evidence.strays.push(&first);
            let mut spent = 1;
            match (self.separate(goal, step, streak)?, goal) {
                (Some(lemma), _) => {
                    if let Some(initial) = self.graph.admit(lemma)? {
                        self.take_as_reachable(&initial, true)?;
                    }
                }
                (None, Goal::Lemma(index)) => {
                    tracing::debug!(dropped = index);
                    self.graph.remove(index);
                    // A step that leaves the shapes is the business of another goal.
                    let fitting =
                        states.iter().filter(|state| self.settings(state).is_ok()).collect_vec();
                    fitting
                        .into_iter()
                        .try_for_each(|state| self.take_as_reachable(state, false))?;
                    spent = DROPPED;
                }
                (None, Goal::Fault(Fault::Escape, _)) => {
                    return Ok(Some(Attempt::Escape(states[1].clone())));
                }
                (None, _) if self.effort + 1 == EFFORTS.len() || self.patience.is_some() => {
                    return Ok(None);
                }
                (None, _) => {
                    if self.effort == 0 && !borrows_at_once {
                        self.borrow()?;
                    }
                    self.effort += 1;
                    tracing::info!(effort = self.effort);
                    self.evidence.drop_suppositions();
                }
            }
            self.patience = self.patience.map(|left| left.saturating_sub(spent));
            if self.patience == Some(0) {
                return Ok(None);
            }
        }
        self.graph.proof().map(|lemmas| Some(Attempt::Proof(lemmas)))
    }

    fn settings(&self, state: &State) -> Result<Vec<Setting>, Ending> {
        let settings =
            state.iter().enumerate().map(|(index, value)| self.graph.system.setting(index, value));
        settings
            .collect::<Option<_>>()
            .ok_or_else(|| Ending::Unknown("a state lacks the shapes".into()))
    }

    fn take_as_reachable(&mut self, state: &State, is_certain: bool) -> Result<(), Ending> {
        let settings = self.settings(state)?;
        self.evidence.add(&settings, is_certain);
        self.graph.remove_refuted(&settings);
        Ok(())
    }

    /// A lemma that the first state of a step does not satisfy.
    fn separate(
        &mut self,
        goal: Goal,
        Step { mut cause, focus, .. }: Step,
        streak: Option<Streak>,
    ) -> Result<Option<Lemma>, Ending> {
        let _phase = tracing::debug_span!("separate").entered();
        let (system, effort) = (&mut self.graph.system, &EFFORTS[self.effort]);
        let is_for_all_sizes = !system.instance.model.sizes.sorts.is_empty();
        let pairs = self.atoms.pairs(system, &mut cause)?;
        let circuit = &system.encoder().arena.circuit;
        let mut holding = Vec::new();
        for atom @ Atom { claim, term } in self.atoms.all.iter().chain(&pairs) {
            if cause.holds(circuit, *term) {
                let distance = cause.distance(circuit, *term);
                let is_apt = claim.holds
                    || distance == 0
                    || atoms::count(&claim.template.holes) <= FEW_INSTANCES;
                holding.extend(is_apt.then_some((atom, distance)));
            }
        }
        for streak in streak.into_iter().map(Some).chain([None]) {
            let common = holding
                .iter()
                .filter(|one| streak.as_ref().is_none_or(|it| it.common.contains(&one.0.term)));
            let candidates = common.clone().map(|&(atom, distance)| {
                Candidate::new(
                    &atom.claim,
                    atom.term,
                    distance + if is_for_all_sizes { quorums::chance(&atom.claim) } else { 0 },
                )
            });
            let (most, work) = match &streak {
                Some(streak) => (effort.cost.min(streak.cost + STREAK_COST), effort.work / 8),
                None => (effort.cost, effort.work),
            };
            let mut separation = Separation::new(
                system,
                &mut self.evidence,
                candidates.collect(),
                effort.reach,
                work,
            );
            let (mut found, cost) = separation.cheapest(most)?;
            tracing::debug!(
                is_streak = streak.is_some(),
                work = separation.work,
                cost,
                found = found.len()
            );
            if found.is_empty() && effort.pares && streak.is_none() {
                found.extend(separation.pare()?);
            }
            if !found.is_empty() {
                self.streak = Some(Streak {
                    goal,
                    focus,
                    common: common.map(|one| one.0.term).collect(),
                    cost,
                });
                let ranked = widest(system, &mut self.evidence, found, effort.reach)?;
                return self.choose(ranked, effort.reach).map(|clause| Some(Lemma::Denies(clause)));
            }
        }
        Ok(None)
    }

    /// Of some clauses, the first that steps keep, since it opens no new goal; or else the first.
    fn choose(&mut self, ranked: Vec<(Clause, Lifted)>, reach: Reach) -> Result<Clause, Ending> {
        let mut first = None;
        for (wide, lifted) in ranked.into_iter().take(CHOICES) {
            let clause = checked(&mut self.graph.system, &mut self.evidence, wide, &lifted, reach)?;
            if self.graph.is_kept(Lemma::Denies(clause.clone()))? {
                return Ok(clause);
            }
            first.get_or_insert(clause);
        }
        Ok(first.expect("there are clauses"))
    }
}
