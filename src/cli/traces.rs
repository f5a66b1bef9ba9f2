//! `symcheck traces`: many behaviours, each in a file of its own.

use super::args::{Cover, EngineChoice, Traces};
use super::checks::left_out;
use super::outputs::unwritable;
use super::session::{Result, Session, refuse, require_behaviour};
use crate::control::Engine;
use crate::diagnostic::Diagnostic;
use crate::explicit::Order;
use crate::files::names_in;
use crate::model::{Model, Purpose, Scope};
use crate::project::{Addition, Section};
use crate::report::{Conclusion, itf};
use crate::search::{self, Search};
use crate::verdict::{Aim, Claim, Extent, Objection, Trace, Verdict, refusal};
use std::io::Read;
use std::path::{Path, PathBuf};

const USUAL_COUNT: usize = 100;

pub fn run(session: &mut Session, args: &Traces) -> Result<Conclusion> {
    let is_symbolic = args.engine == EngineChoice::Symbolic;
    refuse(&[("--engine symbolic", is_symbolic && args.reach.is_none())], "needs `--reach`")?;
    let asked = [(Section::Goal, &args.reach), (Section::View, &args.view)].into_iter();
    session.additions.extend(asked.filter_map(|(it, text)| Some(Addition::of(it, text.as_ref()?))));
    let project = session.load(&args.spec, &args.constants, &args.formulas)?;
    let model = session.model(&project, &Purpose::Search)?;
    require_behaviour(&model, "trace")?;
    let goal = model.reach.last().filter(|_| args.reach.is_some());
    refuse(
        &[("--reach", goal.is_some_and(|it| it.scope == Scope::Steps))],
        "takes a state predicate here",
    )?;
    refuse_model(&model.seeking(goal))?;
    earlier_files(session, &args.output).map_err(refusal(Objection::Usage))?;
    let aim = match (args.cover, goal) {
        (Some(Cover::Actions), _) => Aim::Actions,
        (Some(Cover::Transitions), _) => Aim::Transitions,
        (None, Some(_)) => Aim::Goal,
        (None, None) => Aim::Random,
    };
    let count = args.count.map_or(USUAL_COUNT, usize::from);
    let order = Order { aim, count, length: args.length, seed: args.seed, max_states: usize::MAX };
    let search = Search {
        engine: match args.engine {
            EngineChoice::Auto => None,
            EngineChoice::Symbolic => Some(Engine::Symbolic),
            EngineChoice::Explicit => Some(Engine::Explicit),
        },
        seed: args.seed,
        rewrites_without: left_out(session, &args.rewriting),
        ..session.search(1)
    };
    let finding =
        search::suite(&model, (goal, args.view.is_some()), order, &search, session.control);
    if let Verdict::Holds(Extent { claim: Claim::Suite(suite), .. }) = &finding.verdict {
        let files = write(session, &args.output, &suite.traces);
        session.products.traces = files.map_err(refusal(Objection::Usage))?;
    }
    Ok(finding.into())
}

fn refuse_model(model: &Model) -> Result<()> {
    if model.is_sequential() || model.reads_level() || model.reads_the_past() || model.defers() {
        let message = "traces of a spec that uses the registers of a search, or writes files, are not supported";
        return Err(Objection::Unsupported.because(Diagnostic::error(None, message)).into());
    }
    Ok(())
}

/// Those of an earlier run, which would be taken for this one's. No other file may have such a name.
fn earlier_files(
    session: &Session,
    folder: &Path,
) -> std::result::Result<Vec<PathBuf>, Diagnostic> {
    let is_numbered = |name: &&String| {
        let number = name.strip_prefix("trace-").and_then(|it| it.strip_suffix(".itf.json"));
        number.is_some_and(|number| number.parse::<u64>().is_ok())
    };
    let inputs = session.inputs();
    let own = |name: &String| {
        let (path, mut start) = (folder.join(name), String::new());
        inputs.spare(&path)?;
        let is_file = path.symlink_metadata().is_ok_and(|it| it.is_file());
        let read = || std::fs::File::open(&path)?.take(100).read_to_string(&mut start);
        match is_file.then(read).is_some_and(|read| read.is_ok()) && start.contains(itf::SUITE) {
            true => Ok(path),
            false => Err(unwritable(&path, "it exists, and `symcheck traces` has not written it")),
        }
    };
    names_in(folder).iter().filter(is_numbered).map(own).collect()
}

fn write(
    session: &Session,
    folder: &Path,
    traces: &[Trace],
) -> std::result::Result<Vec<PathBuf>, Diagnostic> {
    // Half of a suite would pass for a whole one.
    let _until_written = session.control.hold();
    std::fs::create_dir_all(folder).map_err(|error| unwritable(folder, error))?;
    for path in earlier_files(session, folder)? {
        std::fs::remove_file(&path).map_err(|error| unwritable(&path, error))?;
    }
    let (digits, mut paths) = (traces.len().to_string().len().max(4), Vec::new());
    for (number, text) in (1..).zip(itf::suite(traces, &session.reader.sources)) {
        paths.push(folder.join(format!("trace-{number:0digits$}.itf.json")));
        if let Err(error) = std::fs::write(&paths[number - 1], text) {
            paths.iter().for_each(|path| drop(std::fs::remove_file(path)));
            return Err(unwritable(&paths[number - 1], error));
        }
    }
    Ok(paths)
}
