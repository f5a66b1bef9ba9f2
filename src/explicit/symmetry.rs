//! Fingerprints that are equal for states which a permutation of a symmetry maps to one another.
//!
//! A state is hashed under a *colouring*: each moved name, or *point*, counts as its colour, and sets
//! and functions are hashed without regard to order. A colouring without ties stands for a permutation.
//! Where the group permutes its orbits freely, the canonical one is found by individualisation and
//! refinement (McKay 1981); in any other group, all members are tried.
//!
//! Of a `SYMMETRY`, it is for the user to see that the spec is symmetric: `CHOOSE` over points, for one, is not.

use super::fingerprint::Digest;
use super::group::{Colours, Group, Symmetry, ranked};
use super::heap::{Heap, Shape, Word, stir};
use crate::value::mix;
use itertools::Itertools;
use smallvec::SmallVec;

const CACHE_BITS: u32 = 16;
const MARKED: u32 = u32::MAX;
/// The points whose roles are found together.
const LANES: usize = 8;

/// Each worker has its own. The caches are direct-mapped.
pub struct Canoniser<'s> {
    symmetry: &'s Symmetry,
    heap: &'s Heap,
    /// A node, a colouring, and the node's hash under that.
    hashes: Vec<(Word, u64, Digest)>,
    /// A node, the first of some points, and their roles in it.
    roles: Vec<(Word, u32, Roles)>,
}

/// What some points do in a value, as far as no permutation changes that. Points that a permutation
/// can swap have the same role, and others seldom have.
#[derive(Clone, Copy, Default)]
struct Roles {
    /// A hash of the value with each point's orbit in its place.
    whole: u32,
    /// By point. It is 0 for one that does not occur.
    each: [u16; LANES],
}

impl Roles {
    /// Adds a part, with a hash of where it stands.
    #[inline]
    fn add(&mut self, part: Roles, place: u64) {
        let context = mix(place, part.whole.into());
        self.whole = self.whole.wrapping_add(context as u32);
        for (own, role) in self.each.iter_mut().zip(part.each) {
            *own = own.wrapping_add((role ^ role >> 7).wrapping_mul((context >> 48) as u16 | 1));
        }
    }
}

#[inline]
fn slot(word: Word, salt: u64) -> usize {
    (stir(salt, word) >> (64 - CACHE_BITS)) as usize
}

impl<'s> Canoniser<'s> {
    pub fn new(symmetry: &'s Symmetry, heap: &'s Heap) -> Self {
        let hashes = vec![Default::default(); 1 << CACHE_BITS];
        Canoniser { symmetry, heap, hashes, roles: vec![Default::default(); 1 << CACHE_BITS] }
    }

    pub fn digest(&mut self, state: &[Word]) -> Digest {
        let least = match &self.symmetry.group {
            Group::Free(orbits) => {
                let colours = self.by_roles(state, orbits);
                self.canonical(state, colours)
            }
            Group::Listed(all) => {
                all.iter().map(|one| self.hash(state, one)).min().expect("a group has a member")
            }
        };
        // The least of several hashes is not spread evenly.
        least.at(0)
    }

    /// The first refinement, which is mostly the last.
    fn by_roles(&mut self, state: &[Word], orbits: &[u32]) -> Colours {
        let mut keys = SmallVec::<[u64; 12]>::new();
        for (some, first) in orbits.chunks(LANES).zip((0..).step_by(LANES)) {
            let mut all = Roles::default();
            (0..)
                .zip(state)
                .for_each(|(place, &word)| all.add(self.roles(word, orbits, first), place));
            keys.extend(
                some.iter()
                    .zip(all.each)
                    .map(|(&orbit, role)| u64::from(orbit) << 16 | u64::from(role)),
            );
        }
        ranked(&keys)
    }

    #[inline]
    fn roles(&mut self, word: Word, orbits: &[u32], first: u32) -> Roles {
        if word.is_node() {
            let slot = slot(word, first.into());
            if (self.roles[slot].0, self.roles[slot].1) != (word, first) {
                self.roles[slot] = (word, first, self.roles_in_node(word, orbits, first));
            }
            return self.roles[slot].2;
        }
        match self.heap.point(word) {
            Some(point) => Roles {
                whole: !orbits[point as usize],
                each: std::array::from_fn(|lane| u16::from(first + lane as u32 == point)),
            },
            None => self.without_roles(word),
        }
    }

    #[inline]
    fn without_roles(&self, word: Word) -> Roles {
        Roles { whole: self.heap.digest(word).0[0] as u32, ..Roles::default() }
    }

    #[inline(never)]
    fn roles_in_node(&mut self, word: Word, orbits: &[u32], first: u32) -> Roles {
        let Some(node) = self.heap.node(word).filter(|node| node.has_points()) else {
            return self.without_roles(word);
        };
        let moved_keys = self.heap.node(node.keys).filter(|keys| keys.has_points());
        let mut all = Roles::default();
        for (item, place) in node.iter().zip(0..) {
            let item = self.roles(item, orbits, first);
            match (node.shape(), moved_keys) {
                (Shape::Set, _) => all.add(item, u64::MAX),
                (Shape::Function, Some(keys)) => {
                    let mut pair = Roles::default();
                    pair.add(self.roles(keys.at(place), orbits, first), 0);
                    pair.add(item, 1);
                    all.add(pair, u64::MAX - 1);
                }
                _ => all.add(item, place as u64),
            }
        }
        all
    }

    /// Tells tied points apart by the state's hash with one of them marked.
    fn refined(&mut self, state: &[Word], mut colours: Colours) -> Colours {
        let mut keys = SmallVec::<[(u32, u64); 12]>::new();
        for point in 0..colours.len() {
            let colour = std::mem::replace(&mut colours[point], MARKED);
            let is_tied = colours.contains(&colour);
            keys.push((colour, if is_tied { self.hash(state, &colours).0[0] } else { 0 }));
            colours[point] = colour;
        }
        ranked(&keys)
    }

    fn canonical(&mut self, state: &[Word], colours: Colours) -> Digest {
        let ahead = |(point, colour): (usize, &u32)| {
            colours[..point].iter().filter(|it| *it == colour).count()
        };
        let mut order: Colours =
            colours.iter().enumerate().map(|it| it.1 + ahead(it) as u32).collect();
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
            let colours = self.refined(state, colours.iter().enumerate().map(behind).collect());
            self.canonical(state, colours)
        };
        colours
            .iter()
            .positions(|&colour| colour == cell)
            .map(put_first)
            .min()
            .expect("a cell has a point")
    }

    fn hash(&mut self, state: &[Word], colours: &[u32]) -> Digest {
        // Up to three colours fit into a word.
        let packed = |some: &[u32]| {
            some.iter().fold(0, |all, &colour| all << 21 | u64::from(colour.wrapping_add(1)))
        };
        let colouring = colours.chunks(3).map(packed).fold(0, mix);
        Digest::of_row(state.iter().map(|&word| self.part(word, colours, colouring)))
    }

    #[inline]
    fn part(&mut self, word: Word, colours: &[u32], colouring: u64) -> Digest {
        if word.is_node() {
            let slot = slot(word, colouring);
            if (self.hashes[slot].0, self.hashes[slot].1) != (word, colouring) {
                self.hashes[slot] = (word, colouring, self.compound(word, colours, colouring));
            }
            return self.hashes[slot].2;
        }
        match self.heap.point(word) {
            Some(point) => Digest::of_number(1 << 32 | u64::from(colours[point as usize])),
            // The points in a set that is not listed cannot be renamed, so it matches only itself.
            None if self.heap.hides_points(word) => {
                let colours = colours.iter().map(|&colour| Digest::of_number(colour.into()));
                self.heap.digest(word).after(Digest::of_row(colours))
            }
            None => self.heap.digest(word),
        }
    }

    #[inline(never)]
    fn compound(&mut self, word: Word, colours: &[u32], colouring: u64) -> Digest {
        let heap = self.heap;
        let Some(node) = heap.node(word).filter(|node| node.has_points()) else {
            return heap.digest(word);
        };
        let mut part = |word| self.part(word, colours, colouring);
        let items: Digest =
            match (node.shape(), heap.node(node.keys).filter(|keys| keys.has_points())) {
                (Shape::Set, _) => node.iter().map(|item| part(item).at(u64::from(u32::MAX))).sum(),
                (Shape::Function, Some(keys)) => keys
                    .iter()
                    .zip(node.iter())
                    .map(|(key, item)| part(item).after(part(key)))
                    .sum(),
                _ => return heap.digest_of_parts(node, part),
            };
        items.after(Digest::of_number(node.shape() as u64))
    }
}
