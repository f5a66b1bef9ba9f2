//! Guesses the shape of each variable. A proof must still show that no step leaves it.

use super::Instance;
use super::cells::fits;
use super::step::{Start, Step};
use crate::eval::Evaluator;
use crate::model::Shape;
use crate::symbolic::bounded::{Ending, is_satisfiable};
use crate::symbolic::circuit::Term;
use crate::symbolic::encode::{self, Encoder};
use crate::value::Value;

/// Enough for a counter to be widened to an interval.
const MAX_ROUNDS: usize = 40;
/// The values that the solver may add to the shapes, one at a time.
const MAX_ADDITIONS: usize = 2_000;
const HASTY_ADDITIONS: usize = 150;

/// The variable whose values have no shape that can be encoded.
pub struct Boundless(pub usize);

pub type Guess = Result<Vec<Shape>, Boundless>;

struct Growth<'a, 'm> {
    instance: &'a Instance<'m>,
    shapes: Vec<Shape>,
    additions: usize,
}

impl Instance<'_> {
    /// The shapes to try, in order. There are none if there is no initial state.
    pub fn shapes(&self) -> Result<Result<Vec<Vec<Shape>>, Boundless>, Ending> {
        let _phase = tracing::info_span!("shapes").entered();
        let types = self.types();
        let untyped: Vec<_> = (0..types.len()).filter(|&index| types[index].is_none()).collect();
        let shapes = types.into_iter().map(Option::unwrap_or_default).collect();
        let mut growth = Growth { instance: self, shapes, additions: 0 };

        let mut unrolling = self.unrolling();
        let Start { state, guard } = Start::new(&mut unrolling)?;
        if !is_satisfiable(unrolling.encoder.check(&[guard], None))? {
            return Ok(Ok(Vec::new()));
        }
        let all: Vec<_> = (0..growth.shapes.len()).collect();
        if let Err(boundless) = growth.grow(&mut unrolling.encoder, (&state, &[guard]), &all)? {
            return Ok(Err(boundless));
        }
        let initial = growth.shapes.clone();
        let closed = growth.close(&untyped)?;
        let intervals = |shapes: &[Shape]| shapes.iter().filter(|it| it.has_interval()).count();
        if closed.as_ref().is_ok_and(|closed| intervals(closed) == intervals(&initial)) {
            return Ok(closed.map(|shapes| vec![shapes]));
        }
        // A step alone may take a value further than any behaviour does.
        Ok(match (self.seen_shapes(initial), closed) {
            (Some(seen), Ok(closed)) if intervals(&seen) < intervals(&closed) => {
                Ok(vec![seen, closed])
            }
            (Some(seen), Err(_)) => Ok(vec![seen]),
            (_, closed) => closed.map(|shapes| vec![shapes]),
        })
    }

    /// By variable, from the first type conjunct that gives it a shape.
    pub fn types(&self) -> Vec<Option<Shape>> {
        let mut evaluator = Evaluator::new(self.context);
        evaluator.quiet = true;
        let mut shapes = vec![None; self.model.program.variables.len()];
        for &(variable, set) in &self.hints.types {
            if let Some(shape @ None) = shapes.get_mut(variable) {
                let set = evaluator.constant(set).ok();
                *shape = set
                    .and_then(|set| Shape::of_set(&set, &self.sorts))
                    .filter(Shape::is_encodable);
            }
        }
        shapes
    }

    pub fn add(&self, shapes: &mut [Shape], state: &[Value]) -> Result<(), Boundless> {
        let mut pairs = shapes.iter_mut().zip(state);
        pairs
            .position(|(shape, value)| !shape.add(value, &self.sorts))
            .map(Boundless)
            .map_or(Ok(()), Err)
    }
}

impl Growth<'_, '_> {
    /// The fixed point of the shapes that steps give to these variables.
    fn close(mut self, variables: &[usize]) -> Result<Guess, Ending> {
        let mut last = None;
        for _ in 0..if variables.is_empty() { 0 } else { MAX_ROUNDS } {
            let mut step = match Step::new(self.instance.unrolling(), &self.shapes, true) {
                Ok(step) => step,
                Err(error) => return last.map(|last| Err(Boundless(last))).ok_or(error.into()),
            };
            let conditions = [step.moves, step.within, !step.undefined, !step.options.undefined];
            let next = step.unrolling.states[1].clone();
            match self.grow(&mut step.unrolling.encoder, (&next, &conditions), variables)? {
                Ok(None) => return Ok(Ok(self.shapes)),
                Ok(grown) => last = grown,
                Err(boundless) => return Ok(Err(boundless)),
            }
        }
        Ok(last.map(Boundless).map_or(Ok(self.shapes), Err))
    }

    /// Adds the values that a state can have under some conditions. Returns a variable that grew.
    fn grow(
        &mut self,
        encoder: &mut Encoder,
        (state, conditions): (&encode::State, &[Term]),
        variables: &[usize],
    ) -> Result<Result<Option<usize>, Boundless>, Ending> {
        let mut grown = None;
        for &variable in variables {
            let (shape, cell) = (&mut self.shapes[variable], state.cells[variable]);
            let cell = cell.expect("a branch gives every variable a value");
            loop {
                let escapes = !fits(&mut encoder.arena, cell, shape)?;
                if !is_satisfiable(encoder.check(&[conditions, &[escapes]].concat(), None))? {
                    break;
                }
                let Some(value) = encoder.arena.decode(cell, encoder.solver.model()) else { break };
                self.additions += 1;
                let most = if self.instance.is_hasty { HASTY_ADDITIONS } else { MAX_ADDITIONS };
                if !shape.add(&value, &self.instance.sorts) || self.additions > most {
                    return Ok(Err(Boundless(variable)));
                }
                grown = Some(variable);
            }
        }
        Ok(Ok(grown))
    }
}
