//! Turns a process definition into the components of a system.
//!
//! Labelling and relabelling apply to each component, before they are composed. A composite with
//! priorities, hiding or a modifier is composed where it is used, and is one component there.

use super::lts::{Action, Lts, TAU};
use super::scope::{Scope, joined, prefixes};
use super::system::{Component, System};
use super::{Model, Result, error, minimise, refusal, stopped};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::fsp::ast::{Body, Call, Composition, Hiding, Name, Process, Relabel, Set};
use crate::verdict::{Halt, Objection, Refusal};
use foldhash::{HashMap, HashSet};
use std::sync::Arc;

/// How deep processes may be defined by one another.
const MAX_DEPTH: usize = 200;
const MAX_COMPONENTS: usize = 10_000;

/// For each old label, the new ones.
type Relation = HashMap<String, Vec<String>>;

impl<'m> Model<'m> {
    pub(super) fn system_of(&mut self, text: &Name, composition: &Composition) -> Result<System> {
        let scope = &Scope::default();
        if let Composition::Call(call) = composition {
            let (process, scope) = self.instance(call, scope).map_err(|halt| match halt {
                Halt::Refused(refusal) => {
                    Refusal { objection: Objection::Config, ..refusal }.into()
                }
                halt => halt,
            })?;
            return self.system(process, &scope);
        }
        Ok(System::new(
            text.text.to_string(),
            text.span,
            self.components(composition, scope)?,
            &self.actions,
        ))
    }

    /// A process, with its components apart unless a modifier needs the whole.
    pub(super) fn system(&mut self, process: &'m Process, scope: &Scope) -> Result<System> {
        if matches!(process.body, Body::Composite(..))
            && process.modifiers.iter().all(|&one| one == "compose")
        {
            return self.inside(process, scope, |this| this.composite(process, scope));
        }
        let whole = self.whole(process, scope)?;
        Ok(System::new(whole.name.clone(), whole.span, vec![whole], &self.actions))
    }

    pub(super) fn called(&mut self, call: &Call, scope: &Scope) -> Result<Arc<Lts>> {
        let (process, scope) = self.instance(call, scope)?;
        Ok(self.whole(process, &scope)?.lts)
    }

    fn instance(&self, call: &Call, scope: &Scope) -> Result<(&'m Process, Scope)> {
        let Call { name, .. } = call;
        let Some(&process) = self.processes.get(&name.text) else {
            let undefined =
                Diagnostic::error(name.span, format!("there is no process `{}`", name.text));
            return Err(refusal(
                undefined.suggesting(&name.text, self.processes.keys().map(|name| &**name)),
            ));
        };
        Ok((process, self.constants.bind(&process.parameters, Some((call, scope)))?))
    }

    fn inside<T>(
        &mut self,
        process: &Process,
        scope: &Scope,
        build: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let (name, span) = (scope.call(&process.name.text), process.name.span);
        if self.open.contains(&name) {
            return Err(error(span, format!("`{name}` is a part of itself")));
        }
        if self.open.len() == MAX_DEPTH {
            return Err(error(
                span,
                format!("`{name}` lies deeper than the limit of {MAX_DEPTH} processes"),
            ));
        }
        if self.control.is_stopped() {
            return Err(stopped());
        }
        self.open.push(name);
        let built = build(self);
        self.open.pop();
        built
    }

    /// A process as one component.
    fn whole(&mut self, process: &'m Process, scope: &Scope) -> Result<Component> {
        let name = scope.call(&process.name.text);
        if !self.built.contains_key(&name) {
            let lts = self.inside(process, scope, |this| this.build(process, scope))?;
            self.built.insert(name.clone(), lts.into());
        }
        let is_property = process.modifiers.contains(&"property");
        Ok(Component { lts: self.built[&name].clone(), name, span: process.name.span, is_property })
    }

    fn build(&mut self, process: &'m Process, scope: &Scope) -> Result<Lts> {
        let has = |modifier| process.modifiers.contains(&modifier);
        let mut lts = match &process.body {
            Body::Primitive { locals, extension, relabelling } => {
                let (lts, relation) = (
                    self.primitive(locals, extension.as_ref(), scope)?,
                    self.relation(relabelling, scope)?,
                );
                let lts = self.relabelled(&lts, &relation, process.name.span)?;
                let hidden = self.hidden(process.hiding.as_ref(), scope)?;
                lts.renamed(|action| {
                    Result::Ok(vec![if hidden(self.actions.name(action)) { TAU } else { action }])
                })?
            }
            Body::Composite(..) => {
                let system = self.composite(process, scope)?;
                self.composed(&system)?
            }
        };
        if has("deterministic") || has("property") && matches!(process.body, Body::Composite(..)) {
            lts = minimise::deterministic(&minimise::minimal(&lts, self.control)?, self.control)?;
            lts = minimise::minimal(&lts, self.control)?;
        }
        if has("property") {
            if let Some(step) = lts.ambiguous_step() {
                let action = self.actions.name(step.action);
                return Err(error(
                    step.span,
                    format!(
                        "a property must be deterministic, and `{action}` is hidden or leads to two states"
                    ),
                ));
            }
            lts = lts.into_property(process.name.span);
        }
        if has("minimal") { minimise::minimal(&lts, self.control) } else { Ok(lts) }
    }

    fn composite(&mut self, process: &Process, scope: &Scope) -> Result<System> {
        let Body::Composite(body, priority) = &process.body else {
            unreachable!("callers pass a composite")
        };
        let components = self.components(body, scope)?;
        let mut system = System::new(
            scope.call(&process.name.text),
            process.name.span,
            components,
            &self.actions,
        );
        if let Some(priority) = priority {
            let is_named = self.matcher(&priority.set, scope)?;
            system.prefer(|action| action.is_some_and(&is_named) == priority.is_high);
        }
        system.hide(self.hidden(process.hiding.as_ref(), scope)?);
        Ok(system)
    }

    /// Tells whether an action is in a set, or starts with one that is.
    fn matcher(&self, set: &Set, scope: &Scope) -> Result<impl Fn(&str) -> bool + use<>> {
        let set: HashSet<_> =
            self.constants.set(set, scope)?.iter().map(ToString::to_string).collect();
        Ok(move |action: &str| prefixes(action).any(|prefix| set.contains(prefix)))
    }

    fn hidden(
        &self,
        hiding: Option<&Hiding>,
        scope: &Scope,
    ) -> Result<impl Fn(&str) -> bool + use<>> {
        let test = hiding
            .map(|hiding| Result::Ok((self.matcher(&hiding.set, scope)?, hiding.is_interface)))
            .transpose()?;
        Ok(move |action: &str| {
            test.as_ref().is_some_and(|(is_named, is_interface)| is_named(action) != *is_interface)
        })
    }

    fn components(&mut self, composition: &Composition, scope: &Scope) -> Result<Vec<Component>> {
        let mut all: Vec<Component> = Vec::new();
        let mut add = |more: Vec<Component>| {
            all.extend(more);
            match all.get(MAX_COMPONENTS) {
                Some(last) => Err(error(
                    last.span,
                    format!("a composition passes the limit of {MAX_COMPONENTS} processes"),
                )),
                None => Ok(()),
            }
        };
        match composition {
            Composition::Call(call) => {
                let (process, scope) = self.instance(call, scope)?;
                add(match &process.body {
                    Body::Composite(body, None)
                        if process.hiding.is_none() && process.modifiers.is_empty() =>
                    {
                        self.inside(process, &scope, |this| this.components(body, &scope))?
                    }
                    _ => vec![self.whole(process, &scope)?],
                })?
            }
            Composition::Parallel(parts) => {
                parts.iter().try_for_each(|part| add(self.components(part, scope)?))?
            }
            Composition::Forall(indices, span, body) => {
                for (_, scope) in self.constants.expand(indices, *span, scope)? {
                    add(self.components(body, &scope)?)?;
                }
            }
            Composition::If(test, yes, no) => {
                let arm = if self.constants.holds(test, scope)? { Some(yes) } else { no.as_ref() };
                arm.into_iter().try_for_each(|arm| add(self.components(arm, scope)?))?
            }
            Composition::Labelled(label, body) => {
                for (prefix, scope) in self.constants.label(label, scope)? {
                    let parts = self.components(body, &scope)?;
                    add(self.prefixed(parts, &[&prefix], format!("{prefix}:"), label.span)?)?;
                }
            }
            Composition::Shared(label, body) => {
                let (users, parts) =
                    (self.constants.actions(label, scope)?, self.components(body, scope)?);
                let users: Vec<_> = users.iter().map(String::as_str).collect();
                add(self.prefixed(
                    parts,
                    &users,
                    format!("{{{}}}::", users.join(",")),
                    label.span,
                )?)?
            }
            Composition::Relabelled(body, relabelling) => {
                let relation = self.relation(relabelling, scope)?;
                for part in self.components(body, scope)? {
                    add(vec![Component {
                        lts: self.relabelled(&part.lts, &relation, part.span)?.into(),
                        ..part
                    }])?;
                }
            }
        }
        Ok(all)
    }

    fn prefixed(
        &mut self,
        parts: Vec<Component>,
        starts: &[&str],
        mark: String,
        span: Span,
    ) -> Result<Vec<Component>> {
        let mut rename = |action: Action| {
            let names = starts
                .iter()
                .map(|start| joined(start, self.actions.name(action), span))
                .collect::<Result<Vec<_>>>()?;
            Result::Ok(names.iter().map(|name| self.actions.add(name)).collect())
        };
        let prefix = |part: Component| {
            Ok(Component {
                lts: part.lts.renamed(&mut rename)?.into(),
                name: mark.clone() + &part.name,
                ..part
            })
        };
        parts.into_iter().map(prefix).collect()
    }

    fn relation(&self, relabelling: &[Relabel], scope: &Scope) -> Result<Relation> {
        let mut relation = Relation::default();
        self.relate(relabelling, scope, &mut relation)?;
        Ok(relation)
    }

    fn relate(
        &self,
        relabelling: &[Relabel],
        scope: &Scope,
        relation: &mut Relation,
    ) -> Result<()> {
        relabelling.iter().try_for_each(|relabel| match relabel {
            Relabel::Pair(new, old) => {
                self.constants.label(new, scope)?.into_iter().try_for_each(|(new, scope)| {
                    let olds = self.constants.actions(old, &scope)?;
                    olds.into_iter()
                        .for_each(|old| relation.entry(old).or_default().push(new.clone()));
                    Ok(())
                })
            }
            Relabel::Forall(indices, span, inner) => {
                let scopes = self.constants.expand(indices, *span, scope)?;
                scopes.iter().try_for_each(|(_, scope)| self.relate(inner, scope, relation))
            }
        })
    }

    /// The longest old label that an action starts with is the one replaced.
    fn relabelled(&mut self, lts: &Lts, relation: &Relation, span: Span) -> Result<Lts> {
        lts.renamed(|action| {
            let name = self.actions.name(action).to_owned();
            let Some((old, news)) =
                prefixes(&name).find_map(|prefix| relation.get_key_value(prefix))
            else {
                return Ok(vec![action]);
            };
            let rest = name[old.len()..].trim_start_matches('.');
            news.iter().map(|new| Ok(self.actions.add(&joined(new, rest, span)?))).collect()
        })
    }
}
