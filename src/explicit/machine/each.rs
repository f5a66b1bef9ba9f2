//! The instructions that go through a set, a sequence or a function.

use super::{Machine, count, ways};
use crate::explicit::compile::code::{Code, Loop, Register};
use crate::explicit::heap::{Node, Shape, Word};
use crate::ir::{Binder, Op};

/// What a loop saves by not entering its body at all.
const CALL_WORK: u64 = 4;

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn each(
        &mut self,
        kind: Loop,
        register: Register,
        domain: Code,
        body: Code,
    ) -> Option<Word> {
        let domain = self.eval(domain)?;
        let domain = self.store.canonical(domain)?;
        let items = self.store.heap.node(domain)?;
        if (items.shape() == Shape::Set) == (kind == Loop::AllValues) {
            return None;
        }
        self.go_on()?;
        self.store.work += items.len() as u64;
        let outer = self.registers[register as usize];
        let element = |this: &mut Self, item| {
            this.registers[register as usize] = item;
            this.eval(body)
        };
        let memo = match body {
            Code::Node(index) => self.table.nodes[index as usize].by_element,
            _ => None,
        };
        let result = match memo.filter(|&(own, column)| {
            own == register && !self.memos[column.memo as usize].is_resting()
        }) {
            Some((_, column)) => self.go_through(kind, (domain, items), |this, item| {
                let known = this.memos[column.memo as usize].get(&[item], 0);
                known.or_else(|| {
                    this.miss(&[item], column, |this| {
                        this.store.work += CALL_WORK;
                        element(this, item)
                    })
                })
            }),
            None => self.go_through(kind, (domain, items), element),
        };
        self.registers[register as usize] = outer;
        result
    }

    #[inline(always)]
    fn go_through(
        &mut self,
        kind: Loop,
        (domain, items): (Word, Node),
        body: impl Fn(&mut Self, Word) -> Option<Word>,
    ) -> Option<Word> {
        let base = self.store.stack.len();
        match kind {
            Loop::Bind(Binder::Forall | Binder::Exists | Binder::Choose) | Loop::AllValues => {
                let deciding = matches!(kind, Loop::Bind(Binder::Exists | Binder::Choose));
                let chooses = kind == Loop::Bind(Binder::Choose);
                for item in items.iter() {
                    if body(self, item)?.as_bool()? == deciding {
                        return Some(if chooses { item } else { deciding.into() });
                    }
                }
                (!chooses).then_some((!deciding).into())
            }
            Loop::Bind(Binder::Filter) => {
                for item in items.iter() {
                    if body(self, item)?.as_bool()? {
                        self.store.stack.push(item);
                    }
                }
                if self.store.stack.len() - base < items.len() {
                    return self.store.intern(Shape::Set, Word::UNSET, base);
                }
                self.store.stack.truncate(base);
                Some(domain)
            }
            Loop::Bind(binder @ (Binder::Map | Binder::Function)) => {
                for item in items.iter() {
                    let value = body(self, item)?;
                    self.store.stack.push(value);
                }
                match binder {
                    Binder::Map => self.store.set(base),
                    _ => self.store.function(domain, base),
                }
            }
            Loop::Sum | Loop::Product => {
                let mut total = u64::from(kind == Loop::Product);
                for item in items.iter() {
                    match (kind, ways(body(self, item)?)) {
                        (Loop::Sum, ways) => total += ways,
                        (_, 0) => return count(0),
                        (_, ways) => total = total.checked_mul(ways)?,
                    }
                }
                count(total)
            }
        }
    }

    pub(super) fn fold_over(
        &mut self,
        op: Op,
        register: Register,
        [base, collection, body]: [Code; 3],
    ) -> Option<Word> {
        let (base, collection) = (self.eval(base)?, self.eval(collection)?);
        let items = match op {
            Op::FoldSet => self.store.elements(collection)?,
            _ => self.store.heap.shaped(collection, Shape::Tuple)?,
        };
        self.go_on()?;
        let outer = self.registers[register as usize];
        let result = items.iter().try_fold(base, |so_far, item| {
            self.registers[register as usize] = so_far;
            self.with(register + 1, item, body)
        });
        self.registers[register as usize] = outer;
        result
    }
}
