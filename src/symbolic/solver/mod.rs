//! One incremental solver over a circuit. Only this module knows Z3 and CaDiCaL.
//!
//! Gates become clauses when an assertion or a query first needs them, and only with the sign that
//! it needs (Plaisted and Greenbaum 1986). The formula is equisatisfiable with the circuit, and any of its models gives the inputs
//! values under which the circuit's own gates satisfy all that was asserted and assumed.

mod backend;
#[cfg(feature = "cadical")]
mod cadical;
mod ground;
mod z3;

pub use self::backend::versions;
pub use self::ground::Ground;
pub use self::z3::TRANSCRIPT_START;

use self::backend::Backend;
use super::circuit::{Assignment, Circuit, FALSE, Node, Number, TRUE, Term, Terms};
use crate::control::Control;
use crate::optimisation::{Optimisation, Optimisations};
use std::fs::File;
use std::time::{Duration, Instant};

#[derive(Debug)]
pub enum Answer {
    Satisfiable,
    Unsatisfiable,
    OverBudget,
    /// With the solver's reason.
    Unknown(String),
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Statistics {
    pub clauses: usize,
    pub queries: usize,
    pub sending: Duration,
    pub solving: Duration,
}

/// A Boolean constant or its negation. Even constants are the circuit's nodes, odd ones auxiliary.
#[derive(Clone, Copy)]
struct Literal(u32);

impl Literal {
    fn constant(self) -> usize {
        self.0 as usize >> 1
    }

    fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }
}

impl From<Term> for Literal {
    fn from(term: Term) -> Literal {
        Literal((term.node() as u32) << 2 | u32::from(term.is_negated()))
    }
}

impl std::ops::Not for Literal {
    type Output = Literal;

    fn not(self) -> Literal {
        Literal(self.0 ^ 1)
    }
}

pub struct Solver {
    backend: Backend,
    auxiliaries: u32,
    /// The nodes that the solver has, and that no gate defines.
    inputs: Vec<usize>,
    /// By node and sign, whether the solver knows what that term implies.
    sent: Vec<[bool; 2]>,
    pending: Vec<Term>,
    /// See [`Solver::hint_exclusive`].
    hints: Vec<Vec<Term>>,
    /// See [`Solver::hint_facts`].
    facts: Vec<[Term; 2]>,
    /// The model of the last satisfiable query, until something more is asserted.
    model: Option<Assignment<'static>>,
    /// What the last query gave the solver to assume.
    assumed: Vec<Term>,
    /// If queries are rationed, how many more slices may end without an answer.
    slices_left: Option<u32>,
    pub statistics: Statistics,
}

/// What a rationed solver may spend: so many slices, of so many conflicts.
const RATION: u32 = 100;
const RATIONED_SLICE: u32 = 300;

/// Up to this many selectors exclude each other pair by pair.
const PAIRWISE: usize = 6;

fn too_costly() -> Answer {
    Answer::Unknown("it is too costly".into())
}

impl Solver {
    /// With a file, all that the solver is told is written to it as SMT-LIB.
    pub fn new(control: &Control, optimisations: Optimisations, dump: Option<File>) -> Solver {
        Solver {
            backend: Backend::new(control, dump, optimisations.has(Optimisation::Cadical)),
            auxiliaries: 0,
            inputs: Vec::new(),
            sent: Vec::new(),
            pending: Vec::new(),
            hints: Vec::new(),
            facts: Vec::new(),
            model: None,
            assumed: Vec::new(),
            slices_left: None,
            statistics: Statistics::default(),
        }
    }

    /// For many hard queries about a deep unrolling. It has to come before the first clause.
    pub fn tune_for_depth(&mut self) {
        self.backend.tune_for_depth();
    }

    /// Has it give up once its queries have taken more than a little work.
    pub fn ration(&mut self) {
        self.slices_left = Some(RATION);
    }

    pub fn is_rationed(&self) -> bool {
        self.slices_left.is_some()
    }

    pub fn assert(&mut self, circuit: &Circuit, term: Term) {
        match circuit.node(term.node()) {
            Node::And(terms) if !term.is_negated() => {
                terms.iter().for_each(|&term| self.assert(circuit, term))
            }
            Node::And(terms) => {
                self.assert_any(circuit, &terms.iter().map(|&term| !term).collect::<Vec<_>>())
            }
            _ => self.assert_any(circuit, &[term]),
        }
    }

    /// Asserts a disjunction.
    pub fn assert_any(&mut self, circuit: &Circuit, terms: &[Term]) {
        if terms.contains(&TRUE) {
            return;
        }
        let terms: Vec<_> = terms.iter().copied().filter(|&term| term != FALSE).collect();
        self.send(circuit, &terms);
        self.clause(&terms);
        self.model = None;
    }

    /// Says that at most one of the terms holds, which follows from what is asserted but may take
    /// the solver long to find. It is told once it has met most of them.
    pub fn hint_exclusive(&mut self, terms: Vec<Term>) {
        self.hints.push(terms);
    }

    /// Gives it disjunctions that follow from what is asserted, once there is a query.
    pub fn hint_facts(&mut self, facts: Vec<[Term; 2]>) {
        self.facts.extend(facts);
    }

    fn send_hints(&mut self, circuit: &Circuit) {
        let facts = std::mem::take(&mut self.facts);
        self.send(circuit, &facts.iter().flatten().flat_map(|&it| [it, !it]).collect::<Vec<_>>());
        for &[a, b] in &facts {
            self.clause(&[a, b][..if b == FALSE { 1 } else { 2 }]);
        }
        let is_sent =
            |term: &Term| self.sent.get(term.node()).is_some_and(|signs| signs.contains(&true));
        let due = self.hints.extract_if(.., |terms| {
            2 * terms.iter().copied().filter(is_sent).count() > terms.len()
        });
        let due: Vec<_> =
            due.map(|terms| terms.into_iter().filter(is_sent).map(Into::into).collect()).collect();
        due.into_iter().for_each(|literals| self.at_most_one(literals));
    }

    /// Whether the terms can hold with all that is asserted. A budget counts conflicts. Without
    /// one, the answer may still be `OverBudget`, and the query is then worth repeating.
    pub fn check(
        &mut self,
        circuit: &Circuit,
        assumptions: &[Term],
        budget: Option<u32>,
    ) -> Answer {
        if !assumptions.contains(&FALSE)
            && (self.model.as_mut())
                .is_some_and(|model| assumptions.iter().all(|&term| model.truth(circuit, term)))
        {
            return Answer::Satisfiable;
        }
        let answer = self.probe(circuit, assumptions, budget);
        if let Answer::Satisfiable = answer {
            let started = Instant::now();
            self.model = Some(Assignment::new(self.backend.model(&self.inputs)));
            self.statistics.solving += started.elapsed();
        }
        answer
    }

    /// The same, but without finding a model.
    pub fn probe(
        &mut self,
        circuit: &Circuit,
        assumptions: &[Term],
        budget: Option<u32>,
    ) -> Answer {
        self.assumed.clear();
        if assumptions.contains(&FALSE) {
            return Answer::Unsatisfiable;
        }
        let assumptions: Vec<_> =
            assumptions.iter().copied().filter(|&term| term != TRUE).collect();
        self.send(circuit, &assumptions);
        self.send_hints(circuit);
        let started = Instant::now();
        let answer = match (budget, &mut self.slices_left) {
            (Some(budget), _) => self.backend.check(&assumptions, budget),
            (None, None) => self.backend.check(&assumptions, u32::MAX),
            (None, Some(0)) => too_costly(),
            (None, Some(left)) => {
                let answer = self.backend.check(&assumptions, RATIONED_SLICE);
                *left -= u32::from(matches!(answer, Answer::OverBudget));
                answer
            }
        };
        self.assumed = assumptions;
        self.statistics.queries += 1;
        self.statistics.solving += started.elapsed();
        answer
    }

    /// Assumptions of the last query, which was unsatisfiable, that are enough to make it so.
    pub fn core(&mut self) -> foldhash::HashSet<Term> {
        let needed =
            if self.assumed.is_empty() { Vec::new() } else { self.backend.core(&self.assumed) };
        needed.into_iter().chain([FALSE]).collect()
    }

    /// Whether the terms can hold while `body` holds for all values of the inputs made since `mark`.
    pub fn check_for_all(
        &mut self,
        circuit: &Circuit,
        assumptions: &[Term],
        body: Term,
        mark: usize,
    ) -> Answer {
        if self.slices_left.is_some() {
            return too_costly();
        }
        self.send(circuit, assumptions);
        self.send(circuit, &[body, !body]);
        let (answer, model) =
            self.backend.z3().check_for_all(circuit, assumptions, body, mark, &self.inputs);
        self.model = model.map(Assignment::new);
        answer
    }

    /// The model of the last query, which must have been satisfiable.
    pub fn take_model(&mut self) -> Assignment<'static> {
        self.model.take().expect("the last query was satisfiable")
    }

    pub fn restore_model(&mut self, model: Assignment<'static>) {
        self.model = Some(model);
    }

    pub fn model(&mut self) -> &mut Assignment<'static> {
        self.model.as_mut().expect("the last query was satisfiable")
    }

    /// Labels what follows in the SMT-LIB file.
    pub fn comment(&mut self, text: std::fmt::Arguments) {
        if let Some(z3) = self.backend.as_z3() {
            z3.write(format_args!("; {text}"));
        }
    }

    pub fn finish_dump(&mut self) -> std::io::Result<()> {
        self.backend.as_z3().map_or(Ok(()), z3::Backend::finish_dump)
    }

    fn clause(&mut self, terms: &[Term]) {
        self.statistics.clauses += 1;
        self.backend.clause(terms.iter().map(|&term| term.into()));
    }

    /// Defines every node that the terms depend on, operands first.
    fn send(&mut self, circuit: &Circuit, terms: &[Term]) {
        let started = Instant::now();
        self.sent.resize(circuit.len(), [false; 2]);
        self.pending.extend(terms);
        let mut cone = Vec::new();
        while let Some(term) = self.pending.pop() {
            let (index, sign) = (term.node(), term.is_negated());
            if std::mem::replace(&mut self.sent[index][usize::from(sign)], true) {
                continue;
            }
            cone.push(term);
            let either = |node| [Term::of_node(node), !Term::of_node(node)];

            match *circuit.node(index) {
                Node::And(ref terms) => {
                    self.pending.extend(terms.iter().map(|term| term.negated_if(sign)))
                }
                Node::Ite(test, yes, no) => {
                    self.pending.extend([test, !test, yes.negated_if(sign), no.negated_if(sign)])
                }
                Node::Selector { first, count } if first as usize == index => {
                    self.pending.extend((index..index + count as usize).flat_map(either))
                }
                Node::Selector { first, .. } => self.pending.extend(either(first as usize)),
                ref node => {
                    self.pending.push(!term);
                    node.for_each_operand(|operand| self.pending.extend(either(operand)))
                }
            }
        }
        cone.sort_unstable();
        for term in cone {
            self.define(circuit, term);
        }
        self.statistics.sending += started.elapsed();
    }

    fn define(&mut self, circuit: &Circuit, gate: Term) {
        let index = gate.node();
        match *circuit.node(index) {
            Node::And(ref terms) if gate.is_negated() => {
                self.clause(&terms.iter().chain([&gate]).map(|&term| !term).collect::<Terms>())
            }
            Node::And(ref terms) => terms.iter().for_each(|&term| self.clause(&[!gate, term])),
            Node::Ite(test, yes, no) => {
                for (case, arm) in [(test, yes), (!test, no)] {
                    self.clause(&[!gate, !case, arm.negated_if(gate.is_negated())]);
                }
            }
            // The rest are defined once, for both signs.
            _ if gate.is_negated() => {}
            Node::True => self.clause(&[gate]),
            Node::Input => self.backend.as_z3().into_iter().for_each(|z3| z3.declare(gate)),
            Node::Selector { first, count } if first as usize == index => {
                let selectors: Vec<_> =
                    (index..index + count as usize).map(Term::of_node).collect();
                self.clause(&selectors);
                self.at_most_one(selectors.into_iter().map(Into::into).collect());
            }
            Node::Selector { .. } => {}
            Node::AtMost(..) | Node::Equal(..) => self.backend.z3().define_atom(circuit, gate),
            Node::Integer(_) | Node::Unknown | Node::Arithmetic(..) | Node::Pick(..) => {
                self.backend.z3().define_number(circuit, Number::of_node(index))
            }
        }
        if matches!(circuit.node(index), Node::Input | Node::Selector { .. } | Node::Unknown)
            && !gate.is_negated()
        {
            self.inputs.push(index);
        }
    }

    fn auxiliaries(&mut self, count: u32) -> Vec<Literal> {
        self.auxiliaries += count;
        (self.auxiliaries - count..self.auxiliaries).map(|index| Literal(index << 2 | 2)).collect()
    }

    /// Chen's product encoding: the literals stand in a grid, and each implies its row and its column.
    fn at_most_one(&mut self, literals: Vec<Literal>) {
        if literals.len() <= PAIRWISE {
            for (index, &first) in literals.iter().enumerate() {
                literals[..index].iter().for_each(|&second| self.backend.clause([!first, !second]));
            }
            self.statistics.clauses += literals.len() * (literals.len() - 1) / 2;
            return;
        }
        let width = literals.len().isqrt();
        let [rows, columns] =
            [literals.len().div_ceil(width), width].map(|count| self.auxiliaries(count as u32));
        for (index, &literal) in literals.iter().enumerate() {
            self.backend.clause([!literal, rows[index / width]]);
            self.backend.clause([!literal, columns[index % width]]);
        }
        self.statistics.clauses += 2 * literals.len();
        self.at_most_one(rows);
        self.at_most_one(columns);
    }
}
