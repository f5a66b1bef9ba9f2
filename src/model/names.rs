//! The definitions that a configuration names.

use crate::diagnostic::Diagnostic;
use crate::ir::{DefId, ExprId, Kind};
use crate::resolve::Spec;
use crate::syntax::config;
use crate::syntax::tla::ast::Name;

/// The definition that a configuration means by a name.
pub fn definition(spec: &Spec, name: &Name) -> Result<DefId, Diagnostic> {
    spec.definitions
        .get(&name.text)
        .copied()
        .ok_or_else(|| with_hint(undefined(spec, name), spec, name))
}

pub fn undefined(spec: &Spec, name: &Name) -> Diagnostic {
    let message = match spec.program.variables.iter().any(|variable| variable.name == name.text) {
        true => format!("`{}` is a variable, not a definition", name.text),
        false => format!("module `{}` does not define `{}`", spec.name.text, name.text),
    };
    Diagnostic::error(name.span, message)
}

/// Suggests the definition or the keyword that may have been meant.
pub fn with_hint(error: Diagnostic, spec: &Spec, name: &Name) -> Diagnostic {
    let mut names: Vec<&str> = spec.definitions.keys().map(|name| &**name).collect();
    for keyword in config::keywords() {
        names.push(keyword);
    }
    error.suggesting(&name.text, names)
}

/// A call of a definition that takes no arguments.
pub fn reference(spec: &mut Spec, name: &Name, role: &str) -> Result<ExprId, Diagnostic> {
    let id = definition(spec, name)?;
    let def = spec.program.def(id);
    if !def.params.is_empty() {
        let message = format!("`{}` takes arguments, so it cannot be {role}", name.text);
        return Err(
            Diagnostic::error(name.span, message).with_related(def.span, "it is defined here")
        );
    }
    Ok(spec.program.add(Kind::Call(id, [].into()), def.span))
}
