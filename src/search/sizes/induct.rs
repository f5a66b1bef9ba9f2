//! Checks the user's invariant for all sizes, or finds a size at which it is not inductive.

use super::{Check, Family, Result};
use crate::model::{Model, Purpose, Sizes};
use crate::project::Project;
use crate::search::check::around;
use crate::search::{bounds, induct};
use crate::symbolic::Options;
use crate::verdict::{Claim, Finding, Verdict};
use itertools::Itertools;

/// Without a proof, the finite engine takes all sorts at each of these sizes, as far as that is cheap.
const SIZES: std::ops::RangeInclusive<usize> = 1..=5;
/// What holds within this is not counted as proved.
const MAX_LEN: usize = 3;

impl Family<'_> {
    /// `model` must be the project's for this purpose, which is an induction.
    pub fn induct(self, project: &Project, model: &Model, purpose: &Purpose) -> Result<Finding> {
        self.conclude(model, |this| this.induct_on(project, model, purpose))
    }

    /// A false obligation would take all the solver's patience, and a small instance shows it sooner.
    /// So the first check is a hasty one.
    fn induct_on(
        &mut self,
        project: &Project,
        model: &Model,
        purpose: &Purpose,
    ) -> Result<Finding> {
        let small =
            SIZES.map(|size| vec![size; self.sizes.sorts.len()]).chain([self.sizes.counts()]);
        let (small, mut last) = (small.unique().collect_vec(), None);
        for is_hasty in [true, false].into_iter().skip(self.is_fixed.into()) {
            self.is_hasty = is_hasty;
            let Check { model: general, shown, mut open } = self.check(project, purpose, 0..0)?;
            if let Some((shown, induction)) = shown.zip(general.induction.as_ref()) {
                let implied = induction.implied.iter().map(|it| it.name.clone()).unique().collect();
                let claim = Claim::Inductive { name: induction.name(), k: 1, implied };
                return Ok(self.proved(claim, &general, &shown, model));
            }
            last = open.pop();
            let failing =
                last.as_ref().and_then(|open| open.sizes.clone()).filter(|_| !self.is_fixed);
            let (instances, control) =
                (if is_hasty { small.clone() } else { Vec::from_iter(failing) }, self.control);
            for counts in instances.iter().take_while(|_| !control.is_stopped()) {
                let sizes = self.sizes.resized(counts);
                let finding = self.induction_at(project, purpose, &sizes, is_hasty)?;
                match &finding.verdict {
                    Verdict::Holds(extent) if extent.is_complete() => self.note_proved(&sizes),
                    verdict if self.is_fault(verdict, &sizes) => {
                        return Ok(Finding { warnings: Vec::new(), ..finding });
                    }
                    _ => {}
                }
            }
        }
        Ok(self.unproved(last.as_ref()))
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
        let options = Options { max_len: options.max_len.or(Some(MAX_LEN)), ..options };
        Ok(around(&model, &search, self.control, |context| {
            induct::obligations(&model, context, 1, &options)
        }))
    }
}
