//! Replaces each call of a macro by its body, with the arguments as expressions for the parameters.

use super::limits::Size;
use super::{Deviation, Dialect, Result};
use crate::diagnostic::Diagnostic;
use crate::syntax::pluscal::ast::{
    Algorithm, Assignment, Binding, Builder, Expr, Macro, Name, Place, Role, Stmt, StmtKind,
    check_depth, walk,
};
use foldhash::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

pub fn expand(algorithm: &mut Algorithm, dialect: Dialect) -> Result<Vec<Deviation>> {
    let frames = algorithm.procedures.iter().map(|procedure| {
        let locals = procedure.locals().map(|it| it.name.text.len() + Size::of(&it.value.expr));
        procedure.name.text.len() + locals.sum::<usize>()
    });
    let statements = algorithm.routines().flat_map(|routine| walk(&routine.body));
    let labels = statements.filter_map(|stmt| Some(stmt.label.as_ref()?.name.text.len()));
    let mut expander = Expander {
        macros: HashMap::default(),
        dialect,
        params: algorithm
            .macros
            .iter()
            .flat_map(|it| &it.params)
            .map(|it| it.text.clone())
            .collect(),
        deviation: None,
        size: Size::default(),
        jump_size: labels.fold(algorithm.options.label_root.len(), usize::max),
        frame_size: frames.max().unwrap_or_default(),
    };
    // A macro can call only those before it.
    for Macro { name, params, body } in std::mem::take(&mut algorithm.macros) {
        let body = expander.definition(&params, &body)?;
        let definition = Macro { name: name.clone(), params, body };
        if let Some(first) = expander.macros.insert(name.text.clone(), Rc::new(definition)) {
            return Err(super::names::duplicate(&name, &first.name));
        }
    }
    for routine in algorithm.procedures.iter_mut().chain(&mut algorithm.processes) {
        routine.body = expander.block(&routine.body, Within::Routine, 1)?;
    }
    Ok(Vec::from_iter(expander.deviation))
}

pub fn check_arity(call: &Stmt, callee: &Name, params: usize, args: usize) -> Result<()> {
    if params == args {
        return Ok(());
    }
    let plural = if params == 1 { "" } else { "s" };
    let message = format!("`{}` takes {params} argument{plural}, but is given {args}", callee.text);
    Err(call.error(message).with_related(callee.span, "it is defined here"))
}

struct Expander {
    /// Their bodies are expanded.
    macros: HashMap<Arc<str>, Rc<Macro>>,
    dialect: Dialect,
    /// Those of all macros: the only names for which it matters whether they are bound.
    params: HashSet<Arc<str>>,
    /// The first bound name that the standard translator would replace.
    deviation: Option<Deviation>,
    size: Size,
    /// The longest label, which any statement may have to go on to.
    jump_size: usize,
    /// The most that a `call` or a `return` saves or restores.
    frame_size: usize,
}

struct Call<'a> {
    place: Place,
    arguments: HashMap<&'a str, &'a Expr>,
}

/// Where a statement stands.
#[derive(Clone, Copy)]
enum Within<'a> {
    Routine,
    /// In a macro as it is written.
    Definition,
    /// In the expanded body of a macro that is called.
    Call(&'a Call<'a>),
}

impl<'a> Within<'a> {
    fn call(self) -> Option<&'a Call<'a>> {
        match self {
            Within::Call(call) => Some(call),
            Within::Routine | Within::Definition => None,
        }
    }
}

impl Expander {
    /// The expanded body of a macro, with the names that it binds marked.
    fn definition(&mut self, params: &[Name], body: &[Stmt]) -> Result<Vec<Stmt>> {
        let mut body = body.to_vec();
        if self.dialect == Dialect::Own {
            each_expr(&mut body, &mut |expr| {
                // A macro may be told which name to bind, as in `\E x \in S : p` with both for parameters.
                let is_foreign = |name: &Arc<str>| {
                    self.params.contains(name) && params.iter().all(|it| it.text != *name)
                };
                if expr.tokens().iter().any(|token| is_foreign(&token.text)) {
                    expr.binders()
                        .iter()
                        .filter(|name| is_foreign(name))
                        .for_each(|name| expr.bind(name));
                }
            });
        }
        self.block(&body, Within::Definition, 1)
    }

    /// A copy of a block.
    fn block(&mut self, block: &[Stmt], within: Within, depth: usize) -> Result<Vec<Stmt>> {
        let mut copy = Vec::new();
        for stmt in block {
            check_depth(depth, within.call().map_or(stmt.place, |call| call.place).span)?;
            match &stmt.kind {
                StmtKind::Macro(name, args) => copy.extend(self.call(stmt, name, args, depth)?),
                _ => copy.push(self.statement(stmt, within, depth)?),
            }
        }
        Ok(copy)
    }

    fn call(&mut self, stmt: &Stmt, name: &Name, args: &[Expr], depth: usize) -> Result<Vec<Stmt>> {
        let Some(definition) = self.macros.get(&name.text).cloned() else {
            let error = Diagnostic::error(name.span, format!("there is no macro `{}`", name.text))
                .with_help("a macro is defined before its use, and a procedure needs `call`");
            return Err(error.suggesting(&name.text, self.macros.keys().map(|name| &**name)));
        };
        check_arity(stmt, &definition.name, definition.params.len(), args.len())?;
        let arguments = definition.params.iter().map(|param| &*param.text).zip(args).collect();
        let call = Call { place: stmt.place, arguments };
        let mut body = self.block(&definition.body, Within::Call(&call), depth)?;
        body[0].label = stmt.label.clone();
        Ok(body)
    }

    fn statement(&mut self, stmt: &Stmt, within: Within, depth: usize) -> Result<Stmt> {
        let call = within.call();
        let expanded_at = call.map(|call| call.place);
        let span = expanded_at.unwrap_or(stmt.place).span;
        let (label, kind) = (stmt.label.clone(), stmt.kind.clone());
        let mut copy = Stmt { label, kind, blocks: Vec::new(), place: stmt.place, expanded_at };
        for expr in copy.exprs_mut() {
            self.size.add(Size::of(expr), span)?;
            if let Some(call) = call {
                *expr = self.substitute(expr, call)?;
            }
        }
        let mut size = self.jump_size;
        match &mut copy.kind {
            StmtKind::Assign(parts) => {
                for part in parts {
                    call.map(|call| retarget(part, call)).transpose()?;
                    self.size.add(part.variable.text.len() + Size::of(&part.path), span)?;
                }
            }
            StmtKind::Call(..) | StmtKind::Return => size += self.frame_size,
            _ => {}
        }
        self.size.add(size, span)?;
        for block in &stmt.blocks {
            copy.blocks.push(self.block(block, within, depth + 1)?);
        }
        // Only now, so that it also binds the name in the macros that it calls.
        if let (StmtKind::With(Binding { name, .. }), Within::Definition) = (&stmt.kind, within)
            && self.dialect == Dialect::Own
            && self.params.contains(&name.text)
        {
            each_expr(&mut copy.blocks[0], &mut |expr| expr.bind(&name.text));
        }
        Ok(copy)
    }

    fn substitute(&mut self, expr: &Expr, call: &Call) -> Result<Expr> {
        expr.rewrite(|token, out| {
            let mut argument =
                call.arguments.get(&*token.text).filter(|_| token.role == Role::Name);
            if token.is_bound
                && argument.take().is_some_and(|argument| !argument.is(&[&token.text]))
            {
                let fault =
                    format!("a macro's argument takes the place of this bound `{}`", token.text);
                self.deviation.get_or_insert(Deviation { span: token.span, fault });
            }
            self.size.add(argument.map_or(0, |argument| Size::of(argument)), call.place.span)?;
            match argument {
                None => out.token(token),
                Some(argument) if argument.tokens().len() == 1 || expr.tokens().len() == 1 => {
                    out.tokens(argument.tokens());
                }
                Some(argument) => out.enclosed(["(", ")"], argument, token.span),
            }
            Ok(())
        })
    }
}

/// With `r.a[i]` for the parameter `v`, `v.b := e` becomes `r.a[i].b := e`.
fn retarget(assignment: &mut Assignment, call: &Call) -> Result<()> {
    let Some(argument) = call.arguments.get(&*assignment.variable.text) else { return Ok(()) };
    let (first, path) = argument.tokens().split_first().expect("an expression has a token");
    if first.role != Role::Name || path.first().is_some_and(|it| !matches!(&*it.text, "[" | ".")) {
        let message = "this argument must be a variable or a part of one";
        let error = Diagnostic::error(first.span.to(path.last().unwrap_or(first).span), message);
        return Err(error.with_related(assignment.variable.span, "the macro assigns to it here"));
    }
    let mut whole = Builder::default();
    whole.tokens(path);
    whole.tokens(assignment.path.tokens());
    assignment.variable = Name { text: first.text.clone(), span: first.span };
    assignment.path = whole.finish();
    Ok(())
}

fn each_expr(block: &mut [Stmt], visit: &mut impl FnMut(&mut Expr)) {
    for stmt in block {
        stmt.exprs_mut().into_iter().for_each(&mut *visit);
        stmt.blocks.iter_mut().for_each(|block| each_expr(block, visit));
    }
}
