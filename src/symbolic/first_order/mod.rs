//! Checks an inductive invariant for every size of the sorts, in first-order logic.
//!
//! Each formula is translated to one that has the same truth value in the intended structure (see
//! [`signature`]) wherever it is defined, with a condition that holds at least where it is not. Only
//! a refutation counts: a model may be infinite, or have sets that no real ones are like.

mod action;
mod constant;
mod discharge;
mod expr;
mod instances;
mod obligations;
mod primitive;
mod relations;
mod sets;
mod signature;
pub(super) mod term;
mod theory;
mod value;

pub use discharge::{Discharge, Open, Shown};
pub use obligations::Obligations;

use crate::control::{Control, StackGuard};
use crate::eval::{ActionIndex, Error, Evaluator, Result};
use crate::ir::Program;
use crate::model::Sizes;
use term::{Term, Var, all, any, exists};
use theory::Theory;
use value::Val;

type Env<'a> = crate::ir::env::Env<'a, Val, ()>;
/// A value for each variable that has one.
type State = Vec<Option<Val>>;

/// The operations that one translation may take, and the nodes that one formula may have as a tree.
const FUEL: usize = 3_000_000;
const MAX_SIZE: usize = 1_000_000;

const SEE_DOCS: &str =
    "say it with quantifiers, sets, functions and sequences, as docs/all-sizes.md lists them";

struct Translator<'m> {
    program: &'m Program,
    actions: &'m ActionIndex,
    sizes: &'m Sizes,
    evaluator: Evaluator<'m>,
    control: &'m Control,
    theory: Theory,
    now: State,
    next: State,
    is_initial: bool,
    is_primed: bool,
    /// The conditions under which something so far has been undefined.
    undefined: Vec<Term>,
    /// In a step, what it chooses; and whether it also chooses a function, which no variable can stand for.
    witnesses: Option<Vec<Var>>,
    has_other_witnesses: bool,
    /// The bodies that are being unfolded.
    open: Vec<crate::ir::ExprId>,
    stack: StackGuard,
    fuel: usize,
}

impl Translator<'_> {
    fn spend(&mut self) -> Result<()> {
        self.fuel = self.fuel.saturating_sub(1);
        match self.fuel {
            _ if self.control.is_stopped() => Err(Error::stopped()),
            1.. if !self.stack.is_exhausted() => Ok(()),
            _ => Err(too_large()),
        }
    }

    /// Runs, and returns the condition under which that was undefined in place of recording it.
    fn apart<R>(&mut self, run: impl FnOnce(&mut Self) -> Result<R>) -> Result<(R, Term)> {
        let outer = std::mem::take(&mut self.undefined);
        let result = run(self);
        let undefined = any(std::mem::replace(&mut self.undefined, outer));
        if undefined.size() > MAX_SIZE { Err(too_large()) } else { Ok((result?, undefined)) }
    }

    /// For what the evaluator does not do at all.
    fn quietly<R>(&mut self, run: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        self.apart(run).map(|result| result.0)
    }

    /// Runs something that is reached, with any values of some variables, only where a guard holds.
    fn under<R>(
        &mut self,
        vars: &[Var],
        guard: Term,
        run: impl FnOnce(&mut Self) -> Result<R>,
    ) -> Result<R> {
        if guard.size() > MAX_SIZE {
            return Err(too_large());
        }
        let (result, undefined) = self.apart(run)?;
        if !undefined.is_false() {
            self.undefined.push(exists(vars, all([guard, undefined])));
        }
        Ok(result)
    }
}

fn outside(what: &str, instead: &str) -> Error {
    Error::unsupported(&format!("for all sizes, {what}")).with_help(instead)
}

fn too_large() -> Error {
    outside("a formula that unfolds to so large a one", "split it into lemmas or actions")
}
