//! Fuzz targets: any bytes must give a result, or errors whose places lie in the text.
//!
//! The front end is compiled in from its sources, which keeps it out of symcheck's public API and
//! keeps Z3 out of the fuzzers.
#![allow(dead_code, unused_imports)]

#[path = "../../src/diagnostic.rs"]
mod diagnostic;
#[path = "../../src/ir/mod.rs"]
mod ir;
#[path = "../../src/pluscal/mod.rs"]
mod pluscal;
#[path = "../../src/resolve/mod.rs"]
mod resolve;
#[path = "../../src/source.rs"]
mod source;
#[path = "../../src/syntax/mod.rs"]
mod syntax;
#[path = "../../src/value/mod.rs"]
mod value;

use diagnostic::Diagnostic;
use source::{FileId, Sources};

/// Parses a module, and resolves it with the built-in modules.
pub fn tla(bytes: &[u8]) {
    with_text(bytes, |sources, file| {
        let modules = resolve::Modules::load(sources, file, Vec::new(), Default::default());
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
        syntax::config::parse(file, &sources.get(file).text).map(drop).map_err(|error| vec![error])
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
