//! Witnesses: a cell of new inputs that can be any member of a set, in place of all its members.

use super::form::{Form, Source};
use super::{Encoder, Env, Polarity};
use crate::eval::{Error, ErrorKind, Result};
use crate::ir::{Binding, ExprId};
use crate::optimisation::Optimisation;
use crate::symbolic::arena::{Cases, CellId, Edge, Entry, MAX_EXPANDED, too_large};
use crate::symbolic::circuit::{Bounds, FALSE, TRUE};

/// A set of subsets, functions or records is expanded up to this size, which keeps its members concrete.
const MAX_EXPANDED_FORM: f64 = 32.0;
/// Without a witness, they are listed up to this size before anything else is tried.
const MAX_LISTED_SUBSETS: usize = 256;
/// Nested quantifiers over constant sets are expanded up to this many instances in all.
pub const MAX_FANOUT: f64 = 2048.0;
/// A witness in a wider interval is a solver integer.
const MAX_INTERVAL_CHOICE: usize = 128;
/// The evaluator goes through a domain up to this size when it replays, beside any witnesses.
const REPLAYED_DOMAIN: usize = crate::eval::WITNESSED_DOMAIN;

/// A guess at the number of members.
#[derive(Clone, Copy, Default)]
pub(super) struct Size {
    pub members: f64,
    /// Whether a witness would be much smaller than the list of the members.
    pub is_compact: bool,
    /// Whether the members are only candidates, of which a state has few.
    pub is_sparse: bool,
}

impl Size {
    fn plus(self, other: Size) -> Size {
        Size {
            members: self.members + other.members,
            is_compact: self.is_compact || other.is_compact,
            is_sparse: self.is_sparse || other.is_sparse,
        }
    }

    fn compact(members: f64) -> Size {
        Size { members, is_compact: true, is_sparse: false }
    }
}

const NOTHING: Edge = Edge { element: CellId::NEVER, guard: FALSE };

impl Encoder<'_> {
    /// A witness for a quantifier's domain, unless it is better to expand it.
    pub(super) fn witness_for(
        &mut self,
        quantifier: ExprId,
        domain: ExprId,
        env: Env,
    ) -> Result<Option<Edge>> {
        if self.is_exact {
            return Ok(None);
        }
        let source = Source::Expr(domain, env);
        let Size { members, is_compact, is_sparse } = self.apart(|this| this.size(source)).0?;
        let is_wide = !is_sparse && members > 4.0 && members * self.fanout > self.max_fanout;
        if is_wide
            || is_compact && members > MAX_EXPANDED_FORM
            || !self.has(Optimisation::Expansion)
        {
            return self.recorded_witness(quantifier, source).map(Some);
        }
        Ok(None)
    }

    pub(super) fn is_costly_to_list(&mut self, set: ExprId, env: Env) -> bool {
        let size = self.apart(|this| this.size(Source::Expr(set, env))).0;
        size.is_ok_and(|size| {
            size.is_compact && size.members > MAX_FANOUT && size.members.is_finite()
        })
    }

    /// Whether to try [`Encoder::for_the_best_member`].
    pub(super) fn is_worth_eliminating(
        &mut self,
        quantifier: ExprId,
        domain: ExprId,
        env: Env,
    ) -> bool {
        if !self.has(Optimisation::Elimination) {
            return false;
        }
        let least = self.arena.optimisations.up_to(Optimisation::Expansion, MAX_LISTED_SUBSETS);
        let Ok(size) = self.apart(|this| this.size(Source::Expr(domain, env))).0 else {
            return false;
        };
        size.is_compact
            && size.members > least as f64
            && size.members.is_finite()
            && (size.members > MAX_EXPANDED as f64 || !self.memory.listed.contains(&quantifier))
    }

    pub(super) fn recorded_witness(&mut self, site: ExprId, set: Source) -> Result<Edge> {
        let witness = self.witness(set)?;
        self.witnesses.push((site, witness.element));
        Ok(witness)
    }

    /// Runs on the edges of a quantifier's domain.
    pub(super) fn expanding<R>(
        &mut self,
        quantifier: ExprId,
        domain: ExprId,
        env: Env,
        run: impl FnOnce(&mut Self, &[Edge]) -> Result<R>,
    ) -> Result<R> {
        let edges = self
            .elements(domain, env)
            .map_err(|error| error.advised(|| env.nearest_form(self.program, quantifier)))?;
        let certain = edges.iter().filter(|edge| edge.guard == TRUE).count();
        if edges.len() > REPLAYED_DOMAIN {
            self.expanded.insert(quantifier);
        }
        let outer = self.fanout;
        self.fanout *= certain.max(1) as f64;
        let result = run(self, &edges);
        self.fanout = outer;
        result
    }

    pub(super) fn size(&mut self, set: Source) -> Result<Size> {
        let cases = self.with_form(set, &mut Self::size_of_form)?;
        Ok(cases.into_iter().fold(Size::default(), |sum, case| sum.plus(case.1)))
    }

    fn size_of_form(&mut self, form: Form) -> Result<Size> {
        Ok(match form {
            Form::Listed(set) => {
                let edges = self.arena.edges(set)?;
                Size {
                    members: edges.len() as f64,
                    is_compact: false,
                    is_sparse: !set.is_constant(),
                }
            }
            Form::Integers(Some(low), Some(high)) => {
                let bounds =
                    Bounds { low: self.arena.bounds(low).low, high: self.arena.bounds(high).high };
                let members = bounds
                    .low
                    .zip(bounds.high)
                    .map_or(f64::INFINITY, |(low, high)| (high as f64 - low as f64 + 1.0).max(0.0));
                Size { members, is_compact: members > MAX_INTERVAL_CHOICE as f64, is_sparse: false }
            }
            Form::Integers(..)
            | Form::Reals
            | Form::Strings
            | Form::Everything
            | Form::Sequences(_) => Size::compact(f64::INFINITY),
            Form::Union(parts) => parts.into_iter().try_fold(Size::default(), |sum, part| {
                Ok::<_, Error>(sum.plus(self.size(part)?))
            })?,
            Form::UnionOver(binding, env) => {
                let mut sum = Size::default();
                for edge in self.elements(binding.domain, env)?.iter() {
                    let part = self.guarded(edge.guard, |this| {
                        env.bind(binding.local, edge.element, |env| {
                            this.size(Source::Expr(binding.body, env))
                        })
                    })?;
                    sum = sum.plus(part.unwrap_or_default());
                }
                sum
            }
            Form::Narrowed(base, other, true) => {
                let (base, other) = (self.size(base)?, self.size(other)?);
                if base.members <= other.members { base } else { other }
            }
            Form::Narrowed(base, ..) => self.size(base)?,
            Form::Filter(binding, env) => self.size(Source::Expr(binding.domain, env))?,
            Form::Subsets(base) => Size::compact(self.size(base)?.members.exp2()),
            Form::Functions(domain, range) => {
                let domain = self.size(domain)?;
                Size::compact(
                    (self.size(range)?.members + domain.is_sparse as u8 as f64)
                        .powf(domain.members),
                )
            }
            Form::Fields(_, sets) => {
                let sizes = sets
                    .into_iter()
                    .map(|set| self.size(set).map(|size| size.members))
                    .collect::<Result<Vec<_>>>()?;
                Size::compact(if sizes.contains(&0.0) { 0.0 } else { sizes.into_iter().product() })
            }
        })
    }

    /// Where the guard holds the element is in the set, and any member can be had that way.
    pub(super) fn witness(&mut self, set: Source) -> Result<Edge> {
        self.check_limits()?;
        let cases = self.with_form(set, &mut Self::witness_of_form)?;
        Ok(self.joined(cases))
    }

    fn joined(&mut self, cases: Cases<Edge>) -> Edge {
        let guards: Vec<_> = cases.iter().map(|(case, witness)| (*case, witness.guard)).collect();
        let element = self
            .arena
            .merge(cases.into_iter().map(|(case, witness)| (case, witness.element)).collect());
        Edge { element, guard: self.arena.circuit.select(&guards) }
    }

    pub(super) fn any_of(&mut self, mut options: Vec<Edge>) -> Edge {
        options.retain(|option| option.guard != FALSE);
        let cases = self.arena.circuit.selectors(options.len()).into_iter().zip(options).collect();
        self.joined(cases)
    }

    fn restricted(
        &mut self,
        witness: Edge,
        test: impl FnOnce(&mut Self, CellId) -> Result<crate::symbolic::circuit::Term>,
    ) -> Result<Edge> {
        let passes =
            self.guarded(witness.guard, |this| test(this, witness.element))?.unwrap_or(FALSE);
        Ok(Edge { guard: self.arena.circuit.and(witness.guard, passes), ..witness })
    }

    fn witness_of_form(&mut self, form: Form) -> Result<Edge> {
        match form {
            Form::Listed(set) => {
                let edges = self.arena.edges(set)?;
                Ok(self.any_of(edges.to_vec()))
            }
            Form::Integers(low, high) => self.any_integer(low, high),
            Form::Reals => Err(Error::unsupported("taking a member of `Real`")),
            Form::Strings => {
                let options = self.strings("", |_| true);
                Ok(self.any_of(options))
            }
            Form::Everything => Err(Error::new(
                ErrorKind::NotEnumerable,
                "cannot encode a quantifier without a domain",
            )),
            Form::Union(parts) => {
                let options: Vec<_> =
                    parts.iter().map(|&part| self.witness(part)).collect::<Result<_>>()?;
                self.check_united(&options, Form::Union(parts))?;
                Ok(self.any_of(options))
            }
            Form::UnionOver(binding, env) => {
                let member = self.witness_in_any(binding, env)?;
                if self.arena.is_mixed(member.element) {
                    let other = self.witness_in_any(binding, env)?;
                    self.check_united(&[member, other], Form::UnionOver(binding, env))?;
                }
                Ok(member)
            }
            Form::Narrowed(base, other, is_kept) => {
                let (sizes, _) =
                    self.apart(|this| Ok::<_, Error>((this.size(base)?, this.size(other)?)));
                let (size, other_size) = sizes?;
                let narrowed = |this: &mut Self, source, tested| {
                    let witness = this.witness(source)?;
                    this.restricted(witness, |this, element| {
                        Ok(this.member(element, tested)?.negated_if(!is_kept))
                    })
                };
                if is_kept && other_size.members < size.members {
                    self.check_built(base);
                    // The evaluator comes to the right side only with a member of the left.
                    let (witness, undefined) = self.apart(|this| narrowed(this, other, base));
                    self.arena.maybe_undefined_if(undefined);
                    return witness;
                }
                narrowed(self, base, other)
            }
            Form::Filter(binding, env) => {
                let witness = self.witness(Source::Expr(binding.domain, env))?;
                self.restricted(witness, |this, element| {
                    env.bind(binding.local, element, |env| {
                        this.truth(binding.body, env, Polarity::Both)
                    })
                })
            }
            Form::Subsets(base) => self.any_subset(base),
            Form::Sequences(base) => {
                let most = self.bound_on("`Seq(S)`")?;
                self.any_sequence(most, |this| this.witness(base))
            }
            Form::Functions(domain, range) => {
                let domain = self.evaluate(domain)?;
                let keys = self.arena.edges(domain)?;
                if keys.iter().all(|key| key.guard != TRUE) {
                    self.check_built(range);
                }
                let keys = self.arena.distinct(&keys).into_iter().map(|key| (key, range)).collect();
                self.any_function(keys)
            }
            Form::Fields(keys, sets) => {
                let keys = self
                    .arena
                    .constants(&keys)
                    .into_iter()
                    .map(|element| Edge { element, guard: TRUE });
                self.any_function(keys.zip(sets).collect())
            }
        }
    }

    /// A witness for `UNION {body : local \in domain}`.
    fn witness_in_any(&mut self, binding: Binding, env: Env) -> Result<Edge> {
        let index = self.witness(Source::Expr(binding.domain, env))?;
        let parts = self.guarded(index.guard, |this| {
            this.each(this.arena.cases(index.element), |this, index| {
                env.bind(binding.local, index, |env| this.witness(Source::Expr(binding.body, env)))
            })
        })?;
        let member = self.joined(parts.unwrap_or_default());
        Ok(Edge { guard: self.arena.circuit.and(index.guard, member.guard), ..member })
    }

    /// Finds where building a set fails, for one that the evaluator builds but that need not give
    /// the witness. A witness of its own, which may be any member, meets each such failure.
    fn check_built(&mut self, set: Source) {
        let (_, undefined) = self.apart(|this| match this.size(set) {
            Ok(size) if size.members.is_finite() => drop(this.witness(set)),
            _ => {}
        });
        // A replay does not build a large set.
        self.arena.maybe_undefined_if(undefined);
    }

    /// The evaluator builds a finite union, and fails if two members clash. These are any members.
    fn check_united(&mut self, members: &[Edge], union: Form) -> Result<()> {
        let ((), clash) = self.apart(|this| this.arena.check_alike(members));
        if clash != FALSE && self.apart(|this| this.size_of_form(union)).0?.members.is_finite() {
            // A replay does not build a large one.
            self.arena.maybe_undefined_if(clash);
        }
        Ok(())
    }

    pub(super) fn any_integer(
        &mut self,
        low: Option<CellId>,
        high: Option<CellId>,
    ) -> Result<Edge> {
        let bounds = Bounds {
            low: low.and_then(|low| self.arena.bounds(low).low),
            high: high.and_then(|high| self.arena.bounds(high).high),
        };
        let most = self.arena.optimisations.up_to(Optimisation::Choices, MAX_INTERVAL_CHOICE);
        if let (Some(low), Some(high), Some(_)) = (low, high, bounds.range(most)) {
            let members = self.arena.interval(low, high)?;
            return Ok(self.any_of(
                members.into_iter().map(|(guard, element)| Edge { element, guard }).collect(),
            ));
        }
        let number = self.arena.circuit.unknown(bounds);
        let element = self.arena.integer(number);
        let is_above = low.map_or(TRUE, |low| self.arena.at_most(low, element));
        let is_below = high.map_or(TRUE, |high| self.arena.at_most(element, high));
        Ok(Edge { element, guard: self.arena.circuit.and(is_above, is_below) })
    }

    fn bound_on(&mut self, what: &str) -> Result<usize> {
        self.used_max_len = true;
        self.max_len.ok_or_else(|| {
            Error::new(
                ErrorKind::NotEnumerable,
                format!("cannot encode any member of {what}: there is no bound on its size"),
            )
            .with_help("bound it with --max-len; the verdict then names that bound")
        })
    }

    pub(super) fn any_subset(&mut self, base: Source) -> Result<Edge> {
        let edges = match self.apart(|this| this.size(base)).0?.members {
            members if members.is_infinite() => {
                let most = self.bound_on("the subsets of an infinite set")?;
                (0..most).map(|_| self.witness(base)).collect::<Result<_>>()?
            }
            members if members > MAX_EXPANDED as f64 => {
                return Err(too_large(format!("a subset of {members:.3e} possible elements")));
            }
            _ => self.evaluate(base).and_then(|base| self.arena.edges(base))?,
        };
        Ok(self.any_part_of(&edges))
    }

    pub(super) fn any_part_of(&mut self, edges: &[Edge]) -> Edge {
        let circuit = &mut self.arena.circuit;
        let chosen = edges.iter().map(|edge| {
            let is_chosen = circuit.input();
            Edge { guard: circuit.and(edge.guard, is_chosen), ..*edge }
        });
        let chosen = chosen.collect();
        Edge { element: self.arena.set_of_edges(chosen), guard: TRUE }
    }

    pub(super) fn any_sequence(
        &mut self,
        most: usize,
        mut item: impl FnMut(&mut Self) -> Result<Edge>,
    ) -> Result<Edge> {
        let lengths = (0..=most)
            .map(|length| Edge { element: self.arena.constant(length.into()), guard: TRUE })
            .collect();
        let length = self.any_of(lengths).element;
        let (mut items, mut conditions) = (Vec::new(), Vec::new());
        for index in 0..most {
            let (is_there, item) = (self.arena.is_longer(length, index), item(self)?);
            conditions.push(self.arena.circuit.implies(is_there, item.guard));
            items.push(item.element);
        }
        Ok(Edge {
            element: self.arena.sequence(length, items),
            guard: self.arena.circuit.all(conditions),
        })
    }

    fn any_function(&mut self, keys: Vec<(Edge, Source)>) -> Result<Edge> {
        let (mut entries, mut conditions) = (Vec::new(), Vec::new());
        for (Edge { element: key, guard }, set) in keys {
            let value = self.guarded(guard, |this| this.witness(set))?.unwrap_or(NOTHING);
            conditions.push(self.arena.circuit.implies(guard, value.guard));
            entries.push(Entry { key, guard, value: value.element });
        }
        Ok(Edge {
            element: self.arena.function_of_entries(entries),
            guard: self.arena.circuit.all(conditions),
        })
    }
}
