//! Diagnostics for people, each with the lines that it is about.

use crate::diagnostic::{Diagnostic, Severity};
use crate::source::{FileId, Sources, Span};
use ariadne::{Color, Config, IndexType, Label, Report, ReportKind};
use foldhash::HashMap;
use itertools::Itertools;
use std::borrow::Cow;
use std::io::{self, Write};

/// A longer line is not shown: its marks would be lost in it.
const MAX_SHOWN_LINE: usize = 1000;

/// More would push the first, which is often the cause of the others, off the screen.
const MAX_SHOWN_ERRORS: usize = 10;

/// Of more warnings than this that differ only in names and numbers, the rest are counted.
const MAX_LIKE_WARNINGS: usize = 10;

/// The diagnostics with each long run of like warnings cut short.
pub(super) fn folded(all: &[Diagnostic]) -> Vec<Cow<'_, Diagnostic>> {
    let kind = |one: &Diagnostic| {
        let words = one.message.split('`').step_by(2).flat_map(str::chars);
        (one.severity != Severity::Error)
            .then(|| words.filter(|letter| !letter.is_ascii_digit()).collect::<String>())
    };
    let (totals, mut seen) = (all.iter().filter_map(kind).counts(), HashMap::<_, usize>::default());
    let mut shown = Vec::new();
    for one in all {
        let Some(kind) = kind(one).filter(|kind| totals[kind] > MAX_LIKE_WARNINGS + 1) else {
            shown.push(Cow::Borrowed(one));
            continue;
        };
        let rest = totals[&kind] - MAX_LIKE_WARNINGS;
        let count = seen.entry(kind).or_default();
        *count += 1;
        shown.extend((*count <= MAX_LIKE_WARNINGS).then_some(Cow::Borrowed(one)));
        if *count == MAX_LIKE_WARNINGS {
            let message = format!("there are {rest} more warnings like the last; --json lists all");
            shown.push(Cow::Owned(Diagnostic::warning(None, message)));
        }
    }
    shown
}

pub fn diagnostics(
    out: &mut impl Write,
    all: &[Diagnostic],
    sources: &Sources,
    colour: bool,
) -> io::Result<()> {
    let (mut errors, mut texts) = (0, Texts { sources, by_file: HashMap::default() });
    for one in folded(all) {
        errors += usize::from(one.severity == Severity::Error);
        if errors <= MAX_SHOWN_ERRORS {
            diagnostic(out, &one, &mut texts, colour)?;
        }
    }
    if errors > MAX_SHOWN_ERRORS {
        writeln!(
            out,
            "These are the first {MAX_SHOWN_ERRORS} of {errors} errors; --json lists all."
        )?;
    }
    Ok(())
}

/// Each file is split into lines once, however many diagnostics point into it.
struct Texts<'s> {
    sources: &'s Sources,
    by_file: HashMap<FileId, ariadne::Source>,
}

impl ariadne::Cache<FileId> for Texts<'_> {
    type Storage = String;

    fn fetch(&mut self, file: &FileId) -> Result<&ariadne::Source, impl std::fmt::Debug> {
        let plain = || with_plain_breaks(&self.sources.get(*file).text).into();
        Ok::<_, ()>(&*self.by_file.entry(*file).or_insert_with(plain))
    }

    fn display<'a>(&self, file: &'a FileId) -> Option<impl std::fmt::Display + 'a> {
        Some(self.sources.get(*file).name.clone())
    }
}

fn diagnostic(
    out: &mut impl Write,
    diagnostic: &Diagnostic,
    texts: &mut Texts,
    colour: bool,
) -> io::Result<()> {
    let sources = texts.sources;
    let (word, tint) = match diagnostic.severity {
        Severity::Error => ("error", Color::Red),
        Severity::Warning | Severity::Notice => ("warning", Color::Yellow),
    };
    let is_shown = |span: &Span| {
        sources.line_length(*span) <= MAX_SHOWN_LINE && !sources.get(span.file).built_in
    };
    let Some(span) = diagnostic.span.map(|span| sources.original(span)).filter(is_shown) else {
        writeln!(out, "{word}: {}", diagnostic.message)?;
        diagnostic
            .span
            .iter()
            .try_for_each(|&span| writeln!(out, "  at {}", sources.locate(span)))?;
        return diagnostic.help.iter().try_for_each(|help| writeln!(out, "  help: {help}"));
    };
    // Only the first line of a span is marked, so that a long formula does not bury the message.
    let marked = |span: Span| {
        let first_line = sources.text(span).lines().next().unwrap_or_default();
        (span.file, span.start as usize..span.start as usize + first_line.len())
    };
    let config = Config::default().with_index_type(IndexType::Byte).with_tab_width(8);
    let mut report = Report::build(ReportKind::Custom(word, tint), marked(span))
        .with_config(config)
        .with_message(&diagnostic.message)
        .with_label(Label::new(marked(span)).with_color(tint).with_message("here"));
    let related = || {
        let all = diagnostic.related.iter().map(|(other, note)| (sources.original(*other), note));
        all.filter(|(other, _)| is_shown(other) && *other != span)
    };
    report.add_labels(related().map(|(span, message)| {
        Label::new(marked(span)).with_color(Color::Blue).with_message(message)
    }));
    report.with_helps(&diagnostic.help);
    let mut drawn = Vec::new();
    report.finish().write(texts, &mut drawn)?;
    // ariadne paints a custom kind even when it is told to use no colour.
    let drawn = String::from_utf8_lossy(&drawn);
    let drawn = if colour { drawn } else { console::strip_ansi_codes(&drawn) };
    drawn.lines().try_for_each(|line| writeln!(out, "{}", line.trim_end()))
}

/// Blanks the other characters at which ariadne would start a line, and the controls that would
/// act on a terminal. Every offset stays the same.
fn with_plain_breaks(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for character in text.chars() {
        let is_hidden = character.is_control() && !matches!(character, '\n' | '\t')
            || matches!(character, '\u{2028}' | '\u{2029}');
        match is_hidden {
            true => plain.extend(std::iter::repeat_n(' ', character.len_utf8())),
            false => plain.push(character),
        }
    }
    plain
}
