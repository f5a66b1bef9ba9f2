//! Equality, membership and application, and where they are undefined.

use super::term::{self, Kind, Sort, Term, all, any, exists, for_all, implies, is_index, solve};
use super::value::{NEVER, Piece, Val, integer, merge};
use super::{Translator, outside};
use crate::eval::{Error, Result};
use itertools::Itertools;

impl Translator<'_> {
    /// Whether some case of a value passes a test.
    pub fn some_case(
        &mut self,
        value: &Val,
        mut test: impl FnMut(&mut Self, &Val) -> Result<Term>,
    ) -> Result<Term> {
        let way = |(guard, case): (Term, Val)| {
            Ok(all([guard.clone(), self.under(&[], guard, |this| test(this, &case))?]))
        };
        Ok(any(value.cases().into_iter().map(way).collect::<Result<Vec<_>>>()?))
    }

    /// Applies an operation to each case of a value.
    pub fn lift(
        &mut self,
        value: &Val,
        mut op: impl FnMut(&mut Self, &Val) -> Result<Val>,
    ) -> Result<Val> {
        let result = |(guard, case): (Term, Val)| {
            Ok((guard.clone(), self.under(&[], guard, |this| op(this, &case))?))
        };
        Ok(merge(value.cases().into_iter().map(result).collect::<Result<Vec<_>>>()?))
    }

    pub fn never(&mut self) -> Val {
        self.undefined.push(true.into());
        NEVER
    }

    /// Undefined where the value is of another sort.
    pub fn leaf(&mut self, value: &Val, sort: Sort) -> Term {
        let (own, others): (Vec<_>, Vec<_>) = value
            .cases()
            .into_iter()
            .partition(|case| matches!(case.1, Val::Leaf(own, _) if own == sort));
        self.undefined.extend(others.into_iter().map(|case| case.0));
        match merge(own) {
            Val::Leaf(_, term) => term,
            _ if sort == Sort::Int => 0.into(),
            _ => false.into(),
        }
    }

    /// Whether some element passes a test. Each may be tried, in any order.
    pub fn some_element(
        &mut self,
        set: &Val,
        mut test: impl FnMut(&mut Self, &Val) -> Result<Term>,
    ) -> Result<Term> {
        let mut ways = Vec::new();
        for Piece { vars, guard, element, .. } in self.pieces(set)? {
            let passes = self.under(&vars, guard.clone(), |this| test(this, &element))?;
            ways.push(exists(&vars, all([passes, guard])));
        }
        Ok(any(ways))
    }

    pub fn each_element(
        &mut self,
        set: &Val,
        mut test: impl FnMut(&mut Self, &Val) -> Result<Term>,
    ) -> Result<Term> {
        Ok(!self.some_element(set, |this, element| Ok(!test(this, element)?))?)
    }

    pub fn includes(&mut self, small: &Val, large: &Val) -> Result<Term> {
        self.undefined
            .extend(large.cases().into_iter().filter(|case| !case.1.is_set()).map(|case| case.0));
        self.each_element(small, |this, element| this.member(element, large))
    }

    pub fn equal(&mut self, a: &Val, b: &Val) -> Result<Term> {
        self.compare(a, b, false)
    }

    /// A set that is a variable, or with `is_pattern` any term in `a`, is equated with a name for the
    /// other, which lets it be solved for.
    fn compare(&mut self, a: &Val, b: &Val, is_pattern: bool) -> Result<Term> {
        self.spend()?;
        match (a, b) {
            (Val::Choice(_), _) => self.some_case(a, |this, a| this.compare(a, b, is_pattern)),
            (_, Val::Choice(_)) => self.some_case(b, |this, b| this.compare(a, b, is_pattern)),
            (Val::Leaf(Sort::Set, set), _)
                if is_pattern
                    && b.is_set()
                    && let Some(name) = self.name(b)? =>
            {
                Ok(term::equal(set.clone(), name))
            }
            (Val::Leaf(Sort::Set, set), other) | (other, Val::Leaf(Sort::Set, set))
                if matches!(set.kind(), Kind::Var(_))
                    && other.is_set()
                    && let Some(name) = self.name(other)? =>
            {
                Ok(term::equal(set.clone(), name))
            }
            _ if a.is_set() && b.is_set() => Ok(all([self.includes(a, b)?, self.includes(b, a)?])),
            (Val::Leaf(sort, a), Val::Leaf(same, b)) if sort == same => {
                Ok(term::equal(a.clone(), b.clone()))
            }
            (Val::Record(a), Val::Record(b)) => {
                if !a.iter().map(|field| &field.0).eq(b.iter().map(|field| &field.0)) {
                    // Keys of different types cannot be compared.
                    let kinds = a.iter().chain(b).map(|field| std::mem::discriminant(&field.0));
                    self.undefined
                        .push((a.len() == b.len() && !kinds.into_iter().all_equal()).into());
                    return Ok(false.into());
                }
                let mut same = Vec::new();
                for (a, b) in a.iter().zip(b) {
                    same.push(self.under(&[], all(same.clone()), |this| {
                        this.compare(&a.1, &b.1, is_pattern)
                    })?);
                }
                Ok(all(same))
            }
            _ if let Some((length, other)) = a.length().zip(b.length()) => {
                let (index, are_alike) =
                    (self.theory.variable(Sort::Int), term::equal(length.clone(), other));
                let (at, is_there) = (Term::from(index), is_index(&index.into(), &length));
                let guard = all([are_alike.clone(), is_there.clone()]);
                let same =
                    self.under(&[index], guard, |this| this.equal(&a.item(&at), &b.item(&at)))?;
                Ok(all([are_alike, for_all(&[index], implies(is_there, same))]))
            }
            _ if a.is_function() && b.is_function() => {
                let (keys, others) = (self.domain(a)?, self.domain(b)?);
                let are_alike = self.equal(&keys, &others)?;
                let same = |this: &mut Self, key: &Val| {
                    let (a, b) = (this.lookup(a, key)?.1, this.lookup(b, key)?.1);
                    this.equal(&a, &b)
                };
                Ok(all([
                    are_alike.clone(),
                    self.under(&[], are_alike, |this| this.each_element(&keys, same))?,
                ]))
            }
            // A model value differs from all else. A string cannot be compared with it.
            (Val::Leaf(Sort::Atom, atom), _) | (_, Val::Leaf(Sort::Atom, atom)) => {
                self.undefined.push(self.theory.is_string(atom.clone()));
                Ok(false.into())
            }
            _ => {
                self.never();
                Ok(false.into())
            }
        }
    }

    pub fn member(&mut self, value: &Val, set: &Val) -> Result<Term> {
        self.spend()?;
        match (value, set) {
            (Val::Choice(_), _) => self.some_case(value, |this, case| this.member(case, set)),
            (_, Val::Choice(_)) => self.some_case(set, |this, case| this.member(value, case)),
            (_, Val::Set(_) | Val::Leaf(Sort::Set, _)) => {
                self.some_element(set, |this, element| this.compare(element, value, true))
            }
            (_, Val::Union(sets)) => self.some_element(sets, |this, set| this.member(value, set)),
            (_, Val::Subsets(base)) if value.is_set() => self.includes(value, base),
            (Val::Record(fields), Val::Records(sets)) => {
                let mut fits =
                    vec![Term::from(fields.iter().map(|it| &it.0).eq(sets.iter().map(|it| &it.0)))];
                for (field, set) in fields.iter().zip(sets) {
                    fits.push(
                        self.under(&[], all(fits.clone()), |this| this.member(&field.1, &set.1))?,
                    );
                }
                Ok(all(fits))
            }
            (_, Val::Records(_)) if value.is_function() => {
                self.some_element(set, |this, element| this.equal(element, value))
            }
            (_, Val::Functions(sets)) if value.is_function() => {
                let keys = self.domain(value)?;
                let are_alike = self.equal(&keys, &sets[0])?;
                Ok(all([
                    are_alike.clone(),
                    self.under(&[], are_alike, |this| this.maps_into(value, &sets[1]))?,
                ]))
            }
            (_, Val::Sequences(items)) if value.length().is_some() => self.maps_into(value, items),
            (_, Val::Sequences(_)) if value.is_function() => Err(not_a_sequence()),
            (Val::Leaf(Sort::Atom, atom), _) if set.is_set() => {
                self.undefined.push(self.theory.is_string(atom.clone()));
                Ok(false.into())
            }
            _ => {
                self.never();
                Ok(false.into())
            }
        }
    }

    fn maps_into(&mut self, function: &Val, range: &Val) -> Result<Term> {
        let keys = self.domain(function)?;
        self.each_element(&keys, |this, key| {
            let value = this.lookup(function, key)?.1;
            this.member(&value, range)
        })
    }

    /// Those of a function that is no choice, with new variables.
    pub fn entries(&mut self, function: &Val) -> Result<Vec<Piece>> {
        match function {
            Val::Function(pieces) => Ok(pieces.iter().map(|piece| self.renamed(piece)).collect()),
            Val::Record(fields) => fields
                .iter()
                .map(|(key, it)| {
                    Ok(Piece { value: it.clone(), ..Piece::only(self.constant(key)?) })
                })
                .collect(),
            Val::Sequence(length, ..) => {
                let index = self.theory.variable(Sort::Int);
                let keys =
                    Piece::new(vec![index], is_index(&index.into(), length), integer(index.into()));
                Ok(vec![Piece { value: function.item(&index.into()), ..keys }])
            }
            _ => {
                self.never();
                Ok(Vec::new())
            }
        }
    }

    pub fn domain(&mut self, function: &Val) -> Result<Val> {
        self.lift(function, |this, function| {
            Ok(Val::Set(
                this.entries(function)?
                    .into_iter()
                    .map(|entry| Piece { value: NEVER, ..entry })
                    .collect(),
            ))
        })
    }

    /// Whether a function has a key, and what it gives there.
    pub fn lookup(&mut self, function: &Val, key: &Val) -> Result<(Term, Val)> {
        let (mut found, mut cases) = (Vec::new(), Vec::new());
        for ((outer, function), (inner, key)) in
            function.cases().into_iter().cartesian_product(key.cases())
        {
            let reached = all([outer, inner]);
            for mut entry in self.under(&[], reached.clone(), |this| this.entries(&function))? {
                let guard = all([reached.clone(), entry.guard.clone()]);
                let is_key = self.under(&entry.vars, guard.clone(), |this| {
                    this.compare(&entry.element, &key, true)
                })?;
                let (solution, is_there) = solve(&mut entry.vars, all([is_key, guard]));
                if is_there.is_false() {
                    continue;
                } else if !entry.vars.is_empty() {
                    return Err(outside(
                        "a function whose keys are computed",
                        "let its domain be a set such as `S` or `S \\X T`, or a subset of one",
                    ));
                }
                cases.push((
                    all([!any(found.clone()), is_there.clone()]),
                    entry.value.with(&solution),
                ));
                found.push(is_there);
            }
        }
        Ok((any(found), merge(cases)))
    }
}

pub fn not_a_sequence() -> Error {
    outside(
        "a function that is used as a sequence",
        "give its variable a type with `Seq`, and build it with `Append` and `SubSeq`",
    )
}
