//! Which procedures each procedure and process calls, and what follows from that.

use super::Deviation;
use crate::source::Span;
use crate::syntax::pluscal::ast::{Algorithm, Routine, Sequel, StmtKind, walk};
use fixedbitset::FixedBitSet;
use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use std::sync::Arc;

/// Procedures are known by their indices.
pub struct Calls<'a> {
    algorithm: &'a Algorithm,
    indices: HashMap<&'a str, usize>,
    /// For each procedure, those that it calls, directly or not.
    reach: Vec<FixedBitSet>,
}

impl<'a> Calls<'a> {
    pub fn of(algorithm: &'a Algorithm) -> Calls<'a> {
        let names = algorithm.procedures.iter().map(|procedure| &*procedure.name.text);
        let mut calls = Calls { algorithm, indices: names.zip(0..).collect(), reach: Vec::new() };
        let mut reach: Vec<FixedBitSet> =
            algorithm.procedures.iter().map(|it| calls.direct(it).into_iter().collect()).collect();
        for through in 0..reach.len() {
            let onward = reach[through].clone();
            reach
                .iter_mut()
                .filter(|it| it.contains(through))
                .for_each(|it| it.union_with(&onward));
        }
        calls.reach = reach;
        calls
    }

    /// Of each call: the callee, whether it is a tail call, and its place.
    fn sites(&self, routine: &'a Routine) -> impl Iterator<Item = (usize, bool, Span)> {
        walk(&routine.body).filter_map(|stmt| match &stmt.kind {
            StmtKind::Call(name, _, sequel) => {
                Some((*self.indices.get(&*name.text)?, matches!(sequel, Sequel::Return), name.span))
            }
            _ => None,
        })
    }

    fn direct(&self, routine: &'a Routine) -> Vec<usize> {
        self.sites(routine).map(|(callee, ..)| callee).unique().collect()
    }

    /// For each procedure and then each process. With processes, whose fairness extends to them,
    /// this includes indirect calls.
    pub fn callees(&self) -> Vec<Vec<usize>> {
        if !self.algorithm.is_multiprocess() {
            return self.algorithm.routines().map(|routine| self.direct(routine)).collect();
        }
        let of_processes = self.algorithm.processes.iter().map(|process| {
            let direct = self.direct(process);
            let indirect = direct.iter().flat_map(|&callee| self.reach[callee].ones());
            direct.iter().copied().chain(indirect).unique().collect()
        });
        self.reach.iter().map(|reached| reached.ones().collect()).chain(of_processes).collect()
    }

    /// The procedures whose tail calls must restore their parameters, because an earlier call of
    /// the same procedure may go on to read them. In the others, nothing but the number of states
    /// could tell, so they are left as the standard translator leaves them.
    pub fn reentrant(&self, deviations: &mut Vec<Deviation>) -> HashSet<Arc<str>> {
        let mut reentrant = HashSet::default();
        for (own, procedure) in self.algorithm.procedures.iter().enumerate() {
            let waits_for_itself = self
                .sites(procedure)
                .any(|(callee, is_tail, _)| !is_tail && self.reach[callee].contains(own));
            let tail_call =
                self.sites(procedure).find(|&(callee, is_tail, _)| is_tail && callee != own);
            if let Some((.., span)) =
                tail_call.filter(|_| waits_for_itself && !procedure.params.is_empty())
            {
                let name = &procedure.name.text;
                let fault = format!(
                    "this tail call does not restore the parameters of `{name}`, which is recursive"
                );
                deviations.push(Deviation { span, fault });
                reentrant.insert(name.clone());
            }
        }
        reentrant
    }
}
