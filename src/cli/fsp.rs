//! The commands on an FSP model.

use super::args::{Check, Constants, EngineChoice, Formulas, Fsp, Graph, Step};
use super::checks::deliver_graph;
use super::session::{Result, Session, refuse};
use super::step;
use crate::diagnostic::Diagnostic;
use crate::files::has_extension;
use crate::fsp::{Goals, Model, System};
use crate::report::{Conclusion, html, processes};
use crate::source::{FileId, Span};
use crate::syntax::fsp::{self as syntax, ast};
use crate::verdict::{Objection, Refusal, refusal};
use std::path::Path;

/// For a TLA+ spec.
pub fn refuse_options(Fsp { process, progress, minimise, unfair }: &Fsp) -> Result<()> {
    refuse(
        &[
            ("--process", process.is_some()),
            ("--progress", *progress),
            ("--minimise", *minimise),
            ("--unfair", *unfair),
        ],
        "does not apply to TLA+",
    )
}

type Parser<T> = fn(FileId, &str) -> std::result::Result<T, Diagnostic>;

/// The value of an option, parsed, with its text.
fn option<T>(
    session: &mut Session,
    option: &str,
    text: &str,
    parse: Parser<T>,
) -> std::result::Result<(ast::Name, T), Refusal> {
    let file = session.reader.sources.add(format!("<--{option}>"), text);
    let name = ast::Name { text: text.into(), span: Span::new(file, 0..text.len()) };
    Ok((name, parse(file, text).map_err(refusal(Objection::Config))?))
}

fn read(session: &mut Session, path: &Path) -> Result<(FileId, Vec<ast::Definition>)> {
    let file = session.reader.read(path, Objection::Usage)?;
    Ok((
        file,
        syntax::parse_file(file, &session.reader.sources.get(file).text)
            .map_err(refusal(Objection::Parse))?,
    ))
}

/// Runs on the process that the options choose.
fn with_system(
    session: &mut Session,
    (path, constants, formulas, fsp): (&Path, &Constants, &Formulas, &Fsp),
    workers: usize,
    run: impl FnOnce(&mut Session, &mut Model, System) -> Result<Conclusion>,
) -> Result<Conclusion> {
    let names_behaviour =
        formulas.init.is_some() || formulas.next.is_some() || formulas.specification.is_some();
    refuse(
        &[
            ("--config", constants.config.is_some()),
            ("--init, --next or --spec", names_behaviour),
            ("--inv", !formulas.invariants.is_empty()),
            ("--cinit", formulas.cinit.is_some()),
        ],
        "does not apply to FSP",
    )?;
    let (_, definitions) = read(session, path)?;
    session.spare_inputs()?;
    let mut overrides = Vec::new();
    for (name, value) in &constants.values {
        overrides.push((
            session.reader.name("const", name),
            option(session, "const", value, syntax::parse_expression)?.1,
        ));
    }
    let target = fsp
        .process
        .as_ref()
        .map(|text| option(session, "process", text, syntax::parse_composition))
        .transpose()?;
    let mut model = Model::new(&definitions, &overrides, session.control)?;
    model.workers = workers;
    let system = model.target(target.as_ref());
    session.reader.warnings.append(&mut model.warnings);
    let conclusion = run(session, &mut model, system?);
    session.reader.warnings.append(&mut model.warnings);
    conclusion
}

fn goals(
    session: &mut Session,
    formulas: &Formulas,
    fsp: &Fsp,
    length: Option<usize>,
) -> Result<Goals> {
    refuse(
        &[("--length", fsp.minimise && length.is_some())],
        "does not apply to `--minimise`, which needs every state",
    )?;
    let assertions = formulas
        .properties
        .iter()
        .map(|text| option(session, "property", text, syntax::parse_formula));
    Ok(Goals {
        assertions: assertions.collect::<std::result::Result<_, _>>()?,
        deadlock: !formulas.no_deadlock,
        progress: fsp.progress,
        is_fair: !fsp.unfair,
        minimises: fsp.minimise,
        length,
    })
}

pub fn check(session: &mut Session, args: &Check) -> Result<Conclusion> {
    let question = &args.question;
    let is_module = |path: &Path| has_extension(path, "tla");
    refuse(
        &[
            ("--engine symbolic", question.engine == EngineChoice::Symbolic),
            ("--continue", args.goes_on),
            ("--dump-smt", args.dump_smt.is_some()),
            ("--state-dir", args.disk.state_dir.is_some()),
            ("--cluster", args.cluster.hosts.is_some()),
            ("--symmetry", question.symmetry.is_some()),
            ("--reach", !args.inquiry.reach.is_empty()),
            ("--profile", args.inquiry.profile),
            ("--hide", !args.presentation.hide.is_empty()),
            ("--show", !args.presentation.show.is_empty()),
            ("--trace F.tla", args.presentation.trace.as_deref().is_some_and(is_module)),
        ],
        "does not apply to FSP",
    )?;
    let goals = goals(session, &question.formulas, &args.fsp, question.length)?;
    let inputs = (&*question.spec, &question.constants, &question.formulas, &args.fsp);
    with_system(session, inputs, args.workers, |session, model, mut system| {
        let finding = model.check(&mut system, &goals)?;
        if args.presentation.report.is_some() {
            let [checked, unchecked] = model.scope(&system, &goals);
            let graph = model
                .draw(&system, (question.length, html::MAX_STATES), finding.verdict.trace())
                .ok()
                .flatten();
            session.products.evidence = html::Evidence {
                checked,
                unchecked,
                graph,
                machines: system.machines(html::MAX_MACHINE_STATES),
            };
        }
        Ok(finding.into())
    })
}

pub fn graph(session: &mut Session, args: &Graph) -> Result<Conclusion> {
    let goals = goals(session, &args.formulas, &args.fsp, args.length)?;
    let inputs = (&*args.spec, &args.constants, &args.formulas, &args.fsp);
    with_system(session, inputs, args.workers, |session, model, mut system| {
        let quotient = goals.minimises.then(|| model.minimised(&system)).transpose()?;
        let extent = (args.length, args.max_states);
        let Some(plain) = model.draw(quotient.as_ref().unwrap_or(&system), extent, None)? else {
            return deliver_graph(session, None, args);
        };
        // The verdict is the whole system's, whose trace is no path in the quotient.
        let finding = model.check(&mut system, &Goals { minimises: false, ..goals })?;
        let picture = match finding.verdict.trace().filter(|_| quotient.is_none()) {
            Some(trace) => model.draw(&system, extent, Some(trace))?,
            None => Some(plain),
        };
        deliver_graph(session, picture.zip(Some(finding)), args)
    })
}

/// Returns what is correct.
pub fn parse(session: &mut Session, path: &Path, syntax_only: bool) -> Result<String> {
    let (file, definitions) = read(session, path)?;
    if syntax_only {
        return Ok("the syntax is correct".into());
    }
    let mut model = Model::new(&definitions, &[], session.control)?;
    let summaries = model.summaries(Span::new(file, 0..0));
    session.reader.warnings.append(&mut model.warnings);
    session.products.document = Some(processes::listing(&summaries?));
    Ok("the definitions are correct".into())
}

pub fn step(session: &mut Session, args: &Step) -> Result<Conclusion> {
    let inputs = (&*args.spec, &args.constants, &args.formulas, &args.fsp);
    with_system(session, inputs, 1, |session, model, system| {
        let evaluate = |session: &mut Session, _, text: &str, _: &[_]| {
            let (_, expr) = option(session, "eval", text, syntax::parse_expression)
                .map_err(|refusal| refusal.errors)?;
            model.evaluate(&expr)
        };
        step::run(session, args, &mut &system, &evaluate)
    })
}
