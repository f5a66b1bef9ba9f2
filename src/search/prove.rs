//! Proves a model safe for behaviours of every length: IC3, with bounded search and k-induction
//! beside it. Whatever finds an invariant, only a check of its text makes the verdict `ok`.

use super::check::{around, has_no_state};
use super::{Search, bounds, hunt, induct};
use crate::control::{Control, Engine};
use crate::diagnostic::{Diagnostic, Severity};
use crate::eval::{Context, Error};
use crate::ir::{Kind, Op, Outside};
use crate::model::{Invariant, Model, Purpose};
use crate::project::Project;
use crate::schedule::{self, Entrant};
use crate::symbolic::{self, Options};
use crate::verdict::{Claim, Extent, Finding, Proof, Reason, Theorem, Verdict};
use itertools::Itertools;
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

/// Most proofs are over by now, and never pay for a second solver.
const HEAD_START: Duration = Duration::from_millis(500);
/// Once IC3 has given up, the search for a counterexample goes at least this far.
const LAST_LENGTH: usize = 10;
const MAX_K: usize = 8;

/// Writes a k-inductive invariant as TLA+.
pub type Writer<'a> = &'a (dyn Fn(&Invariant, usize) -> Proof + Sync);

struct Prover<'a> {
    project: &'a Project,
    model: &'a Model,
    search: &'a Search<'a>,
    write: Writer<'a>,
    /// What k-induction starts from, if the state has unbounded integers.
    partial: Mutex<Option<Invariant>>,
    /// The first model whose invariant was confirmed.
    confirmed: OnceLock<Model>,
}

/// The model must be the project's, and made for a proof.
pub fn prove(
    project: &Project,
    model: &Model,
    write: Writer,
    search: &Search,
    control: &Control,
) -> Finding {
    let rewritten = search.rewritten(model, control);
    let model = rewritten.as_ref().unwrap_or(model);
    let search = &Search { engine: Some(Engine::Symbolic), ..*search };
    let prover = Prover {
        project,
        model,
        search,
        write,
        partial: Mutex::new(None),
        confirmed: OnceLock::new(),
    };
    let mut finding = around(model, search, control, |context| match obstacle(model) {
        Some(error) => Verdict::unsupported(error).into(),
        None => hunt::beside(model, context, search, |context| prover.run(context)),
    });
    if let Some(confirmed) = prover.confirmed.get().filter(|_| finding.verdict.holds()) {
        finding.warnings.extend(induct::never_taken(confirmed, search, control));
    }
    finding
}

/// What keeps a proof from saying anything about the model.
fn obstacle(model: &Model) -> Option<Diagnostic> {
    // A state must be all that a formula depends on.
    let register =
        model.program.find(model.formulas(), |kind| kind.outside() == Outside::ReadsRegister);
    let asserts = model
        .program
        .find(model.formulas(), |kind| matches!(kind, Kind::Op(Op::Assert, _)))
        .is_some();
    let (what, place) = match (register, model.place_of(Outside::Draws)) {
        (Some(place), _) => ("a proof about a formula that uses `TLCGet`", place),
        (_, Some(place)) => ("a proof about values that are drawn at random", place),
        _ if model.properties.is_empty() && !model.check_deadlock && !asserts => {
            let message =
                "there is nothing to prove: the model names no invariant, and allows deadlock";
            return Some(Diagnostic::error(None, message).with_help("name one with --inv"));
        }
        _ => return None,
    };
    Some(Error::unsupported(what).at(model.program.span(place)).into_diagnostic())
}

impl Prover<'_> {
    fn run(&self, context: &Context) -> Finding {
        context.control.progress().engine = Some(Engine::Symbolic);
        let initially = symbolic::check(self.model, context, 0, &self.search.symbolic());
        let is_vacuous = has_no_state(&initially.verdict);
        if !initially.verdict.holds() || is_vacuous && !self.model.narrowing.is_empty() {
            return initially;
        }
        let mut entrants =
            vec![Entrant::new(Duration::ZERO, |control| self.deduce(&context.under(control)))];
        if self.search.workers > 1 {
            entrants.push(Entrant::new(context.optimisations.delay(HEAD_START), |control| {
                // The rest of the limit is for IC3 to go on with.
                control.limit_memory(self.search.max_memory / 4 * 3);
                self.explore(&context.under(control), usize::MAX)
            }));
        }
        let is_final = |index, finding: &Finding| index == 0 || finding.verdict.is_conclusive();
        let mut finding = schedule::race(context.control, entrants, is_final);
        if matches!(finding.verdict, Verdict::Unknown(_)) && !context.control.is_stopped() {
            finding = self.fall_back(context, finding);
        }
        finding.warnings.extend(self.model.no_initial_state().filter(|_| is_vacuous));
        finding
    }

    fn partial(&self) -> std::sync::MutexGuard<'_, Option<Invariant>> {
        self.partial.lock().expect("storing an invariant does not panic")
    }

    fn deduce(&self, context: &Context) -> Finding {
        let observer = |invariant| *self.partial() = Some(invariant);
        match symbolic::find_invariant(self.model, context, self.search.max_memory, &observer) {
            Ok(invariant) => self
                .confirm(&invariant, 1, context.control)
                .unwrap_or_else(|why| {
                    Verdict::gave_up(
                        format!("an invariant was found, but its text is not confirmed ({why})"),
                        context.control,
                    )
                })
                .into(),
            Err(finding) => *finding,
        }
    }

    /// Writes an invariant, reads it in the spec's own scope, and checks it as `induct` would, with
    /// nothing kept from the search for it. `Err` says why it is no proof.
    fn confirm(
        &self,
        invariant: &Invariant,
        k: usize,
        control: &Control,
    ) -> Result<Verdict, String> {
        let _phase = tracing::info_span!("confirm", k).entered();
        let proof = (self.write)(invariant, k);
        tracing::debug!(proof.module);
        let text = format!("LET\n{}IN {}", proof.definitions, proof.name);
        let purpose = Purpose::Confirmation { name: proof.name.as_str().into() };
        let project = self.project.with_expression(&mut self.project.sources.clone(), &text);
        let model = project.and_then(|project| project.model(&purpose, control));
        let model = model
            .map_err(|refusal| refusal.errors.into_iter().map(|error| error.message).join("; "))?;
        let search = Search { workers: 1, ..self.search.quiet() };
        let model = search.rewritten(&model, control).unwrap_or(model);
        let verdict =
            induct::obligations(&model, &search.context(&model, control), k, &search.symbolic())
                .verdict;
        match verdict {
            Verdict::Holds(extent @ Extent { claim: Claim::Inductive { .. }, .. })
                if extent.is_complete() => {}
            Verdict::Violated(violation) => return Err(violation.summary),
            Verdict::Unknown(Reason::Unsupported(error) | Reason::Bug(error)) => {
                return Err(error.message);
            }
            Verdict::Unknown(Reason::GaveUp(why, _)) => return Err(why),
            _ => return Err("the check did not finish".into()),
        }
        self.confirmed.get_or_init(|| model);
        let names = self.model.properties.iter().map(|property| &property.name).unique();
        let properties =
            names.map(|name| (name.clone(), self.model.left_out.contains(name))).collect();
        let theorem = Theorem { properties, rules_out_deadlock: self.model.check_deadlock, proof };
        Ok(Verdict::Holds(Extent::new(Claim::Proved(theorem.into()), [])))
    }

    /// Bounded search and k-induction in turns, each time twice as far.
    fn explore(&self, context: &Context, most: usize) -> Finding {
        let options = Options {
            workers: 1,
            max_memory: self.search.max_memory / 4,
            ..self.search.symbolic()
        };
        let (mut length, mut k) = (0usize, 2);
        while length < most && !context.control.is_stopped() {
            length = length.saturating_mul(2).clamp(2, most);
            let finding = symbolic::check(self.model, context, length, &options);
            if !finding.verdict.holds() {
                return finding;
            }
            let Some(partial) = self.partial().clone() else { continue };
            while k <= length.min(MAX_K) {
                if let Ok(proved) = self.confirm(&partial, k, context.control) {
                    return proved.into();
                }
                k += 1;
            }
        }
        Verdict::gave_up("the search has reached its bound", context.control).into()
    }

    fn fall_back(&self, context: &Context, mut failed: Finding) -> Finding {
        let cleared = context.control.progress().cleared.unwrap_or(0);
        let length = LAST_LENGTH.max(cleared + 2);
        let mut last = self.explore(context, length);
        if matches!(last.verdict, Verdict::Unknown(Reason::GaveUp(..))) {
            // A second worker may have got this far by now, so one alone should too.
            let options = bounds::thrifty(&self.search.symbolic());
            let deeper =
                symbolic::check(self.model, context, length.max(bounds::LONGEST), &options);
            last = if deeper.verdict.violation().is_some() { deeper } else { last };
        }
        if !matches!(last.verdict, Verdict::Unknown(Reason::GaveUp(..) | Reason::Stopped(..))) {
            return last;
        }
        let why = match failed.verdict {
            Verdict::Unknown(Reason::GaveUp(why, _)) => format!("there is no proof: {why}"),
            Verdict::Unknown(Reason::Unsupported(error)) => {
                failed.warnings.push(Diagnostic { severity: Severity::Warning, ..error });
                "there is no proof: a step from an arbitrary state cannot be encoded".into()
            }
            Verdict::Unknown(Reason::Bug(_)) => return failed,
            _ => "there is no proof".into(),
        };
        failed.warnings.append(&mut last.warnings);
        Finding { verdict: Verdict::gave_up(why, context.control), ..failed }
    }
}
