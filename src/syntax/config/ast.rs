//! The tree of a TLC configuration file.

use crate::source::Span;
use crate::syntax::tla::ast::Name;
use num_bigint::BigInt;
use std::sync::Arc;

/// Repeated list sections accumulate, in the order written. A name may hold `!`, as in `A!B`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Config {
    pub constants: Vec<Setting>,
    pub init: Option<Name>,
    pub next: Option<Name>,
    pub specification: Option<Name>,
    pub invariants: Vec<Name>,
    pub properties: Vec<Name>,
    pub constraints: Vec<Name>,
    pub action_constraints: Vec<Name>,
    pub postconditions: Vec<Name>,
    /// What must be reachable.
    pub possible: Vec<Name>,
    pub symmetry: Option<Name>,
    pub view: Option<Name>,
    pub alias: Option<Name>,
    pub check_deadlock: Option<bool>,
    /// TLC's experimental sections, such as `_PERIODIC`: each keyword with a name that follows it.
    pub experimental: Vec<(Name, Name)>,
}

impl Config {
    /// Every name outside the `CONSTANTS` sections.
    pub fn formulas(&self) -> impl Iterator<Item = &Name> {
        let single =
            [&self.init, &self.next, &self.specification, &self.symmetry, &self.view, &self.alias];
        let lists = [
            &self.invariants,
            &self.properties,
            &self.constraints,
            &self.action_constraints,
            &self.postconditions,
            &self.possible,
        ];
        let experimental = self.experimental.iter().map(|section| &section.1);
        single.into_iter().flatten().chain(lists.into_iter().flatten()).chain(experimental)
    }

    /// The values that are no set or tuple, in the order written.
    pub fn atoms(&self) -> impl Iterator<Item = &Literal> {
        let literals = self.constants.iter().flat_map(|setting| match &setting.meaning {
            Meaning::Value(value) => vec![value],
            Meaning::Row(args, value) => args.iter().chain([value]).collect(),
            Meaning::Replacement(_) => Vec::new(),
        });
        let mut pending: Vec<&Literal> = literals.rev().collect();
        std::iter::from_fn(move || {
            loop {
                match pending.pop()? {
                    Literal {
                        kind: LiteralKind::Set(items) | LiteralKind::Tuple(items), ..
                    } => pending.extend(items.iter().rev()),
                    atom => return Some(atom),
                }
            }
        })
    }
}

/// One entry of a `CONSTANTS` section.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    pub name: Name,
    /// The `[M]` of `X <- [M] Y` and `X = [M] v`.
    pub module: Option<Name>,
    pub meaning: Meaning,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Meaning {
    /// `X = v`
    Value(Literal),
    /// `Op(a, b) = v`: one row of an operator's table.
    Row(Vec<Literal>, Literal),
    /// `X <- Y`
    Replacement(Name),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Literal {
    pub kind: LiteralKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum LiteralKind {
    Boolean(bool),
    Integer(BigInt),
    String(Arc<str>),
    ModelValue(Arc<str>),
    Set(Vec<Literal>),
    Tuple(Vec<Literal>),
}
