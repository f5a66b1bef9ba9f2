//! Bounds that the user did not choose. One may be tried, and raised while that is cheap, because a
//! violation within it is real. What merely holds within it is `unknown`.

use crate::symbolic::Options;
use crate::verdict::{Bound, Finding, Reason, Verdict};

/// The first is also that of `--engine symbolic`, with which the user has asked for a bounded check.
pub const LENGTHS: [usize; 7] = [10, 20, 40, 80, 160, 320, LONGEST];
pub const LONGEST: usize = 640;

/// The first is enough for most faults to show, and small enough for collections of collections.
pub const MAX_LENS: [usize; 7] = [4, 6, 8, 12, 16, 24, 32];

/// For a check that needs a length, and was given none.
pub fn raising_length(options: &Options, run: impl Fn(usize, &Options) -> Finding) -> Finding {
    let rests_on_it =
        |verdict: &Verdict| matches!(verdict, Verdict::Holds(extent) if extent.length().is_some());
    raising(&LENGTHS, Bound::Length, rests_on_it, options, run)
}

/// For a check that may need a `max_len`, whether or not it was given one.
pub fn raising_max_len(options: &Options, run: impl Fn(&Options) -> Finding) -> Finding {
    if options.max_len.is_some() {
        return run(options);
    }
    let rests_on_it = |verdict: &Verdict| match verdict {
        Verdict::Holds(extent) => extent.max_len().is_some(),
        verdict => matches!(verdict, Verdict::Unknown(Reason::DoubtfulDeadlock(..))),
    };
    let run = |most, options: &Options| run(&Options { max_len: Some(most), ..*options });
    raising(&MAX_LENS, Bound::MaxLen, rests_on_it, options, run)
}

/// For going on as far as is cheap. With one worker, that does not depend on the clock.
pub fn thrifty<'a>(options: &Options<'a>) -> Options<'a> {
    Options { workers: 1, is_thrifty: true, coverage: None, dump: None, ..*options }
}

fn raising(
    values: &[usize],
    bound: fn(usize) -> Bound,
    rests_on_it: impl Fn(&Verdict) -> bool,
    options: &Options,
    run: impl Fn(usize, &Options) -> Finding,
) -> Finding {
    let (mut reached, mut finding) = (values[0], run(values[0], options));

    for &value in &values[1..] {
        if !rests_on_it(&finding.verdict) {
            break;
        }
        let _phase = tracing::info_span!("raised", value).entered();
        let higher = run(value, &thrifty(options));
        if !higher.verdict.is_conclusive() && !rests_on_it(&higher.verdict) {
            break;
        }
        (reached, finding) = (value, higher);
    }
    finding.map(|verdict| match (rests_on_it(&verdict), verdict) {
        (true, Verdict::Holds(extent)) => {
            Verdict::Unknown(Reason::OwnBound(extent, bound(reached)))
        }
        (_, verdict) => verdict,
    })
}
