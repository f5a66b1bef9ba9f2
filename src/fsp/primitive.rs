//! Expands the local processes of a primitive process into states. Equal tails are not shared.

use super::lts::{Lts, State, Step, TAU};
use super::scope::Scope;
use super::{Model, Result, error, stopped, twice};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::fsp::ast::{Call, Label, Local, Name, Part, Set};
use foldhash::HashMap;
use itertools::Itertools;

/// The most states and transitions of one primitive process, together.
const MAX_SIZE: usize = 1 << 23;

struct Builder<'b, 'm> {
    model: &'b mut Model<'m>,
    lts: Lts,
    size: usize,
    /// By name and indices, as in `P[1][2]`.
    locals: HashMap<String, (u32, Span)>,
    /// The states that only stand for others.
    aliases: HashMap<u32, u32>,
    stop: u32,
    end: u32,
}

impl Model<'_> {
    pub(super) fn primitive(
        &mut self,
        locals: &[(Name, Vec<Part>, Local)],
        extension: Option<&Set>,
        scope: &Scope,
    ) -> Result<Lts> {
        let mut lts = Lts::default();
        let (stop, end) = (lts.add_state(Some("STOP")), lts.add_state(Some("END")));
        lts.end = Some(end);
        for action in
            extension.map(|set| self.constants.set(set, scope)).transpose()?.unwrap_or_default()
        {
            lts.alphabet.insert(self.actions.add(&action.to_string()));
        }
        let mut builder = Builder {
            model: self,
            lts,
            size: 0,
            locals: HashMap::default(),
            aliases: HashMap::default(),
            stop,
            end,
        };
        let mut definitions = Vec::new();
        for (name, indices, body) in locals {
            for (key, scope) in builder.model.constants.indexed(name, indices, scope)? {
                let state = builder.state(name.span)?;
                if let Some((_, first)) = builder.locals.insert(key.clone(), (state, name.span)) {
                    return Err(twice("local process", &key, first, name.span));
                }
                definitions.push((state, key, name.span, body, scope));
            }
        }
        for (state, _, span, body, scope) in &definitions {
            let target = builder.only(body, scope, *span)?;
            builder.aliases.insert(*state, target);
        }
        for (state, key, span, ..) in &definitions {
            let target = builder.resolve(*state).ok_or_else(|| {
                error(*span, format!("`{key}` is defined as itself, with no action between"))
            })?;
            if ![Some(stop), Some(end), builder.lts.error].contains(&Some(target)) {
                builder.lts.states[target as usize].name = Some(key.as_str().into());
            }
        }
        Ok(builder.finish(definitions[0].0))
    }
}

impl Builder<'_, '_> {
    fn grow(&mut self, by: usize, span: Span) -> Result<()> {
        self.size += by;
        if self.size > MAX_SIZE {
            return Err(error(
                span,
                format!("here a process passes the limit of {MAX_SIZE} states and transitions"),
            ));
        }
        if self.model.control.is_stopped() { Err(stopped()) } else { Ok(()) }
    }

    fn state(&mut self, span: Span) -> Result<u32> {
        self.grow(1, span)?;
        Ok(self.lts.add_state(None))
    }

    fn only(&mut self, local: &Local, scope: &Scope, span: Span) -> Result<u32> {
        let states = self.local(local, scope, span)?.into_iter();
        states
            .exactly_one()
            .map_err(|_| error(span, "only an action can lead to a range of local processes"))
    }

    /// A reference with a range in it stands for several states. `span` is near the process.
    fn local(&mut self, local: &Local, scope: &Scope, span: Span) -> Result<Vec<u32>> {
        Ok(match local {
            Local::Reference(name, indices) => {
                let keys = self.model.constants.indexed(name, indices, scope)?;
                keys.iter().map(|(key, _)| self.reference(key, name)).collect()
            }
            Local::If(test, yes, no) => match (self.model.constants.holds(test, scope)?, no) {
                (true, _) => self.local(yes, scope, span)?,
                (false, Some(no)) => self.local(no, scope, span)?,
                (false, None) => vec![self.stop],
            },
            Local::Choice(prefixes) => {
                let state = self.state(span)?;
                for prefix in prefixes {
                    if prefix
                        .guard
                        .as_ref()
                        .map_or(Ok(true), |guard| self.model.constants.holds(guard, scope))?
                    {
                        self.chain(state, &prefix.actions, &prefix.then, scope)?;
                    }
                }
                vec![state]
            }
            Local::Sequence(first, then) => vec![self.sequence(first, then, scope)?],
        })
    }

    fn reference(&mut self, key: &str, name: &Name) -> u32 {
        match (key, self.locals.get(key)) {
            (_, Some(&(state, _))) => return state,
            ("STOP", _) => return self.stop,
            ("END", _) => return self.end,
            ("ERROR", _) => {}
            _ if self.model.warnings.iter().any(|warning| warning.span == Some(name.span)) => {}
            _ => {
                let warning = Diagnostic::warning(
                    name.span,
                    format!("`{key}` is not defined here, so it is `ERROR`"),
                );
                let is_other = self.model.processes.contains_key(key);
                self.model.warnings.push(match is_other {
                    true => warning.with_help(format!(
                        "another process can only be run to its `END`, as in `{key};NEXT`"
                    )),
                    false => warning.suggesting(
                        key,
                        self.locals.keys().filter(|key| !key.contains('[')).map(String::as_str),
                    ),
                });
            }
        }
        self.lts.error_state()
    }

    fn chain(&mut self, from: u32, actions: &[Label], then: &Local, scope: &Scope) -> Result<()> {
        let (label, rest) = actions.split_first().expect("a prefix has an action");
        let span = label.span;
        for (name, scope) in self.model.constants.label(label, scope)? {
            let action = self.model.actions.add(&name);
            self.lts.alphabet.insert(action);
            let targets = if rest.is_empty() {
                self.local(then, &scope, span)?
            } else {
                vec![self.state(span)?]
            };
            if !rest.is_empty() {
                self.chain(targets[0], rest, then, &scope)?;
            }
            self.grow(targets.len(), span)?;
            self.lts.states[from as usize].steps.extend(targets.into_iter().map(|target| Step {
                action,
                target,
                span,
            }));
        }
        Ok(())
    }

    /// A fresh copy of a process, whose `END` is `then`.
    fn sequence(&mut self, first: &Call, then: &Local, scope: &Scope) -> Result<u32> {
        let (inner, span) = (self.model.called(first, scope)?, first.name.span);
        let end = inner.end.ok_or_else(|| {
            error(
                span,
                format!("`{}` never reaches `END`, so nothing can follow it", first.name.text),
            )
        })?;
        self.grow(inner.states.iter().map(|state| 1 + state.steps.len()).sum(), span)?;
        let offset = self.lts.states.len() as u32;
        let moved = |step: &Step| Step { target: step.target + offset, ..*step };
        let copies = inner
            .states
            .iter()
            .map(|state| State { name: None, steps: state.steps.iter().map(moved).collect() });
        self.lts.states.extend(copies);
        self.lts.alphabet.extend(&inner.alphabet);
        if let Some(error) = inner.error {
            self.aliases.insert(offset + error, self.lts.error_state());
        }
        let then = self.only(then, scope, span)?;
        self.aliases.insert(offset + end, then);
        Ok(offset)
    }

    /// `None` for a cycle of aliases. It shortens the way for the next time.
    fn resolve(&mut self, state: u32) -> Option<u32> {
        let way = std::iter::successors(Some(state), |state| self.aliases.get(state).copied());
        let mut way: Vec<_> = way.take(self.aliases.len() + 2).collect();
        let target = way.pop().filter(|last| !self.aliases.contains_key(last))?;
        self.aliases.extend(way.into_iter().map(|alias| (alias, target)));
        Some(target)
    }

    fn finish(mut self, initial: u32) -> Lts {
        let mut lts = std::mem::take(&mut self.lts);
        let mut resolve =
            |state| self.resolve(state).expect("a cycle would pass through a local process");
        lts.states
            .iter_mut()
            .flat_map(|state| &mut state.steps)
            .for_each(|step| step.target = resolve(step.target));
        lts.alphabet.remove(&TAU);
        lts.trimmed(resolve(initial))
    }
}
