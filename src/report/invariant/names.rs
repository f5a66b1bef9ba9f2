//! What the text of an invariant may refer to, and what it must not redefine.

use crate::control::Control;
use crate::eval::{Context, Evaluator};
use crate::ir::{Kind, Sight};
use crate::model::{Candidate, Hints, Model, Scope, Sizes};
use crate::source::Sources;
use crate::value::Value;
use foldhash::HashSet;
use itertools::Itertools;
use std::sync::Arc;

/// The calls and loop turns that a definition may take, for its name to be used.
const FUEL: u64 = 50_000;
const MAX_NAMED_SET: usize = 50_000;

pub struct Names {
    pub root: Arc<str>,
    pub variables: Vec<Arc<str>>,
    /// Definitions with their values: finite sets, model values and strings.
    pub constants: Vec<(Arc<str>, Value)>,
    pub taken: HashSet<Arc<str>>,
    /// Those of the taken names that are the standard modules' operators.
    pub standard: HashSet<Arc<str>>,
    /// The state invariants, which become conjuncts.
    pub invariants: Vec<Arc<str>>,
    /// The text of each candidate.
    pub candidates: Vec<String>,
    /// The spec's strings in their order, if an operator such as `CHOOSE` may depend on that.
    pub ranked: Vec<Value>,
    pub sizes: Sizes,
}

impl Names {
    /// The model must have been made for a proof.
    pub fn of(model: &Model, sources: &Sources, control: &Control) -> Names {
        let Hints { root, definitions, hidden, candidates, .. } =
            model.hints.as_ref().expect("a proof has hints");
        let (root, context) = (root.clone(), &Context::new(&model.program, control, &|_| ()));
        let (program, mut evaluator) = (&model.program, Evaluator::new(context));
        evaluator.quiet = true;
        // A module that extends the spec does not see what is `LOCAL` there.
        let in_order = definitions
            .iter()
            .filter(|(name, _)| !hidden.contains(*name))
            .sorted_by_key(|(name, def)| (**def, *name));
        let (standard, own): (Vec<_>, Vec<_>) =
            in_order.partition(|(_, def)| program.def(**def).built_in);
        let constants = own.iter().filter_map(|&(name, &id)| {
            let def = program.def(id);
            let is_plain = def.params.is_empty() && !name.contains('!');
            let body = def.body.filter(|&body| is_plain && program.facts(body).constant)?;
            let value = evaluator.constant_within(body, FUEL).ok()?;
            let is_useful = matches!(value, Value::Model(_) | Value::Str(_))
                || value.is_set() && value.has_at_most(MAX_NAMED_SET);
            let value = is_useful.then(|| value.canonical())?;
            // Many sets of numbers are equal by chance, and the wrong name would mislead.
            let is_numbers =
                matches!(&value, Value::Set(items) if items.iter().all(Value::is_integer));
            let is_used = || {
                program
                    .find(model.formulas(), |kind| matches!(kind, Kind::Call(def, _) if *def == id))
                    .is_some()
            };
            (!is_numbers || is_used()).then(|| (name.clone(), value))
        });
        let (strings, models): (Vec<_>, Vec<_>) =
            program.names().partition(|name| matches!(name, Value::Str(_)));
        let is_ordered = |kind: &Kind| matches!(kind.sight(), Sight::Order | Sight::Text);
        let has_order = model.formulas().any(|formula| program.reaches(formula, is_ordered));
        let variables =
            program.variables.iter().map(|variable| variable.name.clone()).collect_vec();
        // A bound variable may be named like a model value, but that would mislead.
        let taken = (definitions.keys().flat_map(|name| name.split('!').next()).map(Arc::from))
            .chain(variables.iter().cloned())
            .chain(models.iter().map(|model| model.to_string().into()));
        let invariants =
            model.properties_of(Scope::States).filter(|property| property.is_invariant);
        Names {
            root,
            taken: taken.collect(),
            variables,
            constants: constants.collect(),
            standard: standard.iter().map(|pair| pair.0.clone()).collect(),
            invariants: invariants.map(|property| property.name.clone()).collect(),
            candidates: candidates
                .iter()
                .map(|candidate| text_of(candidate, model, sources))
                .collect(),
            sizes: model.sizes.clone(),
            ranked: if has_order { strings } else { Vec::new() },
        }
    }

    pub fn fresh(&self, wanted: &str) -> String {
        let mut name = wanted.to_string();
        while self.taken.contains(&*name) || *self.root == name {
            name.push('_');
        }
        name
    }
}

/// Later lines keep their columns relative to the first, as bullets need.
fn text_of(candidate: &Candidate, model: &Model, sources: &Sources) -> String {
    if let Some(name) = &candidate.name {
        return name.to_string();
    }
    let span = model.program.span(candidate.expr);
    let margin = " ".repeat(sources.locate(span).column - 1);
    let lines = sources.text(span).lines();
    lines.map(|line| line.strip_prefix(&margin).unwrap_or(line.trim_start())).join("\n")
}
