//! The language server. It analyses a document again after each edit, on one thread, and runs checks
//! as child processes. It writes only into a temporary folder of its own.

mod actions;
mod complete;
mod hover;
mod layout;
mod marks;
mod models;
mod navigate;
mod outline;
mod rename;
mod runs;
mod server;
mod snapshot;
mod tokens;
mod workspace;

pub use runs::{Brief, findings};

use lsp_server::Message;
use server::Server;
use std::io::{self, BufRead, ErrorKind, Read};
use std::path::PathBuf;
use std::sync::mpsc;

enum Event {
    Message(Message),
    /// The client has gone.
    Closed,
    /// These two are of the run with this number: a line of progress, and its whole answer.
    Progress(u32, String),
    Ended(u32, String),
}

/// A client that sends faster than it is served waits.
const BACKLOG: usize = 64;
/// Of a message's length, which so stays below a gigabyte.
const MAX_DIGITS: usize = 9;

/// Speaks on the standard input and output until it is told to exit. Returns whether it was told to
/// shut down first. `folders` are for modules.
pub fn serve(folders: Vec<PathBuf>) -> io::Result<bool> {
    let (sender, events) = mpsc::sync_channel(BACKLOG);
    let mut server = Server::new(folders, sender.clone())?;
    std::thread::Builder::new().spawn(move || {
        let mut input = io::stdin().lock();
        loop {
            match read(&mut input) {
                Ok(Some(message)) => drop(sender.send(Event::Message(message))),
                Err(error) if error.kind() == ErrorKind::InvalidData => tracing::warn!(%error),
                Ok(None) | Err(_) => break drop(sender.send(Event::Closed)),
            }
        }
    })?;
    loop {
        // Of a burst of edits, only the last is analysed.
        let event = events.try_recv().or_else(|_| {
            server.guarded(Server::publish);
            events.recv()
        });
        match event.unwrap_or(Event::Closed) {
            Event::Message(Message::Notification(note)) if note.method == "exit" => break,
            Event::Closed => break,
            Event::Message(message) => server.receive(message),
            Event::Progress(run, line) => server.runs.progress(run, &line),
            Event::Ended(run, answer) => {
                server.guarded(|server| server.conclude(run, &answer));
            }
        }
    }
    Ok(server.is_shut_down)
}

/// The library allocates whatever length a header claims, so that is looked at first.
fn read(input: &mut impl BufRead) -> io::Result<Option<Message>> {
    let mut header = String::new();
    while input.read_line(&mut header)? > "\r\n".len() {}
    if header.split(|letter: char| !letter.is_ascii_digit()).any(|it| it.len() > MAX_DIGITS) {
        return Err(io::Error::other("a message is too long"));
    }
    Message::read(&mut header.as_bytes().chain(input))
}

/// If the client has gone, its end of the input says so.
fn send(message: impl Into<Message>) {
    let _ = message.into().write(&mut io::stdout().lock());
}

fn notify(method: &str, parameters: serde_json::Value) {
    send(lsp_server::Notification::new(method.into(), parameters));
}
