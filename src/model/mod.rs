//! A spec with its configuration: what the behaviours are, and what must hold of them.

mod actions;
mod build;
mod conjunct;
mod constants;
mod explain;
mod forms;
mod formula;
mod generated;
mod ground;
mod guards;
mod induction;
mod invariant;
mod judge;
mod lasso;
mod names;
mod postcondition;
mod sizes;
mod sorts;
mod temporal;
mod walk;

pub use actions::Actions;
pub use conjunct::Conjunct;
pub use guards::Guard;
pub use induction::Induction;
pub use invariant::{
    Atom, Call, Candidate, Claim, Clause, Count, Cover, Cube, Expr, Field, Gap, Hints, Interval,
    Invariant, Lemma, Literal, Obligation, Place, Positions, Predicate, Range, Readings, Relation,
    Sample, Scribe, Shape, Template, Type, Typing, Universe, Wording,
};
pub use judge::{Failure, Judge};
pub use lasso::Lasso;
pub use postcondition::counterexample;
pub use sizes::{Derived, Openness, Sizes, Sort, naming_a_member};
pub use sorts::{Renaming, Sorts, asymmetry, renamed};
pub use temporal::{Atom as TemporalAtom, Formula, Goal, Liveness};
pub use walk::{Step, Steps, Walk};

use crate::control::Control;
use crate::diagnostic::Diagnostic;
use crate::eval::{Context, Evaluator, may_read, reads_the_past, tells_of_search};
use crate::ir::{self, ExprId, Kind, Op, Outside, Program};
use crate::resolve::Assumption;
use crate::syntax::config::ast::Config;
use crate::syntax::tla::ast::Name;

use crate::verdict::{
    self, Action, Behaviours, Bound, Breach, Checklist, Coverage, Passage, Role, Showing, Violation,
};

use itertools::Itertools;
use std::path::PathBuf;
use std::sync::Arc;

/// Its parts can be read, and never changed. Another question takes another model.
pub struct Model(Parts);

impl std::ops::Deref for Model {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}

#[derive(Clone)]
pub struct Parts {
    pub program: Program,
    pub assumptions: Vec<Assumption>,
    /// `None` where there are only assumptions to check.
    pub behaviour: Option<Behaviour>,
    /// The assumptions about constants that are still open, which narrow their choice. Each comes
    /// with the initial predicate that has only those before it.
    pub narrowing: Vec<(Assumption, ExprId)>,
    pub actions: Actions,
    /// Whether a search also notes the `guards` that are passed, and the values of the variables.
    pub is_surveyed: bool,
    pub guards: Vec<Guard>,
    pub properties: Vec<Property>,
    /// What must be reachable, each as the invariant which says that it is not.
    pub reach: Vec<Property>,
    /// Whether nothing else is asked, so that a search may end once those are reached.
    pub is_only_reach: bool,
    pub liveness: Liveness,
    /// The temporal conjuncts of the specification, as they are written.
    pub fairness: Vec<ExprId>,
    /// What must hold once the search has ended.
    pub postconditions: Vec<Assumption>,
    /// What a trace shows in place of the variables.
    pub alias: Option<ExprId>,
    /// What it shows beside them, by its text.
    pub extras: Vec<(Arc<str>, ExprId)>,
    pub showing: Showing,
    pub constraints: Vec<ExprId>,
    pub action_constraints: Vec<ExprId>,
    /// For a proof: the conjuncts of both, each with what it is of.
    pub limits: Vec<Limit>,
    pub check_deadlock: bool,
    pub symmetry: Option<ExprId>,
    pub view: Option<ExprId>,
    pub induction: Option<Induction>,
    pub sizes: Sizes,
    /// For [`Purpose::Proof`].
    pub hints: Option<Hints>,
    /// The last of those that were resolved beside the modules.
    pub expression: Option<ExprId>,
    /// The invariants and properties of the configuration that this model lacks, whole or in part.
    pub left_out: Vec<Arc<str>>,
    /// What the configuration asks for and no engine checks. With any, the verdict is never `ok`.
    pub unsupported: Vec<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone, Copy)]
pub struct Behaviour {
    pub init: ExprId,
    pub next: ExprId,
}

/// A conjunct of a constraint. A proof that does not need it says more.
#[derive(Clone)]
pub struct Limit {
    pub expr: ExprId,
    pub is_on_steps: bool,
    pub bound: Bound,
}

/// An invariant, or one safety conjunct of a `PROPERTY`.
#[derive(Clone, Debug)]
pub struct Property {
    pub name: Arc<str>,
    pub is_invariant: bool,
    pub scope: Scope,
    pub expr: ExprId,
}

impl Property {
    fn role(&self) -> Role {
        match self.scope {
            Scope::States => Role::Invariant(self.name.clone()),
            Scope::InitialStates => Role::InitialProperty(self.name.clone()),
            Scope::Steps => Role::ActionProperty(self.name.clone()),
        }
    }
}

impl std::fmt::Display for Property {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", if self.is_invariant { "invariant" } else { "property" }, self.name)
    }
}

/// Where a property must hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    InitialStates,
    States,
    Steps,
}

/// A configuration, with the parts that only the command line can give.
#[derive(Clone, Default)]
pub struct Setup {
    pub config: Config,
    /// Their values are the first of the expressions that were resolved beside the modules.
    pub constants: Vec<Name>,
    /// The names for the expressions that follow those, by which the configuration refers to them.
    pub definitions: Vec<Name>,
    /// Whether `Spec`, or `Init` and `Next`, are taken only where they are named.
    pub has_no_defaults: bool,
    pub constant_initialiser: Option<Name>,
    /// The configuration's invariants and properties in whose place others were named.
    pub replaced: Vec<Name>,
    /// Whether the properties were named for this very command, which may then not leave any out.
    pub insists_on_properties: bool,
    /// Whether the goals were named for this very command.
    pub has_own_goals: bool,
    /// These are as in [`Parts`].
    pub extras: Vec<Name>,
    pub showing: Showing,
    /// For `--all-sizes`: these take the place of what the configuration gives.
    pub sizes: Sizes,
}

/// What a model is made for. All but a search cover every behaviour, and safety only.
pub enum Purpose {
    Search,
    /// The state invariants are to be inductive, and to imply these and the other properties.
    Induction {
        implied: Vec<Name>,
        /// The name of the last expression, if that is a further invariant.
        types: Option<Arc<str>>,
    },
    /// An inductive invariant is to be found, perhaps with the conjuncts of these.
    Proof {
        candidates: Vec<Name>,
        /// Whether definitions that the model does not use may suggest types and lemmas.
        borrows: bool,
    },
    /// The last expression, by this name, is to be inductive and to imply all that a proof claims.
    Confirmation {
        name: Arc<str>,
    },
}

impl Purpose {
    pub fn confirming(proof: &verdict::Proof) -> Purpose {
        Purpose::Confirmation { name: proof.name.as_str().into() }
    }
}

impl Parts {
    /// Every formula that a search evaluates.
    pub fn formulas(&self) -> impl Iterator<Item = ExprId> {
        let behaviour =
            self.behaviour.iter().flat_map(|behaviour| [behaviour.init, behaviour.next]);
        (self.properties.iter().map(|property| property.expr))
            .chain(self.constraints.iter().chain(&self.action_constraints).copied())
            .chain(self.liveness.atoms.iter().map(|atom| atom.expr))
            .chain(self.view)
            .chain(behaviour)
    }

    /// That of a formula which the configuration names.
    pub fn name_of(&self, formula: ExprId) -> Arc<str> {
        match self.program.kind(formula) {
            Kind::Call(def, _) => self.program.def(*def).name.clone(),
            _ => unreachable!("a name stands for a call"),
        }
    }

    /// One for each constraint on states, and then for each on steps.
    pub fn constraint_bounds(&self) -> impl Iterator<Item = Bound> {
        let on_states = self.constraints.iter().map(|&one| Bound::Constraint(self.name_of(one)));
        on_states.chain(
            self.action_constraints.iter().map(|&one| Bound::ActionConstraint(self.name_of(one))),
        )
    }
}

impl Model {
    /// The model without the goal that was violated. `None` if no search can go on past that.
    pub fn without(&self, violation: &Violation) -> Option<Model> {
        let mut parts = Parts { warnings: Vec::new(), ..self.0.clone() };
        match (violation.breach, &violation.name) {
            (Breach::Safety | Breach::Liveness, Some(name)) => {
                parts.properties.retain(|property| property.name != *name);
                parts.liveness.goals.retain(|goal| goal.name != *name);
                parts.liveness.premises.clear();
            }
            (Breach::Deadlock, _) => parts.check_deadlock = false,
            _ => return None,
        }
        Some(Model(parts))
    }

    /// The same model, with a program that has all of this one's expressions and perhaps more.
    pub fn with_program(&self, program: Program) -> Model {
        Model(Parts { program, ..self.0.clone() })
    }

    pub fn surveyed(self) -> Model {
        let mut parts = self.0;
        let guards = guards::of(&mut parts.program, &parts.actions);
        Model(Parts { is_surveyed: true, is_only_reach: false, guards, ..parts })
    }

    /// A model that asks only that a goal is never reached, or nothing at all.
    pub fn seeking(&self, goal: Option<&Property>) -> Model {
        let Checklist { checked, unchecked } = self.checklist();
        let others = checked.into_iter().filter(|name| goal.is_none_or(|goal| goal.name != *name));
        let (reach, guards, postconditions, unsupported) = Default::default();
        Model(Parts {
            properties: goal.into_iter().cloned().collect(),
            left_out: others.chain(unchecked).collect(),
            check_deadlock: false,
            is_surveyed: false,
            is_only_reach: false,
            reach,
            guards,
            postconditions,
            unsupported,
            ..self.without_liveness().0
        })
    }

    pub fn without_symmetry(self) -> Model {
        Model(Parts { symmetry: None, ..self.0 })
    }

    pub fn without_view(self) -> Model {
        Model(Parts { view: None, ..self.0 })
    }

    /// From what is known of each action and then of each guard: whether it occurs, and its counts.
    pub fn coverage(
        &self,
        known: impl IntoIterator<Item = (Option<bool>, Option<(u64, u64)>)>,
    ) -> Vec<Coverage> {
        let mut known = known.into_iter();
        let actions = self.actions.all.iter().zip(&mut known);
        let mut all =
            actions.map(|(action, (occurs, counts))| action.covered(occurs, counts)).collect_vec();
        for (Guard { action, point, .. }, (is_passed, counts)) in self.guards.iter().zip(known) {
            let states = counts.map(|counts| counts.0);
            all[*action].guards.push(Passage { point: *point, is_passed, states });
        }
        all
    }

    pub fn without_constraints(&self) -> Model {
        let (constraints, action_constraints, limits) = Default::default();
        Model(Parts { constraints, action_constraints, limits, ..self.0.clone() })
    }

    pub fn without_liveness(&self) -> Model {
        Model(Parts { liveness: Liveness::default(), ..self.0.clone() })
    }

    /// A model that asks nothing of the states that satisfy `init`.
    pub fn starting_with(&self, init: ExprId) -> Model {
        let behaviour = self.behaviour.map(|behaviour| Behaviour { init, ..behaviour });
        let (properties, constraints) = Default::default();
        Model(Parts {
            behaviour,
            properties,
            constraints,
            check_deadlock: false,
            ..self.without_liveness().0
        })
    }

    pub fn checklist(&self) -> Checklist {
        let implied = self.induction.iter().flat_map(|induction| &induction.implied);
        let names =
            self.properties.iter().chain(&self.reach).chain(implied).map(|property| &property.name);
        let names = names.chain(self.liveness.goals.iter().map(|goal| &goal.name));
        let checked =
            names.filter(|name| !self.left_out.contains(name)).unique().cloned().collect();
        Checklist { checked, unchecked: self.left_out.clone() }
    }

    /// What a search that finds nothing has shown.
    pub fn claim(&self, has_initial_state: bool) -> verdict::Claim {
        verdict::Claim::Behaviours(Behaviours {
            exist: has_initial_state,
            has_safety: !self.properties.is_empty(),
            has_liveness: self.liveness.is_checked(),
        })
    }

    /// The initial predicate or the next-state action, by its name if it has one.
    pub fn describe(&self, formula: ExprId) -> Action {
        let program = &self.program;
        match program.kind(formula) {
            Kind::Call(def, _) => {
                Action::new(program.def(*def).name.clone(), program.def(*def).span)
            }
            _ if self.behaviour.is_some_and(|it| it.init == formula) => {
                Action::new("Init", program.span(formula))
            }
            _ => Action::new("Next", program.span(formula)),
        }
    }

    /// The warning for a model whose `ok` is vacuous.
    pub fn no_initial_state(&self) -> Option<Diagnostic> {
        let span = self.program.span(self.behaviour?.init);
        Some(Diagnostic::warning(
            span,
            "no state satisfies the initial predicate, so nothing was checked",
        ))
    }

    /// Those that a search evaluates, and what a check assumes or implies.
    pub fn checked_formulas(&self) -> impl Iterator<Item = ExprId> {
        let implied = self.induction.iter().flat_map(|induction| &induction.implied);
        let once = self.assumptions.iter().chain(&self.postconditions).map(|one| one.expr);
        self.formulas().chain(implied.chain(&self.reach).map(|property| property.expr)).chain(once)
    }

    /// Those, and the copies of their parts that are evaluated apart.
    pub fn all_formulas(&self) -> impl Iterator<Item = ExprId> {
        let conjuncts = self.induction.iter().flat_map(|induction| &induction.conjuncts);
        (self.checked_formulas().chain(self.initial_predicates()))
            .chain(conjuncts.map(|conjunct| conjunct.1.expr))
            .chain(self.limits.iter().map(|limit| limit.expr))
            .chain(self.actions.all.iter().map(|action| action.expr))
            .chain(self.guards.iter().map(|guard| guard.prefix))
            .chain(self.extras.iter().map(|extra| extra.1))
            .chain(self.alias)
            .chain(self.expression)
    }

    /// The formulas in which unprimed variables are assigned.
    pub fn initial_predicates(&self) -> impl Iterator<Item = ExprId> {
        (self.behaviour.iter().map(|behaviour| behaviour.init))
            .chain(self.narrowing.iter().map(|narrowing| narrowing.1))
            .chain(self.induction.iter().map(|induction| induction.shape))
    }

    /// A place where a search, or a check of what it assumes, does this.
    pub fn place_of(&self, outside: Outside) -> Option<ExprId> {
        self.program.find(self.checked_formulas(), |kind| kind.outside() == outside)
    }

    /// For each place in the spec that reads a file, its path, if that is a constant.
    pub fn data_files(&self, control: &Control) -> Vec<Option<PathBuf>> {
        /// The calls and loop turns that working out a name may take.
        const FUEL: u64 = 10_000;
        let (program, context) = (
            &self.program,
            std::cell::LazyCell::new(|| Context::new(&self.program, control, &|_| ())),
        );
        let path = |(_, expr): (ExprId, &ir::Expr)| match &expr.kind {
            kind @ Kind::Op(Op::Native(native) | Op::Reread(native), operands)
                if matches!(kind.outside(), Outside::File | Outside::ChangingFile) =>
            {
                let name = Some(operands[native.file_operand()])
                    .filter(|&name| program.facts(name).constant);
                let name =
                    name.and_then(|name| Evaluator::new(&context).constant_within(name, FUEL).ok());
                Some(name.and_then(|name| Some(name.as_str().ok()?.text().into())))
            }
            _ => None,
        };
        program.written().filter_map(path).collect()
    }

    /// The values, as text, of the largest constant expressions that read a file or the environment.
    /// `None` if what is read depends on the state.
    pub fn inputs(&self, context: &Context) -> Option<Vec<String>> {
        let (program, mut evaluator) = (&self.program, Evaluator::new(context));
        let reads = |kind: &Kind| matches!(kind.outside(), Outside::File | Outside::Environment);
        let (mut pending, mut seen) =
            (self.checked_formulas().collect::<Vec<_>>(), foldhash::HashSet::default());
        pending.retain(|&formula| program.reaches(formula, reads));
        let mut values = Vec::new();
        while let Some(expr) = pending.pop() {
            match program.kind(expr) {
                _ if !seen.insert(expr) => {}
                kind if program.facts(expr).constant && !matches!(kind, Kind::Lambda(..)) => {
                    if program.reaches(expr, reads) {
                        values.push(
                            evaluator.constant(expr).map_or(String::new(), |it| it.to_string()),
                        );
                    }
                }
                kind if reads(kind) => return None,
                kind => {
                    if let Kind::Call(def, _) = kind {
                        pending.extend(program.def(*def).body);
                    }
                    kind.for_each_operand(|operand| pending.push(operand));
                }
            }
        }
        values.sort_unstable();
        values.dedup();
        Some(values)
    }

    fn reaches(&self, test: impl Fn(&Kind) -> bool) -> bool {
        self.program.find(self.formulas(), test).is_some()
    }

    /// See [`Op::is_volatile`].
    pub fn is_volatile(&self) -> bool {
        self.reaches(|kind| matches!(kind, Kind::Op(op, _) if op.is_volatile()))
    }

    /// Whether a node's value, or what it does, depends on what the search has evaluated before it.
    fn is_ordered(&self, kind: &Kind) -> bool {
        matches!(kind.outside(), Outside::WritesRegister | Outside::Acts | Outside::ChangingFile)
            || tells_of_search(&self.program, kind)
    }

    pub fn has_order(&self, formulas: impl IntoIterator<Item = ExprId>) -> bool {
        self.program.find(formulas, |kind| self.is_ordered(kind)).is_some()
    }

    /// Whether it has to be searched in TLC's order, and so by one worker.
    pub fn is_sequential(&self) -> bool {
        self.has_order(self.formulas())
    }

    /// Whether a temporal property speaks of the search, and so not of a behaviour alone.
    pub fn has_ordered_liveness(&self) -> bool {
        self.has_order(self.liveness.atoms.iter().map(|atom| atom.expr))
    }

    /// Whether a search must tell the evaluator how it has come to each state.
    pub fn reads_the_past(&self) -> bool {
        self.reaches(|kind| reads_the_past(&self.program, kind))
    }

    pub fn defers(&self) -> bool {
        self.reaches(|kind| matches!(kind, Kind::Op(Op::Defer, _)))
    }

    /// The explicit engine meets a state at its least level only, and the symbolic one at each.
    pub fn reads_level(&self) -> bool {
        self.reaches(|kind| may_read(&self.program, kind, "level"))
    }

    /// Whether any formula of the model may read this register.
    fn may_read(&self, name: &str) -> bool {
        let once = self.assumptions.iter().chain(&self.postconditions).map(|one| one.expr);
        let formulas = self.formulas().chain(once).chain(self.alias);
        self.program.find(formulas, |kind| may_read(&self.program, kind, name)).is_some()
    }

    /// Whether what holds depends on the course of an explicit search, which no other engine has.
    pub fn observes_search(&self) -> bool {
        let postconditions = self.postconditions.iter().map(|one| one.expr);
        self.is_sequential()
            || self
                .program
                .find(postconditions, |kind| kind.outside() == Outside::ReadsRegister)
                .is_some()
    }

    /// Whether a formula has the same value whenever it is evaluated in the same step.
    pub fn is_repeatable(&self) -> bool {
        !self.is_sequential()
            && !self.reaches(|kind| matches!(kind.outside(), Outside::Draws | Outside::Clock))
    }

    /// Whether a step is the same however and whenever a behaviour comes to it.
    pub fn is_memoryless(&self) -> bool {
        self.is_repeatable() && !self.reads_level() && !self.reads_the_past() && !self.defers()
    }

    pub fn properties_of(&self, scope: Scope) -> impl Iterator<Item = &Property> {
        self.properties.iter().filter(move |property| property.scope == scope)
    }

    /// Whether a property or a constraint reads a step, and not only the state that it leads to.
    pub fn judges_steps(&self) -> bool {
        self.properties_of(Scope::Steps).next().is_some() || !self.action_constraints.is_empty()
    }
}
