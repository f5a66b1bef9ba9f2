//! A trace that can be walked. An element's `data-at` lists the steps at which it is current.

use super::drawing::{self, Layout};
use super::{Evidence, value};
use crate::explicit::Picture;
use crate::source::{Sources, Span};
use crate::verdict::{Loop, Trace};
use maud::{Markup, html};

/// The most lines of an action that are shown.
const MAX_LINES: usize = 40;

pub fn viewer(trace: Option<&Trace>, evidence: &Evidence, sources: &Sources) -> Markup {
    html! {
        .viewer {
            @if let Some(trace) = trace {
                h2 { "Trace " span.keys { "← → or j k to step, Home and End to jump" } }
                .trace { (steps(trace)) div { @for index in 0..trace.states.len() { (state(trace, index, sources)) } } }
            }
            @if !evidence.machines.is_empty() {
                h2 { "Machines" }
                .machines { @for (index, machine) in evidence.machines.iter().enumerate() { (self::machine(machine.as_ref(), index, trace)) } }
            }
            @if let Some(graph) = &evidence.graph {
                h2 { "State graph" }
                .graph { (drawing::svg(graph, Layout::Layers, &graph.highlighted)) }
            }
        }
    }
}

fn steps(trace: &Trace) -> Markup {
    let start = trace.lasso.as_ref().map(|lasso| lasso.back_to);
    html! {
        ol.steps data-loop=[start] {
            @for (index, state) in trace.states.iter().enumerate() {
                li.loop[start.is_some_and(|start| index >= start)] data-at=(index) {
                    button { span.number { (index + 1) } (state.action) }
                }
            }
            @match &trace.lasso {
                Some(Loop { back_to, action: Some(action) }) => li.loop.back { "↺ " (action) ", back to state " (back_to + 1) },
                Some(_) => li.loop.back { "↺ stays here for ever" },
                None => {}
            }
        }
    }
}

fn state(trace: &Trace, index: usize, sources: &Sources) -> Markup {
    let action = &trace.states[index].action;
    let before = trace.shown(index.saturating_sub(1));
    html! {
        section.state data-at=(index) {
            h3 { "State " (index + 1) ": " (action) }
            table.variables {
                @for (name, now) in trace.shown(index) {
                    @let old = before.iter().find(|old| old.0 == name).map(|old| old.1);
                    tr.changed[old != Some(now)] { th { (name) } td { (value::shown(now, old, 0)) } }
                }
            }
            (source(sources.original(action.span), sources))
        }
    }
}

/// The lines of a span, the indented ones that go on from them, and a definition's head before them.
fn source(span: Span, sources: &Sources) -> Markup {
    let (text, place) = (&sources.get(span.file).text, sources.locate(span));
    let line_at = |offset: usize| text[..offset].rfind('\n').map_or(0, |at| at + 1);
    let own = line_at(span.start as usize);
    let has_head = text[..own].trim_end().ends_with('=')
        && text[..own].trim_end().len() > line_at(own.saturating_sub(1));
    let mut start = if has_head { line_at(own - 1) } else { own };
    let indent = |line: &str| line.len() - line.trim_start().len();
    let first = indent(text[start..].lines().next().unwrap_or_default());
    let lines = text[start..].split_inclusive('\n').take(MAX_LINES).map_while(|line| {
        let at = start;
        start += line.len();
        let belongs = at <= span.start as usize
            || at < span.end as usize
            || !line.trim().is_empty() && indent(line) > first;
        let (line, within) = (line.trim_end(), |offset: u32| (offset as usize).saturating_sub(at));
        let [from, to] = [span.start, span.end].map(|offset| within(offset).min(line.len()));
        belongs.then(|| [&line[..from], &line[from..to], &line[to..]])
    });
    html! {
        figure.source {
            figcaption { (place.file) ":" (place.line) }
            pre { @for (number, [before, marked, after]) in (place.line - usize::from(has_head)..).zip(lines) {
                span.number { (number) } (before) b { (marked) } (after) "\n"
            } }
        }
    }
}

fn machine(picture: Option<&Picture>, variable: usize, trace: Option<&Trace>) -> Markup {
    let Some(picture) = picture else {
        return html! { @if let Some(trace) = trace { p.machine { (trace.variables[variable].name) " has too many states to draw." } } };
    };
    let visited = trace.into_iter().flat_map(|trace| &trace.states);
    let visited = visited
        .filter_map(|state| picture.states.iter().position(|own| own[0] == state.values[variable]));
    html! {
        figure.machine {
            figcaption { (picture.variables[0].name) }
            (drawing::svg(picture, Layout::Row, &Vec::from_iter(visited)))
        }
    }
}
