//! Finds an invariant for all sizes. Lemmas are learnt on small instances, each is read in every way
//! that it may hold in general, and the first-order check keeps those that do. Where that is not
//! enough, learning goes on at a size that shows it.

use super::bound::Bounds;
use super::{Check, Family, Result};
use crate::explicit;
use crate::model::{Invariant, Lemma, Model, Purpose, Scribe, Sizes, Wording};
use crate::optimisation::Optimisation;
use crate::project::Project;
use crate::search::bounds;
use crate::search::prove::{learn, obstacle, theorem};
use crate::symbolic::{self, first_order::Open};
use crate::verdict::{Breach, Claim, Finding, Halt, Proof, Reason, Theorem, Verdict};
use indexmap::IndexSet;
use itertools::Itertools;

/// The first instance has sorts of these sizes.
const FIRST_SIZES: [usize; 2] = [2, 3];
const MAX_ATTEMPTS: usize = 12;
const SAMPLE: usize = 5_000;
/// Once a check has failed, a violation is looked for at these sizes too, and so far.
const SEARCHED_SIZES: [usize; 3] = [1, 2, 4];
const SEARCHED_LENGTH: usize = 30;

/// The search for clauses comes first, since its lemmas hold at more sizes than those of IC3.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Method {
    Clauses,
    /// With all that `prove` runs beside it.
    Ic3,
}

/// What comes of an instance in which no violation is found.
enum Lesson {
    Lemmas,
    /// It is proved, by lemmas that are of no use.
    Nothing,
    Failure,
    /// Its constants do not satisfy the assumptions.
    NoInstance,
}

struct Learner<'f, 'a> {
    family: &'f mut Family<'a>,
    project: &'f Project,
    purpose: &'f Purpose,
    /// For the model as it is configured.
    scribe: Box<dyn Scribe>,
    types: Vec<Wording>,
    guesses: IndexSet<Wording>,
    /// The guesses that are taken from a definition that nobody has named, each with that.
    borrowed: Vec<(String, std::sync::Arc<str>)>,
    /// What the last check has left open.
    open: Vec<Open>,
    /// A proof that does not rule out deadlock, though the model asks for that.
    partial: Option<Finding>,
}

impl Family<'_> {
    /// `model` must be the project's for this purpose, which is a proof.
    pub fn prove(self, project: &Project, model: &Model, purpose: &Purpose) -> Result<Finding> {
        self.conclude(model, |family| {
            if let Some(error) = obstacle(model) {
                return Err(Verdict::unsupported(error).into());
            }
            let scribe = (family.scribes)(model, family.sources);
            let (types, guesses, borrowed, open, partial) = Default::default();
            let mut learner = Learner {
                family,
                project,
                purpose,
                scribe,
                types,
                guesses,
                borrowed,
                open,
                partial,
            };
            match learner.run() {
                Ok(Some(proof)) => Ok(proof),
                Err(Halt::Decided(verdict)) if verdict.violation().is_some() => {
                    Err(Halt::Decided(verdict))
                }
                _ if let Some(partial) = learner.partial => Ok(partial),
                ended => ended.map(|_| learner.family.unproved(learner.open.last())),
            }
        })
    }
}

impl Learner<'_, '_> {
    /// A violation ends it as an `Err`.
    fn run(&mut self) -> Result<Option<Finding>> {
        let configured = self.family.sizes.clone();

        let small = configured
            .counts()
            .into_iter()
            .map(|count| count.clamp(FIRST_SIZES[0], FIRST_SIZES[1]))
            .collect_vec();
        let larger = small.iter().map(|count| count + 1).collect_vec();
        let (mut next, mut tried, mut searched) =
            (Some((small, Method::Clauses)), Vec::new(), Vec::new());
        while let Some((counts, method)) = next.take().filter(|_| tried.len() < MAX_ATTEMPTS) {
            let _phase = tracing::info_span!("instance", ?counts, ?method).entered();
            let instances = if counts == configured.counts() {
                vec![configured.clone()]
            } else {
                configured.likely(&counts)
            };
            let mut lessons = instances.iter().map(|sizes| self.learn_at(sizes, method));
            let lesson =
                lessons.find(|lesson| !matches!(lesson, Ok(Lesson::NoInstance))).transpose()?;
            tried.push((counts.clone(), method));
            match (lesson, method) {
                (Some(Lesson::Lemmas), _) if let Some(proof) = self.generalise()? => {
                    return Ok(Some(proof));
                }
                (Some(Lesson::Failure), Method::Clauses) => {
                    next = Some((counts, Method::Ic3));
                    continue;
                }
                (Some(Lesson::Lemmas), _) => {}
                _ => tried.push((counts, Method::Ic3)),
            }
            // The obligation that ends a check comes first, and then the guesses in the order of their fall.
            let failing = self
                .open
                .last()
                .into_iter()
                .chain(&self.open)
                .filter_map(|open| open.sizes.clone())
                .unique()
                .collect_vec();
            let others = SEARCHED_SIZES.map(|size| vec![size; configured.sorts.len()]);
            for counts in failing.first().into_iter().chain(&others) {
                if !searched.contains(counts) {
                    self.search_among(&configured.resized(counts))?;
                    searched.push(counts.clone());
                }
            }
            let again = tried.iter().map(|attempt| (attempt.0.clone(), Method::Ic3));
            let last = if self.types.is_empty() { configured.counts() } else { larger.clone() };
            let resorts = again.chain([(last, Method::Clauses)]).filter(|_| self.partial.is_none());
            next = failing
                .into_iter()
                .map(|counts| (counts, Method::Clauses))
                .chain(resorts)
                .find(|attempt| !tried.contains(attempt));
        }
        Ok(None)
    }

    fn learn_at(&mut self, sizes: &Sizes, method: Method) -> Result<Lesson> {
        let (control, mut search) = (self.family.control, self.family.finite());
        if method == Method::Clauses {
            search.optimisations = search.optimisations.and_without(Optimisation::Ic3);
        }
        let mut project = self.family.at(self.project, sizes.clone())?;
        let mut model = project.model(self.purpose, control)?;
        let scribe = (self.family.scribes)(&model, self.family.sources);
        if let Some(sample) = explicit::sample(&model, &search.context(&model, control), SAMPLE) {
            let Bounds { seen, growing, are_needed } = Bounds::of(&sample, sizes.as_sorts());
            if self.types.is_empty() {
                self.refuse_early(
                    &scribe.readings(&seen, !growing.is_empty() || !model.limits.is_empty()).types,
                )?;
            }
            if !growing.is_empty() && (are_needed || method == Method::Clauses) {
                project = project.with_constraint(
                    self.family.sources,
                    &scribe.types(&seen, &growing).expression(),
                )?;
                model = project.model(self.purpose, control)?;
            }
        }
        match learn(&project, &model, &*scribe, &search, control).map_err(|verdict| *verdict) {
            Ok(invariant) => {
                if model.limits.is_empty() {
                    self.family.note_proved(sizes);
                }
                // With one member, a lemma about all is one about that member.
                if sizes.counts().contains(&1) && !self.types.is_empty() {
                    return Ok(Lesson::Nothing);
                }
                self.take(&model, &invariant, &*scribe);
                Ok(Lesson::Lemmas)
            }
            Err(verdict) if control.is_stopped() || self.family.is_fault(&verdict, sizes) => {
                Err(verdict.into())
            }
            Err(bug @ Verdict::Unknown(Reason::Bug(_))) => Err(bug.into()),
            Err(Verdict::Violated(violation)) if violation.breach == Breach::Assumption => {
                Ok(Lesson::NoInstance)
            }
            Err(_) => Ok(Lesson::Failure),
        }
    }

    fn take(&mut self, model: &Model, invariant: &Invariant, scribe: &dyn Scribe) {
        let readings = scribe.readings(invariant, !model.limits.is_empty());
        self.guesses.extend(
            std::mem::replace(&mut self.types, readings.types).into_iter().chain(readings.guesses),
        );
        self.guesses.retain(|guess| !self.types.contains(guess));
        for (index, candidate) in model.hints.iter().flat_map(|hints| &hints.candidates).enumerate()
        {
            let text = || scribe.lemma(&Lemma::Given(index), invariant);
            self.borrowed.extend(candidate.borrowed.clone().map(|name| (text(), name)));
        }
    }

    /// What is outside the translation is said before any time goes into lemmas.
    fn refuse_early(&mut self, types: &[Wording]) -> Result<()> {
        let proof = self.scribe.general(types);
        let project = self.project.with_expression(self.family.sources, &proof.expression())?;
        let is_users = |verdict: &Verdict| match verdict {
            Verdict::Unknown(Reason::Unsupported(error)) => {
                error.span.is_some_and(|span| self.project.sources.has(span.file))
            }
            _ => false,
        };
        match self.family.translate(&project, &Purpose::confirming(&proof), 0..0) {
            Err(Halt::Decided(verdict)) if is_users(&verdict) => Err(Halt::Decided(verdict)),
            _ => Ok(()),
        }
    }

    fn check(&mut self, lemmas: &[Wording], are_guesses: bool) -> Result<(Project, Proof, Check)> {
        let proof = self.scribe.general(&[&self.types, lemmas].concat());
        tracing::debug!(proof.module);
        let project = self.project.with_expression(self.family.sources, &proof.expression())?;
        let guesses =
            self.types.len()..self.types.len() + if are_guesses { lemmas.len() } else { 0 };
        let check = self.family.check(&project, &Purpose::confirming(&proof), guesses)?;
        Ok((project, proof, check))
    }

    /// Sifts the guesses, and checks the text of those that are needed, with nothing kept from that.
    fn generalise(&mut self) -> Result<Option<Finding>> {
        let (.., Check { shown, open, .. }) =
            self.check(&self.guesses.iter().map(Wording::whole).collect_vec(), true)?;
        self.open = open;
        let Some(shown) = shown else {
            let fallen = self.open.iter().filter_map(|open| {
                self.guesses.get_index(open.conjunct?.checked_sub(self.types.len())?)
            });
            let fallen = fallen.cloned().collect_vec();
            self.guesses.retain(|guess| !fallen.contains(guess));
            return Ok(None);
        };
        let needed = shown
            .needed
            .iter()
            .map(|index| self.guesses[index - self.types.len()].clone())
            .collect_vec();
        let (project, proof, Check { model, shown, .. }) = self.check(&needed, false)?;
        let Some(shown) = shown else { return Ok(None) };
        let finite = project.model(&Purpose::confirming(&proof), self.family.control)?;
        let borrowed =
            self.borrowed.iter().filter(|it| needed.iter().any(|lemma| lemma.text == it.0));
        let borrowed = borrowed.map(|it| it.1.clone()).unique().collect();
        let theorem = Theorem {
            rules_out_deadlock: shown.rules_out_deadlock,
            borrowed,
            ..theorem(&model, proof)
        };
        let finding = self.family.proved(Claim::Proved(theorem.into()), &model, &shown, &finite);
        if model.check_deadlock && !shown.rules_out_deadlock {
            self.partial = Some(finding);
            return Ok(None);
        }
        Ok(Some(finding))
    }

    /// Looks for a violation with any values of the derived constants, as far as that is cheap.
    fn search_among(&mut self, sizes: &Sizes) -> Result<()> {
        let (control, search) = (self.family.control, self.family.finite());
        let model = self.family.at(self.project, sizes.clone())?.model(self.purpose, control)?;
        let verdict = symbolic::check(
            &model,
            &search.context(&model, control),
            SEARCHED_LENGTH,
            &bounds::thrifty(&search.symbolic()),
        )
        .verdict;
        if self.family.is_fault(&verdict, sizes) { Err(verdict.into()) } else { Ok(()) }
    }
}
