//! How a program uses its locals and definitions: what a parameter can stand for, and where a
//! formula may assign.
//!
//! Arguments are passed unevaluated, so a parameter may stand for an action or for a `Print`. Each
//! parameter is therefore given the highest level of all its arguments.

use super::phrase::is_in_order;
use crate::ir::{ActionForm, DefId, ExprId, Kind, Level, LocalId, Op, Outside, Program};
use crate::value::Value;
use foldhash::HashMap;
use std::cell::{OnceCell, RefCell};

pub struct Usage<'p> {
    pub program: &'p Program,
    /// By local: what it always stands for.
    aliases: Vec<Option<ExprId>>,
    recursive: RefCell<HashMap<DefId, bool>>,
    levels: OnceCell<Levels>,
}

struct Levels {
    /// By expression. Unlike its facts, this sees into a definition without parameters.
    is_volatile: Vec<bool>,
    /// By local: the highest level of what it can stand for.
    passed: Vec<Level>,
}

impl<'p> Usage<'p> {
    pub fn of(program: &'p Program) -> Self {
        Usage {
            program,
            aliases: aliases(program),
            recursive: RefCell::default(),
            levels: OnceCell::new(),
        }
    }

    pub fn alias(&self, local: LocalId) -> Option<ExprId> {
        self.aliases[local.index()]
    }

    pub fn is_recursive(&self, id: DefId) -> bool {
        let calls_it = |kind: &Kind| matches!(kind, Kind::Call(other, _) if *other == id);
        let find =
            || self.program.def(id).body.is_some_and(|body| self.program.reaches(body, calls_it));
        *self.recursive.borrow_mut().entry(id).or_insert_with(find)
    }

    fn levels(&self) -> &Levels {
        self.levels.get_or_init(|| Levels::of(self.program))
    }

    /// With its locals taken as constants.
    pub fn own_level(&self, expr: ExprId) -> Level {
        self.levels().own(self.program, expr)
    }

    pub fn passed_level(&self, local: LocalId) -> Level {
        self.levels().passed[local.index()]
    }
}

/// The operators that a `LET` defines and that are never passed on, with their parameters.
fn called_operators(program: &Program) -> HashMap<LocalId, &[LocalId]> {
    let mut operators = HashMap::default();
    for expr in &program.exprs {
        let Kind::Let(bindings, _) = &expr.kind else { continue };
        operators.extend(bindings.iter().filter_map(|&(local, value)| match program.kind(value) {
            Kind::Lambda(params, _) => Some((local, &**params)),
            _ => None,
        }));
    }
    for expr in &program.exprs {
        if let Kind::Local(local) = &expr.kind {
            operators.remove(local);
        }
    }
    // Splitting a formula binds a parameter by `LET` too, and other calls may then pass its argument.
    let params = program.defs.iter().flat_map(|def| &def.params);
    params.for_each(|param| _ = operators.remove(param));
    operators
}

/// A `LET` definition, or the one closed argument that a parameter gets in all calls.
fn aliases(program: &Program) -> Vec<Option<ExprId>> {
    let mut sources: Vec<Vec<Option<ExprId>>> = vec![Vec::new(); program.locals.len()];
    let mut is_param = vec![false; program.locals.len()];
    let operators = called_operators(program);
    for params in program.defs.iter().map(|def| &*def.params).chain(operators.values().copied()) {
        params.iter().for_each(|param| is_param[param.index()] = true);
    }
    for expr in &program.exprs {
        let mut add = |local: LocalId, source| sources[local.index()].push(source);
        match &expr.kind {
            Kind::Let(bindings, _) => {
                let is_plain = is_in_order(program, bindings);
                bindings.iter().for_each(|&(local, value)| add(local, is_plain.then_some(value)))
            }
            Kind::Call(def, args) => program
                .def(*def)
                .params
                .iter()
                .zip(args)
                .for_each(|(&param, &arg)| add(param, Some(arg))),
            Kind::CallLocal(operator, args) if let Some(params) = operators.get(operator) => {
                params.iter().zip(args).for_each(|(&param, &arg)| add(param, Some(arg)))
            }
            Kind::Lambda(params, _) => params
                .iter()
                .filter(|param| !is_param[param.index()])
                .for_each(|&param| add(param, None)),
            Kind::Bind(_, binding) | Kind::Recursive(_, binding) => add(binding.local, None),
            _ => {}
        }
    }
    let mut aliases = vec![None; program.locals.len()];
    // A caller mostly comes after what it calls, and may pass on a parameter of its own.
    for index in (0..aliases.len()).rev().chain(0..aliases.len()) {
        let closed = |source: ExprId| {
            let passed = match program.kind(source) {
                Kind::Local(local) if is_param[local.index()] => aliases[local.index()]?,
                _ => source,
            };
            program.facts(passed).free.is_empty().then_some(passed)
        };
        // The definitions of an instance pass its parameters to each other.
        let is_own = |source: &&Option<ExprId>| {
            source.is_some_and(|it| *program.kind(it) == Kind::Local(LocalId(index as u32)))
        };
        let mut sources = sources[index]
            .iter()
            .filter(|it| !is_own(it))
            .map(|&it| if is_param[index] { closed(it?) } else { it });
        let first = sources.next().flatten();
        aliases[index] = first.filter(|&first| {
            sources.all(|it| it.is_some_and(|it| program.kind(it) == program.kind(first)))
        });
    }
    aliases
}

impl Levels {
    fn of(program: &Program) -> Levels {
        let mut is_volatile = vec![false; program.exprs.len()];
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (index, expr) in program.exprs.iter().enumerate() {
                let mut is = match &expr.kind {
                    Kind::Op(op, _) => op.is_volatile(),
                    Kind::Call(def, _) => {
                        program.def(*def).body.is_some_and(|body| is_volatile[body.index()])
                    }
                    _ => false,
                };
                expr.kind.for_each_operand(|operand| is |= is_volatile[operand.index()]);
                changed |= is != std::mem::replace(&mut is_volatile[index], is);
            }
        }
        let mut levels =
            Levels { is_volatile, passed: vec![Level::Constant; program.locals.len()] };
        levels.pass_arguments(program);
        levels
    }

    fn own(&self, program: &Program, expr: ExprId) -> Level {
        if self.is_volatile[expr.index()] { Level::Temporal } else { program.facts(expr).level }
    }

    fn highest(&self, program: &Program, expr: ExprId) -> Level {
        let passed = program.facts(expr).free.iter().map(|local| self.passed[local.index()]);
        passed.fold(self.own(program, expr), Level::max)
    }

    fn pass_arguments(&mut self, program: &Program) {
        let mut flows: Vec<(LocalId, ExprId)> = Vec::new();
        // Which `LAMBDA` a local operator stands for is not followed: each may get any argument.
        let (mut lambda_params, mut lambda_args) = (Vec::new(), Vec::new());
        for (expr, node) in (0..).map(ExprId).zip(&program.exprs) {
            match &node.kind {
                Kind::Call(def, args) => {
                    flows.extend(program.def(*def).params.iter().copied().zip(args.iter().copied()))
                }
                Kind::Let(bindings, _) => flows.extend(bindings),
                Kind::Recursive(this, _) => flows.push((*this, expr)),
                Kind::Lambda(params, _) => lambda_params.extend_from_slice(params),
                Kind::CallLocal(_, args) => lambda_args.extend_from_slice(args),
                _ => {}
            }
        }
        let mut changed = true;
        while std::mem::take(&mut changed) {
            let highest = lambda_args.iter().copied().max_by_key(|&arg| self.highest(program, arg));
            let to_lambdas = lambda_params.iter().filter_map(|&param| Some((param, highest?)));
            for (local, arg) in flows.iter().rev().copied().chain(to_lambdas) {
                let level = self.highest(program, arg);
                if level > self.passed[local.index()] {
                    (self.passed[local.index()], changed) = (level, true);
                }
            }
        }
    }
}

/// By expression: whether one of the `formulas` comes to it.
pub fn reached(program: &Program, formulas: Vec<ExprId>) -> Vec<bool> {
    closure(program, formulas, |program, expr, visit| program.kind(expr).for_each_operand(visit))
}

/// Whether a state may well hold a set of more than `few` members: the model has a larger number
/// or set, or reads data.
pub fn is_large(program: &Program, is_reached: &[bool], few: usize) -> bool {
    let mut exprs = program.exprs.iter().zip(is_reached).filter(|pair| *pair.1);
    exprs.any(|(expr, _)| match &expr.kind {
        Kind::Literal(Value::Int(number)) => number.unsigned_abs() > few as u64,
        Kind::Literal(Value::Set(items)) => items.len() > few,
        Kind::Op(Op::Set, items) => items.len() > few,
        Kind::Op(Op::Power, _) => true,
        kind => matches!(kind.outside(), Outside::File | Outside::ChangingFile),
    })
}

/// By expression: whether it may assign a variable in one of these initial predicates.
pub fn initialising(program: &Program, predicates: Vec<ExprId>) -> Vec<bool> {
    closure(program, predicates, assigning_operands)
}

/// The operands that may assign if this does. The others only give values or are tested.
fn assigning_operands(program: &Program, formula: ExprId, visit: &mut dyn FnMut(ExprId)) {
    match program.action_form(formula) {
        ActionForm::And(_) | ActionForm::Or(_) | ActionForm::Named | ActionForm::Compose(_) => {
            program.kind(formula).for_each_operand(visit)
        }
        ActionForm::If([_, arms @ ..]) => arms.into_iter().for_each(visit),
        ActionForm::Exists(binding) | ActionForm::Forall(binding) => visit(binding.body),
        ActionForm::Test if let Kind::Lambda(_, body) = program.kind(formula) => visit(*body),
        ActionForm::Unchanged(_) | ActionForm::Assignment(_) | ActionForm::Test => {}
    }
}

/// By expression: whether it is found from `pending`, through calls and the chosen operands.
fn closure(
    program: &Program,
    mut pending: Vec<ExprId>,
    operands: impl Fn(&Program, ExprId, &mut dyn FnMut(ExprId)),
) -> Vec<bool> {
    let mut is_found = vec![false; program.exprs.len()];
    while let Some(expr) = pending.pop() {
        if !std::mem::replace(&mut is_found[expr.index()], true) {
            operands(program, expr, &mut |operand| pending.push(operand));
            if let Kind::Call(def, _) = program.kind(expr) {
                pending.extend(program.def(*def).body);
            }
        }
    }
    is_found
}
