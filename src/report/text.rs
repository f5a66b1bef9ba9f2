//! Verdicts and traces for people.

pub use super::diagnostics::diagnostics;

use super::{Report, Statement, engine_name, outcome_name};
use crate::control::Counts;
use crate::eval::State;
use crate::ir::Variable;
use crate::model::Steps;
use crate::source::Sources;
use crate::value::{Pretty, Value};
use crate::verdict::{
    Action, Coverage, Loop, Obligations, Outcome, Shortfall, Simulated, Trace, TraceState,
};
use console::style;
use indicatif::HumanCount;
use itertools::Itertools;
use std::io::{self, Write};

/// Values are broken into lines at this column.
pub const WIDTH: usize = 100;

fn heading(lead: String, action: &Action, sources: &Sources) -> String {
    let place = sources.locate(action.span);
    let place = style(format!("({}:{})", place.file, place.line)).dim();
    format!("{}  {place}", style(format!("{lead}: {action}")).bold())
}

/// A state as a TLA+ formula, in which `*` marks the variables that the step changed.
fn state(out: &mut impl Write, trace: &Trace, index: usize, sources: &Sources) -> io::Result<()> {
    writeln!(
        out,
        "{}",
        heading(format!("State {}", index + 1), &trace.states[index].action, sources)
    )?;
    let before = trace.shown(index.saturating_sub(1));
    for (position, (name, value)) in trace.shown(index).into_iter().enumerate() {
        let has_changed = before.get(position) != Some(&(name, value));
        let lead = format!(
            "{} {}{name} = ",
            if has_changed { '*' } else { ' ' },
            if trace.is_of_actions { "" } else { "/\\ " }
        );
        let line = style(format!("{lead}{}", Pretty { value, column: lead.len(), width: WIDTH }));
        writeln!(out, "{}", if has_changed { line.yellow() } else { line })?;
    }
    writeln!(out)
}

/// What differs in two states, with its value in the second.
fn changes(variables: &[Variable], before: Option<&State>, after: &State) -> String {
    let points = |at: usize| {
        changed_points(variables[at].name.to_string(), before.map(|before| &before[at]), &after[at])
    };
    (0..after.len()).flat_map(points).join(", ")
}

/// As in `pc[t1] = "done"`, for as long as a function keeps its domain.
fn changed_points(path: String, old: Option<&Value>, new: &Value) -> Vec<String> {
    match (old.filter(|old| old.domain() == new.domain()).map(Value::range), new.pairs()) {
        _ if old == Some(new) => Vec::new(),
        (Some(Ok(before)), Ok(after)) => {
            let inner = |((key, new), old): ((Value, _), _)| {
                changed_points(format!("{path}[{}]", key.brief()), Some(old), new)
            };
            after.zip(before).flat_map(inner).collect()
        }
        _ => vec![format!("{path} = {}", new.brief())],
    }
}

/// Numbered actions in a column, each with a remark beside it.
fn numbered(
    out: &mut impl Write,
    rows: &[(String, String)],
    from: usize,
    all: &[(String, String)],
) -> io::Result<()> {
    let width = all.iter().map(|row| row.0.chars().count()).fold(0, usize::max).min(WIDTH / 2);
    (from + 1..).zip(rows).try_for_each(|(number, (action, remark))| {
        let line = format!("{number:4}  {action:width$}  {}", style(remark).dim());
        writeln!(out, "{}", console::truncate_str(line.trim_end(), 2 * WIDTH, "..."))
    })
}

/// One line for each action, with the components that it moves.
fn actions(out: &mut impl Write, trace: &Trace) -> io::Result<()> {
    let closing = trace
        .lasso
        .iter()
        .filter_map(|lasso| Some((lasso.action.as_ref()?, &trace.states[lasso.back_to].values)));
    let steps =
        trace.states.iter().skip(1).map(|state| (&state.action, &state.values)).chain(closing);
    let row = |((action, after), before): ((&Action, _), &TraceState)| {
        (action.to_string(), changes(&trace.variables, Some(&before.values), after))
    };
    let rows = steps.zip(&trace.states).map(row).collect_vec();
    let (lead, cycle) =
        rows.split_at(trace.lasso.as_ref().map_or(rows.len(), |lasso| lasso.back_to));
    numbered(out, lead, 0, &rows)?;
    if !cycle.is_empty() {
        writeln!(out, "{}", style("and then, for ever:").bold())?;
        numbered(out, cycle, lead.len(), &rows)?;
    }
    if rows.is_empty() { Ok(()) } else { writeln!(out) }
}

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

pub fn trace(out: &mut impl Write, trace: &Trace, sources: &Sources) -> io::Result<()> {
    if trace.is_of_actions {
        return actions(out, trace);
    }
    (0..trace.states.len()).try_for_each(|index| state(out, trace, index, sources))?;
    match &trace.lasso {
        Some(Loop { back_to, action: Some(action) }) => {
            writeln!(
                out,
                "{}\n",
                heading(format!("Back to state {}", back_to + 1), action, sources)
            )
        }
        Some(_) => writeln!(
            out,
            "{}\n",
            style(format!("State {}: Stuttering", trace.states.len() + 1)).bold()
        ),
        None => Ok(()),
    }
}

/// The end of a walk: its state, the remarks on it, and the first steps from it.
pub fn standpoint(
    out: &mut impl Write,
    trace: &Trace,
    remarks: &[String],
    (steps, most): (&Steps, usize),
    sources: &Sources,
) -> io::Result<()> {
    trace.states.len().checked_sub(1).map_or(Ok(()), |last| state(out, trace, last, sources))?;
    remarks.iter().try_for_each(|remark| writeln!(out, "{}", style(remark).red().bold()))?;
    let here = trace.states.last().map(|last| &last.values);
    let rows = steps
        .all
        .iter()
        .take(most)
        .map(|(action, state)| (action.to_string(), changes(&trace.variables, here, state)))
        .collect_vec();
    numbered(out, &rows, 0, &rows)?;
    match steps.all.len() - rows.len() {
        0 if rows.is_empty() && steps.gap.is_none() => writeln!(out, "No step is possible."),
        0 => Ok(()),
        more => writeln!(out, "      and {more} more, which `state` lists"),
    }
}

/// The head of a table of the actions, and then its rows.
pub fn coverage_rows(actions: &[Coverage], sources: &Sources) -> Vec<[String; 4]> {
    let cells = |action: &Coverage| {
        let place = sources.locate(action.span);
        let (steps, states) = match (action.counts, action.occurs) {
            (Some((steps, states)), _) => {
                (HumanCount(steps).to_string(), HumanCount(states).to_string())
            }
            (_, Some(occurs)) => (if occurs { "yes" } else { "never" }.into(), String::new()),
            _ => ("unknown".into(), String::new()),
        };
        [action.name.to_string(), format!("{}:{}", place.file, place.line), steps, states]
    };
    let head = actions.first().map(|first| match first.counts {
        Some(_) => ["action", "place", "steps", "new states"].map(String::from),
        None => ["action", "place", "occurs", ""].map(String::from),
    });
    head.into_iter().chain(actions.iter().map(cells)).collect()
}

pub fn coverage(out: &mut impl Write, actions: &[Coverage], sources: &Sources) -> io::Result<()> {
    let rows = coverage_rows(actions, sources);
    let [a, b, c, d] = [0, 1, 2, 3]
        .map(|column| rows.iter().map(|row| row[column].chars().count()).fold(0, usize::max));
    for [name, place, steps, states] in &rows {
        writeln!(
            out,
            "{}",
            format!("{name:a$}  {place:b$}  {steps:>c$}  {states:>d$}").trim_end()
        )?;
    }
    if rows.is_empty() { Ok(()) } else { writeln!(out) }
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
    facts.push(format!("{seconds:.2} s"));
    let chance = report.collision_chance().filter(|&chance| chance > 0.0);
    let chance = chance.map(|chance| format!("; chance of a fingerprint collision {chance:.1e}"));
    writeln!(out, "{}", style(facts.join(", ") + &chance.unwrap_or_default()).dim())
}
