//! Labels: where one may stand, and the parameters that it must have.

use super::Analyser;
use super::levels::{Formal, Levels, Param};
use super::select::Part;
use super::symbols::already_defined;
use crate::diagnostic::Diagnostic;
use crate::syntax::tla::ast::{Bound, Declaration, Name, Unit};
use crate::syntax::tla::tree::bound_names;
use foldhash::HashMap;
use itertools::Itertools;

/// What brings names into scope on the way from a definition down to a part of it.
#[derive(Clone, Copy)]
pub enum Enclosure<'a> {
    Parameters(&'a [Declaration]),
    Bounds(&'a [Bound]),
    Lambda(&'a [Name]),
    Let(&'a [Unit]),
}

impl<'a> Enclosure<'a> {
    /// Those that need an argument, each with its arity.
    pub fn names(self) -> Vec<(&'a Name, usize)> {
        match self {
            Enclosure::Parameters(all) => all.iter().map(|one| (&one.name, one.arity)).collect(),
            Enclosure::Bounds(bounds) => bound_names(bounds).map(|name| (name, 0)).collect(),
            Enclosure::Lambda(names) => names.iter().map(|name| (name, 0)).collect(),
            Enclosure::Let(_) => Vec::new(),
        }
    }
}

/// The outermost labels of a definition, a statement or a label.
pub type Labels<'a> = HashMap<&'a str, Label<'a>>;

pub struct Label<'a> {
    name: &'a Name,
    pub formals: Vec<Formal>,
    /// Those between it and its owner.
    pub enclosures: Vec<Enclosure<'a>>,
    pub part: Part<'a>,
    pub labels: Labels<'a>,
    /// Whether a `NEW` of its theorem or step comes before it.
    pub is_after_new: bool,
}

#[derive(Default)]
pub struct Labelling<'a> {
    /// The labels so far of what would own one that stood here, and the enclosures since its start.
    owner: Option<(Labels<'a>, Vec<Enclosure<'a>>)>,
    pub is_after_new: bool,
    /// Likewise for a `NEW` of an inner `ASSUME ... PROVE`.
    pub is_after_inner_new: bool,
}

impl<'a> Analyser<'a> {
    /// Runs on something that has a name, and so can own labels.
    pub(super) fn with_labels<R>(&mut self, run: impl FnOnce(&mut Self) -> R) -> (R, Labels<'a>) {
        let outer = self.scope.labelling.owner.replace(Default::default());
        let result = run(self);
        let own = std::mem::replace(&mut self.scope.labelling.owner, outer);
        (result, own.unwrap_or_default().0)
    }

    pub(super) fn enclosed<R>(
        &mut self,
        enclosure: Enclosure<'a>,
        run: impl FnOnce(&mut Self) -> R,
    ) -> R {
        self.scope.labelling.owner.iter_mut().for_each(|owner| owner.1.push(enclosure));
        let result = run(self);
        self.scope.labelling.owner.as_mut().and_then(|owner| owner.1.pop());
        result
    }

    /// Labels `part`, which `run` goes through.
    pub(super) fn label(
        &mut self,
        name: &'a Name,
        params: &[Name],
        part: Part<'a>,
        run: impl FnOnce(&mut Self) -> Levels,
    ) -> Levels {
        let Labelling { owner, is_after_new, is_after_inner_new } = &self.scope.labelling;
        let place = match owner {
            None => Err("in a theorem, an assumption or a step without a name, or in a citation"),
            Some(_) if *is_after_inner_new => Err("after a `NEW` of an inner `ASSUME ... PROVE`"),
            Some(_) if self.scope.old_value.is_some() => Err("in the new value of an `EXCEPT`"),
            Some((_, enclosures)) => Ok((enclosures.clone(), *is_after_new)),
        };
        let (levels, labels) = self.with_labels(run);
        match place {
            Ok((enclosures, is_after_new)) => {
                let formals = self.label_formals(name, params, &enclosures);
                let label = Label { name, formals, enclosures, part, labels, is_after_new };
                let owner = self.scope.labelling.owner.as_mut();
                if let Some(first) = owner.and_then(|owner| owner.0.insert(&name.text, label)) {
                    self.error(already_defined(name, first.name));
                }
            }
            Err(place) => {
                self.error(Diagnostic::error(name.span, format!("a label cannot stand {place}")))
            }
        }
        levels
    }

    /// They are the variables bound since the owner's start, in any order.
    fn label_formals(
        &mut self,
        label: &Name,
        params: &[Name],
        around: &[Enclosure],
    ) -> Vec<Formal> {
        let bound = around.iter().flat_map(|enclosure| enclosure.names());
        let bound: Vec<&Name> = bound.map(|(name, _)| name).collect();
        let mut missing: HashMap<&str, &Name> =
            bound.iter().map(|&one| (&*one.text, one)).collect();
        let formal = |name| Formal { param: Param::of(name), arity: 0 };
        let found = params.iter().filter_map(|param| {
            missing.remove(&*param.text).inspect(|bound| self.index_use(param, bound))
        });
        let formals: Vec<_> = found.map(formal).collect();
        if formals.len() < params.len() || !missing.is_empty() {
            let (text, list) = (&label.text, bound.iter().map(|name| &name.text).join(", "));
            let message = format!(
                "the parameters of the label `{text}` must be the variables bound around it"
            );
            let head = if list.is_empty() { text.to_string() } else { format!("{text}({list})") };
            self.error(
                Diagnostic::error(label.span, message).with_help(format!("write `{head} ::`")),
            );
        }
        formals
    }
}
