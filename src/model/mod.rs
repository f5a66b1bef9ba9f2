//! A spec with its configuration: what the behaviours are, and what must hold of them.

mod actions;
mod conjunct;
mod constants;
mod formula;
mod generated;
mod ground;
mod induction;
mod invariant;
mod judge;
mod lasso;
mod sorts;
mod temporal;
mod verdict;
mod walk;

pub use actions::{Actions, Coverage};
pub use conjunct::Conjunct;
pub use generated::annotate;
pub use induction::Induction;
pub use invariant::{
    Atom, Candidate, Count, Cube, Hints, Interval, Invariant, Lemma, Literal, Place, Shape,
};
pub use judge::{Failure, IN_TEMPORAL, Judge};
pub use lasso::Lasso;
pub use sorts::{Renaming, Sorts, names_in, renamed};
pub use temporal::{Formula, Goal, Liveness};
pub use verdict::{Action, Loop, Outcome, Proof, Simulated, Trace, TraceState, Verdict, steps};
pub use walk::{Step, Steps, Walk};

use crate::control::Control;
use crate::diagnostic::Diagnostic;
use crate::eval::{Context, Evaluator};
use crate::ir::{DefId, ExprId, Kind, Level, Op, Program};
use crate::resolve::{Assumption, Spec, add_phantoms};
use crate::syntax::config::{self, ast::Config};
use crate::syntax::tla::ast::Name;
use crate::value::Value;
use formula::Part;
use std::sync::Arc;

const NAME_A_BEHAVIOUR: &str =
    "name a `SPECIFICATION`, or `INIT` and `NEXT` (--spec, or --init and --next)";

pub struct Model {
    pub program: Program,
    pub assumptions: Vec<Assumption>,
    /// `None` where there are only assumptions to check.
    pub behaviour: Option<Behaviour>,
    pub actions: Actions,
    pub properties: Vec<Property>,
    pub liveness: Liveness,
    /// What must hold once the search has ended.
    pub postconditions: Vec<Assumption>,
    /// What a trace shows in place of the variables.
    pub alias: Option<ExprId>,
    pub constraints: Vec<ExprId>,
    pub action_constraints: Vec<ExprId>,
    pub check_deadlock: bool,
    pub symmetry: Option<ExprId>,
    pub view: Option<ExprId>,
    pub induction: Option<Induction>,
    /// What the configuration asks for and no engine checks. With any, the verdict is never `ok`.
    pub unchecked: Vec<Diagnostic>,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone, Copy)]
pub struct Behaviour {
    pub init: ExprId,
    pub next: ExprId,
}

/// An invariant, or one safety conjunct of a `PROPERTY`.
#[derive(Clone, Debug)]
pub struct Property {
    pub name: Arc<str>,
    pub is_invariant: bool,
    pub scope: Scope,
    pub expr: ExprId,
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
#[derive(Default)]
pub struct Setup {
    pub config: Config,
    pub constants: Vec<(Name, ExprId)>,
    pub constant_initialiser: Option<Name>,
    /// For a proof by induction, what the invariants are to imply.
    pub implied: Option<Vec<Name>>,
}

impl Model {
    pub fn new(mut spec: Spec, setup: &Setup, control: &Control) -> Result<Model, Diagnostic> {
        let mut warnings = constants::bind(&mut spec, setup)?;
        let initialiser = constants::initialise(&mut spec, setup, control)?;
        add_phantoms(&mut spec.program, &spec.enablings);
        spec.program.inline_primitives();
        spec.program.analyse();

        let config = &setup.config;
        let mut builder =
            Builder { spec, control, fairness: Vec::new(), liveness: Liveness::default() };
        let mut behaviour = builder.behaviour(config)?;
        if let (None, Some(variable)) = (behaviour, builder.spec.program.variables.first()) {
            let message = "the spec has variables, but the model names no behaviour to check";
            warnings.push(Diagnostic::warning(variable.span, message).with_help(NAME_A_BEHAVIOUR));
        }
        let mut properties = Vec::new();
        for name in &config.invariants {
            properties.push(builder.invariant(name)?);
        }
        for name in &config.properties {
            properties.extend(builder.property(name)?);
        }
        let implied = setup.implied.iter().flatten().map(|name| builder.invariant(name));
        let implied = implied.collect::<Result<Vec<_>, _>>()?;
        let constraints = builder.all(&config.constraints, Level::State, "a state constraint")?;
        let action_constraints =
            builder.all(&config.action_constraints, Level::Action, "an action constraint")?;
        let symmetry =
            builder.all(config.symmetry.as_slice(), Level::Constant, "a symmetry set")?.pop();
        let view = builder.all(config.view.as_slice(), Level::State, "a view")?.pop();
        let mut postconditions = Vec::new();
        for name in &config.postconditions {
            let expr = builder.formula(name, Level::State, "a postcondition")?;
            postconditions.push(Assumption { name: Some(name.text.clone()), expr });
        }
        let unchecked = config.experimental.iter().map(|(keyword, _)| {
            let message =
                format!("the section `{}` is not checked: this is not supported", keyword.text);
            Diagnostic::error(keyword.span, message)
        });
        let alias = builder.all(config.alias.as_slice(), Level::Action, "an alias")?.pop();

        let Builder {
            spec: Spec { mut program, mut assumptions, .. }, fairness, mut liveness, ..
        } = builder;
        if liveness.is_checked() {
            let ground =
                |formula| ground::ground(&mut program, control, &mut liveness, (formula, false));
            liveness.fairness = fairness.into_iter().map(ground).collect();
            let message =
                "the constraint cuts behaviours short, which may hide a violation of liveness";
            let cut = constraints.iter().chain(&action_constraints).next();
            warnings.extend(cut.map(|&cut| Diagnostic::warning(program.span(cut), message)));
        }
        let actions = behaviour.map(|behaviour| Actions::of(&mut program, behaviour.next));
        let mut of_constants = Vec::new();
        if let (Some(initialiser), Some(behaviour)) = (initialiser, &mut behaviour) {
            // An assumption about constants that are still open narrows their choice.
            let open =
                assumptions.extract_if(.., |one| program.facts(one.expr).level > Level::Constant);
            of_constants.extend([initialiser].into_iter().chain(open.map(|one| one.expr)));
            let parts = of_constants.iter().copied().chain([behaviour.init]);
            behaviour.init = program.add(Kind::And(parts.collect()), program.span(behaviour.init));
        }
        program.analyse();
        let check_deadlock = config.check_deadlock.unwrap_or(true);
        let mut model = Model {
            program,
            assumptions,
            behaviour,
            actions: actions.unwrap_or_default(),
            properties,
            liveness,
            postconditions,
            alias,
            constraints,
            action_constraints,
            check_deadlock,
            symmetry,
            view,
            induction: None,
            unchecked: unchecked.collect(),
            warnings,
        };
        if setup.implied.is_some() {
            model.induction = Some(induction::prepare(&mut model, of_constants, implied)?);
        }
        Ok(model)
    }

    /// A spec for evaluating constant expressions: a constant may be left without a value.
    pub fn constants_only(mut spec: Spec, setup: &Setup) -> Result<Program, Diagnostic> {
        constants::bind(&mut spec, setup)?;
        add_phantoms(&mut spec.program, &spec.enablings);
        spec.program.inline_primitives();
        spec.program.analyse();
        Ok(spec.program)
    }

    /// The warning for a model whose `ok` is vacuous.
    pub fn no_initial_state(&self) -> Option<Diagnostic> {
        let span = self.program.span(self.behaviour?.init);
        Some(Diagnostic::warning(
            span,
            "no state satisfies the initial predicate, so nothing was checked",
        ))
    }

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

    fn reaches(&self, test: impl Fn(Op, &[ExprId]) -> bool) -> bool {
        let test = |kind: &Kind| matches!(kind, Kind::Op(op, operands) if test(*op, operands));
        self.formulas().any(|formula| self.program.reaches(formula, test))
    }

    /// See [`Op::is_volatile`].
    pub fn is_volatile(&self) -> bool {
        self.reaches(|op, _| op.is_volatile())
    }

    /// Whether it sets a register, or reads one that tells how far the search has got.
    pub fn uses_registers(&self) -> bool {
        let is_counter = |name: ExprId| match self.program.kind(name) {
            Kind::Literal(Value::Str(name)) => !matches!(name.text(), "level" | "config"),
            kind => !matches!(kind, Kind::Literal(_)),
        };
        self.reaches(|op, operands| op == Op::TlcSet || op == Op::TlcGet && is_counter(operands[0]))
    }

    /// Whether a formula has the same value whenever it is evaluated in the same step.
    pub fn is_repeatable(&self) -> bool {
        !self.uses_registers()
            && !self.reaches(|op, _| matches!(op, Op::RandomElement | Op::JavaTime))
    }

    pub fn properties_of(&self, scope: Scope) -> impl Iterator<Item = &Property> {
        self.properties.iter().filter(move |property| property.scope == scope)
    }

    /// Whether a property or a constraint reads a step, and not only the state that it leads to.
    pub fn judges_steps(&self) -> bool {
        self.properties_of(Scope::Steps).next().is_some() || !self.action_constraints.is_empty()
    }
}

/// The definition that a configuration means by a name.
fn definition(spec: &Spec, name: &Name) -> Result<DefId, Diagnostic> {
    spec.definitions.get(&name.text).copied().ok_or_else(|| {
        let message = match spec.program.variables.iter().any(|variable| variable.name == name.text)
        {
            true => format!("`{}` is a variable, not a definition", name.text),
            false => format!("module `{}` does not define `{}`", spec.name.text, name.text),
        };
        let mut names: Vec<&str> = spec.definitions.keys().map(|name| &**name).collect();
        for keyword in config::keywords() {
            names.push(keyword);
        }
        Diagnostic::error(name.span, message).suggesting(&name.text, names)
    })
}

/// A call of a definition that takes no arguments.
fn reference(spec: &mut Spec, name: &Name, role: &str) -> Result<ExprId, Diagnostic> {
    let id = definition(spec, name)?;
    let def = spec.program.def(id);
    if !def.params.is_empty() {
        let message = format!("`{}` takes arguments, so it cannot be {role}", name.text);
        return Err(
            Diagnostic::error(name.span, message).with_related(def.span, "it is defined here")
        );
    }
    Ok(spec.program.add(Kind::Call(id, [].into()), def.span))
}

struct Builder<'a> {
    spec: Spec,
    control: &'a Control,
    /// The temporal conjuncts of the specification.
    fairness: Vec<ExprId>,
    liveness: Liveness,
}

impl Builder<'_> {
    fn formula(&mut self, name: &Name, highest: Level, role: &str) -> Result<ExprId, Diagnostic> {
        let expr = reference(&mut self.spec, name, role)?;
        self.spec.program.analyse_new();
        let found = match self.spec.program.facts(expr).level {
            level if level <= highest => return Ok(expr),
            Level::Temporal => "is a temporal formula",
            Level::Action => "has primed variables",
            _ => "depends on variables",
        };
        let error = Diagnostic::error(
            name.span,
            format!("`{}` {found}, so it cannot be {role}", name.text),
        );
        Err(error.with_related(self.spec.program.span(expr), "it is defined here"))
    }

    fn all(
        &mut self,
        names: &[Name],
        highest: Level,
        role: &str,
    ) -> Result<Vec<ExprId>, Diagnostic> {
        names.iter().map(|name| self.formula(name, highest, role)).collect()
    }

    fn default_name(&self, text: &str) -> Option<Name> {
        let def = self.spec.definitions.get(text)?;
        Some(Name { text: text.into(), span: self.spec.program.def(*def).span })
    }

    fn behaviour(&mut self, config: &Config) -> Result<Option<Behaviour>, Diagnostic> {
        let (mut init, mut next) = (config.init.clone(), config.next.clone());
        let mut specification = config.specification.clone();
        if specification.is_none() {
            let named_one = init.is_some() || next.is_some();
            specification = self.default_name("Spec");
            if named_one || specification.is_none() {
                init = init.or_else(|| self.default_name("Init"));
                next = next.or_else(|| self.default_name("Next"));
            }
        }
        let mut init = self.all(init.as_slice(), Level::State, "the initial predicate")?.pop();
        let mut next = self.all(next.as_slice(), Level::Action, "the next-state action")?.pop();
        if let Some(name) = specification.filter(|_| init.is_none() || next.is_none()) {
            match self.specification(&name) {
                Ok((whole, fairness)) => {
                    // Fairness belongs with the next-state action that it was written for.
                    self.fairness = if next.is_none() { fairness } else { Vec::new() };
                    (init, next) = (init.or(Some(whole.init)), next.or(Some(whole.next)));
                }
                // A module of assumptions may have a specification only for form's sake.
                Err(_) if self.spec.program.variables.is_empty() => {
                    definition(&self.spec, &name)?;
                }
                Err(error) => return Err(error),
            }
        }
        let asked = config
            .init
            .iter()
            .chain(&config.next)
            .chain(&config.invariants)
            .chain(&config.properties)
            .next();
        match (init, next, asked) {
            (Some(init), Some(next), _) => Ok(Some(Behaviour { init, next })),
            (_, _, None) => Ok(None),
            (init, _, Some(asked)) => {
                let missing =
                    if init.is_none() { "initial predicate" } else { "next-state action" };
                Err(Diagnostic::error(asked.span, format!("the model has no {missing}"))
                    .with_help(NAME_A_BEHAVIOUR))
            }
        }
    }

    /// With the fairness, which rules out no finite behaviour that TLC would explore.
    fn specification(&mut self, name: &Name) -> Result<(Behaviour, Vec<ExprId>), Diagnostic> {
        let expr = self.formula(name, Level::Temporal, "the specification")?;
        let program = &mut self.spec.program;
        let (mut initial, mut actions, mut fairness) = (Vec::new(), Vec::new(), Vec::new());
        let malformed = |span, why: &str| {
            Diagnostic::error(name.span, format!("the specification `{}` {why}", name.text))
                .with_related(span, "here")
                .with_help("write it as `Init /\\ [][Next]_vars`, with any fairness after that")
        };
        for part in formula::split(program, expr) {
            match part {
                Part::Initial(expr) => initial.push(expr),
                Part::Steps { action, .. } => actions.push(action),
                Part::Action(expr) => {
                    return Err(malformed(program.span(expr), "has an action outside `[][...]_`"));
                }
                Part::Invariant(expr) => {
                    let why = "has a conjunct `[]P`, which no search can enforce";
                    return Err(malformed(program.span(expr), why)
                        .with_help("to check `P`, name it as an `INVARIANT`; to stop where it is false, as a `CONSTRAINT`"));
                }
                Part::Temporal(expr) => fairness.push(expr),
            }
        }
        let context = Context::new(program, self.control, &|_| ());
        let is_false = |&&part: &&ExprId| {
            program.facts(part).constant
                && Evaluator::new(&context).constant(part).is_ok_and(|value| value == false.into())
        };
        if let Some(&part) = initial.iter().find(is_false) {
            return Err(malformed(program.span(part), "has a conjunct that is always false")
                .with_help("no behaviour satisfies it, so a check would prove nothing"));
        }
        match actions[..] {
            [] => Err(malformed(program.span(expr), "has no conjunct of the form `[][Next]_vars`")),
            [_] if initial.is_empty() => {
                Err(malformed(program.span(expr), "has no initial predicate"))
            }
            [next] => {
                let init = match initial[..] {
                    [only] => only,
                    _ => program.add(Kind::And(initial.into()), program.span(expr)),
                };
                Ok((Behaviour { init, next }, fairness))
            }
            [_, second, ..] => Err(malformed(program.span(second), "has two next-state actions")),
        }
    }

    fn invariant(&mut self, name: &Name) -> Result<Property, Diagnostic> {
        let expr =
            self.formula(name, Level::Action, "an invariant").map_err(|error| {
                match error.related[..] {
                    [_] if error.help.is_none() => {
                        error.with_help("a temporal formula goes under `PROPERTY` (--property)")
                    }
                    _ => error,
                }
            })?;
        let is_action = self.spec.program.facts(expr).level == Level::Action;
        let scope = if is_action { Scope::Steps } else { Scope::States };
        Ok(Property { name: name.text.clone(), is_invariant: true, scope, expr })
    }

    fn property(&mut self, name: &Name) -> Result<Vec<Property>, Diagnostic> {
        let expr = self.formula(name, Level::Temporal, "a property")?;
        let (mut properties, mut formulas) = (Vec::new(), Vec::new());
        for part in formula::split(&mut self.spec.program, expr) {
            let (scope, expr) = match part {
                Part::Initial(expr) => (Scope::InitialStates, expr),
                Part::Invariant(expr) => (Scope::States, expr),
                Part::Steps { or_stuttering, .. } => (Scope::Steps, or_stuttering),
                Part::Temporal(expr) => {
                    let Builder { spec, control, liveness, .. } = self;
                    formulas.push(ground::ground(
                        &mut spec.program,
                        control,
                        liveness,
                        (expr, true),
                    ));
                    continue;
                }
                Part::Action(expr) => {
                    return Err(Diagnostic::error(
                        name.span,
                        format!("the property `{}` has a bare action", name.text),
                    )
                    .with_related(self.spec.program.span(expr), "here")
                    .with_help("write it as `[][A]_vars`"));
                }
            };
            properties.push(Property { name: name.text.clone(), is_invariant: false, scope, expr });
        }
        if !formulas.is_empty() {
            let formula = Formula::And(formulas);
            self.liveness.goals.push(Goal { name: name.text.clone(), span: name.span, formula });
        }
        Ok(properties)
    }
}
