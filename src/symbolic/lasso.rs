//! Bounded liveness: looks for a fair lasso that violates a goal, depth by depth (Biere et al. 2006).
//!
//! After `k` steps a behaviour either stutters for ever, or is in a state that it was in before.
//! With only `[]` and `<>`, a position in the loop sees the whole loop and nothing else.

use super::bounded::{Ending, bug, is_satisfiable};
use super::circuit::{Circuit, FALSE, TRUE, Term};
use super::encode::Polarity;
use super::solver::Answer;
use super::unrolling::{Example, Unrolling};
use crate::diagnostic::Diagnostic;
use crate::eval::{self, Context};
use crate::model::{Behaviour, Failure, Formula, Judge, Lasso, TemporalAtom as Atom};

/// A state with the step from it.
#[derive(Clone)]
struct Position {
    atoms: Vec<Term>,
    is_in_loop: Term,
}

struct Search<'a, 'm> {
    unrolling: &'a mut Unrolling<'m>,
    judge: Judge<'m>,
    /// False for as long as every lasso is known to be unfair.
    may_be_fair: bool,
}

/// The conflicts that asking for a fair lasso may take. While there is none, the goals need no query.
const FAIRNESS_BUDGET: u32 = 1_000;

/// Returns the warnings for a model that has no such lasso.
pub fn check<'m>(
    unrolling: &mut Unrolling<'m>,
    context: &'m Context<'m>,
    length: usize,
) -> Result<Vec<Diagnostic>, Ending> {
    let model = unrolling.model;
    let liveness = &model.liveness;
    let Behaviour { init, next } =
        model.behaviour.expect("only a model with behaviours is searched");
    let chooses = |atom: &&Atom| model.program.facts(atom.expr).chooses;
    if let Some(atom) = liveness.atoms.iter().find(chooses) {
        let error = eval::Error::unsupported(
            "`Gen` or `Guess` in a temporal formula, in the symbolic engine,",
        );
        return Err(error.at(model.program.span(atom.expr)).into());
    }
    let mut search = Search {
        may_be_fair: liveness.fairness.is_empty(),
        judge: Judge::new(model, context),
        unrolling,
    };
    let mut positions: Vec<Position> = Vec::new();
    let (mut is_met, mut is_settled) = (vec![false; liveness.premises.len()], true);
    for depth in 0..=length {
        let _depth = tracing::info_span!("depth", depth).entered();
        let branches = search.unrolling.options(if depth == 0 { init } else { next })?.branches;
        if !search.unrolling.walk_on(branches)? {
            break;
        }
        if let Some(previous) = positions.last_mut() {
            search.encode_atoms(&mut previous.atoms, true)?;
        }
        let mut atoms = vec![FALSE; liveness.atoms.len()];
        search.encode_atoms(&mut atoms, false)?;
        let circuit = &mut search.unrolling.encoder.arena.circuit;
        let premises = liveness.premises.iter();
        let premises: Vec<_> =
            premises.map(|one| circuit.any(one.1.iter().map(|&atom| atoms[atom]))).collect();
        is_settled &= search.unrolling.find_examples(&premises, &mut is_met, None);

        positions.iter_mut().for_each(|position| position.is_in_loop = FALSE);
        positions.push(Position { atoms, is_in_loop: TRUE });
        search.refute(&positions, TRUE)?;
        if depth >= 2 {
            let closes = search.close_loop(&mut positions[..depth]);
            search.refute(&positions[..depth], closes)?;
        }
    }
    let holds = |atom| {
        !is_settled
            || liveness.premises.iter().zip(&is_met).any(|(one, &met)| met && one.1.contains(&atom))
    };
    let mut warnings = liveness.vacuous(holds, " within the bound");
    warnings.extend(liveness.unfair(" within the bound").filter(|_| !search.may_be_fair));
    Ok(warnings)
}

impl Search<'_, '_> {
    /// The actions in the last step; or else all atoms, in a step that stutters in the last state.
    fn encode_atoms(&mut self, terms: &mut [Term], of_last_step: bool) -> Result<(), Ending> {
        let unrolling = &mut *self.unrolling;
        let last = unrolling.states.last().expect("there is a state").clone();
        let mut undefined = FALSE;
        for (atom, term) in unrolling.model.liveness.atoms.iter().zip(terms) {
            let fails;
            (*term, fails) = match (atom.is_action, of_last_step) {
                (false, true) => continue,
                (true, false) => {
                    unrolling.encoder.formula(atom.expr, &last, Some(&last), Polarity::Both)?
                }
                (is_step, _) => unrolling.at_end(atom.expr, is_step, Polarity::Both)?,
            };
            undefined = unrolling.encoder.arena.circuit.or(undefined, fails);
        }
        let Some(Example { states, witnesses }) = self.ask(undefined)? else { return Ok(()) };
        self.judge.replay(&states, &witnesses, false).map_err(|why| bug(&why))?;
        let last = states.len() - 1;
        self.judge.evaluator.level = states.len() - usize::from(of_last_step);
        Err(match self.judge.atoms_at(&states[last - usize::from(of_last_step)], &states[last]) {
            Err(error) => {
                Ending::Verdict(self.judge.verdict(Failure::InTemporal(error), states).into())
            }
            Ok(_) => eval::Error::unsupported(
                "telling whether this spec's liveness formulas are defined",
            )
            .into(),
        })
    }

    /// The condition that the last state is that of the first position in the loop.
    fn close_loop(&mut self, positions: &mut [Position]) -> Term {
        let Unrolling { states, encoder, .. } = &mut *self.unrolling;
        let (arena, last) = (&mut encoder.arena, &states[positions.len()]);
        let (mut is_in_loop, mut closings) = (FALSE, Vec::new());
        // A loop of one step would be stuttering.
        let starts = arena.circuit.selectors(positions.len() - 1).into_iter().chain([FALSE]);
        for ((position, state), starts_here) in positions.iter_mut().zip(&*states).zip(starts) {
            is_in_loop = arena.circuit.or(is_in_loop, starts_here);
            position.is_in_loop = is_in_loop;
            let cells = state.cells.iter().flatten().zip(last.cells.iter().flatten());
            let equal: Vec<_> =
                cells.map(|(&a, &b)| arena.equal(a, b)).chain([starts_here]).collect();
            closings.push(arena.circuit.all(equal));
        }
        arena.circuit.any(closings)
    }

    /// Shows that no fair lasso of these positions violates a goal.
    fn refute(&mut self, positions: &[Position], closes: Term) -> Result<(), Ending> {
        let liveness = &self.unrolling.model.liveness;
        if !self.may_be_fair {
            let encoder = &mut self.unrolling.encoder;
            let is_fair = along(
                &mut encoder.arena.circuit,
                &Formula::And(liveness.fairness.clone()),
                positions,
            )[0];
            self.may_be_fair = !matches!(
                encoder.check(&[closes, is_fair], Some(FAIRNESS_BUDGET)),
                Answer::Unsatisfiable
            );
        }
        if !self.may_be_fair {
            return Ok(());
        }
        for goal in &liveness.goals {
            let encoder = &mut self.unrolling.encoder;
            let violates =
                along(&mut encoder.arena.circuit, &liveness.counterexample(goal), positions)[0];
            let question = encoder.arena.circuit.and(closes, violates);
            let Some(Example { mut states, witnesses }) = self.ask(question)? else { continue };
            let encoder = &mut self.unrolling.encoder;
            let model = encoder.solver.model();
            let back_to = positions
                .iter()
                .position(|one| model.truth(&encoder.arena.circuit, one.is_in_loop));
            states.truncate(positions.len());
            let lasso = Lasso {
                states,
                back_to: back_to.ok_or_else(|| bug("it has no loop"))?,
                closing: None,
            };
            let verdict =
                self.judge.liveness_verdict(goal, lasso, &witnesses).map_err(|why| bug(&why))?;
            return Err(Ending::Verdict(verdict.into()));
        }
        Ok(())
    }

    /// A behaviour in which `question` holds.
    fn ask(&mut self, question: Term) -> Result<Option<Example>, Ending> {
        if question == FALSE {
            return Ok(None);
        }
        if !is_satisfiable(self.unrolling.encoder.check(&[question], None))? {
            return Ok(None);
        }
        self.unrolling.example().map(Some).ok_or_else(|| bug("a state has no value"))
    }
}

/// The truth of a formula at each position.
fn along(circuit: &mut Circuit, formula: &Formula, positions: &[Position]) -> Vec<Term> {
    // A disjunction and `<>` are the negations of a conjunction and `[]` of negations.
    let is_dual = matches!(formula, Formula::Or(_) | Formula::Eventually(_));
    let mut truths = vec![TRUE; positions.len()];
    match formula {
        Formula::Atom(atom) => {
            return positions.iter().map(|position| position.atoms[*atom]).collect();
        }
        Formula::Not(inner) => {
            return along(circuit, inner, positions).into_iter().map(|term| !term).collect();
        }
        Formula::Next(_) | Formula::Until(_) => unreachable!("TLA+ has no such operator"),
        Formula::And(items) | Formula::Or(items) => {
            for item in items {
                for (truth, term) in truths.iter_mut().zip(along(circuit, item, positions)) {
                    *truth = circuit.and(*truth, term.negated_if(is_dual));
                }
            }
        }
        Formula::Always(inner) | Formula::Eventually(inner) => {
            let inner = along(circuit, inner, positions);
            let mut ahead = TRUE;
            for (position, term) in positions.iter().zip(&inner) {
                let holds = circuit.implies(position.is_in_loop, term.negated_if(is_dual));
                ahead = circuit.and(ahead, holds);
            }
            for ((truth, term), position) in truths.iter_mut().zip(inner).zip(positions).rev() {
                let holds = circuit.or(position.is_in_loop, term.negated_if(is_dual));
                ahead = circuit.and(ahead, holds);
                *truth = ahead;
            }
        }
    }
    truths.into_iter().map(|truth| truth.negated_if(is_dual)).collect()
}
