//! The form that a spec declares for each variable: by its `@type`, or by a type invariant.

use super::generated::Annotations;
use super::{Model, Scope};
use crate::eval::{Context, Evaluator};
use crate::ir::{Binder, ExprId, Kind, Op, Program, VarId};
use crate::value::{Form, Forms, Lazy, Value};

/// The names under which a type invariant is taken even if the model does not check it.
const USUAL_NAMES: [&str; 4] = ["TypeOK", "TypeOk", "TypeInvariant", "TypeInv"];
/// The expressions that are looked into, and the calls and loop turns for each constant among them.
const FUEL: u32 = 10_000;
/// So many elements of a set stand for all.
const SAMPLE: usize = 256;

struct Reader<'p> {
    program: &'p Program,
    evaluator: Evaluator<'p>,
    forms: Forms,
    fuel: u32,
}

impl Model {
    pub fn forms(&self, context: &Context) -> Forms {
        let program = &self.program;
        let declared = vec![Form::Unknown; program.variables.len()];
        let forms = Forms { declared, tags: tags(program).map(String::from).collect() };
        let mut reader = Reader { program, evaluator: Evaluator::new(context), forms, fuel: FUEL };
        reader.evaluator.quiet = true;
        let usual = USUAL_NAMES.iter().filter_map(|name| program.outline.definitions.get(*name));
        let usual = usual
            .map(|&def| program.def(def))
            .filter(|def| def.params.is_empty())
            .filter_map(|def| def.body);
        for invariant in self.properties_of(Scope::States).map(|it| it.expr).chain(usual) {
            reader.invariant(invariant);
        }
        let annotations = Annotations::of(
            program,
            &program.outline.sources,
            program.variables.iter().map(|it| it.span),
        );
        for (form, variable) in reader.forms.declared.iter_mut().zip(&program.variables) {
            if let Some(Ok(declared)) = annotations.type_at(variable.span) {
                *form = Form::from(&declared);
            }
        }
        reader.forms
    }
}

/// What the spec, and the built-in modules that it imports, pass to `Variant`.
fn tags(program: &Program) -> impl Iterator<Item = &str> {
    program.exprs.iter().filter_map(|expr| match &expr.kind {
        Kind::Call(def, args)
            if program.def(*def).built_in && &*program.def(*def).name == "Variant" =>
        {
            match program.kind(args[program.def(*def).captured]) {
                Kind::Literal(Value::Str(tag)) => Some(tag.text()),
                _ => None,
            }
        }
        _ => None,
    })
}

impl Reader<'_> {
    /// What a name or a `LET` stands for; `None` once the fuel is spent.
    fn unfolded(&mut self, expr: ExprId) -> Option<ExprId> {
        self.fuel = self.fuel.checked_sub(1)?;
        match self.program.kind(expr) {
            Kind::Call(def, args) if args.is_empty() => self.unfolded(self.program.def(*def).body?),
            Kind::Let(_, body) if self.program.facts(*body).free.is_empty() => self.unfolded(*body),
            _ => Some(expr),
        }
    }

    fn invariant(&mut self, formula: ExprId) -> Option<()> {
        let program = self.program;
        match program.kind(self.unfolded(formula)?) {
            Kind::And(items) => items.iter().for_each(|&item| _ = self.invariant(item)),
            Kind::Op(op @ (Op::In | Op::Subseteq), operands) => {
                let &Kind::Variable(variable) = program.kind(operands[0]) else { return None };
                let element = self.element(operands[1]);
                self.declare(
                    variable,
                    if *op == Op::In { element } else { Form::Set(element.into()) },
                );
            }
            _ => {}
        }
        Some(())
    }

    fn declare(&mut self, variable: VarId, form: Form) {
        if let Some(place @ Form::Unknown) = self.forms.declared.get_mut(variable.index()) {
            *place = form;
        }
    }

    /// That of the elements of a set. How it is written tells more than its value.
    fn element(&mut self, set: ExprId) -> Form {
        let (program, Some(set)) = (self.program, self.unfolded(set)) else { return Form::Unknown };
        match program.kind(set) {
            Kind::Bind(Binder::Filter, binding) => self.element(binding.domain),
            Kind::Op(Op::Intersection | Op::Difference, sets) => self.element(sets[0]),
            Kind::Op(Op::Union, sets) => self.element(sets[0]).or(self.element(sets[1])),
            Kind::Op(Op::Range, _) => Form::Atom("Int".into()),
            Kind::Op(Op::Subsets, base) => Form::Set(self.element(base[0]).into()),
            Kind::Op(Op::Seq, base) => Form::Seq(self.element(base[0]).into()),
            Kind::Op(Op::FunctionSet, sets) => {
                Form::Map([self.element(sets[0]), self.element(sets[1])].into())
            }
            Kind::Op(Op::Product, sets) => {
                Form::Tuple(sets.iter().map(|&set| self.element(set)).collect())
            }
            Kind::Op(Op::RecordSet, operands)
                if let Kind::Literal(Value::Set(names)) = program.kind(operands[0]) =>
            {
                let names = names.iter().flat_map(Value::as_str).map(|name| name.text().into());
                Form::Record(
                    names.zip(operands[1..].iter().map(|&set| self.element(set))).collect(),
                    false,
                )
            }
            _ if program.facts(set).constant => {
                match self.evaluator.constant_within(set, FUEL.into()) {
                    Ok(Value::Lazy(set)) if matches!(*set, Lazy::Nat | Lazy::Int) => {
                        Form::Atom("Int".into())
                    }
                    Ok(Value::Lazy(set)) if *set == Lazy::Strings => Form::Atom("Str".into()),
                    Ok(Value::Set(elements)) => {
                        let sample =
                            elements.iter().rev().step_by(elements.len().div_ceil(SAMPLE).max(1));
                        self.forms.fit(&Form::Unknown, sample)
                    }
                    _ => Form::Unknown,
                }
            }
            _ => Form::Unknown,
        }
    }
}
