//! Proofs for every size of the constant sets. Only the first-order check gives `ok`, and only a
//! replayed behaviour of some instance gives a violation.

mod advice;
mod bound;
mod induct;
mod prove;

use super::Search;
use super::check::{around, has_no_state};
use crate::control::{Control, Engine};
use crate::diagnostic::Diagnostic;
use crate::model::{Cover, Derived, Model, Openness, Purpose, Scribe, Shape, Sizes};
use crate::project::Project;
use crate::source::Sources;
use crate::symbolic::first_order::{Discharge, Obligations, Open, Shown};
use crate::verdict::{
    Breach, Claim, Extent, Finding, Generality, Halt, Instances, Objection, Reason, Verdict,
};
use itertools::Itertools;
use std::io::Write;
use std::ops::Range;
use std::sync::Arc;

type Result<T> = std::result::Result<T, Halt>;

/// Makes a scribe for a model that was made for a proof.
pub type Scribes<'a> = &'a dyn Fn(&Model, &Sources) -> Box<dyn Scribe>;

/// The models of a project at all sizes.
pub struct Family<'a> {
    /// It gets each text that is written here.
    sources: &'a mut Sources,
    /// As configured.
    sizes: Sizes,
    /// What each derived constant ranges over.
    ranges: Vec<String>,
    scribes: Scribes<'a>,
    search: Search<'a>,
    control: &'a Control,
    /// Keeps the configured sizes in the first-order check, and does nothing else.
    pub is_fixed: bool,
    /// As in [`Discharge`].
    is_hasty: bool,
    found: Instances,
    transcript: Option<String>,
}

/// A first-order check.
struct Check {
    model: Model,
    shown: Option<Shown>,
    /// Without a proof, the last is why.
    open: Vec<Open>,
}

impl<'a> Family<'a> {
    /// `sizes` must be the project's.
    pub fn new(
        project: &Project,
        sources: &'a mut Sources,
        sizes: Sizes,
        scribes: Scribes<'a>,
        search: &Search<'a>,
        control: &'a Control,
    ) -> Result<Family<'a>> {
        let purpose = Purpose::Proof { candidates: Vec::new(), borrows: false };
        let scribe = scribes(
            &project.with_sizes(sources, sizes.clone(), None)?.model(&purpose, control)?,
            sources,
        );
        let sorts = sizes.as_sorts();
        let range = |derived: &Derived| {
            let error = || {
                Diagnostic::error(
                    derived.span,
                    "for all sizes, a constant that is nested so deeply is not supported",
                )
            };
            let shape = Shape::of_value(&derived.value, &sorts)
                .ok_or_else(|| Objection::Unsupported.because(error()))?;
            Ok(scribe.covering(&derived.name, &shape, Cover::Unbounded).text)
        };
        let ranges = sizes.derived.iter().map(range).collect::<Result<_>>()?;
        let (search, transcript) = (
            Search { engine: Some(Engine::Symbolic), ..*search },
            search.dump.map(|_| String::new()),
        );
        Ok(Family {
            sources,
            sizes,
            ranges,
            scribes,
            search,
            control,
            is_fixed: false,
            is_hasty: false,
            found: Instances::default(),
            transcript,
        })
    }

    /// The search for the finite engines, which write and print nothing here.
    fn finite(&self) -> Search<'a> {
        Search { dump: None, ..self.search.quiet() }
    }

    fn at(&mut self, project: &Project, sizes: Sizes) -> Result<Project> {
        let range = (!self.ranges.is_empty())
            .then(|| self.ranges.iter().map(|range| format!("({range})")).join(" /\\ "));
        Ok(project.with_sizes(self.sources, sizes, range.as_deref())?)
    }

    /// All that is done before and after `work`, for the model as it is configured.
    fn conclude(
        mut self,
        model: &Model,
        work: impl FnOnce(&mut Self) -> Result<Finding>,
    ) -> Result<Finding> {
        let (search, control, mut refusal, mut checklist) =
            (self.finite(), self.control, None, None);
        let mut finding = around(model, &search, control, |_| match work(&mut self) {
            Ok(finding) => {
                checklist = finding.verdict.holds().then(|| finding.checklist.clone());
                finding
            }
            Err(Halt::Decided(verdict)) => (*verdict).into(),
            Err(refused) => {
                refusal = Some(refused);
                Verdict::stopped().into()
            }
        });
        refusal.map_or(Ok(()), Err)?;
        if let Some((mut file, text)) = self.search.dump.zip(self.transcript.as_ref()) {
            let failure = file.write_all(text.as_bytes()).err().inspect(|_| drop(file.set_len(0)));
            finding.warnings.extend(failure.map(|error| {
                Diagnostic::error(None, format!("cannot write the SMT-LIB file: {error}"))
            }));
        }
        match checklist {
            Some(checklist) => finding.checklist = checklist,
            None => {
                finding.warnings.extend(advice::assumptions(&self.sizes, &self.found, model));
                self.found.open.take_if(|_| finding.verdict.violation().is_some());
                if let Some(limit) = model.limits.first().filter(|_| self.found.open.is_some()) {
                    let message = "a proof for all sizes does not assume the constraints";
                    let help = "if the invariant needs one, conjoin it to the next-state action";
                    finding.warnings.push(
                        Diagnostic::warning(model.program.span(limit.expr), message)
                            .with_help(help),
                    );
                }
                finding.instances = Some(self.found.into());
            }
        }
        Ok(finding)
    }

    fn translate(
        &mut self,
        project: &Project,
        purpose: &Purpose,
        guesses: Range<usize>,
    ) -> Result<(Model, Obligations)> {
        let model = self
            .at(project, self.sizes.opened(Openness::Everything))?
            .model(purpose, self.control)?;
        let obligations =
            Obligations::of(&model, &self.finite().context(&model, self.control), guesses)?;
        Ok((model, obligations))
    }

    /// Whether the invariant of an induction is inductive for all sizes, if some conjuncts may be left out.
    fn check(
        &mut self,
        project: &Project,
        purpose: &Purpose,
        guesses: Range<usize>,
    ) -> Result<Check> {
        let (model, obligations) = self.translate(project, purpose, guesses)?;
        let (mut discharge, counts) =
            (Discharge::new(&obligations, self.control, self.search.workers), self.sizes.counts());
        discharge.is_hasty = self.is_hasty;
        discharge.transcript = self.search.dump.map(|_| String::new());
        if self.is_fixed {
            discharge.fixed = Some(&counts);
        } else if let Some((name, span)) = discharge.limited_sort() {
            let message = format!(
                "the assumptions and types let `{name}` have only some sizes, so a proof for all is not supported"
            );
            let help =
                "a number keeps its configured value: put the threshold in terms of `Cardinality`";
            return Err(
                Verdict::unsupported(Diagnostic::error(span, message).with_help(help)).into()
            );
        }
        let shown = discharge.run()?;
        self.transcript = discharge.transcript;
        if let Some(open) = discharge.open.last().filter(|_| shown.is_none()) {
            self.found.open = Some((
                open.what.clone(),
                self.sources.text(open.span).split_whitespace().join(" "),
            ));
        }
        Ok(Check { model, shown, open: discharge.open })
    }

    /// The `ok`, with the warnings of a proof that says little. `finite` is the same model as configured.
    fn proved(&self, claim: Claim, general: &Model, shown: &Shown, finite: &Model) -> Finding {
        let generality = Generality {
            sorts: self.sizes.sorts.iter().map(|sort| sort.name.clone()).collect(),
            ranges: self.ranges.clone(),
            is_narrowed: !general.narrowing.is_empty(),
            rules_out_deadlock: shown.rules_out_deadlock,
        };
        let extent =
            Extent { generality: (!self.is_fixed).then_some(generality), ..Extent::new(claim, []) };
        let (search, mut finding) = (self.finite(), Finding::from(Verdict::Holds(extent)));
        finding.checklist = general.checklist();
        if !self.is_fixed {
            let start =
                finite.starting_with(finite.behaviour.expect("it has been translated").init);
            let options = super::bounds::thrifty(&search.symbolic());
            finding.warnings = match has_no_state(
                &crate::symbolic::check(&start, &search.context(&start, self.control), 0, &options)
                    .verdict,
            ) {
                true => finite.no_initial_state().into_iter().collect(),
                false => {
                    super::induct::never_taken(&finite.without_constraints(), &search, self.control)
                }
            };
        }
        finding
    }

    fn note_proved(&mut self, sizes: &Sizes) {
        let counts: Vec<(Arc<str>, usize)> =
            sizes.sorts.iter().map(|sort| (sort.name.clone(), sort.members.len())).collect();
        if !self.found.proved.contains(&counts) {
            self.found.proved.push(counts);
            self.found.proved.sort();
        }
    }

    /// Whether a verdict about an instance is a fault of the family. If so, the instance is noted.
    fn is_fault(&mut self, verdict: &Verdict, sizes: &Sizes) -> bool {
        let Some(violation) = verdict
            .violation()
            .filter(|it| it.breach != Breach::Assumption && !it.is_beyond_limits())
        else {
            return false;
        };
        let frozen = |name: &Arc<str>| {
            let trace = violation.trace.as_ref()?;
            Some(
                trace.states.first()?.values
                    [trace.variables.iter().position(|it| it.frozen && it.name == *name)?]
                .clone(),
            )
        };
        let sorts = sizes.sorts.iter().map(|sort| Some((sort.name.clone(), sort.value())));
        let derived = sizes.derived.iter().map(|it| {
            Some((
                it.name.clone(),
                if sizes.openness == Openness::Nothing {
                    it.value.clone()
                } else {
                    frozen(&it.name)?
                },
            ))
        });
        self.found.failing = sorts.chain(derived).flatten().collect();
        true
    }

    /// `open` is why there is no proof.
    fn unproved(&self, open: Option<&Open>) -> Finding {
        let why = match open.and_then(|open| open.sizes.as_ref()) {
            Some(_) if self.is_fixed => "the first-order form is false at these sizes",
            _ => "there is no proof for all sizes",
        };
        Verdict::Unknown(Reason::GaveUp(why.into(), Default::default())).into()
    }
}
