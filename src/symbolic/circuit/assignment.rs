//! Values for a circuit's inputs, and what follows from them.
//!
//! Gates are evaluated here and not read from the solver, which has only seen some of them.

use super::{Circuit, Node, Number, Term};
use crate::value::Value;
use foldhash::HashMap;

/// Looks up an input by its node; `None` for one that the solver was never told of.
pub type Input<'a> = Box<dyn Fn(usize) -> Option<Value> + 'a>;

pub struct Assignment<'a> {
    input: Input<'a>,
    truths: Vec<Option<bool>>,
    numbers: HashMap<Number, Value>,
}

impl<'a> Assignment<'a> {
    pub fn new(input: Input<'a>) -> Self {
        Assignment { input, truths: Vec::new(), numbers: HashMap::default() }
    }

    pub fn truth(&mut self, circuit: &Circuit, term: Term) -> bool {
        let index = term.node();
        if self.truths.len() <= index {
            self.truths.resize(circuit.len(), None);
        }
        let truth = self.truths[index].unwrap_or_else(|| match *circuit.node(index) {
            Node::True => true,
            Node::Input => (self.input)(index) == Some(Value::Bool(true)),
            Node::Selector { first, .. } => (self.input)(index)
                .map_or(index == first as usize, |value| value == Value::Bool(true)),
            Node::And(ref terms) => terms.iter().all(|&term| self.truth(circuit, term)),
            Node::Ite(test, yes, no) => {
                let arm = if self.truth(circuit, test) { yes } else { no };
                self.truth(circuit, arm)
            }
            Node::AtMost(a, b) => self.number(circuit, a) <= self.number(circuit, b),
            Node::Equal(a, b) => self.number(circuit, a) == self.number(circuit, b),
            _ => unreachable!("a term is Boolean"),
        });
        self.truths[index] = Some(truth);
        truth != term.is_negated()
    }

    pub fn number(&mut self, circuit: &Circuit, number: Number) -> Value {
        if let Some(value) = self.numbers.get(&number) {
            return value.clone();
        }
        let value = match *circuit.node(number.node()) {
            Node::Integer(ref value) => value.clone(),
            Node::Unknown => (self.input)(number.node()).unwrap_or_else(|| {
                let bounds = circuit.bounds(number);
                Value::Int(0.clamp(bounds.low.unwrap_or(i64::MIN), bounds.high.unwrap_or(i64::MAX)))
            }),
            // A product beyond the evaluator's limit gives a wrong trace, which the replay refuses.
            Node::Arithmetic(op, a, b) => op
                .apply(&self.number(circuit, a), &self.number(circuit, b))
                .unwrap_or(Value::Int(0)),
            Node::Pick(test, yes, no) => {
                let arm = if self.truth(circuit, test) { yes } else { no };
                self.number(circuit, arm)
            }
            _ => unreachable!("a number is an integer"),
        };
        self.numbers.insert(number, value.clone());
        value
    }
}

/// Replaces, in terms, either the inputs from some node on or everything before it by constants.
struct Substitution<'s, 'a> {
    assignment: &'s mut Assignment<'a>,
    mark: usize,
    fixes_old: bool,
    terms: HashMap<usize, Term>,
    numbers: HashMap<Number, Number>,
}

impl Circuit {
    /// `term` with the inputs made since `mark` fixed.
    pub fn with_new_inputs_fixed(
        &mut self,
        term: Term,
        mark: usize,
        assignment: &mut Assignment,
    ) -> Term {
        Substitution::new(assignment, mark, false).term(self, term)
    }

    /// `term` with terms in place of the inputs made since `mark`, which go by their nodes.
    pub fn with_inputs(
        &mut self,
        term: Term,
        mark: usize,
        inputs: impl IntoIterator<Item = (usize, Term)>,
    ) -> Term {
        let mut others = Assignment::new(Box::new(|_| None));
        let mut substitution = Substitution::new(&mut others, mark, false);
        substitution.terms.extend(inputs);
        substitution.term(self, term)
    }

    /// `term` with the inputs made before `mark` fixed.
    pub fn with_old_inputs_fixed(
        &mut self,
        term: Term,
        mark: usize,
        assignment: &mut Assignment,
    ) -> Term {
        Substitution::new(assignment, mark, true).term(self, term)
    }
}

impl<'s, 'a> Substitution<'s, 'a> {
    fn new(assignment: &'s mut Assignment<'a>, mark: usize, fixes_old: bool) -> Self {
        Substitution {
            assignment,
            mark,
            fixes_old,
            terms: HashMap::default(),
            numbers: HashMap::default(),
        }
    }

    fn term(&mut self, circuit: &mut Circuit, term: Term) -> Term {
        let index = term.node();
        if let Some(known) = self.terms.get(&index) {
            return known.negated_if(term.is_negated());
        }
        let is_old = index < self.mark;
        let result = match circuit.node(index).clone() {
            node if is_old || matches!(node, Node::Input | Node::Selector { .. }) => {
                return if is_old == self.fixes_old {
                    self.assignment.truth(circuit, term).into()
                } else {
                    term
                };
            }
            Node::And(terms) => {
                let terms: Vec<_> = terms.iter().map(|&term| self.term(circuit, term)).collect();
                circuit.all(terms)
            }
            Node::Ite(test, yes, no) => {
                let [test, yes, no] = [test, yes, no].map(|term| self.term(circuit, term));
                circuit.ite(test, yes, no)
            }
            node @ (Node::AtMost(a, b) | Node::Equal(a, b)) => {
                let [a, b] = [a, b].map(|number| self.number(circuit, number));
                if matches!(node, Node::Equal(..)) {
                    circuit.equal(a, b)
                } else {
                    circuit.at_most(a, b)
                }
            }
            _ => unreachable!("a term is Boolean"),
        };
        self.terms.insert(index, result);
        result.negated_if(term.is_negated())
    }

    fn number(&mut self, circuit: &mut Circuit, number: Number) -> Number {
        if let Some(&known) = self.numbers.get(&number) {
            return known;
        }
        let is_old = number.node() < self.mark;
        let result = match *circuit.node(number.node()) {
            Node::Arithmetic(op, a, b) if !is_old => {
                let [a, b] = [a, b].map(|number| self.number(circuit, number));
                circuit.arithmetic(op, a, b)
            }
            Node::Pick(test, yes, no) if !is_old => {
                let (test, [yes, no]) = (
                    self.term(circuit, test),
                    [yes, no].map(|number| self.number(circuit, number)),
                );
                circuit.pick(test, yes, no)
            }
            _ if is_old == self.fixes_old => {
                let value = self.assignment.number(circuit, number);
                circuit.integer(value)
            }
            _ => number,
        };
        self.numbers.insert(number, result);
        result
    }
}
