//! Which solver has the formula. CaDiCaL takes it if it can, and hands its clauses to Z3 when the
//! first integer or quantifier appears.

#[cfg(feature = "cadical")]
use super::cadical;
use super::{Answer, Literal, z3};
use crate::control::Control;
use crate::symbolic::circuit::{Input, Term};
use std::fs::File;

pub enum Backend {
    #[cfg(feature = "cadical")]
    Cadical(Box<cadical::Backend>, Control),
    Z3(Box<z3::Backend>),
}

/// Does the same with either solver.
macro_rules! either {
    ($backend:expr, $solver:ident => $work:expr) => {
        match $backend {
            #[cfg(feature = "cadical")]
            Backend::Cadical($solver, _) => $work,
            Backend::Z3($solver) => $work,
        }
    };
}

pub fn versions() -> String {
    #[cfg(feature = "cadical")]
    return format!("Z3 {}, CaDiCaL {}", z3::version(), cadical::version());
    #[cfg(not(feature = "cadical"))]
    format!("Z3 {}", z3::version())
}

impl Backend {
    /// Only Z3 writes SMT-LIB.
    pub fn new(control: &Control, dump: Option<File>, may_be_cadical: bool) -> Backend {
        match may_be_cadical && dump.is_none() {
            #[cfg(feature = "cadical")]
            true => Backend::Cadical(cadical::Backend::new(control).into(), control.clone()),
            _ => Backend::Z3(z3::Backend::new(control, dump).into()),
        }
    }

    pub fn tune_for_depth(&mut self) {
        #[cfg(feature = "cadical")]
        if let Backend::Cadical(cadical, _) = self {
            cadical.tune_for_depth();
        }
    }

    /// Z3, if it has the formula already.
    pub fn as_z3(&mut self) -> Option<&mut z3::Backend> {
        match self {
            #[cfg(feature = "cadical")]
            Backend::Cadical(..) => None,
            Backend::Z3(z3) => Some(z3),
        }
    }

    /// Z3, which has the formula from now on.
    pub fn z3(&mut self) -> &mut z3::Backend {
        #[cfg(feature = "cadical")]
        if let Backend::Cadical(cadical, control) = self {
            let mut z3 = z3::Backend::new(control, None);
            cadical.clauses().for_each(|clause| z3.clause(clause));
            *self = Backend::Z3(z3.into());
        }
        self.as_z3().expect("Z3 has taken over")
    }

    pub fn clause(&mut self, literals: impl IntoIterator<Item = Literal>) {
        either!(self, solver => solver.clause(literals))
    }

    pub fn check(&mut self, assumptions: &[Term], budget: u32) -> Answer {
        either!(self, solver => solver.check(assumptions, budget))
    }

    pub fn core(&mut self, assumed: &[Term]) -> Vec<Term> {
        either!(self, solver => solver.core(assumed))
    }

    pub fn model(&mut self, inputs: &[usize]) -> Input<'static> {
        either!(self, solver => solver.model(inputs))
    }
}
