//! What each command does. Nothing here prints, but for the spec's own output.

use super::args::{
    Check, Command, Common, DEFAULT_MAX_LEN, EngineChoice, Eval, Formulas, Induct, Parse,
};
use super::load::{Loader, Result, refusal};
use super::{compare, unsupported};
use crate::check::{self, Search};
use crate::control::{Control, Engine};
use crate::diagnostic::Diagnostic;
use crate::eval::{Context, Evaluator, Printer};
use crate::model::{self, Model, Outcome, Verdict};
use crate::report::{comparison::Run, itf};
use crate::source::Sources;
use crate::symbolic;
use crate::syntax::tla;
use crate::value::Value;
use std::path::Path;

/// All that a command has to say.
pub struct Answer {
    pub verdict: Verdict,
    /// The result of `eval`.
    pub value: Option<Value>,
    /// The answers that `compare` got.
    pub runs: Vec<Run>,
    pub sources: Sources,
}

impl From<Verdict> for Answer {
    fn from(verdict: Verdict) -> Self {
        Answer { verdict, value: None, runs: Vec::new(), sources: Sources::default() }
    }
}

pub fn run(command: &Command, common: &Common, control: &Control, printer: Printer) -> Answer {
    let mut sources = Sources::default();
    let mut loader = Loader::new(&mut sources, common);
    let (mut value, mut runs) = (None, Vec::new());
    let result = match command {
        Command::Check(args) if args.simulate => {
            let error = Diagnostic::error(None, "simulation is not supported");
            Err(refusal(Outcome::Unsupported)(error))
        }
        Command::Check(args) => check(&mut loader, args, control, printer),
        Command::Induct(args) => induct(&mut loader, args, control, printer),
        Command::Compare(args) => {
            let verdict;
            (verdict, runs) = compare::run(args, common, control);
            Ok(verdict)
        }
        Command::Parse(args) => parse(&mut loader, args),
        Command::Eval(args) => eval(&mut loader, args, control, printer).map(|result| {
            value = Some(result);
            Verdict::safe("")
        }),
    };
    let mut verdict = result.unwrap_or_else(|verdict| *verdict);
    if let (Outcome::Unknown, Some(reason)) = (verdict.outcome, control.reason()) {
        verdict = Verdict {
            length: verdict.length,
            diagnostics: verdict.diagnostics,
            ..Verdict::stopped(reason, *control.progress())
        };
    }
    verdict.diagnostics.splice(0..0, loader.warnings);
    Answer { verdict, value, runs, sources }
}

fn unwritable(path: &Path, error: std::io::Error) -> Diagnostic {
    Diagnostic::error(None, format!("cannot write {}: {error}", path.display()))
}

fn model(loader: &mut Loader, args: &Check, control: &Control) -> Result<Model> {
    let (spec, setup) = loader.load(Some(&args.spec), &args.constants, &args.formulas, None)?;
    let _phase = tracing::info_span!("model").entered();
    let mut model = Model::new(spec, &setup, control).map_err(refusal(Outcome::ConfigError))?;
    model::annotate(&mut model.program, loader.sources);
    Ok(model)
}

fn check(
    loader: &mut Loader,
    args: &Check,
    control: &Control,
    printer: Printer,
) -> Result<Verdict> {
    let model = model(loader, args, control);
    if !model.as_ref().is_ok_and(|model| model.behaviour.is_some())
        && let Some(root) = loader.root
        && let Some(error) = unsupported::untranslated_algorithm(loader.sources, root)
    {
        return Err(refusal(Outcome::Unsupported)(error));
    }
    let mut model = model?;
    let engine = match args.engine {
        EngineChoice::Auto => {
            args.dump_smt.as_ref().filter(|_| args.length.is_none()).map(|_| Engine::Symbolic)
        }
        EngineChoice::Symbolic => Some(Engine::Symbolic),
        EngineChoice::Explicit => Some(Engine::Explicit),
    };
    if engine.map_or(args.length.is_some(), |engine| engine == Engine::Symbolic)
        && !args.no_rewrite.as_ref().is_some_and(Vec::is_empty)
    {
        crate::rewrite::simplify(&mut model, args.no_rewrite.as_deref().unwrap_or_default());
    }
    let create = |path: &Path| std::fs::File::create(path).map_err(|error| unwritable(path, error));
    let dump =
        args.dump_smt.as_deref().map(create).transpose().map_err(refusal(Outcome::UsageError))?;
    let search = Search {
        engine,
        length: args.length,
        symbolic: symbolic::Options {
            dump,
            workers: args.workers,
            max_memory: loader.common.max_memory.map(|size| size.as_u64()),
            max_len: args.max_len.or(engine.and(Some(DEFAULT_MAX_LEN))),
        },
    };
    let mut verdict =
        check::check(&model, &Context::new(&model.program, control, printer), &search);
    write_trace(&mut verdict, args.trace.as_deref(), loader.sources);
    Ok(verdict)
}

fn write_trace(verdict: &mut Verdict, path: Option<&Path>, sources: &Sources) {
    if let (Some(path), Some(trace)) = (path, &verdict.trace) {
        let written = std::fs::write(path, format!("{:#}\n", itf::trace(trace, sources)));
        verdict.diagnostics.extend(written.err().map(|error| unwritable(path, error)));
    }
}

fn induct(
    loader: &mut Loader,
    args: &Induct,
    control: &Control,
    printer: Printer,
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

    let (context, k) = (Context::new(&model.program, control, printer), args.k.get());
    let base = Search {
        engine: Some(Engine::Symbolic),
        length: Some(k - 1),
        symbolic: symbolic::Options {
            dump: None,
            workers: args.workers,
            max_memory: loader.common.max_memory.map(|size| size.as_u64()),
            max_len: Some(args.max_len),
        },
    };
    let mut verdict = check::check(&model, &context, &base);
    if verdict.outcome == Outcome::Ok {
        let mut step =
            symbolic::induct(&model, &context, k, &base.symbolic).within(verdict.max_len);
        step.diagnostics.splice(0..0, verdict.diagnostics);
        verdict = Verdict { engine: verdict.engine, ..step };
    }
    verdict.length = None;
    write_trace(&mut verdict, args.trace.as_deref(), loader.sources);
    Ok(verdict)
}

fn parse(loader: &mut Loader, args: &Parse) -> Result<Verdict> {
    let root = loader.read_spec(&args.spec)?;
    if args.syntax_only {
        let parsed = tla::parse_module(root, &loader.sources.get(root).text)
            .map_err(refusal(Outcome::ParseError))?;
        return Ok(Verdict::safe(&format!(
            "the syntax of module {} is correct",
            parsed.tree.name.text
        )));
    }
    let spec = loader.resolve(root, Some(&args.spec))?;
    Ok(Verdict::safe(&format!("the syntax and names of module {} are correct", spec.name.text)))
}

fn eval(loader: &mut Loader, args: &Eval, control: &Control, printer: Printer) -> Result<Value> {
    let (spec, setup) = loader.load(
        args.spec.as_deref(),
        &args.constants,
        &Formulas::default(),
        Some(&args.expression),
    )?;
    let expr = *spec.expressions.last().expect("an expression was given");
    let program = Model::constants_only(spec, &setup).map_err(refusal(Outcome::ConfigError))?;
    let value = Evaluator::new(&Context::new(&program, control, printer))
        .constant(expr)
        .map_err(Verdict::of_evaluation)?;
    Ok(value.canonical())
}
