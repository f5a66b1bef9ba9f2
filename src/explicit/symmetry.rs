//! Fingerprints that are equal for states which a `SYMMETRY` permutation maps to one another.
//!
//! A state is hashed under a *colouring*: each moved model value, or *point*, counts as its colour,
//! and sets and functions are hashed without regard to order. A colouring without ties stands for
//! a permutation. Where the group permutes its orbits freely, the canonical one is found by
//! individualisation and refinement (McKay 1981); in any other group, all members are tried.
//!
//! It is for the user to see that the spec is symmetric: `CHOOSE` over points, for one, is not.

use super::heap::{Class, Heap, Shape, Store, Word};
use crate::eval::{self, Error};
use crate::value::{Lazy, Value, mix};
use foldhash::HashSet;
use itertools::Itertools;
use smallvec::SmallVec;

/// The most members of a group that has to be gone through.
const MAX_LISTED: usize = 1 << 20;
const CACHE_SLOTS: usize = 1 << 18;

/// By point. A colour is the first place of a cell, in an ordered partition of the points.
type Colours = SmallVec<[u32; 12]>;
const MARKED: u32 = u32::MAX;

pub struct Symmetry {
    /// The number of each point, by its word's index.
    points: Vec<Option<u32>>,
    group: Group,
}

enum Group {
    /// Every permutation that keeps these colours.
    Free(Colours),
    Listed(Vec<Colours>),
}

impl Symmetry {
    /// For the group that a set of permutations generates.
    pub fn new(generators: &Value, heap: &Heap) -> eval::Result<Symmetry> {
        let generators = generators.listed()?;
        let mut moved = Vec::new();
        for generator in generators.iter() {
            let domain = generator.domain()?;
            let are_models = domain.iter().all(|key| matches!(key, Value::Model(_)));
            if !are_models || Value::set(generator.range()?.to_vec())? != Value::Set(domain.clone())
            {
                return Err(generator.expected("a permutation of model values").into());
            }
            moved.extend(domain.iter().cloned());
        }
        let moved: Vec<_> = moved.into_iter().sorted().dedup().collect();
        let as_colours = |generator: &Value| -> Colours {
            let image = |point| moved.binary_search(generator.apply(point).unwrap_or(point));
            moved.iter().map(|point| image(point).expect("an image is a point") as u32).collect()
        };
        let generators: Vec<_> = generators.iter().map(as_colours).collect();

        let (mut points, mut store) = (Vec::new(), Store::new(heap));
        for (number, point) in (0..).zip(&moved) {
            let word = store.import(point).filter(|word| word.is_model());
            let index = word.ok_or_else(|| Error::unsupported("a computed symmetry set"))?.index();
            points.resize(points.len().max(index + 1), None);
            points[index] = Some(number);
        }
        // Transpositions that connect an orbit generate all of its permutations.
        let swaps = |one: &&Colours| (0..).zip(*one).filter(|(from, to)| from != *to).count() == 2;
        let free = orbits(moved.len(), generators.iter());
        let group = match free == orbits(moved.len(), generators.iter().filter(swaps)) {
            true => Group::Free(ranked(&free)),
            false => Group::Listed(closure(moved.len(), &generators)?),
        };
        Ok(Symmetry { points, group })
    }
}

/// For each point, the least one in its orbit.
fn orbits<'a>(count: usize, generators: impl Iterator<Item = &'a Colours>) -> Colours {
    let mut least: Colours = (0..count as u32).collect();
    for (from, &to) in generators.flat_map(|generator| generator.iter().enumerate()) {
        let (a, b) = (least[from], least[to as usize]);
        if a != b {
            least.iter_mut().filter(|one| **one == a.max(b)).for_each(|one| *one = a.min(b));
        }
    }
    least
}

fn closure(count: usize, generators: &[Colours]) -> eval::Result<Vec<Colours>> {
    let mut group: Vec<Colours> = vec![(0..count as u32).collect()];
    let mut seen: HashSet<Colours> = group.iter().cloned().collect();
    let mut next = 0;
    while let Some(member) = group.get(next).cloned() {
        next += 1;
        let times = |other: &Colours| member.iter().map(|&point| other[point as usize]).collect();
        group.extend(generators.iter().map(times).filter(|one: &Colours| seen.insert(one.clone())));
        if group.len() > MAX_LISTED {
            let what = format!("a symmetry group of this kind with over {MAX_LISTED} members");
            return Err(Error::unsupported(&what));
        }
    }
    Ok(group)
}

/// The colouring that orders the points by their keys.
fn ranked<K: Ord>(keys: &[K]) -> Colours {
    keys.iter().map(|key| keys.iter().filter(|other| *other < key).count() as u32).collect()
}

/// One worker's means to fingerprint states.
pub struct Canoniser<'s> {
    symmetry: &'s Symmetry,
    heap: &'s Heap,
    /// Direct-mapped: the digest of a node and a colouring, and the node's hash under it.
    cache: Vec<(u64, u64)>,
}

impl<'s> Canoniser<'s> {
    pub fn new(symmetry: &'s Symmetry, heap: &'s Heap) -> Self {
        Canoniser { symmetry, heap, cache: vec![(0, 0); CACHE_SLOTS] }
    }

    pub fn fingerprint(&mut self, state: &[Word]) -> u64 {
        let least = match &self.symmetry.group {
            Group::Free(orbits) => self.canonical(state, orbits.clone()),
            Group::Listed(all) => all.iter().map(|one| self.hash(state, one)).fold(!0, u64::min),
        };
        // The least of several hashes is not spread evenly.
        mix(0, least)
    }

    fn canonical(&mut self, state: &[Word], mut colours: Colours) -> u64 {
        let mut keys = SmallVec::<[(u32, u64); 12]>::new();
        for point in 0..colours.len() {
            let colour = std::mem::replace(&mut colours[point], MARKED);
            let is_tied = colours.contains(&colour);
            keys.push((colour, if is_tied { self.hash(state, &colours) } else { 0 }));
            colours[point] = colour;
        }
        let colours = ranked(&keys);
        let mut order = ranked(&colours.iter().zip(0u32..).collect::<SmallVec<[_; 12]>>());
        let hash = self.hash(state, &order);

        // Points that can be swapped without changing the state may stay in any order.
        let mut undecided: Option<u32> = None;
        for (point, &colour) in colours.iter().enumerate() {
            let Some(before) = colours[..point].iter().rposition(|&other| other == colour) else {
                continue;
            };
            order.swap(before, point);
            if undecided.is_none_or(|first| colour < first) && self.hash(state, &order) != hash {
                undecided = Some(colour);
            }
            order.swap(before, point);
        }
        let Some(cell) = undecided else { return hash };
        let put_first = |chosen: usize| {
            let behind = |(point, &colour)| colour + u32::from(colour == cell && point != chosen);
            self.canonical(state, colours.iter().enumerate().map(behind).collect())
        };
        colours.iter().positions(|&colour| colour == cell).map(put_first).fold(!0, u64::min)
    }

    fn hash(&mut self, state: &[Word], colours: &[u32]) -> u64 {
        let colouring = digest(colours.iter().map(|&colour| colour.into()));
        digest(state.iter().map(|&word| self.part(word, colours, colouring)))
    }

    #[inline]
    fn part(&mut self, word: Word, colours: &[u32], colouring: u64) -> u64 {
        if word.is_node() || word.is(Class::Opaque) {
            let key = mix(colouring, word.bits().into());
            let slot = key as usize % CACHE_SLOTS;
            if self.cache[slot].0 != key {
                self.cache[slot] = (key, self.compound(word, colours, colouring));
            }
            return self.cache[slot].1;
        }
        match self.symmetry.points.get(word.index()).filter(|_| word.is_model()) {
            Some(Some(point)) => 1 << 32 | u64::from(colours[*point as usize]),
            _ => word.bits().into(),
        }
    }

    fn compound(&mut self, word: Word, colours: &[u32], colouring: u64) -> u64 {
        let heap = self.heap;
        let Some(node) = heap.node(word) else {
            // The points in a set that is not listed cannot be renamed, so it matches only itself.
            let has_parts = matches!(heap.export(word), Value::Lazy(set) if !matches!(*set, Lazy::Nat | Lazy::Int | Lazy::Strings));
            return if has_parts { mix(colouring, word.bits().into()) } else { word.bits().into() };
        };
        if !node.has_models() {
            return word.bits().into();
        }
        let mut part = |word| self.part(word, colours, colouring);
        let items = node.iter().enumerate().map(|(index, item)| match node.shape() {
            Shape::Set => mix(u64::MAX, part(item)),
            _ => mix(mix(0, part(heap.key(node, index))), part(item)),
        });
        mix(node.shape() as u64, items.fold(0, u64::wrapping_add))
    }
}

/// The terms do not wait for each other, which makes this quicker than a chain.
#[inline]
pub fn digest(words: impl Iterator<Item = u64>) -> u64 {
    words.zip(0..).map(|(word, place)| mix(place, word)).fold(0, u64::wrapping_add)
}
