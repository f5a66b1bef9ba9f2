//! Finds the cheapest clause that rules out one state and none of the evidence.
//!
//! Its claims all hold in that state, and each row of the evidence falsifies one of them: they are a
//! hitting set. The rows are found as they are needed, each as like the state as can be, since a
//! row with few false claims leaves few to branch on.

use super::evidence::{Evidence, refutation};
use super::widen::{Lifted, MAX_INSTANCES, Reach, lifted};
use crate::eval::{Error, Result};
use crate::model::{Claim, Clause, Positions};
use crate::symbolic::circuit::Term;
use crate::symbolic::prove::system::{At, System};
use fixedbitset::FixedBitSet;
use foldhash::HashMap;
use itertools::Itertools;

pub struct Candidate<'c> {
    claim: &'c Claim,
    term: Term,
    /// Without that of its values, each of which costs 1 in a clause.
    cost: u32,
    is_fixed: bool,
    /// A bit for each of those values. Two may share one.
    values: u128,
}

impl<'c> Candidate<'c> {
    /// A claim costs more the further it is from the cause.
    pub fn new(claim: &'c Claim, term: Term, distance: u32) -> Self {
        let values = claim
            .template
            .holes
            .iter()
            .zip(&claim.args)
            .filter(|pair| !pair.0.universe.is_enumeration());
        let values = values.fold(0, |all, (hole, &at)| {
            all | 1 << ((13 * hole.universe.number + usize::from(at)) % 128)
        });
        Candidate {
            claim,
            term,
            cost: claim.template.cost + 2 * distance,
            is_fixed: distance == 0,
            values,
        }
    }
}

/// What finding a row costs for each candidate, in operations on words.
const ROW_WORK: usize = 60;
/// After the first clause, so many are looked for, with so much more cost and work.
const MAX_FOUND: usize = 12;
const SLACK: u32 = 2;
const EXTRA_WORK: usize = 5_000_000;

pub struct Separation<'p, 'a, 'm, 's> {
    system: &'p mut System<'a, 'm>,
    evidence: &'p mut Evidence<'s>,
    /// Ascending by cost.
    candidates: Vec<Candidate<'p>>,
    reach: Reach,
    /// Each has the candidates that are false in it.
    rows: Vec<FixedBitSet>,
    chosen: Vec<usize>,
    /// The clauses so far, and their claims.
    found: Vec<Lifted>,
    solutions: Vec<Vec<usize>>,
    pub work: usize,
    most_work: usize,
}

impl<'p, 'a, 'm, 's> Separation<'p, 'a, 'm, 's> {
    pub fn new(
        system: &'p mut System<'a, 'm>,
        evidence: &'p mut Evidence<'s>,
        mut candidates: Vec<Candidate<'p>>,
        reach: Reach,
        most_work: usize,
    ) -> Self {
        candidates.sort_by_key(|candidate| candidate.cost);
        let (rows, chosen, found, solutions) = Default::default();
        Separation {
            system,
            evidence,
            candidates,
            reach,
            rows,
            chosen,
            found,
            solutions,
            work: 0,
            most_work,
        }
    }

    /// Some of the cheapest clauses that cost no more than this, and the cost of the first.
    pub fn cheapest(&mut self, mut most: u32) -> Result<(Vec<Lifted>, u32)> {
        let mut allowed = FixedBitSet::with_capacity(self.candidates.len());
        allowed.insert_range(..);
        let (mut budget, mut least) = (0, None);
        while budget < most && !self.is_over() {
            budget += 1;
            self.branch(Vec::new(), 0, allowed.clone(), budget)?;
            if !self.found.is_empty() {
                most = most.min(*least.get_or_insert(budget) + SLACK);
            }
        }
        Ok((std::mem::take(&mut self.found), least.unwrap_or(most)))
    }

    fn is_over(&self) -> bool {
        self.work > self.most_work || self.found.len() >= MAX_FOUND
    }

    /// The claims that the cause fixes, less each that is not needed. It may be far from the cheapest.
    pub fn pare(&mut self) -> Result<Option<Lifted>> {
        self.work = 0;
        let mut open = Vec::new();
        let mut seen = 0;
        let mut found = loop {
            self.catch_up(&mut open, &mut seen);
            open.retain(|&row| self.is_open(row));
            if open.is_empty() {
                match self.examine()? {
                    None if self.work < self.most_work => continue,
                    found => break found,
                }
            }
            let hits =
                |&index: &usize| open.iter().filter(|&&row| self.rows[row].contains(index)).count();
            let fixed = self.rows[open[0]].ones().filter(|&index| self.candidates[index].is_fixed);
            let Some(best) = fixed.rev().max_by_key(hits) else { return Ok(None) };
            self.chosen.push(best);
        };
        for index in (0..self.chosen.len()).rev().filter(|_| found.is_some()).collect_vec() {
            let claim = self.chosen.remove(index);
            match self.examine()? {
                None => self.chosen.insert(index, claim),
                smaller => found = smaller,
            }
        }
        Ok(found)
    }

    fn is_open(&self, row: usize) -> bool {
        self.chosen.iter().all(|&index| !self.rows[row].contains(index))
    }

    fn catch_up(&self, open: &mut Vec<usize>, seen: &mut usize) {
        open.extend((*seen..self.rows.len()).filter(|&row| self.is_open(row)));
        *seen = self.rows.len();
    }

    /// The number of candidates within a budget.
    fn affordable(&self, budget: u32) -> usize {
        self.candidates.partition_point(|candidate| candidate.cost <= budget)
    }

    /// `open` are those of the first `seen` rows in which all chosen claims hold.
    fn branch(
        &mut self,
        mut open: Vec<usize>,
        mut seen: usize,
        mut allowed: FixedBitSet,
        budget: u32,
    ) -> Result<()> {
        if self.system.instance.context.control.is_stopped() {
            return Err(Error::stopped());
        }
        self.catch_up(&mut open, &mut seen);
        if open.is_empty() {
            let chosen = self.chosen.iter().copied().sorted().collect_vec();
            if self.solutions.iter().any(|known| known.iter().all(|claim| chosen.contains(claim))) {
                return Ok(());
            }
            if let Some(found) = self.examine()? {
                self.most_work = self.most_work.min(2 * self.work + EXTRA_WORK);
                self.solutions.push(chosen);
                self.found.push(found);
                return Ok(());
            }
            self.catch_up(&mut open, &mut seen);
        }
        allowed.remove_range(self.affordable(budget)..);
        let paid = self.chosen.iter().fold(0, |all, &index| all | self.candidates[index].values);
        let words = allowed.as_slice().len();
        self.work += words * open.len();
        let Some(&row) =
            open.iter().min_by_key(|&&row| self.rows[row].intersection_count(&allowed))
        else {
            return Ok(());
        };
        let least = self.candidates.first().map_or(0, |first| first.cost);
        for index in self.rows[row].intersection(&allowed).collect_vec() {
            if self.is_over() {
                break;
            }
            allowed.remove(index);
            let Candidate { cost, values, .. } = self.candidates[index];
            let Some(left) = budget.checked_sub(cost + (values & !paid).count_ones()) else {
                continue;
            };
            if left >= 2 * least || self.can_end(&open, index, &allowed, left) {
                let rest =
                    open.iter().copied().filter(|&row| !self.rows[row].contains(index)).collect();
                self.work += open.len() + words;
                self.chosen.push(index);
                self.branch(rest, seen, allowed.clone(), left)?;
                self.chosen.pop();
                self.catch_up(&mut open, &mut seen);
            }
        }
        Ok(())
    }

    /// Whether a candidate, perhaps with one more, is false in each of some rows.
    fn can_end(
        &mut self,
        open: &[usize],
        index: usize,
        allowed: &FixedBitSet,
        budget: u32,
    ) -> bool {
        let count = self.affordable(budget).div_ceil(usize::BITS as usize);
        let mut last: smallvec::SmallVec<[usize; 32]> = allowed.as_slice()[..count].into();
        for row in open.iter().rev().map(|&row| &self.rows[row]) {
            self.work += 1;
            if !row.contains(index) {
                self.work += count;
                let mut any = 0;
                for (last, word) in last.iter_mut().zip(row.as_slice()) {
                    *last &= word;
                    any |= *last;
                }
                if any == 0 {
                    return false;
                }
            }
        }
        true
    }

    /// The clause of the chosen claims, unless the evidence refutes it. That adds a row.
    fn examine(&mut self) -> Result<Option<Lifted>> {
        if self.add_row(None)? {
            return Ok(None);
        }
        let (clause, origin) =
            lifted(self.chosen.iter().map(|&index| self.candidates[index].claim), self.reach);
        if clause.size() > MAX_INSTANCES {
            self.work += self.most_work / 100 + 1;
            return Ok(None);
        }
        loop {
            self.work += clause.size() * ROW_WORK;
            if let Some((values, _)) = refutation(self.system, &mut self.evidence.near, &clause)? {
                self.add_row(Some(&Renaming::new(&clause, &origin, &values, self.reach)))?;
                return Ok(None);
            }
            if !self.evidence.fetch_refutation(self.system, &clause)? {
                return Ok(Some((clause, origin)));
            }
        }
    }

    fn image(&mut self, index: usize, renaming: Option<&Renaming>) -> Result<Option<Term>> {
        let Candidate { claim, term, .. } = self.candidates[index];
        match renaming.map(|renaming| renaming.of(claim)) {
            Some(Some(args)) if args != claim.args => Ok(Some(
                self.system.claim(&claim.template, args, At::Now)?.negated_if(!claim.holds),
            )),
            Some(None) => Ok(None),
            _ => Ok(Some(term)),
        }
    }

    /// Adds a state in which the images of the chosen claims hold, if there is one.
    fn add_row(&mut self, renaming: Option<&Renaming>) -> Result<bool> {
        let mut states = self.evidence.near.matches(&[]).collect_vec();
        let mut row = FixedBitSet::with_capacity(self.candidates.len());
        let chosen = self.chosen.clone();
        for (place, index) in chosen.iter().copied().chain(0..self.candidates.len()).enumerate() {
            let column = self.image(index, renaming)?;
            let column = column
                .map(|term| self.evidence.near.column(&self.system.encoder().arena.circuit, term));
            match column
                .filter(|column| states.iter().any(|&(at, bits)| bits & column.word(at) != 0))
            {
                Some(column) => states.retain_mut(|(at, bits)| {
                    *bits &= column.word(*at);
                    *bits != 0
                }),
                None if place < chosen.len() => return Ok(false),
                None => row.insert(index),
            }
        }
        self.work += self.candidates.len() * ROW_WORK;
        self.rows.push(row);
        Ok(true)
    }
}

/// Takes values to others that stand to each other as they do. By universe, and then by position.
struct Renaming(HashMap<usize, Vec<Option<u8>>>);

impl Renaming {
    /// It takes one instance of a clause to another, and as many other values as it can.
    fn new(clause: &Clause, from: &[u8], to: &[u8], reach: Reach) -> Renaming {
        let mut images: HashMap<usize, Vec<Option<u8>>> = HashMap::default();
        for ((range, &from), &to) in clause.variables.iter().zip(from).zip(to) {
            let blank = || vec![None; range.universe.values.len()];
            images.entry(range.universe.number).or_insert_with(blank)[usize::from(from)] = Some(to);
        }
        for range in clause.variables.iter().unique_by(|range| range.universe.number) {
            let images = images.entry(range.universe.number).or_default();
            for from in 0..images.len() as u8 {
                let fits = |&to: &u8| {
                    let mut known =
                        (0..).zip(images.iter()).filter_map(|(at, image)| Some((at, (*image)?)));
                    known.all(|(at, image): (u8, u8)| {
                        image != to && (!range.universe.is_ordered || (at < from) == (image < to))
                    })
                };
                let peers = range.with(reach.peers(range, from)).positions();
                images[usize::from(from)] =
                    images[usize::from(from)].or([from].into_iter().chain(peers).find(fits));
            }
        }
        Renaming(images)
    }

    fn of(&self, claim: &Claim) -> Option<Positions> {
        let image =
            |(hole, &at): (&crate::model::Range, &u8)| match self.0.get(&hole.universe.number) {
                Some(images) => images[usize::from(at)].filter(|&image| hole.has(image)),
                None => Some(at),
            };
        claim.template.holes.iter().zip(&claim.args).map(image).collect()
    }
}
