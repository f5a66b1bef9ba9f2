//! The states of a search as `-dump` writes them, one by one: as formulas, or as a graph in DOT.

use super::trace::{call, formula, label};
use crate::explicit::Event;
use crate::ir::Variable;
use crate::report::dot::escaped;
use indexmap::IndexSet;
use itertools::Itertools;
use std::sync::Arc;

/// Those of Graphviz's scheme `paired12`.
const COLOURS: usize = 12;

#[derive(Clone, Copy, Default)]
pub struct DotStyle {
    pub has_labels: bool,
    pub has_colours: bool,
    /// Whether it has the states outside the constraints.
    pub has_cut_states: bool,
    /// Whether it has only the first step between two states.
    pub is_strict: bool,
}

pub struct StateDump<'a> {
    variables: &'a [Variable],
    style: Option<DotStyle>,
    /// The last state outside the constraints. They have the negative numbers.
    cut: i64,
    /// The targets of the steps so far from one state, if no step may be repeated.
    targets: (u32, foldhash::HashSet<i64>),
    actions: IndexSet<Arc<str>>,
}

fn colour(action: usize) -> usize {
    (action + 1) % COLOURS + 1
}

impl<'a> StateDump<'a> {
    pub fn new(variables: &'a [Variable], style: Option<DotStyle>) -> Self {
        StateDump {
            variables,
            style,
            cut: 0,
            targets: Default::default(),
            actions: IndexSet::new(),
        }
    }

    pub fn text(&mut self, event: Event) -> String {
        let written =
            |state| formula(self.variables.iter().map(|variable| &*variable.name).zip(state));
        match (event, self.style) {
            (Event::State { number: Some(number), state, .. }, None) => format!("State {}:\n{}\n\n", number + 1, written(state)),
            (Event::Start, Some(_)) => {
                "strict digraph DiskGraph {\nnode [shape=box,style=rounded]\nedge [colorscheme=\"paired12\"]\nnodesep=0.35;\nsubgraph cluster_graph {\ncolor=\"white\";\n".into()
            }
            (Event::State { number, state, is_initial }, Some(style)) if number.is_some() || style.has_cut_states => {
                let text = label(&written(state));
                self.cut -= i64::from(number.is_none());
                match number {
                    Some(number) if is_initial => format!("{number} [label=\"{text}\",style = filled]\n"),
                    Some(number) => format!("{number} [label=\"{text}\",tooltip=\"{text}\"];\n"),
                    None => format!("{} [label=\"{text}\",style = filled,fillcolor=lightyellow];\n", self.cut),
                }
            }
            (Event::Step { from, to, action }, Some(style)) if to.is_some() || style.has_cut_states => {
                let to = to.map_or(self.cut, i64::from);
                if self.targets.0 != from {
                    self.targets = (from, Default::default());
                }
                if style.is_strict && !self.targets.1.insert(to) {
                    return String::new();
                }
                let action = (style.has_labels || style.has_colours).then(action);
                let name = action.as_ref().filter(|_| style.has_labels).map(|action| escaped(&call(action)));
                let colour = match action.filter(|_| style.has_colours) {
                    Some(action) => colour(self.actions.insert_full(action.name).0).to_string(),
                    None => "black".into(),
                };
                format!("{from} -> {to} [label=\"{}\",color=\"{colour}\",fontcolor=\"{colour}\"];\n", name.unwrap_or_default())
            }
            _ => String::new(),
        }
    }

    pub fn end(&self) -> String {
        let key = |(index, name): (usize, &Arc<str>)| {
            format!("\"{0}\" [label=\"{0}\",fillcolor={1}]\n", escaped(name), colour(index))
        };
        match self.style {
            None => String::new(),
            Some(_) if self.actions.is_empty() => "}\n}\n".into(),
            Some(_) => format!(
                "}}\nsubgraph cluster_legend {{\nlabel=\"Next State Actions\";\nnode [colorscheme=\"paired12\",style=filled]\n{}}}\n}}\n",
                self.actions.iter().enumerate().map(key).join("")
            ),
        }
    }
}
