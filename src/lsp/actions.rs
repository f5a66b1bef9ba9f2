//! What the user can have done: fixes, translating, and the lenses that start a run.

use super::marks::{Edit, Range};
use super::models;
use super::runs::Task;
use super::snapshot::Snapshot;
use super::workspace::Workspace;
use crate::pluscal;
use crate::source::Span;
use crate::syntax::pluscal::Site;
use serde_json::{Value as Json, json};

pub fn code_actions(workspace: &Workspace, snapshot: &Snapshot, asked: Range) -> Vec<Json> {
    let uri = workspace.uri(snapshot.name());
    let action = |title: &str, edits: Vec<Edit>, diagnostics: Vec<Json>| json!({"title": title, "kind": "quickfix", "diagnostics": diagnostics, "edit": {"changes": {&uri: edits}}});
    let is_asked =
        |range: Range| range.start.line <= asked.end.line && asked.start.line <= range.end.line;
    let mut actions = Vec::new();
    for mark in snapshot.marks.iter().filter(|mark| mark.is_in(snapshot.name())) {
        if let Some((title, edit)) =
            mark.fix.as_ref().filter(|_| mark.place.iter().any(|it| is_asked(it.range)))
        {
            actions.push(action(title, vec![edit.clone()], vec![mark.json(workspace)]));
        }
    }
    let (text, own) = (snapshot.text(), snapshot.own);
    for site in Site::all(own, text).iter().filter(|_| !snapshot.is_configuration()) {
        let Ok(translation) = pluscal::translate(text, site) else { continue };
        let status = translation.status(text, site);
        let ends = site
            .markers
            .iter()
            .flat_map(|it| [Some(it.begin.end as usize), it.between.as_ref().map(|it| it.end)]);
        let end = ends.flatten().chain(site.comment_end).fold(site.opener.end as usize, usize::max);
        let start = site.markers.iter().map(|it| it.begin.start).fold(site.opener.start, u32::min);
        if translation.describe(status, site).is_some()
            && is_asked(snapshot.range(Span::new(own, start as usize..end)))
            && let Ok(edits) = translation.edits(text, site)
        {
            let edits = edits
                .into_iter()
                .map(|(range, new)| Edit::of(Span::new(own, range), new, &snapshot.sources));
            let loss =
                if status.is_edited() { ", and lose the edits of its translation" } else { "" };
            actions.push(action(
                &format!("Translate the algorithm{loss}"),
                edits.collect(),
                Vec::new(),
            ));
        }
    }
    actions
}

pub fn lenses(workspace: &Workspace, snapshot: &Snapshot) -> Vec<Json> {
    let (choices, range) = (models::of(workspace, snapshot), snapshot.head().range);
    let uri = |path: &std::path::PathBuf| workspace.uri(&path.to_string_lossy());
    let lenses = choices.iter().flat_map(|choice| {
        let is_plain = choices.len() == 1 && (snapshot.is_configuration() || *choice.spec == *snapshot.name());
        let model = if is_plain { String::new() } else { format!(" {}", choice.name()) };
        Task::ALL.map(|task| {
            let arguments = json!([uri(&choice.spec), choice.config.as_ref().map(uri)]);
            let command = json!({"title": format!("{task:?}{model}"), "command": task.command(), "arguments": arguments});
            json!({"range": range, "command": command})
        })
    });
    lenses.collect()
}
