//! Trees as S-expressions, without their spans.

use crate::syntax::config::ast::{Literal, LiteralKind, Meaning, Setting};
use crate::syntax::tla::ast::*;

pub trait Show {
    fn show(&self) -> String;
}

/// The parts that are not empty, in parentheses.
macro_rules! form {
    ($($part:expr),+) => {{
        let parts = [$($part.show()),+].into_iter().filter(|part| !part.is_empty());
        format!("({})", parts.collect::<Vec<_>>().join(" "))
    }};
}

fn group<T: Show>(items: &[T]) -> String {
    format!("[{}]", items.show())
}

fn tag(value: impl std::fmt::Debug) -> String {
    format!("{value:?}").to_lowercase()
}

impl Show for str {
    fn show(&self) -> String {
        self.into()
    }
}

impl<T: Show> Show for [T] {
    fn show(&self) -> String {
        self.iter().map(T::show).collect::<Vec<_>>().join(" ")
    }
}

impl<T: Show> Show for Option<T> {
    fn show(&self) -> String {
        self.as_slice().show()
    }
}

impl<A: Show, B: Show> Show for (A, B) {
    fn show(&self) -> String {
        form!(self.0, self.1)
    }
}

impl Show for Name {
    fn show(&self) -> String {
        self.text.to_string()
    }
}

impl Show for Expr {
    fn show(&self) -> String {
        match &self.kind {
            ExprKind::Integer(value) => value.to_string(),
            ExprKind::Decimal(text) => text.to_string(),
            ExprKind::String(text) => format!("{text:?}"),
            ExprKind::Apply(name, operands) if operands.is_empty() => name.show(),
            ExprKind::Apply(name, operands) => form!(name, operands),
            ExprKind::Path(selectors) => form!("path", selectors),
            ExprKind::Junction { junction, bulleted, items } => {
                form!(tag(junction) + if *bulleted { "-list" } else { "" }, items)
            }
            ExprKind::If(condition, then, otherwise) => form!("if", condition, then, otherwise),
            ExprKind::Case { arms, other } => form!("case", arms, other.as_deref().cloned()),
            ExprKind::Let(units, body) => form!("let", units, body),
            ExprKind::Bind(binder, bounds, body) => form!(tag(binder), group(bounds), body),
            ExprKind::Lambda(params, body) => form!("lambda", group(params), body),
            ExprKind::Set(items) => form!("set", items),
            ExprKind::Tuple(items) => form!("tuple", items),
            ExprKind::Product(items) => form!("product", items),
            ExprKind::Record(fields) => form!("record", fields),
            ExprKind::RecordSet(fields) => form!("records", fields),
            ExprKind::FunctionSet(domain, range) => form!("functions", domain, range),
            ExprKind::Index(function, indices) => form!("index", function, indices),
            ExprKind::Field(record, name) => form!("field", record, name),
            ExprKind::Except(function, updates) => form!("except", function, updates),
            ExprKind::Subscripted { form, action, subscript } => {
                form!(tag(form), action, subscript)
            }
            ExprKind::Label { name, params, body } => form!("label", name, group(params), body),
        }
    }
}

impl Show for Update {
    fn show(&self) -> String {
        let step = |access: &Access| match access {
            Access::Index(indices) => group(indices),
            Access::Field(name) => format!(".{}", name.text),
        };
        form!(self.path.iter().map(step).collect::<String>(), self.value)
    }
}

impl Show for Bound {
    fn show(&self) -> String {
        let pattern = match &self.pattern {
            Pattern::Name(name) => name.show(),
            Pattern::Tuple(names) => group(names),
        };
        match &self.domain {
            Some(domain) => format!("{pattern}:{}", domain.show()),
            None => pattern,
        }
    }
}

impl Show for Selector {
    fn show(&self) -> String {
        match &self.kind {
            SelectorKind::Named(name, arguments) if arguments.is_empty() => name.show(),
            SelectorKind::Named(name, arguments) => form!(name, arguments),
            SelectorKind::Step(name) => name.show(),
            SelectorKind::Arguments(arguments) => group(arguments),
            other => tag(other),
        }
    }
}

impl Show for Module {
    fn show(&self) -> String {
        form!("module", self.name, group(&self.extends), self.units)
    }
}

impl Show for Unit {
    fn show(&self) -> String {
        let scoped = |local: bool, unit: String| if local { form!("local", unit) } else { unit };
        match self {
            Unit::Constants(declarations) => form!("constants", declarations),
            Unit::Variables(names) => form!("variables", names),
            Unit::Recursive(declarations) => form!("recursive", declarations),
            Unit::Definition { local, definition } => scoped(*local, definition.show()),
            Unit::Instance { local, instance } => scoped(*local, instance.show()),
            Unit::Assumption { axiom: true, name, body } => form!("axiom", name, body),
            Unit::Assumption { name, body, .. } => form!("assume", name, body),
            Unit::Theorem { name, statement, proof } => form!("theorem", name, statement, proof),
            Unit::Use(citation) => form!("use", citation),
            Unit::Module(module) => module.show(),
        }
    }
}

impl Show for Declaration {
    fn show(&self) -> String {
        match self.arity {
            0 => self.name.show(),
            arity => format!("{}/{arity}", self.name.text),
        }
    }
}

impl Show for Definition {
    fn show(&self) -> String {
        match self {
            Definition::Operator { name, params, body } => form!("def", name, params, body),
            Definition::Function { name, bounds, body } => form!("fun", name, group(bounds), body),
            Definition::Instance { name, params, instance } => form!("def", name, params, instance),
        }
    }
}

impl Show for Instance {
    fn show(&self) -> String {
        form!("instance", self.module, self.substitutions)
    }
}

impl Show for Statement {
    fn show(&self) -> String {
        match self {
            Statement::Formula(formula) => formula.show(),
            Statement::Sequent { label, boxed, hypotheses, goal, .. } => {
                form!(if *boxed { "boxed" } else { "sequent" }, label, group(hypotheses), goal)
            }
        }
    }
}

impl Show for Hypothesis {
    fn show(&self) -> String {
        match self {
            Hypothesis::New { kind, declaration, domain } => form!(tag(kind), declaration, domain),
            Hypothesis::Fact(statement) => statement.show(),
        }
    }
}

impl Show for Proof {
    fn show(&self) -> String {
        match self {
            Proof::Trivial => "trivial".into(),
            Proof::By(citation) => form!("by", citation),
            Proof::Steps(steps) => group(steps),
        }
    }
}

impl Show for Citation {
    fn show(&self) -> String {
        group(&self.facts) + &group(&self.definitions) + &group(&self.modules)
    }
}

impl Show for Step {
    fn show(&self) -> String {
        let kind = match &self.kind {
            StepKind::Assert(statement) => statement.show(),
            StepKind::Suffices(statement) => form!("suffices", statement),
            StepKind::Case(condition) => form!("case", condition),
            StepKind::Pick(bounds, condition) => form!("pick", bounds, condition),
            StepKind::Have(formula) => form!("have", formula),
            StepKind::Take(bounds) => form!("take", bounds),
            StepKind::Witness(witnesses) => form!("witness", witnesses),
            StepKind::Define(definitions) => definitions.show(),
            StepKind::Instance(instance) => instance.show(),
            StepKind::Use(citation) => form!("use", citation),
            StepKind::Qed => "qed".into(),
        };
        form!(self.name, kind, self.proof)
    }
}

impl Show for Setting {
    fn show(&self) -> String {
        match &self.meaning {
            Meaning::Value(value) => form!("=", self.name, self.module, value),
            Meaning::Row(row, value) => form!("=", self.name, self.module, group(row), value),
            Meaning::Replacement(name) => form!("<-", self.name, self.module, name),
        }
    }
}

impl Show for Literal {
    fn show(&self) -> String {
        match &self.kind {
            LiteralKind::Boolean(value) => value.to_string(),
            LiteralKind::Integer(value) => value.to_string(),
            LiteralKind::String(text) => format!("{text:?}"),
            LiteralKind::ModelValue(name) => name.to_string(),
            LiteralKind::Set(items) => form!("set", items),
            LiteralKind::Tuple(items) => form!("tuple", items),
        }
    }
}
