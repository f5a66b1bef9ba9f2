//! Evaluates a circuit on many random inputs at once, one to a bit.
//!
//! This only ever shows that a term is probably satisfiable, to spare the solver the question.
//! Nothing is concluded from it, so comparisons of solver integers may simply be random.

use super::{Circuit, Node, Term};

const WORDS: usize = 4;
const LANES: usize = 64 * WORDS;
type Lanes = [u64; WORDS];

fn zip(a: Lanes, b: Lanes, combine: impl Fn(u64, u64) -> u64) -> Lanes {
    std::array::from_fn(|word| combine(a[word], b[word]))
}

pub struct Simulation {
    /// By node.
    values: Vec<Lanes>,
    /// The lanes that satisfy all that was required.
    alive: Lanes,
    random: fastrand::Rng,
}

impl Default for Simulation {
    fn default() -> Self {
        Simulation { values: Vec::new(), alive: [!0; WORDS], random: fastrand::Rng::with_seed(1) }
    }
}

impl Simulation {
    fn value(&self, term: Term) -> Lanes {
        self.values[term.node()].map(|word| if term.is_negated() { !word } else { word })
    }

    fn extend(&mut self, circuit: &Circuit, length: usize) {
        while self.values.len() < length {
            let value = match *circuit.node(self.values.len()) {
                Node::True => [!0; WORDS],
                Node::And(ref terms) => terms
                    .iter()
                    .fold([!0; WORDS], |all, &term| zip(all, self.value(term), |a, b| a & b)),
                Node::Ite(test, yes, no) => {
                    let (test, yes, no) = (self.value(test), self.value(yes), self.value(no));
                    std::array::from_fn(|word| test[word] & yes[word] | !test[word] & no[word])
                }
                Node::Selector { count, .. } => {
                    self.add_selectors(&vec![[!0; WORDS]; count as usize]);
                    continue;
                }
                _ => std::array::from_fn(|_| self.random.u64(..)),
            };
            self.values.push(value);
        }
    }

    /// In each lane, picks one of the selectors that is allowed there.
    fn picks(&mut self, allowed: &[Lanes]) -> Vec<Lanes> {
        let (mut seen, mut picked) = ([0u32; LANES], [0; LANES]);
        for (index, lanes) in allowed.iter().enumerate() {
            for (word, mut bits) in lanes.iter().copied().enumerate() {
                while bits != 0 {
                    let lane = 64 * word + bits.trailing_zeros() as usize;
                    bits &= bits - 1;
                    seen[lane] += 1;
                    if self.random.u32(..seen[lane]) == 0 {
                        picked[lane] = index;
                    }
                }
            }
        }
        let mut values = vec![[0; WORDS]; allowed.len()];
        for (lane, index) in picked.into_iter().enumerate() {
            values[index][lane / 64] |= 1 << (lane % 64);
        }
        values
    }

    fn add_selectors(&mut self, allowed: &[Lanes]) {
        let picks = self.picks(allowed);
        self.values.extend(picks);
    }

    /// Has each lane take a branch whose guard holds in it. The selectors must be new.
    pub fn choose(&mut self, circuit: &Circuit, selectors: &[Term], guards: &[Term]) {
        let inputs = if selectors.len() > 2 { selectors.len() } else { selectors.len() - 1 };
        self.extend(circuit, if inputs == 0 { circuit.len() } else { selectors[0].node() });
        let allowed: Vec<_> = guards.iter().map(|&guard| self.value(guard)).collect();
        let picks = self.picks(&allowed);
        self.values.extend(&picks[..inputs]);
        let can_move =
            allowed.into_iter().fold([0; WORDS], |any, lanes| zip(any, lanes, |a, b| a | b));
        self.alive = zip(self.alive, can_move, |a, b| a & b);
    }

    pub fn require(&mut self, circuit: &Circuit, term: Term) {
        self.extend(circuit, circuit.len());
        self.alive = zip(self.alive, self.value(term), |a, b| a & b);
    }

    /// Fills lanes that have died with copies of live ones, which then go their own ways.
    pub fn revive(&mut self) {
        for turn in [1, 7, 19, 32] {
            if self.alive.iter().map(|word| word.count_zeros()).sum::<u32>() < LANES as u32 / 4 {
                return;
            }
            let alive = self.alive;
            let filled = |lanes: Lanes| -> Lanes {
                std::array::from_fn(|word| {
                    lanes[word] & alive[word]
                        | lanes[(word + 1) % WORDS].rotate_left(turn) & !alive[word]
                })
            };
            self.values.iter_mut().for_each(|lanes| *lanes = filled(*lanes));
            self.alive = filled(alive);
        }
    }

    pub fn has_seen(&mut self, circuit: &Circuit, term: Term) -> bool {
        self.extend(circuit, term.node() + 1);
        zip(self.alive, self.value(term), |a, b| a & b) != [0; WORDS]
    }
}
