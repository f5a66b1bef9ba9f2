//! Takes the domain that the rewriting rules offer a binder, where that is smaller and surely defined.

use super::form::Source;
use super::{Encoder, Env};
use crate::ir::{Binding, ExprId, FEASIBLE_MEMBERS, FEW_MEMBERS, Shortcut};
use crate::optimisation::Optimisation;
use crate::symbolic::circuit::FALSE;

/// Beyond this many members, the solver does better to pick one of the written domain.
const MAX_RIVALS: f64 = 128.0;

impl Encoder<'_> {
    /// `may_witness` if the written domain need not be listed.
    pub(super) fn narrowed(
        &mut self,
        binder: ExprId,
        binding: Binding,
        env: Env,
        may_witness: bool,
    ) -> Binding {
        match self.program.shortcut(binder) {
            Some(shortcut @ Shortcut { symbolic: Some(domain), .. })
                if self.serves(
                    shortcut,
                    [binding.domain, domain],
                    env,
                    may_witness && !self.is_exact,
                ) =>
            {
                Binding { domain, ..binding }
            }
            _ => binding,
        }
    }

    fn serves(
        &mut self,
        shortcut: Shortcut,
        [written, narrowed]: [ExprId; 2],
        env: Env,
        may_witness: bool,
    ) -> bool {
        let size =
            |this: &mut Self, set| this.apart(|this| this.size(Source::Expr(set, env))).0.ok();
        let [few, feasible] = [FEW_MEMBERS, FEASIBLE_MEMBERS]
            .map(|usual| self.arena.optimisations.up_to(Optimisation::Enumeration, usual));
        let members = match size(self, written) {
            Some(size) if size.members <= few as f64 || size.is_sparse && !size.is_compact => {
                return false;
            }
            size => size.map_or(f64::INFINITY, |size| size.members),
        };
        if may_witness
            && (!shortcut.rivals_witness
                || members <= feasible as f64
                || size(self, narrowed).is_none_or(|it| it.members > MAX_RIVALS))
        {
            return false;
        }
        let (edges, undefined) = self.apart(|this| this.elements(narrowed, env));
        // The binder encodes it again, and so marks the states in which it is undefined after all.
        edges.is_ok_and(|edges| (edges.len() as f64) < members)
            && (undefined == FALSE
                || self.arena.circuit.refutes(undefined)
                || !may_witness && self.rules_out(undefined))
    }
}
