//! Configurations inside a module's file: from a line `---- CONFIG Name ----` to one of `====`.

use std::ops::Range;

pub struct Section<'t> {
    pub name: &'t str,
    pub header: Range<usize>,
    body: Range<usize>,
}

/// The name in a line `---- KEYWORD Name ----`.
fn heading<'t>(line: &'t str, keyword: &str) -> Option<&'t str> {
    let line = line.trim_start_matches('\u{feff}').trim().strip_prefix("----")?;
    let name = line.trim_start_matches('-').trim_start().strip_prefix(keyword)?;
    name.starts_with(char::is_whitespace).then(|| name.split("----").next().unwrap_or(name).trim())
}

/// Those that stand outside every module.
pub fn sections(text: &str) -> Vec<Section<'_>> {
    let (mut found, mut depth, mut end) = (Vec::<Section>::new(), 0usize, 0);
    for line in text.split_inclusive('\n') {
        let start = end;
        end += line.len();
        let open = found.last_mut().filter(|last| last.body.end == text.len());
        match (open, line.trim_start().starts_with("====")) {
            (Some(section), true) => section.body.end = start,
            (Some(_), false) => {}
            (None, true) => depth = depth.saturating_sub(1),
            (None, false) if heading(line, "MODULE").is_some() => depth += 1,
            (None, false) => {
                let name = heading(line, "CONFIG").filter(|_| depth == 0);
                let header = start..start + line.trim_end().len();
                found.extend(name.map(|name| Section { name, header, body: end..text.len() }));
            }
        }
    }
    found
}

impl Section<'_> {
    /// Its text, with blanks before it so that each place is that in the file.
    pub fn in_place(&self, text: &str) -> String {
        " ".repeat(self.body.start) + &text[self.body.clone()]
    }
}
