//! Facts about the last state: the pairs of its literals that hold together in no behaviour.
//!
//! They are the mutexes of a planning graph (Blum and Furst 1995), derived from the circuit with no
//! solver and no guess. The terms that the state is made of are the *atoms*. Each gate over them
//! knows the literals that it excludes, so a conjunction that excludes both signs of an atom folds
//! to false as it is built. [`image`] gives the facts after a step from those before it.
//!
//! Facts follow from what the solver has been told, so a gate that they fold keeps its value in
//! every model. They are no use where the solver may later be asked about other assignments.

mod cofactor;
mod image;
mod rows;
mod scenario;
#[cfg(test)]
mod tests;

use super::{Circuit, FALSE, Node, TRUE, Term};

use rows::Rows;

/// The number of a row, which has the literals that are false wherever some term holds.
type Excluded = usize;

/// Beyond this, a new gate gets the row of an operand, which says less.
const MAX_BYTES: usize = 256 << 20;

/// Most are found twice before they are counted.
const MAX_CLAUSES: usize = 100_000;

/// A table by node, which is cleared in the time that it took to fill.
#[derive(Default)]
struct Known {
    rows: Vec<Option<[u32; 2]>>,
    filled: Vec<usize>,
}

impl Known {
    #[inline]
    fn get(&self, term: Term) -> Option<Excluded> {
        Some((*self.rows.get(term.node())?)?[usize::from(term.is_negated())] as usize)
    }

    fn insert(&mut self, node: usize, rows: [Excluded; 2]) {
        self.rows.resize(self.rows.len().max(node + 1), None);
        self.rows[node] = Some(rows.map(|row| row as u32));
        self.filled.push(node);
    }

    fn clear(&mut self) {
        self.filled.drain(..).for_each(|node| self.rows[node] = None);
    }
}

pub struct Facts {
    /// [`FALSE`] for a number that is not in use.
    atoms: Vec<Term>,
    /// A row for each literal, then the empty and the full one, then those of gates.
    rows: Rows,
    nothing: Excluded,
    everything: Excluded,
    /// By node: the rows of the node and of its negation. An atom's are its literals.
    known: Known,

    /// From the form of the state: literals of which one holds, by the literal whose exclusion says
    /// that their place is there. The last are for places that are always there.
    disjunctions: Vec<Vec<smallvec::SmallVec<[u32; 4]>>>,
    /// The literals that have some.
    triggers: Vec<u64>,
    scratch: Vec<u64>,
}

impl Facts {
    fn new(atoms: Vec<Term>, mut rows: Rows, known: Known) -> Facts {
        let scratch = vec![0; rows.width()];
        let (nothing, everything) = (rows.push(&scratch), rows.push(&vec![!0; rows.width()]));
        let mut facts = Facts {
            atoms,
            rows,
            nothing,
            everything,
            known,
            disjunctions: vec![Vec::new(); nothing + 1],
            triggers: scratch.clone(),
            scratch,
        };
        facts.settle();
        facts
    }

    /// Tells every row of the literals that cannot hold, and forgets what is known of gates.
    fn settle(&mut self) {
        self.rows.truncate(self.everything + 1);
        self.known.clear();
        self.known.insert(TRUE.node(), [self.nothing, self.everything]);
        for (index, atom) in self.atoms.iter().enumerate().filter(|pair| *pair.1 != FALSE) {
            let literals = [0, 1].map(|sign| 2 * index + (sign ^ usize::from(atom.is_negated())));
            for literal in literals {
                if rows::clash(&self.rows[literal], &self.rows[literal]) {
                    self.rows[literal].fill(!0);
                }
            }
            self.known.insert(atom.node(), literals);
        }
    }

    fn excluded_by(&self, term: Term) -> Excluded {
        match self.known.get(term).unwrap_or(self.nothing) {
            literal if literal < self.nothing && rows::has(&self.rows[literal], literal) => {
                self.everything
            }
            row => row,
        }
    }

    /// The literal that a term is, if it is one.
    fn literal(&self, term: Term) -> Option<usize> {
        let row = self.known.get(term)?;
        (row < self.nothing && self.atoms[row / 2].node() == term.node()).then_some(row)
    }

    fn term(&self, literal: usize) -> Term {
        self.atoms[literal / 2].negated_if(literal & 1 == 1)
    }

    /// The row of a conjunction, or else of a disjunction, of what has these rows.
    fn combined(&mut self, parts: impl IntoIterator<Item = Excluded>, is_and: bool) -> Excluded {
        let (neutral, final_) =
            if is_and { (self.nothing, self.everything) } else { (self.everything, self.nothing) };
        let mut parts: smallvec::SmallVec<[_; 8]> =
            parts.into_iter().filter(|&part| part != neutral).collect();
        parts.dedup();
        match parts[..] {
            [] => return neutral,
            [only] => return only,
            _ if parts.contains(&final_) => return final_,
            _ => {}
        }
        let Facts { rows, scratch, .. } = self;
        scratch.copy_from_slice(&rows[parts[0]]);
        let combine = if is_and { rows::unite } else { rows::intersect };
        parts[1..].iter().for_each(|&part| combine(scratch, &rows[part]));
        if if is_and { rows::clash(scratch, scratch) } else { scratch[..] == rows[final_] } {
            final_
        } else if let Some(&same) = parts.iter().take(3).find(|&&part| rows[part] == scratch[..]) {
            same
        } else if rows.bytes() < MAX_BYTES {
            rows.push(scratch)
        } else if is_and {
            parts[0]
        } else {
            final_
        }
    }

    fn of_gate(&mut self, gate: &Node, is_negated: bool) -> Excluded {
        match *gate {
            Node::And(ref terms) => {
                let parts = terms.iter().map(|term| self.excluded_by(term.negated_if(is_negated)));
                self.combined(parts.collect::<smallvec::SmallVec<[_; 8]>>(), !is_negated)
            }
            Node::Ite(test, yes, no) => {
                let arms = [(test, yes), (!test, no)].map(|(case, arm)| {
                    let parts = [case, arm.negated_if(is_negated)].map(|it| self.excluded_by(it));
                    self.combined(parts, true)
                });
                self.combined(arms, false)
            }
            _ => self.nothing,
        }
    }

    /// Clauses from which unit propagation finds all the facts again.
    fn clauses(&self) -> Option<Vec<[Term; 2]>> {
        let is_open = |&literal: &usize| {
            [literal, literal ^ 1].iter().all(|&one| !rows::has(&self.rows[one], one))
        };
        let used = (0..2 * self.atoms.len()).filter(|literal| self.atoms[literal / 2] != FALSE);
        let (open, fixed): (Vec<_>, Vec<_>) = used.partition(is_open);
        let fixed = fixed.into_iter().filter(|&literal| rows::has(&self.rows[literal], literal));
        let mut clauses: Vec<_> = fixed.map(|literal| [!self.term(literal), FALSE]).collect();

        let mut ranks = vec![(0, 0); self.nothing];
        let mut mask = self.scratch.clone();
        mask.fill(0);
        for &literal in &open {
            let size: u32 = self.rows[literal].iter().map(|word| word.count_ones()).sum();
            ranks[literal] = (size, literal);
            rows::put(&mut mask, literal, true);
        }
        let (mut left, mut others) = (mask.clone(), Vec::new());
        for &literal in &open {
            if clauses.len() > 2 * MAX_CLAUSES {
                return None;
            }
            left.copy_from_slice(&self.rows[literal]);
            rows::intersect(&mut left, &mask);
            rows::put(&mut left, literal ^ 1, false);
            others.clear();
            others.extend(rows::members(&left).map(|other| ranks[other ^ 1]));
            others.sort_unstable_by(|a, b| b.cmp(a));
            for &(size, implied) in &others {
                if !rows::has(&left, implied ^ 1) {
                    continue;
                }
                let [a, b] = [!self.term(literal), self.term(implied)];
                clauses.push([a.min(b), a.max(b)]);
                // What is of a lower rank has clauses that do not rest on these.
                if (size, implied) < ranks[literal] {
                    left.iter_mut().zip(&self.rows[implied]).for_each(|(word, it)| *word &= !it);
                }
            }
        }
        clauses.sort_unstable();
        clauses.dedup();
        Some(clauses)
    }
}

impl Circuit {
    /// A conjunction or a choice, unless the facts decide it.
    pub(super) fn gate(&mut self, gate: Node) -> Term {
        let known = self.facts.as_ref().and_then(|_| self.find(&gate));
        let Some(facts) = self.facts.as_mut().filter(|_| !self.is_merging) else {
            return Term::of_node(self.intern(gate));
        };
        if let Some(node) = known.filter(|&node| facts.known.get(Term::of_node(node)).is_some()) {
            return self.decided(Term::of_node(node));
        }
        let holds = facts.of_gate(&gate, false);
        if holds == facts.everything {
            return FALSE;
        }
        let fails = facts.of_gate(&gate, true);
        if fails == facts.everything {
            return TRUE;
        }
        let node = self.intern(gate);
        if let Some(facts) = &mut self.facts {
            facts.known.insert(node, [holds, fails]);
        }
        Term::of_node(node)
    }

    /// The constant that the facts show a term to be, or else the term.
    pub fn decided(&self, term: Term) -> Term {
        match &self.facts {
            Some(facts) if facts.excluded_by(term) == facts.everything => FALSE,
            Some(facts) if facts.excluded_by(!term) == facts.everything => TRUE,
            _ => term,
        }
    }

    /// Whether a node is from before the last state, so that its operands mean nothing to the facts.
    #[inline]
    pub(super) fn is_opaque(&self, node: usize) -> bool {
        node < self.horizon
    }

    /// Whether the facts show that a term cannot hold. This looks deeper than building it did.
    pub fn refutes(&self, term: Term) -> bool {
        self.facts
            .as_ref()
            .is_some_and(|facts| !scenario::Scenario::new(self, facts).assume(&[term]))
    }

    /// Takes in a term that the solver has been told to hold.
    pub fn learn(&mut self, term: Term) {
        let Some(facts) = self.facts.as_ref().filter(|_| term != TRUE) else { return };
        let mut scenario = scenario::Scenario::new(self, facts);
        // If it cannot hold there is no behaviour left, which the solver will see.
        let excluded = if scenario.assume(&[term]) { scenario.excluded } else { return };
        let Some(facts) = &mut self.facts else { return };
        (0..facts.nothing).for_each(|literal| rows::unite(&mut facts.rows[literal], &excluded));
        facts.settle();
    }

    /// Takes in terms of which the solver knows that at most one holds.
    pub fn learn_exclusive(&mut self, terms: &[Term]) {
        let Some(facts) = &mut self.facts else { return };
        let literals: Vec<_> = terms.iter().filter_map(|&term| facts.literal(term)).collect();
        for (&a, &b) in itertools::iproduct!(&literals, &literals).filter(|(a, b)| a != b) {
            rows::put(&mut facts.rows[a], b, true);
        }
    }

    /// Takes in terms of which the solver knows that one holds wherever `premise` does.
    pub fn learn_any(&mut self, premise: Term, terms: &[Term]) {
        let Some(facts) = &mut self.facts else { return };
        let trigger = if premise == TRUE { Some(facts.nothing) } else { facts.literal(!premise) };
        let literals = terms.iter().map(|&term| Some(facts.literal(term)? as u32));
        if let Some((trigger, literals)) = trigger.zip(literals.collect()) {
            facts.disjunctions[trigger].push(literals);
            if premise != TRUE {
                rows::put(&mut facts.triggers, trigger, true);
            }
        }
    }

    /// Whether both are literals, and the facts show that `b` holds wherever `a` does.
    #[inline]
    pub(super) fn entails(&self, a: Term, b: Term) -> bool {
        self.facts
            .as_ref()
            .filter(|_| !self.is_merging && self.is_opaque(b.node()) && self.is_opaque(a.node()))
            .is_some_and(|facts| {
                facts
                    .literal(!b)
                    .is_some_and(|other| rows::has(&facts.rows[facts.excluded_by(a)], other))
            })
    }

    pub fn has_facts(&self) -> bool {
        self.facts.is_some()
    }

    /// The facts as disjunctions; or none, if they are too many to be of help to a solver.
    pub fn facts(&self) -> Vec<[Term; 2]> {
        self.facts.as_ref().and_then(Facts::clauses).unwrap_or_default()
    }
}
