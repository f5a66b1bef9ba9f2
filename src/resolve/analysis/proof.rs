//! Assumptions, theorems and proofs: their names, scopes and levels. No proof is checked.

use super::Analyser;
use super::definition::Section;
use super::labels::{Enclosure, Labels};
use super::levels::{Levels, Operator, Role};
use super::reference::Usage;
use super::rules::{FORMULA, VALUE, misfit, own_level};
use super::select::{Part, Text};
use super::symbols::{Inside, Kind, Symbol};
use crate::diagnostic::Diagnostic;
use crate::ir::Level::{self, Constant, Temporal};
use crate::resolve::definition::is_built_in;
use crate::syntax::tla::ast::{
    Citation, Declaration, Expr, ExprKind, Hypothesis, Name, NewKind, Proof, SelectorKind,
    Statement, Step, StepKind,
};
use crate::syntax::tla::tree::{Address, bound_names};
use std::rc::Rc;
use std::slice;

/// Something that is stated, and perhaps proved.
struct Claim<'a> {
    name: Option<&'a Name>,
    part: Part<'a>,
    proof: Option<&'a Proof>,
    /// What it declares is in scope after it, and not in its proof.
    is_lasting: bool,
    /// Its proof goes on with the temporal goal of the proof around it.
    keeps_temporal_goal: bool,
}

impl<'a> Claim<'a> {
    fn new(name: Option<&'a Name>, part: Part<'a>, proof: Option<&'a Proof>) -> Self {
        Claim { name, part, proof, is_lasting: false, keeps_temporal_goal: false }
    }
}

impl<'a> Analyser<'a> {
    pub(super) fn assumption(&mut self, name: Option<&'a Name>, body: &'a Expr) {
        self.claim(Claim::new(name, Part::Expr(body), None), |this| {
            let levels = this.expr(body);
            if levels.level > Constant {
                let span = name.map_or(body.span, |name| name.span);
                let help =
                    "an `ASSUME` is about constants; state this as an invariant or a theorem";
                this.level_error(misfit(span, "an assumption", &levels).with_help(help));
            }
            levels
        });
    }

    pub(super) fn theorem(
        &mut self,
        name: Option<&'a Name>,
        statement: &'a Statement,
        proof: Option<&'a Proof>,
    ) {
        match statement {
            Statement::Formula(body) if self.scope.built_in && is_built_in(body) => {
                self.claim(Claim::new(name, Part::Hidden, None), |_| Levels::default())
            }
            _ => self.claim(Claim::new(name, Part::of(statement, false), proof), |this| {
                this.statement(statement, false)
            }),
        }
    }

    /// `state` goes through what is claimed, and leaves in scope what that declares.
    fn claim(&mut self, claim: Claim<'a>, state: impl FnOnce(&mut Self) -> Levels) {
        let (outer, was_assuming) = (self.scope.names.len(), self.scope.is_assuming);
        let (levels, labels) = match claim.name {
            Some(_) => self.with_labels(state),
            None => (state(self), Labels::default()),
        };
        self.scope.labelling.is_after_new = false;
        self.note(&levels, Role::WHOLE);
        let declared = self.scope.names.split_off(outer);
        let is_temporal = claim.keeps_temporal_goal || levels.level == Temporal;
        let text = Rc::new(Text::new(&[], claim.part, labels));
        if let Some(name) = claim.name {
            self.define(Symbol::new(name, Kind::Fact, levels.into(), Inside::Text(text.clone())));
        }
        let is_assuming = self.scope.is_assuming;
        let enter = |this: &mut Self, is_open| {
            text.is_open.set(is_open);
            this.scope.is_assuming = if is_open { is_assuming } else { was_assuming };
            if is_open {
                this.scope.names.extend(declared.iter().cloned());
            }
        };
        self.scoped(|this| {
            enter(this, !claim.is_lasting);
            this.proof(claim.proof, is_temporal);
        });
        enter(self, claim.is_lasting);
    }

    fn statement(&mut self, statement: &'a Statement, is_inner: bool) -> Levels {
        let (boxed, hypotheses, goal, keyword) = match statement {
            Statement::Formula(formula) => return self.expr(formula),
            Statement::Sequent { boxed, hypotheses, goal, keyword, .. } => {
                (*boxed, hypotheses, goal, *keyword)
            }
        };
        if boxed && self.scope.is_assuming {
            let message = "`[]ASSUME` cannot stand where the hypotheses of an `ASSUME` hold";
            self.error(Diagnostic::error(keyword, message));
        }
        self.scope.is_assuming |= !boxed;
        let mut whole = Levels::default();
        for hypothesis in hypotheses {
            let levels = match hypothesis {
                Hypothesis::Fact(fact) => self.hypothesis(fact),
                Hypothesis::New { kind, declaration, domain } => {
                    let levels = self.new_symbol(*kind, declaration, domain.as_ref());
                    self.scope.labelling.is_after_new |= !is_inner;
                    self.scope.labelling.is_after_inner_new |= is_inner;
                    levels
                }
            };
            whole.add(&levels, VALUE);
        }
        whole.with(&self.expr(goal), VALUE)
    }

    /// What an inner `ASSUME ... PROVE` declares and assumes stays inside it.
    fn hypothesis(&mut self, fact: &'a Statement) -> Levels {
        let outer = (self.scope.is_assuming, self.scope.labelling.is_after_inner_new);
        let state = |this: &mut Self| this.scoped(|this| this.statement(fact, true));
        let levels = match fact {
            Statement::Sequent { label: Some(label), .. } => {
                self.label(label, &[], Part::of(fact, true), state)
            }
            _ => state(self),
        };
        (self.scope.is_assuming, self.scope.labelling.is_after_inner_new) = outer;
        levels
    }

    fn new_symbol(
        &mut self,
        kind: NewKind,
        Declaration { name, arity }: &'a Declaration,
        domain: Option<&'a Expr>,
    ) -> Levels {
        let level = match kind {
            NewKind::Constant => Constant,
            NewKind::Variable | NewKind::State => Level::State,
            NewKind::Action => Level::Action,
            NewKind::Temporal => Temporal,
        };
        let domain = self.parts(domain, VALUE, (name.span, "the set of a `NEW` constant"));
        let operator = Operator::unwritten(own_level(level, name.span), vec![Role::WHOLE; *arity]);
        self.define(Symbol::new(name, Kind::New(kind), operator, Inside::Nothing));
        domain.with(&own_level(level, name.span), Role::WHOLE)
    }

    fn proof(&mut self, proof: Option<&'a Proof>, is_temporal: bool) {
        match proof {
            None | Some(Proof::Trivial) => {}
            Some(Proof::By(citation)) => {
                let facts = self.citation(citation);
                self.note(&facts, Role::WHOLE);
            }
            Some(Proof::Steps(steps)) => {
                let mut last_side = None;
                for step in steps {
                    let sides = infix_sides(step);
                    let both = sides.zip(last_side);
                    self.scope.continued =
                        both.map(|((left, _), last)| (Address::of(left), self.selected(last).body));
                    self.step(step, is_temporal);
                    if !matches!(step.kind, StepKind::Suffices(Statement::Formula(_))) {
                        last_side = sides.map(|(_, right)| Part::Expr(right));
                    }
                }
            }
        }
    }

    fn step(&mut self, step: &'a Step, is_temporal: bool) {
        let name = step.name.as_ref();
        if let Some(name) = name.filter(|_| step.is_relative) {
            let error =
                Diagnostic::error(name.span, "a step with a name needs its level in digits");
            self.error(error.with_help(format!("write `{}`", name.text)));
        }
        let part = match &step.kind {
            StepKind::Assert(statement) => Part::of(statement, false),
            StepKind::Suffices(statement) => Part::Suffices(statement),
            StepKind::Case(expr) | StepKind::Have(expr) => Part::Step(slice::from_ref(expr)),
            StepKind::Witness(exprs) => Part::Step(exprs),
            StepKind::Qed => Part::Step(&[]),
            StepKind::Pick(bounds, body) => Part::Introduction(bounds, Some(body)),
            StepKind::Take(bounds) => Part::Introduction(bounds, None),
            StepKind::Define(_) | StepKind::Instance(_) | StepKind::Use(_) => {
                let levels = match name {
                    Some(_) => self.with_labels(|this| this.step_body(step, is_temporal)).0,
                    None => self.step_body(step, is_temporal),
                };
                self.note(&levels, Role::WHOLE);
                let kind = Kind::Step { defines: matches!(step.kind, StepKind::Define(_)) };
                if let Some(name) = name {
                    self.define(Symbol::new(name, kind, Operator::default(), Inside::Nothing));
                }
                return;
            }
        };
        let claim = Claim {
            is_lasting: matches!(part, Part::Suffices(_) | Part::Introduction(..)),
            keeps_temporal_goal: is_temporal
                && matches!(step.kind, StepKind::Case(_) | StepKind::Qed),
            ..Claim::new(name, part, step.proof.as_ref())
        };
        self.claim(claim, |this| this.step_body(step, is_temporal));
    }

    fn step_body(&mut self, &Step { ref kind, span, .. }: &'a Step, is_temporal: bool) -> Levels {
        let (keyword, levels) = match kind {
            StepKind::Assert(claim) | StepKind::Suffices(claim) => {
                return self.statement(claim, false);
            }
            StepKind::Qed => return Levels::default(),
            StepKind::Use(citation) => return self.citation(citation),
            StepKind::Instance(instance) => {
                self.unnamed_instance(instance, true);
                return Levels::default();
            }
            StepKind::Define(definitions) => {
                let mut all = Levels::default();
                for one in definitions {
                    all.add(&self.definition(one, false, &mut Section::default()), Role::WHOLE);
                }
                return all.settled();
            }
            StepKind::Pick(bounds, body) => {
                let domains = self.domains(bounds, span);
                let formals: Vec<_> = bound_names(bounds).map(|name| self.bind(name, 0)).collect();
                let body = self.enclosed(Enclosure::Bounds(bounds), |this| this.expr(body));
                if body.level == Temporal && domains.level > Constant {
                    let what = "the set of a `PICK` of a temporal formula";
                    self.level_error(misfit(span, what, &domains));
                }
                return domains.with(&Operator { formals, body }.closed(), FORMULA);
            }
            StepKind::Take(bounds) => {
                let domains = self.domains(bounds, span);
                bound_names(bounds).for_each(|name| _ = self.bind(name, 0));
                ("TAKE", domains)
            }
            StepKind::Case(expr) => ("CASE", self.expr(expr)),
            StepKind::Have(expr) => ("HAVE", self.expr(expr)),
            StepKind::Witness(exprs) => ("WITNESS", self.parts(exprs, VALUE, (span, "a witness"))),
        };
        if is_temporal && levels.level > Constant {
            let what = format!("in the proof of a temporal formula, what follows `{keyword}`");
            self.level_error(misfit(span, &what, &levels));
        }
        levels
    }

    /// Returns the levels of the facts.
    pub(super) fn citation(&mut self, citation: &'a Citation) -> Levels {
        let Citation { keyword, hides, facts, definitions, modules } = citation;
        if facts.is_empty() && definitions.is_empty() && modules.is_empty() {
            self.error(Diagnostic::error(*keyword, "this cites neither a fact nor a definition"));
        }
        let mut all = Levels::default();
        for fact in facts {
            let (levels, can_be_hidden) = self.fact(fact);
            all.add(&levels, Role::WHOLE);
            if *hides && !can_be_hidden {
                let message = "only a theorem, an assumption or a step can be hidden";
                let help = "to hide a definition, write `HIDE DEF`";
                self.error(Diagnostic::error(fact.span, message).with_help(help));
            }
        }
        for definition in definitions {
            self.reference(definition, Usage::Definition);
        }
        for name in modules {
            let is_open = self.scope.open_modules.iter().any(|open| open.text == name.text);
            if !is_open && self.known_module(name).is_none() {
                let message = format!("the module `{}` is cited, but not imported", name.text);
                self.error(Diagnostic::error(name.span, message));
            }
        }
        all.settled()
    }

    /// Its levels, and whether SANY lets it be hidden.
    fn fact(&mut self, fact: &'a Expr) -> (Levels, bool) {
        use ExprKind::{Apply, Decimal, Integer, Label, Let, Path, String};
        let is_name = match &fact.kind {
            Apply(_, args) => args.is_empty(),
            Path(selectors) => selectors.last().is_some_and(
                |last| !matches!(&last.kind, SelectorKind::Named(_, args) if !args.is_empty()),
            ),
            _ => false,
        };
        if !is_name {
            let is_plain =
                matches!(fact.kind, Integer(_) | Decimal(_) | String(_) | Let(..) | Label { .. });
            return (self.expr(fact), is_plain);
        }
        let found = self.reference(fact, Usage::Fact);
        found.map_or((Levels::default(), true), |found| (found.operator.body, found.is_fact))
    }
}

/// The sides of a step such as `a = b`. The next such step may start with `@` for the right one.
fn infix_sides(step: &Step) -> Option<(&Expr, &Expr)> {
    let StepKind::Assert(Statement::Formula(formula)) = &step.kind else { return None };
    let (ExprKind::Apply(_, sides) | ExprKind::Junction { items: sides, .. }) = &formula.kind
    else {
        return None;
    };
    let [left, .., right] = &sides[..] else { return None };
    (left.span.to(right.span) == formula.span).then_some((left, right))
}
