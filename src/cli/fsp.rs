//! The commands on an FSP model.

use super::args::{Check, Constants, EngineChoice, Formulas, Fsp, Graph, Parse};
use super::commands::{Products, deliver_graph};
use super::files::has_extension;
use super::load::{Loader, Result, refusal};
use super::step;
use crate::control::Control;
use crate::diagnostic::Diagnostic;
use crate::eval::Printer;
use crate::fsp::{Goals, Model, System};
use crate::model::{Outcome, Verdict};
use crate::report::{html, processes};
use crate::source::{FileId, Span};
use crate::syntax::fsp::{self as syntax, ast};
use std::path::Path;

pub fn is_model(path: &Path) -> bool {
    has_extension(path, "lts") || has_extension(path, "fsp")
}

/// For a TLA+ spec.
pub fn refuse_options(Fsp { process, progress, minimise, unfair }: &Fsp) -> Result<()> {
    refuse(
        &[
            ("--process", process.is_some()),
            ("--progress", *progress),
            ("--minimise", *minimise),
            ("--unfair", *unfair),
        ],
        "TLA+",
    )
}

/// Refuses the first option that is given, since it would have no effect.
fn refuse(options: &[(&str, bool)], language: &str) -> Result<()> {
    let Some((option, _)) = options.iter().find(|option| option.1) else { return Ok(()) };
    Err(refusal(Outcome::UsageError)(Diagnostic::error(
        None,
        format!("`{option}` does not apply to {language}"),
    )))
}

type Parser<T> = fn(FileId, &str) -> std::result::Result<T, Diagnostic>;

/// The value of an option, parsed, with its text.
fn option<T>(
    loader: &mut Loader,
    option: &str,
    text: &str,
    parse: Parser<T>,
) -> Result<(ast::Name, T)> {
    let file = loader.sources.add(format!("<--{option}>"), text);
    let name = ast::Name { text: text.into(), span: Span::new(file, 0..text.len()) };
    Ok((name, parse(file, text).map_err(refusal(Outcome::ConfigError))?))
}

fn read(loader: &mut Loader, path: &Path) -> Result<(FileId, Vec<ast::Definition>)> {
    let file = loader.read(path, Outcome::UsageError)?;
    Ok((
        file,
        syntax::parse_file(file, &loader.sources.get(file).text)
            .map_err(refusal(Outcome::ParseError))?,
    ))
}

/// Runs on the process that the options choose.
fn with_system(
    loader: &mut Loader,
    (path, constants, formulas, fsp): (&Path, &Constants, &Formulas, &Fsp),
    (workers, control): (usize, &Control),
    run: impl FnOnce(&mut Loader, &mut Model, System) -> Result<Verdict>,
) -> Result<Verdict> {
    let names_behaviour =
        formulas.init.is_some() || formulas.next.is_some() || formulas.specification.is_some();
    refuse(
        &[
            ("--config", constants.config.is_some()),
            ("--init, --next or --spec", names_behaviour),
            ("--inv", !formulas.invariants.is_empty()),
            ("--cinit", formulas.cinit.is_some()),
        ],
        "FSP",
    )?;
    let (_, definitions) = read(loader, path)?;
    let mut overrides = Vec::new();
    for (name, value) in &constants.values {
        overrides.push((
            loader.name("const", name),
            option(loader, "const", value, syntax::parse_expression)?.1,
        ));
    }
    let target = fsp
        .process
        .as_ref()
        .map(|text| option(loader, "process", text, syntax::parse_composition))
        .transpose()?;
    let mut model = Model::new(&definitions, &overrides, control)?;
    model.workers = workers;
    let system = model.target(target.as_ref());
    loader.warnings.append(&mut model.warnings);
    let verdict = run(loader, &mut model, system?);
    loader.warnings.append(&mut model.warnings);
    verdict
}

fn goals(
    loader: &mut Loader,
    formulas: &Formulas,
    fsp: &Fsp,
    length: Option<usize>,
) -> Result<Goals> {
    refuse(
        &[("--length", fsp.minimise && length.is_some())],
        "`--minimise`, which needs every state",
    )?;
    let assertions = formulas
        .properties
        .iter()
        .map(|text| option(loader, "property", text, syntax::parse_formula));
    Ok(Goals {
        assertions: assertions.collect::<Result<_>>()?,
        deadlock: !formulas.no_deadlock,
        progress: fsp.progress,
        is_fair: !fsp.unfair,
        minimises: fsp.minimise,
        length,
    })
}

pub fn check(
    loader: &mut Loader,
    args: &Check,
    control: &Control,
    products: &mut Products,
) -> Result<Verdict> {
    let is_module = |path: &Path| has_extension(path, "tla");
    refuse(
        &[
            ("--engine symbolic", args.engine == EngineChoice::Symbolic),
            ("--continue", args.goes_on),
            ("--dump-smt", args.dump_smt.is_some()),
            ("--trace F.tla", args.files.trace.as_deref().is_some_and(is_module)),
        ],
        "FSP",
    )?;
    let goals = goals(loader, &args.formulas, &args.fsp, args.length)?;
    let inputs = (&*args.spec, &args.constants, &args.formulas, &args.fsp);
    with_system(loader, inputs, (args.workers, control), |_, model, mut system| {
        let verdict = model.check(&mut system, &goals)?;
        if args.files.report.is_some() {
            let [checked, unchecked] = model.scope(&system, &goals);
            let graph = model
                .draw(&system, (args.length, html::MAX_STATES), verdict.trace.as_ref())
                .ok()
                .flatten();
            products.evidence = html::Evidence {
                checked,
                unchecked,
                graph,
                machines: system.machines(html::MAX_MACHINE_STATES),
            };
        }
        Ok(verdict)
    })
}

pub fn graph(
    loader: &mut Loader,
    args: &Graph,
    control: &Control,
    products: &mut Products,
) -> Result<Verdict> {
    let goals = goals(loader, &args.formulas, &args.fsp, args.length)?;
    let inputs = (&*args.spec, &args.constants, &args.formulas, &args.fsp);
    with_system(loader, inputs, (args.workers, control), |_, model, mut system| {
        let quotient = goals.minimises.then(|| model.minimised(&system)).transpose()?;
        let extent = (args.length, args.max_states);
        let Some(plain) = model.draw(quotient.as_ref().unwrap_or(&system), extent, None)? else {
            return deliver_graph(None, args, products);
        };
        // The verdict is the whole system's, whose trace is no path in the quotient.
        let verdict = model.check(&mut system, &Goals { minimises: false, ..goals })?;
        let picture = match verdict.trace.as_ref().filter(|_| quotient.is_none()) {
            Some(trace) => model.draw(&system, extent, Some(trace))?,
            None => Some(plain),
        };
        deliver_graph(picture.zip(Some(verdict)), args, products)
    })
}

pub fn parse(
    loader: &mut Loader,
    args: &Parse,
    control: &Control,
    products: &mut Products,
) -> Result<Verdict> {
    let (file, definitions) = read(loader, &args.spec)?;
    if args.syntax_only {
        return Ok(Verdict::safe("the syntax is correct"));
    }
    let mut model = Model::new(&definitions, &[], control)?;
    let summaries = model.summaries(Span::new(file, 0..0));
    loader.warnings.append(&mut model.warnings);
    products.document = Some(processes::listing(&summaries?));
    Ok(Verdict::safe("the definitions are correct"))
}

pub fn step(
    loader: &mut Loader,
    args: &step::Step,
    control: &Control,
    printer: Printer,
) -> Result<Verdict> {
    let inputs = (&*args.spec, &args.constants, &args.formulas, &args.fsp);
    with_system(loader, inputs, (1, control), |loader, model, system| {
        let evaluate = |loader: &mut Loader, text: &str, _: &[_]| {
            let (_, expr) = option(loader, "eval", text, syntax::parse_expression)
                .map_err(|verdict| verdict.diagnostics)?;
            model.evaluate(&expr)
        };
        step::run(args, (&mut &system, &evaluate), loader, (control, printer))
    })
}
