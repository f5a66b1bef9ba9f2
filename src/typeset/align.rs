//! Carries the columns of the source over to a proportional font.
//!
//! Indentation has a meaning in TLA+, so a line starts exactly under the item that it starts under
//! in the source, or else to the right of the nearest landmark to the left. Within lines, only what the
//! author has visibly lined up is aligned, because much falls in one column by chance.

use super::rows::nesting;
use super::{Item, Line, Place, Row, Script, StopId, Style};
use foldhash::HashMap;

/// How many columns two comments may be apart, and still be meant to line up.
const SLACK: usize = 3;

/// The indices of a row and of an item in it.
type Spot = (usize, usize);

/// An item that later lines may line up with.
struct Mark {
    spot: Spot,
    column: usize,
    /// Whether a line is indented from it: it starts its line, or is no mere operand.
    is_landmark: bool,
    /// Like items in the lines above, which join it if a later one shows that they are lined up.
    twins: Vec<Spot>,
}

/// Sets the indent of each line and the stop of each item, and returns the items at each stop.
pub fn stops(rows: &mut [Row]) -> Vec<Vec<Spot>> {
    let starts = rows
        .iter()
        .filter_map(|row| if let Row::Line(line) = row { code(line).first() } else { None });
    let margin = starts.map(|item| item.columns.start).min().unwrap_or(0);
    let (stops, marks, comments) = Default::default();
    let mut aligner = Aligner { rows, margin, stops, marks, comments, last_blank: 0 };
    for row in 0..aligner.rows.len() {
        match aligner.rows[row] {
            Row::Line(_) => aligner.align(row),
            Row::Blank => aligner.last_blank = row,
            _ => aligner.marks.clear(),
        }
    }
    aligner.stops
}

struct Aligner<'a> {
    rows: &'a mut [Row],
    margin: usize,
    stops: Vec<Vec<Spot>>,
    /// By column: those of the last line, and those of earlier lines to the left of its start.
    marks: Vec<Mark>,
    /// The first comment after code in each column.
    comments: HashMap<usize, Spot>,
    last_blank: usize,
}

impl Aligner<'_> {
    fn line(&mut self, row: usize) -> &mut Line {
        match &mut self.rows[row] {
            Row::Line(line) => line,
            _ => unreachable!("only lines have items"),
        }
    }

    fn item(&mut self, (row, index): Spot) -> &mut Item {
        &mut self.line(row).items[index]
    }

    fn align(&mut self, row: usize) {
        let column = self.item((row, 0)).columns.start;
        let kept = self.marks.partition_point(|mark| mark.column <= column);
        let is_anchor = |mark: &&Mark| mark.column == column || mark.is_landmark;
        let (anchor, from) = match self.marks[..kept].iter().rfind(is_anchor) {
            Some(&Mark { spot, column, .. }) => (Some(self.stop_at(spot)), column),
            None => (None, self.margin),
        };
        self.line(row).indent = Place { stop: anchor, columns: column.saturating_sub(from) };
        let (length, all) = (code(self.line(row)).len(), self.line(row).items.len());
        // A comment or a label on a line of its own hides nothing above it.
        if length == 0 || length == 2 && self.follows_label((row, length)) {
            return;
        }
        let mut above = self.marks.split_off(kept);
        for index in candidates(code(self.line(row))) {
            let (spot, column) = ((row, index), self.item((row, index)).columns.start);
            let is_landmark = index == 0 || self.item(spot).run.style != Style::Name;
            let mut mark = Mark { spot, column, is_landmark, twins: Vec::new() };
            if let Ok(over) = above.binary_search_by_key(&column, |mark| mark.column) {
                self.line_up(&mut mark, &mut above[over]);
            }
            if index > 0 || column > from {
                self.marks.push(mark);
            }
        }
        if length < all {
            self.line_up_comment((row, length));
        }
    }

    /// Comments that are nearly in one column are put in one.
    fn line_up_comment(&mut self, spot @ (row, index): Spot) {
        let column = self.item(spot).columns.start;
        let after_code = self.item((row, index - 1)).columns.end;
        let near = column.saturating_sub(SLACK).max(after_code)..=column + SLACK;
        let earlier = near.filter_map(|column| Some((column, *self.comments.get(&column)?)));
        let earlier = earlier.filter(|(_, other)| other.0 > self.last_blank);
        let (shared, first) =
            earlier.min_by_key(|one| one.0.abs_diff(column)).unwrap_or((column, spot));
        self.comments.insert(shared, first);
        if first != spot {
            self.join(spot, first);
        }
        // A stop rests only on those in lower columns, so that none can rest on itself.
        if shared == column {
            self.marks.push(Mark { spot, column, is_landmark: true, twins: Vec::new() });
        }
    }

    fn line_up(&mut self, mark: &mut Mark, over: &mut Mark) {
        let is_near = over.spot.0 > self.last_blank;
        let text = self.item(mark.spot).run.text.clone();
        let Item { run, stop, .. } = self.item(over.spot);
        let is_twin = is_near && run.style == Style::Symbol && run.text == text;
        let is_in_column = stop.is_some_and(|stop| self.stops[stop].len() > 1);
        let is_like = is_operator(self.item(mark.spot)) == is_operator(self.item(over.spot));
        let is_padded =
            is_near && is_like && (self.is_padded(mark.spot) || self.is_padded(over.spot));
        let is_statement = self.follows_label(mark.spot);
        let is_branch = self.follows_keyword(mark.spot) && self.follows_keyword(over.spot);
        let is_wanted = is_in_column || matches!(&*text, "≜" | "↦" | "→");
        if is_padded || is_statement || is_branch && is_near || is_twin && is_wanted {
            for spot in std::mem::take(&mut over.twins).into_iter().chain([mark.spot]) {
                self.join(spot, over.spot);
            }
        } else if is_twin {
            mark.twins = std::mem::take(&mut over.twins);
            mark.twins.push(over.spot);
        }
    }

    fn is_padded(&mut self, (row, index): Spot) -> bool {
        matches!(&self.line(row).items[..=index], [.., before, item] if item.columns.start > before.columns.end + 1)
    }

    fn follows_keyword(&mut self, (row, index): Spot) -> bool {
        matches!(&self.line(row).items[..index], [.., last] if matches!(&*last.run.text, "THEN" | "ELSE"))
    }

    /// After `name:` at the start of a line, perhaps with a brace before or a sign after.
    fn follows_label(&mut self, (row, index): Spot) -> bool {
        let before = self.line(row).items[..index].iter();
        let words = before.filter(|item| !matches!(&*item.run.text, "{" | "+" | "−")).take(3);
        let words: Vec<_> = words.collect();
        matches!(words[..], [name, colon] if colon.run.text == ":" && name.columns.end == colon.columns.start)
    }

    fn join(&mut self, spot: Spot, other: Spot) {
        let stop = self.stop_at(other);
        if self.item(spot).stop.is_none() {
            self.item(spot).stop = Some(stop);
            self.stops[stop].push(spot);
        }
    }

    fn stop_at(&mut self, spot: Spot) -> StopId {
        let new = self.stops.len();
        let stop = *self.item(spot).stop.get_or_insert(new);
        if stop == new {
            self.stops.push(vec![spot]);
        }
        stop
    }
}

/// Whether it goes on with an expression, and cannot start one.
fn is_operator(Item { run, .. }: &Item) -> bool {
    run.style == Style::Symbol && nesting(&run.text) <= 0 && !"∧∨∀∃¬□◇−!".contains(&run.text)
}

fn code(line: &Line) -> &[Item] {
    &line.items[..line.items.len() - usize::from(!line.comment.is_empty())]
}

/// The items that something can be under on purpose: the first, those after a space, every bullet,
/// and those after a bracket that is still open at the end of the line.
fn candidates(items: &[Item]) -> Vec<usize> {
    let mut open = Vec::new();
    for (index, item) in items.iter().enumerate() {
        match nesting(&item.run.text) {
            1 => open.push(index),
            -1 => drop(open.pop()),
            _ => {}
        }
    }
    let is_candidate = |&index: &usize| {
        let Item { run, columns, .. } = &items[index];
        index == 0
            || run.script == Script::Normal
                && (columns.start > items[index - 1].columns.end
                    || matches!(run.text.as_str(), "∧" | "∨")
                    || open.contains(&(index - 1)))
    };
    (0..items.len()).filter(is_candidate).collect()
}
