//! Checks the user's invariant for all sizes, or finds a size at which it is not inductive.

use super::{Check, Family, Result};
use crate::model::{Model, Purpose, Sizes};
use crate::project::Project;
use crate::search::check::around;
use crate::search::{bounds, induct};
use crate::verdict::{Claim, Finding};
use itertools::Itertools;

/// Without a proof, the finite engine takes all sorts at each of these sizes, as far as that is cheap.
const SIZES: std::ops::RangeInclusive<usize> = 1..=5;

impl Family<'_> {
    /// `model` must be the project's for this purpose, which is an induction.
    pub fn induct(self, project: &Project, model: &Model, purpose: &Purpose) -> Result<Finding> {
        self.conclude(model, |this| {
            let Check { model: general, shown, open } = this.check(project, purpose, 0..0)?;
            if let Some((shown, induction)) = shown.zip(general.induction.as_ref()) {
                let implied = induction.implied.iter().map(|it| it.name.clone()).unique().collect();
                return Ok(this.proved(
                    Claim::Inductive { name: induction.name(), k: 1, implied },
                    &general,
                    &shown,
                    model,
                ));
            }
            let failing = open.last().and_then(|open| open.sizes.clone());
            let others =
                SIZES.map(|size| vec![size; this.sizes.sorts.len()]).chain([this.sizes.counts()]);
            for counts in failing
                .clone()
                .into_iter()
                .chain(others)
                .unique()
                .filter(|_| !this.is_fixed)
                .collect_vec()
            {
                let sizes = this.sizes.resized(&counts);
                let finding =
                    this.induction_at(project, purpose, &sizes, Some(&counts) != failing.as_ref())?;
                if this.is_fault(&finding.verdict, &sizes) {
                    return Ok(Finding { warnings: Vec::new(), ..finding });
                } else if finding.verdict.holds() {
                    this.note_proved(&sizes);
                }
            }
            Ok(this.unproved(open.last()))
        })
    }

    fn induction_at(
        &mut self,
        project: &Project,
        purpose: &Purpose,
        sizes: &Sizes,
        is_thrifty: bool,
    ) -> Result<Finding> {
        let _phase = tracing::info_span!("instance", sizes = ?sizes.counts()).entered();
        let (model, search) =
            (self.at(project, sizes.clone())?.model(purpose, self.control)?, self.finite());
        let model = search.rewritten(&model, self.control).unwrap_or(model);
        let options =
            if is_thrifty { bounds::thrifty(&search.symbolic()) } else { search.symbolic() };
        Ok(around(&model, &search, self.control, |context| {
            bounds::raising_max_len(&options, |options| {
                induct::obligations(&model, context, 1, options)
            })
        }))
    }
}
