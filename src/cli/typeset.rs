//! `symcheck typeset`.

use super::files;
use super::load::{Loader, Result, refusal};
use crate::diagnostic::Diagnostic;
use crate::model::{Outcome, Verdict};
use crate::report::Document;
use crate::report::typeset::{Page, html, latex};
use crate::syntax::tla;
use std::io;
use std::path::PathBuf;
use std::process::{Command, Stdio};

#[derive(clap::Args)]
pub struct Typeset {
    /// A .tla file; the extension may be left off
    pub spec: PathBuf,
    /// A .tex, .pdf or .html file to write [default: LaTeX on the standard output]
    #[arg(short, long, value_name = "FILE", value_parser = output)]
    output: Option<(PathBuf, Format)>,
    /// Set comments on a grey background
    #[arg(long)]
    shade: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Latex,
    Pdf,
    Html,
}

fn output(name: &str) -> std::result::Result<(PathBuf, Format), &'static str> {
    let format = match name.rsplit_once('.') {
        Some((_, "tex")) => Format::Latex,
        Some((_, "pdf")) => Format::Pdf,
        Some((_, "html" | "htm")) => Format::Html,
        _ => return Err("the name must end in .tex, .pdf or .html"),
    };
    Ok((name.into(), format))
}

pub fn run(
    loader: &mut Loader,
    args: &Typeset,
    document: &mut Option<Document>,
) -> Result<Verdict> {
    let file = loader.read_spec(&args.spec)?;
    let source = &loader.sources.get(file).text;
    let name =
        tla::parse_module(file, source).map_err(refusal(Outcome::ParseError))?.tree.name.text;
    let page = Page::new(file, source);
    let text = if let Some((_, Format::Html)) = args.output {
        html::document(&page, args.shade)
    } else {
        let latex::Latex { text, missing } = latex::document(&page, args.shade);
        if let Some(first) = missing.first() {
            let message =
                format!("LaTeX's fonts lack `{first}`; such characters are shown by their codes");
            loader
                .warnings
                .push(Diagnostic::warning(None, message).with_help("HTML shows them all"));
        }
        text
    };
    let Some((path, format)) = &args.output else {
        *document = Some(Document::new("latex", text));
        return Ok(Verdict::safe(&format!("module {name} is typeset")));
    };
    let bytes = if *format == Format::Pdf { pdf(&text) } else { Ok(text.into_bytes()) };
    bytes.and_then(|bytes| files::write(path, &bytes)).map_err(refusal(Outcome::UsageError))?;
    Ok(Verdict::safe(&format!("module {name} is typeset in {}", path.display())))
}

/// Works in a folder of its own, so that no `.aux` or `.log` is left.
fn pdf(latex: &str) -> std::result::Result<Vec<u8>, Diagnostic> {
    let compile = || {
        let folder = tempfile::tempdir()?;
        std::fs::write(folder.path().join("spec.tex"), latex)?;
        let ran = Command::new("pdflatex")
            .args(["-no-shell-escape", "-halt-on-error", "-interaction=nonstopmode", "spec.tex"])
            .current_dir(&folder)
            .stdin(Stdio::null())
            .output()?;
        if !ran.status.success() {
            let log = String::from_utf8_lossy(&ran.stdout);
            let reason = log.lines().find_map(|line| line.strip_prefix("! "));
            return Err(io::Error::other(reason.map_or(ran.status.to_string(), Into::into)));
        }
        std::fs::read(folder.path().join("spec.pdf"))
    };
    compile().map_err(|error| {
        Diagnostic::error(None, format!("a PDF file needs `pdflatex`, which failed: {error}"))
            .with_help(
                "install TeX Live (on Debian, texlive-latex-base), or write a .html or .tex file",
            )
    })
}
