//! Many assignments of a circuit's inputs, one to a bit, and the value of any gate in each.

use super::{Circuit, Node, Number, Term};
use crate::value::Value;
use foldhash::HashMap;
use std::rc::Rc;

/// The inputs that are true, and the numbers. All others are false or zero.
#[derive(Clone, Default)]
pub struct Setting {
    pub truths: Vec<u32>,
    pub numbers: Vec<(Number, i64)>,
}

/// A term's value in each row. The bits beyond the last row are arbitrary.
#[derive(Clone)]
pub struct Column {
    words: Rc<[u64]>,
    flip: u64,
}

impl Column {
    #[inline]
    pub fn word(&self, index: usize) -> u64 {
        self.words[index] ^ self.flip
    }
}

#[derive(Clone, Default)]
pub struct Table {
    rows: usize,
    /// By node. Each may end before the last row.
    inputs: Vec<Vec<u64>>,
    unknowns: HashMap<Number, Vec<i64>>,
    gates: HashMap<usize, Rc<[u64]>>,
    numbers: HashMap<Number, Rc<[i64]>>,
}

impl Table {
    pub fn push<'s>(&mut self, settings: impl IntoIterator<Item = &'s Setting>) {
        let row = self.rows;
        for Setting { truths, numbers } in settings {
            for node in truths.iter().map(|&node| node as usize) {
                if self.inputs.len() <= node {
                    self.inputs.resize(node + 1, Vec::new());
                }
                self.inputs[node].resize(row / 64 + 1, 0);
                self.inputs[node][row / 64] |= 1 << (row % 64);
            }
            for &(number, value) in numbers {
                let column = self.unknowns.entry(number).or_default();
                column.resize(row, 0);
                column.push(value);
            }
        }
        self.rows += 1;
        self.forget();
    }

    /// Frees what was worked out.
    pub fn forget(&mut self) {
        if !self.gates.is_empty() {
            self.gates.clear();
            self.numbers.clear();
        }
    }

    /// The words of the rows in which all the columns hold, but for the empty ones.
    pub fn matches(&self, columns: &[Column]) -> impl Iterator<Item = (usize, u64)> {
        let rows = self.rows;
        let word = move |index: usize| {
            let there = u64::MAX >> (64 * index + 64).saturating_sub(rows);
            (index, columns.iter().fold(there, |all, column| all & column.word(index)))
        };
        (0..rows.div_ceil(64)).map(word).filter(|word| word.1 != 0)
    }

    pub fn column(&mut self, circuit: &Circuit, term: Term) -> Column {
        let words = match self.gates.get(&term.node()) {
            Some(known) => known.clone(),
            None => {
                let words: Rc<[u64]> = self.gate(circuit, term.node()).into();
                self.gates.insert(term.node(), words.clone());
                words
            }
        };
        Column { words, flip: if term.is_negated() { !0 } else { 0 } }
    }

    fn gate(&mut self, circuit: &Circuit, index: usize) -> Vec<u64> {
        let count = self.rows.div_ceil(64);
        match *circuit.node(index) {
            Node::True => vec![!0; count],
            Node::And(ref terms) => {
                let mut all = vec![!0; count];
                for &term in terms {
                    let Column { words, flip } = self.column(circuit, term);
                    all.iter_mut().zip(words.iter()).for_each(|(all, word)| *all &= word ^ flip);
                }
                all
            }
            Node::Ite(test, yes, no) => {
                let [test, yes, no] = [test, yes, no].map(|term| self.column(circuit, term));
                (0..count)
                    .map(|at| test.word(at) & yes.word(at) | !test.word(at) & no.word(at))
                    .collect()
            }
            ref node @ (Node::AtMost(a, b) | Node::Equal(a, b)) => {
                let [a, b] = [a, b].map(|number| self.number(circuit, number));
                let is_order = matches!(node, Node::AtMost(..));
                let word = |(a, b): (&[i64], &[i64])| {
                    let bits = a.iter().zip(b).map(|(a, b)| a == b || is_order && a < b);
                    bits.rfold(0, |word, bit| word << 1 | u64::from(bit))
                };
                a.chunks(64).zip(b.chunks(64)).map(word).collect()
            }
            _ => {
                let mut words = self.inputs.get(index).cloned().unwrap_or_default();
                words.resize(count, 0);
                words
            }
        }
    }

    /// What does not fit a word is zero. A table only sifts guesses, so that does no harm.
    pub fn number(&mut self, circuit: &Circuit, number: Number) -> Rc<[i64]> {
        if let Some(known) = self.numbers.get(&number) {
            return known.clone();
        }
        let small =
            |value: Option<&Value>| if let Some(&Value::Int(small)) = value { small } else { 0 };
        let values: Rc<[i64]> = match *circuit.node(number.node()) {
            Node::Integer(ref value) => vec![small(Some(value)); self.rows].into(),
            Node::Arithmetic(op, a, b) => {
                let [a, b] = [a, b].map(|number| self.number(circuit, number));
                let apply = |(&a, &b)| small(op.apply(&Value::Int(a), &Value::Int(b)).as_ref());
                a.iter().zip(b.iter()).map(apply).collect()
            }
            Node::Pick(test, yes, no) => {
                let test = self.column(circuit, test);
                let arms = [no, yes].map(|number| self.number(circuit, number));
                (0..self.rows)
                    .map(|row| arms[(test.word(row / 64) >> (row % 64) & 1) as usize][row])
                    .collect()
            }
            _ => {
                let mut values = self.unknowns.get(&number).cloned().unwrap_or_default();
                values.resize(self.rows, 0);
                values.into()
            }
        };
        self.numbers.insert(number, values.clone());
        values
    }
}
