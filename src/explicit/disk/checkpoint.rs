//! A search between two rounds, and the manifest that stands for it on disk.

use super::file::{Entry, Stored};
use super::identity::Identity;
use crate::explicit::system::Tally;
use serde::{Deserialize, Serialize};
use std::ops::Range;
use std::sync::Arc;

const MAGIC: &str = "symcheck checkpoint ";
const VERSION: &str = "1";

/// Drawn at random for each checkpoint, and the same on all ranks of a cluster.
pub type Stamp = u64;

/// The states of one depth, which is that of the initial states if it is 1.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Level {
    pub depth: usize,
    pub states: Range<u64>,
    /// The first that is not expanded.
    pub next: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Checkpoint<File> {
    pub stamp: Stamp,
    pub level: Level,
    /// The distinct and the generated states, so far and among the initial ones.
    pub counts: [u64; 2],
    pub initial: [u64; 2],
    pub tally: Tally,
    pub fingerprints: Vec<File>,
    pub queue: Vec<File>,
    pub origins: Vec<File>,
}

pub type Snapshot = Checkpoint<Arc<Stored>>;

#[derive(Serialize, Deserialize)]
pub(super) struct Manifest {
    /// What the names of the folder's files begin with.
    pub prefix: String,
    pub identity: Identity,
    pub checkpoint: Checkpoint<Entry>,
}

impl<File> Checkpoint<File> {
    pub(super) fn files(&self) -> impl Iterator<Item = &File> {
        self.fingerprints.iter().chain(&self.queue).chain(&self.origins)
    }

    pub(super) fn try_map<Other, Error>(
        &self,
        change: impl Fn(&File) -> Result<Other, Error>,
    ) -> Result<Checkpoint<Other>, Error> {
        let all = |files: &[File]| files.iter().map(&change).collect::<Result<_, _>>();
        Ok(Checkpoint {
            stamp: self.stamp,
            level: self.level.clone(),
            counts: self.counts,
            initial: self.initial,
            tally: self.tally.clone(),
            fingerprints: all(&self.fingerprints)?,
            queue: all(&self.queue)?,
            origins: all(&self.origins)?,
        })
    }
}

impl Manifest {
    pub fn to_bytes(&self) -> Vec<u8> {
        let json = serde_json::to_string(self).expect("a manifest has strings for keys");
        format!("{MAGIC}{VERSION} {:08x}\n{json}\n", crc32fast::hash(json.as_bytes())).into()
    }

    /// `Err` goes on from the file's name.
    pub fn from_bytes(bytes: &[u8]) -> Result<Manifest, String> {
        let (text, damaged) = (String::from_utf8_lossy(bytes), || "is damaged".to_string());
        let (head, json) = text.split_once('\n').ok_or_else(damaged)?;
        let head = head.strip_prefix(MAGIC).and_then(|head| head.trim_end().split_once(' '));
        match head.ok_or_else(damaged)? {
            (VERSION, crc32)
                if crc32 == format!("{:08x}", crc32fast::hash(json.trim_end().as_bytes())) =>
            {
                serde_json::from_str(json).map_err(|_| damaged())
            }
            (version, _) if version != VERSION && version.parse::<u32>().is_ok() => {
                Err(format!("is in format {version}, which needs a later symcheck"))
            }
            _ => Err(damaged()),
        }
    }
}
