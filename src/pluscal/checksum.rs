//! The checksums of an algorithm and of its translation, which tell later which of them has changed.
//!
//! The standard tools keep them after `BEGIN TRANSLATION`. A marker that has none is left as it is,
//! and they go into a comment in the next line.

use super::{Edit, Translation};
use crate::syntax::pluscal::Markers;
use std::ops::Range;

/// Where the digits stand in a module. `chksum(tla) \in STRING` has none.
pub struct Checksums {
    pub algorithm: Option<Range<usize>>,
    pub translation: Option<Range<usize>>,
    /// The text that the second is of.
    pub covered: Range<usize>,
}

impl Checksums {
    pub fn find(text: &str, markers: &Markers, between: Range<usize>) -> Checksums {
        Checksums::in_line(text, markers.begin.range(), between.clone()).unwrap_or_else(|| {
            let end = between.start + text[between.clone()].find('\n').unwrap_or_default();
            let none = Checksums { algorithm: None, translation: None, covered: between.clone() };
            Checksums::in_line(text, between.start..end, end..between.end).unwrap_or(none)
        })
    }

    fn in_line(text: &str, line: Range<usize>, covered: Range<usize>) -> Option<Checksums> {
        let lower = text[line.clone()].to_ascii_lowercase();
        let (before, after) = lower.split_at(lower.find("ksum(tla")?);
        let digits = |part: &str, end: usize| {
            let rest = part.split_once("ksum(")?.1.split_once(')')?.1.trim_start();
            let rest = rest.strip_prefix('=')?.trim_start().strip_prefix('"')?;
            Some(end - rest.len()..end - rest.len() + rest.find('"')?)
        };
        let algorithm = digits(before, line.start + before.len());
        Some(Checksums { algorithm, translation: digits(after, line.end), covered })
    }
}

/// The CRC-32 of the lines, without their ends.
pub fn of_text(text: &str) -> String {
    format!("{:x}", crc32fast::hash(text.replace(['\r', '\n'], "").as_bytes()))
}

impl Translation {
    /// What puts it with its checksums into a `place`, in order.
    pub(super) fn stamped(
        &self,
        text: &str,
        markers: Option<&Markers>,
        place: Range<usize>,
    ) -> Vec<Edit> {
        let (sums, lines) = ([self.checksum(), of_text(&self.text)], &self.text);
        let stamp = format!(r#"(chksum(pcal) = "{}" /\ chksum(tla) = "{}")"#, sums[0], sums[1]);
        let Some(markers) = markers else {
            let lead = if text[..place.start].ends_with('\n') { "" } else { "\n" };
            let whole =
                format!("{lead}\\* BEGIN TRANSLATION {stamp}\n{lines}\\* END TRANSLATION\n");
            return vec![(place, whole)];
        };
        let Some(old) = Checksums::in_line(text, markers.begin.range(), place.clone()) else {
            return vec![(place, format!("\\* {stamp}\n{lines}"))];
        };
        let renewed = [old.algorithm, old.translation].into_iter().zip(sums);
        let renewed = renewed.filter_map(|(digits, sum)| Some((digits?, sum)));
        renewed.chain([(place, lines.clone())]).collect()
    }
}
