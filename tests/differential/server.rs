//! Runs symcheck's entry point many times in one process, since starting a process and loading Z3
//! would take most of a small check's time. That process is this test binary, started again.

use crate::common::{Answer, Folder};
use std::cell::RefCell;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

struct Server {
    child: Child,
    answers: BufReader<ChildStdout>,
}

thread_local! {
    static SERVER: RefCell<Option<Server>> = const { RefCell::new(None) };
}

/// The first of `arguments` is the command.
pub fn run(folder: &Folder, arguments: &[&str]) -> Answer {
    let folder = folder.path().to_str().expect("the folder has a plain name");
    let usual =
        ["Test.tla", "--json", "--workers", "1", "--timeout", "2", "--max-memory", "1500MB"];
    let request = serde_json::json!([&[folder], &arguments[..1], &usual, &arguments[1..]].concat());
    let mut server = SERVER.take().unwrap_or_else(Server::start);
    let mut requests = server.child.stdin.as_ref().expect("it is piped");
    requests.write_all(format!("{request}\n").as_bytes()).expect("it listens");
    let line =
        (&mut server.answers).lines().map_while(Result::ok).find(|line| line.starts_with('{'));
    // Without a line the process has died, which counts as a bug in the spec's check.
    let crash =
        r#"{"outcome": "unknown", "diagnostics": [{"message": "symcheck has a bug: it crashed"}]}"#;
    let json = serde_json::from_str(line.as_deref().unwrap_or(crash)).expect("an answer is JSON");
    let answer = Answer { code: 0, json, stderr: String::new() };
    // A check that was stopped may still be winding down.
    if answer.outcome() != "unknown" {
        SERVER.set(Some(server));
    }
    answer
}

/// The bytes that the process which gave the last answer has.
pub fn resident() -> u64 {
    let pid = SERVER.with_borrow(|server| server.as_ref().expect("it has answered").child.id());
    let mut system = sysinfo::System::new().expect("the system can be asked");
    system
        .refresh_processes(sysinfo::ProcessesToUpdate::Some(&[sysinfo::Pid::from_u32(pid)]), false);
    system.process(sysinfo::Pid::from_u32(pid)).expect("it is running").memory()
}

impl Server {
    fn start() -> Server {
        let mut command = Command::new(std::env::current_exe().expect("the test has a path"));
        command.args(["--exact", "server::serve", "--ignored"]).env_remove("TLA_PATH");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().expect("the test binary starts");
        Server { answers: BufReader::new(child.stdout.take().expect("it is piped")), child }
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// Each request is a line of JSON: a folder, and then the arguments.
#[test]
#[ignore = "the other tests start it, as their server"]
fn serve() {
    // The test runner may have left its line unfinished.
    writeln!(std::io::stdout()).expect("the client listens");
    for line in std::io::stdin().lines().map_while(Result::ok) {
        let request: Vec<String> = serde_json::from_str(&line).expect("a list of strings");
        std::env::set_current_dir(&request[0]).expect("the folder exists");
        symcheck::run(request.into_iter().map(Into::into));
    }
}
