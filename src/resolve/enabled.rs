//! `ENABLED` inside an instance.
//!
//! `ENABLED A` binds the primed variables of its own module before any substitution. Substituting
//! first, as resolution does, means the same only where variables are renamed one to one. Any other
//! use is refused when it is evaluated, so that it cannot give a wrong answer.

use super::Resolver;
use super::scope::Symbol;
use crate::ir::{DefId, ExprId, Kind, Level, Op, VarId};
use itertools::Itertools;

/// What stands for a variable of an instance, and is not a variable of its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mapped {
    Expression(DefId),
    /// One that stands for several.
    Shared(VarId),
}

/// Those of the substitutes for an instance's variables that do not just rename one.
pub fn mapped<'s, 'a: 's>(substitutes: impl Iterator<Item = &'s Symbol<'a>>) -> Vec<Mapped> {
    let (mut mapped, mut renamed) = (Vec::new(), Vec::new());
    for symbol in substitutes {
        match symbol {
            Symbol::Def { def, .. } => mapped.push(Mapped::Expression(*def)),
            Symbol::Variable(variable) => renamed.push(*variable),
            Symbol::Local { .. } | Symbol::Instance(_) => {}
        }
    }
    mapped.extend(renamed.into_iter().duplicates().map(Mapped::Shared));
    mapped
}

impl Resolver<'_> {
    pub(super) fn enabled(&self, action: ExprId) -> Kind {
        let program = &self.program;
        let is_mapped = |kind: &Kind| match kind {
            Kind::Call(def, _) => self.mapped.contains(&Mapped::Expression(*def)),
            Kind::Variable(variable) => self.mapped.contains(&Mapped::Shared(*variable)),
            _ => false,
        };
        let primes_mapped = |kind: &Kind| match kind {
            // What a parameter stands for is not known here.
            Kind::Op(Op::Prime | Op::Unchanged, operands) => match program.kind(operands[0]) {
                Kind::Local(_) => program.reaches(action, is_mapped),
                _ => program.reaches(operands[0], is_mapped),
            },
            _ => false,
        };
        if self.mapped.is_empty()
            || !self.has_local_formula(action) && !program.reaches(action, primes_mapped)
        {
            return Kind::Op(Op::Enabled, [action].into());
        }
        let what = "`ENABLED` in an instance that does not rename its variables one to one";
        Kind::Unsupported(what, Level::State)
    }

    /// Whether part of an action is a parameter or a `LET` name, which may prime anything.
    fn has_local_formula(&self, action: ExprId) -> bool {
        let any = |parts: &[ExprId]| parts.iter().any(|&part| self.has_local_formula(part));
        match self.program.kind(action) {
            Kind::Local(_) | Kind::CallLocal(..) => true,
            Kind::And(parts) | Kind::Or(parts) => any(parts),
            Kind::If([_, arms @ ..]) => any(arms),
            Kind::Bind(_, binding) => any(&[binding.body]),
            _ => false,
        }
    }
}
