//! Checks a model: its assumptions, its behaviours, and its postconditions.

use super::{Search, engines, hunt, profile, reach};
use crate::control::{Control, Counts, Engine, Progress};
use crate::diagnostic::Diagnostic;
use crate::eval::Context;
use crate::explicit::{self, Simulation};
use crate::ir::Outside;
use crate::model::{Judge, Model};
use crate::verdict::{
    Behaviours, Bound, Breach, Claim, Extent, Finding, Reason, Shortest, Simulated, Verdict,
    Violation,
};

/// With [`Search::goes_on`], it checks again without what was violated. Each trace is then a shortest one.
pub fn check(model: &Model, search: &Search, control: &Control) -> Finding {
    let rewritten = search.rewritten(model, control);
    let model = rewritten.as_ref().unwrap_or(model);
    match search.profiles {
        true => profile::profiled(model, |profile| {
            whole(model, &Search { profile: Some(profile), hunts: false, ..*search }, control)
        }),
        false => whole(model, search, control),
    }
}

fn whole(model: &Model, search: &Search, control: &Control) -> Finding {
    let mut first = match model.is_only_reach {
        true => {
            around(model, search, control, |_| Verdict::Holds(Extent::new(Claim::Reach, [])).into())
        }
        false => once(model, search, control),
    };
    if first.verdict.holds() {
        reach::add_goals(&mut first, model, search, control);
    }
    let mut rest =
        first.verdict.violation().filter(|_| search.goes_on).and_then(|found| model.without(found));
    while let Some(model) = rest {
        *control.progress() = Progress::default();
        let Finding { verdict, mut warnings, figures, .. } =
            once(&model, &Search { folder: search.folder, ..search.quiet() }, control);
        first.warnings.append(&mut warnings);
        (first.figures.counts, first.figures.coverage) = (figures.counts, figures.coverage);
        (first.figures.sorts, first.figures.growth) = (figures.sorts, figures.growth);
        rest = verdict.violation().and_then(|found| model.without(found));
        first.others.extend((!verdict.holds()).then_some(verdict));
    }
    first
}

pub(super) fn once(model: &Model, search: &Search, control: &Control) -> Finding {
    let mut finding = around(model, search, control, |context| match search.simulation {
        Some(simulation) => simulated(model, context, simulation, search),
        None => hunt::beside(model, context, search, |context| {
            engines::behaviours(model, context, search)
        }),
    });
    if let Verdict::Violated(violation) = &mut finding.verdict
        && (search.simulation.is_some() || search.is_depth_first)
    {
        violation.shortest = Shortest::NotSought;
    }
    finding
}

/// All that a check does before and after it looks at the `behaviours`.
pub(super) fn around(
    model: &Model,
    search: &Search,
    control: &Control,
    behaviours: impl FnOnce(&Context) -> Finding,
) -> Finding {
    let context = &search.context(model, control);
    let mut judge = Judge::new(model, context);
    judge.inform(&[], None);
    let assumptions = tracing::info_span!("assumptions").in_scope(|| judge.check_assumptions());
    let mut finding: Finding = match (assumptions, &model.liveness.error) {
        (Err(verdict), _) => (*verdict).into(),
        (_, Some(error)) => Verdict::from(error.clone()).into(),
        _ if model.behaviour.is_none() => {
            let mut finding = Finding::from(Verdict::Holds(Extent::new(Claim::Assumptions, [])));
            finding.figures.counts =
                (search.engine == Some(Engine::Explicit)).then(Counts::default);
            finding
        }
        _ => behaviours(context),
    };
    if has_no_state(&finding.verdict) {
        match excluding_assumption(model, search, control) {
            Some(violation) => finding.verdict = violation.into(),
            None => finding.warnings.extend(model.no_initial_state()),
        }
    }
    judge.check_postconditions(&mut finding);
    finding.figures.engine = finding.figures.engine.or(search.engine);
    finding.warnings.splice(0..0, model.warnings.iter().cloned());
    finding.checklist = model.checklist();
    finding.map(|verdict| match verdict {
        Verdict::Holds(mut extent) => {
            extent.add(model.place_of(Outside::Draws).map(|_| Bound::Draws));
            match model.unsupported.is_empty() {
                true => Verdict::Holds(extent),
                false => {
                    Verdict::Unknown(Reason::PartlyUnsupported(extent, model.unsupported.clone()))
                }
            }
        }
        verdict => verdict.under(control),
    })
}

pub(super) fn has_no_state(verdict: &Verdict) -> bool {
    matches!(verdict, Verdict::Holds(extent) | Verdict::Unknown(Reason::OwnBound(extent, _))
        if matches!(extent.claim, Claim::Behaviours(Behaviours { exist: false, .. })))
}

/// For a model without initial states: the assumption that rules out the last values of the constants.
fn excluding_assumption(model: &Model, search: &Search, control: &Control) -> Option<Violation> {
    let search = Search { length: Some(0), dump: None, ..search.quiet() };
    let (assumption, _) = model.narrowing.iter().rfind(|(_, init)| {
        let (model, control) = (model.starting_with(*init), control.child());
        !has_no_state(
            &engines::behaviours(&model, &search.context(&model, &control), &search).verdict,
        )
    })?;
    let message = "this assumption is false for all the values that the constants can have";
    Some(Violation {
        name: assumption.name.clone(),
        diagnostics: vec![Diagnostic::error(model.program.span(assumption.expr), message)],
        ..Violation::new(Breach::Assumption, "")
    })
}

fn simulated(model: &Model, context: &Context, simulation: Simulation, search: &Search) -> Finding {
    context.control.progress().engine = Some(Engine::Explicit);
    let mut finding =
        explicit::simulate(model, context, simulation, search.workers, search.observer);
    let Progress { runs, counts, .. } = *context.control.progress();
    let generated = counts.unwrap_or_default().generated;
    finding.figures.simulated = Some(Simulated { seed: simulation.seed, runs, generated });
    finding.figures.length = Some(simulation.length);
    finding
}
