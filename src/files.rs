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
    /// The working folder of another process, if the files are those that it has read.
    base: Option<PathBuf>,
}

impl Files {
    pub fn allowing(permissions: &[Permission]) -> Files {
        Files { permissions: permissions.into(), ..Files::default() }
    }

    /// It has only the buffers that it is given.
    pub fn elsewhere(base: PathBuf) -> Files {
        Files { base: Some(base), ..Files::default() }
    }

    fn absolute(&self, path: &Path) -> PathBuf {
        let path = self.base.as_ref().map_or(path.into(), |base| base.join(path));
        std::path::absolute(&path).unwrap_or(path)
    }

    /// Takes this for the file's content, whatever the disk has.
    pub fn with_buffer(self, path: &Path, content: impl Into<Vec<u8>>) -> Files {
        self.contents().insert(self.absolute(path), Arc::new(content.into()));
        self
    }

    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.contents.lock().expect("keeping a file's content does not panic")
    }

    pub fn exists(&self, path: &Path) -> bool {
        self.contents().contains_key(&self.absolute(path)) || self.base.is_none() && path.is_file()
    }

    /// Whether anything has this name, though it may be no file that can be read.
    pub fn is_taken(&self, path: &Path) -> bool {
        self.exists(path) || self.base.is_none() && path.symlink_metadata().is_ok()
    }

    /// Those in the folder of a file, to suggest one.
    pub fn names_beside(&self, file: &Path) -> Vec<String> {
        if self.base.is_none() { names_in(&file.with_file_name("")) } else { Vec::new() }
    }

    /// Fails on a file of over `most` bytes.
    pub fn read(&self, path: &Path, most: u64) -> io::Result<Arc<Vec<u8>>> {
        let key = self.absolute(path);
        if let Some(content) = self.contents().get(&key) {
            return Ok(content.clone());
        }
        if self.base.is_some() {
            return Err(io::ErrorKind::NotFound.into());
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
        self.contents().remove(&self.absolute(path));
    }

    /// Those that have been read so far.
    pub fn all(&self) -> Contents {
        self.contents().clone()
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

/// A relative path stays relative, so that it fits a repository wherever that is checked out.
#[cfg(feature = "engines")]
pub fn uri(path: &Path) -> String {
    const RESERVED: &percent_encoding::AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_').remove(b'/');
    let text = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let scheme = if path.is_absolute() { "file:///" } else { "" };
    format!(
        "{scheme}{}",
        percent_encoding::utf8_percent_encode(text.trim_start_matches('/'), RESERVED)
    )
}
