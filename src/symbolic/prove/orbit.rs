//! The ground instances of a lemma: all of them to assume it, and one of each kind to check it.

use super::system::{At, System};
use crate::eval::{Error, Result};
use crate::model::{Clause, Count, Cube, Lemma, Literal, Range, Renaming, Sorts};
use crate::symbolic::circuit::{FALSE, TRUE, Term};
use crate::value::Value;
use foldhash::HashMap;
use itertools::Itertools;
use std::ops::ControlFlow;

/// Of a lemma with more instances, the solver is told only the representatives. That is sound, as
/// it then knows less than is true.
const MAX_INSTANCES: usize = 200_000;

/// For each of a cube's members, what it stands for.
type Images<'v> = Vec<&'v Value>;

fn orbit_size(members: &[Value], sorts: &Sorts) -> usize {
    let sizes = members.iter().filter_map(|member| sorts.peers(member)).map(<[Value]>::len);
    sizes.fold(1, usize::saturating_mul)
}

/// With `all`, every way to instantiate a cube. Otherwise one way from each orbit of those.
fn instances<'v>(
    cube: &Cube,
    members: &'v [Value],
    sorts: &'v Sorts,
    all: bool,
) -> Vec<Images<'v>> {
    let distinct = cube.distinct(sorts);
    let mut rows = vec![Images::new()];
    for (index, member) in members.iter().enumerate() {
        let differs = |earlier: &Value| distinct.iter().any(|(a, b)| a == earlier && b == member);
        let others: Vec<_> = members[..index].iter().positions(differs).collect();
        let choices = match sorts.peers(member) {
            Some(peers) if all => peers,
            _ => &members[..=index],
        };
        let extended = rows.iter().flat_map(|row| {
            let is_allowed = |image: &&Value| {
                (all || *image == member || row.contains(image) && sorts.are_peers(image, member))
                    && others.iter().all(|&other| row[other] != *image)
            };
            let images: Vec<_> = choices.iter().filter(is_allowed).collect();
            images.into_iter().map(move |image| [&row[..], &[image]].concat())
        });
        rows = extended.collect();
    }
    rows
}

/// A conjunction in one form, unless it is plainly false.
fn normalised(mut terms: Vec<Term>) -> Option<Vec<Term>> {
    terms.retain(|&term| term != TRUE);
    terms.sort_unstable();
    terms.dedup();
    (!terms.contains(&FALSE) && terms.windows(2).all(|pair| pair[0] != !pair[1])).then_some(terms)
}

impl System<'_, '_> {
    /// The instances of a cube, each as its terms.
    fn ground(&mut self, cube: &Cube, at: At, all: bool) -> Result<Vec<Vec<Term>>> {
        let sorts = &self.instance.sorts;
        let members = cube.members(sorts);
        // Each part depends on few members, so most instances share its term.
        let mut reads: Vec<Vec<usize>> = (cube.literals.iter().map(|one| one.members(sorts)))
            .map(|own| members.iter().positions(|member| own.contains(member)).collect())
            .collect();
        reads.extend(cube.count.as_ref().map(|_| (0..members.len()).collect()));
        let (mut known, mut grounded) = (HashMap::default(), Vec::new());
        for images in instances(cube, &members, sorts, all) {
            if self.instance.context.control.is_stopped() {
                return Err(Error::stopped());
            }
            let mut terms = Vec::with_capacity(reads.len());
            for (part, read) in reads.iter().enumerate() {
                let key = (part, read.iter().map(|&index| images[index]).collect_vec());
                if let Some(&term) = known.get(&key) {
                    terms.push(term);
                    continue;
                }
                let renaming = read.iter().map(|&at| (members[at].clone(), images[at].clone()));
                let renaming = renaming.collect_vec();
                let term = match (cube.literals.get(part), &cube.count) {
                    (Some(literal), _) => self.literal(&literal.renamed(&renaming), at)?,
                    (None, count) => {
                        self.count(count.as_ref().expect("it is a part"), &renaming, at)?
                    }
                };
                terms.push(*known.entry(key).or_insert(term));
            }
            grounded.extend(normalised(terms));
        }
        Ok(grounded.into_iter().sorted_unstable().dedup().collect())
    }

    /// The same for a clause.
    fn ground_clause(&mut self, clause: &Clause, at: At, all: bool) -> Result<Vec<Vec<Term>>> {
        let (sorts, control) = (&self.instance.sorts, self.instance.context.control);
        // A representative has the members of each sort in the order of their first use.
        let is_first = |chosen: &[u8]| {
            let mut values =
                clause.variables.iter().zip(chosen).map(|(range, &at)| range.value(at));
            let last = values.next_back().expect("a variable was chosen");
            let mut earlier =
                sorts.peers(last).unwrap_or_default().iter().take_while(|peer| *peer != last);
            earlier.all(|peer| values.clone().contains(peer))
        };
        let is_closed = |range: &Range| {
            range.values().all(|value| {
                sorts.members_in(value).all(|member| member == *value)
                    && sorts
                        .peers(value)
                        .unwrap_or_default()
                        .iter()
                        .all(|peer| range.values().contains(peer))
            })
        };
        let all = all || !clause.variables.iter().all(is_closed);
        let mut grounded = Vec::new();
        let ended = clause.for_each_instance(&|chosen| all || is_first(chosen), &mut |values| {
            match clause.claims.iter().map(|claim| self.instance_of(claim, values, at)).collect() {
                _ if control.is_stopped() => return ControlFlow::Break(Error::stopped()),
                Ok(terms) => grounded.extend(normalised(terms)),
                Err(error) => return ControlFlow::Break(error),
            }
            ControlFlow::Continue(())
        });
        ended
            .break_value()
            .map_or_else(|| Ok(grounded.into_iter().sorted_unstable().dedup().collect()), Err)
    }

    fn count(&mut self, count: &Count, renaming: &Renaming, at: At) -> Result<Term> {
        let sorts = &self.instance.sorts;
        let choices = |member: &Value| {
            let peers = sorts.peers(member).unwrap_or_default().iter();
            peers.map(|peer| (member.clone(), peer.clone())).collect_vec()
        };
        let mut counted = Vec::new();
        for choice in choices(&count.member) {
            if count.is_apart && renaming.iter().any(|pair| pair.1 == choice.1) {
                continue;
            }
            let mut instances = Vec::new();
            for inner in count.inner.iter().map(choices).multi_cartesian_product() {
                let renaming = [renaming, std::slice::from_ref(&choice), &inner].concat();
                let mut cases = Vec::new();
                for case in &count.cases {
                    let case: Vec<Literal> =
                        case.iter().map(|one| one.renamed(&renaming)).collect();
                    let terms = self.literals(&case, at)?;
                    cases.push(self.encoder().arena.circuit.all(terms));
                }
                instances.push(self.encoder().arena.circuit.any(cases));
            }
            counted.push(self.encoder().arena.circuit.all(instances));
        }
        let arena = &mut self.encoder().arena;
        Ok(match count.least {
            least if least > counted.len() => FALSE,
            least if least == counted.len() => arena.circuit.all(counted),
            least => arena.thresholds(&counted, least)[least - 1],
        })
    }

    /// Holds where a representative of a lemma fails, and so in some permutation of each state in
    /// which the lemma does.
    pub fn violation(&mut self, lemma: &Lemma, at: At) -> Result<Term> {
        let cubes = match lemma {
            Lemma::Excludes(cube) => self.ground(cube, at, false)?,
            Lemma::Denies(clause) => self.ground_clause(clause, at, false)?,
            Lemma::Given(index) => return Ok(self.candidate_fails(*index, at)?.0),
        };
        let circuit = &mut self.encoder().arena.circuit;
        let cubes: Vec<_> = cubes.into_iter().map(|cube| circuit.all(cube)).collect();
        Ok(circuit.any(cubes))
    }

    /// What a lemma rules out before a step, in an order that is the same for equal lemmas.
    pub fn excluded(&mut self, lemma: &Lemma) -> Result<Vec<Vec<Term>>> {
        match lemma {
            Lemma::Excludes(cube) => {
                let sorts = &self.instance.sorts;
                self.ground(cube, At::Now, orbit_size(&cube.members(sorts), sorts) <= MAX_INSTANCES)
            }
            Lemma::Denies(clause) => self.ground_clause(clause, At::Now, true),
            Lemma::Given(_) => Ok(vec![vec![self.violation(lemma, At::Now)?]]),
        }
    }
}
