//! A module as a page: LaTeX or HTML.
//!
//! This works from tokens and their places, not from the tree, so it keeps the author's lines and
//! serves PlusCal too. `scan` finds the tokens, `rows` sets them in lines, `prose` and `words` make
//! paragraphs of comments, and `align` finds what must stand in one column. Widths are left to TeX
//! and to the browser.

mod align;
mod glyphs;
pub mod html;
pub mod latex;
mod prose;
mod rows;
mod scan;
mod words;

use crate::source::FileId;

pub struct Page {
    rows: Vec<Row>,
    /// For each stop, the items that stand at it, as the indices of a row and of an item.
    stops: Vec<Vec<(usize, usize)>>,
}

impl Page {
    /// Any text will do, but it should be a module.
    pub fn new(file: FileId, text: &str) -> Page {
        let mut rows = rows::of(file, &scan::pieces(file, text));
        let stops = align::stops(&mut rows);
        Page { rows, stops }
    }

    fn title(&self) -> &str {
        let mut names = self.rows.iter().filter_map(|row| match row {
            Row::Header(name) => Some(name),
            _ => None,
        });
        names.next().map_or("", String::as_str)
    }

    /// All that must fit to the left of a stop.
    fn extents(&self, stop: StopId) -> impl Iterator<Item = Extent<'_>> {
        self.stops[stop].iter().map(|&(row, item)| match &self.rows[row] {
            Row::Line(line) => line.extent(item),
            _ => unreachable!("only lines have items"),
        })
    }
}

enum Row {
    Blank,
    /// With the module's name.
    Header(String),
    Separator,
    Footer,
    Line(Line),
}

/// A horizontal position that items of several lines share. It lies as far left as they all allow.
type StopId = usize;

/// So many columns of the source to the right of a stop, or of the margin.
#[derive(Clone, Copy, Default)]
struct Place {
    stop: Option<StopId>,
    columns: usize,
}

#[derive(Default)]
struct Line {
    indent: Place,
    items: Vec<Item>,
    /// The comment that ends the line. The last item, which has no text, marks its start.
    comment: Vec<Paragraph>,
}

struct Item {
    run: Run,
    /// The space after it.
    gap: Gap,
    /// Its columns in the source, from 0.
    columns: std::ops::Range<usize>,
    stop: Option<StopId>,
}

/// Items in a row, and where they start.
struct Extent<'a> {
    start: Place,
    items: &'a [Item],
}

impl Line {
    /// What stands before an item, back to the last stop.
    fn extent(&self, item: usize) -> Extent<'_> {
        let before = &self.items[..item];
        match before.iter().rposition(|item| item.stop.is_some()) {
            Some(at) => {
                Extent { start: Place { stop: before[at].stop, columns: 0 }, items: &before[at..] }
            }
            None => Extent { start: self.indent, items: before },
        }
    }

    /// Each stop with what stands before it, and then what follows the last.
    fn cells(&self) -> impl Iterator<Item = (Extent<'_>, Option<StopId>)> {
        let stops = self.items.iter().enumerate().filter(|(_, item)| item.stop.is_some());
        let ends = stops.map(|(index, item)| (index, item.stop)).chain([(self.items.len(), None)]);
        ends.map(|(index, stop)| (self.extent(index), stop))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Gap {
    None,
    Thin,
    Space,
    Wide,
}

/// Text in one style, with mathematical symbols in Unicode.
#[derive(Clone)]
struct Run {
    text: String,
    style: Style,
    script: Script,
}

impl Run {
    fn new(text: impl Into<String>, style: Style) -> Run {
        Run { text: text.into(), style, script: Script::Normal }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    /// Prose, numbers and punctuation.
    Plain,
    Name,
    Keyword,
    /// PlusCal's keywords, and the temporal quantifiers.
    Bold,
    String,
    Symbol,
    Verbatim,
    /// A comment that code follows on its line.
    Remark,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Script {
    Normal,
    Sub,
    Super,
}

struct Paragraph {
    /// Whether an empty line comes before it.
    is_apart: bool,
    /// In columns of the source.
    indent: usize,
    /// The bullet or number of a list item, which the other lines are set clear of.
    marker: Option<String>,
    runs: Vec<Run>,
}

#[cfg(test)]
mod tests {
    use super::{Page, html, latex};
    use crate::source::Sources;

    #[test]
    fn any_text_gives_balanced_markup() {
        let parts = "\n|\n|\n  |\n    |  |   | | |\t|(*|*)|\\*|***|x|x|Name|== |/\\ |= |a: |\"|'|`|`.|.'|\
            {|}|(|)|[|]_|<<|>>|^|WF_|!|- |1. |<1>a|\\|%|<i>|é|\u{a0}|∀|中|\0|\u{301}|----|====|THEN |\
            ---- MODULE M ----|(* --algorithm A {|--fair algorithm |end algorithm|;";
        let (parts, file) = (Vec::from_iter(parts.split('|')), Sources::default().add("", ""));
        for seed in 0..400 {
            let mut random = fastrand::Rng::with_seed(seed);
            let body: String = (0..80).map(|_| parts[random.usize(..parts.len())]).collect();
            let text = format!("---- MODULE M ----\n{body}");
            let page = Page::new(file, &text);
            let tex = latex::document(&page, true).text.replace(r"\{", "").replace(r"\}", "");
            let html = html::document(&page, true);
            let pairs = [(&tex, "{", "}"), (&html, "<span", "</span>"), (&html, "<i>", "</i>")];
            for (markup, open, close) in pairs {
                assert_eq!(markup.matches(open).count(), markup.matches(close).count(), "{text}");
            }
            assert!(tex.is_ascii() && tex.matches('$').count().is_multiple_of(2), "{text}");
        }
    }
}
