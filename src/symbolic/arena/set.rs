//! Sets as guarded edges. With constant elements, union and membership are linear and by key.

use super::{Arena, Cell, CellId, Edge, Entry, MAX_EXPANDED, Type, too_large};
use crate::eval::Result;
use crate::symbolic::circuit::{FALSE, TRUE, Term};
use crate::value::Value;
use itertools::Itertools;
use std::rc::Rc;

/// Where the slots start.
fn first_slot(edges: &[Edge]) -> usize {
    edges.partition_point(|edge| edge.element.is_constant())
}

impl Arena {
    /// The set of these elements, in which each is split into constants if it can be.
    pub fn set(&mut self, members: Vec<Edge>) -> Result<CellId> {
        self.check_alike(&members);
        let mut edges = Vec::with_capacity(members.len());
        for Edge { element, guard } in members {
            let cases = self.as_key(element)?.into_iter();
            edges.extend(
                cases.map(|(case, element)| Edge { element, guard: self.circuit.and(guard, case) }),
            );
        }
        Ok(self.set_of_edges(edges))
    }

    /// The constants and slots that a cell becomes as an element or a key.
    pub(super) fn as_key(&mut self, id: CellId) -> Result<super::Cases> {
        let mut keys = Vec::new();
        for (guard, case) in self.cases(id) {
            if let Some(value) = self.value(case) {
                let listed = if matches!(value, Value::Lazy(_)) {
                    self.constant(value.clone().canonical())
                } else {
                    case
                };
                keys.push((guard, listed));
            } else if let Some(cases) = self.split(case, self.max_split()) {
                keys.extend(
                    cases.iter().map(|&(inner, key)| (self.circuit.and(guard, inner), key)),
                );
            } else {
                keys.push((guard, case));
            }
        }
        Ok(keys)
    }

    /// The set with just these edges, in any order.
    pub fn set_of_edges(&mut self, mut edges: Vec<Edge>) -> CellId {
        edges.retain(|edge| edge.guard != FALSE && edge.element != CellId::NEVER);
        if !edges.is_sorted_by(|a, b| a.element < b.element) {
            edges.sort_by_key(|edge| edge.element);
            let repeats = edges.chunk_by(|a, b| a.element == b.element);
            edges = repeats
                .map(|same| Edge {
                    guard: self.circuit.any(same.iter().map(|edge| edge.guard)),
                    ..same[0]
                })
                .collect();
        }
        if edges.iter().all(|edge| edge.guard == TRUE)
            && let Some(Ok(set)) =
                self.values(edges.iter().map(|edge| edge.element)).map(Value::set)
        {
            return self.constant(set);
        }
        self.intern(Cell::Set(edges.into()))
    }

    /// The edges of a set that is neither a choice nor lazy.
    pub(super) fn listed_edges(&mut self, id: CellId) -> Rc<[Edge]> {
        if let Some(Cell::Set(edges)) = self.symbolic(id) {
            return edges.clone();
        }
        if let Some(edges) = self.edges.get(&id) {
            return edges.clone();
        }
        let Cell::Constant(Value::Set(items)) = self.cell(id) else {
            unreachable!("callers pass a listed set")
        };
        let mut edges: Vec<_> = self
            .constants(&items)
            .into_iter()
            .map(|element| Edge { element, guard: TRUE })
            .collect();
        edges.sort_unstable_by_key(|edge| edge.element);
        self.edges.entry(id).or_insert(edges.into()).clone()
    }

    /// The edges of any cell, which is undefined where it is no set.
    pub fn edges(&mut self, id: CellId) -> Result<Rc<[Edge]>> {
        if let Some(Cell::Set(edges)) = self.symbolic(id) {
            return Ok(edges.clone());
        }
        let mut cases = self.cases_of_type(id, Type::Set);
        for (_, case) in &mut cases {
            if let Some(lazy @ Value::Lazy(_)) = self.value(*case) {
                if lazy.is_finite()? && !lazy.has_at_most(MAX_EXPANDED) {
                    return Err(too_large(format!(
                        "{} has {} elements",
                        lazy.described(),
                        Value::from(lazy.cardinality()?).brief()
                    )));
                }
                *case = self.constant(Value::Set(lazy.listed()?));
            }
        }
        let set = self.merge(cases);
        Ok(self.listed_edges(if set == CellId::NEVER { CellId::EMPTY_SET } else { set }))
    }

    /// TLA+'s `\in`.
    pub fn member(&mut self, element: CellId, set: CellId) -> Result<Term> {
        let edges = self.edges(set)?;
        self.check_comparable(element, set, &edges);
        Ok(self.contains(&edges, element))
    }

    /// Membership, where unlike values simply differ.
    pub fn contains(&mut self, edges: &[Edge], element: CellId) -> Term {
        let (constants, slots) = edges.split_at(first_slot(edges));
        let guard_of = |edges: &[Edge], key| {
            edges
                .binary_search_by_key(&key, |edge| edge.element)
                .map_or(FALSE, |at| edges[at].guard)
        };
        if guard_of(slots, element) == TRUE {
            return TRUE;
        }
        let mut ways = Vec::new();
        for (guard, case) in self.cases(element) {
            let is_listed = case.is_constant() && !matches!(self.value(case), Some(Value::Lazy(_)));
            let found = if is_listed {
                guard_of(constants, case)
            } else if let Some(cases) = self
                .split(case, constants.len().min(self.max_split()))
                .filter(|_| !case.is_constant())
            {
                let cases: Vec<_> =
                    cases.iter().map(|&(guard, key)| (guard, guard_of(constants, key))).collect();
                self.circuit.select(&cases)
            } else {
                self.matches_any(constants, case)
            };
            ways.push((guard, found));
        }
        let (as_constant, as_slot) = (self.circuit.select(&ways), self.matches_any(slots, element));
        self.circuit.or(as_constant, as_slot)
    }

    fn matches_any(&mut self, edges: &[Edge], element: CellId) -> Term {
        let matches = edges.iter().map(|edge| {
            let is_equal = self.equal(edge.element, element);
            self.circuit.and(edge.guard, is_equal)
        });
        let matches: Vec<_> = matches.collect();
        self.circuit.any(matches)
    }

    pub(super) fn includes(&mut self, larger: &[Edge], smaller: &[Edge]) -> Term {
        let mut conditions = Vec::with_capacity(smaller.len());
        for edge in smaller {
            let is_there = self.contains(larger, edge.element);
            match self.circuit.implies(edge.guard, is_there) {
                FALSE => return FALSE,
                condition => conditions.push(condition),
            }
        }
        self.circuit.all(conditions)
    }

    pub fn union(&mut self, a: CellId, b: CellId) -> Result<CellId> {
        let (left, right) = (self.edges(a)?, self.edges(b)?);
        self.check_unitable((a, &left), (b, &right));
        let mut edges = Vec::with_capacity(left.len() + right.len());
        let (mut i, mut j) = (0, 0);
        while i < left.len() && j < right.len() {
            let order = left[i].element.cmp(&right[j].element);
            edges.push(match order {
                std::cmp::Ordering::Less => left[i],
                std::cmp::Ordering::Greater => right[j],
                std::cmp::Ordering::Equal => {
                    Edge { guard: self.circuit.or(left[i].guard, right[j].guard), ..left[i] }
                }
            });
            i += order.is_le() as usize;
            j += order.is_ge() as usize;
        }
        edges.extend(left[i..].iter().chain(&right[j..]));
        let union = self.set_of_edges(edges);
        self.note_union(union, a, b);
        Ok(union)
    }

    pub fn big_union(&mut self, sets: CellId) -> Result<CellId> {
        let mut all = Vec::new();
        for outer in self.edges(sets)?.iter() {
            let inner = self.guarded(outer.guard, |this| this.edges(outer.element))?;
            all.extend(
                inner
                    .iter()
                    .map(|edge| Edge { guard: self.circuit.and(outer.guard, edge.guard), ..*edge }),
            );
        }
        self.check_alike(&all);
        Ok(self.set_of_edges(all))
    }

    /// The same edges, with a slot absent wherever an earlier edge has its value.
    pub fn distinct(&mut self, edges: &[Edge]) -> Vec<Edge> {
        let mut distinct = edges.to_vec();
        for index in first_slot(edges)..edges.len() {
            let is_repeat = self.contains(&edges[..index], edges[index].element);
            distinct[index].guard = self.circuit.and(edges[index].guard, !is_repeat);
        }
        distinct
    }

    pub fn cardinality(&mut self, edges: &[Edge]) -> CellId {
        let guards: Vec<_> = self.distinct(edges).into_iter().map(|edge| edge.guard).collect();
        self.count(&guards)
    }

    /// Edges in the order of their values, with the slots last.
    pub fn by_value(&self, edges: &[Edge]) -> Vec<Edge> {
        let mut sorted = edges.to_vec();
        sorted[..first_slot(edges)]
            .sort_by(|a, b| self.value(a.element).cmp(&self.value(b.element)));
        sorted
    }

    /// Edges of which those that are present are distinct and ascend.
    pub fn ascending(&mut self, edges: &[Edge]) -> Result<Vec<Edge>> {
        let distinct = self.distinct(edges);
        let mut sorted = self.by_value(&distinct[..first_slot(edges)]);
        // One pass of an insertion sort for each slot: the larger of two is carried on.
        for &slot in &distinct[first_slot(edges)..] {
            let mut carried = slot;
            for place in &mut sorted {
                let is_less = self.less(carried.element, place.element)?;
                let swap = self.circuit.all([carried.guard, place.guard, is_less]);
                let (low, high) = (
                    self.ite(swap, carried.element, place.element),
                    self.ite(swap, place.element, carried.element),
                );
                (place.element, carried.element) = (low, high);
            }
            sorted.push(carried);
        }
        Ok(sorted)
    }

    /// The set of so many of a set's least members, or greatest.
    pub fn first_members(&mut self, set: CellId, count: usize, descends: bool) -> Result<CellId> {
        let mut edges = self.edges(set).and_then(|edges| self.ascending(&edges))?;
        if descends {
            edges.reverse();
        }
        let mut at_least = vec![FALSE; count.min(edges.len())];
        for edge in &mut edges {
            let (guard, is_full) = (edge.guard, at_least.last().copied().unwrap_or(TRUE));
            edge.guard = self.circuit.and(guard, !is_full);
            self.count_in(&mut at_least, guard);
        }
        Ok(self.set_of_edges(edges))
    }

    /// Every subset, as an edge of its own.
    pub fn subsets(&mut self, set: CellId) -> Result<CellId> {
        let edges = self.edges(set)?;
        if edges.len() > MAX_EXPANDED.ilog2() as usize {
            return Err(too_large(format!(
                "the subsets of a set with {} possible elements",
                edges.len()
            )));
        }
        let options = edges
            .iter()
            .map(|edge| vec![(TRUE, None), (edge.guard, Some(Edge { guard: TRUE, ..*edge }))])
            .collect();
        let rows = self.combinations(TRUE, options).into_iter();
        let subsets = rows
            .map(|(guard, row)| Edge {
                guard,
                element: self.set_of_edges(row.into_iter().flatten().collect()),
            })
            .collect();
        Ok(self.set_of_edges(subsets))
    }

    pub fn subsets_of_size(&mut self, set: CellId, size: usize) -> Result<CellId> {
        let edges = self.edges(set)?;
        let edges = self.distinct(&edges);
        let mut subsets = Vec::new();
        for members in edges.iter().combinations(size.min(edges.len() + 1)) {
            if subsets.len() == MAX_EXPANDED {
                let what =
                    format!("the subsets of {size} out of {} possible elements", edges.len());
                return Err(too_large(what));
            }
            let guard = self.circuit.all(members.iter().map(|edge| edge.guard));
            let members = members.into_iter().map(|edge| Edge { guard: TRUE, ..*edge });
            subsets.push(Edge { guard, element: self.set_of_edges(members.collect()) });
        }
        Ok(self.set_of_edges(subsets))
    }

    /// Every function that gives each key that is present a value in its set.
    pub fn functions(&mut self, keys: &[(Edge, CellId)]) -> Result<CellId> {
        let (mut options, mut count) = (Vec::new(), 1f64);
        for &(key, set) in keys {
            let mut values = vec![(!key.guard, None)];
            for edge in self.edges(set)?.iter() {
                let entry = Entry { key: key.element, guard: TRUE, value: edge.element };
                values.push((self.circuit.and(key.guard, edge.guard), Some(entry)));
            }
            values.retain(|option| option.0 != FALSE);
            count *= values.len() as f64;
            options.push(values);
        }
        if count == 0.0 {
            return Ok(CellId::EMPTY_SET);
        }
        if count > MAX_EXPANDED as f64 {
            return Err(too_large(format!("a set of {count:.3e} possible functions or records")));
        }
        let rows = self.combinations(TRUE, options).into_iter();
        let functions = rows
            .map(|(guard, row)| Edge {
                guard,
                element: self.function_of_entries(row.into_iter().flatten().collect()),
            })
            .collect();
        Ok(self.set_of_edges(functions))
    }
}
