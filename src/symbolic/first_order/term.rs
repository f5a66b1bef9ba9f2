//! Terms of first-order logic with integers, simplified as they are built, and their SMT-LIB text.

use itertools::Itertools;
use std::fmt::{self, Display};
use std::rc::Rc;

/// An atom is a model value or a string. A set is any set of atoms.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Sort {
    Bool,
    Int,
    Atom,
    Set,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(pub usize, pub Sort);

#[derive(PartialEq, Eq, Hash)]
enum Kind {
    Bool(bool),
    Int(i64),
    Var(Var),
    /// An atom that the spec names. No two are equal.
    Name(usize),
    Apply(Rc<str>, Vec<Term>),
    Not(Term),
    And(Vec<Term>),
    Equal(Term, Term),
    Ite([Term; 3]),
    Exists(Vec<Var>, Term),
}

#[derive(PartialEq, Eq, Hash)]
struct Node {
    /// As a tree.
    size: usize,
    /// Ascending.
    free: Vec<Var>,
    kind: Kind,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Term(Rc<Node>);

/// All at once. No variable that is free in an image may be bound where it is put.
pub type Substitution = [(Var, Term)];

impl From<Kind> for Term {
    fn from(kind: Kind) -> Term {
        let operands: Vec<&Term> = match &kind {
            Kind::Bool(_) | Kind::Int(_) | Kind::Var(_) | Kind::Name(_) => Vec::new(),
            Kind::Apply(_, terms) | Kind::And(terms) => terms.iter().collect(),
            Kind::Not(term) | Kind::Exists(_, term) => vec![term],
            Kind::Equal(a, b) => vec![a, b],
            Kind::Ite(terms) => terms.iter().collect(),
        };
        let mut free =
            operands.iter().flat_map(|term| term.free()).copied().sorted().dedup().collect_vec();
        match &kind {
            Kind::Var(own) => free.push(*own),
            Kind::Exists(bound, _) => free.retain(|var| !bound.contains(var)),
            _ => {}
        }
        let size = operands.iter().map(|term| term.size()).fold(1, usize::saturating_add);
        Term(Node { size, free, kind }.into())
    }
}

impl From<bool> for Term {
    fn from(truth: bool) -> Term {
        Kind::Bool(truth).into()
    }
}

impl From<i64> for Term {
    fn from(number: i64) -> Term {
        Kind::Int(number).into()
    }
}

impl From<Var> for Term {
    fn from(var: Var) -> Term {
        Kind::Var(var).into()
    }
}

impl std::ops::Not for Term {
    type Output = Term;

    fn not(self) -> Term {
        match &self.0.kind {
            Kind::Bool(truth) => (!truth).into(),
            Kind::Not(inner) => inner.clone(),
            _ => Kind::Not(self).into(),
        }
    }
}

pub fn all(terms: impl IntoIterator<Item = Term>) -> Term {
    let terms = terms.into_iter().flat_map(|term| term.conjuncts()).collect_vec();
    match terms.len() {
        _ if terms.iter().any(Term::is_false) => false.into(),
        0 => true.into(),
        1 => terms[0].clone(),
        _ => Kind::And(terms).into(),
    }
}

pub fn any(terms: impl IntoIterator<Item = Term>) -> Term {
    !all(terms.into_iter().map(|term| !term))
}

pub fn implies(premise: Term, conclusion: Term) -> Term {
    any([!premise, conclusion])
}

pub fn equal(a: Term, b: Term) -> Term {
    match (&a.0.kind, &b.0.kind) {
        _ if a == b => true.into(),
        (Kind::Int(_), Kind::Int(_)) | (Kind::Name(_), Kind::Name(_)) => false.into(),
        (Kind::Bool(truth), _) => {
            if *truth {
                b
            } else {
                !b
            }
        }
        (_, Kind::Bool(truth)) => {
            if *truth {
                a
            } else {
                !a
            }
        }
        _ => Kind::Equal(a, b).into(),
    }
}

pub fn at_most(a: Term, b: Term) -> Term {
    a.as_int().zip(b.as_int()).map_or_else(|| apply("<=", [a, b]), |(a, b)| (a <= b).into())
}

pub fn ite(test: Term, yes: Term, no: Term) -> Term {
    match test.0.kind {
        Kind::Bool(truth) => {
            if truth {
                yes
            } else {
                no
            }
        }
        _ if yes == no => yes,
        _ => Kind::Ite([test, yes, no]).into(),
    }
}

pub fn apply(symbol: &str, args: impl IntoIterator<Item = Term>) -> Term {
    Kind::Apply(symbol.into(), args.into_iter().collect()).into()
}

pub fn has(set: Term, atom: Term) -> Term {
    apply("has", [set, atom])
}

/// The set of a sort's members.
pub fn sort(index: usize) -> Term {
    apply(&format!("sort{index}"), [])
}

pub fn name(index: usize) -> Term {
    Kind::Name(index).into()
}

/// Takes out the variables that a conjunct fixes. Returns what they are, and what is left.
pub fn solve(vars: &mut Vec<Var>, mut body: Term) -> (Vec<(Var, Term)>, Term) {
    let mut solution: Vec<(Var, Term)> = Vec::new();
    loop {
        let own = |term: &Term| {
            if let Kind::Var(var) = term.0.kind {
                Some(var).filter(|it| vars.contains(it))
            } else {
                None
            }
        };
        let fixes = |a: &Term, b: &Term| {
            own(a).filter(|var| !b.free().contains(var)).map(|var| (var, b.clone()))
        };
        let found = body.conjuncts().into_iter().find_map(|conjunct| match &conjunct.0.kind {
            Kind::Equal(a, b) => fixes(a, b).or_else(|| fixes(b, a)),
            Kind::Not(inner) => fixes(inner, &false.into()),
            _ => fixes(&conjunct, &true.into()),
        });
        let Some(found) = found else { return (solution, body) };
        vars.retain(|var| *var != found.0);
        let step = std::slice::from_ref(&found);
        body = body.with(step);
        solution.iter_mut().for_each(|known| known.1 = known.1.with(step));
        solution.push(found);
    }
}

/// Every sort has a member, so a variable that does not occur can go.
pub fn exists(vars: &[Var], body: Term) -> Term {
    let mut vars = vars.to_vec();
    let (_, body) = solve(&mut vars, body);
    vars.retain(|var| body.free().contains(var));
    if vars.is_empty() { body } else { Kind::Exists(vars, body).into() }
}

pub fn for_all(vars: &[Var], body: Term) -> Term {
    !exists(vars, !body)
}

impl Term {
    pub fn free(&self) -> &[Var] {
        &self.0.free
    }

    pub fn size(&self) -> usize {
        self.0.size
    }

    pub fn is_false(&self) -> bool {
        self.0.kind == Kind::Bool(false)
    }

    pub fn as_int(&self) -> Option<i64> {
        if let Kind::Int(number) = self.0.kind { Some(number) } else { None }
    }

    pub fn as_name(&self) -> Option<usize> {
        if let Kind::Name(index) = self.0.kind { Some(index) } else { None }
    }

    fn conjuncts(&self) -> Vec<Term> {
        match &self.0.kind {
            Kind::Bool(true) => Vec::new(),
            Kind::And(terms) => terms.clone(),
            _ => vec![self.clone()],
        }
    }

    pub fn with(&self, substitution: &Substitution) -> Term {
        let own =
            substitution.iter().filter(|pair| self.free().contains(&pair.0)).cloned().collect_vec();
        let each = |terms: &[Term]| terms.iter().map(|term| term.with(&own)).collect_vec();
        match &self.0.kind {
            _ if own.is_empty() => self.clone(),
            Kind::Bool(_) | Kind::Int(_) | Kind::Name(_) | Kind::Var(_) => own[0].1.clone(),
            Kind::Apply(symbol, args) => apply(symbol, each(args)),
            Kind::Not(inner) => !inner.with(&own),
            Kind::And(terms) => all(each(terms)),
            Kind::Equal(a, b) => equal(a.with(&own), b.with(&own)),
            Kind::Ite([test, yes, no]) => ite(test.with(&own), yes.with(&own), no.with(&own)),
            Kind::Exists(vars, body) => {
                let captures =
                    |pair: &(Var, Term)| vars.iter().any(|var| pair.1.free().contains(var));
                assert!(!own.iter().any(captures), "each quantifier binds variables of its own");
                exists(vars, body.with(&own))
            }
        }
    }
}

impl Display for Sort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["Bool", "Int", "Atom", "Atoms"][*self as usize])
    }
}

impl Display for Var {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "x{}", self.0)
    }
}

impl Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0.kind {
            Kind::Bool(truth) => truth.fmt(f),
            Kind::Int(number @ 0..) => number.fmt(f),
            Kind::Int(number) => write!(f, "(- {})", number.unsigned_abs()),
            Kind::Var(var) => var.fmt(f),
            Kind::Name(index) => write!(f, "name{index}"),
            Kind::Apply(symbol, args) if args.is_empty() => symbol.fmt(f),
            Kind::Apply(symbol, args) => write!(f, "({symbol} {})", args.iter().format(" ")),
            Kind::Not(inner) => write!(f, "(not {inner})"),
            Kind::And(terms) => write!(f, "(and {})", terms.iter().format(" ")),
            Kind::Equal(a, b) => write!(f, "(= {a} {b})"),
            Kind::Ite(terms) => write!(f, "(ite {})", terms.iter().format(" ")),
            Kind::Exists(vars, body) => {
                let vars = vars.iter().map(|var| format!("({var} {})", var.1));
                write!(f, "(exists ({}) {body})", vars.format(" "))
            }
        }
    }
}
