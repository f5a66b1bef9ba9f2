//! What is known of each expression before it is evaluated: its level and its free locals.

use super::{ExprId, Kind, LocalId, Op, Outside, Program};
use foldhash::HashSet;
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Level {
    #[default]
    Constant,
    State,
    Action,
    Temporal,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Facts {
    /// With every parameter taken as a constant.
    pub level: Level,
    /// Ascending.
    pub free: SmallVec<[LocalId; 4]>,
    /// The parameters whose arguments raise the level: not one that is unused or under `ENABLED`.
    raising: SmallVec<[LocalId; 4]>,
    /// See [`Op::is_volatile`].
    pub volatile: bool,
    /// It comes to a `Gen` or a `Guess`, which chooses anew even behind a constant definition.
    pub chooses: bool,
    /// It has one value, whatever the state and the locals.
    pub constant: bool,
}

impl Program {
    /// Computes [`Facts`] anew. Recursion and replaced definitions refer forward in the table, so
    /// this repeats until nothing changes; facts only grow.
    pub fn analyse(&mut self) {
        let mut bound = vec![None; self.locals.len()];
        for expr in &self.exprs {
            if let Kind::Let(bindings, _) = &expr.kind {
                bindings.iter().for_each(|&(local, value)| bound[local.index()] = Some(value));
            }
        }
        // Splitting a formula rebinds parameters with `LET`; they remain parameters elsewhere.
        let lambdas = self.exprs.iter().filter_map(|expr| match &expr.kind {
            Kind::Lambda(params, _) => Some(params),
            _ => None,
        });
        for param in self.defs.iter().map(|def| &def.params).chain(lambdas).flatten() {
            bound[param.index()] = None;
        }
        self.facts = vec![Facts::default(); self.exprs.len()];
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for index in 0..self.exprs.len() {
                let mut facts = self.derive(&self.exprs[index].kind, &bound);
                if let Some(shortcut) = self.shortcut(ExprId(index as u32)) {
                    facts
                        .free
                        .extend(shortcut.exprs().flat_map(|expr| self.facts(expr).free.clone()));
                    facts.free.sort_unstable();
                    facts.free.dedup();
                }
                changed |= facts != self.facts[index];
                self.facts[index] = facts;
            }
        }
    }

    /// Gives facts to the expressions added since, which may only be built from earlier ones.
    pub fn analyse_new(&mut self) {
        for index in self.facts.len()..self.exprs.len() {
            self.facts.push(self.derive(&self.exprs[index].kind, &[]));
        }
    }

    /// The body, if `expr` calls a constant definition whose body may differ from one evaluation to
    /// the next. Such a call must not be unfolded.
    #[inline]
    pub fn drawn_once(&self, expr: ExprId) -> Option<ExprId> {
        let Kind::Call(def, args) = self.kind(expr) else { return None };
        self.def(*def).body.filter(|&body| {
            args.is_empty() && self.facts(body).volatile && self.facts(expr).constant
        })
    }

    /// Whether a node passes the test, in `expr` or in any definition that it comes to call.
    pub fn reaches(&self, expr: ExprId, test: impl Fn(&Kind) -> bool) -> bool {
        self.find([expr], test).is_some()
    }

    /// Such a node, from any of the `formulas`.
    pub fn find(
        &self,
        formulas: impl IntoIterator<Item = ExprId>,
        test: impl Fn(&Kind) -> bool,
    ) -> Option<ExprId> {
        let (mut pending, mut seen) = (Vec::from_iter(formulas), HashSet::default());
        while let Some(expr) = pending.pop() {
            let kind = self.kind(expr);
            if test(kind) {
                return Some(expr);
            }
            let mut visit = |next| pending.extend(seen.insert(next).then_some(next));
            kind.for_each_operand(&mut visit);
            match kind {
                Kind::Call(def, _) => self.def(*def).body.into_iter().for_each(visit),
                Kind::Op(Op::Named, _) => self
                    .outline
                    .definitions
                    .values()
                    .filter_map(|&def| self.def(def).body)
                    .for_each(visit),
                _ => {}
            }
        }
        None
    }

    fn derive(&self, kind: &Kind, bound: &[Option<ExprId>]) -> Facts {
        let mut facts = Facts::default();
        kind.for_each_operand(|operand| {
            facts.free.extend_from_slice(&self.facts(operand).free);
            facts.volatile |= self.facts(operand).volatile;
            facts.chooses |= self.facts(operand).chooses;
        });
        match kind {
            Kind::Variable(_) => facts.level = Level::State,
            Kind::Unsupported(_, level) => facts.level = *level,
            Kind::Local(local) | Kind::CallLocal(local, _) => {
                facts.free.push(*local);
                match bound.get(local.index()).copied().flatten() {
                    Some(value) => facts.inherit(self.facts(value)),
                    None => facts.raising.push(*local),
                }
                kind.for_each_operand(|arg| facts.inherit(self.facts(arg)));
            }
            Kind::Call(def, args) => {
                let def = self.def(*def);
                let body = def.body.map(|body| self.facts(body));
                if let Some(body) = body {
                    facts.level = body.level;
                    // As in TLC, a constant definition is evaluated once, even if it is random.
                    facts.volatile |= body.volatile && (!args.is_empty() || body.chooses);
                    facts.chooses |= body.chooses;
                }
                for (param, &arg) in def.params.iter().zip(args) {
                    if body.is_none_or(|body| body.raising.contains(param)) {
                        facts.inherit(self.facts(arg));
                    }
                }
            }
            Kind::Let(bindings, body) => {
                facts.inherit(self.facts(*body));
                for &(local, value) in bindings.iter().rev() {
                    if facts.raising.contains(&local) {
                        facts.inherit(self.facts(value));
                    }
                }
            }
            Kind::Op(Op::Enabled, _) => {}
            _ => kind.for_each_operand(|operand| facts.inherit(self.facts(operand))),
        }
        if let Kind::Op(op, _) = kind {
            facts.volatile |= op.is_volatile();
            facts.chooses |= op.traits().outside == Outside::Chooses;
            let varies = facts.level > Level::Constant || !facts.raising.is_empty();
            facts.level = facts.level.max(match op {
                Op::Prime | Op::Unchanged if varies => Level::Action,
                _ => op.traits().level,
            });
        }
        for locals in [&mut facts.free, &mut facts.raising] {
            locals.retain(|local| !kind.binds(*local));
            locals.sort_unstable();
            locals.dedup();
        }
        facts.constant = facts.level == Level::Constant && facts.free.is_empty() && !facts.volatile;
        facts
    }
}

impl Facts {
    fn inherit(&mut self, part: &Facts) {
        self.level = self.level.max(part.level);
        self.raising.extend_from_slice(&part.raising);
        self.volatile |= part.volatile;
        self.chooses |= part.chooses;
    }

    pub fn raising(&self) -> &[LocalId] {
        &self.raising
    }
}
