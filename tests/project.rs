//! The front end as a library: a project is loaded once, from the disk or from an editor.

pub mod common;

use common::{Folder, module};
use symcheck::control::Control;
use symcheck::eval::{Context, Evaluator};
use symcheck::files::Files;
use symcheck::model::Purpose;
use symcheck::project::{Project, Reader, Request};

fn load(folder: &Folder, files: Files) -> Project {
    let mut reader = Reader { files: files.into(), ..Reader::default() };
    let request = Request { spec: Some(folder.path().join("Test.tla")), ..Request::default() };
    Project::load(&mut reader, &request).expect("it loads")
}

fn value(project: &Project, text: &str) -> String {
    let control = Control::default();
    let project = project.with_expression(&mut project.sources.clone(), text).expect("it parses");
    let model = project.model(&Purpose::Search, &control).expect("it resolves");
    let context = Context::new(&model.program, &control, &|_| ());
    Evaluator::new(&context)
        .constant(model.expression.expect("it was added"))
        .expect("it has a value")
        .to_string()
}

#[test]
fn a_buffer_stands_in_for_a_file_that_is_stale_or_absent() {
    let folder = Folder::with_model("Size == 1", "");
    let files = Files::default()
        .with_buffer(&folder.path().join("Test.tla"), module("Test", "INSTANCE Part"))
        .with_buffer(&folder.path().join("Part.tla"), module("Part", "Size == 2"))
        .with_buffer(&folder.path().join("Test.cfg"), "CONSTANT Size = 3");
    assert_eq!(value(&load(&folder, files), "Size"), "3");
}

#[test]
fn a_later_expression_changes_nothing_and_reads_no_file_again() {
    let folder = Folder::with_model(
        "LOCAL First == CHOOSE s \\in {\"a\" \\o \"a\", \"z\" \\o \"z\"} : TRUE",
        "",
    );
    let project = load(&folder, Files::default());
    folder.write("Test.tla", module("Test", "First == 0"));
    assert_eq!(value(&project, "<<\"zz\", First>>"), "<<\"zz\", \"aa\">>");
}
