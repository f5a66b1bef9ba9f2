//! Terms of first-order logic with integers, simplified as they are built, and their SMT-LIB text.

use itertools::Itertools;
use std::fmt::{self, Display};
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Add,
    Subtract,
    Multiply,
    /// These two are only for a positive divisor.
    Divide,
    Modulo,
    AtMost,
    Has,
    Card,
    IsString,
    /// The set of a sort's members.
    Members(usize),
    /// An atom that the spec names. No two are equal.
    Name(usize),
    /// With the sort of its results.
    Function(usize, Sort),
    /// Always true. An axiom with this premise is wanted only for an operand that has come up, or
    /// for two different ones in one of their orders.
    Occurs,
}

#[derive(PartialEq, Eq, Hash)]
pub enum Kind {
    Bool(bool),
    Int(i64),
    Var(Var),
    Apply(Symbol, Vec<Term>),
    Not(Term),
    And(Vec<Term>),
    Equal([Term; 2]),
    Ite([Term; 3]),
    Exists(Vec<Var>, Term),
}

#[derive(PartialEq, Eq)]
struct Node {
    digest: u64,
    /// As a tree.
    size: usize,
    /// Ascending.
    free: Vec<Var>,
    has_quantifier: bool,
    kind: Kind,
}

/// Where one is asserted, its free variables are constants.
#[derive(Clone, PartialEq, Eq)]
pub struct Term(Arc<Node>);

impl Hash for Term {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.digest.hash(state)
    }
}

impl Symbol {
    pub fn sort(self) -> Sort {
        match self {
            Symbol::Add
            | Symbol::Subtract
            | Symbol::Multiply
            | Symbol::Divide
            | Symbol::Modulo
            | Symbol::Card => Sort::Int,
            Symbol::AtMost | Symbol::Has | Symbol::IsString | Symbol::Occurs => Sort::Bool,
            Symbol::Members(_) => Sort::Set,
            Symbol::Name(_) => Sort::Atom,
            Symbol::Function(_, sort) => sort,
        }
    }

    pub fn is_arithmetic(self) -> bool {
        matches!(
            self,
            Symbol::Add
                | Symbol::Subtract
                | Symbol::Multiply
                | Symbol::Divide
                | Symbol::Modulo
                | Symbol::AtMost
        )
    }

    /// The value of one that is arithmetic, with 1 for true.
    pub fn compute(self, a: i64, b: i64) -> Option<i64> {
        match self {
            Symbol::Add => a.checked_add(b),
            Symbol::Subtract => a.checked_sub(b),
            Symbol::Multiply => a.checked_mul(b),
            Symbol::Divide => a.checked_div_euclid(b),
            Symbol::Modulo => a.checked_rem_euclid(b),
            Symbol::AtMost => Some((a <= b).into()),
            _ => None,
        }
    }
}

impl Kind {
    pub fn operands(&self) -> &[Term] {
        match self {
            Kind::Bool(_) | Kind::Int(_) | Kind::Var(_) => &[],
            Kind::Apply(_, terms) | Kind::And(terms) => terms,
            Kind::Not(term) | Kind::Exists(_, term) => std::slice::from_ref(term),
            Kind::Equal(terms) => terms,
            Kind::Ite(terms) => terms,
        }
    }
}

/// All at once. No variable that is free in an image may be bound where it is put.
pub type Substitution = [(Var, Term)];

impl From<Kind> for Term {
    fn from(kind: Kind) -> Term {
        let operands = kind.operands();
        let mut free =
            operands.iter().flat_map(|term| term.free()).copied().sorted().dedup().collect_vec();
        match &kind {
            Kind::Var(own) => free.push(*own),
            Kind::Exists(bound, _) => free.retain(|var| !bound.contains(var)),
            _ => {}
        }
        let size = operands.iter().map(|term| term.size()).fold(1, usize::saturating_add);
        let has_quantifier =
            matches!(kind, Kind::Exists(..)) || operands.iter().any(Term::has_quantifier);
        let digest = foldhash::quality::FixedState::default().hash_one(&kind);
        Term(Node { digest, size, free, has_quantifier, kind }.into())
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
        (Kind::Int(_), Kind::Int(_))
        | (Kind::Apply(Symbol::Name(_), _), Kind::Apply(Symbol::Name(_), _)) => false.into(),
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
        _ => Kind::Equal([a, b]).into(),
    }
}

pub fn at_most(a: Term, b: Term) -> Term {
    apply(Symbol::AtMost, [a, b])
}

pub fn is_index(at: &Term, length: &Term) -> Term {
    all([at_most(1.into(), at.clone()), at_most(at.clone(), length.clone())])
}

pub fn at_least_zero(number: Term) -> Term {
    ite(at_most(0.into(), number.clone()), number, 0.into())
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

pub fn apply(symbol: Symbol, args: impl IntoIterator<Item = Term>) -> Term {
    let args = args.into_iter().collect_vec();
    match (symbol, &args[..]) {
        (_, [a, b])
            if let Some(result) =
                a.as_int().zip(b.as_int()).and_then(|(a, b)| symbol.compute(a, b)) =>
        {
            if symbol == Symbol::AtMost { (result == 1).into() } else { result.into() }
        }
        (Symbol::Add | Symbol::Subtract, [a, b]) if b.as_int() == Some(0) => a.clone(),
        _ => Kind::Apply(symbol, args).into(),
    }
}

pub fn has(set: Term, atom: Term) -> Term {
    apply(Symbol::Has, [set, atom])
}

pub fn card(set: Term) -> Term {
    apply(Symbol::Card, [set])
}

pub fn plus(a: Term, b: Term) -> Term {
    apply(Symbol::Add, [a, b])
}

pub fn sort(index: usize) -> Term {
    apply(Symbol::Members(index), [])
}

pub fn name(index: usize) -> Term {
    apply(Symbol::Name(index), [])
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
            Kind::Equal([a, b]) => fixes(a, b).or_else(|| fixes(b, a)),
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
    pub fn kind(&self) -> &Kind {
        &self.0.kind
    }

    pub fn sort(&self) -> Sort {
        match self.kind() {
            Kind::Int(_) => Sort::Int,
            Kind::Var(var) => var.1,
            Kind::Apply(symbol, _) => symbol.sort(),
            Kind::Ite([_, yes, _]) => yes.sort(),
            _ => Sort::Bool,
        }
    }

    pub fn has_quantifier(&self) -> bool {
        self.0.has_quantifier
    }

    /// Visits each part, but not those within one of which `visit` says no.
    pub fn walk(&self, visit: &mut impl FnMut(&Term) -> bool) {
        if visit(self) {
            self.kind().operands().iter().for_each(|operand| operand.walk(visit));
        }
    }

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
        if let Kind::Apply(Symbol::Name(index), _) = self.0.kind { Some(index) } else { None }
    }

    /// The last operand of the last conjunct.
    pub fn upper_bound(&self) -> Option<&Term> {
        match &self.0.kind {
            Kind::And(terms) => terms.last()?.upper_bound(),
            Kind::Apply(_, operands) => operands.last(),
            _ => None,
        }
    }

    pub fn conjuncts(&self) -> Vec<Term> {
        match &self.0.kind {
            Kind::Bool(true) => Vec::new(),
            Kind::And(terms) => terms.clone(),
            _ => vec![self.clone()],
        }
    }

    pub fn with(&self, substitution: &Substitution) -> Term {
        let own =
            substitution.iter().filter(|pair| self.free().contains(&pair.0)).cloned().collect_vec();
        match self.kind() {
            _ if own.is_empty() => self.clone(),
            Kind::Var(_) => own[0].1.clone(),
            Kind::Exists(vars, _)
                if own.iter().any(|pair| vars.iter().any(|var| pair.1.free().contains(var))) =>
            {
                unreachable!("each quantifier binds variables of its own")
            }
            _ => self.map(|operand| operand.with(&own)),
        }
    }

    /// The same with other operands.
    pub fn map(&self, mut change: impl FnMut(&Term) -> Term) -> Term {
        match self.kind() {
            Kind::Bool(_) | Kind::Int(_) | Kind::Var(_) => self.clone(),
            Kind::Apply(symbol, args) => apply(*symbol, args.iter().map(change)),
            Kind::Not(inner) => !change(inner),
            Kind::And(terms) => all(terms.iter().map(change)),
            Kind::Equal([a, b]) => equal(change(a), change(b)),
            Kind::Ite([test, yes, no]) => ite(change(test), change(yes), change(no)),
            Kind::Exists(vars, body) => exists(vars, change(body)),
        }
    }
}

impl Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Symbol::Add => "+",
            Symbol::Subtract => "-",
            Symbol::Multiply => "*",
            Symbol::Divide => "div",
            Symbol::Modulo => "mod",
            Symbol::AtMost => "<=",
            Symbol::Has => "has",
            Symbol::Card => "card",
            Symbol::IsString => "string",
            Symbol::Occurs => "true",
            Symbol::Members(index) => return write!(f, "sort{index}"),
            Symbol::Name(index) => return write!(f, "name{index}"),
            Symbol::Function(index, _) => return write!(f, "f{index}"),
        })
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

            Kind::Apply(symbol, args) if args.is_empty() || *symbol == Symbol::Occurs => {
                symbol.fmt(f)
            }
            Kind::Apply(symbol, args) => write!(f, "({symbol} {})", args.iter().format(" ")),
            Kind::Not(inner) => write!(f, "(not {inner})"),
            Kind::And(terms) => write!(f, "(and {})", terms.iter().format(" ")),
            Kind::Equal([a, b]) => write!(f, "(= {a} {b})"),
            Kind::Ite(terms) => write!(f, "(ite {})", terms.iter().format(" ")),
            Kind::Exists(vars, body) => {
                let vars = vars.iter().map(|var| format!("({var} {})", var.1));
                write!(f, "(exists ({}) {body})", vars.format(" "))
            }
        }
    }
}
