//! IC3 (Bradley, 2011), with each lemma lifted to all permutations of the sorts, as in IC3PO (Goel
//! and Sakallah, 2021).
//!
//! Frame `k` holds of every state that `k` steps or fewer reach. It is the lemmas of level `k` and
//! above; frame 0 is the initial states. A fault in the last frame is traced backwards, until a
//! lemma rules it out or it starts in an initial state. Once two frames are equal they are inductive.

use super::lemmas::Lemmas;
use super::system::{At, Fault, Found, System};
use crate::model::Lemma;
use crate::symbolic::bounded::Ending;
use crate::symbolic::circuit::Term;
use crate::symbolic::unrolling::Example;
use itertools::Itertools;
use std::collections::BTreeMap;

pub enum Conclusion {
    Proof(Vec<Lemma>),
    /// The steps to a fault, from an initial state on. With unbounded integers they need not connect.
    Path(Fault, Vec<Example>),
}

pub struct Ic3<'a, 'm> {
    pub system: System<'a, 'm>,
    lemmas: Lemmas,
    /// Those that hold after any number of steps.
    lasting: Vec<usize>,
    /// The last frame that each of the others is known to be in.
    levels: BTreeMap<usize, usize>,
    /// A switch for each frame, which turns on all later ones.
    frames: Vec<Term>,
}

impl<'a, 'm> Ic3<'a, 'm> {
    pub fn new(system: System<'a, 'm>) -> Self {
        let frames = vec![system.is_initial];
        Ic3 {
            system,
            lemmas: Lemmas::default(),
            lasting: Vec::new(),
            levels: BTreeMap::new(),
            frames,
        }
    }

    /// Takes guesses, before the first [`Ic3::run`]. Returns a proof, if some of them are one.
    pub fn offer(&mut self, guesses: Vec<Lemma>) -> Result<Option<Vec<Lemma>>, Ending> {
        let _phase = tracing::info_span!("guesses", count = guesses.len()).entered();
        for lemma in guesses {
            // A conjunct that may be undefined cannot be written before those that guard it.
            if let Lemma::Given(index) = lemma {
                match self.system.candidate_fails(index, At::Now) {
                    Ok((_, undefined)) if !self.system.is_possible(&[undefined])? => {}
                    _ => continue,
                }
            }
            let at_start = self.system.violation(&lemma, At::Start)?;
            if !self.system.can_start(&[at_start])? {
                self.levels.insert(self.lemmas.add(&mut self.system, lemma)?, 0);
            }
        }
        self.settle()?;
        match self.system.fault(&self.lemmas.switches(&self.lasting))? {
            None => self.proof(self.lasting.clone()).map(Some),
            Some(_) => Ok(None),
        }
    }

    /// Finds the lemmas that hold after any number of steps, and returns them.
    pub fn settle(&mut self) -> Result<Vec<Lemma>, Ending> {
        let all = self.lasting.iter().chain(self.levels.keys()).copied().unique().collect();
        self.lasting = self.lemmas.inductive(&mut self.system, all)?;
        self.levels.retain(|index, _| !self.lasting.contains(index));
        Ok(self.named(&self.lasting))
    }

    fn named(&self, indices: &[usize]) -> Vec<Lemma> {
        indices.iter().map(|&index| self.lemmas.all[index].lemma.clone()).collect()
    }

    fn proof(&mut self, lemmas: Vec<usize>) -> Result<Vec<Lemma>, Ending> {
        let needed = self.lemmas.needed(&mut self.system, lemmas)?;
        Ok(self.named(&needed))
    }

    fn frame(&self, level: usize) -> Vec<Term> {
        [vec![self.frames[level]], self.lemmas.switches(&self.lasting)].concat()
    }

    /// Calls `cleared` with each number of steps within which there is no fault. After a path, it
    /// can be run again, with a finer vocabulary.
    pub fn run(&mut self, cleared: impl Fn(usize)) -> Result<Conclusion, Ending> {
        loop {
            let last = self.frames.len() - 1;
            let _phase = tracing::info_span!("frame", last, lemmas = self.levels.len()).entered();
            while let Some((fault, found)) = self.system.fault(&self.frame(last))? {
                if let Some(path) = self.block(found)? {
                    return Ok(Conclusion::Path(fault, path));
                }
            }
            cleared(last);
            let switch = self.system.encoder().arena.circuit.input();
            if last > 0 {
                self.imply(self.frames[last], switch);
            }
            self.frames.push(switch);
            if let Some(level) = self.propagate()? {
                let above = self.levels.iter().filter(|pair| *pair.1 > level).map(|pair| *pair.0);
                let lemmas = self.lasting.iter().copied().chain(above).unique().collect();
                return self.proof(lemmas).map(Conclusion::Proof);
            }
        }
    }

    fn imply(&mut self, premise: Term, conclusion: Term) {
        let encoder = self.system.encoder();
        encoder.solver.assert_any(&encoder.arena.circuit, &[!premise, conclusion]);
    }

    fn raise(&mut self, index: usize, level: usize) {
        let known = self.levels.entry(index).or_default();
        *known = level.max(*known);
        self.imply(self.frames[level], self.lemmas.all[index].switch);
    }

    /// Moves a lemma of a frame to the next one, if steps keep it.
    fn push(&mut self, index: usize, level: usize) -> Result<bool, Ending> {
        let terms = self.system.entering(&self.frame(level), &[self.lemmas.all[index].broken]);
        let is_kept = !self.system.is_possible(&terms)?;
        if is_kept {
            self.raise(index, level + 1);
        }
        Ok(is_kept)
    }

    /// Returns a frame that has become equal to the next.
    fn propagate(&mut self) -> Result<Option<usize>, Ending> {
        for level in 0..self.frames.len() - 1 {
            let own = self.levels.iter().filter(|pair| *pair.1 == level).map(|pair| *pair.0);
            let mut are_kept = true;
            for index in own.collect_vec() {
                are_kept &= self.push(index, level)?;
            }
            if are_kept && level > 0 {
                return Ok(Some(level));
            }
        }
        Ok(None)
    }

    /// Rules a state out of the last frame, or returns a shortest path to it.
    fn block(&mut self, found: Found) -> Result<Option<Vec<Example>>, Ending> {
        let mut path = vec![found];
        while let Some(Found { cube, .. }) = path.last() {
            let mut level = self.frames.len() - path.len();
            let at_start = self.system.literals(cube, At::Start)?;
            if level == 0 || self.system.can_start(&at_start)? {
                return Ok(Some(path.into_iter().rev().map(|found| found.example).collect()));
            }
            let (frame, after) = (self.frame(level - 1), self.system.literals(cube, At::Next)?);
            if let Some(before) = self.system.find(&self.system.entering(&frame, &after))? {
                path.push(before);
                continue;
            }
            let lemma = self.system.generalise(cube, &frame)?;
            tracing::debug!(level, ?lemma);
            let index = self.lemmas.add(&mut self.system, lemma)?;
            self.raise(index, level);
            while level + 1 < self.frames.len() && self.push(index, level)? {
                level += 1;
            }
            path.pop();
        }
        Ok(None)
    }
}
