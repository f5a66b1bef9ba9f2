//! Why an evaluation has no result.

use crate::diagnostic::Diagnostic;
use crate::ir::Outline;
use crate::source::Span;
use crate::value::{Fault, Value};
use itertools::Itertools;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    Undefined,
    /// An `Assert` failed.
    Assertion,
    /// The value exists, but finding it would go through an infinite or huge set.
    NotEnumerable,
    TooDeep,
    Unsupported,
    Stopped,
}

/// Boxed, so that a `Result` is no larger than a value.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    diagnostic: Diagnostic,
    /// The one that is at fault, if one is.
    operand: Option<Value>,
    /// The outermost call that it has come out of.
    call: Option<Span>,
}

impl Error {
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let diagnostic = Diagnostic::error(None, message);
        Error(Details { kind, diagnostic, operand: None, call: None }.into())
    }

    pub fn undefined(message: impl Into<String>) -> Self {
        Error::new(ErrorKind::Undefined, message)
    }

    pub fn unsupported(what: &str) -> Self {
        Error::new(ErrorKind::Unsupported, format!("{what} is not supported"))
    }

    pub fn stopped() -> Self {
        Error::new(ErrorKind::Stopped, "the check was stopped")
    }

    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Whether the evaluator could not go on, which says nothing about the value.
    pub fn is_obstacle(&self) -> bool {
        matches!(self.kind(), ErrorKind::Stopped | ErrorKind::NotEnumerable)
    }

    /// Places the error, unless a smaller expression already has.
    pub fn at(mut self, span: Span) -> Self {
        self.0.diagnostic.span.get_or_insert(span);
        self
    }

    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.diagnostic.help = Some(help.into());
        self
    }

    /// Helps with a set that cannot be gone through, unless an inner expression has.
    #[cold]
    pub fn advised(mut self, advice: impl FnOnce() -> Option<String>) -> Self {
        if self.kind() == ErrorKind::NotEnumerable && self.0.diagnostic.help.is_none() {
            self.0.diagnostic.help = advice();
        }
        self
    }

    /// Moves an error out of the text of a built-in definition, to where the user called it.
    pub fn out_of(mut self, built_in: Span, call: Span) -> Self {
        if self.0.diagnostic.span.is_some_and(|span| span.file == built_in.file) {
            self.0.diagnostic.span = Some(call);
        }
        self
    }

    pub fn is_within(&self, body: Span) -> bool {
        self.0.call.or(self.0.diagnostic.span).is_some_and(|place| body.contains(place))
    }

    /// A recursion's calls from one place count once.
    pub fn called_at(mut self, call: Span, text: impl FnOnce() -> String) -> Self {
        let chain = &mut self.0.diagnostic.related;
        if chain.iter().all(|link| link.0 != call) {
            chain.push((call, format!("in the call `{}`", text())));
        }
        self.0.call = Some(call);
        self
    }

    /// Adds the lines of a log that hold the operand at fault.
    pub fn traced(self, outline: &Outline) -> Self {
        let Some(operand) = self.0.operand.clone() else { return self };
        let help = outline.record().logs.iter().find_map(|(file, log)| {
            let holding = log.iter().filter(|entry| entry.1.has_part(&|part| *part == operand));
            Some(match holding.map(|entry| entry.0).collect_vec()[..] {
                [] => return None,
                [line] => format!("line {line} of {file} has this value"),
                [line, ref others @ ..] => {
                    format!(
                        "line {line} of {file} is the first of {} that have this value",
                        others.len() + 1
                    )
                }
            })
        });
        help.into_iter().fold(self, Error::with_help)
    }

    pub fn into_diagnostic(self) -> Diagnostic {
        self.0.diagnostic
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Undefined(message) => Error::new(ErrorKind::Undefined, message),
            Fault::Misfit(operand, message) => {
                let mut error = Error::undefined(message);
                error.0.operand = Some(operand);
                error
            }
            Fault::NotEnumerable(message) => Error::new(ErrorKind::NotEnumerable, message),
        }
    }
}
