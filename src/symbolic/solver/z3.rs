//! Z3. A formula goes to its SAT core (`QF_FD`) until the first integer appears, and to its SMT
//! core from then on. Only functions that Z3 4.8.12 has are called. The SAT core's parameters are
//! its defaults, since others make little difference.

use super::{Answer, Literal};
use crate::control::Control;
use crate::symbolic::circuit::{Arithmetic, Circuit, Input, Node, Number, Term};
use crate::value::Value;
use foldhash::fast::FixedState;
use itertools::Itertools;
use num_bigint::BigInt;
use smallvec::SmallVec;
use std::fs::File;
use std::io::{BufWriter, Write};

use z3::ast::{Ast, Bool, Int};
use z3::{Params, SatResult};

/// Z3 reuses the ids of terms that are freed, and its search depends on ids. So that a later solver
/// behaves the same in every run, terms are dropped in a fixed order.
type HashMap<K, V> = std::collections::HashMap<K, V, FixedState>;

pub const TRANSCRIPT_START: &str = "(set-logic ALL)";

pub fn version() -> &'static str {
    z3::full_version().trim_start_matches("Z3 ")
}

/// By default Z3 takes over Ctrl-C during a query, and only that query would end.
pub fn leaving_signals(solver: z3::Solver) -> z3::Solver {
    let mut params = Params::new();
    params.set_bool("ctrl_c", false);
    solver.set_params(&params);
    solver
}

pub struct Backend {
    solver: z3::Solver,
    has_integers: bool,
    /// Kept for the move to the SMT core, and for quantified queries.
    assertions: Vec<Bool>,
    /// Each constant with its negation.
    literals: HashMap<usize, [Bool; 2]>,
    numbers: HashMap<Number, Int>,
    control: Control,
    budget: Option<u32>,
    dump: Option<std::io::Result<BufWriter<File>>>,
}

fn boolean_constant(constant: usize) -> Bool {
    Bool::new_const(constant as u32)
}

fn integer_constant(node: usize) -> Int {
    Int::new_const(format!("i{node}"))
}

impl Backend {
    pub fn new(control: &Control, dump: Option<File>) -> Backend {
        let mut backend = Backend {
            solver: leaving_signals(z3::Solver::new_for_logic("QF_FD").unwrap_or_default()),
            has_integers: false,
            assertions: Vec::new(),
            literals: HashMap::default(),
            numbers: HashMap::default(),
            control: control.clone(),
            budget: None,
            dump: dump.map(|file| Ok(BufWriter::new(file))),
        };
        backend.write(format_args!("{TRANSCRIPT_START}"));
        backend
    }

    pub fn write(&mut self, line: std::fmt::Arguments) {
        if let Some(Ok(file)) = &mut self.dump
            && let Err(error) = writeln!(file, "{line}")
        {
            self.abandon_dump(error);
        }
    }

    /// Empties the file, since the start of a transcript would pass for a whole one.
    fn abandon_dump(&mut self, error: std::io::Error) {
        if let Some(Ok(writer)) = self.dump.replace(Err(error)) {
            let _ = writer.into_parts().0.set_len(0);
        }
    }

    fn flush_dump(&mut self) {
        if let Some(Ok(file)) = &mut self.dump
            && let Err(error) = file.flush()
        {
            self.abandon_dump(error);
        }
    }

    pub fn finish_dump(&mut self) -> std::io::Result<()> {
        self.flush_dump();
        self.dump.take().transpose().map(drop)
    }

    fn literal(&mut self, literal: Literal) -> Bool {
        let (constant, is_negated) = (literal.constant(), literal.is_negated());
        if let Some(pair) = self.literals.get(&constant) {
            return pair[is_negated as usize].clone();
        }
        let positive = boolean_constant(constant);
        self.write(format_args!("(declare-const {positive} Bool)"));
        let negative = positive.not();
        self.literals.entry(constant).or_insert([positive, negative])[is_negated as usize].clone()
    }

    pub fn declare(&mut self, input: Term) {
        self.literal(input.into());
    }

    fn assert(&mut self, formula: Bool) {
        self.write(format_args!("(assert {formula})"));
        self.solver.assert(&formula);
        self.assertions.push(formula);
    }

    pub fn clause(&mut self, literals: impl IntoIterator<Item = Literal>) {
        let literals: SmallVec<[Bool; 4]> =
            literals.into_iter().map(|literal| self.literal(literal)).collect();
        self.assert(match &literals[..] {
            [] => Bool::from_bool(false),
            [only] => only.clone(),
            _ => Bool::or(&literals),
        });
    }

    fn smt_solver(&self) -> z3::Solver {
        let solver = leaving_signals(z3::Solver::new());
        self.assertions.iter().for_each(|formula| solver.assert(formula));
        solver
    }

    pub fn define_atom(&mut self, circuit: &Circuit, atom: Term) {
        let meaning = comparison(circuit.node(atom.node()), |number| self.numbers[&number].clone());
        let definition = self.literal(atom.into()).iff(meaning);
        self.assert(definition);
    }

    /// Every number but a literal is a constant with a defining equation, so that what it shares
    /// with others is sent only once.
    pub fn define_number(&mut self, circuit: &Circuit, number: Number) {
        if !std::mem::replace(&mut self.has_integers, true) {
            (self.solver, self.budget) = (self.smt_solver(), None);
            // The formula is in clauses already, so tracking relevancy is only overhead.
            let mut params = Params::new();
            params.set_u32("smt.relevancy", 0);
            self.solver.set_params(&params);
        }
        let constant = integer_constant(number.node());
        let node = circuit.node(number.node());
        if let Node::Integer(value) = node {
            self.numbers.insert(number, literal_integer(value));
            return;
        }
        self.write(format_args!("(declare-const {constant} Int)"));
        match *node {
            Node::Arithmetic(op, a, b) => {
                let is_positive = circuit.bounds(b).low > Some(0);
                self.assert(constant.eq(arithmetic(
                    op,
                    &self.numbers[&a],
                    &self.numbers[&b],
                    is_positive,
                )));
            }
            Node::Pick(test, yes, no) => {
                let test = self.literal(test.into());
                self.assert(constant.eq(test.ite(&self.numbers[&yes], &self.numbers[&no])));
            }
            _ => {}
        }
        for bound in bounds(circuit, number, &constant) {
            self.assert(bound);
        }
        self.numbers.insert(number, constant);
    }

    pub fn check(&mut self, assumptions: &[Term], budget: u32) -> Answer {
        if self.budget.replace(budget) != Some(budget) {
            let mut params = Params::new();
            params.set_u32("max_conflicts", budget);
            self.solver.set_params(&params);
        }
        let assumptions: Vec<Bool> =
            assumptions.iter().map(|&term| self.literal(term.into())).collect();
        if self.dump.is_some() {
            self.write(format_args!("(check-sat-assuming ({}))", assumptions.iter().join(" ")));
            // A query that never ends is the one most worth having.
            self.flush_dump();
        }
        answer(
            &self.solver,
            interruptibly(&self.control, || self.solver.check_assumptions(&assumptions)),
        )
    }

    pub fn core(&mut self, assumed: &[Term]) -> Vec<Term> {
        let core: foldhash::HashSet<Bool> = self.solver.get_unsat_core().into_iter().collect();
        assumed.iter().copied().filter(|&term| core.contains(&self.literal(term.into()))).collect()
    }

    pub fn model(&self, inputs: &[usize]) -> Input<'static> {
        self.model_of(&self.solver, inputs)
    }

    fn model_of(&self, solver: &z3::Solver, inputs: &[usize]) -> Input<'static> {
        let is_number = |&node| (node, self.numbers.contains_key(&Number::of_node(node)));
        let (model, inputs) =
            (solver.get_model(), foldhash::HashMap::from_iter(inputs.iter().map(is_number)));
        Box::new(move |node| {
            let model = model.as_ref()?;
            if !*inputs.get(&node)? {
                return model.eval(&boolean_constant(2 * node), true)?.as_bool().map(Value::Bool);
            }
            // Z3 writes a negative number as `(- 5)`.
            let text =
                model.eval(&integer_constant(node), true)?.to_string().replace(['(', ' ', ')'], "");
            text.parse::<BigInt>().ok().map(Value::from)
        })
    }

    /// See [`super::Solver::check_for_all`]. This uses a solver of its own.
    pub fn check_for_all(
        &mut self,
        circuit: &Circuit,
        assumptions: &[Term],
        body: Term,
        mark: usize,
        inputs: &[usize],
    ) -> (Answer, Option<Input<'static>>) {
        let mut quantified = Quantified {
            backend: self,
            circuit,
            mark,
            terms: HashMap::default(),
            numbers: HashMap::default(),
            bound: Vec::new(),
            ranges: Vec::new(),
        };
        let body = quantified.term(body);
        let Quantified { bound, ranges, .. } = quantified;
        let bound: Vec<&dyn Ast> = bound.iter().map(|variable| &**variable).collect();
        let mut formulas =
            vec![z3::ast::forall_const(&bound, &[], &Bool::and(&ranges).implies(body))];
        formulas.extend(assumptions.iter().map(|&term| self.literal(term.into())));
        let formula = Bool::and(&formulas);
        self.write(format_args!("(push 1)\n(assert {formula})\n(check-sat)\n(pop 1)"));
        let solver = self.smt_solver();
        solver.assert(&formula);
        let result = interruptibly(&self.control, || solver.check());
        (
            answer(&solver, result),
            (result == SatResult::Sat).then(|| self.model_of(&solver, inputs)),
        )
    }
}

/// Has a query give up soon after a stop.
pub fn interruptibly(control: &Control, query: impl FnOnce() -> SatResult) -> SatResult {
    let context = z3::Context::thread_local();
    let handle = context.handle();
    crate::schedule::interrupting(control, || handle.interrupt(), query)
}

pub fn answer(solver: &z3::Solver, result: SatResult) -> Answer {
    match result {
        SatResult::Sat => Answer::Satisfiable,
        SatResult::Unsat => Answer::Unsatisfiable,
        SatResult::Unknown => match solver.get_reason_unknown().unwrap_or_default() {
            // The SAT core says `sat.max.conflicts`, and the SMT core `max-conflicts-reached`.
            reason if reason.contains("conflicts") => Answer::OverBudget,
            reason => Answer::Unknown(reason),
        },
    }
}

fn literal_integer(value: &Value) -> Int {
    Int::from_big_int(&value.to_big().expect("a number's literal is an integer"))
}

fn comparison(node: &Node, mut operand: impl FnMut(Number) -> Int) -> Bool {
    match *node {
        Node::AtMost(a, b) => operand(a).le(operand(b)),
        Node::Equal(a, b) => operand(a).eq(operand(b)),
        _ => unreachable!("callers pass a comparison"),
    }
}

/// SMT-LIB's `div` and `mod` round down for a positive divisor.
fn arithmetic(op: Arithmetic, a: &Int, b: &Int, is_positive: bool) -> Int {
    let zero = Int::from_i64(0);
    let total = |result: Int| if is_positive { result } else { b.gt(&zero).ite(&result, &zero) };
    match op {
        Arithmetic::Add => a + b,
        Arithmetic::Subtract => a - b,
        Arithmetic::Multiply => a * b,
        Arithmetic::Divide => total(a.div(b)),
        Arithmetic::Modulo => total(a.modulo(b)),
    }
}

fn bounds(circuit: &Circuit, number: Number, constant: &Int) -> Vec<Bool> {
    let bounds = circuit.bounds(number);
    let low = bounds.low.map(|low| constant.ge(Int::from_i64(low)));
    low.into_iter().chain(bounds.high.map(|high| constant.le(Int::from_i64(high)))).collect()
}

/// Writes the nodes from `mark` on as one nested formula, whose inputs can then be bound.
struct Quantified<'a> {
    backend: &'a mut Backend,
    circuit: &'a Circuit,
    mark: usize,
    terms: HashMap<usize, Bool>,
    numbers: HashMap<Number, Int>,
    bound: Vec<Box<dyn Ast>>,
    /// What holds of the bound variables.
    ranges: Vec<Bool>,
}

impl Quantified<'_> {
    fn term(&mut self, term: Term) -> Bool {
        let index = term.node();
        if index < self.mark {
            return self.backend.literal(term.into());
        }
        if !self.terms.contains_key(&index) {
            let formula = match self.circuit.node(index) {
                Node::And(terms) => {
                    Bool::and(&terms.iter().map(|&term| self.term(term)).collect::<Vec<_>>())
                }
                Node::Ite(test, yes, no) => self.term(*test).ite(&self.term(*yes), &self.term(*no)),
                node @ (Node::AtMost(..) | Node::Equal(..)) => {
                    comparison(node, |number| self.number(number))
                }
                &Node::Selector { first, count } => {
                    let chosen = self.variable(0.into(), (count as i64 - 1).into());
                    for position in 0..count {
                        self.terms.insert(
                            (first + position) as usize,
                            chosen.eq(Int::from_u64(position.into())),
                        );
                    }
                    self.terms[&index].clone()
                }
                _ => {
                    let variable = Bool::fresh_const("b");
                    self.bound.push(Box::new(variable.clone()));
                    variable
                }
            };
            self.terms.insert(index, formula);
        }
        if term.is_negated() { self.terms[&index].not() } else { self.terms[&index].clone() }
    }

    fn variable(&mut self, low: Option<i64>, high: Option<i64>) -> Int {
        let variable = Int::fresh_const("x");
        self.ranges.extend(low.map(|low| variable.ge(Int::from_i64(low))));
        self.ranges.extend(high.map(|high| variable.le(Int::from_i64(high))));
        self.bound.push(Box::new(variable.clone()));
        variable
    }

    fn number(&mut self, number: Number) -> Int {
        if number.node() < self.mark {
            return self.backend.numbers[&number].clone();
        }
        if let Some(known) = self.numbers.get(&number) {
            return known.clone();
        }
        let bounds = self.circuit.bounds(number);
        let result = match *self.circuit.node(number.node()) {
            Node::Integer(ref value) => literal_integer(value),
            Node::Arithmetic(op, a, b) => arithmetic(op, &self.number(a), &self.number(b), false),
            Node::Pick(test, yes, no) => self.term(test).ite(&self.number(yes), &self.number(no)),
            _ => self.variable(bounds.low, bounds.high),
        };
        self.numbers.insert(number, result.clone());
        result
    }
}
