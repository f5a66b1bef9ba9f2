//! Checks an invariant that is hopeless to encode, by the values that it reads.
//!
//! The solver lists the values that the invariant's variables have at the end of some behaviour,
//! and the evaluator judges each. That is slow where they are many, but it needs no formula for,
//! say, a search through the permutations of a set of sequences.

use super::bounded::{Ending, bug, is_satisfiable};
use super::circuit::{FALSE, Term};
use super::encode::Encoder;
use super::unrolling::Unrolling;
use crate::eval::{Context, ErrorKind, Evaluator};
use crate::ir::{ExprId, Kind};
use crate::model::{Model, Property, Scope};
use crate::optimisation::Optimisation;
use crate::value::Value;
use itertools::Itertools;

/// An encoding that asks the solver this often is following a recursion path by path.
const MAX_QUERIES: usize = 2_000;
/// Each value makes the next query slower.
const MAX_VALUES: usize = 10_000;

/// How a property is checked. Each way is given up for the next.
pub enum Checker<'m> {
    /// By its encoding, for as long as that is cheap.
    Encoding(&'m Context<'m>),
    Listing(Box<Listing<'m>>),
    /// By its encoding, at any cost.
    Insisting,
}

impl<'m> Checker<'m> {
    pub fn new(property: &Property, model: &Model, context: &'m Context<'m>) -> Self {
        let is_volatile = |kind: &Kind| matches!(kind, Kind::Op(op, _) if op.is_volatile());
        let is_of_one_state =
            property.scope == Scope::States && !model.program.reaches(property.expr, is_volatile);
        if is_of_one_state { Checker::Encoding(context) } else { Checker::Insisting }
    }

    /// A condition under which the property fails at the end, and that can hold if any such can.
    pub fn fault(
        &mut self,
        property: &Property,
        unrolling: &mut Unrolling,
    ) -> Result<Term, Ending> {
        if let Checker::Encoding(context) = *self {
            if unrolling.encoder.solver.is_rationed() {
                return Ok(unrolling.violation(property)?);
            }
            if unrolling.encoder.has(Optimisation::Invariants) {
                let encoder = &mut unrolling.encoder;
                encoder.max_queries = encoder.solver.statistics.queries + MAX_QUERIES;
                let fault = unrolling.violation(property);
                unrolling.encoder.max_queries = usize::MAX;
                match fault {
                    Err(error) if error.kind() == ErrorKind::NotEnumerable => {}
                    fault => return Ok(fault?),
                }
            }
            // A replay must go through the invariant's quantifiers as the listing does.
            let Encoder { program, witnesses, expanded, .. } = &mut unrolling.encoder;
            let sites = witnesses.iter().map(|witness| witness.0).unique();
            expanded.extend(sites.filter(|&site| {
                program.reaches(property.expr, |kind| std::ptr::eq(kind, program.kind(site)))
            }));
            *self = Checker::Listing(Listing::new(property.expr, context).into());
        }
        if let Checker::Listing(listing) = self
            && !unrolling.encoder.is_full()
            && let Some(fault) = listing.fault(unrolling)?
        {
            return Ok(fault);
        }
        *self = Checker::Insisting;
        Ok(unrolling.violation(property)?)
    }
}

pub struct Listing<'m> {
    invariant: ExprId,
    evaluator: Evaluator<'m>,
    variables: Vec<usize>,
    /// Their values so far, in all of which the invariant holds.
    innocent: Vec<Vec<Value>>,
}

impl<'m> Listing<'m> {
    fn new(invariant: ExprId, context: &'m Context<'m>) -> Self {
        let program = context.program;
        let is_read = |&index: &usize| {
            let is_it = |kind: &Kind| matches!(kind, Kind::Variable(it) if it.index() == index);
            program.reaches(invariant, is_it)
        };
        let variables = (0..program.variables.len()).filter(is_read).collect();
        let mut evaluator = Evaluator::new(context);
        evaluator.quiet = true;
        Listing { invariant, evaluator, variables, innocent: Vec::new() }
    }

    /// The condition of ending with values that make the invariant false, or failing those,
    /// undefined. `None` if there are too many, or the evaluator cannot judge them.
    fn fault(&mut self, unrolling: &mut Unrolling) -> Result<Option<Term>, Ending> {
        let _phase = tracing::debug_span!("listing").entered();
        let last = &unrolling.states.last().expect("an invariant has a state").cells;
        let cells: Vec<_> = self.variables.iter().filter_map(|&index| last[index]).collect();
        // What stands for the other variables is never read.
        let mut state = vec![Value::Bool(false); last.len()];
        let encoder = &mut unrolling.encoder;
        let is_new = encoder.arena.circuit.input();
        let exclude = |encoder: &mut Encoder, values: &[Value]| {
            let pairs = cells.iter().zip(encoder.arena.constants(values));
            let same: Vec<_> = pairs.map(|(&cell, it)| encoder.arena.equal(cell, it)).collect();
            let clause: Vec<_> = same.iter().chain([&is_new]).map(|&term| !term).collect();
            encoder.solver.assert_any(&encoder.arena.circuit, &clause);
            encoder.arena.circuit.all(same)
        };
        for values in &self.innocent {
            exclude(encoder, values);
        }
        let mut undefined = FALSE;
        for _ in self.innocent.len()..MAX_VALUES {
            if !is_satisfiable(encoder.check(&[is_new], None))? {
                encoder.assert(!is_new);
                return Ok(Some(undefined));
            }
            let decode = |&cell| encoder.arena.decode(cell, encoder.solver.model());
            let values: Option<Vec<_>> = cells.iter().map(decode).collect();
            let values = values.ok_or_else(|| bug("a state has no value"))?;
            let has_them = exclude(encoder, &values);
            self.variables.iter().zip(&values).for_each(|(&at, value)| state[at] = value.clone());
            self.evaluator.enter_state(&state);
            match self.evaluator.holds(self.invariant).map_err(|error| error.kind()) {
                Ok(true) => self.innocent.push(values),
                Ok(false) => return Ok(Some(has_them)),
                Err(ErrorKind::Undefined | ErrorKind::Assertion) => undefined = has_them,
                Err(_) => break,
            }
        }
        Ok(None)
    }
}
