//! The other domains that one binder could have, as terms for the rules to work on.
//!
//! A member that fails one of the body's first tests does nothing, so the domain may be filtered by
//! them. If all are tests, or the rest does not mention the variable, a quantifier needs only a
//! sample of what is left. The body stays as it is written, and judges whatever it is given.

use super::cost::{Costs, Engine};
use super::graph::Graph;
use super::language::{Head, Name};
use super::phrase::Phrase;
use super::read::{Reader, Use};
use crate::ir::{Binder, Binding, ExprId, Kind, Level, Native, Op};
use egg::Id;
use std::cell::LazyCell;

/// The bit of the site's own variable, whose name is 0.
const OWN: u64 = 1;

pub struct Site {
    pub graph: Graph,
    pub written: Id,
    /// See [`crate::ir::Shortcut::is_listed`].
    pub is_listed: bool,
    /// The body's first tests.
    pub tests: Vec<Id>,
    pub domains: Vec<Domain>,
}

#[derive(Clone, Copy)]
pub struct Domain {
    pub term: Id,
    /// How many of the tests its members pass.
    pub passed: usize,
    pub is_sample: bool,
}

/// The start of a body.
#[derive(Clone, Copy)]
enum Step {
    Test(Id),
    /// Conjuncts that may assign, and that are undefined for all members or for none.
    Assignments,
    /// An `\E` that may assign, with its name and its domain. The further steps are inside it.
    Exists(Id, Id),
}

impl Reader<'_, '_> {
    /// `may_initialise` if it is part of an initial predicate's structure. Unless the model `is_large`,
    /// what depends on the state is narrowed only if it is exponential.
    pub fn site(mut self, expr: ExprId, may_initialise: bool, is_large: bool) -> Option<Site> {
        let (usage, site) = (self.usage, Phrase::from(expr));
        let &Kind::Bind(binder, ref binding) = usage.program.kind(expr) else { return None };
        let highest = match binder {
            Binder::Map | Binder::Function => return None,
            Binder::Choose | Binder::Filter => Level::Action,
            Binder::Exists | Binder::Forall if may_initialise => Level::Constant,
            Binder::Exists | Binder::Forall => Level::State,
        };
        let domain = site.part(binding.domain);
        let is_described = usage.is_described(&domain, 8);
        (is_described || is_large && binder != Binder::Forall).then_some(())?;
        let (body, wanted) = (usage.body(&site, binding, 0), binder != Binder::Forall);
        let conjuncts = LazyCell::new(|| {
            let mut conjuncts = Vec::new();
            usage.conjuncts(&body, wanted, highest, &mut conjuncts);
            conjuncts
        });
        let is_extreme =
            is_large && conjuncts.iter().any(|conjunct| self.compares_with_all(conjunct));
        (is_described || is_extreme).then_some(())?;
        let written = self.term(&domain, 0, Use::Domain)?;
        let is_worth_it = self.graph.may_be_large(written, is_large, is_extreme);
        (is_worth_it && usage.level(&domain) <= Level::Action).then_some(())?;

        let is_range = self.graph.first(written).head == Head::Op(Op::Range);
        let mut steps = Vec::new();
        let may_assign = (binder == Binder::Exists).then_some(is_range);
        let rest = self.steps(&conjuncts, 1, highest, may_assign, &mut steps);
        let needs_one = match binder {
            Binder::Exists => rest.is_none_or(|names| names & OWN == 0),
            _ => binder == Binder::Forall && rest.is_none(),
        };
        let mut site = Site {
            graph: self.graph,
            written,
            is_listed: !is_described,
            tests: Vec::new(),
            domains: Vec::new(),
        };
        site.narrow(&steps, needs_one);
        Some(site)
    }

    /// Whether a conjunct may be the `\A y \in S : x >= y` of a maximum.
    fn compares_with_all(&self, (formula, wanted): &(Phrase, bool)) -> bool {
        let (program, formula) = (self.usage.program, self.usage.unfolded(formula));
        let all = if *wanted { Binder::Forall } else { Binder::Exists };
        let mut tests = Vec::new();
        match program.kind(formula.expr) {
            Kind::Bind(binder, binding) if *binder == all && self.usage.names(&formula) != 0 => {
                self.usage.conjuncts(
                    &self.usage.body(&formula, binding, 1),
                    true,
                    Level::State,
                    &mut tests,
                )
            }
            _ => {}
        }
        matches!(&tests[..], [(test, _)] if matches!(program.kind(self.usage.unfolded(test).expr),
            Kind::Op(Op::Less | Op::AtMost | Op::Greater | Op::AtLeast, _)))
    }

    /// Reads the conjuncts up to the `highest` level. With `may_assign`, it gets past some others, and
    /// is told whether the site's variable is an integer. Returns the names in all that it leaves.
    fn steps(
        &mut self,
        conjuncts: &[(Phrase, bool)],
        next: Name,
        highest: Level,
        may_assign: Option<bool>,
        steps: &mut Vec<Step>,
    ) -> Option<u64> {
        let (usage, mut skipped) = (self.usage, None);
        let names =
            |rest: &[(Phrase, bool)]| rest.iter().fold(0, |all, it| all | usage.names(&it.0));
        for (index, (conjunct, wanted)) in conjuncts.iter().enumerate() {
            let (level, whole) = (usage.level(conjunct), usage.unfolded(conjunct));
            let left = skipped.unwrap_or(0) | names(&conjuncts[index..]);
            if level <= highest {
                let Some(test) = self.term(conjunct, next, Use::Truth) else { return Some(left) };
                steps.push(Step::Test(if *wanted { test } else { self.negated(test) }));
                continue;
            }
            let Some(is_integer) = may_assign.filter(|_| *wanted) else { return Some(left) };
            // An assignment may turn out to be a test, which must be reached with any member.
            let is_adjacent = skipped.is_none()
                || skipped == Some(0) && matches!(steps.last(), Some(Step::Assignments));
            let own = usage.names(conjunct);
            match usage.program.kind(whole.expr) {
                _ if next == 1
                    && is_adjacent
                    && level <= Level::Action
                    && (own == 0 || is_integer && self.assigns_own(&whole)) =>
                {
                    steps.extend(skipped.is_none().then_some(Step::Assignments));
                    skipped = Some(own);
                }
                Kind::Bind(Binder::Exists, binding) if skipped.is_none() && next < 8 => {
                    let inside = self.inside(&whole, binding, next, highest, steps);
                    return Some(
                        inside.map_or(left, |inside| inside | names(&conjuncts[index + 1..])),
                    );
                }
                _ => return Some(left),
            }
        }
        skipped
    }

    /// The same for an inner `\E`. `None` if its domain is in the way.
    fn inside(
        &mut self,
        exists: &Phrase,
        binding: &Binding,
        next: Name,
        highest: Level,
        steps: &mut Vec<Step>,
    ) -> Option<u64> {
        let (domain, mut conjuncts) = (exists.part(binding.domain), Vec::new());
        (self.usage.level(&domain) <= highest && self.usage.names(&domain) & OWN == 0)
            .then_some(())?;
        let domain = self.term(&domain, next, Use::Domain)?;
        steps.push(Step::Exists(self.graph.add(Head::Name(next), &[]), domain));
        self.usage.conjuncts(
            &self.usage.body(exists, binding, next),
            true,
            highest,
            &mut conjuncts,
        );
        Some(self.steps(&conjuncts, next + 1, highest, Some(false), steps).unwrap_or(0))
    }

    /// Whether it is `v' = x` for the site's variable `x`, or `v = x` in an initial predicate.
    fn assigns_own(&self, formula: &Phrase) -> bool {
        let (usage, program) = (self.usage, self.usage.program);
        let Kind::Op(Op::Equal, sides) = program.kind(formula.expr) else { return false };
        let [target, source] = [0, 1].map(|side| usage.unfolded(&formula.part(sides[side])));
        usage.names(&target) == 0 && matches!(program.kind(source.expr), Kind::Local(_))
    }
}

impl Site {
    fn narrow(&mut self, steps: &[Step], needs_one: bool) {
        let (graph, own) = (&mut self.graph, Head::Name(0));
        let (own, mut domain, mut probe) = (graph.add(own, &[]), self.written, None);
        let probed = |graph: &mut Graph, probe: Option<Id>, domain| {
            probe.map_or(domain, |probe| graph.build("(join ?S (sample ?T))", &[domain, probe]))
        };
        for (index, &step) in steps.iter().enumerate() {
            let test = match step {
                Step::Test(test) => test,
                Step::Assignments => {
                    probe = Some(domain);
                    continue;
                }
                Step::Exists(..) => graph.some_pass(&steps[index..]),
            };
            domain = graph.add(Head::Bind(Binder::Filter), &[own, domain, test]);
            self.tests.push(test);
            let term = probed(graph, probe, domain);
            self.domains.push(Domain { term, passed: self.tests.len(), is_sample: false });
            if let Step::Exists(..) = step {
                break;
            }
        }
        if needs_one {
            // Assignments at the very end are reached by a sample of all that pass.
            let last = steps.iter().rposition(|step| !matches!(step, Step::Assignments));
            let probe = probe.filter(|_| last == steps.len().checked_sub(1));
            let sample = graph.sampled(own, self.written, steps);
            let term = probed(graph, probe, sample);
            self.domains.push(Domain { term, passed: self.tests.len(), is_sample: true });
        }
    }
}

impl Graph {
    /// Whether the steps can be got through.
    fn some_pass(&mut self, steps: &[Step]) -> Id {
        let end = self.add(Head::Bool(true), &[]);
        steps.iter().rfold(end, |rest, &step| match step {
            Step::Test(test) => self.add(Head::And, &[test, rest]),
            Step::Exists(name, domain) => {
                self.add(Head::Bind(Binder::Exists), &[name, domain, rest])
            }
            Step::Assignments => rest,
        })
    }

    /// A member that passes the tests, for each choice of the inner quantifiers that has one.
    fn sampled(&mut self, own: Id, domain: Id, steps: &[Step]) -> Id {
        match *steps {
            [] => self.add(Head::Sample, &[domain]),
            [Step::Assignments, ref rest @ ..] => self.sampled(own, domain, rest),
            [Step::Test(test), ref rest @ ..] => {
                let domain = self.add(Head::Bind(Binder::Filter), &[own, domain, test]);
                self.sampled(own, domain, rest)
            }
            [Step::Exists(name, choices), ref rest @ ..] => {
                let each = self.sampled(own, domain, rest);
                self.build(
                    "(after (some (sample ?S)) (join-all ?y ?T ?U))",
                    &[domain, name, choices, each],
                )
            }
        }
    }

    /// The set that a set is filtered from.
    pub fn base(&self, set: Id) -> Id {
        let node = self.first(set);
        if node.head == Head::Bind(Binder::Filter) { self.base(node.operands[1]) } else { set }
    }

    /// A guess at the members of the set that a set is filtered from.
    pub fn size(&self, set: Id) -> f64 {
        Costs(self, Engine::Concrete).as_written(self.base(set), &mut Default::default()).size
    }

    fn may_be_large(&self, set: Id, is_in_large_model: bool, is_squared: bool) -> bool {
        let (base, few) = (self.base(set), self.classes.analysis.few as f64);
        match (self.first(base).head, self.classes[base].data.varies) {
            (Head::Op(Op::Native(Native::SubsetsOfSizes)), _) => true,
            (_, false) => self.size(set) > few,
            (Head::Functions | Head::Op(Op::Subsets), true) => true,
            // `1..Len(s)` is no larger than what a state holds.
            (head, true) => {
                is_in_large_model
                    && (is_squared || head == Head::Fields || self.size(set) > 4.0 * few)
            }
        }
    }

    /// Whether a set is taken from at most so many members.
    pub fn is_within(&mut self, set: Id, most: usize) -> Id {
        let members = self.members(set);
        let most = self.add(Head::Int(most as i64), &[]);
        self.add(Head::Op(Op::AtMost), &[members, most])
    }

    /// Their number, with no list of them.
    fn members(&mut self, set: Id) -> Id {
        let base = self.base(set);
        let node = self.first(base).clone();
        let (op, operands) = match (node.head, &node.operands[..]) {
            (Head::Op(Op::Range), ends) => {
                return self.build("(+ (- ?b ?a) 1)", &[ends[1], ends[0]]);
            }
            (Head::Op(Op::Union), &[a, b]) => (Op::Add, [a, b].map(|it| self.members(it))),
            (Head::Functions, &[_, keys, range]) => {
                (Op::Power, [range, keys].map(|it| self.members(it)))
            }
            (Head::Op(Op::Subsets), &[set]) => {
                (Op::Power, [self.add(Head::Int(2), &[]), self.members(set)])
            }
            _ => return self.add(Head::Op(Op::Cardinality), &[base]),
        };
        self.add(Head::Op(op), &operands)
    }
}
