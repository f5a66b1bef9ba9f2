//! A search gives the same answer on disk, and however often it is stopped or killed on the way.
#![cfg(target_os = "linux")]

pub mod common;

use common::{Answer, Folder};
use serde_json::json;
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::Duration;

const LEDGER: &str = include_str!("checkpoints/Ledger.tla");
const CHECK: [&str; 4] = ["Ledger", "--engine=explicit", "--coverage", "--workers=2"];
const IN_FOLDER: [&str; 2] = ["--state-dir=states", "--resume"];

/// It takes about a second.
fn ledger(more: &str) -> Folder {
    let config = format!(
        "CONSTANTS Clerk = {{c1, c2, c3}} Depth = 4\nINIT Init NEXT Next CONSTRAINT Short\n{more}"
    );
    Folder::with_files(&[("Ledger.tla", LEDGER), ("Ledger.cfg", &config)])
}

fn check(folder: &Folder, options: &[&[&str]]) -> Answer {
    folder.json(&[&CHECK[..], &options.concat()].concat())
}

fn names(folder: &Path) -> Vec<String> {
    let entries = std::fs::read_dir(folder).into_iter().flatten();
    let mut names: Vec<_> =
        entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn start(folder: &Folder, options: &[&[&str]]) -> Child {
    let mut command = common::symcheck(folder.path());
    command.args(CHECK).args(options.concat()).arg("--json");
    command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// Starts a search that has a checkpoint after each round, and waits for one.
fn with_checkpoint(folder: &Folder, options: &[&str]) -> Child {
    let mut child = start(folder, &[&IN_FOLDER, &["--checkpoint=0"], options]);
    while !folder.path().join("states/symcheck.checkpoint").exists() {
        assert!(child.try_wait().unwrap().is_none(), "it has ended without a checkpoint");
        std::thread::sleep(Duration::from_millis(1));
    }
    child
}

fn stopped(child: Child, signal: &str) -> Answer {
    common::signal(&child, signal);
    Answer::from_output(child.wait_with_output().unwrap(), &signal)
}

#[test]
fn with_nothing_kept_in_memory_every_example_has_the_same_answer() {
    let temporary = Folder::with_files(&[]);
    let mut spilled = 0;
    for (folder, model) in
        common::examples().into_iter().filter(|it| !it.1[1].contains("Inductive"))
    {
        let run = |options: &[&str]| {
            let mut command = common::symcheck(&folder);
            command.env("TMPDIR", temporary.path()).args(&model).args(options);
            Answer::of(command.args(["--engine=explicit", "--coverage", "--length=3"]))
        };
        let on_disk = run(&["--without=memory"]);
        assert_eq!(on_disk.without_costs(), run(&[]).without_costs(), "{model:?}");
        spilled += usize::from(on_disk.stderr.contains("goes on in temporary files"));
    }
    assert!(spilled >= 15, "{spilled}");
    assert_eq!(names(temporary.path()), [""; 0]);
}

#[test]
fn a_search_keeps_within_its_memory_only_if_it_has_a_folder() {
    let body = "VARIABLE s\nInit == s = <<>>
Next == Len(s) < 11 /\\ \\E i \\in 1..4 : s' = Append(s, i)";
    let folder = Folder::with_model(body, "");
    let run = |options: &[&str]| {
        folder.json(
            &[&["Test", "--engine=explicit", "--no-deadlock", "--max-memory=140MB"], options]
                .concat(),
        )
    };
    let answer = run(&["--state-dir=states"]);
    answer.assert(&json!({"outcome": "ok", "distinct": (4u64.pow(12) - 1) / 3}), body);
    assert!(answer.json["stats"]["peak_bytes"].as_u64().unwrap() < 140_000_000, "{}", answer.json);
    assert!(!folder.path().join("states").exists());
    assert!(run(&[]).json["summary"].as_str().unwrap().contains("memory limit"));
}

#[test]
fn a_search_that_is_killed_again_and_again_has_the_same_answer() {
    for seed in common::seeds(4) {
        let mut random = fastrand::Rng::with_seed(seed);
        let folder = ledger(["", "INVARIANT NotAllMarked", "SYMMETRY Alike"][seed as usize % 3]);
        for round in 0..4 {
            let options =
                [["--workers=1", "--max-memory=2GB"], ["--workers=3", "--max-memory=150MB"]];
            let mut child = with_checkpoint(&folder, &options[random.usize(..2)]);
            std::thread::sleep(Duration::from_millis(random.u64(..150)));
            common::signal(&child, if round % 2 == 0 { "KILL" } else { "TERM" });
            child.wait().unwrap();
        }
        // Past some size a write fails, as on a full disk.
        let arguments = [&CHECK[..], &IN_FOLDER, &["--checkpoint=0"]].concat();
        let full = Answer::of(&mut common::after(
            &format!("ulimit -f {}", random.u8(1..9)),
            &folder,
            &arguments,
        ));
        let expected = check(&folder, &[]).without_costs();
        let summary = full.json["summary"].as_str().unwrap();
        assert!(
            summary.contains("cannot write states/") || full.without_costs() == expected,
            "{summary}"
        );
        assert_eq!(check(&folder, &[&IN_FOLDER]).without_costs(), expected, "seed {seed}");
        assert_eq!(names(&folder.path().join("states")), [""; 0]);
    }
}

#[test]
fn a_signal_or_a_limit_writes_a_checkpoint() {
    let folder = Folder::with_files(&[("Ledger.tla", LEDGER)]);
    folder.write("Ledger.cfg", "CONSTANTS Clerk = {c1, c2, c3} Depth = 4");
    let saved = |answer: Answer, why: &str| {
        let summary = answer.json["summary"].as_str().unwrap();
        let (cause, count) =
            summary.split_once("--resume goes on from a checkpoint of ").expect(summary);
        assert!(answer.code == 3 && cause.starts_with(why), "{summary}");
        count.replace([',', ' '], "").replace("states", "").parse::<u64>().unwrap()
    };
    let mut count = saved(check(&folder, &[&IN_FOLDER, &["--timeout=1"]]), "the time limit");
    for signal in ["INT", "TERM"] {
        let mut child = start(&folder, &[&IN_FOLDER]);
        let mut line = String::new();
        std::io::BufRead::read_line(
            &mut std::io::BufReader::new(child.stderr.take().unwrap()),
            &mut line,
        )
        .unwrap();
        assert!(
            line.replace(',', "").contains(&format!("from a checkpoint of {count} states")),
            "{line}"
        );
        let later = saved(stopped(child, signal), "interrupted");
        assert!(later >= count);
        count = later;
    }
}

#[test]
fn what_does_not_fit_the_checkpoint_is_refused_by_name_and_harms_nothing() {
    let folder = ledger("");
    folder.write(
        "Ledger.tla",
        LEDGER
            .replace("TLC\n", "TLC, Json\n")
            .replace("> 1", "> JsonDeserialize(\"data.json\")[1]"),
    );
    folder.write("data.json", "[1]");
    for name in ["notes.txt", "symcheck-0123456789abcdef-1.seen", "inner/symcheck.lock"] {
        folder.write(&format!("states/{name}"), "mine");
    }
    let (states, refused) = (folder.path().join("states"), |options: &[&[&str]], says: &str| {
        check(&folder, options).assert(&json!({"outcome": "usage-error", "says": says}), says)
    });
    let own = names(&states);
    let running = with_checkpoint(&folder, &["--without=memory"]);
    refused(&[&IN_FOLDER], "states is in use by another run");
    std::thread::sleep(Duration::from_millis(100));
    assert_eq!(stopped(running, "TERM").outcome(), "unknown");

    let before = names(&states);
    refused(&[&IN_FOLDER[..1]], "states has a checkpoint");
    for option in ["--length=30", "--no-deadlock", "--symmetry=auto", "--no-rewrite"] {
        refused(
            &[&IN_FOLDER, &[option]],
            &format!("differs in {}", option.split('=').next().unwrap()),
        );
    }
    refused(&[&IN_FOLDER, &["--inv=NotAllMarked"]], "differs in <command line>");
    let changed = |name: &str, change: &dyn Fn(&mut Vec<u8>), says: &str| {
        let old = std::fs::read(folder.path().join(name)).unwrap();
        let mut new = old.clone();
        change(&mut new);
        folder.write(name, new);
        refused(&[&IN_FOLDER], says);
        folder.write(name, old);
    };
    changed("Ledger.tla", &|text| text.extend(b"More."), "differs in Ledger.tla");
    changed("Ledger.cfg", &|text| text.extend(b"SYMMETRY Alike"), "differs in Ledger.cfg");
    changed("data.json", &|text| text[1] = b'2', "differs in what the spec reads");
    changed("states/symcheck.checkpoint", &|text| text[20] = b'7', "is in format 7");
    for kind in ["checkpoint", "seen", "queue", "origins"] {
        let name = before.iter().find(|name| name.ends_with(kind) && !own.contains(name)).unwrap();
        let (path, says) = (format!("states/{name}"), format!("{name} is damaged"));
        changed(&path, &|bytes| *bytes.iter_mut().nth_back(3).unwrap() ^= 1, &says);
        changed(&path, &|bytes| bytes.truncate(bytes.len() / 2), &says);
    }
    assert_eq!(names(&states), before);

    folder.write(
        "Ledger.cfg",
        format!("\u{feff}{}", folder.read("Ledger.cfg").replace('\n', "\r\n")),
    );
    let resumed = check(&folder, &[&IN_FOLDER]);
    assert!(resumed.stderr.contains("going on from a checkpoint"), "{}", resumed.stderr);
    assert_eq!(resumed.without_costs(), check(&folder, &[]).without_costs());
    assert_eq!(names(&states), own);
    check(&folder, &[&["--state-dir=states/inner"]])
        .assert(&json!({"says": "is not symcheck's own"}), "");
    assert_eq!(folder.read("states/inner/symcheck.lock"), "mine");
}

#[test]
fn a_search_that_stays_in_memory_says_so_at_the_start() {
    let body = "VARIABLE x\nInit == x = 0\nNext == x' = 1 - x\nSpec == Init /\\ [][Next]_x /\\ WF_x(Next)\nOften == []<>(x = 1)";
    for (option, says) in
        [("--property=Often", "bytes for each state"), ("--depth-first", "has no checkpoints")]
    {
        let answer = common::check(body, "", &["--state-dir=states", option]);
        assert!(answer.code == 0 && answer.stderr.contains(says), "{answer:?}");
    }
    let refused = json!({"outcome": "usage-error", "says": "for the explicit engine"});
    common::check(body, "", &["--state-dir=states", "--engine=symbolic"]).assert(&refused, body);
}

#[test]
fn the_options_of_tlc_stop_and_recover_a_search() {
    let folder = ledger("");
    let tlc = |options: &[&str]| {
        let output =
            common::symcheck(folder.path()).args(["tlc", "Ledger"]).args(options).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    let counts = |text: &str| {
        text.lines().rfind(|line| line.contains("distinct states found")).map(String::from)
    };
    // Each run has a folder of its own.
    for _ in 0..2 {
        let text = tlc(&["-metadir", "m", "-checkpoint", "5", "--timeout", "0.3"]);
        assert!(text.contains("checkpoint of"), "{text}");
    }
    assert_eq!(names(&folder.path().join("m")).len(), 2);
    let recovered = tlc(&["-recover", "m"]);
    assert!(recovered.contains("going on from a checkpoint"), "{recovered}");
    assert_eq!(counts(&recovered), counts(&tlc(&[])));
    let plain = folder.json(&["Ledger", "-recover", "m"]);
    assert!(plain.code == 0 && plain.stderr.contains("going on from a checkpoint"), "{plain:?}");
}

/// These are never made anew: users have checkpoints like them.
#[test]
fn the_checkpoints_of_format_1_are_resumed() {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/checkpoints");
    for (name, outcome) in [("Plain", "safety-violated"), ("Symmetric", "ok")] {
        let config = std::fs::read_to_string(samples.join(name).with_extension("cfg")).unwrap();
        let (folder, stored) = (ledger(""), samples.join("1").join(name));
        folder.write("Ledger.cfg", config);
        for file in names(&stored) {
            folder.write(&format!("states/{file}"), std::fs::read(stored.join(&file)).unwrap());
        }
        let resumed = check(&folder, &[&IN_FOLDER]);
        assert!(resumed.stderr.contains("going on from a checkpoint"), "{resumed:?}");
        assert_eq!(resumed.outcome(), outcome);
        assert_eq!(resumed.without_costs(), check(&folder, &[]).without_guards());
    }
}
