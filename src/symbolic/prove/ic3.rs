//! IC3 (Bradley, 2011), with each lemma lifted to all permutations of the sorts, as in IC3PO (Goel
//! and Sakallah, 2021).
//!
//! Frame `k` holds of every state that `k` steps or fewer reach. It is the lemmas of level `k` and
//! above; frame 0 is the initial states. A fault in the last frame is traced backwards, until a
//! lemma rules it out or it starts in an initial state. Once two frames are equal they are inductive.

use super::lemmas::Lemmas;
use super::system::{At, Fault, Found, System};
use crate::model::{Cube, Lemma};
use crate::symbolic::bounded::Ending;
use crate::symbolic::circuit::Term;

use crate::symbolic::unrolling::Example;
use itertools::Itertools;
use std::collections::BTreeMap;

/// A proof that has learnt this many lemmas is likely to gain from guesses.
const PATIENCE: usize = 25;

pub enum Conclusion {
    Proof(Vec<Lemma>),
    /// Comes once at most.
    Slow,
    /// Comes after each stretch of work, for the caller to look around.
    Pause,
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
    /// How many more lemmas are learnt before [`Conclusion::Slow`].
    patience: Option<usize>,
    last_pause: usize,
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
            patience: Some(PATIENCE),
            last_pause: 0,
        }
    }

    /// Returns a proof, if some of the lemmas are one with these guesses.
    pub fn offer(&mut self, guesses: Vec<Lemma>) -> Result<Option<Vec<Lemma>>, Ending> {
        self.admit(guesses)?;
        match self.system.fault(&self.lemmas.switches(&self.lasting))? {
            None => self.proof(self.lasting.clone()).map(Some),
            Some(_) => Ok(None),
        }
    }

    /// The inductive ones among some guesses, each as strong as it can be made.
    pub fn sift(mut self, guesses: Vec<Cube>) -> Result<Vec<Lemma>, Ending> {
        let kept = self.admit(guesses.into_iter().map(Lemma::Excludes).collect())?;
        let frame = self.lemmas.switches(&self.lasting);
        let strengthen = |lemma| match lemma {
            Lemma::Excludes(cube) => self.system.relaxed(cube, &frame).map(Lemma::Excludes),
            given => Ok(given),
        };
        kept.into_iter().map(strengthen).collect()
    }

    /// Puts those that hold initially in frame 0, and settles.
    fn admit(&mut self, guesses: Vec<Lemma>) -> Result<Vec<Lemma>, Ending> {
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
                self.levels.entry(self.lemmas.add(&mut self.system, lemma)?).or_default();
            }
        }
        self.settle()
    }

    /// Finds the lemmas that hold after any number of steps, and returns them.
    pub fn settle(&mut self) -> Result<Vec<Lemma>, Ending> {
        let all = self.lasting.iter().chain(self.levels.keys()).copied().unique().collect();
        self.lasting = self.lemmas.inductive(&mut self.system, all)?;
        self.levels.retain(|index, _| !self.lasting.contains(index));
        Ok(self.named(&self.lasting))
    }

    pub fn lasting(&self) -> Vec<Lemma> {
        self.named(&self.lasting)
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

    /// Calls `cleared` with each number of steps within which there is no fault. It can be run again,
    /// with more lemmas or a finer vocabulary.
    pub fn run(&mut self, cleared: impl Fn(usize)) -> Result<Conclusion, Ending> {
        loop {
            let last = self.frames.len() - 1;
            let _phase = tracing::info_span!("frame", last, lemmas = self.levels.len()).entered();
            while let Some((fault, found)) = self.system.fault(&self.frame(last))? {
                if let Some(path) = self.block(found)? {
                    return Ok(Conclusion::Path(fault, path));
                }
                if self.patience.take_if(|left| *left == 0).is_some() {
                    return Ok(Conclusion::Slow);
                }
                if self.system.work() > self.last_pause {
                    self.last_pause = self.system.work();
                    return Ok(Conclusion::Pause);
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
            self.patience = self.patience.map(|left| left.saturating_sub(1));
            self.raise(index, level);
            while level + 1 < self.frames.len() && self.push(index, level)? {
                level += 1;
            }
            path.pop();
        }
        Ok(None)
    }
}
