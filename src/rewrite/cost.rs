//! A guess at what a term costs each engine. It need only tell powers from products and products
//! from sums: the engines take a shortcut only once a domain turns out to be large.

use super::graph::Graph;
use super::language::{Head, Node};
use crate::ir::{Binder, Native, Op};
use egg::{CostFunction, Id};
use smallvec::SmallVec;

/// The members of a set that is not constant, and the magnitude of such an integer.
const UNKNOWN: f64 = 40.0;
/// Keeps sums and products of costs finite.
const MOST: f64 = 1e100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Engine {
    /// Work is steps, and a filter drops members.
    Concrete,
    /// Work is gates, and a filter that depends on the state keeps all members as candidates.
    Symbolic,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cost {
    /// To evaluate it, without listing a set that can be described.
    pub work: f64,
    /// The members of a set.
    pub size: f64,
    /// The value of an integer.
    value: f64,
    /// How often an integer has been bounded by another.
    cuts: i32,
    /// Whether it goes through subsets, of which there may be far more than guessed.
    pub lists_subsets: bool,
}

impl Cost {
    /// With this much for each member.
    pub fn total(self, each: f64) -> f64 {
        self.work + self.size * each
    }
}

impl PartialOrd for Cost {
    fn partial_cmp(&self, other: &Cost) -> Option<std::cmp::Ordering> {
        (self.total(8.0), self.work).partial_cmp(&(other.total(8.0), other.work))
    }
}

#[derive(Clone, Copy)]
pub struct Costs<'g>(pub &'g Graph, pub Engine);

/// Beyond any set whose subsets could be listed, this only goes on growing.
fn subsets(members: f64) -> f64 {
    (members.min(UNKNOWN) + 10.0 * (members / UNKNOWN).max(1.0).ln()).exp2().min(MOST)
}

impl Costs<'_> {
    /// That of a class's first term.
    pub fn as_written(mut self, class: Id, known: &mut foldhash::HashMap<Id, Cost>) -> Cost {
        if let Some(&cost) = known.get(&class) {
            return cost;
        }
        let this = self;
        let cost = self.cost(this.0.first(class), |operand| this.as_written(operand, known));
        known.insert(class, cost);
        cost
    }

    /// The share of the members that pass a test.
    pub fn passing(self, test: Id) -> f64 {
        if self.1 == Engine::Symbolic && self.0.classes[test].data.varies { 1.0 } else { 0.5 }
    }
}

impl CostFunction<Node> for Costs<'_> {
    type Cost = Cost;

    fn cost<C: FnMut(Id) -> Cost>(&mut self, node: &Node, cost: C) -> Cost {
        use Op::{
            Add, Cardinality, Difference, Intersection, Multiply, NoArm, Range, Set, Subsets,
            Subtract, Union,
        };
        let (graph, ids) = (self.0, &node.operands);
        let costs: SmallVec<[Cost; 4]> = ids.iter().copied().map(cost).collect();
        let is_asked = |index| node.head.is_lazy(index) && index > 0;
        let own = |(index, it): (usize, &Cost)| {
            if is_asked(index) { it.work.min(UNKNOWN) } else { it.work }
        };
        let work = 1.0 + costs.iter().enumerate().map(own).sum::<f64>();
        let set = |more: f64, size: f64| Cost { work: work + more, size, ..Cost::default() };
        let number = |value: f64| Cost { work, value, ..Cost::default() };
        let unknown = Cost { work, size: UNKNOWN, value: UNKNOWN, ..Cost::default() };
        let is_guarded = |id: Id| self.1 == Engine::Symbolic && graph.classes[id].data.varies;
        let cost = match (node.head, &costs[..]) {
            (Head::Refined, &[_, by]) => Cost { work: by.work * 1.000_001, ..by },
            (Head::Sample | Head::Whole, &[set]) => Cost { work, ..set },
            (Head::Int(value), _) => number(value as f64),
            (Head::Constant(index), _) => {
                let size = graph.classes.analysis.values[index].cardinality().ok();
                set(
                    0.0,
                    size.and_then(|size| num_traits::ToPrimitive::to_f64(&size)).unwrap_or(UNKNOWN),
                )
            }
            (Head::If, &[test, yes, no]) => Cost {
                work: 1.0 + test.work + yes.work.max(no.work),
                // The rules put the usual case first, unless it varies with a name such as a key.
                size: if graph.names(ids[0]) != 0 && no.size > 0.0 {
                    (yes.size * no.size).sqrt()
                } else {
                    yes.size
                },
                value: yes.value,
                cuts: yes.cuts + i32::from(graph.first(ids[2]).head != Head::Op(NoArm)),
                ..yes
            },
            (Head::Op(Add), [a, b]) => number(a.value + b.value),
            (Head::Op(Subtract), [a, b]) => number(a.value - b.value),
            (Head::Op(Multiply), [a, b]) => number(a.value * b.value),
            (Head::Op(Cardinality), [set]) => number(set.size),
            (Head::Op(NoArm), _) => number(0.0),
            (Head::Op(Set), items) => set(0.0, items.len() as f64),
            (Head::Op(Range), [low, high]) => {
                let width = (high.value - low.value + 1.0).max(2.0);
                set(0.0, (width / 8f64.powi(low.cuts + high.cuts)).max(1.0))
            }
            (Head::Op(Union) | Head::Join, [a, b]) => set(a.size + b.size, a.size + b.size),
            (Head::Op(Intersection | Difference), [a, _]) => set(a.size, a.size),
            (Head::Op(Subsets), [base]) => set(0.0, subsets(base.size)),
            (Head::Op(Op::Native(Native::SubsetsOfSizes)), [_, base]) => {
                let size = if is_guarded(ids[1]) { base.size } else { base.size / 2.0 };
                set(0.0, subsets(size))
            }
            (Head::Op(Op::Native(Native::Least)), [count, base]) => {
                set(if is_guarded(ids[1]) { base.size } else { 0.0 }, count.value.max(1.0))
            }
            (Head::Op(Op::Native(Native::Greatest)), _) => set(0.0, 1.0),
            (Head::Fields, fields) => set(
                0.0,
                fields.iter().skip(1).step_by(2).fold(1.0, |all, it| (all * it.size).min(MOST)),
            ),
            (Head::Functions, [_, keys, range]) => {
                set(keys.size * range.work, range.size.powf(keys.size.min(8.0)))
            }
            (Head::Family, [_, base, _, test]) => {
                let all = subsets(base.size);
                set(all * test.work, all * self.passing(ids[3]))
            }
            // Few members reach a maximum.
            (Head::JoinAll, [_, _, part])
                if matches!(
                    graph.first(ids[1]).head,
                    Head::Op(Op::Native(Native::Least | Native::Greatest))
                ) =>
            {
                set(part.total(1.0), 1.0)
            }
            (Head::JoinAll, [_, indices, part]) => {
                set(indices.size * part.total(1.0), indices.size * part.size)
            }
            (Head::Bind(Binder::Filter) | Head::Sift, [_, domain, test]) => {
                set(domain.size * test.work, domain.size * self.passing(ids[2]))
            }
            (Head::Bind(_), [_, domain, body]) => {
                Cost { value: UNKNOWN, ..set(domain.size * body.work, domain.size) }
            }
            _ => unknown,
        };
        Cost {
            work: cost.work.min(MOST),
            size: cost.size.min(MOST),
            value: cost.value.clamp(-MOST, MOST),
            lists_subsets: match node.head {
                Head::Family | Head::Op(Op::Native(Native::SubsetsOfSizes)) => true,
                Head::Refined => cost.lists_subsets,
                _ => costs.iter().any(|it| it.lists_subsets),
            },
            ..cost
        }
    }
}
