//! CaDiCaL for formulas without integers, with the `cadical` feature. It stands in front of Z3,
//! and hands it the clauses when the first integer or quantifier appears.

use super::Answer;
use super::z3::{self, Literal};
use crate::symbolic::circuit::{Circuit, Input, Number, Term};
use crate::value::Value;
use foldhash::HashMap;
use std::fs::File;

pub struct Backend {
    /// `None` once Z3 has taken over.
    sat: Option<Sat>,
    z3: z3::Backend,
}

#[derive(Default)]
struct Sat {
    solver: cadical::Solver,
    /// CaDiCaL's variables are numbered densely, from 1.
    variables: HashMap<usize, i32>,
    clauses: Vec<Box<[Literal]>>,
}

impl Sat {
    fn literal(&mut self, literal: Literal) -> i32 {
        let next = self.variables.len() as i32 + 1;
        let variable = *self.variables.entry(literal.constant).or_insert(next);
        if literal.is_negated { -variable } else { variable }
    }
}

/// What has nothing to do with solving is Z3's to do.
impl std::ops::Deref for Backend {
    type Target = z3::Backend;

    fn deref(&self) -> &z3::Backend {
        &self.z3
    }
}

impl std::ops::DerefMut for Backend {
    fn deref_mut(&mut self) -> &mut z3::Backend {
        &mut self.z3
    }
}

impl Backend {
    /// Only Z3 writes SMT-LIB.
    pub fn new(dump: Option<File>) -> Backend {
        Backend { sat: dump.is_none().then(Sat::default), z3: z3::Backend::new(dump) }
    }

    fn hand_over(&mut self) -> &mut z3::Backend {
        self.sat
            .take()
            .into_iter()
            .flat_map(|sat| sat.clauses)
            .for_each(|clause| self.z3.clause(clause));
        &mut self.z3
    }

    pub fn clause(&mut self, literals: impl IntoIterator<Item = Literal>) {
        let Some(sat) = &mut self.sat else { return self.z3.clause(literals) };
        let clause: Box<[_]> = literals.into_iter().collect();
        let numbers: Vec<_> = clause.iter().map(|&literal| sat.literal(literal)).collect();
        sat.solver.add_clause(numbers);
        sat.clauses.push(clause);
    }

    pub fn define_number(&mut self, circuit: &Circuit, number: Number) {
        self.hand_over().define_number(circuit, number)
    }

    pub fn check(&mut self, assumptions: &[Term], budget: u32) -> Answer {
        let Some(sat) = &mut self.sat else { return self.z3.check(assumptions, budget) };
        let assumptions: Vec<_> =
            assumptions.iter().map(|&term| sat.literal(term.into())).collect();
        sat.solver.set_limit("conflicts", budget as i32).expect("CaDiCaL has this limit");
        match sat.solver.solve_with(assumptions) {
            Some(true) => Answer::Satisfiable,
            Some(false) => Answer::Unsatisfiable,
            None => Answer::OverBudget,
        }
    }

    pub fn core(&mut self, assumed: &[Term]) -> Vec<Term> {
        let Some(sat) = &mut self.sat else { return self.z3.core(assumed) };
        let is_needed = |term: &Term| {
            let literal = sat.literal((*term).into());
            sat.solver.failed(literal)
        };
        assumed.iter().copied().filter(is_needed).collect()
    }

    pub fn model(&self, sent: Vec<bool>) -> Input<'static> {
        let Some(sat) = &self.sat else { return self.z3.model(sent) };
        let mut values: Vec<_> = sent.into_iter().map(|is_sent| is_sent.then_some(false)).collect();
        for (constant, &variable) in sat.variables.iter().filter(|(constant, _)| *constant % 2 == 0)
        {
            values[constant / 2] = Some(sat.solver.value(variable) == Some(true));
        }
        Box::new(move |node| values.get(node)?.map(Value::Bool))
    }

    pub fn check_for_all(
        &mut self,
        circuit: &Circuit,
        assumptions: &[Term],
        body: Term,
        mark: usize,
        sent: Vec<bool>,
    ) -> (Answer, Option<Input<'static>>) {
        self.hand_over().check_for_all(circuit, assumptions, body, mark, sent)
    }
}
