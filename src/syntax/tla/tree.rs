//! Ways into a module's tree, for all that goes through one.

use super::ast::{
    Access, Bound, Citation, Definition, Expr, ExprKind, Hypothesis, Instance, Name, Pattern,
    Proof, SelectorKind, Statement, StepKind, Unit,
};
use itertools::Itertools;

/// Tells a node from all others of its type. A span would not: generated text repeats spans.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Address(usize);

impl Address {
    pub fn of<T>(node: &T) -> Address {
        Address(std::ptr::from_ref(node).addr())
    }
}

pub fn bound_names(bounds: &[Bound]) -> impl Iterator<Item = &Name> {
    bounds.iter().flat_map(|bound| match &bound.pattern {
        Pattern::Name(name) => std::slice::from_ref(name),
        Pattern::Tuple(names) => names,
    })
}

/// The parameters of a definition, and its name.
fn introduced(definition: &Definition) -> Vec<&Name> {
    match definition {
        Definition::Operator { name, params, .. } | Definition::Instance { name, params, .. } => {
            params.iter().map(|param| &param.name).chain([name]).collect()
        }
        Definition::Function { name, bounds, .. } => bound_names(bounds).chain([name]).collect(),
    }
}

/// As written, so `x, y \in S` has one.
pub fn domains(bounds: &[Bound]) -> impl Iterator<Item = &Expr> {
    bounds.iter().filter_map(|bound| bound.domain.as_deref()).dedup_by(|a, b| std::ptr::eq(*a, *b))
}

impl Expr {
    /// Its bound variables, and the names and parameters of its `LET` definitions, at any depth.
    pub fn binders(&self) -> Vec<&Name> {
        let (mut pending, mut names) = (vec![self], Vec::new());
        while let Some(expr) = pending.pop() {
            pending.extend(expr.children());
            match &expr.kind {
                ExprKind::Lambda(params, _) => names.extend(params),
                ExprKind::Bind(_, bounds, _) => names.extend(bound_names(bounds)),
                ExprKind::Let(units, _) => {
                    for unit in units {
                        pending.extend(Contents::of(unit).exprs);
                        if let Unit::Definition { definition, .. } = unit {
                            names.extend(introduced(definition));
                        }
                    }
                }
                _ => {}
            }
        }
        names
    }

    /// The expressions directly inside this one, but for those in a `LET`'s definitions.
    pub fn children(&self) -> Vec<&Expr> {
        match &self.kind {
            ExprKind::Integer(_) | ExprKind::Decimal(_) | ExprKind::String(_) => Vec::new(),
            ExprKind::Apply(_, items)
            | ExprKind::Junction { items, .. }
            | ExprKind::Set(items)
            | ExprKind::Tuple(items)
            | ExprKind::Product(items) => items.iter().collect(),
            ExprKind::Path(selectors) => {
                let args = selectors.iter().flat_map(|selector| match &selector.kind {
                    SelectorKind::Named(_, args) | SelectorKind::Arguments(args) => &args[..],
                    _ => &[],
                });
                args.collect()
            }
            ExprKind::If(test, then, otherwise) => vec![test, then, otherwise],
            ExprKind::Case { arms, other } => {
                arms.iter().flat_map(|arm| [&arm.0, &arm.1]).chain(other.as_deref()).collect()
            }
            ExprKind::Let(_, body)
            | ExprKind::Lambda(_, body)
            | ExprKind::Label { body, .. }
            | ExprKind::Field(body, _) => vec![body],
            ExprKind::Bind(_, bounds, body) => domains(bounds).chain([&**body]).collect(),
            ExprKind::Record(fields) | ExprKind::RecordSet(fields) => {
                fields.iter().map(|field| &field.1).collect()
            }
            ExprKind::FunctionSet(left, right)
            | ExprKind::Subscripted { action: left, subscript: right, .. } => {
                vec![left, right]
            }
            ExprKind::Index(function, keys) => std::iter::once(&**function).chain(keys).collect(),
            ExprKind::Except(function, updates) => {
                let mut children = vec![&**function];
                for update in updates {
                    for access in &update.path {
                        if let Access::Index(keys) = access {
                            children.extend(keys);
                        }
                    }
                    children.push(&update.value);
                }
                children
            }
        }
    }
}

/// The outermost instances and expressions of a unit, those in its proof included.
#[derive(Default)]
pub struct Contents<'a> {
    pub instances: Vec<&'a Instance>,
    pub exprs: Vec<&'a Expr>,
}

impl<'a> Contents<'a> {
    pub fn of(unit: &'a Unit) -> Self {
        let mut contents = Contents::default();
        match unit {
            Unit::Definition { definition, .. } => contents.definition(definition),
            Unit::Instance { instance, .. } => contents.instance(instance),
            Unit::Assumption { body, .. } => contents.exprs.push(body),
            Unit::Theorem { statement, proof, .. } => {
                contents.statement(statement);
                contents.proof(proof);
            }
            Unit::Use(citation) => contents.exprs.extend(&citation.facts),
            Unit::Constants(_) | Unit::Variables(_) | Unit::Recursive(_) | Unit::Module(_) => {}
        }
        contents
    }

    fn instance(&mut self, instance: &'a Instance) {
        self.instances.push(instance);
        self.exprs.extend(instance.substitutions.iter().map(|(_, expr)| expr));
    }

    fn definition(&mut self, definition: &'a Definition) {
        match definition {
            Definition::Operator { body, .. } => self.exprs.push(body),
            Definition::Function { bounds, body, .. } => {
                self.exprs.extend(domains(bounds).chain([body]))
            }
            Definition::Instance { instance, .. } => self.instance(instance),
        }
    }

    fn statement(&mut self, statement: &'a Statement) {
        match statement {
            Statement::Formula(formula) => self.exprs.push(formula),
            Statement::Sequent { hypotheses, goal, .. } => {
                for hypothesis in hypotheses {
                    match hypothesis {
                        Hypothesis::New { domain, .. } => self.exprs.extend(domain),
                        Hypothesis::Fact(fact) => self.statement(fact),
                    }
                }
                self.exprs.push(goal);
            }
        }
    }

    fn proof(&mut self, proof: &'a Option<Proof>) {
        let steps = match proof {
            Some(Proof::Steps(steps)) => steps,
            Some(Proof::By(citation)) => return self.exprs.extend(&citation.facts),
            Some(Proof::Trivial) | None => return,
        };
        for step in steps {
            match &step.kind {
                StepKind::Assert(claim) | StepKind::Suffices(claim) => self.statement(claim),
                StepKind::Case(expr) | StepKind::Have(expr) => self.exprs.push(expr),
                StepKind::Pick(bounds, body) => self.exprs.extend(domains(bounds).chain([body])),
                StepKind::Take(bounds) => self.exprs.extend(domains(bounds)),
                StepKind::Witness(exprs) | StepKind::Use(Citation { facts: exprs, .. }) => {
                    self.exprs.extend(exprs)
                }
                StepKind::Define(all) => all.iter().for_each(|one| self.definition(one)),
                StepKind::Instance(instance) => self.instance(instance),
                StepKind::Qed => {}
            }
            self.proof(&step.proof);
        }
    }
}
