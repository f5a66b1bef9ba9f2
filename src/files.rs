//! The files that a run reads. Each is read once, so saving it meanwhile changes nothing, and an
//! editor's unsaved text can stand in for it.

use foldhash::HashMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

type Contents = HashMap<PathBuf, Arc<Vec<u8>>>;

/// What a spec may do only if the user allows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "engines", derive(clap::ValueEnum))]
pub enum Permission {
    /// Write files
    Write,
    /// Run programs
    Exec,
}

#[derive(Default)]
pub struct Files {
    pub permissions: Vec<Permission>,
    /// By absolute path.
    contents: Mutex<Contents>,
}

fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.into())
}

impl Files {
    pub fn allowing(permissions: &[Permission]) -> Files {
        Files { permissions: permissions.into(), ..Files::default() }
    }

    /// Takes this for the file's content, whatever the disk has.
    pub fn with_buffer(self, path: &Path, content: impl Into<Vec<u8>>) -> Files {
        self.contents().insert(absolute(path), Arc::new(content.into()));
        self
    }

    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.contents.lock().expect("keeping a file's content does not panic")
    }

    pub fn exists(&self, path: &Path) -> bool {
        self.contents().contains_key(&absolute(path)) || path.is_file()
    }

    /// Fails on a file of over `most` bytes.
    pub fn read(&self, path: &Path, most: u64) -> io::Result<Arc<Vec<u8>>> {
        let key = absolute(path);
        if let Some(content) = self.contents().get(&key) {
            return Ok(content.clone());
        }
        // A pipe or a device has no length to ask for.
        let mut bytes = Vec::new();
        std::fs::File::open(path)?.take(most.saturating_add(1)).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > most {
            let limit = most >> 20;
            return Err(io::Error::other(format!("it is larger than the limit of {limit} MiB")));
        }
        Ok(self.contents().entry(key).or_insert(bytes.into()).clone())
    }

    /// Has the file read anew, for a spec that may have changed it.
    pub fn forget(&self, path: &Path) {
        self.contents().remove(&absolute(path));
    }

    /// Those that have been read so far.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.contents().keys().cloned().collect()
    }
}

/// The names in a folder, in order. One that cannot be listed has none.
pub fn names_in(folder: &Path) -> Vec<String> {
    let entries = std::fs::read_dir(folder.join(".")).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.filter_map(|it| it.file_name().into_string().ok()).collect();
    names.sort_unstable();
    names
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own == extension)
}

pub fn stem(path: &Path) -> &str {
    path.file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}
