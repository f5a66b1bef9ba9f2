//! Verdicts, traces and diagnostics for people.

use super::{collision_chance, engine_name, outcome_name};
use crate::control::Counts;
use crate::diagnostic::{Diagnostic, Severity};
use crate::eval::State;
use crate::ir::Variable;
use crate::model::{Action, Coverage, Loop, Outcome, Simulated, Steps, Trace, TraceState, Verdict};
use crate::source::{Sources, Span};
use crate::value::{Pretty, Value};
use ariadne::{Color, Config, IndexType, Label, Report, ReportKind};
use console::style;
use indicatif::HumanCount;
use itertools::Itertools;
use std::io::{self, Write};

/// Values are broken into lines at this column.
pub const WIDTH: usize = 100;

/// A longer line is not shown: its marks would be lost in it.
const MAX_SHOWN_LINE: usize = 1000;

/// More would push the first, which is often the cause of the others, off the screen.
const MAX_SHOWN_ERRORS: usize = 10;

pub fn diagnostics(
    out: &mut impl Write,
    all: &[Diagnostic],
    sources: &Sources,
    colour: bool,
) -> io::Result<()> {
    let mut errors = 0;
    for one in all {
        errors += usize::from(one.severity == Severity::Error);
        if errors <= MAX_SHOWN_ERRORS {
            diagnostic(out, one, sources, colour)?;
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

fn diagnostic(
    out: &mut impl Write,
    diagnostic: &Diagnostic,
    sources: &Sources,
    colour: bool,
) -> io::Result<()> {
    let (word, tint) = match diagnostic.severity {
        Severity::Error => ("error", Color::Red),
        Severity::Warning => ("warning", Color::Yellow),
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
        (
            sources.get(span.file).name.clone(),
            span.start as usize..span.start as usize + first_line.len(),
        )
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
    let files = related().map(|related| related.0).chain([span]).map(|span| sources.get(span.file));
    let files = files.map(|file| (file.name.clone(), with_plain_breaks(&file.text)));
    let mut drawn = Vec::new();
    report.finish().write(ariadne::sources(files), &mut drawn)?;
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

pub fn counts(counts: Counts) -> String {
    let (distinct, generated) = (HumanCount(counts.distinct), HumanCount(counts.generated));
    let states = if counts.distinct == 1 { "state" } else { "states" };
    format!("{distinct} distinct {states}, {generated} generated, depth {}", counts.depth)
}

pub fn outcome(out: &mut impl Write, verdict: &Verdict) -> io::Result<()> {
    let outcome = style(outcome_name(verdict.outcome)).bold();
    let outcome = match verdict.outcome {
        Outcome::Ok => outcome.green(),
        Outcome::Unknown | Outcome::Unsupported => outcome.yellow(),
        _ => outcome.red(),
    };
    writeln!(out, "{outcome}: {}", verdict.summary)
}

pub fn conclusion(out: &mut impl Write, verdict: &Verdict, seconds: f64) -> io::Result<()> {
    if verdict.summary.is_empty() {
        return Ok(());
    }
    std::iter::once(verdict).chain(&verdict.others).try_for_each(|one| outcome(out, one))?;
    let Some(engine) = verdict.engine else { return Ok(()) };
    let mut facts = vec![format!("{} engine", engine_name(engine))];
    facts.extend(verdict.counts.map(counts));
    facts.extend(verdict.simulated.map(|Simulated { seed, generated, .. }| {
        format!("{} states generated, seed {seed}", HumanCount(generated))
    }));
    facts.push(format!("{seconds:.2} s"));
    let chance = collision_chance(verdict).filter(|&chance| chance > 0.0);
    let chance = chance.map(|chance| format!("; chance of a fingerprint collision {chance:.1e}"));
    writeln!(out, "{}", style(facts.join(", ") + &chance.unwrap_or_default()).dim())
}
