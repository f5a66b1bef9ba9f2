//! The operators of the `SVG` module that need text handling or geometry.

use super::field;
use crate::ir::Program;
use crate::value::{Fault, Value};
use itertools::Itertools;
use regex_lite::{Captures, Regex};
use std::collections::VecDeque;
use std::sync::LazyLock;

/// Text stays text, but a character reference such as `&#10004;` keeps its meaning.
fn escaped(text: &str, is_attribute: bool) -> String {
    static MARKUP: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"&#?\w+;|[&<>']").expect("the pattern is valid"));
    let escape = |found: &Captures| {
        String::from(match &found[0] {
            "&" => "&amp;",
            "<" => "&lt;",
            ">" => "&gt;",
            "'" if is_attribute => "&apos;",
            other => other,
        })
    };
    MARKUP.replace_all(text, escape).into()
}

fn name(value: &Value) -> Result<&str, Fault> {
    let is_name = |text: &&str| {
        text.chars().all(|letter| letter.is_alphanumeric() || "-_:.".contains(letter))
    };
    Some(value.as_str()?.text())
        .filter(is_name)
        .ok_or_else(|| value.expected("the name of an element or an attribute"))
}

pub fn svg(element: &Value, program: &Program) -> Result<String, Fault> {
    let part = |name| field(element, name, program);
    let tag = name(part("name")?)?;
    let mut text = format!("<{tag}");
    for (key, value) in part("attrs")?.pairs()? {
        // A field's name cannot have the hyphen of `font-size`.
        text += &format!(
            " {}='{}'",
            name(&key)?.replace('_', "-"),
            escaped(value.as_str()?.text(), true)
        );
    }
    text += &format!(">{}", escaped(part("innerText")?.as_str()?.text(), false));
    for child in part("children")?.range()? {
        text += &svg(child, program)?;
    }
    Ok(format!("{text}</{tag}>"))
}

fn point([x, y]: [i64; 2], program: &Program) -> Value {
    Value::record(&program.strings, [("x", Value::Int(x)), ("y", Value::Int(y))])
}

/// The operands are the centre, the radius, and which node of how many.
pub fn ring_node(operands: &[Value], program: &Program) -> Result<Value, Fault> {
    let numbers: Vec<f64> =
        operands.iter().map(|it| it.to_clamped().map(|it| it as f64)).try_collect()?;
    let [x, y, radius, node, nodes] = numbers[..] else { unreachable!("it takes five operands") };
    if nodes < 1.0 {
        return Err(operands[4].expected("a positive number of nodes"));
    }
    let (sine, cosine) = (std::f64::consts::TAU / nodes * node).sin_cos();
    Ok(point([(x + radius * cosine) as i64, (y + radius * sine) as i64], program))
}

/// Rows by the distance from a node that nothing leads to, spread evenly over the view.
pub fn layout(
    nodes: &Value,
    edges: &Value,
    options: &Value,
    program: &Program,
) -> Result<Value, Fault> {
    let nodes = nodes.listed()?;
    let (mut targets, mut is_target) = (vec![Vec::new(); nodes.len()], vec![false; nodes.len()]);
    for edge in edges.listed()?.iter() {
        let end = |end: usize| {
            nodes
                .binary_search(edge.apply(&end.into())?)
                .map_err(|_| edge.expected("an edge between the nodes"))
        };
        let (from, to) = (end(1)?, end(2)?);
        targets[from].push(to);
        is_target[to] |= from != to;
    }
    let (mut places, mut widths) = (vec![None; nodes.len()], vec![0; nodes.len()]);
    for root in (0..nodes.len()).sorted_by_key(|&node| is_target[node]) {
        let mut pending = VecDeque::from([(root, 0)]);
        while let Some((node, row)) = pending.pop_front() {
            if places[node].is_none() {
                places[node] = Some((widths[row], row));
                widths[row] += 1;
                pending.extend(targets[node].iter().map(|&target| (target, row + 1)));
            }
        }
    }
    let rows = widths.iter().filter(|&&width| width > 0).count();
    let side = |name| field(options, name, program)?.to_clamped();
    let (width, height) = (side("view_width")?, side("view_height")?);
    let middle =
        |side: i64, at: usize, of: usize| (side as f64 * (at as f64 + 0.5) / of as f64) as i64;
    let points = places.into_iter().flatten().map(|(column, row)| {
        point([middle(width, column, widths[row]), middle(height, row, rows)], program)
    });
    Ok(Value::function(nodes.clone(), points.collect()))
}
