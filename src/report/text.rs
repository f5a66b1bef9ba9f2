//! Verdicts for people.

pub use super::diagnostics::diagnostics;
pub use super::trace::{changes, standpoint, trace};

use super::{Report, Statement, cause, engine_name, outcome_name};
use crate::control::Counts;
use crate::source::Sources;
use crate::verdict::{Obligations, Outcome, Shortfall, Simulated};
use console::style;
use indicatif::HumanCount;
use itertools::Itertools;
use std::io::{self, Write};

/// Values are broken into lines at this column.
pub const WIDTH: usize = 100;

pub fn shortfall(out: &mut impl Write, shortfall: &Shortfall, sources: &Sources) -> io::Result<()> {
    let [proved, open] = shortfall.headings().map(|heading| style(heading + ":").bold());
    writeln!(
        out,
        "{proved}\n{}\n{open}\n    {}\n",
        shortfall.partial.definitions,
        shortfall.open.replace('\n', "\n    ")
    )?;
    trace(out, &shortfall.trace, sources)
}

/// The trace, and what is wrong at its end.
pub fn evidence(out: &mut impl Write, statement: &Statement, sources: &Sources) -> io::Result<()> {
    let [because, blocked] = statement.cause_headings();
    statement.trace.into_iter().try_for_each(|own| trace(out, own, sources))?;
    let false_part = statement.because.map(std::slice::from_ref).unwrap_or_default();
    write!(out, "{}", cause::section(&because, false_part, sources))?;
    write!(out, "{}", cause::section(&blocked, statement.blocked, sources))
}

/// A line for each conjunct, a column for each action, and then the actions by their numbers.
pub fn obligations(table: &Obligations, sources: &Sources) -> String {
    let name = |(definition, span, _): &(_, _, _)| {
        format!("{definition}, line {}", sources.locate(*span).line)
    };
    let names = table.conjuncts.iter().map(name).collect_vec();
    let (first, other) = (
        names.iter().map(|name| name.chars().count()).fold(0, usize::max),
        table.actions.len().to_string().len(),
    );
    let columns = |cells: &mut dyn Iterator<Item = String>| {
        cells.map(|cell| format!("{cell:>other$}")).join(" ")
    };
    let mut lines = vec![
        "The actions that keep (.) and break (X) each conjunct:".into(),
        format!(
            "  {:first$}  {}",
            "",
            columns(&mut (1..=table.actions.len()).map(|number| number.to_string()))
        ),
    ];
    for (name, (.., cells)) in names.iter().zip(&table.conjuncts) {
        let mut marks = cells
            .iter()
            .map(|cell| cell.map_or("?", |is_kept| if is_kept { "." } else { "X" }).into());
        let line = format!(
            "  {name:first$}  {}  {}",
            columns(&mut marks),
            table.with(cells, Some(false)).unique().join(", ")
        );
        lines.push(line.trim_end().into());
    }
    let legend =
        (1..).zip(&table.actions).map(|(number, action)| format!("{number} {action}")).chunks(5);
    lines.extend(legend.into_iter().map(|mut some| format!("  {}", some.join(", "))));
    lines.join("\n") + "\n"
}

pub fn counts(counts: Counts) -> String {
    let (distinct, generated) = (HumanCount(counts.distinct), HumanCount(counts.generated));
    let states = if counts.distinct == 1 { "state" } else { "states" };
    format!("{distinct} distinct {states}, {generated} generated, depth {}", counts.depth)
}

pub fn outcome(out: &mut impl Write, statement: &Statement) -> io::Result<()> {
    let outcome = style(outcome_name(statement.outcome)).bold();
    let outcome = match statement.outcome {
        Outcome::Ok => outcome.green(),
        Outcome::Unknown | Outcome::Unsupported => outcome.yellow(),
        _ => outcome.red(),
    };
    writeln!(out, "{outcome}: {}", statement.summary)
}

pub fn conclusion(out: &mut impl Write, report: &Report, seconds: f64) -> io::Result<()> {
    let Report { statement, others, figures, .. } = report;
    if statement.summary.is_empty() {
        return Ok(());
    }
    std::iter::once(statement).chain(others).try_for_each(|one| outcome(out, one))?;
    let Some(engine) = figures.engine else { return Ok(()) };
    let mut facts = vec![format!("{} engine", engine_name(engine))];
    let reduced = if figures.sorts.is_empty() { "" } else { " (up to symmetry)" };
    facts.extend(figures.counts.map(|all| counts(all) + reduced));
    facts.extend(figures.simulated.map(|Simulated { seed, generated, .. }| {
        format!("{} states generated, seed {seed}", HumanCount(generated))
    }));
    facts.extend(figures.seed.map(|seed| format!("seed {seed}")));
    facts.push(format!("{seconds:.2} s"));
    let chance = report.collision_chance().filter(|&chance| chance > 0.0);
    let chance = chance.map(|chance| format!("; chance of a fingerprint collision {chance:.1e}"));
    writeln!(out, "{}", style(facts.join(", ") + &chance.unwrap_or_default()).dim())
}
