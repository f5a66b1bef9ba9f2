//! Tells integers of different kinds apart, such as terms and indices, by where they meet. A variable
//! then stands only for terms of its own kind.

use crate::symbolic::first_order::term::{Kind, Sort, Symbol, Term, Var};
use foldhash::HashMap;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Place {
    /// All of a sort, but for the integers that meet no other.
    Sort(Sort),
    Var(Var),
    Result(Symbol),
    Argument(Symbol, usize),
}

/// A forest, whose roots stand for the kinds.
#[derive(Default)]
pub struct Kinds(HashMap<Place, Place>);

/// `None` for a number that is only written out.
fn place(term: &Term) -> Option<Place> {
    match term.kind() {
        _ if term.sort() != Sort::Int => Some(Place::Sort(term.sort())),
        Kind::Var(var) => Some(Place::Var(*var)),
        Kind::Apply(symbol, _) if !symbol.is_arithmetic() => Some(Place::Result(*symbol)),
        Kind::Ite([_, arms @ ..]) => arms.iter().find_map(place),
        kind => kind.operands().iter().find_map(place),
    }
}

impl Kinds {
    pub fn of<'t>(formulas: impl Iterator<Item = &'t Term>) -> Kinds {
        let mut kinds = Kinds::default();
        let mut visit = |term: &Term| {
            for (operand, wanted) in Kinds::operands(term).filter(|pair| pair.0.sort() == Sort::Int)
            {
                if let Some((a, b)) = place(operand).zip(wanted) {
                    kinds.unite(a, b);
                }
            }
            true
        };
        formulas.for_each(|formula| formula.walk(&mut visit));
        kinds
    }

    /// Each with the place that it is put in.
    pub fn operands(term: &Term) -> impl Iterator<Item = (&Term, Option<Place>)> {
        let operands = term.kind().operands();
        operands.iter().enumerate().map(move |(index, operand)| match term.kind() {
            _ if operand.sort() != Sort::Int => (operand, place(operand)),
            Kind::Apply(symbol @ Symbol::Function(..), _) => {
                (operand, Some(Place::Argument(*symbol, index)))
            }
            _ => (operand, operands.iter().filter(|it| it.sort() == Sort::Int).find_map(place)),
        })
    }

    fn unite(&mut self, a: Place, b: Place) {
        let (a, b) = (self.root(a), self.root(b));
        if a != b {
            self.0.insert(a, b);
        }
    }

    pub fn root(&self, mut place: Place) -> Place {
        while let Some(&parent) = self.0.get(&place) {
            place = parent;
        }
        place
    }

    pub fn of_variable(&self, var: Var) -> Place {
        if var.1 == Sort::Int { self.root(Place::Var(var)) } else { Place::Sort(var.1) }
    }

    pub fn liken(&mut self, new: Var, old: Var) {
        self.unite(Place::Var(new), Place::Var(old));
    }
}
