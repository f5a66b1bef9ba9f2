//! Finds where a comparison meets values of unlike types, which is an error.
//!
//! A cell's *shape* says which types may occur at each place in it. Nearly always the shapes of two
//! cells agree, and that settles it at once. Where they do not, the cells are compared in detail.

use super::{Arena, Cell, CellId, Edge, Entry, Type};
use crate::symbolic::circuit::{FALSE, TRUE, Term};
use crate::value::Value;
use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use itertools::{EitherOrBoth, Itertools};

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct ShapeId(u32);

#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Shape {
    /// A bit for each [`Type`], and for each type of model value. An untyped one has none.
    types: u128,
    /// The elements of sets.
    elements: ShapeId,
    keys: ShapeId,
    /// The values at strings and small integers, as in records and tuples, ascending by key.
    fields: Vec<(CellId, ShapeId)>,
    /// The values at all other keys.
    values: ShapeId,
    is_mixed: bool,
}

pub struct Shapes {
    table: IndexSet<Shape, RandomState>,
    of_cells: HashMap<CellId, ShapeId>,
    joins: HashMap<(ShapeId, ShapeId), ShapeId>,
    clashes: HashMap<(CellId, CellId), Term>,
    has_typed_models: bool,
}

impl Default for Shapes {
    fn default() -> Self {
        let table = [Shape::default()].into_iter().collect();
        Shapes {
            table,
            of_cells: Default::default(),
            joins: Default::default(),
            clashes: Default::default(),
            has_typed_models: false,
        }
    }
}

impl Shapes {
    fn get(&self, id: ShapeId) -> &Shape {
        &self.table[id.0 as usize]
    }

    fn add(&mut self, mut shape: Shape) -> ShapeId {
        let parts = [shape.elements, shape.keys, shape.values]
            .into_iter()
            .chain(shape.fields.iter().map(|field| field.1));
        shape.is_mixed =
            shape.types.count_ones() > 1 || parts.into_iter().any(|part| self.get(part).is_mixed);
        // A symbolic key may be any field.
        for &(_, field) in &shape.fields {
            let joined = self.join(field, shape.values);
            shape.is_mixed |= self.get(joined).is_mixed;
        }
        ShapeId(self.table.insert_full(shape).0 as u32)
    }

    fn join(&mut self, a: ShapeId, b: ShapeId) -> ShapeId {
        if a == b || a.0.min(b.0) == 0 {
            return ShapeId(a.0.max(b.0));
        }
        if let Some(&known) = self.joins.get(&(a, b)) {
            return known;
        }
        let (x, y) = (self.get(a).clone(), self.get(b).clone());
        let fields =
            x.fields.iter().merge_join_by(&y.fields, |p, q| p.0.cmp(&q.0)).map(|pair| match pair {
                EitherOrBoth::Both(p, q) => (p.0, self.join(p.1, q.1)),
                EitherOrBoth::Left(only) | EitherOrBoth::Right(only) => *only,
            });
        let shape = Shape {
            fields: fields.collect(),
            types: x.types | y.types,
            elements: self.join(x.elements, y.elements),
            keys: self.join(x.keys, y.keys),
            values: self.join(x.values, y.values),
            is_mixed: false,
        };
        let joined = self.add(shape);
        self.joins.insert((a, b), joined);
        joined
    }

    fn may_clash(&mut self, a: ShapeId, b: ShapeId) -> bool {
        let joined = self.join(a, b);
        self.get(joined).is_mixed
    }
}

impl Arena {
    fn shape_of_all(&mut self, cells: impl IntoIterator<Item = CellId>) -> ShapeId {
        cells.into_iter().fold(ShapeId::default(), |so_far, cell| {
            let shape = self.shape(cell);
            self.shapes.join(so_far, shape)
        })
    }

    fn shape(&mut self, id: CellId) -> ShapeId {
        if let Some(&known) = self.shapes.of_cells.get(&id) {
            return known;
        }
        let result = match self.cell(id) {
            Cell::Never => ShapeId::default(),
            Cell::Choice(cases) => self.shape_of_all(cases.iter().map(|case| case.1)),
            Cell::Constant(Value::Model(name)) => {
                let types = name.model_type().map_or(0, |letter| 1 << (letter & 0x7f).max(8));
                self.shapes.has_typed_models |= types != 0;
                self.shapes.add(Shape { types, ..Shape::default() })
            }
            cell => {
                let mut shape = Shape { types: 1 << self.type_of(id) as u8, ..Shape::default() };
                match self.type_of(id) {
                    Type::Set if !matches!(cell, Cell::Constant(Value::Lazy(_))) => {
                        let edges = self.listed_edges(id);
                        shape.elements = self.shape_of_all(edges.iter().map(|edge| edge.element));
                    }
                    Type::Function => self.add_entries(id, &mut shape),
                    _ => {}
                }
                self.shapes.add(shape)
            }
        };
        self.shapes.of_cells.insert(id, result);
        result
    }

    fn add_entries(&mut self, function: CellId, shape: &mut Shape) {
        let entries = self.entries(function);
        shape.keys = self.shape_of_all(entries.iter().map(|entry| entry.key));
        for entry in entries.iter() {
            let value = self.shape(entry.value);
            match self.value(entry.key) {
                Some(Value::Str(_) | Value::Int(1..=8)) => shape.fields.push((entry.key, value)),
                _ => shape.values = self.shapes.join(shape.values, value),
            }
        }
    }

    /// Whether a cell's values may clash with one another.
    pub fn is_mixed(&mut self, id: CellId) -> bool {
        let shape = self.shape(id);
        self.shapes.get(shape).is_mixed
    }

    fn element_shape(&mut self, set: CellId) -> ShapeId {
        let shape = self.shape(set);
        self.shapes.get(shape).elements
    }

    /// Spares a pass over the elements of a union.
    pub(super) fn note_union(&mut self, union: CellId, a: CellId, b: CellId) {
        if [a, b]
            .iter()
            .all(|&set| !self.is_choice(set) && !matches!(self.value(set), Some(Value::Lazy(_))))
        {
            let shape = self.shape_of_all([a, b]);
            self.shapes.of_cells.insert(union, shape);
        }
    }

    /// TLA+'s `=`.
    pub fn checked_equal(&mut self, a: CellId, b: CellId) -> Term {
        let clash = self.clash(a, b);
        self.undefined_if(clash);
        self.equal(a, b)
    }

    pub(super) fn check_comparable(&mut self, element: CellId, set: CellId, edges: &[Edge]) {
        let (one, others) = (self.shape(element), self.element_shape(set));
        if self.shapes.may_clash(one, others) {
            let clash = self.any_clash(&[Edge { element, guard: TRUE }], edges);
            self.undefined_if(clash);
        }
    }

    pub(super) fn check_unitable(&mut self, a: (CellId, &[Edge]), b: (CellId, &[Edge])) {
        let (left, right) = (self.element_shape(a.0), self.element_shape(b.0));
        if self.shapes.may_clash(left, right) {
            let clash = self.any_clash(a.1, b.1);
            self.undefined_if(clash);
        }
    }

    pub fn check_alike(&mut self, edges: &[Edge]) {
        let shape = self.shape_of_all(edges.iter().map(|edge| edge.element));
        if !self.shapes.get(shape).is_mixed {
            return;
        }
        if self
            .values(edges.iter().map(|edge| edge.element))
            .is_some_and(|values| Value::set(values).is_ok())
        {
            return;
        }
        for index in 1..edges.len() {
            let clash = self.any_clash(&edges[index..=index], &edges[..index]);
            self.undefined_if(clash);
        }
    }

    fn any_clash(&mut self, left: &[Edge], right: &[Edge]) -> Term {
        let mut ways = Vec::new();
        for (a, b) in left.iter().cartesian_product(right) {
            let clash = self.clash(a.element, b.element);
            if clash != FALSE {
                ways.push(self.circuit.all([a.guard, b.guard, clash]));
            }
        }
        // The evaluator compares neighbours, and an untyped model value may keep a typed one apart.
        self.is_inexact |= self.shapes.has_typed_models && !ways.is_empty();
        self.circuit.any(ways)
    }

    fn clash(&mut self, a: CellId, b: CellId) -> Term {
        if a == b || a == CellId::NEVER || b == CellId::NEVER {
            return FALSE;
        }
        if let (Some(x), Some(y)) = (self.value(a), self.value(b)) {
            return x.clashes(y).into();
        }
        let (left, right) = (self.shape(a), self.shape(b));
        if !self.shapes.may_clash(left, right) {
            return FALSE;
        }
        if let Some(&known) = self.shapes.clashes.get(&(a, b)) {
            return known;
        }
        let term = self.clash_in_detail(a, b);
        self.shapes.clashes.insert((a, b), term);
        term
    }

    fn clash_in_detail(&mut self, a: CellId, b: CellId) -> Term {
        if self.is_choice(a) || self.is_choice(b) {
            let edges = |id| {
                self.cases(id)
                    .into_iter()
                    .map(|(guard, element)| Edge { element, guard })
                    .collect::<Vec<_>>()
            };
            return self.any_clash(&edges(a), &edges(b));
        }
        let is_untyped =
            |id| matches!(self.value(id), Some(Value::Model(name)) if name.model_type().is_none());
        match (self.type_of(a), self.type_of(b)) {
            (x, y) if x != y => (!is_untyped(a) && !is_untyped(b)).into(),
            (Type::Set, _)
                if [a, b].iter().any(|&set| matches!(self.value(set), Some(Value::Lazy(_)))) =>
            {
                FALSE
            }
            (Type::Set, _) => {
                let (left, right) = (self.listed_edges(a), self.listed_edges(b));
                self.set_clash(&left, &right)
            }
            (Type::Function, _) => {
                let (left, right) = (self.entries(a), self.entries(b));
                self.function_clash(&left, &right)
            }
            _ => FALSE,
        }
    }

    /// Sets of one size clash if their first elements to differ do. Any two are tried here.
    fn set_clash(&mut self, left: &[Edge], right: &[Edge]) -> Term {
        let clash = self.any_clash(left, right);
        if clash == FALSE {
            return FALSE;
        }
        self.is_inexact = true;
        let (size, other_size) = (self.cardinality(left), self.cardinality(right));
        let same_size = self.equal(size, other_size);
        self.circuit.and(same_size, clash)
    }

    fn function_clash(&mut self, left: &[Entry], right: &[Entry]) -> Term {
        let (keys, other_keys) = (Arena::keys(left), Arena::keys(right));
        let in_domains = self.set_clash(&keys, &other_keys);
        let (domain, other_domain) =
            (self.set_of_edges(keys.clone()), self.set_of_edges(other_keys));
        let mut ways = vec![in_domains];
        let mut same_so_far = self.equal(domain, other_domain);
        let has_slots = keys.iter().any(|key| !key.element.is_constant());
        self.is_inexact |= has_slots;
        for key in self.by_value(&keys) {
            if same_so_far == FALSE {
                break;
            }
            let value = left[keys.partition_point(|other| other.element < key.element)].value;
            for (is_key, position) in self.find(right, key.element).0 {
                let counts = self.circuit.and(key.guard, is_key);
                let clash = self.clash(value, right[position].value);
                ways.push(self.circuit.all([same_so_far, counts, clash]));
                if !has_slots {
                    let is_equal = self.equal(value, right[position].value);
                    let is_same = self.circuit.implies(counts, is_equal);
                    same_so_far = self.circuit.and(same_so_far, is_same);
                }
            }
        }
        self.circuit.any(ways)
    }
}
