//! Gives constants their values, and replaces definitions, as a configuration says.

use super::Setup;
use super::names::{definition, reference, undefined, with_hint};
use crate::control::Control;
use crate::diagnostic::{Diagnostic, Severity, misspelling};
use crate::eval::{Context, Evaluator};
use crate::ir::{DefId, ExprId, Kind, Op, Program, Variable};
use crate::resolve::{Spec, core_constant};
use crate::source::Span;
use crate::syntax::config::ast::{Literal, LiteralKind, Meaning, Setting};
use crate::syntax::tla::ast::Name;
use crate::value::{Fault, Value};
use itertools::Itertools;

/// A hint takes a search of all the names, so later warnings go without.
const MAX_HINTS: usize = 20;

/// Applies the settings of the file, then those of the command line. Returns warnings.
pub fn bind(spec: &mut Spec, setup: &Setup) -> Result<Vec<Diagnostic>, Diagnostic> {
    let mut warnings = Vec::new();
    let mut tabled = Vec::new();
    let mut replaced = Vec::new();
    let declared: Vec<usize> =
        spec.program.defs.iter().positions(|def| def.body.is_none()).collect();
    for setting in &setup.config.constants {
        let Setting { name, meaning, .. } = setting;
        let is_undefined = setting.module.is_none() && !spec.definitions.contains_key(&name.text);
        // TLC's idiom for naming a model value, which needs no declaration.
        let names_itself = matches!(meaning, Meaning::Value(Literal { kind: LiteralKind::ModelValue(value), .. }) if *value == name.text);
        if is_undefined && matches!(meaning, Meaning::Value(_)) {
            if !names_itself {
                let mut error = undefined(spec, name);
                error =
                    if warnings.len() < MAX_HINTS { with_hint(error, spec, name) } else { error };
                let message = format!("{}, so this value is not used", error.message);
                warnings.push(Diagnostic { severity: Severity::Warning, message, ..error });
            }
            continue;
        }
        let targets = targets(spec, setting)
            .or_else(|error| if names_itself { Ok(Vec::new()) } else { Err(error) })?;
        for target in targets {
            if spares_instance_calls(setting) {
                keep_for_instance_calls(spec, target);
            }
            let body = match meaning {
                Meaning::Value(literal) => {
                    check_arity(&spec.program, target, name, 0)?;
                    constant(&mut spec.program, literal)?
                }
                Meaning::Row(args, result) => {
                    check_arity(&spec.program, target, name, args.len())?;
                    let is_first = !tabled.contains(&target);
                    tabled.push(target);
                    row(&mut spec.program, target, args, result, is_first, name.span)?
                }
                Meaning::Replacement(by) => match replacement(spec, target, name, by)? {
                    Some(body) => body,
                    None => continue,
                },
            };
            set_body(&mut spec.program, target, body);
            replaced.push((target, name));
        }
    }
    for (name, value) in setup.constants.iter().zip(spec.expressions.clone()) {
        let target = definition(spec, name)?;
        check_arity(&spec.program, target, name, 0)?;
        set_body(&mut spec.program, target, value);
        replaced.push((target, name));
    }
    for (target, name) in replaced {
        check_meaning(&spec.program, target, name, declared.contains(&target.index()))?;
    }
    Ok(warnings)
}

/// An operator with parameters may recur, and may be an action even if it is declared a constant.
fn check_meaning(
    program: &Program,
    target: DefId,
    name: &Name,
    is_constant: bool,
) -> Result<(), Diagnostic> {
    let def = program.def(target);
    let Some(body) = def.body.filter(|_| def.own_params().is_empty()) else { return Ok(()) };
    let fault = if program.reaches(body, |kind| matches!(kind, Kind::Call(to, _) if *to == target))
    {
        "is given a meaning that depends on itself"
    } else if is_constant && program.reaches(body, |kind| matches!(kind, Kind::Variable(_))) {
        "is a constant, but is given a meaning that depends on variables"
    } else {
        return Ok(());
    };
    let error = Diagnostic::error(name.span, format!("`{}` {fault}", name.text));
    Err(error.with_related(program.span(body), "this is its meaning"))
}

/// As in TLC, replacing `Op` leaves [`Spec::instance_calls`] alone, so it can build on `I!Op`.
/// A model value is the exception: what it replaces has no value that could be used instead.
fn spares_instance_calls(Setting { name, module, meaning, .. }: &Setting) -> bool {
    let is_model_value =
        matches!(meaning, Meaning::Value(Literal { kind: LiteralKind::ModelValue(_), .. }));
    module.is_none() && !name.text.contains('!') && !is_model_value
}

fn keep_for_instance_calls(spec: &mut Spec, target: DefId) {
    let Program { exprs, defs, .. } = &mut spec.program;
    let copy = DefId(defs.len() as u32);
    let mut is_called = false;
    for call in &spec.instance_calls {
        if let Kind::Call(def, _) = &mut exprs[call.index()].kind
            && *def == target
        {
            (*def, is_called) = (copy, true);
        }
    }
    if is_called {
        defs.push(defs[target.index()].clone());
    }
}

pub fn set_body(program: &mut Program, def: DefId, body: ExprId) {
    let def = &mut program.defs[def.index()];
    (def.body, def.built_in) = (Some(body), false);
}

/// A definition is replaced in every instance of its module, unless the name picks one instance.
fn targets(spec: &Spec, Setting { name, module, .. }: &Setting) -> Result<Vec<DefId>, Diagnostic> {
    let named = match module {
        None => definition(spec, name)?,
        Some(module) => {
            let definitions = spec.module_definitions.get(&module.text).ok_or_else(|| {
                Diagnostic::error(
                    module.span,
                    format!("the spec imports no module `{}`", module.text),
                )
                .suggesting(&module.text, spec.module_definitions.keys().map(|name| &**name))
            })?;
            *definitions.get(&name.text).ok_or_else(|| {
                Diagnostic::error(
                    name.span,
                    format!("module `{}` does not define `{}`", module.text, name.text),
                )
                .suggesting(&name.text, definitions.keys().map(|name| &**name))
            })?
        }
    };
    if name.text.contains('!') {
        return Ok(vec![named]);
    }
    let origin = spec.program.def(named).span;
    Ok(spec
        .program
        .defs
        .iter()
        .positions(|def| def.span == origin)
        .map(|index| DefId(index as u32))
        .collect())
}

fn check_arity(
    program: &Program,
    target: DefId,
    name: &Name,
    given: usize,
) -> Result<(), Diagnostic> {
    let def = program.def(target);
    let arity = def.own_params().len();
    if arity == given {
        return Ok(());
    }
    let message =
        format!("`{}` has arity {arity}, but what it is given has arity {given}", name.text);
    Err(Diagnostic::error(name.span, message).with_related(def.span, "it is declared here"))
}

fn own_arguments(program: &mut Program, target: DefId, span: Span) -> Box<[ExprId]> {
    let params = program.def(target).own_params().to_vec();
    params.into_iter().map(|param| program.add(Kind::Local(param), span)).collect()
}

fn replacement(
    spec: &mut Spec,
    target: DefId,
    name: &Name,
    by: &Name,
) -> Result<Option<ExprId>, Diagnostic> {
    if let Some(value) = core_constant(&by.text) {
        check_arity(&spec.program, target, name, 0)?;
        return Ok(Some(spec.program.add(Kind::Literal(value), by.span)));
    }
    let other = definition(spec, by)?;
    let program = &mut spec.program;
    if other == target {
        return Ok(None);
    }
    check_arity(program, target, name, program.def(other).params.len())?;
    let arities =
        |def| program.def(def).own_params().iter().map(|param| program.locals[param.index()].arity);
    if !arities(target).eq(arities(other)) {
        let message =
            format!("`{}` and `{}` take operators as different parameters", name.text, by.text);
        return Err(Diagnostic::error(by.span, message));
    }
    let span = program.def(other).span;
    let args = own_arguments(program, target, span);
    Ok(Some(program.add(Kind::Call(other, args), span)))
}

/// Adds a row to an operator's table. Arguments without a row are undefined.
fn row(
    program: &mut Program,
    target: DefId,
    args: &[Literal],
    result: &Literal,
    is_first: bool,
    span: Span,
) -> Result<ExprId, Diagnostic> {
    let key =
        Value::tuple(args.iter().map(|arg| value(program, arg)).collect::<Result<Vec<_>, _>>()?);
    let key = program.add(Kind::Literal(key), span);
    let actual = own_arguments(program, target, span);
    let actual = program.add_op(Op::Tuple, actual, span);
    let matches = program.add_op(Op::Equal, [actual, key], span);
    let result = constant(program, result)?;
    let otherwise = match program.def(target).body {
        Some(earlier) if !is_first => earlier,
        _ => program.add_op(Op::NoArm, [], span),
    };
    Ok(program.add(Kind::If([matches, result, otherwise]), span))
}

fn constant(program: &mut Program, literal: &Literal) -> Result<ExprId, Diagnostic> {
    Ok(program.add(Kind::Literal(value(program, literal)?), literal.span))
}

fn value(program: &Program, literal: &Literal) -> Result<Value, Diagnostic> {
    let all = |items: &[Literal]| {
        items.iter().map(|item| value(program, item)).collect::<Result<Vec<_>, _>>()
    };
    Ok(match &literal.kind {
        LiteralKind::Boolean(truth) => Value::Bool(*truth),
        LiteralKind::Integer(number) => number.clone().into(),
        LiteralKind::String(text) => Value::Str(program.strings.get(text)),
        LiteralKind::ModelValue(name) => Value::Model(program.strings.get(name)),
        LiteralKind::Tuple(items) => Value::tuple(all(items)?),
        LiteralKind::Set(items) => Value::set(all(items)?)
            .map_err(|fault: Fault| Diagnostic::error(literal.span, fault.into_message()))?,
    })
}

/// More solutions of a constant initialiser than this are not looked through for fixed constants.
const MAX_SOLUTIONS: usize = 10_000;

/// Settles the constants that still have no value. With a constant initialiser, those that it fixes
/// get their value, and the others become frozen variables, for which it is returned.
pub fn initialise(
    spec: &mut Spec,
    setup: &Setup,
    control: &Control,
) -> Result<Option<ExprId>, Diagnostic> {
    if setup.sizes.apply(spec) {
        return Ok(Some(match &setup.constant_initialiser {
            Some(name) => reference(spec, name, "a constant initialiser")?,
            None => spec.program.add(Kind::Literal(true.into()), spec.name.span),
        }));
    }
    let open: Vec<DefId> = spec
        .program
        .defs
        .iter()
        .positions(|def| def.body.is_none())
        .map(|i| DefId(i as u32))
        .collect();
    let Some(name) = &setup.constant_initialiser else {
        return open.first().map_or(Ok(None), |&def| Err(without_value(spec, setup, def)));
    };
    if let Some(&def) = open.iter().find(|&&def| !spec.program.def(def).params.is_empty()) {
        return Err(without_value(spec, setup, def));
    }
    let initialiser = reference(spec, name, "a constant initialiser")?;

    let mut trial = spec.program.clone();
    open.iter().for_each(|&def| freeze(&mut trial, def));
    trial.analyse();
    let first = spec.program.variables.len();
    let mut solutions: Vec<Vec<Option<Value>>> = Vec::new();
    let context = Context::new(&trial, control, &|_| ());
    let ended_early = Evaluator::new(&context).assignments(initialiser, &mut |solution| {
        solutions.push(solution[first..].to_vec());
        solutions.len() > MAX_SOLUTIONS
    });
    // On an error the engines take over: the symbolic one may cope, and either reports it in full.
    let has_all = matches!(ended_early, Ok(false));
    if has_all && solutions.is_empty() {
        return Err(Diagnostic::error(
            name.span,
            format!("no values of the constants satisfy `{}`", name.text),
        ));
    }
    let mut any_frozen = false;
    for (index, &def) in open.iter().enumerate() {
        match solutions.iter().map(|solution| &solution[index]).all_equal_value() {
            Ok(None) => return Err(without_value(spec, setup, def)),
            Ok(Some(value)) if has_all => {
                let body =
                    spec.program.add(Kind::Literal(value.clone()), spec.program.def(def).span);
                set_body(&mut spec.program, def, body);
            }
            _ => {
                freeze(&mut spec.program, def);
                any_frozen = true;
            }
        }
    }
    Ok((any_frozen || !has_all).then_some(initialiser))
}

pub fn freeze(program: &mut Program, def: DefId) {
    let (name, span) = (program.def(def).name.clone(), program.def(def).span);
    let variable = program.add_variable(Variable { name, span, frozen: true });
    let body = program.add(Kind::Variable(variable), span);
    set_body(program, def, body);
}

fn without_value(spec: &Spec, setup: &Setup, def: DefId) -> Diagnostic {
    let def = spec.program.def(def);
    let name = &def.name;
    let error = Diagnostic::error(def.span, format!("the constant `{name}` has no value"));
    let is_misspelling = |given: &&Name| {
        !spec.definitions.contains_key(&given.text) && misspelling(&given.text, name).is_some()
    };
    let mut given = setup.config.constants.iter().map(|setting| &setting.name);
    if let Some(given) = given.find(is_misspelling) {
        return error
            .with_related(given.span, "the spec has no constant of this name")
            .with_help(format!("write `{name}` for `{}` in the configuration", given.text));
    }
    let help = match def.params.len() {
        0 => format!(
            "add `CONSTANT {name} = ...` to the configuration, or pass --const '{name}=...'"
        ),
        _ => format!(
            "add `CONSTANT {name} <- ...` to the configuration, with the name of a definition"
        ),
    };
    error.with_help(help)
}
