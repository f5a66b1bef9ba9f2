//! What each command does. Nothing here prints, but for the spec's own output.

use super::args::{
    Check, Command, Common, Constants, DEFAULT_MAX_LEN, EngineChoice, Eval, Files, Formulas, Graph,
    Parse, Simulate,
};
use super::files::{unwritable, write, write_graph, write_trace};
use super::load::{Loader, Result, refusal};
use super::{compare, evidence, fsp, induct, prove, step, translate, typeset};
use crate::check::{self, Search};
use crate::control::{Control, Engine};
use crate::diagnostic::{Diagnostic, Severity};
use crate::eval::{Context, Evaluator, Printer};
use crate::explicit::{self, Picture, Simulation};
use crate::ir::Level;
use crate::model::{self, Model, Outcome, Verdict};
use crate::optimisation::Optimisations;
use crate::report::{Document, comparison::Run, dot, html, text};
use crate::source::Sources;
use crate::symbolic::{self, Diligence};
use crate::syntax::tla;
use crate::value::{Pretty, Value};
use std::path::Path;
use std::time::Instant;

/// All that a command has to say.
pub struct Answer {
    pub verdict: Verdict,
    pub products: Products,
    pub sources: Sources,
}

/// What a command makes beside its verdict.
#[derive(Default)]
pub struct Products {
    /// The result of `eval`.
    pub value: Option<Value>,
    pub document: Option<Document>,
    /// The answers that `compare` got.
    pub runs: Vec<Run>,
    pub evidence: html::Evidence,
}

impl From<Verdict> for Answer {
    fn from(verdict: Verdict) -> Self {
        Answer { verdict, products: Products::default(), sources: Sources::default() }
    }
}

pub fn run(
    command: &Command,
    common: &Common,
    (control, printer): (&Control, Printer),
    started: Instant,
) -> Answer {
    let (mut sources, mut products) = (Sources::default(), Products::default());
    let mut loader = Loader::new(&mut sources, common);
    let mut verdict = dispatch(command, &mut loader, (control, printer), &mut products)
        .unwrap_or_else(|verdict| *verdict);
    if let (Outcome::Unknown, Some(reason)) = (verdict.outcome, control.reason()) {
        // What was cut short may have taken that for a fault, as a replay does.
        verdict.diagnostics.retain(|diagnostic| diagnostic.severity == Severity::Warning);
        verdict = Verdict {
            length: verdict.length,
            simulated: verdict.simulated,
            diagnostics: verdict.diagnostics,
            ..Verdict::stopped(reason, *control.progress())
        };
    }
    if verdict.outcome == Outcome::ParseError {
        tla::recover::add_later_errors(&mut verdict.diagnostics, loader.sources);
    }
    verdict.diagnostics.splice(0..0, loader.warnings);
    let (files, shows_coverage) = match command {
        Command::Check(args) => (Some((&args.spec, &args.files)), args.coverage),
        Command::Simulate(args) => (Some((&args.spec, &args.files)), args.coverage),
        Command::Induct(args) => (Some((&args.spec, &args.files)), false),
        Command::Prove(args) => (Some((&args.spec, &args.files)), false),
        _ => (None, false),
    };
    if let Some((spec, Files { trace, report })) = files {
        let trace = trace.as_ref().zip(verdict.trace.as_ref());
        let trace = trace.map(|(path, trace)| write_trace(trace, &verdict.summary, path, &sources));
        let report = report.as_ref().map(|path| {
            let (title, seconds) = (spec.display().to_string(), started.elapsed().as_secs_f64());
            write(
                path,
                html::page(&title, &verdict, &products.evidence, seconds, &sources).as_bytes(),
            )
        });
        verdict
            .diagnostics
            .extend(trace.into_iter().chain(report).filter_map(|written| written.err()));
    }
    verdict.coverage.retain(|_| shows_coverage);
    Answer { verdict, products, sources }
}

fn dispatch(
    command: &Command,
    loader: &mut Loader,
    (control, printer): (&Control, Printer),
    products: &mut Products,
) -> Result<Verdict> {
    match command {
        Command::Check(args) if fsp::is_model(&args.spec) => {
            fsp::check(loader, args, control, products)
        }
        Command::Graph(args) if fsp::is_model(&args.spec) => {
            fsp::graph(loader, args, control, products)
        }
        Command::Parse(args) if fsp::is_model(&args.spec) => {
            fsp::parse(loader, args, control, products)
        }
        Command::Step(args) if fsp::is_model(&args.spec) => {
            fsp::step(loader, args, control, printer)
        }
        Command::Check(args) => check(loader, args, (control, printer), products),
        Command::Simulate(args) => simulate(loader, args, (control, printer), products),
        Command::Induct(args) => induct::run(loader, args, (control, printer), products),
        Command::Prove(args) => prove::run(loader, args, (control, printer), products),
        Command::Graph(args) => graph(loader, args, control, products),
        Command::Step(args) => walk(loader, args, (control, printer)),
        Command::Compare(args) => {
            let verdict;
            (verdict, products.runs) = compare::run(args, loader.common, control);
            Ok(verdict)
        }
        Command::Translate(args) => translate::run(loader, args, &mut products.document),
        Command::Typeset(args) => typeset::run(loader, args, &mut products.document),
        Command::Parse(args) => parse(loader, args),
        Command::Eval(args) => {
            products.value = Some(eval(loader, args, control, printer)?);
            Ok(Verdict::safe(""))
        }
    }
}

fn model(
    loader: &mut Loader,
    (path, constants, formulas): (&Path, &Constants, &Formulas),
    control: &Control,
) -> Result<Model> {
    let (spec, setup) = loader.load(Some(path), constants, formulas, None)?;
    let _phase = tracing::info_span!("model").entered();
    let mut model = Model::new(spec, &setup, control).map_err(refusal(Outcome::ConfigError))?;
    model::annotate(&mut model.program, loader.sources);
    Ok(model)
}

/// A search with the defaults, by one engine.
pub fn search(engine: Engine, length: Option<usize>, workers: usize, common: &Common) -> Search {
    let max_memory = common.max_memory();
    Search {
        engine: Some(engine),
        length,
        symbolic: symbolic::Options {
            dump: None,
            workers,
            max_memory,
            max_len: None,
            coverage: None,
        },
        explicit: explicit::Options { workers, compiles: true },
        simulation: None,
        optimisations: Optimisations::default(),
    }
}

/// What `check` and `simulate` share. With `evidence`, there is to be a report.
fn conclude(
    mut model: Model,
    (search, goes_on): (&Search, bool),
    (control, printer): (&Control, Printer),
    mut evidence: Option<&mut html::Evidence>,
    sources: &Sources,
) -> Verdict {
    // Going on takes what is violated out of the model.
    evidence.iter_mut().for_each(|evidence| **evidence = evidence::scope(&model, sources));
    let verdict = match goes_on {
        true => check::check_all(&mut model, control, printer, search),
        false => check::check(&model, &search.context(&model, control, printer), search),
    };
    if let Some(evidence) = evidence.filter(|_| !control.is_stopped()) {
        evidence.graph = evidence::graph(&model, &verdict);
    }
    verdict
}

fn check(
    loader: &mut Loader,
    args: &Check,
    (control, printer): (&Control, Printer),
    products: &mut Products,
) -> Result<Verdict> {
    fsp::refuse_options(&args.fsp)?;
    let mut model = model(loader, (&args.spec, &args.constants, &args.formulas), control)?;
    if args.depth.is_some() || args.seed.is_some() {
        let warning =
            Diagnostic::warning(None, "a depth or a seed has no effect without `-simulate`");
        loader.warnings.push(warning.with_help("`--length N` bounds a search"));
    }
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
    let mut search =
        Search { engine, ..search(Engine::Explicit, args.length, args.workers, loader.common) };
    search.explicit.compiles = !args.interpret;
    search.optimisations = Optimisations::without(&args.without);
    search.symbolic.dump = dump;
    search.symbolic.max_len = args.max_len.or(engine.and(Some(DEFAULT_MAX_LEN)));
    search.symbolic.coverage =
        Some(if args.coverage { Diligence::Thorough } else { Diligence::Quick });
    let evidence = args.files.report.as_ref().and(Some(&mut products.evidence));
    Ok(conclude(model, (&search, args.goes_on), (control, printer), evidence, loader.sources))
}

fn simulate(
    loader: &mut Loader,
    args: &Simulate,
    (control, printer): (&Control, Printer),
    products: &mut Products,
) -> Result<Verdict> {
    let model = model(loader, (&args.spec, &args.constants, &args.formulas), control)?;
    // A seed that is short to type, and exact in any reader of JSON.
    let seed = args.seed.unwrap_or_else(|| fastrand::u32(..).into());
    let simulation = Some(Simulation { runs: args.runs.get(), length: args.length, seed });
    let search =
        Search { simulation, ..search(Engine::Explicit, None, args.workers, loader.common) };
    let evidence = args.files.report.as_ref().and(Some(&mut products.evidence));
    Ok(conclude(model, (&search, args.goes_on), (control, printer), evidence, loader.sources))
}

fn graph(
    loader: &mut Loader,
    args: &Graph,
    control: &Control,
    products: &mut Products,
) -> Result<Verdict> {
    fsp::refuse_options(&args.fsp)?;
    let model = model(loader, (&args.spec, &args.constants, &args.formulas), control)?;
    if model.behaviour.is_none() {
        let error =
            Diagnostic::error(None, "the model names no behaviour, so there is nothing to draw");
        return Err(refusal(Outcome::ConfigError)(error));
    }
    let search = search(Engine::Explicit, args.length, args.workers, loader.common);
    let context = search.context(&model, control, &|_| ());
    model::Judge::new(&model, &context).check_assumptions(&model.assumptions, "assumption")?;
    let checked = std::cell::OnceCell::new();
    let counterexample =
        || checked.get_or_init(|| check::check(&model, &context, &search)).trace.as_ref();
    let picture = explicit::draw(&model, &context, (args.length, args.max_states), counterexample);
    deliver_graph(
        picture.map_err(Verdict::of_evaluation)?.zip(checked.into_inner()),
        args,
        products,
    )
}

/// `drawn` is `None` for a graph that is too large.
pub fn deliver_graph(
    drawn: Option<(Picture, Verdict)>,
    args: &Graph,
    products: &mut Products,
) -> Result<Verdict> {
    let Some((picture, verdict)) = drawn else {
        let message = format!(
            "the graph has more than {} states, which is too many to draw",
            args.max_states
        );
        let help = "make the constants smaller, draw the first steps with `--length`, or raise `--max-states`";
        return Err(refusal(Outcome::Unknown)(Diagnostic::error(None, message).with_help(help)));
    };
    match &args.output {
        Some(path) => {
            write_graph(path, &dot::graph(&picture)).map_err(refusal(Outcome::UsageError))?
        }
        None => products.document = Some(Document::new("dot", dot::graph(&picture))),
    }
    Ok(verdict)
}

fn walk(
    loader: &mut Loader,
    args: &step::Step,
    (control, printer): (&Control, Printer),
) -> Result<Verdict> {
    fsp::refuse_options(&args.fsp)?;
    let model = model(loader, (&args.spec, &args.constants, &args.formulas), control)?;
    if model.behaviour.is_none() {
        let error =
            Diagnostic::error(None, "the model names no behaviour, so there is nothing to walk");
        return Err(refusal(Outcome::ConfigError)(error));
    }
    let context = Context::new(&model.program, control, printer);
    let mut judge = model::Judge::new(&model, &context);
    judge.check_assumptions(&model.assumptions, "assumption")?;
    // Names are resolved with the whole spec, so that is read again for each expression.
    let value = |loader: &mut Loader, text: &str, path: &[model::Step]| -> Result<Value> {
        let loaded = loader.load(Some(&args.spec), &args.constants, &args.formulas, Some(text));
        loader.warnings.clear();
        let (spec, setup) = loaded?;
        let expr = *spec.expressions.last().expect("an expression was given");
        let program =
            Model::new(spec, &setup, control).map_err(refusal(Outcome::ConfigError))?.program;
        if !program.variables.iter().map(|one| &one.name).eq(model
            .program
            .variables
            .iter()
            .map(|one| &one.name))
        {
            return Err(refusal(Outcome::UsageError)(Diagnostic::error(
                None,
                "the spec's variables have changed since the walk began",
            )));
        }
        let context = Context::new(&program, control, printer);
        let mut evaluator = Evaluator::new(&context);
        evaluator.level = path.len();
        match path {
            [.., before, last] if program.facts(expr).level == Level::Action => {
                evaluator.enter_step(&before.1, &last.1)
            }
            [.., last] => evaluator.enter_state(&last.1),
            [] => {}
        }
        Ok(evaluator.value(expr).map_err(Verdict::of_evaluation)?.canonical())
    };
    let evaluate = |loader: &mut Loader, text: &str, path: &[model::Step]| {
        let value = value(loader, text, path).map_err(|verdict| verdict.diagnostics)?;
        Ok(Pretty { value: &value, column: 0, width: text::WIDTH }.to_string())
    };
    step::run(args, (&mut judge, &evaluate), loader, (control, printer))
}

fn parse(loader: &mut Loader, args: &Parse) -> Result<Verdict> {
    let root = loader.read_spec(&args.spec)?;
    if args.syntax_only {
        let parsed = tla::parse_module(root, &loader.sources.get(root).text)
            .map_err(refusal(Outcome::ParseError))?;
        loader.check_algorithm(&parsed.tree)?;
        return Ok(Verdict::safe(&format!(
            "the syntax of module {} is correct",
            parsed.tree.name.text
        )));
    }
    let spec = loader.resolve(root, Some(&args.spec))?;
    // The warning at the module's name is that its file has another, which SANY refuses.
    if let Some(misnamed) =
        loader.warnings.extract_if(.., |it| it.span == Some(spec.name.span)).next()
    {
        return Err(refusal(Outcome::ParseError)(Diagnostic::error(
            misnamed.span,
            misnamed.message,
        )));
    }
    loader.warnings.extend(spec.warnings);
    Ok(Verdict::safe(&format!(
        "the syntax, names and levels of module {} are correct",
        spec.name.text
    )))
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
