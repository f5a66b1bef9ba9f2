//! The symbols of a module.

use super::snapshot::Snapshot;
use crate::ir::Level;
use crate::resolve::{Sort, defined_name};
use crate::source::Span;
use crate::syntax::tla::ast::{Module, Name, Unit};
use crate::syntax::tla::tree::Contents;
use serde_json::{Value as Json, json};

pub struct Symbol {
    name: String,
    detail: String,
    kind: u8,
    at: Span,
    whole: Span,
    children: Vec<Symbol>,
}

/// Those of the document itself, in the order of the text.
pub fn symbols(snapshot: &Snapshot) -> Vec<Symbol> {
    let modules = snapshot.modules.as_ref().filter(|_| !snapshot.is_configuration());
    modules.map_or(Vec::new(), |modules| of_module(snapshot, modules.root()))
}

fn of_module(snapshot: &Snapshot, module: &Module) -> Vec<Symbol> {
    let of_unit = |unit: &Unit| {
        let names: Vec<&Name> = match unit {
            Unit::Constants(all) => all.iter().map(|one| &one.name).collect(),
            Unit::Variables(all) => all.iter().collect(),
            Unit::Definition { definition, .. } => vec![defined_name(definition)],
            Unit::Assumption { name, .. } | Unit::Theorem { name, .. } => name.iter().collect(),
            Unit::Module(inner) => vec![&inner.name],
            Unit::Recursive(_) | Unit::Instance { .. } | Unit::Use(_) => Vec::new(),
        };
        Vec::from_iter(names.into_iter().filter_map(|name| symbol(snapshot, name, unit)))
    };
    let mut all = Vec::from_iter(module.units.iter().flat_map(of_unit));
    all.sort_by_key(|symbol| symbol.at);
    all
}

fn symbol(snapshot: &Snapshot, name: &Name, unit: &Unit) -> Option<Symbol> {
    let (at, entry) = (snapshot.home(name.span), snapshot.entry(name.span)?);
    let children =
        if let Unit::Module(inner) = unit { of_module(snapshot, inner) } else { Vec::new() };
    let Contents { exprs, instances } = Contents::of(unit);
    let parts = exprs.iter().map(|it| it.span).chain(instances.iter().map(|it| it.module.span));
    let ends = parts
        .filter(|_| !snapshot.sources.is_made(name.span))
        .map(|span| snapshot.sources.original(span))
        .chain(children.iter().map(|it| it.whole));
    let whole = Span { end: ends.map(|span| span.end).fold(at.end, u32::max), ..at };
    // These are the protocol's numbers for a module, a constant, a variable, an event and so on.
    let kind = match (entry.sort, entry.level) {
        (Sort::Module, _) => 2,
        (Sort::Instance(_), _) => 3,
        (Sort::Constant, _) => 14,
        (Sort::Variable | Sort::Bound, _) => 13,
        (Sort::Definition, Some(Level::Action)) => 24,
        (Sort::Definition, _) => 12,
        (Sort::Fact, _) => 17,
    };
    let detail = super::hover::description(entry).into();
    Some(Symbol { name: name.text.to_string(), detail, kind, at, whole, children })
}

impl Symbol {
    pub fn nested(&self, snapshot: &Snapshot) -> Json {
        json!({
            "name": self.name,
            "detail": self.detail,
            "kind": self.kind,
            "range": snapshot.range(self.whole),
            "selectionRange": snapshot.range(self.at),
            "children": Vec::from_iter(self.children.iter().map(|child| child.nested(snapshot))),
        })
    }

    /// With those inside it, if their names have the `query` in them.
    pub fn flat(&self, snapshot: &Snapshot, uri: &str, query: &str) -> Vec<Json> {
        let location = json!({"uri": uri, "range": snapshot.range(self.whole)});
        let own = json!({"name": self.name, "kind": self.kind, "location": location});
        let inner = self.children.iter().flat_map(|child| child.flat(snapshot, uri, query));
        self.name.to_lowercase().contains(query).then_some(own).into_iter().chain(inner).collect()
    }
}
