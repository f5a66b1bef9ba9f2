//! A trace that can be walked. An element's `data-at` lists the steps at which it is current.

use super::drawing::{self, Layout};
use super::{Evidence, sequence, source, value};
use crate::explicit::Picture;
use crate::report::trace::differences;
use crate::source::Sources;
use crate::verdict::{Loop, Trace};
use itertools::Itertools;
use maud::{Markup, html};

/// A state whose text is longer starts with only the variables that change.
const LARGE: usize = 600;
/// The most changes that are listed for a step.
const MAX_CHANGES: usize = 16;

pub fn viewer(trace: Option<&Trace>, evidence: &Evidence, sources: &Sources) -> Markup {
    html! {
            .viewer {
                @if let Some(trace) = trace {
                    @let last = trace.visible(trace.states.len().saturating_sub(1));
                    @let is_large = last.iter().map(|pair| pair.1.to_string().len()).sum::<usize>() > LARGE;
                    h2 { "Trace " span.keys { "← → or j k to step, Home and End to jump" } }
                    .trace {
                        div {
                            input.filter type="search" placeholder="Filter by action, value or variable" aria-label="Filter the steps";
                            (steps(trace))
                            label.keys { input.only-changes type="checkbox" checked[is_large && !trace.showing.is_full]; "Only the variables that change" }
                        }
                        div { @for index in 0..trace.states.len() { (state(trace, index, sources)) } }
                    }
                    (sequence::diagram(trace))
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
                li.loop[start.is_some_and(|start| index >= start)] data-at=(index) data-words=(words(trace, index)) {
                    button title=(state.action) { span.number { (index + 1) } (state.action) }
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

/// What the step to a state changes, each as its words and its value.
fn changes(trace: &Trace, index: usize) -> Vec<(String, String)> {
    let before = trace.visible(index.saturating_sub(1));
    let all = trace.visible(index).into_iter().flat_map(|(name, now)| {
        differences(name, before.iter().find(|old| old.0 == name).map(|old| old.1), now)
    });
    all.map(|(words, value)| (words, value.map(ToString::to_string).unwrap_or_default())).collect()
}

/// What the filter finds a step by.
fn words(trace: &Trace, index: usize) -> String {
    let action = &trace.states[index].action;
    let choices = action.own_choices().map(|choice| choice.value.brief());
    let changes = changes(trace, index).into_iter().map(|change| change.0);
    std::iter::once(action.to_string()).chain(choices).chain(changes).join(" ")
}

fn state(trace: &Trace, index: usize, sources: &Sources) -> Markup {
    let (action, extras) = (&trace.states[index].action, &trace.states[index].extras);
    let (before, changes) = (trace.visible(index.saturating_sub(1)), changes(trace, index));
    html! {
        section.state data-at=(index) {
            h3 { "State " (index + 1) ": " (action) }
            div {
                table.values.choices {
                    @for choice in action.own_choices() { tr { th { "with " (choice.name) } td { (choice.value) } } }
                }
                @if changes.len() <= MAX_CHANGES {
                    ul.changes { @for (words, value) in &changes { li { (words) b { (value) } } } }
                }
                table.variables {
                    @for (name, now) in trace.visible(index) {
                        @let old = before.iter().find(|old| old.0 == name).map(|old| old.1);
                        @let is_kept = index == 0 || extras.iter().any(|extra| *extra.0 == *name);
                        tr.changed[old != Some(now)].kept[is_kept] { th { (name) } td { (value::shown(now, old, 0)) } }
                    }
                }
            }
            (source::in_definition(action.span, sources))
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
