//! `symcheck translate`.

use super::files;
use super::load::{Loader, Result, refusal};
use crate::diagnostic::{Diagnostic, Severity};
use crate::model::{Outcome, Verdict};
use crate::pluscal::{self, Edit, Status};
use crate::report::Document;
use crate::syntax::pluscal::Site;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Translate {
    /// A .tla file; the extension may be left off
    pub spec: PathBuf,
    /// Put the translation between the markers in the file, in place of printing the module
    #[arg(long)]
    write: bool,
    /// Only check: fail unless the file has the translation of its algorithm
    #[arg(long, conflicts_with = "write")]
    check: bool,
    /// With --write, also replace a translation that has been edited
    #[arg(long, requires = "write")]
    force: bool,
}

pub fn run(
    loader: &mut Loader,
    args: &Translate,
    document: &mut Option<Document>,
) -> Result<Verdict> {
    let file = loader.read_spec(&args.spec)?;
    let (name, text) = (&loader.sources.get(file).name, &loader.sources.get(file).text);
    let sites = Site::all(file, text);
    if sites.is_empty() {
        let message = format!("{name} has no PlusCal algorithm");
        // So that a script can check every module in a folder.
        if args.check {
            return Ok(Verdict::safe(&message));
        }
        let help = "an algorithm stands in a comment: `(* --algorithm Name ... *)`";
        return Err(refusal(Outcome::ParseError)(Diagnostic::error(None, message).with_help(help)));
    }
    let mut edits = Vec::new();
    for site in &sites {
        let translation = pluscal::translate(text, site).map_err(refusal(Outcome::ParseError))?;
        let own = translation.edits(text, site).map_err(refusal(Outcome::ParseError))?;
        let status = translation.status(text, site);
        let spares_edits = args.write && !args.force;
        match status.describe(site) {
            Some(fault)
                if args.check && status != Status::Adapted
                    || spares_edits && status.is_edited() =>
            {
                return Err(refusal(Outcome::OutOfDate)(fault));
            }
            Some(fault) if !args.write && status.is_edited() => {
                loader.warnings.push(Diagnostic { severity: Severity::Warning, ..fault });
            }
            None if spares_edits && status == Status::Annotated => continue,
            _ => {}
        }
        edits.extend(own);
    }
    let up_to_date = Verdict::safe(&format!("the translation in {name} is up to date"));
    if args.check {
        return Ok(up_to_date);
    }
    if !args.write {
        let module = apply(text.as_bytes(), &edits);
        let text = String::from_utf8(module).expect("it is made of whole characters");
        *document = Some(Document::new("module", text));
        return Ok(Verdict::safe(""));
    }
    let path = Path::new(name);
    let unreadable = |error| files::unwritable(path, error);
    let old = std::fs::read(path).map_err(unreadable).map_err(refusal(Outcome::UsageError))?;
    let new = apply(&old, &edits);
    if new == old {
        return Ok(up_to_date);
    }
    files::write(path, &new).map_err(refusal(Outcome::UsageError))?;
    Ok(Verdict::safe(&format!("wrote the translation into {name}")))
}

/// Edits a file as it is saved. All its other bytes stay, and new lines end like the line before.
fn apply(saved: &[u8], edits: &[Edit]) -> Vec<u8> {
    let (mut edited, mut copied) = (Vec::new(), 0);
    for (range, replacement) in edits {
        let [start, end] = [range.start, range.end].map(|at| saved_offset(saved, at));
        let line_end = match saved[..start].iter().rposition(|byte| b"\r\n".contains(byte)) {
            Some(at) if saved[..=at].ends_with(b"\r\n") => "\r\n",
            Some(at) if saved[at] == b'\r' => "\r",
            _ => "\n",
        };
        edited.extend(&saved[copied..start]);
        edited.extend(replacement.replace('\n', line_end).bytes());
        copied = end;
    }
    [&edited, &saved[copied..]].concat()
}

/// Where an offset in the text is in the file, whose stray bytes were read as U+FFFD.
fn saved_offset(saved: &[u8], offset: usize) -> usize {
    let (mut in_text, mut in_file) = (0, 0);
    for chunk in saved.utf8_chunks() {
        if offset <= in_text + chunk.valid().len() {
            return in_file + offset.saturating_sub(in_text);
        }
        in_text += chunk.valid().len() + char::REPLACEMENT_CHARACTER.len_utf8();
        in_file += chunk.valid().len() + chunk.invalid().len();
    }
    saved.len()
}
