//! PlusCal to TLA+, with the names and the meaning that the standard translator gives.
//!
//! `program` expands the macros, places the labels and makes the names distinct. `steps` cuts the
//! code at its labels, and `spec` and `action` write it out. The result is text, so the rest of the
//! checker knows no PlusCal, and each part of it has its origin in the algorithm.

mod action;
mod calls;
mod checksum;
mod fairness;
mod labels;
mod limits;
mod macros;
mod names;
mod outline;
mod prepare;
mod program;
mod shape;
mod spec;
mod status;
mod steps;
mod writer;

pub use prepare::{Prepared, prepare};
pub use status::Status;

use crate::diagnostic::Diagnostic;
use crate::source::{Origin, Span};
use crate::syntax::pluscal::{self, Site};
use program::Program;
use std::ops::Range;

type Result<T> = std::result::Result<T, Diagnostic>;

pub struct Translation {
    program: Program,
    /// Whole lines.
    text: String,
    origins: Vec<Origin>,
    /// What the standard translator makes of the algorithm, where that is something else.
    standard: Option<Box<Translation>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Dialect {
    Own,
    /// With the standard translator's faults, to recognise its output and to have its checksum.
    Standard,
}

/// A place where the standard translator's output is not what the algorithm says.
struct Deviation {
    span: Span,
    fault: String,
}

/// A range of a module's text, and what is to take its place.
pub type Edit = (Range<usize>, String);

/// Translates the algorithm that [`Site::all`] has found in `text`.
pub fn translate(text: &str, site: &Site) -> Result<Translation> {
    let in_dialect = |dialect| -> Result<Translation> {
        let program = Program::new(pluscal::parse(text, site)?, dialect)?;
        let (text, origins) = spec::write(&program, text, site.opener)?;
        Ok(Translation { program, text, origins, standard: None })
    };
    let mut own = in_dialect(Dialect::Own)?;
    if !own.program.deviations.is_empty() {
        own.standard = in_dialect(Dialect::Standard).ok().map(Box::new);
    }
    Ok(own)
}

impl Translation {
    /// `chksum(pcal)`
    fn checksum(&self) -> String {
        outline::checksum(&self.standard.as_deref().unwrap_or(self).program)
    }

    /// What puts it into the module, in order.
    pub fn edits(&self, text: &str, site: &Site) -> Result<Vec<Edit>> {
        Ok(self.stamped(text, site.markers.as_ref(), place(text, site)?))
    }
}

/// What a translation replaces: the text between the markers, or nothing after the algorithm.
fn place(text: &str, site: &Site) -> Result<Range<usize>> {
    match (&site.markers, site.comment_end) {
        (Some(markers), _) => match markers.between.clone() {
            Some(between) if between.contains(&(site.opener.start as usize)) => {
                let message = "the algorithm stands between the markers of its translation";
                Err(Diagnostic::error(site.opener, message)
                    .with_related(markers.begin, "from here"))
            }
            Some(between) => Ok(between),
            None => Err(Diagnostic::error(markers.begin, "this marker has no `END TRANSLATION`")),
        },
        (None, Some(end)) => {
            let line = text[end..].split_inclusive('\n').next().unwrap_or_default();
            let is_free = line.trim().is_empty() || line.trim_start().starts_with(r"\*");
            let at = if is_free { end + line.len() } else { end };
            Ok(at..at)
        }
        (None, None) => {
            Err(Diagnostic::error(site.opener, "the comment of this algorithm is never closed"))
        }
    }
}
