//! A sequence diagram: a line for each process, a row for each step, and an arrow for each message.

use super::messages::{self, Message};
use crate::verdict::Trace;
use itertools::Itertools;
use maud::{Markup, html};

/// A larger diagram tells nothing.
const MAX_PROCESSES: usize = 16;
const MAX_MESSAGES: usize = 1_000;
/// The room for the steps' names, and for the processes together.
const MARGIN: f64 = 290.0;
const SPREAD: f64 = 920.0;
const ROW: f64 = 26.0;
/// What each further message of one step adds to its row.
const LINE: f64 = 13.0;

pub fn diagram(trace: &Trace) -> Markup {
    let mut messages = messages::of(trace);
    messages.retain(|message| message.receiver.is_some());
    let parties = messages.iter().flat_map(|it| std::iter::once(&it.sender).chain(&it.receiver));
    let processes = parties.unique().collect_vec();
    if messages.is_empty() || messages.len() > MAX_MESSAGES || processes.len() > MAX_PROCESSES {
        return html! {};
    }
    let gap = (SPREAD / processes.len() as f64).min(260.0);
    let x = |process: &String| {
        let column = processes.iter().position(|&other| other == process).unwrap_or_default();
        (MARGIN + gap * (column as f64 + 0.5)).round()
    };
    let sent_in = messages.iter().into_group_map_by(|message| message.sent);
    let height = |step| ROW + LINE * sent_in.get(&step).map_or(0, |all| all.len() - 1) as f64;
    let tops = (0..=trace.states.len())
        .scan(ROW, |top, step| Some(std::mem::replace(top, *top + height(step))));
    let tops = tops.collect_vec();
    let (width, bottom) = (MARGIN + gap * processes.len() as f64, tops[trace.states.len()]);
    let arrow = |message: &Message, place: usize| {
        let (from, to) =
            (x(&message.sender), x(message.receiver.as_ref().unwrap_or(&message.sender)));
        let (y, side) = (
            tops[message.sent] + ROW * 0.7 + LINE * place as f64,
            if to < from { -1.0 } else { 1.0 },
        );
        let path = match message.received.map(|step| tops[step] + ROW / 2.0) {
            Some(end) if from == to => {
                format!("M{from} {y}C{0} {y} {0} {end} {to} {end}", from + 50.0)
            }
            Some(end) => format!("M{from} {y}L{to} {end}"),
            None => {
                format!("M{from} {y}H{}", if from == to { to + 40.0 } else { to - 14.0 * side })
            }
        };
        let at = [Some(message.sent), message.received].into_iter().flatten().join(" ");
        html! {
            g.message.pending[message.received.is_none()] data-at=(at) {
                title { (message.content) }
                path d=(path) {}
                text.leftward[to < from] x=(from + 6.0 * side) y=(y - 3.0) { (console::truncate_str(&message.label(), 34, "…")) }
            }
        }
    };
    html! {
        h2 { "Messages " span.keys { "A dashed one is not handled in this trace" } }
        .sequence {
            svg width=(width) viewBox=(format!("0 0 {width} {bottom}")) {
                @for (step, state) in trace.states.iter().enumerate() {
                    g.row data-at=(step) {
                        title { (state.action) }
                        rect y=(tops[step]) width=(width) height=(height(step)) {}
                        text x="4" y=(tops[step] + ROW * 0.65) { (step + 1) " " (console::truncate_str(&state.action.to_string(), 44, "…")) }
                    }
                }
                @for &process in &processes {
                    g.process {
                        text x=(x(process)) y="16" { (process) }
                        path d=(format!("M{} {ROW}V{bottom}", x(process))) {}
                    }
                }
                @for step in 0..trace.states.len() {
                    @for (place, message) in sent_in.get(&step).into_iter().flatten().enumerate() { (arrow(message, place)) }
                }
            }
        }
    }
}
