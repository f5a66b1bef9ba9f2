//! A state graph in Graphviz's DOT.

use crate::explicit::Picture;
use crate::value::Pretty;
use itertools::Itertools;

/// A value is broken into lines at this column, and cut short after this many of them.
const WIDTH: usize = 48;
const MAX_LINES: usize = 12;

const HIGHLIGHT: &str = r##", color="#d1242f", penwidth=2.4"##;

/// For a quoted label, in which a backslash starts an escape and `&` an entity.
pub(super) fn escaped(text: &str) -> String {
    let text = text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
    text.replace(char::is_control, " ")
}

pub fn graph(picture: &Picture) -> String {
    let Picture { variables, states, initial, steps, highlighted } = picture;
    let nodes = states.iter().enumerate().map(|(index, state)| {
        let mut lines = variables.iter().zip(state).flat_map(|(variable, value)| {
            let value = Pretty { value, column: variable.name.len() + 3, width: WIDTH };
            let text = format!("{} = {value}", variable.name);
            let more = text.lines().nth(MAX_LINES).map(|_| "  ...");
            text.lines().take(MAX_LINES).chain(more).map(|line| escaped(line) + "\\l").collect_vec()
        });
        let shade = if index < *initial { r##", fillcolor="#d0d7de""## } else { "" };
        let highlight = if highlighted.contains(&index) { HIGHLIGHT } else { "" };
        format!("  {index} [label=\"{}\"{shade}{highlight}];\n", lines.join(""))
    });
    let mut is_placed: Vec<bool> = (0..states.len()).map(|index| index < *initial).collect();
    let edges = steps.iter().map(|(source, target, actions)| {
        let label = actions.iter().map(|action| escaped(&action.to_string())).unique().join("\\n");
        let highlight = match highlighted.windows(2).contains(&[*source, *target][..]) {
            true => format!(r##"{HIGHLIGHT}, fontcolor="#d1242f""##),
            false => String::new(),
        };
        // Only the first step to a state places it, so a row is one depth of the search.
        let rank = if std::mem::replace(&mut is_placed[*target], true) {
            ", constraint=false"
        } else {
            ""
        };
        format!("  {source} -> {target} [label=\" {label} \"{rank}{highlight}];\n")
    });
    format!(
        r##"digraph states {{
  node [shape=box, style="rounded,filled", fillcolor=white, fontname=Courier, fontsize=11];
  edge [fontname=Helvetica, fontsize=10, color="#57606a"];
{}}}
"##,
        nodes.chain(edges).join("")
    )
}
