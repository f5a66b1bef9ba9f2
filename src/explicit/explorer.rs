//! A TLA+ model as a system to search. Compiled code does the work where it can. Where it gives
//! up, and wherever something is wrong, the reference evaluator decides.

use super::compile::Compiler;
use super::compile::code::Code;
use super::compiled::Compiled;
use super::fingerprint::Fingerprint;
use super::heap::Word;
use super::identifier::Identifier;
use super::machine::{Machine, Solutions};
use super::survey::Census;
use super::system::{Arrival, Batch, Explorer, Fault, Labels, Tally, row};
use crate::control::Stop;
use crate::eval::{self, Error, State};
use crate::model::{Failure, Judge};
use crate::value::Value;
use smallvec::SmallVec;

/// So many initial states are made before any is checked.
const FIRST_INITIAL_STATES: usize = 1 << 20;

const TRUE: Code = Code::Constant(Word::TRUE);

impl Compiled<'_> {
    pub fn worker(&self) -> Worker<'_> {
        let is_surveyed = self.options.surveys && self.model.is_surveyed;
        Worker {
            compiled: self,
            width: self.model.program.variables.len(),
            machine: Machine::new(&self.table, &self.heap, self.context)
                .within(self.options.memo_room),
            judge: Judge::new(self.model, self.context),
            identifier: Identifier::new(self.symmetry.as_ref(), &self.heap),
            solutions: Solutions::default(),
            tally: Tally::new(
                self.model.actions.all.len() + self.guards.len(),
                self.constraints.len(),
            ),
            census: vec![
                Census::default();
                if is_surveyed { self.model.program.variables.len() } else { 0 }
            ],
            interpreted: 0,
        }
    }
}

/// Aligned so that workers side by side share no cache line.
#[repr(align(128))]
pub struct Worker<'m> {
    pub compiled: &'m Compiled<'m>,
    width: usize,
    pub(super) machine: Machine<'m>,
    pub judge: Judge<'m>,
    identifier: Identifier<'m>,
    solutions: Solutions,
    pub tally: Tally,
    /// By variable, if they are surveyed.
    pub(super) census: Vec<Census>,
    /// How often the reference evaluator was called on.
    pub interpreted: u64,
}

impl Worker<'_> {
    pub(super) fn export(&mut self, state: &[Word]) -> State {
        self.interpreted += 1;
        self.compiled.heap.export_state(state)
    }

    fn import(&mut self, value: &Value) -> eval::Result<Word> {
        self.machine.store.import(value).ok_or_else(|| {
            self.compiled.context.control.stop(Stop::Capacity);
            Error::stopped()
        })
    }

    pub(super) fn import_state(&mut self, state: &[Value]) -> eval::Result<Vec<Word>> {
        state.iter().map(|value| self.import(value)).collect()
    }

    /// Has the machine hold a step from a state of this depth, or to an initial state.
    pub(super) fn hold(&mut self, parent: Option<&[Word]>, state: &[Word], depth: usize) {
        self.machine.set_level(depth);
        self.machine.set_source(parent.unwrap_or_default());
        self.machine.set_target(state);
        self.judge.evaluator.level = depth + 1;
    }

    /// The successors of a state, none of them judged.
    pub(super) fn successors(
        &mut self,
        parent: &[Word],
        depth: usize,
    ) -> Result<Solutions, Failure> {
        self.machine.set_level(depth);
        self.machine.set_source(parent);
        if self.machine.solve(&self.compiled.next, &mut self.solutions).is_none() {
            self.interpret(Some(parent), depth)?;
        }
        Ok(std::mem::take(&mut self.solutions))
    }

    /// The machine holds the step.
    #[inline]
    pub(super) fn check_step(&mut self, parent: &[Word], state: &[Word]) -> Result<(), Failure> {
        if self.machine.run(self.compiled.step_properties) == Some(Word::TRUE) {
            return Ok(());
        }
        let (parent, state) = (self.export(parent), self.export(state));
        self.judge.check_step(&parent, &state)
    }

    #[cold]
    fn interpret(&mut self, parent: Option<&[Word]>, depth: usize) -> Result<(), Failure> {
        let model = self.compiled.model;
        let behaviour = model.behaviour.expect("only a model with behaviours is searched");
        let mut solutions = std::mem::take(&mut self.solutions);
        solutions.words.clear();
        solutions.origins.clear();
        let parent = parent.map(|parent| self.export(parent));
        let store = &mut self.machine.store;
        let found = &mut |state: State, ways, action| {
            solutions.words.extend(state.iter().map_while(|value| store.import(value)));
            solutions.origins.push((action, ways));
            solutions.is_full()
        };
        let evaluator = &mut self.judge.evaluator;
        evaluator.level = depth;
        match &parent {
            None => evaluator
                .initial_states(behaviour.init, &mut |state, ways| found(state, ways, !0))?,
            Some(parent) => evaluator
                .successors((behaviour.next, &model.actions.indices), parent, found)
                .map_err(Failure::InNext)?,
        };
        if solutions.words.len() < solutions.origins.len() * self.width {
            self.compiled.context.control.stop(Stop::Capacity);
            return Err(Error::stopped().into());
        }
        self.solutions = solutions;
        Ok(())
    }

    /// Solves for the initial states, ever more of them, and looks through those so far whenever
    /// there are more: all of them may not fit into memory. A fault leaves the states before it.
    fn solve_initial<T>(
        &mut self,
        mut solve: impl FnMut(&mut Self) -> T,
    ) -> (T, Option<Fault<Failure>>) {
        // Solving again would repeat the effects.
        self.solutions.limit = (!self.compiled.is_sequential).then_some(FIRST_INITIAL_STATES);
        let mut checked = 0;
        loop {
            let solved = solve(self);
            let count = self.solutions.origins.len();
            if !self.solutions.is_full() {
                self.solutions.limit = None;
                return (solved, None);
            }
            for index in checked..count {
                let state = row(&self.solutions.words, self.width, index).to_vec();
                self.machine.set_target(&state);
                if let Err(failure) = self.check_target(&state, 1).or_else(|it| self.excuse(it)) {
                    self.solutions.origins.truncate(index);
                    self.solutions.limit = None;
                    return (solved, Some(Fault { failure, successor: Some(state) }));
                }
            }
            (checked, self.solutions.limit) = (count, Some(count.saturating_mul(16)));
        }
    }

    fn admit_all(
        &mut self,
        parent: Option<&[Word]>,
        depth: usize,
        out: &mut Batch,
    ) -> Result<(), Fault<Failure>> {
        let solutions = std::mem::take(&mut self.solutions);
        parent
            .filter(|_| self.compiled.view.is_none())
            .into_iter()
            .for_each(|it| self.identifier.start_from(it));
        for (index, &(action, ways)) in solutions.origins.iter().enumerate() {
            let state = row(&solutions.words, self.width, index);
            out.generated = out.generated.saturating_add(ways);
            self.tally.count_steps(action, ways);
            let there = |failure| Fault { failure, successor: Some(state.to_vec()) };
            if self.compiled.skips_stuttering
                && parent.is_some_and(|parent| parent.iter().eq(state))
            {
                continue;
            }
            let admitted = self.admit(parent, state, depth).or_else(|failure| self.excuse(failure));
            if let Some((fingerprint, label)) = admitted.map_err(there)? {
                out.words.extend_from_slice(state);
                out.arrivals.push(Arrival { fingerprint, action, label });
            }
        }
        // The initial states may be many more than any state's successors.
        self.solutions = if parent.is_some() { solutions } else { Solutions::default() };
        Ok(())
    }

    #[cold]
    fn excuse<T: Default>(&self, failure: Failure) -> Result<T, Failure> {
        let excused = self.compiled.options.excuses;
        if excused.is_some() && failure.breach() == excused {
            Ok(T::default())
        } else {
            Err(failure)
        }
    }

    /// The first constraint that is false of the state in the machine's second bank, or of the step to it.
    #[inline]
    pub(super) fn cutting_constraint(
        &mut self,
        parent: Option<&[Word]>,
        state: &[Word],
    ) -> eval::Result<Option<usize>> {
        let Compiled { model, constraints, .. } = self.compiled;
        let count = if parent.is_some() { constraints.len() } else { model.constraints.len() };
        for (index, &constraint) in constraints[..count].iter().enumerate() {
            match self.machine.run(constraint).and_then(Word::as_bool) {
                Some(true) => {}
                Some(false) => return Ok(Some(index)),
                None => {
                    let (parent, state) =
                        (parent.map(|parent| self.export(parent)), self.export(state));
                    return self.judge.cutting_constraint(parent.as_deref(), &state);
                }
            }
        }
        Ok(None)
    }

    /// Judges a solution. `None` if it is outside the constraints. The machine holds `parent`.
    #[inline]
    fn admit(
        &mut self,
        parent: Option<&[Word]>,
        state: &[Word],
        depth: usize,
    ) -> Result<Option<(Fingerprint, Word)>, Failure> {
        let Compiled { constraints, step_properties, view, labels, .. } = self.compiled;
        if constraints.is_empty() && *step_properties == TRUE && view.is_none() && labels.is_none()
        {
            return Ok(Some((self.identifier.fingerprint(state), Word::UNSET)));
        }
        self.machine.set_target(state);
        self.judge.evaluator.level = depth + 1;
        let cut = self.cutting_constraint(parent, state)?;
        if let Some(index) = cut {
            self.tally.has_cut[index] = true;
            self.check_target(state, depth + 1)?;
        }
        if let Some(parent) = parent {
            self.check_step(parent, state)?;
        }
        if cut.is_some() {
            return Ok(None);
        }
        let label = match parent {
            Some(parent) => self.label(true, parent, state, depth)?,
            None => Word::UNSET,
        };
        Ok(Some((self.viewed(state)?, label)))
    }

    /// The fingerprint of the state in the machine's second bank.
    pub(super) fn viewed(&mut self, state: &[Word]) -> eval::Result<Fingerprint> {
        let Some((expr, code)) = self.compiled.view else {
            return Ok(self.identifier.fingerprint(state));
        };
        let view = match self.machine.run(code) {
            Some(view) => view,
            None => {
                let state = self.export(state);
                self.judge.evaluator.enter_state(&state);
                let view = self.judge.evaluator.value(expr)?;
                self.import(&view)?
            }
        };
        // Other values of the constants make another model, whatever the view.
        let variables = state.iter().zip(&self.compiled.model.program.variables);
        let constants = variables.rev().take_while(|pair| pair.1.frozen).map(|pair| *pair.0);
        Ok(self.identifier.fingerprint(&constants.chain([view]).collect::<SmallVec<[Word; 4]>>()))
    }

    /// What the search knows a state by.
    pub fn identify(&mut self, state: &[Value], depth: usize) -> eval::Result<Fingerprint> {
        let state = self.import_state(state)?;
        self.machine.set_level(depth - 1);
        self.machine.set_target(&state);
        self.judge.evaluator.level = depth;
        self.viewed(&state)
    }

    /// The machine holds the state in its second bank.
    #[inline]
    pub(super) fn check_target(&mut self, state: &[Word], depth: usize) -> Result<(), Failure> {
        if self.machine.run(self.compiled.invariants[usize::from(depth > 1)]) == Some(Word::TRUE)
            || !self.compiled.options.checks
        {
            return Ok(());
        }
        let state = self.export(state);
        self.judge.evaluator.level = depth;
        self.judge.check_state(&state, depth == 1)
    }

    /// The label of a step or of its source, both of which the machine holds.
    pub(super) fn label(
        &mut self,
        of_step: bool,
        from: &[Word],
        to: &[Word],
        depth: usize,
    ) -> Result<Word, Failure> {
        let Some(labels) = self.compiled.labels else { return Ok(Word::UNSET) };
        if let Some(label) = self.machine.run(labels[usize::from(of_step)]) {
            return Ok(label);
        }
        let (from, to) = (self.export(from), self.export(to));
        let evaluator = &mut self.judge.evaluator;
        evaluator.enter_step(&from, &to);
        let level = std::mem::replace(&mut evaluator.level, depth);
        let atoms =
            self.compiled.model.liveness.atoms.iter().filter(|atom| atom.is_action == of_step);
        let truths: eval::Result<Vec<_>> =
            atoms.map(|atom| evaluator.can_hold(atom.expr)).collect();
        evaluator.level = level;
        Ok(self.import(&Compiler::packed(&truths.map_err(Failure::InTemporal)?))?)
    }
}

impl Explorer for Worker<'_> {
    type Failure = Failure;

    fn width(&self) -> usize {
        self.width
    }

    fn tally(&mut self) -> &mut Tally {
        &mut self.tally
    }

    fn heap_bytes(&self) -> usize {
        self.compiled.heap.bytes()
    }

    fn collect(&mut self) {
        self.compiled.heap.collect();
    }

    fn forget(&mut self) {
        self.machine.forget();
        self.identifier = Identifier::new(self.compiled.symmetry.as_ref(), &self.compiled.heap);
    }

    fn pack(&self, words: &[Word]) -> Vec<u8> {
        self.compiled.heap.pack(words)
    }

    fn unpack(&mut self, parcel: &[u8]) -> std::io::Result<Vec<Word>> {
        let words = self.machine.store.unpack(parcel, &self.compiled.model.program.strings);
        words.ok_or_else(|| std::io::Error::other("some stored states cannot be read into memory"))
    }

    fn adopt_thread(&mut self) {
        self.judge.evaluator.adopt_thread();
    }

    fn expand(
        &mut self,
        parent: Option<&[Word]>,
        depth: usize,
        out: Option<&mut Batch>,
    ) -> Result<(), Fault<Failure>> {
        let Compiled { model, context, options, init, next, .. } = self.compiled;
        let here = |failure| Fault { failure, successor: None };
        if context.control.is_stopped() {
            return Err(here(Error::stopped().into()));
        }
        self.machine.set_level(depth);
        self.machine.set_source(parent.unwrap_or_default());
        if let Some(parent) = parent.filter(|_| !self.compiled.guards.is_empty() && out.is_some()) {
            self.survey_guards(parent, depth);
        }
        let plan = if parent.is_some() { next } else { init };
        let solve = |this: &mut Self| match this.machine.solve(plan, &mut this.solutions) {
            Some(()) => Ok(()),
            None => this.interpret(parent, depth),
        };
        let (solved, fault) =
            if parent.is_some() { (solve(self), None) } else { self.solve_initial(solve) };
        if let Err(failure) = solved {
            return self.excuse(failure).map_err(here);
        }
        if self.solutions.origins.is_empty()
            && parent.is_some()
            && model.check_deadlock
            && options.checks
        {
            return self.excuse(Failure::Deadlock).map_err(here);
        }
        if let Some(out) = out {
            self.admit_all(parent, depth, out)?;
        }
        fault.map_or(Ok(()), Err)
    }

    fn initial_part(&mut self, part: usize, parts: usize) -> Option<Batch> {
        let mut batch = Batch::default();
        self.machine.set_level(0);
        let init = &self.compiled.init;
        let (Some(()), None) = self.solve_initial(|this| {
            this.machine.solve_part(init, (part, parts), &mut this.solutions)
        }) else {
            return None;
        };
        self.admit_all(None, 0, &mut batch).ok().map(|()| batch)
    }

    fn check(&mut self, state: &[Word], depth: usize) -> Result<Labels, Failure> {
        self.survey_values(state);
        self.machine.set_level(depth - 1);
        self.machine.set_target(state);
        self.check_target(state, depth).or_else(|failure| self.excuse(failure))?;
        if self.compiled.labels.is_none() {
            return Ok(Labels::default());
        }
        self.machine.set_level(depth);
        self.machine.set_source(state);
        Ok(Labels {
            state: self.label(false, state, state, depth)?,
            stuttering: self.label(true, state, state, depth)?,
        })
    }
}
