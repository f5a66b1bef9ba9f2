//! Traces for people.

use super::cause::line_of;
use super::text::WIDTH;
use crate::eval::State;
use crate::ir::Variable;
use crate::model::Steps;
use crate::source::Sources;
use crate::value::{Change, Edit, Pretty, Value};
use crate::verdict::{Action, Loop, Trace, TraceState};
use console::style;
use itertools::Itertools;
use std::io::{self, Write};

/// A trace whose whole states would take more lines shows only what changes.
const LONG: usize = 60;

fn heading(
    out: &mut impl Write,
    lead: String,
    action: &Action,
    sources: &Sources,
) -> io::Result<()> {
    let place = style(format!("({})", line_of(action.span, sources))).dim();
    writeln!(out, "{}  {place}", style(format!("{lead}: {action}")).bold())?;
    action.own_choices().try_for_each(|choice| {
        writeln!(
            out,
            "{}",
            style(after(format!("  with {} = ", choice.name), &choice.value)).cyan()
        )
    })
}

fn after(lead: String, value: &Value) -> String {
    format!("{lead}{}", Pretty { value, column: lead.chars().count(), width: WIDTH })
}

/// A state as a TLA+ formula, in which `*` marks the variables that the step changed.
fn state(out: &mut impl Write, trace: &Trace, index: usize, sources: &Sources) -> io::Result<()> {
    heading(out, format!("State {}", index + 1), &trace.states[index].action, sources)?;
    let before = trace.visible(index.saturating_sub(1));
    for (name, value) in trace.visible(index) {
        let has_changed = !before.contains(&(name, value));
        let mark = if has_changed { '*' } else { ' ' };
        let bullet = if trace.is_of_actions { "" } else { "/\\ " };
        let line = style(after(format!("{mark} {bullet}{name} = "), value));
        writeln!(out, "{}", if has_changed { line.yellow() } else { line })?;
    }
    writeln!(out)
}

/// What a step changes. The user's own expressions are shown in any case.
fn step(out: &mut impl Write, trace: &Trace, index: usize, sources: &Sources) -> io::Result<()> {
    let TraceState { action, extras, .. } = &trace.states[index];
    heading(out, format!("State {}", index + 1), action, sources)?;
    let (before, now) = (trace.visible(index - 1), trace.visible(index));
    for (at, &(name, value)) in now.iter().enumerate() {
        let is_extra = at + extras.len() >= now.len();
        let old = before.iter().find(|old| old.0 == name).map(|old| old.1);
        if is_extra && old == Some(value) {
            writeln!(out, "{}", after(format!("  {name} = "), value))?;
            continue;
        }
        for (words, value) in differences(name, old.filter(|_| !is_extra), value) {
            let lead = format!("* {words}");
            writeln!(out, "{}", style(value.map_or(lead.clone(), |it| after(lead, it))).yellow())?;
        }
    }
    writeln!(out)
}

/// Each as its words, and the value that follows them.
pub fn differences<'v>(
    name: &str,
    old: Option<&'v Value>,
    new: &'v Value,
) -> Vec<(String, Option<&'v Value>)> {
    let Some(old) = old else { return vec![(format!("{name} = "), Some(new))] };
    let words = |Change { path, edit }| match edit {
        Edit::Replaced { new, .. } | Edit::Added(new) => (format!("{name}{path} = "), Some(new)),
        Edit::Gained(member) => (format!("{name}{path} gains "), Some(member)),
        Edit::Lost(member) => (format!("{name}{path} loses "), Some(member)),
        Edit::Removed => (format!("{name}{path} is removed"), None),
    };
    old.changes_to(new).into_iter().map(words).collect()
}

/// What differs in two states, on one line.
pub fn changes(variables: &[Variable], before: Option<&State>, after: &State) -> String {
    let of = |at: usize| differences(&variables[at].name, before.map(|it| &it[at]), &after[at]);
    let brief = |(words, value): (String, Option<&Value>)| {
        words + &value.map(Value::brief).unwrap_or_default()
    };
    (0..after.len()).flat_map(of).map(brief).join(", ")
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

pub fn trace(out: &mut impl Write, trace: &Trace, sources: &Sources) -> io::Result<()> {
    if trace.is_of_actions {
        return actions(out, trace);
    }
    let (mut whole, mut lines) = (Vec::new(), 0);
    for index in 0..trace.states.len() {
        let start = whole.len();
        state(&mut whole, trace, index, sources)?;
        lines += whole[start..].iter().filter(|&&byte| byte == b'\n').count();
        if lines > LONG && trace.states.len() > 2 && !trace.showing.is_full {
            whole.clear();
            state(&mut whole, trace, 0, sources)?;
            let note = "The other states show only what changes; --full-trace shows all.";
            writeln!(whole, "{}\n", style(note).dim())?;
            (1..trace.states.len())
                .try_for_each(|index| step(&mut whole, trace, index, sources))?;
            break;
        }
    }
    out.write_all(&whole)?;
    match &trace.lasso {
        Some(Loop { back_to, action: Some(action) }) => {
            heading(out, format!("Back to state {}", back_to + 1), action, sources)?;
            writeln!(out)
        }
        Some(_) => {
            writeln!(
                out,
                "{}\n",
                style(format!("State {}: Stuttering", trace.states.len() + 1)).bold()
            )
        }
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
