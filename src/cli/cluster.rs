//! `--cluster`: the ranks find each other, and rank 0 tells the others what to check.

use super::args::{Check, Cluster, Question};
use super::session::{Result, Session, refuse, usage};
use super::storage::broken;
use crate::diagnostic::Diagnostic;
use crate::explicit::{Key, MAX_RANKS, Peers, decode, encode};
use crate::files::Files;
use crate::model::Model;
use crate::source::Span;
use crate::verdict::{Halt, Objection};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use std::io::ErrorKind;
use std::net::{SocketAddr, ToSocketAddrs};
use std::path::{Path, PathBuf};

const MAX_KEY_BYTES: u64 = 1 << 20;

/// What rank 0 sends.
#[derive(Serialize, Deserialize)]
struct Brief {
    question: Question,
    folders: Vec<PathBuf>,
    /// Its working folder, and the files that it has read.
    base: PathBuf,
    files: Vec<(PathBuf, ByteBuf)>,
}

pub fn join(session: &mut Session, args: &Cluster) -> Result<Option<Peers>> {
    let (Some(hosts), Some(rank), Some(key_file)) = (&args.hosts, args.rank, &args.key_file) else {
        return Ok(None);
    };
    // These two are no files of the spec, and are not sent with those.
    let files = Files::default();
    let key = files.read(key_file, MAX_KEY_BYTES).map_err(|error| unreadable(key_file, error))?;
    let key = Key::new(&key)
        .map_err(|why| usage(format!("{} is too short: {why}", key_file.display())))?;
    let addresses = addresses(session, &files, hosts)?;
    if rank >= addresses.len() {
        return Err(usage(format!("{} names no rank {rank}: they count from 0", hosts.display())));
    }
    let peers =
        Peers::connect(addresses, rank, key, session.control).map_err(|error| match error.kind() {
            ErrorKind::TimedOut => broken(error, session),
            _ => usage(error),
        });
    peers.map(Some)
}

fn unreadable(path: &Path, error: std::io::Error) -> Halt {
    usage(format!("cannot read {}: {error}", path.display()))
}

/// One for each line. Empty lines, and what follows a `#`, are passed over.
fn addresses(session: &mut Session, files: &Files, path: &Path) -> Result<Vec<SocketAddr>> {
    let mut sources = session.reader.sources.clone();
    let file = sources.read(files, path).map_err(|error| unreadable(path, error))?;
    let (text, mut addresses) = (&sources.get(file).text, Vec::new());
    for line in text.trim_start_matches('\u{feff}').lines() {
        let word = line.split('#').next().unwrap_or_default().trim();
        let why = match word.to_socket_addrs().map(|mut all| all.next()) {
            _ if word.is_empty() => continue,
            _ if addresses.len() == MAX_RANKS => format!("a cluster has at most {MAX_RANKS} ranks"),
            Ok(Some(address)) if addresses.contains(&address) => {
                "another rank has this address".into()
            }
            Ok(Some(address)) if address.port() > 0 && !address.ip().is_unspecified() => {
                addresses.push(address);
                continue;
            }
            Ok(_) => "this is no address that another rank could call".into(),
            Err(error) => format!("expected an `address:port` here: {error}"),
        };
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        let error = Diagnostic::error(Span::new(file, start..start + word.len()), why);
        session.reader.sources = sources;
        return Err(Objection::Usage.because(error).into());
    }
    Ok(addresses)
}

pub fn refuse_options(Check { question, depth_first, goes_on, cluster, .. }: &Check) -> Result<()> {
    if cluster.rank == Some(0) && question.spec.as_os_str().is_empty() {
        return Err(usage("rank 0 needs a spec"));
    }
    refuse(
        &[("--depth-first", *depth_first), ("--continue", *goes_on)],
        "does not go with `--cluster`",
    )
}

pub fn refuse_model(model: &Model) -> Result<()> {
    let (what, help) = match () {
        _ if model.liveness.is_checked() => {
            ("liveness", "give it a configuration without the temporal properties")
        }
        _ if model.is_sequential() => {
            ("a spec that uses registers, writes files or runs programs", "leave out `--cluster`")
        }
        _ if !model.reach.is_empty() => ("that a state can be reached", "leave out `--cluster`"),
        _ => return Ok(()),
    };
    let error = Diagnostic::error(None, format!("a cluster cannot check {what}"));
    Err(Objection::Unsupported.because(error.with_help(help)).into())
}

/// The version goes first, as another may write the rest in another way.
fn gather(session: &Session, peers: &Peers, bytes: Vec<u8>) -> Result<ByteBuf> {
    let own = (env!("CARGO_PKG_VERSION").to_string(), ByteBuf::from(bytes));
    let mut all = peers.gather(&own).map_err(|error| broken(error, session))?;
    match all.iter().position(|other| other.0 != own.0) {
        Some(rank) => {
            Err(usage(format!("rank {rank} runs symcheck {}, and this is {}", all[rank].0, own.0)))
        }
        None => Ok(all.swap_remove(0).1),
    }
}

/// For rank 0, once it has read all that it is going to, or has failed to.
pub fn send(session: &Session, peers: &Peers, question: &Question) -> Result<()> {
    let files =
        session.reader.files.all().into_iter().map(|(path, bytes)| (path, bytes.to_vec().into()));
    let brief = Brief {
        question: question.clone(),
        folders: session.folders.clone(),
        base: std::env::current_dir().map_err(usage)?,
        files: files.collect(),
    };
    let bytes =
        postcard::to_stdvec(&brief).map_err(|_| usage("a cluster needs paths that are UTF-8"))?;
    gather(session, peers, bytes).map(drop)
}

/// For the other ranks, which read no file of their own from now on.
pub fn receive(session: &mut Session, peers: &Peers) -> Result<Question> {
    let bytes = gather(session, peers, encode(&()))?;
    let Brief { question, folders, base, files } =
        decode(&bytes).map_err(|error| broken(error, session))?;
    let files = files.into_iter().fold(Files::elsewhere(base), |files, (path, bytes)| {
        files.with_buffer(&path, bytes.into_vec())
    });
    (session.reader.files, session.folders) = (files.into(), folders);
    Ok(question)
}
