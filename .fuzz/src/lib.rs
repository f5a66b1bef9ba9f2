//! Fuzz targets: any bytes must give a result, or errors whose places lie in the text.

use symcheck::diagnostic::Diagnostic;
use symcheck::source::{FileId, Sources};
use symcheck::{pluscal, resolve, syntax};

/// Parses a module, and resolves it with the built-in modules.
pub fn tla(bytes: &[u8]) {
    with_text(bytes, |sources, file| {
        let (folders, strings, files) = Default::default();
        let modules = resolve::Modules::load(sources, file, folders, strings, files);
        resolve::resolve(&modules.map_err(|error| vec![error])?, &[]).map(drop)
    });
}

/// Translates each algorithm in the text, and works out how to write that into it.
pub fn pluscal(bytes: &[u8]) {
    with_text(bytes, |sources, file| {
        let text = &sources.get(file).text;
        for site in syntax::pluscal::Site::all(file, text) {
            let translation = pluscal::translate(text, &site).map_err(|error| vec![error])?;
            translation.edits(text, &site).map_err(|error| vec![error])?;
            let _ = translation.status(text, &site);
        }
        Ok(())
    });
}

pub fn fsp(bytes: &[u8]) {
    with_text(bytes, |sources, file| {
        syntax::fsp::parse_file(file, &sources.get(file).text).map(drop).map_err(|error| vec![error])
    });
}

pub fn config(bytes: &[u8]) {
    with_text(bytes, |sources, file| {
        let text = &sources.get(file).text;
        let sections = syntax::config::embedded::sections(text);
        for text in sections.iter().map(|section| section.in_place(text)).chain([text.clone()]) {
            syntax::config::parse(file, &text).map_err(|error| vec![error])?;
        }
        Ok(())
    });
}

/// Reads the `@type` comments that stand before the end of the text.
pub fn annotation(bytes: &[u8]) {
    with_text(bytes, |sources, file| {
        let text = &sources.get(file).text;
        let comments = syntax::annotation::Comments::of(text);
        let annotation = comments.type_before(text.len());
        let _ = syntax::annotation::parse(annotation.as_ref().unwrap_or(text), &comments.aliases());
        Ok(())
    });
}

fn with_text(bytes: &[u8], read: impl FnOnce(&mut Sources, FileId) -> Result<(), Vec<Diagnostic>>) {
    let mut sources = Sources::default();
    let file = sources.add("Fuzz.tla", String::from_utf8_lossy(bytes));
    // The least stack that symcheck gives a thread.
    let errors = stacker::grow(32 << 20, || read(&mut sources, file)).err().unwrap_or_default();
    for error in errors {
        let span = error.span.expect("an error has a place");
        for span in error.related.iter().map(|related| related.0).chain([span]) {
            // Each panics unless the span lies on character boundaries of its text.
            sources.text(span);
            sources.locate(span);
        }
    }
}
