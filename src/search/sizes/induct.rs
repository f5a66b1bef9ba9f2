//! Checks the user's invariant for all sizes, or finds a size at which it is not inductive.

use super::{Family, Result};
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
        self.conclude(model, |this| {
            let small = SIZES.map(|size| vec![size; this.sizes.sorts.len()]).chain([this.sizes.counts()]).unique().collect_vec();
            let mut open = Vec::new();
            // A false obligation would take all the solver's patience, and a small instance shows it sooner.
            for is_hasty in [true, false].into_iter().skip(this.is_fixed.into()) {
                this.is_hasty = is_hasty;
                let check = this.check(project, purpose, 0..0)?;
                if let Some((shown, induction)) = check.shown.as_ref().zip(check.model.induction.as_ref()) {
                    let implied = induction.implied.iter().map(|it| it.name.clone()).unique().collect();
                    return Ok(this.proved(Claim::Inductive { name: induction.name(), k: 1, implied }, &check.model, shown, model));
                }
                open = check.open;
                let failing = open.last().and_then(|open| open.sizes.clone()).filter(|_| !this.is_fixed);
                for counts in if is_hasty { small.clone() } else { Vec::from_iter(failing) } {
if this.control.is_stopped() { break; }
                    let sizes = this.sizes.resized(&counts);
                    let finding = this.induction_at(project, purpose, &sizes, is_hasty)?;
                    if this.is_fault(&finding.verdict, &sizes) {
                        return Ok(Finding { warnings: Vec::new(), ..finding });
                    } else if matches!(&finding.verdict, Verdict::Holds(extent) if extent.is_complete()) {
                        this.note_proved(&sizes);
                    }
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
        let options = Options { max_len: options.max_len.or(Some(MAX_LEN)), ..options };
        Ok(around(&model, &search, self.control, |context| {
            induct::obligations(&model, context, 1, &options)
        }))
    }
}
