//! `symcheck induct`.

use super::args::Induct;
use super::commands::{Products, search};
use super::evidence;
use super::load::{Loader, Result, refusal};
use crate::check;
use crate::control::{Control, Engine};
use crate::diagnostic::Diagnostic;
use crate::eval::Printer;
use crate::model::{self, Model, Outcome, Verdict};
use crate::symbolic;

pub fn run(
    loader: &mut Loader,
    args: &Induct,
    (control, printer): (&Control, Printer),
    products: &mut Products,
) -> Result<Verdict> {
    let (spec, mut setup) = loader.load(Some(&args.spec), &args.constants, &args.formulas, None)?;
    setup.implied = Some(args.implies.iter().map(|name| loader.name("implies", name)).collect());
    // The configuration's are goals for a search, which need not follow from this invariant.
    setup.config.postconditions.clear();
    if args.formulas.properties.is_empty() {
        setup.config.properties.clear();
    }
    let mut model = Model::new(spec, &setup, control).map_err(refusal(Outcome::ConfigError))?;
    model::annotate(&mut model.program, loader.sources);
    refuse_liveness(&model, "induction on liveness")?;

    let mut base = search(Engine::Symbolic, Some(args.k.get() - 1), args.workers, loader.common);
    base.symbolic.max_len = Some(args.max_len);
    if args.files.report.is_some() {
        products.evidence = evidence::scope(&model, loader.sources);
    }
    Ok(induction(&model, &base, (control, printer)))
}

pub fn refuse_liveness(model: &Model, what: &str) -> Result<()> {
    let Some(goal) = model.liveness.goals.first() else { return Ok(()) };
    let error = Diagnostic::error(goal.span, format!("{what} is not supported"));
    Err(refusal(Outcome::Unsupported)(error))
}

/// k-induction, whose base case is a search of `k - 1` steps.
pub fn induction(
    model: &Model,
    base: &check::Search,
    (control, printer): (&Control, Printer),
) -> Verdict {
    let k = base.length.expect("the base case has a bound") + 1;
    let context = base.context(model, control, printer);
    let mut verdict = check::check(model, &context, base);
    if verdict.outcome == Outcome::Ok {
        let mut step = symbolic::induct(model, &context, k, &base.symbolic).within(verdict.max_len);
        step.diagnostics.splice(0..0, verdict.diagnostics);
        verdict = Verdict { engine: verdict.engine, ..step };
    }
    Verdict { length: None, ..verdict }
}
