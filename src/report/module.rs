//! A counterexample as a TLA+ module that needs no other file: its states as a value, and a spec
//! that steps through them.

use super::text::WIDTH;
use crate::resolve::library;
use crate::source::Sources;
use crate::syntax::tla::parse_module;
use crate::value::{Pretty, Strings, Value};
use crate::verdict::Trace;
use foldhash::HashSet;
use indexmap::IndexMap;
use itertools::Itertools;
use std::cell::RefCell;

/// By this line a file is known as ours to overwrite.
pub const SIGNATURE: &str = "\\* A counterexample, written by symcheck.";

pub fn can_be_named(name: &str) -> bool {
    let (text, file) = (format!("---- MODULE {name} ---- ===="), Sources::default().add("", ""));
    parse_module(file, &text).is_ok_and(|parsed| *parsed.tree.name.text == *name)
        && library::text_of(name).is_none()
}

/// Hands out names that clash neither with each other nor with a standard module's.
#[derive(Default)]
struct Names(HashSet<String>);

impl Names {
    fn fresh(&mut self, wanted: &str) -> String {
        let plain = wanted.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        let mut name = if can_be_named(&plain) { plain } else { format!("m_{plain}") };
        while library::module_defining(&name).is_some() || !self.0.insert(name.clone()) {
            name.push('_');
        }
        name
    }
}

pub fn trace(name: &str, trace: &Trace, summary: &str) -> String {
    let mut names = Names::default();
    let variables =
        trace.variables.iter().map(|variable| names.fresh(&variable.name)).collect_vec();
    let [states, step, is_at, init, next, spec, vars, index] =
        ["States", "step", "IsAt", "Init", "Next", "Spec", "vars", "at"]
            .map(|name| names.fresh(name));

    let (strings, models) = (Strings::default(), RefCell::new((names, IndexMap::new())));
    let rename = |model: &Value| {
        if matches!(model, Value::Str(_)) {
            return model.clone();
        }
        let (names, known) = &mut *models.borrow_mut();
        let name = known.entry(model.to_string()).or_insert_with_key(|own| names.fresh(own));
        Value::Model(strings.get(name))
    };
    let records = trace.states.iter().zip(1..).map(|(state, number)| {
        let fields = variables.iter().zip(&state.values).map(|(variable, value)| {
            let value = &value.renamed(&rename).unwrap_or_else(|_| value.clone());
            format!(
                "{variable} |-> {}",
                Pretty { value, column: variable.len() + 10, width: WIDTH }
            )
        });
        let fields = fields.chain([format!("{step} |-> {number}")]).join(",\n     ");
        format!("    \\* {}\n    [{fields}]", state.action.to_string().replace(['\r', '\n'], " "))
    });
    let records = records.collect_vec().join(",\n");

    let models = models.into_inner().1.into_iter();
    let models = models.map(|(own, name)| format!("{name} == TLCModelValue({own:?})\n")).join("");
    let all = || variables.iter().chain([&step]);
    let given = |prime: &str, at: &str| {
        all().map(|one| format!("\n    /\\ {one}{prime} = {states}[{at}].{one}")).join("")
    };
    let (first, later) = (given("", "1"), given("'", &index));
    let (all, last) = (all().join(", "), trace.states.len());
    let back_to = trace.lasso.as_ref().map_or(last, |lasso| lasso.back_to + 1);
    format!(
        "---- MODULE {name} ----
{SIGNATURE}
\\* It shows that {summary}.
EXTENDS Integers, Sequences, TLC, TLCExt
VARIABLES {all}

{models}{states} == <<
{records}
>>

{init} =={first}

{is_at}({index}) =={later}

{next} == {is_at}(IF {step} < {last} THEN {step} + 1 ELSE {back_to})

{vars} == <<{all}>>
{spec} == {init} /\\ [][{next}]_{vars} /\\ WF_{vars}({next})
====

---- CONFIG {name} ----
SPECIFICATION {spec}
====
"
    )
}
