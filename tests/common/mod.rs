//! Runs the built `symcheck` on files in a temporary folder.
//!
//! Every test binary compiles its own copy of this, and declares it as `pub mod common` because it
//! uses only a part.

use serde_json::Value as Json;
use std::path::Path;
use std::process::Command;
use tempfile::TempDir;

/// The exit code and the one JSON object of a run with `--json`.
#[derive(Debug)]
pub struct Answer {
    pub code: i32,
    pub json: Json,
    pub stderr: String,
}

/// Writes `Test.tla` around `body` and `Test.cfg` (unless `config` is empty), and checks them.
pub fn check(body: &str, config: &str, options: &[&str]) -> Answer {
    Folder::with_model(body, config).json(&[&["check", "Test.tla"], options].concat())
}

/// A module whose `body` starts on line 3, and sees Integers, Sequences, FiniteSets and TLC.
pub fn module(name: &str, body: &str) -> String {
    format!("---- MODULE {name} ----\nEXTENDS Integers, Sequences, FiniteSets, TLC\n{body}\n====\n")
}

/// The command, with nothing of the caller's environment that would change its answer.
pub fn symcheck(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_symcheck"));
    command
        .current_dir(folder)
        .env_remove("TLA_PATH")
        .env_remove("SYMCHECK_ALLOW")
        .env_remove("CLICOLOR_FORCE");
    command
}

/// Runs symcheck in a shell, after some commands of that shell.
#[cfg(target_os = "linux")]
pub fn after(commands: &str, folder: &Folder, arguments: &[&str]) -> Command {
    let mut shell = Command::new("sh");
    shell.current_dir(folder.path()).args(["-c", &format!("{commands}; exec \"$0\" \"$@\"")]);
    shell.arg(symcheck(folder.path()).get_program()).args(arguments);
    shell
}

/// `name` is as `kill` takes it. A child that has ended, and is not waited for, takes any.
#[cfg(unix)]
pub fn signal(child: &std::process::Child, name: &str) {
    let sent = Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status();
    assert!(sent.expect("there is a shell").success());
}

/// Runs in any folder, such as `specs/`.
pub fn json_in(folder: &Path, arguments: &[&str]) -> Answer {
    Answer::of(symcheck(folder).args(arguments))
}

/// The seeds of a generated test. `SYMCHECK_SEEDS=1000..5000` makes a longer run.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    let Ok(range) = std::env::var("SYMCHECK_SEEDS") else { return 0..usual };
    let (first, end) = range.split_once("..").expect("a range");
    first.parse().expect("a number")..end.parse().expect("a number")
}

pub struct Folder(TempDir);

impl Folder {
    pub fn with_files(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(TempDir::new().expect("a temporary folder"));
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    /// The files of [`check`].
    pub fn with_model(body: &str, config: &str) -> Folder {
        let folder = Folder::with_files(&[("Test.tla", &module("Test", body))]);
        if !config.is_empty() {
            folder.write("Test.cfg", config);
        }
        folder
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().expect("it is in the folder")).expect("a folder");
        std::fs::write(path, content).expect("a writable file");
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path().join(name))
            .unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn json(&self, arguments: &[&str]) -> Answer {
        json_in(self.path(), arguments)
    }
}

impl Answer {
    /// Runs a command with `--json` added.
    pub fn of(command: &mut Command) -> Answer {
        let output = command.arg("--json").output().expect("symcheck starts");
        Answer::from_output(output, command)
    }

    pub fn from_output(output: std::process::Output, command: &dyn std::fmt::Debug) -> Answer {
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        let json = serde_json::from_slice(&output.stdout).unwrap_or_else(|error| {
            panic!("{command:?} printed no single JSON object: {error}\n{stderr}")
        });
        assert!(!stderr.contains("panicked"), "{command:?}: {stderr}");
        Answer { code: output.status.code().expect("no signal ends it"), json, stderr }
    }

    pub fn outcome(&self) -> &str {
        self.json["outcome"].as_str().expect("every answer has an outcome")
    }

    /// All but the time and the memory, and the tables of `--coverage` that depend on the run.
    pub fn without_costs(&self) -> Json {
        let mut json = self.json.clone();
        let stats = json["stats"].as_object_mut().expect("it has figures");
        stats.retain(|name, _| name != "seconds" && name != "peak_bytes");
        json.as_object_mut()
            .expect("an object")
            .retain(|name, _| name != "variables" && name != "levels");
        json
    }

    /// The same, as after a checkpoint of a search without `--coverage`.
    pub fn without_guards(&self) -> Json {
        let mut json = self.without_costs();
        for action in json["coverage"].as_array_mut().expect("a list") {
            action.as_object_mut().expect("an object").shift_remove("guards");
        }
        json
    }

    /// Empty without a trace.
    pub fn states(&self) -> &[Json] {
        self.json["trace"]["states"].as_array().map_or(&[], Vec::as_slice)
    }

    /// The message and the help of each diagnostic, one diagnostic to a line.
    pub fn messages(&self) -> String {
        let diagnostics = self.json["diagnostics"].as_array().expect("every answer has a list");
        let line = |diagnostic: &Json| {
            let parts = ["message", "help"].iter().filter_map(|key| diagnostic[key].as_str());
            parts.collect::<Vec<_>>().join("; ")
        };
        diagnostics.iter().map(line).collect::<Vec<_>>().join("\n")
    }

    /// Asserts each field of an object. Beside the answer's own fields, it may have those of
    /// `stats`, `trace_states` for the trace's length, `line` for that of the first diagnostic, and
    /// `says` for a part of [`Answer::messages`]. The `context` is shown on failure.
    #[track_caller]
    pub fn assert(&self, expected: &Json, context: &str) {
        for (key, wanted) in expected.as_object().expect("expectations are an object") {
            let found = match key.as_str() {
                "trace_states" => self.states().len().into(),
                "distinct" | "generated" | "depth" => self.json["stats"][key].clone(),
                "line" => self.json["diagnostics"][0]["line"].clone(),
                "says" if wanted.as_str().is_some_and(|part| self.messages().contains(part)) => {
                    continue;
                }
                "says" => self.messages().into(),
                _ => self.json[key].clone(),
            };
            assert_eq!(found, *wanted, "`{key}` of\n{context}\nin {}", self.json);
        }
    }
}

/// The folder and the arguments of each model in `specs/`. A configuration is for the module whose name it extends.
pub fn examples() -> Vec<(std::path::PathBuf, [String; 2])> {
    let list = |folder: &Path| {
        let mut paths: Vec<_> = std::fs::read_dir(folder)
            .into_iter()
            .flatten()
            .map(|it| it.expect("an entry").path())
            .collect();
        paths.sort();
        paths
    };
    let mut examples = Vec::new();
    for folder in list(&Path::new(env!("CARGO_MANIFEST_DIR")).join("specs")) {
        let stems = |extension: &str| {
            let files = list(&folder)
                .into_iter()
                .filter(|it| it.extension().is_some_and(|it| it == extension));
            files
                .map(|file| file.file_stem().expect("a name").display().to_string())
                .collect::<Vec<_>>()
        };
        for config in stems("cfg") {
            let module = stems("tla")
                .into_iter()
                .filter(|it| config.starts_with(it))
                .max_by_key(String::len);
            examples.extend(
                module.map(|module| (folder.clone(), [module, format!("--config={config}.cfg")])),
            );
        }
    }
    examples
}
