//! The state graph of a small model, with its counterexample.

use super::{Search, check};
use crate::control::Control;
use crate::explicit::{self, Picture};
use crate::model::{Judge, Model};
use crate::schedule;
use crate::verdict::{Finding, Halt};
use std::cell::OnceCell;
use std::time::Duration;

/// One state may have millions of successors, and a report is not worth waiting for them.
const SKETCHING_TIME: Duration = Duration::from_secs(2);

/// The graph and the finding; `None` if there are more than `most` states.
pub fn draw(
    model: &Model,
    most: usize,
    search: &Search,
    control: &Control,
) -> Result<Option<(Picture, Finding)>, Halt> {
    let rewritten = search.rewritten(model, control);
    let model = rewritten.as_ref().unwrap_or(model);
    let (context, checked) = (search.quiet().context(model, control), OnceCell::new());
    let mut judge = Judge::new(model, &context);
    judge.inform(&[], None);
    judge.check_assumptions().map_err(Halt::Decided)?;
    let counterexample = || checked.get_or_init(|| check(model, search, control)).verdict.trace();
    let picture = explicit::draw(model, &context, (search.length, most), counterexample)?;
    Ok(picture.zip(checked.into_inner()))
}

/// The graph of a check that is over, if it is small and quick to draw.
pub fn sketch(model: &Model, finding: &Finding, most: usize, control: &Control) -> Option<Picture> {
    let is_large = finding.figures.counts.is_some_and(|counts| counts.distinct > most as u64);
    model.behaviour.filter(|_| !is_large && !control.is_stopped())?;
    schedule::within(control, SKETCHING_TIME, |control| {
        let rewritten = Search::new(1, u64::MAX, &|_| ()).rewritten(model, control);
        let model = rewritten.as_ref().unwrap_or(model);
        let context = crate::eval::Context::new(&model.program, control, &|_| ());
        let picture = explicit::draw(model, &context, (finding.figures.length, most), || {
            finding.verdict.trace()
        });
        picture.ok()?.filter(|picture| !picture.states.is_empty())
    })
}
