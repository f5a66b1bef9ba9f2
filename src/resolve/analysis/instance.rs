//! `INSTANCE`: what must stand for a module's constants and variables.

use super::levels::{Finding, Formal, Levels, Operator, Param, Role};
use super::module::Module;
use super::rules::{explained, misfit, noun};
use super::symbols::{Inside, Kind, Symbol, is_like};
use super::{Analyser, Parameter, count};
use crate::diagnostic::Diagnostic;
use crate::ir::Level;
use crate::syntax::tla::ast::{self, Name};
use foldhash::HashMap;
use itertools::Itertools;
use std::rc::Rc;

/// What stands for each parameter of a module, and the highest level that it may have.
#[derive(Default)]
pub struct Substitution(HashMap<Param, (Operator, Level)>);

impl Substitution {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The instance itself has been checked, so there is nothing more to find.
    pub fn apply(&self, levels: Levels) -> Levels {
        self.apply_finding(levels, &mut Vec::new())
    }

    fn apply_finding(&self, mut levels: Levels, findings: &mut Vec<Finding>) -> Levels {
        if self.is_empty() {
            return levels;
        }
        levels.change_roles(|param, role| {
            let limit = self.0.get(&param).map_or(Level::Temporal, |given| given.1);
            Role { most: role.most.map(|most| most.min(limit)), ..role }
        });
        levels.substitute(|param| Some(&self.0.get(&param)?.0), findings)
    }
}

/// A module as a whole.
pub struct Summary {
    /// All the definitions that it exports.
    exported: Levels,
    /// All that it holds. If that has no more than constant level, the module is *constant*, and
    /// its constants may stand for expressions with variables.
    whole: Levels,
}

impl Module<'_> {
    fn summary(&self) -> &Summary {
        self.summary.get_or_init(|| {
            let (mut exported, mut whole) = (Levels::default(), self.statements.clone());
            for symbol in self.names.values() {
                let operator = &symbol.meaning.operator;
                let levels =
                    symbol.translate(match (symbol.meaning.kind, &symbol.meaning.inside) {
                        (Kind::Fact, _) => continue,
                        (_, Inside::Module(module, substitution)) => {
                            let inner = substitution.apply(module.summary().exported.clone());
                            inner.without(operator.params())
                        }
                        _ => operator.closed().into_owned(),
                    });
                whole.add(&levels, Role::up_to(Level::Temporal));
                if !symbol.is_local && !symbol.is_parameter() {
                    exported.add(&levels, Role::WHOLE);
                }
            }
            Summary { exported: exported.settled(), whole: whole.settled() }
        })
    }
}

impl<'a> Analyser<'a> {
    pub(super) fn unnamed_instance(&mut self, instance: &'a ast::Instance, is_local: bool) {
        let Inside::Module(module, substitution) = self.instance(instance, &[]) else { return };
        for symbol in module.exports().filter(|symbol| !symbol.is_parameter()) {
            let text = &symbol.meaning.name.text;
            let Some(first) = self.scope.names.get_mut(text) else {
                let mut symbol = Symbol { is_local, ..symbol.clone() };
                symbol
                    .substitutions
                    .extend((!substitution.is_empty()).then(|| substitution.clone()));
                self.scope.names.push(text.clone(), symbol);
                continue;
            };
            first.is_local &= is_local;
            let first = first.clone();
            self.imported_twice(&first, symbol, &instance.module, is_like(&first, symbol));
        }
    }

    /// The `formals` are those of a named instance.
    pub(super) fn instance(
        &mut self,
        instance: &'a ast::Instance,
        formals: &[Formal],
    ) -> Inside<'a> {
        let by = &instance.module;
        let Some(module) = self.import(by, true) else { return Inside::Nothing };
        for (name, _) in instance.substitutions.iter().duplicates_by(|given| &given.0.text) {
            self.error(Diagnostic::error(
                name.span,
                format!("`{}` is substituted twice", name.text),
            ));
        }
        let mut given = HashMap::default();
        for (name, expr) in &instance.substitutions {
            match module.names.get(&name.text).filter(|symbol| symbol.is_parameter()) {
                Some(symbol) => {
                    self.index_use(name, symbol.meaning.name);
                    given.insert(&name.text, self.argument(expr, symbol.arity()));
                }
                None => {
                    let message =
                        format!("module `{}` has no constant or variable `{}`", by.text, name.text);
                    let names = module.parameters.iter().map(|parameter| &*parameter.name.text);
                    self.error(Diagnostic::error(name.span, message).suggesting(&name.text, names));
                }
            }
        }
        let mut substitution = Substitution::default();
        for parameter in &module.parameters {
            let operator = given.remove(&parameter.name.text);
            let operator = operator.unwrap_or_else(|| self.same_name(parameter, by));
            let limit = match module.summary().whole.level {
                Level::Constant => Level::Temporal,
                _ if parameter.is_variable => Level::State,
                _ => Level::Constant,
            };
            substitution.0.insert(Param::of(parameter.name), (operator, limit));
        }
        if !module.parameters.is_empty() {
            let demands = self.check_levels(&module, &substitution, by);
            self.note(&demands.without(formals.iter().map(|formal| formal.param)), Role::ASIDE);
        }
        Inside::Module(module, Rc::new(substitution))
    }

    fn same_name(&mut self, &Parameter { name, arity, .. }: &Parameter, by: &Name) -> Operator {
        let (text, module) = (&name.text, &by.text);
        let message = match self.scope.names.get(text) {
            Some(symbol)
                if symbol.meaning.kind != Kind::Instance
                    && symbol.meaning.operator.has_arity(arity) =>
            {
                let Operator { formals, body } = symbol.meaning.operator.clone();
                self.index
                    .iter_mut()
                    .for_each(|it| it.ties.push([name.span, symbol.meaning.name.span]));
                return Operator { formals, body: symbol.translate(body) };
            }
            Some(_) => format!(
                "`{text}` here does not fit the `{text}` of module `{module}`, which takes {}",
                count(arity, "argument")
            ),
            None => format!("this instance has nothing to stand for `{text}` of module `{module}`"),
        };
        let error =
            Diagnostic::error(by.span, message).with_related(name.span, "it is declared here");
        self.error(error.with_help(format!("add `WITH {text} <- ...`")));
        Operator::default()
    }

    /// Returns what the module asks of the parameters that the substitution brings in.
    fn check_levels(&mut self, module: &Module, substitution: &Substitution, by: &Name) -> Levels {
        let mut findings = Vec::new();
        let demands = substitution.apply_finding(module.summary().whole.clone(), &mut findings);
        let named = |param| {
            let found = module.parameters.iter().find(|one| Param::of(one.name) == param);
            found.expect("only the module's parameters are substituted")
        };
        for finding in findings.into_iter().take(super::MAX_ERRORS) {
            let error = match finding {
                Finding::Exceeds(param, most) => {
                    let Parameter { name, is_variable, .. } = *named(param);
                    let kind = if is_variable { "variable" } else { "constant" };
                    let what = format!("what stands for the {kind} `{}`", name.text);
                    let error = misfit(by.span, &what, &substitution.0[&param].0.body);
                    match most {
                        Level::Constant => error.with_help(format!(
                            "that would need `{}` to have no variables, primes or temporal formulas",
                            by.text
                        )),
                        _ => error,
                    }
                }
                Finding::CannotTake(param, position, level) => {
                    let message = format!(
                        "what stands for `{}` cannot take {} as argument {}, but is given one in `{}`",
                        named(param).name.text,
                        noun(level),
                        position + 1,
                        by.text
                    );
                    Diagnostic::error(by.span, message)
                }
                Finding::IsEnabled => continue,
            };
            self.level_error(error);
        }
        for Parameter { name, .. } in &module.parameters {
            let operator = &substitution.0[&Param::of(name)].0;
            if !operator.is_leibniz() {
                let message = format!(
                    "what stands for the constant `{}` must depend only on its arguments' values",
                    name.text
                );
                let help =
                    "it cannot put an argument under a prime, `ENABLED` or a temporal operator";
                let error = Diagnostic::error(by.span, message).with_help(help);
                self.level_error(explained(error, &operator.body));
            }
        }
        demands
    }
}
