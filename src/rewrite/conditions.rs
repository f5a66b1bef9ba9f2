//! The side conditions. Most say where a term is surely defined, given that it is in a few places
//! which the rule then evaluates. `proofs/Symcheck/Rules/Conditions.lean` has a lemma for each
//! case of `rising`, `any` and `each`.

use super::graph::Graph;
use super::language::{Head, Node};
use super::rule::Test;
use crate::ir::{Binder, Native, Op};
use crate::value::Value;
use egg::Id;
use foldhash::HashMap;

impl Graph {
    /// The term, or one that refines it, of which the condition holds.
    pub fn admitted(&mut self, test: Test, term: Id, other: Id) -> Option<Id> {
        let head = self.first(term).head;
        let holds = match test {
            Test::Independent => !self.mentions(term, other),
            Test::Dependent => self.mentions(term, other),
            Test::Outer => self.names(term).leading_zeros() > self.names(other).leading_zeros(),
            Test::Positive => matches!(head, Head::Int(1..)),
            Test::Arithmetic => matches!(head, Head::Op(Op::Add | Op::Subtract | Op::Multiply)),
            Test::Plain => {
                matches!(head, Head::Variable(_) | Head::Name(_) | Head::Op(Op::Set | Op::Apply))
                    || matches!(self.value(term), Some(Value::Set(_)))
            }
            Test::Described => self.classes[term].data.is_large,
            Test::Single => head != Head::And,
            Test::Set => self.is_set(term),
            Test::Alike => self.are_alike(term, other),
            Test::Uniform => self.uniform(term, other).is_some_and(|it| it.0 == Sort::Boolean),
            Test::Rising => {
                return self.variants(term).into_iter().find(|&it| self.is_rising(it, other));
            }
            Test::Any | Test::Each if self.mentions(term, other) => {
                let mut members = Members { graph: self, set: other, known: HashMap::default() };
                return members.term(term, Role::Formula(test == Test::Any));
            }
            Test::Any | Test::Each => false,
        };
        holds.then_some(term)
    }

    fn operands(&self, class: Id) -> (Head, &[Id]) {
        let Node { head, operands } = self.first(class);
        (*head, operands)
    }

    fn is_set(&self, term: Id) -> bool {
        match self.operands(term) {
            (Head::If, &[_, yes, no]) => self.is_set(yes) && self.is_set(no),
            (Head::Op(op), _) => {
                op.is_set_former()
                    || matches!(op, Op::Set | Op::NoArm | Op::Native(Native::SubsetsOfSizes))
            }
            (head, _) => matches!(
                head,
                Head::Bind(Binder::Filter)
                    | Head::Sift
                    | Head::Family
                    | Head::Fields
                    | Head::Functions
                    | Head::Join
                    | Head::JoinAll
            ),
        }
    }

    /// Whether no member of one set clashes with a member of the other.
    fn are_alike(&self, a: Id, b: Id) -> bool {
        match (self.operands(a), self.operands(b)) {
            ((Head::Op(Op::Union), parts), _) => parts.iter().all(|&it| self.are_alike(it, b)),
            (_, (Head::Op(Op::Union), _)) => self.are_alike(b, a),
            ((Head::Fields, left), (Head::Fields, right)) => {
                let is_record = |fields: &[Id]| self.value(fields[0]).is_some();
                let keys = |fields: &'_ [Id]| {
                    fields.iter().step_by(2).map(|&key| self.classes.find(key)).collect::<Vec<_>>()
                };
                let mut sets = left.iter().zip(right).skip(1).step_by(2);
                is_record(left) == is_record(right)
                    && (keys(left) != keys(right) || sets.all(|(&a, &b)| self.are_alike(a, b)))
            }
            _ => self.atoms(a).zip(self.atoms(b)).is_some_and(|(left, right)| {
                left.iter().all(|a| right.iter().all(|b| !a.clashes(b)))
            }),
        }
    }

    /// Values that clash with all that the set's members do, if those are no sets or functions.
    fn atoms(&self, set: Id) -> Option<Vec<Value>> {
        let atom = |&class: &Id| match self.first(class).head {
            Head::Int(number) => Some(Value::Int(number)),
            Head::Bool(truth) => Some(truth.into()),
            _ => self.value(class).cloned(),
        };
        let atoms = match (self.operands(set), self.value(set)) {
            ((Head::Op(Op::Range), _), _) => vec![Value::Int(0)],
            ((Head::Op(Op::Set), items), _) => items.iter().map(atom).collect::<Option<_>>()?,
            (_, Some(Value::Set(items))) if items.len() <= 256 => items.to_vec(),
            _ => return None,
        };
        atoms.iter().all(|atom| !atom.is_set() && !atom.is_function()).then_some(atoms)
    }

    /// If the term is defined for all integers in place of `name` or for none: the sort that it has
    /// for all of them, and whether it is surely defined.
    fn uniform(&self, term: Id, name: Id) -> Option<(Sort, bool)> {
        use Op::{
            Add, AtLeast, AtMost, Divide, Equal, Greater, Less, Modulo, Multiply, Not, Subtract,
        };
        let (head, operands) = self.operands(term);
        let sort = match head {
            Head::Int(_) => return Some((Sort::Integer, true)),
            Head::Bool(_) => return Some((Sort::Boolean, true)),
            _ if self.same(term, name) => return Some((Sort::Integer, true)),
            _ if !self.mentions(term, name) => return Some((Sort::Fixed, false)),
            Head::Op(Add | Subtract | Multiply) => Sort::Integer,
            Head::Op(Divide | Modulo) if !self.mentions(operands[1], name) => Sort::Integer,
            Head::Op(Equal | Less | AtMost | Greater | AtLeast | Not) => Sort::Boolean,
            Head::And | Head::Or => Sort::Boolean,
            _ => return None,
        };
        let parts: Vec<_> =
            operands.iter().map(|&it| self.uniform(it, name)).collect::<Option<_>>()?;
        let wanted = match head {
            Head::And | Head::Or if parts[1] != (Sort::Boolean, true) => return None,
            Head::And | Head::Or | Head::Op(Not) => Sort::Boolean,
            _ => Sort::Integer,
        };
        let divides = !matches!(head, Head::Op(Divide | Modulo))
            || matches!(self.first(operands[1]).head, Head::Int(1..));
        Some((sort, divides && parts.iter().all(|&part| part == (wanted, true))))
    }

    /// Whether the term, if it is defined for a set in place of `name`, is defined for each subset,
    /// and true of one only if it is true of the set.
    fn is_rising(&self, term: Id, name: Id) -> bool {
        let is_fixed = |term| !self.mentions(term, name);
        let is_count = |term| {
            let counts = |node: &Node| {
                node.head == Head::Op(Op::Cardinality) && self.is_part(node.operands[0], name)
            };
            self.classes[term].iter().any(counts)
        };
        is_fixed(term)
            || self.classes[term].iter().any(|node| match (node.head, &node.operands[..]) {
                (Head::And, &[a, b]) => self.is_rising(a, name) && self.is_rising(b, name),
                (Head::Op(Op::AtLeast), &[count, least]) => is_fixed(least) && is_count(count),
                (Head::Op(Op::Subseteq), &[part, set]) => is_fixed(part) && self.same(set, name),
                _ => false,
            })
    }

    /// Whether the term is the members of `name` that pass tests of their own.
    fn is_part(&self, term: Id, name: Id) -> bool {
        match self.operands(term) {
            (Head::Bind(Binder::Filter) | Head::Sift, &[own, set, test]) => {
                !self.same(own, name) && !self.mentions(test, name) && self.is_part(set, name)
            }
            (Head::Op(Op::Intersection | Op::Difference), &[set, other]) => {
                !self.mentions(other, name) && self.is_part(set, name)
            }
            _ => self.same(term, name),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    Integer,
    Boolean,
    /// It has one value for all integers.
    Fixed,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    /// It has this value for a set just if it has it for the empty set or for a singleton in the set.
    Formula(bool),
    /// For a set, it is the union of what it is for those.
    Set,
}

/// Finds terms that are decided member by member. Each is defined for a set if it is for the empty
/// set and for each singleton in the set.
struct Members<'g> {
    graph: &'g mut Graph,
    set: Id,
    known: HashMap<(Id, Role), Option<Id>>,
}

impl Members<'_> {
    fn is_fixed(&self, term: Id) -> bool {
        !self.graph.mentions(term, self.set)
    }

    fn term(&mut self, class: Id, role: Role) -> Option<Id> {
        let key = (self.graph.classes.find(class), role);
        if self.is_fixed(class) || role == Role::Set && self.graph.same(class, self.set) {
            return Some(class);
        }
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        self.known.insert(key, None);
        let variants = self.graph.variants(class).into_iter();
        let nodes: Vec<_> = variants.flat_map(|it| self.graph.classes[it].nodes.clone()).collect();
        let found = nodes.into_iter().find_map(|node| self.node(node, role));
        self.known.insert(key, found);
        found
    }

    fn node(&mut self, Node { head, operands }: Node, role: Role) -> Option<Id> {
        let any = Role::Formula(true);
        let operands = match (role, head, &operands[..]) {
            (Role::Formula(deciding), Head::Op(Op::Not), &[a]) => {
                vec![self.term(a, Role::Formula(!deciding))?]
            }
            (Role::Formula(deciding), Head::And | Head::Or, &[a, b])
                if deciding == (head == Head::Or) || self.is_fixed(a) || self.is_fixed(b) =>
            {
                vec![self.term(a, role)?, self.term(b, role)?]
            }
            (Role::Formula(_), Head::If, &[test, yes, no]) if self.is_fixed(test) => {
                vec![test, self.term(yes, role)?, self.term(no, role)?]
            }
            (Role::Formula(true), Head::Op(Op::In), &[a, set])
            | (Role::Set, Head::Op(Op::Intersection), &[a, set])
                if self.is_fixed(a) && self.graph.same(set, self.set) =>
            {
                vec![a, set]
            }
            (Role::Formula(true), Head::Op(Op::AtLeast), &[count, one]) => {
                let (Head::Op(Op::Cardinality), &[set]) = self.graph.operands(count) else {
                    return None;
                };
                (self.graph.first(one).head == Head::Int(1)).then_some(())?;
                let set = self.term(set, Role::Set)?;
                vec![self.graph.add(Head::Op(Op::Cardinality), &[set]), one]
            }
            (Role::Set, Head::Bind(Binder::Filter), &[name, set, test])
                if !self.graph.same(name, self.set)
                    && (self.is_fixed(set) || self.is_fixed(test)) =>
            {
                vec![name, self.term(set, role)?, self.term(test, any)?]
            }
            (Role::Set, Head::Op(Op::Intersection | Op::Difference), &[set, other])
                if self.is_fixed(other) =>
            {
                vec![self.term(set, role)?, other]
            }
            _ => return None,
        };
        Some(self.graph.add(head, &operands))
    }
}
