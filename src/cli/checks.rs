//! The commands that search a TLA+ model: from their options to a call in `search/`.

use super::args::{Check, EngineChoice, Files, Graph, Rewriting, Simulate};
use super::outputs::{graph_bytes, unwritable};
use super::session::{Result, Session, require_behaviour};
use crate::control::Engine;
use crate::diagnostic::Diagnostic;
use crate::explicit::{Picture, Simulation};
use crate::model::{Model, Purpose};
use crate::optimisation::Optimisations;
use crate::report::html::{self, Evidence};
use crate::report::{Conclusion, Document, dot};
use crate::rewrite::rule_names;
use crate::search::{self, Search};
use crate::symbolic::{Diligence, TRANSCRIPT_START};
use crate::verdict::{Finding, Objection, refusal};
use itertools::Itertools;
use std::fs::File;
use std::io::Read;
use std::path::Path;

pub fn check(session: &mut Session, args: &Check) -> Result<Conclusion> {
    let project = session.load(&args.spec, &args.constants, &args.formulas)?;
    let model = session.model(&project, &Purpose::Search)?;
    if args.depth.is_some() || args.seed.is_some() {
        let warning =
            Diagnostic::warning(None, "a depth or a seed has no effect without `-simulate`");
        session.reader.warnings.push(warning.with_help("`--length N` bounds a search"));
    }
    let dump = transcript(session, args.dump_smt.as_deref())?;
    let search = Search {
        engine: match args.engine {
            EngineChoice::Symbolic if args.depth_first => {
                let error = Diagnostic::error(None, "`--depth-first` is for the explicit engine");
                return Err(Objection::Usage.because(error).into());
            }
            EngineChoice::Auto => args.depth_first.then_some(Engine::Explicit),
            EngineChoice::Symbolic => Some(Engine::Symbolic),
            EngineChoice::Explicit => Some(Engine::Explicit),
        },
        length: args.length,
        is_depth_first: args.depth_first,
        hunts: matches!(args.engine, EngineChoice::Auto)
            && !(args.shortest || args.goes_on || args.depth_first || dump.is_some()),
        max_len: args.max_len,
        goes_on: args.goes_on,
        optimisations: Optimisations::without(&args.without),
        compiles: !args.interpret,
        trusts_reductions: !args.sound_reductions,
        rewrites_without: left_out(session, &args.rewriting),
        coverage: Some(if args.coverage { Diligence::Thorough } else { Diligence::Quick }),
        dump: dump.as_ref(),
        ..session.search(args.workers)
    };
    Ok(searched(session, &model, &search, &args.files))
}

/// The rules to do without, or `None` for all.
pub fn left_out<'a>(session: &mut Session, args: &'a Rewriting) -> Option<&'a [String]> {
    let Some(names) = &args.no_rewrite else { return Some(&[]) };
    for name in names.iter().filter(|name| !rule_names().any(|rule| rule == *name)) {
        let warning = Diagnostic::warning(None, format!("there is no rule `{name}` to leave out"));
        let help = format!("the rules are {}", rule_names().join(", "));
        session.reader.warnings.push(warning.with_help(help));
    }
    (!names.is_empty()).then_some(names)
}

/// It is written while the spec is evaluated, and so before the names that the spec computes are known.
pub fn transcript(session: &Session, path: Option<&Path>) -> Result<Option<File>> {
    let Some(path) = path else { return Ok(None) };
    let refused =
        |why: &dyn std::fmt::Display| Objection::Usage.because(unwritable(path, why)).into();
    let is_a_transcript = || {
        let mut start = Vec::new();
        let read = File::open(path)
            .and_then(|file| file.take(TRANSCRIPT_START.len() as u64).read_to_end(&mut start));
        read.is_ok() && TRANSCRIPT_START.as_bytes().starts_with(&start)
    };
    if session.data.contains(&None) && path.is_file() && !is_a_transcript() {
        return Err(refused(&"it exists, and the spec reads files whose names it computes"));
    }
    File::create(path).map(Some).map_err(|error| refused(&error))
}

pub fn simulate(session: &mut Session, args: &Simulate) -> Result<Conclusion> {
    let project = session.load(&args.spec, &args.constants, &args.formulas)?;
    let model = session.model(&project, &Purpose::Search)?;
    // A seed that is short to type, and exact in any reader of JSON.
    let seed = args.seed.unwrap_or_else(|| fastrand::u32(..).into());
    let search = Search {
        engine: Some(Engine::Explicit),
        simulation: Some(Simulation { runs: args.runs.get(), length: args.length, seed }),
        goes_on: args.goes_on,
        rewrites_without: left_out(session, &args.rewriting),
        ..session.search(args.workers)
    };
    Ok(searched(session, &model, &search, &args.files))
}

fn searched(session: &mut Session, model: &Model, search: &Search, files: &Files) -> Conclusion {
    let finding = search::check(model, search, session.control);
    if files.report.is_some() {
        let graph = search::sketch(model, &finding, html::MAX_STATES, session.control);
        session.products.evidence = Evidence { graph, ..Evidence::of(model) };
    }
    finding.into()
}

pub fn graph(session: &mut Session, args: &Graph) -> Result<Conclusion> {
    let project = session.load(&args.spec, &args.constants, &args.formulas)?;
    let model = session.model(&project, &Purpose::Search)?;
    require_behaviour(&model, "draw")?;
    let search = Search {
        engine: Some(Engine::Explicit),
        length: args.length,
        printer: &|_| (),
        ..session.search(args.workers)
    };
    let drawn = search::draw(&model, args.max_states, &search, session.control)?;
    deliver_graph(session, drawn, args)
}

/// `drawn` is `None` for a graph that is too large.
pub fn deliver_graph(
    session: &mut Session,
    drawn: Option<(Picture, Finding)>,
    args: &Graph,
) -> Result<Conclusion> {
    let Some((picture, finding)) = drawn else {
        let message = format!(
            "the graph has more than {} states, which is too many to draw",
            args.max_states
        );
        let help = "make the constants smaller, draw the first steps with `--length`, or raise `--max-states`";
        return Err(Objection::TooLarge
            .because(Diagnostic::error(None, message).with_help(help))
            .into());
    };
    let dot = dot::graph(&picture);
    match &args.output {
        Some(path) => graph_bytes(path, &dot)
            .and_then(|bytes| session.inputs().write(path, &bytes))
            .map_err(refusal(Objection::Usage))?,
        None => session.products.document = Some(Document::new("dot", dot)),
    }
    Ok(finding.into())
}
