//! What a spec's own definitions suggest to a proof. None of it is trusted.

use crate::diagnostic::Diagnostic;
use crate::ir::{Def, DefId, ExprId, Kind, Level, Op, Program};
use crate::model::{Parts, conjunct};
use crate::resolve::Spec;
use crate::syntax::tla::ast::Name;
use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use std::cell::RefCell;
use std::sync::Arc;

/// A recursive definition may unfold without end.
const MAX_DEPTH: usize = 50;

#[derive(Clone)]
pub struct Hints {
    /// The root module's name, what it can name, and which of that is `LOCAL`.
    pub root: Arc<str>,
    pub definitions: Definitions,
    pub hidden: HashSet<Arc<str>>,
    /// Variables, each with a constant set that a type invariant says it is in.
    pub types: Vec<(usize, ExprId)>,
    pub candidates: Vec<Candidate>,
}

/// A conjunct that may serve as a lemma.
#[derive(Clone)]
pub struct Candidate {
    pub expr: ExprId,
    /// The definition that it is the whole of.
    pub name: Option<Arc<str>>,
    /// Unless the user has named it: the unused definition that it is taken from.
    pub borrowed: Option<Arc<str>>,
}

type Definitions = HashMap<Arc<str>, DefId>;

impl Hints {
    pub fn of(
        model: &mut Parts,
        spec: Spec,
        offered: &[Name],
        borrows: bool,
    ) -> Result<Hints, Diagnostic> {
        let formulas_in_use = model.formulas().collect_vec();
        let (program, definitions) = (&mut model.program, &spec.definitions);
        let mut candidates = Vec::new();
        for name in offered {
            let Some(body) = definitions.get(&name.text).and_then(|&def| predicate(program, def))
            else {
                let message = format!("`{}` is not the name of a state predicate", name.text);
                let names = definitions.keys().map(|name| &**name);
                return Err(Diagnostic::error(name.span, message).suggesting(&name.text, names));
            };
            split(program, definitions, (body, Some(&name.text)), 0, &mut candidates);
        }

        let typing =
            definitions.iter().filter(|(name, _)| borrows && name.contains("Type")).sorted();
        let formulas: Vec<_> = (model.properties.iter().filter(|one| one.is_invariant))
            .map(|property| property.expr)
            .chain(candidates.iter().map(|candidate: &Candidate| candidate.expr))
            .chain(typing.filter_map(|(_, &def)| predicate(program, def)))
            .collect();
        let mut types = Vec::new();
        for formula in formulas {
            let conjuncts = conjunct::split(program, formula, &"".into());
            for shape in conjuncts.into_iter().flat_map(|conjunct| conjunct.shapes) {
                let Kind::Op(op, sides) = program.kind(shape.formula).clone() else { continue };
                let set = match op {
                    Op::In => sides[1],
                    Op::Subseteq => program.add_op(Op::Subsets, [sides[1]], program.span(formula)),
                    _ => continue,
                };
                types.push((shape.variable.index(), set));
            }
        }
        program.analyse();
        types.retain(|&(_, set)| program.facts(set).constant);
        let used = RefCell::new(HashSet::default());
        program.find(formulas_in_use, |kind| {
            used.borrow_mut().extend(if let Kind::Call(def, _) = kind { Some(*def) } else { None });
            false
        });
        let unused = definitions.iter().filter(|(name, def)| {
            borrows && !used.borrow().contains(def) && !spec.hidden.contains(*name)
        });
        for (name, &def) in unused
            .filter(|pair| !program.def(*pair.1).built_in)
            .sorted_by_key(|pair| (pair.1, pair.0))
        {
            let is_fit = |&body: &ExprId| {
                program.facts(body).level == Level::State
                    && !program.facts(body).volatile
                    && !program.facts(body).chooses
            };
            if let Some(body) = predicate(program, def).filter(is_fit) {
                let known = candidates.len();
                split(program, definitions, (body, Some(name)), 0, &mut candidates);
                candidates[known..]
                    .iter_mut()
                    .for_each(|candidate| candidate.borrowed = Some(name.clone()));
            }
        }
        let Spec { name, definitions, hidden, .. } = spec;
        Ok(Hints { root: name.text, definitions, hidden, types, candidates })
    }

    /// The name by which the root module can call one of the user's first-order operators.
    pub fn name_of(&self, program: &Program, def: DefId) -> Option<Arc<str>> {
        let Def { name, params, captured, built_in, .. } = program.def(def);
        let is_plain = name.chars().all(|letter| letter.is_alphanumeric() || letter == '_')
            && params.iter().all(|param| program.locals[param.index()].arity == 0);
        let is_visible = self.definitions.get(name) == Some(&def) && !self.hidden.contains(name);
        (is_plain && is_visible && *captured == 0 && !built_in).then(|| name.clone())
    }
}

/// The body of a definition that is a state predicate.
fn predicate(program: &Program, def: DefId) -> Option<ExprId> {
    let def = program.def(def);
    def.body.filter(|&body| def.params.is_empty() && program.facts(body).level <= Level::State)
}

/// Goes only through definitions that the root module can name, so that each part can be written.
fn split(
    program: &Program,
    definitions: &Definitions,
    (expr, name): (ExprId, Option<&Arc<str>>),
    depth: usize,
    found: &mut Vec<Candidate>,
) {
    match program.kind(expr) {
        Kind::And(items) => {
            items.iter().for_each(|&item| split(program, definitions, (item, None), depth, found))
        }
        Kind::Call(def, _)
            if depth < MAX_DEPTH
                && let name = &program.def(*def).name
                && definitions.get(name) == Some(def)
                && let Some(body) = predicate(program, *def) =>
        {
            split(program, definitions, (body, Some(name)), depth + 1, found)
        }
        _ if found.iter().any(|known| known.expr == expr) => {}
        _ => found.push(Candidate { expr, name: name.cloned(), borrowed: None }),
    }
}
