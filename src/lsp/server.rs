//! The server's state, and what it does with each message.

use super::marks::{Mark, Position, Range};
use super::models::{self, Choice};
use super::runs::{self, Runs, Task};
use super::snapshot::Snapshot;
use super::workspace::{Document, Settings, Workspace, path_of};
use super::{Event, actions, complete, hover, navigate, notify, outline, rename, send, tokens};
use crate::project::is_fsp;
use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use serde::Deserialize;
use serde_json::{Value as Json, json};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::mpsc::SyncSender;

const CANCEL: &str = "symcheck.cancel";
/// The most modules that are looked through for a symbol.
const MAX_MODULES: usize = 500;

pub struct Server {
    workspace: Workspace,
    /// Of open documents, for as long as nothing that they rest on changes.
    snapshots: HashMap<PathBuf, Rc<Snapshot>>,
    pub runs: Runs,
    /// What the last run of each model has found, with the files that it was found in.
    results: IndexMap<Choice, (Vec<Mark>, HashSet<PathBuf>)>,
    /// The files whose diagnostics the client has to be told again.
    outdated: IndexSet<PathBuf>,
    /// The client's, once it has said.
    capabilities: Option<Json>,
    pub is_shut_down: bool,
}

type Failure = (ErrorCode, String);

fn invalid(what: impl ToString) -> Failure {
    (ErrorCode::InvalidParams, what.to_string())
}

fn refused(why: String) -> Failure {
    (ErrorCode::RequestFailed, why)
}

impl Server {
    pub fn new(folders: Vec<PathBuf>, events: SyncSender<Event>) -> std::io::Result<Server> {
        let (snapshots, results, outdated) = Default::default();
        let (workspace, runs) = (Workspace::new(folders)?, Runs::new(events));
        Ok(Server {
            workspace,
            snapshots,
            runs,
            results,
            outdated,
            capabilities: None,
            is_shut_down: false,
        })
    }

    /// A fault of ours costs one answer, and not the session.
    pub fn guarded<T>(&mut self, work: impl FnOnce(&mut Server) -> T) -> Option<T> {
        catch_unwind(AssertUnwindSafe(|| work(self))).ok()
    }

    pub fn receive(&mut self, message: Message) {
        match message {
            Message::Request(request) => {
                let bug = (
                    ErrorCode::InternalError,
                    "symcheck has a bug; please report this spec".into(),
                );
                match self.guarded(|this| this.answer(&request)).unwrap_or(Err(bug)) {
                    Ok(Some(result)) => send(Response::new_ok(request.id, result)),
                    Ok(None) => {}
                    Err((code, why)) => send(Response::new_err(request.id, code as i32, why)),
                }
            }
            Message::Notification(note) if self.capabilities.is_some() => {
                self.guarded(|this| this.take_note(&note));
            }
            Message::Notification(_) | Message::Response(_) => {}
        }
    }

    fn snapshot(&mut self, path: &Path) -> Rc<Snapshot> {
        let fresh = || Rc::new(Snapshot::of(&self.workspace, path));
        match self.workspace.documents.contains_key(path) {
            true => self.snapshots.entry(path.into()).or_insert_with(fresh).clone(),
            false => fresh(),
        }
    }

    fn can(&self, capability: &str) -> bool {
        self.capabilities.as_ref().and_then(|all| all.pointer(capability))
            == Some(&Json::Bool(true))
    }

    /// `None` if the answer comes when a run ends.
    fn answer(
        &mut self,
        Request { id, method, params }: &Request,
    ) -> Result<Option<Json>, Failure> {
        Ok(Some(match (method.as_str(), self.capabilities.is_some()) {
            ("initialize", false) => self.initialize(params),
            (_, false) => {
                return Err((ErrorCode::ServerNotInitialized, "`initialize` comes first".into()));
            }
            _ if self.is_shut_down => {
                return Err((ErrorCode::InvalidRequest, "the server is shut down".into()));
            }
            ("shutdown", _) => {
                self.runs.cancel(|_, _| true);
                self.is_shut_down = true;
                Json::Null
            }
            ("workspace/executeCommand", _) => return self.execute(id, params),
            ("workspace/symbol", _) => {
                self.all_symbols(&params["query"].as_str().unwrap_or_default().to_lowercase())
            }
            _ => {
                let unknown =
                    || (ErrorCode::MethodNotFound, format!("`{method}` is not supported"));
                let feature = method.strip_prefix("textDocument/").ok_or_else(unknown)?;
                let uri = params["textDocument"]["uri"]
                    .as_str()
                    .ok_or_else(|| invalid("there is no document"))?;
                self.of_document(feature, uri, params)?.ok_or_else(unknown)?
            }
        }))
    }

    fn initialize(&mut self, params: &Json) -> Json {
        let folders =
            params["workspaceFolders"].as_array().into_iter().flatten().map(|it| &it["uri"]);
        let roots = folders.chain([&params["rootUri"]]).filter_map(Json::as_str);
        self.workspace.roots = roots.map(path_of).unique().collect();
        self.capabilities = Some(params["capabilities"].clone());
        self.runs.shows_progress = self.can("/window/workDoneProgress");
        self.configure(&params["initializationOptions"]);
        let commands = Task::ALL.map(Task::command).into_iter().chain([CANCEL.into()]);
        json!({
            "serverInfo": {"name": "symcheck", "version": env!("CARGO_PKG_VERSION")},
            "capabilities": {
                "textDocumentSync": {"openClose": true, "change": 2, "save": true},
                "definitionProvider": true,
                "referencesProvider": true,
                "documentHighlightProvider": true,
                "renameProvider": {"prepareProvider": true},
                "documentSymbolProvider": true,
                "workspaceSymbolProvider": true,
                "hoverProvider": true,
                "completionProvider": {"triggerCharacters": [".", "!"]},
                "signatureHelpProvider": {"triggerCharacters": ["(", ","]},
                "semanticTokensProvider": {"legend": tokens::legend(), "full": true},
                "codeActionProvider": {"codeActionKinds": ["quickfix"]},
                "codeLensProvider": {},
                "executeCommandProvider": {"commands": Vec::from_iter(commands)},
            },
        })
    }

    fn configure(&mut self, given: &Json) {
        let own = given.get("symcheck").unwrap_or(given);
        match Settings::deserialize(own) {
            Ok(settings) => self.workspace.settings = settings,
            Err(error) if own.is_object() => {
                show(1, &format!("the settings are not taken: {error}"))
            }
            Err(_) => {}
        }
        self.snapshots.clear();
        self.outdated.extend(self.workspace.documents.keys().cloned());
    }

    /// `None` for a feature that there is not.
    fn of_document(
        &mut self,
        feature: &str,
        uri: &str,
        params: &Json,
    ) -> Result<Option<Json>, Failure> {
        let (snapshot, workspace) = (&*self.snapshot(&path_of(uri)), &self.workspace);
        let offset = || {
            Position::deserialize(&params["position"])
                .map(|it| snapshot.offset(it))
                .map_err(invalid)
        };
        Ok(Some(match feature {
            _ if is_fsp(snapshot.name().as_ref()) && feature != "codeAction" => Json::Null,
            "definition" => {
                json!(navigate::definition(snapshot, offset()?).map(|it| workspace.location(&it)))
            }
            "references" => {
                let Some((_, meaning)) = snapshot.name_at(offset()?) else {
                    return Ok(Some(Json::Null));
                };
                let places = navigate::uses(workspace, snapshot, meaning, false).places.into_iter();
                let wanted = places
                    .filter(|place| !place.1 || params["context"]["includeDeclaration"] == true);
                wanted.map(|place| workspace.location(&place.0)).collect()
            }
            "documentHighlight" => {
                let meaning = snapshot.name_at(offset()?).map(|found| found.1);
                let own = snapshot
                    .occurrences
                    .iter()
                    .filter(|it| it.0.file == snapshot.own && Some(*it.1) == meaning);
                own.map(|(&name, _)| json!({"range": snapshot.range(name)})).collect()
            }
            "prepareRename" => {
                json!(snapshot.range(rename::target(snapshot, offset()?).map_err(refused)?.0))
            }
            "rename" => {
                let new =
                    params["newName"].as_str().ok_or_else(|| invalid("there is no new name"))?;
                rename::rename(workspace, snapshot, offset()?, new).map_err(refused)?
            }
            "documentSymbol"
                if self.can("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport") =>
            {
                outline::symbols(snapshot).iter().map(|symbol| symbol.nested(snapshot)).collect()
            }
            "documentSymbol" => outline::symbols(snapshot)
                .iter()
                .flat_map(|it| it.flat(snapshot, uri, ""))
                .collect(),
            "hover" => json!(hover::hover(workspace, snapshot, offset()?)),
            "completion" => complete::completion(workspace, snapshot, offset()?),
            "signatureHelp" => json!(complete::signature(snapshot, offset()?)),
            "semanticTokens/full" => tokens::semantic(snapshot),
            "codeAction" => {
                let range = Range::deserialize(&params["range"]).map_err(invalid)?;
                actions::code_actions(workspace, snapshot, range).into()
            }
            "codeLens" => actions::lenses(workspace, snapshot).into(),
            _ => return Ok(None),
        }))
    }

    fn all_symbols(&mut self, query: &str) -> Json {
        let workspace = &self.workspace;
        let open = workspace.documents.keys().filter_map(|path| Some(path.parent()?.into()));
        let folders = open.chain(workspace.all_folders()).unique();
        let files = workspace.files();
        let mentions = |path: &PathBuf| {
            let text = files.read(path, u32::MAX.into());
            text.is_ok_and(|text| String::from_utf8_lossy(&text).to_lowercase().contains(query))
        };
        let modules =
            folders.flat_map(|folder| workspace.in_folder(&folder, "tla")).filter(mentions);
        let symbols = modules.take(MAX_MODULES).flat_map(|path| {
            let (snapshot, uri) =
                (Snapshot::of(workspace, &path), workspace.uri(&path.to_string_lossy()));
            outline::symbols(&snapshot)
                .iter()
                .flat_map(|it| it.flat(&snapshot, &uri, query))
                .collect_vec()
        });
        symbols.collect()
    }

    /// The arguments are a document, by default the last that was touched, and perhaps its configuration.
    fn execute(&mut self, id: &RequestId, params: &Json) -> Result<Option<Json>, Failure> {
        if params["command"] == CANCEL {
            self.runs.cancel(|_, _| true);
            return Ok(Some(Json::Null));
        }
        let task = Task::ALL.into_iter().find(|task| params["command"] == task.command());
        let task = task.ok_or_else(|| invalid("there is no such command"))?;
        let [path, config] = [0, 1].map(|at| params["arguments"][at].as_str().map(path_of));
        let path = path.or(self.workspace.documents.last().map(|last| last.0.clone()));
        let spec = path.ok_or_else(|| invalid("there is no document"))?;
        let choice = match config {
            Some(_) => Choice { spec, config },
            None => {
                let snapshot = self.snapshot(&spec);
                let own = models::of(&self.workspace, &snapshot).into_iter().next();
                own.unwrap_or(Choice { spec, config })
            }
        };
        let started = self.runs.start(&self.workspace, task, choice, Some(id.clone()));
        started.map(|()| None).map_err(|error| refused(format!("cannot start symcheck: {error}")))
    }

    fn take_note(&mut self, Notification { method, params }: &Notification) {
        let document = &params["textDocument"];
        let (uri, version) =
            (document["uri"].as_str().unwrap_or_default(), document["version"].as_i64());
        let path = path_of(uri);
        match method.as_str() {
            "textDocument/didOpen" => {
                let text: String = document["text"].as_str().unwrap_or_default().into();
                let is_as_saved = self
                    .workspace
                    .files()
                    .read(&path, u32::MAX.into())
                    .is_ok_and(|it| *it == text.as_bytes());
                self.workspace
                    .documents
                    .insert(path.clone(), Document { uri: uri.into(), text, version });
                self.outdated.insert(path.clone());
                if !is_as_saved {
                    self.changed(&path);
                }
            }
            "textDocument/didChange" => {
                let Some(document) = self.workspace.documents.shift_remove(&path) else { return };
                self.workspace.documents.insert(path.clone(), Document { version, ..document });
                let changes = params["contentChanges"].as_array().into_iter().flatten();
                changes.for_each(|change| self.workspace.change(&path, change));
                self.changed(&path);
            }
            "textDocument/didClose" => {
                self.changed(&path);
                self.publish_for(&path, Vec::new());
                self.workspace.documents.shift_remove(&path);
            }
            "textDocument/didSave" if self.workspace.settings.check_on_save => {
                let snapshot = self.snapshot(&path);
                for choice in models::of(&self.workspace, &snapshot)
                    .into_iter()
                    .filter(|_| !snapshot.has_errors())
                {
                    let started = self.runs.start(&self.workspace, Task::Check, choice, None);
                    started
                        .unwrap_or_else(|error| show(1, &format!("cannot start a check: {error}")));
                }
            }
            "workspace/didChangeWatchedFiles" => {
                let changes = params["changes"].as_array().into_iter().flatten();
                for path in changes.filter_map(|change| change["uri"].as_str()).map(path_of) {
                    if !self.workspace.documents.contains_key(&path) {
                        self.changed(&path);
                    }
                }
            }
            "workspace/didChangeConfiguration" => self.configure(&params["settings"]),
            "$/cancelRequest" => self
                .runs
                .cancel(|_, run| run.request.as_ref().is_some_and(|id| json!(id) == params["id"])),
            "window/workDoneProgress/cancel" => {
                self.runs.cancel(|number, _| params["token"] == runs::token(number))
            }
            _ => {}
        }
    }

    /// Forgets all that rests on a file.
    fn changed(&mut self, path: &Path) {
        let gone =
            self.snapshots.extract_if(|own, snapshot| own == path || snapshot.depends_on(path));
        self.outdated.extend(gone.map(|entry| entry.0).chain([path.into()]));
        for (_, (_, files)) in self.results.extract_if(.., |_, result| result.1.contains(path)) {
            self.outdated.extend(files);
        }
        for run in self.runs.all.values_mut() {
            run.is_current &= !run.files.contains(path);
        }
    }

    pub fn conclude(&mut self, number: u32, answer: &str) {
        let Some((run, findings)) = self.runs.finish(number, answer) else { return };
        let said = format!("{}: {}: {}", run.choice.name(), findings.outcome, findings.summary);
        if run.is_current {
            let snapshot = self.snapshot(&run.choice.spec);
            let is_placed =
                |mark: &Mark| run.files.iter().any(|file| mark.is_in(&file.to_string_lossy()));
            let marks = findings
                .marks
                .into_iter()
                .map(|it| if is_placed(&it) { it } else { snapshot.adopted(it) });
            self.outdated.extend(run.files.iter().cloned());
            self.results.insert(run.choice, (marks.collect(), run.files.clone()));
            self.publish();
        }
        let Some(id) = run.request else {
            return notify("window/logMessage", json!({"type": 3, "message": said}));
        };
        show(if findings.outcome == "ok" { 3 } else { 2 }, &said);
        let report = run.report.filter(|path| path.exists()).map(|path| crate::files::uri(&path));
        send(Response::new_ok(
            id,
            json!({"outcome": findings.outcome, "summary": findings.summary, "report": report}),
        ));
    }

    pub fn publish(&mut self) {
        while let Some(path) = self.outdated.pop() {
            let is_open = self.workspace.documents.contains_key(&path);
            let own = if is_open { self.snapshot(&path).own_marks() } else { Vec::new() };
            let found = self.results.values().flat_map(|result| &result.0);
            let found = found.filter(|mark| mark.is_in(&path.to_string_lossy())).cloned();
            self.publish_for(&path, own.into_iter().chain(found).collect());
        }
    }

    fn publish_for(&self, path: &Path, marks: Vec<Mark>) {
        let marks = marks.iter().unique_by(|mark| (&mark.place, &mark.message));
        let diagnostics = Vec::from_iter(marks.map(|mark| mark.json(&self.workspace)));
        let mut params =
            json!({"uri": self.workspace.uri(&path.to_string_lossy()), "diagnostics": diagnostics});
        if let Some(version) =
            self.workspace.documents.get(path).and_then(|document| document.version)
        {
            params["version"] = version.into();
        }
        notify("textDocument/publishDiagnostics", params);
    }
}

/// The protocol numbers errors, warnings and news from 1.
fn show(severity: u8, message: &str) {
    notify("window/showMessage", json!({"type": severity, "message": message}));
}
