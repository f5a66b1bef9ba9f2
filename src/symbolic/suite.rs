//! Behaviours that end where they first reach a goal, the shortest first. Each one's views are ruled
//! out before the next is asked for.

use super::arena::CellId;
use super::bounded::{Ending, bug, is_satisfiable};
use super::circuit::{FALSE, Term};
use super::prune::Effort;
use super::unrolling::Unrolling;
use super::{Options, Problem};
use crate::eval::Context;
use crate::model::{Behaviour, Failure, Judge, Model};
use crate::verdict::{Aim, Bound, Claim, Extent, Finding, Suite, Trace, Verdict};

struct Maker<'a, 'm> {
    unrolling: &'a mut Unrolling<'m>,
    judge: Judge<'m>,
    traces: Vec<Trace>,
    count: usize,
}

/// The model's one invariant says that the goal is not reached, and its `VIEW` what the behaviours are
/// to differ in.
pub fn suite(
    model: &Model,
    context: &Context,
    count: usize,
    length: usize,
    options: &Options,
) -> Finding {
    let context = &context.with_fixed_draws();
    Problem { model, context }.unrolled(options, |unrolling| {
        let mut maker =
            Maker { unrolling, judge: Judge::new(model, context), traces: Vec::new(), count };
        let (result, traces) = (maker.run(length), maker.traces);
        if let Err(ending) = result {
            return ending.at_end_of(&unrolling.encoder).finding(context.control);
        }
        let suite = Suite { aim: Aim::Goal, is_whole: traces.len() < count, traces, covers: 0 };
        let bounds = [Bound::Length(length)].into_iter().chain(model.constraint_bounds());
        let max_len = options.max_len.filter(|_| unrolling.encoder.used_max_len);
        Verdict::Holds(Extent::new(Claim::Suite(suite), bounds)).within(max_len).into()
    })
}

impl Maker<'_, '_> {
    fn run(&mut self, length: usize) -> Result<(), Ending> {
        let model = self.unrolling.model;
        let Behaviour { init, next } = model.behaviour.expect("only behaviours have traces");
        let mut views = Vec::new();
        self.unrolling.derive_facts();
        for depth in 0..=length {
            let step = self.unrolling.options(if depth == 0 { init } else { next })?;
            self.rule_out(step.undefined, true)?;
            if step.branches.is_empty() {
                break;
            }
            self.unrolling.advance(&step.branches);
            let (is_within, undefined) = self.unrolling.constraints()?;
            self.rule_out(undefined, false)?;
            self.unrolling.assume(is_within);
            if let [.., before, after] = &self.unrolling.states[..] {
                let [before, after] = [before, after].map(|it| it.cells.iter().flatten().copied());
                let pairs = before.zip(after).collect();
                let stutters = self.are_equal(pairs);
                self.unrolling.assume(!stutters);
            }
            self.unrolling.prune(Effort::Light, true);
            views.extend(self.view()?);
            let (is_elsewhere, undefined) = self.unrolling.judged(&model.properties[0])?;
            self.rule_out(undefined, false)?;
            self.collect(!is_elsewhere, &views)?;
            if self.traces.len() == self.count {
                break;
            }
            self.unrolling.assume(is_elsewhere);
        }
        Ok(())
    }

    /// That of the last state.
    fn view(&mut self) -> Result<Vec<CellId>, Ending> {
        let last = self.unrolling.states.last().expect("there is a state");
        let Some(view) = self.unrolling.model.view else {
            return Ok(last.cells.iter().flatten().copied().collect());
        };
        Ok(vec![self.unrolling.encoder.value(view, last)?])
    }

    fn are_equal(&mut self, pairs: Vec<(CellId, CellId)>) -> Term {
        let arena = &mut self.unrolling.encoder.arena;
        let equalities: Vec<_> = pairs.into_iter().map(|(a, b)| arena.equal(a, b)).collect();
        arena.circuit.all(equalities)
    }

    fn collect(&mut self, is_goal: Term, views: &[CellId]) -> Result<(), Ending> {
        while self.traces.len() < self.count
            && is_satisfiable(self.unrolling.encoder.check(&[is_goal], None))?
        {
            let example = self.unrolling.example().ok_or_else(|| bug("a state has no value"))?;
            match self.judge.replay(&example.states, &example.witnesses, false) {
                Ok(Some(Failure::Violated(_))) => {}
                Ok(Some(failure)) => {
                    return Err(Ending::Verdict(
                        self.judge.verdict(failure, example.states).into(),
                    ));
                }
                Ok(None) => return Err(bug("it does not reach the goal")),
                Err(why) => return Err(bug(&why)),
            }
            let encoder = &mut self.unrolling.encoder;
            let model = encoder.solver.model();
            let values: Option<Vec<_>> =
                views.iter().map(|&it| encoder.arena.decode(it, model)).collect();
            let values = values
                .ok_or_else(|| crate::eval::Error::unsupported("a view that may have no value"))?;
            let pairs = views.iter().copied().zip(encoder.arena.constants(&values)).collect();
            let is_alike = self.are_equal(pairs);
            let encoder = &mut self.unrolling.encoder;
            let is_repeat = encoder.arena.circuit.and(is_goal, is_alike);
            encoder.assert(!is_repeat);
            self.traces.push(self.judge.trace(example.states));
        }
        Ok(())
    }

    /// An error that may be reached is the verdict. One that does not replay was only suspected.
    fn rule_out(&mut self, undefined: Term, look_ahead: bool) -> Result<(), Ending> {
        if undefined == FALSE || !is_satisfiable(self.unrolling.encoder.check(&[undefined], None))?
        {
            return Ok(());
        }
        let example = self.unrolling.example().ok_or_else(|| bug("a state has no value"))?;
        match self.judge.replay(&example.states, &example.witnesses, look_ahead) {
            Ok(Some(failure)) if failure.error().is_some() => {
                Err(Ending::Verdict(self.judge.verdict(failure, example.states).into()))
            }
            Ok(_) => Ok(()),
            Err(why) => Err(bug(&why)),
        }
    }
}
