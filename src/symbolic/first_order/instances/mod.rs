//! Refutes quantified formulas by instances of our own, with a solver that sees no quantifier.
//!
//! Each model of the instances so far is cut down to what makes them true. In that small structure we
//! look for terms that falsify a universal formula, the oldest terms first, and add those instances
//! (after Ge and de Moura, 2009, and Feldman et al., 2017). An existential formula gets new constants.
//! Only this file and [`scopes`] make formulas, so only they can make it unsound.

mod kinds;
mod lineage;
mod scopes;
mod structure;

use super::signature::{Problem, Role, script};
use super::term::{Kind, Sort, Term, Var, equal, implies};
use crate::control::Control;
use crate::symbolic::solver::{Answer, Ground};
use foldhash::HashMap;
use indexmap::IndexMap;
use kinds::Kinds;
use lineage::Lineage;
use structure::Structure;

/// About so many steps of our own evaluation take as long as a unit of Z3's work.
const SOLVER_COST: u64 = 8;

pub enum Outcome {
    /// With the assumptions that it needs, and if asked for, a script that has the instances.
    Refuted(Vec<usize>, String),
    /// No term that has come up gives a false instance, so the formulas are probably satisfiable.
    Saturated,
    OverBudget,
}

/// A formula `\E vars : body` that has no bound variable free.
struct Quantifier {
    lineage: Lineage,
    role: Role,
    /// What holds if it does.
    witness: Option<Term>,
    /// Its body at some terms, which is false if it is.
    instances: Vec<(Vec<Term>, Term)>,
}

struct Refuter<'a> {
    problem: Problem,
    ground: &'a mut Ground,
    kinds: Kinds,
    quantifiers: HashMap<Term, Quantifier>,
    lineages: HashMap<Term, Lineage>,
    asserted: Vec<Term>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Instance {
    formula: Term,
    terms: Vec<Term>,
    lineage: Lineage,
}

/// Where a ground formula comes from.
#[derive(Clone, Copy)]
struct Origin<'l> {
    role: Role,
    /// Those of its quantifiers, and of its new terms.
    old: &'l Lineage,
    new: &'l Lineage,
}

#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// In steps of our own evaluation, so that the outcome does not depend on the clock.
    pub budget: u64,
    /// How much older than other instances those of the goal may be.
    pub lead: u32,
    pub seed: u32,
}

pub fn refute(
    mut problem: Problem,
    assumed: &[Term],
    Effort { budget, lead, seed }: Effort,
    writes: bool,
    control: &Control,
) -> Outcome {
    scopes::arrange(&mut problem);
    Ground::with((budget / SOLVER_COST) as u32, seed, |ground| {
        let kinds = Kinds::of(problem.formulas.iter().map(|formula| &formula.0));
        let (quantifiers, lineages, asserted) = Default::default();
        let mut refuter = Refuter { problem, ground, kinds, quantifiers, lineages, asserted };
        for (formula, role) in refuter.problem.formulas.clone() {
            let lineage = &Lineage::delayed(if let Role::Axiom(delay) = role { delay } else { 0 });
            refuter.assert(formula.clone());
            refuter.note(&formula, [true, false], Origin { role, old: lineage, new: lineage });
        }
        let (mut own, mut rounds) = (0, 0);
        let mut spent;
        let outcome = loop {
            rounds += 1;
            let answer = refuter.ground.check(assumed, control);
            spent = own + SOLVER_COST * refuter.ground.work();
            match answer {
                (Answer::Unsatisfiable, core) => {
                    break Outcome::Refuted(
                        core,
                        if writes { refuter.script(assumed) } else { String::new() },
                    );
                }
                (Answer::Satisfiable, _) if spent < budget => {}
                _ => break Outcome::OverBudget,
            }
            let mut structure = Structure::of(&mut refuter, budget - spent);
            let instances = structure.false_instances(lead);
            (own, spent) = (own + structure.work, spent + structure.work);
            if instances.is_empty() {
                break if spent < budget { Outcome::Saturated } else { Outcome::OverBudget };
            }
            instances.into_iter().for_each(|instance| refuter.instantiate(instance));
        };
        tracing::debug!(rounds, spent, asserted = refuter.asserted.len());
        outcome
    })
}

impl Refuter<'_> {
    fn assert(&mut self, formula: Term) {
        self.ground.assert(&formula);
        self.asserted.push(formula);
    }

    /// Dates the parts of a ground term, and gives a witness to each quantifier that may have to be
    /// true. `signs` says whether the term may have to be true, and whether false.
    fn note(&mut self, term: &Term, signs: [bool; 2], origin: Origin) {
        let Origin { role, old, new } = origin;
        const EITHER: [bool; 2] = [true; 2];
        if term.sort() != Sort::Bool
            && self.lineages.get(term).is_none_or(|known| known.age() > new.age())
        {
            self.lineages.insert(term.clone(), new.clone());
        }
        match term.kind() {
            Kind::Exists(vars, body) => {
                let quantifier = self.quantifiers.entry(term.clone()).or_insert_with(|| {
                    Quantifier { lineage: old.clone(), role, witness: None, instances: Vec::new() }
                });
                if signs[0] && quantifier.witness.is_none() {
                    let mut constant = |var: &Var| {
                        let constant = self.problem.variable(var.1);
                        self.kinds.liken(constant, *var);
                        (*var, constant.into())
                    };
                    let witness = body.with(&vars.iter().map(&mut constant).collect::<Vec<_>>());
                    quantifier.witness = Some(witness.clone());
                    self.assert(implies(term.clone(), witness.clone()));
                    self.note(&witness, [true, false], Origin { old: new, ..origin });
                }
            }
            Kind::Not(inner) => self.note(inner, [signs[1], signs[0]], origin),
            Kind::And(parts) => parts.iter().for_each(|part| self.note(part, signs, origin)),
            kind => kind.operands().iter().for_each(|part| self.note(part, EITHER, origin)),
        }
    }

    fn instantiate(&mut self, Instance { formula, terms, lineage }: Instance) {
        let Kind::Exists(vars, body) = formula.kind() else {
            unreachable!("only a quantifier has instances")
        };
        let instance =
            body.with(&vars.iter().copied().zip(terms.iter().cloned()).collect::<Vec<_>>());
        self.assert(implies(instance.clone(), formula.clone()));
        let quantifier = self.quantifiers.get_mut(&formula).expect("it has been noted");
        quantifier.instances.push((terms, instance.clone()));
        let origin = Origin {
            role: quantifier.role,
            old: &lineage,
            new: &lineage.with(&Lineage::of(self.asserted.len())),
        };
        self.note(&instance, [false, true], origin);
    }

    /// Each quantified formula has a name, so that a solver finds the instances enough.
    fn script(&mut self, assumed: &[Term]) -> String {
        fn named(term: &Term, names: &mut IndexMap<Term, Term>, problem: &mut Problem) -> Term {
            match term.kind() {
                Kind::Exists(..) => names
                    .entry(term.clone())
                    .or_insert_with(|| problem.variable(Sort::Bool).into())
                    .clone(),
                _ => term.map(|operand| named(operand, names, problem)),
            }
        }
        let mut names = IndexMap::new();
        let ground: Vec<_> = self
            .asserted
            .iter()
            .chain(assumed)
            .map(|formula| named(formula, &mut names, &mut self.problem))
            .collect();
        let meanings: Vec<_> =
            names.into_iter().map(|(formula, name)| equal(name, formula)).collect();
        script(ground.iter().chain(&meanings))
    }
}
