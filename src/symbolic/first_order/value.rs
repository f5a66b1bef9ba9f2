//! A TLA+ value whose form is known and whose leaves are terms.

use super::term::{Sort, Substitution, Term, Var, all, any, at_least_zero, equal, is_index, ite};
use crate::value::Value;
use itertools::Itertools;
use std::rc::Rc;

/// The elements that some values of its variables give where a guard holds. A function has a
/// `value` for each, and the first piece with a key decides.
#[derive(Clone)]
pub struct Piece {
    pub vars: Vec<Var>,
    pub guard: Term,
    pub element: Val,
    pub value: Val,
}

#[derive(Clone)]
pub enum Val {
    /// One of the sort `Set` is a set of atoms.
    Leaf(Sort, Term),
    /// A tuple too. The keys ascend.
    Record(Vec<(Value, Val)>),
    Function(Vec<Piece>),
    /// Its length, and the item at a variable index.
    Sequence(Term, Var, Rc<Val>),
    Set(Vec<Piece>),
    /// These five are sets that can be tested and chosen from, and not always gone through.
    Subsets(Rc<Val>),
    Functions(Rc<[Val; 2]>),
    Records(Vec<(Value, Val)>),
    Sequences(Rc<Val>),
    Union(Rc<Val>),
    /// Of different forms, and none a choice. One guard holds wherever it matters.
    Choice(Vec<(Term, Val)>),
}

/// What an expression gives where it is undefined.
pub const NEVER: Val = Val::Choice(Vec::new());

pub fn boolean(term: Term) -> Val {
    Val::Leaf(Sort::Bool, term)
}

pub fn integer(term: Term) -> Val {
    Val::Leaf(Sort::Int, term)
}

pub fn tuple(items: impl IntoIterator<Item = Val>) -> Vec<(Value, Val)> {
    (1..).map(Value::Int).zip(items).collect()
}

pub fn is_tuple(fields: &[(Value, Val)]) -> bool {
    fields.iter().zip(1..).all(|(field, index)| field.0 == Value::Int(index))
}

impl Piece {
    pub fn new(vars: Vec<Var>, guard: Term, element: Val) -> Piece {
        Piece { vars, guard, element, value: NEVER }
    }

    pub fn only(element: Val) -> Piece {
        Piece::new(Vec::new(), true.into(), element)
    }

    pub fn under(self, guard: Term) -> Piece {
        Piece { guard: all([guard, self.guard]), ..self }
    }

    /// With a substitution for its own variables too.
    pub fn instance(&self, substitution: &Substitution) -> Piece {
        let [element, value] = [&self.element, &self.value].map(|part| part.with(substitution));
        Piece { vars: self.vars.clone(), guard: self.guard.with(substitution), element, value }
    }
}

/// What goes below a binder of these variables.
fn below(vars: &[Var], substitution: &Substitution) -> Vec<(Var, Term)> {
    let outer = substitution.iter().filter(|pair| !vars.contains(&pair.0)).cloned().collect_vec();
    let captures = |pair: &(Var, Term)| vars.iter().any(|var| pair.1.free().contains(var));
    assert!(!outer.iter().any(captures), "a piece is renamed before its variables are used");
    outer
}

impl Val {
    pub fn with(&self, substitution: &Substitution) -> Val {
        let fields = |fields: &[(Value, Val)]| {
            fields.iter().map(|(key, it)| (key.clone(), it.with(substitution))).collect()
        };
        let pieces = |pieces: &[Piece]| {
            pieces.iter().map(|piece| piece.instance(&below(&piece.vars, substitution))).collect()
        };
        match self {
            Val::Leaf(sort, term) => Val::Leaf(*sort, term.with(substitution)),
            Val::Record(own) => Val::Record(fields(own)),
            Val::Records(own) => Val::Records(fields(own)),
            Val::Function(own) => Val::Function(pieces(own)),
            Val::Set(own) => Val::Set(pieces(own)),
            Val::Sequence(length, index, item) => Val::Sequence(
                length.with(substitution),
                *index,
                item.with(&below(&[*index], substitution)).into(),
            ),
            Val::Subsets(base) => Val::Subsets(base.with(substitution).into()),
            Val::Sequences(base) => Val::Sequences(base.with(substitution).into()),
            Val::Union(sets) => Val::Union(sets.with(substitution).into()),
            Val::Functions(sets) => {
                Val::Functions(sets.each_ref().map(|set| set.with(substitution)).into())
            }
            Val::Choice(cases) => {
                let cases = cases
                    .iter()
                    .map(|(guard, case)| (guard.with(substitution), case.with(substitution)));
                Val::Choice(cases.filter(|case| !case.0.is_false()).collect())
            }
        }
    }

    pub fn cases(&self) -> Vec<(Term, Val)> {
        if let Val::Choice(cases) = self {
            cases.clone()
        } else {
            vec![(true.into(), self.clone())]
        }
    }

    pub fn is_function(&self) -> bool {
        matches!(self, Val::Record(_) | Val::Function(_) | Val::Sequence(..))
    }

    pub fn is_set(&self) -> bool {
        !self.is_function()
            && !matches!(self, Val::Leaf(Sort::Bool | Sort::Int | Sort::Atom, _) | Val::Choice(_))
    }

    /// The item of a sequence or a tuple at an index that it has.
    pub fn item(&self, at: &Term) -> Val {
        match self {
            Val::Sequence(_, index, item) => item.with(&[(*index, at.clone())]),
            Val::Record(items) => merge(
                (1..)
                    .zip(items)
                    .map(|(index, item)| (equal(at.clone(), index.into()), item.1.clone())),
            ),
            _ => NEVER,
        }
    }

    /// That of a sequence or a tuple.
    pub fn length(&self) -> Option<Term> {
        match self {
            Val::Sequence(length, ..) => Some(length.clone()),
            Val::Record(items) if is_tuple(items) => Some((items.len() as i64).into()),
            _ => None,
        }
    }

    /// For a set that is written as `1..n`, how many members it has.
    pub fn as_indices(&self) -> Option<Term> {
        let Val::Set(pieces) = self else { return None };
        let [Piece { vars, guard, element: Val::Leaf(_, element), .. }] = &pieces[..] else {
            return None;
        };
        let last =
            guard.upper_bound().filter(|last| vars.iter().all(|var| !last.free().contains(var)))?;
        let is_interval = matches!(vars[..], [var] if *element == var.into())
            && *guard == is_index(element, last);
        is_interval.then(|| at_least_zero(last.clone()))
    }

    /// This where a test holds and else the other, if they have one form.
    fn joined(&self, test: &Term, other: &Val) -> Option<Val> {
        let either =
            |a: &Val, b: &Val| merge([(test.clone(), a.clone()), (!test.clone(), b.clone())]);
        let both = |a: &[Piece], b: &[Piece]| {
            let b = b.iter().map(|piece| piece.clone().under(!test.clone()));
            a.iter().map(|piece| piece.clone().under(test.clone())).chain(b).collect()
        };
        Some(match (self, other) {
            (Val::Leaf(sort, a), Val::Leaf(same, b)) if sort == same => {
                Val::Leaf(*sort, ite(test.clone(), a.clone(), b.clone()))
            }
            (Val::Record(a), Val::Record(b))
                if a.iter().map(|it| &it.0).eq(b.iter().map(|it| &it.0)) =>
            {
                Val::Record(
                    a.iter().zip(b).map(|(a, b)| (a.0.clone(), either(&a.1, &b.1))).collect(),
                )
            }
            (Val::Set(a), Val::Set(b)) => Val::Set(both(a, b)),
            (Val::Function(a), Val::Function(b)) => Val::Function(both(a, b)),
            _ => return None,
        })
    }
}

/// The value in the case whose guard holds. At most one does.
pub fn merge(cases: impl IntoIterator<Item = (Term, Val)>) -> Val {
    let mut forms: Vec<(Term, Val)> = Vec::new();
    for (outer, whole) in cases {
        for (inner, case) in whole.cases() {
            let guard = all([outer.clone(), inner]);
            let joined = forms
                .iter()
                .enumerate()
                .find_map(|(at, form)| Some((at, case.joined(&guard, &form.1)?)));
            match joined {
                _ if guard.is_false() => {}
                Some((at, joined)) => forms[at] = (any([forms[at].0.clone(), guard]), joined),
                None => forms.push((guard, case)),
            }
        }
    }
    if forms.len() == 1 { forms.remove(0).1 } else { Val::Choice(forms) }
}
