//! Checking PlusCal algorithms that have no translation: their meaning, places, errors and limits.
//! The checksum is the standard translator's, and the count of 889 is TLC's on its output.

pub mod common;

use common::{Answer, Folder, module};
use serde_json::{Value as Json, json};

/// The algorithm starts on line 3, and `rest` follows its comment.
fn folder(algorithm: &str, rest: &str) -> Folder {
    Folder::with_model(&format!("(* {algorithm} *)\n{rest}"), "")
}

fn run(algorithm: &str, rest: &str, options: &[&str]) -> Answer {
    folder(algorithm, rest).json(&[&["check", "Test.tla"], options].concat())
}

/// Both engines pass it, and it has so many states.
#[track_caller]
fn passes(algorithm: &str, rest: &str, options: &[&str], distinct: u64) {
    run(algorithm, rest, options)
        .assert(&json!({"outcome": "ok", "distinct": distinct}), algorithm);
    let symbolic = [options, &["--engine", "symbolic"]].concat();
    run(algorithm, rest, &symbolic).assert(&json!({"outcome": "ok"}), algorithm);
}

#[track_caller]
fn refused(algorithm: &str, line: u64, says: &str) {
    let shown: String = algorithm.chars().take(300).collect();
    run(algorithm, "", &[])
        .assert(&json!({"outcome": "parse-error", "line": line, "says": says}), &shown);
}

const WITH_BRACES: &str = r"--algorithm A {
  variables x = 0, r = [a |-> <<0, 0>>];
  define { Twice(n) == 2 * n }
  macro Add(v, e) { v := v + e * 1 }
  procedure Down(n) variable m = n; {
    d: if (m = 0) { return } else if (m = 1) { call Down(0); return } else { call Down(n - 1) };
    e: assert m = n; return
  }
  process (P \in 1..2) variable t \in {0, 1}; {
    a: Add(r.a[self], t + 1);
       either { await r.a[self] = 1; x := Twice(t) } or { with (i \in 1..2, j = i) x := j };
    b: while (t < 1) { t := t + 1 }
  }
  process (Q = 3) { q: call Down(2); goto z; y: assert FALSE; z:+ skip }
}";

const WITH_KEYWORDS: &str = r"--algorithm A
  variables x = 0; r = [a |-> <<0, 0>>];
  define Twice(n) == 2 * n end define;
  macro Add(v, e) begin v := v + e * 1 end macro
  procedure Down(n) variable m = n; begin
    d: if m = 0 then return elsif m = 1 then call Down(0); return else call Down(n - 1) end if;
    e: assert m = n; return
  end procedure
  process P \in 1..2 variable t \in {0, 1} begin
    a: Add(r.a[self], t + 1);
       either when r.a[self] = 1; x := Twice(t) or with i \in 1..2; j = i do x := j end with end either;
    b: while t < 1 do t := t + 1 end while
  end process
  process Q = 3 begin q: call Down(2); goto z; y: assert FALSE; z:+ skip end process
end algorithm";

#[test]
fn both_syntaxes_mean_the_same() {
    for algorithm in [WITH_BRACES, WITH_KEYWORDS] {
        passes(algorithm, "", &[], 889);
        let marked = folder(algorithm, "").json(&["translate", "Test.tla"]);
        let text = marked.json["module"].as_str().expect("the module");
        assert!(text.contains(r#"chksum(pcal) = "a5ea358e""#), "{text}");
    }
}

#[test]
fn a_step_reads_what_it_has_assigned() {
    let algorithm = r"--algorithm A { variables x = 1, y = 2, f = <<0, 0>>; {
      a: x := y || y := x; f[x] := y || f[y] := @ + 5; assert <<x, y, f>> = <<2, 1, <<5, 1>>>>;
      b: x := 7; y := [x |-> x].x; f := y = 7 \/ FALSE; assert f = TRUE } }";
    passes(algorithm, "", &[], 3);
}

#[test]
fn bullets_stay_aligned_when_names_grow_or_shrink() {
    let algorithm = r"--algorithm A {
      macro Test(parameter) { assert parameter = 0 \/ /\ FALSE
                                                      /\ \/ TRUE
                                                         \/ TRUE
                                     \/ parameter = 1 }
      process (P \in {1}) variable t = 0; {
        a: t := 1; Test(t);
           assert /\ t = 0 => /\ FALSE
                              /\ FALSE
                  /\ t = 1 } }";
    passes(algorithm, "", &[], 2);
}

#[test]
fn names_that_clash_are_renamed_as_invariants_expect() {
    let algorithm = r"--algorithm A {
      process (One = 1) variable t = 1; { a: skip }
      process (Two = 2) variable t = 2; { a: skip }
      process (Six = 6) variable t = 6; { a: skip } }";
    let invariant = r#"Inv == /\ <<t_, t_T, t>> = <<1, 2, 6>>
       /\ \A p \in {<<1, "a_">>, <<2, "a_T">>, <<6, "a">>} : pc[p[1]] \in {p[2], "Done"}"#;
    passes(algorithm, invariant, &["--inv", "Inv"], 8);
}

#[test]
fn an_argument_never_replaces_a_name_that_a_macro_binds() {
    let with = |inner: &str| {
        format!(
            "--algorithm A {{ variables x = 0, f = <<0, 0, 0>>; macro Leaf() {{ x := k }}
  macro Inner(e) {{ {inner} }} macro Outer(k) {{ Inner(k) }} {{ a: Outer(3) }} }}"
        )
    };
    for (inner, ends, distinct) in [
        (r"with (k \in 1..2) { x := 10 * k + e }", r"x \in {13, 23}", 3),
        (r"with (k \in 1..2) { Leaf() }", r"x \in 1..2", 3),
        (r"with (k \in 1..2) { f[k] := e }", r"f \in {<<3, 0, 0>>, <<0, 3, 0>>}", 3),
        (r"x := CHOOSE k \in 1..5 : k > e", "x = 4", 2),
        (r"f := [k \in 1..3 |-> k + e]", "f = <<4, 5, 6>>", 2),
        (r"f[CHOOSE k \in 1..3 : k + 1 = e] := LET k == 7 IN k", "f = <<0, 7, 0>>", 2),
        // A name that nothing binds means what it does where the macro is called.
        ("Leaf()", "x = 3", 2),
    ] {
        passes(
            &with(inner),
            &format!("Inv == pc = \"Done\" => {ends}"),
            &["--inv", "Inv"],
            distinct,
        );
    }
}

#[test]
fn a_tail_call_gives_a_recursive_procedure_its_parameters_back() {
    let algorithm = "--algorithm A { variable log = <<>>;
  procedure Note(m = 0) { n: log := Append(log, m); return }
  procedure Hop(h = 0) { o: call Down(h); return }
  procedure Down(d = 9) {
    a: if (d = 0) { call Note(d + 5); return };
    b: call Hop(d - 1);
    c: call Note(d); return }
  { m: call Down(2) } }";
    let answer = run(algorithm, "Inv == pc = \"Done\" => log = <<5, 1, 2>>", &["--inv", "Inv"]);
    answer.assert(&json!({"outcome": "ok"}), algorithm);
}

#[test]
fn a_fair_process_is_fair_in_what_it_calls_through_a_macro() {
    let algorithm = |fairness: &str| {
        format!(
            "--algorithm A {{ macro Visit() {{ call Far() }}
  procedure Far() {{ f: return }} procedure Near() {{ n: Visit(); o: return }}
  {fairness} process (P = 1) {{ p: call Near() }} }}"
        )
    };
    passes(&algorithm("fair"), "", &["--property", "Termination"], 5);
    let unfair = run(&algorithm(""), "", &["--property", "Termination"]);
    assert_eq!(unfair.outcome(), "liveness-violated");
}

#[test]
fn keywords_can_name_labels_and_fields() {
    let algorithm = "--algorithm A { variable r = [end |-> 1, do |-> 2]; {
      begin: r.end := r.do; goto process; do: assert FALSE; process: assert r.end = 2 } }";
    passes(algorithm, "", &[], 3);
}

#[test]
fn labels_are_added_only_where_there_are_none_or_on_request() {
    let body = "variable x = 0; { x := 1; x := 2; while (x < 4) { x := x + 1 } } }";
    let inv = |root| format!(r#"Inv == pc \in {{"{root}1", "{root}2", "{root}3", "Done"}}"#);
    passes(&format!("--algorithm A {{ {body}"), &inv("Lbl_"), &["--inv", "Inv"], 6);
    let labelled = format!("--algorithm A {{ {}", body.replace("x := 2", "L2: x := 2"));
    refused(&labelled, 3, "needs a label, because it is the first");
    passes(
        &format!("PlusCal options (label, labelRoot L) {labelled}"),
        &inv("L"),
        &["--inv", "Inv"],
        6,
    );
}

#[test]
fn an_endless_loop_of_one_step_needs_no_pc() {
    let algorithm = "--algorithm A { variable x = 0; { while (TRUE) { x := 1 - x } } }";
    passes(algorithm, r"pc == 0  Inv == vars \in {<<0>>, <<1>>}", &["--inv", "Inv"], 2);
}

#[test]
fn fairness() {
    // The waiter's step is enabled infinitely often, but not from some point on.
    let outcome = |options: &str, opener: &str, waiter: &str, label: &str| {
        let algorithm = format!(
            "PlusCal options ({options}) --{opener} A {{ variable on = FALSE;
             fair process (Blink = 1) {{ b: while (TRUE) {{ on := ~on }} }}
             {waiter} (Wait = 2) {{ w{label} await on }} }}"
        );
        let answer = run(&algorithm, r#"Ends == <>(pc[2] = "Done")"#, &["--property", "Ends"]);
        answer.outcome().to_owned()
    };
    for (options, opener, waiter, label, expected) in [
        ("", "algorithm", "fair process", ":", "liveness-violated"),
        ("", "algorithm", "fair+ process", ":", "ok"),
        ("", "algorithm", "fair process", ":+", "ok"),
        ("", "algorithm", "process", ":+", "liveness-violated"),
        ("", "algorithm", "fair+ process", ":-", "liveness-violated"),
        ("", "fair algorithm", "process", ":", "liveness-violated"),
        ("-sf", "algorithm", "process", ":", "ok"),
        ("nof", "algorithm", "fair+ process", ":", "liveness-violated"),
    ] {
        assert_eq!(
            outcome(options, opener, waiter, label),
            expected,
            "{options} {waiter} w{label}"
        );
    }
}

#[test]
fn termination() {
    let check = |lead: &str, limit: u32, options: &[&str], expected: Json| {
        let body =
            format!("A {{ variable x = 0; {{ while (x < {limit}) {{ x := (x + 1) % 3 }} }} }}");
        run(&format!("{lead}algorithm {body}"), "", options).assert(&expected, lead);
    };
    let (ok, violated) = (json!({"outcome": "ok"}), json!({"violated": "Termination"}));
    check("--", 2, &["--property", "Termination"], violated.clone());
    check("--fair ", 2, &["--property", "Termination"], ok.clone());
    check("PlusCal options (termination) --", 2, &[], ok);
    check("PlusCal options (termination) --", 3, &[], violated);
    check("PlusCal options (noDoneDisjunct) --", 2, &[], json!({"outcome": "deadlock"}));
    let endless = "PlusCal options (termination) --algorithm A { { a: while (TRUE) { b: skip } } }";
    run(endless, "", &[]).assert(&json!({"outcome": "config-error", "says": "Termination"}), "");
    let configured = folder("PlusCal options (termination) --algorithm A { { skip } }", "");
    configured.write("Test.cfg", "SPECIFICATION Spec");
    configured.json(&["Test.tla"]).assert(&json!({"says": "termination is not checked"}), "");
}

#[test]
fn a_configuration_can_give_the_default_value() {
    let folder = folder("--algorithm A { variable x; { assert x # 5 } }", "");
    assert_eq!(folder.json(&["Test.tla"]).outcome(), "ok");
    assert_eq!(
        folder.json(&["Test.tla", "--const", "defaultInitValue=5"]).outcome(),
        "assertion-failed"
    );
    folder.write("Test.cfg", "CONSTANT defaultInitValue = 5");
    assert_eq!(folder.json(&["Test.tla"]).outcome(), "assertion-failed");
}

#[test]
fn traces_and_errors_point_into_the_algorithm() {
    let algorithm = "--algorithm A { variable x = 2;
      process (P = 1) {
        first: x := x - 1;
        second:
          x := x - 1;
        third: skip;
          x := 1 \\div x } }";
    let folder = folder(algorithm, "\nInv == x[1]");
    for is_written in [false, true] {
        for engine in ["explicit", "symbolic"] {
            let answer = folder.json(&["Test.tla", "--engine", engine]);
            answer.assert(&json!({"outcome": "eval-error", "line": 9}), engine);
            assert_eq!(answer.json["diagnostics"][0]["column"], 16);
            let steps = answer.states()[1..]
                .iter()
                .map(|it| json!([it["#meta"]["action"], it["#meta"]["line"]]));
            assert_eq!(steps.collect::<Json>(), json!([["first", 5], ["second", 6]]));
        }
        if !is_written {
            folder.json(&["Test.tla", "--inv", "Inv"]).assert(&json!({"line": 11}), "after it");
            folder
                .json(&["translate", "--write", "Test.tla"])
                .assert(&json!({"outcome": "ok"}), "");
        }
    }
    let repeated = run("--algorithm A {\nprocess (P \\in Nowhere) { a: skip } }", "", &[]);
    repeated.assert(&json!({"line": 4, "says": "`Nowhere` is not defined"}), "");
    assert_eq!(repeated.messages().lines().count(), 1);
}

#[test]
fn every_command_translates_and_so_do_imports() {
    let inner =
        module("Inner", "(* --algorithm A { variable x = 0; { a: x := 1 } } *)\nInv == x < 2");
    let root = module("Test", "VARIABLES x, pc\nI == INSTANCE Inner\nSpec == I!Spec\nInv == I!Inv");
    let appended = Folder::with_files(&[("Test.tla", &format!("{root}{inner}"))]);
    let beside = Folder::with_files(&[("Test.tla", &root), ("Inner.tla", &inner)]);
    for folder in [&appended, &beside] {
        folder.json(&["Test.tla", "--inv", "Inv"]).assert(&json!({"distinct": 2}), "");
    }
    for command in ["parse", "simulate --runs 2", "graph", "compare --length 2", "eval 1"] {
        let arguments: Vec<&str> = command.split(' ').chain(["Inner.tla"]).collect();
        beside.json(&arguments).assert(&json!({"outcome": "ok"}), command);
    }
    let broken = folder("--algorithm A { { goto b } }", "");
    assert_eq!(broken.json(&["parse", "--syntax-only", "Test.tla"]).outcome(), "parse-error");
}

#[test]
fn prose_and_specs_written_by_hand_are_left_alone() {
    run("See the --algorithm keyword, which begins one.", "", &[])
        .assert(&json!({"diagnostics": []}), "");
    let by_hand = "VARIABLE x\nInit == x = 0\nNext == x' = x";
    for (algorithm, says) in [
        (
            "--algorithm A { variable x = 0; { assert FALSE } }",
            "has its own `x`; the TLA+ in the file",
        ),
        ("--algorithm A { to be written }", "the algorithm has an error"),
    ] {
        run(algorithm, by_hand, &[]).assert(&json!({"outcome": "ok", "says": says}), algorithm);
    }
}

#[test]
fn mistakes_are_named_and_placed() {
    for (code, says) in [
        ("{ a: x := 1 x := 2 }", "expected `;`"),
        ("{ a: x = 1 }", "`:=` assigns"),
        ("{ a: awiat x }", "did you mean `await`?"),
        ("{ a: x := (1 + ; }", "expected an expression"),
        ("{ a: x := “a” }", "curly quote"),
        ("{ a: y := 1 }", "`y` is assigned, but is not a variable"),
        ("{ a: x := 1; x := 2 }", "has assigned already"),
        ("{ a: x := 1; with (i = 1) x := i }", "`x` is assigned twice"),
        ("{ a: x := 1 || x[1] := 2 }", "`x` is assigned twice"),
        ("{ a: skip; while (TRUE) skip }", "it is a `while`"),
        ("{ a: if (x = 0) { b: skip }; skip }", "holds a label"),
        ("{ a: with (i = 1) { b: skip } }", "a `with` cannot hold a label"),
        ("{ a: skip; a: skip }", "`a` is declared twice"),
        ("{ Done: skip }", "`Done` cannot be a label"),
        ("{ again: goto agian }", "did you mean `again`?"),
        ("{ a: return }", "only in a procedure"),
        ("{ a: either skip }", "expected `or`"),
        ("macro M(v) { v := 1 } { a: M(x + 1) }", "must be a variable"),
        ("macro M() { M() } { a: M() }", "there is no macro `M`"),
        ("macro M() { a: skip } { M() }", "a macro cannot hold a label"),
        ("procedure P(n) { p: return } { a: call P() }", "takes 1 argument, but is given 0"),
        ("procedure P(x) { p: return } { a: skip }", "`x` is declared twice"),
        ("procedure P() { p: return } { a: call P(); skip }", "follows a `call`"),
        ("procedure P() { p: return } macro M() { skip } { a: skip }", "comes too late"),
        ("process (P = 1) variable pc; { a: skip }", "needs the name `pc`"),
        (r"define { D == } { a: skip }", "expected an expression"),
        ("(* PlusCal options (terminaton) *) { skip }", "did you mean `termination`?"),
    ] {
        refused(&format!("--algorithm A {{ variable x = 0;\n{code} }}"), 4, says);
    }
    refused(
        "--algorithm A begin if TRUE then skip;\nend algorithm",
        4,
        "expected `if` after `end`",
    );
    refused("--algorithm A varaible x; begin skip end algorithm", 3, "a declaration or `begin`");
}

#[test]
fn limits() {
    let algorithm = |code: String| format!("--algorithm A {{ variable x = 0; {code} }}");
    let nested = |depth| algorithm(format!("{{ {} x := 1 }}", "if (x = 0) ".repeat(depth)));
    run(&nested(249), "", &[]).assert(&json!({"outcome": "ok", "distinct": 2}), "nested");
    refused(&nested(100_000), 3, "limit of 250 levels");
    refused(&algorithm("{".repeat(100_000)), 3, "limit of 250 levels");
    refused(&algorithm(format!("{{ with ({}) skip }}", "i = 1, ".repeat(300))), 3, "limit of 250");

    let chain = |count: u32, body: &dyn Fn(u32) -> String| {
        let macros: String =
            (0..count).map(|n| format!("macro M{}(e) {{ {} }} ", n + 1, body(n))).collect();
        algorithm(format!("macro M0(e) {{ print e }} {macros} {{ M{count}(x) }}"))
    };
    refused(&chain(300, &|n| format!("if (e) M{n}(e)")), 3, "limit of 250 levels");
    refused(&chain(60, &|n| format!("M{n}(e); M{n}(e)")), 3, "limit of 1000000 characters");
    refused(&chain(60, &|n| format!("M{n}(e + e)")), 3, "limit of 1000000 characters");

    let many = |count, item: &dyn Fn(u32) -> String| (0..count).map(item).collect::<String>();
    let variables = |count| many(count, &|n| format!("variable_{n} = 0, "));
    refused(&algorithm(variables(10_000) + "{ skip }"), 3, "limit of 10000 variables");
    let processes = many(1_001, &|n| format!("process (P{n} = {n}) {{ a: skip }} "));
    refused(&algorithm(processes), 3, "limit of 1000 procedures and processes");
    let steps = many(5_000, &|n| format!("a{n}: skip; "));
    refused(&algorithm(format!("{} {{ {steps} }}", variables(5_000))), 3, "limit of 16 MiB");
    refused(&algorithm(format!("{{ {} skip }}", " ".repeat(5 << 20))), 3, "limit of 4 MiB");
}

#[test]
fn a_file_as_it_is_really_saved_gives_the_same() {
    let plain = module("Test", &format!("(* {WITH_BRACES} it's “prose” from here on *)"));
    for saved in [
        format!("\u{feff}{plain}").into_bytes(),
        plain.replace('\n', "\r\n").into_bytes(),
        plain.replace('\n', "\r").into_bytes(),
        plain.replace("    ", "\t").into_bytes(),
        plain.replace(r"\in", "∈").replace(":=", "≔").replace("|->", "↦").into_bytes(),
        plain
            .replace("define", "(* ; } (* \u{1} *) *) \\* \u{1}\ndefine")
            .bytes()
            .map(|b| if b == 1 { 0xe9 } else { b })
            .collect(),
        format!("Prose (* with an --algorithm B {{ in it.\n{plain}More prose.").into_bytes(),
        format!("{}{WITH_BRACES}", module("Test", "\\* BEGIN TRANSLATION\n\\* END TRANSLATION"))
            .into_bytes(),
    ] {
        let folder = Folder::with_files(&[]);
        folder.write("Test.tla", &saved);
        let context = String::from_utf8_lossy(&saved);
        folder.json(&["Test.tla"]).assert(&json!({"outcome": "ok", "distinct": 889}), &context);
    }
}

/// Whatever a damaged algorithm is translated to, it is recognised as its translation.
#[test]
fn damaged_algorithms_are_refused_or_translated() {
    for seed in common::seeds(200) {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut words: Vec<&str> =
            [WITH_BRACES, WITH_KEYWORDS][seed as usize % 2].split_inclusive(' ').collect();
        let [at, from] = [(); 2].map(|()| random.usize(2..words.len()));
        match random.u8(..4) {
            0 => drop(words.remove(at)),
            1 => words.insert(at, words[from]),
            2 => words[at] = words[from],
            _ => words.swap(at, from),
        }
        let (algorithm, ok) = (words.concat(), json!({"outcome": "ok"}));
        let folder = folder(&algorithm, "");
        let written = folder.json(&["translate", "--write", "Test.tla"]);
        match written.outcome() {
            "ok" => folder.json(&["translate", "--check", "Test.tla"]).assert(&ok, &algorithm),
            _ => written.assert(&json!({"outcome": "parse-error"}), &algorithm),
        }
    }
}
