//! The files that a command is asked to write. None may replace one that it reads, under
//! whatever name, nor a spec or a configuration that the user wrote.

use crate::diagnostic::Diagnostic;
use crate::files::{has_extension, stem};
use crate::report::{invariant, itf::Itf, module};
use crate::source::Sources;
use crate::verdict::Trace;
use atomic_write_file::AtomicWriteFile;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const OVER_A_SPEC: &str = "this would overwrite a spec or a configuration";

pub fn trace_file(text: &str) -> Result<PathBuf, String> {
    match text.as_ref() {
        path if has_extension(path, "json") => Ok(path.into()),
        path if has_extension(path, "tla") => {
            module_file(path, module::SIGNATURE, "a counterexample")
        }
        _ => Err("the name must end in .itf.json or .tla".into()),
    }
}

pub fn invariant_file(text: &str) -> Result<PathBuf, String> {
    match has_extension(text.as_ref(), "tla") {
        true => module_file(text.as_ref(), invariant::SIGNATURE, "a saved invariant"),
        false => Err("the name must end in .tla".into()),
    }
}

/// A file that exists must have the signature of this kind of module.
fn module_file(path: &Path, signature: &str, kind: &str) -> Result<PathBuf, String> {
    let is_ours = |old: Vec<u8>| String::from_utf8_lossy(&old).contains(signature);
    if path.exists() && !std::fs::read(path).is_ok_and(is_ours) {
        Err(format!("this would overwrite a module that is not {kind}"))
    } else if !module::can_be_named(stem(path)) {
        Err(format!("a module cannot be named `{}`", stem(path)))
    } else {
        Ok(path.into())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Latex,
    Pdf,
    Html,
}

pub fn typeset_file(name: &str) -> Result<(PathBuf, Format), &'static str> {
    let format = match name.rsplit_once('.') {
        Some((_, "tex")) => Format::Latex,
        Some((_, "pdf")) => Format::Pdf,
        Some((_, "html" | "htm")) => Format::Html,
        _ => return Err("the name must end in .tex, .pdf or .html"),
    };
    Ok((name.into(), format))
}

/// Leaving out this option's value must not overwrite the spec that follows it.
pub fn smt_file(text: &str) -> Result<PathBuf, String> {
    if is_spec(text.as_ref()) { Err(OVER_A_SPEC.into()) } else { Ok(text.into()) }
}

pub fn report_file(text: &str) -> Result<PathBuf, String> {
    with_ending(text, &["html", "htm"], ".html")
}

pub fn sarif_file(text: &str) -> Result<PathBuf, String> {
    with_ending(text, &["sarif", "json"], ".sarif or .json")
}

fn with_ending(text: &str, extensions: &[&str], usual: &str) -> Result<PathBuf, String> {
    match extensions.iter().any(|extension| has_extension(text.as_ref(), extension)) {
        true => Ok(text.into()),
        false => Err(format!("the name must end in {usual}")),
    }
}

pub fn graph_file(text: &str) -> Result<PathBuf, String> {
    with_ending(text, &["dot", "gv", "svg"], ".dot or .svg")
}

pub fn unwritable(path: &Path, error: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(None, format!("cannot write {}: {error}", path.display()))
}

/// The files that no output may replace.
pub struct Inputs(pub Vec<PathBuf>);

impl Inputs {
    /// Judges by the file that the path leads to, through any link.
    pub fn spare(&self, path: &Path) -> Result<(), Diagnostic> {
        // A pipe or a device has no content to lose.
        let is_it = |input: &&PathBuf| {
            path.is_file()
                && input.is_file()
                && same_file::is_same_file(input, path).unwrap_or(false)
        };
        if let Some(input) = self.0.iter().find(is_it) {
            let name = input.file_name().unwrap_or_default().display();
            return Err(unwritable(
                path,
                format!("this would overwrite {name}, which the command reads"),
            ));
        }
        // It may be a module that this run has not come to read.
        let target = path.canonicalize().unwrap_or_else(|_| path.into());
        let is_ours = has_extension(path, "tla") && has_extension(&target, "tla");
        match !is_ours && is_spec(&target) {
            true => Err(unwritable(path, OVER_A_SPEC)),
            false => Ok(()),
        }
    }

    pub fn write(&self, path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
        self.spare(path).and_then(|()| replace(path, bytes))
    }
}

fn is_spec(path: &Path) -> bool {
    ["tla", "cfg", "lts", "fsp"].iter().any(|extension| has_extension(path, extension))
}

/// Writes all of `bytes`, or leaves the file as it was. It keeps its permissions and its symbolic links.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    let replace = |target: &Path| {
        let mut file = AtomicWriteFile::open(target)?;
        file.write_all(bytes)?;
        file.commit()
    };
    let written = match std::fs::metadata(path) {
        // A pipe or a device has no content to keep, and must not be replaced by a file.
        Ok(existing) if !existing.is_file() => std::fs::write(path, bytes),
        Ok(existing) if existing.permissions().readonly() => {
            Err(io::ErrorKind::PermissionDenied.into())
        }
        Ok(_) => path.canonicalize().and_then(|target| replace(&target)),
        Err(_) => replace(path),
    };
    written.map_err(|error| unwritable(path, error))
}

/// A module gets the `summary` as a comment.
pub fn trace_text(
    trace: &Trace,
    summary: &str,
    path: &Path,
    sources: &Sources,
) -> Result<String, Diagnostic> {
    Ok(match has_extension(path, "tla") {
        true if trace.is_of_actions => {
            return Err(Diagnostic::error(
                None,
                "an FSP trace can only be written as ITF, to F.itf.json",
            ));
        }
        true => module::trace(stem(path), trace, summary),
        false => Itf::file(trace, sources),
    })
}

pub fn graph_bytes(path: &Path, dot: &str) -> Result<Vec<u8>, Diagnostic> {
    let without_graphviz = |error: io::Error| {
        let message = format!("an SVG file needs Graphviz, whose `dot` did not run: {error}");
        Diagnostic::error(None, message).with_help("install Graphviz, or write a .dot file")
    };
    if has_extension(path, "svg") {
        laid_out(dot).map_err(without_graphviz)
    } else {
        Ok(dot.into())
    }
}

fn laid_out(dot: &str) -> io::Result<Vec<u8>> {
    let mut graphviz =
        Command::new("dot").arg("-Tsvg").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    // It writes nothing until it has read the whole graph.
    graphviz.stdin.take().expect("it is piped").write_all(dot.as_bytes())?;
    let output = graphviz.wait_with_output()?;
    if output.status.success() {
        Ok(output.stdout)
    } else {
        Err(io::Error::other(output.status.to_string()))
    }
}
