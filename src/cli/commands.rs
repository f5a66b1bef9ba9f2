//! What each command does. Nothing here prints, but for the spec's own output.

use super::args::{
    Check, Command, Common, Constants, DEFAULT_MAX_LEN, EngineChoice, Eval, Formulas, Graph,
    Induct, Parse, Simulate,
};
use super::files::{unwritable, write_graph, write_trace};
use super::load::{Loader, Result, refusal};
use super::{compare, translate, typeset};
use crate::check::{self, Search};
use crate::control::{Control, Engine};
use crate::diagnostic::Diagnostic;
use crate::eval::{Context, Evaluator, Printer};
use crate::explicit::{self, Simulation};
use crate::model::{self, Model, Outcome, Verdict};
use crate::report::{Document, comparison::Run, dot};
use crate::source::Sources;
use crate::symbolic::{self, Diligence};
use crate::syntax::tla;
use crate::value::Value;
use std::path::Path;

/// All that a command has to say.
pub struct Answer {
    pub verdict: Verdict,
    /// The result of `eval`.
    pub value: Option<Value>,
    pub document: Option<Document>,
    /// The answers that `compare` got.
    pub runs: Vec<Run>,
    pub sources: Sources,
}

impl From<Verdict> for Answer {
    fn from(verdict: Verdict) -> Self {
        Answer {
            verdict,
            value: None,
            document: None,
            runs: Vec::new(),
            sources: Sources::default(),
        }
    }
}

pub fn run(command: &Command, common: &Common, control: &Control, printer: Printer) -> Answer {
    let mut sources = Sources::default();
    let mut loader = Loader::new(&mut sources, common);
    let (mut value, mut document, mut runs) = (None, None, Vec::new());
    let result = match command {
        Command::Simulate(args) => simulate(&mut loader, args, control, printer),
        Command::Graph(args) => graph(&mut loader, args, control, &mut document),
        Command::Check(args) => check(&mut loader, args, control, printer),
        Command::Induct(args) => induct(&mut loader, args, control, printer),
        Command::Compare(args) => {
            let verdict;
            (verdict, runs) = compare::run(args, common, control);
            Ok(verdict)
        }
        Command::Translate(args) => translate::run(&mut loader, args, &mut document),
        Command::Typeset(args) => typeset::run(&mut loader, args, &mut document),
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
            simulated: verdict.simulated,
            diagnostics: verdict.diagnostics,
            ..Verdict::stopped(reason, *control.progress())
        };
    }
    if verdict.outcome == Outcome::ParseError {
        tla::recover::add_later_errors(&mut verdict.diagnostics, loader.sources);
    }
    verdict.diagnostics.splice(0..0, loader.warnings);
    Answer { verdict, value, document, runs, sources }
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
fn search(engine: Engine, length: Option<usize>, workers: usize, common: &Common) -> Search {
    let max_memory = common.max_memory.map(|size| size.as_u64());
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
    }
}

/// The options that `check` and `simulate` share.
struct Reporting<'a> {
    goes_on: bool,
    coverage: bool,
    trace: Option<&'a Path>,
}

fn conclude(
    mut model: Model,
    (search, reporting): (&Search, Reporting),
    (control, printer): (&Control, Printer),
    sources: &Sources,
) -> Verdict {
    let mut verdict = match reporting.goes_on {
        true => check::check_all(&mut model, control, printer, search),
        false => check::check(&model, &search.context(&model, control, printer), search),
    };
    verdict.coverage.retain(|_| reporting.coverage);
    write_trace(&mut verdict, reporting.trace, sources);
    verdict
}

fn check(
    loader: &mut Loader,
    args: &Check,
    control: &Control,
    printer: Printer,
) -> Result<Verdict> {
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
    search.symbolic.dump = dump;
    search.symbolic.max_len = args.max_len.or(engine.and(Some(DEFAULT_MAX_LEN)));
    search.symbolic.coverage =
        Some(if args.coverage { Diligence::Thorough } else { Diligence::Quick });
    let reporting =
        Reporting { goes_on: args.goes_on, coverage: args.coverage, trace: args.trace.as_deref() };
    Ok(conclude(model, (&search, reporting), (control, printer), loader.sources))
}

fn simulate(
    loader: &mut Loader,
    args: &Simulate,
    control: &Control,
    printer: Printer,
) -> Result<Verdict> {
    let model = model(loader, (&args.spec, &args.constants, &args.formulas), control)?;
    // A seed that is short to type, and exact in any reader of JSON.
    let seed = args.seed.unwrap_or_else(|| fastrand::u32(..).into());
    let simulation = Some(Simulation { runs: args.runs.get(), length: args.length, seed });
    let search =
        Search { simulation, ..search(Engine::Explicit, None, args.workers, loader.common) };
    let reporting =
        Reporting { goes_on: args.goes_on, coverage: args.coverage, trace: args.trace.as_deref() };
    Ok(conclude(model, (&search, reporting), (control, printer), loader.sources))
}

fn graph(
    loader: &mut Loader,
    args: &Graph,
    control: &Control,
    document: &mut Option<Document>,
) -> Result<Verdict> {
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
    let (Some(picture), Some(mut verdict)) =
        (picture.map_err(Verdict::of_evaluation)?, checked.into_inner())
    else {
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
        None => *document = Some(Document { field: "dot", text: dot::graph(&picture) }),
    }
    verdict.coverage.clear();
    Ok(verdict)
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

    if let Some(goal) = model.liveness.goals.first() {
        let error = Diagnostic::error(goal.span, "induction on liveness is not supported");
        return Err(refusal(Outcome::Unsupported)(error));
    }

    let k = args.k.get();
    let mut base = search(Engine::Symbolic, Some(k - 1), args.workers, loader.common);
    base.symbolic.max_len = Some(args.max_len);
    let context = base.context(&model, control, printer);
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
