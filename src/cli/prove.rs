//! `symcheck prove`: loads the model, and reads each invariant that is found back from its text.

use super::args::{Common, Prove};
use super::commands::{Products, search};
use super::files::{stem, write};
use super::load::{Loader, Result, refusal};
use super::{evidence, induct};
use crate::control::{Control, Engine};
use crate::diagnostic::Diagnostic;
use crate::eval::{Context, Evaluator, Printer};
use crate::ir::{Binder, DefId, Kind, Op};
use crate::model::{
    self, Candidate, Hints, Invariant, Model, Outcome, Proof, Scope, Verdict, names_in,
};
use crate::report::invariant::{self, Names};
use crate::source::Sources;
use crate::syntax::config::ast::Config;
use crate::value::Value;
use crate::{check, prove};
use foldhash::HashMap;
use itertools::Itertools;
use std::sync::Arc;

/// The calls and loop turns that a definition may take, for its name to be used.
const FUEL: u64 = 50_000;
const MAX_NAMED_SET: usize = 50_000;

pub fn run(
    loader: &mut Loader,
    args: &Prove,
    (control, printer): (&Control, Printer),
    products: &mut Products,
) -> Result<Verdict> {
    let (spec, mut setup) = loader.load(Some(&args.spec), &args.constants, &args.formulas, None)?;
    let left_out = leave_out(&mut setup.config);
    let (root, definitions) = (spec.name.text.clone(), spec.definitions.clone());
    let mut model = Model::new(spec, &setup, control).map_err(refusal(Outcome::ConfigError))?;
    model::annotate(&mut model.program, loader.sources);
    if !args.formulas.properties.is_empty() {
        induct::refuse_liveness(&model, "a proof of liveness")?;
    }
    model.warnings.extend(left_out);
    let claim = prove::claim(&model);
    for goal in std::mem::take(&mut model.liveness).goals {
        let message = format!("the liveness of `{}` is not proved", goal.name);
        model.warnings.push(Diagnostic::warning(goal.span, message).with_help("`check` checks it"));
    }
    let offered = args.candidates.iter().map(|name| loader.name("candidates", name)).collect_vec();
    let hints =
        Hints::of(&mut model, &definitions, &offered).map_err(refusal(Outcome::ConfigError))?;
    if args.files.report.is_some() {
        products.evidence = evidence::scope(&model, loader.sources);
    }

    let start = search(Engine::Symbolic, Some(0), args.workers, loader.common);
    let context = start.context(&model, control, printer);
    let initially = Verdict { length: None, ..check::check(&model, &context, &start) };
    if initially.outcome != Outcome::Ok || model.behaviour.is_none() {
        return Ok(initially);
    }
    let names = names(&model, &context, (root, &definitions), &hints.candidates, loader.sources);
    let module = match &args.save_invariant {
        Some(path) => stem(path).into(),
        None => names.fresh(&format!("{}Proof", names.root)),
    };
    let common = loader.common;
    let confirm = |invariant: &Invariant, k, control: &Control| {
        let _phase = tracing::info_span!("confirm", k).entered();
        let proof = invariant::write(&module, invariant, k, &names);
        tracing::debug!(proof.module);
        let verdict = read_back(&proof, (args, common), control).unwrap_or_else(|verdict| *verdict);
        match verdict.outcome {
            Outcome::Ok if verdict.complete => Ok(proof),
            _ if verdict.summary.is_empty() => Err(verdict
                .diagnostics
                .last()
                .map(|error| error.message.clone())
                .unwrap_or_default()),
            _ => Err(verdict.summary),
        }
    };
    let mut verdict = prove::prove((&model, &hints, &claim), &context, &start.symbolic, &confirm);
    verdict.diagnostics.splice(0..0, initially.diagnostics);
    if let (Some(path), Some(proof)) = (&args.save_invariant, &verdict.proof) {
        verdict.diagnostics.extend(write(path, proof.module.as_bytes()).err());
    }
    Ok(verdict)
}

/// Takes out what belongs to a search, with a warning for each part.
fn leave_out(config: &mut Config) -> Vec<Diagnostic> {
    let constraints = config.constraints.drain(..).chain(config.action_constraints.drain(..));
    let constraints = constraints.map(|name| {
        Diagnostic::warning(
            name.span,
            "this constraint is not applied: a proof covers every behaviour",
        )
        .with_help("to assume it, conjoin it to the next-state action")
    });
    let postconditions = config.postconditions.drain(..).map(|name| {
        Diagnostic::warning(
            name.span,
            "this postcondition is not checked: a proof has no search to end",
        )
    });
    (config.symmetry, config.view) = (None, None);
    constraints.chain(postconditions).collect()
}

/// Checks the text of a proof as `induct` would, with nothing kept from the search for it.
fn read_back(
    proof: &Proof,
    (args, common): (&Prove, &Common),
    control: &Control,
) -> Result<Verdict> {
    let mut sources = Sources::default();
    let mut loader = Loader::new(&mut sources, common);
    loader.extension = Some(&proof.module);
    let (spec, mut setup) = loader.load(Some(&args.spec), &args.constants, &args.formulas, None)?;
    leave_out(&mut setup.config);
    let invariant = vec![loader.name("inv", &proof.name)];
    setup.implied = Some(std::mem::replace(&mut setup.config.invariants, invariant));
    let mut model = Model::new(spec, &setup, control).map_err(refusal(Outcome::ConfigError))?;
    model::annotate(&mut model.program, loader.sources);
    model.liveness = Default::default();
    model.check_deadlock = setup.config.check_deadlock.unwrap_or(true);
    let base = search(Engine::Symbolic, Some(proof.k - 1), 1, common);
    Ok(induct::induction(&model, &base, (control, &|_| ())))
}

fn names(
    model: &Model,
    context: &Context,
    (root, definitions): (Arc<str>, &HashMap<Arc<str>, DefId>),
    candidates: &[Candidate],
    sources: &Sources,
) -> Names {
    let (program, mut evaluator) = (&model.program, Evaluator::new(context));
    evaluator.quiet = true;
    let in_order = definitions.iter().sorted_by_key(|(name, def)| (**def, *name));
    let (standard, own): (Vec<_>, Vec<_>) =
        in_order.partition(|(_, def)| program.def(**def).built_in);
    let constants = own.iter().filter_map(|&(name, &def)| {
        let def = program.def(def);
        let is_plain = def.params.is_empty() && !name.contains('!');
        let body = def.body.filter(|&body| is_plain && program.facts(body).constant)?;
        let value = evaluator.constant_within(body, FUEL).ok()?;
        let is_useful = matches!(value, Value::Model(_) | Value::Str(_))
            || value.is_set() && value.has_at_most(MAX_NAMED_SET);
        is_useful.then(|| (name.clone(), value.canonical()))
    });
    let literals = program.exprs.iter().flat_map(|expr| match &expr.kind {
        Kind::Literal(value) => names_in(value),
        _ => Vec::new(),
    });
    let (strings, models): (Vec<_>, Vec<_>) =
        literals.sorted().dedup().partition(|name| matches!(name, Value::Str(_)));
    let is_ordered = |kind: &Kind| {
        matches!(
            kind,
            Kind::Bind(Binder::Choose, _) | Kind::Op(Op::FoldSet | Op::ToString | Op::Native(_), _)
        )
    };
    let has_order = model.formulas().any(|formula| program.reaches(formula, is_ordered));
    let variables = program.variables.iter().map(|variable| variable.name.clone()).collect_vec();
    // A bound variable may be named like a model value, but that would mislead.
    let taken = (definitions.keys().flat_map(|name| name.split('!').next()).map(Arc::from))
        .chain(variables.iter().cloned())
        .chain(models.iter().map(|model| model.to_string().into()));
    let invariants = model.properties_of(Scope::States).filter(|property| property.is_invariant);
    Names {
        root,
        taken: taken.collect(),
        variables,
        constants: constants.collect(),
        standard: standard.iter().map(|pair| pair.0.clone()).collect(),
        invariants: invariants.map(|property| property.name.clone()).collect(),
        candidates: candidates.iter().map(|candidate| text_of(candidate, model, sources)).collect(),
        ranked: if has_order { strings } else { Vec::new() },
    }
}

/// Later lines keep their columns relative to the first, as bullets need.
fn text_of(candidate: &Candidate, model: &Model, sources: &Sources) -> String {
    if let Some(name) = &candidate.name {
        return name.to_string();
    }
    let span = model.program.span(candidate.expr);
    let margin = " ".repeat(sources.locate(span).column - 1);
    let lines = sources.text(span).lines();
    lines.map(|line| line.strip_prefix(&margin).unwrap_or(line.trim_start())).join("\n")
}
