//! Reads the values of options.

use std::time::Duration;

pub fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse::<f64>().map_err(|error| error.to_string())?;
    Duration::try_from_secs_f64(seconds).map_err(|error| error.to_string())
}

pub fn workers(text: &str) -> Result<usize, String> {
    match text {
        "auto" => Ok(std::thread::available_parallelism().map_or(1, usize::from)),
        _ => text
            .parse::<std::num::NonZeroUsize>()
            .map(usize::from)
            .map_err(|error| error.to_string()),
    }
}

pub fn max_len(text: &str) -> Result<usize, String> {
    text.parse::<u16>().map(usize::from).map_err(|error| error.to_string())
}

pub fn assignment(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=EXPR, as in 'N=3'")?;
    Ok((name.trim().into(), value.into()))
}

/// TLC's seeds may be negative.
pub fn seed(text: &str) -> Result<u64, String> {
    let signed = || text.parse().map(i64::cast_unsigned);
    text.parse().or_else(|_| signed()).map_err(|error| error.to_string())
}
