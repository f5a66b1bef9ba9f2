//! Finds an inductive invariant, or a counterexample.
//!
//! Nothing here is trusted. The evaluator replays a counterexample, and the caller checks the text
//! of an invariant by induction.

mod cells;
mod claims;
mod clauses;
mod comparisons;
mod generalise;
mod ic3;
mod infer;
mod layout;
mod lemmas;
mod orbit;
mod sample;
mod smaller;
mod step;
mod system;
mod vocabulary;

pub use clauses::Sampler;

use super::bounded::Ending;
use super::unrolling::Example;
use crate::eval::{Context, Witnesses};
use crate::model::{Failure, Gap, Hints, Invariant, Judge, Lemma, Model, Scribe, Shape, Sorts};
use crate::verdict::{Finding, Verdict};
use ic3::{Conclusion, Ic3};
use infer::Boundless;
use itertools::Itertools;
use std::sync::Mutex;
use system::{Fault, System};

/// The sizes of the sorts in the instances that are tried before a larger one.
const SMALL_SIZES: [usize; 2] = [3, 4];
/// How often a behaviour may lead out of the shapes before they are given up.
const MAX_ESCAPES: usize = 12;

/// What the searches for one proof have in common.
pub struct Aids<'a> {
    pub max_memory: u64,
    /// The lemmas that each has found to be kept by steps. To the other they are guesses.
    pub shared: Mutex<Vec<Lemma>>,
    pub scribe: &'a dyn Scribe,
}

/// A model with its constants, or with smaller ones.
pub struct Instance<'m> {
    model: &'m Model,
    hints: &'m Hints,
    /// Its program has the model's expressions, by the same ids.
    context: &'m Context<'m>,
    sorts: Sorts,
    /// What a still smaller instance suggests.
    guesses: Vec<Lemma>,
    aids: &'m Aids<'m>,
    /// Whether IC3 gives up on all that is not cheap, at the same point in every run.
    is_hasty: bool,
    /// Is told what is known so far, where integers may keep IC3 from finishing. Only the model
    /// itself has one.
    observer: Option<&'m dyn Fn(Invariant)>,
}

/// `Err` is a counterexample, or says why there is no proof.
pub fn find_invariant(
    model: &Model,
    context: &Context,
    aids: &Aids,
    is_hasty: bool,
    observer: &dyn Fn(Invariant),
) -> Result<Invariant, Box<Finding>> {
    let instance = Instance { is_hasty, ..Instance::new(model, context, aids, Some(observer)) };
    instance.prove().map_err(|ending| ending.finding(context.control).into())
}

/// The same by [`clauses`], which finds no counterexample. `tell` hears of each step that it is stuck at.
pub fn find_clauses(
    model: &Model,
    context: &Context,
    aids: &Aids,
    sampler: Sampler,
    tell: &dyn Fn(Gap),
) -> Result<Invariant, Box<Finding>> {
    let instance = Instance::new(model, context, aids, None);
    instance
        .prove_by_clauses(sampler, tell)
        .map_err(|ending| ending.finding(context.control).into())
}

/// Whether random behaviours meet no fault, and no value that a proof could not describe.
pub fn is_promising(model: &Model, context: &Context, aids: &Aids, sampler: Sampler) -> bool {
    Instance::new(model, context, aids, None).is_promising(sampler)
}

/// Shapes for all variables, such that no step from a state that has them and satisfies the invariants
/// takes one of `variables` out of its own. Nothing else is claimed of them.
pub fn find_shapes(
    model: &Model,
    context: &Context,
    aids: &Aids,
    sampler: Sampler,
    variables: &[usize],
) -> Option<Invariant> {
    let instance = Instance::new(model, context, aids, None);
    let solved = std::iter::once_with(|| instance.shapes().ok()?.ok()).flatten().flatten();
    let is_closed = |shapes: &Vec<Shape>| {
        System::new(&instance, shapes, true).is_ok_and(|mut system| {
            variables
                .iter()
                .all(|&variable| matches!(system.escaping(variable, &shapes[variable]), Ok(None)))
        })
    };
    let shapes = instance.sampled_shapes(sampler).into_iter().chain(solved).find(is_closed)?;
    Some(instance.invariant(&shapes, Vec::new()))
}

/// How an attempt with fixed shapes ends, if not for good.
enum Attempt {
    Proof(Vec<Lemma>),
    /// With the state that is outside them.
    Escape(crate::eval::State),
}

impl<'m> Instance<'m> {
    fn new(
        model: &'m Model,
        context: &'m Context<'m>,
        aids: &'m Aids<'m>,
        observer: Option<&'m dyn Fn(Invariant)>,
    ) -> Self {
        let hints = model.hints.as_ref().expect("the model was made for a proof");
        let candidates = hints
            .candidates
            .iter()
            .filter(|it| it.borrowed.is_none())
            .map(|candidate| candidate.expr);
        let sorts = Sorts::of(context, model.formulas().chain(candidates));
        Instance {
            model,
            hints,
            context,
            sorts,
            guesses: Vec::new(),
            aids,
            is_hasty: false,
            observer,
        }
    }

    /// The candidates that the user has named.
    fn offered(&self) -> impl Iterator<Item = Lemma> {
        self.hints.candidates.iter().positions(|it| it.borrowed.is_none()).map(Lemma::Given)
    }

    fn shared(&self) -> std::sync::MutexGuard<'_, Vec<Lemma>> {
        self.aids.shared.lock().expect("storing a lemma does not panic")
    }

    fn share(&self, lemmas: Vec<Lemma>) {
        let mut shared = self.shared();
        let new = lemmas.into_iter().filter(|lemma| !shared.contains(lemma)).collect_vec();
        shared.extend(new);
    }

    fn invariant(&self, shapes: &[Shape], lemmas: Vec<Lemma>) -> Invariant {
        Invariant { shapes: shapes.to_vec(), sorts: self.sorts.clone(), lemmas }
    }

    fn boundless(&self, Boundless(variable): Boundless) -> Ending {
        let name = &self.model.program.variables[variable].name;
        Ending::Unknown(format!(
            "no finite shape was found for the values of `{name}`, which a CONSTRAINT could bound"
        ))
    }

    fn prove(&self) -> Result<Invariant, Ending> {
        let variables = self.model.program.variables.len();
        let mut result = Ok(self.invariant(&vec![Shape::default(); variables], Vec::new()));
        for shapes in self.shapes()?.map_err(|variable| self.boundless(variable))? {
            result = self.prove_from(shapes);
            if !result.as_ref().is_err_and(Ending::is_inconclusive) {
                break;
            }
        }
        result
    }

    /// Enlarges the shapes by each state outside them that IC3 finds a path to.
    fn prove_from(&self, mut shapes: Vec<Shape>) -> Result<Invariant, Ending> {
        let mut escapes = 0;
        loop {
            let state = match self.attempt(&shapes)? {
                Attempt::Proof(lemmas) => return Ok(self.invariant(&shapes, lemmas)),
                Attempt::Escape(state) => state,
            };
            let before = shapes.clone();
            self.add(&mut shapes, &state).map_err(|variable| self.boundless(variable))?;
            escapes += 1;
            if escapes > MAX_ESCAPES {
                let grown = shapes.iter().zip(&before).position(|(now, before)| now != before);
                return Err(self.boundless(Boundless(grown.unwrap_or(0))));
            }
        }
    }

    fn attempt(&self, shapes: &[Shape]) -> Result<Attempt, Ending> {
        let _phase = tracing::info_span!("ic3", is_small = self.observer.is_none()).entered();
        let observer = self.observer.filter(|_| shapes.iter().any(Shape::has_interval));
        observer.inspect(|tell| tell(self.invariant(shapes, Vec::new())));
        let mut ic3 = Ic3::new(System::new(self, shapes, true)?);
        let mut guesses = self.offered().chain(self.guesses.iter().cloned()).collect_vec();
        let mut sizes = SMALL_SIZES.into_iter().filter(|_| self.observer.is_some());
        loop {
            if let Some(lemmas) = ic3.offer(guesses.clone())? {
                return Ok(Attempt::Proof(lemmas));
            }
            let Some(more) = sizes.next().and_then(|size| self.learn_on(size, guesses)) else {
                break;
            };
            guesses = more;
        }
        let cleared = |steps| {
            if self.observer.is_some() {
                self.context.control.clear(steps);
            }
        };
        let mut heard = 0;
        loop {
            // What the other search has found is about the whole model.
            let news = self.observer.map_or(Vec::new(), |_| self.shared()[heard..].to_vec());
            heard += news.len();
            if !news.is_empty()
                && let Some(lemmas) = ic3.offer(news)?
            {
                return Ok(Attempt::Proof(lemmas));
            }
            let (fault, mut path) = match ic3.run(cleared)? {
                Conclusion::Pause => continue,
                Conclusion::Proof(lemmas) => return Ok(Attempt::Proof(lemmas)),
                Conclusion::Slow => {
                    let guesses = self.inductive_guesses(&ic3.system, shapes)?;
                    if let Some(lemmas) = ic3.offer(guesses)? {
                        return Ok(Attempt::Proof(lemmas));
                    }
                    self.observer.inspect(|_| self.share(ic3.lasting()));
                    continue;
                }
                Conclusion::Path(fault, path) => (fault, path),
            };
            let replayed = self.replay(fault, &path);
            if let Ok(Some(verdict)) = replayed {
                return Err(Ending::Verdict(verdict.into()));
            }
            if replayed.is_err() && ic3.system.refine()? {
                continue;
            }
            if let (Fault::Escape, Some(mut last)) = (fault, path.pop()) {
                return Ok(Attempt::Escape(last.states.remove(1)));
            }
            let Some(tell) = observer else {
                let why = "an expression may be undefined where the evaluator finds no error";
                return Err(Ending::Unknown(why.into()));
            };
            tell(self.invariant(shapes, ic3.settle()?));
            let why = "no lemmas over the spec's comparisons of integers make a proof";
            return Err(Ending::Unknown(why.into()));
        }
    }

    /// The short lemmas that random behaviours suggest and steps keep. They are sifted on a solver
    /// of their own, since the many false ones would slow every later query.
    fn inductive_guesses(&self, system: &System, shapes: &[Shape]) -> Result<Vec<Lemma>, Ending> {
        let _phase = tracing::info_span!("sample").entered();
        let cubes = self.unseen(&system.vocabulary.atoms().collect_vec(), shapes);
        if cubes.is_empty() {
            return Ok(Vec::new());
        }
        Ic3::new(System::new(self, shapes, true)?).sift(cubes)
    }

    /// Guesses from a proof with sorts of this size, if that is smaller and there is one.
    fn learn_on(&self, size: usize, guesses: Vec<Lemma>) -> Option<Vec<Lemma>> {
        let program = smaller::program(&self.model.program, &self.sorts, size)?;
        let context = Context::new(&program, self.context.control, &|_| ());
        let small = Instance::new(self.model, &context, self.aids, None);
        let lemmas =
            Instance { guesses, is_hasty: self.is_hasty, ..small }.prove().ok()?.lemmas.into_iter();
        Some(lemmas.flat_map(|lemma| smaller::readings(lemma, &self.sorts)).collect())
    }

    /// What is wrong at the end of a path. `Err` if it is no behaviour.
    fn replay(&self, fault: Fault, path: &[Example]) -> Result<Option<Verdict>, String> {
        let last = path.last().filter(|_| fault != Fault::InState).map(|last| &last.states[1]);
        let states: Vec<_> = path.iter().map(|step| &step.states[0]).chain(last).cloned().collect();
        let mut witnesses = Witnesses::default();
        for (&site, values) in path.iter().flat_map(|step| &step.witnesses) {
            witnesses.entry(site).or_default().extend(values.iter().cloned());
        }
        let mut judge = Judge::new(self.model, self.context);
        let failure = judge.replay(&states, &witnesses, fault == Fault::InState)?;
        // Bounded search has the means to judge what the evaluator cannot go through.
        let is_clear = |failure: &Failure| failure.error().is_none_or(|error| !error.is_obstacle());
        Ok(failure.filter(is_clear).map(|failure| judge.verdict(failure, states)))
    }
}
