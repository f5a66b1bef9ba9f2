//! Z3 on an SMT-LIB script with quantifiers. Each query has a context of its own, so that its
//! answer does not depend on what was asked before, or on which thread.

use super::Answer;
use super::z3::{answer, interruptibly, leaving_signals};
use crate::control::Control;
use z3::ast::Bool;

/// Where the instances of quantifiers come from.
#[derive(Clone, Copy, Debug)]
pub enum Instances {
    Both,
    /// Candidate models only, which cannot go round in a matching loop.
    Models,
    Patterns,
}

#[derive(Clone, Copy, Debug)]
pub struct Effort {
    pub instances: Instances,
    /// In Z3's own units of work, which do not depend on the clock.
    pub limit: u32,
    pub seed: u32,
}

/// `assumed` are Boolean constants of the script. With a refutation come those that it needs, by index.
pub fn decide(
    script: &str,
    assumed: &[String],
    effort: Effort,
    control: &Control,
) -> (Answer, Vec<usize>) {
    z3::with_z3_config(&z3::Config::new(), || {
        let (solver, mut params) = (leaving_signals(z3::Solver::new()), z3::Params::new());
        params.set_u32("rlimit", effort.limit);
        params.set_u32("random_seed", effort.seed);
        params.set_bool("smt.ematching", !matches!(effort.instances, Instances::Models));
        params.set_bool("smt.mbqi", !matches!(effort.instances, Instances::Patterns));
        solver.set_params(&params);
        solver.from_string(script);
        let assumed: Vec<_> = assumed.iter().map(|name| Bool::new_const(name.as_str())).collect();
        let answer = answer(&solver, interruptibly(control, || solver.check_assumptions(&assumed)));
        let core = if matches!(answer, Answer::Unsatisfiable) {
            solver.get_unsat_core()
        } else {
            Vec::new()
        };
        (answer, (0..assumed.len()).filter(|&index| core.contains(&assumed[index])).collect())
    })
}
