//! Source texts, and places in them.

use crate::files::Files;
use itertools::Itertools;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

/// A text in [`Sources`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(u32);

/// A range of bytes in one text. Both ends lie on character boundaries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: FileId, range: Range<usize>) -> Span {
        Span { file, start: range.start as u32, end: range.end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn contains(self, other: Span) -> bool {
        self.file == other.file && self.start <= other.start && other.end <= self.end
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end, ..self }
    }
}

/// A file, a built-in module, or an expression from the command line.
pub struct Source {
    pub name: String,
    pub text: String,
    /// Users cannot open a built-in module, so errors point to their own text instead.
    pub built_in: bool,
    line_starts: Vec<u32>,
    /// For a text that was made from another, where each part comes from, in order.
    origins: Vec<Origin>,
}

impl Source {
    fn new(name: String, text: String) -> Source {
        let breaks = text.match_indices('\n').map(|(at, _)| at as u32 + 1);
        let line_starts = std::iter::once(0).chain(breaks).collect();
        Source { name, text, built_in: false, line_starts, origins: Vec::new() }
    }

    /// As editors count: the line and the column from 0, in UTF-16 code units, without a BOM.
    pub fn position(&self, offset: u32) -> [u32; 2] {
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        let before = self.text[self.line_starts[line] as usize..offset as usize]
            .trim_start_matches('\u{feff}');
        let column = if before.is_ascii() { before.len() } else { before.encode_utf16().count() };
        [line as u32, column as u32]
    }

    /// The inverse. A place past the end of a line, or of the text, is at that end.
    pub fn offset(&self, [line, mut column]: [u32; 2]) -> u32 {
        let Some(&start) = self.line_starts.get(line as usize) else {
            return self.text.len() as u32;
        };
        let mut rest = self.text[start as usize..].trim_start_matches('\u{feff}').chars();
        while let Some(next) = rest.clone().next().filter(|next| !"\r\n".contains(*next))
            && let Some(left) = column.checked_sub(next.len_utf16() as u32)
        {
            (column, _) = (left, rest.next());
        }
        (self.text.len() - rest.as_str().len()) as u32
    }
}

/// What a made text stands for, from an offset up to the next origin.
#[derive(Clone, Copy, Debug)]
pub struct Origin {
    pub from: u32,
    pub span: Span,
    /// Whether the part is the text of `span` itself, so that each byte has a place of its own.
    pub is_copy: bool,
}

/// The start of a span as people count it: from 1, in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location<'a> {
    pub file: &'a str,
    pub line: usize,
    pub column: usize,
}

impl<'a> Location<'a> {
    /// The name of the module that the file is for.
    pub fn module(&self) -> &'a str {
        let built_in = self.file.strip_prefix("<built-in ").and_then(|it| it.strip_suffix('>'));
        built_in.unwrap_or_else(|| crate::files::stem(self.file.as_ref()))
    }
}

impl std::fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// The largest file that is read. It keeps offsets well within 32 bits.
const MAX_FILE_BYTES: u64 = 64 << 20;

/// Every text that a run has read.
#[derive(Clone, Default)]
pub struct Sources {
    files: Vec<Arc<Source>>,
}

impl Sources {
    pub fn add(&mut self, name: impl Into<String>, text: impl Into<String>) -> FileId {
        self.push(Source::new(name.into(), text.into()))
    }

    pub fn add_built_in(&mut self, module: &str, text: &str) -> FileId {
        let source = Source::new(format!("<built-in {module}>"), text.into());
        self.push(Source { built_in: true, ..source })
    }

    /// Adds a text that was made from `original`. Places in it are reported as their origins.
    pub fn add_derived(&mut self, original: FileId, text: String, origins: Vec<Origin>) -> FileId {
        self.push(Source { origins, ..Source::new(self.get(original).name.clone(), text) })
    }

    fn push(&mut self, source: Source) -> FileId {
        self.files.push(source.into());
        FileId(self.files.len() as u32 - 1)
    }

    /// The text that the user wrote for a span.
    pub fn original(&self, span: Span) -> Span {
        let origins = &self.get(span.file).origins;
        let part = |at: u32| origins[..origins.partition_point(|part| part.from <= at)].last();
        let last_byte = span.end.saturating_sub(1).max(span.start);
        let (Some(first), Some(last)) = (part(span.start), part(last_byte)) else { return span };
        let copied =
            |part: &Origin, at: u32| part.is_copy.then(|| part.span.start + (at - part.from));
        let start = copied(first, span.start).unwrap_or(first.span.start);
        let end = copied(last, span.end).unwrap_or(last.span.end);
        let end = end.max(if first.is_copy { start } else { first.span.end });
        self.original(Span { file: first.span.file, start, end })
    }

    /// Whether a translation has put this where it is, and it is no copy of the module's own text.
    pub fn is_made(&self, span: Span) -> bool {
        let origins = &self.get(span.file).origins;
        origins[..origins.partition_point(|part| part.from <= span.start)]
            .last()
            .is_some_and(|it| !it.is_copy)
    }

    /// Reads a file as UTF-8. Stray bytes become U+FFFD, which the lexers accept in comments only.
    pub fn read(&mut self, files: &Files, path: &Path) -> std::io::Result<FileId> {
        let bytes = files.read(path, MAX_FILE_BYTES)?.to_vec();
        if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
            return Err(std::io::Error::other("it is in UTF-16; save it as UTF-8"));
        }
        Ok(self.add_text(&path.display().to_string(), bytes))
    }

    pub fn add_text(&mut self, name: &str, mut bytes: Vec<u8>) -> FileId {
        // A lone carriage return ends a line too.
        for at in 0..bytes.len() {
            if bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n') {
                bytes[at] = b'\n';
            }
        }
        self.add(name, String::from_utf8_lossy(&bytes))
    }

    pub fn has(&self, file: FileId) -> bool {
        (file.0 as usize) < self.names().count()
    }

    pub fn get(&self, file: FileId) -> &Source {
        &self.files[file.0 as usize]
    }

    pub fn all(&self) -> impl Iterator<Item = &Source> {
        self.files.iter().map(|source| &**source)
    }

    /// The names of the files that hold modules and configurations, and of the other texts.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(|source| &*source.name).unique()
    }

    pub fn text(&self, span: Span) -> &str {
        &self.get(span.file).text[span.range()]
    }

    /// The number of bytes in the line where a span starts.
    pub fn line_length(&self, span: Span) -> usize {
        let source = self.get(span.file);
        let line = source.line_starts.partition_point(|&start| start <= span.start);
        let end = source.line_starts.get(line).map_or(source.text.len(), |&end| end as usize);
        end - source.line_starts[line - 1] as usize
    }

    pub fn locate(&self, span: Span) -> Location<'_> {
        let span = self.original(span);
        let source = self.get(span.file);
        let line = source.line_starts.partition_point(|&start| start <= span.start);
        let before = &source.text[source.line_starts[line - 1] as usize..span.start as usize];
        let column = before.trim_start_matches('\u{feff}').chars().count() + 1;
        Location { file: &source.name, line, column }
    }

    /// The place just after a span.
    pub fn locate_end(&self, span: Span) -> Location<'_> {
        let span = self.original(span);
        self.locate(Span { start: span.end, ..span })
    }

    /// The first and the last character of a span.
    pub fn ends(&self, span: Span) -> [Location<'_>; 2] {
        let span = self.original(span);
        let last = self.text(span).char_indices().next_back().map_or(0, |last| last.0 as u32);
        [span, Span { start: span.start + last, ..span }].map(|at| self.locate(at))
    }
}
