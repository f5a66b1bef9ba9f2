//! Pearson's test of goodness of fit.

use crate::value::{Fault, Value};
use itertools::Itertools;
use statrs::function::gamma::gamma_ur;

/// Whether the `actual` counts may come from the `expected` proportions, at the significance `alpha`.
pub fn fits(expected: &Value, actual: &Value, alpha: &Value) -> Result<bool, Fault> {
    let level = alpha.as_str()?.text().parse::<f64>().ok().filter(|&it| it > 0.0 && it <= 0.5);
    let level =
        level.ok_or_else(|| alpha.expected("a number above 0 and up to 0.5, as a string"))?;
    let counts = |function: &Value, least: i64| -> Result<Vec<f64>, Fault> {
        let count = |value: &Value| match value.to_clamped()? {
            count if count >= least => Ok(count as f64),
            _ => Err(value.expected(&format!("a count of at least {least}"))),
        };
        function.range()?.iter().map(count).try_collect()
    };
    let (shares, seen) = (counts(expected, 1)?, counts(actual, 0)?);
    if shares.len() != seen.len() || seen.len() < 2 || seen.iter().all(|&count| count == 0.0) {
        return Err(actual.expected("two or more counts, as many as are expected, and not all 0"));
    }
    let scale = seen.iter().sum::<f64>() / shares.iter().sum::<f64>();
    let terms = shares
        .iter()
        .zip(&seen)
        .map(|(share, seen)| (seen - scale * share).powi(2) / (scale * share));
    let (statistic, freedom) = (terms.sum::<f64>(), (seen.len() - 1) as f64);
    Ok(statistic == 0.0 || gamma_ur(freedom / 2.0, statistic / 2.0) >= level)
}
