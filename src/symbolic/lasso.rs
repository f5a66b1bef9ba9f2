//! Bounded liveness: looks for a fair lasso that violates a goal, depth by depth (Biere et al. 2006).
//!
//! After `k` steps a behaviour either stutters for ever, or is in a state that it was in before.
//! With only `[]` and `<>`, a position in the loop sees the whole loop and nothing else.
//!
//! A lasso that closes after `k` steps also closes after any more, a little further round its loop.
//! So loops are asked for only each time that the depth has doubled, which keeps the formula linear.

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
    positions: Vec<Position>,
    /// No loop that closes within so many steps violates a goal.
    loops_cleared: usize,
    /// By premise of a `~>`, whether it holds somewhere; and whether the others are known not to.
    is_met: Vec<bool>,
    is_settled: bool,
}

/// The conflicts that asking for a fair lasso may take. While there is none, the goals need no query.
const FAIRNESS_BUDGET: u32 = 1_000;

/// Up to this depth loops are asked for at each, so that a short one is found in a small formula.
const SHALLOW: usize = 8;

/// Returns the warnings for a model that has no such lasso.
pub fn check<'m>(
    unrolling: &mut Unrolling<'m>,
    context: &'m Context<'m>,
    length: usize,
) -> Result<Vec<Diagnostic>, Ending> {
    let model = unrolling.model;
    let liveness = &model.liveness;
    let chooses = |atom: &&Atom| model.program.facts(atom.expr).chooses;
    if let Some(atom) = liveness.atoms.iter().find(chooses) {
        let error = eval::Error::unsupported(
            "`Gen` or `Guess` in a temporal formula, in the symbolic engine,",
        );
        return Err(error.at(model.program.span(atom.expr)).into());
    }
    unrolling.derive_facts();
    let mut search = Search {
        may_be_fair: liveness.fairness.is_empty(),
        judge: Judge::new(model, context),
        unrolling,
        positions: Vec::new(),
        loops_cleared: 1,
        is_met: vec![false; liveness.premises.len()],
        is_settled: true,
    };
    for depth in 0..=length {
        let _depth = tracing::info_span!("depth", depth).entered();
        let has_step = search.go_on();
        if !matches!(has_step, Ok(true)) {
            search.refute_loops(depth.saturating_sub(1))?;
            has_step?;
            break;
        }
        if depth <= SHALLOW || depth >= 2 * search.loops_cleared || depth == length {
            search.refute_loops(depth)?;
        }
    }
    let Search { is_met, is_settled, .. } = search;
    let holds = |atom| {
        !is_settled
            || liveness.premises.iter().zip(&is_met).any(|(one, &met)| met && one.1.contains(&atom))
    };
    let mut warnings = liveness.vacuous(holds, " within the bound");
    warnings.extend(liveness.unfair(" within the bound").filter(|_| !search.may_be_fair));
    Ok(warnings)
}

impl Search<'_, '_> {
    /// Adds a state, and shows that stuttering there violates no goal. Returns whether there is one.
    fn go_on(&mut self) -> Result<bool, Ending> {
        let (liveness, behaviour) =
            (&self.unrolling.model.liveness, self.unrolling.model.behaviour);
        let Behaviour { init, next } = behaviour.expect("only a model with behaviours is searched");
        let branches =
            self.unrolling.options(if self.positions.is_empty() { init } else { next })?.branches;
        if !self.unrolling.walk_on(branches)? {
            return Ok(false);
        }
        if let Some(Position { mut atoms, .. }) = self.positions.pop() {
            let encoded = self.encode_atoms(&mut atoms, true);
            self.positions.push(Position { atoms, is_in_loop: FALSE });
            encoded?;
        }
        let mut atoms = vec![FALSE; liveness.atoms.len()];
        self.encode_atoms(&mut atoms, false)?;
        let circuit = &mut self.unrolling.encoder.arena.circuit;
        let premises = liveness.premises.iter();
        let premises: Vec<_> =
            premises.map(|one| circuit.any(one.1.iter().map(|&atom| atoms[atom]))).collect();
        self.is_settled &= self.unrolling.find_examples(&premises, &mut self.is_met, None);

        let last = Position { atoms, is_in_loop: TRUE };
        let goals = liveness.goals.iter().map(|goal| liveness.counterexample(goal));
        let wanted = if self.may_be_fair {
            Formula::Or(goals.collect())
        } else {
            Formula::And(liveness.fairness.clone())
        };
        let encoder = &mut self.unrolling.encoder;
        let may_end = demands(&mut encoder.arena.circuit, &wanted, true, &last);
        self.positions.push(last);
        if !matches!(encoder.probe(&[may_end])?, Answer::Unsatisfiable) {
            self.refute(&self.positions.clone(), TRUE)?;
        }
        Ok(true)
    }

    /// Shows that no loop that closes within so many steps violates a goal, or ends with a shortest.
    fn refute_loops(&mut self, steps: usize) -> Result<(), Ending> {
        let (mut result, mut unknown, mut tried) = (Ok(()), steps, steps);
        while self.loops_cleared < unknown {
            let mut positions = self.positions[..tried].to_vec();
            let closes = self.close_loop(&mut positions);
            match self.refute(&positions, closes) {
                Ok(()) => self.loops_cleared = tried,
                Err(ending) if ending.is_inconclusive() => return Err(ending),
                Err(ending) => (result, unknown) = (Err(ending), tried - 1),
            }
            tried = (self.loops_cleared + unknown).div_ceil(2);
        }
        result
    }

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

/// What a formula needs of the last position, where a behaviour stutters for ever, if it is to have
/// this truth at any position.
fn demands(circuit: &mut Circuit, formula: &Formula, truth: bool, last: &Position) -> Term {
    match formula {
        Formula::Not(inner) => demands(circuit, inner, !truth, last),
        Formula::And(items) | Formula::Or(items) => {
            let terms: Vec<_> =
                items.iter().map(|item| demands(circuit, item, truth, last)).collect();
            if matches!(formula, Formula::And(_)) == truth {
                circuit.all(terms)
            } else {
                circuit.any(terms)
            }
        }
        Formula::Always(inner) | Formula::Eventually(inner) => {
            match matches!(formula, Formula::Always(_)) == truth {
                true => along(circuit, inner, std::slice::from_ref(last))[0].negated_if(!truth),
                false => demands(circuit, inner, truth, last),
            }
        }
        Formula::Atom(_) | Formula::Next(_) | Formula::Until(_) => TRUE,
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
