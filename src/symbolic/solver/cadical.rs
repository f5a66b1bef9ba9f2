//! CaDiCaL, for formulas without integers.

use super::{Answer, Literal};
use crate::control::Control;
use crate::symbolic::circuit::{Input, Term};
use crate::value::Value;
use cadical_sys::{CaDiCal, Status, Terminator};

pub fn version() -> String {
    CaDiCal::version()
}

pub struct Backend {
    solver: CaDiCal,
    /// By constant. CaDiCaL's variables are numbered densely from 1, and 0 is none.
    variables: Vec<i32>,
    count: i32,
    /// All clauses, each with a `None` after it, for Z3 to take over.
    clauses: Vec<Option<Literal>>,
    scratch: Vec<i32>,
}

struct Stop(Control);

impl Terminator for Stop {
    fn terminated(&mut self) -> bool {
        self.0.is_stopped()
    }
}

impl Backend {
    pub fn new(control: &Control) -> Backend {
        let mut solver = CaDiCal::new();
        // Trying trivial assignments costs a pass over the formula for each query.
        solver.set("lucky", 0);
        solver.connect_terminator(Stop(control.clone()));
        Backend {
            solver,
            variables: Vec::new(),
            count: 0,
            clauses: Vec::new(),
            scratch: Vec::new(),
        }
    }

    /// Eliminating variables early pays on a long unrolling, and sweeping and quick restarts do not.
    pub fn tune_for_depth(&mut self) {
        for (option, value) in [("stabilizeonly", 1), ("elimint", 500), ("sweep", 0)] {
            let is_known = self.solver.set(option, value);
            debug_assert!(is_known, "{option}");
        }
    }

    fn number(&mut self, literal: Literal) -> i32 {
        if self.variables.len() <= literal.constant() {
            self.variables.resize(literal.constant() + 1, 0);
        }
        let variable = &mut self.variables[literal.constant()];
        if *variable == 0 {
            self.count += 1;
            *variable = self.count;
        }
        if literal.is_negated() { -*variable } else { *variable }
    }

    pub fn clause(&mut self, literals: impl IntoIterator<Item = Literal>) {
        self.scratch.clear();
        for literal in literals {
            let number = self.number(literal);
            self.scratch.push(number);
            self.clauses.push(Some(literal));
        }
        self.clauses.push(None);
        self.solver.clause6(&self.scratch);
    }

    pub fn clauses(&self) -> impl Iterator<Item = impl Iterator<Item = Literal>> {
        self.clauses.split_inclusive(Option::is_none).map(|clause| clause.iter().flatten().copied())
    }

    pub fn check(&mut self, assumptions: &[Term], budget: u32) -> Answer {
        for &term in assumptions {
            let number = self.number(term.into());
            self.solver.assume(number);
        }
        self.solver.limit("conflicts", budget.try_into().unwrap_or(-1));
        match self.solver.solve() {
            Status::SATISFIABLE => Answer::Satisfiable,
            Status::UNSATISFIABLE => Answer::Unsatisfiable,
            Status::UNKNOWN => Answer::OverBudget,
        }
    }

    pub fn core(&mut self, assumed: &[Term]) -> Vec<Term> {
        let is_needed = |term: &Term| {
            let number = self.number((*term).into());
            self.solver.failed(number)
        };
        assumed.iter().copied().filter(is_needed).collect()
    }

    /// `inputs` are the nodes that the solver was told of, and that no gate defines.
    pub fn model(&mut self, inputs: &[usize]) -> Input<'static> {
        let mut value = |node| {
            let variable = self.variables.get(Literal::from(Term::of_node(node)).constant());
            variable.is_some_and(|&variable| variable != 0 && self.solver.val(variable) > 0)
        };
        let values: foldhash::HashMap<_, _> =
            inputs.iter().map(|&node| (node, value(node))).collect();
        Box::new(move |node| values.get(&node).copied().map(Value::Bool))
    }
}
