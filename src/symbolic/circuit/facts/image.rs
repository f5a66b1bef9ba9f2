//! The facts after a step.
//!
//! Each new atom has a *source*: the old literal, or the constant, that it is in most branches. Two
//! literals hold together after the step only if their sources did before it, or if some branch
//! turns one of them on and lets the other hold. So the facts of the sources are carried over, and
//! for each literal that a branch may turn on, a scenario takes out those that may then fail.

use super::Facts;
use super::cofactor::Cofactors;
use super::rows::{self, Rows};
use super::scenario::Scenario;
use crate::symbolic::circuit::{Circuit, FALSE, Node, TRUE, Term};
use foldhash::HashMap;
use itertools::Itertools;

/// The rows take the square of this, in half bytes.
const MAX_ATOMS: usize = 12_000;
/// In words gone through, for one step. That is a few seconds.
const MAX_WORK: usize = 4_000_000_000;

/// The places of the new atoms in a row. One keeps its source's place if it can, so that most of an
/// old row means the same as a new one.
struct Layout {
    /// By atom, its literal. An atom that is a constant in every branch has none.
    literals: Vec<Option<usize>>,
    /// By place.
    atoms: Vec<Term>,
    kept: Vec<u64>,
    /// The literals whose source is false, or that have none.
    unsourced: Vec<u64>,
    /// Each literal that is not in its source's place, with that place.
    moved: Vec<(usize, usize)>,
}

impl Layout {
    fn new(old: &Facts, atoms: &[Term], sources: &[Option<Term>], is_live: &[bool]) -> Layout {
        let source_of = |number: usize| old.literal(sources[number]?);
        let (mut places, mut literals) = (vec![FALSE; old.atoms.len()], vec![None; atoms.len()]);
        let live = || is_live.iter().positions(|&is_live| is_live);
        for number in live() {
            if let Some(literal) = source_of(number).filter(|literal| places[literal / 2] == FALSE)
            {
                places[literal / 2] = atoms[number].negated_if(literal & 1 == 1);
                literals[number] = Some(literal);
            }
        }
        let others: Vec<_> = live().filter(|&number| literals[number].is_none()).collect();
        let mut free = places.iter().positions(|&atom| atom == FALSE).collect_vec();
        free.extend(places.len()..places.len() + others.len().saturating_sub(free.len()));
        places.resize(free.last().map_or(0, |last| last + 1).max(places.len()), FALSE);

        let row = vec![0; (2 * places.len()).div_ceil(64).max(1)];
        let mut layout = Layout {
            literals,
            atoms: places,
            kept: row.clone(),
            unsourced: row,
            moved: Vec::new(),
        };
        for literal in layout.literals.iter().flatten() {
            [*literal, literal ^ 1]
                .into_iter()
                .for_each(|one| rows::put(&mut layout.kept, one, true));
        }
        for (number, place) in others.into_iter().zip(free) {
            (layout.atoms[place], layout.literals[number]) = (atoms[number], Some(2 * place));
            for sign in [0, 1] {
                match source_of(number) {
                    Some(source) => layout.moved.push((2 * place + sign, source ^ sign)),
                    None if sources[number] == Some(TRUE.negated_if(sign == 1)) => {}
                    None => rows::put(&mut layout.unsourced, 2 * place + sign, true),
                }
            }
        }
        layout
    }

    /// The new literals whose sources are excluded.
    fn carry(&self, old: &[u64], new: &mut [u64]) {
        new.copy_from_slice(&self.unsourced);
        for ((word, old), kept) in new.iter_mut().zip(old).zip(&self.kept) {
            *word |= old & kept;
        }
        self.moved
            .iter()
            .for_each(|&(literal, source)| rows::put(new, literal, rows::has(old, source)));
    }
}

/// The scenarios in which a term is known to hold, and those in which it is known to fail.
type Known = [u64; 2];

/// Up to 64 scenarios of one branch, in which gates are evaluated with three values.
#[derive(Default)]
struct Lanes {
    /// The literal that each turns on, and what it excludes.
    scenarios: Vec<(usize, Vec<u64>)>,
    /// By node.
    forced: HashMap<usize, Known>,
    values: HashMap<usize, Known>,
    /// By the first of some selectors, the scenarios that force one of them.
    selected: HashMap<u32, u64>,
}

impl Lanes {
    fn force(&mut self, circuit: &Circuit, term: Term, lanes: u64) {
        self.forced.entry(term.node()).or_default()[usize::from(term.is_negated())] |= lanes;
        if let (Node::Selector { first, .. }, false) =
            (circuit.node(term.node()), term.is_negated())
        {
            *self.selected.entry(*first).or_default() |= lanes;
        }
    }

    fn value(&mut self, circuit: &Circuit, facts: &Facts, term: Term) -> Known {
        let node = term.node();
        let [holds, fails] = self.values.get(&node).copied().unwrap_or_else(|| {
            let forced = self.forced.get(&node).copied().unwrap_or_default();
            let found = match (facts.literal(Term::of_node(node)), circuit.node(node)) {
                (Some(literal), _) => [literal ^ 1, literal].map(|literal| {
                    let lanes = self.scenarios.iter().rev();
                    lanes.fold(0, |known, lane| known << 1 | u64::from(rows::has(&lane.1, literal)))
                }),
                (_, Node::True) => [!0, 0],
                _ if circuit.is_opaque(node) => [0, 0],
                (_, Node::And(terms)) => terms.iter().fold([!0, 0], |all, &term| {
                    let one = self.value(circuit, facts, term);
                    [all[0] & one[0], all[1] | one[1]]
                }),
                (_, &Node::Ite(test, yes, no)) => {
                    let [test, yes, no] = [test, yes, no].map(|it| self.value(circuit, facts, it));
                    [0, 1].map(|it| (test[1] | yes[it]) & (test[0] | no[it]))
                }
                (_, Node::Selector { first, .. }) => {
                    [0, self.selected.get(first).map_or(0, |lanes| lanes & !forced[0])]
                }
                _ => [0, 0],
            };
            *self.values.entry(node).or_insert([0, 1].map(|it| found[it] | forced[it]))
        });
        if term.is_negated() { [fails, holds] } else { [holds, fails] }
    }
}

struct Image<'c> {
    circuit: &'c Circuit,
    old: &'c Facts,
    layout: Layout,
    sources: &'c [Option<Term>],
    rows: Rows,
    work: usize,
}

impl Image<'_> {
    fn carry_over(&mut self) {
        for (literal, source) in self.layout.literals.iter().zip(self.sources) {
            let (Some(literal), Some(source)) = (*literal, *source) else { continue };
            for sign in [0, 1] {
                let row = self.old.excluded_by(source.negated_if(sign == 1));
                if row != self.old.everything {
                    self.layout.carry(&self.old.rows[row], &mut self.rows[literal ^ sign]);
                }
            }
        }
    }

    fn take(&mut self, guard: Term, changes: &[(usize, Term)]) {
        let mut scenario = Scenario::new(self.circuit, self.old);
        if !scenario.assume(&[guard]) {
            return;
        }
        let (enabled, mut lanes) = (scenario.snapshot(), Lanes::default());
        for (&(number, value), sign) in changes.iter().cartesian_product([0, 1]) {
            let Some(literal) = self.layout.literals[number] else { continue };
            let was_off = self.sources[number].map_or(TRUE, |source| source.negated_if(sign == 0));
            let is_on = value.negated_if(sign == 1);
            if is_on == FALSE || was_off == FALSE || self.work + scenario.work > MAX_WORK {
                continue;
            }
            if scenario.assume(&[was_off, is_on]) {
                let lane = 1 << lanes.scenarios.len();
                scenario.forced[enabled.forced..]
                    .iter()
                    .for_each(|&term| lanes.force(self.circuit, term, lane));
                lanes.scenarios.push((literal ^ sign, scenario.excluded.clone()));
            }
            scenario.restore(&enabled);
            if lanes.scenarios.len() == 64 {
                self.admit(std::mem::take(&mut lanes), &scenario, changes);
            }
        }
        self.admit(lanes, &scenario, changes);
        self.work += scenario.work;
    }

    /// Takes out the facts that these scenarios of a branch may break.
    fn admit(&mut self, mut lanes: Lanes, enabled: &Scenario, changes: &[(usize, Term)]) {
        if lanes.scenarios.is_empty() {
            return;
        }
        enabled.forced.iter().for_each(|&term| lanes.force(self.circuit, term, !0));
        let value = |&(number, value): &(usize, Term)| {
            Some((self.layout.literals[number]?, lanes.value(self.circuit, self.old, value)))
        };
        let values: Vec<_> = changes.iter().filter_map(value).collect();
        let mut after = vec![0; self.rows.width()];
        for (lane, (turned_on, before)) in lanes.scenarios.iter().enumerate() {
            self.layout.carry(before, &mut after);
            for &(literal, [holds, fails]) in &values {
                rows::put(&mut after, literal, fails >> lane & 1 == 1);
                rows::put(&mut after, literal ^ 1, holds >> lane & 1 == 1);
            }
            rows::intersect(&mut self.rows[*turned_on], &after);
        }
        let each = 3 * after.len() + 4 * (values.len() + self.layout.moved.len());
        self.work += lanes.scenarios.len() * each + 100 * lanes.values.len();
    }
}

impl Circuit {
    /// Moves the facts on to a state of these terms, and returns the terms that are false there. It
    /// was merged by the nodes from `first` on, from branches with these selectors and guards. If
    /// that takes too much work, there are no facts from then on.
    pub fn advance_facts(
        &mut self,
        first: usize,
        (selectors, guards): (&[Term], &[Term]),
        terms: &[Term],
    ) -> Option<Vec<Term>> {
        let atoms =
            terms.iter().map(|term| Term::of_node(term.node())).filter(|&atom| atom != TRUE);
        let atoms: Vec<_> = atoms.unique().collect();
        let is_initial = self.facts.is_none();
        let Cofactors { usual, mut changes } = self.cofactors(first, selectors, &atoms);
        let old = self
            .facts
            .take()
            .unwrap_or_else(|| Facts::new(Vec::new(), Rows::new(1), Default::default()));
        let source = |&term: &Term| {
            Some(term)
                .filter(|_| {
                    term.node() == TRUE.node() && !is_initial || old.literal(term).is_some()
                })
                .or_else(|| Scenario::new(self, &old).equivalent(term))
        };
        let sources: Vec<_> = usual.iter().map(source).collect();
        let unsourced: Vec<_> = sources.iter().positions(Option::is_none).collect();
        if unsourced.len() * guards.len() > MAX_WORK / 1_000 {
            return None;
        }
        let mut is_live: Vec<_> =
            sources.iter().map(|it| it.is_none_or(|it| it.node() != TRUE.node())).collect();
        for (&guard, changes) in guards.iter().zip(&mut changes) {
            let own = std::mem::take(changes);
            let mut scenario = Scenario::new(self, &old);
            if !scenario.assume(&[guard]) {
                continue;
            }
            let all = own
                .into_iter()
                .merge_by(unsourced.iter().map(|&it| (it, usual[it])), |a, b| a.0 <= b.0);
            for (number, value) in all.dedup_by(|a, b| a.0 == b.0) {
                let mut decided = [(value, FALSE), (!value, TRUE)].into_iter();
                let value =
                    decided.find(|case| scenario.excludes(case.0)).map_or(value, |case| case.1);
                if Some(value) != sources[number] {
                    is_live[number] = true;
                    changes.push((number, value));
                }
            }
        }
        let layout = Layout::new(&old, &atoms, &sources, &is_live);
        if layout.atoms.len() > MAX_ATOMS {
            return None;
        }
        let rows = Rows::square(layout.kept.len());
        let mut image =
            Image { circuit: self, old: &old, layout, sources: &sources, rows, work: 0 };
        image.carry_over();
        guards.iter().zip(&changes).for_each(|(&guard, changes)| image.take(guard, changes));
        let Image { mut layout, mut rows, work, .. } = image;
        tracing::debug!(atoms = layout.atoms.len(), work);
        if work > MAX_WORK {
            return None;
        }
        rows.keep_symmetric();
        layout.kept.fill(0);
        for literal in layout.literals.iter().flatten().flat_map(|&it| [it, it ^ 1]) {
            rows::put(&mut layout.kept, literal, true);
            rows::put(&mut rows[literal], literal ^ 1, true);
        }
        (0..2 * layout.atoms.len())
            .for_each(|literal| rows::intersect(&mut rows[literal], &layout.kept));
        self.facts = Some(Facts::new(layout.atoms, rows, old.known));
        self.horizon = self.len();
        let constants = is_live.iter().positions(|is_live| !is_live);
        Some(
            constants
                .map(|number| atoms[number].negated_if(sources[number] == Some(TRUE)))
                .collect(),
        )
    }
}
