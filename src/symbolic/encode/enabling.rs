//! Notes where each action of the model is enabled, while the whole next-state formula is encoded.

use super::{Branch, Encoder};
use crate::eval::ActionIndex;
use crate::ir::ExprId;
use crate::symbolic::circuit::Term;

#[derive(Default)]
pub struct Enabling<'m> {
    /// The actions to look out for. There are none within one.
    pub sought: Option<&'m ActionIndex>,
    /// If there is one, all others get no branches.
    pub only: Option<usize>,
    /// The one that is being encoded.
    pub(super) current: Option<usize>,
    /// Each is enabled wherever its term holds.
    pub found: Vec<(usize, Term)>,
}

impl Encoder<'_> {
    pub(super) fn action_at(&self, formula: ExprId) -> Option<usize> {
        self.enabling.sought?.get(&formula).map(|&action| action as usize)
    }

    pub(super) fn within_action<R>(
        &mut self,
        action: usize,
        run: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let sought = self.enabling.sought.take();
        self.enabling.current = Some(action);
        let result = run(self);
        (self.enabling.sought, self.enabling.current) = (sought, None);
        result
    }

    pub(super) fn note_enabled(&mut self, action: usize, branches: &[Branch]) {
        let circuit = &mut self.arena.circuit;
        let possible =
            branches.iter().map(|branch| branch.guard).filter(|&guard| !circuit.refutes(guard));
        let any = circuit.any(possible.collect::<Vec<_>>());
        self.enabling
            .found
            .push((action, circuit.all(self.path.iter().map(|step| step.0).chain([any]))));
    }
}
