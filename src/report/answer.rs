//! All that a command has to say.

use super::comparison::Comparison;
use super::{Document, Statement, html};
use crate::diagnostic::{Diagnostic, Severity};
use crate::source::Sources;
use crate::value::Value;
use crate::verdict::{
    Checklist, Figures, Finding, Halt, Obligations, Outcome, Reason, Refusal, Trace, Verdict,
};

pub struct Answer {
    pub conclusion: Conclusion,
    /// From reading the inputs.
    pub warnings: Vec<Diagnostic>,
    /// From writing the outputs. They leave the outcome as it is.
    pub errors: Vec<Diagnostic>,
    pub denies_warnings: bool,
    pub products: Products,
    pub sources: Sources,
}

pub enum Conclusion {
    Checked(Box<Finding>),
    Compared(Box<Comparison>),
    /// The end of a command that checks no behaviours, in a sentence or in none.
    Done(String),
    /// With the trace, if it is to be shown.
    Walked(String, Option<Box<Trace>>),
    Refused(Refusal),
}

/// What a command makes beside its conclusion.
#[derive(Default)]
pub struct Products {
    /// The result of `eval`.
    pub value: Option<Value>,
    pub document: Option<Document>,
    pub evidence: html::Evidence,
    /// The files that `traces` has written.
    pub traces: Vec<std::path::PathBuf>,
}

/// An answer in words.
pub struct Report<'a> {
    /// Its diagnostics are all those of the answer.
    pub statement: Statement<'a>,
    pub others: Vec<Statement<'a>>,
    pub figures: Figures,
    pub checklist: Option<Checklist>,
    pub comparison: Option<&'a Comparison>,
    pub obligations: Option<&'a Obligations>,
    pub products: &'a Products,
    pub sources: &'a Sources,
}

impl From<Finding> for Conclusion {
    fn from(finding: Finding) -> Self {
        Conclusion::Checked(finding.into())
    }
}

impl From<Halt> for Conclusion {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Refused(refusal) => Conclusion::Refused(refusal),
            Halt::Decided(verdict) => Finding::from(*verdict).into(),
        }
    }
}

impl From<Halt> for Answer {
    fn from(halt: Halt) -> Self {
        let (warnings, errors, products, sources) = Default::default();
        Answer {
            conclusion: halt.into(),
            warnings,
            errors,
            denies_warnings: false,
            products,
            sources,
        }
    }
}

impl Answer {
    pub fn report(&self) -> Report<'_> {
        let (products, sources) = (&self.products, &self.sources);
        let (mut others, mut figures, mut checklist, mut comparison) =
            (Vec::new(), Figures::default(), None, None);
        let mut diagnostics = self.warnings.clone();
        let mut statement = match &self.conclusion {
            Conclusion::Checked(finding) => {
                diagnostics.extend_from_slice(&finding.warnings);
                others.extend(finding.others.iter().map(|other| Statement::of(other, sources)));
                (figures, checklist) = (finding.figures.clone(), Some(finding.checklist.clone()));
                if let Verdict::Unknown(Reason::Stopped(_, progress)) = finding.verdict {
                    figures.engine = progress.engine.or(figures.engine);
                    figures.counts = progress.counts.filter(|_| progress.runs == 0);
                }
                let (mut own, mut witnesses) =
                    (Statement::of(&finding.verdict, sources), finding.witnesses.iter());
                if finding.verdict.holds()
                    && let Some(first) = witnesses.next()
                {
                    own = own.reaching(first);
                }
                others.extend(witnesses.map(|one| Statement::new(Outcome::Ok, "").reaching(one)));
                own.short_of(finding.shortfall.as_deref()).among(finding.instances.as_deref())
            }
            Conclusion::Compared(compared) => {
                (figures.length, checklist, comparison) =
                    (Some(compared.length), Some(compared.checklist()), Some(&**compared));
                compared.statement()
            }
            Conclusion::Done(summary) => {
                Statement { complete: true, ..Statement::new(Outcome::Ok, summary) }
            }
            Conclusion::Walked(summary, trace) => {
                Statement { trace: trace.as_deref(), ..Statement::new(Outcome::Ok, summary) }
            }
            Conclusion::Refused(Refusal { objection, errors }) => {
                Statement { diagnostics: errors.clone(), ..Statement::new(objection.outcome(), "") }
            }
        };
        for one in std::iter::once(&mut statement).chain(&mut others) {
            diagnostics.append(&mut one.diagnostics);
        }
        statement.diagnostics = [diagnostics, self.errors.clone()].concat();
        let warnings = statement.diagnostics.iter().filter(|it| it.severity == Severity::Warning);
        if let (true, Outcome::Ok, 1..) =
            (self.denies_warnings, statement.outcome, warnings.count())
        {
            statement.outcome = Outcome::WarningsDenied;
            let but = if statement.summary.is_empty() { "" } else { "; but " };
            statement.summary +=
                &format!("{but}there is a warning, which --deny warnings does not allow");
        }
        let obligations = if let Conclusion::Checked(finding) = &self.conclusion {
            finding.obligations.as_ref()
        } else {
            None
        };
        Report { statement, others, figures, checklist, comparison, obligations, products, sources }
    }
}

impl Report<'_> {
    /// For an `ok` that rests on fingerprints, which have 96 bits, the chance that two states shared one.
    pub(super) fn collision_chance(&self) -> Option<f64> {
        let distinct =
            self.figures.counts.filter(|_| self.statement.outcome == Outcome::Ok)?.distinct as f64;
        Some(distinct * (distinct - 1.0).max(0.0) / 2f64.powi(97))
    }
}
