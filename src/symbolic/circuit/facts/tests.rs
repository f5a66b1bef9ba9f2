//! Random systems of bits, run both as a circuit with facts and state by state.

use crate::symbolic::circuit::{Assignment, Circuit, Term};
use crate::value::Value;
use fastrand::Rng;
use std::collections::BTreeMap;

const BITS: usize = 8;

enum Formula {
    Constant(bool),
    Bit(usize, bool),
    And(Vec<Formula>),
    Or(Vec<Formula>),
    Ite(Box<[Formula; 3]>),
}

impl Formula {
    fn random(random: &mut Rng, depth: usize) -> Formula {
        let count = random.usize(2..4);
        let kind = random.u8(..if depth == 0 { 1 } else { 6 });
        let mut part = || Formula::random(random, depth - 1);
        match kind {
            0 | 1 => Formula::Bit(random.usize(..BITS), random.bool()),
            2 | 3 => Formula::And((0..count).map(|_| part()).collect()),
            4 => Formula::Or((0..count).map(|_| part()).collect()),
            _ => Formula::Ite(Box::new([part(), part(), part()])),
        }
    }

    fn holds(&self, state: &[bool]) -> bool {
        match self {
            Formula::Constant(truth) => *truth,
            Formula::Bit(bit, truth) => state[*bit] == *truth,
            Formula::And(parts) => parts.iter().all(|part| part.holds(state)),
            Formula::Or(parts) => parts.iter().any(|part| part.holds(state)),
            Formula::Ite(parts) => parts[if parts[0].holds(state) { 1 } else { 2 }].holds(state),
        }
    }

    fn term(&self, circuit: &mut Circuit, state: &[Term]) -> Term {
        let mut terms = |parts: &[Formula]| -> Vec<_> {
            parts.iter().map(|part| part.term(circuit, state)).collect()
        };
        match self {
            Formula::Constant(truth) => Term::from(*truth),
            Formula::Bit(bit, truth) => state[*bit].negated_if(!truth),
            Formula::And(parts) => {
                let terms = terms(parts);
                circuit.all(terms)
            }
            Formula::Or(parts) => {
                let terms = terms(parts);
                circuit.any(terms)
            }
            Formula::Ite(parts) => {
                let terms = terms(&parts[..]);
                circuit.ite(terms[0], terms[1], terms[2])
            }
        }
    }
}

/// A guard, and the next value of each bit.
fn action(random: &mut Rng) -> (Formula, Vec<Formula>) {
    let next = |bit| match random.u8(..12) {
        0 | 1 => Formula::Constant(random.bool()),
        2 => Formula::random(random, 1),
        _ => Formula::Bit(bit, true),
    };
    let values = (0..BITS).map(next).collect();
    (Formula::random(random, 2), values)
}

/// Returns how many facts there were.
fn run(seed: u64) -> usize {
    let (mut random, mut circuit) = (Rng::with_seed(seed), Circuit::default());
    let actions: Vec<_> = (0..random.usize(2..12)).map(|_| action(&mut random)).collect();
    let first: Vec<_> = (0..BITS).map(|_| random.bool()).collect();
    let mut state: Vec<_> = first.iter().map(|&bit| Term::from(bit)).collect();
    // Each state that is reached, with the selectors of one way to it.
    let (mut reached, mut count) = (BTreeMap::from([(first, Vec::<Term>::new())]), 0);
    for _ in 0..8 {
        let mut encode = |formula: &Formula| formula.term(&mut circuit, &state);
        let guards: Vec<_> = actions.iter().map(|action| encode(&action.0)).collect();
        let values: Vec<Vec<_>> =
            actions.iter().map(|action| action.1.iter().map(&mut encode).collect()).collect();
        let is_refuted: Vec<_> = guards.iter().map(|&guard| circuit.refutes(guard)).collect();
        let mark = circuit.len();
        circuit.is_merging = true;
        let selectors = circuit.selectors(actions.len());
        let merged = |bit: usize| {
            let cases = selectors.iter().zip(&values).map(|(&taken, next)| (taken, next[bit]));
            circuit.select(&cases.collect::<Vec<_>>())
        };
        state = (0..BITS).map(merged).collect();
        circuit.is_merging = false;
        let absent =
            circuit.advance_facts(mark, (&selectors, &guards), &state).expect("it is small");
        let constraint = if random.u8(..4) == 0 {
            Formula::Or(vec![Formula::random(&mut random, 1), Formula::random(&mut random, 0)])
        } else {
            Formula::Constant(true)
        };
        let is_within = constraint.term(&mut circuit, &state);
        circuit.learn(is_within);
        let facts = circuit.facts();
        count += facts.len();

        for (from, way) in std::mem::take(&mut reached) {
            for (index, (_, next)) in actions.iter().enumerate().filter(|it| it.1.0.holds(&from)) {
                let to: Vec<_> = next.iter().map(|value| value.holds(&from)).collect();
                let way = [&way[..], &[selectors[index]]].concat();
                let input = |node| Some(Value::Bool(way.contains(&Term::of_node(node))));
                let mut model = Assignment::new(Box::new(input));
                let mut truth = |term| model.truth(&circuit, term);
                assert!(!is_refuted[index] && truth(guards[index]), "seed {seed}");
                assert!(
                    state.iter().map(|&term| truth(term)).eq(to.iter().copied()),
                    "seed {seed}"
                );
                assert!(!absent.iter().any(|&term| truth(term)), "seed {seed}");
                if constraint.holds(&to) {
                    assert!(facts.iter().all(|&[a, b]| truth(a) || truth(b)), "seed {seed}");
                    reached.insert(to, way.clone());
                }
            }
        }
    }
    count
}

#[test]
fn the_facts_hold_in_every_state_that_is_reached() {
    let systems = 2_000;
    assert!((0..systems).map(run).sum::<usize>() > 10 * systems as usize);
}
