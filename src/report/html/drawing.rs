//! A small graph as SVG, with a behaviour's way through it.

use crate::explicit::Picture;
use itertools::Itertools;
use maud::{Markup, html};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// A column for each depth of the search.
    Layers,
    /// As LTSA draws a machine: steps forward arch above the states, and steps back below.
    Row,
}

type Point = [f64; 2];

const RADIUS: f64 = 11.0;
/// The width of a character of a label.
const CHARACTER: f64 = 6.4;
/// The size that a small graph is spread over.
const SPREAD: Point = [1000.0, 360.0];
/// In a graph with more steps, only the behaviour's are labelled.
const MAX_LABELLED: usize = 24;

pub fn arrowheads() -> Markup {
    html! {
        svg width="0" height="0" aria-hidden="true" { defs { @for id in ["arrow", "taken"] {
            marker id=(id) viewBox="0 0 8 8" refX="7" refY="4" markerUnits="userSpaceOnUse" markerWidth="8" markerHeight="8" orient="auto" {
                path d="M0 0L8 4L0 8z" {}
            }
        } } }
    }
}

/// `way` has the state at each step of the trace.
pub fn svg(picture: &Picture, layout: Layout, way: &[usize]) -> Markup {
    let labels: Vec<_> = picture
        .steps
        .iter()
        .map(|step| label(step.2.iter().map(ToString::to_string).unique().collect()))
        .collect();
    let widest = labels.iter().map(|label| label.chars().count()).fold(0, usize::max);
    let gap = (widest as f64 * CHARACTER + 24.0).clamp(76.0, 230.0);
    let places = if layout == Layout::Row {
        (0..picture.states.len()).map(|at| [at as f64 * gap, 0.0]).collect()
    } else {
        layers(picture, gap)
    };
    let curves: Vec<_> =
        picture.steps.iter().map(|step| curve(places[step.0], places[step.1], layout)).collect();
    let is_taken = |from, to| layout == Layout::Layers && way.windows(2).contains(&[from, to][..]);
    let corners = curves.iter().map(|curve| curve.1).chain(places.iter().copied());
    let extent = |axis: usize, margin: f64| {
        let (low, high) =
            corners.clone().map(|point| point[axis]).minmax().into_option().unwrap_or_default();
        [low - margin, high - low + 2.0 * margin]
    };
    let ([left, width], [top, height]) = (extent(0, gap / 2.0), extent(1, 32.0));
    let edges = picture
        .steps
        .iter()
        .zip(&curves)
        .zip(&labels)
        .sorted_by_key(|((step, _), _)| is_taken(step.0, step.1));
    html! {
        svg width=(width.round()) height=(height.round()) viewBox=(format!("{left:.0} {top:.0} {width:.0} {height:.0}")) {
            @for (((from, to, actions), (path, [x, y])), label) in edges {
                g.edge.taken[is_taken(*from, *to)] {
                    title { (actions.iter().join("\n")) }
                    path d=(path) {}
                    @if layout == Layout::Row || is_taken(*from, *to) || picture.steps.len() <= MAX_LABELLED {
                        @let is_below = places[*to][0] < places[*from][0];
                        text x=(x.round()) y=((y + if is_below { 13.0 } else { -4.0 }).round()) { (label) }
                    }
                }
            }
            @for (index, (state, [x, y])) in picture.states.iter().zip(&places).enumerate() {
                @let at = way.iter().positions(|&visited| visited == index).join(" ");
                g.node.initial[index < picture.initial].taken[layout == Layout::Layers && !at.is_empty()] data-at=(at) {
                    title { (picture.variables.iter().zip(state).map(|(variable, value)| format!("{} = {}", variable.name, value.brief())).join("\n")) }
                    circle cx=(x.round()) cy=(y.round()) r=(RADIUS) {}
                    @if layout == Layout::Row {
                        text x=(x) y="4" { (index) }
                        @if state[0].to_string() != index.to_string() { text.name x=(x) y="25" { (state[0]) } }
                    }
                }
            }
        }
    }
}

fn label(actions: Vec<String>) -> String {
    let label = match actions.len() {
        0..=2 => actions.join(", "),
        count => format!("{} and {} more", actions[0], count - 1),
    };
    console::truncate_str(&label, 32, "…").into()
}

/// States are numbered breadth first, so the first step into one comes from the layer before it.
fn layers(picture: &Picture, gap: f64) -> Vec<Point> {
    let mut depths: Vec<_> =
        (0..picture.states.len()).map(|index| (index < picture.initial).then_some(0)).collect();
    for &(from, to, _) in &picture.steps {
        depths[to] = depths[to].or(depths[from].map(|depth| depth + 1));
    }
    let columns = || depths.chunk_by(|a, b| a == b);
    let gap = gap.max((SPREAD[0] / columns().count() as f64).min(220.0));
    let pitch =
        (SPREAD[1] / columns().map(<[_]>::len).fold(1, usize::max) as f64).clamp(36.0, 100.0);
    let column = |(depth, states): (usize, &[Option<usize>])| {
        let middle = (states.len() - 1) as f64 / 2.0;
        (0..states.len()).map(move |row| [depth as f64 * gap, (row as f64 - middle) * pitch])
    };
    columns().enumerate().flat_map(column).collect()
}

/// A path between the rims of two states, and its middle.
fn curve([x, y]: Point, [to_x, to_y]: Point, layout: Layout) -> (String, Point) {
    let (dx, dy) = (to_x - x, to_y - y);
    let length = dx.hypot(dy);
    if length == 0.0 {
        return (format!("M{:.0} {:.0}c-16 -34 28 -34 12 0", x - 6.0, y - 9.0), [x, y - 35.0]);
    }
    let bend = match layout {
        Layout::Row => 10.0 + 0.32 * length,
        Layout::Layers if dx > 0.0 => 0.0,
        Layout::Layers => 16.0 + 0.16 * length,
    };
    let control = [(x + to_x) / 2.0 + dy / length * bend, (y + to_y) / 2.0 - dx / length * bend];
    let rim = |x: f64, y: f64| {
        let scale = RADIUS / (control[0] - x).hypot(control[1] - y);
        format!("{:.1} {:.1}", x + (control[0] - x) * scale, y + (control[1] - y) * scale)
    };
    let middle = [(x + to_x + 2.0 * control[0]) / 4.0, (y + to_y + 2.0 * control[1]) / 4.0];
    (format!("M{}Q{:.1} {:.1} {}", rim(x, y), control[0], control[1], rim(to_x, to_y)), middle)
}
