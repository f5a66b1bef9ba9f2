//! Follows a plan, backtracking, to each state that it assigns.

use super::Machine;
use crate::explicit::compile::code::{Code, Register, Step};
use crate::explicit::heap::{Node, Word};
use std::ops::Range;

/// States, with what generates each.
#[derive(Default)]
pub struct Solutions {
    pub words: Vec<Word>,
    /// An action, and the number of ways.
    pub origins: Vec<(u32, u64)>,
    /// Solving stops at this many.
    pub limit: Option<usize>,
}

impl Solutions {
    #[inline]
    pub fn is_full(&self) -> bool {
        self.limit == Some(self.origins.len())
    }
}

/// What is still to be done after the current steps.
enum Rest<'a> {
    /// Ends the search: the question is only whether there is a solution.
    Stop,
    Record,
    Steps(&'a [Step], &'a Rest<'a>),
    /// The instances of a `\A` from this position on.
    Instances(Register, Node<'a>, usize, &'a [Step], &'a Rest<'a>),
}

/// Each nested instance takes stack.
const MAX_INSTANCES: usize = 1 << 12;

impl Machine<'_> {
    /// Replaces the contents of `out`.
    pub fn solve(&mut self, plan: &[Step], out: &mut Solutions) -> Option<()> {
        out.words.clear();
        out.origins.clear();
        self.store.stack.clear();
        self.registers[1 + self.width..][..self.width].fill(Word::UNSET);
        self.action = u32::MAX;
        self.follow(plan, &Rest::Record, 1, out).map(drop)
    }

    /// The solutions for one of several equal parts of the set that the plan first branches on.
    /// In order, the parts' solutions are those of the whole. A plan of another form has no parts.
    pub fn solve_part(
        &mut self,
        plan: &[Step],
        (part, parts): (usize, usize),
        out: &mut Solutions,
    ) -> Option<()> {
        let is_straight =
            |step: &&Step| matches!(step, Step::Guard(_) | Step::Assign(..) | Step::Keep(_));
        let first = plan
            .iter()
            .find(|step| !is_straight(step))
            .filter(|step| matches!(step, Step::Exists(..)))?;
        self.split = Some((std::ptr::from_ref(first).addr(), part, parts));
        let solved = self.solve(plan, out);
        self.split = None;
        solved
    }

    /// For a plan of the second bank, which need not fill it.
    pub fn has_solution(&mut self, plan: &[Step]) -> Option<bool> {
        self.store.stack.clear();
        let first = 1 + self.width as Register;
        self.is_enabled(first..first + self.width as Register, plan)
    }

    pub(super) fn is_enabled(&mut self, bank: Range<Register>, plan: &[Step]) -> Option<bool> {
        let (bank, base) = (bank.start as usize..bank.end as usize, self.store.stack.len());
        self.store.stack.extend_from_slice(&self.registers[bank.clone()]);
        self.registers[bank.clone()].fill(Word::UNSET);
        let is_enabled = self.follow(plan, &Rest::Stop, 1, &mut Solutions::default());
        self.registers[bank.clone()].copy_from_slice(&self.store.stack[base..][..bank.len()]);
        self.store.stack.truncate(base);
        is_enabled
    }

    /// Returns whether the search has ended. Unless it has, all registers are as they were.
    #[inline(always)]
    fn follow(
        &mut self,
        mut steps: &[Step],
        rest: &Rest,
        mut ways: u64,
        out: &mut Solutions,
    ) -> Option<bool> {
        // Most branches end at a first guard, and need no frame.
        while let Some((step, later)) = steps.split_first() {
            match step {
                Step::Guard(guard) => match self.ways(*guard)? {
                    0 => return Some(false),
                    more => ways = ways.saturating_mul(more),
                },
                Step::Action(action) => self.action = *action,
                Step::Finish(values) if self.can_finish(rest) => {
                    return self.finish(values, ways, out);
                }
                _ => break,
            }
            steps = later;
        }
        self.follow_and_undo(steps, rest, ways, out)
    }

    #[inline(never)]
    fn follow_and_undo(
        &mut self,
        steps: &[Step],
        rest: &Rest,
        ways: u64,
        out: &mut Solutions,
    ) -> Option<bool> {
        let mark = self.trail.len();
        let has_ended = self.advance(steps, rest, ways, out);
        for &register in &self.trail[mark..] {
            self.registers[register as usize] = Word::UNSET;
        }
        self.trail.truncate(mark);
        has_ended
    }

    #[inline(always)]
    fn can_finish(&self, rest: &Rest) -> bool {
        matches!(rest, Rest::Record) && self.trail.is_empty()
    }

    #[inline(never)]
    fn finish(
        &mut self,
        values: &[(Register, Code)],
        ways: u64,
        out: &mut Solutions,
    ) -> Option<bool> {
        let start = out.words.len();
        out.words.extend_from_slice(&self.registers[1..][..self.width]);
        for &(variable, value) in values {
            let value = self.eval(value)?;
            out.words[start + variable as usize] = self.store.canonical(value)?;
        }
        out.origins.push((self.action, ways));
        Some(out.is_full())
    }

    /// Returns whether the register can hold the value.
    #[inline(always)]
    fn assign(&mut self, target: Register, value: Word) -> Option<bool> {
        if let Some(held) = self.read(target) {
            return self.store.heap.equals(held, value);
        }
        self.registers[target as usize] = self.store.canonical(value)?;
        self.trail.push(target);
        Some(true)
    }

    #[inline(always)]
    fn advance(
        &mut self,
        mut steps: &[Step],
        rest: &Rest,
        mut ways: u64,
        out: &mut Solutions,
    ) -> Option<bool> {
        while let Some((step, later)) = steps.split_first() {
            steps = later;
            match step {
                Step::Guard(guard) => match self.ways(*guard)? {
                    0 => return Some(false),
                    more => ways = ways.saturating_mul(more),
                },
                Step::Action(action) => self.action = *action,
                Step::Assign(target, value) => {
                    let value = self.eval(*value)?;
                    if !self.assign(*target, value)? {
                        return Some(false);
                    }
                }
                Step::Keep(pairs) => {
                    for &[target, source] in pairs {
                        if !self.assign(target, self.read(source)?)? {
                            return Some(false);
                        }
                    }
                }
                Step::Finish(values) if self.can_finish(rest) => {
                    return self.finish(values, ways, out);
                }
                Step::Finish(_) => {}
                _ if later.is_empty() => return self.branch(step, rest, ways, out),
                _ => return self.branch(step, &Rest::Steps(later, rest), ways, out),
            }
        }
        match rest {
            Rest::Stop => Some(true),
            Rest::Record => {
                let state = &self.registers[1 + self.width..][..self.width];
                if state.contains(&Word::UNSET) {
                    return None;
                }
                out.words.extend_from_slice(state);
                out.origins.push((self.action, ways));
                Some(out.is_full())
            }
            Rest::Steps(steps, rest) => self.follow_and_undo(steps, rest, ways, out),
            &Rest::Instances(register, items, at, body, rest) => match items.get(at) {
                None => self.follow_and_undo(&[], rest, ways, out),
                Some(item) => {
                    let rest = Rest::Instances(register, items, at + 1, body, rest);
                    let outer = std::mem::replace(&mut self.registers[register as usize], item);
                    let has_ended = self.follow_and_undo(body, &rest, ways, out);
                    self.registers[register as usize] = outer;
                    has_ended
                }
            },
        }
    }

    #[inline(never)]
    fn branch(&mut self, step: &Step, rest: &Rest, ways: u64, out: &mut Solutions) -> Option<bool> {
        match step {
            Step::Either(plans) => {
                for plan in plans {
                    if self.follow(plan, rest, ways, out)? {
                        return Some(true);
                    }
                }
            }
            Step::Switch(mask, plans) => {
                let mut mask = self.eval(*mask)?.as_int()?;
                while mask != 0 {
                    if self.follow(&plans[mask.trailing_zeros() as usize], rest, ways, out)? {
                        return Some(true);
                    }
                    mask &= mask - 1;
                }
            }
            Step::If(test, yes, no) => {
                let plan = if self.truth(*test)? { yes } else { no };
                return self.follow(plan, rest, ways, out);
            }
            Step::Exists(register, set, body) => {
                let set = self.eval(*set)?;
                let (items, outer) =
                    (self.store.elements(set)?, self.registers[*register as usize]);
                self.go_on()?;
                self.store.work += items.len() as u64;
                let mut has_ended = false;
                let (skipped, taken) = match self.split {
                    Some((address, part, parts)) if address == std::ptr::from_ref(step).addr() => {
                        (part * items.len().div_ceil(parts), items.len().div_ceil(parts))
                    }
                    _ => (0, items.len()),
                };
                for item in items.iter().skip(skipped).take(taken) {
                    self.registers[*register as usize] = item;
                    has_ended = self.follow(body, rest, ways, out)?;
                    if has_ended {
                        break;
                    }
                }
                self.registers[*register as usize] = outer;
                return Some(has_ended);
            }
            Step::Forall(register, set, body) => {
                let set = self.eval(*set)?;
                let items = self.store.elements(set).filter(|set| set.len() <= MAX_INSTANCES)?;
                return self.follow(
                    &[],
                    &Rest::Instances(*register, items, 0, body, rest),
                    ways,
                    out,
                );
            }
            _ => unreachable!("the other steps do not branch"),
        }
        Some(false)
    }
}
