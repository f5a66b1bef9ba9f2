//! The commands that search a TLA+ model: from their options to a call in `search/`.

use super::args::{Check, Disk, EngineChoice, Graph, Presentation, Question, Rewriting, Simulate};
use super::outputs::{graph_bytes, unwritable};
use super::session::{Result, Session, refuse, require_behaviour};
use super::{cluster, storage};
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
    if args.cluster.hosts.is_some() {
        cluster::refuse_options(args)?;
    }
    let peers = cluster::join(session, &args.cluster)?;
    let is_follower = peers.as_ref().is_some_and(|peers| peers.rank > 0);
    let question = &match &peers {
        Some(peers) if is_follower => cluster::receive(session, peers)?,
        _ => args.question.clone(),
    };
    let project = session.load(&question.spec, &question.constants, &question.formulas);
    let model = project.and_then(|project| session.model(&project, &Purpose::Search));
    let mut inputs = None;
    if let Some(peers) = peers.as_ref().filter(|_| !is_follower) {
        // This reads the spec's data files.
        inputs = model.as_ref().ok().map(|model| session.search(1).inputs(model, session.control));
        cluster::send(session, peers, question)?;
    }
    let model = if question.coverage { model?.surveyed() } else { model? };
    peers.iter().try_for_each(|_| cluster::refuse_model(&model))?;
    if args.depth.is_some() || args.seed.is_some() {
        let warning =
            Diagnostic::warning(None, "a depth or a seed has no effect without `-simulate`");
        session.reader.warnings.push(warning.with_help("`--length N` bounds a search"));
    }
    let (dump, engine) = (transcript(session, args.dump_smt.as_deref())?, engine(args, question)?);
    // A warning that can fail the check must not depend on which engine answers.
    let is_thorough = question.coverage || session.common.deny.is_some();
    let search = Search {
        engine,
        length: question.length,
        is_depth_first: args.depth_first,
        hunts: engine.is_none() && !(args.shortest || args.goes_on || dump.is_some()),
        max_len: args.max_len,
        goes_on: args.goes_on,
        optimisations: Optimisations::without(&args.without),
        acts: !is_follower,
        compiles: !question.interpret,
        trusts_reductions: !question.sound_reductions,
        finds_symmetry: question.symmetry.is_some(),
        rewrites_without: left_out(session, &question.rewriting),
        coverage: Some(if is_thorough { Diligence::Thorough } else { Diligence::Quick }),
        profiles: args.inquiry.profile,
        dump: dump.as_ref(),
        ..session.search(args.workers)
    };
    // TLC's `-metadir` leaves the choice of the engine as it is.
    let is_explicit =
        engine.map_or(question.length.is_none() && dump.is_none(), |it| it == Engine::Explicit);
    let disk = if is_explicit { &args.disk } else { &Disk::default() };
    let finding = storage::check(session, (&model, &search), (disk, peers.as_ref()), inputs)?;
    Ok(concluded(session, &model, finding, &args.presentation))
}

fn engine(args: &Check, question: &Question) -> Result<Option<Engine>> {
    let for_explicit = [
        ("--depth-first", args.depth_first),
        ("--state-dir", args.disk.state_dir.is_some()),
        ("-recover", args.disk.recover.is_some()),
        ("--cluster", args.cluster.hosts.is_some()),
        ("--symmetry", question.symmetry.is_some()),
    ];
    match (question.engine, for_explicit.iter().find(|option| option.1)) {
        (EngineChoice::Symbolic, _) => {
            refuse(&for_explicit, "is for the explicit engine").map(|()| Some(Engine::Symbolic))
        }
        (EngineChoice::Auto, None | Some(("--symmetry", _))) => Ok(None),
        _ => Ok(Some(Engine::Explicit)),
    }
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
    let model = if args.coverage { model.surveyed() } else { model };
    // A seed that is short to type, and exact in any reader of JSON.
    let seed = args.seed.unwrap_or_else(|| fastrand::u32(..).into());
    let search = Search {
        engine: Some(Engine::Explicit),
        simulation: Some(Simulation { runs: args.runs.get(), length: args.length, seed }),
        goes_on: args.goes_on,
        profiles: args.inquiry.profile,
        rewrites_without: left_out(session, &args.rewriting),
        ..session.search(args.workers)
    };
    let finding = search::check(&model, &search, session.control);
    Ok(concluded(session, &model, finding, &args.presentation))
}

fn concluded(
    session: &mut Session,
    model: &Model,
    finding: Finding,
    shown: &Presentation,
) -> Conclusion {
    if shown.report.is_some() {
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
