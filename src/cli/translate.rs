//! `symcheck translate`.

use super::args::Translate;
use super::outputs;
use super::session::{Result, Session};
use crate::diagnostic::{Diagnostic, Severity};
use crate::pluscal::{self, Edit, Status};
use crate::report::{Conclusion, Document};
use crate::syntax::pluscal::Site;
use crate::verdict::{Objection, refusal};
use std::path::Path;

pub fn run(session: &mut Session, args: &Translate) -> Result<Conclusion> {
    let file = session.reader.read_spec(&args.spec)?;
    let (name, text) =
        (&session.reader.sources.get(file).name, &session.reader.sources.get(file).text);
    let sites = Site::all(file, text);
    if sites.is_empty() {
        let message = format!("{name} has no PlusCal algorithm");
        // So that a script can check every module in a folder.
        if args.check {
            return Ok(Conclusion::Done(message));
        }
        let help = "an algorithm stands in a comment: `(* --algorithm Name ... *)`";
        return Err(Objection::Parse
            .because(Diagnostic::error(None, message).with_help(help))
            .into());
    }
    let mut edits = Vec::new();
    for site in &sites {
        let translation = pluscal::translate(text, site).map_err(refusal(Objection::Parse))?;
        let own = translation.edits(text, site).map_err(refusal(Objection::Parse))?;
        let status = translation.status(text, site);
        let spares_edits = args.write && !args.force;
        match translation.describe(status, site) {
            Some(fault)
                if args.check && status != Status::Adapted
                    || spares_edits && status.is_edited() =>
            {
                return Err(Objection::OutOfDate.because(fault).into());
            }
            Some(fault) if !args.write && status.is_edited() => {
                session.reader.warnings.push(Diagnostic { severity: Severity::Warning, ..fault });
            }
            None if spares_edits && status == Status::Annotated => continue,
            _ => {}
        }
        edits.extend(own);
    }
    let up_to_date = Conclusion::Done(format!("the translation in {name} is up to date"));
    if args.check {
        return Ok(up_to_date);
    }
    if !args.write {
        let module = apply(text.as_bytes(), &edits);
        let text = String::from_utf8(module).expect("it is made of whole characters");
        session.products.document = Some(Document::new("module", text));
        return Ok(Conclusion::Done(String::new()));
    }
    let path = Path::new(name);
    let unreadable = |error| outputs::unwritable(path, error);
    let old = std::fs::read(path).map_err(unreadable).map_err(refusal(Objection::Usage))?;
    if session.reader.files.read(path, u64::MAX).is_ok_and(|read| *read != old) {
        return Err(Objection::Usage
            .because(outputs::unwritable(path, "it has changed since it was read"))
            .into());
    }
    let new = apply(&old, &edits);
    if new == old {
        return Ok(up_to_date);
    }
    outputs::replace(path, &new).map_err(refusal(Objection::Usage))?;
    Ok(Conclusion::Done(format!("wrote the translation into {name}")))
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
