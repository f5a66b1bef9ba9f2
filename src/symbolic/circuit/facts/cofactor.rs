//! Takes a merged state apart again: what each of its atoms is, given the branch that is taken.

use crate::symbolic::circuit::{Circuit, FALSE, Node, TRUE, Term, Terms};

pub struct Cofactors {
    /// By atom, what it is in most branches.
    pub usual: Vec<Term>,
    /// By branch, the atoms that are something else there, ascending.
    pub changes: Vec<Vec<(usize, Term)>>,
}

/// The gates of a merge, which are the nodes from the first selector on.
struct Merge {
    first: usize,
    /// By node: its value under the selectors as they are set, and the gates that read it.
    values: Vec<Term>,
    readers: Vec<Vec<usize>>,
}

impl Merge {
    fn value(&self, term: Term) -> Term {
        let value = term.node().checked_sub(self.first).map(|index| self.values[index]);
        value.map_or(term, |value| value.negated_if(term.is_negated()))
    }

    fn update(&mut self, circuit: &mut Circuit, index: usize) {
        self.values[index] = match *circuit.node(self.first + index) {
            Node::And(ref terms) => {
                let values = terms.iter().map(|&term| self.value(term));
                let values: Terms = values.filter(|&value| value != TRUE).collect();
                circuit.all(values)
            }
            Node::Ite(test, yes, no) => {
                circuit.ite(self.value(test), self.value(yes), self.value(no))
            }
            _ => self.values[index],
        };
    }
}

impl Circuit {
    /// The merge has made the nodes from `first` on, and the selectors before all else.
    pub(super) fn cofactors(
        &mut self,
        first: usize,
        selectors: &[Term],
        atoms: &[Term],
    ) -> Cofactors {
        let count = self.len() - first;
        let values = (first..self.len()).map(Term::of_node).collect();
        let mut merge = Merge { first, values, readers: vec![Vec::new(); count] };
        let mut numbers = vec![None; count];
        for (number, atom) in atoms.iter().enumerate().filter(|pair| pair.1.node() >= first) {
            numbers[atom.node() - first] = Some(number);
        }
        // One of two selectors is the negation of the other, and a single one is true.
        let inputs =
            || selectors.iter().map(|it| it.node().checked_sub(first).filter(|_| !it.is_negated()));
        inputs().flatten().for_each(|input| merge.values[input] = FALSE);
        for index in 0..count {
            self.node(first + index).for_each_operand(|operand| {
                operand.checked_sub(first).into_iter().for_each(|it| merge.readers[it].push(index))
            });
            merge.update(self, index);
        }
        let base: Vec<_> = atoms.iter().map(|&atom| merge.value(atom)).collect();
        let (resting, mut is_due) = (merge.values.clone(), vec![false; count]);
        let mut differences = vec![Vec::new(); atoms.len()];
        for (branch, input) in inputs().enumerate().filter_map(|(at, input)| Some((at, input?))) {
            let (mut due, mut seen) = (std::collections::BinaryHeap::from([!input]), Vec::new());
            merge.values[input] = TRUE;
            while let Some(index) = due.pop().map(|key| !key) {
                seen.push(index);
                merge.update(self, index);
                if merge.values[index] != resting[index] {
                    if let Some(number) = numbers[index] {
                        differences[number].push((branch, merge.value(atoms[number])));
                    }
                    let readers = merge.readers[index].iter();
                    due.extend(
                        readers
                            .filter(|&&it| !std::mem::replace(&mut is_due[it], true))
                            .map(|it| !it),
                    );
                }
            }
            seen.into_iter()
                .for_each(|index| (merge.values[index], is_due[index]) = (resting[index], false));
        }

        let mut cofactors =
            Cofactors { usual: Vec::new(), changes: vec![Vec::new(); selectors.len()] };
        for (number, (mut usual, mut others)) in base.into_iter().zip(differences).enumerate() {
            if 2 * others.len() >= selectors.len() {
                let mut all = vec![usual; selectors.len()];
                others.iter().for_each(|&(branch, value)| all[branch] = value);
                let counts = itertools::Itertools::counts(all.iter().copied()).into_iter();
                let weight =
                    |&(value, count): &(Term, usize)| (self.literal_weight(value) * count, value);
                usual = counts.max_by_key(weight).map_or(usual, |commonest| commonest.0);
                others = all.into_iter().enumerate().filter(|other| other.1 != usual).collect();
            }
            others
                .into_iter()
                .for_each(|(branch, value)| cofactors.changes[branch].push((number, value)));
            cofactors.usual.push(usual);
        }
        cofactors
    }

    /// An atom that stays as it was keeps its facts, which is worth more than a constant is.
    fn literal_weight(&self, term: Term) -> usize {
        match self.facts.as_ref().and_then(|facts| facts.literal(term)) {
            Some(_) => 4,
            None => usize::from(term.node() == TRUE.node()),
        }
    }
}
