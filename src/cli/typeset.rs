//! `symcheck typeset`.

use super::args::Typeset;
use super::outputs::Format;
use super::session::{Result, Session};
use crate::diagnostic::Diagnostic;
use crate::report::{Conclusion, Document};
use crate::syntax::tla;
use crate::typeset::{Page, html, latex};
use crate::verdict::{Objection, refusal};
use std::io;

use std::process::{Command, Stdio};

pub fn run(session: &mut Session, args: &Typeset) -> Result<Conclusion> {
    let file = session.reader.read_spec(&args.spec)?;
    let source = &session.reader.sources.get(file).text;
    let name = tla::parse_module(file, source).map_err(refusal(Objection::Parse))?.tree.name.text;
    let page = Page::new(file, source);
    let text = if let Some((_, Format::Html)) = args.output {
        html::document(&page, args.shade)
    } else {
        let latex::Latex { text, missing } = latex::document(&page, args.shade);
        if let Some(first) = missing.first() {
            let message =
                format!("LaTeX's fonts lack `{first}`; such characters are shown by their codes");
            session
                .reader
                .warnings
                .push(Diagnostic::warning(None, message).with_help("HTML shows them all"));
        }
        text
    };
    let Some((path, format)) = &args.output else {
        session.products.document = Some(Document::new("latex", text));
        return Ok(Conclusion::Done(format!("module {name} is typeset")));
    };
    let bytes = if *format == Format::Pdf { pdf(&text) } else { Ok(text.into_bytes()) };
    bytes
        .and_then(|bytes| session.inputs().write(path, &bytes))
        .map_err(refusal(Objection::Usage))?;
    Ok(Conclusion::Done(format!("module {name} is typeset in {}", path.display())))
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
