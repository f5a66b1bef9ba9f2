//! States and behaviours as TLC writes them: in its output, and in the formats of `-dumpTrace`.

use super::message::place;
use crate::eval::native::{binary, json};
use crate::ir::Program;
use crate::model::counterexample;
use crate::report::dot::escaped;
use crate::source::Sources;
use crate::value::{Fault, Pretty, Value};
use crate::verdict::{Action, Trace};
use itertools::Itertools;

const WIDTH: usize = 80;

pub fn formula<'a>(variables: impl IntoIterator<Item = (&'a str, &'a Value)>) -> String {
    let variables = variables.into_iter().collect_vec();
    let bullet = if variables.len() == 1 { "" } else { "/\\ " };
    let line = |(name, value): (&str, _)| {
        format!(
            "{bullet}{name} = {}",
            Pretty { value, column: bullet.len() + name.len() + 3, width: WIDTH }
        )
    };
    variables.into_iter().map(line).join("\n")
}

pub fn heading(action: &Action, sources: &Sources) -> String {
    format!("<{} {}>", call(action), place(action.span, sources))
}

/// As TLC writes it, without spaces between the arguments.
pub fn call(Action { name, arguments, .. }: &Action) -> String {
    if arguments.is_empty() { name.to_string() } else { format!("{name}({})", arguments.join(",")) }
}

/// One of the files of `-simulate file=`.
pub fn behaviour_module(name: &str, trace: &Trace, sources: &Sources) -> String {
    let state = |(index, state): (usize, &crate::verdict::TraceState)| {
        format!(
            "\\* {}\nSTATE_{} == \n{}\n\n\n",
            heading(&state.action, sources),
            index + 1,
            formula(trace.shown(index))
        )
    };
    let (states, dashes) = (trace.states.iter().enumerate().map(state).join(""), "-".repeat(16));
    format!("{dashes} MODULE {name} {dashes}-\n{states}{}\n", "=".repeat(49))
}

#[derive(Clone, Copy)]
pub enum TraceFormat {
    Json,
    Binary,
    /// These four are modules: with `CounterExample`, with the states, with a spec that takes them in
    /// turn, and with a constraint that takes the same actions.
    Graph,
    States,
    Spec,
    Actions,
    Dot,
}

impl TraceFormat {
    pub fn named(name: &str) -> Option<TraceFormat> {
        Some(match &*name.to_lowercase() {
            "json" => TraceFormat::Json,
            "tlc" => TraceFormat::Binary,
            "tla" => TraceFormat::Graph,
            "tlcplain" => TraceFormat::States,
            "tlctespec" => TraceFormat::Spec,
            "tlcaction" => TraceFormat::Actions,
            "dot" => TraceFormat::Dot,
            _ => return None,
        })
    }

    /// `name` is that of the module which is written, and `root` that of the spec.
    pub fn bytes(
        self,
        trace: &Trace,
        program: &Program,
        [name, root]: [&str; 2],
    ) -> Result<Vec<u8>, Fault> {
        let (strings, graph) = (&program.strings, counterexample(program, Some(trace)));
        let records = (0..trace.states.len()).map(|index| {
            Value::record(
                strings,
                trace.shown(index).into_iter().map(|(name, value)| (name, value.clone())),
            )
        });
        let (records, names) =
            (Value::tuple(records), trace.shown(0).into_iter().map(|pair| pair.0).collect_vec());
        let vars = Value::set(names.iter().map(|name| Value::Str(strings.get(name))).collect())?;
        let saved = Value::record(strings, [("counterexample", graph.clone()), ("vars", vars)]);
        let defined = |name: &str, value| {
            format!(
                "LOCAL INSTANCE TLC\n\n{name} ==\n    {}\n",
                Pretty { value, column: 4, width: WIDTH }
            )
        };
        let body = match self {
            TraceFormat::Json => return json::text(&saved).map(String::into_bytes),
            TraceFormat::Binary => return binary::bytes(&saved, true, program),
            TraceFormat::Dot => return Ok(dot(trace).into()),
            TraceFormat::Graph => defined("CounterExample", &graph),
            TraceFormat::States => defined("Trace", &records),
            TraceFormat::Spec => {
                let all = |prime: &str, at: &str| {
                    names
                        .iter()
                        .map(|name| format!("\n    /\\ {name}{prime} = Trace[{at}].{name}"))
                        .join("")
                };
                let vars = format!("<<{}>>", names.join(", "));
                format!(
                    "EXTENDS {root}\n{}\n_init =={}\n\n_next == \\E _at \\in DOMAIN Trace :\n    /\\ _at = TLCGet(\"level\")'{}\n\n\
                     _terminating == UNCHANGED {vars}\n\n_spec == _init /\\ [][_next \\/ _terminating]_{vars}\n",
                    defined("Trace", &records),
                    all("", "1"),
                    all("'", "_at"),
                )
            }
            TraceFormat::Actions => {
                let steps = steps(trace).map(|(from, Action { name, context, .. }, _)| {
                    let arguments = if context.is_empty() {
                        String::new()
                    } else {
                        format!("({})", context.iter().map(|pair| &pair.1).join(", "))
                    };
                    format!("\n    \\/ _idx = {} /\\ {name}{arguments}", from + 1)
                });
                let steps = steps.collect_vec();
                format!(
                    "EXTENDS {root}\n\n_length == {}\n\n_next(_idx) ==\n    \\/ FALSE{}\n\n\
                     _actionConstraint == LET _TLC == INSTANCE TLC IN _next(_TLC!TLCGet(\"level\"))\n",
                    steps.len(),
                    steps.join(""),
                )
            }
        };
        Ok(format!("---- MODULE {name} ----\n{body}====\n").into())
    }
}

/// Each with the indices of its states.
fn steps(trace: &Trace) -> impl Iterator<Item = (usize, &Action, usize)> {
    let closing = trace
        .lasso
        .iter()
        .filter_map(|lasso| Some((trace.states.len() - 1, lasso.action.as_ref()?, lasso.back_to)));
    trace
        .states
        .iter()
        .enumerate()
        .skip(1)
        .map(|(at, state)| (at - 1, &state.action, at))
        .chain(closing)
}

pub fn label(formula: &str) -> String {
    formula.lines().map(escaped).join("\\n")
}

fn dot(trace: &Trace) -> String {
    let nodes = (0..trace.states.len())
        .map(|at| format!("{at} [label=\"{}\"];\n", label(&formula(trace.shown(at)))));
    let edges = steps(trace).map(|(from, action, to)| {
        format!("{from} -> {to} [label=\"{}\"];\n", escaped(&call(action)))
    });
    format!("digraph CounterExample {{\n{}}}\n", nodes.chain(edges).join(""))
}
