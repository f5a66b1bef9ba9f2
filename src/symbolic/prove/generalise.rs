//! Turns a state that no step from a frame reaches into a lemma that rules out many more.

use super::system::{At, System};
use crate::model::{Cube, Lemma, Literal};
use crate::symbolic::bounded::Ending;
use crate::symbolic::circuit::Term;
use foldhash::HashSet;
use itertools::Itertools;

/// From this many interchangeable members on, counting them beats a quantifier for each.
const COUNTED: usize = 3;
/// Each pair of members that may coincide doubles the representatives, at worst.
const MAX_RELAXED_MEMBERS: usize = 6;

fn within(literals: &[Literal], terms: &[Term], core: &HashSet<Term>) -> Vec<Literal> {
    let pairs = literals.iter().zip(terms).filter(|(_, term)| core.contains(term));
    pairs.unique_by(|pair| pair.1).map(|pair| pair.0.clone()).collect()
}

impl System<'_, '_> {
    /// The last query must have shown that no step from the frame enters the cube, and no initial
    /// state may be in it.
    pub fn generalise(&mut self, cube: &[Literal], frame: &[Term]) -> Result<Lemma, Ending> {
        let mut cube = self.needed(cube)?;
        let sorts = &self.instance.sorts;
        // Each member that goes is a quantifier less.
        for member in cube.iter().flat_map(|one| one.members(sorts)).unique().collect_vec() {
            self.try_without(&mut cube, frame, |literal| literal.members(sorts).contains(&member))?;
        }
        for literal in cube.clone().iter().rev() {
            self.try_without(&mut cube, frame, |other| other == literal)?;
        }
        let cube = Cube { literals: self.vocabulary.shortened(cube), ..Cube::default() };
        let cube = self.counted(cube, frame)?;
        self.relaxed(cube, frame).map(Lemma::Excludes)
    }

    /// The literals that the last query needed, and enough others to rule out the initial states.
    fn needed(&mut self, cube: &[Literal]) -> Result<Vec<Literal>, Ending> {
        let terms = self.literals(cube, At::Next)?;
        let mut needed = within(cube, &terms, &self.core());
        let at_start = self.literals(&needed, At::Start)?;
        if self.can_start(&at_start)? {
            let terms = self.literals(cube, At::Start)?;
            assert!(!self.can_start(&terms)?, "the cube holds no initial state");
            needed.extend(within(cube, &terms, &self.core()));
        }
        Ok(needed.into_iter().unique().collect())
    }

    fn try_without(
        &mut self,
        cube: &mut Vec<Literal>,
        frame: &[Term],
        is_dropped: impl Fn(&Literal) -> bool,
    ) -> Result<(), Ending> {
        let smaller: Vec<_> = cube.iter().filter(|literal| !is_dropped(literal)).cloned().collect();
        let at_start = self.literals(&smaller, At::Start)?;
        if smaller.len() == cube.len() || self.can_start(&at_start)? {
            return Ok(());
        }
        let before = self.literals(&smaller, At::Now)?;
        let mut terms = vec![!self.encoder().arena.circuit.all(before)];
        terms.extend(self.literals(&smaller, At::Next)?);
        if !self.is_possible(&self.entering(frame, &terms))? {
            *cube = self.needed(&smaller)?;
        }
        Ok(())
    }

    /// Whether a cube holds no initial state, and no step from the rest of the frame enters it.
    fn is_blocked(&mut self, cube: &Cube, frame: &[Term]) -> Result<bool, Ending> {
        let lemma = Lemma::Excludes(cube.clone());
        let at_start = self.violation(&lemma, At::Start)?;
        if self.can_start(&[at_start])? {
            return Ok(false);
        }
        let terms = [!self.violation(&lemma, At::Now)?, self.violation(&lemma, At::Next)?];
        Ok(!self.is_possible(&self.entering(frame, &terms))?)
    }

    /// Counts where that says more or is shorter. What holds of a whole sort becomes a quantifier.
    fn counted(&mut self, cube: Cube, frame: &[Term]) -> Result<Cube, Ending> {
        let sorts = &self.instance.sorts;
        if let Some(nested) = cube.throughout(sorts) {
            return Ok(nested);
        }
        let members = cube.members(sorts);
        let covered = sorts.all().iter().filter(|sort| sort.iter().all(|it| members.contains(it)));
        let groups = cube.interchangeable(sorts).into_iter().filter(|group| group.len() >= COUNTED);
        for group in covered.cloned().chain(groups) {
            let Some(apart) = cube.counting(&group, sorts) else { continue };
            let mut whole = apart.clone();
            whole.count.iter_mut().for_each(|count| count.is_apart = false);
            if self.is_blocked(&whole, frame)? {
                return Ok(whole);
            }
            // With one case, it is the same cube.
            if apart.count.as_ref().is_some_and(|count| count.cases.len() == 1) {
                return Ok(apart);
            }
        }
        Ok(cube)
    }

    /// Lets members coincide where the lemma holds then too.
    pub fn relaxed(&mut self, mut cube: Cube, frame: &[Term]) -> Result<Cube, Ending> {
        let sorts = &self.instance.sorts;
        if cube.members(sorts).len() <= MAX_RELAXED_MEMBERS {
            for pair in cube.distinct(sorts) {
                cube.coinciding.push(pair);
                if !self.is_blocked(&cube, frame)? {
                    cube.coinciding.pop();
                }
            }
        }
        Ok(cube)
    }
}
