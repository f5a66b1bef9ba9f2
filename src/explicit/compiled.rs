//! A TLA+ model as code and a heap, which all workers of a search share.

use super::compile::code::{Code, Plan, Table};
use super::compile::{Compiler, Place};
use super::group::Symmetry;
use super::heap::Heap;
use crate::eval::{self, Context, Evaluator};
use crate::ir::ExprId;
use crate::model::{Model, Scope, Sorts};
use crate::value::Value;
use crate::verdict::Breach;

#[derive(Clone, Copy)]
pub struct Options {
    /// Without it, the reference evaluator does everything.
    pub compiles: bool,
    /// Whether states are told apart only by the `VIEW`; and only up to the `SYMMETRY`.
    pub applies_view: bool,
    pub applies_symmetry: bool,
    /// Whether they are told apart only up to the sorts, too.
    pub applies_sorts: bool,
    /// The bytes that each worker has for remembering results.
    pub memo_room: u64,
    /// Whether properties and deadlock are checked.
    pub checks: bool,
    /// Whether it is for a search, which has no use for a state that it has seen.
    pub searches: bool,
    /// Whether the model's guards and values are noted, if it asks for that.
    pub surveys: bool,
    /// A kind of failure to pass over.
    pub excuses: Option<Breach>,
}

impl Options {
    /// For going through the states as they are, outside a search.
    pub const PLAIN: Options = Options {
        compiles: true,
        applies_view: false,
        applies_symmetry: false,
        applies_sorts: false,
        memo_room: u64::MAX,
        checks: true,
        searches: false,
        surveys: false,
        excuses: None,
    };
}

pub struct Compiled<'m> {
    pub model: &'m Model,
    pub context: &'m Context<'m>,
    pub heap: Heap,
    pub options: Options,
    pub(super) table: Table,
    pub(super) init: Plan,
    pub(super) next: Plan,
    pub(super) guards: Vec<Plan>,
    /// Those on states, and then those on steps.
    pub(super) constraints: Vec<Code>,
    /// For an initial state, and then for a successor.
    pub(super) invariants: [Code; 2],
    pub(super) step_properties: Code,
    pub(super) view: Option<(ExprId, Code)>,
    /// The masks of the atoms of liveness that are state predicates, and that are actions.
    pub(super) labels: Option<[Code; 2]>,
    pub(super) symmetry: Option<Symmetry>,
    /// Whether a step that changes nothing is only counted.
    pub(super) skips_stuttering: bool,
    pub(super) is_sequential: bool,
}

impl<'m> Compiled<'m> {
    pub fn new(model: &'m Model, context: &'m Context<'m>, options: Options) -> eval::Result<Self> {
        let _phase = tracing::info_span!("compile").entered();
        let behaviour = model.behaviour.expect("only a model with behaviours is searched");
        let group = model.symmetry.filter(|_| options.applies_symmetry);
        let generators = group.map(|set| Evaluator::new(context).constant(set)).transpose()?;
        let sorts =
            options.applies_sorts.then(|| Sorts::of(context, model.formulas()).all().to_vec());
        let symmetry =
            Symmetry::new(&generators.unwrap_or_else(Value::empty_set), sorts.unwrap_or_default())
                .map_err(|error| {
                    group.into_iter().fold(error, |error, set| error.at(model.program.span(set)))
                })?;
        let mut heap = Heap::new(&model.program.strings, &symmetry.points);

        let mut compiler = Compiler::new(context, &heap, options.compiles);
        let at = |place| move |&expr: &ExprId| (expr, place);
        let of = |scope, place| {
            let checked = model.properties_of(scope).filter(|_| options.checks);
            checked.map(move |property| (property.expr, place))
        };
        let invariants = || of(Scope::States, Place::Target);
        let constraints = model.constraints.iter().map(at(Place::Target));
        let action_constraints = model.action_constraints.iter().map(at(Place::Step));
        let atoms = |of_steps| {
            let atoms = model.liveness.atoms.iter().filter(move |atom| atom.is_action == of_steps);
            atoms.map(|atom| atom.expr)
        };
        let view = model.view.filter(|_| options.applies_view);
        Ok(Compiled {
            model,
            context,
            options,
            symmetry: (group.is_some() || !symmetry.points.is_empty()).then_some(symmetry),
            is_sequential: model.is_sequential(),
            skips_stuttering: options.searches && !model.judges_steps() && !model.is_volatile(),
            init: compiler.initial(behaviour.init),
            next: compiler.successors(behaviour.next, &model.actions),
            constraints: constraints
                .chain(action_constraints)
                .map(|one| compiler.conjunction([one]))
                .collect(),
            invariants: [
                compiler.conjunction(invariants().chain(of(Scope::InitialStates, Place::Target))),
                compiler.conjunction(invariants()),
            ],
            step_properties: compiler.conjunction(of(Scope::Steps, Place::Step)),
            view: view.map(|view| (view, compiler.expression(view, Place::Target))),
            labels: (options.checks && model.liveness.is_checked()).then(|| {
                [
                    compiler.truths(atoms(false), Place::Source),
                    compiler.truths(atoms(true), Place::Step),
                ]
            }),
            guards: model
                .guards
                .iter()
                .filter(|_| options.surveys)
                .map(|it| compiler.prefix(it.prefix))
                .collect(),
            table: compiler.finish(),
            heap: {
                heap.keep();
                heap
            },
        })
    }

    pub fn is_reduced(&self) -> bool {
        self.symmetry.is_some() || self.view.is_some()
    }

    /// Those that have reduced the search.
    pub fn sorts(&self) -> &[Vec<Value>] {
        self.symmetry.as_ref().map_or(&[], |symmetry| &symmetry.sorts)
    }
}
