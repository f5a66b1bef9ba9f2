//! New variables and symbols, and names for sets.

use super::signature::Signature;
use super::term::{Sort, Term, Var, apply, equal, for_all, has};
use foldhash::HashMap;
use itertools::Itertools;

#[derive(Default)]
pub struct Theory {
    pub signature: Signature,
    /// The symbol of each named set, by the condition on its members.
    sets: HashMap<Term, String>,
    variables: usize,
}

impl Theory {
    pub fn variable(&mut self, sort: Sort) -> Var {
        self.variables += 1;
        Var(self.variables, sort)
    }

    /// A new function of some variables, of which nothing is known.
    pub fn unknown(&mut self, params: &[Var], sort: Sort) -> Term {
        let symbol = self.function(params, sort, |_| None);
        apply(&symbol, params.iter().map(|&param| param.into()))
    }

    fn function(
        &mut self,
        params: &[Var],
        sort: Sort,
        definition: impl FnOnce(&str) -> Option<Term>,
    ) -> String {
        let symbol = format!("f{}_", self.signature.symbols.len());
        let params = params.iter().map(|param| param.1).format(" ");
        let mut text = format!("(declare-fun {symbol} ({params}) {sort})\n");
        text.extend(definition(&symbol).map(|definition| format!("(assert {definition})\n")));
        self.signature.symbols.push((symbol.clone(), text));
        symbol
    }

    pub fn is_string(&self, atom: Term) -> Term {
        atom.as_name()
            .map_or_else(|| apply("string", [atom]), |name| self.signature.is_string(name).into())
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
        let symbol = self.sets.get(&condition).cloned().unwrap_or_else(|| {
            let symbol = self.function(&params, Sort::Set, |symbol| {
                let set = apply(symbol, places[1..].iter().map(|&place| place.into()));
                Some(for_all(&places, equal(has(set, places[0].into()), condition.clone())))
            });
            self.sets.entry(condition).or_insert(symbol).clone()
        });
        apply(&symbol, params.into_iter().map(Term::from))
    }
}
