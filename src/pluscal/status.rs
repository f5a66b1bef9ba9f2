//! How the translation that a module holds stands to its algorithm.
//!
//! Whether the two agree is decided by comparing with a new translation, because many markers have
//! no checksums, and that of a `--fair algorithm` never changes. The checksums tell why they differ.

use super::checksum::{self, Checksums};
use super::{Translation, shape};
use crate::diagnostic::Diagnostic;
use crate::syntax::pluscal::Site;
use crate::syntax::tla::lexer;
use std::ops::Range;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Missing,
    Current,
    /// Edited only in ways that change nothing, such as by comments.
    Annotated,
    /// The algorithm has changed since it was translated.
    Stale,
    Edited,
    EditedAndStale,
    /// Edited, under a marker that has a checksum of the algorithm alone.
    Adapted,
    /// Stale or edited.
    Different,
    /// The standard translator's, which is not what the algorithm says.
    Faulty {
        is_annotated: bool,
    },
}

/// What lies between the markers, unless it is only blanks and comments.
pub fn existing(text: &str, site: &Site) -> Option<Range<usize>> {
    let between = site.markers.as_ref()?.between.clone()?;
    let lexed = lexer::fragment(site.opener.file, &text[between.clone()]);
    (!lexed.is_ok_and(|lexed| lexed.tokens.len() == 1)).then_some(between)
}

impl Translation {
    pub fn status(&self, text: &str, site: &Site) -> Status {
        let (Some(markers), Some(old)) = (&site.markers, existing(text, site)) else {
            return Status::Missing;
        };
        let Checksums { algorithm, translation, covered } =
            Checksums::find(text, markers, old.clone());
        let is_edited = translation.map(|sum| text[sum] != checksum::of_text(&text[covered]));
        let says = |new: &Translation| {
            shape::correspond(site.opener.file, [&text[old.clone()], &new.text]).is_some()
        };
        if says(self) {
            return if is_edited == Some(true) { Status::Annotated } else { Status::Current };
        }
        if self.standard.as_deref().is_some_and(says) {
            return Status::Faulty { is_annotated: is_edited == Some(true) };
        }
        let is_stale = algorithm.filter(|_| !site.is_fair).map(|sum| text[sum] != self.checksum());
        match (is_edited, is_stale) {
            (Some(false), _) | (None, Some(true)) => Status::Stale,
            (Some(true), Some(true)) => Status::EditedAndStale,
            (Some(true), _) => Status::Edited,
            (None, Some(false)) => Status::Adapted,
            (None, None) => Status::Different,
        }
    }

    /// The place of each checksum that the module has, with the value that it would have to be.
    pub fn checksums(&self, text: &str, site: &Site) -> Vec<(Range<usize>, String)> {
        let (Some(markers), Some(old)) = (&site.markers, existing(text, site)) else {
            return Vec::new();
        };
        let Checksums { algorithm, translation, covered } = Checksums::find(text, markers, old);
        let algorithm = algorithm.map(|sum| (sum, self.checksum()));
        let translation = translation.map(|sum| (sum, checksum::of_text(&text[covered])));
        algorithm.into_iter().chain(translation).collect()
    }
}

impl Status {
    pub fn is_edited(self) -> bool {
        matches!(
            self,
            Status::Edited
                | Status::EditedAndStale
                | Status::Adapted
                | Status::Faulty { is_annotated: true }
        )
    }
}

impl Translation {
    /// What is the matter, if anything.
    pub fn describe(&self, status: Status, site: &Site) -> Option<Diagnostic> {
        let help = match status.is_edited() {
            true => "`symcheck translate --write --force` replaces it, and loses the edits",
            false => "`symcheck translate --write` brings it up to date",
        };
        let message = match status {
            Status::Faulty { .. } => {
                let (first, others) =
                    self.program.deviations.split_first().expect("the two differ");
                let message = format!(
                    "the translation has a fault of the standard translator: {}",
                    first.fault
                );
                let error = Diagnostic::error(first.span, message).with_help(help);
                return Some(
                    others
                        .iter()
                        .fold(error, |error, it| error.with_related(it.span, it.fault.clone())),
                );
            }
            Status::Current | Status::Annotated => return None,
            Status::Missing => "the algorithm has no translation",
            Status::Stale => {
                "the translation is stale: the algorithm has changed since it was made"
            }
            Status::Edited | Status::Adapted => "the translation has been edited by hand",
            Status::EditedAndStale => {
                "the translation has been edited by hand, and is stale: the algorithm has changed too"
            }
            Status::Different => {
                "the translation differs from the algorithm: it is stale, or has been edited"
            }
        };

        let span = site.markers.as_ref().map_or(site.opener, |markers| markers.begin);
        Some(Diagnostic::error(span, message).with_help(help))
    }
}
