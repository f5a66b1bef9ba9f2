//! `--all-sizes`: what it proves, what it claims, and what it refuses.

pub mod common;

use common::{Answer, Folder};
use itertools::Itertools;
use serde_json::{Value as Json, json};
use std::path::{Path, PathBuf};

const THREE: &str = "CONSTANT Nodes = {n1, n2, n3}";

fn model(body: &str, constants: &str) -> Folder {
    Folder::with_model(body, &format!("{constants} INVARIANT Inv CHECK_DEADLOCK FALSE"))
}

fn run(folder: &Folder, arguments: &str) -> Answer {
    folder.json(
        &arguments.split_whitespace().chain(["--all-sizes", "--timeout", "300"]).collect_vec(),
    )
}

fn summary(answer: &Answer) -> &str {
    answer.json["summary"].as_str().unwrap_or_default()
}

fn failing_size(answer: &Answer) -> Option<usize> {
    answer.json["sizes"]["failing"]["Nodes"]["#set"].as_array().map(Vec::len)
}

fn specs() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("specs")
}

/// A candidate wins once its backers pass a test.
fn election(declarations: &str, wins: &str) -> String {
    format!(
        r"{declarations}
VARIABLES backers, winners
Init == backers = [n \in Nodes |-> {{}}] /\ winners = {{}}
Back(n, c) == (\A d \in Nodes : n \notin backers[d]) /\ backers' = [backers EXCEPT ![c] = @ \cup {{n}}] /\ UNCHANGED winners
Win(c) == ({wins}) /\ winners' = winners \cup {{c}} /\ UNCHANGED backers
Next == \E c \in Nodes : Win(c) \/ \E n \in Nodes : Back(n, c)
Inv == Cardinality(winners) <= 1"
    )
}

#[test]
fn thresholds_are_proved_or_fail_at_some_size() {
    for (wins, failing) in [
        ("2 * Cardinality(backers[c]) > Cardinality(Nodes)", None),
        (r"Cardinality(backers[c]) >= Cardinality(Nodes) \div 2 + 1", None),
        ("3 * Cardinality(backers[c]) > 2 * Cardinality(Nodes)", None),
        (r"Cardinality(backers[c]) > Cardinality(Nodes \ backers[c])", None),
        ("backers[c] = Nodes", None),
        ("2 * Cardinality(backers[c]) >= Cardinality(Nodes)", Some(2)),
        ("Cardinality(backers[c]) > 1", Some(4)),
        ("Cardinality(backers[c]) >= Cardinality(Nodes) - 1", Some(2)),
    ] {
        let answer = run(&model(&election("CONSTANT Nodes", wins), THREE), "prove Test");
        let expected = match failing {
            None => json!({"outcome": "ok", "all_sizes": true, "complete": true}),
            Some(_) => json!({"outcome": "safety-violated", "all_sizes": null, "violated": "Inv"}),
        };
        answer.assert(&expected, wins);
        assert_eq!(failing_size(&answer), failing, "{wins}");
    }
}

#[test]
fn quorums_range_over_all_that_the_assumptions_allow() {
    let constants = format!("{THREE} Quorums = {{{{n1, n2}}, {{n1, n3}}, {{n2, n3}}}}");
    let with = |assumption: &str| {
        let body = election(
            &format!("CONSTANTS Nodes, Quorums\n{assumption}"),
            r"\E q \in Quorums : q \subseteq backers[c]",
        );
        run(&model(&body, &constants), "prove Test")
    };
    let meet = r"ASSUME \A P, Q \in Quorums : P \cap Q # {}";
    let proved = with(meet);
    assert_eq!(
        summary(&proved),
        r"Inv holds in every behaviour; this is proved for every finite, non-empty size of Nodes and every Quorums \subseteq SUBSET Nodes, as far as the assumptions allow; any other constant has its configured value, and deadlock is not covered"
    );
    for weaker in ["", r"ASSUME \A Q \in Quorums : Q # {}"] {
        let answer = with(weaker);
        answer.assert(&json!({"outcome": "safety-violated", "says": meet}), weaker);
        assert!(summary(&answer).contains("Quorums = {"), "{}", answer.json);
    }
    with("ASSUME Quorums = {}").assert(&json!({"outcome": "assumption-violated"}), "as configured");
}

#[test]
fn a_constant_member_may_be_any() {
    let body = |assumption| {
        format!(
            r"CONSTANTS Nodes, First, Second, Unused
{assumption}
VARIABLE up
Init == up = {{First}}
Next == \E n \in Nodes \ {{Second}} : up' = up \cup {{n}}
Inv == up \subseteq Nodes /\ Second \notin up"
        )
    };
    let constants = format!("{THREE} First = n1 Second = n2 Unused = n3");
    let answer = run(&model(&body(""), &constants), "induct Test");
    answer.assert(&json!({"outcome": "safety-violated", "says": "ASSUME First # Second"}), "");
    let answer = run(&model(&body("ASSUME First # Second"), &constants), "induct Test");
    assert!(
        summary(&answer).contains(r"every First \in Nodes and every Second \in Nodes, as"),
        "{}",
        answer.json
    );
}

#[test]
fn terms_and_messages_need_no_bound() {
    let body = r#"CONSTANT Nodes
VARIABLES clock, msgs
Init == clock = [n \in Nodes |-> 0] /\ msgs = {}
Stamp(n) == clock' = [clock EXCEPT ![n] = @ + 1] /\ msgs' = msgs \cup {[type |-> "stamp", from |-> n, at |-> clock[n] + 1]}
Echo(m) == m.type = "stamp" /\ msgs' = msgs \cup {[type |-> "echo", to |-> m.from, at |-> m.at]} /\ clock' = clock
Next == (\E n \in Nodes : Stamp(n)) \/ \E m \in msgs : Echo(m)
Inv == \A m \in msgs : m.type = "echo" => m.at <= clock[m.to]"#;
    let folder = model(body, r#"CONSTANT Nodes = {"a", "b"}"#);
    let answer = run(&folder, "prove Test --save-invariant Proof.tla");
    answer.assert(&json!({"outcome": "ok", "all_sizes": true, "rests_on": []}), body);
    assert!(folder.read("Proof.tla").contains("It is inductive for every size of Nodes."));
    let again = run(&folder, "induct Proof --config Test.cfg --inv InductiveInv --implies Inv");
    again.assert(&json!({"outcome": "ok", "all_sizes": true}), &folder.read("Proof.tla"));
}

#[test]
fn what_goes_wrong_only_at_another_size_is_found() {
    let spec = |next: &str, inv: &str| {
        format!(
            "CONSTANT Nodes\nVARIABLE in\nInit == in = {{}}\nNext == {next}\nInv == in \\subseteq Nodes /\\ {inv}\nSafe == \\A n \\in Nodes : [][(n \\in in) => n \\in in']_in"
        )
    };
    let join = r"\E n \in Nodes : in' = in \cup {n}";
    let undefined = format!("{join} /\\ <<1, 2, 3, 4>>[Cardinality(in) + 1] > 0");
    let leaves = format!(r"({join}) \/ (Cardinality(in) > 3 /\ in' = {{}})");
    for (body, options, outcome, size) in [
        (spec(join, "Cardinality(in) < 6"), "prove", "safety-violated", 6),
        (spec(join, "Cardinality(in) < 6"), "induct", "not-inductive", 6),
        (spec(&undefined, "TRUE"), "prove", "eval-error", 4),
        (spec(&undefined, "TRUE"), "induct", "eval-error", 4),
        (
            spec(&format!("{join} /\\ Assert(Cardinality(Nodes) > 1, \"alone\")"), "TRUE"),
            "prove",
            "assertion-failed",
            1,
        ),
        (spec(&leaves, "TRUE"), "prove --property Safe", "safety-violated", 4),
    ] {
        let answer = run(&model(&body, THREE), &format!("{options} Test --report page.html"));
        answer.assert(&json!({"outcome": outcome, "all_sizes": null}), &body);
        assert_eq!(failing_size(&answer), Some(size), "{body}");
    }
}

#[test]
fn the_verdict_says_whether_deadlock_is_covered() {
    let with = |others: &str| {
        let body = format!(
            "CONSTANT Nodes\nVARIABLE at\nInit == at \\in Nodes\nNext == at' \\in {others}\nInv == at \\in Nodes"
        );
        run(&Folder::with_model(&body, &format!("{THREE} INVARIANT Inv")), "prove Test")
    };
    let free = with("Nodes");
    assert!(
        summary(&free).contains("none ends in deadlock") && !summary(&free).contains("not covered"),
        "{}",
        free.json
    );
    let alone = with(r"Nodes \ {at}");
    assert_eq!((alone.outcome(), failing_size(&alone)), ("deadlock", Some(1)));
}

#[test]
fn without_a_proof_the_open_obligation_and_the_proved_sizes_are_named() {
    // It is true, by a fact about sums of cardinalities that the solver is not told.
    let body = r"CONSTANT Nodes
VARIABLES in, out, x
Init == in = {} /\ out = {} /\ x = 0
Next == \E n \in Nodes : in' = in \cup {n} /\ UNCHANGED <<out, x>>
Inv == in \subseteq Nodes /\ out \subseteq Nodes /\ x = 0
       /\ Cardinality(in \cup out) + Cardinality(in \cap out) = Cardinality(in) + Cardinality(out)";
    let answer = run(&model(body, THREE), "induct Test");
    answer.assert(&json!({"outcome": "unknown", "all_sizes": null, "cleared": null}), body);
    let sizes = &answer.json["sizes"];
    assert_eq!(sizes["open"], "Next keeps this conjunct of Inv");
    assert!(
        sizes["formula"].as_str().is_some_and(|it| it.starts_with(r"Cardinality(in \cup out)"))
    );
    assert_eq!(sizes["proved"], (1..=5).map(|size| json!({"Nodes": size})).collect::<Json>());
}

#[test]
fn what_lies_outside_is_refused_with_its_place() {
    for (line, next, says) in [
        (6, r"x' = CHOOSE n \in Nodes : n # x", "bind the value with `\\E`"),
        (6, r#"x' = IF x = "a" THEN "b" ELSE x"#, "naming one member"),
        (6, r"x' = x /\ Cardinality(Nodes \X Nodes) > 7", "count the senders"),
        (
            6,
            r"x' = x /\ LET RECURSIVE Size(_) Size(n) == IF n = 0 THEN 0 ELSE 1 + Size(n - 1) IN Size(Cardinality(Nodes)) > 0",
            "recursion",
        ),
        (6, r"x' = x /\ \A f \in [Nodes -> Nodes] : f[x] \in Nodes", "going through functions"),
        (6, r"\A n \in {x} : x' = n", "give it before"),
        (3, "x' = x\nASSUME Cardinality(Nodes) = 3", "only some sizes"),
        (3, "x' = x\nASSUME Cardinality(Nodes) < 100", "only some sizes"),
    ] {
        let body = format!(
            "CONSTANT Nodes\nVARIABLE x\nInit == x \\in Nodes\nNext == {next}\nInv == x \\in Nodes"
        );
        for command in ["induct Test", "prove Test"] {
            let answer = run(&model(&body, r#"CONSTANT Nodes = {"a", "b", "c"}"#), command);
            answer.assert(&json!({"outcome": "unsupported", "line": line, "says": says}), &body);
        }
    }
    let numbered = model(
        "CONSTANT N\nVARIABLE x\nInit == x = N\nNext == x' = x\nInv == x = N",
        "CONSTANT N = 3",
    );
    run(&numbered, "prove Test")
        .assert(&json!({"outcome": "unsupported", "says": "no constant is a set"}), "");
}

#[test]
fn another_solver_can_check_the_obligations() {
    let folder = model(
        &election("CONSTANT Nodes", "2 * Cardinality(backers[c]) > Cardinality(Nodes)"),
        THREE,
    );
    assert_eq!(run(&folder, "prove Test --dump-smt out.smt2").outcome(), "ok");
    let text = folder.read("out.smt2");
    let scripts = text.split_terminator("(check-sat)\n(reset)\n").collect_vec();
    assert!(scripts.iter().any(|script| script.contains("; Win keeps this conjunct of Inv\n")));
    for script in scripts {
        let solver = z3::Solver::new();
        solver.from_string(script);
        assert_eq!(solver.check(), z3::SatResult::Unsat, "{script}");
    }
}

const PAXOS: &str = "induct PaxosInductive --implies Agreement";
const RAFT: &str = "induct RaftLog --inv Inv --implies Agreement";

/// A folder of `specs/`, without a guard.
fn copy(name: &str, guard: &str) -> Folder {
    let folder = Folder::with_files(&[]);
    for entry in std::fs::read_dir(specs().join(name)).expect("it is checked in").flatten() {
        let text = std::fs::read_to_string(entry.path()).expect("it is text");
        folder.write(&entry.file_name().to_string_lossy(), text.replace(guard, "TRUE"));
    }
    folder
}

#[test]
fn paxos_and_the_log_of_raft_are_proved_and_need_their_guards() {
    let proved = json!({"outcome": "ok", "all_sizes": true, "complete": true});
    run(&copy("paxos", "TRUE"), &format!("{PAXOS} --config PaxosAllSizes.cfg"))
        .assert(&proved, PAXOS);
    run(&copy("raft-log", "TRUE"), RAFT).assert(&proved, RAFT);
    for (name, command, guard, action) in [
        ("paxos", PAXOS, "r > promised[a]", "Promise"),
        ("raft-log", RAFT, "term[v] <= term[s]", "Elect"),
    ] {
        let broken = run(&copy(name, guard), command);
        assert!(
            broken.outcome() == "not-inductive" && summary(&broken).contains(action),
            "{}",
            broken.json
        );
    }
}

/// Compares the translation at fixed sizes with the finite induction. Returns how often both said
/// `ok`, and how often neither.
fn compare_examples(are_of_consensus: bool) -> (usize, usize) {
    let text = std::fs::read_to_string(specs().join("expected.json")).expect("it is checked in");
    let examples: Vec<Json> = serde_json::from_str(&text).expect("a list");
    let examples = examples.iter().filter_map(|example| example["spec"].as_str());
    let inductive = [
        "paxos/PaxosInductive.tla --implies Agreement",
        "raft-log/RaftLog.tla --inv Inv --max-len 3",
        "two-phase/TwoPhase.tla --inv TypeOK",
    ];
    let sorts = [
        ("paxos", "Acceptors"),
        ("raft-log", "Servers"),
        ("two-phase", "RM"),
        ("ref-count", "Threads"),
        ("cache", "Clients"),
    ];
    let mut compared = Vec::new();
    for spec in examples.chain(inductive).filter(|spec| {
        ["paxos", "raft-log", "replicated-log"].iter().any(|it| spec.starts_with(it))
            == are_of_consensus
    }) {
        let sized = |size| {
            sorts.iter().find(|sort| spec.starts_with(sort.0)).map(|sort| {
                format!(
                    "--const={}={{{}}}",
                    sort.1,
                    (0..size).map(|at| format!("\"member{at}\"")).join(",")
                )
            })
        };
        for constant in (1..=4).map(sized).dedup() {
            let arguments = ["induct"]
                .into_iter()
                .chain(spec.split(' '))
                .chain(constant.as_deref())
                .collect_vec();

            let translated = common::json_in(
                &specs(),
                &[&arguments[..], &["--all-sizes", "--fix-sizes"]].concat(),
            );
            let holds = translated.outcome() == "ok";
            if holds || summary(&translated).contains("is false at these sizes") {
                let finite = common::json_in(&specs(), &arguments);
                assert_eq!(
                    holds,
                    finite.outcome() == "ok",
                    "{arguments:?}\n{}\n{}",
                    finite.json,
                    translated.json
                );
                compared.push(holds);
            } else {
                println!("{arguments:?}: {} {}", summary(&translated), translated.messages());
            }
        }
    }
    let agreed = compared.iter().filter(|&&holds| holds).count();
    println!("{agreed} of {} are inductive", compared.len());
    (agreed, compared.len() - agreed)
}

#[test]
fn at_fixed_sizes_the_translation_agrees_with_induct_on_the_examples() {
    let (inductive, others) = compare_examples(false);
    assert!(inductive >= 4 && others >= 15);
}

#[test]
#[ignore = "it takes minutes"]
fn and_on_the_consensus_protocols() {
    let (inductive, others) = compare_examples(true);
    assert!(inductive >= 6 && others >= 6);
}
