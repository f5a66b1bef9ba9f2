//! One file of a search, which is removed once nothing needs it.

use positioned_io::{Cursor, ReadAt, WriteAt};
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

#[derive(Clone, Copy)]
pub enum Kind {
    Fingerprints,
    Queue,
    Origins,
}

impl Kind {
    pub(super) fn extension(self) -> &'static str {
        match self {
            Kind::Fingerprints => "seen",
            Kind::Queue => "queue",
            Kind::Origins => "origins",
        }
    }
}

/// What a checkpoint says of a file.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Entry {
    pub name: String,
    pub bytes: u64,
    pub crc32: u32,
    /// The number of the first state that it is about.
    pub first: u64,
}

pub struct Stored {
    pub entry: Entry,
    pub(super) file: File,
    /// That of its folder, if it has no name.
    pub(super) path: PathBuf,
    /// Whether its name is to be removed with it.
    pub(super) is_scratch: AtomicBool,
    /// The bytes of all files of its folder.
    pub(super) used: Arc<AtomicU64>,
}

impl Stored {
    /// Names the file in an error.
    pub(super) fn failed(&self, verb: &str) -> impl Fn(io::Error) -> io::Error {
        move |error| io::Error::other(format!("cannot {verb} {}: {error}", self.path.display()))
    }

    /// Workers may write different parts at once.
    pub fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        let written = self.file.try_clone().and_then(|mut file| file.write_all_at(offset, bytes));
        written.map_err(self.failed("write"))
    }

    /// Ends the writing.
    pub fn sealed(mut self, bytes: u64, crc32: u32, first: u64) -> Arc<Stored> {
        (self.entry.bytes, self.entry.crc32, self.entry.first) = (bytes, crc32, first);
        self.used.fetch_add(bytes, Relaxed);
        self.into()
    }

    pub fn read_at(&self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        self.file.read_exact_at(offset, bytes).map_err(self.failed("read"))
    }

    pub fn read(&self) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; self.entry.bytes as usize];
        self.read_at(0, &mut bytes)?;
        self.confirm(crc32fast::hash(&bytes)).map(|()| bytes)
    }

    pub fn reader(&self, offset: u64) -> impl Read {
        BufReader::with_capacity(1 << 16, Cursor::new_pos(&self.file, offset))
    }

    /// Reads it through.
    pub(super) fn verify(&self) -> io::Result<()> {
        let (mut hasher, mut buffer) = (crc32fast::Hasher::new(), vec![0; 1 << 20]);
        let mut reader = Cursor::new(&self.file);
        while let count @ 1.. = reader.read(&mut buffer).map_err(self.failed("read"))? {
            hasher.update(&buffer[..count]);
        }
        match reader.position() == self.entry.bytes {
            true => self.confirm(hasher.finalize()),
            false => Err(self.damaged()),
        }
    }

    fn confirm(&self, crc32: u32) -> io::Result<()> {
        if crc32 == self.entry.crc32 { Ok(()) } else { Err(self.damaged()) }
    }

    fn damaged(&self) -> io::Error {
        io::Error::other(format!("{} is damaged", self.path.display()))
    }
}

impl Drop for Stored {
    fn drop(&mut self) {
        self.used.fetch_sub(self.entry.bytes, Relaxed);
        if *self.is_scratch.get_mut() {
            // The next run in this folder removes what is left.
            let _ = std::fs::remove_file(&self.path);
        }
    }
}
