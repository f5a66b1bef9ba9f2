//! What a name is: its head, its level, its comment, and its value under each model.

use super::models;
use super::snapshot::{Snapshot, briefly};
use super::workspace::Workspace;
use crate::eval::{Context, Evaluator};
use crate::ir::{Level, Outside};
use crate::resolve::{Entry, Sort};
use crate::source::Span;
use crate::syntax::annotation::Comments;
use itertools::Itertools;
use serde_json::{Value as Json, json};

const MAX_MODELS: usize = 4;
/// The calls and loop turns that a value may take.
const FUEL: u64 = 100_000;

pub fn hover(workspace: &Workspace, snapshot: &Snapshot, offset: usize) -> Option<Json> {
    let (name, meaning) = snapshot.name_at(offset)?;
    let entry = snapshot.entry(meaning)?;
    let module = snapshot.sources.locate(meaning).module();
    let is_foreign = snapshot.home(meaning).file != snapshot.own && entry.sort != Sort::Module;
    let origin = if is_foreign { format!(", from {module}") } else { String::new() };
    let mut parts = vec![block("tla", &head(entry)), format!("{}{origin}", description(entry))];
    parts.extend(comment(snapshot, meaning).map(|text| block("text", &text)));
    let is_constant = entry.sort == Sort::Constant || entry.level == Some(Level::Constant);
    if is_constant
        && entry.parameters.is_empty()
        && snapshot.look_up(snapshot.root(), &entry.name) == Some(meaning)
    {
        let values = values(workspace, snapshot, &entry.name).join("\n");
        parts.extend((!values.is_empty()).then(|| block("tla", &values)));
    }
    Some(
        json!({"contents": {"kind": "markdown", "value": parts.join("\n\n")}, "range": snapshot.range(name)}),
    )
}

/// The fence is longer than any in the text, which so stays text.
pub fn block(language: &str, text: &str) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).fold(2, usize::max);
    format!("{fence}{language}\n{text}\n{fence}", fence = "`".repeat(longest + 1))
}

pub fn head(Entry { name, parameters, .. }: &Entry) -> String {
    match &parameters[..] {
        [] => name.to_string(),
        [left, right] if !name.starts_with(super::snapshot::in_word) => {
            format!("{left} {name} {right}")
        }
        _ => format!("{name}({})", parameters.join(", ")),
    }
}

pub fn description(entry: &Entry) -> &'static str {
    match (entry.sort, entry.level) {
        (Sort::Module, _) => "module",
        (Sort::Constant, _) => "constant",
        (Sort::Variable, _) => "variable",
        (Sort::Bound, _) => "bound name",
        (Sort::Instance(_), _) => "instance",
        (Sort::Fact, _) => "theorem, assumption or step",
        (Sort::Definition, Some(Level::Temporal)) => "temporal formula",
        (Sort::Definition, Some(Level::Action)) => "action",
        (Sort::Definition, Some(Level::State)) => "state function",
        (Sort::Definition, _) => "constant definition",
    }
}

/// That on its own line or at the start of its body, or else those on the lines right above it.
pub fn comment(snapshot: &Snapshot, meaning: Span) -> Option<String> {
    let (home, sort) = (snapshot.home(meaning), snapshot.entry(meaning)?.sort);
    let text = &snapshot.sources.get(home.file).text;
    let (start, end) = (home.start as usize, home.end as usize);
    // An algorithm is one comment, with others inside it.
    let is_inside = |it: &std::ops::Range<usize>| it.contains(&start);
    let mut all = Comments::of(text).ranges;
    if let Some(outer) = all.iter().find(|it| is_inside(it)).cloned() {
        all = Comments::from(text, outer.start + 2).ranges;
    }
    let (before, after) = all.split_at(all.partition_point(|it| it.end <= start));
    let is_near = |gap: &str| gap.trim().is_empty() && gap.matches('\n').count() <= 1;
    let leads_in = |gap: &str| match sort {
        Sort::Definition | Sort::Fact | Sort::Instance(_) => {
            gap.split_once(['=', '≜']).is_some_and(|(head, rest)| {
                !head.contains('\n') && rest.trim_start_matches('=').trim().is_empty()
            })
        }
        Sort::Bound => false,
        _ => !gap.contains('\n'),
    };
    let line = text[..start].rfind('\n').map_or(0, |at| at + 1);
    let starts_line =
        |at: usize| text[..at].rsplit('\n').next().is_some_and(|it| it.trim().is_empty());
    let run = match (after.first(), before.last()) {
        (Some(first), _) if first.start >= end && leads_in(&text[end..first.start]) => {
            let joined = after.windows(2).take_while(|it| is_near(&text[it[0].end..it[1].start]));
            &after[..=if sort == Sort::Definition { joined.count() } else { 0 }]
        }
        (_, Some(last))
            if sort != Sort::Bound
                && last.end <= line
                && is_near(&text[last.end..line])
                && starts_line(last.start) =>
        {
            let joined = before.windows(2).rev().take_while(|it| {
                is_near(&text[it[0].end..it[1].start]) && starts_line(it[0].start)
            });
            &before[before.len() - 1 - joined.count()..]
        }
        _ => return None,
    };
    let lines = run.iter().flat_map(|range| text[range.clone()].lines()).map(|line| {
        let line =
            line.trim().trim_start_matches("\\*").trim_start_matches("(*").trim_end_matches("*)");
        line.trim_matches('*').strip_prefix(' ').unwrap_or(line.trim_matches('*')).trim_end()
    });
    Some(lines.collect_vec().join("\n").trim_matches('\n').to_string()).filter(|it| !it.is_empty())
}

/// A line for each model that gives it one soon, without looking outside the spec.
fn values(workspace: &Workspace, snapshot: &Snapshot, name: &str) -> Vec<String> {
    let mut choices = models::of(workspace, snapshot);
    if choices.is_empty() {
        choices.push(models::Choice { spec: snapshot.name().into(), config: None });
    }
    let line = |choice: &models::Choice| {
        let read = Snapshot::of(workspace, choice.config.as_ref().unwrap_or(&choice.spec)).files;
        let (program, expr) =
            choice.load(workspace, &read, Some(name)).1.ok()?.constant_expression().ok()?;
        (!program.reaches(expr, |kind| kind.outside() != Outside::Nothing)).then_some(())?;
        let value = briefly(|control| {
            Evaluator::new(&Context::new(&program, control, &|_| ()))
                .constant_within(expr, FUEL)
                .ok()
        })??;
        let model = choice.config.as_ref().map(|_| format!("  \\* {}", choice.name()));
        Some(format!("{name} = {}{}", value.brief(), model.unwrap_or_default()))
    };
    choices.iter().take(MAX_MODELS).filter_map(line).collect()
}
