//! Going through a set, counting it, and choosing any of its members.

use super::term::{self, Sort, Term, Var, all, any, at_least_zero, card, exists, has};
use super::value::{Piece, Val, merge};
use super::{Translator, outside};
use crate::eval::{Error, ErrorKind, Result};
use itertools::Itertools;

/// That a set has at least so many members is said member by member, up to this number.
pub const MAX_SPELT_OUT: i64 = 5;
const MAX_PIECES: usize = 2_000;

fn unlisted() -> Error {
    outside(
        "going through functions, sequences, or sets of more than names",
        "only `\\E` in an action, or a type conjunct, can range over those",
    )
}

impl Translator<'_> {
    pub fn renamed(&mut self, piece: &Piece) -> Piece {
        let vars = piece.vars.iter().map(|var| self.theory.variable(var.1)).collect_vec();
        let renaming =
            piece.vars.iter().copied().zip(vars.iter().map(|&var| var.into())).collect_vec();
        Piece { vars, ..piece.instance(&renaming) }
    }

    /// Those of any value, with new variables. It is undefined where it is no set.
    pub fn pieces(&mut self, set: &Val) -> Result<Vec<Piece>> {
        self.spend()?;
        let mut pieces = Vec::new();
        match set {
            Val::Set(own) => pieces.extend(own.iter().map(|piece| self.renamed(piece))),
            Val::Leaf(Sort::Set, set) => {
                let atom = self.theory.variable(Sort::Atom);
                pieces.push(Piece::new(
                    vec![atom],
                    has(set.clone(), atom.into()),
                    Val::Leaf(Sort::Atom, atom.into()),
                ));
            }
            Val::Choice(cases) => {
                for (guard, case) in cases {
                    let own = self.under(&[], guard.clone(), |this| this.pieces(case))?;
                    pieces.extend(own.into_iter().map(|piece| piece.under(guard.clone())));
                }
            }
            Val::Subsets(base) => {
                self.members(base)?.ok_or_else(unlisted)?;
                let var = self.theory.variable(Sort::Set);
                let subset = Val::Leaf(Sort::Set, var.into());
                pieces.push(Piece::new(
                    vec![var],
                    self.quietly(|this| this.includes(&subset, base))?,
                    subset,
                ));
            }
            Val::Union(sets) => {
                for outer in self.pieces(sets)? {
                    let inner = self.under(&outer.vars, outer.guard.clone(), |this| {
                        this.pieces(&outer.element)
                    })?;
                    let both = |piece: Piece| Piece {
                        vars: [&outer.vars[..], &piece.vars].concat(),
                        ..piece.under(outer.guard.clone())
                    };
                    pieces.extend(inner.into_iter().map(both).map(|piece| self.renamed(&piece)));
                }
            }
            Val::Records(sets) => {
                let parts: Vec<_> = sets.iter().map(|set| self.compact(&set.1)).try_collect()?;
                for row in parts.into_iter().multi_cartesian_product().take(MAX_PIECES + 1) {
                    let fields = sets
                        .iter()
                        .zip(&row)
                        .map(|(set, part)| (set.0.clone(), part.element.clone()))
                        .collect();
                    let vars = row.iter().flat_map(|part| part.vars.clone()).collect();
                    pieces.push(self.renamed(&Piece::new(
                        vars,
                        all(row.into_iter().map(|part| part.guard)),
                        Val::Record(fields),
                    )));
                }
            }
            Val::Functions(_) | Val::Sequences(_) => return Err(unlisted()),
            Val::Leaf(..) | Val::Record(_) | Val::Function(_) | Val::Sequence(..) => {
                _ = self.never()
            }
        }
        if pieces.len() > MAX_PIECES {
            return Err(outside(
                "a set that is written with so many cases",
                "write it as a set of records, or with intervals",
            ));
        }
        pieces.retain(|piece| !piece.guard.is_false());
        Ok(pieces)
    }

    /// A value of the same form with a new variable at each leaf, if it has only leaves and records.
    fn pattern(&mut self, like: &Val, vars: &mut Vec<Var>) -> Option<Val> {
        match like {
            Val::Leaf(sort, _) => {
                vars.push(self.theory.variable(*sort));
                Some(Val::Leaf(*sort, (*vars.last()?).into()))
            }
            Val::Record(fields) => {
                let fields = fields
                    .iter()
                    .map(|(key, field)| Some((key.clone(), self.pattern(field, vars)?)));
                fields.collect::<Option<_>>().map(Val::Record)
            }
            _ => None,
        }
    }

    /// The pieces of a set, with one for all elements of each plain form.
    pub fn compact(&mut self, set: &Val) -> Result<Vec<Piece>> {
        fn are_alike(a: &Val, b: &Val) -> bool {
            match (a, b) {
                (Val::Leaf(a, _), Val::Leaf(b, _)) => a == b,
                (Val::Record(a), Val::Record(b)) => {
                    a.len() == b.len()
                        && a.iter().zip(b).all(|(a, b)| a.0 == b.0 && are_alike(&a.1, &b.1))
                }
                _ => false,
            }
        }
        let (mut rest, mut compact) = (self.pieces(set)?, Vec::new());
        while let Some(first) = rest.first().cloned() {
            let mut vars = Vec::new();
            let Some(pattern) = self.pattern(&first.element, &mut vars) else {
                compact.push(rest.remove(0));
                continue;
            };
            let alike =
                rest.extract_if(.., |piece| are_alike(&piece.element, &pattern)).collect_vec();
            match alike[..] {
                [ref only] if only.vars.is_empty() => compact.push(first),
                _ => compact.push(Piece::new(
                    vars,
                    self.quietly(|this| this.member(&pattern, &Val::Set(alike)))?,
                    pattern,
                )),
            }
        }
        Ok(compact)
    }

    /// A variable and the condition that it is a member, if all members are atoms.
    fn members(&mut self, set: &Val) -> Result<Option<(Var, Term)>> {
        let (pieces, atom) = (self.pieces(set)?, self.theory.variable(Sort::Atom));
        let condition = |piece: Piece| match piece.element {
            Val::Leaf(Sort::Atom, element) => {
                Some(exists(&piece.vars, all([term::equal(element, atom.into()), piece.guard])))
            }
            _ => None,
        };
        Ok(pieces
            .into_iter()
            .map(condition)
            .collect::<Option<Vec<_>>>()
            .map(|ways| (atom, any(ways))))
    }

    /// A set of atoms as a term.
    pub fn name(&mut self, set: &Val) -> Result<Option<Term>> {
        match set {
            Val::Leaf(Sort::Set, name) => Ok(Some(name.clone())),
            Val::Set(_) | Val::Union(_) | Val::Choice(_) => {
                Ok(self.members(set)?.map(|(atom, condition)| self.theory.set(atom, &condition)))
            }
            _ => Ok(None),
        }
    }

    pub fn cardinality(&mut self, set: &Val) -> Result<Term> {
        let name = self.name(set)?.ok_or_else(|| {
            outside("counting what is not a set of model values or strings", &format!(
                "count the senders in place of the messages, or compare with a constant below {MAX_SPELT_OUT}"
            ))
        })?;
        Ok(card(name))
    }

    /// Whether a set has so many elements besides some others.
    pub fn has_at_least(&mut self, count: i64, set: &Val, others: &[Val]) -> Result<Term> {
        if count <= 0 {
            return self.pieces(set).map(|_| true.into());
        }
        self.some_element(set, |this, element| {
            let differ: Vec<_> = others
                .iter()
                .map(|other| this.equal(element, other).map(|same| !same))
                .try_collect()?;
            let rest = this.has_at_least(
                count - 1,
                set,
                &[others, std::slice::from_ref(element)].concat(),
            )?;
            Ok(all(differ.into_iter().chain([rest])))
        })
    }

    /// A term that may be anything, for each value of some variables.
    fn unknown(&mut self, params: &[Var], sort: Sort) -> Term {
        match &mut self.witnesses {
            Some(witnesses) if params.is_empty() => {
                witnesses.push(self.theory.variable(sort));
                witnesses[witnesses.len() - 1].into()
            }
            _ => {
                self.has_other_witnesses |= self.witnesses.is_some();
                self.theory.unknown(params, sort)
            }
        }
    }

    fn arbitrary_sequence(&mut self, length: Term, items: &Val, params: &[Var]) -> Result<Val> {
        let index = self.theory.variable(Sort::Int);
        Ok(Val::Sequence(
            length,
            index,
            self.arbitrary(items, &[params, &[index]].concat())?.into(),
        ))
    }

    /// A value that can be any member of a set, for each value of `params`. It may be other things too.
    pub fn arbitrary(&mut self, set: &Val, params: &[Var]) -> Result<Val> {
        self.spend()?;
        let within = |vars: &[Var]| [params, vars].concat();
        Ok(match set {
            Val::Choice(_) => self.lift(set, |this, case| this.arbitrary(case, params))?,
            Val::Union(sets) => {
                let set = self.arbitrary(sets, params)?;
                self.arbitrary(&set, params)?
            }
            Val::Subsets(base) if self.witnesses.is_some() && self.members(base)?.is_some() => {
                Val::Leaf(Sort::Set, self.unknown(params, Sort::Set))
            }
            Val::Subsets(base) => {
                let pieces = match self.compact(base) {
                    // Members that no few variables describe, such as logs, are numbered.
                    Err(error) if error.kind() == ErrorKind::Unsupported => {
                        let number = self.theory.variable(Sort::Int);
                        vec![Piece::new(
                            vec![number],
                            true.into(),
                            self.arbitrary(base, &within(&[number]))?,
                        )]
                    }
                    pieces => pieces?,
                };
                let some = |piece: Piece| Piece {
                    guard: all([self.unknown(&within(&piece.vars), Sort::Bool), piece.guard]),
                    ..piece
                };
                Val::Set(pieces.into_iter().map(some).collect())
            }
            Val::Records(sets) => Val::Record(
                sets.iter()
                    .map(|(key, set)| self.arbitrary(set, params).map(|it| (key.clone(), it)))
                    .try_collect()?,
            ),
            Val::Functions(sets) if let Some(length) = sets[0].as_indices() => {
                self.arbitrary_sequence(length, &sets[1], params)?
            }
            Val::Functions(sets) => {
                let pieces = self.compact(&sets[0])?.into_iter();
                Val::Function(
                    pieces
                        .map(|piece| {
                            self.arbitrary(&sets[1], &within(&piece.vars))
                                .map(|value| Piece { value, ..piece })
                        })
                        .try_collect()?,
                )
            }
            Val::Sequences(items) => {
                let length = at_least_zero(self.unknown(params, Sort::Int));
                self.arbitrary_sequence(length, items, params)?
            }
            _ => {
                let (pieces, mut cases, mut is_open) =
                    (self.compact(set)?, Vec::new(), Term::from(true));
                for (index, piece) in pieces.iter().enumerate() {
                    let choice = piece
                        .vars
                        .iter()
                        .map(|&var| (var, self.unknown(params, var.1)))
                        .collect_vec();
                    let is_taken = if index + 1 == pieces.len() {
                        true.into()
                    } else {
                        self.unknown(params, Sort::Bool)
                    };
                    cases.push((
                        all([is_open.clone(), is_taken.clone()]),
                        piece.element.with(&choice),
                    ));
                    is_open = all([is_open, !is_taken]);
                }
                merge(cases)
            }
        })
    }
}
