//! Z3 on first-order terms, to which each quantified formula is only a Boolean constant.

use super::Answer;
use super::z3::{answer, interruptibly, leaving_signals};
use crate::control::Control;
use crate::symbolic::first_order::term::{Kind, Sort, Symbol, Term};
use foldhash::fast::FixedState;
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use z3::ast::{Ast, Bool, Dynamic, Int};

pub struct Ground {
    solver: z3::Solver,
    terms: IndexMap<Term, Dynamic, FixedState>,
    names: Vec<Dynamic>,
    model: Option<z3::Model>,
    /// The atoms and sets of the model.
    elements: IndexSet<Dynamic, FixedState>,
}

fn z3_sort(sort: Sort) -> z3::Sort {
    match sort {
        Sort::Bool => z3::Sort::bool(),
        Sort::Int => z3::Sort::int(),
        Sort::Atom | Sort::Set => z3::Sort::uninterpreted(sort.to_string().into()),
    }
}

impl Ground {
    /// Runs in a context of its own, so that no answer depends on what this thread has asked before.
    /// `limit` is for each query, in Z3's own units of work.
    pub fn with<R: Send + Sync>(
        limit: u32,
        seed: u32,
        run: impl FnOnce(&mut Ground) -> R + Send + Sync,
    ) -> R {
        z3::with_z3_config(&z3::Config::new(), || {
            let (solver, mut params) = (leaving_signals(z3::Solver::new()), z3::Params::new());
            params.set_u32("rlimit", limit);
            params.set_u32("random_seed", seed);
            solver.set_params(&params);
            // This chooses the incremental core, which does not preprocess the first query.
            solver.push();
            let (terms, names, model, elements) = Default::default();
            run(&mut Ground { solver, terms, names, model, elements })
        })
    }

    fn truth(&mut self, term: &Term) -> Bool {
        self.ast(term).as_bool().expect("terms are well sorted")
    }

    fn ast(&mut self, term: &Term) -> Dynamic {
        if let Some(known) = self.terms.get(term) {
            return known.clone();
        }
        let ast: Dynamic = match term.kind() {
            Kind::Bool(truth) => Bool::from_bool(*truth).into(),
            Kind::Int(number) => Int::from_i64(*number).into(),
            Kind::Var(_) | Kind::Exists(..) => Dynamic::fresh_const("c", &z3_sort(term.sort())),
            Kind::Not(inner) => self.truth(inner).not().into(),
            Kind::And(terms) => {
                Bool::and(&terms.iter().map(|term| self.truth(term)).collect_vec()).into()
            }
            Kind::Equal([a, b]) => self.ast(a).eq(self.ast(b)).into(),
            Kind::Ite([test, yes, no]) => self.truth(test).ite(&self.ast(yes), &self.ast(no)),
            Kind::Apply(Symbol::Occurs, _) => Bool::from_bool(true).into(),
            Kind::Apply(symbol, args) if symbol.is_arithmetic() => {
                let [a, b] =
                    [0, 1].map(|at| self.ast(&args[at]).as_int().expect("terms are well sorted"));
                match symbol {
                    Symbol::Add => (a + b).into(),
                    Symbol::Subtract => (a - b).into(),
                    Symbol::Multiply => (a * b).into(),
                    Symbol::Divide => a.div(b).into(),
                    Symbol::Modulo => a.modulo(b).into(),
                    _ => a.le(b).into(),
                }
            }
            Kind::Apply(symbol, args) => {
                let sorts = args.iter().map(|arg| z3_sort(arg.sort())).collect_vec();
                let function = z3::FuncDecl::new(
                    symbol.to_string(),
                    &sorts.iter().collect_vec(),
                    &z3_sort(symbol.sort()),
                );
                let args = args.iter().map(|arg| self.ast(arg)).collect_vec();
                function.apply(&args.iter().map(|arg| arg as &dyn Ast).collect_vec())
            }
        };
        if term.as_name().is_some() {
            self.names.iter().for_each(|other| self.solver.assert(other.eq(&ast).not()));
            self.names.push(ast.clone());
        }
        self.terms.entry(term.clone()).or_insert(ast).clone()
    }

    pub fn assert(&mut self, formula: &Term) {
        let formula = self.truth(formula);
        self.solver.assert(formula);
    }

    /// With a refutation come the assumptions that it needs, by index.
    pub fn check(&mut self, assumed: &[Term], control: &Control) -> (Answer, Vec<usize>) {
        let assumed = assumed.iter().map(|term| self.truth(term)).collect_vec();
        let answer = answer(
            &self.solver,
            interruptibly(control, || self.solver.check_assumptions(&assumed)),
        );
        self.elements.clear();
        self.model =
            matches!(answer, Answer::Satisfiable).then(|| self.solver.get_model()).flatten();
        let core = if matches!(answer, Answer::Unsatisfiable) {
            self.solver.get_unsat_core()
        } else {
            Vec::new()
        };
        (answer, assumed.iter().positions(|one| core.contains(one)).collect())
    }

    /// That of all queries so far, in Z3's own units.
    pub fn work(&self) -> u64 {
        match self.solver.get_statistics().value("rlimit count") {
            Some(z3::StatisticsValue::UInt(count)) => count.into(),
            Some(z3::StatisticsValue::Double(count)) => count as u64,
            None => 0,
        }
    }

    /// In the last model: 1 for true, a number itself, and an index for an atom or a set.
    pub fn value(&mut self, term: &Term) -> Option<i64> {
        let ast = self.ast(term);
        let value = self.model.as_ref()?.eval(&ast, true)?;
        match term.sort() {
            Sort::Bool => value.as_bool()?.as_bool().map(i64::from),
            Sort::Int => value.as_int()?.as_i64(),
            Sort::Atom | Sort::Set => Some(self.elements.insert_full(value).0 as i64),
        }
    }
}
