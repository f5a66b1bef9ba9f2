//! Replaces each call of a macro by its body, with the arguments as expressions for the parameters.

use super::Result;
use super::limits::Size;
use crate::diagnostic::Diagnostic;
use crate::syntax::pluscal::ast::{
    Algorithm, Assignment, Builder, Expr, Macro, Name, Place, Role, Stmt, StmtKind, check_depth,
    walk,
};
use foldhash::HashMap;
use std::rc::Rc;
use std::sync::Arc;

pub fn expand(algorithm: &mut Algorithm) -> Result<()> {
    let frames = algorithm.procedures.iter().map(|procedure| {
        let locals = procedure.locals().map(|it| it.name.text.len() + Size::of(&it.value.expr));
        procedure.name.text.len() + locals.sum::<usize>()
    });
    let statements = algorithm.routines().flat_map(|routine| walk(&routine.body));
    let labels = statements.filter_map(|stmt| Some(stmt.label.as_ref()?.name.text.len()));
    let mut expander = Expander {
        macros: HashMap::default(),
        size: Size::default(),
        jump_size: labels.fold(algorithm.options.label_root.len(), usize::max),
        frame_size: frames.max().unwrap_or_default(),
    };
    // A macro can call only those before it.
    for Macro { name, params, body } in std::mem::take(&mut algorithm.macros) {
        let body = expander.block(&body, None, 1)?;
        let definition = Macro { name: name.clone(), params, body };
        if let Some(first) = expander.macros.insert(name.text.clone(), Rc::new(definition)) {
            return Err(super::names::duplicate(&name, &first.name));
        }
    }
    for routine in algorithm.procedures.iter_mut().chain(&mut algorithm.processes) {
        routine.body = expander.block(&routine.body, None, 1)?;
    }
    Ok(())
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

impl Expander {
    /// A copy of a block, which is in the body of a macro if there is a `call`.
    fn block(&mut self, block: &[Stmt], call: Option<&Call>, depth: usize) -> Result<Vec<Stmt>> {
        let mut copy = Vec::new();
        for stmt in block {
            check_depth(depth, call.map_or(stmt.place, |call| call.place).span)?;
            match &stmt.kind {
                StmtKind::Macro(name, args) => copy.extend(self.call(stmt, name, args, depth)?),
                _ => copy.push(self.statement(stmt, call, depth)?),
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
        let mut body = self.block(&definition.body, Some(&call), depth)?;
        body[0].label = stmt.label.clone();
        Ok(body)
    }

    fn statement(&mut self, stmt: &Stmt, call: Option<&Call>, depth: usize) -> Result<Stmt> {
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
            copy.blocks.push(self.block(block, call, depth + 1)?);
        }
        Ok(copy)
    }

    fn substitute(&mut self, expr: &Expr, call: &Call) -> Result<Expr> {
        expr.rewrite(|token, out| {
            let argument = call.arguments.get(&*token.text).filter(|_| token.role == Role::Name);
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
