//! Whatever finds an invariant, only a check of its text makes the verdict `ok`.

use super::Prover;
use crate::control::Control;
use crate::eval::Context;
use crate::model::{Invariant, Lemma, Model, Purpose};
use crate::search::{Search, induct};
use crate::verdict::{Claim, Extent, Finding, Proof, Reason, Theorem, Verdict};
use itertools::Itertools;

/// What a confirmed invariant shows of a model.
pub fn theorem(model: &Model, proof: Proof) -> Theorem {
    let implied = model.induction.iter().flat_map(|induction| &induction.implied);
    let names = implied
        .chain(&model.properties)
        .map(|property| &property.name)
        .filter(|name| ***name != proof.name)
        .unique();
    let properties = names.map(|name| (name.clone(), model.left_out.contains(name))).collect();
    Theorem { properties, rules_out_deadlock: model.check_deadlock, borrowed: Vec::new(), proof }
}

impl Prover<'_> {
    pub(super) fn confirmed(
        &self,
        found: Result<Invariant, Box<Finding>>,
        context: &Context,
    ) -> Finding {
        let unconfirmed = |why| {
            let why = format!("an invariant was found, but its text is not confirmed ({why})");
            Verdict::gave_up(why, context.control)
        };
        let confirm =
            |invariant| self.confirm(&invariant, 1, context.control).unwrap_or_else(unconfirmed);
        let finding = found.map_or_else(|finding| *finding, |invariant| confirm(invariant).into());
        if let Verdict::Unknown(Reason::GaveUp(why, _)) = &finding.verdict {
            tracing::info!(why);
        }
        finding
    }

    /// Writes an invariant, reads it in the spec's own scope, and checks it as `induct` would, with
    /// nothing kept from the search for it. `Err` says why it is no proof.
    pub(super) fn confirm(
        &self,
        invariant: &Invariant,
        k: usize,
        control: &Control,
    ) -> Result<Verdict, String> {
        let _phase = tracing::info_span!("confirm", k).entered();
        let proof = self.aids.scribe.proof(invariant, Some(k));
        tracing::debug!(proof.module);
        let text = proof.expression();
        let purpose = Purpose::confirming(&proof);
        let project = self.project.with_expression(&mut self.project.sources.clone(), &text);
        let model = project.and_then(|project| project.model(&purpose, control));
        let model = model
            .map_err(|refusal| refusal.errors.into_iter().map(|error| error.message).join("; "))?;
        let search = Search { workers: 1, ..self.search.quiet() };
        let model = if self.model.limits.is_empty() { model.without_constraints() } else { model };
        let model = search.rewritten(&model, control).unwrap_or(model);
        let verdict =
            induct::obligations(&model, &search.context(&model, control), k, &search.symbolic())
                .verdict;
        let bounds = match verdict {
            Verdict::Holds(extent @ Extent { claim: Claim::Inductive { .. }, .. })
                if extent.max_len().is_none() =>
            {
                extent.bounds
            }
            Verdict::Violated(violation) => return Err(violation.summary),
            Verdict::Unknown(Reason::Unsupported(error) | Reason::Bug(error)) => {
                return Err(error.message);
            }
            Verdict::Unknown(Reason::GaveUp(why, _)) => return Err(why),
            _ => return Err("the check did not finish".into()),
        };
        self.confirmed.get_or_init(|| (model, invariant.clone()));
        let candidates = self.model.hints.iter().flat_map(|hints| &hints.candidates).enumerate();
        let given = candidates.filter(|pair| invariant.lemmas.contains(&Lemma::Given(pair.0)));
        let borrowed = given.filter_map(|pair| pair.1.borrowed.clone()).unique().collect();
        let theorem = Theorem { borrowed, ..theorem(self.model, proof) };
        Ok(Verdict::Holds(Extent::new(Claim::Proved(theorem.into()), bounds)))
    }
}
