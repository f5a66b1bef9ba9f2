//! k-induction, whose base case is a search of `k - 1` steps.

use super::check::{around, has_no_state};
use super::{Search, bounds};
use crate::control::{Control, Engine};
use crate::diagnostic::Diagnostic;
use crate::eval::Context;
use crate::explicit;
use crate::model::{Model, Scribe};
use crate::schedule;
use crate::symbolic::{self, Aids, Diligence, Options};
use crate::verdict::{Finding, Proof, Verdict, steps};
use itertools::Itertools;
use std::time::Duration;

/// How far, and for how long, the actions are looked for once a proof is done.
const COVERAGE_LENGTH: usize = 20;
const COVERAGE_TIME: Duration = Duration::from_secs(1);

/// The type conjuncts that an invariant lacks, if they can be inferred. The model must have been made
/// for a proof. Nothing here is trusted: the induction proves them with the rest.
pub fn infer_types(
    model: &Model,
    variables: &[usize],
    scribe: &dyn Scribe,
    search: &Search,
    control: &Control,
) -> Option<Proof> {
    let _phase = tracing::info_span!("infer").entered();
    let rewritten = search.rewritten(model, control);
    let model = rewritten.as_ref().unwrap_or(model);
    let context = &search.quiet().context(model, control);
    let aids = Aids { max_memory: search.max_memory, shared: Default::default(), scribe };
    let sampler = |count| explicit::sample(model, context, count);
    Some(
        scribe
            .types(&symbolic::find_shapes(model, context, &aids, &sampler, variables)?, variables),
    )
}

/// The model must have been made for induction, and lack no type conjunct.
pub fn induct(model: &Model, k: usize, search: &Search, control: &Control) -> Finding {
    let rewritten = search.rewritten(model, control);
    let model = rewritten.as_ref().unwrap_or(model);
    let search = &Search { engine: Some(Engine::Symbolic), ..*search };
    let mut finding = around(model, search, control, |context| {
        bounds::raising_max_len(&search.symbolic(), |options| {
            obligations(model, context, k, options)
        })
    });
    if let Some(limit) = model.limits.first().filter(|_| k > 1) {
        let message = "the constraints are not applied with a --k above 1";
        let help = "to assume one, conjoin it to the next-state action";
        finding
            .warnings
            .push(Diagnostic::warning(model.program.span(limit.expr), message).with_help(help));
    }
    if finding.verdict.holds() && !has_no_state(&finding.verdict) {
        finding.warnings.extend(never_taken(model, search, control));
    }
    finding
}

pub(super) fn obligations(
    model: &Model,
    context: &Context,
    k: usize,
    options: &Options,
) -> Finding {
    context.control.progress().engine = Some(Engine::Symbolic);
    // Several steps are taken without the constraints, and so the first steps must be too.
    let free = (k > 1 && !model.limits.is_empty()).then(|| model.without_constraints());
    let model = free.as_ref().unwrap_or(model);
    let base = symbolic::check(model, context, k - 1, options);
    let Verdict::Holds(extent) = &base.verdict else { return base };
    if has_no_state(&base.verdict) && !model.narrowing.is_empty() {
        return base;
    }
    let mut step =
        symbolic::induct(model, context, k, options).map(|step| step.within(extent.max_len()));
    step.warnings.extend(model.no_initial_state().filter(|_| has_no_state(&base.verdict)));
    step
}

/// A proof says little of an action that is never taken. The model's invariant must be proved.
pub(super) fn never_taken(model: &Model, search: &Search, control: &Control) -> Vec<Diagnostic> {
    let search = &search.quiet();
    let max_len = search.max_len.or(Some(bounds::MAX_LENS[0]));
    let options = &Options { coverage: Some(Diligence::Quick), max_len, ..search.symbolic() };
    let mut coverage = schedule::within(control, COVERAGE_TIME, |control| {
        symbolic::coverage(model, &search.context(model, control), COVERAGE_LENGTH, options)
    });
    let unseen = coverage.iter().positions(|action| action.occurs != Some(true)).collect_vec();
    if unseen.is_empty() {
        return Vec::new();
    }
    let idle = schedule::within(control, COVERAGE_TIME, |control| {
        symbolic::idle_actions(model, &search.context(model, control), &unseen, options)
    });
    let mut proved = coverage.clone();
    for (index, (bounded, proved)) in coverage.iter_mut().zip(&mut proved).enumerate() {
        proved.occurs = idle.contains(&index).then_some(false);
        bounded.occurs = bounded.occurs.filter(|_| proved.occurs.is_none());
    }
    let within = format!(" within {}", steps(COVERAGE_LENGTH));
    [model.actions.never_taken(&proved, ""), model.actions.never_taken(&coverage, &within)].concat()
}
