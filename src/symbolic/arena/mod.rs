//! The arena: a hash-consed table of cells, each of which stands for a value in every assignment
//! of the circuit's inputs.
//!
//! A cell's structure is known while encoding, in the manner of Kodkod and Rosette. Only guards
//! and wide integers are left to the solver, and what is concrete stays concrete.
//!
//! An operation that has no value under some condition adds it to [`Arena::undefined`]. Its result
//! is arbitrary there, as is a part of a cell whose guard is false.

mod clash;
mod compare;
mod decode;
mod function;
mod integer;
mod merge;
mod parts;
mod sequence;
mod set;
mod split;

pub use parts::{Part, Visitor};

use super::circuit::{Circuit, FALSE, Number, TRUE, Term};
use crate::eval::{Error, ErrorKind, Result};
use crate::optimisation::{Optimisation, Optimisations};
use crate::value::{Fault, Value};
use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use std::rc::Rc;

/// Constants come first in the order of ids, and equal constants have one id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct CellId(u32);

const SYMBOLIC: u32 = 1 << 31;

impl CellId {
    pub const FALSE: CellId = CellId(0);
    pub const TRUE: CellId = CellId(1);
    pub const EMPTY_SET: CellId = CellId(2);
    pub const EMPTY_TUPLE: CellId = CellId(3);
    /// What an operation gives where it is always undefined. A merge ignores it.
    pub const NEVER: CellId = CellId(SYMBOLIC);

    pub fn is_constant(self) -> bool {
        self.0 < SYMBOLIC
    }
}

/// Alternatives whose guards exclude each other, and of which one holds wherever it matters.
pub type Cases<T = CellId> = Vec<(Term, T)>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Cell {
    Never,
    Constant(Value),
    Boolean(Term),
    Integer(Number),
    /// Two or more [`Cases`], ascending by cell. None is a choice itself.
    Choice(Rc<[(Term, CellId)]>),
    /// Ascending by element. A symbolic element, or *slot*, may be equal to other elements.
    Set(Rc<[Edge]>),
    /// Ascending by key. Keys that are present are distinct, symbolic ones too.
    Function(Rc<[Entry]>),
    /// The length, and the items up to the greatest length.
    Sequence(CellId, Rc<[CellId]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    pub element: CellId,
    pub guard: Term,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Entry {
    pub key: CellId,
    pub guard: Term,
    pub value: CellId,
}

/// The type of a cell that is not a choice, in the order of values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Type {
    Model,
    Boolean,
    Integer,
    String,
    Set,
    Function,
}

/// A constant set up to this size is always listed, so that equal ones have one id.
const ALWAYS_LISTED: usize = 1 << 12;
/// The most elements that a set is expanded to.
pub const MAX_EXPANDED: usize = 1 << 17;

pub struct Arena {
    pub circuit: Circuit,
    pub optimisations: Optimisations,
    constants: IndexSet<Value, RandomState>,
    cells: IndexSet<Cell, RandomState>,
    /// The condition under which an operation so far has been undefined.
    pub undefined: Term,
    /// Whether some such condition may also hold where the evaluator finds no error.
    pub is_inexact: bool,
    edges: HashMap<CellId, Rc<[Edge]>>,
    entries: HashMap<CellId, Rc<[Entry]>>,
    equalities: HashMap<(CellId, CellId), Term>,
    splits: HashMap<CellId, Rc<[(Term, CellId)]>>,
    shapes: clash::Shapes,
}

pub fn too_large(what: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::NotEnumerable, format!("too large to encode: {what}"))
}

impl Arena {
    pub fn new(optimisations: Optimisations) -> Self {
        let mut circuit = Circuit::default();
        circuit.uses_bits = optimisations.has(Optimisation::Bits);
        Arena {
            circuit,
            optimisations,
            constants: [false.into(), true.into(), Value::empty_set(), Value::tuple([])]
                .into_iter()
                .collect(),
            cells: [Cell::Never].into_iter().collect(),
            undefined: FALSE,
            is_inexact: false,
            edges: Default::default(),
            entries: Default::default(),
            equalities: Default::default(),
            splits: Default::default(),
            shapes: Default::default(),
        }
    }

    pub fn len(&self) -> usize {
        self.constants.len() + self.cells.len()
    }

    pub fn constant(&mut self, value: Value) -> CellId {
        let is_small = matches!(value, Value::Lazy(_)) && value.has_at_most(ALWAYS_LISTED);
        CellId(
            self.constants.insert_full(if is_small { value.canonical() } else { value }).0 as u32,
        )
    }

    pub fn constants(&mut self, values: &[Value]) -> Vec<CellId> {
        values.iter().map(|value| self.constant(value.clone())).collect()
    }

    /// In the order in which they were met.
    pub fn all_constants(&self) -> impl ExactSizeIterator<Item = &Value> {
        self.constants.iter()
    }

    fn intern(&mut self, cell: Cell) -> CellId {
        CellId(self.cells.insert_full(cell).0 as u32 | SYMBOLIC)
    }

    #[inline]
    pub fn value(&self, id: CellId) -> Option<&Value> {
        id.is_constant().then(|| &self.constants[id.0 as usize])
    }

    /// The values of cells that are all constants.
    pub fn values(&self, ids: impl IntoIterator<Item = CellId>) -> Option<Vec<Value>> {
        ids.into_iter().map(|id| self.value(id).cloned()).collect()
    }

    #[inline]
    pub fn cell(&self, id: CellId) -> Cell {
        match self.value(id) {
            Some(value) => Cell::Constant(value.clone()),
            None => self.cells[(id.0 & !SYMBOLIC) as usize].clone(),
        }
    }

    #[inline]
    fn symbolic(&self, id: CellId) -> Option<&Cell> {
        (!id.is_constant()).then(|| &self.cells[(id.0 & !SYMBOLIC) as usize])
    }

    pub fn is_choice(&self, id: CellId) -> bool {
        matches!(self.symbolic(id), Some(Cell::Choice(_)))
    }

    /// The alternatives of a choice; any other cell is its own only one.
    pub fn cases(&self, id: CellId) -> Cases {
        match self.symbolic(id) {
            Some(Cell::Choice(cases)) => cases.to_vec(),
            Some(Cell::Never) => Vec::new(),
            _ => vec![(TRUE, id)],
        }
    }

    pub fn type_of(&self, id: CellId) -> Type {
        match (self.value(id), self.symbolic(id)) {
            (Some(Value::Model(_)), _) => Type::Model,
            (Some(Value::Bool(_)), _) | (_, Some(Cell::Boolean(_))) => Type::Boolean,
            (Some(Value::Int(_) | Value::Big(_)), _) | (_, Some(Cell::Integer(_))) => Type::Integer,
            (Some(Value::Str(_)), _) => Type::String,
            (Some(Value::Set(_) | Value::Lazy(_)), _) | (_, Some(Cell::Set(_))) => Type::Set,
            (Some(_), _) | (_, Some(Cell::Function(_) | Cell::Sequence(..))) => Type::Function,
            _ => unreachable!("a choice has no one type"),
        }
    }

    pub fn boolean(&mut self, term: Term) -> CellId {
        match term {
            TRUE => CellId::TRUE,
            FALSE => CellId::FALSE,
            _ => self.intern(Cell::Boolean(term)),
        }
    }

    pub fn truth(&mut self, id: CellId) -> Term {
        match id {
            CellId::TRUE => TRUE,
            CellId::FALSE => FALSE,
            _ if let Some(Cell::Boolean(term)) = self.symbolic(id) => *term,
            _ => {
                let cases = self.cases_of_type(id, Type::Boolean);
                let cases: Vec<_> =
                    cases.into_iter().map(|(guard, case)| (guard, self.truth(case))).collect();
                self.circuit.select(&cases)
            }
        }
    }

    pub fn undefined_if(&mut self, condition: Term) {
        self.undefined = self.circuit.or(self.undefined, condition);
    }

    /// For a condition that may also hold where the evaluator finds no error.
    pub fn maybe_undefined_if(&mut self, condition: Term) {
        self.is_inexact |= condition != FALSE;
        self.undefined_if(condition);
    }

    pub fn never(&mut self) -> CellId {
        self.undefined = TRUE;
        CellId::NEVER
    }

    /// The result of an operation on constants.
    pub fn folded(&mut self, result: std::result::Result<Value, Fault>) -> Result<CellId> {
        match result {
            Ok(value) => Ok(self.constant(value)),
            Err(Fault::Undefined(_) | Fault::Misfit(..)) => Ok(self.never()),
            Err(fault) => Err(fault.into()),
        }
    }

    /// The alternatives that have the type that an operation needs. The others are undefined.
    pub fn cases_of_type(&mut self, id: CellId, wanted: Type) -> Cases {
        let mut cases = self.cases(id);
        let wrong: Vec<_> = cases.extract_if(.., |case| self.type_of(case.1) != wanted).collect();
        let is_wrong = self.circuit.any(wrong.into_iter().map(|case| case.0));
        self.undefined_if(is_wrong);
        cases
    }

    /// Runs an operation that is reached only where `guard` holds.
    pub fn guarded<R>(&mut self, guard: Term, run: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.undefined, FALSE);
        let result = run(self);
        let inner = self.circuit.and(guard, self.undefined);
        self.undefined = self.circuit.or(outer, inner);
        result
    }

    /// Applies an operation to each of some alternatives, and merges the results.
    pub fn lift(
        &mut self,
        cases: Cases,
        mut op: impl FnMut(&mut Self, CellId) -> Result<CellId>,
    ) -> Result<CellId> {
        if let [(TRUE, only)] = cases[..] {
            return op(self, only);
        }
        let results = cases
            .into_iter()
            .map(|(guard, case)| Ok((guard, self.guarded(guard, |this| op(this, case))?)));
        let results = results.collect::<Result<Cases>>()?;
        Ok(self.merge(results))
    }
}
