//! Splits an initial predicate or an action into branches: a guard each, with the cells that it
//! assigns. A variable that a branch leaves alone keeps its cell.

use super::form::Source;
use super::{Encoder, Env, Polarity, State, Step};
use crate::eval::Result;
use crate::ir::{ActionForm, Assignment, Binding, Composition, ExprId, Kind, Level, Op, VarId};
use crate::optimisation::Optimisation;
use crate::symbolic::arena::{Cases, CellId, Edge};
use crate::symbolic::circuit::{FALSE, TRUE, Term};
use foldhash::fast::RandomState;
use indexmap::IndexMap;

#[derive(Clone)]
pub struct Branch {
    pub guard: Term,
    pub state: State,
}

/// Branches are merged before a conjunct would multiply them beyond this.
const MAX_BRANCHES: usize = 128;

impl Encoder<'_> {
    /// The branches of an initial predicate, or with `from` of an action; and where it is undefined.
    pub fn branches(
        &mut self,
        formula: ExprId,
        from: Option<&State>,
    ) -> Result<(Vec<Branch>, Term)> {
        let blank = self.blank(from);
        let step = Step { now: Some(from.unwrap_or(&blank).clone()), next: Some(blank) };
        let (branches, undefined) = self.apart(|this| {
            let branches = this.within(step, |this| this.act(formula, Env::EMPTY));
            branches.map(|branches| this.completed(branches))
        });
        self.check_strings().map_err(|error| error.at(self.program.span(formula)))?;
        Ok((branches?, undefined))
    }

    /// Where the start of an action, which leaves variables without a value, has a solution.
    pub fn can_start(&mut self, prefix: ExprId, from: &State) -> Result<Term> {
        let step = Step { now: Some(from.clone()), next: Some(self.blank(Some(from))) };
        let (branches, _) =
            self.apart(|this| this.within(step, |this| this.act(prefix, Env::EMPTY)));
        Ok(self.arena.circuit.any(branches?.iter().map(|branch| branch.guard)))
    }

    /// One branch for each distinct state that the facts allow. One that leaves a variable without a
    /// value is undefined.
    pub(super) fn completed(&mut self, branches: Vec<Branch>) -> Vec<Branch> {
        let mut branches = self.coalesced(branches);
        branches.retain(|branch| !self.arena.circuit.refutes(branch.guard));
        for partial in branches.extract_if(.., |branch| branch.state.cells.contains(&None)) {
            self.arena.undefined_if(partial.guard);
        }
        branches
    }

    /// Asserts that one of the branches is taken. Returns their selectors, and the state reached.
    pub fn take_one(&mut self, branches: &[Branch]) -> (Vec<Term>, State) {
        let selectors = self.arena.circuit.selectors(branches.len());
        for (&selector, branch) in selectors.iter().zip(branches) {
            self.solver.assert_any(&self.arena.circuit, &[!selector, branch.guard]);
        }
        let state = self.merge_states(&selectors, branches);
        (selectors, state)
    }

    /// Where one of the branches is taken, and the state reached. This asserts nothing.
    pub fn one_of(&mut self, branches: &[Branch]) -> (Term, State) {
        let selectors = self.arena.circuit.selectors(branches.len());
        let guards: Vec<_> =
            selectors.iter().zip(branches).map(|(&taken, branch)| (taken, branch.guard)).collect();
        (self.arena.circuit.select(&guards), self.merge_states(&selectors, branches))
    }

    /// The state that the branch whose selector holds leads to. All assign the same variables.
    pub fn merge_states(&mut self, selectors: &[Term], branches: &[Branch]) -> State {
        let places =
            branches.first().map_or(self.program.variables.len(), |first| first.state.cells.len());
        let cell = |variable: usize| {
            let cases = selectors
                .iter()
                .zip(branches)
                .map(|(&selector, branch)| Some((selector, branch.state.cells[variable]?)));
            Some(self.arena.merge(cases.collect::<Option<_>>()?))
        };
        let cells: Vec<_> = (0..places).map(cell).collect();
        self.state(cells)
    }

    /// A state in which only the frozen variables have values.
    pub(super) fn blank(&mut self, from: Option<&State>) -> State {
        self.blank_with(0, from)
    }

    fn blank_with(&mut self, phantoms: usize, from: Option<&State>) -> State {
        let variables = self.program.variables.iter().enumerate();
        let cells =
            variables.map(|(index, variable)| from.filter(|_| variable.frozen)?.cells[index]);
        self.state(cells.chain(std::iter::repeat_n(None, phantoms)))
    }

    fn target(&self) -> &State {
        self.step.next.as_ref().expect("an action has a next state")
    }

    /// In an initial predicate, the current state is the one that is being built.
    fn is_initial(&self) -> bool {
        self.step.now.as_ref().is_some_and(|now| now.id == self.target().id)
    }

    fn towards<R>(&mut self, target: State, run: impl FnOnce(&mut Self) -> R) -> R {
        let now = if self.is_initial() { Some(target.clone()) } else { self.step.now.clone() };
        self.within(Step { now, next: Some(target) }, run)
    }

    fn only_if(&self, guard: Term) -> Vec<Branch> {
        if guard == FALSE {
            Vec::new()
        } else {
            vec![Branch { guard, state: self.target().clone() }]
        }
    }

    fn test(&mut self, formula: ExprId, env: Env) -> Result<Vec<Branch>> {
        let guard = self.truth(formula, env, Polarity::Positive)?;
        Ok(self.only_if(guard))
    }

    fn under(&mut self, cases: Cases<Vec<Branch>>) -> Vec<Branch> {
        let mut all = Vec::new();
        for (outer, branches) in cases {
            all.extend(branches.into_iter().map(|branch| Branch {
                guard: self.arena.circuit.and(outer, branch.guard),
                ..branch
            }));
        }
        all.retain(|branch| branch.guard != FALSE);
        all
    }

    pub(super) fn act(&mut self, formula: ExprId, env: Env) -> Result<Vec<Branch>> {
        if let Some(action) = self.action_at(formula) {
            if self.enabling.only.is_some_and(|only| only != action) {
                return Ok(Vec::new());
            }
            let branches = self.within_action(action, |this| this.act(formula, env))?;
            self.note_enabled(action, &branches);
            return Ok(branches);
        }
        let program = self.program;
        if env.level(program, formula)
            < if self.is_initial() { Level::State } else { Level::Action }
        {
            return self.test(formula, env);
        }
        let branches = match program.action_form(formula) {
            ActionForm::And(items) => {
                self.in_turn(items.iter().enumerate(), |this, (index, &item)| match index {
                    0 => this.act(item, env),
                    _ => this.continue_with(item, env),
                })
            }
            ActionForm::Or(items) => {
                let parts =
                    items.iter().map(|&item| self.act(item, env)).collect::<Result<Vec<_>>>();
                parts.map(|parts| parts.concat())
            }
            ActionForm::Exists(binding) => self.for_some(formula, binding, env),
            ActionForm::Forall(binding) => {
                let binding = self.narrowed(formula, binding, env, false);
                self.for_each(binding, env)
            }
            ActionForm::Unchanged(operand) => self.unchanged(operand, env),
            ActionForm::Compose(parts) => self.compose(parts, env),
            ActionForm::Assignment(Assignment { op, target, source })
                if let Some(variable) = self.unassigned(target, env) =>
            {
                self.assign_from(formula, variable, op, source, env)
            }
            ActionForm::If(_) | ActionForm::Named => {
                match self.unfold(formula, env, &mut Self::act)? {
                    Some(cases) => Ok(self.under(cases)),
                    None => self.test(formula, env),
                }
            }
            ActionForm::Assignment(_) | ActionForm::Test => self.test(formula, env),
        };
        branches.map_err(|error| error.at(program.span(formula)))
    }

    /// Once every variable has a value, what remains is only tested.
    fn continue_with(&mut self, formula: ExprId, env: Env) -> Result<Vec<Branch>> {
        if self.target().cells.contains(&None) {
            self.act(formula, env)
        } else {
            self.test(formula, env)
        }
    }

    /// A conjunction: each part goes on from every branch of those before it.
    fn in_turn<T: Copy>(
        &mut self,
        parts: impl IntoIterator<Item = T>,
        mut act: impl FnMut(&mut Self, T) -> Result<Vec<Branch>>,
    ) -> Result<Vec<Branch>> {
        let mut branches = self.only_if(TRUE);
        for part in parts {
            self.check_limits()?;
            let mut from = |this: &mut Self, branches: &[Branch]| {
                let cases =
                    branches.iter().map(|branch| (branch.guard, branch.state.clone())).collect();
                let cases =
                    this.each(cases, |this, state| this.towards(state, |this| act(this, part)))?;
                Ok::<_, crate::eval::Error>(this.under(cases))
            };
            let Some((first, others)) = branches.split_first() else { break };
            let mut next = from(self, std::slice::from_ref(first))?;
            if next.len() > 1
                && !others.is_empty()
                && next.len() * branches.len()
                    > self.arena.optimisations.up_to(Optimisation::Branches, MAX_BRANCHES)
                && !self.is_exact
            {
                let merged = self.merged(branches);
                next = from(self, &merged)?;
            } else {
                next.extend(from(self, others)?);
            }
            if next.len() > crate::symbolic::arena::MAX_EXPANDED {
                return Err(crate::symbolic::arena::too_large(format!(
                    "an action with {} branches",
                    next.len()
                )));
            }
            branches = self.coalesced(next);
        }
        Ok(branches)
    }

    /// One branch for each distinct state.
    fn coalesced(&mut self, branches: Vec<Branch>) -> Vec<Branch> {
        if branches.len() < 2 {
            return branches;
        }
        let mut groups: IndexMap<_, (State, Vec<Term>), RandomState> = IndexMap::default();
        for Branch { guard, state } in branches {
            groups.entry(state.cells.clone()).or_insert((state, Vec::new())).1.push(guard);
        }
        groups
            .into_values()
            .map(|(state, guards)| Branch { guard: self.arena.circuit.any(guards), state })
            .collect()
    }

    /// One branch for each set of assigned variables, with new selectors that choose within it.
    fn merged(&mut self, branches: Vec<Branch>) -> Vec<Branch> {
        let mut groups: IndexMap<Vec<bool>, Vec<Branch>, RandomState> = IndexMap::default();
        for branch in branches {
            groups
                .entry(branch.state.cells.iter().map(Option::is_some).collect())
                .or_default()
                .push(branch);
        }
        let merge = |group: Vec<Branch>| {
            let (guard, state) = self.one_of(&group);
            Branch { guard, state }
        };
        groups.into_values().map(merge).collect()
    }

    fn for_some(&mut self, formula: ExprId, binding: Binding, env: Env) -> Result<Vec<Branch>> {
        let instances = |this: &mut Self, edges: &[Edge]| {
            let cases = edges.iter().map(|edge| (edge.guard, edge.element)).collect();
            let cases = this.each(cases, |this, element| {
                this.check_limits()?;
                env.bind(binding.local, element, |env| this.act(binding.body, env))
            })?;
            Ok(this.under(cases))
        };
        let binding = self.narrowed(formula, binding, env, true);
        match self.witness_for(formula, binding.domain, env)? {
            Some(witness) => instances(self, &[witness]),
            None => self.expanding(formula, binding.domain, env, instances),
        }
    }

    fn for_each(&mut self, binding: Binding, env: Env) -> Result<Vec<Branch>> {
        let edges = self.elements(binding.domain, env)?;
        let edges = self.arena.ascending(&edges)?;
        self.in_turn(edges, |this, Edge { element, guard }| {
            let present = this.each(vec![(guard, element)], |this, element| {
                env.bind(binding.local, element, |env| this.continue_with(binding.body, env))
            })?;
            Ok([this.under(present), this.only_if(!guard)].concat())
        })
    }

    /// The variable that `expr` names in the state that is being built, if that has no value yet.
    fn unassigned(&self, expr: ExprId, env: Env) -> Option<VarId> {
        let (variable, is_primed) = env.variable(self.program, expr)?;
        ((is_primed || self.is_initial())
            && self.target().cells.get(variable.index()) == Some(&None))
        .then_some(variable)
    }

    fn assigned(&mut self, variable: VarId, Edge { element, guard }: Edge) -> Option<Branch> {
        if guard == FALSE || element == CellId::NEVER {
            return None;
        }
        let mut cells = self.target().cells.to_vec();
        cells[variable.index()] = Some(element);
        Some(Branch { guard, state: self.state(cells) })
    }

    fn assign_from(
        &mut self,
        formula: ExprId,
        variable: VarId,
        op: Op,
        source: ExprId,
        env: Env,
    ) -> Result<Vec<Branch>> {
        let options = match op {
            Op::Equal => vec![Edge { element: self.cell(source, env)?, guard: TRUE }],
            Op::In if self.is_exact => self.elements(source, env)?.to_vec(),
            Op::In => vec![self.recorded_witness(formula, Source::Expr(source, env))?],
            _ if self.is_exact => {
                let subsets = self.cell(source, env).and_then(|set| self.arena.subsets(set))?;
                self.arena.edges(subsets)?.to_vec()
            }
            _ => {
                let subset = self.any_subset(Source::Expr(source, env))?;
                self.witnesses.push((formula, subset.element));
                vec![subset]
            }
        };
        Ok(options.into_iter().filter_map(|option| self.assigned(variable, option)).collect())
    }

    /// Looks through definitions and tuples, down to variables.
    fn unchanged(&mut self, expr: ExprId, env: Env) -> Result<Vec<Branch>> {
        match self.program.kind(expr) {
            Kind::Variable(_) | Kind::Op(Op::Mapped, _)
                if let Some((variable, _)) = &env.variable(self.program, expr)
                    && self.target().cells.get(variable.index()) == Some(&None) =>
            {
                let element = self.cell(expr, env)?;
                return Ok(self
                    .assigned(*variable, Edge { element, guard: TRUE })
                    .into_iter()
                    .collect());
            }
            Kind::Op(Op::Tuple, items) => {
                return self.in_turn(items, |this, &item| this.unchanged(item, env));
            }
            Kind::Local(_) | Kind::Call(..) | Kind::CallLocal(..) | Kind::Let(..) => {
                if let Some(cases) = self.unfold(expr, env, &mut Self::unchanged)? {
                    return Ok(self.under(cases));
                }
            }
            _ => {}
        }
        let guard = self.is_unchanged(expr, env)?;
        Ok(self.only_if(guard))
    }

    fn compose(&mut self, parts: Composition, env: Env) -> Result<Vec<Branch>> {
        let Composition { first, second, phantoms } = parts;
        let Step { now, next } = self.step.clone();
        let middle = self.blank_with(phantoms, now.as_ref());
        let mut middles =
            self.within(Step { now, next: Some(middle) }, |this| this.act(first, env))?;
        if !self.is_exact {
            middles = self.merged(middles);
        }
        let cases = middles.into_iter().map(|branch| (branch.guard, branch.state)).collect();
        let cases = self.each(cases, |this, middle| {
            this.within(Step { now: Some(middle), next: next.clone() }, |this| {
                this.act(second, env)
            })
        })?;
        (self.memory.reads.now, self.memory.reads.next) = (true, true);
        Ok(self.under(cases))
    }

    pub(super) fn enabled(&mut self, action: ExprId, env: Env, polarity: Polarity) -> Result<Term> {
        let (now, read_next) = (self.step.now.clone(), self.memory.reads.next);
        let step =
            Step { next: Some(self.blank_with(self.program.phantoms.len(), now.as_ref())), now };
        let is_enabled =
            self.within(step, |this| this.has_branch(polarity, |this| this.act(action, env)));
        (self.memory.reads.now, self.memory.reads.next) = (true, read_next);
        is_enabled
    }

    /// Whether the current step is one of `first \cdot second`.
    pub(super) fn composes(
        &mut self,
        parts: Composition,
        env: Env,
        polarity: Polarity,
    ) -> Result<Term> {
        if self.step.next.is_none() {
            self.arena.never();
            return Ok(FALSE);
        }
        self.has_branch(polarity, |this| this.compose(parts, env))
    }

    /// Whether some branch's guard holds. Unless that is only ever made true, it must not depend on
    /// witnesses; if it does, the branches are found again without any.
    fn has_branch(
        &mut self,
        polarity: Polarity,
        branches: impl Fn(&mut Self) -> Result<Vec<Branch>>,
    ) -> Result<Term> {
        let attempt = |this: &mut Self| {
            // An action that is only asked about here is not the one that is taken.
            let only = this.enabling.only.take();
            let (branches, undefined) = this.apart(&branches);
            this.enabling.only = only;
            Ok::<_, crate::eval::Error>((
                this.arena.circuit.any(branches?.iter().map(|branch| branch.guard)),
                undefined,
            ))
        };
        let mark = self.arena.circuit.len();
        let (mut any, mut undefined) = attempt(self)?;
        if polarity != Polarity::Positive && self.arena.circuit.has_input_since(any, mark) {
            let was_exact = std::mem::replace(&mut self.is_exact, true);
            let exact = attempt(self);
            self.is_exact = was_exact;
            (any, undefined) = exact?;
        }
        // The evaluator stops at the first successor, before it may meet an error.
        self.arena.maybe_undefined_if(undefined);
        Ok(any)
    }
}
