//! Does without listing the subsets of a set, for a quantifier that cannot have a witness.
//!
//! In `\E Q \in SUBSET S : P`, one `Q` often serves whenever any does: all the members that `P` does
//! not forbid one by one, or the first so many of them. The solver is asked whether that is so here.
//! If it is, `P` of that set is the quantifier's exact value, in whatever words `P` is written.

use super::form::Source;
use super::{Encoder, Env, PATH_BUDGET};
use crate::eval::Result;
use crate::ir::ExprId;
use crate::symbolic::arena::{CellId, Edge};
use crate::symbolic::circuit::{Circuit, FALSE, Node, TRUE, Term};
use crate::symbolic::solver::Answer;
use foldhash::HashMap;

/// The inputs of the witness that a node depends on.
#[derive(Clone, Copy, PartialEq)]
enum Support {
    None,
    One(usize),
    Many,
}

/// The nodes from the witness's first on.
struct Cone {
    first: usize,
    supports: Vec<Support>,
}

impl Cone {
    /// `None` if it has inputs that are not Boolean.
    fn new(circuit: &Circuit, first: usize) -> Option<Cone> {
        let mut cone = Cone { first, supports: Vec::new() };
        for index in first..circuit.len() {
            let mut support = match circuit.node(index) {
                Node::Input => Support::One(index),
                Node::Selector { .. } | Node::Unknown => return None,
                _ => Support::None,
            };
            circuit.node(index).for_each_operand(|operand| match cone.support(operand) {
                Support::None => {}
                other if support == Support::None || support == other => support = other,
                _ => support = Support::Many,
            });
            cone.supports.push(support);
        }
        Some(cone)
    }

    fn support(&self, node: usize) -> Support {
        node.checked_sub(self.first).map_or(Support::None, |index| self.supports[index])
    }

    /// For each input, whether the conjuncts of `term` that have no other let it be true.
    fn allowed(&self, circuit: &mut Circuit, term: Term) -> HashMap<usize, Term> {
        let inputs = (self.first..).take(self.supports.len());
        let inputs = inputs.filter(|&node| *circuit.node(node) == Node::Input);
        let mut allowed: HashMap<_, _> = inputs.map(|node| (node, TRUE)).collect();
        let (mut pending, mut seen) = (vec![term], foldhash::HashSet::default());
        while let Some(conjunct) = pending.pop() {
            match (self.support(conjunct.node()), circuit.node(conjunct.node())) {
                _ if !seen.insert(conjunct) => {}
                (Support::One(input), _) => {
                    let own = circuit.with_inputs(conjunct, self.first, [(input, TRUE)]);
                    allowed.insert(input, circuit.and(allowed[&input], own));
                }
                (Support::Many, Node::And(terms)) if !conjunct.is_negated() => {
                    pending.extend(terms)
                }
                _ => {}
            }
        }
        allowed
    }
}

impl Encoder<'_> {
    /// Whether some member of the domain passes a test; `None` if that takes listing them.
    pub(super) fn for_the_best_member(
        &mut self,
        domain: ExprId,
        env: Env,
        test: impl FnOnce(&mut Self, CellId) -> Result<Term>,
    ) -> Option<Term> {
        let (first, witnesses) = (self.arena.circuit.len(), self.witnesses.len());
        let (encoded, undefined) = self.apart(|this| {
            let Edge { element, guard } = this.witness(Source::Expr(domain, env))?;
            let members = this.arena.edges(element)?;
            let passes = this.guarded(guard, |this| test(this, element))?.unwrap_or(FALSE);
            Result::Ok((members, this.arena.circuit.and(guard, passes)))
        });
        let (members, passes) = encoded.ok()?;
        // The inputs of a `Guess` are not the quantifier's to choose. And which error the evaluator
        // meets depends on the members before it.
        if self.witnesses.len() > witnesses || undefined != FALSE && !self.rules_out(undefined) {
            return None;
        }
        let cone = Cone::new(&self.arena.circuit, first)?;
        let mut choice = cone.allowed(&mut self.arena.circuit, passes);
        let mut best = self.arena.circuit.with_inputs(passes, first, choice.clone());
        let mut answer = self.check(&[passes, !best], Some(PATH_BUDGET));
        if let Answer::Satisfiable = answer {
            let (model, circuit) = (self.solver.model(), &mut self.arena.circuit);
            let size = members.iter().filter(|edge| model.truth(circuit, edge.guard)).count();
            let mut at_least = vec![FALSE; size];
            for edge in members.iter() {
                let Support::One(input) = cone.support(edge.guard.node()) else { return None };
                let (is_full, circuit) =
                    (at_least.last().copied().unwrap_or(TRUE), &mut self.arena.circuit);
                let is_member = circuit.with_inputs(edge.guard, first, [(input, choice[&input])]);
                choice.insert(input, circuit.and(choice[&input], !is_full));
                self.arena.count_in(&mut at_least, is_member);
            }
            best = self.arena.circuit.with_inputs(passes, first, choice);
            answer = self.check(&[passes, !best], Some(PATH_BUDGET));
        }
        matches!(answer, Answer::Unsatisfiable).then_some(best)
    }
}
