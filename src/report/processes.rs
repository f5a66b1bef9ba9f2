//! The processes of an FSP file, as `parse` lists them.

use super::Document;
use crate::fsp::{MAX_COUNTED, Summary};
use indicatif::HumanCount;
use serde_json::json;

pub fn listing(all: &[Summary]) -> Document {
    let text = |Summary { name, kind, alphabet, size }: &Summary| {
        let size = match *size {
            Some((states, steps)) => {
                format!("states: {}, transitions: {}", HumanCount(states), HumanCount(steps))
            }
            None => format!("states: more than {}", HumanCount(MAX_COUNTED)),
        };
        format!("{name} ({kind}), {size}\n  {{{}}}\n", alphabet.join(", "))
    };
    let data = |Summary { name, kind, alphabet, size }: &Summary| {
        let (states, transitions) = size.unzip();
        json!({"name": **name, "kind": kind, "alphabet": alphabet, "states": states, "transitions": transitions})
    };
    Document {
        field: "processes",
        text: all.iter().map(text).collect(),
        data: Some(all.iter().map(data).collect()),
    }
}
