//! What any phase has to say about the user's input. Phases return these; `report` prints them.

use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
    /// A warning about the course of the run, which may depend on the clock. It cannot be denied.
    Notice,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    /// Lower case and without a full stop, as rustc writes them.
    pub message: String,
    pub span: Option<Span>,
    /// A likely fix.
    pub help: Option<String>,
    /// Other places that take part, each with what it contributes.
    pub related: Vec<(Span, String)>,
    pub fix: Option<Box<Fix>>,
}

/// What the help says, for an editor to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fix {
    /// Of a part of the diagnostic's span.
    Respell { written: String, meant: String },
    /// Adds a module to `EXTENDS`.
    Extend(&'static str),
}

impl Diagnostic {
    pub fn error(span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        Diagnostic {
            severity: Severity::Error,
            message: message.into(),
            span: span.into(),
            help: None,
            related: Vec::new(),
            fix: None,
        }
    }

    pub fn warning(span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        Diagnostic { severity: Severity::Warning, ..Self::error(span, message) }
    }

    pub fn with_help(self, help: impl Into<String>) -> Self {
        Diagnostic { help: Some(help.into()), ..self }
    }

    pub fn with_fix(self, fix: Fix) -> Self {
        Diagnostic { fix: Some(fix.into()), ..self }
    }

    pub fn respelling(self, written: impl Into<String>, meant: &str) -> Self {
        self.with_fix(Fix::Respell { written: written.into(), meant: meant.into() })
    }

    pub fn with_related(mut self, span: Span, message: impl Into<String>) -> Self {
        self.related.push((span, message.into()));
        self
    }

    /// Suggests the candidate that `name` is most likely a misspelling of, if any is close.
    pub fn suggesting<'a>(self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        let closest = candidates
            .into_iter()
            .filter_map(|other| Some((misspelling(name, other)?, other)))
            .min();
        match closest {
            Some((_, other)) => {
                self.with_help(format!("did you mean `{other}`?")).respelling(name, other)
            }
            None => self,
        }
    }
}

/// The number of slips that turn `meant` into `written`, if it is few enough to be likely.
pub fn misspelling(written: &str, meant: &str) -> Option<usize> {
    let distance = strsim::osa_distance(&written.to_lowercase(), &meant.to_lowercase());
    (written != meant && distance <= written.len() / 3).then_some(distance)
}
