//! Comments as paragraphs.
//!
//! Boxes and delimiters go, lines that were filled are filled anew, and all other line breaks stay.
//! Tables and drawings are kept verbatim. Nothing in a comment is ever taken for LaTeX or HTML.

use super::scan::{Piece, TAB_STOP};
use super::words::Vocabulary;
use super::{Paragraph, Run, Style};
use itertools::Itertools;

/// TeX holds a whole paragraph in its memory.
const MAX_PARAGRAPH: usize = 10_000;

/// Lines that start so are never the rest of a sentence. Tools write all but the first.
const OPENERS: [&str; 5] =
    ["@", "Last modified", "Created ", "BEGIN TRANSLATION", "END TRANSLATION"];

/// A line of a comment, with spaces in place of its delimiters.
struct Text {
    text: String,
    is_verbatim: bool,
}

impl Text {
    fn indent(&self) -> usize {
        self.text.len() - self.text.trim_start_matches(' ').len()
    }

    fn width(&self) -> usize {
        self.text.chars().count()
    }
}

impl Vocabulary<'_> {
    pub fn paragraphs(&self, comments: &[Piece]) -> Vec<Paragraph> {
        let lines = mark_verbatim(comments.iter().flat_map(bare_lines));
        let filled = || lines.iter().filter(|line| !line.text.is_empty());
        let margin = filled().map(Text::indent).min().unwrap_or(0);
        let width = filled().filter(|line| !line.is_verbatim).map(Text::width).max().unwrap_or(0);
        let mut paragraphs = Vec::new();
        for block in lines.split(|line| line.text.is_empty()) {
            let (mut rest, mut is_apart) = (block, !paragraphs.is_empty());
            while let [first, ..] = rest {
                let marker = marker(&first.text).filter(|_| !first.is_verbatim);
                let mut size = 0;
                let goes_on = |pair: &&[Text]| {
                    size += pair[0].text.len();
                    let is_hanging = marker.is_some() && pair[1].indent() > first.indent();
                    (pair[1].indent() == first.indent() || is_hanging)
                        && size < MAX_PARAGRAPH
                        && self.is_filled(&pair[0], &pair[1], (margin, width))
                };
                let (own, after) = rest.split_at(1 + rest.windows(2).take_while(goes_on).count());
                let (indent, runs) = match first.is_verbatim {
                    true => (0, vec![Run::new(&first.text[margin..], Style::Verbatim)]),
                    false => {
                        let words = own.iter().flat_map(|line| line.text.split_whitespace());
                        let text = words.skip(marker.iter().count()).join(" ");
                        (first.indent() - margin, self.runs(&text))
                    }
                };
                let marker = marker.map(|marker| marker.replace('*', "•").replace('-', "–"));
                paragraphs.push(Paragraph { is_apart, indent, marker, runs });
                (rest, is_apart) = (after, false);
            }
        }
        paragraphs
    }

    /// Whether the author broke between two lines only for want of room.
    fn is_filled(&self, line: &Text, next: &Text, (margin, width): (usize, usize)) -> bool {
        let start = next.text.trim_start();
        let word = start.split(' ').next().unwrap_or_default();
        let is_full = width >= margin + 40 && line.width() + word.len() + 2 > width;
        let is_unfinished = line.text.ends_with(|c: char| c.is_alphanumeric() || c == ',')
            && line.text.split_whitespace().count() > 3
            && word.starts_with(char::is_lowercase);
        [line, next].iter().all(|line| !line.is_verbatim && !self.is_formula(&line.text))
            && marker(start).is_none()
            && !OPENERS.iter().any(|opener| start.starts_with(opener))
            && (is_full || is_unfinished)
    }
}

/// The bullet or the number that a line starts with.
fn marker(line: &str) -> Option<&str> {
    let (word, _) = line.trim_start().split_once(' ')?;
    let label = word.trim_start_matches('(').strip_suffix(['.', ')']).unwrap_or_default();
    let is_number =
        (1..=2).contains(&label.len()) && label.bytes().all(|byte| byte.is_ascii_digit());
    let is_letter =
        label.len() == 1 && word.ends_with(')') && label.starts_with(char::is_alphabetic);
    (is_number || is_letter || matches!(word, "-" | "*" | "•")).then_some(word)
}

/// A control character could reorder or hide the text around it.
pub fn printable(c: char) -> char {
    match c {
        '\t' | '\r' | '\x0c' => ' ',
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ if c.is_control() => char::REPLACEMENT_CHARACTER,
        _ => c,
    }
}

/// The lines of a comment in their columns, without its delimiters and the stars of a box.
fn bare_lines(comment: &Piece) -> Vec<String> {
    // Only the distances between lines count, and those are small.
    let start = " ".repeat(comment.start.column.min(1000));
    let mut lines: Vec<String> = (start + comment.text).lines().map(expand_tabs).collect();
    let last = lines.len() - 1;
    let is_starred = |line: &String| line.trim().is_empty() || line.trim_start().starts_with('*');
    let has_left_edge = lines[1..].iter().all(is_starred);
    for (index, line) in lines.iter_mut().enumerate() {
        let whole = line.trim();
        let opened = whole.strip_prefix("(*").or(whole.strip_prefix(r"\*"));
        let mut text =
            opened.or(whole.strip_prefix('*').filter(|_| has_left_edge)).unwrap_or(whole);
        if whole.ends_with("*)")
            && (whole.starts_with("(*") || index == last && !whole.starts_with(r"\*"))
        {
            text = text[..text.len() - 1].trim_end_matches('*');
        }
        if whole.starts_with("(**") {
            text = text.trim_end_matches('*');
        }
        if text.len() < whole.len() || text.bytes().all(|byte| byte == b'*') {
            let stars = text.len() - text.trim_start_matches('*').len();
            text = &text[stars..];
        }
        let indent = text.as_ptr().addr() - line.as_ptr().addr();
        *line = format!("{}{text}", " ".repeat(indent)).trim_end().into();
    }
    // The text after `(*` need not line up with the lines below it.
    let indent = |line: &String| line.len() - line.trim_start_matches(' ').len();
    if let [first, second, ..] = &mut lines[..]
        && !second.is_empty()
    {
        first.drain(..indent(first).saturating_sub(indent(second)));
    }
    lines
}

fn expand_tabs(line: &str) -> String {
    let (mut expanded, mut column) = (String::new(), 0usize);
    for c in line.chars() {
        let width = if c == '\t' { TAB_STOP - column % TAB_STOP } else { 1 };
        expanded.extend(std::iter::repeat_n(printable(c), width));
        column += width;
    }
    expanded
}

/// Verbatim is what stands between TLATeX's marks `` `. `` and `.'`, and any table or drawing. Its
/// marks for LaTeX, `` `^ `` and `^'`, are dropped, and what they enclose is text like the rest.
fn mark_verbatim(lines: impl Iterator<Item = String>) -> Vec<Text> {
    let mut lines: Vec<Text> = lines.map(|text| Text { text, is_verbatim: false }).collect();
    for (open, close) in [("`.", ".'"), ("`^", "^'")] {
        let mut opened = None;
        for index in 0..lines.len() {
            opened = opened.or(lines[index].text.contains(open).then_some(index));
            let Some(first) = opened.take_if(|_| lines[index].text.contains(close)) else {
                continue;
            };
            for line in &mut lines[first..=index] {
                line.text = line.text.replace(open, "  ").replace(close, "  ").trim_end().into();
                line.is_verbatim |= open == "`.";
            }
        }
    }
    let is_drawn = |line: &Text| {
        let text = line.text.trim_start();
        let has_columns =
            text.match_indices("   ").any(|(at, _)| !text[..at].trim_end().ends_with('.'));
        has_columns && marker(text).is_none()
            || ["---", "___", "| ", "+-"].iter().any(|stroke| text.starts_with(stroke))
    };
    for block in lines.split_mut(|line| line.text.is_empty()) {
        let drawn = block.iter().positions(is_drawn).collect_vec();
        if let [first, .., last] = drawn[..]
            && 2 * drawn.len() > last - first
        {
            block[first..=last].iter_mut().for_each(|line| line.is_verbatim = true);
        }
    }
    lines
}
