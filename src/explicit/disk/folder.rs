//! Where a search keeps its files: a folder that the user has named, or the system's temporary one.
//!
//! In the first, the manifest is renamed into place once its files are on the disk, and the files of the
//! one before are removed only then. So a checkpoint is whole whenever the process ends. In the second,
//! files have no names, so the system removes them however it ends.

use super::checkpoint::{Manifest, Snapshot, Stamp};
use super::file::{Entry, Kind, Stored};
use super::identity::Identity;
use crate::control::Control;
use std::convert::Infallible;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, Once};
use std::time::Duration;

const LOCK: &str = "symcheck.lock";
const MANIFEST: &str = "symcheck.checkpoint";
/// One that is whole, but that another rank may not have.
const NEXT_MANIFEST: &str = "symcheck.checkpoint.next";
const PREFIX: &str = "symcheck-";

/// The bytes that are left free in the temporary folder, unless that is over a twentieth of its disk.
const MAX_SPARED: u64 = 2 << 30;

pub struct Folder {
    path: PathBuf,
    control: Control,
    named: Option<Named>,
    used: Arc<AtomicU64>,
    first_use: Once,
}

struct Named {
    /// It holds the prefix, which is how the files of a run that was killed are told from the user's.
    _lock: File,
    prefix: String,
    /// How many folders of the path this run has made.
    made: usize,
    /// Those that were there at the start, the later first.
    found: Vec<(&'static str, Manifest)>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// That of the search which is to have checkpoints, until it has begun.
    plan: Option<(Identity, Duration, Option<Snapshot>)>,
    /// The files that the manifests name.
    kept: Vec<Arc<Stored>>,
}

/// The right to write checkpoints, which only one search of a run has.
pub struct Keeper<'f> {
    folder: &'f Folder,
    identity: Identity,
    pub interval: Duration,
}

fn at(path: &Path, verb: &str) -> impl Fn(io::Error) -> io::Error + use<> {
    let lead = format!("cannot {verb} {}", path.display());
    move |error| io::Error::other(format!("{lead}: {error}"))
}

fn refusal<T>(path: &Path, why: &str) -> io::Result<T> {
    Err(io::Error::other(format!("{} {why}", path.display())))
}

fn is_prefix(text: &str) -> bool {
    let digits = text.strip_prefix(PREFIX).and_then(|rest| rest.strip_suffix('-'));
    digits.is_some_and(|digits| digits.len() == 16 && u64::from_str_radix(digits, 16).is_ok())
}

/// The folder itself if it has a checkpoint, or else the one in it whose checkpoint is the latest.
pub fn newest_checkpoint_in(folder: &Path) -> PathBuf {
    let inner = crate::files::names_in(folder).into_iter().map(|name| folder.join(name));
    let written = |path: &Path| path.join(MANIFEST).metadata().and_then(|it| it.modified()).ok();
    let newest = inner.filter_map(|path| Some((written(&path)?, path))).max();
    newest.filter(|_| written(folder).is_none()).map_or(folder.into(), |newest| newest.1)
}

impl Folder {
    /// Nothing is made until a file is needed. `/tmp` is often in memory, and `/var/tmp` is not.
    pub fn temporary(control: &Control) -> Folder {
        let lasting = Path::new("/var/tmp");
        let is_left_to_us = std::env::var_os("TMPDIR").is_none() && lasting.is_dir();
        Folder::new(
            if is_left_to_us { lasting.into() } else { std::env::temp_dir() },
            None,
            control,
        )
    }

    fn new(path: PathBuf, named: Option<Named>, control: &Control) -> Folder {
        let (control, used) = (control.clone(), Arc::default());
        Folder { path, control, named, used, first_use: Once::new() }
    }

    /// Takes the folder for this run alone, and reads its manifests.
    pub fn open(path: &Path, control: &Control) -> io::Result<Folder> {
        let (made, lock_path) =
            (path.ancestors().take_while(|it| !it.exists()).count(), path.join(LOCK));
        // A run that ends may remove the folder above, between its making and that of this one.
        fs::create_dir_all(path)
            .or_else(|_| fs::create_dir_all(path))
            .map_err(at(path, "make the folder"))?;
        let foreign = || refusal(&lock_path, "is not symcheck's own");
        if lock_path.is_symlink() {
            return foreign();
        }
        let lock =
            File::options().read(true).write(true).create(true).truncate(false).open(&lock_path);
        let mut lock = lock.map_err(at(&lock_path, "write"))?;
        let in_use = || refusal(path, "is in use by another run of symcheck");
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => return in_use(),
            locked => locked.map_err(|error| at(&lock_path, "lock")(error.into()))?,
        }
        // A run that ends removes the file that it has locked.
        let own = same_file::Handle::from_file(lock.try_clone()?)?;
        if same_file::Handle::from_path(&lock_path).ok() != Some(own) {
            return in_use();
        }
        let mut noted = String::new();
        if (&lock).take(64).read_to_string(&mut noted).is_err()
            || !noted.is_empty() && !is_prefix(&noted)
        {
            return foreign();
        }
        let mut found = Vec::new();
        for name in [NEXT_MANIFEST, MANIFEST] {
            let file = path.join(name);
            match fs::read(&file).map(|bytes| Manifest::from_bytes(&bytes)) {
                Ok(Ok(manifest)) => found.push((name, manifest)),
                Ok(Err(why)) => return refusal(&file, &why),
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(error) => return Err(at(&file, "read")(error)),
            }
        }
        let mut prefix = noted;
        if prefix.is_empty() {
            let stored =
                found.first().map(|found| found.1.prefix.clone()).filter(|it| is_prefix(it));
            prefix = stored.unwrap_or(format!("{PREFIX}{:016x}-", getrandom::u64()?));
            lock.write_all(prefix.as_bytes()).map_err(at(&lock_path, "write"))?;
        }
        let named = Named { _lock: lock, prefix, made, found, state: Mutex::default() };
        Ok(Folder::new(path.into(), Some(named), control))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_named(&self) -> bool {
        self.named.is_some()
    }

    /// Those of its checkpoints, the later first. Each is with whether all ranks have had it.
    pub fn stamps(&self) -> Vec<(Stamp, bool)> {
        let found = self.named.iter().flat_map(|named| &named.found);
        found.map(|(name, manifest)| (manifest.checkpoint.stamp, *name == MANIFEST)).collect()
    }

    /// Refuses checkpoints that are of another search.
    pub fn compare(&self, identity: &Identity) -> io::Result<()> {
        let mut found = self.named.iter().flat_map(|named| &named.found);
        found.find_map(|found| found.1.identity.difference(identity)).map_or(Ok(()), |inputs| {
            refusal(
                &self.path,
                &format!("has the checkpoint of another check; it differs in {inputs}"),
            )
        })
    }

    /// Has the next search write checkpoints if it has an identity, and go on from the one with this stamp. All other files
    /// of earlier runs are removed, but only once that one is known to be whole.
    pub fn prepare(
        &self,
        identity: Option<Identity>,
        interval: Duration,
        from: Option<Stamp>,
    ) -> io::Result<()> {
        let Some(named) = &self.named else { return Ok(()) };
        let chosen = named.found.iter().find(|found| Some(found.1.checkpoint.stamp) == from);
        let open = |entry: &Entry| {
            let path = self.path.join(&entry.name);
            if !entry.name.starts_with(&named.prefix) || path.parent() != Some(&self.path) {
                return refusal(
                    &self.path.join(LOCK),
                    "does not belong to the checkpoint beside it",
                );
            }
            self.use_files();
            let file = File::open(&path).map_err(at(&path, "read"))?;
            let stored = self.stored(file, path, entry.name.clone(), false);
            let stored = stored.sealed(entry.bytes, entry.crc32, entry.first);
            stored.verify().map(|()| stored)
        };
        let snapshot = chosen.map(|found| found.1.checkpoint.try_map(open)).transpose()?;
        let next = self.path.join(NEXT_MANIFEST);
        match chosen {
            Some((NEXT_MANIFEST, _)) => self.rename(&next, MANIFEST)?,
            _ if next.exists() => fs::remove_file(&next).map_err(at(&next, "remove"))?,
            _ => {}
        }
        let kept: Vec<_> = snapshot.iter().flat_map(Snapshot::files).cloned().collect();
        let names: foldhash::HashSet<_> = kept.iter().map(|file| &file.entry.name).collect();
        for name in crate::files::names_in(&self.path) {
            if name.starts_with(&named.prefix) && !names.contains(&name) {
                let path = self.path.join(name);
                fs::remove_file(&path).map_err(at(&path, "remove"))?;
            }
        }
        kept.iter().for_each(|file| file.is_scratch.store(true, Relaxed));
        *named.state() =
            State { plan: identity.map(|identity| (identity, interval, snapshot)), kept };
        Ok(())
    }

    /// For the first search that asks, with the checkpoint that it is to go on from.
    pub fn claim(&self) -> Option<(Keeper<'_>, Option<Snapshot>)> {
        let (identity, interval, snapshot) = self.named.as_ref()?.state().plan.take()?;
        Some((Keeper { folder: self, identity, interval }, snapshot))
    }

    /// Removes the checkpoint, once the check has its answer.
    pub fn discard(&self) {
        if let Some(named) = &self.named
            && fs::remove_file(self.path.join(MANIFEST)).is_ok()
        {
            *named.state() = State::default();
        }
    }

    /// In bytes.
    pub fn used(&self) -> u64 {
        self.used.load(Relaxed)
    }

    fn use_files(&self) {
        self.first_use.call_once(|| {
            // Each file stays open.
            #[cfg(unix)]
            let _ = rlimit::increase_nofile_limit(u64::MAX);
            if self.named.is_none() {
                self.control.note(format!(
                    "the search has outgrown memory, and goes on in temporary files in {}; \
                     `--state-dir` gives it a folder of its own, and checkpoints",
                    self.path.display()
                ));
            }
        });
    }

    fn stored(&self, file: File, path: PathBuf, name: String, is_scratch: bool) -> Stored {
        let entry = Entry { name, ..Entry::default() };
        Stored { entry, file, path, is_scratch: is_scratch.into(), used: self.used.clone() }
    }

    /// For so many bytes. A disk that the user has not given us is never filled.
    pub fn create(&self, kind: Kind, bytes: u64) -> io::Result<Stored> {
        let is_tight = |disk: fs4::FsStats| {
            disk.available_space().saturating_sub(bytes) < MAX_SPARED.min(disk.total_space() / 20)
        };
        if self.named.is_none() && fs4::statvfs(&self.path).is_ok_and(is_tight) {
            return refusal(
                &self.path,
                "has no more room for the search; `--state-dir` names another folder",
            );
        }
        self.create_with(kind.extension())
    }

    fn create_with(&self, extension: &str) -> io::Result<Stored> {
        self.use_files();
        let Some(Named { prefix, .. }) = &self.named else {
            let file = tempfile::tempfile_in(&self.path).map_err(at(&self.path, "write in"))?;
            return Ok(self.stored(file, self.path.clone(), String::new(), false));
        };
        let name = format!("{prefix}{:016x}.{extension}", getrandom::u64()?);
        let path = self.path.join(&name);
        let file = File::create_new(&path).map_err(at(&path, "write"))?;
        Ok(self.stored(file, path, name, true))
    }

    /// A file with these bytes, about the states from `first` on.
    pub fn store(&self, kind: Kind, first: u64, bytes: &[u8]) -> io::Result<Arc<Stored>> {
        let file = self.create(kind, bytes.len() as u64)?;
        file.write_at(0, bytes)?;
        Ok(file.sealed(bytes.len() as u64, crc32fast::hash(bytes), first))
    }

    fn rename(&self, from: &Path, name: &str) -> io::Result<()> {
        let path = self.path.join(name);
        self.sync_names();
        fs::rename(from, &path).map_err(at(&path, "write"))?;
        self.sync_names();
        Ok(())
    }

    /// Not every system can.
    fn sync_names(&self) {
        let _ = File::open(&self.path).and_then(|folder| folder.sync_all());
    }
}

impl Named {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("keeping a list of files does not panic")
    }
}

impl Keeper<'_> {
    /// Makes it the folder's checkpoint. The one before is kept until `agree` has seen to it that all
    /// ranks have this one.
    pub fn commit(
        &self,
        snapshot: &Snapshot,
        agree: impl FnOnce() -> io::Result<()>,
    ) -> io::Result<()> {
        let folder = self.folder;
        let named = folder.named.as_ref().expect("only a named folder is claimed");
        let Ok(checkpoint) = snapshot.try_map(|file| Ok::<_, Infallible>(file.entry.clone()));
        let manifest =
            Manifest { prefix: named.prefix.clone(), identity: self.identity.clone(), checkpoint };
        let draft = folder.create_with("draft")?;
        draft.write_at(0, &manifest.to_bytes())?;
        for file in snapshot.files().map(|file| &**file).chain([&draft]) {
            file.file.sync_all().map_err(file.failed("write"))?;
        }
        let earlier = named.state().kept.len();
        named.state().kept.extend(snapshot.files().cloned());
        folder.rename(&draft.path, NEXT_MANIFEST)?;
        agree()?;
        folder.rename(&folder.path.join(NEXT_MANIFEST), MANIFEST)?;
        named.state().kept.drain(..earlier);
        Ok(())
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        let Some(named) = &self.named else { return };
        let State { plan, kept } = std::mem::take(&mut *named.state());
        kept.iter().for_each(|file| file.is_scratch.store(false, Relaxed));
        drop((plan, kept));
        let names = crate::files::names_in(&self.path);
        if !names.iter().any(|name| name.starts_with(&named.prefix)) {
            let _ = fs::remove_file(self.path.join(LOCK));
        }
        // This fails at the first that is not empty.
        let _ = self.path.ancestors().take(named.made).try_for_each(fs::remove_dir);
    }
}
