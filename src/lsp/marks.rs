//! Diagnostics in the client's terms, which outlast the texts that they were found in.

use super::workspace::Workspace;
use crate::diagnostic::{Diagnostic, Fix, Severity};
use crate::source::{Sources, Span};
use crate::syntax::tla::lexer;
use crate::syntax::tla::token::Kind;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

/// From 0, in UTF-16 code units.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Position {
    pub line: u32,
    pub character: u32,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Range {
    pub start: Position,
    pub end: Position,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Place {
    /// Its name in [`Sources`].
    pub file: String,
    pub range: Range,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Mark {
    pub place: Option<Place>,
    /// As the protocol numbers them.
    pub severity: u8,
    pub message: String,
    pub related: Vec<(Place, String)>,
    /// With its title.
    pub fix: Option<(String, Edit)>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Edit {
    pub range: Range,
    pub new_text: String,
}

pub const ERROR: u8 = 1;

impl Place {
    pub fn of(span: Span, sources: &Sources) -> Place {
        let span = sources.original(span);
        let source = sources.get(span.file);
        let [start, end] = [span.start, span.end].map(|offset| {
            let [line, character] = source.position(offset);
            Position { line, character }
        });
        Place { file: source.name.clone(), range: Range { start, end } }
    }
}

impl Edit {
    pub fn of(span: Span, text: impl Into<String>, sources: &Sources) -> Edit {
        let has_returns = sources.get(span.file).text.contains("\r\n");
        let new_text = text.into().replace('\n', if has_returns { "\r\n" } else { "\n" });
        Edit { range: Place::of(span, sources).range, new_text }
    }
}

impl Mark {
    pub fn of(diagnostic: &Diagnostic, sources: &Sources) -> Mark {
        let Diagnostic { severity, message, span, help, related, fix } = diagnostic;
        Mark {
            place: span.map(|span| Place::of(span, sources)),
            severity: match severity {
                Severity::Error => ERROR,
                Severity::Warning => 2,
                Severity::Notice => 3,
            },
            message: itertools::join(std::iter::once(message).chain(help), "\n"),
            related: related
                .iter()
                .map(|(at, note)| (Place::of(*at, sources), note.clone()))
                .collect(),
            fix: fix
                .as_deref()
                .zip(*span)
                .and_then(|(fix, at)| mend(fix, sources.original(at), sources)),
        }
    }

    pub fn is_in(&self, file: &str) -> bool {
        self.place.as_ref().is_some_and(|place| place.file == file)
    }

    /// For one that is in another file, or in none: it stands at `place`, and points to where it is.
    pub fn moved_to(mut self, place: Place) -> Mark {
        if let Some(own) = self.place.replace(place).filter(|own| !own.file.starts_with('<')) {
            let name = std::path::Path::new(&own.file).file_name().unwrap_or_default().display();
            self.message =
                format!("in {name}, line {}: {}", own.range.start.line + 1, self.message);
            self.related.insert(0, (own, "it is here".into()));
        }
        Mark { fix: None, ..self }
    }

    pub fn json(&self, workspace: &Workspace) -> Json {
        let is_file = |pair: &&(Place, String)| !pair.0.file.starts_with("<command");
        let related = self.related.iter().filter(is_file);
        let related =
            related.map(|(at, note)| json!({"location": workspace.location(at), "message": note}));
        json!({
            "range": self.place.as_ref().map(|place| place.range).unwrap_or_default(),
            "severity": self.severity,
            "source": "symcheck",
            "message": self.message,
            "relatedInformation": Vec::from_iter(related),
        })
    }
}

fn mend(fix: &Fix, span: Span, sources: &Sources) -> Option<(String, Edit)> {
    match fix {
        Fix::Respell { written, meant } => {
            let start = span.start as usize + sources.text(span).find(written)?;
            let span = Span::new(span.file, start..start + written.len());
            let title = if meant.is_empty() {
                "Delete it".into()
            } else {
                format!("Change it to `{meant}`")
            };
            Some((title, Edit::of(span, meant, sources)))
        }
        Fix::Extend(module) => {
            let (lexed, _) =
                lexer::module_despite_errors(span.file, &sources.get(span.file).text).ok()?;
            let [_, _, header, rest @ ..] = &lexed.tokens[..] else { return None };
            let (after, text) = match rest {
                [extends, names @ ..] if extends.kind == Kind::Extends => {
                    let last = names
                        .chunks(2)
                        .find(|it| it.get(1).is_none_or(|it| it.kind != Kind::Comma));
                    (last?[0].span, format!(", {module}"))
                }
                _ => (header.span, format!("\nEXTENDS {module}")),
            };
            Some((
                format!("Extend `{module}`"),
                Edit::of(Span { start: after.end, ..after }, text, sources),
            ))
        }
    }
}
