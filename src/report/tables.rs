//! The tables of `--coverage` and `--profile`, for the text and the page alike.

use super::cause::{line_of, quoted};
use crate::eval::Measure;
use crate::source::Sources;
use crate::verdict::{Costs, Coverage, Figures, Passage, PointKind, Variety};
use indicatif::HumanCount;
use itertools::Itertools;
use std::io::{self, Write};

const MAX_QUOTED: usize = 48;
/// Of more levels, an even selection is shown.
const MAX_LEVELS: usize = 40;

pub struct Table {
    pub title: &'static str,
    pub head: Vec<&'static str>,
    /// The columns after these hold numbers.
    pub labels: usize,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub cells: Vec<String>,
    pub is_dead: bool,
}

fn row<const N: usize>(cells: [String; N]) -> Row {
    Row { cells: cells.into(), is_dead: false }
}

fn count(number: u64) -> String {
    HumanCount(number).to_string()
}

/// Those that have rows.
pub fn all(figures: &Figures, sources: &Sources) -> Vec<Table> {
    let growth = &figures.growth;
    let tables =
        [actions(&figures.coverage, sources), variables(&growth.variables), levels(&growth.levels)];
    let costs = figures.costs.iter().map(|costs| profile(costs, sources));
    tables.into_iter().chain(costs).filter(|table| !table.rows.is_empty()).collect()
}

fn known(occurs: Option<bool>) -> String {
    occurs.map_or("unknown", |occurs| if occurs { "yes" } else { "never" }).into()
}

fn actions(actions: &[Coverage], sources: &Sources) -> Table {
    let guard = |&Passage { point, is_passed, states }: &Passage| {
        let lead = match point.kind {
            PointKind::Guard => "",
            PointKind::Choice => "a member of ",
            PointKind::Branch => "branch ",
        };
        let text = format!(
            "{}{lead}{}",
            "  ".repeat(point.depth + 1),
            quoted(point.span, sources, MAX_QUOTED)
        );
        let place = line_of(point.span, sources);
        let row = match states {
            Some(0) => row([text, place, String::new(), String::new(), known(is_passed)]),
            Some(states) => row([text, place, String::new(), String::new(), count(states)]),
            None => row([text, place, known(is_passed)]),
        };
        Row { is_dead: is_passed == Some(false), ..row }
    };
    let rows = actions.iter().flat_map(|action| {
        let (name, place) = (action.name.to_string(), line_of(action.span, sources));
        let own = match action.counts {
            Some((steps, states)) => row([name, place, count(steps), count(states)]),
            None => row([name, place, known(action.occurs)]),
        };
        let own = Row { is_dead: action.occurs == Some(false), ..own };
        std::iter::once(own).chain(action.guards.iter().map(&guard))
    });
    let mut head = match actions.first().is_some_and(|first| first.counts.is_some()) {
        true => vec!["action", "place", "steps", "new states", "passed in states"],
        false => vec!["action", "place", "occurs"],
    };
    let rows = rows.collect_vec();
    head.truncate(rows.iter().map(|row| row.cells.len()).fold(0, usize::max));
    Table { title: "Coverage", head, labels: 2, rows }
}

fn variables(variables: &[Variety]) -> Table {
    let rows = variables.iter().sorted_by_key(|it| std::cmp::Reverse(it.values)).map(|it| {
        let about = if it.is_estimate { "about " } else { "" };
        row([it.name.to_string(), format!("{about}{}", count(it.values))])
    });
    Table { title: "Variables", head: vec!["variable", "values"], labels: 1, rows: rows.collect() }
}

fn levels(levels: &[(usize, u64)]) -> Table {
    let stride = levels.len().div_ceil(MAX_LEVELS);
    let shown = (0..levels.len()).filter(|at| at % stride == 0 || at + 1 == levels.len());
    let rows = shown.map(|at| {
        let (depth, states) = levels[at];
        let growth = at.checked_sub(1).map(|before| states as f64 / levels[before].1 as f64);
        row([
            depth.to_string(),
            count(states),
            growth.map_or(String::new(), |it| format!("x{it:.2}")),
        ])
    });
    Table {
        title: "Levels",
        head: vec!["depth", "new states", "growth"],
        labels: 0,
        rows: rows.collect(),
    }
}

/// A cost, and its share of all.
pub fn cost(costs: &Costs, amount: u64) -> (String, f64) {
    let text = match costs.measure {
        Measure::Gates => count(amount),
        Measure::Microseconds => format!("{:.3}", amount as f64 / 1e6),
    };
    let all = costs.definitions.iter().map(|it| it.amount).sum::<u64>() + costs.merging;
    (text, amount as f64 / all as f64)
}

pub fn unit(costs: &Costs) -> &'static str {
    if costs.measure == Measure::Gates { "gates" } else { "seconds" }
}

fn profile(costs: &Costs, sources: &Sources) -> Table {
    let own = costs
        .definitions
        .iter()
        .map(|it| (it.name.to_string(), line_of(it.span, sources), it.amount));
    let merging = (costs.merging > 0)
        .then(|| ("(merging the branches)".into(), String::new(), costs.merging));
    let rows = own.chain(merging).map(|(name, place, amount)| {
        let (amount, share) = cost(costs, amount);
        row([name, place, amount, format!("{:.1}%", 100.0 * share)])
    });
    let head = vec!["definition", "place", unit(costs), "share"];
    Table { title: "Profile", head, labels: 2, rows: rows.collect() }
}

impl Table {
    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let head = Row { cells: self.head.iter().map(|&it| it.into()).collect(), is_dead: false };
        let rows = || std::iter::once(&head).chain(&self.rows);
        let width = |column: usize| {
            let cells = rows().filter_map(|row| row.cells.get(column));
            cells.map(|cell| cell.chars().count()).fold(0, usize::max)
        };
        let widths = (0..self.head.len()).map(width).collect_vec();
        for Row { cells, is_dead } in rows() {
            let mut cells = cells.iter().zip(&widths).enumerate().map(|(at, (cell, &width))| {
                if at < self.labels { format!("{cell:width$}") } else { format!("{cell:>width$}") }
            });
            let line = console::style(cells.join("  ").trim_end().to_string());
            writeln!(out, "{}", if *is_dead { line.red() } else { line })?;
        }
        writeln!(out)
    }
}
