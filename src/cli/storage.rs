//! The folder and the cluster of an explicit search: from their options to what the search is given.

use super::args::Disk;
use super::session::{Result, Session, usage};
use crate::diagnostic::Diagnostic;
use crate::explicit::{Folder, Identity, Peers, Stamp, newest_checkpoint_in};
use crate::model::Model;
use crate::project::EXTRA;
use crate::search::{self, Search};
use crate::verdict::{Finding, Halt, Objection, Verdict};
use std::path::{Path, PathBuf};
use std::time::Duration;

const INTERVAL: Duration = Duration::from_secs(600);

/// For a failure that the same command may not meet again.
pub fn broken(error: std::io::Error, session: &Session) -> Halt {
    Verdict::gave_up(error.to_string(), session.control).into()
}

impl Disk {
    /// The folder, and whether to go on from its checkpoint. TLC gives each run one of its own.
    pub fn folder(&self) -> Option<(PathBuf, bool)> {
        let own = |parent: &PathBuf| {
            let time = jiff::Timestamp::now().strftime("%y-%m-%d-%H-%M-%S");
            (parent.join(format!("{time}-{}", std::process::id())), false)
        };
        let recovered = self.recover.as_deref().map(|path| (newest_checkpoint_in(path), true));
        self.state_dir
            .clone()
            .map(|path| (path, self.resume))
            .or(recovered)
            .or(self.metadir.as_ref().map(own))
    }

    fn interval(&self) -> Duration {
        let minutes = self.checkpoint_minutes.map(|minutes| match minutes {
            0 => Duration::MAX,
            minutes => Duration::from_secs(60 * u64::from(minutes)),
        });
        self.checkpoint.or(minutes).unwrap_or(INTERVAL)
    }
}

/// Checks a model with the folder that the options give it. A checkpoint is removed once there is an
/// answer. `inputs` are [`Search::inputs`], if they have been read.
pub fn check(
    session: &Session,
    (model, search): (&Model, &Search),
    (disk, peers): (&Disk, Option<&Peers>),
    inputs: Option<Option<Vec<String>>>,
) -> Result<Finding> {
    let identity = || {
        let inputs = inputs.unwrap_or_else(|| search.inputs(model, session.control));
        Some(identity(session, model, search, peers, inputs?))
    };
    let folder = folder(session, disk, peers, identity)?;
    let hunts = search.hunts && !folder.as_ref().is_some_and(Folder::is_named);
    let search = Search { folder: folder.as_ref(), peers, hunts, ..*search };
    let finding = search::check(model, &search, session.control);
    if !finding.others.iter().chain([&finding.verdict]).any(|it| matches!(it, Verdict::Unknown(_)))
    {
        folder.iter().for_each(Folder::discard);
    }
    Ok(finding)
}

/// There is no identity if not all that the spec reads is known beforehand.
fn folder(
    session: &Session,
    disk: &Disk,
    peers: Option<&Peers>,
    identity: impl FnOnce() -> Option<Identity>,
) -> Result<Option<Folder>> {
    let control = session.control;
    let spare = || (!session.common.limits_memory()).then(|| Folder::temporary(control));
    let (named, is_shared) = (disk.folder(), peers.is_some());
    if named.is_none() && !is_shared {
        return Ok(spare());
    }
    let identity = identity();
    let opened = named.as_ref().map(|(path, resumes)| {
        let own = peers.map_or(path.clone(), |peers| path.join(format!("rank-{}", peers.rank)));
        let folder = Folder::open(&own, control).map_err(usage)?;
        if !resumes && !folder.stamps().is_empty() {
            return Err(unasked(&own));
        }
        folder.compare(&identity.clone().unwrap_or_default()).map_err(usage).map(|()| folder)
    });
    let folder = opened.transpose()?;
    let own = (identity.clone(), folder.as_ref().map(Folder::stamps));
    let all = match peers {
        Some(peers) => peers.gather(&own).map_err(|error| broken(error, session))?,
        None => vec![own],
    };
    let from = agreed(&all, is_shared).map_err(usage)?;
    let Some(folder) = folder else { return Ok(spare()) };
    match (&identity, from) {
        (None, _) => control.note(
            "the spec reads files whose names depend on the state, so it has no checkpoints".into(),
        ),
        (_, None) if named.is_some_and(|named| named.1) => control.note(format!(
            "{} has no checkpoint, so the search begins anew",
            folder.path().display()
        )),
        _ => {}
    }
    folder.prepare(identity, disk.interval(), from).map_err(usage)?;
    Ok(Some(folder))
}

fn unasked(path: &Path) -> Halt {
    let error = Diagnostic::error(None, format!("{} has a checkpoint", path.display()));
    let help = "`--resume` goes on from it; to begin anew, remove its `symcheck.checkpoint`, or name another folder";
    Objection::Usage.because(error.with_help(help)).into()
}

/// What a rank has: `None` for an identity that cannot be told, and for no folder.
type Holdings = (Option<Identity>, Option<Vec<(Stamp, bool)>>);

/// The latest checkpoint that all ranks have, if they can search together.
fn agreed(all: &[Holdings], is_shared: bool) -> std::result::Result<Option<Stamp>, String> {
    for (rank, (identity, stamps)) in all.iter().enumerate().filter(|_| is_shared) {
        let Some((identity, first)) = identity.as_ref().zip(all[0].0.as_ref()) else {
            return Err(
                "a cluster cannot check a spec that reads files whose names depend on the state"
                    .into(),
            );
        };
        if let Some(inputs) = identity.difference(first) {
            return Err(format!("rank {rank} differs from rank 0 in {inputs}"));
        }
        if stamps.is_some() != all[0].1.is_some() {
            return Err(format!("of rank 0 and rank {rank}, only one has a `--state-dir`"));
        }
    }
    let lacking =
        |stamp: Stamp| all.iter().position(|own| own.1.iter().flatten().all(|it| it.0 != stamp));
    let stamps = || all.iter().flat_map(|own| own.1.iter().flatten());
    let common = stamps().map(|it| it.0).find(|&stamp| lacking(stamp).is_none());
    match (common, stamps().find(|it| it.1).and_then(|it| lacking(it.0))) {
        (None, Some(rank)) => {
            Err(format!("rank {rank} does not have the checkpoint that another has"))
        }
        _ => Ok(common),
    }
}

fn identity(
    session: &Session,
    model: &Model,
    search: &Search,
    peers: Option<&Peers>,
    inputs: Vec<String>,
) -> Identity {
    let mut identity = Identity::default();
    for source in
        session.reader.sources.all().filter(|source| !source.built_in && source.name != EXTRA)
    {
        let name = Path::new(&source.name).file_name().map(|name| name.to_string_lossy());
        identity.add(&name.unwrap_or_default(), &source.text);
    }
    for value in inputs {
        identity.add("what the spec reads from files and the environment", &value);
    }
    let number = |number: Option<usize>| number.map(|number| number.to_string());
    let flag = |is_set: bool| is_set.then(String::new);
    // An option that is not given adds nothing, so a new one leaves old checkpoints as they are.
    let options = [
        ("--length", number(search.length)),
        ("--no-deadlock", flag(!model.check_deadlock)),
        ("--sound-reductions", flag(!search.trusts_reductions)),
        ("--symmetry", flag(search.finds_symmetry)),
        ("--interpret", flag(!search.compiles)),
        (
            "--no-rewrite",
            search
                .rewrites_without
                .map_or(flag(true), |rules| (!rules.is_empty()).then(|| rules.join(","))),
        ),
        ("-seed", (search.seed != 0).then(|| search.seed.to_string())),
        ("the number of ranks", number(peers.map(Peers::ranks))),
    ];
    for (name, value) in options {
        value.iter().for_each(|value| identity.add(name, value));
    }
    identity
}
