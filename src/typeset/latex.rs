//! A page as LaTeX, in ASCII. The macros are in `macros.tex`.

use super::glyphs::glyph;
use super::{Extent, Gap, Item, Line, Page, Paragraph, Place, Row, Run, Script, StopId, Style};
use std::collections::BTreeSet;
use unicode_normalization::UnicodeNormalization;

/// In a longer word, a line may break after each stretch of this many characters.
const MAX_UNBROKEN: usize = 32;
/// TeX cannot measure more than about five metres, and holds a whole paragraph in its memory.
const MAX_MEASURED: usize = 1_000;
const MAX_UNSPLIT: usize = 20_000;

pub struct Latex {
    pub text: String,
    /// The characters that are shown by their code, because the fonts lack them.
    pub missing: BTreeSet<char>,
}

pub fn document(page: &Page, shades: bool) -> Latex {
    let (text, missing) = (include_str!("macros.tex").into(), BTreeSet::new());
    let is_measured = vec![false; page.stops.len()];
    let mut writer =
        Writer { page, is_measured, line_start: 0, last: ' ', out: Latex { text, missing } };
    writer.put(if shades { "\\Shadedtrue\n" } else { "\\Shadedfalse\n" });
    for row in &page.rows {
        match row {
            Row::Blank => writer.put(r"\Blank"),
            Row::Header(name) => {
                writer.put(r"\Header{");
                writer.run(&Run::new(name, Style::Name));
                writer.put("}");
            }
            Row::Separator => writer.put(r"\Separator"),
            Row::Footer => writer.put(r"\Footer"),
            Row::Line(line) => writer.line(line),
        }
        writer.put("\n");
    }
    writer.put("\\par\\endgroup\n\\SymcheckEnd\n");
    writer.out
}

struct Writer<'a> {
    page: &'a Page,
    is_measured: Vec<bool>,
    line_start: usize,
    /// The last character that is shown, which tells an opening quote from a closing one.
    last: char,
    out: Latex,
}

/// A stop's number for TeX, where 0 is the margin.
fn number(stop: Option<StopId>) -> usize {
    stop.map_or(0, |stop| stop + 1)
}

fn place(Place { stop, columns }: Place) -> String {
    format!("{{{}}}{{{}}}", number(stop), columns.min(MAX_MEASURED))
}

fn is_measurable(items: &[Item]) -> bool {
    items.iter().map(|item| item.run.text.len()).sum::<usize>() < MAX_MEASURED
}

impl Writer<'_> {
    /// TeX reads a line at a time, so no line is left to grow long.
    fn put(&mut self, text: &str) {
        let out = &mut self.out.text;
        if out.len() > self.line_start + 1000 && !text.starts_with([' ', '\n']) {
            out.push_str(if out.ends_with('\n') { "" } else { "%\n" });
            self.line_start = out.len();
        }
        out.push_str(text);
        if text.ends_with('\n') {
            self.line_start = out.len();
        }
    }

    fn line(&mut self, line: &Line) {
        let stops = line.items.iter().filter_map(|item| item.stop);
        line.indent.stop.into_iter().chain(stops).for_each(|stop| self.measure(stop));
        let has_code = line.items.len() > usize::from(!line.comment.is_empty());
        self.put(&format!(r"\{}{}", if has_code { "Line" } else { "Comment" }, place(line.indent)));
        for (Extent { items, .. }, stop) in line.cells().filter(|_| has_code) {
            if stop.is_none() && line.comment.is_empty() {
                self.items(items);
            } else if is_measurable(items) {
                self.put(&format!(r"\To{{{}}}{{", number(stop)));
                self.items(items);
                self.put("}");
            } else {
                self.items(items);
                self.put(r"\Overfull ");
            }
        }
        if has_code && !line.comment.is_empty() {
            self.put(r"\Beside");
        }
        line.comment.iter().for_each(|paragraph| self.paragraph(paragraph));
        if !has_code {
            self.put(r"\EndComment");
        }
    }

    /// Has TeX work out where a stop is, before the first line that needs it.
    fn measure(&mut self, stop: StopId) {
        if std::mem::replace(&mut self.is_measured[stop], true) {
            return;
        }
        for Extent { start, items } in self.page.extents(stop) {
            start.stop.into_iter().for_each(|earlier| self.measure(earlier));
            self.put(&format!(r"\Stop{{{}}}{}{{", number(Some(stop)), place(start)));
            self.items(if is_measurable(items) { items } else { &[] });
            self.put("}\n");
        }
    }

    fn items(&mut self, items: &[Item]) {
        for Item { run, gap, .. } in items {
            self.run(run);
            self.put(match gap {
                Gap::None => "",
                Gap::Thin => r"\,",
                Gap::Space => r"\ ",
                Gap::Wide => r"\Wide ",
            });
        }
    }

    fn paragraph(&mut self, Paragraph { is_apart, indent, marker, runs }: &Paragraph) {
        self.put(if *is_apart { "\n\\Apart" } else { "\n" });
        self.put(&format!(r"\Prose{{{}}}{{", (*indent).min(MAX_MEASURED)));
        marker.iter().for_each(|marker| self.run(&Run::new(format!("{marker} "), Style::Plain)));
        self.put("}{");
        self.last = ' ';
        let mut start = self.out.text.len();
        for run in runs {
            let characters: Vec<char> = run.text.chars().collect();
            for stretch in characters.chunks(MAX_MEASURED) {
                if self.out.text.len() > start + MAX_UNSPLIT {
                    self.put("}\n\\Prose{0}{}{");
                    start = self.out.text.len();
                }
                self.run(&Run { text: stretch.iter().collect(), ..*run });
            }
        }
        self.put("}");
    }

    fn run(&mut self, Run { text, style, script }: &Run) {
        let script = match script {
            Script::Normal => "",
            Script::Sub => r"\textsubscript{",
            Script::Super => r"\textsuperscript{",
        };
        let font = match style {
            Style::Plain | Style::Symbol => "",
            Style::Name => r"\Name{",
            Style::Keyword => r"\Keyword{",
            Style::Bold => r"\Bold{",
            Style::String => r"\String{",
            Style::Verbatim => r"\Verbatim{",
            Style::Remark => r"\Remark{",
        };
        if !text.is_empty() {
            self.put(&format!("{script}{font}"));
            self.characters(text, *style);
            self.put(&"}".repeat([script, font].iter().filter(|open| !open.is_empty()).count()));
        }
    }

    fn characters(&mut self, text: &str, style: Style) {
        let is_prose = matches!(style, Style::Plain | Style::Remark);
        let mut unbroken = 0;
        for c in text.nfc() {
            let last = std::mem::replace(&mut self.last, c);
            let ends_folder = last == '/' && c != '/' && style == Style::Verbatim;
            unbroken = if c == ' ' { 0 } else { unbroken + 1 };
            if unbroken > MAX_UNBROKEN || ends_folder {
                self.put(r"\Break{}");
                unbroken = 1;
            }
            let opens = is_prose && " ([{$".contains(last);
            let command = match c {
                ' ' if is_prose && last != ' ' => " ".into(),
                ' ' => r"\ ".into(),
                '"' if is_prose => (if opens { "{``}" } else { "{''}" }).into(),
                '\'' if opens => "{`}".into(),
                // Braces keep these from joining their neighbours in ligatures.
                '-' | '\'' | ',' if last == c => format!("{{}}{c}"),
                _ if c == '"' || style == Style::Verbatim && r"\{}<>|~".contains(c) => {
                    format!(r"\Ascii{{{}}}", u32::from(c))
                }
                _ => glyph(c).unwrap_or_else(|| {
                    self.out.missing.insert(c);
                    format!(r"\Code{{{:04X}}}", u32::from(c))
                }),
            };
            // The fixed-width font has other characters where these are made from.
            match style == Style::Verbatim && !c.is_ascii() {
                true => self.put(&format!(r"\textrm{{{command}}}")),
                false => self.put(&command),
            }
        }
    }
}
