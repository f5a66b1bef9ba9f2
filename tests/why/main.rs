//! What a check says beyond its verdict: why a formula is false or an action dead, and which goals are reached.

mod causes;
#[path = "../common/mod.rs"]
pub mod common;
mod coverage;
mod goals;

use common::Folder;
use serde_json::Value as Json;

const ENGINES: [&str; 2] = ["--engine=explicit", "--engine=symbolic"];

fn jobs() -> Folder {
    Folder::with_files(&[("Jobs.tla", include_str!("Jobs.tla"))])
}

/// One field of each object in a list.
fn column(list: &Json, field: &str) -> Json {
    list.as_array().expect("a list").iter().map(|row| row[field].clone()).collect()
}

fn printed(folder: &Folder, arguments: &[&str]) -> String {
    let output = common::symcheck(folder.path()).args(arguments).output().expect("it starts");
    String::from_utf8(output.stdout).expect("it prints UTF-8")
}
