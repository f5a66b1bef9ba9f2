//! Several processes on loopback give the answer of one, and let in nobody without the key.
#![cfg(unix)]

pub mod common;

use common::{Answer, Folder};
use serde_json::{Value as Json, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicU16, Ordering};
use std::time::Duration;

const LEDGER: &str = include_str!("checkpoints/Ledger.tla");
const CONFIG: &str = "CONSTANTS Clerk = {c1, c2, c3} Depth = 4\nCONSTRAINT Short\n";

/// Its folder has no spec, and is where all ranks but the first run.
struct Cluster {
    folder: Folder,
    addresses: Vec<SocketAddr>,
}

/// Below the ports that the system gives to callers, so that it stays free.
fn free_address() -> SocketAddr {
    static NEXT: AtomicU16 = AtomicU16::new(0);
    let port =
        || 10_000 + (std::process::id() % 40) as u16 * 500 + NEXT.fetch_add(1, Ordering::Relaxed);
    let bound =
        std::iter::repeat_with(port).find_map(|port| TcpListener::bind(("127.0.0.1", port)).ok());
    bound.unwrap().local_addr().unwrap()
}

fn answer(child: Child) -> Answer {
    Answer::from_output(child.wait_with_output().unwrap(), &"a rank")
}

impl Cluster {
    fn new(ranks: usize) -> Cluster {
        let addresses: Vec<_> = std::iter::repeat_with(free_address).take(ranks).collect();
        let hosts: String =
            addresses.iter().map(|address| format!("{address}\t# a rank\r\n\r\n")).collect();
        let files =
            [("hosts", &*format!("\u{feff}{hosts}")), ("key", "correct horse battery staple\n")];
        Cluster { folder: Folder::with_files(&files), addresses }
    }

    fn start(&self, rank: usize, folder: &Path, arguments: &[&str]) -> Child {
        let mut command = common::symcheck(folder);
        command.args(["check", "--json", "--workers=2", &format!("--rank={rank}")]);
        command.arg("--cluster").arg(self.folder.path().join("hosts"));
        command.arg("--key-file").arg(self.folder.path().join("key")).args(arguments);
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// Only rank 0 is given the model.
    fn start_all(&self, folder: &Path, model: &[&str], options: &[&str]) -> Vec<Child> {
        let others =
            (1..self.addresses.len()).map(|rank| self.start(rank, self.folder.path(), options));
        std::iter::once(self.start(0, folder, &[model, options].concat())).chain(others).collect()
    }

    /// Rank 0's answer. All have its outcome.
    fn check(&self, folder: &Path, model: &[&str], options: &[&str]) -> Answer {
        let mut answers: Vec<_> =
            self.start_all(folder, model, options).into_iter().map(answer).collect();
        assert!(answers.iter().all(|other| other.code == answers[0].code), "{answers:#?}");
        answers.remove(0)
    }
}

fn ledger(more: &str) -> Folder {
    Folder::with_files(&[("Ledger.tla", LEDGER), ("Ledger.cfg", &format!("{CONFIG}{more}"))])
}

/// After a violation, the counts depend on how the last level was shared.
fn essence(answer: &Answer) -> Json {
    let mut json = answer.without_costs();
    if answer.code != 0 {
        json.as_object_mut().unwrap().retain(|name, _| name != "stats" && name != "coverage");
    }
    json
}

#[test]
fn two_and_four_ranks_answer_as_one_process_does() {
    let (mut passed, mut broken) = (0, 0);
    let ledgers = ["", "SYMMETRY Alike", "VIEW Ends", "INVARIANT NotAllMarked"].map(ledger);
    ledgers[2].write(
        "Ledger.tla",
        LEDGER.replace("Short ==", "Ends == <<Len(log), marks, odd>>\nShort =="),
    );
    let own =
        ledgers.iter().map(|folder| (folder.path().into(), ["Ledger".into(), "--coverage".into()]));
    let is_small =
        |name: &String| ["Large", "Inductive", "AllSizes"].iter().all(|it| !name.contains(it));
    for (folder, model) in common::examples().into_iter().filter(|it| is_small(&it.1[1])).chain(own)
    {
        let model = [&*model[0], &model[1], "--length=14", "--engine=explicit", "--coverage"];
        let alone = common::json_in(&folder, &model);
        for ranks in [2, 4] {
            let together = Cluster::new(ranks).check(&folder, &model, &[]);
            if together.messages().contains("a cluster cannot check") {
                assert_eq!(together.outcome(), "unsupported");
                break;
            }
            assert_eq!(essence(&together), essence(&alone), "{model:?} on {ranks}");
            *(if alone.code == 0 { &mut passed } else { &mut broken }) += 1;
        }
    }
    assert!(passed >= 20 && broken >= 10, "{passed} {broken}");
}

#[test]
fn every_kind_of_fault_is_found_by_whichever_rank_has_it() {
    let head = "VARIABLE x\nInit == x \\in 1..2000\nNext == x < 9000 /\\ x' = x + 2000\n";
    for (rest, option) in [
        ("", "--coverage"),
        ("Inv == x # 1999", "--inv=Inv"),
        ("Inv == 1 \\div (x - 5999) < 2", "--inv=Inv"),
        ("Safe == [][x' # 7777]_x", "--property=Safe"),
        ("Bad == Next /\\ Assert(x # 3100, \"no\")", "--next=Bad"),
        ("Bad == Init /\\ 1 \\div (x - 1500) < 2", "--init=Bad"),
        ("ASSUME FALSE", "--coverage"),
        ("Typo ==", "--coverage"),
    ] {
        let (folder, model) = (
            Folder::with_model(&format!("{head}{rest}"), ""),
            ["Test", "--engine=explicit", option],
        );
        let together = Cluster::new(3).check(folder.path(), &model, &["--without=memory"]);
        assert!(together.code >= 10, "{together:?}");
        assert_eq!(essence(&together), essence(&folder.json(&model)), "{rest}");
    }
}

#[test]
fn rank_0_sends_all_that_the_spec_reads() {
    let body = "EXTENDS Json, IOUtils, Limits\nVARIABLE x\nInit == x = 0
Next == x' = (x + 1) % (Factor * JsonDeserialize(\"data.json\")[1])\nNamed == x' = Len(IOEnv.NAME)";
    let folder = Folder::with_files(&[
        (
            "Test.tla",
            &format!(
                "---- MODULE Test ----\n{}\n====",
                body.replace("Json,", "Integers, Sequences, Json,")
            ),
        ),
        ("lib/Limits.tla", "---- MODULE Limits ----\nCONSTANT Factor\n===="),
        ("data.json", "[7]"),
    ]);
    let (cluster, model) = (Cluster::new(2), ["Test", "--lib=lib", "--const=Factor=3"]);
    cluster.folder.write("Test.cfg", "not this");
    cluster
        .check(folder.path(), &model, &[])
        .assert(&json!({"outcome": "ok", "distinct": 21}), body);

    // The environment is each rank's own.
    let mut other = common::symcheck(cluster.folder.path());
    other.args(["check", "--cluster=hosts", "--key-file=key", "--rank=1"]).env("NAME", "one");
    let first = cluster.start(0, folder.path(), &[&model[..], &["--next=Named"]].concat());
    let refusal = json!({"outcome": "usage-error", "says": "rank 1 differs from rank 0 in what the spec reads"});
    Answer::of(&mut other).assert(&refusal, body);
    answer(first).assert(&refusal, body);
}

#[test]
fn a_wrong_key_and_stray_connections_do_no_harm() {
    let (cluster, folder) = (Cluster::new(2), ledger("SYMMETRY Alike"));
    let first = cluster.start(0, folder.path(), &["Ledger"]);
    let connect = || loop {
        match TcpStream::connect(cluster.addresses[0]) {
            Ok(stream) => break stream,
            Err(_) => std::thread::sleep(Duration::from_millis(5)),
        }
    };
    let _silent = connect();
    let greeted = [&b"symcheck peer 1\n\x01"[..], &[7; 64]].concat();
    for (bytes, most) in
        [(&b"GET / HTTP/1.1\r\nHost: here\r\n\r\n"[..], 0), (&[255; 4096], 0), (&greeted, 64)]
    {
        let (mut stray, mut reply) = (connect(), Vec::new());
        stray.write_all(bytes).unwrap();
        let _ = stray.read_to_end(&mut reply);
        assert!(reply.len() <= most && reply.iter().skip(32).all(|&byte| byte == 0), "{reply:?}");
    }
    cluster.folder.write("other", "incorrect horse battery staple");
    answer(cluster.start(1, cluster.folder.path(), &["--key-file=other"]))
        .assert(&json!({"outcome": "usage-error", "says": "has another key"}), "");

    assert_eq!(answer(cluster.start(1, cluster.folder.path(), &[])).outcome(), "ok");
    let first = answer(first);
    assert!(first.stderr.contains("is not let in"), "{}", first.stderr);
    assert_eq!(essence(&first), essence(&folder.json(&["Ledger", "--engine=explicit"])));
}

#[test]
fn a_listener_without_the_key_is_told_nothing() {
    let cluster = Cluster::new(2);
    let listener = TcpListener::bind(cluster.addresses[0]).unwrap();
    let caller = cluster.start(1, cluster.folder.path(), &[]);
    let (mut stream, mut heard) = (listener.accept().unwrap().0, Vec::new());
    stream.write_all(&[1; 64]).unwrap();
    stream.read_to_end(&mut heard).unwrap();
    assert_eq!(heard.len(), 16 + 1 + 32 + 32);
    answer(caller).assert(&json!({"outcome": "usage-error", "says": "has another key"}), "");
}

#[test]
fn a_lost_rank_ends_the_others_and_all_go_on_from_the_checkpoint() {
    let (cluster, folder) = (Cluster::new(3), ledger(""));
    let states = cluster.folder.path().join("states");
    let options = ["--state-dir", states.to_str().unwrap(), "--resume", "--checkpoint=0"];
    for (victim, signal) in [(2, "KILL"), (0, "KILL"), (1, "TERM")] {
        let mut ranks = cluster.start_all(folder.path(), &["Ledger"], &options);
        // This says whether there is a checkpoint, once the ranks have joined.
        let mut notes = BufReader::new(ranks[victim].stderr.take().unwrap());
        notes.read_line(&mut String::new()).unwrap();
        while !states.join("rank-0/symcheck.checkpoint").exists() {
            std::thread::sleep(Duration::from_millis(1));
        }
        let mut lost = ranks.remove(victim);
        common::signal(&lost, signal);
        for answer in ranks.into_iter().map(answer) {
            let cause = if signal == "KILL" { "the cluster has lost rank" } else { "interrupted" };
            assert!(
                answer.code == 3 && answer.json["summary"].as_str().unwrap().starts_with(cause),
                "{answer:?}"
            );
        }
        lost.wait().unwrap();
    }
    std::fs::rename(states.join("rank-2"), states.join("aside")).unwrap();
    let refusal = json!({"outcome": "usage-error", "says": "rank 2 does not have the checkpoint"});
    cluster.check(folder.path(), &["Ledger"], &options).assert(&refusal, "");
    std::fs::rename(states.join("aside"), states.join("rank-2")).unwrap();

    let resumed = cluster.check(folder.path(), &["Ledger", "--coverage"], &options[..3]);
    assert!(resumed.stderr.contains("going on from a checkpoint"), "{resumed:?}");
    assert_eq!(
        essence(&resumed),
        folder.json(&["Ledger", "--engine=explicit", "--coverage"]).without_guards()
    );
}

#[test]
fn a_cluster_has_no_defaults_and_refuses_what_it_cannot_do() {
    let folder =
        Folder::with_model("VARIABLE x\nInit == x = 0\nNext == x' = x /\\ TLCSet(1, x)", "");
    let files = [
        ("key", "0123456789abcdef"),
        ("short", "secret"),
        ("one", "127.0.0.1:1"),
        ("bad", "127.0.0.1:1\n127.0.0.1\n"),
        ("twice", "127.0.0.1:1\n127.0.0.1:1"),
    ];
    files.iter().for_each(|(name, text)| folder.write(name, text));
    for (options, outcome, says) in [
        ("--cluster=one --rank=0", "usage-error", "--key-file"),
        ("--cluster=one --rank=0 --key-file=short", "usage-error", "short is too short"),
        ("--cluster=one --rank=1 --key-file=key", "usage-error", "names no rank 1"),
        ("--cluster=bad --rank=0 --key-file=key", "usage-error", "expected an `address:port`"),
        ("--cluster=twice --rank=0 --key-file=key", "usage-error", "another rank has this address"),
        ("--cluster=one --rank=0 --key-file=key --continue", "usage-error", "`--continue`"),
        ("--cluster=one --rank=0 --key-file=key", "unsupported", "uses registers"),
    ] {
        let arguments: Vec<_> = ["Test"].into_iter().chain(options.split(' ')).collect();
        folder.json(&arguments).assert(&json!({"outcome": outcome, "says": says}), options);
    }
}
