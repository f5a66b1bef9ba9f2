//! Each name's meaning and uses, for an editor. A meaning is known by the place of its name.

use super::symbols::{Inside, Kind, Symbol};
use super::{Analyser, module::Module};
use crate::ir::Level;
use crate::source::Span;
use crate::syntax::tla::ast::Name;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use itertools::Itertools;
use std::sync::Arc;

#[derive(Default)]
pub struct Index {
    pub entries: IndexMap<Span, Entry, RandomState>,
    /// Each with its meaning. A `RECURSIVE` declaration is a use of the definition.
    pub uses: Vec<(Span, Span)>,
    /// A module's parameter, and what stands for it in an instance only because it has that name.
    pub ties: Vec<[Span; 2]>,
    /// What each module can name, the local things too.
    pub scopes: IndexMap<Span, IndexMap<Arc<str>, Span, RandomState>, RandomState>,
}

pub struct Entry {
    pub name: Arc<str>,
    pub sort: Sort,
    /// That of a definition.
    pub level: Option<Level>,
    pub parameters: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    Module,
    Constant,
    Variable,
    Bound,
    Definition,
    /// With its module, if that is found.
    Instance(Option<Span>),
    Fact,
}

impl Index {
    /// Has each use of a declaration be one of its definition.
    pub(super) fn settle(&mut self) {
        let declared =
            self.uses.iter().filter(|it| it.0 != it.1 && self.entries.contains_key(&it.0));
        let declared: foldhash::HashMap<Span, Span> = declared.copied().collect();
        self.entries.retain(|span, _| !declared.contains_key(span));
        for (_, meaning) in &mut self.uses {
            *meaning = *declared.get(meaning).unwrap_or(meaning);
        }
    }
}

impl<'a> Analyser<'a> {
    pub(super) fn index_symbol(&mut self, symbol: &Symbol) {
        let (Some(index), meaning) = (&mut self.index, &symbol.meaning) else { return };
        let sort = match (meaning.kind, &meaning.inside) {
            (Kind::Constant, _) => Sort::Constant,
            (Kind::Variable, _) => Sort::Variable,
            (Kind::New(_) | Kind::Bound, _) => Sort::Bound,
            (Kind::Definition, _) => Sort::Definition,
            (Kind::Instance, Inside::Module(module, _)) => {
                Sort::Instance(Some(module.tree.name.span))
            }
            (Kind::Instance, _) => Sort::Instance(None),
            (Kind::Fact | Kind::Step { .. }, _) => Sort::Fact,
        };
        let written = |name: &str, arity| match arity {
            0 => name.into(),
            _ => format!("{name}({})", std::iter::repeat_n("_", arity).join(", ")),
        };
        let parameters = match &meaning.inside {
            Inside::Text(text) => {
                text.params.iter().map(|it| written(&it.name.text, it.arity)).collect()
            }
            _ => meaning.operator.formals.iter().map(|formal| written("_", formal.arity)).collect(),
        };
        let level = (sort == Sort::Definition).then_some(meaning.operator.body.level);
        let entry = Entry { name: meaning.name.text.clone(), sort, level, parameters };
        index.entries.insert(meaning.name.span, entry);
    }

    pub(super) fn index_module(&mut self, module: &Module) {
        let (Some(index), Name { text, span }) = (&mut self.index, &module.tree.name) else {
            return;
        };
        let entry =
            Entry { name: text.clone(), sort: Sort::Module, level: None, parameters: Vec::new() };
        index.entries.insert(*span, entry);
        let names = module.names.iter().map(|(name, it)| (name.clone(), it.meaning.name.span));
        index.scopes.insert(*span, names.collect());
    }

    pub(super) fn index_use(&mut self, name: &Name, meaning: &Name) {
        self.index.iter_mut().for_each(|index| index.uses.push((name.span, meaning.span)));
    }
}
