//! The permutations by which a search is reduced: those of a `SYMMETRY`, and those of the sorts.

use crate::eval::{self, Error};
use crate::value::Value;
use foldhash::HashSet;
use itertools::Itertools;
use smallvec::SmallVec;

/// The most members of a group that has to be gone through.
const MAX_LISTED: usize = 1 << 20;

/// By point. A colour is the first place of a cell, in an ordered partition of the points.
pub type Colours = SmallVec<[u32; 12]>;

pub struct Symmetry {
    /// The names that it may move, ascending.
    pub points: Vec<Value>,
    pub group: Group,
    /// The sorts that have made it larger than what was declared.
    pub sorts: Vec<Vec<Value>>,
}

pub enum Group {
    /// Every permutation that keeps these colours.
    Free(Colours),
    Listed(Vec<Colours>),
}

impl Symmetry {
    /// For the group that a set of permutations generates with all those of some sorts. The sorts are
    /// left out if the set alone gives a group that has to be listed.
    pub fn new(declared: &Value, mut sorts: Vec<Vec<Value>>) -> eval::Result<Symmetry> {
        let declared = declared.listed()?;
        let mut points = sorts.concat();
        for generator in declared.iter() {
            let domain = generator.domain()?;
            let are_models = domain.iter().all(|key| matches!(key, Value::Model(_)));
            if !are_models || Value::set(generator.range()?.to_vec())? != Value::Set(domain.clone())
            {
                return Err(generator.expected("a permutation of model values").into());
            }
            points.extend(domain.iter().cloned());
        }
        let points: Vec<_> = points.into_iter().sorted().dedup().collect();
        let number = |point: &Value| points.binary_search(point).expect("it is a point");
        let as_colours = |generator: &Value| -> Colours {
            points
                .iter()
                .map(|point| number(generator.apply(point).unwrap_or(point)) as u32)
                .collect()
        };
        let generators: Vec<_> = declared.iter().map(as_colours).collect();

        // Transpositions that connect an orbit generate all of its permutations.
        let swaps = |one: &&Colours| (0..).zip(*one).filter(|(from, to)| from != *to).count() == 2;
        let mut free = orbits(points.len(), generators.iter());
        if free != orbits(points.len(), generators.iter().filter(swaps)) {
            let group = Group::Listed(closure(points.len(), &generators)?);
            return Ok(Symmetry { points, group, sorts: Vec::new() });
        }
        sorts.retain(|sort| !sort.iter().map(|point| free[number(point)]).all_equal());
        for pair in sorts.iter().flat_map(|sort| sort.windows(2)) {
            join(&mut free, number(&pair[0]), number(&pair[1]));
        }
        Ok(Symmetry { points, group: Group::Free(ranked(&free)), sorts })
    }
}

/// For each point, the least one in its orbit.
fn orbits<'a>(count: usize, generators: impl Iterator<Item = &'a Colours>) -> Colours {
    let mut least: Colours = (0..count as u32).collect();
    for (from, &to) in generators.flat_map(|generator| generator.iter().enumerate()) {
        join(&mut least, from, to as usize);
    }
    least
}

fn join(least: &mut Colours, one: usize, other: usize) {
    let (a, b) = (least[one], least[other]);
    if a != b {
        least.iter_mut().filter(|one| **one == a.max(b)).for_each(|one| *one = a.min(b));
    }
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
pub fn ranked<K: Ord>(keys: &[K]) -> Colours {
    keys.iter().map(|key| keys.iter().filter(|other| *other < key).count() as u32).collect()
}
