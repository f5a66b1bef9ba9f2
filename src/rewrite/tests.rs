//! Compares the evaluator's answers before and after the pass, on random instances of each rule's
//! left side. They are untyped on purpose: many are undefined, and must stay so.

use super::language::{Head, Node};
use super::rule::{self, Rule};
use super::sites::Sites;
use crate::control::Control;
use crate::eval::{Context, Evaluator};
use crate::ir::{Binder, Binding, ExprId, Kind, LocalId, Op, Program, VarId, Variable};
use crate::source::{Sources, Span};
use crate::value::Value;
use egg::{ENodeOrVar, Id, PatternAst};

const INSTANCES: u64 = 6000;
const STATES: usize = 8;

#[derive(Clone, Copy)]
enum Sort {
    Boolean,
    Integer,
    Set,
}

const SORTS: [Sort; 3] = [Sort::Boolean, Sort::Integer, Sort::Set];

/// Its program has a variable of each sort.
struct Generator {
    program: Program,
    random: fastrand::Rng,
    span: Span,
    bound: Vec<LocalId>,
}

impl Generator {
    fn new(seed: u64) -> Generator {
        let span = Span { file: Sources::default().add("test", ""), start: 0, end: 0 };
        let mut program = Program::default();
        for name in ["boolean", "integer", "set"] {
            program.add_variable(Variable { name: name.into(), span, frozen: false });
        }
        Generator { program, random: fastrand::Rng::with_seed(seed), span, bound: Vec::new() }
    }

    fn value(&mut self, sort: Sort) -> Value {
        match sort {
            _ if self.random.u8(..12) == 0 => Value::Model(self.program.strings.get("model")),
            Sort::Boolean => self.random.bool().into(),
            Sort::Integer => Value::Int(self.random.i64(-3..6)),
            Sort::Set => {
                let members = (-1..2).filter(|_| self.random.bool()).map(Value::Int);
                Value::set(members.collect()).expect("integers are alike")
            }
        }
    }

    fn expr(&mut self, sort: Sort, depth: u32) -> ExprId {
        let sort = if self.random.u8(..25) == 0 { SORTS[self.random.usize(..3)] } else { sort };
        let op = |this: &mut Self, ops: &[Op], sorts: &[Sort]| {
            let operands = sorts.iter().map(|&sort| this.expr(sort, depth - 1)).collect();
            Kind::Op(ops[this.random.usize(..ops.len())], operands)
        };
        let kind = match (sort, self.random.u8(..if depth == 0 { 3 } else { 6 })) {
            (_, 0) => Kind::Literal(self.value(sort)),
            (Sort::Integer, 1) if !self.bound.is_empty() => {
                Kind::Local(self.bound[self.random.usize(..self.bound.len())])
            }
            (_, 1 | 2) => Kind::Variable(VarId(sort as u32)),
            (Sort::Boolean, 3) => op(self, &[Op::Assert], &[Sort::Boolean, Sort::Integer]),
            (Sort::Boolean, _) => op(self, &[Op::Equal, Op::Less], &[Sort::Integer; 2]),
            (Sort::Integer, _) => op(self, &[Op::Add, Op::Divide], &[Sort::Integer; 2]),
            (Sort::Set, _) => op(self, &[Op::Range], &[Sort::Integer; 2]),
        };
        self.program.add(kind, self.span)
    }

    fn instance(&mut self, pattern: &PatternAst<Node>, id: Id, sort: Sort) -> ExprId {
        let ENodeOrVar::ENode(Node { head, operands }) = &pattern[id] else {
            return self.expr(sort, 2);
        };
        let all = |this: &mut Self, sort| -> Box<[_]> {
            operands.iter().map(|&id| this.instance(pattern, id, sort)).collect()
        };
        let kind = match *head {
            Head::Bool(truth) => Kind::Literal(truth.into()),
            Head::Int(number) => Kind::Literal(Value::Int(number)),
            Head::And => Kind::And(all(self, Sort::Boolean)),
            Head::If => Kind::If((*all(self, Sort::Boolean)).try_into().expect("three operands")),
            Head::Op(Op::Cardinality) => Kind::Op(Op::Cardinality, all(self, Sort::Set)),
            Head::Op(op) => Kind::Op(op, all(self, Sort::Integer)),
            Head::Forall | Head::Exists => {
                let binder = if *head == Head::Forall { Binder::Forall } else { Binder::Exists };
                let domain = self.instance(pattern, operands[1], Sort::Set);
                let local = self.program.add_local("x", 0);
                self.bound.push(local);
                let body = self.instance(pattern, operands[2], Sort::Boolean);
                self.bound.pop();
                Kind::Bind(binder, Binding { local, domain, body })
            }
            Head::Opaque(_) | Head::Bound(_) => unreachable!("a rule cannot spell these"),
        };
        self.program.add(kind, self.span)
    }
}

#[derive(Debug, Default)]
struct Tally {
    values: usize,
    errors: usize,
    /// The seeds on which the answers differ.
    differing: Vec<u64>,
}

/// Counts only the instances in which the rule fired.
fn compare(rule: &Rule) -> Tally {
    let (mut tally, control) = (Tally::default(), Control::default());
    for seed in 0..INSTANCES {
        let mut generator = Generator::new(seed);
        let expr = generator.instance(&rule.from.ast, rule.from.ast.root(), Sort::Boolean);
        generator.program.analyse();
        let mut rewritten = generator.program.clone();
        let sites = Sites::find(&rewritten, vec![expr], None);
        if super::rewrite(&mut rewritten, &sites, &[rule]).is_empty() {
            continue;
        }
        for _ in 0..STATES {
            let state = SORTS.map(|sort| generator.value(sort));
            let [before, after] = [&generator.program, &rewritten].map(|program| {
                let context = Context::new(program, &control, &|_| ());
                let mut evaluator = Evaluator::new(&context);
                evaluator.enter_state(&state);
                // Of two faults in one expression, either may be the one reported.
                evaluator.value(expr).ok()
            });
            *(if before.is_some() { &mut tally.values } else { &mut tally.errors }) += 1;
            tally.differing.extend((before != after).then_some(seed));
        }
    }
    tally
}

#[test]
fn every_rule_keeps_values_and_errors() {
    for rule in rule::all() {
        let tally = compare(rule);
        assert!(tally.differing.is_empty(), "{}: {tally:?}", rule.name);
        assert!(tally.values >= 100 && tally.errors >= 100, "{}: {tally:?}", rule.name);
    }
}

#[test]
fn the_comparison_finds_unsound_rules() {
    let rules = "
        rule hides-an-error-in-the-domain
          from (forall ?x ?S (if ?P ?Q TRUE))
          to   (if ?P (forall ?x ?S ?Q) TRUE)
          if   independent ?P ?x
        rule accepts-a-model-value
          from (= (+ ?a ?b) ?n)
          to   (= ?a (- ?n ?b))
          if   integer ?n
        rule divides-by-any-number
          from (> (* (cardinality ?S) ?k) ?n)
          to   (> (cardinality ?S) (div ?n ?k))";
    for rule in rule::parse(rules).expect("they are well formed") {
        assert!(!compare(&rule).differing.is_empty(), "{}", rule.name);
    }
}

#[test]
fn malformed_rules_are_refused() {
    for (text, complaint) in [
        ("rule r\nfrom (+ ?a ?b)", "lacks `to`"),
        ("rule r\nfrom (+ ?a)\nto ?a", "`(+ ?a)`"),
        ("rule r\nfrom (+ ?a 0)\nto ?b", "only on its right side"),
        ("rule r\nfrom (+ ?a 0)\nto ?a\nif integer ?b", "is no condition"),
    ] {
        let error = rule::parse(text).err().expect("it is refused");
        assert!(error.contains(complaint), "{error}");
    }
}
