//! Apalache's `Gen(n)`: a cell of new inputs that can be any value of a type in which no
//! collection has more than n elements. Every assignment of the inputs gives such a value. Likewise
//! `Guess(S)`, for the elements of a set.

use super::form::Source;
use super::{Encoder, Env};
use crate::eval::{Error, Result};
use crate::ir::ExprId;
use crate::symbolic::arena::{CellId, Edge, Entry, MAX_EXPANDED, too_large};
use crate::symbolic::circuit::TRUE;
use crate::types::Type;
use crate::value::Value;

/// What a value of the uninterpreted type `T` has between its name and `T`.
const OF: &str = "_OF_";

fn certain(element: CellId) -> Edge {
    Edge { element, guard: TRUE }
}

/// The number of scalars in the largest value.
fn scalars(of: &Type, most: f64) -> f64 {
    let parts = match of {
        Type::Set(item) | Type::Seq(item) => most * scalars(item, most),
        Type::Function(key, value) => most * (scalars(key, most) + scalars(value, most)),
        Type::Tuple(items) => items.iter().map(|item| scalars(item, most)).sum(),
        Type::Record(parts) | Type::Variant(parts) => {
            parts.iter().map(|part| scalars(&part.1, most)).sum()
        }
        Type::Int | Type::Bool | Type::Str | Type::Uninterpreted(_) => 0.0,
    };
    parts.max(1.0)
}

impl Encoder<'_> {
    pub(super) fn generate(&mut self, site: ExprId, size: ExprId, env: Env) -> Result<CellId> {
        let of = match self.program.generated.get(&site) {
            Some(Ok(of)) => of,
            Some(Err(why)) => {
                return Err(Error::unsupported("`Gen` with this `@type`").with_help(why));
            }
            None => {
                return Err(Error::unsupported("`Gen` without a type").with_help(
                    "write `x = Gen(n)` or `D == Gen(n)`, with a comment such as \
                     `\\* @type: Set(Int);` before the declaration of `x` or before `D`",
                ));
            }
        };
        if self.is_exact {
            return Err(Error::unsupported("`Gen` in an action that may have to be disabled"));
        }
        let size = self.cell(size, env)?;
        let Some(&Value::Int(most @ 0..)) = self.arena.value(size) else {
            return Err(Error::unsupported("`Gen` of anything but a constant natural number"));
        };
        if scalars(of, most as f64) > MAX_EXPANDED as f64 {
            return Err(too_large(format!("`Gen({most})` of this type")));
        }
        let value = self.any_value(of, most as usize)?;
        let level = self.arena.constant(self.level.into());
        let hint = self.arena.tuple(vec![level, size, value]);
        self.witnesses.push((site, hint));
        Ok(value)
    }

    pub(super) fn guess(&mut self, site: ExprId, set: ExprId, env: Env) -> Result<CellId> {
        if self.is_exact {
            return Err(Error::unsupported("`Guess` in an action that may have to be disabled"));
        }
        let mut guessed = self.witness(Source::Expr(set, env))?;
        if guessed.guard != TRUE {
            // Inputs that pick no member must give one all the same.
            for Edge { element, guard } in self.elements(set, env)?.iter().copied() {
                let element = self.arena.ite(guessed.guard, guessed.element, element);
                guessed = Edge { element, guard: self.arena.circuit.or(guessed.guard, guard) };
            }
            let members = self.elements(set, env)?;
            let has_members = self.arena.circuit.any(members.iter().map(|member| member.guard));
            self.arena.undefined_if(!has_members);
        }
        self.witnesses.push((site, guessed.element));
        Ok(guessed.element)
    }

    fn any_value(&mut self, of: &Type, most: usize) -> Result<CellId> {
        self.check_limits()?;
        Ok(match of {
            Type::Int => self.any_integer(None, None)?.element,
            Type::Bool => {
                let input = self.arena.circuit.input();
                self.arena.boolean(input)
            }
            Type::Str => self.any_name(None),
            Type::Uninterpreted(name) => self.any_name(Some(name)),
            Type::Set(item) => self.any_set(item, most)?,
            Type::Seq(item) => {
                self.any_sequence(most, |this| this.any_value(item, most).map(certain))?.element
            }
            Type::Function(key, value) => {
                let domain = self.any_set(key, most)?;
                let keys = self.arena.edges(domain)?;
                let mut entries = Vec::new();
                for Edge { element: key, guard } in self.arena.distinct(&keys) {
                    entries.push(Entry { key, guard, value: self.any_value(value, most)? });
                }
                self.arena.function_of_entries(entries)
            }
            Type::Tuple(items) => {
                let items = items.iter().map(|item| self.any_value(item, most));
                let items = items.collect::<Result<_>>()?;
                self.arena.tuple(items)
            }
            Type::Record(fields) => self.any_record(fields, most)?,
            Type::Variant(cases) => {
                let options = cases.chunks(1).map(|case| self.any_record(case, most).map(certain));
                let options = options.collect::<Result<_>>()?;
                self.any_of(options).element
            }
        })
    }

    fn any_set(&mut self, item: &Type, most: usize) -> Result<CellId> {
        let mut members = Vec::new();
        for _ in 0..most {
            let element = self.any_value(item, most)?;
            members.push(Edge { element, guard: self.arena.circuit.input() });
        }
        self.arena.set(members)
    }

    fn any_record(&mut self, fields: &[(String, Type)], most: usize) -> Result<CellId> {
        let mut entries = Vec::new();
        for (name, of) in fields {
            let key = self.arena.constant(Value::Str(self.program.strings.get(name)));
            entries.push(Entry { key, guard: TRUE, value: self.any_value(of, most)? });
        }
        Ok(self.arena.function_of_entries(entries))
    }

    /// Any plain string, or any value of one uninterpreted type. A model value may have either type.
    fn any_name(&mut self, sort: Option<&str>) -> CellId {
        if sort == Some("UNIT") {
            return self.arena.constant(Value::Str(self.program.strings.get("U_OF_UNIT")));
        }
        let suffix = sort.map_or(String::new(), |sort| format!("{OF}{sort}"));
        let mut options =
            self.strings(&suffix, |text| text.rsplit_once(OF).map(|parts| parts.1) == sort);
        let models = self.program.names().filter(|name| matches!(name, Value::Model(_)));
        options.extend(models.map(|model| certain(self.arena.constant(model))));
        self.any_of(options).element
    }
}
