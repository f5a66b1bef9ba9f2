//! TLC's messages: each has a code and a class, which `-tool` prints around it.

use crate::diagnostic::Diagnostic;
use crate::files::has_extension;
use crate::source::{Sources, Span};
use std::fmt::Display;

/// What the command line says of the output.
#[derive(Clone, Default)]
pub struct Dialect {
    pub is_for_tool: bool,
    pub shows_only_changes: bool,
    pub shows_coverage: bool,
    pub hides_warnings: bool,
    pub suppressed: Vec<u16>,
}

pub mod code {
    pub const GENERAL: u16 = 1000;
    pub const ASSUMPTION_FALSE: u16 = 2104;
    pub const ASSUMPTION_ERROR: u16 = 2105;
    pub const INITIAL_INVARIANT: u16 = 2107;
    pub const INITIAL_PROPERTY: u16 = 2108;
    pub const INVARIANT: u16 = 2110;
    pub const INVARIANT_ERROR: u16 = 2111;
    pub const ACTION_PROPERTY: u16 = 2112;
    pub const ACTION_PROPERTY_ERROR: u16 = 2113;
    pub const DEADLOCK: u16 = 2114;
    pub const TEMPORAL_PROPERTY: u16 = 2116;
    pub const BEHAVIOUR: u16 = 2121;
    pub const BACK_TO_STATE: u16 = 2122;
    pub const ASSERTION: u16 = 2132;
    pub const STARTING: u16 = 2185;
    pub const FINISHED: u16 = 2186;
    pub const CHECKING: u16 = 2187;
    pub const SIMULATING: u16 = 2188;
    pub const COMPUTING_INITIAL: u16 = 2189;
    pub const COMPUTED_INITIAL: u16 = 2190;
    pub const SUCCESS: u16 = 2193;
    pub const DEPTH: u16 = 2194;
    pub const FIGURES: u16 = 2199;
    pub const PROGRESS: u16 = 2200;
    pub const COVERAGE: u16 = 2201;
    pub const COVERAGE_END: u16 = 2202;
    pub const SIMULATION_PROGRESS: u16 = 2209;
    pub const SIMULATION_FIGURES: u16 = 2210;
    pub const STATE: u16 = 2217;
    pub const STUTTERING: u16 = 2218;
    pub const PARSED: u16 = 2219;
    pub const PARSING: u16 = 2220;
    pub const VERSION: u16 = 2262;
    pub const COUNTEREXAMPLE: u16 = 2264;
    pub const POSTCONDITION_FALSE: u16 = 2404;
    pub const COVERAGE_OF_ACTION: u16 = 2772;
    pub const COVERAGE_OF_INITIAL: u16 = 2773;
    pub const PARSING_FAILED: u16 = 3002;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Note = 0,
    Error = 1,
    Warning = 3,
    State = 4,
}

pub struct Messages<'a> {
    pub dialect: &'a Dialect,
    pub text: String,
}

impl<'a> Messages<'a> {
    pub fn new(dialect: &'a Dialect) -> Self {
        Messages { dialect, text: String::new() }
    }

    pub fn line(&mut self, line: impl Display) {
        self.text += &format!("{line}\n");
    }

    pub fn message(&mut self, code: u16, class: Class, text: impl Display) {
        let Dialect { is_for_tool, hides_warnings, suppressed, .. } = self.dialect;
        match class {
            Class::Note | Class::Warning if suppressed.contains(&code) => {}
            Class::Warning if *hides_warnings => {}
            _ if *is_for_tool => {
                // A string of the spec's must not end the message.
                let text = text.to_string().replace("@!@!@", "@!@! @");
                self.line(format!(
                    "@!@!@STARTMSG {code}:{} @!@!@\n{text}\n@!@!@ENDMSG {code} @!@!@",
                    class as u8
                ))
            }
            Class::Error => self.line(format!("Error: {text}")),
            Class::Warning => self.line(format!("Warning: {text}")),
            Class::Note | Class::State => self.line(text),
        }
    }

    pub fn note(&mut self, code: u16, text: impl Display) {
        self.message(code, Class::Note, text);
    }

    pub fn note_for_tool(&mut self, code: u16, text: &str) {
        if self.dialect.is_for_tool {
            self.note(code, text);
        }
    }

    pub fn error(&mut self, code: u16, text: impl Display) {
        self.message(code, Class::Error, text);
    }

    pub fn diagnostic(
        &mut self,
        code: u16,
        class: Class,
        diagnostic: &Diagnostic,
        sources: &Sources,
    ) {
        self.message(code, class, explanation(diagnostic, sources));
    }
}

pub fn place(span: Span, sources: &Sources) -> String {
    let [first, last] = sources.ends(span);
    format!(
        "line {}, col {} to line {}, col {} of module {}",
        first.line,
        first.column,
        last.line,
        last.column,
        first.module()
    )
}

/// With its place in the form that editors turn into a link.
pub fn explanation(diagnostic: &Diagnostic, sources: &Sources) -> String {
    let place = diagnostic.span.map(|span| match sources.ends(span) {
        [first, last] if has_extension(first.file.as_ref(), "tla") => {
            format!(
                "Line {}, column {} to line {}, column {} in {}",
                first.line,
                first.column,
                last.line,
                last.column,
                first.module()
            )
        }
        [first, _] => first.to_string(),
    });
    itertools::join(
        [Some(diagnostic.message.clone()), place, diagnostic.help.clone()].into_iter().flatten(),
        "\n",
    )
}
