//! Checks the names of an algorithm, and makes them distinct, since TLA+ has one scope for them all.
//!
//! Of several things with one name, all but the last get `_` and then as much of their owner's name
//! as it takes. Users' invariants refer to these names, so the rule is the standard translator's.

use super::Result;
use super::macros::check_arity;
use crate::diagnostic::Diagnostic;
use crate::syntax::pluscal::ast::{
    Algorithm, DEFAULT_VALUE, Expr, Name, Role, Sequel, Stmt, StmtKind, Token, walk,
};
use foldhash::HashMap;
use itertools::Itertools;
use std::convert::Infallible;
use std::sync::Arc;

pub struct Renaming {
    pub old: Name,
    /// The procedure or process, or nothing.
    pub owner: Arc<str>,
    pub new: Arc<str>,
}

/// In the order in which they are renamed. Global variables never are.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Sort {
    Global,
    Label,
    Procedure,
    Process,
    ProcessVariable,
    ProcedureVariable,
    Parameter,
}

/// Where a name must be unique as it is written. The numbers are those of the routines.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Scope {
    Globals,
    Procedures,
    Processes,
    Labels(usize),
    Locals(usize),
}

struct Symbol {
    sort: Sort,
    scope: Scope,
    name: Name,
    owner: Arc<str>,
}

pub fn settle(algorithm: &mut Algorithm) -> Result<Vec<Renaming>> {
    let symbols = symbols(algorithm);
    let mut names = Names { scopes: declare(&symbols, algorithm)?, routine: 0 };
    for (index, routine) in algorithm.routines().enumerate() {
        names.routine = index;
        walk(&routine.body).try_for_each(|stmt| names.check(stmt, algorithm))?;
    }

    let mut uses: HashMap<Arc<str>, usize> = HashMap::default();
    let control = control_variables(algorithm).map(Arc::from);
    for text in symbols.iter().map(|symbol| symbol.name.text.clone()).chain(control) {
        *uses.entry(text).or_default() += 1;
    }
    let mut renamings = Vec::new();
    for Symbol { sort, scope, name, owner } in symbols.into_iter().sorted_by_key(|it| it.sort) {
        if sort == Sort::Global || uses[&name.text] == 1 {
            continue;
        }
        uses.entry(name.text.clone()).and_modify(|count| *count -= 1);
        let mut suffix = owner.chars().chain(std::iter::repeat(char::from(b'0' + sort as u8)));
        let mut new = format!("{}_", name.text);
        while uses.contains_key(&*new) {
            new.extend(suffix.next());
        }
        let new: Arc<str> = new.into();
        uses.insert(new.clone(), 1);
        let renamed = Name { text: new.clone(), span: name.span };
        names.scopes.entry(scope).or_default().insert(name.text.clone(), renamed);
        renamings.push(Renaming { old: name, owner, new });
    }

    let procedures = algorithm.procedures.len();
    for (index, routine) in
        algorithm.procedures.iter_mut().chain(&mut algorithm.processes).enumerate()
    {
        names.routine = index;
        names.rename(
            if index < procedures { Scope::Procedures } else { Scope::Processes },
            &mut routine.name,
        );
        for local in routine.params.iter_mut().chain(&mut routine.variables) {
            names.rename(Scope::Locals(index), &mut local.name);
            names.expr(&mut local.value.expr);
        }
        names.block(&mut routine.body);
    }
    Ok(renamings)
}

pub fn duplicate(name: &Name, first: &Name) -> Diagnostic {
    let (first, second) = (first.span.min(name.span), first.span.max(name.span));
    Diagnostic::error(second, format!("`{}` is declared twice", name.text))
        .with_related(first, "it is first declared here")
}

fn control_variables(algorithm: &Algorithm) -> impl Iterator<Item = &'static str> + use<> {
    std::iter::once("pc").chain((!algorithm.procedures.is_empty()).then_some("stack"))
}

fn symbols(algorithm: &Algorithm) -> Vec<Symbol> {
    let mut symbols = Vec::new();
    let mut add = |sort, scope, name: &Name, owner: &str| {
        symbols.push(Symbol { sort, scope, name: name.clone(), owner: owner.into() });
    };
    algorithm.variables.iter().for_each(|it| add(Sort::Global, Scope::Globals, &it.name, ""));
    for (index, routine) in algorithm.routines().enumerate() {
        let (sort, scope, of_variables) = match index < algorithm.procedures.len() {
            true => (Sort::Procedure, Scope::Procedures, Sort::ProcedureVariable),
            false => (Sort::Process, Scope::Processes, Sort::ProcessVariable),
        };
        add(sort, scope, &routine.name, "");
        let (owner, locals) = (&routine.name.text, Scope::Locals(index));
        routine.params.iter().for_each(|it| add(Sort::Parameter, locals, &it.name, owner));
        routine.variables.iter().for_each(|it| add(of_variables, locals, &it.name, owner));
        for label in walk(&routine.body).filter_map(|stmt| stmt.label.as_ref()) {
            add(Sort::Label, Scope::Labels(index), &label.name, owner);
        }
    }
    symbols
}

/// For each scope, what each name in it is to be called.
type Scopes = HashMap<Scope, HashMap<Arc<str>, Name>>;

fn declare(symbols: &[Symbol], algorithm: &Algorithm) -> Result<Scopes> {
    let mut scopes = Scopes::default();
    for Symbol { scope, name, .. } in symbols {
        let is_variable = matches!(scope, Scope::Globals | Scope::Locals(_));
        if is_variable && control_variables(algorithm).any(|own| own == &*name.text)
            || &*name.text == DEFAULT_VALUE && algorithm.has_default_value()
        {
            let message = format!("the translation needs the name `{}` for itself", name.text);
            return Err(Diagnostic::error(name.span, message));
        }
        let globals = scopes.get(&Scope::Globals).filter(|_| is_variable);
        let global = globals.and_then(|globals| globals.get(&name.text)).cloned();
        let own = scopes.entry(*scope).or_default().insert(name.text.clone(), name.clone());
        if let Some(first) = own.or(global) {
            return Err(duplicate(name, &first));
        }
    }
    Ok(scopes)
}

struct Names {
    scopes: Scopes,
    routine: usize,
}

impl Names {
    fn get(&self, scope: Scope, text: &str) -> Option<&Name> {
        self.scopes.get(&scope)?.get(text)
    }

    fn unknown(&self, scope: Scope, name: &Name, message: String) -> Diagnostic {
        let known = self.scopes.get(&scope).into_iter().flat_map(HashMap::keys);
        Diagnostic::error(name.span, message).suggesting(&name.text, known.map(|text| &**text))
    }

    fn check(&self, stmt: &Stmt, algorithm: &Algorithm) -> Result<()> {
        if let StmtKind::Call(to, args, _) = &stmt.kind {
            let Some(callee) = algorithm.procedures.iter().find(|it| it.name.text == to.text)
            else {
                let message = format!("there is no procedure `{}`", to.text);
                return Err(self.unknown(Scope::Procedures, to, message));
            };
            check_arity(stmt, &callee.name, callee.params.len(), args.len())?;
        }
        let labels = Scope::Labels(self.routine);
        match &stmt.kind {
            StmtKind::Return | StmtKind::Call(.., Sequel::Return)
                if self.routine >= algorithm.procedures.len() =>
            {
                let error = stmt.error("`return` can stand only in a procedure");
                Err(error.with_help("`goto Done` ends a process"))
            }
            StmtKind::Goto(to) | StmtKind::Call(.., Sequel::Goto(to))
                if &*to.text != "Done" && self.get(labels, &to.text).is_none() =>
            {
                Err(self.unknown(
                    labels,
                    to,
                    format!("there is no label `{}` in this body", to.text),
                ))
            }
            _ => Ok(()),
        }
    }

    fn rename(&self, scope: Scope, name: &mut Name) {
        if let Some(new) = self.get(scope, &name.text) {
            name.text = new.text.clone();
        }
    }

    fn expr(&self, expr: &mut Expr) {
        let Ok(renamed) = expr.rewrite::<Infallible>(|token, out| {
            let local = self.get(Scope::Locals(self.routine), &token.text);
            let text =
                local.filter(|_| token.role == Role::Name).map_or(&token.text, |it| &it.text);
            out.token(&Token { text: text.clone(), ..*token });
            Ok(())
        });
        *expr = renamed;
    }

    fn block(&self, block: &mut [Stmt]) {
        let (labels, locals) = (Scope::Labels(self.routine), Scope::Locals(self.routine));
        for stmt in block {
            stmt.label.iter_mut().for_each(|label| self.rename(labels, &mut label.name));
            stmt.exprs_mut().into_iter().for_each(|expr| self.expr(expr));
            stmt.blocks.iter_mut().for_each(|block| self.block(block));
            match &mut stmt.kind {
                StmtKind::Assign(parts) => {
                    parts.iter_mut().for_each(|part| self.rename(locals, &mut part.variable));
                }
                StmtKind::Call(to, ..) => self.rename(Scope::Procedures, to),
                _ => {}
            }
            if let StmtKind::Goto(to) | StmtKind::Call(.., Sequel::Goto(to)) = &mut stmt.kind {
                self.rename(labels, to);
            }
        }
    }
}
