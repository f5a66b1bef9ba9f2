//! The lemmas that a solver knows, each behind a switch; and which of them are inductive, or needed.

use super::system::{At, System};
use crate::model::Lemma;
use crate::symbolic::bounded::{Ending, is_satisfiable};
use crate::symbolic::circuit::Term;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use itertools::Itertools;

pub struct Known {
    pub lemma: Lemma,
    /// Assuming it assumes the lemma before the step.
    pub switch: Term,
    /// See [`System::violation`]: after the step.
    pub broken: Term,
}

/// A lemma is named by its index.
#[derive(Default)]
pub struct Lemmas {
    pub all: Vec<Known>,
    /// What each rules out before the step.
    meanings: IndexSet<Vec<Vec<Term>>, RandomState>,
}

impl Lemmas {
    pub fn add(&mut self, system: &mut System, lemma: Lemma) -> Result<usize, Ending> {
        let cubes = system.excluded(&lemma)?;
        if let Some(index) = self.meanings.get_index_of(&cubes) {
            return Ok(index);
        }
        let broken = system.violation(&lemma, At::Next)?;
        let encoder = system.encoder();
        let switch = encoder.arena.circuit.input();
        for cube in &cubes {
            let clause = cube.iter().chain([&switch]).map(|&term| !term).collect_vec();
            encoder.solver.assert_any(&encoder.arena.circuit, &clause);
        }
        self.meanings.insert(cubes);
        self.all.push(Known { lemma, switch, broken });
        Ok(self.all.len() - 1)
    }

    pub fn cubes(&self, index: usize) -> &[Vec<Term>] {
        &self.meanings[index]
    }

    pub fn switches(&self, indices: &[usize]) -> Vec<Term> {
        indices.iter().map(|&index| self.all[index].switch).collect()
    }

    /// The largest subset that steps keep, as Houdini finds it.
    pub fn inductive(
        &self,
        system: &mut System,
        mut alive: Vec<usize>,
    ) -> Result<Vec<usize>, Ending> {
        let (mut position, mut kept) = (0, 0);
        while kept < alive.len() {
            position %= alive.len();
            let broken = self.all[alive[position]].broken;
            let terms = system.entering(&self.switches(&alive), &[broken]);
            let encoder = system.encoder();
            if is_satisfiable(encoder.check(&terms, None))? {
                let (circuit, model) = (&encoder.arena.circuit, encoder.solver.model());
                alive.retain(|&index| !model.truth(circuit, self.all[index].broken));
                kept = 0;
            } else {
                (position, kept) = (position + 1, kept + 1);
            }
        }
        Ok(alive)
    }

    /// A subset of a proof that is one too, and from which no single lemma can go.
    pub fn needed(&self, system: &mut System, mut proof: Vec<usize>) -> Result<Vec<usize>, Ending> {
        let _phase = tracing::info_span!("prune", lemmas = proof.len()).entered();
        let sorts = &system.instance.sorts;
        proof.sort_by_cached_key(|&index| match &self.all[index].lemma {
            Lemma::Given(_) => None,
            Lemma::Excludes(cube) => Some(cube.weight(sorts)),
            Lemma::Denies(clause) => Some((0, clause.cost(), clause.variables.len())),
        });
        proof = self.cited(system, &proof)?;
        for index in proof.clone().into_iter().rev() {
            let rest = proof.iter().copied().filter(|&other| other != index).collect_vec();
            if rest.len() < proof.len()
                && let Some(smaller) = self.proof_within(system, rest)?
            {
                proof = smaller;
            }
        }
        self.cited(system, &proof)
    }

    /// Where a step within the constraints breaks a lemma.
    fn breaking(&self, system: &mut System, index: usize) -> Term {
        let within = system.within();
        system.encoder().arena.circuit.and(within, self.all[index].broken)
    }

    /// If these lemmas are a proof, those of them that the solver needed to show it.
    fn proof_within(
        &self,
        system: &mut System,
        lemmas: Vec<usize>,
    ) -> Result<Option<Vec<usize>>, Ending> {
        let broken = lemmas.iter().map(|&index| self.breaking(system, index)).collect_vec();
        let faults = [system.faults(), broken].concat();
        let is_wrong = system.encoder().arena.circuit.any(faults);
        if system.is_possible(&[self.switches(&lemmas), vec![is_wrong]].concat())? {
            return Ok(None);
        }
        let core = system.core();
        let needed = lemmas.iter().copied().filter(|&index| core.contains(&self.all[index].switch));
        for proof in [needed.collect(), lemmas] {
            if !system.can_deadlock(&self.switches(&proof))? {
                return Ok(Some(proof));
            }
        }
        Ok(None)
    }

    /// The lemmas of a proof that the solver's refutations lead to, starting from the faults.
    fn cited(&self, system: &mut System, proof: &[usize]) -> Result<Vec<usize>, Ending> {
        let frame = self.switches(proof);
        let (mut pending, mut cited) = (system.faults(), Vec::new());
        while let Some(goal) = pending.pop() {
            if system.is_possible(&[&frame[..], &[goal]].concat())? {
                return Ok(proof.to_vec());
            }
            let core = system.core();
            for &index in proof.iter().filter(|&&index| core.contains(&self.all[index].switch)) {
                if !cited.contains(&index) {
                    cited.push(index);
                    pending.push(self.breaking(system, index));
                }
            }
        }
        let needs_all = system.can_deadlock(&self.switches(&cited))?;
        Ok(proof.iter().copied().filter(|index| needs_all || cited.contains(index)).collect())
    }
}
