//! New variables and symbols, and names for sets.

use super::signature::Signature;
use super::term::{Sort, Symbol, Term, Var, apply, equal, for_all, has, implies};
use foldhash::HashMap;
use itertools::Itertools;

#[derive(Default)]
pub struct Theory {
    pub signature: Signature,
    /// The symbol of each named set, by the condition on its members.
    sets: HashMap<Term, Symbol>,
    functions: usize,
}

impl Theory {
    pub fn variable(&mut self, sort: Sort) -> Var {
        self.signature.variables += 1;
        Var(self.signature.variables, sort)
    }

    /// A new function of some variables, of which nothing is known.
    pub fn unknown(&mut self, params: &[Var], sort: Sort) -> Term {
        apply(self.function(sort), params.iter().map(|&param| param.into()))
    }

    fn function(&mut self, sort: Sort) -> Symbol {
        self.functions += 1;
        Symbol::Function(self.functions, sort)
    }

    pub fn is_string(&self, atom: Term) -> Term {
        atom.as_name().map_or_else(
            || apply(Symbol::IsString, [atom]),
            |name| self.signature.is_string(name).into(),
        )
    }

    /// The set of the atoms that satisfy a condition, as a function of its other variables.
    pub fn set(&mut self, member: Var, condition: &Term) -> Term {
        let params = condition.free().iter().copied().filter(|&var| var != member).collect_vec();
        // No other quantifier binds these, so equal conditions get one name.
        let place = |(index, var): (usize, &Var)| Var(usize::MAX - index, var.1);
        let places = [member].iter().chain(&params).enumerate().map(place).collect_vec();
        let renaming =
            [member].into_iter().chain(params.clone()).zip(places.iter().map(|&it| it.into()));
        let condition = condition.with(&renaming.collect_vec());
        let symbol = self.sets.get(&condition).copied().unwrap_or_else(|| {
            let symbol = self.function(Sort::Set);
            let set = apply(symbol, places[1..].iter().map(|&place| place.into()));
            let meaning = equal(has(set.clone(), places[0].into()), condition.clone());
            let definition = for_all(&places, implies(apply(Symbol::Occurs, [set]), meaning));
            self.signature.definitions.insert(symbol, definition);
            *self.sets.entry(condition).or_insert(symbol)
        });
        apply(symbol, params.into_iter().map(Term::from))
    }
}
