//! Evaluates expressions, and expands labels and sets to the actions that they stand for.
//!
//! An action is its parts joined by dots, so `a[1].b` is `a.1.b`. A value is a number or such a text.

use super::{Result, error, refusal};
use crate::diagnostic::Diagnostic;
use crate::source::Span;
use crate::syntax::fsp::ast::{Call, Domain, Expr, ExprKind, Label, Name, Parameters, Part, Set};
use foldhash::HashMap;
use indexmap::IndexSet;
use itertools::Itertools;
use std::sync::Arc;

/// The most values of one range, set or label.
const MAX_VALUES: usize = 1 << 20;
/// The longest action, in bytes.
const MAX_LENGTH: usize = 1_000;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Value {
    Integer(i64),
    Label(Arc<str>),
}

impl std::fmt::Display for Value {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Value::Integer(number) => number.fmt(out),
            Value::Label(text) => text.fmt(out),
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Value {
        text.parse().map_or_else(|_| Value::Label(text.into()), Value::Integer)
    }
}

/// The parameters and variables, of which a later one hides an earlier.
#[derive(Clone, Default)]
pub struct Scope(Vec<(Arc<str>, Value)>);

impl Scope {
    /// A process's name with the values in this scope, as in `BUFFER(3)`.
    pub fn call(&self, name: &str) -> String {
        match &self.0[..] {
            [] => name.into(),
            all => format!("{name}({})", all.iter().map(|one| &one.1).join(",")),
        }
    }
}

enum Constant {
    One(Value),
    /// A range or a set.
    Many(Vec<Value>),
}

#[derive(Default)]
pub struct Constants(HashMap<Arc<str>, Constant>);

/// Each text that a label stands for, with the variables that it binds on the way.
pub type Expansion = Vec<(String, Scope)>;

impl Constants {
    pub fn define(&mut self, name: &Name, domain: &Domain, instead: Option<&Expr>) -> Result<()> {
        let scope = &Scope::default();
        let constant = match (instead, domain) {
            (Some(expr), Domain::Value(_)) | (None, Domain::Value(expr))
                if self.many(expr, scope).is_none() =>
            {
                Constant::One(self.value(expr, scope)?)
            }
            (Some(expr), _) => {
                return Err(error(
                    expr.span,
                    format!("`{}` is a range or a set, not a `const`", name.text),
                ));
            }
            _ => Constant::Many(self.domain(domain, scope)?),
        };
        self.0.insert(name.text.clone(), constant);
        Ok(())
    }

    /// The scope of a definition's body. Without arguments, the parameters have their defaults.
    pub fn bind(&self, parameters: &Parameters, call: Option<(&Call, &Scope)>) -> Result<Scope> {
        let call = call.filter(|call| !call.0.arguments.is_empty());
        if let Some((Call { name, arguments }, _)) =
            call.filter(|call| call.0.arguments.len() != parameters.len())
        {
            let (wanted, given) = (parameters.len(), arguments.len());
            return Err(error(
                name.span,
                format!("the parameters of `{}` are {wanted} in number, not {given}", name.text),
            ));
        }
        let mut inner = Scope::default();
        for (index, (name, default)) in parameters.iter().enumerate() {
            let (expr, scope) =
                call.map_or((default, &inner), |(call, outer)| (&call.arguments[index], outer));
            let value = self.value(expr, scope)?;
            inner.0.push((name.text.clone(), value));
        }
        Ok(inner)
    }

    pub fn label(&self, label: &Label, scope: &Scope) -> Result<Expansion> {
        self.expand(&label.parts, label.span, scope)
    }

    /// The distinct actions of a label.
    pub fn actions(&self, label: &Label, scope: &Scope) -> Result<IndexSet<String>> {
        Ok(self.label(label, scope)?.into_iter().map(|one| one.0).collect())
    }

    /// Each instance of a name with indices, written as `P[1][2]`. An index with dots counts as several.
    pub fn indexed(&self, name: &Name, indices: &[Part], scope: &Scope) -> Result<Expansion> {
        let written = |(indices, scope): (String, _)| match indices.is_empty() {
            true => (name.text.to_string(), scope),
            false => (format!("{}[{}]", name.text, indices.replace('.', "][")), scope),
        };
        Ok(self.expand(indices, name.span, scope)?.into_iter().map(written).collect())
    }

    pub fn expand(&self, parts: &[Part], span: Span, scope: &Scope) -> Result<Expansion> {
        parts.iter().try_fold(vec![(String::new(), scope.clone())], |so_far, part| {
            let mut longer = Expansion::new();
            for (start, scope) in so_far {
                let (variable, values) = match part {
                    Part::Word(word) => (None, vec![Value::Label(word.text.clone())]),
                    Part::Index(variable, domain) => {
                        (variable.as_ref(), self.domain(domain, &scope)?)
                    }
                };
                check_count(longer.len() + values.len(), span)?;
                for value in values {
                    let text = joined(&start, &value.to_string(), span)?;
                    let mut scope = scope.clone();
                    scope.0.extend(variable.map(|variable| (variable.text.clone(), value)));
                    longer.push((text, scope));
                }
            }
            Ok(longer)
        })
    }

    pub fn set(&self, set: &Set, scope: &Scope) -> Result<Vec<Value>> {
        let members = match set {
            Set::Listed(members) => members,
            Set::Named(name) => {
                return match self.0.get(&name.text) {
                    Some(Constant::Many(values)) => Ok(values.clone()),
                    _ => Ok(vec![self.named(name, scope)?]),
                };
            }
        };
        let mut all = IndexSet::new();
        for (label, less) in members {
            let less = less
                .as_ref()
                .map(|less| self.actions(less, scope))
                .transpose()?
                .unwrap_or_default();
            all.extend(
                self.actions(label, scope)?.into_iter().filter(|action| !less.contains(action)),
            );
            check_count(all.len(), label.span)?;
        }
        Ok(all.iter().map(|action| action.as_str().into()).collect())
    }

    /// The range or set that an expression names, if it does.
    fn many(&self, expr: &Expr, scope: &Scope) -> Option<&[Value]> {
        let ExprKind::Name(name) = &expr.kind else { return None };
        match self.0.get(&name.text)? {
            Constant::Many(values) if scope.0.iter().all(|one| one.0 != name.text) => Some(values),
            _ => None,
        }
    }

    fn domain(&self, domain: &Domain, scope: &Scope) -> Result<Vec<Value>> {
        match domain {
            Domain::Set(set) => self.set(set, scope),
            Domain::Value(expr) if let Some(values) = self.many(expr, scope) => Ok(values.into()),
            Domain::Value(expr) => Ok(vec![self.value(expr, scope)?]),
            Domain::Range(low, high) => {
                let range = self.integer(low, scope)?..=self.integer(high, scope)?;
                check_count(range.size_hint().0, low.span.to(high.span))?;
                Ok(range.map(Value::Integer).collect())
            }
        }
    }

    pub fn holds(&self, expr: &Expr, scope: &Scope) -> Result<bool> {
        Ok(self.integer(expr, scope)? != 0)
    }

    fn integer(&self, expr: &Expr, scope: &Scope) -> Result<i64> {
        match self.value(expr, scope)? {
            Value::Integer(number) => Ok(number),
            label => {
                Err(error(expr.span, format!("expected a number, but found the label `{label}`")))
            }
        }
    }

    fn named(&self, name: &Name, scope: &Scope) -> Result<Value> {
        let bound = scope.0.iter().rfind(|one| one.0 == name.text);
        match (bound, self.0.get(&name.text)) {
            (Some((_, value)), _) | (_, Some(Constant::One(value))) => Ok(value.clone()),
            (_, Some(_)) => Err(error(
                name.span,
                format!("`{}` is a range or a set, where one value is needed", name.text),
            )),
            _ => {
                let known =
                    scope.0.iter().map(|one| &one.0).chain(self.0.keys()).map(|name| &**name);
                let undefined =
                    Diagnostic::error(name.span, format!("`{}` is not defined", name.text));
                Err(refusal(undefined.suggesting(&name.text, known)))
            }
        }
    }

    pub fn value(&self, expr: &Expr, scope: &Scope) -> Result<Value> {
        let number = match &expr.kind {
            ExprKind::Integer(number) => Some(*number),
            ExprKind::Name(name) => return self.named(name, scope),
            ExprKind::Label(text) => return Ok(text.as_str().into()),
            ExprKind::Count(set) => self.set(set, scope)?.len().try_into().ok(),
            ExprKind::Element(set, index) => {
                let (set, index) = (self.set(set, scope)?, self.integer(index, scope)?);
                let element = usize::try_from(index).ok().and_then(|index| set.get(index));
                let outside = || {
                    error(expr.span, format!("a set of {} labels has none at {index}", set.len()))
                };
                return element.cloned().ok_or_else(outside);
            }
            ExprKind::Unary("!", operand) => Some((!self.holds(operand, scope)?).into()),
            ExprKind::Unary("-", operand) => self.integer(operand, scope)?.checked_neg(),
            ExprKind::Unary(_, operand) => Some(self.integer(operand, scope)?),
            ExprKind::Binary(operator, operands) => self.binary(operator, operands, scope)?,
        };
        number
            .map(Value::Integer)
            .ok_or_else(|| error(expr.span, "this divides by zero, or does not fit in 64 bits"))
    }

    fn binary(
        &self,
        operator: &str,
        [left, right]: &[Expr; 2],
        scope: &Scope,
    ) -> Result<Option<i64>> {
        let truth = match operator {
            "||" => self.holds(left, scope)? || self.holds(right, scope)?,
            "&&" => self.holds(left, scope)? && self.holds(right, scope)?,
            "==" | "!=" => {
                (self.value(left, scope)? == self.value(right, scope)?) == (operator == "==")
            }
            _ => {
                return Ok(arithmetic(
                    operator,
                    self.integer(left, scope)?,
                    self.integer(right, scope)?,
                ));
            }
        };
        Ok(Some(truth.into()))
    }
}

/// As in Java, division rounds towards zero.
fn arithmetic(operator: &str, a: i64, b: i64) -> Option<i64> {
    match operator {
        "+" => a.checked_add(b),
        "-" => a.checked_sub(b),
        "*" => a.checked_mul(b),
        "/" => a.checked_div(b),
        "%" => a.checked_rem(b),
        "<<" => a.checked_mul(2i64.checked_pow(b.try_into().ok()?)?),
        ">>" => a.checked_shr(b.try_into().ok()?),
        "&" => Some(a & b),
        "|" => Some(a | b),
        "^" => Some(a ^ b),
        "<" => Some((a < b).into()),
        "<=" => Some((a <= b).into()),
        ">" => Some((a > b).into()),
        ">=" => Some((a >= b).into()),
        _ => unreachable!("the grammar has no operator {operator}"),
    }
}

pub fn joined(start: &str, end: &str, span: Span) -> Result<String> {
    if start.len() + end.len() > MAX_LENGTH {
        return Err(error(
            span,
            format!("an action is longer than the limit of {MAX_LENGTH} characters"),
        ));
    }
    Ok([start, end].iter().filter(|part| !part.is_empty()).join("."))
}

fn check_count(count: usize, span: Span) -> Result<()> {
    match count > MAX_VALUES {
        true => {
            Err(error(span, format!("this stands for more than the limit of {MAX_VALUES} values")))
        }
        false => Ok(()),
    }
}

/// An action, and then each shorter one that it starts with: `a.b`, `a`.
pub fn prefixes(action: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(action), |longer| Some(longer.rsplit_once('.')?.0))
}
