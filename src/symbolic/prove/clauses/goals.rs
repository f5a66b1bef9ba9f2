//! Which lemmas each goal rests on, and the steps that reach a goal in spite of them all.

use super::cause::Cause;
use crate::eval::State;
use crate::model::{Gap, Lemma, Obligation, Shape};
use crate::symbolic::bounded::{Ending, is_satisfiable};
use crate::symbolic::circuit::{Assignment, Circuit, Node, Number, Setting, TRUE, Table, Term};
use crate::symbolic::prove::lemmas::Lemmas;
use crate::symbolic::prove::system::{At, Fault, System};
use crate::symbolic::unrolling::Example;
use crate::value::Value;
use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;
use itertools::Itertools;

/// The queries that may go into making a state more like an initial one.
const MAX_TIDYING: usize = 40;
/// What a lemma costs just by being there.
const LINE: usize = 8;
const SMALL: i64 = 9;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Goal {
    Fault(Fault, Term),
    Deadlock,
    Lemma(usize),
}

/// A counterexample to induction.
pub struct Step {
    pub example: Example,
    pub cause: Cause,
    /// The branch that it takes, and the way in which it reaches the goal.
    pub focus: Vec<Term>,
    /// Those that the cause lies in.
    variables: Vec<usize>,
}

pub struct Graph<'a, 'm> {
    pub system: System<'a, 'm>,
    lemmas: Lemmas,
    /// The lemmas that nothing has refuted.
    pool: IndexSet<usize, FixedState>,
    supports: HashMap<Goal, Vec<usize>>,
    /// The inputs of the state as an initial one has them.
    start: Vec<Term>,
    /// Where its unbounded numbers are near zero, as those of the sample are.
    is_small: Term,
}

/// The disjuncts by which a term holds: its own, or those of its conjuncts too.
fn cases(
    circuit: &Circuit,
    model: &mut Assignment,
    term: Term,
    of_conjuncts: bool,
    found: &mut Vec<Term>,
) {
    match circuit.node(term.node()) {
        Node::And(operands) if term.is_negated() => {
            let reason =
                operands.iter().map(|&operand| !operand).find(|&one| model.truth(circuit, one));
            reason
                .into_iter()
                .for_each(|reason| cases(circuit, model, reason, of_conjuncts, found));
        }
        Node::And(operands) if of_conjuncts => {
            operands.iter().for_each(|&one| cases(circuit, model, one, false, found))
        }
        _ => found.push(term),
    }
}

impl<'a, 'm> Graph<'a, 'm> {
    pub fn new(mut system: System<'a, 'm>, start: &[Setting]) -> Self {
        let truths: HashSet<_> = start.iter().flat_map(|setting| &setting.truths).collect();
        let (inputs, circuit) = (system.inputs(), &system.encoder().arena.circuit);
        let start =
            inputs.filter_map(|node| match (circuit.node(node), truths.contains(&(node as u32))) {
                (Node::Input, is_true) | (Node::Selector { .. }, is_true @ true) => {
                    Some(Term::of_node(node).negated_if(!is_true))
                }
                _ => None,
            });
        let (start, (lemmas, pool, supports)) = (start.collect(), Default::default());
        let (inputs, circuit) = (system.inputs(), &mut system.encoder().arena.circuit);
        let numbers = inputs
            .filter(|&node| *circuit.node(node) == Node::Unknown)
            .map(Number::of_node)
            .collect_vec();
        let [low, high] = [-SMALL, SMALL].map(|end| circuit.integer(Value::Int(end)));
        let bounds = numbers
            .into_iter()
            .flat_map(|one| [circuit.at_most(low, one), circuit.at_most(one, high)])
            .collect_vec();
        let is_small = circuit.all(bounds);
        Graph { system, lemmas, pool, supports, start, is_small }
    }

    /// Adds a lemma to the pool, or returns an initial state that does not satisfy it.
    pub fn admit(&mut self, lemma: Lemma) -> Result<Option<State>, Ending> {
        let at_start = self.system.violation(&lemma, At::Start)?;
        if let Some(initial) = self.system.initial_state(at_start)? {
            return Ok(Some(initial));
        }
        let index = self.lemmas.add(&mut self.system, lemma)?;
        let (instance, lemma) = (self.system.instance, &self.lemmas.all[index].lemma);
        tracing::debug!(index, lemma = %instance.aids.scribe.lemma(lemma, &instance.invariant(self.system.shapes(), Vec::new())));
        self.pool.insert(index);
        Ok(None)
    }

    /// Adds those of some guesses that steps keep, given the lemmas that are proved.
    pub fn admit_inductive(&mut self, guesses: Vec<Lemma>) -> Result<(), Ending> {
        let (known, proved) = (self.pool.clone(), self.proved_indices());
        guesses.into_iter().try_for_each(|guess| self.admit(guess).map(drop))?;
        let new = self.pool.split_off(known.len());
        let kept =
            self.lemmas.inductive(&mut self.system, proved.into_iter().chain(new).collect())?;
        self.pool.extend(kept);
        Ok(())
    }

    pub fn remove(&mut self, index: usize) {
        self.pool.shift_remove(&index);
        self.supports.retain(|_, support| !support.contains(&index));
    }

    pub fn remove_refuted(&mut self, state: &[Setting]) {
        let (mut table, circuit) = (Table::default(), &self.system.encoder().arena.circuit);
        table.push(state);
        let mut holds = |term: &Term| table.column(circuit, *term).word(0) & 1 == 1;
        let is_refuted = |&index: &usize| {
            // The term of a given lemma may have witnesses, which the table does not set.
            !matches!(self.lemmas.all[index].lemma, Lemma::Given(_))
                && self.lemmas.cubes(index).iter().any(|cube| cube.iter().all(&mut holds))
        };
        self.pool
            .iter()
            .copied()
            .filter(is_refuted)
            .collect_vec()
            .into_iter()
            .for_each(|index| self.remove(index));
    }

    fn named(&self, indices: impl IntoIterator<Item = usize>) -> Vec<Lemma> {
        indices.into_iter().map(|index| self.lemmas.all[index].lemma.clone()).collect()
    }

    pub fn pool(&self) -> Vec<Lemma> {
        self.named(self.pool.iter().copied())
    }

    /// The faults, and then the lemmas that they rest on, breadth first.
    fn goals(&self) -> IndexSet<Goal, FixedState> {
        let faults = self.system.faults.iter().map(|&(fault, term)| Goal::Fault(fault, term));
        let deadlock = self.system.instance.model.check_deadlock.then_some(Goal::Deadlock);
        let (mut goals, mut done) = (IndexSet::from_iter(faults.chain(deadlock)), 0);
        while let Some(goal) = goals.get_index(done) {
            let support = self.supports.get(goal).into_iter().flatten();
            goals.extend(support.map(|&index| Goal::Lemma(index)));
            done += 1;
        }
        goals
    }

    fn needed(&self) -> Vec<usize> {
        self.goals()
            .into_iter()
            .filter_map(|goal| if let Goal::Lemma(index) = goal { Some(index) } else { None })
            .collect()
    }

    pub fn next_goal(&self) -> Option<Goal> {
        self.goals().into_iter().find(|goal| !self.supports.contains_key(goal))
    }

    /// The lemmas that rest on no open goal but the faults.
    pub fn proved(&self) -> Vec<Lemma> {
        self.named(self.proved_indices())
    }

    fn proved_indices(&self) -> IndexSet<usize, FixedState> {
        let support = |index| self.supports.get(&Goal::Lemma(index));
        let mut proved: IndexSet<_, FixedState> =
            self.pool.iter().copied().filter(|&it| support(it).is_some()).collect();
        let is_open = |proved: &IndexSet<_, _>, index| {
            support(index).into_iter().flatten().any(|it| !proved.contains(it))
        };
        while let Some(&open) = proved.iter().find(|&&index| is_open(&proved, index)) {
            proved.shift_remove(&open);
        }
        proved
    }

    /// Once no goal is open: does without each lemma in turn, the hardest to read first, wherever
    /// the rest of the pool makes a shorter proof.
    pub fn proof(&mut self) -> Result<Vec<Lemma>, Ending> {
        let _phase = tracing::info_span!("shorten", lemmas = self.needed().len()).entered();
        let cost = |this: &Self, index: usize| this.lemmas.all[index].lemma.cost() + LINE;
        let length =
            |this: &Self| this.needed().into_iter().map(|index| cost(this, index)).sum::<usize>();
        let queries = |this: &mut Self| this.system.encoder().solver.statistics.queries;
        let (mut tried, last_query) = (HashSet::default(), 2 * queries(self));
        while let Some(index) = self
            .needed()
            .into_iter()
            .filter(|it| !tried.contains(it))
            .max_by_key(|&it| cost(self, it))
            && queries(self) < last_query
        {
            tried.insert(index);
            let (before, kept) = (length(self), (self.pool.clone(), self.supports.clone()));
            self.remove(index);
            if !self.settle()? || length(self) > before {
                (self.pool, self.supports) = kept;
            }
        }
        let all = self.needed();
        let needed = self.lemmas.needed(&mut self.system, all)?;
        Ok(self.named(needed))
    }

    /// Drops the lemmas that the pool does not keep, and returns whether the rest is a proof.
    fn settle(&mut self) -> Result<bool, Ending> {
        while let Some(goal) = self.next_goal() {
            match goal {
                _ if self.discharge(goal)? => {}
                Goal::Lemma(index) => self.remove(index),
                Goal::Fault(..) | Goal::Deadlock => return Ok(false),
            }
        }
        Ok(true)
    }

    pub fn gap(&self, goal: Goal, step: &Step, shapes: &[Shape]) -> Gap {
        let is_step = !matches!(goal, Goal::Deadlock | Goal::Fault(Fault::InState, _));
        Gap {
            proved: self.system.instance.invariant(shapes, self.proved()),
            goals: self.goals().iter().filter(|goal| !self.supports.contains_key(goal)).count(),
            open: match goal {
                Goal::Lemma(index) => Obligation::Lemma(self.lemmas.all[index].lemma.clone()),
                Goal::Fault(Fault::Escape, _) => Obligation::Shapes,
                Goal::Fault(..) | Goal::Deadlock => Obligation::Safety,
            },
            states: step.example.states[..1 + usize::from(is_step)].to_vec(),
            witnesses: step.example.witnesses.clone(),
            variables: step.variables.clone(),
        }
    }

    /// Where a step reaches a goal. A deadlock has no such terms.
    fn terms(&self, goal: Goal) -> Vec<Term> {
        match goal {
            Goal::Fault(Fault::InState, term) => vec![self.system.stays(), term],
            Goal::Fault(_, term) => vec![term],
            Goal::Lemma(index) => self.system.entering(&[], &[self.lemmas.all[index].broken]),
            Goal::Deadlock => Vec::new(),
        }
    }

    /// Those of some lemmas that rule a goal out, if they do.
    fn core(&mut self, goal: Goal, lemmas: &[usize]) -> Result<Option<Vec<usize>>, Ending> {
        let frame = self.lemmas.switches(lemmas);
        if goal == Goal::Deadlock {
            return Ok((!self.system.can_deadlock(&frame)?).then(|| lemmas.to_vec()));
        }
        let terms = [self.terms(goal), frame].concat();
        if self.system.is_possible(&terms)? {
            return Ok(None);
        }
        let core = self.system.core();
        Ok(Some(
            lemmas
                .iter()
                .copied()
                .filter(|&index| core.contains(&self.lemmas.all[index].switch))
                .collect(),
        ))
    }

    /// Finds what a goal rests on, with as few new lemmas as it can, if the pool rules it out.
    pub fn discharge(&mut self, goal: Goal) -> Result<bool, Ending> {
        let needed = self.needed();
        let new = self.pool.iter().copied().filter(|index| !needed.contains(index));
        let mut new = new.sorted_by_key(|&index| self.lemmas.all[index].lemma.cost()).collect_vec();
        let Some(mut core) = self.core(goal, &[&needed[..], &new].concat())? else {
            return Ok(false);
        };
        if let Some(old) = self.core(goal, &needed)? {
            (core, new) = (old, Vec::new());
        }
        for position in (0..new.len()).rev() {
            let index = new.remove(position);
            if core.contains(&index) {
                match self.core(goal, &[&needed[..], &new].concat())? {
                    Some(other) => core = other,
                    None => new.push(index),
                }
            }
        }
        tracing::debug!(support = ?core);
        self.supports.insert(goal, core);
        Ok(true)
    }

    /// Whether steps keep a lemma, if it is assumed with the pool.
    pub fn is_kept(&mut self, lemma: Lemma) -> Result<bool, Ending> {
        let index = self.lemmas.add(&mut self.system, lemma)?;
        let lemmas = self.pool.iter().copied().chain([index]).collect_vec();
        Ok(self.core(Goal::Lemma(index), &lemmas)?.is_some())
    }

    /// One that reaches a goal in spite of the pool, and satisfies some terms.
    pub fn step(&mut self, goal: Goal, focus: &[Term]) -> Result<Option<Step>, Ending> {
        let _phase = tracing::debug_span!("step").entered();
        let frame = self.lemmas.switches(&self.pool.iter().copied().collect_vec());
        let mut given = [self.terms(goal), frame.clone(), focus.to_vec()].concat();
        let is_found = match goal {
            Goal::Deadlock => self.system.can_deadlock(&frame)?,
            _ if self.is_small != TRUE
                && is_satisfiable(
                    self.system.encoder().check(&[&given[..], &[self.is_small]].concat(), None),
                )? =>
            {
                given.push(self.is_small);
                true
            }
            _ => is_satisfiable(self.system.encoder().check(&given, None))?,
        };
        let mut step = if is_found { self.found(goal)? } else { return Ok(None) };

        // Whatever else the solver has put into the state would only suggest lemmas of no use.
        let (mut pinned, mut wishes) = (given, self.start.clone());
        pinned.extend(self.system.taken(&mut step.cause.model));
        let (inputs, circuit) = (self.system.inputs(), &self.system.encoder().arena.circuit);
        let is_boolean =
            |&node: &usize| matches!(circuit.node(node), Node::Input | Node::Selector { .. });
        for input in inputs.filter(is_boolean).map(Term::of_node) {
            if step.cause.includes(input.node()) {
                pinned.push(input.negated_if(!step.cause.holds(circuit, input)));
            }
        }
        wishes.retain(|wish| !step.cause.includes(wish.node()));
        for _ in 0..if wishes.is_empty() { 0 } else { MAX_TIDYING } {
            if is_satisfiable(self.system.encoder().check(&[&pinned[..], &wishes].concat(), None))?
            {
                return self.found(goal).map(Some);
            }
            let core = self.system.core();
            wishes.retain(|wish| !core.contains(wish));
        }
        Ok(Some(step))
    }

    fn found(&mut self, goal: Goal) -> Result<Step, Ending> {
        let example = self.system.example()?;
        let mut model = self.system.encoder().solver.take_model();
        let mut terms = self.terms(goal);
        if let Goal::Lemma(index) = goal {
            terms = vec![self.lemmas.all[index].broken];
        }
        let mut focus = Vec::new();
        if let Some(&last) = terms.last() {
            let (taken, circuit) =
                (self.system.taken(&mut model), &self.system.encoder().arena.circuit);
            focus.extend(taken.first());
            cases(circuit, &mut model, last, matches!(goal, Goal::Fault(..)), &mut focus);
            terms.extend(taken);
        }
        let (inputs, circuit) = (self.system.inputs(), &self.system.encoder().arena.circuit);
        let cause = Cause::new(circuit, model, inputs, &terms);
        let variables = self
            .system
            .inputs_by_variable()
            .positions(|mut own| own.any(|node| cause.includes(node)));
        Ok(Step { example, variables: variables.collect(), focus, cause })
    }
}
