//! Makes a model of a spec and its configuration.

use super::formula::{self, Part};
use super::names::{definition, reference};
use super::{
    Actions, Behaviour, Formula, Goal, Hints, Limit, Liveness, Model, Parts, Property, Purpose,
    Scope, Setup,
};
use super::{conjunct, constants, generated, ground, induction};
use crate::control::Control;
use crate::diagnostic::Diagnostic;
use crate::eval::{Context, Evaluator};
use crate::ir::{Def, ExprId, Kind, Level, Op, Outline, Program};
use crate::resolve::{Assumption, Spec, add_phantoms};
use crate::source::Sources;

use crate::syntax::tla::ast::Name;
use crate::verdict::{Objection, Refusal, refusal};
use itertools::Itertools;
use std::sync::Arc;

const NAME_A_BEHAVIOUR: &str =
    "name a `SPECIFICATION`, or `INIT` and `NEXT` (--spec, or --init and --next)";

impl Model {
    pub fn new(
        mut spec: Spec,
        setup: &Setup,
        purpose: &Purpose,
        sources: &Sources,
        control: &Control,
    ) -> Result<Model, Refusal> {
        let misfit = refusal(Objection::Config);
        define(&mut spec, setup, sources);
        let warnings = constants::bind(&mut spec, setup).map_err(&misfit)?;
        let initialiser = constants::initialise(&mut spec, setup, control).map_err(&misfit)?;
        complete(&mut spec);
        let mut builder =
            Builder { spec, control, fairness: Vec::new(), liveness: Liveness::default() };
        let to_imply =
            if let Purpose::Induction { implied, .. } = purpose { &implied[..] } else { &[] };
        let implied =
            to_imply.iter().map(|name| builder.invariant(name)).try_collect().map_err(&misfit)?;
        let mut parts = builder.parts(setup, warnings).map_err(&misfit)?;
        let of_constants = parts.open_constants(initialiser);
        let is_named = |name: &Name| {
            let named = setup.config.invariants.iter().chain(&setup.config.properties);
            named.chain(to_imply).any(|other| other.text == name.text)
        };
        parts.left_out.extend(
            setup
                .replaced
                .iter()
                .filter(|name| !is_named(name))
                .map(|name| name.text.clone())
                .unique(),
        );
        match purpose {
            Purpose::Search => builder.assume_fairness(&mut parts),
            Purpose::Induction { types, .. } => {
                parts.cover_every_behaviour(setup, "induction")?;
                let types = types.as_ref().map(|name| parts.last_invariant(name));
                parts.properties.splice(0..0, types);
                parts.check_deadlock = false;
                parts.induction =
                    Some(induction::prepare(&mut parts, of_constants, implied).map_err(&misfit)?);
            }
            Purpose::Proof { candidates, borrows } => {
                parts.cover_every_behaviour(setup, "a proof")?;
                parts.hints = Some(
                    Hints::of(&mut parts, builder.spec, candidates, *borrows).map_err(&misfit)?,
                );
            }
            Purpose::Confirmation { name } => {
                parts.cover_every_behaviour(setup, "a proof")?;
                let implied = parts
                    .properties
                    .extract_if(.., |one| one.scope != Scope::InitialStates)
                    .collect();
                parts.properties.push(parts.last_invariant(name));
                parts.induction =
                    Some(induction::prepare(&mut parts, of_constants, implied).map_err(&misfit)?);
            }
        }
        generated::annotate(&mut parts.program, sources);
        if let Some(Behaviour { init, next }) = parts.behaviour {
            parts.program.outline.behaviour.get_or_init(|| [init, next]);
        }
        Ok(Model(parts))
    }

    /// A spec for evaluating constant expressions: a constant may be left without a value.
    pub fn constants_only(
        mut spec: Spec,
        setup: &Setup,
        sources: &Sources,
    ) -> Result<Program, Diagnostic> {
        define(&mut spec, setup, sources);
        constants::bind(&mut spec, setup)?;
        complete(&mut spec);
        Ok(spec.program)
    }
}

/// Adds the definitions that were given beside the modules.
fn define(spec: &mut Spec, setup: &Setup, sources: &Sources) {
    for (Name { text, span }, &body) in
        setup.definitions.iter().zip(&spec.expressions[setup.constants.len()..])
    {
        // An expression that is only a name goes by that name, and means what it did.
        if matches!(spec.program.kind(body), Kind::Call(def, _) if spec.definitions.get(text) == Some(def))
        {
            continue;
        }
        let def = Def {
            name: text.clone(),
            span: *span,
            params: [].into(),
            captured: 0,
            body: Some(body),
            built_in: false,
        };
        spec.definitions.insert(text.clone(), spec.program.add_def(def));
    }
    spec.program.outline = Outline::new(sources.clone(), spec.definitions.clone()).into();
}

/// What has to wait until the configuration has replaced definitions.
fn complete(spec: &mut Spec) {
    add_phantoms(&mut spec.program, &spec.enablings);
    spec.program.inline_primitives();
    spec.program.reread_changing_files();
    spec.program.analyse();
}

impl Parts {
    fn last_invariant(&self, name: &Arc<str>) -> Property {
        let expr = self.expression.expect("the invariant is the last expression");
        Property { name: name.clone(), is_invariant: true, scope: Scope::States, expr }
    }

    /// Makes the choice of the open constants part of the initial predicate. Returns what holds of them.
    fn open_constants(&mut self, initialiser: Option<ExprId>) -> Vec<ExprId> {
        let Parts { program, assumptions, behaviour, narrowing, .. } = self;
        let mut facts = Vec::from_iter(initialiser);
        if let (Some(_), Some(behaviour)) = (initialiser, behaviour) {
            let open = assumptions
                .extract_if(.., |one| program.facts(one.expr).level > Level::Constant)
                .collect_vec();
            let mut init = |facts: &[ExprId]| {
                let parts = facts.iter().copied().chain([behaviour.init]);
                program.add(Kind::And(parts.collect()), program.span(behaviour.init))
            };
            for assumption in open {
                narrowing.push((assumption.clone(), init(&facts)));
                facts.push(assumption.expr);
            }
            behaviour.init = init(&facts);
        }
        program.analyse();
        facts
    }

    /// Takes out what only a search has, with a warning for each part. `method` names what is left.
    fn cover_every_behaviour(&mut self, setup: &Setup, method: &str) -> Result<(), Refusal> {
        let config = &setup.config;
        let Liveness { goals, .. } = std::mem::take(&mut self.liveness);
        let asks_more = !self.properties.is_empty() && !setup.insists_on_properties;
        if let Some(goal) = goals.first().filter(|_| !asks_more) {
            let error =
                Diagnostic::error(goal.span, format!("{method} of liveness is not supported"));
            return Err(Objection::Unsupported.because(error.with_help("`check` checks it")));
        }
        if let Some(name) = config.postconditions.first().filter(|_| self.properties.is_empty()) {
            let error = Diagnostic::error(
                name.span,
                format!("{method} of a postcondition is not supported"),
            );
            return Err(Objection::Unsupported.because(error.with_help("`check` checks it")));
        }
        for goal in goals {
            let message = format!("the liveness of `{}` is not proved", goal.name);
            self.warnings
                .push(Diagnostic::warning(goal.span, message).with_help("`check` checks it"));
            self.left_out.push(goal.name);
        }
        let on_states = self.constraints.iter().map(|&expr| (expr, false));
        let all = on_states.chain(self.action_constraints.iter().map(|&expr| (expr, true)));
        for ((expr, is_on_steps), bound) in all.zip(self.constraint_bounds()).collect_vec() {
            let parts = conjunct::split(&mut self.program, expr, &"".into()).into_iter();
            self.limits.extend(parts.map(|part| Limit {
                expr: part.expr,
                is_on_steps,
                bound: bound.clone(),
            }));
        }
        self.program.analyse();
        for (goal, name) in std::mem::take(&mut self.reach).into_iter().zip(&config.possible) {
            let message = format!("it is not checked that `{}` can be reached", goal.name);
            self.warnings
                .push(Diagnostic::warning(name.span, message).with_help("`check` checks it"));
            self.left_out.push(goal.name);
        }
        for name in &config.postconditions {
            let message =
                format!("this postcondition is not checked: {method} has no search to end");
            self.warnings.push(Diagnostic::warning(name.span, message));
        }
        self.postconditions.clear();
        (self.symmetry, self.view) = (None, None);
        Ok(())
    }
}

struct Builder<'a> {
    spec: Spec,
    control: &'a Control,
    /// The temporal conjuncts of the specification.
    fairness: Vec<ExprId>,
    liveness: Liveness,
}

impl Builder<'_> {
    /// They take the spec's program and assumptions with them.
    fn parts(&mut self, setup: &Setup, mut warnings: Vec<Diagnostic>) -> Result<Parts, Diagnostic> {
        let config = &setup.config;
        let behaviour = self.behaviour(setup)?;
        if let (None, Some(variable)) = (behaviour, self.spec.program.variables.first()) {
            let message = "the spec has variables, but the model names no behaviour to check";
            warnings.push(Diagnostic::warning(variable.span, message).with_help(NAME_A_BEHAVIOUR));
        }
        let mut properties = Vec::new();
        for name in &config.invariants {
            properties.push(self.invariant(name)?);
        }
        for name in &config.properties {
            properties.extend(self.property(name)?);
        }
        let constraints = self.all(&config.constraints, Level::State, "a state constraint")?;
        let action_constraints =
            self.all(&config.action_constraints, Level::Action, "an action constraint")?;
        let symmetry =
            self.all(config.symmetry.as_slice(), Level::Constant, "a symmetry set")?.pop();
        let view = self.all(config.view.as_slice(), Level::State, "a view")?.pop();
        let mut postconditions = Vec::new();
        for name in &config.postconditions {
            let expr = self.formula(name, Level::State, "a postcondition")?;
            postconditions.push(Assumption { name: Some(name.text.clone()), expr });
        }
        let unsupported = config.experimental.iter().map(|(keyword, _)| {
            let message =
                format!("the section `{}` is not checked: this is not supported", keyword.text);
            Diagnostic::error(keyword.span, message)
        });
        let alias = self.all(config.alias.as_slice(), Level::Action, "an alias")?.pop();
        let extras = self.all(&setup.extras, Level::Action, "shown in a trace")?;
        let reach: Vec<_> = config.possible.iter().map(|name| self.goal(name)).try_collect()?;
        let is_only_reach = setup.has_own_goals
            && config.check_deadlock != Some(true)
            && properties.len() + config.properties.len() + postconditions.len() == 0
            && config.experimental.is_empty();
        if alias.is_none() {
            self.find_variables(&setup.showing.hidden)?;
        }
        let mut program = std::mem::take(&mut self.spec.program);
        let actions = behaviour.map(|behaviour| Actions::of(&mut program, behaviour.next));
        Ok(Parts {
            program,
            assumptions: std::mem::take(&mut self.spec.assumptions),
            behaviour,
            narrowing: Vec::new(),
            actions: actions.unwrap_or_default(),
            is_surveyed: false,
            guards: Vec::new(),
            properties,
            reach,
            is_only_reach,
            extras: setup.extras.iter().map(|name| name.text.clone()).zip(extras).collect(),
            showing: setup.showing.clone(),
            liveness: std::mem::take(&mut self.liveness),
            fairness: self.fairness.clone(),
            postconditions,
            alias,
            constraints,
            action_constraints,
            limits: Vec::new(),
            check_deadlock: config.check_deadlock.unwrap_or(true),
            symmetry,
            view,
            induction: None,
            sizes: setup.sizes.clone(),
            hints: None,
            expression: self.spec.expressions.last().copied(),
            left_out: Vec::new(),
            unsupported: unsupported.collect(),
            warnings,
        })
    }

    fn assume_fairness(self, parts: &mut Parts) {
        let Parts { program, liveness, constraints, action_constraints, warnings, .. } = parts;
        if liveness.is_checked() {
            let ground =
                |formula| ground::ground(program, self.control, liveness, (formula, false));
            liveness.fairness = self.fairness.into_iter().map(ground).collect();
            program.analyse();
            let message =
                "the constraint cuts behaviours short, which may hide a violation of liveness";
            let cut = constraints.iter().chain(&*action_constraints).next();
            warnings.extend(cut.map(|&cut| Diagnostic::warning(program.span(cut), message)));
        }
    }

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

    fn behaviour(&mut self, setup: &Setup) -> Result<Option<Behaviour>, Diagnostic> {
        let config = &setup.config;
        let (mut init, mut next) = (config.init.clone(), config.next.clone());
        let mut specification = config.specification.clone();
        if specification.is_none() && !setup.has_no_defaults {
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
            .chain(&config.possible)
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

    /// The invariant which says that it is never reached.
    fn goal(&mut self, name: &Name) -> Result<Property, Diagnostic> {
        let goal = self.formula(name, Level::Action, "a goal")?;
        let program = &mut self.spec.program;
        let scope =
            if program.facts(goal).level == Level::Action { Scope::Steps } else { Scope::States };
        let expr = program.add_op(Op::Not, [goal], program.span(goal));
        program.analyse_new();
        Ok(Property { name: name.text.clone(), is_invariant: true, scope, expr })
    }

    fn find_variables(&self, names: &[Arc<str>]) -> Result<(), Diagnostic> {
        let variables = || self.spec.program.variables.iter().map(|variable| &*variable.name);
        names.iter().find(|name| !variables().contains(&***name)).map_or(Ok(()), |name| {
            let error = Diagnostic::error(None, format!("there is no variable `{name}` to hide"));
            Err(error.suggesting(name, variables()))
        })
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
